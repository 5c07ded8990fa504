import numpy as np
import pandas as pd
import pytest
from simulation import simulate

from runcast.models.crossvalidation import assign_folds, cross_validate
from runcast.models.dataset import Dataset
from runcast.models.metrics import score_predictions, score_rows
from runcast.models.named import make_regressor
from runcast.models.paper import PaperLearner
from runcast.models.training import DefaultLearner
from runcast.registry import REGRESSORS
from runcast.rtd.samples import Samples

FOLDS = 5


def evaluate(data, models=("paper", "default"), cores=(1, 10)):
    learners = {
        name: DefaultLearner(data)
        if name == "default"
        else PaperLearner(data, list(data.features), make_regressor({"builtin": name}, 1))
        for name in models
    }
    return cross_validate(data, learners, cores, folds=FOLDS, seed=1)


def predict(*arguments, **options):
    return evaluate(*arguments, **options)[0]


def score(*arguments, **options):
    return score_predictions(*evaluate(*arguments, **options), seed=1)


def test_both_models_reach_the_error_that_features_leave(random):
    metrics = score(simulate(random)[0])
    np.testing.assert_allclose(metrics.rmse_corrected, 0.3 / np.log(10), rtol=0.2)
    assert (metrics.cc > 0.9).all()
    assert (metrics.rmse_10_races > metrics.rmse).all()
    assert metrics.rmse.between(metrics.rmse_lower, metrics.rmse_upper).all()


def test_labels_from_too_few_runs_to_tell_their_noise_are_scored_only_as_measured(random):
    metrics = score(simulate(random, instances=30, runs=20)[0], ["default"], cores=[10, 11])
    assert metrics[["rmse", "coverage_raw"]].notna().all(axis=None)
    for corrected in ("noise_floor", "rmse_corrected", "cc_corrected", "coverage"):
        assert metrics[corrected].notna().tolist() == [True, False]


def test_shuffled_labels_give_no_skill(random):
    data, truth = simulate(random, width=40)
    shuffled = data.features.sample(frac=1, random_state=random)
    data = Dataset(shuffled, data.samples, data.identities)
    metrics = score(data, cores=[1])
    assert (metrics.cc < 0.2).all()
    assert (metrics.rmse > 0.97 * np.log10(truth).std()).all()


@pytest.mark.parametrize("model", ["default", *REGRESSORS])
def test_nothing_of_a_fold_reaches_its_own_forecasts(model, random):
    data, _ = simulate(random, instances=40, runs=20)
    held_out = assign_folds(data.identities, FOLDS, seed=1) == 1
    first, *others = np.flatnonzero(held_out)
    times = np.where(held_out[data.samples.owner], data.samples.times**3, data.samples.times)
    features = data.features.copy()
    features.iloc[others] *= 1000
    altered = Dataset(features, Samples.of(times, True, data.samples.owner), data.identities)
    before, after = (
        predict(d, [model], [1]).set_index("instance").predicted for d in (data, altered)
    )
    assert after[f"i{first}"] == before[f"i{first}"]
    assert (after != before).sum() == 39


def test_copies_share_a_fold_and_folds_are_even():
    folds = assign_folds(np.tile(np.arange(30), 2), 10, seed=1)
    assert np.array_equal(folds[:30], folds[30:])
    assert set(np.bincount(folds)[1:]) == {6}


def test_default_sees_past_timeouts_and_paper_does_not(random):
    data, truth = simulate(random, runs=100, cutoff=np.exp(7.5))
    assert (data.samples.solved_runs == 0).any()
    everything, horizon = np.ones(120, bool), np.full(120, np.inf)
    paper = PaperLearner(data, list(data.features), make_regressor({"builtin": "paper"}, 1))
    bias = [
        np.median(
            learner.train(everything).forecast(data.features).summarise(1, horizon)[0] / truth
        )
        for learner in (DefaultLearner(data), paper)
    ]
    assert bias[0] == pytest.approx(1, abs=0.12)
    assert bias[1] < 0.5


def test_hard_instances_are_scored_up_to_the_cutoff(random):
    predictions = predict(simulate(random, instances=40, cutoff=5000)[0], cores=[1])
    restricted = predictions[predictions.restricted]
    assert predictions.actual.notna().all()
    assert len(restricted) > 40
    assert restricted[["predicted", "actual"]].max(axis=None) <= 5000 * (1 + 1e-9)


def test_intervals_cover_nine_in_ten(random):
    data, truth = simulate(random, instances=300, runs=100)
    predictions = predict(data, ["default"], [1]).set_index("instance").loc[data.features.index]
    assert 0.85 <= ((predictions.lower < truth) & (truth < predictions.upper)).mean() <= 0.97


@pytest.mark.parametrize(
    ("instances", "runs", "cutoff"), [(2, 1, np.inf), (5, 3, 1.0), (25, 2, 3000)]
)
@pytest.mark.parametrize("featureless", [False, True])
def test_scant_and_ragged_data_still_give_forecasts(random, instances, runs, cutoff, featureless):
    data, _ = simulate(random, instances, runs, cutoff)
    features = data.features.assign(constant=1.0, absent=np.nan, twin=data.features.x0)
    features.iloc[0, :2] = np.nan, np.inf
    data = Dataset(features.iloc[:, : 0 if featureless else None], data.samples, data.identities)
    predictions, forecasts = evaluate(data, ["default", *REGRESSORS])
    assert (np.isfinite(predictions.predicted) & (predictions.predicted > 0)).all()
    assert np.isfinite(forecasts.log_likelihood).all()
    metrics = score_predictions(predictions, forecasts, seed=1)
    assert metrics.groupby("cores").instances.max().to_dict() == {1: instances, 10: 0}


def test_scores_are_on_log10():
    predicted, actual = [10, 100, 1000, 1e4], [100, 10, 1000, 1e4]
    table = pd.DataFrame({"predicted": predicted, "actual": actual, "actual_10_races": actual})
    table = table.assign(lower=table.predicted / 2, upper=table.predicted * 8)
    row = pd.Series(score_rows(table.assign(restricted=False, label_noise=0.5), 1))
    assert (row.coverage_raw, row.coverage) == (0.5, 0.75)
    scores = row[["rmse", "cc", "spearman", "rmse_corrected", "cc_corrected"]].tolist()
    assert scores == pytest.approx([0.5**0.5, 0.8, 0.8, 0.5, 1 / 1.25**0.5])


def test_crashes_give_neither_false_skill_nor_fast_runs(random):
    data, _ = simulate(random, instances=60)
    owner = data.samples.owner
    failed = (owner == 0) | (random.random(len(owner)) < 0.02)
    crashing = Samples.of(np.where(failed, 0, data.samples.times), ~failed, owner, failed)
    clean, troubled = (
        score(Dataset(data.features, runs, data.identities)) for runs in (data.samples, crashing)
    )
    assert set(troubled.instances) == {59}
    np.testing.assert_allclose(troubled[["rmse", "cc"]], clean[["rmse", "cc"]], atol=0.02)
