"""The Held-Karp bound by subgradient ascent, and each edge's α-nearness (Helsgaun 2000).

Penalties on the cities are moved until a minimum 1-tree has nearly degree 2 everywhere.
The ascent sees only the sparse graph, so the bound is a close estimate and no proof.
"""

import functools
from typing import NamedTuple

import numpy as np

from runcast.jit import kernel
from runcast.tsp.cities import Cities
from runcast.tsp.features.graph import sparse_graph
from runcast.tsp.features.trees import Merges, bottlenecks, kruskal

STEPS, FIRST_STEP, LAST_STEP = 240, 0.4, 0.002  # the sizes in mean edges of the spanning tree
MOMENTUM = 0.6
# Clusters need far larger penalties than small steps of single cities reach, so those that lie
# so many mean edges apart also move as a whole.
CLUSTER_GAPS, CLUSTER_PACE = (2.5, 5.0, 10.0), 0.25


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
    excess, weights = np.zeros(count, np.int32), lengths.astype(np.float32)
    for step, size in enumerate(graph.scale * np.geomspace(FIRST_STEP, LAST_STEP, STEPS)):
        usage *= step != STEPS // 2
        _one_tree(graph.ends, np.argsort(weights), merges, excess, usage)
        pull = excess.astype(float)
        for gap, labels in clusters.items():
            pull += CLUSTER_PACE * gap * np.bincount(labels, excess)[labels]
        trend = MOMENTUM * trend + (1 - MOMENTUM) * pull
        penalties += size * trend
        _penalise(graph.ends, lengths, penalties, weights)
    exact, share = lengths + penalties[graph.ends].sum(axis=0), usage / (STEPS - STEPS // 2)
    _one_tree(graph.ends, np.argsort(exact), merges, excess, chosen := np.zeros(len(exact)))
    alpha = exact - exact[bottlenecks(merges, graph.ends)]
    return Ascent(chosen @ exact - 2 * penalties.sum(), penalties, alpha * (1 - chosen), share)


@kernel
def _penalise(
    ends: np.ndarray, lengths: np.ndarray, penalties: np.ndarray, weights: np.ndarray
) -> None:
    for edge in range(len(lengths)):
        weights[edge] = lengths[edge] + penalties[ends[0, edge]] + penalties[ends[1, edge]]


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
