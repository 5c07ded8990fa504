"""A few short Lin-Kernighan chains: how far they end from the bound, and from each other."""

import numpy as np

from runcast.seeds import probe_seed
from runcast.tsp.cities import Cities
from runcast.tsp.features.construction import greedy_tour
from runcast.tsp.features.graph import components, edge_keys, sparse_graph, tour_edges
from runcast.tsp.features.held_karp import ascend
from runcast.tsp.features.lin_kernighan import kick, new_search, optimise

CHAINS, NEIGHBOURS = 4, 6
KICKS_PER_CITY, MOST_KICKS = 1.0, 2500  # in one chain
USUAL_CANDIDATES = 5  # that LKH looks at
SETTINGS = {"version": 1}  # saved with a model; raise it when a definition changes


def tour_features(cities: Cities) -> dict[str, float]:
    graph, ascent, count = sparse_graph(cities), ascend(cities), len(cities)
    neighbours = graph.best_neighbours(ascent.alpha, NEIGHBOURS)
    search, seed = (
        new_search(cities, neighbours, ascent.penalties),
        probe_seed(cities.digest, "tours"),
    )
    random, tours = np.random.RandomState(seed), []
    kicks = min(round(KICKS_PER_CITY * count), MOST_KICKS)
    for chain in range(CHAINS):
        optimise(search, greedy_tour(graph, ascent.alpha - graph.scale * ascent.usage, random))
        kick(search, kicks, seed + chain)
        tours.append(search.tour.copy())
    optimise(search, min(tours, key=cities.tour_length))
    kick(search, kicks, seed + CHAINS)
    best = search.tour

    def excess(tour: np.ndarray) -> float:
        return max(cities.tour_length(tour) - ascent.bound, 0) / graph.scale

    differences = [np.bincount(_differences(best, tour)) for tour in tours]
    ends = tour_edges(best)
    is_candidate = (neighbours[ends, :USUAL_CANDIDATES] == ends[::-1, :, None]).any(axis=2)
    alpha = ascent.alpha[np.isin(edge_keys(graph.ends), edge_keys(ends))] / graph.scale
    return {
        "gap": excess(best) / count,
        "gap-log": np.log1p(excess(best)),
        "chains-log-gap": np.log1p(np.mean([excess(tour) for tour in tours])),
        "chains-log-behind": np.log1p(np.mean([excess(tour) for tour in tours]) - excess(best)),
        "chains-log-differing": np.log1p(np.mean([d[d > 1].sum() for d in differences])),
        "chains-log-tangle": np.log(np.mean([sizes.max() for sizes in differences])),
        "tour-log-strangers": np.log1p(np.sum(~is_candidate)),
        "tour-log-alpha": np.log1p(alpha.sum()),
        "tour-worst-alpha": alpha.max(initial=0),
    }


def _differences(tour: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Each city's component among the edges that only one of the tours has."""
    keys = np.setxor1d(
        edge_keys(tour_edges(tour)), edge_keys(tour_edges(other)), assume_unique=True
    )
    return components(np.array(np.divmod(keys, 2**32)), len(tour))
