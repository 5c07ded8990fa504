"""Commands on the experiment in the working folder."""

import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from runcast.cli.output import FormatOption, emit, print_table
from runcast.errors import RuncastError
from runcast.workflow.location import WORKFLOW
lazy from runcast.config.experiment import load_experiment
lazy from runcast.config.json_schema import schema_text
lazy from runcast.workflow.progress import cost_table, read_trials, status_table

ConfigOption = Annotated[Path, typer.Option("--configfile", help="The experiment's config.")]
CONFIG = Path("config.yaml")


def init(folder: Annotated[Path, typer.Argument(help="Made if need be.")] = Path()) -> None:
    """Start an experiment: write config.yaml, its schema and a SLURM profile."""
    for name in ("config.yaml", "config.schema.json", "slurm/config.yaml"):
        if (folder / name).exists():
            print(f"Kept {folder / name}, which was there already", file=sys.stderr)
        else:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(WORKFLOW / name, folder / name)
            print(f"Wrote {folder / name}", file=sys.stderr)
    print("Edit config.yaml, then try `runcast check` and `runcast run`.", file=sys.stderr)


def run(context: typer.Context) -> None:
    """Run the workflow here. Any option goes to Snakemake.

    For instance --cores 4, --dry-run, --configfile FILE or --profile slurm. Without --cores or a
    profile, all cores are used.
    """
    for option, value in itertools.pairwise(context.args):
        if option == "--configfile" and not Path(value).is_file():
            raise RuncastError(f"{value}: no such file")
    command = _snakemake(context.args)
    os.execv(command[0], command)


def check(
    context: typer.Context, config: ConfigOption = CONFIG, output: FormatOption = None
) -> None:
    """Try each solver briefly, and estimate the cost of the runs.

    Nothing is submitted. Any other option, such as --sdm conda, goes to Snakemake.
    """
    experiment = load_experiment([config])
    if not experiment.solving:
        print("The config is valid, and has no solver to try.", file=sys.stderr)
        return
    options = ["try_solvers", "--forcerun", "try_solver", "--configfile", str(config)]
    options += ["--quiet", "all", *context.args]
    if subprocess.run(_snakemake(options), stdout=sys.stderr, check=False).returncode:
        raise typer.Exit(1)
    experiment = load_experiment([config])  # the size of a set may be known only now
    trials, faults = read_trials(experiment)
    print_table(trials.drop(columns="output"), sys.stderr)
    print(file=sys.stderr)
    emit(cost_table(experiment, trials), output)
    if faults:
        raise RuncastError("\n".join(faults))


def status(config: ConfigOption = CONFIG, output: FormatOption = None) -> None:
    """Show the runs done, censored and failed, and the CPU time left."""
    emit(status_table(load_experiment([config])), output)


def schema() -> None:
    """Print the config's JSON Schema, for editors."""
    sys.stdout.write(schema_text())


def _snakemake(options: list[str]) -> list[str]:
    decides_cores = ("--cores", "-c", "--jobs", "-j", "--profile", "--executor", "-e")
    decided = "SNAKEMAKE_PROFILE" in os.environ or any(o.startswith(decides_cores) for o in options)
    cores = [] if decided else ["--cores", "all"]
    snakefile = str(WORKFLOW / "Snakefile")
    return [sys.executable, "-m", "snakemake", *cores, "--snakefile", snakefile, *options]
