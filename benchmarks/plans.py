"""Plans replayed against recorded runs that they were not made from."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from common import show
from scenarios import load, prepare

from runcast.api.prediction import Predictor
from runcast.models.saving import train_for_saving
from runcast.planning.beliefs import Beliefs
from runcast.planning.budget import plan_budget
from runcast.planning.deadline import cores_for_deadline
from runcast.planning.schedule import play
from runcast.rtd.empirical import survival_after
from runcast.rtd.samples import Samples
from runcast.seeds import stream

SCENARIOS = [
    *("sat3-probsat", "sat5-probsat", "uf250-probsat", "sw100-g2wsat"),
    *("uf75-325-probsat", "ruf75-320R-probsat", "7uf20-1760-probsat", "factoring"),
]
BUDGETS = (0.1, 0.3, 0.8)  # of the time that solving every instance once takes
PROBABILITIES, DEADLINES = (
    (0.5, 0.8, 0.9, 0.95),
    (0.05, 0.2, 0.5),
)  # the latter as quantiles of all runs
CORES, PLAYS = 4, 300


def trials(name: str) -> Iterator[tuple[str, Beliefs, Samples]]:
    """What is believed, and the full runs that it is tested on. Each half is held out in turn."""
    tables = load(name)
    data, random = tables.default_data.distinct(), stream("plans", name)
    samples, half = data.samples, random.permutation(data.samples.size) % 2 == 0
    is_even = samples.turns(random) % 2 == 0
    for side in (True, False):
        model = Predictor(train_for_saving(data.take(half != side), tables.unit))
        new = data.take(half == side)
        yield "model", model.beliefs(new.features), new.samples.keep(~new.samples.short)[0]
        unseen, tested = samples.keep((is_even == side) & ~samples.short)
        if tested.all() and samples.runs.min() > 1:
            seen = samples.keep(is_even != side)[0]
            yield (
                "runs",
                Beliefs.from_runs(data.features.index, seen, tables.unit, np.ones(seen.size)),
                unseen,
            )


def replayed(
    samples: Samples, widths: np.ndarray, tries: int, random: np.random.RandomState
) -> np.ndarray:
    """Plays x instances x tries: the fastest of so many runs, drawn from the instance's own."""
    shares = 1 - random.random((PLAYS, samples.size, tries)) ** (1 / widths[:, None])
    picks = samples.bounds[:-1, None] + (shares * samples.runs[:, None]).astype(int)
    return np.where(samples.solved, samples.times, np.inf)[picks]


def solved_by(plan: pd.DataFrame, samples: Samples, cores: int, budget: float) -> np.ndarray:
    """`plan` is indexed by the instance's number, in the order of its races."""
    own = plan.sort_index()
    times = replayed(samples, own.cores.to_numpy(), own.tries.max(), stream("replay"))
    is_in = (times <= own.cutoff.to_numpy()[:, None]) & (
        np.arange(times.shape[2]) < own.tries.to_numpy()[:, None]
    )
    succeeds, first = is_in.any(axis=2), is_in.argmax(axis=2)
    last = np.take_along_axis(times, first[..., None], 2)[..., 0]
    durations = np.where(
        succeeds, first * own.cutoff.to_numpy() + last, (own.tries * own.cutoff).to_numpy()
    )
    in_time = play(durations[:, plan.index], plan.cores.to_numpy(), cores, budget)
    return np.sum(in_time & succeeds[:, plan.index], axis=1)


def budget_rows(beliefs: Beliefs, samples: Samples) -> Iterator[dict[str, float]]:
    for share in BUDGETS:
        capacity = share * np.sum(samples.total(samples.times) / samples.runs)
        # The runs cannot say what happens beyond their cutoff, so the time stays within it.
        cores = max(CORES, int(np.ceil(capacity / samples.cutoff)))
        budget, plain = (
            capacity / cores,
            pd.DataFrame({"cores": 1, "tries": 1}, range(samples.size)),
        )
        plan = plan_budget(beliefs, cores, budget)
        counts = solved_by(
            plan.set_index(beliefs.names.get_indexer(plan.instance)), samples, cores, budget
        )
        shuffled = plain.sample(frac=1, random_state=0)
        foreseen = np.sort(
            replayed(samples, np.ones(samples.size), 1, stream("replay"))[..., 0], axis=1
        )
        yield {
            "budget": share,
            "predicted": plan.solved[0],
            "plan": counts.mean(),
            "equal": solved_by(
                shuffled.assign(cutoff=capacity / samples.size), samples, cores, budget
            ).mean(),
            "first come": solved_by(shuffled.assign(cutoff=budget), samples, cores, budget).mean(),
            "oracle": play(foreseen, np.ones(samples.size), cores, budget).sum(axis=1).mean(),
            "coverage": np.mean(
                (plan.solved_lower[0] <= counts) & (counts <= plan.solved_upper[0])
            ),
        }


def deadline_rows(beliefs: Beliefs, samples: Samples) -> Iterator[dict[str, float]]:
    """Only where the instance has as many runs as the answer has cores, which makes it unbiased."""
    for deadline in np.quantile(samples.times[samples.solved], DEADLINES):
        for wanted in PROBABILITIES:
            table = cores_for_deadline(beliefs, deadline, wanted, 10**6)
            for row, (times, solved) in zip(table.itertuples(), samples, strict=True):
                if not pd.isna(row.cores) and row.cores <= len(times):
                    survival = np.r_[1, survival_after(solved, row.cores)]
                    met = 1 - survival[np.searchsorted(times, deadline, "right")]
                    yield {"wanted": wanted, "stated": row.probability, "met": met}


def replays(folder: Path, seed: int) -> None:
    budgets, deadlines = [], []
    prepare(SCENARIOS)
    for name in SCENARIOS:
        for basis, beliefs, samples in trials(name):
            keys = {"scenario": name, "from": basis}
            budgets += [keys | row for row in budget_rows(beliefs, samples)]
            deadlines += [keys | row for row in deadline_rows(beliefs, samples)]
    table = pd.DataFrame(budgets).groupby(["from", "scenario", "budget"], sort=False).mean()
    table["error"] = table.predicted / table.plan - 1
    show("Instances solved", table.sort_index(level=0, sort_remaining=False).round(2).reset_index())
    show(
        "Over all scenarios", table.abs().groupby(["from", "budget"]).mean().round(3).reset_index()
    )
    rows = pd.DataFrame(deadlines).assign(excess=lambda t: t.met - t.stated)
    show(
        "Deadlines",
        rows.groupby(["from", "wanted"])[["stated", "met"]].mean().round(3).reset_index(),
    )
    show(
        "Met less stated",
        rows.pivot_table("excess", ["from", "scenario"], "wanted").round(3).reset_index(),
    )


PARTS = [replays]
