"""Forecast how long a randomized solver takes, on one core or many."""

import pkgutil
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from runcast.api.comparison import compare
    from runcast.api.fitting import fit
    from runcast.api.plans import plan
    from runcast.api.prediction import load_model
    from runcast.api.running import forecast
    from runcast.api.studies import curves, read_traces
    from runcast.errors import RuncastError
    from runcast.models.pace import PaceRegression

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
    "compare": "api.comparison",
    "curves": "api.studies",
    "fit": "api.fitting",
    "forecast": "api.running",
    "load_model": "api.prediction",
    "plan": "api.plans",
    "read_traces": "api.studies",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'runcast' has no attribute {name!r}")
    return pkgutil.resolve_name(f"runcast.{_HOMES[name]}:{name}")


def __dir__() -> list[str]:
    return __all__
