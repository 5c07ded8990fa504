"""Levenberg-Marquardt fits of many curves, by weighted least squares.

A formula is linear in A and B, so those are solved for at each step (variable projection). The
search is over two numbers that mean the same in all forms: a log steepness, and a log time at
which the curve bends. It begins from the best cells of a grid that the data's times span.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from runcast.anytime.shapes import DECAY, EXP_LINEAR, LOGISTIC, NETWORK, UNITS, WEIGHTS
from runcast.jit import inline, kernel

STEEPNESSES = np.array([-1.5, -0.3, 0.9])
PLACES, STARTS = 7, 2
MOST_STEPS, MOST_NETWORK_STEPS, TOLERANCE = 60, 40, 1e-6
DECAY_RATE = 1e-6  # of the network's weights, beside a cost that begins near 1


class Points(NamedTuple):
    """Of one curve, in order of time."""

    times: np.ndarray
    logs: np.ndarray
    values: np.ndarray  # centred, and scaled so that their weighted squares sum to 1
    weights: np.ndarray  # which sum to 1


class Room(NamedTuple):
    """Rows 0 and 1 hold the present point and the one that is tried."""

    at: np.ndarray
    gradient: np.ndarray
    curvature: np.ndarray
    linear: np.ndarray  # A and B
    factor: np.ndarray
    row: np.ndarray
    costs: np.ndarray  # of the grid

    @classmethod
    def empty(cls) -> Self:
        shapes = [(2, WEIGHTS)] * 2 + [
            (2, WEIGHTS, WEIGHTS),
            (2, 2),
            (WEIGHTS, WEIGHTS),
            (WEIGHTS,),
        ]
        return cls(*map(np.zeros, [*shapes, (len(STEEPNESSES) * PLACES,)]))


@inline
def _shape(
    form: int, sign: int, points: Points, i: int, steep: float, bend: float, scale: float
) -> tuple[float, float, float]:
    """The factor of B, and its derivatives by the log steepness and by the log time of the bend."""
    if form == LOGISTIC:
        z = steep * (points.logs[i] - bend)
        f = 1 / (1 + math.exp(min(z, 600.0)))
        return f, -f * (1 - f) * z, f * (1 - f) * steep
    if form == DECAY:
        z = min(sign * steep * (points.logs[i] - bend), 6.0)
        inner = math.exp(z)
        f = math.exp(-inner)
        return f, -f * inner * z, f * inner * sign * steep
    if form == EXP_LINEAR:
        elapsed = (points.times[i] - points.times[0]) / scale
        z = -sign * steep * math.log1p(elapsed)
        f = math.exp(z)
        return f, f * z, f * sign * steep * elapsed / (1 + elapsed)
    z = min(sign * points.times[i] / scale, 30.0)
    inner = steep * math.exp(z)
    f = math.exp(-min(inner, 300.0))
    return f, -f * inner, f * inner * z


@kernel
def _linearise_formula(form: int, sign: int, points: Points, room: Room, k: int) -> float:
    """Return the cost at a point, and fill in its gradient, its curvature, and A and B."""
    room.at[k, 0] = min(max(room.at[k, 0], -9.0), 3.0 if form == EXP_LINEAR else 4.0)
    room.at[k, 1] = min(max(room.at[k, 1], points.logs[0] - 9), points.logs[-1] + 5)
    steep, bend, scale = math.exp(room.at[k, 0]), room.at[k, 1], math.exp(room.at[k, 1])
    origin = _shape(form, sign, points, len(points.logs) // 2, steep, bend, scale)[0]
    f1 = p1 = r1 = ff = fp = fr = pp = pr = rr = fy = py = ry = 0.0
    for i in range(len(points.logs)):
        f, p, r = _shape(form, sign, points, i, steep, bend, scale)
        f, w, y = f - origin, points.weights[i], points.values[i]
        wf, wp, wr = w * f, w * p, w * r
        f1, p1, r1, fy, py, ry = f1 + wf, p1 + wp, r1 + wr, fy + wf * y, py + wp * y, ry + wr * y
        ff, fp, fr = ff + wf * f, fp + wf * p, fr + wf * r
        pp, pr, rr = pp + wp * p, pr + wp * r, rr + wr * r
    ff, fp, fr = ff - f1 * f1, fp - f1 * p1, fr - f1 * r1
    # A factor that hardly varies would need an A and a B that cancel beyond all precision.
    is_usable = ff > max(1e-14 * origin * origin, 1e-200) and sign * fy > 0
    b, ff = (fy / ff, ff) if is_usable else (0.0, 1.0)
    room.linear[k, 0], room.linear[k, 1] = -b * (f1 + origin), b
    room.gradient[k, 0], room.gradient[k, 1] = b * (py - b * fp), b * (ry - b * fr)
    room.curvature[k, 0, 0] = b * b * (pp - p1 * p1 - fp * fp / ff)
    room.curvature[k, 1, 0] = b * b * (pr - p1 * r1 - fp * fr / ff)
    room.curvature[k, 1, 1] = b * b * (rr - r1 * r1 - fr * fr / ff)
    return 1 - b * fy


@kernel
def _linearise_network(points: Points, room: Room, k: int) -> float:
    at, row, gradient, curvature = room.at[k], room.row, room.gradient[k], room.curvature[k]
    cost, centre, span = 0.0, points.logs[0], max(points.logs[-1] - points.logs[0], 1e-9)
    curvature[:] = 0
    for j in range(WEIGHTS):
        cost += DECAY_RATE * at[j] ** 2
        gradient[j], curvature[j, j] = -DECAY_RATE * at[j], DECAY_RATE
    row[-1] = 1
    for i in range(len(points.logs)):
        x, error = (points.logs[i] - centre) / span, points.values[i] - at[-1]
        for j in range(0, WEIGHTS - 1, 3):
            unit = 1 - 2 / (1 + math.exp(min(2 * (at[j] * x + at[j + 1]), 100.0)))
            slope = at[j + 2] * (1 - unit * unit)
            row[j], row[j + 1], row[j + 2] = slope * x, slope, unit
            error -= at[j + 2] * unit
        cost += points.weights[i] * error * error
        for j in range(WEIGHTS):
            weighted = points.weights[i] * row[j]
            gradient[j] += weighted * error
            for m in range(WEIGHTS):
                curvature[j, m] += weighted * row[m]
    return cost


@inline
def _linearise(form: int, sign: int, points: Points, room: Room, k: int) -> float:
    if form == NETWORK:
        return _linearise_network(points, room, k)
    return _linearise_formula(form, sign, points, room, k)


@inline
def _propose(room: Room, k: int, size: int, damping: float) -> None:
    """Put the damped Gauss-Newton step from point k into the other row, by Cholesky's method."""
    factor, step = room.factor, room.row
    for i in range(size):
        for j in range(i + 1):
            total = room.curvature[k, i, j] + damping * (i == j)
            for m in range(j):
                total -= factor[i, m] * factor[j, m]
            factor[i, j] = math.sqrt(max(total, 1e-30)) if i == j else total / factor[j, j]
        total = room.gradient[k, i]
        for m in range(i):
            total -= factor[i, m] * step[m]
        step[i] = total / factor[i, i]
    for i in range(size - 1, -1, -1):
        for m in range(i + 1, size):
            step[i] -= factor[m, i] * step[m]
        step[i] /= factor[i, i]
        room.at[1 - k, i] = room.at[k, i] + step[i]


@kernel
def _descend(form: int, sign: int, points: Points, room: Room) -> tuple[float, np.int64]:
    """From row 0. Return the least cost, and the row of its point."""
    size, most = (WEIGHTS, MOST_NETWORK_STEPS) if form == NETWORK else (2, MOST_STEPS)
    k, damping = np.int64(0), 1e-3
    cost = _linearise(form, sign, points, room, k)
    for _ in range(most):
        _propose(room, k, size, damping)
        gain = cost - _linearise(form, sign, points, room, 1 - k)
        if gain > 0:
            cost, k, damping = cost - gain, 1 - k, max(damping / 8, 1e-13)
        else:
            damping *= 6
        if -1e-12 <= gain < TOLERANCE * cost + 1e-12 or damping > 1e3:
            break
    return cost, k


@inline
def _place(points: Points, room: Room, cell: int) -> None:
    """The bends lie mostly where the points do, and one lies before them all."""
    room.at[0, 0], place = STEEPNESSES[cell // PLACES], cell % PLACES
    rank = (len(points.logs) - 1) * (place - 1) // (PLACES - 2)
    room.at[0, 1] = points.logs[rank] if place else points.logs[0] - 2


@inline
def _fit_formula(form: int, sign: int, points: Points, room: Room, found: np.ndarray) -> None:
    for cell in range(len(room.costs)):
        _place(points, room, cell)
        room.costs[cell] = _linearise_formula(form, sign, points, room, np.int64(0))
    least = np.inf
    for _ in range(STARTS):
        best = 0
        for cell in range(len(room.costs)):
            best = cell if room.costs[cell] < room.costs[best] else best
        _place(points, room, best)
        room.costs[best // PLACES * PLACES : (best // PLACES + 1) * PLACES] = np.inf
        cost, k = _descend(form, sign, points, room)
        if cost < least:
            least, found[0], found[1] = cost, room.linear[k, 0], room.linear[k, 1]
            found[2], found[3] = room.at[k, 0], room.at[k, 1]


@inline
def _fit_network(points: Points, room: Room, found: np.ndarray) -> None:
    """The units begin as a staircase, each taking its share of the points and of the fall."""
    logs, count = points.logs, len(points.logs) - 1
    span = max(logs[-1] - logs[0], 1e-9)
    for unit in range(UNITS):
        first, last = count * unit // UNITS, count * (unit + 1) // UNITS
        slope = 1.5 / min(max((logs[last] - logs[first]) / span, 0.1), 0.4)
        room.at[0, 3 * unit] = slope
        room.at[0, 3 * unit + 1] = -slope * (logs[(first + last) // 2] - logs[0]) / span
        room.at[0, 3 * unit + 2] = (points.values[last] - points.values[first]) / 2
    room.at[0, -1] = (points.values[0] + points.values[-1]) / 2
    _, k = _descend(np.int64(NETWORK), np.int64(0), points, room)
    for j in range(WEIGHTS):
        found[j] = room.at[k, j]


@kernel
def fit_each(
    form: int, sign: int, every: Points, starts: np.ndarray, room: Room, found: np.ndarray
) -> None:
    """A row of `found` gets the network's weights, or A, B, the log steepness and the bend."""
    for curve in range(len(starts) - 1):
        own = slice(starts[curve], starts[curve + 1])
        points = Points(every.times[own], every.logs[own], every.values[own], every.weights[own])
        if form == NETWORK:
            _fit_network(points, room, found[curve])
        else:
            _fit_formula(form, sign, points, room, found[curve])
