"""How close forecasts come, on log10 of the mean runtime."""

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import spearmanr

from runcast.seeds import stream

RESAMPLES = 500
ROUNDING = 1e-3  # a mean restricted to the cutoff can only come near it
SCORES = ("rmse", "cc", "rmse_corrected", "cc_corrected")
COLUMNS = [
    *("model", "cores", "rmse", "cc", "spearman", "spearman_p", "instances", "restricted"),
    *("noise_floor", "rmse_corrected", "cc_corrected", "rmse_10_races", "cc_10_races"),
    *("coverage", "coverage_raw", "log_likelihood"),
    *(f"{score}_{end}" for score in SCORES for end in ("lower", "upper")),
]


def score_predictions(
    predictions: pd.DataFrame, forecasts: pd.DataFrame, seed: int
) -> pd.DataFrame:
    likelihoods = forecasts.groupby("model").log_likelihood.mean()
    rows = [
        {"model": model, "cores": cores, "log_likelihood": likelihoods[model]}
        | score_rows(group, seed)
        for (model, cores), group in predictions.groupby(["model", "cores"], sort=False)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def score_rows(rows: pd.DataFrame, seed: int) -> dict[str, float]:
    """For one model and core count."""
    labelled = rows.dropna(subset="actual")
    row = {"instances": len(labelled), "restricted": labelled.restricted.sum()}
    if labelled.empty:
        return row
    predicted, actual, raced = (
        np.log10(labelled[column].to_numpy(float))
        for column in ("predicted", "actual", "actual_10_races")
    )
    variance = labelled.label_noise**2
    noise = variance.fillna(variance.mean()).to_numpy()
    row |= _scores(predicted, actual, noise) | {"noise_floor": np.sqrt(noise.mean())}
    steadied = (noise + noise.mean()) / 2  # a few runs say little of their own variance
    row |= {
        "coverage": coverage(labelled, steadied),
        "coverage_raw": coverage(labelled, 0 * actual),
    }
    by_races = _scores(predicted, raced, noise)
    row |= {"rmse_10_races": by_races["rmse"], "cc_10_races": by_races["cc"]}
    if len(actual) > 2 and np.isfinite(row["cc"]):
        row["spearman"], row["spearman_p"] = spearmanr(predicted, actual)
    picks = stream("resamples", seed).randint(len(actual), size=(RESAMPLES, len(actual)))
    for score, values in _scores(predicted[picks], actual[picks], noise[picks]).items():
        if np.isfinite(row[score]) and np.isfinite(values).any():
            row[f"{score}_lower"], row[f"{score}_upper"] = np.nanquantile(values, [0.05, 0.95])
    return row


def coverage(labelled: pd.DataFrame, noise: np.ndarray) -> float:
    is_known = np.isfinite(labelled.lower + labelled.upper + noise).all()
    return is_covered(labelled, noise).mean() if is_known else np.nan


def is_covered(labelled: pd.DataFrame, noise: np.ndarray) -> pd.Series:
    """Whether each label is within its interval, each side widened by the label's variance."""
    lower, upper, actual = (
        np.log10(labelled[column] / labelled.predicted) for column in ("lower", "upper", "actual")
    )
    allowed = np.where(actual < 0, lower, upper) ** 2 + ndtri(0.95) ** 2 * noise + ROUNDING**2
    return actual**2 <= allowed


def _scores(predicted: np.ndarray, actual: np.ndarray, noise: np.ndarray) -> dict[str, np.ndarray]:
    """Along the last axis. The corrected scores take the labels' own variance out."""
    squared_error, label_variance = ((predicted - actual) ** 2).mean(-1), noise.mean(-1)
    covariance = (predicted * (actual - actual.mean(-1, keepdims=True))).mean(-1)

    def correlation(actual_variance: np.ndarray) -> np.ndarray:
        variances = np.array([predicted.var(-1), actual_variance])
        return (covariance / np.sqrt(np.where(variances > 1e-20, variances, np.nan).prod(0))).clip(
            -1, 1
        )

    return {
        "rmse": np.sqrt(squared_error),
        "cc": correlation(actual.var(-1)),
        "rmse_corrected": np.sqrt(np.maximum(squared_error - label_variance, 0)),
        "cc_corrected": correlation(actual.var(-1) - label_variance),
    }
