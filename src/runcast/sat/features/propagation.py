"""Unit propagation, in the order in which SATzilla's extractor does it."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from runcast.jit import inline, kernel
from runcast.sat.formula import ONE, Formula, Index, clause_span, occurrence_span, variable_at

FREE, ASSIGNED, IDLE = range(3)  # an idle variable has no unsatisfied clause left


class Trail(NamedTuple):
    open_literals: np.ndarray  # per clause; SATISFIED once it is
    status: np.ndarray  # per variable
    open_clauses: np.ndarray  # per variable
    units: np.ndarray  # a stack of clauses


SATISFIED = -1


def new_trail(index: Index) -> Trail:
    occurrences = np.diff(index.occurrence_start[::2]).astype(np.int32)
    return Trail(
        open_literals=index.lengths.astype(np.int32),
        status=np.where(occurrences > 0, FREE, IDLE).astype(np.uint8),
        open_clauses=occurrences,
        units=np.zeros(2 * index.clauses + 1, np.uint32),
    )


def simplified(formula: Formula) -> Formula:
    """What is left after unit propagation, with the active variables renumbered.

    A formula that propagation refutes has nothing left, like one that it solves.
    """
    index = formula.index
    trail = new_trail(index)
    units = np.flatnonzero(trail.open_literals == 1)
    if index.lengths.min(initial=2) > 1 and (trail.status == FREE).all():
        return formula
    trail.units[: len(units)] = units
    if (index.lengths == 0).any() or not _propagate_units(index, trail, len(units)):
        return Formula.from_clauses(0, [])
    active = trail.status == FREE
    is_open = trail.open_literals != SATISFIED
    literals = index.literals[np.repeat(is_open, index.lengths) & active[index.literals >> 1]]
    numbers = np.cumsum(active, dtype=np.int32)[literals >> 1]
    numbers[literals & 1 == 1] *= -1
    return Formula(
        int(active.sum()), np.insert(numbers, np.cumsum(trail.open_literals[is_open]), 0)
    )


@kernel
def _propagate_units(index: Index, trail: Trail, pending: int) -> bool:
    return propagate(index, trail, pending)[0]


@inline
def assign(index: Index, trail: Trail, literal: uint64, pending: int) -> tuple[bool, int, int]:
    """Make a literal true. Return consistency, pending units and the variables deactivated."""
    trail.status[literal >> ONE] = ASSIGNED
    deactivated = 1
    for position in range(*occurrence_span(index, literal ^ ONE)):
        clause = index.occurrences[position]
        left = trail.open_literals[clause] - (trail.open_literals[clause] != SATISFIED)
        trail.open_literals[clause] = left
        if left == 0:
            return False, pending, deactivated
        trail.units[uint64(pending)] = clause
        pending += left == 1
    for position in range(*occurrence_span(index, literal)):
        clause = index.occurrences[position]
        if trail.open_literals[clause] != SATISFIED:
            trail.open_literals[clause] = SATISFIED
            for member in range(*clause_span(index, clause)):
                variable = variable_at(index, member)
                trail.open_clauses[variable] -= 1
                if trail.open_clauses[variable] == 0 and trail.status[variable] == FREE:
                    trail.status[variable] = IDLE
                    deactivated += 1
    return True, pending, deactivated


@inline
def propagate(index: Index, trail: Trail, pending: int) -> tuple[bool, int]:
    """Work the unit clauses off, last in first out. Return consistency and the deactivated."""
    consistent, deactivated = True, 0
    while consistent and pending:
        pending -= 1
        clause = trail.units[pending]
        if trail.open_literals[clause] == SATISFIED:
            continue
        position, _ = clause_span(index, clause)
        while trail.status[variable_at(index, position)] != FREE:
            position += ONE
        consistent, pending, more = assign(index, trail, uint64(index.literals[position]), pending)
        deactivated += more
    return consistent, deactivated
