"""A runtime distribution of any smooth shape, which a scenario's instances share.

    H(t) = exp(log_rate + G(ln t - location))

is the cumulative hazard, and ln G' is piecewise linear. `location` stretches time. `log_rate`
multiplies the hazard, just as more cores do, and so picks the part of G on which runs end: the
steep start, where they are all alike, or the flat end, where they are memoryless. A straight G is
a Weibull or an exponential; one that levels off leaves a mass that never finishes.
"""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.polynomial.legendre import leggauss

from runcast.arrays import Vector
from runcast.rtd.families.family import Form, Parameters

POINTS_PER_KNOT = 24
LARGEST_LOG_HAZARD = 200.0
STALLING_SLOPE = 0.1
FAR = 700.0  # beyond the logarithm of any time


def integrate_slopes(grid: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """G from G' along the first axis, by the trapezoid rule, with G = 0 where the grid is 0."""
    areas = ((slopes[1:] + slopes[:-1]).T * np.diff(grid) / 2).T
    totals = np.concatenate([np.zeros_like(slopes[:1]), np.cumsum(areas, axis=0)])
    return totals - totals[np.abs(grid).argmin()]


@dataclass(frozen=True, eq=False, repr=False)
class Shape(Form):
    knots: Vector  # rising, with 0 among them
    log_slopes: Vector

    name = "shared"
    parameter_names = ("location", "log_rate")
    quadrature = leggauss(4)  # as exact as the table of G, to about four digits

    @property
    def constants(self) -> dict[str, list[float]]:
        return {name: getattr(self, name).round(6).tolist() for name in ("knots", "log_slopes")}

    @classmethod
    def from_constants(cls, constants: Mapping[str, Any]) -> Self:
        return cls(np.array(constants["knots"]), np.array(constants["log_slopes"]))

    def horizon(self, cutoff: float) -> float:
        """Where a mean has to end: at the cutoff if runs that last so long hardly ever finish."""
        return cutoff if self.log_slopes[-1] < np.log(STALLING_SLOPE) else np.inf

    @functools.cached_property
    def _table(self) -> tuple[np.ndarray, np.ndarray]:
        places = np.arange((len(self.knots) - 1) * POINTS_PER_KNOT + 1) / POINTS_PER_KNOT
        grid = np.r_[-FAR, np.interp(places, np.arange(len(self.knots)), self.knots), FAR]
        slopes = np.exp(np.interp(grid, self.knots, self.log_slopes))
        return grid, integrate_slopes(grid, slopes)

    def _log_hazard(self, t: np.ndarray, parameters: Parameters) -> tuple[np.ndarray, np.ndarray]:
        location, log_rate = parameters
        elapsed = np.log(np.maximum(t, 1e-300)) - location
        return np.minimum(log_rate + np.interp(elapsed, *self._table), LARGEST_LOG_HAZARD), elapsed

    def log_pdf(self, t: np.ndarray, parameters: Parameters) -> np.ndarray:
        log_hazard, elapsed = self._log_hazard(t, parameters)
        log_slope = np.interp(elapsed, self.knots, self.log_slopes)
        return log_hazard + log_slope - np.log(t) - np.exp(log_hazard)

    def hazard(self, t: np.ndarray, parameters: Parameters) -> np.ndarray:
        return np.exp(self._log_hazard(t, parameters)[0])

    def time_at(self, hazard: np.ndarray, parameters: Parameters) -> np.ndarray:
        return np.exp(np.minimum(self.log_time_at(hazard, parameters), FAR))

    def log_time_at(self, hazard: np.ndarray, parameters: Parameters) -> np.ndarray:
        (location, log_rate), (grid, curve) = parameters, self._table
        with np.errstate(divide="ignore"):
            return location + np.interp(np.log(hazard) - log_rate, curve, grid)
