"""SAPS (Hutter, Tompkins and Hoos 2002), with the additive smoothing of UBCSAT 1.2."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy import uint64
from pydantic import Field

from runcast.jit import inline, kernel
from runcast.rng import below, draw, unit
from runcast.sat.formula import ONE, Index
from runcast.sat.solvers.core import (
    Walk,
    charge_clause,
    count_costs,
    is_unsolved,
    pause,
    resume,
    start,
)
from runcast.sat.solvers.driver import LocalSearch
from runcast.sat.solvers.tournament import (
    Tournament,
    draw_least,
    flip_and_refresh,
    least_cost,
    new_tournament,
    rebuild,
    refresh_clause,
)
from runcast.settings import Positive, Probability, Real

WEIGHT_LIMIT = 1000.0


class State(NamedTuple):
    alpha: float
    rho: float
    ps: float
    wp: float
    threshold: float
    weights: np.ndarray
    tree: Tournament


class Saps(LocalSearch):
    """Flip greedily by weighted gain; at a local minimum, scale the falsified clauses by alpha."""

    version = 1
    cost_type = np.float64

    alpha: Annotated[Real, Field(gt=1, le=WEIGHT_LIMIT)] = 1.3
    rho: Probability = 0.8
    ps: Probability = 0.05
    wp: Annotated[Probability, Field(gt=0)] = 0.01  # at 0, a run might never flip again
    threshold: Positive = 0.1

    def prepare(self, index: Index) -> tuple[Any, Any, State]:
        parameters = (self.alpha, self.rho, self.ps, self.wp, self.threshold)
        tree = new_tournament(index.variables)
        return begin, advance, State(*parameters, np.zeros(index.clauses), tree)


@inline
def start_run(index: Index, walk: Walk, state: State, seed: int) -> None:
    start(index, walk, seed, True)
    for clause in range(len(state.weights)):
        state.weights[clause] = 1.0
    rebuild(state.tree, walk, 0.0)


@inline
def reweigh(index: Index, walk: Walk, state: State, falsified: uint64, smooth: bool) -> None:
    weights, added, heaviest = state.weights, 0.0, 0.0
    if smooth:
        for weight in weights:
            added += weight
        added *= (1 - state.rho) / len(weights)
    for entry in range(falsified):
        heaviest = max(heaviest, weights[walk.falsified[entry]] + added)
    if smooth or heaviest > WEIGHT_LIMIT:
        factor = 1 / WEIGHT_LIMIT if heaviest > WEIGHT_LIMIT else 1.0
        for clause in range(len(weights)):
            weights[clause] = (weights[clause] + added) * factor
        count_costs(index, walk, weights, True)
        rebuild(state.tree, walk, 0.0)
    for entry in range(falsified):
        clause = walk.falsified[entry]
        rise = (state.alpha - 1) * weights[clause]
        weights[clause] += rise
        charge_clause(index, walk, clause, -rise)
        refresh_clause(state.tree, index, walk, clause)


@inline
def take_steps(index: Index, walk: Walk, state: State, steps: int) -> None:
    """A step that only changes weights counts against `steps`, but not as a flip."""
    counter, flips, falsified = resume(walk)
    while is_unsolved(walk, flips, falsified) and steps > 0:
        steps -= 1
        counter, bits, walk_bits = draw(counter)
        if least_cost(state.tree) < -state.threshold:
            variable = draw_least(state.tree, walk, bits)
        elif unit(walk_bits) < state.wp:
            variable = below(bits, len(walk.values))
        else:
            reweigh(index, walk, state, falsified, unit(bits) < state.ps)
            continue
        falsified = flip_and_refresh(state.tree, index, walk, state.weights, variable, falsified)
        flips += ONE
    pause(walk, counter, flips, falsified)


# The probes compile the two functions into their own loops.
begin, advance = kernel(start_run.py_func), kernel(take_steps.py_func)
