import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import least_squares

import runcast
from runcast.anytime.fitting import Curves

TIMES = np.geomspace(1, 3000, 40)
FORMULAS = {
    "LGM": lambda t, a, b, c, d: a + b / (1 + np.exp(c * np.log(t) + d)),
    "DCM": lambda t, a, b, c, d: a + b * np.exp(c * t**d),
    "ELM": lambda t, a, b, c, d: a + b * np.exp(c * np.log(t + d)),
    "GPM": lambda t, a, b, c, d: a + b * np.exp(c * np.exp(d * t)),
}
TRUTHS = {
    "LGMP": (2, 90, 1.3, -6),
    "LGMN": (92, -90, -1.3, 6),
    "DCMP": (2, 90, -0.05, 0.6),
    "DCMN": (95, -90, -12, -0.7),
    "ELMP": (1, 900, -0.8, 20),
    "ELMN": (200, -20, 0.25, 5),
    "GPMP": (3, 150, -0.5, 0.001),
    "GPMN": (90, -85, -3, -0.01),
}


def table_of(qualities, times=TIMES):
    return pd.DataFrame({"evaluations": times, "quality": qualities})


def phi_by_hand(row, points, floor=0.5):
    times, gaps = points.evaluations.to_numpy(float), (points.quality - row.reference).abs()
    if row.model == "ANN":
        *units, last = map(float, row.weights.split())
        slopes, biases, outputs = np.reshape(units, (6, 3)).T
        values = last + np.tanh(np.log(times)[:, None] * slopes + biases) @ outputs
    else:
        with np.errstate(over="ignore"):
            values = FORMULAS[row.model[:3]](times, row.A, row.B, row.C, row.D)
    return np.mean((values - points.quality) ** 2 / np.maximum(gaps, floor))


@pytest.mark.parametrize("model", TRUTHS)
def test_each_model_recovers_its_own_curve(model):
    points = table_of(FORMULAS[model[:3]](TIMES, *TRUTHS[model]))
    fit = runcast.curves(points, model, bound=0).iloc[0]
    assert fit[list("ABCD")].tolist() == pytest.approx(TRUTHS[model], rel=2e-3)
    assert fit.phi < 1e-6


@given(
    st.lists(st.integers(1, 10**9), min_size=1, max_size=12, unique=True), st.data(), st.booleans()
)
def test_phi_is_that_of_the_printed_parameters(times, data, maximise):
    falls = data.draw(st.lists(st.integers(1, 50), min_size=len(times), max_size=len(times)))
    points = table_of((-1 if maximise else 1) * (-70 - np.cumsum(falls)), sorted(times))
    fits = runcast.curves(points, maximise=maximise)
    assert len(fits) == 9 and fits.best.sum() == 1
    for row in fits.itertuples():
        assert row.phi == pytest.approx(phi_by_hand(row, points), rel=1e-3, abs=1e-3)
        assert (
            row.model == "ANN"
            or row.B * (-1 if maximise else 1) * (1 if row.model[3] == "P" else -1) >= 0
        )


def test_pooled_fits_of_the_published_runs_are_as_good_as_scipys(published):
    curves = Curves(published, per_run=False)
    phi, floor = curves.phi("LGMP"), curves.monotone_floor()
    assert [np.median(phi), np.median(floor)] == pytest.approx([0.670, 0.56], abs=0.005)
    assert (floor <= phi).all() and phi.max() <= 4
    for curve in range(0, 600, 50):
        times, gaps = (
            values[curves.curve_of == curve] for values in (published.times, published.gaps)
        )

        def errors(p, times=times, gaps=gaps):
            return (FORMULAS["LGM"](times, *p) - gaps) / np.sqrt(np.maximum(gaps, 0.5))

        assert phi[curve] <= np.mean(least_squares(errors, [0, gaps.max(), 1, -4]).fun ** 2) * 1.003
