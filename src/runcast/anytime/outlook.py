"""What a forecast of running jobs holds."""

from typing import NamedTuple

import numpy as np

from runcast.anytime.traces import Traces

BAND = np.array([0.05, 0.95])
UNLIKELY = 0.1


class Outlook(NamedTuple):
    """Runs x times, of gaps and of the chance of any improvement by then."""

    expected: np.ndarray
    least: np.ndarray
    greatest: np.ndarray
    chance: np.ndarray
    settles: np.ndarray  # by run: when further progress becomes unlikely; NaN if not in sight

    def tidied(self, traces: Traces) -> Outlook:
        """Never worse than now or than earlier, and never beyond the bound."""
        now, bound = traces.present[:, None], 0 if traces.is_bounded else -np.inf
        expected, least, greatest = np.minimum.accumulate(np.clip(self[:3], bound, now), axis=2)
        chance = np.maximum.accumulate(self.chance, axis=1) * (now > bound)
        band = np.minimum(least, expected), np.maximum(greatest, expected)
        return Outlook(expected, *band, chance, self.settles)
