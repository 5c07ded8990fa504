"""Trains an ensemble, weighing each part by its forecasts for rows that it has not seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls
from sklearn import config_context
from sklearn.ensemble import ExtraTreesRegressor

from runcast.models.ensemble import Ensemble
from runcast.models.linear import ridge, sparse
from runcast.models.trees import Trees

FEWEST_ROWS, FEWEST_ROWS_FOR_TREES = 5, 40
TREES, LEAST_LEAF, MOST_DEPTH = 100, 2, 14


class Stacked(NamedTuple):
    ensemble: Ensemble
    held_out: np.ndarray
    disagreement: np.ndarray


def stack(
    inputs: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    groups: Sequence[np.ndarray],
    with_trees: bool = True,
    with_sparse: bool = True,
) -> Stacked:
    """`groups` are masks of columns."""
    weights = weights / weights.mean()
    mean, centre = np.average(target, weights=weights), weights @ inputs / len(weights)
    slopes, held_out = _linear_blend(inputs - centre, target - mean, weights, groups, with_sparse)
    intercept, held_out = float(mean - centre @ slopes), mean + held_out
    if not (with_trees and inputs.size and len(target) >= FEWEST_ROWS_FOR_TREES):
        return Stacked(Ensemble(intercept, slopes, 0.0, None), held_out, np.zeros(len(target)))

    extended, errors = np.column_stack([inputs, held_out]), target - held_out
    trees, unseen = _grow(extended, errors, weights)
    each = trees.each(extended)
    correction = each.mean(axis=1, where=unseen)
    gain = weights @ (correction * errors) / max(weights @ correction**2, 1e-12)
    share = float(np.clip(gain, 0, 1.2))
    ensemble = Ensemble(intercept, slopes, share, trees)
    return Stacked(ensemble, held_out + share * correction, each.std(axis=1, where=unseen))


def _linear_blend(
    inputs: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    groups: Sequence[np.ndarray],
    with_sparse: bool,
) -> tuple[np.ndarray, np.ndarray]:
    if len(target) < FEWEST_ROWS or not inputs.size:
        return np.zeros(inputs.shape[1]), np.zeros(len(target))
    # Many weak features drown a few strong ones, so each group may also stand alone.
    fits = [ridge(inputs * mask, target, weights) for mask in groups if 0 < mask.mean() < 1]
    fits += [fit(inputs, target, weights) for fit in ([ridge, sparse] if with_sparse else [ridge])]
    slopes, held_out = (np.column_stack(part) for part in zip(*fits, strict=True))
    root = np.sqrt(weights)
    shares = nnls(held_out * root[:, None], target * root)[0]
    shares /= max(shares.sum(), 1)
    return slopes @ shares, held_out @ shares


def _grow(inputs: np.ndarray, target: np.ndarray, weights: np.ndarray) -> tuple[Trees, np.ndarray]:
    """Also a mask of the rows x trees in which the tree never saw the row."""
    # A limit on depth, unlike one on leaves, keeps the nodes in depth-first order.
    forest = ExtraTreesRegressor(
        TREES,
        max_depth=MOST_DEPTH,
        min_samples_leaf=max(LEAST_LEAF, len(target) // 500),
        max_features=0.5,
        bootstrap=True,
        random_state=0,
    )
    with config_context(skip_parameter_validation=True, assume_finite=True):  # for every tree
        forest.fit(inputs, target, weights)
    grown = [estimator.tree_ for estimator in forest.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in grown[:-1])])
    parts = [
        np.where(
            tree.children_right > 0,
            [root + tree.children_right, tree.feature, tree.threshold],
            tree.value[:, 0, 0] * np.array([[0], [0], [1]]),
        )
        for root, tree in zip(roots, grown, strict=True)
    ]
    right, feature, value = np.hstack(parts)
    drawn = [np.bincount(rows, minlength=len(target)) for rows in forest.estimators_samples_]
    unseen = np.transpose(drawn) == 0
    unseen[~unseen.any(axis=1)] = True
    return Trees(roots, right.astype(int), feature.astype(int), value.round(5)), unseen
