import itertools

import numpy as np
import pytest
from helpers import formulas, random_formula, satisfies
from hypothesis import given

from runcast.sat.features.messages import VARIANTS, Variant, message_features, propagate
from runcast.sat.formula import Formula


def test_on_a_tree_the_bethe_entropy_counts_the_models():
    clauses = [[1, -2, 3], [-3, 4], [3, 5, -6], [-1, 7], [6, 8]]
    models = sum(satisfies(values, clauses) for values in itertools.product([0, 1], repeat=8))
    _, features = propagate(Formula.from_clauses(8, clauses).index, Variant(0.0, 0.0, 100))
    assert 8 * features["entropy"] == pytest.approx(np.log(models), abs=1e-3)


@pytest.mark.parametrize(
    ("ratio", "low", "high"), [(3.5, -1e-5, 1e-5), (4.2, 0.002, 0.012), (4.5, -0.03, -0.005)]
)
def test_complexity_is_zero_then_positive_then_negative_past_the_threshold(ratio, low, high):
    _, features = propagate(random_formula(1, 3, 20_000, ratio).index, VARIANTS["sp"])
    assert low < features["entropy"] < high


@given(formulas())
def test_features_are_finite_or_all_missing(formula):
    values = np.array(list(message_features(formula).values()))
    assert np.isfinite(values).all() or np.isnan(values).all()
