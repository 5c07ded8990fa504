"""What is known of each instance's runtime distribution, as equally likely draws of its hazard.

All walks on an instance share its draw, so n walks have n times the hazard of each draw by itself.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from runcast.errors import RuncastError
from runcast.rtd.distribution import Distribution
from runcast.rtd.estimates import MUCH_CENSORING, pooled_if_better
from runcast.rtd.failures import Failures
from runcast.rtd.families import FAMILIES
from runcast.rtd.fitting import choose_family, fit_distribution, fit_families
from runcast.rtd.misfit import find_misfits
from runcast.rtd.samples import Samples

DRAWS = 32
INSTANCES_TO_CHOOSE_ON, INSTANCES_AT_ONCE = 150, 500
FEWER_DRAWS = np.isin(np.arange(DRAWS) % 4, (0, 3))  # an even half, where those are enough
# Faith in a fitted family is the number of finished runs that it is worth. It follows how well the
# family foretells the runs that finish by these hazards.
TESTED_HAZARDS, LEAST_FAITH, MOST_FAITH = (0.02, 0.1, 0.4), 3.0, 150.0
LONGEST = 1e100
LATE_HAZARD, JUST_BEFORE = 5.0, 0.999


class Hazards(Protocol):
    is_counted: ClassVar[bool]  # from an instance's own runs, so that each time has its own luck

    def at(self, times: np.ndarray, rows: slice) -> np.ndarray:
        """From instances x times to instances x draws x times. The slowest draw comes first."""

    def time_at(self, hazard: float) -> np.ndarray:
        """By instance, for a middling draw."""


@dataclass(frozen=True, eq=False)
class Drawn:
    draws: Distribution
    is_counted: ClassVar[bool] = False

    @classmethod
    def spread_over(cls, draws: Distribution) -> Self:
        """An even choice among many draws."""
        order = np.argsort(-draws.ppf(0.5), axis=1)
        chosen = order[:, ((np.arange(DRAWS) + 0.5) * order.shape[1] / DRAWS).astype(int)]
        return cls(draws[np.arange(len(order))[:, None], chosen])

    def at(self, times: np.ndarray, rows: slice) -> np.ndarray:
        return self.draws.family.hazard(times[:, None], self.draws[rows, :, None].parameters)

    def time_at(self, hazard: float) -> np.ndarray:
        return np.median(self.draws.family.time_at(np.array(hazard), self.draws.parameters), axis=1)


class Observed:
    """Families fitted to the runs, which give way to the runs themselves as more have finished.

    At each time, the ratio of the true hazard to the fitted one has a gamma posterior.
    """

    is_counted: ClassVar[bool] = True

    def __init__(self, samples: Samples, fits: list[Distribution]) -> None:
        """An instance takes the first of the fits that it has."""
        self.samples, self.fits = samples, fits
        self.logs = np.log(samples.times)
        self.width = np.ptp(self.logs) + 2
        self.keys = samples.owner * self.width + self.logs
        at_risk = samples.runs[samples.owner] - samples.rank
        self.totals = [np.r_[0, np.cumsum(samples.solved / at_risk**k)] for k in range(3)]
        seen = np.minimum(
            np.column_stack([*map(self.time_at, TESTED_HAZARDS)]), samples.longest[:, None]
        )
        events, exposure = self._counts(seen, slice(None))
        expected = exposure * self._fitted(seen, slice(None))
        misfit = np.sum((events - expected) ** 2 - expected) / (np.sum(expected**2) + 1e-12)
        faith = 1 / np.clip(misfit, 1 / MOST_FAITH, 1 / LEAST_FAITH)
        self.faith = np.clip(samples.solved_runs / 4, 0.5, faith)

    def _counts(self, times: np.ndarray, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        """The runs finished by each time, and that over Nelson and Aalen's hazard.

        Where others were cut off before, they count as the fewer that would tell as much.
        """
        owner = np.arange(self.samples.size)[rows, None]
        logs = np.maximum(np.log(np.maximum(times, 1e-300)), self.logs.min() - 1)
        ends = np.searchsorted(self.keys, owner * self.width + logs, "right")
        starts = self.samples.bounds[owner]
        events, counted, variance = (totals[ends] - totals[starts] for totals in self.totals)
        events = np.minimum(events, 2 * (np.cosh(counted) - 1) / np.maximum(variance, 1e-300))
        return events, np.where(
            events > 0, events / np.maximum(counted, 1e-300), self.samples.runs[owner]
        )

    def _first(self, values: list[np.ndarray], rows: slice) -> np.ndarray:
        found = values[-1]
        for fit, own in zip(self.fits[-2::-1], values[-2::-1], strict=True):
            found = np.where(np.isfinite(fit.parameters[0][rows]), own.T, found.T).T
        return found

    def _fitted(self, times: np.ndarray, rows: slice) -> np.ndarray:
        with np.errstate(all="ignore"):
            values = [fit.family.hazard(times, fit[rows, None].parameters) for fit in self.fits]
        return np.minimum(self._first(values, rows), LONGEST)

    def at(self, times: np.ndarray, rows: slice) -> np.ndarray:
        seen, faith = np.minimum(times, self.samples.longest[rows, None]), self.faith[rows, None]
        events, exposure = self._counts(seen, rows)
        shape = (faith + events)[:, None]
        mean = (
            self._fitted(times, rows)
            * (faith + events)
            / (faith + exposure * self._fitted(seen, rows))
        )
        mean = np.maximum(
            mean, (events - 3 * np.sqrt(events)) / exposure
        )  # where the fit says never
        # Wilson and Hilferty's quantiles of the gamma.
        normal = ndtri((np.arange(DRAWS)[:, None] + 0.5) / DRAWS)
        root = np.maximum(1 - 1 / (9 * shape) + normal / (3 * np.sqrt(shape)), 0.05)
        return np.maximum.accumulate(mean[:, None] * root * root * root, axis=2)

    def time_at(self, hazard: float) -> np.ndarray:
        with np.errstate(all="ignore"):
            times = [fit.family.time_at(np.array(hazard), fit.parameters) for fit in self.fits]
        return self._first(times, slice(None))


@dataclass(frozen=True, eq=False)
class Failing:
    """Walks that may fail first, and then never finish."""

    sound: Hazards
    chance: np.ndarray  # by instance
    times: np.ndarray  # instances x equally likely times of failure
    is_counted: ClassVar[bool] = False

    def at(self, times: np.ndarray, rows: slice) -> np.ndarray:
        hazards, chance = self.sound.at(times, rows), self.chance[rows, None, None]
        ends = self.sound.at(np.maximum(self.times[rows], 1 / LONGEST), rows)
        ends = np.where(self.times[rows, None] > 0, ends, 0)
        failing = np.zeros_like(hazards)
        for end in np.moveaxis(ends, 2, 0):
            failing += np.exp(-np.minimum(hazards, end[..., None])) / ends.shape[2]
        unsolved = chance * failing + (1 - chance) * np.exp(-hazards)
        return np.where(chance > 0, np.abs(np.log(unsolved.clip(1e-300, 1))), hazards)

    def time_at(self, hazard: float) -> np.ndarray:
        return self.sound.time_at(hazard)


@dataclass(frozen=True, eq=False)
class Beliefs:
    names: pd.Index
    source: Hazards
    unit: str
    pace: np.ndarray  # by instance: seconds in one of the source's unit; NaN if unknown
    cutoff: np.ndarray | float  # of the runs behind it, in the source's unit
    stalls: bool  # whether many runs reach that cutoff, and a mean is one with restarts there
    instances_seen: int  # which sets how much of the error all instances share
    is_doubtful: np.ndarray  # by instance: whether it is unlike any trained on, or never solved
    failures: Failures | None  # which `source` takes for censored runs
    is_unsolved: np.ndarray | bool = False  # by every run that was made of it
    scale: np.ndarray | float = 1.0  # of this unit, in one of the source's

    @classmethod
    def from_runs(cls, names: pd.Index, samples: Samples, unit: str, pace: np.ndarray) -> Self:
        some = samples.take(
            np.arange(samples.size) % (1 + samples.size // INSTANCES_TO_CHOOSE_ON) == 0
        )
        family = choose_family(fit_families(some), FAMILIES, some)
        source: Hazards
        if pooled := pooled_if_better(some, family, seed=1):
            source = Drawn.spread_over(replace(pooled, samples=samples).posterior(2 * DRAWS))
        else:
            source = Observed(samples, _fits(samples, family))
        cutoff = samples.horizon_for(pooled.population.shape) if pooled else samples.cutoff
        is_cut = samples.share_cut_off > MUCH_CENSORING
        stalls = is_cut or (pooled is not None and np.isfinite(pooled.horizon))
        return cls(
            names,
            source,
            unit,
            pace,
            cutoff,
            bool(stalls),
            samples.size,
            samples.solved_runs == 0,
            Failures.of(samples),
            is_unsolved=samples.solved_runs == 0,
        )

    def as_raced(self) -> Self:
        """With failed walks lost until their race starts again, which it then has to in the end."""
        if (failures := self.failures) is None:
            return self
        chance = np.broadcast_to(failures.chance, len(self))
        times = np.broadcast_to(failures.times, (len(self), failures.times.shape[1]))
        # By then, a walk that has not finished has more likely failed than not.
        late = self.source.time_at(max(LATE_HAZARD, -np.log(chance.mean() + 1e-300)))
        patience = np.where(chance > 0, np.minimum(late, failures.longest), np.inf)
        cutoff = np.minimum(self.cutoff if self.stalls else np.inf, patience)
        source = Failing(self.source, chance, times)
        return replace(self, source=source, cutoff=cutoff, stalls=True, failures=None)

    def __len__(self) -> int:
        return len(self.names)

    def in_seconds(self) -> Self:
        if np.isnan(self.pace).any():
            raise RuncastError(
                f"the runs have only {self.unit} and no seconds; give times in {self.unit}"
            )
        return replace(self, unit="seconds", scale=self.pace)

    @property
    def horizons(self) -> np.ndarray:
        """Where each instance's runs have to start again."""
        return np.full(len(self), self.cutoff if self.stalls else np.inf) * self.scale

    def time_at(self, hazard: float) -> np.ndarray:
        return np.clip(self.source.time_at(hazard) * self.scale, 1 / LONGEST, LONGEST)

    def times_of_finishing(self, least_hazard: float, count: int) -> np.ndarray:
        """Instances x times that follow the hazard, which may rise at once after a shift."""
        times = [self.time_at(hazard) for hazard in np.geomspace(least_hazard, 20, count)]
        return np.column_stack([JUST_BEFORE * times[0], *times])

    def hazards(self, times: np.ndarray, rows: slice = slice(None)) -> np.ndarray:
        """Rows x draws x times, from rising times that are common or else by instance."""
        times = np.broadcast_to(times, (len(self), times.shape[-1]))[rows]
        return self.source.at(times / np.broadcast_to(self.scale, len(self))[rows, None], rows)

    def table(self, describe: Callable[[slice], Iterator[dict[str, Any]]]) -> pd.DataFrame:
        """In order of instance, from sets of columns that each cover one chunk."""
        parts = [
            pd.DataFrame({"instance": self.names[rows], **columns}, range(len(self))[rows])
            for rows in self.chunks()
            for columns in describe(rows)
        ]
        return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)

    def chunks(self) -> Iterator[slice]:
        return (slice(i, i + INSTANCES_AT_ONCE) for i in range(0, len(self), INSTANCES_AT_ONCE))


def _fits(samples: Samples, family: str) -> list[Distribution]:
    """Instances that the common family misses grossly take their own best."""
    common, fits = fit_distribution(FAMILIES[family], samples), []
    if (is_apart := find_misfits(samples, common)).any():
        own = fit_families(samples.take(is_apart))
        best = pd.DataFrame({name: fit.tail_score for name, fit in own.items()}).idxmax(axis=1)
        for name in best.unique():
            parameters = np.full((len(own[name].distribution.parameters), samples.size), np.nan)
            parameters[:, is_apart] = np.where(
                best == name, own[name].distribution.parameters, np.nan
            )
            fits.append(Distribution(FAMILIES[name], list(parameters)))
    # With no run finished, as if half of one had.
    scale = samples.total(samples.times) / np.maximum(samples.solved_runs, 0.5)
    return [*fits, common, Distribution(FAMILIES["exponential"], [scale])]


def time_spent(hazards: np.ndarray, times: np.ndarray) -> np.ndarray:
    """E[min(T, t)] along the last axis, with a constant hazard rate between the times."""
    rises = np.maximum(np.diff(hazards, prepend=0), 1e-30)
    widths = np.diff(times, prepend=0).astype(hazards.dtype)
    before = np.concatenate([np.zeros_like(hazards[..., :1]), hazards[..., :-1]], axis=-1)
    return np.cumsum(widths * np.exp(-before) * -np.expm1(-rises) / rises, axis=-1)


def rounded_up(times: np.ndarray) -> np.ndarray:
    """To four digits, for a cutoff that people will type."""
    return np.array([float(f"{time * 1.0005:.4g}") for time in times.tolist()])


def lattice(first: float, last: float, per_octave: int = 4, most: int = 240) -> np.ndarray:
    """Times from the first, with every doubling among them."""
    octaves = int(np.clip(np.ceil(np.log2(last / first)), 1, most))
    per_octave = min(per_octave, most // octaves)
    return first * 2 ** (np.arange(octaves * per_octave + 1) / per_octave)
