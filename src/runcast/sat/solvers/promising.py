"""The list of promising variables that G2WSAT and Sparrow try before any random move."""

import numpy as np
from numpy import uint64

from runcast.intrinsics import keep_rolled, select
from runcast.jit import inline
from runcast.sat.formula import ZERO
from runcast.sat.solvers.core import PROMISING, Walk

LAST_RANK = 2**63 - 1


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
def rank_of(cost: int, flipped_at: int) -> int:
    """The lower cost ranks first, then the older flip. Exact for gains to 2^22 and 2^40 steps."""
    return (cost << 40) + flipped_at


@inline
def prune_and_pick(
    walk: Walk, promising: np.ndarray, count: uint64, marks: np.ndarray | None
) -> tuple[uint64, uint64]:
    """Drop, and unmark, members that no longer improve. Return how many are left, and the best."""
    kept, best, best_rank = ZERO, ZERO, LAST_RANK
    for entry in range(count):
        variable = uint64(promising[entry])
        cost = walk.cost[variable]
        rank = rank_of(cost, walk.flipped_at[variable])
        better = rank < best_rank
        best, best_rank = select(better, variable, best), select(better, rank, best_rank)
        promising[kept] = variable
        kept += uint64(cost < 0)
        if marks is not None:
            marks[variable] = cost < 0
    return kept, best
