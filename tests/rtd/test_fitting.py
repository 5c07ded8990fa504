import lifelines
import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import runcast
from runcast.rtd.families import FAMILIES
from runcast.rtd.fitting import (
    choose_family,
    fit_distribution,
    fit_families,
    fit_table,
    ks_distances,
)
from runcast.rtd.samples import Samples

TRUTHS = {
    "exponential": stats.expon(scale=1e4),
    "shifted_exponential": stats.expon(2e3, 1e4),
    "lognormal": stats.lognorm(1.2, scale=1e4),
    "shifted_lognormal": stats.lognorm(1.2, 5e3, 1e4),
    "weibull": stats.weibull_min(0.6, scale=1e4),
    "inverse_gaussian": stats.invgauss(2, scale=5e3),
}


def draw(truth, instances, runs, censored, random):
    times, cutoff = truth.rvs((instances, runs), random_state=random), truth.ppf(1 - censored)
    return Samples.of_rows(np.minimum(times, cutoff), times < cutoff)


@pytest.mark.parametrize("scale", [1e-4, 1, 1e9])
@pytest.mark.parametrize(
    ("name", "fitter"),
    [
        ("exponential", lifelines.ExponentialFitter),
        ("lognormal", lifelines.LogNormalFitter),
        ("weibull", lifelines.WeibullFitter),
    ],
)
def test_censored_fits_agree_with_lifelines(name, fitter, scale, random):
    times, cutoffs = random.lognormal(1, 1, 300), random.uniform(0.5, 9, 300)
    observed, solved = np.minimum(times, cutoffs), times < cutoffs
    theirs = fitter().fit(observed, solved)
    ours = fit_distribution(FAMILIES[name], Samples.of(scale * observed, solved))
    grid = np.array([0.3, 3, 20])
    np.testing.assert_allclose(
        ours.sf(scale * grid), theirs.survival_function_at_times(grid), rtol=1e-3
    )


@pytest.mark.parametrize("censored", [0, 0.4])
@pytest.mark.parametrize("name", ["shifted_lognormal", "inverse_gaussian"])
def test_no_optimiser_improves_on_the_fit(name, censored, random):
    samples = draw(TRUTHS[name], 1, 400, censored, random)

    def loss(p):
        theirs = (
            stats.invgauss(p[0] / p[1], scale=p[1])
            if len(p) == 2
            else stats.lognorm(p[1], p[2], np.exp(p[0]))
        )
        return -np.where(
            samples.solved, theirs.logpdf(samples.times), theirs.logsf(samples.times)
        ).sum()

    fit = fit_families(samples, [name])[name]
    ours = np.ravel(fit.distribution.parameters)
    assert fit.log_likelihood[0] == pytest.approx(-loss(ours))
    assert optimize.minimize(loss, ours, method="Nelder-Mead").fun > loss(ours) - 1e-3


@pytest.mark.parametrize("name", FAMILIES)
def test_timeouts_do_not_bias_the_mean(name, random):
    fitted = fit_distribution(FAMILIES[name], draw(TRUTHS[name], 100, 1000, 0.4, random))
    assert np.median(fitted.mean()) == pytest.approx(TRUTHS[name].mean(), rel=0.05)


def test_the_shift_is_not_overstated(random):
    samples = draw(TRUTHS["shifted_exponential"], 4000, 40, 0, random)
    _, shift = fit_distribution(FAMILIES["shifted_exponential"], samples).parameters
    assert samples.fastest.mean() > 2200
    assert shift.mean() == pytest.approx(2000, rel=0.01)


@pytest.mark.parametrize("name", FAMILIES)
def test_the_true_family_is_chosen(name, random):
    samples = draw(TRUTHS[name], 30, 200, 0.1, random)
    assert choose_family(fit_families(samples), FAMILIES, samples) == name


def test_ks_distance_agrees_with_scipy(random):
    samples = draw(TRUTHS["lognormal"], 3, 50, 0, random)
    fitted = fit_distribution(FAMILIES["exponential"], samples)
    expected = [stats.kstest(t, stats.expon(scale=t.mean()).cdf).statistic for t, _ in samples]
    np.testing.assert_allclose(ks_distances(fitted, samples), expected)


@pytest.mark.parametrize(
    ("times", "solved"),
    [
        ([0] * 6, [1] * 6),
        ([7] * 6, [1] * 6),
        ([0, 0, 1, 3, 9], [1] * 5),
        ([7, 7, 7, 9, 9], [1, 1, 1, 0, 0]),
        ([0, 1, 5, 6, 9], [0, 0, 1, 1, 1]),
    ],
)
def test_awkward_runs_give_finite_fits(times, solved):
    table = fit_table(pd.Index(["a"]), Samples.of(times, solved), list(FAMILIES))
    assert np.isfinite(table[["log_likelihood", "ks_distance", "tail_score"]]).all(axis=None)
    assert table["mean"].between(0.4, 1e5).all()


def test_an_instance_that_never_solved_is_a_lower_bound():
    runs = pd.DataFrame(
        {"instance": [*"aaabbb"], "runtime": [1, 2, 3, 9, 9, 9], "solved": [1, 1, 1, 0, 0, 0]}
    )
    easy, hard = runcast.fit(runs, cores=1).itertuples()
    assert (easy.expected, easy.lower_bound) == (pytest.approx(2), False)
    assert (hard.lower, hard.upper, hard.lower_bound) == (
        pytest.approx(27 / np.log(20)),
        np.inf,
        True,
    )


@pytest.mark.parametrize("name", ["exponential", "shifted_exponential", "lognormal"])
def test_intervals_cover_the_truth(name, random):
    samples = draw(TRUTHS[name], 150, 60, 0.2, random)
    runs = pd.DataFrame(
        {"instance": samples.owner, "runtime": samples.times, "solved": samples.solved}
    )
    fitted = runcast.fit(runs, cores=8, families=name)
    truth = TRUTHS[name].rvs((100_000, 8), random_state=random).min(axis=1).mean()
    assert 0.82 <= ((fitted.lower < truth) & (truth < fitted.upper)).mean() <= 0.97
