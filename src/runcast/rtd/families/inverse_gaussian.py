"""f(t) = sqrt(shape / (2 pi t^3)) exp(-shape (t - mean)^2 / (2 mean^2 t)): a first-passage time."""

import numpy as np
from scipy.special import erfcx
lazy from scipy.optimize.elementwise import find_root

from runcast.rtd.families.family import LEAST_SPREAD, Family, Parameters
from runcast.rtd.newton import maximise
from runcast.rtd.samples import Samples

# Under heavy censoring the likelihood can rise for ever with the mean.
MEAN_LIMIT_OVER_LONGEST_RUN = 1e4


class InverseGaussian(Family):
    name = "inverse_gaussian"
    parameter_names = ("mean", "shape")

    def log_pdf(self, t: np.ndarray, parameters: Parameters) -> np.ndarray:
        mean, shape = parameters
        return (np.log(shape / (2 * np.pi)) - 3 * np.log(t) - shape * (t / mean - 1) ** 2 / t) / 2

    def hazard(self, t: np.ndarray, parameters: Parameters) -> np.ndarray:
        mean, shape = parameters
        root = np.sqrt(shape / (2 * np.maximum(t, 1e-200)))
        lag, lead = root * (t / mean - 1), root * (t / mean + 1)
        # F before the mean and S after it share this form, which neither overflows nor cancels.
        both = (erfcx(np.abs(lag)) + np.where(lag < 0, 1, -1) * erfcx(lead)) / 2
        log_tail = np.log(np.maximum(both, 1e-300)) - lag**2
        return np.where(lag < 0, -np.log1p(-np.exp(np.minimum(log_tail, -1e-16))), -log_tail)

    def time_at(self, hazard: np.ndarray, parameters: Parameters) -> np.ndarray:
        def miss(log_t: np.ndarray, target: np.ndarray, ratio: np.ndarray) -> np.ndarray:
            reached = self.hazard(np.exp(log_t), (np.ones(()), ratio))
            return np.log(np.maximum(reached, 1e-300) / target)

        mean, shape = parameters
        ratio, target = shape / mean, np.clip(hazard, 1e-290, 1e4)
        # Both tails lie below exp(-ratio (t - 1)^2 / 2t), which brackets the root.
        reach = np.arccosh(1 + (target + 2 - np.log(np.minimum(target, 1))) / ratio)
        log_t = find_root(
            miss, (-reach, reach), args=(target, ratio), tolerances={"xatol": 1e-12}
        ).x
        return np.select([hazard == 0, np.isinf(hazard)], [0.0, np.inf], mean * np.exp(log_t))

    def fit(self, samples: Samples) -> Parameters:
        unit = samples.longest
        times = samples.times / unit[samples.owner]
        average = samples.solved_mean(times)
        spread = np.maximum(samples.solved_mean(1 / times) - 1 / average, LEAST_SPREAD**2 / average)
        owner, censored_times, count = samples.censored

        def parameters(x: np.ndarray, log_shape: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return np.minimum(np.exp(x), MEAN_LIMIT_OVER_LONGEST_RUN), np.exp(log_shape)

        def log_likelihood(x: np.ndarray, log_shape: np.ndarray) -> np.ndarray:
            mean, shape = parameters(x, log_shape)
            density = log_shape - shape * (spread + (average / mean - 1) ** 2 / average)
            hazard = self.hazard(censored_times / unit[owner], (mean[owner], shape[owner]))
            return samples.solved_runs * density / 2 - np.bincount(owner, count * hazard, len(unit))

        x, log_shape = np.log(samples.total(times) / samples.solved_runs), -np.log(spread)
        if len(owner):
            x, log_shape = maximise(log_likelihood, x, log_shape)
        return [unit * parameter for parameter in parameters(x, log_shape)]
