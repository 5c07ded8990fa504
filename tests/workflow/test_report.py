"""Curves, races and comparisons through the workflow, and the page in a real browser."""

import io
import json
import os
import re
import subprocess
import zipfile

import pandas as pd
import pytest
from project import RUNS
from simulated_traces import descents, study_of_sizes

import runcast

pytestmark = pytest.mark.workflow
HOSTILE = "<img src=x onerror=alert(1)> $\\bad{ 50%"
# The page allows no script, so a frame around it does the measuring.
FRAME = """<iframe src="results/report.html" width={width} height=900 onload="
  const page = this.contentDocument, images = [...page.images];
  document.body.textContent = JSON.stringify({{
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    images: images.length, broken: images.filter(image => !image.naturalWidth).length,
    lost: [...page.links].filter(link => !page.getElementById(link.hash.slice(1))).length,
    first: page.querySelector('article').innerText}})"></iframe>"""


def in_browser(chromium, folder, width):
    (folder / "frame.html").write_text(FRAME.format(width=width))
    options = ["--headless", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    options += ["--allow-file-access-from-files", f"--user-data-dir={folder / 'browser'}"]
    options += ["--no-sandbox"] * (os.geteuid() == 0)
    dom = subprocess.check_output(
        [chromium, *options, (folder / "frame.html").as_uri()], text=True, timeout=120
    )
    return json.loads(re.search(r"<body>(.*)</body>", dom, re.S)[1])


def test_curves_races_and_a_comparison_reach_the_page(project, program):
    for number in range(3, 6):
        project.write_instance(f"i{number}", number)
    (project.folder / "data/i5.cnf").rename(project.folder / f"data/{HOSTILE}.cnf")
    project.scenario |= {"solver": "hill_climber", "runs": 12, "cutoff": {"steps": 2000}}
    project.scenario |= {"features": ["sizes"], "models": ["default"], "folds": 2}
    project.config["scenarios"]["t"] = project.scenario | {"solver": "probsat", "curves": True}
    project.run(RUNS)
    before = project.table()[["seed", "steps"]]
    project.scenario |= {"curves": {"runs": 10}, "races": {"cores": 2, "count": 2, "instances": 2}}
    project.run()

    assert sorted(map(tuple, project.table()[["seed", "steps"]].to_numpy())) == sorted(
        map(tuple, before.to_numpy())
    )
    ends = (
        project.table("traces")
        .groupby("seed")
        .last()
        .merge(project.table(), on="seed", suffixes=("", "_of_run"))
    )
    assert (
        len(ends) == 60
        and ends.steps.equals(ends.steps_of_run)
        and (ends.quality == 0).equals(ends.status == "solved")
    )
    assert len(project.table("curves")) == 6 * 9 and len(project.table("run_curves")) == 60 * 9
    races = project.table("races")
    assert len(races) == 4 and races.alone_wall_seconds.notna().equals(races.status == "solved")
    # These runs take microseconds, so either solver may win.
    ranking = runcast.compare({name: project.table(scenario=name) for name in "st"}, [1, 2]).ranking
    pd.testing.assert_frame_equal(project.table("ranking", "_across")[ranking.columns], ranking)
    assert (
        project.table("identification", "_across").query("classifier == 'default'")["count"].sum()
        == 12 + 132
    )
    assert (project.folder / "results/s/figures/views-1.pdf").read_bytes().startswith(b"%PDF")
    assert "rmse\\_corrected" in (project.folder / "results/s/tables/accuracy.tex").read_text()

    page = (project.folder / "results/report.html").read_text()
    assert "<img src=x" not in page and "solver: hill_climber" in page
    for width in (380, 1300):
        seen = in_browser(program("chromium"), project.folder, width)
        assert (seen["overflow"], seen["broken"], seen["lost"]) == (0, 0, 0) and seen["images"] > 25
        assert re.search("Forecasts.*Cores.*Restarts.*Collect next", seen["first"], re.S)

    new = pd.read_csv(
        io.StringIO(project.run("results/s", "data/i0.cnf", "--at", "5,500", command="quality"))
    )
    assert new.expected[0] > new.expected[1] >= new.expected[3] >= 0
    project.run("--report", "bundle.zip")
    assert (
        sum(
            name.endswith(".pdf")
            for name in zipfile.ZipFile(project.folder / "bundle.zip").namelist()
        )
        > 20
    )
    assert "Nothing to be done" in project.run()


def test_imported_traces_bring_their_runs_and_features(project, random):
    table = pd.concat(
        [study_of_sizes(random, range(20, 44, 3), 8), descents(random, 9, 2, algorithm="other")]
    )
    table.assign(quality=-5.5 - table.quality).to_csv(project.folder / "traces.csv", index=False)
    own = {"traces_from": "traces.csv", "cores": [1, 2], "folds": 4, "curves": {"gaps": "50%"}}
    project.config = {"scenarios": {"s": own}}
    assert "choose an `algorithm`" in project.run(RUNS, fails=True)
    own["algorithm"] = "slow"
    project.run()
    expected = table.query("algorithm == 'slow' and quality == 0").seconds
    assert project.table().seconds.tolist() == pytest.approx(expected.tolist())
    assert project.table("features")["size"].tolist() == list(range(20, 44, 3))
    assert set(project.table("reach").target) == {"50%"}
    assert project.table("quality").eval("abs(predicted - actual)").median() < 1
