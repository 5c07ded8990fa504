"""Regressors as config names them."""

import contextlib
import inspect
import pkgutil
from collections.abc import Mapping
from typing import Any

lazy from sklearn.base import BaseEstimator, RegressorMixin
lazy from sklearn.pipeline import make_pipeline
lazy from sklearn.preprocessing import StandardScaler

from runcast.errors import RuncastError, unknown
from runcast.registry import REGRESSORS


def make_regressor(settings: Mapping[str, Any], seed: int) -> Any:
    """From {builtin: name}, or from {class: dotted name} and the regressor's parameters."""
    if "builtin" in settings:
        regressor = REGRESSORS[settings["builtin"]].load()()
    else:
        regressor = _construct(
            settings["class"], {k: v for k, v in settings.items() if k != "class"}
        )
    unseeded = [
        k for k, v in regressor.get_params().items() if k.endswith("random_state") and v is None
    ]
    return regressor.set_params(**dict.fromkeys(unseeded, seed % 2**32))


def _construct(dotted: str, parameters: dict[str, Any]) -> Any:
    try:
        kind = pkgutil.resolve_name(dotted)
    except (ImportError, AttributeError, ValueError) as error:
        raise RuncastError(f"cannot import {dotted}: {error}") from None
    if not (
        isinstance(kind, type)
        and issubclass(kind, RegressorMixin)
        and issubclass(kind, BaseEstimator)
    ):
        raise RuncastError(f"{dotted} is not a scikit-learn regressor")
    signature = inspect.signature(kind).parameters
    takes_any = any(p.kind is p.VAR_KEYWORD for p in signature.values())
    for name, value in parameters.items():
        if name not in signature and not takes_any:
            raise RuncastError(unknown("parameter", name, signature))
        if isinstance(value, str):
            with contextlib.suppress(ValueError):
                number = float(value)  # YAML leaves 1e3 a string
                parameters[name] = int(number) if number.is_integer() else number
    try:
        regressor = kind(**parameters)
    except TypeError as error:
        raise RuncastError(str(error)) from None
    if hasattr(regressor, "_parameter_constraints"):
        regressor._validate_params()
    # Features differ in scale by many orders of magnitude, which most regressors cannot bear.
    return make_pipeline(StandardScaler(), regressor)
