"""The list of promising variables that G2WSAT and Sparrow try before any random move."""

import numpy as np
from numpy import uint64

from runcast.intrinsics import keep_rolled, select
from runcast.jit import inline
from runcast.sat.formula import ZERO
from runcast.sat.solvers.core import PROMISING, Walk


@inline
def list_all_improving(walk: Walk, promising: np.ndarray) -> None:
    count = ZERO
    for variable in range(len(walk.values)):
        promising[count] = variable
        count += uint64(walk.cost[variable] < 0)
    walk.registers[PROMISING] = count


@inline
def add_improving(walk: Walk, promising: np.ndarray, count: uint64, improving: uint64) -> uint64:
    """Add the variables that the latest flip made improving."""
    for entry in range(improving):
        keep_rolled()
        promising[count] = walk.improving[entry]
        count += uint64(walk.cost[walk.improving[entry]] < 0)
    return count


@inline
def beats(cost: int, flipped_at: int, rival_cost: int, rival_flipped_at: int) -> bool:
    """The lower cost wins, then the older flip."""
    return cost - (flipped_at < rival_flipped_at) < rival_cost


@inline
def prune_and_pick(
    walk: Walk, promising: np.ndarray, count: uint64, marks: np.ndarray | None
) -> tuple[uint64, uint64]:
    """Drop, and unmark, members that no longer improve. Return how many are left, and the best."""
    kept, best, best_cost, best_flipped_at = ZERO, ZERO, 0, 0
    for entry in range(count):
        keep_rolled()
        variable = uint64(promising[entry])
        cost, flipped_at = walk.cost[variable], walk.flipped_at[variable]
        promising[kept] = variable
        kept += uint64(cost < 0)
        if marks is not None:
            marks[variable] = cost < 0
        better = beats(cost, flipped_at, best_cost, best_flipped_at)
        best, best_cost = select(better, variable, best), min(cost, best_cost)
        best_flipped_at = select(better, flipped_at, best_flipped_at)
    return kept, best
