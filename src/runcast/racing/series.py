"""Series of races: repeated on one instance, or as a plan lists them."""

import contextlib
import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from runcast.errors import RuncastError
from runcast.instances.format import Loaded
from runcast.instances.naming import without_suffixes
from runcast.racing.race import Entrant, Finish, Race
from runcast.runs.outcome import Cutoff
from runcast.runs.tables import column_for, seconds_in
from runcast.seeds import race_seeds
from runcast.user_tables import INSTANCE_COLUMNS, read_user_table

RACE_COLUMNS = [
    *("instance", "cores", "race", "seed", "status", "steps", "seconds", "wall_seconds"),
    "alone_wall_seconds",
]
PLAN_COLUMNS = ("order", "cores", "cutoff", "tries", "all_cores", "budget")
FORECAST_COLUMNS = ("chance", "solved", "solved_lower", "solved_upper")


@dataclass(frozen=True)
class Series:
    entrant: Entrant
    cutoff: Cutoff
    seed: int
    targets: Mapping[str, float]  # by instance

    def race(
        self, name: str, path: Path, loaded: Loaded, cores: int, number: int, cutoff: Cutoff
    ) -> Race:
        seeds = race_seeds(self.seed, loaded.digest, cores, number)
        return Race(self.entrant, path, loaded, seeds, cutoff, self.targets.get(name))

    def repeated(
        self, name: str, path: Path, cores: int, count: int, replay: bool = False
    ) -> Iterator[tuple[dict[str, Any], Finish]]:
        """With `replay`, each winner's walk is made again alone, which shows what company costs."""
        loaded = self.entrant.load(path)
        for number in range(1, count + 1):
            with self.race(name, path, loaded, cores, number, self.cutoff) as race:
                finish = race.finish()
            row = {"instance": name, "cores": cores, "race": number} | _described(finish)
            if replay and finish.outcome.status == "solved":
                with Race(
                    self.entrant, path, loaded, [finish.seed], self.cutoff, self.targets.get(name)
                ) as alone:
                    row["alone_wall_seconds"] = alone.finish().wall_seconds
            yield row, finish

    def carry_out(
        self, plan: pd.DataFrame, files: Mapping[str, Path]
    ) -> Iterator[tuple[dict[str, Any], Finish]]:
        """Each race of a plan as it ends. Seconds are kept by the clock, and steps by counting."""
        clock, budget, began = column_for(plan.unit.iloc[0]), plan.budget.iloc[0], time.monotonic()
        free, waiting = [0.0] * int(plan.all_cores.iloc[0]), list(plan.itertuples())[::-1]
        running: dict[Race, tuple[Any, Loaded, int, float]] = {}

        def start(job: Any, loaded: Loaded, attempt: int, counted: float) -> bool:
            now = counted if clock == "steps" else time.monotonic() - began
            if (limit := min(job.cutoff, budget - now)) < (1 if clock == "steps" else 1e-6):
                return False
            own = self.cutoff._replace(**{clock: math.floor(limit) if clock == "steps" else limit})
            race = self.race(job.instance, files[job.instance], loaded, job.cores, attempt, own)
            running[stack.enter_context(race)] = job, loaded, attempt, now
            return True

        with contextlib.ExitStack() as stack:
            while waiting or running:
                if waiting and len(free) >= waiting[-1].cores:
                    job, free = waiting.pop(), sorted(free)
                    if start(job, self.entrant.load(files[job.instance]), 1, free[job.cores - 1]):
                        free = free[job.cores :]
                    elif not running:
                        return
                    continue
                left = None if clock == "steps" else budget - (time.monotonic() - began)
                if not wait([c for race in running for c in race.running], left):
                    return
                for race in list(running):
                    if finish := race.listen(0):
                        race.__exit__()
                        job, loaded, attempt, now = running.pop(race)
                        now += (
                            (finish.outcome.steps or 0) if clock == "steps" else finish.wall_seconds
                        )
                        goes_on = finish.outcome.status != "solved" and attempt < job.tries
                        if not (goes_on and start(job, loaded, attempt + 1, now)):
                            free += [now] * job.cores
                            yield (
                                {"instance": job.instance, "tried": attempt, "ended_at": now}
                                | _described(finish),
                                finish,
                            )


def _described(finish: Finish) -> dict[str, Any]:
    status, steps, seconds = finish.outcome[:3]
    return {
        "seed": finish.seed,
        "status": status,
        "steps": steps,
        "seconds": seconds,
        "wall_seconds": finish.wall_seconds,
    }


def read_plan(path: Path) -> pd.DataFrame:
    """As `runcast plan` writes it for a budget, perhaps with rows removed or changed since."""
    table = read_user_table(path, INSTANCE_COLUMNS)
    plan = pd.DataFrame({name: table.numbers(table.require(name)) for name in PLAN_COLUMNS})
    whole = ["cores", "tries", "all_cores"]
    is_sound = (np.isfinite(plan) & (plan > 0)).all(axis=1) & (plan[whole] % 1 == 0).all(axis=1)
    if not (is_sound := is_sound & (plan.cores <= plan.all_cores.min())).all():
        text = (
            f"{', '.join(PLAN_COLUMNS)} must be positive, counts whole, and cores at most all_cores"
        )
        raise table.error(is_sound.idxmin(), text)
    plan["instance"] = table.texts(table.require(*INSTANCE_COLUMNS)).map(without_suffixes)
    if plan.instance.duplicated().any():
        raise table.error(plan.instance.duplicated().idxmax(), "a second row for this instance")
    plan["unit"] = table.texts(table.require("unit")).str.casefold()
    if (plan[["all_cores", "budget", "unit"]].nunique() > 1).any():
        raise RuncastError(f"{path}: all_cores, budget and unit must be the same in every row")
    if column_for(unit := plan.unit.iloc[0]) == "seconds":
        if math.isnan(size := seconds_in(unit)):
            raise RuncastError(f"{path}: a race cannot count {unit!r}; plan in steps or seconds")
        plan = plan.assign(cutoff=plan.cutoff * size, budget=plan.budget * size, unit="seconds")
    forecast = {
        name: table.numbers(column) for name in FORECAST_COLUMNS if (column := table.find(name))
    }
    return (
        plan.assign(**forecast)
        .astype(dict.fromkeys([*whole, "order"], int))
        .sort_values("order", kind="stable")
    )
