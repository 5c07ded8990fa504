"""The clause state that every local-search solver shares.

Each clause has one word, its *tally*, to which every true literal adds `unit` plus its variable.
So a tally less one unit is the clause's critical variable, if it has one, and too large otherwise.
A falsified clause keeps its place in the list of falsified clauses there, which is below a unit.

A variable's *cost* is the weight of the clauses that its flip would break, less the weight of those
that it would make. Solvers that look only at breaks leave the second part out.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from runcast.intrinsics import prefetch, select
from runcast.jit import inline
from runcast.rng import below, draw, scramble
from runcast.sat.formula import (
    ONE,
    TWO,
    ZERO,
    Index,
    clause_span,
    variable_at,
)

CLAUSES_IN_CACHE = 4096

# `registers` holds the scalars of a paused walk, and the lengths of its lists.
COUNTER, FLIPS, FALSIFIED, PROMISING, HEAVY, MADE, RELIEVED, BURDENED, BEST, RECORDS = range(10)


class Walk(NamedTuple):
    values: np.ndarray
    tally: np.ndarray
    unit: uint64
    falsified: np.ndarray
    cost: np.ndarray  # one per variable, then the spare slots
    flipped_at: np.ndarray  # the step of the latest flip; the first flip is step 2
    registers: np.ndarray
    records: np.ndarray  # the step and the falsified clauses of each new best
    # What the latest flip changed:
    sifted: np.ndarray  # clauses that had, or were left with, one true literal or none
    made: np.ndarray
    relieved: np.ndarray  # clauses whose critical variable was joined by a second true literal
    burdened: np.ndarray  # clauses that were left with one
    improving: np.ndarray  # variables whose cost fell below zero, if only for a moment


def _slots(index: Index) -> int:
    return index.variables + index.most_occurrences + 1


def _unit(index: Index) -> int:
    return max(_slots(index), index.clauses + 1)


def _largest_tally(index: Index) -> int:
    return (index.longest_clause + 1) * (_unit(index) + index.variables)


def narrowed(index: Index) -> Index:
    """With entries of two bytes, where those keep a walk in the cache and four would not."""
    if index.clauses <= CLAUSES_IN_CACHE or _largest_tally(index) >= 2**16:
        return index
    return index._replace(
        literals=index.literals.astype(np.uint16), occurrences=index.occurrences.astype(np.uint16)
    )


def new_walk(index: Index, cost_type: type) -> Walk:
    tally_type = index.occurrences.dtype if _largest_tally(index) < 2**32 else np.uint64

    def scratch(size: int = index.most_occurrences) -> np.ndarray:
        return np.zeros(size + 1, np.uint32)

    return Walk(
        values=np.zeros(index.variables, np.uint8),
        tally=np.zeros(index.clauses, tally_type),
        unit=uint64(_unit(index)),
        falsified=scratch(index.clauses),
        cost=np.zeros(_slots(index), cost_type),
        flipped_at=np.zeros(index.variables, np.int64),
        registers=np.zeros(10, np.uint64),
        records=np.zeros((index.clauses + 1, 2), np.uint64),
        sifted=scratch().astype(index.occurrences.dtype),
        made=scratch(),
        relieved=scratch(),
        burdened=scratch(),
        improving=scratch(index.variables),
    )


@inline
def weight_of(weights: np.ndarray | None, clause: int) -> float:
    if weights is None:
        return 1
    return weights[clause]


@inline
def critical(walk: Walk, tally: uint64, spare: uint64) -> uint64:
    """The clause's critical variable, or else the given spare slot."""
    variable = uint64(tally) - walk.unit
    return select(variable < spare, variable, spare)


@inline
def start(index: Index, walk: Walk, seed: int, count_makes: bool) -> None:
    """Draw an assignment and set the state up for it, with every clause of weight 1."""
    counter = scramble(uint64(seed))
    for variable in range(len(walk.values)):
        counter, bits, _ = draw(counter)
        walk.values[variable] = bits & ONE
        walk.flipped_at[variable] = 0
    falsified = ZERO
    for clause in range(len(walk.tally)):
        tally = ZERO
        for position in range(*clause_span(index, clause)):
            literal = uint64(index.literals[position])
            is_true = uint64(walk.values[literal >> ONE]) ^ (literal & ONE)
            tally += is_true * (walk.unit + (literal >> ONE))
        falsified = store_tally(walk, clause, tally, falsified)
    count_costs(index, walk, None, count_makes)
    pause(walk, counter, ZERO, falsified)
    walk.registers[BEST], walk.registers[RECORDS] = len(walk.records), ZERO


@inline
def is_unsolved(walk: Walk, flips: uint64, falsified: uint64) -> bool:
    """Ask after every step, since it also notes a new best."""
    if falsified < walk.registers[BEST]:
        entry = walk.registers[RECORDS]
        walk.records[entry, 0], walk.records[entry, 1] = flips, falsified
        walk.registers[BEST], walk.registers[RECORDS] = falsified, entry + ONE
    return falsified != ZERO


@inline
def count_costs(index: Index, walk: Walk, weights: np.ndarray | None, count_makes: bool) -> None:
    spare = uint64(len(walk.values))
    for variable in range(spare):
        walk.cost[variable] = 0
    for clause in range(len(walk.tally)):
        walk.cost[critical(walk, walk.tally[clause], spare)] += weight_of(weights, clause)
        if count_makes and walk.tally[clause] < walk.unit:
            charge_clause(index, walk, clause, -weight_of(weights, clause))


@inline
def charge_clause(index: Index, walk: Walk, clause: int, amount: float) -> None:
    for position in range(*clause_span(index, clause)):
        walk.cost[variable_at(index, position)] += amount


@inline
def resume(walk: Walk) -> tuple[uint64, uint64, uint64]:
    return walk.registers[COUNTER], walk.registers[FLIPS], walk.registers[FALSIFIED]


@inline
def pause(walk: Walk, counter: uint64, flips: uint64, falsified: uint64) -> None:
    walk.registers[COUNTER] = counter
    walk.registers[FLIPS] = flips
    walk.registers[FALSIFIED] = falsified


@inline
def store_tally(walk: Walk, clause: int, tally: uint64, falsified: uint64) -> uint64:
    """Store a tally that may be zero, and list the clause if it is."""
    is_false = uint64(tally == ZERO)
    walk.tally[clause] = tally + (falsified & (ZERO - is_false))
    walk.falsified[falsified] = clause
    return falsified + is_false


@inline
def unlist(walk: Walk, clause: int, share: uint64, falsified: uint64) -> uint64:
    """Take a clause that was just made off the list, moving the last entry into its place."""
    place = walk.tally[clause] - share
    falsified -= ONE
    last = walk.falsified[falsified]
    walk.falsified[place] = last
    walk.tally[last] += place - falsified
    walk.tally[clause] = share
    return falsified


@inline
def draw_falsified(index: Index, walk: Walk, count: uint64, bits: uint64) -> tuple[uint64, uint64]:
    return clause_span(index, walk.falsified[below(bits, count)])


@inline
def spin(
    index: Index, running_total: np.ndarray, first: uint64, length: uint64, target: float
) -> uint64:
    """The literal of a clause at which the running total of odds passes the target."""
    for offset in range(length - ONE):
        first += uint64(running_total[offset] <= target)
    return uint64(index.literals[first])


@inline
def expect_flip(index: Index, walk: Walk, variable: uint64) -> None:
    """Fetch a candidate's occurrences while the choice is still being made."""
    if len(walk.tally) > CLAUSES_IN_CACHE:
        middle = uint64(index.occurrence_start[TWO * variable + ONE])
        prefetch(index.occurrences, middle - uint64(6))
        prefetch(index.occurrences, middle + uint64(6))
