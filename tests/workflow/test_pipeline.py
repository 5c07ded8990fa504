import io
import json
import re
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import random_formula, write_script
from project import MOCK, RUNS

from runcast.sat.dimacs import format_dimacs
from runcast.workflow.location import WORKFLOW

LEADING_COLUMNS = {
    "runs": "instance seed status steps seconds",
    "features": "instance nvarsOrig",
    "fits": "instance family parameters",
    "predictions": "model instance fold cores predicted lower upper actual restricted",
    "metrics": "model cores rmse cc spearman spearman_p instances",
}


def test_the_whole_chain_on_generated_instances(project):
    generator = {"generator": "random_ksat", "k": 3, "variables": 30, "ratio": 4, "count": 8}
    scenario = {"instances": "made", "solver": "probsat", "runs": 20, "cutoff": {"steps": "3e2"}}
    project.config = {
        "instances": {"made": generator},
        "regressors": {
            "forest": {"class": "sklearn.ensemble.RandomForestRegressor", "n_estimators": 5}
        },
        "scenarios": {"s": scenario},
        "published": "published.csv",
    }
    published = "scenario,cores,rmse,cc,source\ns,10,0.25,0.8,<b>|\ns,40,0.5,0.6,\n"
    (project.folder / "published.csv").write_text(published)
    project.run()
    study = (project.folder / "results/_across/published.md").read_text()
    paper = project.table("metrics").query("model == 'paper' and cores == 10").iloc[0]
    assert f"| 10 | 0.25, 0.80 | {paper.rmse_10_races:.2f}, " in study
    assert "| 40 | 0.50, 0.60 | – | – | – | – | – | – |" in study
    assert r"(\<b\>\|)" in study and "8 instances, each with 20 full runs" in study
    for name, columns in LEADING_COLUMNS.items():
        assert list(project.table(name).columns[: len(columns.split())]) == columns.split()
    metrics = project.table("metrics").set_index(["model", "cores"]).instances
    assert metrics["forest"].to_dict() == {1: 8, 10: 8, 20: 8, 30: 0, 40: 0}
    model = json.loads((project.folder / "results/s/model.json").read_text())
    assert (model["format"], model["unit"]) == (2, "steps")
    assert set(project.table("feature_groups").group) - set(model["definitions"]) == {"satzilla"}
    page = (project.folder / "results/report.html").read_text()
    assert page.count('<img src="data:image/svg+xml') == 6
    assert not re.search(
        r'(src|href)="(?!data:|#)|\bnan\b(?![\w+/=])', re.sub(r"base64,[^\"]*", "", page)
    )

    (path,) = project.folder.glob("store/instances/*/1.cnf.gz")
    solved = project.run(str(path), "--runs", "20", "--max-steps", "300", command="solve")
    same = ["seed", "status", "steps"]
    assert pd.read_csv(io.StringIO(solved))[same].equals(project.table()[same][:20])

    forecast = pd.read_csv(
        io.StringIO(project.run("results/s/model.json", str(path), command="predict"))
    )
    assert forecast.cores.tolist() == [1, 8, 64]
    assert (forecast.lower < forecast.predicted).all() and (forecast.seconds < 0.1).all()

    before = project.table()
    shutil.rmtree(project.folder / "store")
    generator["count"] = 9
    project.run(RUNS, "--cores", "1")
    assert project.table()[same][:160].equals(before[same])


@pytest.mark.workflow
def test_an_unreadable_problem_with_foreign_features_crashes_and_hostile_names(project):
    names = ["=cmd|' <img src=x onerror=alert(1)> $^$", "plain", "never", "NA"]
    for size, name in enumerate(names, 1):
        (project.folder / f"data/{name}.graph").write_text("x" * size)
    rows = pd.DataFrame({"instance": [f"{name}.graph" for name in names], "size": range(4)})
    rows.to_csv(project.folder / "features.csv", sep=";", index=False)
    write_script(project.folder / "measure.sh", 'echo "size $(wc -c < "$1")"')
    faults = """echo o 5; [[ $1 = *never* ]] && { echo flips: $3; exit 0; }
        (($2 % 5)) || { echo '<b>boom'; exit 1; }"""
    write_script(project.folder / "solver.sh", f"{faults}\n{MOCK}")
    project.config["instances"]["mine"] = {"files": "data/*.graph"}
    project.config["solvers"]["mock"]["trace"] = r"^o (\d+)"
    project.scenario |= {
        "runs": 10,
        "features_from": "features.csv",
        "features_command": "./measure.sh {instance}",
    }
    project.run()

    features = project.table("features")
    assert features.instance[0].startswith("'=cmd")
    assert (features["size"] == features["size (table)"] + 1).all()
    runs = project.table()
    crashed = (runs.seed % 5 == 0) & (runs.instance != "never.graph")
    assert (runs.status == "error").equals(crashed)
    assert len(project.table("failures")) == crashed.sum() > 0
    assert project.table("traces").quality.tolist() == [5] * 40
    page = (project.folder / "results/report.html").read_text()
    assert "&lt;b&gt;boom" in page
    assert "<img src=x" not in page
    assert "Instances that no run solved: 1" in page


@pytest.mark.workflow
def test_runs_made_elsewhere_reach_the_report_and_a_forecast(project, random):
    sizes = pd.Series(np.linspace(0, 3, 30), [f"n{i}" for i in range(30)], name="size")
    sizes[1:].rename_axis("Job").to_csv(project.folder / "features.tsv", sep="\t")
    names = sizes.index.repeat(20)
    times = random.exponential(np.exp(sizes[names]))
    runs = pd.DataFrame({"Job": names + ".cnf", "seconds": np.where(times > 30, 300, times)})
    runs.to_csv(project.folder / "runs.csv.gz", index=False)
    logged = {"runs_from": "runs.csv.gz", "features_from": "features.tsv", "cores": [1, 4]}
    logged |= {"columns": {"instance": "Job"}, "cutoff": {"seconds": 30}}
    logged["extrapolate"] = {"by": "size"}
    with_files = {"runs_from": "few.csv", "instances": "mine", "features": "messages"}
    (project.folder / "few.csv").write_text("instance,flips,solved\ni0,5,1\ni1.cnf,9,1\n")
    project.config["scenarios"] = {"s": logged, "t": with_files}
    assert "no features for 1 of 30 instances" in project.run()
    assert (project.table().status == "cutoff").sum() == (times > 30).sum() > 0
    assert (project.table("metrics").cc > 0.8).all()
    assert project.table("features", "t").instance.tolist() == ["i0", "i1"]
    assert project.table("extrapolation").instances.tolist() == [14] * 4
    page = (project.folder / "results/report.html").read_text()
    for text in ("runs but no features: 1", "What to collect next", "tested on large"):
        assert text in page
    output = project.run(
        "results/s/model.json",
        "--features",
        "results/s/features.csv",
        "--cores",
        "1",
        command="predict",
    )
    np.testing.assert_allclose(
        pd.read_csv(io.StringIO(output)).predicted[1:], np.exp(sizes[1:]), rtol=0.35
    )


@pytest.mark.workflow
def test_check_and_status_cost_no_stored_runs(project):
    def status():
        return pd.read_csv(io.StringIO(project.run(command="status"))).iloc[0]

    assert re.search(r"^s,18,[\d.e-]+,[\d.e-]+,1,trial", project.run(command="check"), re.M)
    assert not project.stored()
    project.run(RUNS)
    project.scenario["runs"] = 10
    counts, row = project.table().status.value_counts(), status()
    assert row[["runs", "solved", "censored", "failed", "left"]].tolist() == [
        30,
        counts["solved"],
        counts["cutoff"],
        0,
        12,
    ]
    assert row.cpu_hours_left == pytest.approx(row.cpu_hours_done * 12 / 18)
    write_script(project.folder / "solver.sh", "echo usage; exit 2")
    assert "exited with code 2" in project.run(command="check", fails=True)


def test_a_users_config_replaces_the_demos(project):
    project.save()
    (project.folder / "config.yaml").rename(project.folder / "mine.yaml")
    project.config = yaml.safe_load((WORKFLOW / "config.yaml").read_text())
    output = project.run("--dry-run", "--configfile", "mine.yaml")
    assert "results/s/" in output
    assert "sat3" not in output


def documented_recipes():
    text = (WORKFLOW / "docs/solvers.md").read_text()
    return yaml.safe_load(re.search(r"## Recipes.*?```yaml\n(.*?)```", text, re.S)[1])["solvers"]


@pytest.mark.workflow
def test_the_documented_recipes_work_on_satlibs_layout(project, program):
    names = ["minisat", "picosat", "cadical"]
    for name in names:
        program(name)
    for seed, path in enumerate(project.folder.glob("data/*")):
        # Hard enough for CaDiCaL to make a random choice.
        path.write_bytes(format_dimacs(random_formula(seed, variables=150, ratio=4.1)) + b"%\n0\n")
    project.config["solvers"] = documented_recipes()
    project.config["scenarios"] = {
        name: project.scenario | {"solver": name, "cutoff": {"seconds": 9}} for name in names
    }
    project.run(*(f"results/{name}/runs.csv" for name in names))
    for name in names:
        runs = project.table(scenario=name)
        assert set(runs.status) == {"solved"}
        assert (runs.steps.nunique() > 3) == ("steps" in project.config["solvers"][name])


def test_the_environment_agrees_with_the_package():
    *conda, pip = yaml.safe_load((WORKFLOW / "envs/runcast.yaml").read_text())["dependencies"]
    package = tomllib.loads((WORKFLOW / "pyproject.toml").read_text())["project"]
    outside_jobs = ("snakemake", "typer", "rich")
    assert conda == [f"python={package['requires-python'].removeprefix('>=')}", "pip"]
    assert pip["pip"] == [x for x in package["dependencies"] if not x.startswith(outside_jobs)]


def test_every_rule_that_runs_anything_names_its_environment():
    text = "".join(path.read_text() for path in Path(WORKFLOW, "rules").glob("*.smk"))
    assert len(re.findall(r"^ +conda:", text, re.M)) == len(
        re.findall(r"^ +(script|shell):", text, re.M)
    )
