"""The Held-Karp bound by subgradient ascent, and each edge's α-nearness (Helsgaun 2000).

Penalties on the cities are moved until a minimum 1-tree has nearly degree 2 everywhere.
The ascent sees only the sparse graph, so the bound is an estimate and no proof.
"""

import functools
from typing import NamedTuple

import numpy as np

from runcast.jit import kernel
from runcast.tsp.cities import Cities
from runcast.tsp.features.graph import sparse_graph
from runcast.tsp.features.trees import Merges, bottlenecks, kruskal

STEPS, FIRST_STEP, SHRINKING = 240, 0.4, 0.978  # the size in mean edges of the spanning tree
MOMENTUM = 0.6
STRONGEST_PULL = 3.0  # or the hub of a star would be thrown too far to come back
# Clusters need far larger penalties than small steps of single cities reach, so those that lie
# so many mean edges apart also move as a whole.
CLUSTER_GAPS, CLUSTER_PACE = (2.5, 5.0, 10.0), 0.25
# Edges are sorted by keys that hold their weight and number. That is quick, and no two keys tie,
# which each kind of CPU would settle in its own way.
EDGE_BITS, TICKS_PER_MEAN_EDGE = 22, 2**16


class Ascent(NamedTuple):
    bound: float
    penalties: np.ndarray
    alpha: np.ndarray  # by edge of the sparse graph: how much longer a 1-tree must be to hold it
    usage: np.ndarray  # by edge: its share of the late 1-trees, which is near the LP's solution


@functools.lru_cache(maxsize=1)
def ascend(cities: Cities) -> Ascent:
    graph, count = sparse_graph(cities), len(cities)
    lengths, penalties = cities.distances(graph.ends[0], graph.ends[1]), np.zeros(count)
    clusters = {gap: labels for gap in CLUSTER_GAPS if (labels := graph.clusters(gap)).any()}
    usage, trend, merges = np.zeros(len(lengths)), np.zeros(count), Merges.room_for(count)
    excess, keys = np.zeros(count, np.int32), np.zeros(len(lengths), np.int64)
    size = FIRST_STEP * graph.scale
    for step in range(STEPS):
        usage *= step != STEPS // 2
        _sort_keys(graph.ends, lengths, penalties, TICKS_PER_MEAN_EDGE / graph.scale, keys)
        _one_tree(graph.ends, np.sort(keys) & (2**EDGE_BITS - 1), merges, excess, usage)
        pull = np.minimum(excess, STRONGEST_PULL)
        for gap, labels in clusters.items():
            pull += CLUSTER_PACE * gap * np.bincount(labels, excess)[labels]
        trend = MOMENTUM * trend + (1 - MOMENTUM) * pull
        penalties += size * trend
        size *= SHRINKING
    exact, share = lengths + penalties[graph.ends].sum(axis=0), usage / (STEPS - STEPS // 2)
    chosen = np.zeros(len(exact))
    _one_tree(graph.ends, np.argsort(exact, kind="stable"), merges, excess, chosen)
    alpha = exact - exact[bottlenecks(merges, graph.ends)]
    return Ascent(chosen @ exact - 2 * penalties.sum(), penalties, alpha * (1 - chosen), share)


@kernel
def _sort_keys(
    ends: np.ndarray, lengths: np.ndarray, penalties: np.ndarray, ticks: float, keys: np.ndarray
) -> None:
    most = 2.0 ** (62 - EDGE_BITS)
    for edge in range(len(lengths)):
        weight = lengths[edge] + penalties[ends[0, edge]] + penalties[ends[1, edge]]
        keys[edge] = np.int64(min(max(weight * ticks, -most), most)) << EDGE_BITS | edge


@kernel
def _one_tree(
    ends: np.ndarray, order: np.ndarray, merges: Merges, excess: np.ndarray, usage: np.ndarray
) -> None:
    """A minimum spanning tree, and the second edge of the leaf for which that is dearest.

    Gives each city's degree less 2, and counts the edges in `usage`.
    """
    kruskal(ends, order, merges)
    excess[:] = -2
    for edge in merges.edge:
        excess[ends[0, edge]] += 1
        excess[ends[1, edge]] += 1
        usage[edge] += 1
    closing, step, is_seen = order[0], 0, merges.size
    is_seen[:] = 0
    for edge in order:
        if step < len(merges.edge) and merges.edge[step] == edge:
            step += 1
            continue
        for city in (ends[0, edge], ends[1, edge]):
            if excess[city] == -1 and not is_seen[city]:
                is_seen[city], closing = 1, edge
    excess[ends[0, closing]] += 1
    excess[ends[1, closing]] += 1
    usage[closing] += 1
