"""report.html: one page that needs nothing else."""

import functools
import platform
import warnings
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import pandas as pd

from runcast.report.across import Across
from runcast.report.answers import answers_for
from runcast.report.curve_figures import curve_figures
from runcast.report.curve_results import CurveResults
from runcast.report.drawing import STYLE, Panels, publish, walks
from runcast.report.figures import runtime_figures
from runcast.report.latex import write_tables
from runcast.report.numbers import about, duration, number, p_value
from runcast.report.results import Results
from runcast.runs.hardware import cpu_model

PACKAGES = ("runcast", "snakemake", "numpy", "scipy", "numba", "pandas", "scikit-learn", "elkai")
SCORES = ["cores", "model", "instances", "rmse", "cc", "rmse_corrected", "cc_corrected", "coverage"]


def render_scenario(results: Results, curves: CurveResults | None, folder: Path) -> dict[str, Any]:
    """Its parts of the page. Its figures and tables are saved in the folder too."""
    with matplotlib.rc_context(STYLE):
        drawn = {
            **runtime_figures(results),
            **(curve_figures(curves, results.sizes()) if curves else {}),
        }
        figures = _published(drawn, folder)
    write_tables(_tables(results, curves), folder / "tables")
    context = {"r": results, "c": curves, "figures": figures, "a": answers_for(results)}
    parts = {name: _render(name, **context) for name in ("answers", "summary_row", "scenario")}
    return parts | {
        "name": results.about["name"],
        "cpus": list(results.runs.cpu_model.dropna().unique()),
    }


def render_report(
    scenarios: Sequence[dict[str, Any]], across: Across, config: str, folder: Path
) -> str:
    groups, drawn, tables = across.by_group(), dict[str, Any](), {}
    with matplotlib.rc_context(STYLE):
        for index, group in enumerate(groups.values(), 1):
            drawn |= group.figures(f"group{index}")
            tables[f"group{index}-ranking"] = group.ranking.drop(
                columns=["group", "cpus"], errors="ignore"
            )
            if len(group.identification):
                tables[f"group{index}-identification"] = group.accuracies()
        figures = _published(drawn, folder)
    write_tables(tables, folder / "tables")
    installed = {
        found.name.lower(): found.version
        for name in PACKAGES
        for found in metadata.distributions(name=name)
    }
    provenance = {
        "config": config,
        "versions": {"Python": platform.python_version(), **installed},
        "system": f"{platform.system()} {platform.machine()}, {cpu_model()}",
        "cpus": sorted({cpu for scenario in scenarios for cpu in scenario["cpus"]}),
    }
    return _render("report", scenarios=scenarios, groups=groups, figures=figures, **provenance)


def _published(figures: Panels, folder: Path) -> dict[str, list[str]]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # in a name; a box stands in
        return publish(figures, folder / "figures")


def _tables(results: Results, curves: CurveResults | None) -> dict[str, pd.DataFrame]:
    metrics = results.metrics[results.metrics.instances > 0].sort_values("cores", kind="stable")
    tables = {
        "accuracy": metrics[SCORES],
        "accuracy-10-races": metrics[["cores", "model", "rmse_10_races", "cc_10_races"]],
        "cores": results.scaling_summary(),
        "families": results.family_summary().reset_index(),
        "features": results.feature_summary().reset_index(),
    }
    if results.races is not None:
        tables["races"] = results.race_summary()
    if curves:
        tables |= {"curve-fits": curves.fit_summary(), "progress": curves.progress_summary()}
        tables |= {"quality": curves.quality_summary(), "reach": curves.reach_summary()}
    return tables


def _render(template: str, **context: Any) -> str:
    return _environment().get_template(f"{template}.html").render(**context)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": number, "about": about, "duration": duration}
    environment.filters |= {"p_value": p_value, "walks": walks}
    environment.tests["known"] = pd.notna
    return environment
