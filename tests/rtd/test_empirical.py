import itertools

import lifelines
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines.utils import restricted_mean_survival_time

from runcast.rtd.empirical import multiwalk_labels, raced_means
from runcast.rtd.samples import Samples


@given(st.lists(st.integers(1, 20), min_size=1, max_size=8), st.integers(1, 9))
def test_the_label_is_the_mean_over_all_possible_races(times, cores):
    labels = multiwalk_labels(Samples.of(times), cores)
    races = [min(race) for race in itertools.combinations(times, cores)]
    assert labels.mean[0] == pytest.approx(np.mean(races) if races else np.nan, nan_ok=True)
    assert labels.horizon[0] == np.inf


@pytest.mark.filterwarnings("ignore")
def test_one_core_is_kaplan_meier(random):
    times = random.exponential(5, 40)
    observed = np.minimum(times, np.minimum(random.uniform(1, 20, 40), 6))
    labels = multiwalk_labels(Samples.of(observed, observed == times), 1)
    curve = lifelines.KaplanMeierFitter().fit(observed, observed == times)
    assert labels.horizon[0] == 6
    assert labels.mean[0] == pytest.approx(restricted_mean_survival_time(curve, 6), rel=1e-3)


def test_a_cutoff_restricts_few_cores_but_not_many(random):
    times = random.exponential(1, (2000, 100))
    samples = Samples.of_rows(np.minimum(times, 0.5), times < 0.5)
    few, many = multiwalk_labels(samples, 2), multiwalk_labels(samples, 40)
    assert (few.horizon == 0.5).all()
    assert few.mean.mean() == pytest.approx(-np.expm1(-1) / 2, rel=0.01)
    assert np.isinf(many.horizon).all()
    assert many.mean.mean() == pytest.approx(1 / 40, rel=0.03)


@pytest.mark.parametrize(("runs", "cores"), [(12, 1), (100, 1), (100, 40), (500, 40)])
def test_label_noise_is_estimated_truly(runs, cores, random):
    times = random.exponential(1, (1500, runs))
    labels = multiwalk_labels(Samples.of_rows(times, times > 0), cores)
    assert labels.log10_variance.mean() ** 0.5 == pytest.approx(
        np.log10(labels.mean).std(), rel=0.1
    )


def test_noise_takes_two_races_of_runs_that_did_not_fail():
    runs = np.arange(32)
    samples = Samples.of(runs + 1, solved=runs != 25, owner=runs // 16, failed=runs == 25)
    labels = multiwalk_labels(samples, 8)
    assert np.isfinite(labels.mean).all()
    assert np.isfinite(labels.log10_variance).tolist() == [True, False]


def test_ten_races_add_the_noise_of_a_gamma_variable(random):
    times = random.exponential(1, (1000, 1000))
    means = raced_means(Samples.of_rows(times, times > 0), 4, 10, random)
    assert means.mean() == pytest.approx(1 / 4, rel=0.03)
    assert np.log10(means).std() == pytest.approx(0.14, abs=0.01)


def test_a_cutoff_that_ties_with_a_solved_run_is_no_tick_of_the_clock():
    times, solved = np.tile([1.5, 1.5, 90.25], 5), np.tile([True, False, True], 5)
    samples = Samples.of(times, solved, np.repeat(np.arange(5), 3))
    assert samples.unrounded().times.tolist() == times.tolist()
