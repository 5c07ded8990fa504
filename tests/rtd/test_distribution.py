import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import gamma

from runcast.rtd.distribution import Distribution
from runcast.rtd.families import FAMILIES

CASES = {
    "exponential": ([70.0], stats.expon(scale=70)),
    "shifted_exponential": ([70.0, 9.0], stats.expon(9, 70)),
    "lognormal": ([4.0, 1.3], stats.lognorm(1.3, scale=np.exp(4))),
    "shifted_lognormal": ([4.0, 1.3, 9.0], stats.lognorm(1.3, 9, np.exp(4))),
    "weibull": ([70.0, 0.7], stats.weibull_min(0.7, scale=70)),
    "inverse_gaussian": ([70.0, 20.0], stats.invgauss(3.5, scale=20)),
}
every_family = pytest.mark.parametrize("name", FAMILIES)
CORES = [1, 7, 1000, 10**6]


def make(name, parameters=None):
    return Distribution(FAMILIES[name], list(np.array(parameters or CASES[name][0])))


@every_family
def test_functions_agree_with_scipy(name):
    ours, theirs = make(name), CASES[name][1]
    chances = np.array([1e-9, 0.01, 0.5, 0.999])
    times = theirs.ppf(chances)
    np.testing.assert_allclose(ours.ppf(chances), times, rtol=1e-8)
    np.testing.assert_allclose(ours.cdf(times), theirs.cdf(times), rtol=1e-8)
    np.testing.assert_allclose(ours.family.log_pdf(times, ours.parameters), theirs.logpdf(times))
    assert ours.mean() == pytest.approx(theirs.mean(), rel=1e-8)
    assert (ours.cdf(0), ours.ppf(1)) == (0, np.inf)


@pytest.mark.parametrize("n", CORES)
def test_means_match_closed_forms(n):
    assert make("exponential").mean() / make("exponential").mean(n) == pytest.approx(n, rel=1e-9)
    assert make("shifted_exponential").mean(n) == pytest.approx(9 + 70 / n, rel=1e-9)
    for shape in (0.2, 0.7, 5):
        expected = 70 * n ** (-1 / shape) * gamma(1 + 1 / shape)
        assert make("weibull", [70, shape]).mean(n) == pytest.approx(expected, rel=1e-8, abs=0)
    assert make("exponential").mean(n, horizon=30 / n) == pytest.approx(70 / n * -np.expm1(-3 / 7))
    assert make("shifted_exponential").mean(n, horizon=5) == pytest.approx(5)


@pytest.mark.parametrize("n", CORES)
@pytest.mark.parametrize(
    ("name", "a", "b"),
    [
        ("lognormal", 0, 0.05),
        ("lognormal", 0, 4),
        ("inverse_gaussian", 1, 0.01),
        ("inverse_gaussian", 1, 50),
    ],
)
def test_means_match_mpmath(name, a, b, n):
    def survival(t):
        if name == "lognormal":
            return mpmath.ncdf((a - mpmath.log(t)) / b)
        root = mpmath.sqrt(b / t)
        return mpmath.ncdf(root * (1 - t)) - mpmath.exp(2 * b) * mpmath.ncdf(-root * (t + 1))

    grid = np.r_[-70, -45, -30:-2:3, -2:2:0.2, 2:12:2] if b != 4 else np.r_[-70, -30:60:3]
    with mpmath.workdps(25):
        expected = mpmath.quad(
            lambda x: survival(mpmath.exp(x)) ** n * mpmath.exp(x),
            list(grid),
            method="gauss-legendre",
        )
    assert make(name, [a, b]).mean(n) == pytest.approx(float(expected), rel=1e-7, abs=0)


@every_family
def test_multiwalks_match_simulated_races(name, random):
    races = CASES[name][1].rvs((40_000, 8), random_state=random).min(axis=1)
    assert make(name).mean(8) == pytest.approx(races.mean(), rel=0.03)
    assert stats.kstest(races, lambda t: make(name).cdf(t, 8)).pvalue > 1e-3
    assert make(name).ppf(0.9, 8) == pytest.approx(np.quantile(races, 0.9), rel=0.03)


@every_family
@given(chance=st.floats(1e-3, 0.999), n=st.integers(1, 10**6))
def test_quantiles_invert(name, chance, n):
    assert make(name).cdf(make(name).ppf(chance, n), n) == pytest.approx(chance, rel=1e-3)
