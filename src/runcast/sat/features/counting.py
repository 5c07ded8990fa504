"""An estimate of the number of models, which sets the hardness of small and structured formulas.

Sequential Monte Carlo: each particle is a partial assignment, which splits at every free variable.
Its weight is Bethe's estimate of the models that extend it, and the light ones are thinned out
without bias (Fearnhead and Clifford 2003). So the last estimate is unbiased, however poor Bethe's.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from runcast.jit import inline, kernel
from runcast.rng import draw, scramble, unit
from runcast.sat.features.messages import VARIANTS, propagate
from runcast.sat.features.propagation import simplified
from runcast.sat.formula import (
    ONE,
    TWO,
    Formula,
    Index,
    clause_span,
    occurrence_span,
    variable_at,
    variable_span,
)
from runcast.seeds import probe_seed

# Fewer particles all die out. So on a large formula the features are missing and cost nothing.
FEWEST_PARTICLES, MOST_PARTICLES = 64, 256
WORK = 5_000_000
SUREST = 0.98  # that a message may be
FREE, TRUE, FALSE = range(3)
NAMES = ("quarter", "half", "last", "depth", "found")
# Saved with a model. Raise the version when a definition changes.
SETTINGS = {"version": 1, "work": WORK, "particles": [FEWEST_PARTICLES, MOST_PARTICLES]}


class Guide(NamedTuple):
    failing: np.ndarray  # by position: the chance that a free variable fails its clause
    shares: np.ndarray  # by variable: 1 over what it adds to Bethe's estimate while free
    order: np.ndarray


class Swarm(NamedTuple):
    values: np.ndarray  # slots x literals
    weights: np.ndarray  # by slot
    slots: np.ndarray  # those in use first
    queue: np.ndarray


def counting_features(formula: Formula) -> dict[str, float]:
    """The log count per variable, as estimated on the way and where the last particle died."""
    index = simplified(formula).index
    work = np.sum(index.lengths**2) + index.variables**2 // 64
    particles = min(WORK // max(work, 1), MOST_PARTICLES)
    values = [np.nan] * len(NAMES)
    if index.variables and particles >= min(FEWEST_PARTICLES, index.variables):
        course = log_counts(index, particles, probe_seed(formula.digest, "counting"))
        depth, variables = len(course) - 1, index.variables
        stages = np.minimum([variables // 4, variables // 2, variables], depth)
        values = [*course[stages] / variables, depth / variables, depth == variables]
    return {f"count-{name}": value for name, value in zip(NAMES, values, strict=True)}


def log_counts(index: Index, particles: int, seed: int) -> np.ndarray:
    """Bethe's estimate, then that after each variable for as long as a particle lives."""
    failing = propagate(index, VARIANTS["bp"])[0].failing.clip(1 - SUREST, SUREST)
    all_fail = np.multiply.reduceat(failing, index.clause_start[:-1].astype(int))
    if_true = -np.log1p(-np.repeat(all_fail, index.lengths))
    if_false = if_true + np.log1p(-np.repeat(all_fail, index.lengths) / failing)
    literals = 2 * index.variables
    by_literal = np.bincount(index.literals, if_true, literals)
    by_literal += np.bincount(index.literals ^ 1, if_false, literals)
    by_variable = np.logaddexp(by_literal[::2], by_literal[1::2])

    guide = Guide(failing, np.exp(-by_variable), np.zeros(index.variables, np.uint32))
    _order_by_ties(index, guide.order, np.zeros(index.variables), 0.5**index.lengths)
    swarm = Swarm(
        np.zeros((2 * particles, literals), np.uint8),
        np.ones(2 * particles),
        np.arange(2 * particles, dtype=np.uint32),
        np.zeros(index.clauses + 1, np.uint32),
    )
    growth = np.r_[by_variable.sum() + np.log1p(-all_fail).sum(), np.zeros(index.variables)]
    return np.cumsum(growth[: 1 + _run(index, guide, swarm, seed, growth[1:])])


@kernel
def _order_by_ties(index: Index, order: np.ndarray, ties: np.ndarray, pull: np.ndarray) -> None:
    """Next comes the variable most tied to those before, so that conflicts show early."""
    for variable in range(len(order)):
        first, end = variable_span(index, variable)
        ties[variable] = 1e-3 * (end - first)
    for place in range(len(order)):
        best = 0
        for variable in range(len(order)):
            best = variable if ties[variable] > ties[best] else best
        order[place], ties[best] = best, -np.inf
        for occurrence in range(*variable_span(index, best)):
            clause = index.occurrences[occurrence]
            pull[clause] *= 2
            for position in range(*clause_span(index, clause)):
                ties[variable_at(index, position)] += pull[clause]


@inline
def _assign(
    index: Index, guide: Guide, values: np.ndarray, queue: np.ndarray, first: uint64
) -> float:
    """Make a literal true and propagate. Return the factor on the weight, 0 on a conflict."""
    queue[0], done, queued, factor = first, 0, 1, 1.0
    while done < queued:
        literal, done = uint64(queue[done]), done + 1
        if values[literal] == FALSE:
            return 0.0
        if values[literal] == TRUE:
            continue
        factor *= guide.shares[literal >> ONE]
        for own in (literal, literal ^ ONE):
            for occurrence in range(*occurrence_span(index, own)):
                free, last, own_fails, others_fail = 0, own, 1.0, 1.0
                for position in range(*clause_span(index, index.occurrences[occurrence])):
                    member = uint64(index.literals[position])
                    if values[member] == TRUE:
                        break
                    if member == own:
                        own_fails = guide.failing[position]
                    elif values[member] == FREE:
                        free, last = free + 1, member
                        others_fail *= guide.failing[position]
                else:
                    factor *= (1 - others_fail * (own != literal)) / (1 - others_fail * own_fails)
                    queue[queued] = last
                    queued += (free == 1) & (own != literal)
        if factor == 0:
            return 0.0
        values[literal], values[literal ^ ONE] = TRUE, FALSE
    return factor


@inline
def _threshold(swarm: Swarm, count: int, room: int) -> float:
    """The weight below which a particle is kept only by chance, so that they all fit."""
    threshold = 1 / room
    for _ in range(8):
        heavy, light = 0, 0.0
        for slot in swarm.slots[:count]:
            heavy += swarm.weights[slot] >= threshold
            light += swarm.weights[slot] * (swarm.weights[slot] < threshold)
        threshold = light / max(room - heavy, 1)
    return threshold


@kernel
def _run(index: Index, guide: Guide, swarm: Swarm, seed: int, growth: np.ndarray) -> int:
    values, weights, slots = swarm.values, swarm.weights, swarm.slots
    count, room, counter = 1, len(slots) // 2, scramble(uint64(seed))
    for depth, variable in enumerate(guide.order):
        for parent in slots[:count]:
            if values[parent, TWO * variable] == FREE:
                child, count = slots[count], count + 1
                source, copy, weights[child] = values[parent], values[child], weights[parent]
                for literal in range(len(source)):
                    copy[literal] = source[literal]
                for slot, sign in ((parent, uint64(0)), (child, ONE)):
                    literal_chosen = TWO * variable + sign
                    weights[slot] *= _assign(
                        index, guide, values[slot], swarm.queue, literal_chosen
                    )
        total, living = 0.0, 0
        for slot in slots[:count]:
            total, living = total + weights[slot], living + (weights[slot] > 0)
        if not 0 < total < np.inf:
            return depth
        growth[depth] = np.log(total)
        for slot in slots[:count]:
            weights[slot] /= total

        threshold = _threshold(swarm, count, room) if living > room else 0.0
        counter, bits, _ = draw(counter)
        until_next, kept = unit(bits) * threshold, 0
        for place, slot in enumerate(slots[:count]):
            if weights[slot] < threshold:
                until_next -= weights[slot]
                weights[slot] = threshold * (until_next < 0)
                until_next += weights[slot]
            if weights[slot] > 0 and kept < room:
                slots[place], slots[kept] = slots[kept], slot
                kept += 1
        count = kept
    return len(growth)
