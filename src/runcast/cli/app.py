"""The `runcast` command."""

import sys
from typing import Annotated
lazy from importlib.metadata import version

import typer

from runcast.cli import experiment, instances, models, plans, races, runs, traces
from runcast.errors import RuncastError
from runcast.exiting import skip_last_collection

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
PASSES_OPTIONS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"runcast {version('runcast')}")
        raise typer.Exit


@app.callback()
def runcast(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Forecast how long a randomized solver takes, on one core or many."""


app.command()(experiment.init)
app.command(context_settings=PASSES_OPTIONS_ON)(experiment.check)
app.command(context_settings=PASSES_OPTIONS_ON)(experiment.run)
app.command()(experiment.status)
app.command()(experiment.schema)
app.command()(instances.solve)
app.command()(instances.features)
app.command()(runs.fit)
app.command()(models.predict)
app.command()(plans.plan)
app.command()(plans.compare)
app.command()(races.race)
app.command()(traces.curves)
app.command()(traces.quality)
app.command()(traces.reach)
app.command()(traces.identify)
app.command()(traces.forecast)


def main() -> None:
    skip_last_collection()
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app(prog_name="runcast")
    except (RuncastError, OSError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: out of memory; the input needs more than this process may use")
