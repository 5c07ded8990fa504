"""A random forest, NGBoost and DistNet, as learners that runcast can cross-validate.

Each forecasts a lognormal. All three are given censored runs in the best way that they allow, and
the two that can overfit stop early on a fifth of the training instances.
"""

import copy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import truncnorm
from sklearn.ensemble import RandomForestRegressor

from runcast.models.dataset import Dataset, Forecast
from runcast.models.scaling import Scaling
from runcast.rtd.distribution import Distribution
from runcast.rtd.families import FAMILIES

ROWS_PER_INSTANCE = 16


class Rows(NamedTuple):
    inputs: np.ndarray
    log_times: np.ndarray
    solved: np.ndarray
    weights: np.ndarray
    owner: np.ndarray

    def split(self) -> list[Rows]:
        """For training, and for stopping."""
        return [Rows(*(x[(self.owner % 5 == 0) == side] for x in self)) for side in (False, True)]


def as_rows(data: Dataset, scaling: Scaling, condense: bool) -> Rows:
    """Condensing pools neighbouring runs into weighted rows, which saves hours and costs little."""
    samples = data.samples
    runs = pd.DataFrame(
        {"owner": samples.owner, "solved": samples.solved, "log": np.log(samples.times)}
    )
    rank = runs.groupby(["owner", "solved"]).log.rank(method="first", pct=condense)
    # Finer at both ends, where neighbouring runs lie far apart.
    bins = np.ceil(ROWS_PER_INSTANCE * np.arccos(1 - 2 * rank) / np.pi) if condense else rank
    runs["bin"] = np.where(runs.solved | (not condense), bins, runs.log.round(1))
    rows = runs.groupby(["owner", "solved", "bin"]).log.agg(["mean", "size"]).reset_index()
    owner, log_times, solved, size = (
        rows[column].to_numpy() for column in ("owner", "mean", "solved", "size")
    )
    return Rows(scaling.inputs(data.features)[owner], log_times, solved, size / size.mean(), owner)


@dataclass
class Peer:
    data: Dataset
    condense: bool = True
    trained: dict[bytes, Peer] = field(default_factory=dict)  # by fold, for further readings

    def train(self, among: np.ndarray) -> Any:
        if among.tobytes() not in self.trained:
            model = self.trained[among.tobytes()] = copy.copy(self)
            data = self.data.take(among)
            model.scaling = Scaling.of(data.features)
            model.fit(as_rows(data, model.scaling, self.condense))
        return self.trained[among.tobytes()]

    def forecast(self, features: pd.DataFrame) -> Forecast:
        parameters = self.predict(self.scaling.inputs(features))
        return Forecast(Distribution(FAMILIES["lognormal"], parameters))

    def fit(self, rows: Rows) -> None:
        raise NotImplementedError

    def predict(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        raise NotImplementedError


class Forest(Peer):
    """Hutter et al. (2014): on the log runtime, with censored runs imputed by Schmee and Hahn."""

    def fit(self, rows: Rows) -> None:
        _, first = np.unique(rows.owner, return_index=True)
        logs, spread = rows.log_times, None
        for last in [False, False, True] if not rows.solved.all() else [True]:
            total = np.bincount(rows.owner, rows.weights)
            mean = np.bincount(rows.owner, rows.weights * logs) / total
            self.forest = RandomForestRegressor(
                100, max_features=0.5, min_samples_leaf=2, oob_score=True, random_state=0
            ).fit(rows.inputs[first], mean)
            centre = self.forest.oob_prediction_[rows.owner]
            hidden = 0 if spread is None else self.hidden
            spread = np.average((logs - centre) ** 2 + hidden, weights=rows.weights) ** 0.5
            if not last:
                beyond = truncnorm((rows.log_times - centre) / spread, np.inf, centre, spread)
                logs = np.where(rows.solved, rows.log_times, beyond.mean())
                self.hidden = np.where(rows.solved, 0, beyond.var())
        self.spread = spread

    def predict(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.forest.predict(inputs), np.full(len(inputs), self.spread)


class NGBoost(Peer):
    def fit(self, rows: Rows) -> None:
        from ngboost import NGBSurvival
        from ngboost.distns import LogNormal

        self.shift = rows.log_times.mean()
        training, stopping = rows.split()
        self.model = NGBSurvival(Dist=LogNormal, learning_rate=0.03, verbose=False, random_state=0)
        self.model.fit(
            training.inputs,
            np.exp(training.log_times - self.shift),
            training.solved,
            stopping.inputs,
            np.exp(stopping.log_times - self.shift),
            stopping.solved,
            sample_weight=training.weights,
            val_sample_weight=stopping.weights,
            early_stopping_rounds=20,
        )

    def predict(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        found = self.model.pred_dist(inputs, max_iter=self.model.best_val_loss_itr + 1).params
        return np.log(found["scale"]) + self.shift, found["s"]


class DistNet(Peer):
    """Eggensperger, Lindauer and Hutter (2018): two tanh layers of 16 units.

    The original drops instances with timeouts, which here would often be all. This one censors.
    """

    def fit(self, rows: Rows) -> None:
        import torch

        torch.manual_seed(0)
        torch.set_num_threads(1)
        self.shift, self.size = rows.log_times.mean(), rows.log_times.std()
        nn, width = torch.nn, rows.inputs.shape[1]
        layers = [nn.Linear(width, 16), nn.Tanh(), nn.Linear(16, 16), nn.Tanh(), nn.Linear(16, 2)]
        network = nn.Sequential(*layers)
        optimiser = torch.optim.Adam(network.parameters(), 0.005, weight_decay=1e-4)
        training, stopping = (
            [torch.tensor(x, dtype=torch.float32) for x in part[:4]] for part in rows.split()
        )

        def loss(inputs: Any, log_times: Any, solved: Any, weights: Any) -> Any:
            mu, log_sigma = network(inputs).T
            z = ((log_times - self.shift) / self.size - mu) / log_sigma.exp()
            each = solved * (z**2 / 2 + log_sigma) - (1 - solved) * torch.special.log_ndtr(-z)
            return (weights * each).sum() / weights.sum()

        least, waited = np.inf, 0
        while waited < 20:
            for batch in torch.randperm(len(training[0])).split(256):
                optimiser.zero_grad()
                loss(*(x[batch] for x in training)).backward()
                optimiser.step()
            waited += 1
            if (now := loss(*stopping).item()) < least - 1e-4:
                least, waited, self.network = now, 0, copy.deepcopy(network)

    def predict(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        import torch

        outputs = self.network(torch.tensor(inputs, dtype=torch.float32)).detach()
        mu, log_sigma = outputs.double().numpy().T
        return self.shift + self.size * mu, self.size * np.exp(log_sigma)


class Reading(Forecast):
    """A peer's distribution, with another way from it to a mean."""

    read: Any

    def summarise(self, cores: int, horizon: np.ndarray) -> np.ndarray:
        return np.outer([1, np.nan, np.nan], np.minimum(self.read(cores), horizon))


@dataclass
class ReadByMedian:
    """A peer's lognormal takes in its own error, which inflates its mean."""

    peer: Peer

    def train(self, among: np.ndarray) -> Any:
        self.model, self.among = self.peer.train(among), among
        return self

    def forecast(self, features: pd.DataFrame) -> Forecast:
        reading = Reading(self.model.forecast(features).central)
        reading.read = lambda cores: self.read(reading.central, features, cores)
        return reading

    def read(self, central: Distribution, features: pd.DataFrame, cores: int) -> np.ndarray:
        return central.ppf(0.5, cores)


@dataclass
class ForestOfLabels(ReadByMedian):
    """One forest for each core count, trained on the very labels that are scored."""

    labels: dict[int, Any]

    def read(self, central: Distribution, features: pd.DataFrame, cores: int) -> np.ndarray:
        logs = np.log(self.labels[cores].mean)
        if not (among := self.among & np.isfinite(logs)).any():
            return central.mean(cores)
        inputs = self.model.scaling.inputs
        forest = RandomForestRegressor(100, max_features=0.5, min_samples_leaf=2, random_state=0)
        forest.fit(inputs(self.peer.data.features[among]), logs[among])
        return np.exp(forest.predict(inputs(features)))


PEERS = {"forest": Forest, "ngboost": NGBoost, "distnet": DistNet}
