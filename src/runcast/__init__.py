"""Forecast how long a randomized solver takes, on one core or many."""

import pkgutil
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from runcast.api import fit
    from runcast.errors import RuncastError
    from runcast.models.pace import PaceRegression
    from runcast.prediction import load_model

__all__ = ["PaceRegression", "RuncastError", "fit", "load_model"]

# Imported on first use, so that the command line and the workflow's jobs start quickly.
_HOMES = {
    "PaceRegression": "models.pace",
    "RuncastError": "errors",
    "fit": "api",
    "load_model": "prediction",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'runcast' has no attribute {name!r}")
    return pkgutil.resolve_name(f"runcast.{_HOMES[name]}:{name}")


def __dir__() -> list[str]:
    return __all__
