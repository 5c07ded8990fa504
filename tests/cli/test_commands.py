import io
import json
import sys

import pandas as pd
import pytest
from helpers import random_formula

from runcast.cli.app import main
from runcast.sat.dimacs import format_dimacs


@pytest.fixture
def runcast(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.cnf").write_bytes(format_dimacs(random_formula(1)))

    def call(line):
        monkeypatch.setattr(sys, "argv", ["runcast", *line.split()])
        with pytest.raises(SystemExit) as ending:
            main()
        printed = capsys.readouterr()
        return printed.out if not ending.value.code else f"FAILED {ending.value.code}{printed.err}"

    return call


def table(text):
    return pd.read_csv(io.StringIO(text))


def test_solve_gives_rows_that_fit_reads(runcast, tmp_path):
    text = runcast("solve a.cnf --solver walksat --runs 50 --seed 3 --max-steps 1e5 --set wp=0.4")
    runs = table(text)
    assert list(runs.columns[:5]) == ["instance", "seed", "status", "steps", "seconds"]
    assert set(zip(runs.instance, runs.status, strict=True)) == {("a", "solved")}
    (tmp_path / "runs.csv").write_text(text)
    fitted = table(runcast("fit runs.csv --cores 1,8 --families exponential"))
    assert list(fitted.columns[:7]) == [
        "instance",
        "cores",
        "family",
        "expected",
        "lower",
        "upper",
        "speedup",
    ]
    assert fitted.expected.tolist() == pytest.approx([runs.steps.mean(), runs.steps.mean() / 8])
    assert set(fitted.unit) == {"steps"}


def test_formats_hold_the_same_values(runcast):
    steps = table(runcast("solve a.cnf")).steps[0]
    assert json.loads(runcast("solve a.cnf --format json"))[0]["steps"] == steps
    assert runcast("solve a.cnf --format table").splitlines()[-1].split()[3] == str(steps)


def test_features_has_a_row_for_each_file(runcast, tmp_path):
    (tmp_path / "b.cnf").write_text("p cnf 2 1\n1 2 0\n")
    features = table(runcast("features a.cnf b.cnf --groups satzilla"))
    assert features[["instance", "nvarsOrig"]].to_numpy().tolist() == [["a", 30], ["b", 2]]


def test_init_never_overwrites(runcast, tmp_path):
    (tmp_path / "config.yaml").write_text("mine")
    runcast("init")
    assert (tmp_path / "config.yaml").read_text() == "mine"
    assert "executor: slurm" in (tmp_path / "slurm/config.yaml").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve b.cnf", "b.cnf: No such file"),
        ("solve a.cnf --solver sparow", "did you mean 'sparrow'"),
        ("solve a.cnf --set cb=x", "parameter cb: expected a number"),
        ("solve a.cnf --max-steps 0", "not a whole number"),
        ("features a.cnf --groups satzila", "did you mean 'satzilla'"),
        ("fit a.cnf", "found no header"),
        ("fit a.cnf --cores 1,x", "not a whole number"),
        ("status", "runcast init"),
    ],
)
def test_a_mistake_gets_one_message(runcast, line, message):
    answer = runcast(line)
    assert answer.startswith("FAILED")
    assert message in answer
