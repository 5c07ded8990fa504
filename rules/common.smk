import re
import shlex
import sys
import time
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from runcast.errors import RuncastError
from runcast.exiting import skip_last_collection
from runcast.files import read_json
from runcast.workflow.location import PACKAGE, WORKFLOW
from runcast.workflow.outline import LOGS, PILOT_WORKERS_ON_A_CLUSTER, WORK, Outline

skip_last_collection()

USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method

if workflow.is_main_process:
    from runcast.workflow.drafting import draft_outline

    try:
        outline = draft_outline(
            workflow.overwrite_configfiles, workflow.config_settings.config, USES_CONDA
        )
    except RuncastError as error:
        sys.exit(f"Error: {error}")
else:
    outline = Outline.frozen()

STARTED = time.time()
ENV = str(WORKFLOW / "envs" / "runcast.yaml")
STORE_README = f"{outline.store}/README.md"
INSTANCES = WORK + "/instances/{instances}.csv"
RESULT_FILES = [
    "runs.csv",
    "features.csv",
    "fits.csv",
    "predictions.csv",
    "metrics.csv",
    "model.json",
]


SOLVING = {name: scenario for name, scenario in outline.scenarios.items() if "solver" in scenario}


def any_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    scenario=any_of(outline.scenarios),
    instances="[^/]+",
    solver="[^/]+",
    round=r"\d+",
    worker=r"\d+",


def settings(script, scope="{scenario}"):
    return lambda wildcards: outline.settings[script][scope.format(**wildcards)]


def instances_of_scenario(wildcards):
    scenario = outline.scenarios[wildcards.scenario]
    return [INSTANCES.format(**scenario)] if scenario["instances"] else []


def cores_here(wildcards):
    """Half of a workstation, so that another job runs while this one starts and compiles.

    On a cluster, one core starts soonest.
    """
    return max(workflow.cores // 2, 1) if workflow.local_exec and workflow.is_main_process else 1


def per_instance(minutes_each):
    """Resources for a job that goes through a set's instances. Each retry doubles them."""
    return {
        "mem_mb": lambda wildcards, attempt: (
            outline.instance_sets[wildcards.instances]["mem_mb"] * 2 ** (attempt - 1)
        ),
        "runtime": lambda wildcards, attempt: outline.minutes(
            10 + minutes_each * outline.instance_sets[wildcards.instances]["count"], attempt
        ),
    }


ANALYSIS = {
    "mem_mb": lambda wildcards, attempt: (
        outline.scenarios[wildcards.scenario]["analysis_mb"] * 2 ** (attempt - 1)
    ),
    "runtime": lambda wildcards, attempt: outline.minutes(30, attempt),
}


def solver_environment(solver):
    """An external solver gets its own environment or none, so runcast's cannot shadow its tools."""
    known = outline.solvers[solver]
    return ENV if known["in_our_env"] else known["conda"]


def launcher(solver, script):
    """The start of a command that runs a script within a solver's environment.

    That environment need not hold Python, which rules out Snakemake's `script:`.
    """
    known = outline.solvers[solver]
    python = "python" if USES_CONDA and known["in_our_env"] else sys.executable
    scripts = WORKFLOW / "scripts"
    command = shlex.join(map(str, [python, scripts / "launch.py", PACKAGE.parent, script]))
    if known["load"]:
        return f"{known['load']}; exec {command}"
    return f"exec {command}"


def repeat_errors():
    """Snakemake's own output has buried them by the end."""
    logs = (log for log in Path(LOGS).rglob("*.log") if log.stat().st_mtime >= STARTED)
    for message in dict.fromkeys(log.read_text() for log in logs):
        print(message, end="", file=sys.stderr)


def scenario_files(*names):
    return {name.split(".")[0]: "results/{scenario}/" + name for name in names}
