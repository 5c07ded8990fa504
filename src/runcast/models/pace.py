"""Pace regression, with the numbers of WEKA 3.6."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular
from scipy.special import softmax
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from runcast.errors import unknown
from runcast.models.mixtures import NEGLIGIBLE_SQUARE, chi_square_mixture, normal_mixture

ESTIMATORS = ("eb", "ols", "nested", "pace2", "pace4", "pace6")
SPARE_ROWS = 21
NEGLIGIBLE_EFFECT, CERTAIN_EFFECT = 0.7, 10.0


class PaceRegression(RegressorMixin, BaseEstimator):
    """Linear regression that shrinks each effect by what all the effects say about their sizes.

    Parameters
    ----------
    estimator : {"eb", "ols", "nested", "pace2", "pace4", "pace6"}, default="eb"
        How effects are adjusted. "eb", empirical Bayes on a normal mixture, is WEKA's default.
    screen : bool, default=True
        The method needs 21 more rows than features. With fewer, keep only the features that
        correlate most with the target; if False, raise an error as WEKA does.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        Zero for constant, collinear and screened-out features.
    intercept_ : float

    References
    ----------
    Y. Wang and I. H. Witten, "Modeling for optimal probability prediction", ICML 2002.

    Examples
    --------
    >>> x = np.arange(30.0).reshape(-1, 1)
    >>> PaceRegression().fit(x, 2 * x[:, 0] + 1).predict([[100]]).round(6)
    array([201.])
    """

    def __init__(self, estimator: str = "eb", screen: bool = True) -> None:
        self.estimator = estimator
        self.screen = screen

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.estimator not in ESTIMATORS:
            raise ValueError(unknown("estimator", str(self.estimator), ESTIMATORS))
        features, target = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        rows, width = features.shape
        if rows < width + SPARE_ROWS and not self.screen:
            raise ValueError(f"{width} features need {width + SPARE_ROWS} rows, not {rows}")
        design = np.c_[np.ones(rows), features]
        columns = _independent(design, np.r_[0, 1 + screened(features, target)])
        columns = columns[_elimination_order(design[:, columns], target)]

        q, r = np.linalg.qr(design[:, columns])
        signs = np.sign(np.diag(r))
        q, r = q * signs, r * signs[:, None]
        effects = q.T @ target
        noise = np.linalg.norm(target - q @ effects) / np.sqrt(max(rows - len(columns), 1))
        if noise > 1e-13 * np.linalg.norm(effects):  # an exact fit has nothing to shrink
            effects = noise * _adjust(effects / noise, self.estimator)
        coefficients = np.zeros(width + 1)
        coefficients[columns] = solve_triangular(r, effects)
        self.intercept_, self.coef_ = float(coefficients[0]), coefficients[1:]
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False) @ self.coef_ + self.intercept_


def screened(features: np.ndarray, target: np.ndarray) -> np.ndarray:
    """As many features as the rows can bear, those most correlated with the target, in order."""
    allowed = max(len(target) - SPARE_ROWS, len(target) // 5)
    return np.sort(np.argsort(-correlations(features, target), kind="stable")[:allowed])


def correlations(features: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Proportional to the size of each column's correlation with the target; 0 if constant."""
    centred = features - features.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    varies = lengths > 1e-10 * np.linalg.norm(features, axis=0)
    return np.abs((target - target.mean()) @ centred) / np.where(varies, lengths, np.inf)


def _independent(design: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Drop each column that those before it explain. Unlike WEKA's, the test ignores units."""
    basis, kept = np.empty((len(design), 0)), []
    for column in columns:
        residual = design[:, column]
        for _ in range(2):  # once leaves too much rounding error
            residual = residual - basis @ (basis.T @ residual)
        if np.linalg.norm(residual) > 1e-10 * np.linalg.norm(design[:, column]):
            basis = np.c_[basis, residual / np.linalg.norm(residual)]
            kept.append(column)
    return np.array(kept)


def _elimination_order(design: np.ndarray, target: np.ndarray) -> list[int]:
    """The intercept, then the columns from the last to the first that backward search removes."""
    remaining, removed = list(range(design.shape[1])), []
    factor: Any = np.linalg.qr(np.c_[design / np.linalg.norm(design, axis=0), target], mode="r")
    while (size := len(remaining)) > 1:
        inverse = solve_triangular(factor[:size, :size], np.eye(size))
        rise = (inverse @ factor[:size, size]) ** 2 / (inverse**2).sum(axis=1)
        weakest = 1 + int(rise[1:].argmin())
        removed.append(remaining.pop(weakest))
        factor = np.linalg.qr(np.delete(factor, weakest, axis=1), mode="r")
    return [0, *reversed(removed)]


def _adjust(effects: np.ndarray, estimator: str) -> np.ndarray:
    if estimator == "ols":
        return effects
    if estimator.startswith("pace"):
        squares = _adjust_squares(effects**2, estimator)
        return np.sign(effects) * np.sqrt(squares * (squares > NEGLIGIBLE_SQUARE))
    points, weights = normal_mixture(effects)
    expected = softmax(np.log(weights) - (effects[:, None] - points) ** 2 / 2, axis=1) @ points
    if estimator == "nested":
        adjusted = _best_prefix(effects, gains=2 * effects * expected - effects**2)
    else:
        adjusted = np.where(np.abs(effects) > CERTAIN_EFFECT, effects, expected)
    return adjusted * (np.abs(adjusted) > NEGLIGIBLE_EFFECT)


def _adjust_squares(squares: np.ndarray, estimator: str) -> np.ndarray:
    points, weights = chi_square_mixture(squares)
    # The root of a square may have either sign, so each point counts once for each.
    roots, sizes = np.r_[np.sqrt(points), -np.sqrt(points)], np.sqrt(squares)[:, None]
    posterior = softmax(np.log(np.r_[weights, weights]) - (sizes - roots) ** 2 / 2, axis=1)
    if estimator == "pace6":
        return np.where(squares > CERTAIN_EFFECT**2, squares, (posterior @ np.abs(roots)) ** 2)
    gains = (posterior * (np.repeat([1, -1], len(points)) * roots**2 - sizes / 2)).sum(axis=1)
    return _best_prefix(squares, gains) if estimator == "pace2" else squares * (gains > 0)


def _best_prefix(values: np.ndarray, gains: np.ndarray) -> np.ndarray:
    return values * (np.arange(len(values)) <= np.cumsum(gains).argmax())
