"""SATzilla's features of the variable graph and the clause graph.

Neither graph is stored. Where even visiting every node's neighbourhood would exceed a fixed amount
of work, the statistics are taken over a seeded sample of the nodes.
"""

import numpy as np
from numpy import uint64

from runcast.intrinsics import count_ones
from runcast.jit import inline, kernel
from runcast.sat.features.summary import summarise, summarise_counts, summarise_shares
from runcast.sat.formula import (
    ONE,
    ZERO,
    Formula,
    Index,
    clause_span,
    occurrence_span,
    variable_at,
    variable_span,
)
from runcast.seeds import stream

WORK = 500_000_000  # literals visited
WORD = uint64(64)


def variable_graph_features(core: Formula) -> dict[str, float]:
    """Two variables are adjacent if they share a clause."""
    index = core.index
    nodes = _affordable(index.variables, np.sum(index.lengths**2.0))
    degrees = np.zeros(len(nodes), np.int64)
    _count_variable_neighbours(index, nodes, np.zeros(index.variables, np.uint32), degrees)
    return summarise("VG", degrees / max(index.clauses, 1))


def clause_graph_features(core: Formula) -> dict[str, float]:
    """Two clauses are adjacent if one holds a literal and the other its negation."""
    index = core.index
    opposed = np.diff(index.occurrence_start).astype(float)[index.literals ^ 1]
    # Literals in the clauses that oppose each literal, then in each clause's neighbourhood.
    reach = np.bincount(
        index.literals, np.repeat(index.lengths, index.lengths), 2 * index.variables
    )
    size, volume = (
        np.diff(np.r_[0, np.cumsum(values)][index.clause_start])
        for values in (opposed, reach[index.literals ^ 1])
    )
    nodes = _affordable(index.clauses, np.sum(volume * (3 + size / 128)))
    degrees, edges = np.zeros((2, len(nodes)), np.int64)
    seen_by, members = np.zeros((2, index.clauses + 1), np.uint32)
    holders = np.zeros(2 * index.variables, np.uint64)
    _count_clause_neighbours(index, nodes, seen_by, members, holders, degrees, edges)
    # The density of the neighbourhood with the clause itself, as SATzilla defines it.
    clustering = 2 * (degrees + edges) / np.maximum(degrees * (degrees + 1), 1)
    return {
        **summarise_counts("CG", degrees, index.clauses),
        **summarise_shares("cluster-coeff", clustering),
    }


def _affordable(nodes: int, work_for_all: float) -> np.ndarray:
    if work_for_all <= WORK:
        return np.arange(nodes, dtype=np.uint32)
    sample = stream("graph nodes").permutation(nodes)[: 1 + int(nodes * WORK / work_for_all)]
    return np.sort(sample).astype(np.uint32)


@kernel
def _count_variable_neighbours(
    index: Index, nodes: np.ndarray, seen_by: np.ndarray, degrees: np.ndarray
) -> None:
    for entry, variable in enumerate(nodes):
        seen_by[variable] = entry + 1
        for occurrence in range(*variable_span(index, variable)):
            for position in range(*clause_span(index, index.occurrences[occurrence])):
                degrees[entry] += seen_by[variable_at(index, position)] != entry + 1
                seen_by[variable_at(index, position)] = entry + 1


@kernel
def _count_clause_neighbours(
    index: Index,
    nodes: np.ndarray,
    seen_by: np.ndarray,
    members: np.ndarray,
    holders: np.ndarray,
    degrees: np.ndarray,
    edges: np.ndarray,
) -> None:
    for entry, clause in enumerate(nodes):
        degree = ZERO
        for position in range(*clause_span(index, clause)):
            for occurrence in range(*occurrence_span(index, index.literals[position] ^ ONE)):
                members[degree] = index.occurrences[occurrence]
                degree += uint64(seen_by[index.occurrences[occurrence]] != entry + 1)
                seen_by[index.occurrences[occurrence]] = entry + 1
        degrees[entry] = degree
        edges[entry] = _edges_among(index, members, degree, holders)


@inline
def _edges_among(index: Index, members: np.ndarray, count: uint64, holders: np.ndarray) -> uint64:
    """Take 64 members at a time. `holders` gives each literal one bit for each that holds it."""
    edges = ZERO
    for block in range(ZERO, count, WORD):
        end = min(block + WORD, count)
        for member in range(block, count):
            bit = ONE << (member - block) if member < end else ZERO
            opposing = ZERO
            for position in range(*clause_span(index, members[member])):
                opposing |= holders[index.literals[position] ^ ONE]
                if bit:
                    holders[index.literals[position]] |= bit
            edges += count_ones(opposing)
        for member in range(block, end):
            for position in range(*clause_span(index, members[member])):
                holders[index.literals[position]] = ZERO
    return edges
