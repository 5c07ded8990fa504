"""What all figures share: their look, and how they reach the page and a PDF."""

import base64
import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

STYLE: Any = {
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "svg.hashsalt": "runcast",
    "pdf.fonttype": 42,  # which publishers ask for
}
PAPER, DEFAULT, MEASURED, GUIDE = "#d55e00", "#0072b2", "#1b1b1b", "#9a9a9a"
PALETTE = (DEFAULT, PAPER, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", MEASURED, GUIDE)
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

Panels = Mapping[
    str, Iterable[Figure | None]
]  # several to a figure, so that a narrow page can stack them


def plain(text: object) -> str:
    """A user's text, which is not to be read as mathematics."""
    return str(text).replace("$", r"\$")


def shortened(name: str, most: int = 26) -> str:
    return plain(name if len(name) <= most else "…" + name[1 - most :])


def walks(cores: int) -> str:
    return f"{cores:,} core{'s' if cores > 1 else ''}"


def shades(count: int) -> np.ndarray:
    """For values in order, such as core counts."""
    return matplotlib.colormaps["viridis"](np.linspace(0, 0.85, count))


def panel(width: float, height: float, title: str = "", **labels: Any) -> tuple[Figure, Any]:
    """The x axis is logarithmic unless said otherwise."""
    figure = Figure((width, height), layout="constrained")
    texts = {key: plain(value) for key, value in labels.items() if key.endswith("label")}
    axes = figure.add_subplot(title=title, **{"xscale": "log"} | labels | texts)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_minor_formatter(NullFormatter())
        if axis.get_scale() == "log":
            axis.set_major_formatter(_as_power)
    return figure, axes


def _as_power(value: float, _position: float) -> str:
    """In plain text, since setting mathematics takes a quarter of the drawing time."""
    digits, exponent = f"{value:.2e}".split("e")
    factor = "" if float(digits) == 1 else f"{float(digits):g}×"
    return f"{factor}10{str(int(exponent)).translate(_RAISED)}"


def publish(figures: Panels, folder: Path) -> dict[str, list[str]]:
    """Save each panel as a PDF, and return it as a data URL."""
    folder.mkdir(parents=True, exist_ok=True)
    urls: dict[str, list[str]] = {name: [] for name in figures}
    for name, panels in figures.items():
        for number, figure in enumerate(drawn := list(filter(None, panels)), 1):
            figure.savefig(content := io.BytesIO(), format="svg", dpi=200, metadata={"Date": None})
            urls[name].append(
                f"data:image/svg+xml;base64,{base64.b64encode(content.getvalue()).decode()}"
            )
            figure.set_layout_engine(None)  # it is laid out already
            stem = f"{name}-{number}" if len(drawn) > 1 else name
            figure.savefig(folder / f"{stem}.pdf", dpi=200, metadata={"CreationDate": None})
    return urls
