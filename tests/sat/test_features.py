import itertools

import numpy as np
import pandas as pd
import pytest
from helpers import formulas, has_model, random_formula
from hypothesis import given

from runcast.sat.dimacs import read_dimacs
from runcast.sat.features import graphs
from runcast.sat.features.lobjois import lobjois_features
from runcast.sat.features.local_minima import gsat_features, saps_features
from runcast.sat.features.propagation import simplified
from runcast.sat.features.satzilla import satzilla_features
from runcast.sat.features.structure import structure_features
from runcast.sat.formula import Formula


def test_features_agree_with_the_original_extractor(shared):
    reference = pd.read_csv(shared / "reference/satzilla_features.csv", index_col=0)
    reference = reference.loc[:, ~reference.columns.str.endswith("featuretime")]
    ours = pd.DataFrame({i: satzilla_features(read_dimacs(shared / i)) for i in reference.index}).T
    assert list(ours.columns) == list(reference.columns)
    np.testing.assert_allclose(ours.iloc[:, :50], reference.iloc[:, :50], rtol=0, atol=1e-8)
    for pattern, tolerance in [("_Mean|depth", 0.04), ("CoeffVar", 0.15), ("num-nodes", 0.2)]:
        np.testing.assert_allclose(
            ours.filter(regex=pattern), reference.filter(regex=pattern), rtol=tolerance
        )
    steps = "Median|Q[.]"
    np.testing.assert_allclose(ours.filter(regex=steps), reference.filter(regex=steps), atol=1.5)


def test_structure_of_a_formula_worked_by_hand():
    formula = Formula.from_clauses(6, [[6], [6, 1], [-6, 1, 2, 2], [-1, -2, 3], [4, -4], [-3, 2]])
    core = simplified(formula)
    assert core.clause_lists() == [[1, 2], [-1, -2, 3], [-3, 2]]
    features = structure_features(formula, core)
    expected = {
        "reducedVars": 1,
        "reducedClauses": 1,
        "BINARY+": 2 / 3,
        "horn-clauses-fraction": 2 / 3,
        "VCG-VAR-max": 1,
        "POSNEG-RATIO-CLAUSE-mean": (1 + 1 / 3 + 0) / 3,
        "POSNEG-RATIO-CLAUSE-entropy": np.log(3),
    }
    assert {name: features[name] for name in expected} == pytest.approx(expected)


@given(formulas())
def test_simplifying_leaves_no_unit_and_keeps_satisfiability(formula):
    core = simplified(formula)
    assert all(len(clause) > 1 for clause in core.clause_lists())
    assert core.clauses == 0 or has_model(core) == has_model(formula)


@pytest.mark.parametrize("shape", [(3, 20, 3), (5, 12, 15)], ids=["sparse", "over 64 neighbours"])
def test_graphs_match_explicit_ones(shape):
    core = simplified(random_formula(1, *shape))
    clauses = [set(clause) for clause in core.clause_lists()]
    adjacent = np.array([[any(-x in b for x in a) for b in clauses] for a in clauses], int)
    degree, edges = adjacent.sum(1), np.diag(adjacent @ adjacent @ adjacent) / 2
    features = graphs.clause_graph_features(core)
    assert features["CG-mean"] == pytest.approx(degree.mean() / len(clauses))
    density = 2 * (degree + edges) / (degree * (degree + 1))
    assert features["cluster-coeff-mean"] == pytest.approx(density.mean())
    pairs = {pair for c in clauses for pair in itertools.permutations(map(abs, c), 2)}
    mean = len(pairs) / core.variables / core.clauses
    assert graphs.variable_graph_features(core)["VG-mean"] == pytest.approx(mean)


def test_a_graph_too_large_to_visit_is_sampled(monkeypatch):
    core = simplified(random_formula(1, variables=1000))
    exact = graphs.clause_graph_features(core)["CG-mean"]
    monkeypatch.setattr(graphs, "WORK", 50_000)
    sampled = graphs.clause_graph_features(core)["CG-mean"]
    assert sampled != exact
    assert sampled == pytest.approx(exact, rel=0.05)


@pytest.mark.parametrize(("name", "probe"), [("saps", saps_features), ("gsat", gsat_features)])
def test_probes_of_unit_clauses_follow_the_closed_form(name, probe):
    """Half of the 40 clauses start false, and each step mends one."""
    features = probe(Formula.from_clauses(40, [[v] for v in range(1, 41)]))
    assert features[f"{name}_BestSolution_Mean"] == 0
    assert features[f"{name}_BestAvgImprovement_Mean"] == 1
    assert features[f"{name}_FirstLocalMinStep_Mean"] == pytest.approx(21, abs=0.3)
    assert features[f"{name}_FirstLocalMinStep_CoeffVariance"] == pytest.approx(
        10**0.5 / 21, rel=0.06
    )


def test_a_dive_through_equivalences_reaches_every_variable():
    chain = Formula.from_clauses(6, [c for v in range(1, 6) for c in ([v, -v - 1], [-v, v + 1])])
    assert list(lobjois_features(chain, chain).values()) == pytest.approx([1, 1])


def test_features_are_repeatable():
    assert satzilla_features(random_formula(1)) == satzilla_features(random_formula(1))


@pytest.mark.parametrize("clauses", [[], [[]], [[1, -1]], [[1], [-1, 2]]])
def test_a_formula_with_nothing_left_has_every_column(clauses):
    features = satzilla_features(Formula.from_clauses(10, clauses))
    assert len(features) == 74
    assert features["nvars"] == 0
    assert np.isnan(features["CG-mean"])
