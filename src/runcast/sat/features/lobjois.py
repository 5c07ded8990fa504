"""Lobjois probes: random dives with unit propagation, which estimate the size of a search tree."""

import numpy as np
from numpy import uint64

from runcast.jit import kernel
from runcast.rng import below, draw, scramble
from runcast.sat.features.propagation import FREE, Trail, assign, new_trail, propagate
from runcast.sat.formula import ONE, TWO, Formula, Index
from runcast.seeds import probe_seed

MAX_PROBES, MIN_PROBES = 30_000, 16
WORK = 40_000_000  # probes x literals


def lobjois_features(formula: Formula, core: Formula) -> dict[str, float]:
    probes = int(np.clip(WORK // max(len(core.index.literals), 1), MIN_PROBES, MAX_PROBES))
    depths = np.zeros(probes, np.int64)
    seed = probe_seed(formula.digest, "lobjois")
    _dive(core.index, new_trail(core.index), new_trail(core.index), seed, depths)
    log2_nodes = np.logaddexp2.reduce(depths) - np.log2(probes)
    return {
        "lobjois-mean-depth-over-vars": depths.mean() / max(formula.variables, 1),
        "lobjois-log-num-nodes-over-vars": log2_nodes / max(formula.variables, 1),
    }


@kernel
def _dive(index: Index, fresh: Trail, trail: Trail, seed: int, depths: np.ndarray) -> None:
    counter, variables = scramble(uint64(seed)), len(trail.status)
    for probe in range(len(depths)):
        for clause in range(len(trail.open_literals)):
            trail.open_literals[clause] = fresh.open_literals[clause]
        for variable in range(variables):
            trail.status[variable] = FREE
            trail.open_clauses[variable] = fresh.open_clauses[variable]
        consistent = True
        while consistent and depths[probe] < variables:
            counter, variable_bits, sign_bits = draw(counter)
            chosen = below(variable_bits, variables)
            if trail.status[chosen] != FREE:
                continue
            consistent, pending, depth = assign(index, trail, TWO * chosen + (sign_bits & ONE), 0)
            depths[probe] += depth
            if consistent:
                consistent, depth = propagate(index, trail, pending)
                depths[probe] += depth
