"""GSAT (Selman, Levesque and Mitchell 1992)."""

from typing import Any, NamedTuple

from runcast.jit import inline, kernel
from runcast.rng import draw
from runcast.sat.formula import ONE, Index
from runcast.sat.solvers.core import Walk, is_unsolved, pause, resume, start
from runcast.sat.solvers.driver import LocalSearch
from runcast.sat.solvers.tournament import (
    Tournament,
    draw_least,
    flip_and_refresh,
    least_cost,
    new_tournament,
    rebuild,
)


class State(NamedTuple):
    tree: Tournament


class Gsat(LocalSearch):
    """Flip a variable of greatest gain. With neither noise nor restarts, it can stall for ever."""

    version = 1

    def prepare(self, index: Index) -> tuple[Any, Any, State]:
        return begin, advance, State(new_tournament(index.variables))


@inline
def start_run(index: Index, walk: Walk, state: State, seed: int) -> None:
    start(index, walk, seed, True)
    rebuild(state.tree, walk, 1.0)


@inline
def take_steps(index: Index, walk: Walk, state: State, steps: int) -> None:
    counter, flips, falsified = resume(walk)
    while is_unsolved(walk, flips, falsified) and steps > 0:
        while least_cost(state.tree) >= state.tree.ceiling[0]:
            rebuild(state.tree, walk, 2 * state.tree.ceiling[0])
        counter, bits, _ = draw(counter)
        variable = draw_least(state.tree, walk, bits)
        falsified = flip_and_refresh(state.tree, index, walk, None, variable, falsified)
        flips, steps = flips + ONE, steps - 1
    pause(walk, counter, flips, falsified)


# The probes compile the two functions into their own loops.
begin, advance = kernel(start_run.py_func), kernel(take_steps.py_func)
