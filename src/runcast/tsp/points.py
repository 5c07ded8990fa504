"""Cities from a table of points."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from runcast.errors import RuncastError
from runcast.tsp.cities import Cities
from runcast.tsp.earth import cities_on_earth
from runcast.user_tables import UserTable, read_user_table

LONGITUDES, LATITUDES = ("lon", "lng", "long", "longitude"), ("lat", "latitude")
TOTALS = ("total", "totals", "sum", "mean", "average")  # as spreadsheets label a last row
# Distances are rounded. Points closer than the first spacing are spread to at least the second.
BLURRED_SPACING, SHARP_SPACING = 10, 1000


def read_points(path: Path) -> Cities:
    table = read_user_table(path, ("x", *LATITUDES), unnamed=("x", "y"))
    if table.find("x") is None or (table.find(*LONGITUDES) and table.find(*LATITUDES)):
        places = _coordinates(table, [table.require(*LONGITUDES), table.require(*LATITUDES)])
        if (beyond := (np.abs(places) > [360, 90]).any(axis=1)).any():
            text = "no place on Earth has these degrees; are the columns swapped?"
            raise table.error(table.cells.index[beyond.argmax()], text)
        return cities_on_earth(places).checked(path)
    names = [table.require("x"), table.require("y"), *filter(None, [table.find("z")])]
    points = _coordinates(table, names)
    return Cities(f"EUC_{len(names)}D", _sharpened(points)).checked(path)


def _coordinates(table: UserTable, names: list[str]) -> np.ndarray:
    """Without a last row of totals. A place may bear such a name too, so its numbers decide."""
    if not any(str(cell).strip(" :").lower() in TOTALS for cell in table.cells[-1:].values.flat):
        return _columns(table, names)
    above = _columns(replace(table, cells=table.cells[:-1]), names)
    try:
        values = _columns(table, names)
    except RuncastError:
        return above
    summaries = np.array([above.sum(axis=0), above.mean(axis=0)])
    is_summary = (np.abs(summaries - values[-1]) <= 0.02 * np.ptp(above, axis=0)).all(axis=1).any()
    return above if is_summary else values


def _columns(table: UserTable, names: list[str]) -> np.ndarray:
    if table.cells.empty:
        raise RuncastError(f"{table.source}: no rows below the header")
    values = np.column_stack([table.numbers(name) for name in names])
    for row, column in np.argwhere(~np.isfinite(values))[:1]:
        raise table.error(table.cells.index[row], f"{names[column]} needs a finite number")
    return values


def _sharpened(points: np.ndarray) -> np.ndarray:
    """Scaled up by a power of ten, if they are so close that rounding would change the problem."""
    with np.errstate(over="ignore"):
        spacing = np.ptp(points, axis=0).max() / len(points) ** (1 / points.shape[1])
    if (points % 1 == 0).all() or not 1e-100 < spacing < BLURRED_SPACING:
        return points
    return np.round(
        (points - points.min(axis=0)) * 10 ** np.ceil(np.log10(SHARP_SPACING / spacing))
    )
