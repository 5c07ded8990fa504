import functools
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, optimize, stats
from simulation import cut_off

import runcast
from runcast.models.dataset import Dataset
from runcast.models.saving import Sources, train_for_saving
from runcast.rtd.samples import Samples

NEW = pd.DataFrame({"instance": ["new"], "size": [0.0]})


def save(folder, features, samples, unit="steps"):
    data = Dataset(features, samples, np.arange(samples.size), {"table": list(features)})
    sources = Sources(groups=[], command=None, table="features.csv")
    pace = np.exp(-10 + features["size"])
    train_for_saving(data, unit, sources, pace).write(folder / "model.json")
    return folder / "model.json"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Exponential steps with a log mean of 5 + size, give or take 0.5."""
    random = np.random.RandomState(1)
    features = pd.DataFrame({"size": random.normal(size=600)})
    means = np.exp(5 + features[["size"]] + random.normal(0, 0.5, (600, 1)))
    samples = cut_off(random.exponential(means, (600, 100)))
    return save(tmp_path_factory.mktemp("model"), features, samples)


def test_a_saved_model_forecasts_the_truth_in_steps_and_seconds(path):
    one, eight = runcast.load_model(path).predict(NEW, [1, 8]).itertuples()
    assert one.predicted == pytest.approx(np.exp(5), rel=0.1)
    assert np.log(one.upper / one.lower) == pytest.approx(2 * 1.645 * 0.5, rel=0.15)
    assert eight.predicted == pytest.approx(one.predicted / 8, rel=0.03)
    assert one.steps == one.predicted and not one.lower_bound
    assert one.seconds == pytest.approx(one.predicted * np.exp(-10), rel=0.01)


def test_a_stranger_is_marked_and_gets_a_wider_interval(path):
    both = runcast.load_model(path).predict(pd.DataFrame({"instance": [1, 2], "size": [2, 30]}), 1)
    assert both.outside.tolist() == [False, True]
    assert np.log(both.upper / both.lower).diff()[1] > 1


@pytest.mark.parametrize(
    ("times", "solved"), [([200], [0]), ([20, 45, 90], [1, 1, 0]), ([300] * 9, [1] * 9)]
)
def test_pilot_runs_update_the_forecast_by_bayes_rule(path, times, solved):
    model = runcast.load_model(path)
    centre, spread = 5, 0.5

    def density(x):
        return (
            stats.norm.pdf(x, centre, [spread, 6 * spread])
            @ [0.99, 0.01]
            * np.exp(-sum(solved) * (x - 8) - sum(times) / np.exp(x))
        )

    def mass(end):
        return integrate.quad(density, 0, end, epsabs=0)[0]

    expected = [
        np.exp(optimize.brentq(lambda x, q=q: mass(x) / mass(12) - q, 1, 11))
        for q in (0.5, 0.05, 0.95)
    ]
    pilot = pd.DataFrame({"instance": "new", "steps": times, "solved": solved})
    updated = model.predict(NEW, 1, pilot)[["predicted", "lower", "upper"]]
    np.testing.assert_allclose(updated.iloc[0], expected, rtol=0.15)


def test_pilots_far_beyond_the_forecast_prevail_and_touch_no_other_instance(path):
    model, both = runcast.load_model(path), pd.DataFrame({"instance": ["a", "b"], "size": 0.0})
    times = stats.expon(scale=20_000).ppf(np.linspace(0.005, 0.995, 100))
    pilot = pd.DataFrame({"instance": "b", "seconds": 1, "steps": times, "solved": True})
    before, after = model.predict(both, [1, 4]), model.predict(both, [1, 4], pilot)
    pd.testing.assert_frame_equal(before[:2], after[:2])
    np.testing.assert_allclose(after.predicted[2:], [20_000, 5000], rtol=0.2)


def test_one_run_that_will_not_end_overrules_the_features(path):
    pilot = pd.DataFrame({"instance": ["new"], "steps": 10**5, "status": "running"})
    assert runcast.load_model(path).predict(NEW, 1, pilot).predicted[0] > 10**5


def test_without_its_feature_an_instance_is_marked_and_as_unsure_as_the_whole_set(path):
    row = runcast.load_model(path).predict(NEW.assign(size=np.nan), 1).iloc[0]
    assert row.outside
    assert np.log(row.upper / row.lower) == pytest.approx(2 * 1.645 * np.hypot(1, 0.5), rel=0.2)


def test_a_solver_that_stalls_gets_a_bound_in_both_units(tmp_path, random):
    times = np.where(random.random((60, 30)) < 0.3, np.inf, random.lognormal(1, 0.3, (60, 30)))
    features = pd.DataFrame({"size": random.normal(size=60)})
    path = save(tmp_path, features, cut_off(times, 3600), "seconds")
    one, many = runcast.load_model(path).predict(NEW, [1, 32]).itertuples()
    assert one.lower_bound and np.isinf(one.upper) and not many.lower_bound
    assert one.seconds == one.predicted == pytest.approx(0.3 * 3600, rel=0.2)
    assert one.steps == pytest.approx(one.seconds * np.exp(10), rel=0.01)


def test_pilot_runs_are_taken_in_the_models_unit(path, tmp_path, random):
    features = pd.DataFrame({"size": random.normal(size=30)})
    timed = save(tmp_path, features, cut_off(random.exponential(3, (30, 20))), "seconds")
    pilot = pd.DataFrame({"instance": "new", "runtime": [7.0, 20, 31], "solved": True})
    alike = {
        timed: [pilot, pilot.assign(runtime=pilot.runtime * 1000, unit="ms")],
        path: [pilot.assign(unit="steps"), pilot.assign(steps=pilot.runtime, runtime=0.5)],
    }
    for model, pilots in alike.items():
        first, second = (runcast.load_model(model).predict(NEW, 1, own) for own in pilots)
        pd.testing.assert_frame_equal(first, second)


def test_a_model_remembers_how_often_runs_failed(tmp_path, random):
    times, crashed = random.exponential(100, 4000), random.random(4000) < 0.4
    samples = Samples.of(np.where(crashed, 0, times), ~crashed, np.arange(4000) // 100, crashed)
    path = save(tmp_path, pd.DataFrame({"size": random.normal(size=40)}), samples)
    (row,) = runcast.plan(path, NEW).deadline(5000, 0.95).itertuples()
    assert (row.cores, row.probability) == (4, pytest.approx(1 - 0.4**4, abs=0.005))


def test_a_model_of_format_1_forecasts_as_it_always_has():
    folder = Path(__file__).parents[1] / "fixtures" / "model-1"
    model = runcast.load_model(folder / "model.json.xz")
    found = model.predict(pd.read_csv(folder / "features.csv"), pilot=folder / "pilot.csv")
    expected = pd.read_csv(folder / "predicted.csv")
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-5)


def test_a_model_of_format_2_plans_as_it_always_has():
    folder = Path(__file__).parents[1] / "fixtures" / "model-2"
    model = runcast.load_model(folder / "model.json.xz")
    found = runcast.plan(model, pd.read_csv(folder / "features.csv")).deadline(200, 0.99)
    expected = pd.read_csv(folder / "deadline.csv")
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-5)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("format", 3),
        ("failures", {"chance": [0.5], "times": [[1]], "longest": [1]}),
        ("failures", {"chance": [2], "times": [[1] * 8], "longest": [1]}),
        ("failures", {"chance": [0.5] * 2, "times": [[1] * 8] * 2, "longest": [1] * 2}),
        ("group_of", {}),
        ("sources.groups", [{"name": "os.system"}]),
        ("pace.slopes", [1, 2]),
        ("model.scaling.scale", []),
        ("model.level.trees.roots", [10**6]),
        ("model.level.trees", {"roots": [0], "right": [1, 1], "feature": [0, 0], "value": [0, 0]}),
        ("model.population.weights", [[1], [1, 2]]),
        ("model.population.shape.knots", [0, 1]),
    ],
)
def test_a_damaged_or_newer_model_is_refused(path, tmp_path, key, value):
    saved, (*way, last) = json.loads(path.read_text()), key.split(".")
    functools.reduce(dict.get, way, saved)[last] = value
    (tmp_path / "damaged.json").write_text(json.dumps(saved))
    with pytest.raises(runcast.RuncastError, match="not a model that this runcast can read"):
        runcast.load_model(tmp_path / "damaged.json")


@pytest.mark.parametrize(
    ("instances", "pilot", "message"),
    [
        ("new.cnf", None, "needs your own features"),
        (NEW.rename(columns={"size": "n"}), None, "lacks 1 of the model's features"),
        (NEW, pd.DataFrame({"instance": ["old"], "steps": [1], "solved": [1]}), "name 'old'"),
        (NEW, pd.DataFrame({"instance": ["new"], "seconds": [1], "solved": [1]}), "are in seconds"),
        (NEW, pd.DataFrame({"instance": ["new"], "runtime": [1], "solved": [1]}), "says which"),
        (NEW, NEW.assign(time=1, solved=1, unit="nodes"), "are in nodes"),
    ],
)
def test_mistakes_are_named(path, instances, pilot, message):
    with pytest.raises(runcast.RuncastError, match=message):
        runcast.load_model(path).predict(instances, 1, pilot)
