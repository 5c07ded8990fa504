"""S(t) = exp(-(t - shift) / scale), with and without the shift."""

import numpy as np

from runcast.rtd.families.family import (
    LEAST_SPREAD,
    Family,
    Parameters,
)
from runcast.rtd.samples import Samples


class Exponential(Family):
    name = "exponential"
    parameter_names = ("scale",)

    def log_pdf(self, t: np.ndarray, parameters: Parameters) -> np.ndarray:
        return -t / parameters[0] - np.log(parameters[0])

    def hazard(self, t: np.ndarray, parameters: Parameters) -> np.ndarray:
        return t / parameters[0]

    def time_at(self, hazard: np.ndarray, parameters: Parameters) -> np.ndarray:
        return hazard * parameters[0]

    def fit(self, samples: Samples) -> Parameters:
        return (samples.total(samples.times) / samples.solved_runs,)


class ShiftedExponential(Family):
    name = "shifted_exponential"
    parameter_names = ("scale", "shift")

    def log_pdf(self, t: np.ndarray, parameters: Parameters) -> np.ndarray:
        scale, shift = parameters
        return np.where(t >= shift, (shift - t) / scale - np.log(scale), -np.inf)

    def hazard(self, t: np.ndarray, parameters: Parameters) -> np.ndarray:
        scale, shift = parameters
        return np.maximum(t - shift, 0) / scale

    def time_at(self, hazard: np.ndarray, parameters: Parameters) -> np.ndarray:
        scale, shift = parameters
        return shift + hazard * scale

    def fit(self, samples: Samples) -> Parameters:
        """The likeliest shift is the fastest of N runs, less its known bias of scale / N."""
        excess = samples.times - samples.fastest[samples.owner]
        scale = samples.total(np.maximum(excess, 0)) / (samples.solved_runs - 1)
        shift = np.maximum(samples.fastest - scale / samples.total(excess >= 0), 0)
        scale = samples.total(np.maximum(samples.times - shift[samples.owner], 0))
        return np.maximum(scale / samples.solved_runs, LEAST_SPREAD * shift), shift
