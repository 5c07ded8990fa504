"""The races that solve the most instances on so many cores in so much time.

At a price for core time, each instance takes the walks, cutoff and tries that are worth most, and
those that give most for their cost go first. A few prices and limits on width are played out on
simulated runs, and the best plan is then played again on others, for its forecast.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from runcast.planning.beliefs import DRAWS, FEWER_DRAWS, Beliefs, rounded_up, time_spent
from runcast.planning.schedule import play, time_to_gather

TIMES, MOST_WIDTHS, TRIES = 32, 7, (1, 4, 32)
PRICES = 16
FUSS = 0.03  # the cost of each step to more tries or walks, so that near ties go to the simplest
LOADS = (
    0.5,
    0.8,
    1.0,
    1.25,
    1.7,
    3.0,
)  # the expected use of the budget, in the plans that are tried
RACES_TO_CHOOSE, RACES_TO_FORECAST = 40_000, 1_000_000  # as far as the bounds on plays allow
MISFIT = 0.08  # of all hazards at once, which no number of instances takes away
SHARED_DOUBT = 2.0  # over the instances seen: the correlation of the errors on two new ones


class Races(NamedTuple):
    """One for each instance."""

    order: np.ndarray
    widths: np.ndarray
    stops: np.ndarray  # the cutoff, as an index of the instance's times
    tries: np.ndarray


def plan_budget(beliefs: Beliefs, cores: int, budget: float) -> pd.DataFrame:
    planner = _Planner(beliefs.as_raced(), cores, budget)
    trial = planner.luck(np.clip(RACES_TO_CHOOSE // len(beliefs), 4, 400), seed=0)
    best = max(planner.candidates(), key=lambda races: planner.solved(races, *trial).sum())
    solved = planner.solved(
        best, *planner.luck(np.clip(RACES_TO_FORECAST // len(beliefs), 100, 2000), seed=1)
    )
    counts, cutoffs = solved.sum(axis=1), planner.times[np.arange(len(beliefs)), best.stops]
    columns = {
        "instance": beliefs.names,
        "cores": best.widths,
        "cutoff": np.minimum(rounded_up(cutoffs), budget),
        "tries": best.tries,
    }
    table = pd.DataFrame(columns).iloc[best.order].reset_index(drop=True)
    table.insert(0, "order", table.index + 1)
    lower, upper = np.quantile(counts, [0.05, 0.95], method="inverted_cdf")
    totals = {"solved": counts.mean(), "solved_lower": lower, "solved_upper": upper}
    return table.assign(
        chance=solved.mean(axis=0), **totals, all_cores=cores, budget=budget, unit=beliefs.unit
    )


class _Planner:
    def __init__(self, beliefs: Beliefs, cores: int, budget: float) -> None:
        self.beliefs, self.cores, self.budget = beliefs, cores, budget
        last = np.minimum(20 * beliefs.time_at(5), 0.8 * budget)
        first = np.clip(beliefs.time_at(0.01 / min(cores, 100)), last * 1e-7, last / 8)
        self.times = np.column_stack(
            [*np.geomspace(first, last, TIMES - 1), np.full(len(last), budget)]
        )
        chunks = [
            np.minimum(beliefs.hazards(self.times, rows), 1e9).astype(np.float32)
            for rows in beliefs.chunks()
        ]
        self.hazards = np.concatenate(chunks)
        self.widths = (
            np.unique(2 ** np.linspace(0, np.log2(cores), MOST_WIDTHS).round())
            .clip(max=cores)
            .astype(int)
        )
        # Instances x widths x tries x times; costs are shares of the budget.
        self.chances, self.costs = np.concatenate(
            [self._options(rows) for rows in beliefs.chunks()], axis=1
        )

    def _options(self, rows: slice) -> np.ndarray:
        times, each = self.times[rows, None] / self.budget, self.hazards[rows][:, FEWER_DRAWS]
        found = np.zeros((2, len(each), len(self.widths), len(TRIES), TIMES), np.float32)
        for w, width in enumerate(self.widths.tolist()):
            hazards = np.maximum(width * each, 1e-20)
            per_success = time_spent(hazards, times) / -np.expm1(-hazards) * (width / self.cores)
            for r, tries in enumerate(TRIES):
                chance = -np.expm1(-tries * hazards)
                found[0, :, w, r] = chance.mean(axis=1) * (tries * times[:, 0] <= 1)
                found[1, :, w, r] = (chance * per_success).mean(axis=1) * (1 + FUSS * (r + w / 3))
        return found

    def candidates(self) -> Iterator[Races]:
        count, each = len(self.beliefs), np.arange(len(self.beliefs))
        for widest in sorted({1, (len(self.widths) + 1) // 2, len(self.widths)}):
            chances, costs = (
                values[:, :widest].reshape(count, -1) for values in (self.chances, self.costs)
            )
            yields = chances / np.maximum(costs, 1e-30)
            # What is left out at a price still fills the end, with a fair chance at a good yield.
            filler = np.where(
                yields >= 0.8 * yields.max(axis=1, keepdims=True), chances, -1
            ).argmax(axis=1)
            best = np.maximum(yields.max(axis=1), 1e-3)
            prices = np.r_[
                np.quantile(best, np.linspace(0, 0.98, PRICES)),
                np.geomspace(1e-2, best.max(), PRICES),
            ]
            choices, loads = [], []
            for price in np.unique(prices).tolist():
                choice = (chances - price * costs).argmax(axis=1)
                choices.append(np.where(best > price, choice, filler))
                loads.append(costs[each, choice] @ (best > price))
            for k in sorted(
                {int(np.abs(np.log(np.add(loads, 1e-30) / load)).argmin()) for load in LOADS}
            ):
                w, r, stops = np.unravel_index(choices[k], (widest, len(TRIES), TIMES))
                races = self.widths[w], stops, np.array(TRIES)[r]
                yield Races(np.argsort(-yields[each, choices[k]], kind="stable"), *races)
                if loads[k] < 1:  # where all fit, the long ones had better start first
                    yield Races(
                        np.argsort(-costs[each, choices[k]] / races[0], kind="stable"), *races
                    )

    def luck(self, plays: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """By play and instance: its draw, and the hazard that it takes to solve it."""
        random, shape = np.random.RandomState(seed), (plays, len(self.beliefs))
        shared = min(SHARED_DOUBT / self.beliefs.instances_seen, 0.5)
        normal = shared**0.5 * random.normal(size=(plays, 1)) + (1 - shared) ** 0.5 * random.normal(
            size=shape
        )
        draws = np.minimum(ndtr(normal) * DRAWS, DRAWS - 1).astype(np.int64)
        return draws, random.exponential(size=shape) * random.lognormal(0, MISFIT, (plays, 1))

    def solved(self, races: Races, draws: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """Plays x races, in their order."""
        each = np.arange(len(self.beliefs))
        per_try = np.maximum(self.hazards[each, draws, races.stops].astype(float), 1e-200)
        failures, rest = np.divmod(amounts / races.widths, per_try)
        last_try, cutoffs = np.empty(rest.shape), self.times[each, races.stops]
        time_to_gather(self.hazards, self.times, draws, rest, last_try)
        succeeds = failures < races.tries
        durations = np.minimum(failures, races.tries) * cutoffs + succeeds * last_try
        in_time = play(
            durations[:, races.order], races.widths[races.order], self.cores, self.budget
        )
        return in_time & succeeds[:, races.order]
