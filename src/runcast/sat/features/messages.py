"""Survey and belief propagation (Braunstein, Mézard and Zecchina 2005).

Each clause sends each of its variables a message eta: the chance that it needs that variable. For
a variable in a clause, let S be the product of (1 - eta) over its other clauses of the same sign,
and O that over the opposite sign. With U = (1 - rho O) S, the variable fails the clause with chance
U / (U + O). rho = 1 is survey propagation, and rho = 0 belief propagation.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from runcast.jit import inline, kernel
from runcast.rng import draw, unit
from runcast.sat.features.propagation import simplified
from runcast.sat.formula import ONE, Formula, Index, clause_span, with_width

TOLERANCE = 1e-3
# A message of exactly 1 could not be divided out of a product again.
LEAST_UNNEEDED = 1e-9
NEGLIGIBLE, TINY = 1e-30, 1e-280  # which keep products clear of slow, subnormal numbers


class Variant(NamedTuple):
    rho: float
    damping: float
    max_sweeps: int


VARIANTS = {
    "sp": Variant(rho=1.0, damping=0.0, max_sweeps=100),
    # For small formulas, on which surveys often die out and beliefs never settle.
    "mixed": Variant(rho=0.9, damping=0.0, max_sweeps=30),
    "bp": Variant(rho=0.0, damping=0.3, max_sweeps=30),
}
# Saved with a model. Raise the version when a definition changes.
SETTINGS = {"version": 1, "tolerance": TOLERANCE} | {name: list(v) for name, v in VARIANTS.items()}


class Messages(NamedTuple):
    """The first three are by position in `Index.literals`."""

    unneeded: np.ndarray  # 1 - eta
    failing: np.ndarray  # U / (U + O)
    norms: np.ndarray  # U + O
    product: np.ndarray  # of (1 - eta), by literal
    scratch: np.ndarray  # for one clause


def message_features(formula: Formula) -> dict[str, float]:
    index = simplified(formula).index
    return {
        f"{name}-{column}": value if index.variables else np.nan
        for name, variant in VARIANTS.items()
        for column, value in propagate(index, variant)[1].items()
    }


def propagate(index: Index, variant: Variant) -> tuple[Messages, dict[str, float]]:
    unneeded, failing, norms = np.empty((3, len(index.literals)))
    messages = Messages(
        unneeded, failing, norms, np.ones(2 * index.variables), np.ones((index.longest_clause, 3))
    )
    sweeps, change, clause_terms = _iterate(index, messages, *variant)
    positive, negative = messages.product.reshape(-1, 2).T
    total = positive + negative - variant.rho * positive * negative
    degrees = np.diff(index.occurrence_start[::2]).astype(float)
    variables = max(index.variables, 1)
    bias = np.abs(positive - negative) / total
    clause_terms += np.log(messages.norms).sum()
    return messages, {
        # The complexity for surveys, and the Bethe entropy for beliefs.
        "entropy": (clause_terms - np.sum((degrees - 1) * np.log(total))) / variables,
        "mean-message": 1 - messages.unneeded.sum() / max(len(index.literals), 1),
        "mean-bias": bias.sum() / variables,
        "frozen-share": np.sum(bias > 0.9) / variables,
        "log-sweeps": np.log(sweeps),
        "log-change": np.log(max(change, TOLERANCE)),
    }


@inline
def _weights(
    index: Index, messages: Messages, position: uint64, rho: float
) -> tuple[float, float, float]:
    """S, U and U + O, for the variable at a position of a clause."""
    literal = uint64(index.literals[position])
    same = messages.product[literal] / messages.unneeded[position]
    opposite = messages.product[literal ^ ONE]
    fails = (1 - rho * opposite) * same
    return same, fails, fails + opposite


@inline
def _multiply_afresh(index: Index, messages: Messages) -> None:
    for literal in range(len(messages.product)):
        messages.product[literal] = 1.0
    for position, literal in enumerate(index.literals):
        product = messages.product[literal] * messages.unneeded[position]
        messages.product[literal] = max(product, TINY)


@inline
def _sweep(index: Index, messages: Messages, rho: float, damping: float) -> float:
    change, scratch = 0.0, messages.scratch
    for clause in range(len(index.clause_start) - 1):
        first, end = clause_span(index, clause)
        before = after = 1.0  # that the variables on either side all fail
        for offset in range(end - first):
            same, fails, norm = _weights(index, messages, first + offset, rho)
            scratch[offset, 0], scratch[offset, 1], scratch[offset, 2] = same, fails / norm, before
            before *= max(fails / norm, NEGLIGIBLE)
        for back in range(end - first):
            offset = end - first - ONE - back
            old, new = messages.unneeded[first + offset], 1 - scratch[offset, 2] * after
            new = max(new + damping * (old - new), LEAST_UNNEEDED)
            after *= max(scratch[offset, 1], NEGLIGIBLE)
            messages.unneeded[first + offset] = new
            product = min(max(scratch[offset, 0] * new, TINY), 1.0)
            messages.product[index.literals[first + offset]] = product
            change = max(change, abs(new - old))
    return change


@kernel
def _iterate(
    index: Index, messages: Messages, rho: float, damping: float, max_sweeps: int
) -> tuple[int, float, float]:
    """Return the sweeps made, the last one's largest change, and the clauses' entropy terms."""
    sweeps, change, counter = 0, 1.0, ONE
    for position in range(len(index.literals)):
        counter, bits, _ = draw(counter)
        messages.unneeded[position] = 1 - unit(bits)
    _multiply_afresh(index, messages)
    while change > TOLERANCE and sweeps < max_sweeps:
        sweeps += 1
        if index.width == 3:
            change = _sweep(with_width(index, 3), messages, rho, damping)
        elif index.width == 5:
            change = _sweep(with_width(index, 5), messages, rho, damping)
        else:
            change = _sweep(index, messages, rho, damping)

    _multiply_afresh(index, messages)
    clause_terms = 0.0
    for clause in range(len(index.clause_start) - 1):
        all_fail = 1.0
        for position in range(*clause_span(index, clause)):
            _, fails, norm = _weights(index, messages, position, rho)
            messages.failing[position], messages.norms[position] = fails / norm, norm
            all_fail *= fails / norm
        clause_terms += np.log(max(1 - all_fail, 1e-12))
    return sweeps, change, clause_terms
