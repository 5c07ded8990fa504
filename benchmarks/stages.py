"""Every stage and command through each interface that has it, at three sizes, beside its peer.

Seconds are of the wall clock. A command's and the workflow's include starting Python and Snakemake.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from calls import MODEL, RUNS
from common import GLIBC, LEARNERS, RUNCAST, measure, show
from inputs import FLIPS, TOURS, TRIALS, WALKS, Size, store_simulated_runs, write_inputs

from runcast.registry import PROBLEMS

SAT, TSP = (PROBLEMS[name].default_groups for name in ("sat", "tsp"))
CALLS, OTHERS = Path(__file__).with_name("calls.py"), " --configfile others.yaml"


class Job(NamedTuple):
    """The words for `calls.py`, for `runcast` and for `runcast run`. Each needs those before."""

    name: str
    call: str = ""
    command: str = ""
    workflow: str = ""
    peers: tuple[str, ...] = ()


def features(name: str, problem: str, groups: tuple[str, ...], *peers: str) -> Job:
    file = {"sat": "a.cnf", "tsp": "a.tsp"}[problem]
    target = (
        f"_work/features/{problem}/{groups[0]}.json"
        if len(groups) == 1
        else f"{problem}/features.csv"
    )
    call, command = (
        f"features {file} {' '.join(groups)}",
        f"features {file} --groups {','.join(groups)}",
    )
    return Job(name, call, command, f"results/{target}{OTHERS}", peers)


ON_INSTANCES = [
    Job("help", command="--help"),
    Job("init", command="init fresh"),
    Job("read TSPLIB", "read_cities", peers=("tsplib95",)),
    Job(
        "probSAT",
        "solve",
        f"solve a.cnf --runs {WALKS} --max-steps {FLIPS}",
        f"results/sat/runs.csv{OTHERS}",
        ("yalsat",),
    ),
    Job(
        "LKH",
        "",
        f"solve b.tsp --runs {TOURS} --max-steps {TRIALS}",
        f"results/lkh/runs.csv{OTHERS}",
        ("elkai",),
    ),
    Job("race", command=f"race a.cnf --cores 2 --repeat 2 --max-steps {FLIPS}"),
    features("SATzilla's features", "sat", ("satzilla",), "satzilla"),
    features("default SAT features", "sat", SAT),
    features("Hutter's features", "tsp", ("hutter",)),
    features("default TSP features", "tsp", TSP),
    Job("check", command="check"),
    Job("generate and plan", workflow="results/_work/runs/many/0/plan"),
]
ON_RUNS = [
    Job("status", command="status"),
    Job("merge the store", workflow=f"{RUNS} results/many/features.csv"),
    Job("fit", "fit", f"fit {RUNS}", "results/many/fits.csv", ("scipy_fits",)),
    Job(
        "cross-validate",
        "cross_validate default",
        "",
        "results/many/metrics.csv",
        ("cross_validate NGBoost", "cross_validate DistNet"),
    ),
    Job("train", workflow=MODEL),
    Job("diagnose", workflow="results/many/diagnostics.csv"),
    Job("report", workflow="all"),
    Job("nothing to do", workflow="all"),
    Job("predict", "predict", f"predict {MODEL} --features features.csv"),
    Job(
        "plan a budget", "plan budget", f"plan {MODEL} --features features.csv --cores 64 --time 1s"
    ),
    Job("plan a deadline", "plan deadline", f"plan {RUNS} --deadline 1e5"),
    Job("plan restarts", "plan restarts", f"plan {RUNS} --restarts --cores 1"),
    Job("compare", "compare", f"compare {RUNS} {RUNS}"),
]
ON_TRACES = [
    Job(
        "a logistic for each run",
        "traces logistics",
        "curves traces.csv --models LGMP --per-run",
        peers=("scipy_curves",),
    ),
    Job("all curves", "traces curves", "curves traces.csv", f"results/traces/curves.csv{OTHERS}"),
    Job("quality", "traces quality", "quality traces.csv", f"results/traces/quality.csv{OTHERS}"),
    Job("reach", "traces reach", "reach traces.csv"),
    Job("identify", "traces identify", "identify traces.csv --known traces.csv"),
    Job("forecast", "traces forecast", "forecast job.log --history traces.csv --algorithm a0"),
]


def python_for(words: str) -> list[str | Path]:
    if words == "satzilla" and (loaders := list(GLIBC.glob("*/sysroot/lib64/ld-linux*"))):
        libraries = f"{loaders[0].parent}:{GLIBC}/lib:/usr/lib/x86_64-linux-gnu"
        return [loaders[0], "--argv0", sys.executable, "--library-path", libraries, sys.executable]
    return [LEARNERS if words.endswith(("NGBoost", "DistNet")) else sys.executable]


def called(words: str, folder: Path, is_peer: bool = False) -> str:
    if not Path((python := python_for(words))[0]).exists():
        return "not installed"
    cost = measure([*python, CALLS, *words.split()], folder, range(1 + is_peer))
    seconds = re.findall(r"^seconds: (\S+)", cost.output, re.MULTILINE)
    return cell(float(seconds[-1]), cost.peak_mb) if seconds else f"failed: {cost.output[-60:]}"


def commanded(words: str, folder: Path) -> str:
    cost = measure([*RUNCAST, *words.split()], folder)
    return cell(cost.wall_seconds, cost.peak_mb)


def cell(seconds: float, megabytes: float) -> str:
    return f"{seconds:.{2 if seconds < 1 else 1 if seconds < 10 else 0}f} s, {megabytes:.0f} MB"


def timed(jobs: list[Job], folder: Path) -> Iterator[dict[str, str]]:
    for job in jobs:
        print(job.name, file=sys.stderr)
        yield {
            "job": job.name,
            "workflow": job.workflow and commanded(f"run {job.workflow}", folder),
            "command": job.command and commanded(job.command, folder),
            "API": job.call and called(job.call, folder),
            "peers": "; ".join(
                f"{peer.split()[-1]} {called(peer, folder, True)}" for peer in job.peers
            ),
        }


def at_size(size: Size, folder: Path, seed: int) -> list[dict[str, str]]:
    write_inputs(folder, size, seed)
    rows = list(timed(ON_INSTANCES, folder))
    store_simulated_runs(folder, size, seed)
    return [*rows, *timed(ON_RUNS + ON_TRACES, folder)]


def warm_up(folder: Path, seed: int) -> None:
    """Compiles, which would otherwise count towards the first size."""
    write_inputs(folder, Size(250, 100, 100, 3, 3, 3), seed)
    for words in ("features a.cnf", "features a.tsp", "curves traces.csv"):
        commanded(words, folder)


def small(folder: Path, seed: int) -> None:
    show("Small", at_size(Size(250, 500, 200, 30, 50, 15), folder, seed))


def paper(folder: Path, seed: int) -> None:
    show("The papers' sizes", at_size(Size(10_000, 5000, 1000, 500, 500, 300), folder, seed))


def tenfold(folder: Path, seed: int) -> None:
    show("Ten times those", at_size(Size(100_000, 50_000, 5000, 5000, 500, 3000), folder, seed))


PARTS = [warm_up, small, paper, tenfold]
