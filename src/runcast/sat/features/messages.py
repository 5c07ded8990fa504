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
from runcast.sat.features.propagation import simplified
from runcast.sat.formula import ONE, Formula, Index, clause_span
from runcast.seeds import stream

TOLERANCE = 1e-3
# A message of exactly 1 could not be divided out of a product again.
LARGEST_MESSAGE, TINY = 1 - 1e-9, 1e-280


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
    eta: np.ndarray  # by position in `Index.literals`
    product: np.ndarray  # of (1 - eta), by literal
    failing: np.ndarray  # scratch for one clause


def message_features(formula: Formula) -> dict[str, float]:
    index = simplified(formula).index
    return {
        f"{name}-{column}": value if index.variables else np.nan
        for name, variant in VARIANTS.items()
        for column, value in propagate(index, variant)[1].items()
    }


def propagate(index: Index, variant: Variant) -> tuple[Messages, dict[str, float]]:
    eta = stream("messages").uniform(0, 1, len(index.literals))
    messages = Messages(eta, np.ones(2 * index.variables), np.ones(index.longest_clause))
    sweeps, change, clause_terms = _iterate(index, messages, *variant)
    positive, negative = messages.product.reshape(-1, 2).T
    total = positive + negative - variant.rho * positive * negative
    degrees = np.diff(index.occurrence_start[::2]).astype(float)
    variables = max(index.variables, 1)
    bias = np.abs(positive - negative) / total
    return messages, {
        # The complexity for surveys, and the Bethe entropy for beliefs.
        "entropy": (clause_terms - (degrees - 1) @ np.log(total)) / variables,
        "mean-message": eta.sum() / max(len(eta), 1),
        "mean-bias": bias.sum() / variables,
        "frozen-share": np.sum(bias > 0.9) / variables,
        "log-sweeps": np.log(sweeps),
        "log-change": np.log(max(change, TOLERANCE)),
    }


@inline
def _weights(index: Index, messages: Messages, position: uint64, rho: float) -> tuple[float, float]:
    """U and U + O, for the variable at a position of a clause."""
    literal = uint64(index.literals[position])
    opposite = messages.product[literal ^ ONE]
    fails = (1 - rho * opposite) * messages.product[literal] / (1 - messages.eta[position])
    return fails, fails + opposite


@inline
def _multiply_afresh(index: Index, messages: Messages) -> None:
    for literal in range(len(messages.product)):
        messages.product[literal] = 1.0
    for position, literal in enumerate(index.literals):
        factor = 1 - messages.eta[position]
        messages.product[literal] = max(messages.product[literal] * factor, TINY)


@kernel
def _iterate(
    index: Index, messages: Messages, rho: float, damping: float, max_sweeps: int
) -> tuple[int, float, float]:
    """Return the sweeps made, the last one's largest change, and the clauses' entropy terms."""
    sweeps, change = 0, 1.0
    _multiply_afresh(index, messages)
    while change > TOLERANCE and sweeps < max_sweeps:
        sweeps, change = sweeps + 1, 0.0
        for clause in range(len(index.clause_start) - 1):
            first, end = clause_span(index, clause)
            before = 1.0
            for position in range(first, end):
                fails, total = _weights(index, messages, position, rho)
                messages.failing[position - first] = max(fails / total, 1e-30)
                before *= messages.failing[position - first]
            for position in range(first, end):
                old, literal = messages.eta[position], index.literals[position]
                new = min(before / messages.failing[position - first], LARGEST_MESSAGE)
                new += damping * (old - new)
                messages.eta[position] = new
                product = messages.product[literal] * (1 - new) / (1 - old)
                messages.product[literal] = min(max(product, TINY), 1.0)
                change = max(change, abs(new - old))

    _multiply_afresh(index, messages)
    clause_terms = 0.0
    for clause in range(len(index.clause_start) - 1):
        all_fail = 1.0
        for position in range(*clause_span(index, clause)):
            fails, total = _weights(index, messages, position, rho)
            all_fail *= fails / total
            clause_terms += np.log(total)
        clause_terms += np.log(max(1 - all_fail, 1e-12))
    return sweeps, change, clause_terms
