"""The flips that maintain a walk's clause state.

The loops over occurrences avoid branches, which would be mispredicted: an update that does not
apply goes to a spare slot, and an entry that does not belong in a list is overwritten by the next.
"""

import numpy as np
from numpy import uint64

from runcast.intrinsics import keep_rolled, lowest_one, prefetch
from runcast.jit import inline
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
from runcast.sat.solvers.core import (
    BURDENED,
    CLAUSES_IN_CACHE,
    MADE,
    RELIEVED,
    Walk,
    charge_clause,
    critical,
    store_tally,
    unlist,
    weight_of,
)

# From this many occurrences of a literal on, most are of clauses that its flip hardly affects.
MANY_OCCURRENCES = 24
MARKS_IN_A_WORD = uint64(64)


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
def _is_dense(index: Index, walk: Walk) -> bool:
    """Never for 3-SAT, so that the code which is specialised for it compiles sooner."""
    return index.width != 3 and len(index.literals) >= 2 * MANY_OCCURRENCES * len(walk.values)


@inline
def _affected(
    index: Index, walk: Walk, literal: uint64, share: uint64, rises: bool, sift: bool
) -> tuple[np.ndarray, uint64, uint64]:
    """The literal's clauses, as an array and a span of it.

    Sifting changes all their tallies first, and leaves out those that two other literals satisfy.
    It marks the rest in a word: a store to a place that hangs on a tally stalls some CPUs' loads.
    """
    first, end = occurrence_span(index, literal)
    if not sift:
        return index.occurrences, first, end
    kept, limit = ZERO, TWO * walk.unit + (ZERO if rises else share)
    while first < end:
        position = stop = min(end, first + MARKS_IN_A_WORD)
        marks = ZERO
        while position > first:
            keep_rolled()
            position -= ONE
            clause = index.occurrences[position]
            tally = uint64(walk.tally[clause])
            walk.tally[clause] = tally + share if rises else tally - share
            marks = TWO * marks + uint64(tally < limit)
        while marks:
            walk.sifted[kept] = index.occurrences[first + lowest_one(marks)]
            kept, marks = kept + ONE, marks & (marks - ONE)
        first = stop
    return walk.sifted, ZERO, kept


@inline
def satisfy(index: Index, walk: Walk, literal: uint64, falsified: uint64) -> uint64:
    """Make a false literal true, keeping break counts. Return the number of falsified clauses."""
    if _is_dense(index, walk):
        return _satisfy(index, walk, literal, falsified, True)
    return _satisfy(index, walk, literal, falsified, False)


@inline
def _satisfy(index: Index, walk: Walk, literal: uint64, falsified: uint64, sift: bool) -> uint64:
    share = _begin_flip(index, walk, literal)
    spare, made = uint64(len(walk.values)), ZERO
    clauses, first, end = _affected(index, walk, literal, share, True, sift)
    for slot in range(spare, spare + end - first):
        if sift:
            keep_rolled()
        clause = clauses[first - spare + slot]
        tally = uint64(walk.tally[clause]) - (share if sift else ZERO)
        if not sift:
            walk.tally[clause] = tally + share
        walk.cost[critical(walk, tally, slot)] -= 1
        walk.made[made] = clause
        made += uint64(tally < walk.unit)
    for entry in range(made):
        keep_rolled()
        falsified = unlist(walk, walk.made[entry], share, falsified)

    clauses, first, end = _affected(index, walk, literal ^ ONE, share, False, sift)
    for slot in range(spare, spare + end - first):
        if sift:
            keep_rolled()
        clause = clauses[first - spare + slot]
        tally = walk.tally[clause] - (ZERO if sift else share)
        walk.cost[critical(walk, tally, slot)] += 1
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
    if _is_dense(index, walk):
        return _flip(index, walk, weights, variable, falsified, True)
    return _flip(index, walk, weights, variable, falsified, False)


@inline
def _flip(
    index: Index,
    walk: Walk,
    weights: np.ndarray | None,
    variable: uint64,
    falsified: uint64,
    sift: bool,
) -> tuple[uint64, uint64]:
    literal = TWO * variable + uint64(walk.values[variable])
    share, variables = _begin_flip(index, walk, literal), uint64(len(walk.values))
    own_cost = walk.cost[variable]
    walk.cost[variable] = -1
    made, relieved, burdened, improving = ZERO, ZERO, ZERO, ZERO
    clauses, first, end = _affected(index, walk, literal, share, True, sift)
    for position in range(first, end):
        keep_rolled()
        clause = clauses[position]
        tally = uint64(walk.tally[clause]) - (share if sift else ZERO)
        if not sift:
            walk.tally[clause] = tally + share
        walk.relieved[relieved] = clause
        relieved += uint64(tally - walk.unit < variables)
        walk.made[made] = clause
        made += uint64(tally < walk.unit)
    for entry in range(made):
        keep_rolled()
        falsified = unlist(walk, walk.made[entry], share, falsified)
    first_broken = falsified
    clauses, first, end = _affected(index, walk, literal ^ ONE, share, False, sift)
    for position in range(first, end):
        keep_rolled()
        clause = clauses[position]
        tally = walk.tally[clause] - (ZERO if sift else share)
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
