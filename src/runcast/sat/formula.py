"""A CNF formula as written, and the indexed form that compiled code works on."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy import uint64

from runcast.files import digest_bytes
from runcast.jit import inline, kernel

ZERO, ONE, TWO = uint64(0), uint64(1), uint64(2)
PADDING = 12


class Index(NamedTuple):
    """Clauses without repeated literals or tautologies, and where each literal occurs.

    Variables count from 0. Variable v has the literals 2v (positive) and 2v + 1 (negated).
    Indices are unsigned throughout, because numba tests each signed index for being negative.
    """

    clause_start: np.ndarray
    literals: np.ndarray
    occurrence_start: np.ndarray
    occurrences: np.ndarray  # in clause order, then PADDING spare entries
    width: np.uint64  # the length of every clause, or 0 if they differ

    @property
    def variables(self) -> int:
        return len(self.occurrence_start) // 2

    @property
    def clauses(self) -> int:
        return len(self.clause_start) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.clause_start).astype(np.int64)

    @property
    def longest_clause(self) -> int:
        return int(self.lengths.max(initial=0))

    @property
    def most_occurrences(self) -> int:
        return int(np.diff(self.occurrence_start).max(initial=0))


@inline
def with_width(index: Index, width: int) -> Index:
    """The same index with its width as a constant, so that the compiler unrolls clause loops."""
    return Index(
        index.clause_start, index.literals, index.occurrence_start, index.occurrences, uint64(width)
    )


@inline
def clause_span(index: Index, clause: int) -> tuple[uint64, uint64]:
    if index.width:  # saves a load that often misses the cache
        return uint64(clause) * index.width, (uint64(clause) + ONE) * index.width
    return uint64(index.clause_start[clause]), uint64(index.clause_start[uint64(clause) + ONE])


@inline
def occurrence_span(index: Index, literal: uint64) -> tuple[uint64, uint64]:
    return uint64(index.occurrence_start[literal]), uint64(index.occurrence_start[literal + ONE])


@inline
def variable_span(index: Index, variable: uint64) -> tuple[uint64, uint64]:
    """The occurrences of both literals, which lie side by side."""
    positive = TWO * uint64(variable)
    return uint64(index.occurrence_start[positive]), uint64(index.occurrence_start[positive + TWO])


@inline
def variable_at(index: Index, position: uint64) -> uint64:
    return uint64(index.literals[position]) >> ONE


@dataclass(frozen=True, eq=False, repr=False)
class Formula:
    """`numbers` holds the clauses as DIMACS writes them: signed variables, then a 0."""

    variables: int
    numbers: np.ndarray

    @classmethod
    def from_clauses(cls, variables: int, clauses: Iterable[Sequence[int]]) -> Self:
        numbers = np.array([x for clause in clauses for x in (*clause, 0)], dtype=np.int32)
        if np.abs(numbers).max(initial=0) > variables:
            raise ValueError(f"a clause names a variable above {variables}")
        return cls(variables, numbers)

    def __repr__(self) -> str:
        return f"Formula({self.variables} variables, {self.clauses} clauses)"

    @functools.cached_property
    def clauses(self) -> int:
        return int(np.count_nonzero(self.numbers == 0))

    @functools.cached_property
    def digest(self) -> str:
        """Names the content. Comments, layout and compression are no part of it."""
        return digest_bytes(b"cnf %d " % self.variables, self.numbers.astype("<i4").tobytes())

    @functools.cached_property
    def index(self) -> Index:
        size = len(self.numbers) - self.clauses
        index = Index(
            clause_start=np.zeros(self.clauses + 1, np.uint32),
            literals=np.empty(size, np.uint32),
            occurrence_start=np.zeros(2 * self.variables + 1, np.uint32),
            occurrences=np.zeros(size + PADDING, np.uint32),
            width=ZERO,
        )
        kept = _fill_index(self.numbers, index, np.zeros(2 * self.variables, np.uint32))
        size = index.clause_start[kept]
        lengths = np.diff(index.clause_start[: kept + 1])
        return index._replace(
            clause_start=index.clause_start[: kept + 1],
            literals=index.literals[:size],
            occurrences=index.occurrences[: size + PADDING],
            width=uint64(lengths[0]) if kept and np.ptp(lengths) == 0 else ZERO,
        )

    def clause_lists(self) -> list[list[int]]:
        pieces = np.split(self.numbers, np.flatnonzero(self.numbers == 0) + 1)[:-1]
        return [piece[:-1].tolist() for piece in pieces]

    def is_satisfied_by(self, values: np.ndarray) -> bool:
        """Check one byte per variable (1 for true) against the clauses as they were written."""
        return len(values) == self.variables and bool(_all_satisfied(self.numbers, values))


@kernel
def _fill_index(numbers: np.ndarray, index: Index, seen_in: np.ndarray) -> int:
    kept, size, line, tautology = 0, 0, 1, False
    for number in numbers:
        if number != 0:
            literal = 2 * (abs(number) - 1) + (number < 0)
            tautology |= seen_in[literal ^ 1] == line
            if seen_in[literal] != line:
                seen_in[literal] = line
                index.literals[size] = literal
                size += 1
            continue
        if tautology:
            size = index.clause_start[kept] + 0  # signed, like the rest
        else:
            kept += 1
            index.clause_start[kept] = size
        line, tautology = line + 1, False

    # A counting sort, filled from the back so that each list's end turns into its start.
    start = index.occurrence_start
    for position in range(size):
        start[index.literals[position]] += 1
    for literal in range(1, len(start)):
        start[literal] += start[literal - 1]
    for clause in range(kept - 1, -1, -1):
        for position in range(index.clause_start[clause], index.clause_start[clause + 1]):
            start[index.literals[position]] -= 1
            index.occurrences[start[index.literals[position]]] = clause
    return kept


@kernel
def _all_satisfied(numbers: np.ndarray, values: np.ndarray) -> bool:
    satisfied = False
    for number in numbers:
        if number != 0:
            satisfied |= values[abs(number) - 1] == (number > 0)
        elif satisfied:
            satisfied = False
        else:
            return False
    return True
