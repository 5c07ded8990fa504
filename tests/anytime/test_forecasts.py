import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom
from simulated_traces import descents, share_left, study_of_sizes

import runcast
from runcast.anytime import identification
from runcast.anytime.evaluation import score_progress
from runcast.anytime.multiwalk import expected_best


def best_of_binomials(size, time, cores):
    return np.sum(binom.sf(np.arange(size), size, share_left(size, time)) ** cores)


@given(st.lists(st.integers(0, 9), min_size=1, max_size=7), st.integers(1, 7))
def test_the_best_of_n_is_the_mean_over_all_choices_of_n_runs(gaps, cores):
    cores = min(cores, len(gaps))
    expected = np.mean([min(chosen) for chosen in itertools.combinations(gaps, cores)])
    assert expected_best(np.array([*gaps, np.nan])[:, None], cores)[0] == pytest.approx(expected)


def test_quality_on_many_cores_of_a_seen_instance(random):
    table = runcast.read_traces(descents(random, 60, 300)).quality([30, 90], [1, 8, 1200])
    truth = [best_of_binomials(60, row.time, row.cores) for row in table.itertuples()]
    np.testing.assert_allclose(table.expected[:4], truth[:4], rtol=0.03)
    np.testing.assert_allclose(table.expected[4:], truth[4:], atol=2)
    assert table.extrapolated.tolist() == [False] * 4 + [True] * 2


def test_time_to_a_target_of_seen_and_unseen_instances(random):
    study = runcast.read_traces(study_of_sizes(random, range(20, 60, 2)))

    def truth(size):
        return 0.01 + np.sum(size / np.arange(6, size + 1))

    seen = study.time_to(5, cores=1)
    np.testing.assert_allclose(seen.expected, [truth(n) for n in range(20, 60, 2)], rtol=0.2)
    new = study.time_to(
        5, cores=[1, 8], instances=pd.DataFrame({"instance": ["new"], "size": [41]})
    )
    assert new.expected[0] == pytest.approx(truth(41), rel=0.12) and new.expected[1] < new.lower[0]


@pytest.mark.parametrize(("offset", "sign"), [(0, 1), (1000, 1), (1000, -1)])
def test_quality_of_an_unseen_instance_with_a_known_or_an_unknown_optimum(random, offset, sign):
    table = study_of_sizes(random, range(30, 90, 2), offset_per_size=offset)
    study = runcast.read_traces(table.assign(quality=sign * table.quality))
    found = study.quality([20, 60, 150], [1, 4], pd.DataFrame({"instance": ["new"], "size": [61]}))
    truth = [
        sign * (61 * offset + best_of_binomials(61, r.time, r.cores)) for r in found.itertuples()
    ]
    np.testing.assert_allclose(found.expected, truth, atol=20 if offset else 1.0)
    assert ((found.lower <= truth) & (truth <= found.upper)).all()


def test_a_running_job_learns_the_law_from_earlier_runs(random):
    history, job = study_of_sizes(random, [80] * 30), descents(random, 80, 1).query("seconds < 40")
    found = runcast.forecast(job, [60, 100, 200, 1e6], history=history, now=40)
    left, shares = job.quality.min(), share_left(80, found.time - 40 + 0.01)
    np.testing.assert_allclose(found.expected, left * shares, atol=1.2)
    ends = binom.ppf([[0.05], [0.95]], left, shares)
    np.testing.assert_allclose([found.lower, found.upper], ends, atol=2.5)
    assert found.basis.tolist() == ["earlier runs"] * 4
    cut = runcast.forecast(job, [60, 1e6], history=history.query("seconds < 100"), now=40)
    assert cut.basis.tolist() == ["earlier runs", "this run"] and cut.expected[1] < cut.expected[0]


def test_a_job_unlike_the_earlier_runs_is_forecast_from_its_own_trace(random):
    job = descents(random, 80, 1).query("seconds < 40").eval("quality = quality * 1000")
    assert set(runcast.forecast(job, history=study_of_sizes(random, [80] * 5)).basis) == {
        "this run"
    }


@given(
    st.lists(st.floats(1e-3, 1e3), min_size=1, max_size=15), st.sampled_from([1, -1]), st.booleans()
)
def test_forecasts_only_improve_and_respect_a_bound(falls, sign, is_bounded):
    costs, bound = 5 - np.cumsum(falls), 4 - np.sum(falls)
    log = pd.DataFrame({"seconds": np.arange(len(falls)) ** 2.0, "quality": sign * costs})
    found = runcast.forecast(log, maximise=sign < 0, bound=sign * bound if is_bounded else None)
    bands = sign * found[["expected", "lower", "upper"]].to_numpy()
    assert (np.diff(bands, axis=0) <= 1e-9).all() and bands.max() <= costs[-1] + 1e-9
    assert not is_bounded or bands.min() >= bound - 1e-9
    assert ((found.lower <= found.expected) & (found.expected <= found.upper)).all()


def test_a_job_that_has_long_stalled_is_said_to_have_settled(random):
    job = descents(random, 30, 1).query("quality > 5")
    found = runcast.forecast(job, now=1e6).iloc[0]
    assert found.chance_of_gain < 0.3 and found.expected > 5.5
    done = runcast.forecast(descents(random, 30, 1)).iloc[0]
    assert (done.chance_of_gain, done.upper, done.settles_by) == (0, 0, done.now)


def test_on_published_runs_bands_cover_and_earlier_runs_beat_extrapolation(published):
    runs = published.runs
    own = published.take((runs.algorithm == "2FlipHCrs") & (runs.run.astype(int) <= 8))
    names = own.runs.instance.unique()
    scores = score_progress(own, [(100, 1000)], [names[::4]]).groupby("model")
    assert 3 * scores.phi.median()["default"] < scores.phi.median()["paper_curve"]
    assert 0.85 < scores.coverage.mean()["default"] < 0.95


@pytest.mark.parametrize("fewest_events", [10**9, 0], ids=["tallies", "with transitions"])
def test_algorithms_are_told_apart_only_where_they_differ(random, monkeypatch, fewest_events):
    monkeypatch.setattr(identification, "FEWEST_EVENTS", fewest_events)
    kinds = {"slow": {}, "twin": {}, "fast": {"rate": 3.0}, "long": {"stride": 2}}

    def made(sizes):
        return pd.concat(
            descents(random, n, 6, f"i{n}", k, **own) for n in sizes for k, own in kinds.items()
        )

    study, new = runcast.read_traces(made(range(20, 60, 4))), made(range(22, 60, 4))
    guesses = study.identify(new, per_run=True)
    right = (guesses.guess == guesses.algorithm).groupby(guesses.algorithm).mean()
    assert (
        min(right["fast"], right["long"]) > 0.9 and 0.3 < (right["slow"] + right["twin"]) / 2 < 0.7
    )
    pooled = study.identify(new).query("algorithm in ('fast', 'long')")
    assert len(pooled) == 20 and (pooled.guess == pooled.algorithm).all()


def study_of(*runs):
    rows = [(run, *point) for run, points in enumerate(runs) for point in points]
    return runcast.read_traces(pd.DataFrame(rows, columns=["run", "steps", "quality"]))


def test_a_solution_counts_only_once_it_is_found_and_from_then_on():
    late = study_of([(1, 100), (999, 100)], [(1, 100), (999, 100)], [(900, 10)])
    np.testing.assert_array_equal(late.quality(10, [1, 3]).expected, [np.nan, 100])
    stopped = study_of([(1, 100), (10, 60), (20, 60)], [(1, 100), (10, 90), (999, 90)])
    assert stopped.quality([15, 500], 1).expected.tolist() == [75, 75]


def test_targets_follow_the_best_seen_where_no_run_comes_to_zero():
    study = study_of(*[[(1, 400), (12, 129), (50, 100), (999, 100)]] * 3)
    found = [study.time_to(gap=gap, cores=1).expected[0] for gap in (None, "29%")]
    assert found == pytest.approx([50, 12], rel=0.01)


def test_times_that_have_passed_are_left_out():
    log = pd.DataFrame({"seconds": [1, 12], "quality": [9, 5]})
    assert runcast.forecast(log, [10, 100]).time.tolist() == [100]
