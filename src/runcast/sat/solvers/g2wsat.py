"""G2WSAT (Li and Huang 2005), in the variant of UBCSAT 1.2."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from runcast.intrinsics import select
from runcast.jit import inline, kernel
from runcast.rng import draw, unit
from runcast.sat.formula import ONE, Index, variable_at, with_width
from runcast.sat.solvers.core import (
    PROMISING,
    Walk,
    draw_falsified,
    expect_flip,
    is_unsolved,
    pause,
    resume,
    start,
)
from runcast.sat.solvers.driver import LocalSearch
from runcast.sat.solvers.flips import flip
from runcast.sat.solvers.promising import (
    LAST_RANK,
    add_improving,
    list_all_improving,
    prune_and_pick,
    rank_of,
)
from runcast.settings import Probability


class State(NamedTuple):
    noise: float
    dp: float
    promising: np.ndarray


class G2Wsat(LocalSearch):
    """Flip the best promising variable; failing that, move by Novelty++ in a falsified clause."""

    version = 1

    noise: Probability = 0.5
    dp: Probability = 0.05

    def prepare(self, index: Index) -> tuple[Any, Any, State]:
        return begin, advance, State(self.noise, self.dp, np.zeros(index.variables + 1, np.uint32))


@kernel
def begin(index: Index, walk: Walk, state: State, seed: int) -> None:
    start(index, walk, seed, True)
    list_all_improving(walk, state.promising)


@inline
def novelty(
    index: Index, walk: Walk, first: uint64, end: uint64, diversify: bool, noisy: bool
) -> uint64:
    """Diversifying ignores the costs, which leaves the oldest variable best."""
    best = second = youngest = variable_at(index, first)
    best_rank, second_rank, youngest_at = LAST_RANK, LAST_RANK, 0
    for position in range(first, end):
        variable = variable_at(index, position)
        expect_flip(index, walk, variable)
        at = walk.flipped_at[variable]
        rank = rank_of(walk.cost[variable] * (not diversify), at)
        youngest, youngest_at = select(at > youngest_at, variable, youngest), max(at, youngest_at)
        second = select(rank < best_rank, best, select(rank < second_rank, variable, second))
        second_rank = min(second_rank, max(rank, best_rank))
        best, best_rank = select(rank < best_rank, variable, best), min(rank, best_rank)
    return second if (best == youngest) & noisy & (not diversify) else best


@inline
def take_steps(index: Index, walk: Walk, state: State, steps: int) -> None:
    counter, flips, falsified = resume(walk)
    promising = walk.registers[PROMISING]
    stop = flips + uint64(steps)
    while is_unsolved(walk, flips, falsified) and flips < stop:
        promising, variable = prune_and_pick(walk, state.promising, promising, None)
        if not promising:
            counter, clause_bits, dp_bits = draw(counter)
            counter, noise_bits, _ = draw(counter)
            first, end = draw_falsified(index, walk, falsified, clause_bits)
            diversify, noisy = unit(dp_bits) < state.dp, unit(noise_bits) < state.noise
            variable = novelty(index, walk, first, end, diversify, noisy)
        falsified, improving = flip(index, walk, None, variable, falsified)
        flips += ONE
        walk.flipped_at[variable] = flips + ONE
        promising = add_improving(walk, state.promising, promising, improving)
    pause(walk, counter, flips, falsified)
    walk.registers[PROMISING] = promising


@kernel
def advance(index: Index, walk: Walk, state: State, steps: int) -> None:
    if index.width == 3:
        take_steps(with_width(index, 3), walk, state, steps)
    else:
        take_steps(index, walk, state, steps)
