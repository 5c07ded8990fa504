"""The paper's curve models. In a name, P or N is the sign of B; both shapes fall.

LGM  A + B / (1 + exp(C ln t + D))
DCM  A + B exp(C t^D)
ELM  A + B exp(C ln(t + D))
GPM  A + B exp(C exp(D t))
ANN  one input, ln t; six tanh units; one linear output
"""

import numpy as np
from scipy.special import expit

LOGISTIC, DECAY, EXP_LINEAR, GOMPERTZ, NETWORK = range(5)
# Each model's form, and the sign of B.
MODELS = {
    "LGMP": (LOGISTIC, 1),
    "LGMN": (LOGISTIC, -1),
    "DCMP": (DECAY, 1),
    "DCMN": (DECAY, -1),
    "ELMP": (EXP_LINEAR, 1),
    "ELMN": (EXP_LINEAR, -1),
    "GPMP": (GOMPERTZ, 1),
    "GPMN": (GOMPERTZ, -1),
    "ANN": (NETWORK, 0),
}
FORMULAS = [name for name in MODELS if name != "ANN"]
UNITS = 6
WEIGHTS = 3 * UNITS + 1  # of the network: each unit's slope, bias and output, then the last bias
SUCCESS = 4.0  # the paper's limit on Φ


def evaluate(model: str, parameters: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The parameters are along the last axis; the other axes broadcast with the times."""
    form = MODELS[model][0]
    if form == NETWORK:
        slopes, biases, outputs = (parameters[..., k:-1:3] for k in range(3))
        units = np.tanh(slopes * np.log(times)[..., None] + biases)
        return parameters[..., -1] + (outputs * units).sum(axis=-1)
    a, b, c, d = np.moveaxis(parameters, -1, 0)
    with np.errstate(over="ignore"):
        if form == LOGISTIC:
            return a + b * expit(-(c * np.log(times) + d))
        if form == EXP_LINEAR:
            return a + b * np.maximum(times + d, 1e-12) ** c
        return a + b * np.exp(-np.exp(np.log(-c) + d * (np.log(times) if form == DECAY else times)))
