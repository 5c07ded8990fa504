"""The paper's logistic curve, fitted by scipy."""

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit

from runcast.anytime.traces import Traces


def scipy_phi(traces: Traces, run: int) -> float:
    """One informed start, and an exact Jacobian."""
    own = slice(traces.starts[run], traces.starts[run + 1])
    logs, gaps = np.log(traces.times[own]), traces.gaps[own]
    root = 1 / np.sqrt(np.maximum(gaps, traces.floor))

    def errors(p: np.ndarray) -> np.ndarray:
        return root * (p[0] + p[1] * expit(-p[2] * logs - p[3]) - gaps)

    def jacobian(p: np.ndarray) -> np.ndarray:
        f = expit(-p[2] * logs - p[3])
        return (root * [f * 0 + 1, f, -p[1] * f * (1 - f) * logs, -p[1] * f * (1 - f)]).T

    first = [gaps[-1], np.ptp(gaps), 1, -np.median(logs)]
    found = least_squares(errors, first, jacobian, method="lm" if len(gaps) > 3 else "trf")
    return float(np.mean(found.fun**2))
