"""Which algorithm made a trace, or all runs on one instance, from the traces alone."""

import warnings

import numpy as np
import pandas as pd
from scipy.special import log_softmax, softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer
from sklearn.svm import LinearSVC

from runcast.anytime.events import Events, Tallies
from runcast.anytime.fitting import Curves
from runcast.anytime.traces import KEYS, Traces
from runcast.anytime.transitions import Transitions
from runcast.errors import RuncastError
from runcast.models.crossvalidation import fold_splits
from runcast.rtd.samples import GOLDEN

PAPER_CLASSIFIERS = {
    "paper_network": lambda: MLPClassifier((16,), solver="lbfgs", max_iter=100, random_state=0),
    "paper_svm": LinearSVC,
    "paper_boosting": lambda: HistGradientBoostingClassifier(
        learning_rate=0.2, max_iter=30, min_samples_leaf=5, random_state=0
    ),
}
MOST_RUNS, FEWEST_EVENTS, FEWEST_INSTANCES = 20_000, 50_000, 20
# The runs on an instance share its quirks, which show most once little of the gap is left. So
# pooled evidence is discounted: all of it, and the more the later it comes.
POOLED_WEIGHT, LATE_SHARE = 0.2, 0.35
COLUMNS = ["classifier", "pooled", "algorithm", "guess", "count"]


class Identifier:
    """The default: a logistic regression on tallies of events, beside their likelihood."""

    def __init__(self, traces: Traces) -> None:
        if traces.runs.algorithm.nunique() < 2:
            raise RuncastError("telling algorithms apart needs the traces of two or more")
        turn = traces.runs.groupby("algorithm").cumcount() * GOLDEN % 1
        events = Events(traces := traces.take(turn < MOST_RUNS / len(traces)))
        labels, self.algorithms = pd.factorize(traces.runs.algorithm, sort=True)
        self.tallies = Tallies.like(events)
        tallies = self.tallies.of(events)
        self.centre = tallies.mean(axis=0)
        self.regression = LogisticRegression(alpha=50, max_iter=200, class_weight="balanced")
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.regression.fit(tallies - self.centre, labels)
        self.transitions = (
            Transitions(events, labels) if len(events.owner) > FEWEST_EVENTS else None
        )
        units, self.discriminant = _pools(traces), None
        self.runs_in_a_pool = np.median(np.bincount(units))
        pool_labels = pd.Series(labels).groupby(units).first()
        if np.bincount(pool_labels).min() >= FEWEST_INSTANCES and self.runs_in_a_pool > 2:
            self.discriminant = LinearDiscriminantAnalysis("lsqr", shrinkage="auto")
            self.discriminant.fit(_rates(events, tallies, units), pool_labels)

    def chances(self, traces: Traces, pooled: bool) -> pd.DataFrame:
        """A column for each algorithm, and a row for each run or else for each pool of them."""
        events, keys = Events(traces), KEYS[:2] if pooled else KEYS
        units, tallies = (
            _pools(traces) if pooled else np.arange(len(traces)),
            self.tallies.of(events),
        )
        runs = np.bincount(units)[:, None]
        each = self.regression.predict_proba(tallies - self.centre)
        votes = [pd.DataFrame(np.log(each + 1e-12)).groupby(units).sum().to_numpy()]
        if self.transitions:
            weights = np.where(runs[units[events.owner], 0] > 1, _earliness(events), 1)
            votes.append(self.transitions.log_likelihoods(events, units, weights))
        scores = np.mean(votes, axis=0) / (1 + (runs - 1) * POOLED_WEIGHT)
        if self.discriminant and pooled:
            vote = self.discriminant.decision_function(_rates(events, tallies, units))
            vote = vote if vote.ndim > 1 else np.column_stack([0 * vote, vote])
            scores += log_softmax(vote, axis=1) / 4 * (runs >= self.runs_in_a_pool / 2)
        index = pd.MultiIndex.from_frame(traces.runs[keys].drop_duplicates())
        return pd.DataFrame(softmax(scores, axis=1), index, self.algorithms)


def _pools(traces: Traces) -> np.ndarray:
    return traces.runs.groupby(KEYS[:2], sort=False).ngroup().to_numpy()


def _earliness(events: Events) -> np.ndarray:
    return np.minimum(np.exp(events.logs["share"]) / LATE_SHARE, 1)


def _rates(events: Events, tallies: np.ndarray, units: np.ndarray) -> np.ndarray:
    means = pd.DataFrame(tallies).groupby(units).mean().to_numpy()
    points = np.bincount(units, np.diff(events.traces.starts)) / np.bincount(units)
    return np.column_stack([means[:, 0], means[:, 1:] / points[:, None]])


def _paper_guesses(name: str, known: np.ndarray, labels: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Fits that hardly bend have huge parameters, so the classifiers are given their ranks."""
    ranks = QuantileTransformer(
        n_quantiles=min(len(known), 200), output_distribution="normal", subsample=None
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return make_pipeline(ranks, PAPER_CLASSIFIERS[name]()).fit(known, labels).predict(new)


def confusion_table(traces: Traces, folds: int, seed: int) -> pd.DataFrame:
    """How often each algorithm was taken for each, on instances that were not trained on."""
    fitted = {pooled: Curves(traces, per_run=not pooled) for pooled in (True, False)}
    described = {p: np.column_stack([c.fit("LGMP"), c.phi("LGMP")]) for p, c in fitted.items()}
    parts = []
    for _, training, held_out in fold_splits(traces.runs.instance.to_numpy(str), folds, seed):
        if traces.runs.algorithm[training].nunique() < 2:
            continue
        identifier, new = Identifier(traces.take(training)), traces.take(held_out)
        for pooled, curves in fitted.items():
            is_new, labels = curves.keys.instance.isin(new.runs.instance), curves.keys.algorithm
            known = described[pooled][~is_new], labels[~is_new].to_numpy(str)
            guesses = {
                name: _paper_guesses(name, *known, described[pooled][is_new])
                for name in PAPER_CLASSIFIERS
            }
            guesses["default"] = identifier.chances(new, pooled).idxmax(axis=1).to_numpy()
            parts += [
                pd.DataFrame(
                    {
                        "classifier": name,
                        "pooled": pooled,
                        "algorithm": labels[is_new],
                        "guess": own,
                    }
                )
                for name, own in guesses.items()
            ]
    if not parts:
        return pd.DataFrame(columns=COLUMNS)
    return pd.concat(parts).value_counts(sort=False).reset_index()
