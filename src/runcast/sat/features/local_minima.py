"""SATzilla's local-search probes: many short runs of SAPS and GSAT."""

from typing import Any

import numpy as np

from runcast.jit import inline, kernel, variant_of
from runcast.sat.formula import Formula, Index
from runcast.sat.solvers import gsat, saps
from runcast.sat.solvers.core import FALSIFIED, Walk, new_walk
from runcast.sat.solvers.driver import LocalSearch
from runcast.sat.solvers.tournament import least_cost
from runcast.seeds import probe_seed

MAX_RUNS, MIN_RUNS = 2_000, 4
# Runs are made until this much work is done. Setting a run up costs 1 for each literal.
WORK, WORK_PER_STEP = 70_000_000, 100
MAX_STEPS = 100_000


def saps_features(formula: Formula) -> dict[str, float]:
    return _probe(formula, "saps", saps.Saps(), _run_saps, patience=formula.variables // 10)


def gsat_features(formula: Formula) -> dict[str, float]:
    return _probe(formula, "gsat", gsat.Gsat(), _run_gsat, patience=formula.variables // 2)


def _probe(
    formula: Formula, name: str, solver: LocalSearch, run: Any, patience: int
) -> dict[str, float]:
    index = formula.index
    walk, state = new_walk(index, solver.cost_type), solver.prepare(index)[2]
    log, runs = np.zeros((MAX_RUNS, 5), np.int64), MIN_RUNS
    if formula.variables:
        seed = probe_seed(formula.digest, name)
        run = variant_of(run, walk.tally.dtype.name)
        runs = run(index, walk, state, seed, patience or MAX_STEPS, log)

    initial, best, best_step, at_minimum, minimum_step = log[:runs].T
    ordered = np.sort(minimum_step)
    improvement = (initial - best) / np.maximum(best_step - 1, 1)
    first_share = np.where(
        initial > best, (initial - at_minimum) / np.maximum(initial - best, 1), 0
    )
    values = {
        **_mean_and_spread("BestSolution", best),
        **_mean_and_spread("FirstLocalMinStep", minimum_step),
        "FirstLocalMinStep_Median": np.median(ordered),
        "FirstLocalMinStep_Q.10": ordered[int(0.1 * (runs - 1))],
        "FirstLocalMinStep_Q.90": ordered[int(0.9 * (runs - 1))],
        **_mean_and_spread("BestAvgImprovement", improvement),
        **_mean_and_spread("FirstLocalMinRatio", first_share),
    }
    return {f"{name}_{column}": float(value) for column, value in values.items()}


def _mean_and_spread(name: str, values: np.ndarray) -> dict[str, float]:
    mean, variance = values.mean(), values.var(ddof=1)
    spread = variance**0.5 / mean if min(mean, variance) > 1e-8 else 0.0
    return {f"{name}_Mean": mean, f"{name}_CoeffVariance": spread}


@inline
def _observe(walk: Walk, state: Any, step: int, patience: int, row: np.ndarray) -> bool:
    """Note the step in the run's row of the log, and say whether the run goes on."""
    falsified: Any = np.int64(walk.registers[FALSIFIED])
    if step == 1:
        row[0] = falsified
    if step == 1 or falsified < row[1]:
        row[1], row[2] = falsified, step
    # SAPS changes no weight before its first local minimum, so its costs are still unweighted.
    if row[4] == 0 and least_cost(state.tree) >= 0:
        row[3], row[4] = falsified, step
    return falsified > 0 and step <= row[2] + patience and step < MAX_STEPS


@inline
def _work(index: Index, walk: Walk, steps: int) -> int:
    literals, variables = len(index.literals), len(walk.values)
    return literals + variables + steps * (WORK_PER_STEP + literals // variables)


def _runner(start_run: Any, take_steps: Any) -> Any:
    @inline
    def run_all(index: Index, walk: Walk, state: Any, seed: int, patience: int, log: Any) -> int:
        runs, work = 0, 0
        while runs < MIN_RUNS or (runs < MAX_RUNS and work < WORK):
            start_run(index, walk, state, seed + runs)
            step = 1
            while _observe(walk, state, step, patience, log[runs]):
                take_steps(index, walk, state, 1)
                step += 1
            runs, work = runs + 1, work + _work(index, walk, step)
        return runs

    return run_all


# numba cannot cache a closure over compiled functions, so each gets a plain kernel.
_all_saps = _runner(saps.start_run, saps.take_steps)
_all_gsat = _runner(gsat.start_run, gsat.take_steps)


@kernel
def _run_saps(index: Index, walk: Walk, state: Any, seed: int, patience: int, log: Any) -> int:
    return _all_saps(index, walk, state, seed, patience, log)


@kernel
def _run_gsat(index: Index, walk: Walk, state: Any, seed: int, patience: int, log: Any) -> int:
    return _all_gsat(index, walk, state, seed, patience, log)
