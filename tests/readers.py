"""Every kind of file that runcast reads: a sound example, and what is then done with it.

Each function goes on into the compiled code or the statistics, and checks what comes out.
"""

import json
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from helpers import all_distances

import runcast
from runcast.config.experiment import load_experiment
from runcast.instances.feature_tables import read_feature_table
from runcast.instances.groups import Group
from runcast.racing.series import read_plan
from runcast.registry import PROBLEMS
from runcast.report.published import read_published
from runcast.runs.direct import builtin_solver
from runcast.runs.merge import merge_parts
from runcast.runs.outcome import Cutoff
from runcast.runs.request import Aim, Request
from runcast.runs.results import failure_table, run_table, trace_table
from runcast.runs.store import solver_folder
from runcast.runs.targets import Targets, read_optima
from runcast.sat.dimacs import read_dimacs
from runcast.tsp.format import TspFormat

FIXTURES = Path(__file__).parent / "fixtures"


class Reader(NamedTuple):
    use: Callable[[Path], None]
    name: str  # of the file that is damaged
    text: str
    beside: tuple[tuple[str, str], ...] = ()

    def __call__(self, folder, content):
        for name, text in self.beside:
            (folder / name).write_text(text)
        (folder / self.name).write_bytes(content)
        self.use(folder / self.name)


def formula(path):
    found = read_dimacs(path)
    assert np.abs(found.numbers).max(initial=0) <= found.variables
    if found.variables <= 1000:
        for solver in ("probsat", "sparrow", "saps"):
            assert builtin_solver(solver, {}).bind(found)(1, Cutoff(50)).steps <= 50
        for group in ("sizes", "messages", "decimation"):
            assert Group(name=group).function()(found)


def cities(path):
    found = TspFormat().load(path).instance
    assert found.tour_length(np.arange(len(found))) >= 0
    assert (all_distances(found) >= 0).all()
    if len(found) <= 100:
        for group in PROBLEMS["tsp"].default_groups:
            assert Group(name=group).function()(found)


def runs(path):
    source = path if path.suffix == ".csv" else path.parent
    assert (runcast.fit(source, 4, families="lognormal").expected > 0).all()


def features(path):
    assert read_feature_table(path).index.is_unique


def optima(path):
    assert np.isfinite(list(read_optima(path).values())).all()


def published(path):
    assert (read_published(path, ["a"]).cores >= 1).all()


def plan(path):
    assert (read_plan(path).cores >= 1).all()


def traces(path):
    source = path.parent if path.suffix == ".dat" else path
    assert np.isfinite(runcast.curves(source, "LGMP").phi).all()


def log(path):
    assert np.isfinite(runcast.forecast(path).expected).all()


def model(path):
    given = pd.read_csv(FIXTURES / "model-1/features.csv")
    assert (runcast.load_model(path).predict(given[:1], 4).predicted > 0).all()


def config(path):
    assert load_experiment([path]).scenarios


def store(path):
    """Each line is given a true checksum, or it would only be passed over."""
    solver, lines = {"command": ["solver"], "trace": "(.)"}, path.read_bytes().split(b"\n")
    (folder := solver_folder(path.parent, solver)).mkdir(parents=True, exist_ok=True)
    (folder / "a-b.runs").write_bytes(b"".join(b"%08x %s\n" % (zlib.crc32(x), x) for x in lines))
    manifest = pd.DataFrame({"instance": ["a"], "digest": ["aa"], "bytes_digest": ["aa"]})
    common = {"scenario": "s", "problem": "other", "seed": 1, "measure": "steps", "runs": 2}
    request = Request(store=path.parent, solver=solver, limits={"steps": 99}, aim=Aim(), **common)
    targets = Targets.of(request, solver, [], manifest)
    merged = merge_parts(request, solver, manifest, targets)["full"]
    assert len(run_table(merged.runs, "steps")) == 2 >= len(failure_table(merged))
    assert set(trace_table(merged, request, targets.table(manifest)).instance) <= {"a"}


CNF = "c made up\np cnf 5 6\n1 -2 3 0\n-1 2 0\n4 5 -3 0\n-4 0\n2 3 5 0\n-5 -1 -2 0\n%\n0\n"
TSP_HEAD = "NAME: a\nTYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: "
COORDINATES = "\nNODE_COORD_SECTION\n1 0 0\n2 3.5 40\n3 17 2\n4 -5 1e1\nEOF\n"
MATRIX = "EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\nEDGE_WEIGHT_SECTION\n1 20 3\n4 5\n6\nEOF\n"
RUNS = (
    "instance,seed,runtime,solved\na,1,1.5,true\na,2,30,false\na,3,4,true\nb,1,2,true\nb,2,7,true\n"
)
ARFF = """\
@RELATION runs
@ATTRIBUTE instance_id STRING
@ATTRIBUTE algorithm STRING
@ATTRIBUTE runtime NUMERIC
@ATTRIBUTE runstatus {ok, timeout}
@DATA
'a',s,1.5,ok
'a',s,100,timeout
'b',s,3,ok
"""
DESCRIPTION = "scenario_id: a\nalgorithm_cutoff_time: 100\n"
PLAN = "order,instance,cores,cutoff,tries,all_cores,budget,unit\n1,a,2,50,1,2,900,steps\n"
TRACES = "algorithm,instance,run,evaluations,quality,optimum\n" + "".join(
    f"hc,a,{point},0\n" for point in ("1,1,9", "1,5,4", "1,50,4", "2,1,8", "2,7,0")
)
MOPTIPY = """\
BEGIN_PROGRESS
fes;timeMS;f
1;1;9
5;2;4
END_PROGRESS
BEGIN_STATE
totalFEs: 50
totalTimeMillis: 30
END_STATE
BEGIN_SETUP
p.goalF: 0
p.randSeed: 26
a.name: rls
f.name: onemax
f.lowerBound: 0
END_SETUP
"""
IOH_ABOUT = json.dumps(
    {"function_id": 1, "function_name": "f", "maximization": False, "algorithm": {"name": "a"}}
    | {"scenarios": [{"dimension": 2, "path": "f.dat", "runs": [{"evals": 50}, {"evals": 7}]}]}
)
IOH_DATA = "evaluations raw_y\n1 9\n5 4\n50 6\nevaluations raw_y\n1 8\n7 0\n"
CONFIG = """\
seed: 1
instances:
  i: {generator: random_ksat, k: 3, variables: 20, ratio: 4.2, count: 5}
solvers:
  own: {builtin: walksat, grid: {wp: [0.4, 0.5]}}
  other: {command: "true {instance} {seed}", solved: {exit_codes: [0]}, steps: 'n (\\d+)'}
scenarios:
  a: {instances: i, solver: own, runs: 3, cutoff: {steps: 1e3}, cores: [1, 8]}
  b: {instances: i, solver: other, cutoff: {seconds: 2}}
"""
STORED = next(FIXTURES.glob("targets-1/runs/*/*.runs")).read_text().partition(" ")[2]
MODEL = lzma.decompress((FIXTURES / "model-1/model.json.xz").read_bytes()).decode()

READERS = {
    "DIMACS": Reader(formula, "a.cnf", CNF),
    "TSPLIB": Reader(cities, "a.tsp", TSP_HEAD + "EUC_2D" + COORDINATES),
    "TSPLIB on Earth": Reader(cities, "a.tsp", TSP_HEAD + "GEO" + COORDINATES),
    "TSPLIB matrix": Reader(cities, "a.tsp", TSP_HEAD + MATRIX),
    "points": Reader(cities, "a.csv", "x,y\n0,0\n0.5,4\n7,2\n-5,1\n"),
    "places": Reader(cities, "a.csv", "lat;lon\n48,1;11,5\n48,2;11,6\n48;11\n47,5;12\n"),
    "runs": Reader(runs, "runs.csv", RUNS),
    "ASlib runs": Reader(runs, "algorithm_runs.arff", ARFF, (("description.txt", DESCRIPTION),)),
    "ASlib cutoff": Reader(runs, "description.txt", DESCRIPTION, (("algorithm_runs.arff", ARFF),)),
    "features": Reader(features, "a.csv", "Title\ninstance;x;y\na.cnf;1,5;2\nb;NA;-3\n"),
    "optima": Reader(optima, "a.csv", "name,optimum\na,7542\nb,21282\n"),
    "published": Reader(published, "a.csv", "scenario,cores,rmse,cc\na,1,0.2,0.8\na,8,0.3,0.7\n"),
    "plan": Reader(plan, "a.csv", PLAN),
    "traces": Reader(traces, "a.csv", TRACES),
    "moptipy": Reader(traces, "a.txt", MOPTIPY),
    "IOHprofiler": Reader(traces, "IOHprofiler_f.json", IOH_ABOUT, (("f.dat", IOH_DATA),)),
    "IOHprofiler data": Reader(traces, "f.dat", IOH_DATA, (("IOHprofiler_f.json", IOH_ABOUT),)),
    "growing log": Reader(log, "a.log", "1 90\n2 70\n5 55\n12 50\n40 48\n"),
    "model": Reader(model, "model.json", MODEL),
    "config": Reader(config, "config.yaml", CONFIG),
    "stored runs": Reader(store, "lines", STORED),
}
