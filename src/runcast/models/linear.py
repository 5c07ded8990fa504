"""Weighted linear regressions of a centred target, each with forecasts for rows it has not seen."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import enet_path

RIDGE_PENALTIES = np.logspace(-4, 3, 22)  # per row
SPARSE_PENALTIES = np.logspace(0, -2.5, 16)  # of the least that selects nothing
INNER_FOLDS = 10


class LinearFit(NamedTuple):
    slopes: np.ndarray
    held_out: np.ndarray


def ridge(inputs: np.ndarray, target: np.ndarray, weights: np.ndarray) -> LinearFit:
    """With the penalty of least leave-one-out error."""
    root = np.sqrt(weights)
    u, s, vt = np.linalg.svd(inputs * root[:, None], full_matrices=False)
    projected = u.T @ (root * target)
    gain = s / (s**2 + len(target) * RIDGE_PENALTIES[:, None])
    leverage = weights / weights.sum() + (gain * s) @ (u**2).T
    errors = (root * target - (gain * s * projected) @ u.T) / np.maximum(1 - leverage, 1e-9)
    best = np.argmin(np.sum(errors**2, axis=1))
    return LinearFit(vt.T @ (gain[best] * projected), target - errors[best] / root)


def sparse(inputs: np.ndarray, target: np.ndarray, weights: np.ndarray) -> LinearFit:
    """An elastic net, which finds a few strong features among many weak ones."""
    root = np.sqrt(weights)
    design, response = inputs * root[:, None], target * root
    size = max(response.std(), 1e-12)
    penalties = SPARSE_PENALTIES * max(np.abs(response @ design).max() / size / len(root), 1e-9)

    def path(rows: np.ndarray) -> np.ndarray:
        kept = np.asfortranarray(design[rows])
        response_kept = response[rows] / size
        known = {"precompute": kept.T @ kept, "Xy": response_kept @ kept, "check_input": False}
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            found = enet_path(
                kept, response_kept, l1_ratio=0.9, alphas=penalties, tol=1e-3, max_iter=200, **known
            )
        return found[1] * size

    fold_of = np.arange(len(target)) % INNER_FOLDS
    held_out = np.zeros((len(target), len(penalties)))
    for fold in np.unique(fold_of):
        held_out[fold_of == fold] = inputs[fold_of == fold] @ path(fold_of != fold)
    best = np.argmin(weights @ (held_out - target[:, None]) ** 2)
    return LinearFit(path(fold_of >= 0)[:, best], held_out[:, best])
