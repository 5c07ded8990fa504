"""The quality at which a run counts as solved, which follows the best that any run has found.

`best/<instance>/<source>_<quality>` is an empty file for each record, so that nodes can note them
at once. runcast checks a built-in solver's solutions, and they count for all. An external solver's
claims count only where that very solver takes part, so that a wrong pattern spoils nothing.
"""

import math
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import pandas as pd

from runcast.errors import RuncastError
from runcast.files import digest, write_atomically
from runcast.instances.naming import without_suffixes
from runcast.runs.outcome import Point
from runcast.runs.request import Request
from runcast.settings import Settings
from runcast.user_tables import INSTANCE_COLUMNS, read_user_table

CHECKED = "checked"
OPTIMUM_COLUMNS = ("optimum", "optimal", "opt", "best_known", "length", "tour_length", "target")
COLUMNS = ["instance", "target", "best", "basis"]
_RECORD = re.compile(r"([^_]+)_(-?\d+(?:\.\d+)?(?:e[-+]\d+)?)")


class Targets(Settings):
    folder: Path
    gap: float
    maximise: bool
    own: list[str]  # the sources under which this solver's records are noted
    trusted: list[str]
    published: dict[str, float]  # by the instance's digest

    @classmethod
    def of(
        cls,
        request: Request,
        identity: dict[str, Any],
        peers: Iterable[dict[str, Any]],
        manifest: pd.DataFrame,
    ) -> Self | None:
        """`peers` are the identities of the other solvers that are to share the targets."""
        if request.aim is None:
            return None
        others = [*map(digest, peers), *[CHECKED] * (not request.maximise)]
        return cls(
            folder=request.store / "best",
            gap=request.aim.gap,
            maximise=request.maximise,
            own=[digest(identity), *[CHECKED] * (not request.is_external)],
            trusted=[digest(identity), *(others if request.aim.shared else [])],
            published=_by_digest(request.aim.optima, manifest),
        )

    def best(self, instance: str) -> float | None:
        known = [*self._noted(instance, self.trusted), self.published.get(instance)]
        return self._best_of(quality for quality in known if quality is not None)

    def target(self, instance: str) -> float | None:
        best = self.best(instance)
        return None if best is None else loosened(best, self.gap, self.maximise)

    def note(self, instance: str, trace: Iterable[Point] | None) -> None:
        found = self._best_of(float(point[2]) for point in trace or ())
        for source in self.own if found is not None else ():
            known = self._best_of(self._noted(instance, [source]))
            if known is None or self._best_of([known, found]) != known:
                write_atomically(self.folder / instance / f"{source}_{found!r}", b"")

    def table(self, manifest: pd.DataFrame) -> pd.DataFrame:
        rows = []
        for name, instance in zip(manifest.instance, manifest.digest, strict=True):
            best, published = self.best(instance), self.published.get(instance, math.nan)
            target = None if best is None else loosened(best, self.gap, self.maximise)
            rows.append((name, target, best, "published" if best == published else "best known"))
        return pd.DataFrame(rows, columns=COLUMNS).astype({"target": float, "best": float})

    def _noted(self, instance: str, sources: list[str]) -> list[float]:
        names = (_RECORD.fullmatch(path.name) for path in (self.folder / instance).glob("*_*"))
        return [float(name[2]) for name in names if name and name[1] in sources]

    def _best_of(self, qualities: Iterable[Any]) -> float | None:
        return (max if self.maximise else min)(qualities, default=None)


def loosened(best: float, gap: float, maximise: bool) -> float:
    """Rounded, since 29% of 100 is a little less than 29 in floating point."""
    return best + float(f"{gap * abs(best):.14g}") * (-1 if maximise else 1)


def read_optima(path: Path) -> dict[str, float]:
    table = read_user_table(path, INSTANCE_COLUMNS)
    values = table.numbers(table.require(*OPTIMUM_COLUMNS)).dropna()
    names, optima = table.texts(table.require(*INSTANCE_COLUMNS)), dict[str, float]()
    for line, value in values.items():
        if not math.isfinite(value):
            raise table.error(line, "an optimum must be a finite number")
        if optima.setdefault(without_suffixes(names[line]), value) != value:
            raise table.error(line, f"a second, different optimum for {names[line]!r}; remove one")
    return optima


def _by_digest(
    given: Path | Mapping[str, float] | None, manifest: pd.DataFrame
) -> dict[str, float]:
    if not given:
        return {}
    source, optima = (given, read_optima(given)) if isinstance(given, Path) else ("optima", given)
    values = manifest.instance.map({without_suffixes(name): x for name, x in optima.items()})
    if values.isna().all():
        raise RuncastError(
            f"{source} has an optimum for none of the instances, which are named like "
            f"{manifest.instance.iloc[0]!r}"
        )
    if len(absent := manifest.instance[values.isna()]):
        text = f"{len(absent)} instances, such as {absent.iloc[0]!r}; their best known stands in"
        print(f"{source} has no optimum for {text}", file=sys.stderr)
    return dict(zip(manifest.digest[values.notna()], values.dropna(), strict=True))
