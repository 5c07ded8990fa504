import importlib.util
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import psutil
import pytest
from helpers import random_cities, shortest_tour_length, small_cities
from hypothesis import given, settings

from runcast.errors import RuncastError
from runcast.runs.direct import builtin_solver
from runcast.runs.outcome import Cutoff
from runcast.tsp.cities import Cities
from runcast.tsp.format import TspFormat
from runcast.tsp.tsplib import format_tsplib

CITIES = random_cities(5, 300)
PLAIN_RUN = """
import sys
from elkai._elkai import solve_problem
settings = "PROBLEM_FILE = :stdin:\\nRUNS = 1\\nSEED = 7\\nMAX_TRIALS = 40\\nTRACE_LEVEL = 1\\n"
solve_problem(settings, sys.stdin.read())
"""


@pytest.fixture(scope="module")
def bind(elkai):
    with builtin_solver("lkh", {}).opened() as bind:
        yield bind


def course(outcome):
    return [(steps, quality) for steps, _, quality in outcome.trace]


def test_a_run_takes_the_course_of_plain_lkh_and_counts_its_preprocessing(bind):
    plain = subprocess.check_output([sys.executable, "-c", PLAIN_RUN], input=format_tsplib(CITIES))
    expected = [tuple(map(int, pair)) for pair in re.findall(rb"\* (\d+): Cost = (\d+)", plain)]
    preprocessing = float(re.findall(rb"Preprocessing time = ([\d.]+)", plain)[0])
    for _ in range(2):  # the second finds its candidates ready
        outcome = bind(CITIES)(7, Cutoff(40))
        assert (outcome.status, outcome.steps, course(outcome)) == ("cutoff", 40, expected)
        assert outcome.trace[0][1] > preprocessing / 3
    # If this changes, so must the solver's version.
    assert (builtin_solver("lkh", {}).version, expected[0]) == (1, (1, 12866607))


def test_a_run_stops_at_the_first_tour_within_the_target(bind):
    run = bind(CITIES)
    whole = course(run(7, Cutoff(40)))
    stopped = run(7, Cutoff(10**9), target=whole[1][1] + 0.5)
    assert (stopped.status, stopped.steps, course(stopped)) == ("solved", whole[1][0], whole[:2])
    assert all(not child.children() for child in psutil.Process().children())


def test_seconds_cut_off_both_preprocessing_and_search(bind):
    early = bind(random_cities(1, 3000))(1, Cutoff(seconds=0.1))
    assert (early.status, early.steps) == ("cutoff", 0) and 0.1 <= early.seconds < 1.5
    late = bind(CITIES)(1, Cutoff(seconds=0.5))
    assert late.status == "cutoff" and late.steps > 1 and 0.5 <= late.seconds < 1


@settings(max_examples=25)
@given(cities=small_cities())
def test_tiny_and_degenerate_instances_are_solved(bind, cities):
    optimum = shortest_tour_length(cities)
    outcome = bind(cities)(1, Cutoff(100, 5), optimum)
    assert (outcome.status, outcome.trace[-1][2]) == ("solved", optimum)


@pytest.mark.parametrize(("scale", "offset"), [(300, 0), (1, 10**9), (1 / 7, 0)])
def test_large_and_fractional_coordinates_lose_nothing(bind, scale, offset):
    cities = Cities("EUC_2D", random_cities(2, 9).values * scale + offset)
    assert bind(cities)(1, Cutoff(20)).trace[-1][2] == shortest_tour_length(cities)


@pytest.mark.parametrize("name", ["gr96", "att48", "si175", "tsp225", "d198", "a280"])
def test_published_optima_are_reached(bind, shared, name):
    optimum = pd.read_csv(shared / "tsplib/optima.csv").set_index("name").optimum[name]
    outcome = bind(TspFormat().load(shared / f"tsplib/{name}.tsp").instance)(
        1, Cutoff(2000), optimum
    )
    assert outcome.trace[-1][2] == optimum
    assert (np.diff([point[2] for point in outcome.trace]) < 0).all()


def test_without_elkai_the_message_gives_remedy_and_licence(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(RuncastError, match=r"pip install elkai.*non-commercial"):
        builtin_solver("lkh", {})
