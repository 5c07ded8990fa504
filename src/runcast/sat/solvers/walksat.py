"""WalkSAT/SKC (Selman, Kautz and Cohen 1994)."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint32, uint64

from runcast.intrinsics import select
from runcast.jit import inline, kernel
from runcast.rng import below, draw, unit
from runcast.sat.formula import ONE, ZERO, Index, with_width
from runcast.sat.solvers.core import (
    Walk,
    draw_falsified,
    expect_flip,
    is_unsolved,
    pause,
    resume,
    start,
)
from runcast.sat.solvers.driver import LocalSearch
from runcast.sat.solvers.flips import satisfy
from runcast.settings import Probability


class State(NamedTuple):
    wp: float
    tied: np.ndarray


class WalkSat(LocalSearch):
    """Flip a variable that breaks least or, unless that is free, any with probability wp."""

    version = 1

    wp: Probability = 0.5

    def prepare(self, index: Index) -> tuple[Any, Any, State]:
        return begin, advance, State(self.wp, np.zeros(index.longest_clause + 1, np.uint32))


@kernel
def begin(index: Index, walk: Walk, state: State, seed: int) -> None:
    start(index, walk, seed, False)


@inline
def least_breaking(
    index: Index, walk: Walk, state: State, first: uint64, length: uint64, bits: uint64
) -> tuple[uint64, uint64]:
    least, ties = uint64(2**32), ZERO
    for offset in range(length):
        literal = uint64(index.literals[first + offset])
        expect_flip(index, walk, literal >> ONE)
        breaks = uint64(uint32(walk.cost[literal >> ONE]))
        ties, least = select(breaks < least, ZERO, ties), select(breaks < least, breaks, least)
        state.tied[ties] = literal
        ties += uint64(breaks == least)
    return uint64(state.tied[below(bits, ties)]), least


@inline
def take_steps(index: Index, walk: Walk, state: State, steps: int) -> None:
    counter, flips, falsified = resume(walk)
    stop = flips + uint64(steps)
    while is_unsolved(walk, flips, falsified) and flips < stop:
        counter, clause_bits, noise_bits = draw(counter)
        counter, bits, _ = draw(counter)
        first, end = draw_falsified(index, walk, falsified, clause_bits)
        literal, breaks = least_breaking(index, walk, state, first, end - first, bits)
        any_literal = uint64(index.literals[first + below(bits, end - first)])
        noisy = (breaks > ZERO) & (unit(noise_bits) < state.wp)
        falsified = satisfy(index, walk, select(noisy, any_literal, literal), falsified)
        flips += ONE
    pause(walk, counter, flips, falsified)


@kernel
def advance(index: Index, walk: Walk, state: State, steps: int) -> None:
    if index.width == 3:
        take_steps(with_width(index, 3), walk, state, steps)
    elif index.width == 5:
        take_steps(with_width(index, 5), walk, state, steps)
    else:
        take_steps(index, walk, state, steps)
