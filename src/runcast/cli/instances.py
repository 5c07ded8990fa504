"""Commands on instance files."""

import math
import sys
from pathlib import Path
from typing import Annotated

import typer

from runcast.cli.output import (
    JOBS,
    Format,
    FormatOption,
    JobsOption,
    MaxSecondsOption,
    ParametersOption,
    SeedOption,
    SolverOption,
    emit,
    finite,
    listed,
    pairs,
    resolve,
    whole_number,
)
from runcast.errors import RuncastError, unknown
from runcast.registry import FEATURE_GROUPS, PROBLEMS, SOLVERS
lazy from runcast.instances.features import features_of_files, usual_groups
lazy from runcast.instances.groups import Group
lazy from runcast.instances.naming import name_files, without_suffixes
lazy from runcast.runs.direct import builtin_solver, ended_at_best, run_directly, usual_solver
lazy from runcast.runs.outcome import Cutoff
lazy from runcast.runs.results import run_table


def solve(
    file: Annotated[Path, typer.Argument(help="The instance.")],
    solver: SolverOption = None,
    runs: Annotated[int, typer.Option(min=1, max=10**6)] = 1,
    seed: SeedOption = 1,
    max_steps: Annotated[
        int | None,
        typer.Option(
            parser=whole_number,
            metavar="N",
            help="[default, if no --max-seconds: 1e8 flips, or one trial for each city]",
        ),
    ] = None,
    max_seconds: MaxSecondsOption = None,
    target: Annotated[
        float | None,
        typer.Option(callback=finite, help="The quality that solves.  [default: the best found]"),
    ] = None,
    parameters: ParametersOption = None,
    output: FormatOption = None,
) -> None:
    """Run a built-in solver on one instance, as the workflow would."""
    name = solver or usual_solver(file)
    chosen, entry = builtin_solver(name, pairs(parameters)), SOLVERS[name]
    if target is not None and not entry.optimises:
        raise RuncastError(f"{name} runs until it has a solution, and takes no --target")
    loaded = PROBLEMS[entry.problem].file_format().load(file)
    steps = max_steps or (math.inf if max_seconds else chosen.usual_steps(loaded.instance))
    cutoff = Cutoff(steps, max_seconds or math.inf)
    rows, interrupted = run_directly(chosen, loaded, runs, seed, cutoff, target)
    if entry.optimises and target is None:
        rows, best = ended_at_best(rows)
        if best is not None:
            print(f"The target is the best found: {best}", file=sys.stderr)
    table = run_table(rows.assign(instance=without_suffixes(file.name), short=False), "steps")
    emit(table.iloc[:, :5] if resolve(output) == Format.table else table, output)
    if interrupted:
        raise typer.Exit(130)


def features(
    files: Annotated[list[Path], typer.Argument(help="The instances.")],
    groups: Annotated[
        str | None, typer.Option(help=f"Of {', '.join(FEATURE_GROUPS)}.  [default: the problem's]")
    ] = None,
    problem: Annotated[str | None, typer.Option(help="Where the suffix does not tell.")] = None,
    solver: Annotated[str | None, typer.Option(help="For probes.  [default: probsat]")] = None,
    jobs: JobsOption = JOBS,
    output: FormatOption = None,
) -> None:
    """Compute the features of instances."""
    chosen = usual_groups(files[0], problem) if groups is None else listed(groups)
    for group in set(chosen) - set(FEATURE_GROUPS):
        raise RuncastError(unknown("feature group", group, FEATURE_GROUPS))
    if solver not in (None, *SOLVERS):
        raise RuncastError(unknown("built-in solver", str(solver), SOLVERS))
    if len({FEATURE_GROUPS[group].problem for group in chosen}) > 1:
        raise RuncastError(f"the groups {', '.join(chosen)} are not all for one problem")
    settings = {"builtin": solver, "parameters": {}} if solver else {}
    wanted = [Group.for_solver(name, settings) for name in chosen]
    table = features_of_files(name_files(files), wanted, jobs)
    if resolve(output) == Format.table:  # far too many columns for a terminal
        emit(table.T.rename_axis(index="feature", columns=None).reset_index(), output)
    else:
        emit(table.reset_index(), output)
