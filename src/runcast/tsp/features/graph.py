"""The sparse graph that stands in for all n x n edges, and its minimum spanning tree."""

import functools
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, depth_first_order, minimum_spanning_tree
from scipy.spatial import Delaunay, KDTree

from runcast.jit import kernel
from runcast.tsp.cities import Cities, Space, distance
from runcast.tsp.earth import on_unit_sphere

NEAREST_IN_A_PLANE, NEAREST_ELSEWHERE = 8, 14
MOST_CITIES_PROBED = 1500


@dataclass(frozen=True, eq=False)
class Graph:
    """It is connected, and holds a minimum spanning tree of the complete graph."""

    cities: Cities
    ends: np.ndarray  # 2 x edges, the lower city first
    distances: np.ndarray  # not rounded

    @functools.cached_property
    def tree(self) -> np.ndarray:
        """Its edges' numbers, the shortest first."""
        order = np.argsort(self.distances, kind="stable")
        # Ranks stand in for distances, since scipy takes a distance of 0 for no edge.
        ranks = coo_array(
            (np.arange(len(order)) + 1.0, self.ends[:, order]), [len(self.cities)] * 2
        )
        return order[np.sort(minimum_spanning_tree(ranks).data).astype(int) - 1]

    @functools.cached_property
    def scale(self) -> float:
        """The mean edge of the tree, by which lengths are made comparable."""
        return float(self.distances[self.tree].mean()) or 1.0

    def clusters(self, gap: float) -> np.ndarray:
        """Each city's cluster, where clusters lie more than so many mean edges apart."""
        short = self.tree[self.distances[self.tree] <= gap * self.scale]
        return components(self.ends[:, short], len(self.cities))

    def best_neighbours(self, scores: np.ndarray, count: int) -> np.ndarray:
        """Each city's neighbours by rising score of their edge, and -1 where it has no more."""
        city, other = np.hstack([self.ends, self.ends[::-1]])
        order = np.lexsort((np.tile(self.distances, 2), np.tile(scores, 2), city))
        city, other = city[order], other[order]
        rank = np.arange(len(city)) - np.searchsorted(city, city)
        neighbours = np.full((len(self.cities), count), -1, np.int32)
        neighbours[city[rank < count], rank[rank < count]] = other[rank < count]
        return neighbours


@functools.lru_cache(maxsize=2)
def sparse_graph(cities: Cities) -> Graph:
    is_planar = cities.is_planar and len(cities) > NEAREST_ELSEWHERE
    ends = distinct_edges(_planar_edges(cities.values) if is_planar else _any_edges(cities))
    return Graph(cities, ends, cities.distances(ends[0], ends[1], rounded=False))


def components(ends: np.ndarray, cities: int) -> np.ndarray:
    """Each city's label in the graph of these edges."""
    joined = coo_array((np.ones(ends.shape[1]), ends), [cities] * 2)
    return connected_components(joined, directed=False)[1]


def patch(cities: Cities, most: int = MOST_CITIES_PROBED) -> Cities:
    """The instance or, if it is larger, so many cities around its first."""
    if len(cities) <= most:
        return cities
    apart = cities.distances(0, np.arange(len(cities)), rounded=False)
    return cities.subset(np.sort(np.argsort(apart, kind="stable")[:most]))


def edge_keys(ends: np.ndarray) -> np.ndarray:
    """A number for each edge, whichever way round it is given."""
    low, high = np.sort(ends, axis=0).astype(np.int64)
    return low << 32 | high


def distinct_edges(ends: np.ndarray) -> np.ndarray:
    keys = np.sort(edge_keys(ends[:, ends[0] != ends[1]]))
    return np.array(np.divmod(keys[np.diff(keys, prepend=-1) > 0], 2**32), np.int32)


def tour_edges(tour: np.ndarray) -> np.ndarray:
    return np.array([tour, np.roll(tour, 1)])


def edges_to(neighbours: np.ndarray) -> np.ndarray:
    """From each city to those in its row, but for any -1."""
    return np.array([np.nonzero(neighbours >= 0)[0], neighbours[neighbours >= 0]])


def _planar_edges(points: np.ndarray) -> np.ndarray:
    # A tiny, fixed jitter lets repeated and collinear points be triangulated.
    points = (points - points.mean(axis=0)) / (np.ptp(points, axis=0).max() or 1)
    points = points + 1e-8 * np.random.RandomState(0).uniform(-1, 1, points.shape)
    triangulation = Delaunay(points, qhull_options="Qbb Qc Qz Q12")
    triangles, left_out = triangulation.simplices, triangulation.coplanar[:, [0, 2]].T
    sides = np.array([triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()])
    nearest = KDTree(points).query(points, NEAREST_IN_A_PLANE + 1)[1]
    edges = np.hstack([sides, left_out, edges_to(nearest)])
    return edges[:, (edges < len(points)).all(axis=0)]


def _any_edges(cities: Cities) -> np.ndarray:
    """To each city's nearest, along a spanning tree, and around it, so that there is a tour."""
    count = len(cities)
    if cities.metric == "GEO":  # chords rank as arcs do, and need no trigonometry
        cities = Cities("EUC_3D", on_unit_sphere(cities.space.points[:, 1::-1]))
    nearest = np.zeros((count, min(NEAREST_ELSEWHERE, count - 1)), np.int64)
    parent = np.zeros((count, 1), np.int64)
    rooms = np.full(nearest.shape, np.inf), np.full(count, np.inf), np.arange(count)
    _visit_all_pairs(cities.space, nearest, parent[:, 0], *rooms)
    tree = edges_to(parent)
    joined = coo_array((np.ones(count), tree), [count] * 2)
    tour = depth_first_order(joined, 0, directed=False, return_predecessors=False)
    return np.hstack([edges_to(nearest), tree, tour_edges(tour)])


@kernel
def _visit_all_pairs(
    space: Space,
    nearest: np.ndarray,
    parent: np.ndarray,
    nearness: np.ndarray,
    reach: np.ndarray,
    outside: np.ndarray,
) -> None:
    """Prim's algorithm, which meets each pair once and so finds the nearest neighbours too."""
    chosen = 0
    for left in range(len(outside) - 1, 0, -1):
        city = outside[chosen]
        outside[chosen], chosen = outside[left], 0
        for k in range(left):
            other = outside[k]
            apart = distance(space, city, other)
            if apart < reach[other]:
                reach[other], parent[other] = apart, city
            if reach[other] < reach[outside[chosen]]:
                chosen = k
            for one, two in ((city, other), (other, city)):
                at = nearest.shape[1] - 1
                if apart < nearness[one, at]:
                    while at and apart < nearness[one, at - 1]:
                        nearness[one, at] = nearness[one, at - 1]
                        nearest[one, at] = nearest[one, at - 1]
                        at -= 1
                    nearness[one, at], nearest[one, at] = apart, two
