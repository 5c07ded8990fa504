import itertools

import numpy as np
import pytest
from helpers import formulas, has_model, random_formula
from hypothesis import given
from pysat.solvers import Minisat22
from scipy.stats import chisquare

from runcast.errors import RuncastError
from runcast.sat.dimacs import parse_dimacs, read_dimacs
from runcast.sat.generators import RandomKsat, SmallWorld, colouring_formula, is_satisfiable


def edges_of(formula):
    return [((-u - 1) // 5, (-v - 1) // 5) for u, v in formula.clause_lists()[1100::5]]


def minisat_solves(formula):
    with Minisat22(bootstrap_with=formula.clause_lists()) as solver:
        return solver.solve()


def test_every_clause_is_equally_likely():
    clauses = random_formula(1, k=3, variables=4, ratio=5000).numbers.reshape(-1, 4)[:, :3]
    distinct, counts = np.unique(clauses, axis=0, return_counts=True)
    assert len(distinct) == 4 * 3 * 2 * 2**3
    assert all(len(set(np.abs(clause))) == 3 for clause in distinct)
    assert chisquare(counts).pvalue > 1e-3


@given(formulas())
def test_the_filter_agrees_with_enumeration(formula):
    assert is_satisfiable(formula) == has_model(formula)


@pytest.mark.parametrize(("only_satisfiable", "expected"), [(None, {True}), (False, {True, False})])
def test_unsatisfiable_formulas_are_filtered_out(random, only_satisfiable, expected):
    settings = {"k": 3, "variables": 30, "ratio": 4.6, "only_satisfiable": only_satisfiable}
    generator = RandomKsat(generator="random_ksat", count=1, **settings)
    assert {minisat_solves(parse_dimacs(generator.generate(random))) for _ in range(20)} == expected


def test_a_filter_that_nothing_passes_says_so(random):
    generator = RandomKsat(generator="random_ksat", count=1, k=3, variables=8, ratio=40)
    with pytest.raises(RuncastError, match="rejected 200 formulas"):
        generator.generate(random)


@pytest.mark.parametrize(
    ("power", "least", "most"), [(1, 175, 193), (3, 44, 48), (5, 11, 12), (8, 1, 1)]
)
def test_small_worlds_have_as_many_new_edges_as_satlibs(random, power, least, most):
    formula = parse_dimacs(
        SmallWorld(generator="small_world", count=1, p=2**-power).generate(random)
    )
    edges = edges_of(formula)
    assert (formula.variables, formula.clauses, len(set(edges))) == (500, 3100, 400)
    assert least <= sum(4 < v - u < 96 for u, v in edges) <= most
    assert minisat_solves(formula)
    assert not minisat_solves(colouring_formula(100, edges, 4))


def test_colouring_needs_a_colour_for_each_vertex_of_a_clique():
    clique = list(itertools.combinations(range(3), 2))
    assert [has_model(colouring_formula(3, clique, colours)) for colours in (2, 3)] == [False, True]


def test_the_encoding_is_satlibs(shared):
    original = read_dimacs(shared / "satlib/sw100-8-lp5-c5/sw100-1.cnf")
    assert colouring_formula(100, edges_of(original), 5).digest == original.digest
