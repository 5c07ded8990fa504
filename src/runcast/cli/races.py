"""The command that runs real multi-walks."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
lazy import pandas as pd

from runcast.cli.experiment import CONFIG, ConfigOption
from runcast.cli.output import (
    FormatOption,
    MaxSecondsOption,
    ParametersOption,
    SeedOption,
    SolverOption,
    emit,
    pairs,
    whole_number,
)
from runcast.errors import RuncastError
lazy from runcast.api.prediction import load_model
lazy from runcast.api.runtime import Runtime
lazy from runcast.files import write_atomically
lazy from runcast.instances.naming import name_files
lazy from runcast.racing import entry
lazy from runcast.racing.series import Series, read_plan
lazy from runcast.runs.hardware import usable_cores


def race(
    files: Annotated[list[Path], typer.Argument(help="The instances.")],
    solver: SolverOption = None,
    cores: Annotated[int | None, typer.Option(min=1, help="[default: all]")] = None,
    repeat: Annotated[int, typer.Option(min=1, max=10**6, help="Races on each instance.")] = 1,
    plan: Annotated[Path | None, typer.Option(help="A budget's plan, to carry out.")] = None,
    model: Annotated[Path | None, typer.Option(help="Whose forecast to set beside them.")] = None,
    solutions: Annotated[Path | None, typer.Option(help="A folder to write solutions to.")] = None,
    max_steps: Annotated[int | None, typer.Option(parser=whole_number, metavar="N")] = None,
    max_seconds: MaxSecondsOption = None,
    target: Annotated[str | None, typer.Option(help="The quality that solves, or a table.")] = None,
    parameters: ParametersOption = None,
    seed: SeedOption = 1,
    config: ConfigOption = CONFIG,
    output: FormatOption = None,
) -> None:
    """Race walks of a solver, built in or of the config, until one solves.

    One race prints its solution, and exits with 1 if it found none. Several print a table.
    """
    named, planned = name_files(files), read_plan(plan) if plan else None
    if plan and (cores or model or repeat > 1):
        raise RuncastError(
            "a plan has its own cores and forecast; drop --cores, --model and --repeat"
        )
    if planned is not None and (absent := set(planned.instance) - set(named)):
        raise RuncastError(
            f"{plan} names {min(absent)!r}; the files are named like {next(iter(named))!r}"
        )
    width = int(planned.all_cores.iloc[0]) if planned is not None else cores or usable_cores()
    if width > usable_cores():
        raise RuncastError(
            f"{width} walks would not run at once on the {usable_cores()} cores here"
        )
    entrant = entry.find_entrant(solver, pairs(parameters), config, files[0])
    targets = entry.race_targets(
        entrant, target, list(named if planned is None else planned.instance)
    )
    series = Series(entrant, entry.race_cutoff(entrant, max_steps, max_seconds), seed, targets)
    forecast = _forecast(model, files, width, entrant.solver.get("builtin")) if model else None
    results = (
        one for name, path in named.items() for one in series.repeated(name, path, width, repeat)
    )
    rows: list[dict[str, Any]] = []
    for row, finish in results if planned is None else series.carry_out(planned, named):
        rows.append(row)
        if finish.outcome.status != "solved" and finish.outcome.output:
            print(f"{row['instance']}: {finish.outcome.output}", file=sys.stderr)
        if solutions and finish.solution:
            write_atomically(solutions / f"{row['instance']}.sol", finish.solution.encode())
    table = pd.DataFrame(rows, columns=None if rows else ["instance", "status", "steps"]).astype(
        {"steps": "Int64"}
    )
    if planned is not None:
        emit(_beside_the_plan(table, planned), output)
    elif len(rows) > 1 or output:
        emit(table if forecast is None else table.merge(forecast, on="instance"), output)
    else:
        _report_one(rows[0], forecast)
        sys.stdout.write(finish.solution)
    if planned is None and len(rows) == 1 and rows[0]["status"] != "solved":
        raise typer.Exit(1)


def _forecast(model: Path, files: list[Path], cores: int, solver: str | None) -> pd.DataFrame:
    """The interval is that of a single race, and so wider than that of the mean."""
    beliefs = (loaded := load_model(model)).beliefs(files)
    for group in loaded.saved.sources.groups:
        if solver and group.solver not in (None, solver):
            print(f"{model} seems to be a model of {group.solver}, not {solver}.", file=sys.stderr)
    rows = [Runtime.of(beliefs, i).on(cores).ppf([0.5, 0.05, 0.95]) for i in range(len(beliefs))]
    table = pd.DataFrame(rows, columns=["forecast", "race_lower", "race_upper"])
    return table.assign(instance=beliefs.names, unit=beliefs.unit)


def _report_one(row: dict[str, Any], forecast: pd.DataFrame | None) -> None:
    steps = "" if row["steps"] is None else f" and {row['steps']:,} steps"
    ending = f"Solved by seed {row['seed']}" if row["status"] == "solved" else "Not solved"
    print(
        f"{ending} after {row['wall_seconds']:.3g} s{steps}, on {row['cores']} cores.",
        file=sys.stderr,
    )
    for one in [] if forecast is None else forecast.itertuples():
        interval = f"{one.race_lower:.3g} to {one.race_upper:.3g}"
        print(
            f"The forecast was {one.forecast:.3g} {one.unit}, with 90% of races from {interval}.",
            file=sys.stderr,
        )


def _beside_the_plan(table: pd.DataFrame, plan: pd.DataFrame) -> pd.DataFrame:
    shown = plan[
        [name for name in ("order", "instance", "cores", "cutoff", "chance") if name in plan]
    ]
    table = shown.merge(table, "left", on="instance").fillna({"status": "out of time"})
    text, first = (
        f"Solved {(table.status == 'solved').sum():,} of {len(plan):,} instances.",
        plan.iloc[0],
    )
    if {"solved", "solved_lower", "solved_upper"} <= set(plan):
        interval = f"{first.solved_lower:,.0f} to {first.solved_upper:,.0f}"
        text += f" The plan expected {first.solved:,.1f}, from {interval}."
    print(text, file=sys.stderr)
    counts = table.columns.intersection(["seed", "tried"])
    return table.astype(dict.fromkeys(counts, "Int64")).assign(unit=first.unit)
