import itertools

import numpy as np
import pytest
from helpers import all_distances, random_cities, small_cities
from hypothesis import given
from scipy.optimize import linprog
from scipy.sparse.csgraph import minimum_spanning_tree

from runcast.instances.groups import Group
from runcast.registry import PROBLEMS
from runcast.tsp.cities import Cities
from runcast.tsp.features.cuts import cut_features
from runcast.tsp.features.graph import sparse_graph
from runcast.tsp.features.held_karp import ascend
from runcast.tsp.features.hutter import autocorrelation_length, hutter_features

REFERENCE = {
    "cost_matrix": (527691.769, 0.475059937, 0.169333827),
    "mst_length": (0.0399278505, 0.459653197, 0.230697997),
    "mst_degree": (1.998, 0.337975355, 0.11930266),
    "cluster_distance": (0.0760718504, 0.0930433218, -1.47258265),
}


def test_the_papers_features_have_their_reference_values():
    features = hutter_features(random_cities(1000, 1000))
    assert len(features) == 44 and np.isfinite(list(features.values())).all()
    assert features["mst_length"] == pytest.approx(0.0398879226, rel=1e-8)
    for group, expected in REFERENCE.items():
        found = [features[f"{group}_{statistic}"] for statistic in ("avg", "std", "skew")]
        assert found == pytest.approx(expected, rel=1e-8)


@given(small_cities(most=30))
def test_the_sparse_graph_holds_a_minimum_spanning_tree(cities):
    graph, full = sparse_graph(cities), all_distances(cities, rounded=False)
    expected = minimum_spanning_tree(np.triu(full + 1, 1)).sum() - (len(cities) - 1)
    assert graph.distances[graph.tree].sum() == pytest.approx(expected, abs=1e-6)


@given(small_cities(most=18))
def test_odd_instances_have_features_that_repeat(cities):
    def values(instance):
        groups = (Group(name=name).function() for name in PROBLEMS["tsp"].usual_groups)
        return [value for compute in groups for value in compute(instance).values()]

    first = values(cities)
    assert not np.isinf(first).any()
    np.testing.assert_array_equal(first, values(Cities(cities.metric, cities.values.copy())))


def subtour_bound(cities):
    """The LP with every constraint written out."""
    count, (one, two) = len(cities), np.triu_indices(len(cities), 1)
    sets = np.array([[0, *bits] for bits in itertools.product([0, 1], repeat=count - 1)])[1:]
    crossing, degrees = sets[:, one] != sets[:, two], np.eye(count)[:, one] + np.eye(count)[:, two]
    limits = -1.0 * crossing, np.full(len(sets), -2), degrees, np.full(count, 2)
    return linprog(all_distances(cities)[one, two], *limits, (0, 1)).fun


@pytest.mark.parametrize("seed", range(5))
def test_ascent_and_cuts_reach_the_subtour_bound(seed):
    cities, tour = random_cities(seed, 11), np.arange(11, dtype=np.int32)
    expected = subtour_bound(cities)
    assert expected * 0.999 < ascend(cities).bound <= expected + 1e-3
    ratio = cut_features(cities, tour)["bc_upper_lower_ratio"]
    assert cities.tour_length(tour) / ratio == pytest.approx(expected, rel=1e-6)


def test_the_bound_holds_where_all_cities_have_the_same_nearest():
    each = np.arange(100)
    cities = Cities("EXPLICIT", (each[:, None] + each) * (each[:, None] != each))
    assert ascend(cities).bound == pytest.approx(cities.tour_length(each), rel=0.01)


def test_ruggedness_is_that_of_a_simulated_walk(random):
    cities, tour, lengths = random_cities(3, 24), np.arange(24), []
    moves = [(i, j) for i, j in itertools.combinations(range(24), 2) if 1 < j - i < 23]
    distances = all_distances(cities)
    for move in random.randint(len(moves), size=40_000):
        i, j = moves[move]
        tour[i:j] = tour[i:j][::-1].copy()
        lengths.append(distances[tour[:-1], tour[1:]].sum() + distances[tour[0], tour[-1]])
    simulated = 1 / (1 - np.corrcoef(lengths[:-1], lengths[1:])[0, 1])
    assert autocorrelation_length(24) == pytest.approx(simulated, rel=0.06)
