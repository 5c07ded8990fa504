import numpy as np
import pytest
from helpers import random_cities, shortest_tour_length, small_cities
from hypothesis import given
from hypothesis import strategies as st

from runcast.tsp.cities import Cities
from runcast.tsp.features.graph import components, edges_to, sparse_graph
from runcast.tsp.features.held_karp import ascend
from runcast.tsp.features.lin_kernighan import descend
from runcast.tsp.features.merging import Parts, adopt
from runcast.tsp.features.moves import EDGES, leaves_a_tour, make_move, new_search
from runcast.tsp.features.tours import ENOUGH_HITS, run_series, tour_features
from runcast.tsp.features.trials import Trials
from runcast.tsp.generators import Portcgen


def searched(cities, tour, most_work=10**9):
    graph = sparse_graph(cities)
    search = new_search(cities, graph.best_neighbours(graph.distances, 3), np.zeros(len(cities)))
    search.tour[:] = tour
    descend(search, np.full_like(search.links, -1), most_work)
    return search


def pairs(first, second):
    return [frozenset(pair) for pair in zip(first.tolist(), second.tolist(), strict=True)]


def length_of(cities, links):
    ends = edges_to(links)
    assert not components(ends, len(cities)).any()
    assert (links[links] == np.arange(len(links))[:, None, None]).any(axis=2).all()
    return cities.distances(*ends).sum() / 2


@pytest.mark.parametrize("edges", range(2, EDGES + 1))
def test_a_move_exchanges_its_edges_where_that_leaves_one_cycle(edges, random):
    cities, verdicts = random_cities(1, 24), set()
    for _ in range(100):
        search = searched(cities, tour := random.permutation(24), most_work=0)
        cuts = 2 * random.choice(12, edges, replace=False) + random.randint(2)
        move = np.concatenate([random.permutation(tour[[cut - 1, cut]]) for cut in cuts])
        search.move[: 2 * edges] = move
        expected = {*pairs(tour, np.roll(tour, 1))} - {*pairs(move[::2], move[1::2])}
        expected = [*expected, *pairs(move[1::2], np.roll(move[::2], -1))]
        is_one_cycle = not components(np.array([list(e) for e in expected]).T, 24).any()
        assert leaves_a_tour(search, edges) == is_one_cycle
        verdicts.add(is_one_cycle)
        if is_one_cycle:
            make_move(search, edges)
            assert {*pairs(search.tour, np.roll(search.tour, 1))} == {*expected}
            assert length_of(cities, search.links) == cities.tour_length(search.tour)
    assert verdicts == {True, False}


@given(small_cities(most=30), st.integers(0, 99))
def test_merging_gives_a_tour_as_short_as_both(cities, seed):
    random = np.random.RandomState(seed)
    own, other = (searched(cities, random.permutation(len(cities)), 40).links for _ in "ab")
    lengths = length_of(cities, own), length_of(cities, other)
    saved = adopt(cities.space, own, other, Parts.room_for(len(cities)))
    assert length_of(cities, own) == lengths[0] - saved <= min(lengths)


def test_merging_takes_the_better_part_of_each():
    angles = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    circle = Cities("EUC_2D", 1000 * np.c_[np.cos(angles), np.sin(angles)])
    first, second = np.arange(20), np.arange(20)
    first[[2, 3]], second[[11, 12]] = (3, 2), (12, 11)
    own, other = (searched(circle, tour, most_work=0).links for tour in (first, second))
    adopt(circle.space, own, other, Parts.room_for(20))
    assert length_of(circle, own) == circle.tour_length(np.arange(20))


@given(small_cities())
def test_the_trials_solve_tiny_instances(cities):
    run_series(trials := Trials(cities, 1), 10**5)
    assert trials.elite.length == length_of(cities, trials.elite.best)
    assert trials.elite.length == shortest_tour_length(cities)


@pytest.mark.parametrize(
    ("cities", "optimum"),
    [
        (random_cities(1000, 1000), 23360648),
        (Cities("EUC_2D", Portcgen.points(1000, 1000)), 11387430),
    ],
)
def test_bound_and_trials_close_in_on_the_published_optimum_within_the_budget(cities, optimum):
    series, _ = run_series(trials := Trials(cities, 1), 10**7)
    assert trials.elite.length == length_of(cities, trials.elite.best)
    assert 0.99 * optimum < ascend(cities).bound < optimum <= trials.elite.length < 1.001 * optimum
    assert sum(one.work for one in series) == pytest.approx(10**7, rel=0.02)


def test_local_optima_agree_only_where_one_tour_stands_out():
    angles = np.random.RandomState(1).uniform(0, 2 * np.pi, 60)
    circle = Cities("EUC_2D", 10**6 * np.c_[np.cos(angles), np.sin(angles)])
    grid = Cities("EUC_2D", 1000.0 * np.argwhere(np.ones((6, 10))))
    assert tour_features(circle)["optima-4-log-unshared"] == 0
    assert tour_features(grid)["optima-4-log-unshared"] > np.log(30)


def test_an_easy_instance_ends_the_probe_early():
    series, _ = run_series(trials := Trials(random_cities(1, 30), 1), 10**9)
    assert sum(one.length == trials.elite.length for one in series) == ENOUGH_HITS
    easy, hard = (tour_features(random_cities(1, count)) for count in (30, 200))
    assert easy["trials-log-work-per-hit"] < hard["trials-log-work-per-hit"]
