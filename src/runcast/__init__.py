"""Forecast how long a randomized solver takes, on one core or many."""

import pkgutil
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from runcast.api import fit
    from runcast.errors import RuncastError
    from runcast.models.pace import PaceRegression
    from runcast.plans import compare, plan
    from runcast.prediction import load_model
    from runcast.studies import curves, forecast, read_traces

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

# Imported on first use, so that the command line and the workflow's jobs start quickly.
_HOMES = {
    "PaceRegression": "models.pace",
    "RuncastError": "errors",
    "compare": "plans",
    "curves": "studies",
    "fit": "api",
    "forecast": "studies",
    "load_model": "prediction",
    "plan": "plans",
    "read_traces": "studies",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'runcast' has no attribute {name!r}")
    return pkgutil.resolve_name(f"runcast.{_HOMES[name]}:{name}")


def __dir__() -> list[str]:
    return __all__
