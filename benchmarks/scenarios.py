"""The real scenarios that accuracy is measured on, prepared by the workflow and then kept."""

import shutil
import subprocess
import tarfile
from types import SimpleNamespace
from typing import Any

import yaml
from common import ROOT, RUNCAST, SHARED

from runcast.registry import PROBLEMS
from runcast.workflow.dataset import ScenarioTables, read_scenario

FOLDER = ROOT / ".tools" / "accuracy"
PAPER_GROUPS = [PROBLEMS[name].paper_group for name in ("sat", "tsp")]
RUNS = SHARED / "runs"
SLS_SUITES = ("uf20-81R", "uf75-325", "ruf75-320R", "5uf50-1050", "7uf20-1760")
SAT11_SOLVERS = {
    "sat11-sparrow": "sparrow2011_sparrow2011_ubcsat1.2_2011-03-02",
    "sat11-eagleup": "EagleUP_1.565.350",
    "sat11-march": "march_rw_2011-03-02",
}


def config() -> dict[str, Any]:
    study = yaml.safe_load((ROOT / "experiments/reduced.yaml").read_text())
    instances, scenarios = study["instances"], study["scenarios"]
    instances["maps"]["extracts"] = str(ROOT / instances["maps"]["extracts"])
    satlib = [("uf250", "uf250-1065", solver) for solver in ("probsat", "sparrow")]
    for name, folder, solver in [*satlib, ("sw100", "sw100-8-lp5-c5", "g2wsat")]:
        instances[name] = {"files": f"{SHARED}/satlib/{folder}/*.cnf"}
        runs = {"solver": solver, "runs": 500, "cutoff": {"steps": 10**8}}
        scenarios[f"{name}-{solver}"] = {"instances": name} | runs
    for suite in SLS_SUITES:
        instances[suite] = {"files": f"{suite}/*.cnf"}
        for solver in ("probsat", "gsat"):
            source = {"runs_from": f"{RUNS}/sls-small/{suite}.{solver}.csv.xz"}
            scenarios[f"{suite}-{solver}"] = {"instances": suite, "models": "default"} | source
    scenarios["factoring"] = {
        "runs_from": f"{RUNS}/factoring/runs_by_size.csv",
        "features_from": f"{RUNS}/factoring/features_by_size.csv",
    }
    for name, algorithm in SAT11_SOLVERS.items():
        scenarios[name] = {"runs_from": f"{RUNS}/aslib_SAT11-RAND", "algorithm": algorithm}
    return {"instances": instances, "scenarios": scenarios}


def prepare(names: list[str]) -> None:
    with tarfile.open(RUNS / "sls-small" / "cnf.tar.xz") as archive:
        if not (FOLDER / SLS_SUITES[-1]).exists():
            archive.extractall(FOLDER, filter="data")
    for path in ROOT.glob("experiments/recorded/*.tar.xz"):
        shutil.unpack_archive(path, FOLDER / "store", filter="data")
    whole = config()
    chosen = whole | {"scenarios": {name: whole["scenarios"][name] for name in names}}
    (FOLDER / "config.yaml").write_text(yaml.safe_dump(chosen))
    targets = [f"results/{name}/{table}.csv" for name in names for table in ("runs", "features")]
    subprocess.run([*RUNCAST, "run", *targets, "--quiet", "all"], cwd=FOLDER, check=True)


def load(name: str) -> ScenarioTables:
    results, instances = FOLDER / "results", config()["scenarios"][name].get("instances")
    files = {t: results / name / f"{t}.csv" for t in ("runs", "features", "feature_groups")}
    manifests = [results / "_work" / "instances" / f"{instances}.csv"] if instances else []
    return read_scenario(SimpleNamespace(**files, instances=manifests), PAPER_GROUPS)
