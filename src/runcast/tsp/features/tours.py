"""How much local optima disagree, and the work that LKH-like trials need to come to agree."""

import numpy as np

from runcast.seeds import probe_seed
from runcast.tsp.cities import Cities
from runcast.tsp.features.graph import patch, sparse_graph
from runcast.tsp.features.held_karp import ascend
from runcast.tsp.features.moves import new_search
from runcast.tsp.features.optima import local_optima
from runcast.tsp.features.trials import Series, Trials

DESCENTS = {3: 24, 4: 8}  # by the number of each city's candidates
BUDGET = 22_000_000  # of work, for all series together
AT_ONCE, ENOUGH_HITS = 3, 12
SETTINGS = {"version": 2}  # saved with a model; raise it when a definition changes


def tour_features(cities: Cities) -> dict[str, float]:
    probed, seed = patch(cities), probe_seed(cities.digest, "tours")
    return _optima_features(probed, seed) | _trial_features(probed, seed)


def _optima_features(cities: Cities, seed: int) -> dict[str, float]:
    graph, ascent, features = sparse_graph(cities), ascend(cities), {}
    for width, descents in DESCENTS.items():
        search = new_search(cities, graph.best_neighbours(ascent.alpha, width), ascent.penalties)
        shared = np.sum(local_optima(graph, search, descents, seed + width).shares == 1)
        features[f"optima-{width}-log-unshared"] = np.log1p(len(cities) - shared)
    return features


def _trial_features(cities: Cities, seed: int) -> dict[str, float]:
    trials = Trials(cities, seed)
    series, found_after = run_series(trials, BUDGET)
    elite, work = trials.elite, np.array([one.work for one in series])
    hits = sum(one.length == elite.length for one in series)
    edges = np.sort(elite.best, axis=1)
    differing = [(np.sort(one.best, axis=1) != edges).any(axis=1).sum() for one in series]
    excess = max(elite.length - ascend(cities).bound, 0) / sparse_graph(cities).scale
    return {
        "gap": excess / len(cities),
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
