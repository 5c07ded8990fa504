"""What is not known of an instance's `location` and `log_rate`, before and after its runs.

The location is logistic. Given it, the rate is gamma, which is conjugate to censored runs and has
its long tail on the side of the hard instances. So only the location is summed over, on a lattice,
and with runs binned on the same lattice the cost does not depend on how many there are.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import toeplitz
from scipy.sparse import coo_array
from scipy.special import digamma, gammaincinv, gammaln, logit

from runcast.rtd.samples import GOLDEN, Samples
from runcast.rtd.shape import LARGEST_LOG_HAZARD, Shape, integrate_slopes

MOST_BINS = 320
BINS_PER_SPREAD = 5
MARGIN = 2.5  # of the lattice beyond the runs, in spreads


class Prior(NamedTuple):
    """One entry per instance."""

    location: np.ndarray
    log_rate: np.ndarray  # of the mean rate, at that location
    log_scale: np.ndarray  # of the logistic
    log_order: np.ndarray  # of the gamma, whose relative variance is 1 / order
    coupling: np.ndarray  # the change of log_rate with the location

    def draws(self, count: int) -> list[np.ndarray]:
        """Instances x draws of each parameter, spread evenly so that few give steady quantiles."""
        first, second = _even_shares(count)
        offset = np.exp(self.log_scale)[:, None] * logit(first)
        order = np.exp(self.log_order)[:, None]
        log_rate = self.log_rate[:, None] + self.coupling[:, None] * offset
        return [
            self.location[:, None] + offset,
            log_rate + _log_gamma(order, second) - np.log(order),
        ]


def _even_shares(count: int) -> tuple[np.ndarray, np.ndarray]:
    steps = np.arange(count) + 0.5
    return steps / count, steps[np.argsort(np.argsort(steps * GOLDEN % 1))] / count


def _log_gamma(order: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(gammaincinv(order, shares), 1e-100))


def crude_levels(samples: Samples) -> np.ndarray:
    """The log of each instance's mean time, were it exponential."""
    return np.log(samples.total(samples.times) / np.maximum(samples.solved_runs, 0.3))


def typical_spread(samples: Samples) -> float:
    """The deviation of the log of the time within an instance; 1 if no instance shows it."""
    logs = np.log(samples.times)
    centred = logs - samples.solved_mean(logs)[samples.owner]
    variances = samples.solved_mean(centred**2)[samples.solved_runs > 1]
    counts = samples.solved_runs[samples.solved_runs > 1]
    return max(float(np.sqrt((variances @ counts + 1) / (np.sum(counts - 1) + 1))), 0.02)


def _cells(samples: Samples, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lattice point below each run, and the share of it that goes to the point above.

    A cutoff is shared between two points as well. So the solved runs of its cell have to stand for
    the whole cell, or the hazard would seem to drop just there.
    """
    below, share = np.divmod(places, 1)
    kind, stopped = 2 * samples.owner + samples.short, ~samples.solved & ~samples.failed
    cutoffs = np.full(2 * samples.size, -1.0)
    np.maximum.at(cutoffs, kind[stopped], places[stopped])
    reach = cutoffs[kind] - below
    return below, share / np.where(samples.solved & (share < reach) & (reach < 1), reach, 1)


@dataclass(frozen=True, eq=False)
class Binned:
    """Runs on a lattice of log times, which is also that of the locations."""

    lattice: np.ndarray
    solved: np.ndarray  # instances x lattice
    ended: np.ndarray  # solved or not

    @classmethod
    def of(cls, samples: Samples, spread: float, reach: ArrayLike = (), fine: bool = False) -> Self:
        """The lattice covers the runs, and any log times in `reach`."""
        samples = samples.unrounded()  # or a flexible shape would fit the ticks of the clock
        logs = np.log(samples.times)
        covered = np.r_[logs.min(), logs.max(), reach]
        low, high = covered.min() - MARGIN * spread, covered.max() + MARGIN * spread
        size = MOST_BINS if fine else min(int((high - low) / spread * BINS_PER_SPREAD), MOST_BINS)
        lattice, step = np.linspace(low, high, size, retstep=True)
        below, share = _cells(samples, (logs - low) / step)

        def counts(weights: np.ndarray) -> np.ndarray:
            parts = np.r_[weights * (1 - share), weights * share]
            places = np.tile(samples.owner, 2), np.r_[below, below + 1].astype(int)
            return coo_array((parts, places), (samples.size, size)).toarray()

        return cls(lattice, counts(samples.solved), counts(np.ones(len(logs))))

    def take(self, instances: np.ndarray | slice) -> Binned:
        return Binned(self.lattice, self.solved[instances], self.ended[instances])

    @property
    def step(self) -> float:
        return float(self.lattice[1] - self.lattice[0])

    @property
    def differences(self) -> np.ndarray:
        """Every value of a log time less a location."""
        return np.arange(1 - len(self.lattice), len(self.lattice)) * self.step


def _by_time_and_location(by_difference: np.ndarray) -> np.ndarray:
    middle = len(by_difference) // 2
    return toeplitz(by_difference[middle:], by_difference[middle::-1])


def _by_difference(by_time_and_location: np.ndarray) -> np.ndarray:
    """The sum of each diagonal. Reading padded rows one short lines the diagonals up."""
    size = len(by_time_and_location)
    padded = np.zeros((size, 2 * size))
    padded[:, :size] = by_time_and_location[:, ::-1]
    return padded.ravel()[:-size].reshape(size, -1).sum(axis=0)


class Posterior:
    """Arrays are instances x locations."""

    def __init__(self, runs: Binned, shape: Shape, prior: Prior) -> None:
        self.runs, self.shape, self.prior = runs, shape, prior
        grid = runs.differences
        log_slopes = np.interp(grid, shape.knots, shape.log_slopes)
        self.slopes = np.exp(log_slopes)
        curve = integrate_slopes(grid, self.slopes).clip(-1e4, LARGEST_LOG_HAZARD)
        self.hazards = np.exp(np.maximum(curve, -LARGEST_LOG_HAZARD))

        self.events = events = runs.solved.sum(axis=1, keepdims=True)
        self.order = order = np.exp(prior.log_order)[:, None]
        self.offsets = runs.lattice - prior.location[:, None]
        log_rates = (prior.log_rate - prior.log_order)[:, None]
        log_rates = (log_rates + prior.coupling[:, None] * self.offsets).clip(-300, 300)
        self.rates = np.exp(log_rates)  # the gamma's scale, before the runs
        self.exposure = 1 + self.rates * (runs.ended @ _by_time_and_location(self.hazards))
        self.log_exposure = np.log(self.exposure)
        # Where the hazard is capped it has stopped growing, so no run can end there.
        log_density = np.where(curve < LARGEST_LOG_HAZARD, curve + log_slopes, -1e4)
        joint = self._log_prior() + runs.solved @ _by_time_and_location(log_density)
        joint += events * log_rates - (order + events) * self.log_exposure
        # The first cell stands for all earlier locations, whose runs would end before any seen.
        joint[:, 0] = -np.inf
        peak = joint.max(axis=1, keepdims=True)
        weights = np.exp(np.maximum(joint - peak, -60))
        total = weights.sum(axis=1, keepdims=True)
        self.weights = weights / total
        self.log_evidence = (peak + np.log(total) + gammaln(order + events) - gammaln(order))[:, 0]

    def _log_prior(self) -> np.ndarray:
        """The logistic's mass between the edges of each cell. The outer cells take its tails."""
        scale = np.exp(self.prior.log_scale)[:, None]
        self.scale, self.width = scale, self.runs.step / scale
        self.edges = (self.offsets[:, :-1] + self.runs.step / 2) / scale
        log_below = np.minimum(self.edges, 0) - np.log1p(np.exp(-np.abs(self.edges).clip(max=60)))
        self.below = np.exp(log_below.clip(-60))
        log_mass = np.zeros_like(self.offsets)
        log_mass[:, :-1] = log_below
        log_mass[:, 1:] += log_below - self.edges
        log_mass[:, 1:-1] += np.log(-np.expm1(-self.width))
        return log_mass

    def gradients(self) -> tuple[np.ndarray, Prior]:
        """Of the log evidence: in total by the shape's log slopes, and each by its own prior."""
        weights, order, events = self.weights, self.order, self.events
        ratio = (order + events) / self.exposure
        by_rate = weights * (ratio - order)
        log_rate = by_rate.sum(axis=1)
        by_edge = weights[:, :-1] * (1 - self.below) - weights[:, 1:] * self.below
        inner = weights[:, 1:-1].sum(axis=1)
        by_order = (digamma(order + events) - digamma(order))[:, 0]
        by_prior = Prior(
            location=-by_edge.sum(axis=1) / self.scale[:, 0] - self.prior.coupling * log_rate,
            log_rate=log_rate,
            log_scale=-np.vecdot(by_edge, self.edges)
            - inner * (self.width / np.expm1(self.width.clip(max=300)))[:, 0],
            log_order=order[:, 0] * (by_order - np.vecdot(weights, self.log_exposure)) - log_rate,
            coupling=np.vecdot(by_rate, self.offsets),
        )
        seen = self.events_by_difference()
        expected = self.hazards * _by_difference(self.runs.ended.T @ (weights * ratio * self.rates))
        basis, curve = self.shape_derivatives()
        return seen @ basis + (seen - expected) @ curve, by_prior

    def events_by_difference(self) -> np.ndarray:
        return _by_difference(self.runs.solved.T @ self.weights)

    def shape_derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        """Of ln G' and of G at each difference, by each log slope."""
        grid, knots = self.runs.differences, self.shape.knots
        places = np.interp(grid, knots, np.arange(len(knots)))
        basis = np.maximum(1 - np.abs(places[:, None] - np.arange(len(knots))), 0)
        return basis, integrate_slopes(grid, basis * self.slopes[:, None])

    def draws(self, count: int) -> list[np.ndarray]:
        first, second = _even_shares(count)
        cells = np.array([np.searchsorted(row, first) for row in self.weights.cumsum(axis=1)])
        log_scale = np.take_along_axis(np.log(self.rates) - self.log_exposure, cells, axis=1)
        return [self.runs.lattice[cells], log_scale + _log_gamma(self.order + self.events, second)]
