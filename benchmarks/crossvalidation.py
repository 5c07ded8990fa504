"""Ten-fold cross-validation of 500 instances x 500 runs on one core, beside NGBoost and DistNet."""

import functools
import os
import sys

import numpy as np
import pandas as pd
from common import measure, show
from peer_models import DistNet, NGBoost

from runcast.models.crossvalidation import cross_validate
from runcast.models.dataset import Dataset
from runcast.models.metrics import score_predictions
from runcast.models.training import DefaultLearner
from runcast.rtd.samples import Samples

INSTANCES, RUNS, FEATURES = 500, 500, 43
LEARNERS = {
    "default": DefaultLearner,
    "DistNet": functools.partial(DistNet, condense=False),
    "DistNet, condensed runs": DistNet,
    "NGBoost, condensed runs": NGBoost,
}


def simulate() -> Dataset:
    random = np.random.RandomState(1)
    x = random.normal(size=(INSTANCES, FEATURES))
    scales = np.exp(10 + x[:, 0] + 0.4 * np.abs(x[:, 1]) + 0.3 * random.normal(size=INSTANCES))
    times = scales[:, None] * (0.02 + random.exponential(size=(INSTANCES, RUNS)))
    cutoff, features = np.quantile(times, 0.9), pd.DataFrame(x).add_prefix("x")
    groups = {str(first): list(features)[first : first + 9] for first in range(0, FEATURES, 9)}
    samples = Samples.of_rows(np.minimum(times, cutoff), times < cutoff)
    return Dataset(features, samples, np.arange(INSTANCES), groups)


def evaluate(name: str) -> None:
    data = simulate()
    tables = cross_validate(data, {name: LEARNERS[name](data)}, (1, 10, 20, 30, 40), 10, seed=1)
    print(score_predictions(*tables, seed=1).log_likelihood[0])


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    costs = {name: measure([sys.executable, __file__, name]) for name in LEARNERS}
    rows = [
        (name, cost.cpu_seconds, cost.peak_mb, float(cost.output.split()[-1]))
        for name, cost in costs.items()
    ]
    show(str(__doc__), pd.DataFrame(rows, columns=["model", "seconds", "MB", "log-likelihood"]))


if __name__ == "__main__":
    evaluate(sys.argv[1]) if sys.argv[1:] else main()
