"""Counterparts of the WEKA regressors that the 2016 paper compares with Pace regression."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.cluster import KMeans
from sklearn.feature_selection import SelectKBest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from runcast.models.pace import PaceRegression, correlations


def simple_linear() -> Any:
    """Least squares on the one feature that fits best."""
    return make_pipeline(SelectKBest(correlations, k=1), LinearRegression())


def linear() -> Any:
    """Least squares on the features that Pace regression would be given."""
    return PaceRegression(estimator="ols")


def gaussian_process() -> Any:
    kernel = ConstantKernel() * RBF(10.0, (1.0, 1e3)) + WhiteKernel(0.5, (1e-3, 10.0))
    return make_pipeline(StandardScaler(), GaussianProcessRegressor(kernel, normalize_y=True))


def rbf_network() -> Any:
    return make_pipeline(StandardScaler(), RbfNetwork())


class RbfNetwork(RegressorMixin, BaseEstimator):
    """Ridge regression on Gaussian bumps around k-means centres."""

    def __init__(self, centres: int = 8, random_state: int | None = None) -> None:
        self.centres = centres
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        centres = min(self.centres, len(np.unique(X, axis=0)))
        self.clusters_ = KMeans(centres, n_init=1, random_state=self.random_state).fit(X)
        self.width_ = float(self.clusters_.transform(X).mean()) or 1.0
        self.output_ = Ridge(alpha=1e-2).fit(self._bumps(X), y)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.output_.predict(self._bumps(X))

    def _bumps(self, X: ArrayLike) -> np.ndarray:
        return np.exp(-((self.clusters_.transform(X) / self.width_) ** 2) / 2)
