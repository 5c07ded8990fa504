import json

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, optimize, stats

import runcast
from runcast.files import write_json
from runcast.models.dataset import Dataset
from runcast.models.default import DefaultLearner
from runcast.models.saving import train_for_saving
from runcast.rtd.samples import Samples

NEW = pd.DataFrame({"instance": ["new"], "size": [0.0]})


@pytest.fixture
def data(random):
    """Exponential steps with a log mean of 5 + size, give or take 0.5, and 40 noise features."""
    features = pd.DataFrame(random.normal(size=(200, 41)), columns=["size", *map(str, range(40))])
    times = random.exponential(
        np.exp(5 + features[["size"]] + random.normal(0, 0.5, (200, 1))), (200, 100)
    )
    samples, groups = Samples.of_rows(times, times > 0), [["size"], list(features)[1:]]
    return Dataset(features, samples, np.arange(200), ("exponential",), groups)


@pytest.fixture
def path(data, tmp_path):
    sources = {"groups": {}, "command": None, "table": "features.csv"}
    pace = np.exp(-10 + data.features["size"])
    saved = train_for_saving(data, "steps", sources, pd.Series("table", list(data.features)), pace)
    write_json(tmp_path / "model.json", saved.model_dump())
    return tmp_path / "model.json"


def test_a_group_of_noise_is_left_out(data):
    assert list(DefaultLearner(data).train(np.ones(200, bool)).scaling.medians.index) == ["size"]


def test_a_saved_model_forecasts_the_truth_in_steps_and_seconds(path):
    one, eight = runcast.load_model(path).predict(NEW, [1, 8]).itertuples()
    assert one.predicted == pytest.approx(np.exp(5), rel=0.1)
    assert np.log(one.upper / one.lower) == pytest.approx(2 * 1.645 * 0.5, rel=0.15)
    assert eight.predicted == pytest.approx(one.predicted / 8)
    assert one.seconds == pytest.approx(one.predicted * np.exp(-10), rel=0.01)


def test_a_stranger_is_marked_and_gets_a_wider_interval(path):
    both = runcast.load_model(path).predict(pd.DataFrame({"instance": [1, 2], "size": [2, 30]}), 1)
    assert both.outside.tolist() == [False, True]
    assert np.log(both.upper / both.lower).diff()[1] > 1


@pytest.mark.parametrize(
    ("times", "solved"), [([900], [0]), ([20, 45, 90], [1, 1, 0]), ([4000] * 9, [1] * 9)]
)
def test_pilot_runs_update_the_forecast_by_bayes_rule(path, times, solved):
    model = runcast.load_model(path)
    centre, spread = np.log(model.predict(NEW, 1).predicted[0]), model.saved.covariance[0][0] ** 0.5

    def density(x):
        return stats.norm.pdf(x, centre, spread) * np.exp(
            -sum(solved) * (x - 8) - sum(times) / np.exp(x)
        )

    def mass(end):
        return integrate.quad(density, 0, end, epsabs=0)[0]

    expected = [
        np.exp(optimize.brentq(lambda x, q=q: mass(x) / mass(12) - q, 1, 11))
        for q in (0.5, 0.05, 0.95)
    ]
    pilot = pd.DataFrame({"instance": "new", "steps": times, "solved": solved})
    updated = model.predict(NEW, 1, pilot)[["predicted", "lower", "upper"]]
    np.testing.assert_allclose(updated.iloc[0], expected, rtol=0.03)


@pytest.mark.parametrize(
    "change",
    [{"format": 2}, {"family": "cauchy"}, {"scale": []}, {"covariance": [[-1]]}, {"pace": [1]}],
)
def test_a_damaged_or_newer_model_is_refused(path, change):
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(runcast.RuncastError, match="not a model that this runcast can read"):
        runcast.load_model(path)


@pytest.mark.parametrize(
    ("instances", "pilot", "message"),
    [
        ("new.cnf", None, "needs your own features"),
        (NEW.rename(columns={"size": "n"}), None, "lacks 1 of the model's features"),
        (NEW, pd.DataFrame({"instance": ["old"], "steps": [1], "solved": [1]}), "name 'old'"),
        (NEW, pd.DataFrame({"instance": ["new"], "seconds": [1], "solved": [1]}), "are in seconds"),
    ],
)
def test_mistakes_are_named(path, instances, pilot, message):
    with pytest.raises(runcast.RuncastError, match=message):
        runcast.load_model(path).predict(instances, 1, pilot)
