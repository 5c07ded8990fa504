"""The MAX-SAT hill climbers of Qi, Weise and Li (2017). A step is one evaluation."""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import uint64
from pydantic import BeforeValidator

from runcast.jit import inline, kernel
from runcast.rng import below, draw
from runcast.sat.formula import ONE, ZERO, Index, clause_span, variable_at
from runcast.sat.solvers.core import BEST, FLIPS, RECORDS, Walk, is_unsolved, pause, resume, start
from runcast.sat.solvers.driver import LocalSearch
from runcast.sat.solvers.flips import flip

MANY = 0  # in place of a number of flips
MOST_FLIPS = 32
COUNTLESS = 255
SLOTS, FEWER_SLOTS, MANY_VARIABLES = 256, 64, 10_000
CLIMB, REJECTED, USED = range(3)


class State(NamedTuple):
    flips: int
    restarts: bool
    shared: np.ndarray  # by variable, and by another's last bits: the clauses that hold both
    order: np.ndarray  # the permutation that m-flip goes through
    chosen: np.ndarray
    counts: np.ndarray


class HillClimber(LocalSearch):
    """Flip some variables at random, and keep the change unless it is worse.

    With restarts, the k-th climb ends after k rejections in a row.
    """

    version = 1

    flips: Annotated[Literal["1", "2", "m"], BeforeValidator(str)] = "1"
    restarts: bool = False

    def prepare(self, index: Index) -> tuple[Any, Any, State]:
        slots = SLOTS if index.variables < MANY_VARIABLES else FEWER_SLOTS
        shared = np.zeros((index.variables, slots), np.uint8)
        _count_shared(index, shared)
        lists = np.zeros(index.variables, np.uint32), np.zeros(MOST_FLIPS, np.uint32)
        flips = MANY if self.flips == "m" else int(self.flips)
        return begin, advance, State(flips, self.restarts, shared, *lists, np.zeros(3, np.uint64))


@kernel
def _count_shared(index: Index, shared: np.ndarray) -> None:
    """Too high a count only costs time, so variables share slots, and long clauses fill all."""
    slots = shared.shape[1]
    for clause in range(len(index.clause_start) - 1):
        first, end = clause_span(index, clause)
        is_long = end - first > slots
        for position in range(first, end):
            own = shared[variable_at(index, position)]
            for k in range(slots if is_long else np.int64(end - first)):
                slot = k if is_long else np.int64(variable_at(index, first + uint64(k))) % slots
                own[slot] = min(own[slot] + 1, COUNTLESS)


@kernel
def begin(index: Index, walk: Walk, state: State, seed: int) -> None:
    start(index, walk, seed, True)
    walk.registers[FLIPS] = ONE
    for variable in range(len(state.order)):
        state.order[variable] = variable
    state.counts[CLIMB], state.counts[REJECTED], state.counts[USED] = ONE, ZERO, ZERO


@inline
def _choose(state: State, counter: uint64) -> tuple[uint64, Any]:
    variables = uint64(len(state.order))
    counter, first, second = draw(counter)
    if state.flips != MANY:
        state.chosen[0], state.chosen[1] = below(first, variables), below(second, variables)
        return counter, 2 if state.flips == 2 and state.chosen[0] != state.chosen[1] else 1
    used = state.counts[USED]
    heads = uint64(trailing_zeros(second | uint64(1 << MOST_FLIPS - 1)))
    count = min(heads + ONE, variables - used)
    for k in range(count):  # the permutation is shuffled as it is used
        other = used + below(first, variables - used)
        state.order[used], state.order[other] = state.order[other], state.order[used]
        state.chosen[k] = state.order[used]
        counter, first, _ = draw(counter)
        used += ONE
    state.counts[USED] = ZERO if used == variables else used
    return counter, np.int64(count)


@inline
def _is_surely_worse(walk: Walk, state: State, count: int) -> bool:
    """Costs add up, less at most 1 for each clause that two variables share. That spares flips."""
    least, mask = 0, uint64(state.shared.shape[1] - 1)
    for k in range(count):
        least += walk.cost[state.chosen[k]]
        for earlier in range(k):
            clauses = np.int64(state.shared[state.chosen[earlier], state.chosen[k] & mask])
            least -= 2**40 if clauses == COUNTLESS else clauses
    return least > 0


@kernel
def advance(index: Index, walk: Walk, state: State, steps: int) -> None:
    counter, evaluations, falsified = resume(walk)
    stop, counts = evaluations + uint64(steps), state.counts
    while is_unsolved(walk, evaluations, falsified) and evaluations < stop:
        evaluations += ONE
        if state.restarts and counts[REJECTED] >= counts[CLIMB]:
            best, records = walk.registers[BEST], walk.registers[RECORDS]
            start(index, walk, counter, True)
            walk.registers[BEST], walk.registers[RECORDS] = best, records
            counter, _, falsified = resume(walk)
            counts[CLIMB], counts[REJECTED], counts[USED] = counts[CLIMB] + ONE, ZERO, ZERO
            continue
        counter, count = _choose(state, counter)
        counts[REJECTED] += ONE
        if not _is_surely_worse(walk, state, count):
            before = falsified
            for k in range(2 * count):  # the second half undoes the first
                variable = uint64(state.chosen[k if k < count else k - count])
                falsified, _ = flip(index, walk, None, variable, falsified)
                if k == count - 1 and falsified <= before:
                    counts[REJECTED] = ZERO
                    break
    pause(walk, counter, evaluations, falsified)
