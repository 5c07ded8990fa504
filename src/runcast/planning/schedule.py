"""Playing a list of races out on a pool of cores. Each starts, in order, once enough are free."""

import numpy as np

from runcast.jit import kernel


def play(durations: np.ndarray, widths: np.ndarray, cores: int, budget: float) -> np.ndarray:
    """From plays x races of durations, to whether each race ended within the budget."""
    ended, room = np.zeros(durations.shape, bool), min(cores, len(widths)) + 1
    heap = np.empty(room), np.empty(room, np.int64)
    _play(
        np.ascontiguousarray(durations, float),
        widths.astype(np.int64),
        cores,
        float(budget),
        *heap,
        ended,
    )
    return ended


@kernel
def _play(
    durations: np.ndarray,
    widths: np.ndarray,
    cores: int,
    budget: float,
    ends: np.ndarray,
    held: np.ndarray,
    ended: np.ndarray,
) -> None:
    """`ends` and `held` are a heap of the running races, the first to end on top."""
    for k in range(len(durations)):
        now, free, running = 0.0, cores, 0
        for race in range(len(widths)):
            while free < widths[race]:
                now, free, running = ends[0], free + held[0], running - 1
                at, child = 0, 1
                while child < running:
                    child += child + 1 < running and ends[child + 1] < ends[child]
                    if ends[running] <= ends[child]:
                        break
                    ends[at], held[at], at, child = ends[child], held[child], child, 2 * child + 1
                ends[at], held[at] = ends[running], held[running]
            if now >= budget:
                break
            end, at = now + durations[k, race], running
            while at and end < ends[(at - 1) // 2]:
                ends[at], held[at], at = ends[(at - 1) // 2], held[(at - 1) // 2], (at - 1) // 2
            ends[at], held[at], running, free = end, widths[race], running + 1, free - widths[race]
            ended[k, race] = end <= budget


@kernel
def time_to_gather(
    hazards: np.ndarray,
    times: np.ndarray,
    draws: np.ndarray,
    amounts: np.ndarray,
    found: np.ndarray,
) -> None:
    """By play and instance: when the drawn hazard reaches the amount, or else the last time."""
    for k in range(len(draws)):
        for i in range(draws.shape[1]):
            own, amount, j = hazards[i, draws[k, i]], amounts[k, i], 0
            while j < len(own) - 1 and own[j] < amount:
                j += 1
            low, start = (float(own[j - 1]), times[i, j - 1]) if j else (0.0, 0.0)
            share = min((amount - low) / max(own[j] - low, 1e-300), 1.0)
            found[k, i] = start + share * (times[i, j] - start)
