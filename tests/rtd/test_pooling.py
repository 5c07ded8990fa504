import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from scipy.special import logsumexp
from simulation import cut_off, run_table

import runcast
from runcast.rtd.distribution import Distribution
from runcast.rtd.effects import Binned, Posterior, Prior
from runcast.rtd.pooling import KNOTS
from runcast.rtd.shape import Shape


def wavy_shape(seed):
    return Shape(KNOTS, np.random.RandomState(seed).normal(0, 0.15, len(KNOTS)).cumsum() / 2)


def test_a_straight_shape_is_a_weibull():
    shared = Distribution(Shape(KNOTS, np.full(len(KNOTS), np.log(0.7))), np.array([2.0, 0.0]))
    weibull, times = stats.weibull_min(0.7, scale=np.exp(2)), np.geomspace(1e-4, 300, 9)
    np.testing.assert_allclose(shared.cdf(times), weibull.cdf(times))
    np.testing.assert_allclose(shared.log_likelihoods(times, True), weibull.logpdf(times))
    assert shared.mean(10**6) == pytest.approx(weibull.mean() * 1e6 ** (-1 / 0.7), rel=1e-6)


@given(st.integers(0, 1000), st.floats(-2, 2))
def test_any_shapes_density_adds_up_to_its_cdf(seed, log_rate):
    shared, logs = Distribution(wavy_shape(seed), np.array([0, log_rate])), np.linspace(-3, 3, 2000)
    density = np.exp(shared.log_likelihoods(np.exp(logs), True) + logs)
    mass = np.diff(shared.cdf(np.exp([-3, 3])))[0]
    assert integrate.simpson(density, x=logs) == pytest.approx(mass, rel=2e-3)


@pytest.fixture
def case(random):
    samples = cut_off(random.lognormal(size=(3, 6)), 1.5)
    return (
        samples,
        wavy_shape(1),
        Prior(*random.normal([0, 0, -1, 1, 0], 0.3, (3, 5)).T),
    )


def test_the_evidence_is_the_likelihood_averaged_over_the_prior(case):
    samples, shape, prior = case
    each = Distribution(shape, prior.draws(20_000))[samples.owner]
    logs = each.log_likelihoods(samples.times[:, None], samples.solved[:, None])
    logs += (np.log(samples.times) * samples.solved)[:, None]
    expected = logsumexp(logs.reshape(3, 6, -1).sum(axis=1), axis=1, b=1 / 20_000)
    found = Posterior(Binned.of(samples, 1, fine=True), shape, prior).log_evidence
    np.testing.assert_allclose(found, expected, atol=0.03)


def test_gradients_agree_with_differences(case, random):
    samples, shape, prior = case
    runs, moves = (
        Binned.of(samples, 1),
        (random.normal(size=len(KNOTS)), random.normal(size=(5, 3))),
    )

    def evidence(step):
        moved = Shape(KNOTS, shape.log_slopes + step * moves[0]), Prior(*prior + step * moves[1])
        return Posterior(runs, *moved).log_evidence.sum()

    by_shape, by_prior = Posterior(runs, shape, prior).gradients()
    slope = by_shape @ moves[0] + np.sum(by_prior * moves[1])
    assert slope == pytest.approx((evidence(1e-5) - evidence(-1e-5)) / 2e-5, rel=1e-5)


def two_humps(random, size, lucky=0.1):
    return np.where(random.random(size) < lucky, 0.02, 1) * random.lognormal(0, 0.5, size)


def test_fit_pools_a_shape_that_no_family_has(random):
    scales = np.exp(random.normal(5, 1, 60))
    fitted = runcast.fit(run_table(scales[:, None] * two_humps(random, (60, 100))), cores=32)
    truth = scales * two_humps(random, (100_000, 32)).min(axis=1).mean()
    assert set(fitted.family) == {"shared"}
    assert np.median(abs(fitted.expected / truth - 1)) < 0.15
    assert ((fitted.lower < truth) & (truth < fitted.upper)).mean() >= 0.8


def test_fit_keeps_a_family_that_holds(random):
    times = np.exp(random.normal(5, 1, (60, 1)) + random.normal(size=(60, 100)))
    assert set(runcast.fit(run_table(times, np.quantile(times, 0.6)), 1).family) == {"lognormal"}


def test_a_wrong_family_is_overruled_by_ample_runs(random):
    runs = run_table(two_humps(random, (1, 3000), lucky=0.3))
    row = runcast.fit(runs, cores=32, families=["exponential", "weibull"]).iloc[0]
    truth = two_humps(random, (100_000, 32), lucky=0.3).min(axis=1).mean()
    assert row.lower < truth < row.upper < 2 * row.lower


def test_runs_that_never_finish_give_a_bound_until_cores_outweigh_them(random):
    times = np.where(random.random((40, 30)) < 0.3, np.inf, random.lognormal(1, 0.3, (40, 30)))
    fitted = runcast.fit(run_table(times, 3600), cores=[1, 32]).set_index("cores")
    one, many = fitted.loc[1], fitted.loc[32]
    assert one.lower_bound.all() and np.isinf(one.upper).all()
    assert one.expected.median() == pytest.approx(0.3 * 3600, rel=0.15)
    assert not many.lower_bound.any()
    truth = np.where(random.random((9999, 32)) < 0.3, np.inf, random.lognormal(1, 0.3, (9999, 32)))
    assert many.expected.median() == pytest.approx(truth.min(axis=1).mean(), rel=0.1)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("in_whole_steps", [False, True])
def test_neither_a_cutoff_nor_whole_steps_bend_the_shape(seed, in_whole_steps):
    random = np.random.RandomState(seed)
    scales = np.exp(random.normal(2.5, 0.4, 100))
    times = scales[:, None] * random.exponential(size=(100, 200))
    cutoff = np.quantile(times, 0.6).round() + 0.5
    runs = run_table(times.round() if in_whole_steps else times, cutoff)
    runs["runtime"] -= 0.5 * in_whole_steps * ~runs.solved
    fitted = runcast.fit(runs, cores=1, families="shared")
    assert np.median(fitted.expected / scales) == pytest.approx(1, abs=0.1)


def test_an_instance_unlike_the_rest_is_fitted_by_itself(random):
    times = np.r_[random.exponential(500, (40, 100)), 1000 + random.exponential(10, (1, 100))]
    odd = runcast.fit(run_table(times), cores=[8, 10**6]).query("instance == 'i40'")
    np.testing.assert_allclose(odd.expected, [1001.25, 1000], atol=0.5)


def test_a_run_that_overran_the_cutoff_hides_no_stall(random):
    times = np.where(random.random((12, 100)) < 0.3, np.inf, random.lognormal(3, 1, (12, 100)))
    runs = run_table(times, 1e4)
    runs.loc[0, ["runtime", "solved"]] = 10_000.5, True
    fitted = runcast.fit(runs, cores=1)
    assert fitted.lower_bound.all()
    assert fitted.expected.median() == pytest.approx(3000, rel=0.2)


def test_rounded_seconds_are_not_taken_for_a_shift(random):
    scales = np.geomspace(0.05, 2, 12)
    times = (scales[:, None] * random.exponential(size=(12, 100))).round(2)
    np.testing.assert_allclose(runcast.fit(run_table(times), 64).expected, scales / 64, rtol=0.4)
