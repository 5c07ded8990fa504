"""report.html: one page that needs nothing else."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from runcast.report.figures import draw_figures
from runcast.report.results import Results


def render_report(folder: Path, scenarios: Sequence[dict[str, Any]]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": _number, "duration": duration, "p_value": _p_value}
    sections, summaries = [], []
    for about in scenarios:  # one at a time, so that only one table of runs is in memory
        results = Results.read(folder / about["name"], about)
        sections.append(
            environment.get_template("scenario.html").render(
                r=results, figures=draw_figures(results)
            )
        )
        summaries.append(environment.get_template("summary_row.html").render(r=results))
    return environment.get_template("report.html").render(sections=sections, summaries=summaries)


def _number(value: float, style: str = ".2f") -> str:
    return format(value, style).replace("-", "−") if math.isfinite(value) else "–"


def _p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else _number(value, ".3f")


def duration(seconds: float) -> str:
    if not math.isfinite(seconds):
        return "–"
    units = (("h", 3600), ("min", 60), ("s", 1))
    unit, size = next((pair for pair in units if seconds >= 1.5 * pair[1]), ("ms", 1e-3))
    return f"{float(f'{seconds / size:.3g}'):,g} {unit}"
