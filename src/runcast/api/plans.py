"""The questions of someone who pays for cores."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from runcast.api.prediction import Instances, Predictor, load_model
from runcast.api.runtime import Runtime
from runcast.api.sources import Sources, check_one_unit, is_model, name_sources, runs_by_solver
from runcast.errors import RuncastError, unknown
from runcast.files import File
from runcast.planning.beliefs import Beliefs
from runcast.runs.importing import Reading
from runcast.settings import Positive, Real, Settings, core_count, core_counts, validated
lazy from runcast.planning.budget import plan_budget
lazy from runcast.planning.deadline import cores_for_deadline
lazy from runcast.planning.portfolio import best_mixes
lazy from runcast.planning.restarts import best_restarts
lazy from runcast.planning.scaling import scaling_table

SECONDS_IN = {"ms": 1e-3, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}
USUAL_MOST_CORES = 1_000_000


class _Asked(Settings):
    time: Positive | None = None
    hours: Positive | None = None
    probability: Annotated[Real, Field(gt=0, lt=1)] | None = None
    price: Annotated[Real, Field(ge=0)] | None = None


def plan(
    source: Sources,
    instances: Instances | None = None,
    *,
    pilot: pd.DataFrame | File | None = None,
    algorithm: str | None = None,
    cutoff: float | None = None,
    columns: Mapping[str, str] | None = None,
    jobs: int = 1,
) -> Planner:
    """Get ready to ask how many cores, how long, how many instances, and when to restart.

    Parameters
    ----------
    source : runs or model, or several in a list or by name
        Runs in any form that `runcast.fit` reads, a model, or the path of its model.json.
    instances : paths or DataFrame, optional
        For models: new instances, or their features.
    pilot, jobs
        For a model, as in its `predict`.
    algorithm, cutoff, columns
        For runs, as in `runcast.fit`.
    """
    named = name_sources(source)
    if instances is None:
        reading = validated(
            Reading, algorithm=algorithm, cutoff=cutoff, columns=dict(columns or {})
        )
        if pilot is not None or any(map(is_model, named.values())):
            raise RuncastError(
                "a model needs the instances to plan for, and pilot runs need a model"
            )
        return Planner(
            {
                name: Beliefs.from_runs(*runs.samples(), runs.unit, runs.pace().to_numpy())
                for name, runs in runs_by_solver(named, reading).items()
            }
        )
    if not all(map(is_model, named.values())) or (pilot is not None and len(named) > 1):
        raise RuncastError("new instances need a model.json, and pilot runs just one")
    if not isinstance(instances, pd.DataFrame | str | os.PathLike):
        instances = list(instances)
    models = {name: m if isinstance(m, Predictor) else load_model(m) for name, m in named.items()}
    return Planner({name: model.beliefs(instances, pilot, jobs) for name, model in models.items()})


@dataclass(frozen=True, eq=False, repr=False)
class Planner:
    """A time is a number in the unit of the runs, or text such as "90s", "5m" or "2h"."""

    solvers: dict[str, Beliefs]

    def __repr__(self) -> str:
        first = next(iter(self.solvers.values()))
        task = f"{len(first):,} instances, in {first.unit}"
        return f"<runcast planner: {', '.join(self.solvers)} on {task}>"

    @property
    def _only(self) -> Beliefs:
        if len(self.solvers) > 1:
            raise RuncastError(
                f"this is asked of one solver; choose an `algorithm`, of {', '.join(self.solvers)}"
            )
        return next(iter(self.solvers.values()))

    def _marked(self, table: pd.DataFrame) -> pd.DataFrame:
        doubtful = self._only.names[self._only.is_doubtful]
        return table.assign(doubtful=table.instance.isin(doubtful))

    def _timed(self, time: float | str) -> tuple[Beliefs, float]:
        clock = re.fullmatch(rf"(.*\d)\s*({'|'.join(SECONDS_IN)})", str(time).strip().lower())
        amount = validated(_Asked, time=clock[1] if clock else time).time or 0
        return (
            (self._only.in_seconds(), amount * SECONDS_IN[clock[2]])
            if clock
            else (self._only, amount)
        )

    def budget(
        self, cores: int, time: float | str | None = None, *, hours: float | None = None
    ) -> pd.DataFrame:
        """The races that solve the most instances on so many cores, within a time.

        Each starts, in `order`, once its `cores` are free, and has `tries` up to its `cutoff`.
        Every row has the number to be `solved` in all, with its 90% interval.
        """
        if (time is None) == (hours is None):
            raise RuncastError("give either a time or hours")
        beliefs, amount = self._timed(
            f"{validated(_Asked, hours=hours).hours!r}h" if time is None else time
        )
        return self._marked(plan_budget(beliefs, core_count(cores), amount))

    def deadline(
        self, time: float | str, probability: float = 0.9, most_cores: int = USUAL_MOST_CORES
    ) -> pd.DataFrame:
        """The fewest `cores` that solve each instance in time; missing where none do."""
        wanted = validated(_Asked, probability=probability).probability or 0
        return self._marked(cores_for_deadline(*self._timed(time), wanted, core_count(most_cores)))

    def costs(
        self, cores: int | Iterable[int] = (1, 8, 64), price: float | None = None
    ) -> pd.DataFrame:
        """Time, `speedup`, `efficiency` and `core_hours` by cores, and their `cost` at a price."""
        if (price := validated(_Asked, price=price).price) is not None and np.isnan(
            self._only.pace
        ).any():
            raise RuncastError(f"a price needs seconds, and the runs have only {self._only.unit}")
        return self._marked(scaling_table(self._only, core_counts(cores), price))

    def restarts(
        self, cores: int | Iterable[int] = 1, luby_unit: float | str | None = None
    ) -> pd.DataFrame:
        """The best `cutoff` to restart at, if any pays, and its `gain` over none and Luby's."""
        beliefs, unit = (self._only, None) if luby_unit is None else self._timed(luby_unit)
        return self._marked(best_restarts(beliefs, core_counts(cores), unit))

    def portfolio(self, cores: int | Iterable[int] = (1, 8, 64)) -> pd.DataFrame:
        """How to share cores among the solvers, and the `gain` over the `best_single` one."""
        every = list(self.solvers.values())
        if len(every) < 2:
            raise RuncastError("a portfolio needs the models or the runs of two or more solvers")
        if all(np.isfinite(beliefs.pace).all() for beliefs in every):
            every = [beliefs.in_seconds() for beliefs in every]
        check_one_unit([beliefs.unit for beliefs in every])
        return best_mixes(dict(zip(self.solvers, every, strict=True)), core_counts(cores))

    def distribution(self, instance: str | None = None) -> Runtime:
        """An instance's runtime, with `cdf`, `ppf`, `mean`, `rvs`, `on(cores)`, `plot` and more."""
        names, instance = self._only.names, None if instance is None else str(instance)
        if instance not in names and (instance is not None or len(names) > 1):
            raise RuncastError(unknown("instance", instance or "", names[:50]))
        return Runtime.of(self._only, 0 if instance is None else names.get_loc(instance))
