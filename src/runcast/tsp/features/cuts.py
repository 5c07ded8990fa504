"""Cutting planes on the subtour LP, in place of a short run of Concorde."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import coo_array, vstack

from runcast.tsp.cities import Cities
from runcast.tsp.features.graph import (
    components,
    distinct_edges,
    edges_to,
    sparse_graph,
    tour_edges,
)
from runcast.tsp.features.summary import summarise

NEIGHBOURS, ROUNDS = 6, 8
# Sets of cities that hang together by edges above one of these values are tried as cuts.
THRESHOLDS = (0.0, 0.3, 0.6, 0.9)
SLACK = 1e-6
QUANTILES = {"min": 0, "q25": 0.25, "q50": 0.5, "q75": 0.75, "max": 1}


def cut_features(cities: Cities, tour: np.ndarray) -> dict[str, float]:
    """The tour gives the upper bound, and its edges keep the sparse LP feasible."""
    graph, count = sparse_graph(cities), len(cities)
    near = edges_to(graph.best_neighbours(graph.distances, NEIGHBOURS))
    ends = distinct_edges(np.hstack([near, graph.ends[:, graph.tree], tour_edges(tour)]))
    costs, edges = cities.distances(ends[0], ends[1]) / graph.scale, np.arange(ends.shape[1])
    degrees = coo_array((np.ones(ends.size), (ends.ravel(), np.tile(edges, 2))))
    cuts, bounds, added = coo_array((0, len(edges))), [], []
    for _ in range(ROUNDS):
        crossing = -cuts, np.full(cuts.shape[0], -2)
        solution = linprog(costs, *crossing, degrees, np.full(count, 2), (0, 1), method="highs-ds")
        bounds.append(solution.fun)
        if not (violated := list(_violated_cuts(ends, solution.x, count))):
            break
        cuts = vstack([cuts, *violated])
        added.append(sum(rows.shape[0] for rows in violated))
    fractions = solution.x[(solution.x > SLACK) & (solution.x < 1 - SLACK)]
    quantiles = np.quantile(fractions if len(fractions) else [np.nan], list(QUANTILES.values()))
    return {
        **summarise("bc_improv_per_cut", np.diff(bounds) / added[: len(bounds) - 1]),
        "bc_upper_lower_ratio": cities.tour_length(tour) / graph.scale / (bounds[-1] or np.nan),
        **{f"bc_no1s_{name}": value for name, value in zip(QUANTILES, quantiles, strict=True)},
        "bc_p1s": np.sum(solution.x >= 1 - SLACK) / count,
        "bc_pn1s": len(fractions) / count,
    }


def _violated_cuts(ends: np.ndarray, values: np.ndarray, cities: int) -> Iterator[coo_array]:
    """Rows that mark the edges leaving a set of cities, which ought to add up to 2."""
    parts = 1
    for threshold in THRESHOLDS:
        labels = components(ends[:, values > threshold + SLACK], cities)
        if labels.max() + 1 > parts:
            parts, sides = labels.max() + 1, labels[ends]
            crossing = np.flatnonzero(sides[0] != sides[1])
            cells = sides[:, crossing].ravel(), np.tile(crossing, 2)
            rows = coo_array((np.ones(2 * len(crossing)), cells), (parts, len(values))).tocsr()
            if (is_short := rows @ values < 2 - SLACK).any():
                yield rows[is_short]
