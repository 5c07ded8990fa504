"""S(t) = exp(-(t / scale)^shape)."""

import numpy as np

from runcast.rtd.families.family import LEAST_SPREAD, Family, Parameters
from runcast.rtd.samples import Samples


class Weibull(Family):
    name = "weibull"
    parameter_names = ("scale", "shape")

    def log_pdf(self, t: np.ndarray, parameters: Parameters) -> np.ndarray:
        scale, shape = parameters
        return np.log(shape / t) + shape * np.log(t / scale) - self.hazard(t, parameters)

    def hazard(self, t: np.ndarray, parameters: Parameters) -> np.ndarray:
        scale, shape = parameters
        return (t / scale) ** shape

    def time_at(self, hazard: np.ndarray, parameters: Parameters) -> np.ndarray:
        scale, shape = parameters
        return scale * hazard ** (1 / shape)

    def fit(self, samples: Samples) -> Parameters:
        """The scale has a closed form, which leaves one monotone equation for the shape."""
        logs = np.log(samples.times / samples.longest[samples.owner])
        solved_mean, shape = samples.solved_mean(logs), np.ones(samples.size)
        for _ in range(60):
            powers = np.exp(shape[samples.owner] * logs)
            total = samples.total(powers)
            mean = samples.total(powers * logs) / total
            variance = samples.total(powers * logs**2) / total - mean**2
            move = (1 / shape + solved_mean - mean) / (1 / shape + shape * variance)
            before, shape = shape, np.minimum(shape * np.exp(move.clip(-1, 1)), 1 / LEAST_SPREAD)
            if np.allclose(before, shape, rtol=1e-9, atol=0):
                break
        return samples.longest * (total / samples.solved_runs) ** (1 / shape), shape
