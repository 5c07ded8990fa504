"""A few cheap measures of size and balance, for sets whose formulas differ in those."""

import numpy as np

from runcast.sat.features.propagation import simplified
from runcast.sat.formula import Formula

SETTINGS = {"version": 1}  # saved with a model; raise it when a definition changes


def size_features(formula: Formula) -> dict[str, float]:
    """The first two are of the formula as written, the others of what unit propagation leaves."""
    index = simplified(formula).index
    lengths, variables, clauses = index.lengths, max(index.variables, 1), max(index.clauses, 1)
    positive, negative = np.diff(index.occurrence_start).astype(float).reshape(-1, 2).T
    degrees = positive + negative
    literals = max(degrees.sum(), 1)
    return {
        "variables": formula.variables,
        "clauses": formula.clauses,
        "active-share": index.variables / max(formula.variables, 1),
        "ratio": index.clauses / variables,
        "clause-length": lengths.sum() / clauses,
        "binary-share": np.sum(lengths == 2) / clauses,
        # Above 1, a random formula would be expected to have no model.
        "constrainedness": -np.log2(1 - 0.5 ** np.arange(1.0, 65))
        @ np.bincount(lengths.clip(max=64), minlength=65)[1:]
        / variables,
        "degree-variation": np.sum(degrees**2) * variables / literals**2,
        "sign-imbalance": np.sum((positive - negative) ** 2 / degrees) / literals,
    }
