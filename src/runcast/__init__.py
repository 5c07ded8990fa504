"""Forecast how long a randomized solver takes, on one core or many."""

# On first use, so that the command line and the workflow's jobs start quickly.
lazy from runcast.api.comparison import compare
lazy from runcast.api.fitting import fit
lazy from runcast.api.plans import plan
lazy from runcast.api.prediction import load_model
lazy from runcast.api.running import forecast
lazy from runcast.api.studies import curves, read_traces
lazy from runcast.errors import RuncastError
lazy from runcast.models.pace import PaceRegression

__all__ = [
    "PaceRegression",
    "RuncastError",
    "compare",
    "curves",
    "fit",
    "forecast",
    "load_model",
    "plan",
    "read_traces",
]
