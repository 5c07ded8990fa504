"""A runtime distribution, and the multi-walk distributions that follow from it.

The first of n independent walks finishes at Z_n, whose survival function is S^n.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from runcast.rtd.empirical import NEGLIGIBLE_MASS
from runcast.rtd.families import FAMILIES
from runcast.rtd.families.family import Form, Parameters
from runcast.rtd.shape import Shape

# E[Z_n] is integrated piece by piece between the times at which Z_n has these cumulative hazards.
# The pieces follow the mass wherever n puts it, so one rule serves a million cores as well as one.
_HAZARDS = np.array([1e-13, 1e-9, 1e-6, 1e-4, 3e-3, 0.05, 0.3, 1, 2.5, 5, 9, 15, 25, 45, 90, 200])


@dataclass(frozen=True, eq=False)
class Distribution:
    """One distribution, or an array of them if the parameters are arrays."""

    family: Form
    parameters: Parameters

    def __repr__(self) -> str:
        pairs = zip(self.family.parameter_names, self.parameters, strict=True)
        return f"{self.family.name}({', '.join(f'{n}={np.round(v, 6)}' for n, v in pairs)})"

    def __getitem__(self, which: Any) -> Self:
        return type(self)(self.family, [np.asarray(p)[which] for p in self.parameters])

    def describe(self) -> list[str]:
        """The parameters of each distribution as JSON, for a table; empty where there are none."""
        names, shared = self.family.parameter_names, self.family.constants
        return [
            json.dumps(dict(zip(names, row, strict=True)) | shared)
            if np.isfinite(row).all()
            else ""
            for row in np.column_stack(self.parameters).tolist()
        ]

    @classmethod
    def from_descriptions(cls, family: str, descriptions: Iterable[str]) -> Self:
        """Those of the shared shape must all be of one model."""
        rows = [json.loads(description) for description in descriptions]
        form: Form = FAMILIES.get(family) or Shape.from_constants(rows[0])
        return cls(form, [np.array([row[name] for row in rows]) for name in form.parameter_names])

    def sf(self, t: ArrayLike, cores: int = 1) -> np.ndarray:
        return np.exp(-cores * self._hazard(t))

    def cdf(self, t: ArrayLike, cores: int = 1) -> np.ndarray:
        return -np.expm1(-cores * self._hazard(t))

    def outlasts(self, horizon: float, cores: int) -> np.ndarray:
        """Whether there is a chance worth mention that no walk has ended by the horizon."""
        if np.isinf(horizon):
            return np.zeros(np.shape(self.parameters[0]), bool)
        return self.sf(horizon, cores) > NEGLIGIBLE_MASS

    def ppf(self, probability: ArrayLike, cores: int = 1) -> np.ndarray:
        with np.errstate(divide="ignore"):
            hazard = -np.log1p(-np.asarray(probability, float)) / cores
        return self.family.time_at(hazard, self.parameters)

    def mean(self, cores: int = 1, horizon: ArrayLike = np.inf) -> np.ndarray:
        """E[Z_n], or with a horizon the restricted mean E[min(Z_n, horizon)]."""
        origin = np.minimum(self.ppf(0.0), horizon)
        nodes, weights = self.family.quadrature
        ahead = (..., *[None] * origin.ndim)  # short axes go first, where numpy loops fastest
        with np.errstate(over="ignore"):
            edges = self.family.time_at(_HAZARDS[ahead] / cores, self.parameters)
            logs = np.log(np.clip(np.minimum(edges, horizon) - origin, 1e-300, 1e300))
            half_width = np.diff(logs, axis=0) / 2
            elapsed = np.exp(logs[:-1] + np.multiply.outer(1 + nodes, half_width))
            heights = self.sf(origin + elapsed, cores) * elapsed
        pieces = np.einsum("i,i...", weights, heights) * half_width
        return origin + np.exp(logs[0]) + pieces.sum(axis=0)

    def log_likelihoods(self, times: np.ndarray, solved: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return np.where(
                solved, self.family.log_pdf(times, self.parameters), -self._hazard(times)
            )

    def _hazard(self, t: ArrayLike) -> np.ndarray:
        return self.family.hazard(np.maximum(t, 0.0), self.parameters)
