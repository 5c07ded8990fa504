import tarfile

import numpy as np
import pandas as pd
import pytest
from helpers import formulas, random_formula
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ks_2samp, ttest_ind

from runcast.anytime.traces import KEYS, Traces
from runcast.registry import SOLVERS
from runcast.runs.direct import builtin_solver
from runcast.runs.outcome import Cutoff
from runcast.sat.dimacs import parse_dimacs

SETUPS = [(flips, restarts) for flips in "12m" for restarts in (False, True)]


def climber(formula, flips, restarts):
    return builtin_solver("hill_climber", {"flips": flips, "restarts": restarts}).bind(
        formula, True
    )


def falsified(values, formula):
    return sum(
        not any(values[abs(x) - 1] == (x > 0) for x in clause) for clause in formula.clause_lists()
    )


@pytest.mark.parametrize(
    "name", [name for name, entry in SOLVERS.items() if entry.problem == "sat"]
)
def test_a_trace_holds_every_new_best_and_changes_no_run(name):
    formula, solver = random_formula(2, variables=40, ratio=4.2), builtin_solver(name, {})
    plain, outcome = solver.bind(formula), solver.bind(formula, traced=True)(5, Cutoff(120))
    assert plain(5, Cutoff(120))[:2] == outcome[:2] and plain(5, Cutoff(120)).trace is None
    expected = []
    for steps in range(outcome.trace[0][0], outcome.steps + 1):
        plain(5, Cutoff(steps))
        if (count := falsified(plain.walk.values, formula)) < (expected or [(0, np.inf)])[-1][1]:
            expected.append((steps, count))
    assert [(steps, quality) for steps, _, quality in outcome.trace] == expected


def test_a_long_descent_is_thinned_but_keeps_its_end():
    outcome = builtin_solver("probsat", {}).bind(random_formula(1, variables=5000), True)(
        1, Cutoff(1e7)
    )
    assert 100 < len(outcome.trace) <= 301 and outcome.trace[-1][::2] == (outcome.steps, 0)


@given(formulas(least_length=1), st.sampled_from("12m"), st.integers(1, 60))
def test_a_climber_never_keeps_a_worse_assignment(formula, flips, steps):
    search = climber(formula, flips, False)
    assert search(3, Cutoff(steps)).trace[-1][2] == falsified(search.walk.values, formula)


def plain_climb(clauses, variables, flips, restarts, random, steps):
    """The best quality by the rules as they are written, with every evaluation made in full."""

    def quality(values):
        return np.sum(~(values[np.abs(clauses) - 1] == (clauses > 0)).any(axis=1))

    best, climb, rejected, current = np.inf, 0, 0, None
    for _ in range(steps):
        if current is None or (restarts and rejected >= climb):
            values, unused, climb, rejected = random.random(variables) < 0.5, [], climb + 1, 0
            current = quality(values)
        else:
            unused = unused or list(random.permutation(variables))
            if flips == "m":
                chosen = [unused.pop() for _ in range(min(random.geometric(0.5), len(unused)))]
            else:
                chosen = random.randint(variables, size=int(flips))
            tried = values.copy()
            tried[chosen] = ~values[chosen]
            rejected += 1
            if (found := quality(tried)) <= current:
                values, current, rejected = tried, found, 0
        best = min(best, current)
    return best


@pytest.mark.parametrize(("flips", "restarts"), SETUPS)
def test_climbers_follow_the_rules(random, flips, restarts):
    formula = random_formula(1, variables=25, ratio=6)
    search, clauses = climber(formula, flips, restarts), np.array(formula.clause_lists())
    plain = [plain_climb(clauses, 25, flips, restarts, random, 60) for _ in range(300)]
    own = [search(seed, Cutoff(60)).trace[-1][2] for seed in range(3000)]
    assert ttest_ind(plain, own).pvalue > 0.002


def test_climbers_match_the_published_runs(shared):
    with tarfile.open(shared / "anytime/satlib_instances.tar.xz") as archive:
        found = [parse_dimacs(archive.extractfile(m).read()) for m in archive if "uf100" in m.name]
    table = pd.read_csv(shared / "anytime/maxsat_traces.csv.xz").query("n_vars == 100")
    times = 10.0 ** np.arange(1, 5)
    for flips, restarts in SETUPS:
        theirs = table[table.algorithm == f"{flips}FlipHC{'rs' * restarts}"].assign(
            time=table.evaluations
        )
        rows = [
            ("hc", k, seed, steps, quality)
            for k, search in enumerate(climber(formula, flips, restarts) for formula in found)
            for seed in range(40 * k, 40 * k + 40)
            for steps, _, quality in search(seed, Cutoff(10**4)).trace
        ]
        own = Traces.of(pd.DataFrame(rows, columns=[*KEYS, "time", "quality"]), "steps").at(times)
        assert ks_2samp(own, Traces.of(theirs, "steps").at(times)).pvalue.min() > 0.002
