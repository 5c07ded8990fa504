"""A tree that finds the variables of least cost among all, for GSAT and SAPS.

Node i has the children 2i and 2i + 1, the root is node 1, and the leaves are the variables. A node
holds the least cost below it and the number of variables that tie for it. Costs above the
`ceiling` count as that, which spares most updates.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from runcast.intrinsics import select
from runcast.jit import inline
from runcast.rng import below
from runcast.sat.formula import ONE, TWO, ZERO, Index, clause_span, variable_at
from runcast.sat.solvers.core import BURDENED, MADE, RELIEVED, Walk
from runcast.sat.solvers.flips import flip


class Tournament(NamedTuple):
    least: np.ndarray
    ties: np.ndarray
    ceiling: np.ndarray  # one value


def new_tournament(variables: int) -> Tournament:
    nodes = 2 * max(variables, 1)
    return Tournament(np.zeros(nodes), np.ones(nodes, np.uint32), np.zeros(1))


@inline
def least_cost(tree: Tournament) -> float:
    return tree.least[1]


@inline
def _play(tree: Tournament, node: uint64) -> bool:
    """Work the node out from its children, and say whether it changed."""
    left, right = TWO * node, TWO * node + ONE
    least = min(tree.least[left], tree.least[right])
    ties = tree.ties[left] * uint64(tree.least[left] == least)
    ties += tree.ties[right] * uint64(tree.least[right] == least)
    changed = (least != tree.least[node]) | (ties != tree.ties[node])
    tree.least[node], tree.ties[node] = least, ties
    return changed


@inline
def rebuild(tree: Tournament, walk: Walk, ceiling: float) -> None:
    variables, tree.ceiling[0] = len(walk.values), ceiling
    for variable in range(variables):
        tree.least[variables + variable] = min(walk.cost[variable], tree.ceiling[0])
    for node in range(variables - 1, 0, -1):
        _play(tree, uint64(node))


@inline
def refresh(tree: Tournament, walk: Walk, variable: uint64) -> None:
    node = uint64(len(walk.values)) + variable
    cost = min(walk.cost[variable], tree.ceiling[0])
    changed, tree.least[node] = cost != tree.least[node], cost
    while changed and node > ONE:
        node >>= ONE
        changed = _play(tree, node)


@inline
def refresh_clause(tree: Tournament, index: Index, walk: Walk, clause: int) -> None:
    for position in range(*clause_span(index, clause)):
        refresh(tree, walk, variable_at(index, position))


@inline
def draw_least(tree: Tournament, walk: Walk, bits: uint64) -> uint64:
    variables, node, rank = uint64(len(walk.values)), ONE, below(bits, tree.ties[1])
    while node < variables:
        node *= TWO
        on_left = tree.ties[node] * uint64(tree.least[node] == least_cost(tree))
        node += uint64(rank >= on_left)
        rank -= select(rank >= on_left, on_left, ZERO)
    return node - variables


@inline
def flip_and_refresh(
    tree: Tournament,
    index: Index,
    walk: Walk,
    weights: np.ndarray | None,
    variable: uint64,
    falsified_before: uint64,
) -> uint64:
    falsified, _ = flip(index, walk, weights, variable, falsified_before)
    made = walk.registers[MADE]
    refresh(tree, walk, variable)
    for entry in range(made):
        refresh_clause(tree, index, walk, walk.made[entry])
    for entry in range(falsified_before - made, falsified):
        refresh_clause(tree, index, walk, walk.falsified[entry])
    for entry in range(walk.registers[RELIEVED]):
        refresh(tree, walk, walk.tally[walk.relieved[entry]] - TWO * walk.unit - variable)
    for entry in range(walk.registers[BURDENED]):
        refresh(tree, walk, walk.tally[walk.burdened[entry]] - walk.unit)
    return falsified
