"""Solvers on the same instances: who wins at each core count, and where they cross."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from runcast.errors import RuncastError
from runcast.rtd.empirical import Labels, log10_variance_of, multiwalk_labels, survival_after
from runcast.rtd.samples import Samples

RESAMPLES, TIMES = 1000, 80
CLEAR_LEAD = 3.0  # standard errors, since many times are looked at
RANKING_COLUMNS = [
    *("solver", "cores", "typical", "ratio", "ratio_lower", "ratio_upper", "chance_best", "wins"),
    *("instances", "restricted", "failed"),
]
CROSSING_COLUMNS = ["time", "ahead_before", "ahead_after", "earliest", "latest"]
SHARE_COLUMNS = ["solver", "time", "solved", "lower", "upper"]


class Comparison:
    def __init__(self, solvers: Mapping[str, tuple[pd.Index, Samples]]) -> None:
        """Only the instances that all have count, and times only up to the lowest cutoff."""
        common = set.intersection(*(set(names) for names, _ in solvers.values()))
        if len(solvers) < 2 or not common:
            raise RuncastError("a comparison needs two or more solvers, with instances in common")
        self.names, self.count = list(solvers), len(common)
        cutoff = min(samples.cutoff for _, samples in solvers.values())
        shared = [_on_instances(sorted(common), *own) for own in solvers.values()]
        self.failed = [samples.failed.mean() for samples in shared]
        longest = np.max([samples.longest for samples in shared], axis=0)
        self.samples = [_failures_as_timeouts(own, longest).cut_at(cutoff) for own in shared]

    def _alike(self, cores: int) -> list[Samples]:
        """Each instance's runs end where the first solver's do, or giving up would look fast.

        One cutoff in steps is a different time for each instance and solver.
        """
        horizons = np.min([multiwalk_labels(s, cores).horizon for s in self.samples], axis=0)
        return [samples.cut_at(horizons) for samples in self.samples]

    def ranking(self, cores: Sequence[int]) -> pd.DataFrame:
        """`typical` is the geometric mean over instances, and `ratio` is to that of the best."""
        parts, random = [], np.random.RandomState(0)
        for n in cores:
            means, horizons, variances = np.swapaxes([_labels(s, n) for s in self._alike(n)], 0, 1)
            known = np.isfinite(means).all(axis=0)
            if not (count := known.sum()):
                continue
            logs, noise = np.log10(means[:, known]), variances[:, known].mean(axis=1)
            # Resampled instances bring their seeds' noise along, but for one instance's worth.
            draws = logs @ random.multinomial(count, np.full(count, 1 / count), RESAMPLES).T / count
            draws += np.sqrt(noise)[:, None] / count * random.normal(size=draws.shape)
            typical = logs.mean(axis=1)
            ratios = 10 ** np.quantile(draws - draws[typical.argmin()], [0.05, 0.95], axis=1)
            columns = (
                *(self.names, n, 10**typical, 10 ** (typical - typical.min()), *ratios),
                *(_shares_won(draws).mean(axis=1), _shares_won(logs).sum(axis=1), count),
                np.isfinite(horizons[:, known]).sum(axis=1),
                self.failed,
            )
            parts.append(pd.DataFrame(dict(zip(RANKING_COLUMNS, columns, strict=True))))
        return (
            pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=RANKING_COLUMNS)
        )

    def shares_and_crossings(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The share of runs solved by each time; and where a clear lead changes hands."""
        alike = self._alike(1)
        first = min(np.quantile(s.times, 0.002) for s in alike)
        times = np.geomspace(first, max(s.times.max() for s in alike), TIMES)
        solved, noise = {}, {}
        for name, samples in zip(self.names, alike, strict=True):
            solved[name], variances = _solved_by(samples, times)
            noise[name] = variances.mean(axis=0)

        def error(values: np.ndarray, seeds: np.ndarray) -> np.ndarray:
            return np.sqrt((values.var(axis=0) + seeds / self.count) / self.count)

        shares, crossings = [], []
        for name, own in solved.items():
            band = own.mean(axis=0) + np.outer([0, -1.645, 1.645], error(own, noise[name]))
            shares.append(
                pd.DataFrame(dict(zip(SHARE_COLUMNS, (name, times, *band.clip(0, 1)), strict=True)))
            )
        for pair in itertools.combinations(self.names, 2):
            leads = solved[pair[0]] - solved[pair[1]]
            lead = leads.mean(axis=0)
            clear = np.flatnonzero(
                np.abs(lead) > CLEAR_LEAD * error(leads, noise[pair[0]] + noise[pair[1]]) + 1e-3
            )
            for before, after in itertools.pairwise(clear):
                if lead[before] * lead[after] < 0:
                    level = times[before + np.abs(lead[before : after + 1]).argmin()]
                    crossings.append(
                        (
                            level,
                            *(pair if lead[before] > 0 else pair[::-1]),
                            times[before],
                            times[after],
                        )
                    )
        return pd.concat(shares, ignore_index=True), pd.DataFrame(
            crossings, columns=CROSSING_COLUMNS
        )


def _on_instances(common: list[str], names: pd.Index, samples: Samples) -> Samples:
    owner = pd.Index(common).get_indexer(names)[samples.owner]
    columns = samples.times, samples.solved, owner, samples.failed, samples.short
    return Samples.of(*(values[owner >= 0] for values in columns))


def _failures_as_timeouts(samples: Samples, longest: np.ndarray) -> Samples:
    """A failed run ends with the runs like it that were cut off, or else with anyone's longest."""
    if not samples.failed.any():
        return samples
    stopped = pd.Series(samples.times).where(~samples.solved & ~samples.failed)
    limits = stopped.groupby([samples.owner, samples.short]).transform("max").to_numpy()
    limits = np.where(np.isnan(limits), longest[samples.owner], limits)
    times = np.where(samples.failed, limits, samples.times)
    return Samples.of(times, samples.solved, samples.owner, short=samples.short)


def _labels(samples: Samples, cores: int) -> Labels:
    """Runs too few to show their noise are given that of as many exponential races as they fill."""
    labels = multiwalk_labels(samples, cores)
    assumed, shown = log10_variance_of(cores / samples.runs), labels.log10_variance
    return labels._replace(log10_variance=np.where(np.isnan(shown), assumed, shown))


def _solved_by(samples: Samples, times: np.ndarray) -> np.ndarray:
    """Instances x times of Kaplan-Meier's share, and the same of Greenwood's variance."""
    found = []
    for own, done in samples:
        survival, at_risk = survival_after(done), np.arange(len(done), 0, -1)
        variance = survival**2 * np.cumsum(done / np.maximum(at_risk * (at_risk - 1), 1))
        steps = np.pad([1 - survival, variance], [(0, 0), (1, 0)])
        found.append(steps[:, np.searchsorted(own, times, "right")])
    return np.swapaxes(found, 0, 1)


def _shares_won(logs: np.ndarray) -> np.ndarray:
    is_best = logs <= logs.min(axis=0) + 1e-12
    return is_best / is_best.sum(axis=0)
