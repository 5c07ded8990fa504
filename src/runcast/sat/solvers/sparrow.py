"""Sparrow (Balint and Fröhlich 2010), as UBCSAT 1.2 runs it with the SAT 2011 settings."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy import int64, uint64
from pydantic import Field
from scipy.sparse import csr_array

from runcast.intrinsics import keep_rolled, prefetch
from runcast.jit import inline, kernel
from runcast.rng import draw, unit
from runcast.sat.formula import (
    ONE,
    ZERO,
    Index,
    clause_span,
    variable_at,
    variable_span,
    with_width,
)
from runcast.sat.solvers.core import (
    CLAUSES_IN_CACHE,
    HEAVY,
    PROMISING,
    Walk,
    critical,
    draw_falsified,
    expect_flip,
    is_unsolved,
    pause,
    resume,
    spin,
    start,
)
from runcast.sat.solvers.driver import LocalSearch
from runcast.sat.solvers.flips import flip
from runcast.sat.solvers.promising import add_improving, list_all_improving, prune_and_pick
from runcast.settings import Probability, Real, Whole

COST_CLAMP = 10
MOST_NEIGHBOURS = 20_000_000
NO_NEIGHBOURS = np.zeros(0, np.uint32), np.zeros(0, np.uint16)


class State(NamedTuple):
    odds: np.ndarray  # by clamped cost
    age_power: int
    age_scale: float
    ps: float
    running_total: np.ndarray
    promising: np.ndarray
    # A marked variable cannot become promising through a change of weights. Marks outlast
    # membership of that list, as in UBCSAT; without this, runs are measurably shorter.
    marks: np.ndarray
    weights: np.ndarray
    max_weight: int  # at which no cost can overflow
    heavy: np.ndarray  # the clauses of weight above 1
    neighbour_start: np.ndarray
    neighbours: np.ndarray  # the variables that share a clause with each


class Sparrow(LocalSearch):
    """Flip the best promising variable, or else draw one with odds c1^gain (1 + (age / c3)^c2)."""

    version = 1

    c1: Annotated[Real, Field(ge=1e-6, le=1e6)] | None = None
    c2: Annotated[Whole, Field(ge=0, le=10)] = 4
    c3: Annotated[Real, Field(ge=1)] | None = None
    ps: Probability | None = None

    def prepare(self, index: Index) -> tuple[Any, Any, State]:
        k = index.longest_clause
        c1, c3, ps = (
            (2.15, 1e5, 0.347) if k <= 3 else (2.85, 75e3, 1.0) if k <= 5 else (6.5, 1e5, 0.83)
        )
        ps = ps if self.ps is None else self.ps
        neighbour_start, neighbours = neighbour_lists(index) if ps < 1 else NO_NEIGHBOURS
        state = State(
            odds=(self.c1 or c1) ** -np.arange(COST_CLAMP + 1.0),
            age_power=self.c2,
            age_scale=1 / (self.c3 or c3),
            ps=ps,
            running_total=np.zeros(k),
            promising=np.zeros(index.variables + 1, np.uint32),
            marks=np.zeros(index.variables, np.bool_),
            weights=np.zeros(index.clauses, np.int32),
            max_weight=(2**31 - 1) // (2 * index.most_occurrences + 1),
            heavy=np.zeros(index.clauses + 1, np.uint32),
            neighbour_start=neighbour_start,
            neighbours=neighbours,
        )
        return begin, advance, state


def neighbour_lists(index: Index) -> tuple[np.ndarray, np.ndarray]:
    """Where each variable's begin, and the lists; both empty if they would be too large.

    Entries have two bytes, since the walk waits on this table's cache misses.
    """
    if index.variables > 2**16 or np.sum(index.lengths**2) > MOST_NEIGHBOURS:
        return NO_NEIGHBOURS
    marked = np.ones(len(index.literals), bool), index.literals >> 1, index.clause_start
    members = csr_array(marked, (index.clauses, index.variables))
    shared = (members.T @ members).tocsr()
    is_other = shared.indices != np.repeat(np.arange(index.variables), np.diff(shared.indptr))
    starts = np.r_[0, np.cumsum(is_other)][shared.indptr]
    return starts.astype(np.uint32), shared.indices[is_other].astype(np.uint16)


@kernel
def begin(index: Index, walk: Walk, state: State, seed: int) -> None:
    start(index, walk, seed, True)
    list_all_improving(walk, state.promising)
    for variable in range(len(state.marks)):
        state.marks[variable] = False
    for clause in range(len(state.weights)):
        state.weights[clause] = 1
    walk.registers[HEAVY] = 0


@inline
def choose(
    index: Index, walk: Walk, state: State, first: uint64, end: uint64, step: int, bits: uint64
) -> uint64:
    total = 0.0
    for position in range(first, end):
        variable = variable_at(index, position)
        expect_flip(index, walk, variable)
        age = (step - walk.flipped_at[variable]) * state.age_scale
        boost = (age * age) ** 2 if state.age_power == 4 else age**state.age_power
        total += state.odds[uint64(min(max(walk.cost[variable], 0), COST_CLAMP))] * (1 + boost)
        state.running_total[position - first] = total
    return spin(index, state.running_total, first, end - first, unit(bits) * total) >> ONE


@inline
def offer(walk: Walk, state: State, variable: uint64, step: int, promising: uint64) -> uint64:
    """Lower the variable's cost by 1, and let it become promising if it may."""
    walk.cost[variable] -= 1
    joins = (
        (walk.cost[variable] < 0)
        & (not state.marks[variable])
        & (walk.flipped_at[variable] < step - 1)
    )
    state.marks[variable] |= joins
    state.promising[promising] = variable
    return promising + uint64(joins)


@inline
def smooth_weights(walk: Walk, state: State, step: int) -> uint64:
    variables, kept, promising = uint64(len(walk.values)), ZERO, ZERO
    for entry in range(walk.registers[HEAVY]):
        keep_rolled()
        clause = state.heavy[entry]
        tally = walk.tally[clause]
        state.weights[clause] -= tally >= walk.unit
        state.heavy[kept] = clause
        kept += uint64(state.weights[clause] > 1)
        if critical(walk, tally, variables) < variables:
            promising = offer(walk, state, tally - walk.unit, step, promising)
    walk.registers[HEAVY] = kept
    return promising


@inline
def raise_weights(index: Index, walk: Walk, state: State, falsified: uint64, step: int) -> uint64:
    heavy, promising = walk.registers[HEAVY], ZERO
    for entry in range(falsified):
        keep_rolled()
        clause = walk.falsified[entry]
        if state.weights[clause] == state.max_weight:
            continue
        state.heavy[heavy] = clause
        heavy += uint64(state.weights[clause] == 1)
        state.weights[clause] += 1
        for position in range(*clause_span(index, clause)):
            promising = offer(walk, state, variable_at(index, position), step, promising)
    walk.registers[HEAVY] = heavy
    return promising


@inline
def expect_step(index: Index, walk: Walk, state: State, variable: uint64) -> None:
    expect_flip(index, walk, variable)
    if len(walk.tally) > CLAUSES_IN_CACHE and len(state.neighbours):
        prefetch(state.neighbours, uint64(state.neighbour_start[variable]))
        prefetch(state.neighbours, uint64(state.neighbour_start[variable + ONE]))


@inline
def mark_neighbours(index: Index, walk: Walk, state: State, variable: uint64) -> None:
    marks = state.marks
    if len(state.neighbours):
        first, end = state.neighbour_start[variable], state.neighbour_start[variable + ONE]
        for entry in range(uint64(first), uint64(end)):
            neighbour = state.neighbours[entry]
            marks[neighbour] = walk.cost[neighbour] < 0
        return
    own_mark = marks[variable]
    for occurrence in range(*variable_span(index, variable)):
        for position in range(*clause_span(index, index.occurrences[occurrence])):
            neighbour = variable_at(index, position)
            marks[neighbour] = walk.cost[neighbour] < 0
    marks[variable] = own_mark


@inline
def take_steps(index: Index, walk: Walk, state: State, steps: int) -> None:
    counter, flips, falsified = resume(walk)
    promising = walk.registers[PROMISING]
    weighted = state.ps < 1
    stop = flips + uint64(steps)
    while is_unsolved(walk, flips, falsified) and flips < stop:
        step = int64(flips) + 2
        promising, variable = prune_and_pick(walk, state.promising, promising, state.marks)
        if not promising:
            counter, clause_bits, choice_bits = draw(counter)
            first, end = draw_falsified(index, walk, falsified, clause_bits)
            variable = choose(index, walk, state, first, end, step, choice_bits)
            counter, smooth_bits, _ = draw(counter)
            if unit(smooth_bits) < state.ps:
                promising = smooth_weights(walk, state, step)
            else:
                promising = raise_weights(index, walk, state, falsified, step)
        if weighted:
            expect_step(index, walk, state, variable)
            mark_neighbours(index, walk, state, variable)
            falsified, improving = flip(index, walk, state.weights, variable, falsified)
        else:
            falsified, improving = flip(index, walk, None, variable, falsified)
        flips += ONE
        walk.flipped_at[variable] = step
        promising = add_improving(walk, state.promising, promising, improving)
        if len(walk.tally) > CLAUSES_IN_CACHE and promising:
            expect_step(index, walk, state, uint64(state.promising[promising - ONE]))
    pause(walk, counter, flips, falsified)
    walk.registers[PROMISING] = promising


@kernel
def advance(index: Index, walk: Walk, state: State, steps: int) -> None:
    if index.width == 3:
        take_steps(with_width(index, 3), walk, state, steps)
    else:
        take_steps(index, walk, state, steps)
