"""Commands on instance files."""

import math
from pathlib import Path
from typing import Annotated

import typer

from runcast.cli.output import (
    JOBS,
    Format,
    FormatOption,
    JobsOption,
    SeedOption,
    emit,
    listed,
    pairs,
    resolve,
    whole_number,
)
from runcast.errors import RuncastError, unknown
from runcast.registry import FEATURE_GROUPS, PROBLEMS, SOLVERS

DEFAULT_MAX_STEPS = 10**8


def solve(
    file: Annotated[Path, typer.Argument(help="The instance.")],
    solver: Annotated[str, typer.Option(help=f"One of {', '.join(SOLVERS)}.")] = "probsat",
    runs: Annotated[int, typer.Option(min=1, max=10**6)] = 1,
    seed: SeedOption = 1,
    max_steps: Annotated[
        int | None,
        typer.Option(parser=whole_number, metavar="N", help="[default: 1e8, if no --max-seconds]"),
    ] = None,
    max_seconds: Annotated[float | None, typer.Option(min=1e-6, help="Of CPU time.")] = None,
    parameters: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A solver's parameter.")
    ] = None,
    output: FormatOption = None,
) -> None:
    """Run a built-in solver on one instance, as the workflow would."""
    from runcast.instances.naming import without_suffixes
    from runcast.runs.direct import builtin_solver, run_directly
    from runcast.runs.outcome import Cutoff
    from runcast.runs.results import run_table

    if max_seconds is not None and not math.isfinite(max_seconds):
        raise RuncastError("--max-seconds must be a finite number")
    steps = max_steps or (math.inf if max_seconds else DEFAULT_MAX_STEPS)
    rows, interrupted = run_directly(
        builtin_solver(solver, pairs(parameters)),
        PROBLEMS[SOLVERS[solver].problem].format.load()().load(file),
        runs,
        seed,
        Cutoff(steps, max_seconds or math.inf),
    )
    table = run_table(rows.assign(instance=without_suffixes(file.name), short=False), "steps")
    emit(table.iloc[:, :5] if resolve(output) == Format.table else table, output)
    if interrupted:
        raise typer.Exit(130)


def features(
    files: Annotated[list[Path], typer.Argument(help="The instances.")],
    groups: Annotated[
        str | None, typer.Option(help=f"Of {', '.join(FEATURE_GROUPS)}.  [default: the problem's]")
    ] = None,
    solver: Annotated[str | None, typer.Option(help="For probes.  [default: probsat]")] = None,
    jobs: JobsOption = JOBS,
    output: FormatOption = None,
) -> None:
    """Compute the features of instances."""
    from runcast.instances.features import features_of_files, usual_groups
    from runcast.instances.groups import Group
    from runcast.instances.naming import name_files

    chosen = usual_groups(files[0]) if groups is None else listed(groups)
    for group in set(chosen) - set(FEATURE_GROUPS):
        raise RuncastError(unknown("feature group", group, FEATURE_GROUPS))
    if solver not in (None, *SOLVERS):
        raise RuncastError(unknown("built-in solver", str(solver), SOLVERS))
    settings = {"builtin": solver, "parameters": {}} if solver else {}
    wanted = [Group.for_solver(name, settings) for name in chosen]
    table = features_of_files(name_files(files), wanted, jobs)
    if resolve(output) == Format.table:  # far too many columns for a terminal
        emit(table.T.rename_axis(index="feature", columns=None).reset_index(), output)
    else:
        emit(table.reset_index(), output)
