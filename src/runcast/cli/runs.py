"""Commands on tables of runs."""

from pathlib import Path
from typing import Annotated

import typer

from runcast.cli.output import FormatOption, SeedOption, emit, listed, whole_number


def fit(
    runs: Annotated[Path, typer.Argument(help="instance,runtime,solved; or a runs.csv.")],
    cores: Annotated[str, typer.Option(help="Numbers of cores, with commas between.")] = "1,8,64",
    families: Annotated[str | None, typer.Option(help="The candidates.  [default: all]")] = None,
    measure: Annotated[str | None, typer.Option(help="The column of times.")] = None,
    seed: SeedOption = 1,
    output: FormatOption = None,
) -> None:
    """Fit runtime distributions, and give mean times by cores."""
    from runcast import api
    from runcast.rtd.families import FAMILIES

    counts = [whole_number(item) for item in listed(cores)]
    candidates = FAMILIES if families is None else listed(families)
    emit(api.fit(runs, counts, families=candidates, measure=measure, seed=seed), output)
