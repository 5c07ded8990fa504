"""Plans and comparisons for solvers that crash or run out of memory."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import runcast


def runs_of(random, mean, crash_share=0.0, memout_at=np.inf, instances="abcd", count=500):
    """Exponential runs, of which some crash at once and the rest may run out of memory."""
    times = random.exponential(mean, count * len(instances))
    crashes = random.random(len(times)) < crash_share
    return pd.DataFrame(
        {
            "instance": np.repeat(list(instances), count),
            "seconds": np.where(crashes, 0.01, times.clip(max=memout_at)),
            "status": np.select([crashes, times > memout_at], ["crash", "memout"], "solved"),
        }
    )


@pytest.mark.parametrize(
    ("faults", "chance"),
    [
        ({"crash_share": 0.8}, 0.2 * -np.expm1(-2)),
        ({"memout_at": 30}, -np.expm1(-0.3)),
        ({"crash_share": 0.3, "memout_at": 100}, 0.7 * -np.expm1(-1)),
        ({"memout_at": 400}, -np.expm1(-2)),
    ],
)
def test_a_failed_walk_meets_no_deadline(random, faults, chance):
    planner = runcast.plan(runs_of(random, 100, **faults))
    found = planner.deadline(200, 0.95)
    assert found.cores.mean() == pytest.approx(np.log(0.05) / np.log1p(-chance), rel=0.2, abs=1)
    by_instance = [planner.distribution(name).cdf(200) for name in "abcd"]
    assert np.mean(by_instance) == pytest.approx(chance, abs=0.03)


def test_a_race_that_runs_out_of_memory_starts_again(random):
    race = runcast.plan(runs_of(random, 100, memout_at=30, count=4000)).distribution("a")
    assert race.mean() == pytest.approx(100, rel=0.1) and race.ppf(0.5) == np.inf


def test_an_instance_that_always_crashes_is_never_counted_on(random):
    runs = pd.concat([runs_of(random, 10, count=40), runs_of(random, 10, 1, instances="xy")])
    planner = runcast.plan(runs)
    assert planner.deadline(100).cores.isna().tolist() == [False] * 4 + [True] * 2
    assert planner.budget(2, 1000).solved[0] == pytest.approx(4, abs=0.05)


def test_crashes_count_against_a_solver(random):
    broken = [runs_of(random, 5, instances="a"), runs_of(random, 5, 1, instances="bcd")]
    solvers = {"sound": runs_of(random, 10), "broken": pd.concat(broken)}
    sound, broken = runcast.compare(solvers, 1).ranking.itertuples()
    assert (sound.ratio, sound.wins, sound.instances, broken.failed) == (1, 3, 4, 0.75)
    mix = runcast.plan(solvers).portfolio(8)
    assert mix["cores of sound"].tolist() == [0, 8, 8, 8]


def test_cores_that_crash_are_lost_to_a_race(random):
    solvers = {
        "sound": runs_of(random, 10, count=8000),
        "flaky": runs_of(random, 4, 0.8, count=8000),
    }
    walks = np.arange(1, 65)
    ratio = stats.binom(64, 0.2).pmf(walks) @ (4 / walks) / (10 / 64)
    flaky = runcast.compare(solvers, 64).ranking.iloc[1]
    assert flaky.ratio == pytest.approx(ratio, rel=0.12) and flaky.chance_best < 0.05
    assert set(runcast.plan(solvers).portfolio(64).best_single) == {"sound"}


def test_a_solver_that_gives_up_at_once_gets_no_cores(random):
    quitter = runs_of(random, 1, count=20).assign(seconds=0.01, status="timeout")
    mix = runcast.plan({"quitter": quitter, "sound": runs_of(random, 10)}).portfolio(8)
    assert mix["cores of sound"].tolist() == [8] * 4
