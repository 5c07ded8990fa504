import os
import signal
import threading

import numpy as np
import pandas as pd
import pytest
from helpers import formulas, has_model, random_formula, satisfies
from hypothesis import given
from scipy.stats import chisquare, ks_2samp

from runcast.registry import SOLVERS
from runcast.runs.direct import builtin_solver
from runcast.runs.outcome import Cutoff
from runcast.sat.dimacs import read_dimacs
from runcast.sat.formula import Formula
from runcast.sat.solvers.core import FALSIFIED

every_solver = pytest.mark.parametrize(
    "name", [name for name, entry in SOLVERS.items() if entry.problem == "sat"]
)
UNSATISFIABLE = random_formula(1, variables=60, ratio=7)


def search(name, formula, **parameters):
    return builtin_solver(name, parameters).bind(formula)


def assert_state_is_true(name, run):
    """Count the falsified clauses and every cost afresh."""
    index, walk, state = run.arguments
    weights = getattr(state, "weights", np.ones(index.clauses))
    cost, falsified = np.zeros(index.variables), []
    for clause, literals in enumerate(np.split(index.literals, index.clause_start[1:])[:-1]):
        true = literals[walk.values[literals >> 1] != literals & 1]
        if len(true) == 1:
            cost[true >> 1] += weights[clause]
        if len(true) == 0:
            falsified.append(clause)
            cost[literals >> 1] -= weights[clause] * (name not in ("probsat", "walksat"))
    assert sorted(walk.falsified[: walk.registers[FALSIFIED]]) == falsified
    np.testing.assert_allclose(walk.cost[: index.variables], cost, atol=1e-6)


@every_solver
@given(formula=formulas())
def test_any_formula_is_solved_only_if_it_can_be(name, formula):
    run = search(name, formula)
    solved = False
    for seed in range(30):
        if run(seed, Cutoff(steps=300)).status == "solved":
            solved = True
            assert satisfies(run.walk.values, formula.clause_lists())
    assert solved == has_model(formula)


@every_solver
@pytest.mark.parametrize(
    "formula",
    [
        UNSATISFIABLE,
        random_formula(2, k=5, variables=30, ratio=30),
        random_formula(3, k=7, variables=20, ratio=120),
        random_formula(6, variables=4000, ratio=5),
        Formula.from_clauses(60, [*UNSATISFIABLE.clause_lists(), [1], [2, 3]]),
    ],
    ids=["3-SAT", "5-SAT", "7-SAT", "large", "mixed"],
)
def test_incremental_state_matches_a_recount(name, formula):
    run = search(name, formula)
    assert run(1, Cutoff(steps=3000))[:2] == ("cutoff", 3000)
    assert_state_is_true(name, run)


@pytest.mark.parametrize("name", ["walksat", "g2wsat", "probsat", "sparrow"])
@pytest.mark.parametrize("shape", [(3, 1100, 5), (5, 200, 50)], ids=["sparse", "dense"])
def test_tallies_of_two_bytes_match_a_recount(name, shape):
    run = search(name, random_formula(4, *shape))
    assert run.walk.tally.dtype == np.uint16
    assert run(1, Cutoff(steps=3000))[:2] == ("cutoff", 3000)
    assert_state_is_true(name, run)


@pytest.mark.parametrize("name", ["probsat", "g2wsat"])
def test_a_clause_too_long_for_narrow_tallies(name):
    clauses = [*UNSATISFIABLE.clause_lists(), list(range(1, 70_001))]
    run = search(name, Formula.from_clauses(70_000, clauses))
    assert run.walk.tally.dtype == np.uint64
    assert run(1, Cutoff(steps=500)).status == "cutoff"
    assert_state_is_true(name, run)


@every_solver
def test_a_run_depends_on_its_seed_alone(name):
    whole, sliced = search(name, UNSATISFIABLE), search(name, UNSATISFIABLE)
    whole.begin(*whole.arguments, 7)
    whole.advance(*whole.arguments, 500)
    sliced(3, Cutoff(steps=1000))
    sliced.begin(*sliced.arguments, 7)
    for _ in range(500):
        sliced.advance(*sliced.arguments, 1)
    assert np.array_equal(whole.walk.values, sliced.walk.values)
    assert np.array_equal(whole.walk.registers[:3], sliced.walk.registers[:3])


GOLDEN = {
    "probsat": (1, [4860, 3987, 934]),
    "sparrow": (1, [1670, 1323, 755]),
    "g2wsat": (1, [2577, 1547, 540]),
    "walksat": (1, [4070, 2226, 580]),
    "saps": (1, [2213, 893, 538]),
    "gsat": (1, [24758, 70177, 45197]),
    "hill_climber": (1, [52704, 80517, 56573]),
}


@every_solver
def test_trajectories_are_those_of_the_stated_version(name):
    """Stored runs are reused while the version stands. If this fails, raise the version."""
    shapes = [(3, 60, 3.9), (5, 30, 17), (7, 18, 60)]
    runs = [search(name, random_formula(5, *shape)) for shape in shapes]
    steps = [sum(run(seed, Cutoff(steps=5000)).steps for seed in range(1, 21)) for run in runs]
    assert (SOLVERS[name].load().version, steps) == GOLDEN[name]


def test_the_other_climbers_trajectories_are_those_of_the_stated_version():
    runs = [
        search("hill_climber", random_formula(5, 3, 60, 3.9), flips=f, restarts=True) for f in "12m"
    ]
    steps = [sum(run(seed, Cutoff(steps=50_000)).steps for seed in range(1, 21)) for run in runs]
    assert steps == [108841, 397600, 141261]


@every_solver
def test_the_time_cutoff_ends_a_run(name):
    outcome = search(name, UNSATISFIABLE)(1, Cutoff(seconds=0.02))
    assert outcome.status == "cutoff"
    assert outcome.seconds >= 0.02
    assert outcome.steps > 0


def test_a_run_that_ends_on_its_last_step_is_solved():
    run = search("probsat", random_formula(1))
    steps = run(1, Cutoff(steps=1e6)).steps
    assert run(1, Cutoff(steps=steps))[:2] == ("solved", steps)
    assert run(1, Cutoff(steps=steps - 1))[:2] == ("cutoff", steps - 1)


def test_ctrl_c_ends_a_run_that_would_last_for_ever():
    run = search("sparrow", UNSATISFIABLE)
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        run(1, Cutoff())


def test_a_wrong_model_is_never_reported():
    run = search("probsat", random_formula(1))
    run.formula = Formula.from_clauses(30, [[1], [-1]])
    with pytest.raises(AssertionError, match="wrong model"):
        run(1, Cutoff(steps=1e6))


@pytest.mark.parametrize(
    ("name", "parameters", "odds"),
    [
        ("probsat", {}, [0.9**-2.06, 1.9**-2.06, 2.9**-2.06]),
        ("probsat", {"function": "exponential", "cb": 2}, [4, 2, 1]),
    ],
)
def test_the_first_flip_has_the_stated_odds(name, parameters, odds):
    """With all three false, only the first clause is falsified, and the breaks are 0, 1 and 2."""
    run = search(name, Formula.from_clauses(3, [[1, 2, 3], [-2], [-3], [-3]]), **parameters)
    flipped = np.zeros(3)
    for seed in range(20_000):
        run.begin(*run.arguments, seed)
        if not run.walk.values.any():
            run.advance(*run.arguments, 1)
            flipped += run.walk.values
    assert chisquare(flipped, flipped.sum() * np.array(odds) / sum(odds)).pvalue > 1e-3


def test_gsat_draws_evenly_among_the_best():
    run = search("gsat", Formula.from_clauses(5, [[1], [1], [2], [3], [3], [5], [5]]))
    flipped = np.zeros(5)
    for seed in range(20_000):
        run.begin(*run.arguments, seed)
        if not run.walk.values.any():
            run.advance(*run.arguments, 1)
            flipped += run.walk.values
    assert flipped[[1, 3]].sum() == 0
    assert chisquare(flipped[[0, 2, 4]]).pvalue > 1e-3


@pytest.mark.parametrize("name", ["probsat", "sparrow", "g2wsat", "walksat", "saps"])
def test_run_lengths_agree_with_the_original_programs(shared, name):
    reference = pd.read_csv(shared / "reference/run_lengths.csv").query("solver == @name")
    log_ratios = []
    for instance, original in reference.groupby("instance").flips:
        run = search(name, read_dimacs(shared / instance))
        ours = np.array([run(seed, Cutoff(steps=1e8)).steps for seed in range(500)])
        assert ks_2samp(ours, original).pvalue > 1e-4, instance
        log_ratios.append(np.log(ours).mean() - np.log(original).mean())
    assert abs(np.mean(log_ratios)) < 0.07
