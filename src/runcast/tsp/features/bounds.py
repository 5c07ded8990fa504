"""How much the Held-Karp relaxation leaves undecided."""

import numpy as np

from runcast.tsp.cities import Cities
from runcast.tsp.features.graph import components, sparse_graph
from runcast.tsp.features.held_karp import ascend

NEAR = {"tied": 0.01, "near": 0.05, "close": 0.2}  # α, in mean edges of the spanning tree
FRACTIONAL = 0.15  # the least distance of an edge's usage from 0 and 1
SETTINGS = {"version": 2}  # saved with a model; raise it when a definition changes


def bound_features(cities: Cities) -> dict[str, float]:
    graph, ascent, count = sparse_graph(cities), ascend(cities), len(cities)
    is_fractional = np.abs(ascent.usage - 0.5) < 0.5 - FRACTIONAL
    tangles = np.bincount(components(graph.ends[:, is_fractional | _is_tied(cities)], count))
    return {
        "bound-log": np.log1p(max(ascent.bound, 0)),
        "bound-over-tree": ascent.bound / (count * graph.scale),
        "penalty-deviation": ascent.penalties.std() / graph.scale,
        **{
            f"alpha-log-{name}": np.log1p(
                np.maximum(np.sum(ascent.alpha < limit * graph.scale) - count, 0)
            )
            for name, limit in NEAR.items()
        },
        "fractional-log-edges": np.log1p(is_fractional.sum()),
        "fractional-share": is_fractional.sum() / count,
        "fractional-log-tangle": np.log(tangles.max()),
    }


def _is_tied(cities: Cities) -> np.ndarray:
    ascent = ascend(cities)
    return (ascent.usage < 0.5) & (ascent.alpha < NEAR["near"] * sparse_graph(cities).scale)
