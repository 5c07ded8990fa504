"""Instances that have been run, fitted together with one shared shape and no features."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from runcast.rtd.distribution import Distribution
from runcast.rtd.effects import Binned, crude_levels, typical_spread
from runcast.rtd.pooling import Pool, Population, intercept_belief, spread_over
from runcast.rtd.samples import Samples

SHAPES, DRAWS_PER_SHAPE = 16, 12


@dataclass(frozen=True, eq=False)
class PooledFit:
    samples: Samples
    pool: Pool
    population: Population

    @classmethod
    def of(cls, samples: Samples) -> Self:
        levels, spread = crude_levels(samples), typical_spread(samples)
        belief = intercept_belief(float(np.median(levels)), np.hypot(levels.std(), 0.3 * spread))
        pool = Pool(*_pooled_runs(samples, spread), belief)
        return cls(samples, *pool.fit_with_best_smoothness(spread))

    def refitted(self, samples: Samples) -> Self:
        runs, inputs = _pooled_runs(samples, self.population.spread)
        pool = replace(self.pool, runs=runs, inputs=inputs)
        return type(self)(samples, pool, pool.fit(self.population))

    @property
    def horizon(self) -> float:
        return self.population.shape.horizon(self.samples.horizon_for(self.population.shape))

    def central(self) -> Distribution:
        draws = self.posterior(SHAPES * DRAWS_PER_SHAPE)
        return Distribution(draws.family, [values.mean(axis=1) for values in draws.parameters])

    def posterior(self, count: int) -> Distribution:
        """Instances x draws, under the most probable shape."""
        return self._draws([self.population], count)[0]

    def draws(self, random: np.random.RandomState) -> list[Distribution]:
        """Instances x draws, for each of some shapes that the runs also allow."""
        errors = self.pool.errors(self.pool.curvature(self.population))
        moves = random.normal(size=(SHAPES // 2, len(errors))) @ errors.T
        moved = [self.population.moved_to(self.population.vector + m) for m in (*moves, *-moves)]
        return self._draws(moved, DRAWS_PER_SHAPE)

    def _draws(self, populations: list[Population], count: int) -> list[Distribution]:
        runs = Binned.of(self.samples, self.population.spread, fine=True)
        ones = np.ones((self.samples.size, 1))
        return [Distribution(p.shape, p.posterior(runs, ones).draws(count)) for p in populations]


def _pooled_runs(samples: Samples, spread: float) -> tuple[Binned, np.ndarray]:
    some = spread_over(crude_levels(samples))
    return Binned.of(samples, spread).take(some), np.ones((len(some), 1))
