import itertools

import numpy as np
import pytest
from helpers import formulas, random_formula, satisfies
from hypothesis import given

from runcast.instances.groups import Group
from runcast.registry import PROBLEMS
from runcast.sat.features.counting import log_counts
from runcast.sat.features.sizes import size_features
from runcast.sat.formula import Formula

GROUPS = [Group.for_solver(name, {}) for name in PROBLEMS["sat"].default_groups]


@pytest.mark.parametrize("group", GROUPS, ids=lambda group: group.name)
@given(formula=formulas())
def test_any_formula_gets_the_same_features_each_time(group, formula):
    compute = group.function()
    values = compute(formula)
    assert list(values) == list(compute(random_formula(0)))
    assert not np.isinf(np.array(list(values.values()), float)).any()
    np.testing.assert_equal(compute(formula), values)


@pytest.mark.parametrize("seed", range(3))
def test_the_count_of_models_is_exact_with_room_for_all_and_unbiased_without(seed):
    formula = random_formula(seed, variables=12, ratio=2.5)
    clauses = formula.clause_lists()
    models = sum(satisfies(values, clauses) for values in itertools.product([0, 1], repeat=12))

    def count(particles, seed):
        course = log_counts(formula.index, particles, seed)
        return np.exp(course[-1]) * (len(course) == 13)

    assert count(4096, 0) == pytest.approx(models)
    assert np.mean([count(8, k) for k in range(400)]) == pytest.approx(models, rel=0.05)


def test_sizes_are_of_what_unit_propagation_leaves():
    found = size_features(Formula.from_clauses(4, [[1], [-1, 2, 3], [1, 4], [2, -3, 4]]))
    wanted = {"clauses": 4, "active-share": 0.75, "clause-length": 2.5, "binary-share": 0.5}
    assert {name: found[name] for name in wanted} == wanted


def test_probes_use_the_scenarios_solver_and_its_parameters():
    def best(**solver):
        formula = random_formula(1, variables=300, ratio=4.1)
        return Group.for_solver("probes", solver).function()(formula)["probe-log-late"]

    assert best(command="./mine") == best(builtin="probsat", parameters={})
    assert best(builtin="probsat", parameters={"cb": 1.01}) > best() + 1
