"""probSAT (Balint and Schöning 2012), with the settings and the clause order of version SC13.2."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy import uint32, uint64

from runcast.jit import inline, kernel
from runcast.rng import draw, unit
from runcast.sat.formula import ONE, Index, clause_span, variable_at, with_width
from runcast.sat.solvers.core import Walk, expect_flip, is_unsolved, pause, resume, spin, start
from runcast.sat.solvers.driver import LocalSearch
from runcast.sat.solvers.flips import satisfy
from runcast.settings import Positive

CB_BY_LONGEST_CLAUSE = {3: 2.06, 4: 2.85, 5: 3.7, 6: 5.1, 7: 5.4}


class State(NamedTuple):
    odds: np.ndarray  # by break count
    running_total: np.ndarray


class ProbSat(LocalSearch):
    """A variable's odds are (eps + break)^-cb up to 3-SAT, and cb^-break for longer clauses."""

    version = 1

    cb: Positive | None = None
    eps: Positive = 0.9
    function: Literal["polynomial", "exponential"] | None = None

    def prepare(self, index: Index) -> tuple[Any, Any, State]:
        k = min(max(index.longest_clause, 3), 7)
        cb = CB_BY_LONGEST_CLAUSE[k] if self.cb is None else self.cb
        breaks = np.arange(index.most_occurrences + 1.0)
        if self.function == "polynomial" or (self.function is None and k == 3):
            log_odds = -cb * np.log(self.eps + breaks)
        else:
            log_odds = -breaks * np.log(cb)
        odds = np.exp(np.maximum(log_odds - log_odds.max(), -600))
        return begin, advance, State(odds, np.zeros(index.longest_clause))


@kernel
def begin(index: Index, walk: Walk, state: State, seed: int) -> None:
    start(index, walk, seed, False)


@inline
def choose(
    index: Index, walk: Walk, state: State, first: uint64, length: uint64, bits: uint64
) -> int:
    total = 0.0
    for offset in range(length):
        variable = variable_at(index, first + offset)
        expect_flip(index, walk, variable)
        total += state.odds[uint32(walk.cost[variable])]
        state.running_total[offset] = total
    return spin(index, state.running_total, first, length, unit(bits) * total)


@inline
def take_steps(index: Index, walk: Walk, state: State, steps: int) -> None:
    counter, flips, falsified = resume(walk)
    stop = flips + uint64(steps)
    while is_unsolved(walk, flips, falsified) and flips < stop:
        first, end = clause_span(index, walk.falsified[flips % falsified])
        counter, bits, _ = draw(counter)
        literal = choose(index, walk, state, first, end - first, bits)
        falsified = satisfy(index, walk, literal, falsified)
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
