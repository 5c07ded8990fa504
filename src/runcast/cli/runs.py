"""Commands on tables of runs."""

from pathlib import Path
from typing import Annotated, Any

import typer

from runcast.cli.output import (
    ColumnsOption,
    CoresOption,
    FormatOption,
    SeedOption,
    emit,
    listed,
    pairs,
    whole_numbers,
)
lazy import runcast
lazy from runcast.rtd.estimates import CANDIDATES


def fit(
    runs: Annotated[Path, typer.Argument(help="instance,runtime,solved; runs.csv; or ASlib's.")],
    cores: CoresOption = "1,8,64",
    families: Annotated[str | None, typer.Option(help="The candidates.  [default: all]")] = None,
    algorithm: Annotated[str | None, typer.Option(help="Whose runs, of several.")] = None,
    cutoff: Annotated[float | None, typer.Option(help="Where the table hides it.")] = None,
    columns: ColumnsOption = None,
    seed: SeedOption = 1,
    output: FormatOption = None,
) -> None:
    """Fit runtime distributions, and give mean times by cores."""
    counts = whole_numbers(cores)
    candidates = CANDIDATES if families is None else listed(families)
    reading: dict[str, Any] = {"algorithm": algorithm, "cutoff": cutoff, "columns": pairs(columns)}
    emit(runcast.fit(runs, counts, families=candidates, seed=seed, **reading), output)
