"""The fewest cores that meet a deadline with a given probability."""

import numpy as np
import pandas as pd

from runcast.planning.beliefs import Beliefs


def cores_for_deadline(
    beliefs: Beliefs, deadline: float, probability: float, most: int
) -> pd.DataFrame:
    """`cores` is missing where not even the most are enough; `probability` is then theirs."""
    hazards = beliefs.as_raced().hazards(np.array([deadline]))[..., 0]

    def chance(cores: np.ndarray) -> np.ndarray:
        return np.abs(np.expm1(-hazards * cores[:, None]).mean(axis=1))

    too_few, enough = np.zeros(len(beliefs), np.int64), np.full(len(beliefs), most)
    is_possible = chance(enough) >= probability
    while (enough - too_few > 1).any():
        middle = (too_few + enough + 1) // 2
        is_met = chance(middle) >= probability
        too_few, enough = (
            np.where(is_met, too_few, np.minimum(middle, enough - 1)),
            np.where(is_met, middle, enough),
        )
    cores = pd.Series(enough, dtype="Int64").where(is_possible)
    table = pd.DataFrame({"instance": beliefs.names, "cores": cores, "probability": chance(enough)})
    return table.assign(deadline=deadline, unit=beliefs.unit)
