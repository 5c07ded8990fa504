"""How time, efficiency and cost go with the number of cores."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from runcast.planning.beliefs import Beliefs, time_spent
from runcast.rtd.empirical import NEGLIGIBLE_MASS

TIMES = 80
DOUBLINGS = [2**k for k in range(11)]


def scaling_table(
    beliefs: Beliefs, cores: Sequence[int], price: float | None = None
) -> pd.DataFrame:
    """Each instance's mean time, with its 90% interval. The price is of a core-hour.

    A race that is `restarted` may reach the cutoff of the runs, and then begins again.
    """
    first = beliefs.time_at(1e-3 / max(cores))
    last = np.minimum(beliefs.horizons, 30 * beliefs.time_at(20))
    first = np.clip(first / 30, last * 1e-16, last / 2)
    following = beliefs.times_of_finishing(1e-5 / max(cores), TIMES).T
    times = np.sort(np.minimum([*np.geomspace(first, last, TIMES), *following], last).T, axis=1)

    def describe(rows: slice) -> Iterator[dict[str, Any]]:
        hazards = np.minimum(beliefs.hazards(times, rows), 1e6).astype(np.float32)
        shares = times[rows, None] / last[rows, None, None]
        means = {
            n: time_spent(n * hazards, shares)[..., -1]
            * last[rows, None]
            / np.maximum(-np.expm1(-n * hazards[..., -1]), 1e-30)
            for n in {1, *cores}
        }
        for n in cores:
            expected, lower, upper = np.quantile(
                means[n], [0.5, 0.05, 0.95], axis=1, method="hazen"
            )
            is_bound = np.median(n * hazards[..., -1], axis=1) < -np.log(NEGLIGIBLE_MASS)
            speedup = np.median(means[1], axis=1) / expected
            yield {
                "cores": n,
                "expected": expected,
                "lower": lower,
                "upper": upper,
                "speedup": speedup,
                "efficiency": speedup / n,
                "core_hours": n * expected * (beliefs.pace / beliefs.scale)[rows] / 3600,
                "restarted": is_bound,
            }

    table = beliefs.table(describe)
    if price is not None:
        table.insert(len(table.columns) - 1, "cost", price * table.core_hours)
    return table.assign(unit=beliefs.unit)
