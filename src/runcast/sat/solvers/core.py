"""The clause state that every local-search solver shares, and the flips that maintain it.

Each clause has one word, its *tally*, to which every true literal adds `unit` plus its variable.
So a tally less one unit is the clause's critical variable, if it has one, and too large otherwise.
A falsified clause keeps its place in the list of falsified clauses there, which is below a unit.

A variable's *cost* is the weight of the clauses that its flip would break, less the weight of those
that it would make. Solvers that look only at breaks leave the second part out.

The loops over occurrences avoid branches, which would be mispredicted: an update that does not
apply goes to a spare slot, and an entry that does not belong in a list is overwritten by the next.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from runcast.intrinsics import keep_rolled, prefetch, select
from runcast.jit import inline
from runcast.rng import below, draw, scramble
from runcast.sat.formula import (
    ONE,
    PADDING,
    TWO,
    ZERO,
    Index,
    clause_span,
    occurrence_span,
    variable_at,
    variable_span,
)

CLAUSES_IN_CACHE = 4096
# From this many occurrences on, so few are made or broken that a branch for them is the cheaper.
MANY_OCCURRENCES = 24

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
    made: np.ndarray
    relieved: np.ndarray  # clauses whose critical variable was joined by a second true literal
    burdened: np.ndarray  # clauses that were left with one
    improving: np.ndarray  # variables whose cost fell below zero, if only for a moment


def new_walk(index: Index, cost_type: type) -> Walk:
    slots = index.variables + index.most_occurrences + 1
    unit = max(slots, index.clauses + 1)
    narrow = (index.longest_clause + 1) * (unit + index.variables) < 2**32

    def scratch(size: int = index.most_occurrences) -> np.ndarray:
        return np.zeros(size + 1, np.uint32)

    return Walk(
        values=np.zeros(index.variables, np.uint8),
        tally=np.zeros(index.clauses, np.uint32 if narrow else np.uint64),
        unit=uint64(unit),
        falsified=scratch(index.clauses),
        cost=np.zeros(slots, cost_type),
        flipped_at=np.zeros(index.variables, np.int64),
        registers=np.zeros(10, np.uint64),
        records=np.zeros((index.clauses + 1, 2), np.uint64),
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


@inline
def _begin_flip(index: Index, walk: Walk, literal: uint64) -> uint64:
    """Make the literal true, and return what it adds to a tally."""
    walk.values[literal >> ONE] = (literal & ONE) ^ ONE
    if len(walk.tally) > CLAUSES_IN_CACHE:
        first, _ = variable_span(index, literal >> ONE)
        for offset in range(PADDING):
            prefetch(walk.tally, index.occurrences[first + uint64(offset)])
    return walk.unit + (literal >> ONE)


@inline
def _expect_clause(index: Index, walk: Walk, falsified: uint64) -> None:
    """Fetch the literals of the newest falsified clause, which will be chosen before long."""
    if len(walk.tally) > CLAUSES_IN_CACHE and falsified:
        prefetch(index.literals, clause_span(index, walk.falsified[falsified - ONE])[0])


@inline
def satisfy(index: Index, walk: Walk, literal: uint64, falsified: uint64) -> uint64:
    """Make a false literal true, keeping break counts. Return the number of falsified clauses."""
    if len(index.literals) >= 2 * MANY_OCCURRENCES * len(walk.values):
        return _satisfy(index, walk, literal, falsified, True)
    return _satisfy(index, walk, literal, falsified, False)


@inline
def _satisfy(index: Index, walk: Walk, literal: uint64, falsified: uint64, branch: bool) -> uint64:
    share = _begin_flip(index, walk, literal)
    spare, made = uint64(len(walk.values)), ZERO
    first, end = occurrence_span(index, literal)
    for slot in range(spare, spare + end - first):
        clause = index.occurrences[first - spare + slot]
        tally = uint64(walk.tally[clause])
        walk.tally[clause] = tally + share
        walk.cost[critical(walk, tally, slot)] -= 1
        if not branch:
            walk.made[made] = clause
            made += uint64(tally < walk.unit)
        elif tally < walk.unit:
            falsified = unlist(walk, clause, share, falsified)
            made += ONE
    for entry in range(ZERO if branch else made):
        keep_rolled()
        falsified = unlist(walk, walk.made[entry], share, falsified)

    first, end = occurrence_span(index, literal ^ ONE)
    for slot in range(spare, spare + end - first):
        clause = index.occurrences[first - spare + slot]
        tally = walk.tally[clause] - share
        if branch:
            walk.tally[clause] = tally
        walk.cost[critical(walk, tally, slot)] += 1
        if not branch or not tally:
            falsified = store_tally(walk, clause, tally, falsified)
    walk.cost[literal >> ONE] = made
    _expect_clause(index, walk, falsified)
    return falsified


@inline
def _lower_cost(walk: Walk, variable: uint64, amount: float, improving: uint64) -> uint64:
    before = walk.cost[variable]
    walk.cost[variable] = before - amount
    walk.improving[improving] = variable
    return improving + uint64((before >= 0) & (before < amount))


@inline
def flip(
    index: Index, walk: Walk, weights: np.ndarray | None, variable: uint64, falsified: uint64
) -> tuple[uint64, uint64]:
    """Flip a variable, keeping full costs. Return the lengths of `falsified` and `improving`.

    All falls in cost are applied before any rise. So `improving` holds, once each, every other
    variable whose cost has turned negative, and none whose cost was negative before.
    """
    literal = TWO * variable + uint64(walk.values[variable])
    share, variables = _begin_flip(index, walk, literal), uint64(len(walk.values))
    own_cost = walk.cost[variable]
    walk.cost[variable] = -1
    made, relieved, burdened, improving = ZERO, ZERO, ZERO, ZERO
    for position in range(*occurrence_span(index, literal)):
        keep_rolled()
        clause = index.occurrences[position]
        tally = uint64(walk.tally[clause])
        walk.tally[clause] = tally + share
        walk.relieved[relieved] = clause
        relieved += uint64(tally - walk.unit < variables)
        walk.made[made] = clause
        made += uint64(tally < walk.unit)
    for entry in range(made):
        keep_rolled()
        falsified = unlist(walk, walk.made[entry], share, falsified)
    first_broken = falsified
    for position in range(*occurrence_span(index, literal ^ ONE)):
        keep_rolled()
        clause = index.occurrences[position]
        tally = walk.tally[clause] - share
        walk.burdened[burdened] = clause
        burdened += uint64(tally - walk.unit < variables)
        falsified = store_tally(walk, clause, tally, falsified)

    for entry in range(relieved):
        keep_rolled()
        clause = walk.relieved[entry]
        freed = walk.tally[clause] - share - walk.unit
        improving = _lower_cost(walk, freed, weight_of(weights, clause), improving)
    for entry in range(first_broken, falsified):
        keep_rolled()
        clause = walk.falsified[entry]
        weight = weight_of(weights, clause)
        for position in range(*clause_span(index, clause)):
            improving = _lower_cost(walk, variable_at(index, position), weight, improving)
    for entry in range(burdened):
        keep_rolled()
        clause = walk.burdened[entry]
        walk.cost[walk.tally[clause] - walk.unit] += weight_of(weights, clause)
    for entry in range(made):
        keep_rolled()
        charge_clause(index, walk, walk.made[entry], weight_of(weights, walk.made[entry]))
    walk.cost[variable] = -own_cost
    walk.registers[MADE], walk.registers[RELIEVED] = made, relieved
    walk.registers[BURDENED] = burdened
    return falsified, improving
