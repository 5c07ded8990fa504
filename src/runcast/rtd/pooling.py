"""Fits the shared shape and the instances' prior together, by the likelihood of every run."""

import functools
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.linalg import slogdet
from scipy.linalg import block_diag, solve_triangular
from scipy.optimize import minimize
from scipy.special import log_ndtr

from runcast.arrays import Matrix
from runcast.parallel import one_thread
from runcast.rtd.effects import Binned, Posterior, Prior
from runcast.rtd.shape import Shape

KNOTS = 1.5 * np.sinh(np.arange(-9, 12) / 4.5)  # in spreads; the middle has the most runs
# From knot to knot the trend of the log slope fades by this factor. So beyond the runs it is
# carried on a little way, and then the tail is a Weibull's.
PERSISTENCE = 0.85
LOG_SLOPE_DEVIATION = 1.0  # around an exponential, which matters only with one run each
TAIL_KNOTS, TAIL_DEVIATION = 6, 0.03
RIGID = 0.002
FEWEST_REPEATS = 10
TOLERANCE = 0.005  # of the log-likelihood
MOST_STEPS = 200
MOST_INSTANCES = 600  # plenty for the population's few dozen numbers


class Smoothness(NamedTuple):
    """A prior on the shape."""

    roughness: float  # by which the trend of the log slope strays from knot to knot
    memoryless: bool  # whether the tail is exponential, as that of a finite Markov chain is
    sigma: float | None = None  # of the lognormal that it strays from, if not from a Weibull

    @property
    def is_rigid(self) -> bool:
        return self.roughness == RIGID

    def centre(self, knots: np.ndarray) -> np.ndarray:
        if self.sigma is None:
            return np.zeros(len(knots))
        z = knots / self.sigma
        hazard = np.maximum(-log_ndtr(-z), 1e-300)
        return hazard - z**2 / 2 - np.log(hazard * self.sigma * np.sqrt(2 * np.pi))

    def precision(self) -> np.ndarray:
        each = np.eye(len(KNOTS))
        trends = np.diff(each, axis=0) / self.roughness
        strays = np.vstack(
            [
                trends[:1] * (1 - PERSISTENCE**2) ** 0.5,
                trends[1:] - PERSISTENCE * trends[:-1],
                each[KNOTS == 0] / LOG_SLOPE_DEVIATION,
                each[-TAIL_KNOTS:] * self.memoryless / TAIL_DEVIATION,
            ]
        )
        return strays.T @ strays


SMOOTHNESSES = [Smoothness(r, m) for m in (False, True) for r in (0.06, 0.25, RIGID)]


class Belief(NamedTuple):
    """Independent normals on the weights, with a row per input and a column per field of Prior."""

    mean: np.ndarray
    deviation: np.ndarray


@dataclass(frozen=True, eq=False)
class Population:
    """The shape, and how an instance's prior follows from its inputs, of which the first is 1."""

    shape: Shape
    weights: Matrix

    def prior(self, inputs: np.ndarray) -> Prior:
        location, log_rate, log_scale, log_order, coupling = (inputs @ self.weights).T
        return Prior(location, log_rate, log_scale.clip(-8, 3), log_order.clip(-3, 10), coupling)

    def posterior(self, runs: Binned, inputs: np.ndarray) -> Posterior:
        return Posterior(runs, self.shape, self.prior(inputs))

    @property
    def spread(self) -> float:
        return float(self.shape.knots[-1] / KNOTS[-1])

    @property
    def vector(self) -> np.ndarray:
        return np.r_[self.shape.log_slopes, self.weights.ravel()]

    def moved_to(self, vector: np.ndarray) -> Population:
        log_slopes, weights = np.split(vector, [len(KNOTS)])
        shape = Shape(self.shape.knots, log_slopes.clip(-12, 8))
        return Population(shape, weights.reshape(self.weights.shape))


def spread_over(levels: np.ndarray) -> np.ndarray:
    """The instances to pool: all, or as many as are needed, evenly from the easy to the hard."""
    count = min(len(levels), MOST_INSTANCES)
    return np.argsort(levels)[((np.arange(count) + 0.5) * len(levels) / count).astype(int)]


def intercept_belief(centre: float, scatter: float) -> Belief:
    """For instances whose log times lie around the centre by about the scatter."""
    mean = [centre, 0, np.log(0.35 * scatter), -2 * np.log(0.7 * scatter), 0]
    return Belief(np.array([mean]), np.array([[1.5, 2, 1, 1.5, 1.5]]))


@dataclass(frozen=True, eq=False)
class Pool:
    """The runs of many instances, and what is believed before they are seen."""

    runs: Binned
    inputs: np.ndarray
    belief: Belief
    smoothness: Smoothness = SMOOTHNESSES[0]

    @one_thread()
    def fit_with_best_smoothness(self, spread: float) -> tuple[Pool, Population]:
        """The evidence for each is Laplace's, with one curvature of the likelihood for all."""
        like_a_lognormal = -np.log(spread) - 0.8 * np.tanh(KNOTS / 2.5)
        start = Population(Shape(KNOTS * spread, like_a_lognormal), self.belief.mean)
        first = self.fit(start)
        curvature = self.curvature(first)
        pools = [replace(self, smoothness=smoothness) for smoothness in SMOOTHNESSES]
        candidates = [(pool, pool.fit(first, curvature)) for pool in pools]
        if self._shows_seed_noise:
            candidates.append(self._fit_as_lognormal(first))

        def cost(candidate: tuple[Pool, Population]) -> float:
            pool, found = candidate
            gained = slogdet(curvature + pool.precision)[1] - slogdet(pool.precision)[1]
            return pool._loss(found, found.vector)[0] + gained / 2

        return min(candidates, key=cost)

    def _fit_as_lognormal(self, free: Population) -> tuple[Pool, Population]:
        """Begins with the lognormal that is most like the free fit, with the location as its mu."""
        knots, weights = free.shape.knots, free.weights.copy()
        hazards = -log_ndtr(np.array([[1.0], [0.0]]))
        early, median = free.shape.log_time_at(hazards, free.prior(self.inputs)[:2])
        sigma = float(np.clip(np.median(median - early), free.spread / 3, free.spread * 3))
        weights[:, 0], weights[:, 1:] = np.linalg.lstsq(self.inputs, median)[0], 0
        weights[0, 1:4] = np.log(np.log(2)), free.weights[0, 2], max(free.weights[0, 3], 3)
        for _ in range(2):
            pool = replace(self, smoothness=Smoothness(RIGID, False, sigma))
            centre = pool.smoothness.centre(knots)
            found = pool.fit(Population(Shape(knots, centre), weights))
            steeper = np.clip(np.mean(found.shape.log_slopes - centre), -1, 1)
            sigma, weights = sigma * np.exp(-steeper), found.weights
        return pool, found

    @one_thread()
    def fit(self, start: Population, curvature: np.ndarray | None = None) -> Population:
        """The most probable population."""
        # In these coordinates a step of 1 is about one standard error, however many the runs.
        stretch = self.errors(self._rough_curvature(start) if curvature is None else curvature)

        def loss(steps: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = self._loss(start, start.vector + stretch @ steps)
            return value, gradient @ stretch

        size = max(abs(start.posterior(self.runs, self.inputs).log_evidence.sum()), 1)
        options = {"maxcor": 50, "maxiter": MOST_STEPS, "ftol": TOLERANCE / size}
        found = minimize(loss, np.zeros(len(stretch)), jac=True, method="L-BFGS-B", options=options)
        return start.moved_to(start.vector + stretch @ found.x)

    def errors(self, curvature: np.ndarray) -> np.ndarray:
        """The matrix that turns independent standard normals into errors of the vector."""
        root = np.linalg.cholesky(curvature + self.precision)
        return solve_triangular(root, np.eye(len(root)), lower=True).T

    @one_thread()
    def curvature(self, population: Population) -> np.ndarray:
        """Of the negative log-likelihood, by differences, and flat where it is not convex."""
        stretch = self.errors(self._rough_curvature(population))
        moves = 1e-4 * np.vstack([np.zeros(len(stretch)), stretch.T])
        moved = (population.moved_to(population.vector + move) for move in moves)
        gradients = np.array([self._log_likelihood(one)[1] for one in moved]) @ stretch
        changes = (gradients[0] - gradients[1:]) / 1e-4
        values, vectors = np.linalg.eigh((changes + changes.T) / 2)
        directions = np.linalg.solve(stretch.T, vectors)
        return (directions * np.maximum(values, 0)) @ directions.T

    @functools.cached_property
    def precision(self) -> np.ndarray:
        on_weights = np.diag(self.belief.deviation.ravel() ** -2.0)
        return block_diag(self.smoothness.precision(), on_weights)

    @functools.cached_property
    def _shows_seed_noise(self) -> bool:
        repeats = self.runs.ended.sum(axis=1) - 1
        return bool(repeats[self.runs.solved.any(axis=1)].sum() >= FEWEST_REPEATS)

    def _log_likelihood(self, population: Population) -> tuple[float, np.ndarray]:
        posterior = population.posterior(self.runs, self.inputs)
        by_shape, by_prior = posterior.gradients()
        gradient = np.r_[by_shape, (self.inputs.T @ np.transpose(by_prior)).ravel()]
        return posterior.log_evidence.sum(), gradient

    def _loss(self, like: Population, vector: np.ndarray) -> tuple[float, np.ndarray]:
        """The negative log posterior, and its gradient."""
        value, gradient = self._log_likelihood(like.moved_to(vector))
        offset = vector - np.r_[self.smoothness.centre(like.shape.knots), self.belief.mean.ravel()]
        pull = self.precision @ offset
        if not self._shows_seed_noise:
            # Single runs cannot tell seeds from instances, so all that an exponential leaves
            # unexplained is put down to the instances.
            pull[: len(KNOTS)] += np.minimum(offset[: len(KNOTS)], 0) / TAIL_DEVIATION**2
        return pull @ offset / 2 - value, pull - gradient

    def _rough_curvature(self, population: Population) -> np.ndarray:
        posterior = population.posterior(self.runs, self.inputs)
        events, (basis, curve) = posterior.events_by_difference(), posterior.shape_derivatives()
        effect = basis + curve - events @ curve / max(events.sum(), 1e-9)
        scores = np.transpose(posterior.gradients()[1])
        scores = (self.inputs[:, :, None] * scores[:, None]).reshape(len(scores), -1)
        return block_diag((effect.T * events) @ effect / 3, scores.T @ scores)
