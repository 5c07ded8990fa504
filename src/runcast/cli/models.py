"""Commands on a trained model."""

from pathlib import Path
from typing import Annotated

import typer

from runcast.cli.output import (
    JOBS,
    CoresOption,
    FormatOption,
    JobsOption,
    emit,
    whole_numbers,
)
from runcast.errors import RuncastError
lazy from runcast.api.prediction import load_model
lazy from runcast.instances.feature_tables import read_feature_table


def predict(
    model: Annotated[Path, typer.Argument(help="A scenario's model.json.")],
    files: Annotated[list[Path] | None, typer.Argument(help="The instances.")] = None,
    cores: CoresOption = "1,8,64",
    pilot: Annotated[Path | None, typer.Option(help="Runs already made on them.")] = None,
    features: Annotated[Path | None, typer.Option(help="A table, in place of files.")] = None,
    jobs: JobsOption = JOBS,
    output: FormatOption = None,
) -> None:
    """Forecast the mean time of instances that were never run."""
    if bool(files) == bool(features):
        raise RuncastError("give either instance files or --features")
    instances = read_feature_table(features) if features else files or []
    counts = whole_numbers(cores)
    emit(load_model(model).predict(instances, counts, pilot, jobs), output)
