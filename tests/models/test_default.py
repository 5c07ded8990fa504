from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from simulation import cut_off, simulate

from runcast.errors import RuncastError
from runcast.models.crossvalidation import cross_validate
from runcast.models.dataset import Dataset
from runcast.models.diagnostics import diagnose
from runcast.models.extrapolation import score_extrapolation
from runcast.models.training import DefaultLearner
from runcast.rtd.samples import Samples


def train(data):
    return DefaultLearner(data).train(np.ones(data.samples.size, bool))


def medians(model, features, cores):
    return model.forecast(features).summarise(cores, np.full(len(features), np.inf))[0]


def scenario(random, draw, instances=300, runs=100):
    """`draw` gives times for a scale of 1. The feature explains most of the true scale."""
    x = random.normal(size=instances)
    scales = np.exp(8 + 0.6 * x + 0.2 * random.normal(size=instances))
    return pd.DataFrame({"x": x}), scales, scales[:, None] * draw((instances, runs))


@pytest.mark.parametrize(
    "law",
    [stats.expon(), stats.expon(0.2), stats.lognorm(1)],
    ids=["plain", "shifted", "lognormal"],
)
def test_means_are_unbiased_with_two_runs_in_five_censored(random, law):
    features, scales, times = scenario(random, lambda size: law.rvs(size, random_state=random))
    model = train(Dataset(features, cut_off(times, np.quantile(times, 0.6)), np.arange(300)))
    for cores, tolerance in ((1, 0.05), (32, 0.08)):
        truth = scales * law.rvs((20_000, cores), random_state=random).min(axis=1).mean()
        assert np.median(medians(model, features, cores) / truth) == pytest.approx(1, abs=tolerance)


def test_short_runs_show_a_left_tail_that_no_family_has(random):
    def lucky_or_not(size):
        return np.where(random.random(size) < 0.03, 0.01, 1) * random.lognormal(0, 0.5, size)

    features, scales, times = scenario(random, lucky_or_not, instances=100, runs=205)
    is_short = np.tile(np.arange(205) >= 5, 100)
    cutoffs, owner = np.where(is_short, 600, np.inf), np.repeat(np.arange(100), 205)
    times = times.ravel()
    samples = Samples.of(np.minimum(times, cutoffs), times < cutoffs, owner, short=is_short)
    model = train(Dataset(features, samples, np.arange(100)))
    for cores in (1, 40):
        truth = scales * lucky_or_not((40_000, cores)).min(axis=1).mean()
        assert np.median(medians(model, features, cores) / truth) == pytest.approx(1, abs=0.15)


def test_one_run_each_is_enough_to_learn_the_mean(random):
    features, scales, times = scenario(random, lambda n: random.exponential(size=n), 1000, runs=1)
    model = train(Dataset(features, cut_off(times), np.arange(1000)))
    assert np.sqrt(np.mean(np.log(medians(model, features, 1) / scales) ** 2)) < 0.3


def test_held_out_likelihood_comes_near_that_of_the_truth(random):
    model, (unseen, _) = train(simulate(random)[0]), simulate(random, instances=400)
    found = model.forecast(unseen.features).log_likelihoods(unseen.samples).mean()
    assert found == pytest.approx(-stats.norm(0, np.hypot(1, 0.3)).entropy(), abs=0.02)


def test_diagnostics_tell_signal_from_noise_and_show_what_more_data_buys(random):
    data, truth = simulate(random, instances=64, runs=32, unexplained=0.1)
    data = replace(data, groups={"signal": ["x0", "x1"], "noise": list(data.features)[2:]})
    table = diagnose(data, [1, 8, 64], seed=1)
    assert set(table.cores) == {1, 8}
    table = table[table.cores == 1]
    error, spread = table.groupby(["study", "group"]).rmse.max(), np.log10(truth).std()
    assert error["no_features", ""] == pytest.approx(spread, rel=0.1)
    assert error["only", "noise"] == error["without", "signal"] > 0.9 * spread
    assert error["only", "signal"] < 0.3 * spread
    assert error["everything", ""] < min(error["fewer_runs", ""], error["fewer_instances", ""])
    assert table.query("study == 'fewer_runs'").training_runs.tolist() == [1, 2, 8]
    assert table.query("study == 'fewer_instances'").training_instances.tolist() == [12, 24]


def test_fewer_runs_keep_a_full_one_among_the_short(random):
    data, _ = simulate(random, instances=24, runs=40, unexplained=0.1)
    data = replace(data, samples=replace(data.samples, short=data.samples.turns(random) >= 4))
    table = diagnose(data, [1], seed=1, by_group=False)
    assert table.query("study == 'fewer_runs'").training_runs.tolist() == [2, 3, 10]
    only_short = replace(data, samples=data.samples.keep(data.samples.short)[0])
    assert np.isfinite(medians(train(only_short), data.features, 1)).all()


def test_extrapolation_trains_on_small_instances_alone(random):
    sizes = np.repeat(np.arange(10.0, 20), 12)
    times = np.exp(0.5 * sizes + random.normal(0, 0.2, 120))[:, None]
    samples = cut_off(times * random.exponential(size=(120, 30)))
    data = Dataset(pd.DataFrame({"n": sizes, "k": 3.0}), samples, np.arange(120))
    learners = {"default": DefaultLearner(data)}
    row = score_extrapolation(data, learners, [1], 1, by="n", train_share=0.55).iloc[0]
    assert (row.trained_up_to, row.tested_up_to, row.instances) == (15, 19, 48)
    assert row.rmse < 0.2 and row.coverage >= 0.85
    for by, message in (("m", "unknown feature 'm'"), ("k", "do not differ in 'k'")):
        with pytest.raises(RuncastError, match=message):
            score_extrapolation(data, learners, [1], 1, by=by, train_share=0.5)


def test_a_stalled_run_with_no_known_cutoff_leaves_means_finite():
    """Cut off in steps and measured in seconds, so that solved runs may outlast it."""
    times = np.repeat([19.1, 10.5, 18.3, 18.6, 13.3, 19.8], 5) + np.tile([0.1, 0.3, 0.1, 0, 0], 6)
    times[[2, 27, 28, 29]] = 29.3, 29.6, 39.3, 39.3
    samples = Samples.of(times, ~np.isin(np.arange(30), [2, 27]), np.repeat(range(6), 5))
    data = Dataset(pd.DataFrame(index=list("abcdef")), samples, np.arange(6))
    predictions, _ = cross_validate(data, {"default": DefaultLearner(data)}, [1], 6, seed=1)
    assert np.isinf(samples.cutoff) and predictions.predicted.max() < 100
