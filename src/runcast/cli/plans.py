"""Commands that decide: how many cores, how long, which solver."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from runcast.cli.output import (
    JOBS,
    ColumnsOption,
    CoresOption,
    Format,
    FormatOption,
    JobsOption,
    emit,
    pairs,
    resolve,
    whole_number,
    whole_numbers,
)
from runcast.errors import RuncastError
lazy import runcast
lazy from runcast.api import plans
lazy from runcast.instances.feature_tables import read_feature_table

Cutoff = Annotated[float | None, typer.Option(help="Of the runs, where their table hides it.")]
TOTALS = ["solved", "solved_lower", "solved_upper", "all_cores", "budget"]


def plan(
    sources: Annotated[
        list[Path], typer.Argument(help="Tables of runs; or model.json files, then instances.")
    ],
    cores: Annotated[
        str | None, typer.Option(help="With commas between.  [default: 1,8,64]")
    ] = None,
    hours: Annotated[float | None, typer.Option(help="A budget: how many will be solved?")] = None,
    time: Annotated[str | None, typer.Option(help="The same, in the runs' unit or as 90s.")] = None,
    deadline: Annotated[str | None, typer.Option(help="How many cores meet it? As --time.")] = None,
    probability: Annotated[
        float | None, typer.Option(help="Of meeting it.  [default: 0.9]")
    ] = None,
    price: Annotated[float | None, typer.Option(help="Of a core-hour: what will it cost?")] = None,
    restarts: Annotated[bool, typer.Option("--restarts", help="When should runs restart?")] = False,
    luby_unit: Annotated[str | None, typer.Option(help="[default: when 1% of runs end]")] = None,
    features: Annotated[Path | None, typer.Option(help="A table, in place of instances.")] = None,
    pilot: Annotated[Path | None, typer.Option(help="Runs already made on them.")] = None,
    algorithm: Annotated[str | None, typer.Option(help="Whose runs, of several.")] = None,
    cutoff: Cutoff = None,
    columns: ColumnsOption = None,
    jobs: JobsOption = JOBS,
    output: FormatOption = None,
) -> None:
    """Plan a budget, a deadline, restarts or a mix of solvers.

    With no question, gives time and efficiency by cores; or, for several solvers, their best mix.
    With --deadline, --cores is the most to consider.
    """
    asked = {
        "--hours or --time": (hours, time),
        "--deadline": (deadline, probability),
        "--restarts": (restarts or None, luby_unit),
        "--price": (price,),
    }
    questions = [name for name, values in asked.items() if any(x is not None for x in values)]
    if len(questions) > 1:
        raise RuncastError(
            f"ask one question at a time, and not both {' and '.join(questions[:2])}"
        )
    if (probability is not None and deadline is None) or (
        questions == ["--hours or --time"] and not cores
    ):
        raise RuncastError("--probability needs --deadline, and a budget needs --cores")
    models = [path for path in sources if path.suffix == ".json"]
    rest: Any = [path for path in sources if path not in models]
    if features and (rest or not models):
        raise RuncastError("--features goes with a model.json, in place of instance files")
    instances = read_feature_table(features) if features else (models and rest) or None
    reading: dict[str, Any] = {"algorithm": algorithm, "cutoff": cutoff, "columns": pairs(columns)}
    planner = plans.plan(models or rest, instances, pilot=pilot, jobs=jobs, **reading)
    counts = whole_numbers(cores or "1,8,64")
    if deadline is not None:
        most = max(counts) if cores else plans.USUAL_MOST_CORES
        table = planner.deadline(deadline, 0.9 if probability is None else probability, most)
    elif questions == ["--hours or --time"]:
        table = planner.budget(whole_number(str(cores)), time, hours=hours)
        first = table.iloc[0]
        interval = f"{first.solved_lower:,} to {first.solved_upper:,} with a chance of 90%"
        print(
            f"Expect {first.solved:,.1f} of {len(table):,} instances to be solved: {interval}.",
            file=sys.stderr,
        )
        table = table.drop(columns=TOTALS) if resolve(output) == Format.table else table
    elif questions == ["--restarts"]:
        table = planner.restarts(counts, luby_unit)
    elif len(planner.solvers) > 1 and not questions:
        table = planner.portfolio(counts)
    else:
        table = planner.costs(counts, price)
    emit(table, output)


def compare(
    runs: Annotated[
        list[Path], typer.Argument(help="Tables of runs, or one that names algorithms.")
    ],
    cores: CoresOption = "1,8,64",
    cutoff: Cutoff = None,
    columns: ColumnsOption = None,
    output: FormatOption = None,
) -> None:
    """Say which solver wins at each number of cores, and where they cross."""
    counts = whole_numbers(cores)
    found = runcast.compare(runs, counts, cutoff=cutoff, columns=pairs(columns))
    for row in found.crossings.itertuples():
        print(
            f"{row.ahead_after} overtakes {row.ahead_before} at about {row.time:.3g} {row.unit}.",
            file=sys.stderr,
        )
    if unknown := sorted(set(counts) - set(found.ranking.cores)):
        print(
            f"Too few runs to judge {unknown[0]:,} cores, which takes as many of each instance.",
            file=sys.stderr,
        )
    emit(found.ranking, output)
