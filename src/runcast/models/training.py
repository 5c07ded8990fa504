"""Trains the default model, by turns on the features and on the likelihood of the runs.

The population only ever sees forecasts for instances that the ensembles were not shown. So the
instance effects that it fits are as wide as the errors on new instances, which calibrates them.
"""

from dataclasses import dataclass, replace

import numpy as np

from runcast.models.dataset import Dataset
from runcast.models.default import DefaultModel, Link
from runcast.models.scaling import Scaling
from runcast.models.stacking import Stacked, stack
from runcast.parallel import one_thread
from runcast.rtd.effects import Binned, Posterior, crude_levels, typical_spread
from runcast.rtd.pooling import Belief, Pool, Population, intercept_belief, spread_over
from runcast.rtd.samples import Samples

INSTANCES_PER_BEND, MOST_BENDS = 80, 4
DRAWS = 48
USUAL = 0.9
TAIL_HAZARD = np.log(2) / 32  # where the median race on 32 cores ends


@dataclass(frozen=True)
class DefaultLearner:
    data: Dataset

    @one_thread()
    def train(self, among: np.ndarray) -> DefaultModel:
        data = self.data.take(among).distinct()
        scaling = Scaling.of(data.features)
        features, samples = scaling.inputs(data.features), data.samples
        groups = [np.isin(scaling.names, group) for group in data.groups.values()]
        crude, spread = crude_levels(samples), typical_spread(samples)
        level = stack(features, crude, np.ones(len(crude)), groups)
        runs = Binned.of(samples, spread, crude + crude.std())
        some = spread_over(crude)

        link = _link(level)
        inputs = link.inputs(level.held_out, np.zeros(len(crude)), level.disagreement)
        scatter = np.sqrt((np.sum((crude - level.held_out) ** 2) + 0.3) / len(crude))
        belief = _belief(link, scatter)
        pool, population = Pool(runs.take(some), inputs[some], belief).fit_with_best_smoothness(
            spread
        )

        ceiling = np.log(samples.times.max()) + 2 * spread
        posterior = population.posterior(runs, inputs)
        on_level, on_spread = _working_responses(posterior, _telling_hazards(samples), ceiling)
        level = stack(features, on_level.expected + on_level.surprise, on_level.weights, groups)
        tail = stack(features, on_spread.surprise, on_spread.weights, groups, with_trees=False)
        link = _link(level)
        inputs = link.inputs(level.held_out, tail.held_out, level.disagreement)
        population = replace(pool, inputs=inputs[some]).fit(population)
        # Where a feature is often missing, the effects have already grown to allow for that.
        is_usual = (~scaling.missing(data.features)).mean(axis=0) > USUAL
        stakes = is_usual * _stakes(features, level, population, inputs[some])
        return DefaultModel(scaling, level.ensemble, tail.ensemble, link, population, stakes)


def _stakes(
    features: np.ndarray, level: Stacked, population: Population, inputs: np.ndarray
) -> np.ndarray:
    """The variance of the forecasts over that of the effects, shared out by Pratt's measure."""
    explained = np.abs(
        level.ensemble.slopes * ((level.held_out - level.held_out.mean()) @ features)
    )
    medians = population.shape.log_time_at(np.log(2), population.prior(inputs).draws(DRAWS))
    ratio = level.held_out.var() / (np.median(medians.var(axis=1)) + 1e-6)
    return ratio * explained / (explained.sum() + 1e-12)


def _link(level: Stacked) -> Link:
    bends = min(len(level.held_out) // INSTANCES_PER_BEND, MOST_BENDS) // 2 * 2
    places = np.quantile(level.held_out, np.linspace(0, 1, bends + 2)[1:-1])
    return Link(float(np.median(level.held_out)), places, float(np.median(level.disagreement)))


def _belief(link: Link, scatter: float) -> Belief:
    """Rows follow `Link.inputs`. A higher level means a later location, a lower rate, or both."""
    intercept = intercept_belief(link.centre, scatter)
    mean = np.zeros((3 + len(link.bends), 5))
    mean[0, :2] = 0.5, -0.5
    deviation = [
        [0.5, 0.5, 0.15, 0.3, 0.02],
        [0.7, 1.0, 0.01, 0.01, 0.01],
        [0.2, 0.2, 0.4, 0.8, 0.02],
        *[[0.3, 0.3, 0.1, 0.2, 0.02]] * len(link.bends),
    ]
    return Belief(np.vstack([intercept.mean, mean]), np.vstack([intercept.deviation, deviation]))


@dataclass(frozen=True, eq=False)
class Response:
    expected: np.ndarray
    surprise: np.ndarray
    weights: np.ndarray


def _telling_hazards(samples: Samples) -> tuple[float, float]:
    """Where to read an instance's level and its left tail: amid the runs that were solved."""
    solved = np.mean(samples.solved[~samples.short | samples.short.all()])
    middle = -np.log1p(-max(solved, 0.01) / 2)
    return middle, min(TAIL_HAZARD, middle / 4)


def _working_responses(
    posterior: Posterior, hazards: tuple[float, float], ceiling: float
) -> list[Response]:
    """What each instance's runs say of its level and its spread, as a weighted observation.

    A posterior moves only part of the way from the prior to the runs. Undoing that gives one step
    of Newton's method on the likelihood, for censored runs as for finished ones.
    """

    def summaries(draws: list[np.ndarray]) -> np.ndarray:
        shape = posterior.shape
        median, tail = (
            np.minimum(shape.log_time_at(np.array(hazard), draws), ceiling) for hazard in hazards
        )
        return np.array([median, median - tail])

    before, after = summaries(posterior.prior.draws(DRAWS)), summaries(posterior.draws(DRAWS))
    responses = []
    for prior, known in zip(before, after, strict=True):
        typical = max(1 - known.var(axis=1).sum() / max(prior.var(axis=1).sum(), 1e-12), 0.1)
        learnt = np.clip(1 - known.var(axis=1) / (prior.var(axis=1) + 1e-12), typical / 2, 1)
        move = known.mean(axis=1) - prior.mean(axis=1)
        responses.append(Response(prior.mean(axis=1), move / learnt, learnt))
    return responses
