"""Every random choice derives from a master seed and from what the choice is for."""

from typing import Any

import numpy as np

from runcast.files import digest

# Runs draw from below this bound and probes from above it. Both fit a C int, and 0, which many
# solvers take for "use the clock", is left out.
FIRST_PROBE_SEED = 2**30


def stream(*purpose: Any) -> np.random.RandomState:
    """NumPy keeps the streams of RandomState, unlike those of Generator, the same for ever."""
    return np.random.RandomState(np.frombuffer(bytes.fromhex(digest(purpose)), dtype="<u4"))


def run_seeds(master: int, instance: str, count: int) -> np.ndarray:
    """The distinct seeds of an instance's first `count` runs. A larger count only appends."""
    drawn = stream("runs", master, instance).randint(
        1, FIRST_PROBE_SEED, size=count + count // 10 + 8, dtype=np.int64
    )
    _, first = np.unique(drawn, return_index=True)
    return drawn[np.sort(first)][:count]


def race_seeds(master: int, instance: str, cores: int, race: int) -> list[int]:
    """No stored run has them, so a race is a fair test of a forecast."""
    random = stream("race", master, instance, cores, race)
    return [
        FIRST_PROBE_SEED + int(seed) for seed in random.randint(FIRST_PROBE_SEED - 1, size=cores)
    ]


def probe_seed(instance: str, probe: str) -> int:
    """The first seed of a probe, whose further runs count up from it."""
    return FIRST_PROBE_SEED + int(stream("probe", instance, probe).randint(FIRST_PROBE_SEED // 2))
