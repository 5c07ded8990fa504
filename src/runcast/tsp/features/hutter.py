"""The 44 TSP features of Hutter, Xu, Hoos and Leyton-Brown (2014) that are not clock readings."""

import itertools

import numpy as np

from runcast.seeds import probe_seed
from runcast.tsp.cities import Cities
from runcast.tsp.features.cuts import cut_features
from runcast.tsp.features.graph import patch, sparse_graph
from runcast.tsp.features.moves import new_search
from runcast.tsp.features.optima import local_optima
from runcast.tsp.features.structure import cost_features, tree_features
from runcast.tsp.features.summary import summarise

RUNS, NEIGHBOURS = 20, 5
SETTINGS = {"version": 2}  # saved with a model; raise it when a definition changes


def hutter_features(cities: Cities) -> dict[str, float]:
    count, costs = len(cities), cost_features(cities)
    unit, probed = costs["cost_matrix_avg"] or 1.0, patch(cities)
    search, best_tour = _search_features(probed, unit)
    return {
        "num_nodes": count,
        **costs,
        **tree_features(cities, unit),
        **search,
        **cut_features(probed, best_tour),
        "acc": autocorrelation_length(count),
    }


def autocorrelation_length(cities: int) -> float:
    """1 / (1 - ρ(1)) of a random 2-opt walk. The landscape is elementary, so size alone sets it."""
    return cities * (cities - 3) / (2 * (cities - 1))


def _search_features(cities: Cities, unit: float) -> tuple[dict[str, float], np.ndarray]:
    graph, count, seed = sparse_graph(cities), len(cities), probe_seed(cities.digest, "hutter")
    search = new_search(cities, graph.best_neighbours(graph.distances, NEIGHBOURS), np.zeros(count))
    optima = local_optima(graph, search, RUNS, seed)
    first, last = (
        np.array([*map(cities.tour_length, tours)]) / (count * unit)
        for tours in (optima.starts, optima.tours)
    )
    steps, pairs = optima.improvements, itertools.combinations(optima.edges, 2)
    unshared = [len(np.setdiff1d(*pair, True)) for pair in pairs]
    constructed = summarise("tour_const", first)
    features = {
        "tour_const_heu_avg": constructed.pop("tour_const_avg"),
        **constructed,
        **summarise("ls_impov_per_step", (first - last) / np.maximum(steps, 1)),
        **summarise("ls_steps_2lm", steps / count),
        **summarise("ls_maxdist", np.array(unshared) / count),
        **summarise("ls_bestsol", last),
        **summarise("ls_backbone", optima.shares),
    }
    return features, optima.tours[last.argmin()]
