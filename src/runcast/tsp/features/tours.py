"""How much work series of LKH-like trials need to match the merge of all their tours."""

import numpy as np

from runcast.seeds import probe_seed
from runcast.tsp.cities import Cities
from runcast.tsp.features.graph import patch, sparse_graph
from runcast.tsp.features.held_karp import ascend
from runcast.tsp.features.trials import Series, Trials

BUDGET = 25_000_000  # of work, for all series together
AT_ONCE, ENOUGH_HITS = 3, 12
SETTINGS = {"version": 2}  # saved with a model; raise it when a definition changes


def tour_features(cities: Cities) -> dict[str, float]:
    probed = patch(cities)
    trials = Trials(probed, probe_seed(cities.digest, "tours"))
    series, found_after = run_series(trials, BUDGET)
    elite, work = trials.elite, np.array([one.work for one in series])
    hits = sum(one.length == elite.length for one in series)
    edges = np.sort(elite.best, axis=1)
    differing = [(np.sort(one.best, axis=1) != edges).any(axis=1).sum() for one in series]
    excess = max(elite.length - ascend(probed).bound, 0) / sparse_graph(probed).scale
    return {
        "gap": excess / len(probed),
        "trials-log-work": np.log(work.sum() / trials.made),
        "trials-log-work-per-hit": np.log(work.sum() / (hits + 0.5)),
        "trials-log-work-to-best": np.log(found_after + work.sum() / 10),
        "trials-log-differing": np.log1p(np.average(differing, weights=work)),
    }


def run_series(trials: Trials, budget: int) -> tuple[list[Series], int]:
    """The series, and the work after which the elite tour last improved.

    A series rests while it is as short as that tour, which is a hit, and a new one takes its place.
    """
    series: list[Series] = []
    spent = found_after = 0
    while spent < budget:
        shortest = trials.elite.length
        behind = [one for one in series if one.length > shortest]
        if len(series) - len(behind) >= ENOUGH_HITS:
            break
        if len(behind) < AT_ONCE:
            series.append(trials.new_series())
            behind.append(series[-1])
        trials.make(min(behind, key=lambda one: one.work), budget - spent)
        spent = sum(one.work for one in series)
        if trials.elite.length < shortest:
            found_after = spent
    return series, found_after
