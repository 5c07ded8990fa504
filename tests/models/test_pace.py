import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from runcast import PaceRegression


@pytest.mark.parametrize("estimator", ["eb", "ols", "pace2", "pace4", "pace6"])
@pytest.mark.parametrize("name", ["small", "sparse", "collinear", "few_rows"])
def test_results_agree_with_weka(shared, name, estimator):
    train, test, coefficients, predictions = (
        pd.read_csv(shared / f"pace/{name}.{part}.csv")
        for part in ("train", "test", "coefficients", "predictions")
    )
    model = PaceRegression(estimator).fit(train.drop(columns="y"), train.y)
    ours = np.r_[model.intercept_, model.coef_]
    np.testing.assert_allclose(ours, coefficients[estimator], rtol=0, atol=1e-9)
    predicted = model.predict(test.drop(columns="y"))
    np.testing.assert_allclose(predicted, predictions[estimator], rtol=0, atol=1e-9)


@parametrize_with_checks([PaceRegression(), PaceRegression("pace6")])
def test_scikit_learn_accepts_it(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ["eb", "nested", "pace2", "pace4", "pace6"])
def test_it_beats_least_squares_where_most_features_are_noise(estimator, random):
    x, truth = random.normal(size=(150, 60)), np.r_[2, -1, 1, np.zeros(57)]
    y = x @ truth + random.normal(size=150)
    error = np.sum((PaceRegression(estimator).fit(x, y).coef_ - truth) ** 2)
    assert error < np.sum((LinearRegression().fit(x, y).coef_ - truth) ** 2) * 0.8


def test_units_and_collinear_columns_change_nothing(random):
    x = random.normal(size=(60, 3))
    y = x @ [1, 2, 0] + random.normal(size=60)
    awkward = np.c_[x * [1e8, 1e-9, 1], 3e8 * x[:, 0], np.ones(60)]
    model = PaceRegression().fit(awkward, y)
    np.testing.assert_allclose(model.predict(awkward), PaceRegression().fit(x, y).predict(x))
    assert not model.coef_[3:].any()


def test_too_few_rows_are_screened_or_refused(random):
    x = random.normal(size=(30, 50))
    y = 5 * x[:, 44] + random.normal(size=30)
    coefficients = PaceRegression().fit(x, y).coef_
    assert np.count_nonzero(coefficients) <= 9
    assert coefficients[44] == pytest.approx(5, abs=1)
    with pytest.raises(ValueError, match="50 features need 71 rows"):
        PaceRegression(screen=False).fit(x, y)


@pytest.mark.parametrize("slope", [0, 2])
def test_an_exact_fit_is_left_alone(slope):
    x = np.arange(30.0)[:, None]
    assert PaceRegression().fit(x, slope * x[:, 0]).coef_ == pytest.approx([slope])
