"""Message passing along a short decimation: fix the most biased variables, propagate, repeat.

On a small formula the first messages are too noisy to tell much, and their course tells more.
On a large one it adds nothing, so there the features are missing and cost nothing.
"""

import numpy as np

from runcast.sat.features.messages import VARIANTS, propagate
from runcast.sat.features.propagation import simplified
from runcast.sat.formula import Formula

MOST_LITERALS = 20_000
ROUNDS, SHARE_PER_ROUND = 8, 0.05
MEASURES = ("entropy", "mean-message", "log-change")
# Saved with a model. Raise the version when a definition changes.
SETTINGS = {"version": 1, "literals": MOST_LITERALS, "rounds": ROUNDS, "share": SHARE_PER_ROUND}


def decimation_features(formula: Formula) -> dict[str, float]:
    names = [f"{half}-{measure}" for half in ("early", "late") for measure in MEASURES]
    values = _decimate(formula) if len(formula.numbers) - formula.clauses <= MOST_LITERALS else None
    named = zip([*names, "rounds"], values or [np.nan] * (len(names) + 1), strict=True)
    return {f"decimation-{name}": value for name, value in named}


def _decimate(formula: Formula) -> list[float] | None:
    left = simplified(formula)
    variables = left.variables
    course: list[list[float]] = []
    while left.variables and len(course) < ROUNDS:
        messages, measured = propagate(left.index, VARIANTS["mixed"])
        measured["entropy"] *= left.variables / variables
        course.append([measured[name] for name in MEASURES])
        positive, negative = messages.product.reshape(-1, 2).T
        bias = (negative - positive) / (negative + positive)
        chosen = np.argsort(-np.abs(bias), kind="stable")[: int(SHARE_PER_ROUND * variables) + 1]
        units = np.column_stack([np.where(bias[chosen] < 0, -1, 1) * (chosen + 1), 0 * chosen])
        numbers = np.concatenate([left.numbers, units.ravel()], dtype=np.int32)
        left = simplified(Formula(left.variables, numbers))
    if not course:
        return None
    padded = np.array(course + course[-1:] * (ROUNDS - len(course)))
    return [*padded.reshape(2, -1, len(MEASURES)).mean(axis=1).ravel(), len(course)]
