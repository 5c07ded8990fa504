import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import sem

import runcast
from runcast.planning.comparison import Comparison
from runcast.rtd.empirical import multiwalk_labels
from runcast.rtd.samples import Samples
from runcast.runs.design import Ladder
from runcast.runs.merge import merge_parts
from runcast.runs.outcome import Outcome
from runcast.runs.plan import plan_round
from runcast.runs.request import Request
from runcast.runs.scheduling import Scheduling
from runcast.runs.store import SegmentWriter

SOLVER = {"builtin": "probsat", "parameters": {}}
CUTOFF = 10**6


def carry_out(store, steps_of, instances, runs=100, pace=1.0, **ladder):
    """Plan and solve until nothing is missing. Return the runs, the steps spent and the rounds."""
    names = [f"i{k}" for k in range(instances)]
    manifest = pd.DataFrame({"instance": names, "digest": names})
    common = {"scenario": "s", "problem": "sat", "seed": 1, "measure": "steps", "solver": SOLVER}
    ladder = Ladder(runs=runs, **{"time_share": 0.25} | ladder)
    request = Request(store=store, runs=runs, limits={"steps": CUTOFF}, ladder=ladder, **common)
    paths, spent = dict.fromkeys(names, store), 0
    for rounds in range(20):
        parts = merge_parts(request, SOLVER, manifest)
        plans = (
            plan_round(parts[p.part].runs, p, SOLVER, paths, Scheduling(), 1) for p in request.parts
        )
        if not (tasks := next((plan.tasks for plan in plans if plan.tasks), [])):
            return pd.concat(part.runs for part in parts.values()), spent, rounds
        with SegmentWriter(store, SOLVER, f"{rounds:02d}", request.cutoff) as writer:
            for task in tasks:
                for key, seeds in task.seeds.items():
                    for seed in seeds:
                        needed, cutoff = steps_of(share_of(seed)), task.cutoff_for(key)
                        steps = int(min(needed, cutoff.steps))
                        status = "solved" if needed <= cutoff.steps else "cutoff"
                        writer.add(key, seed, Outcome(status, steps, pace * steps, 0), cutoff)
                        spent += steps
    raise AssertionError("the rounds do not end")


def share_of(seed):
    return seed / 2**30


def exponential(share):
    return np.ceil(-1e4 * np.log(share))


def samples_of(runs):
    return Samples.of(runs.steps, runs.status == "solved", pd.factorize(runs.instance)[0])


def test_a_quarter_of_the_time_gives_unbiased_means_at_all_core_counts(tmp_path):
    runs, spent, _ = carry_out(tmp_path, exponential, 300, least_runs=40)
    assert 0.2 < spent / (300 * 100 * 1e4) < 0.255
    assert spent == runs.steps.sum()
    for cores in (1, 10, 40):
        means = multiwalk_labels(samples_of(runs), cores).mean
        assert abs(means.mean() - 1e4 / cores) < 3 * sem(means) < 0.15 * 1e4 / cores


@pytest.mark.parametrize(
    ("steps_of", "least_runs", "made"),
    [
        (lambda share: 1000 + int(10 * share), 1, 25),
        (lambda _: np.inf, 1, 25),
        (lambda _: np.inf, 40, 40),
    ],
    ids=["alike", "unsolved", "unsolved, for 40 cores"],
)
def test_fewer_runs_are_made_where_cutoffs_save_nothing(tmp_path, steps_of, least_runs, made):
    runs, _, _ = carry_out(tmp_path, steps_of, 3, least_runs=least_runs)
    assert runs.groupby("instance", observed=True).size().tolist() == [made] * 3
    assert runs.steps.max() <= min(steps_of(1), CUTOFF) and (~runs.short).sum() == 3 * 8


def test_quick_runs_take_two_rounds_and_come_out_the_same(tmp_path):
    slow, _, many = carry_out(tmp_path / "slow", exponential, 5)
    quick, _, few = carry_out(tmp_path / "quick", exponential, 5, pace=1e-7)
    assert (few, many) == (2, 5)
    same = ["instance", "seed", "status", "steps", "short"]
    assert slow[same].equals(quick[same])


def test_more_instances_leave_the_others_cutoffs_alone(tmp_path):
    before, *_ = carry_out(tmp_path, exponential, 3, least_runs=100)
    after, spent, _ = carry_out(tmp_path, exponential, 4, least_runs=100)
    assert (
        spent == after.steps.sum() - before.steps.sum() == after.steps[after.instance == "i3"].sum()
    )


def test_comparisons_allow_for_the_few_runs_that_go_on_late(tmp_path):
    runs, *_ = carry_out(tmp_path, exponential, 150)
    is_covered = []
    for name, own in runs.groupby("instance", observed=True):
        shares, _ = Comparison(
            dict.fromkeys("ab", (pd.Index([name]), samples_of(own)))
        ).shares_and_crossings()
        row = shares.iloc[np.abs(shares.time - 5e3).argmin()]
        is_covered.append(row.lower <= -np.expm1(-row.time / 1e4) <= row.upper)
    assert 0.8 < np.mean(is_covered) < 0.97


def test_luck_among_the_early_runs_is_no_reason_to_restart(tmp_path):
    runs, *_ = carry_out(tmp_path, exponential, 100)
    table = runs[["instance", "status", "steps", "short"]]
    assert runcast.plan(table).restarts().cutoff.notna().mean() <= 0.05


@given(st.integers(1, 5000), st.floats(0.01, 0.99), st.integers(0, 100))
def test_the_blocks_are_all_the_runs_after_the_full_ones(runs, share, traced):
    ladder = Ladder(runs=runs, time_share=share, least_full_runs=traced)
    assert ladder.full_runs >= min(max(traced, ladder.finishers), runs)
    assert [run for block in ladder.blocks for run in block] == list(range(ladder.full_runs, runs))
