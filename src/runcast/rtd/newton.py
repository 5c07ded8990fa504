"""Newton's method on many independent two-parameter likelihoods at once."""

from collections.abc import Callable

import numpy as np

STEP = 1e-4
LONGEST_MOVE = 2.0


def maximise(
    objective: Callable[[np.ndarray, np.ndarray], np.ndarray], x: np.ndarray, y: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Both coordinates should be scaled so that a change of 1 is large."""
    value = objective(x, y)
    active = np.isfinite(value)
    for _ in range(100):
        dx, dy = _newton_move(objective, x, y, value)
        active &= np.hypot(dx, dy) > 1e-7
        before, pending = value, active.copy()
        for _ in range(20):
            if not pending.any():
                break
            trial = objective(x + dx, y + dy)
            better = pending & (trial > value)
            x, y = np.where(better, x + dx, x), np.where(better, y + dy, y)
            value = np.where(better, trial, value)
            pending &= ~better
            dx, dy = dx / 2, dy / 2
        active &= value - before > 1e-11
        if not active.any():
            break
    return x, y


def _newton_move(
    objective: Callable[[np.ndarray, np.ndarray], np.ndarray],
    x: np.ndarray,
    y: np.ndarray,
    value: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    east, west = objective(x + STEP, y), objective(x - STEP, y)
    north, south = objective(x, y + STEP), objective(x, y - STEP)
    diagonal = objective(x + STEP, y + STEP) + objective(x - STEP, y - STEP)
    gx, gy = (east - west) / (2 * STEP), (north - south) / (2 * STEP)
    xx, yy = (2 * value - east - west) / STEP**2, (2 * value - north - south) / STEP**2
    xy = ((2 * value - diagonal) / STEP**2 - xx - yy) / 2
    # Where the surface is not concave, lift the curvature until it is.
    lowest = (xx + yy) / 2 - np.hypot((xx - yy) / 2, xy)
    lift = np.maximum(-2 * lowest, 0) + 1e-9
    xx, yy = xx + lift, yy + lift
    determinant = xx * yy - xy**2
    dx, dy = (yy * gx - xy * gy) / determinant, (xx * gy - xy * gx) / determinant
    shrink = LONGEST_MOVE / np.maximum(np.hypot(dx, dy), LONGEST_MOVE)
    return dx * shrink, dy * shrink
