"""The cost matrix, the minimum spanning tree and the distances between clusters."""

import numpy as np

from runcast.jit import kernel
from runcast.tsp.cities import Cities, Space, distance
from runcast.tsp.features.graph import sparse_graph
from runcast.tsp.features.summary import from_moments, summarise
from runcast.tsp.features.trees import merges_of

MOST_CITIES_IN_PAIRS = 20_000  # beyond which the cost matrix is sampled


def cost_features(cities: Cities) -> dict[str, float]:
    if len(cities) > MOST_CITIES_IN_PAIRS:
        chosen = np.random.RandomState(0).choice(len(cities), MOST_CITIES_IN_PAIRS, replace=False)
        cities = cities.subset(chosen)
    # Moments about a rough mean, since those about 0 would cancel.
    each = np.arange(len(cities))
    rough = cities.distances(each, np.roll(each, len(each) // 2), rounded=False).mean()
    pairs = len(each) * (len(each) - 1) / 2
    first, second, third = np.array(_sums_of_powers(cities.space, rough)) / pairs
    central = second - first**2, third - 3 * first * second + 2 * first**3
    return from_moments("cost_matrix", rough + first, *central)


def tree_features(cities: Cities, unit: float) -> dict[str, float]:
    graph, count = sparse_graph(cities), len(cities)
    lengths = graph.distances[graph.tree] / unit
    pairs = merges_of(graph.ends, graph.tree, count).pairs
    return {
        "mst_length": lengths.sum() / count,
        **summarise("mst_length", lengths),
        **summarise("mst_degree", np.bincount(graph.ends[:, graph.tree].ravel())),
        **summarise("cluster_distance", lengths, pairs),
    }


@kernel
def _sums_of_powers(space: Space, origin: float) -> tuple[float, float, float]:
    first = second = third = 0.0
    for i in range(len(space.points)):
        for j in range(i):
            x = distance(space, i, j) - origin
            first, second, third = first + x, second + x * x, third + x * x * x
    return first, second, third
