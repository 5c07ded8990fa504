"""Instances, mock solvers and process checks that several test folders use."""

import itertools
import time

import numpy as np
import psutil
from hypothesis import strategies as st

from runcast.sat.formula import Formula
from runcast.sat.generators import RandomKsat
from runcast.tsp.cities import METRICS, Cities
from runcast.tsp.generators import Portgen


def random_formula(seed, k=3, variables=30, ratio=3.5):
    generator = RandomKsat(generator="random_ksat", count=1, k=k, variables=variables, ratio=ratio)
    return generator.draw(np.random.RandomState(seed))


@st.composite
def formulas(draw, least_length=0):
    """With unit clauses, repeated literals, tautologies and unused variables."""
    variables = draw(st.integers(1, 7))
    literal = st.integers(-variables, variables).filter(bool)
    clauses = draw(st.lists(st.lists(literal, min_size=least_length, max_size=5), max_size=18))
    return Formula.from_clauses(variables, clauses)


def satisfies(values, clauses):
    return all(any(values[abs(x) - 1] == (x > 0) for x in clause) for clause in clauses)


def has_model(formula):
    assignments = itertools.product([False, True], repeat=formula.variables)
    return any(satisfies(values, formula.clause_lists()) for values in assignments)


def random_cities(seed, count):
    return Cities("EUC_2D", Portgen.points(count, seed))


@st.composite
def small_cities(draw, most=8):
    """Of every kind of distance, with repeated and collinear points."""
    count = draw(st.integers(3, most))
    metric = draw(st.sampled_from(list(METRICS)))
    width, top = METRICS[metric][1] or count, draw(st.sampled_from([0, 2, 80]))
    row = st.lists(st.integers(0, top), min_size=width, max_size=width)
    values = np.array(draw(st.lists(row, min_size=count, max_size=count)), float)
    if metric == "EXPLICIT":
        values = np.triu(values, 1) + np.triu(values, 1).T
    return Cities(metric, values)


def all_distances(cities, rounded=True):
    each = np.arange(len(cities))
    return cities.distances(each[:, None], each, rounded) * (each[:, None] != each)


def shortest_tour_length(cities):
    tours = np.array([(0, *rest) for rest in itertools.permutations(range(1, len(cities)))])
    return all_distances(cities)[tours, np.roll(tours, 1, axis=1)].sum(axis=1).min()


def write_script(path, body):
    path.write_text(f"#!/bin/bash\n{body}\n")
    path.chmod(0o755)
    return path


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
