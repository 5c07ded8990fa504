"""Size, and how evenly the cities are spread. None depends on the unit of length."""

import numpy as np

from runcast.tsp.cities import Cities
from runcast.tsp.features.graph import sparse_graph

SETTINGS = {"version": 1}  # saved with a model; raise it when a definition changes


def geometry_features(cities: Cities) -> dict[str, float]:
    graph = sparse_graph(cities)
    ends, lengths = graph.ends[:, graph.tree], graph.distances[graph.tree] / graph.scale
    rounded = cities.distances(ends[0], ends[1])
    return {
        "cities": len(cities),
        "log-cities": np.log(len(cities)),
        "tree-variation": lengths.std(),
        "tree-log-longest": np.log1p(lengths.max()),
        "tree-leaf-share": np.mean(np.bincount(ends.ravel()) == 1),
        # Equal lengths, as on a grid, make many tours equally short.
        "tree-distinct-share": len(np.unique(rounded)) / len(rounded),
    }
