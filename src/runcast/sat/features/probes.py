"""A short probe of the scenario's own solver. Whenever it finds a model, it starts afresh."""

import numpy as np

from runcast.sat.formula import Formula
from runcast.sat.solvers.core import FALSIFIED, FLIPS
from runcast.sat.solvers.driver import LocalSearch
from runcast.seeds import probe_seed

# A step visits the clauses of one literal, so equal work buys fewer steps on a denser formula.
WORK, FEWEST_STEPS, MOST_STEPS = 400_000, 5000, 64_000
STEPS_BETWEEN_LOOKS = 200
# Saved with a model. Raise the version when a definition changes.
SETTINGS = {"version": 1, "work": WORK, "steps": [FEWEST_STEPS, MOST_STEPS, STEPS_BETWEEN_LOOKS]}


def probe_features(formula: Formula, solver: LocalSearch) -> dict[str, float]:
    search, seed = solver.bind(formula), probe_seed(formula.digest, "probes")
    registers, solved, steps = search.walk.registers, 0, 0
    visits = len(formula.index.literals) / max(2 * formula.index.variables, 1)
    budget = np.clip(WORK / max(visits, 1), FEWEST_STEPS, MOST_STEPS)
    search.begin(*search.arguments, seed)
    falsified = [int(registers[FALSIFIED])]
    while steps < budget and not search.has_empty_clause:
        before = int(registers[FLIPS])
        search.advance(*search.arguments, STEPS_BETWEEN_LOOKS)
        steps += max(int(registers[FLIPS]) - before, STEPS_BETWEEN_LOOKS // 4)
        falsified.append(int(registers[FALSIFIED]))
        if not falsified[-1]:
            solved += 1
            search.begin(*search.arguments, seed + solved)
    logs = np.log1p(falsified)
    return {
        "probe-log-solved": np.log(solved + 0.5),
        "probe-log-best": logs.min(),
        "probe-log-low": np.sort(logs)[: len(logs) // 10 + 1].mean(),
        "probe-log-late": logs[len(logs) // 2 :].mean(),
    }
