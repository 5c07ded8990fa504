import heapq
import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.integrate import quad

import runcast
from runcast.errors import RuncastError
from runcast.planning.schedule import play

LAWS = {
    "plain": stats.expon(scale=100),
    "shifted": stats.expon(50, 100),
    "heavy": stats.lognorm(2, scale=50),
}


def runs_of(laws, count=3000, seed=1, cutoff=np.inf, column="seconds"):
    random = np.random.RandomState(seed)
    times = np.concatenate([law.rvs(count, random_state=random) for law in laws.values()])
    names = np.repeat(list(laws), count)
    return pd.DataFrame(
        {"instance": names, column: times.clip(max=cutoff), "solved": times < cutoff}
    )


@pytest.fixture(scope="module")
def planner():
    return runcast.plan(runs_of(LAWS))


@pytest.mark.parametrize("deadline", [10, "1m", 400])
def test_the_fewest_cores_for_a_deadline(planner, deadline):
    found = planner.deadline(deadline, 0.95).set_index("instance").cores
    for name, law in LAWS.items():
        if (hazard := -law.logsf(60 if deadline == "1m" else deadline)) == 0:
            assert pd.isna(found[name])
        else:
            assert found[name] == pytest.approx(np.ceil(-np.log(0.05) / hazard), rel=0.12, abs=1)


def test_time_efficiency_and_cost_by_cores(planner):
    table = planner.costs([1, 16], price=3.6).set_index(["instance", "cores"])
    for (name, cores), row in table.iterrows():
        truth = quad(
            lambda u, law=LAWS[name], n=cores: law.sf(np.exp(u)) ** n * np.exp(u),
            -12,
            25,
            limit=200,
        )[0]
        assert row.expected == pytest.approx(truth, rel=0.15 if name == "heavy" else 0.07)
        assert row.cost == pytest.approx(row.expected * cores / 1000)
    assert table.efficiency["shifted", 16] == pytest.approx(150 / (50 + 100 / 16) / 16, rel=0.05)


def luby(index):
    size = (index + 1).bit_length() - 1
    return 2 ** (size - 1) if index + 1 == 2**size else luby(index + 1 - 2**size)


@pytest.mark.parametrize("cores", [1, 4])
def test_restarts_pay_only_under_a_heavy_tail_and_by_what_simulation_shows(planner, random, cores):
    table = planner.restarts(cores, luby_unit=3).set_index("instance")
    assert table.cutoff.notna().to_dict() == {"plain": False, "shifted": False, "heavy": True}

    def simulated(name, cutoffs):
        times = LAWS[name].rvs((1500, len(cutoffs), cores), random_state=random).min(axis=2)
        is_reached = np.cumsum(times <= cutoffs, axis=1) - (times <= cutoffs) == 0
        return np.sum(np.minimum(times, cutoffs) * is_reached, axis=1).mean()

    fixed = np.full(500, table.cutoff["heavy"])
    assert table.expected["heavy"] == pytest.approx(simulated("heavy", fixed), rel=0.15)
    assert table.expected["heavy"] < min(simulated("heavy", fixed * k) for k in (0.03, 30))
    for name in LAWS:
        sequence = 3.0 * np.array([luby(i) for i in range(1, 700)])
        assert table.luby[name] == pytest.approx(simulated(name, sequence), rel=0.15)


def test_chance_alone_seldom_suggests_restarts():
    laws = {f"i{k}": stats.expon(scale=1 + k) for k in range(60)}
    assert runcast.plan(runs_of(laws, 200)).restarts().cutoff.notna().mean() < 0.05


@given(
    st.lists(st.tuples(st.integers(1, 9), st.integers(1, 4)), min_size=1, max_size=25),
    st.integers(1, 30),
)
def test_the_schedule_is_that_of_a_plain_queue(races, budget):
    free, start, expected = [0] * 4, 0, []
    for duration, width in races:
        start = max(start, *(heapq.heappop(free) for _ in range(width)))
        for _ in range(width):
            heapq.heappush(free, start + duration)
        expected.append(start + duration <= budget)
    durations, widths = np.transpose(races)
    assert play(durations[None], widths, 4, budget)[0].tolist() == expected


def played(plan, laws, cores, budget, random, plays=300):
    durations, solved = np.zeros((plays, len(plan))), np.zeros((plays, len(plan)), bool)
    for k, race in enumerate(plan.itertuples()):
        for _ in range(race.tries):
            times = laws[race.instance].rvs((plays, race.cores), random_state=random).min(axis=1)
            durations[:, k] += ~solved[:, k] * np.minimum(times, race.cutoff)
            solved[:, k] |= times <= race.cutoff
    return np.sum(play(durations, plan.cores.to_numpy(), cores, budget) & solved, axis=1)


@pytest.mark.parametrize("shape", [stats.expon, lambda scale: stats.lognorm(1.8, scale=scale)])
def test_a_budget_solves_what_it_says_and_more_than_simple_rules(random, shape):
    laws = {f"i{k}": shape(scale=scale) for k, scale in enumerate(random.lognormal(5, 1.5, 60))}
    plan = runcast.plan(runs_of(laws, 150, cutoff=2e4)).budget(4, hours=0.25)
    counts = played(plan, laws, 4, 900, random)
    assert plan.order.tolist() == list(range(1, 61)) and set(plan.instance) == set(laws)
    assert (
        plan.solved[0] == pytest.approx(plan.chance.sum()) == pytest.approx(counts.mean(), rel=0.06)
    )
    assert 0.8 < np.mean((plan.solved_lower[0] <= counts) & (counts <= plan.solved_upper[0])) < 0.99
    for cutoff in (3600 / 60, 900):
        simple = pd.DataFrame({"instance": list(laws), "cores": 1, "tries": 1, "cutoff": cutoff})
        assert counts.mean() > 1.2 * played(simple, laws, 4, 900, random).mean()


def test_one_instance_and_a_tight_budget_take_all_the_cores():
    plan = runcast.plan(runs_of({"a": LAWS["plain"]})).budget(16, 5).iloc[0]
    assert (plan.cores, plan.cutoff * plan.tries) == (16, pytest.approx(5, rel=0.3))
    assert plan.solved == pytest.approx(1 - np.exp(-16 * 5 / 100), abs=0.07)


SURE, LUCKY = stats.norm(100, 3), stats.weibull_min(0.5, scale=1500)


def test_a_mix_is_chosen_where_it_beats_every_single_solver():
    solvers = {"sure": runs_of({"a": SURE}), "lucky": runs_of({"a": LUCKY}, cutoff=1e5)}
    table = runcast.plan(solvers).portfolio([1, 4, 64]).set_index("cores")
    assert table[["cores of sure", "cores of lucky"]].to_numpy().tolist() == [
        [1, 0],
        [1, 3],
        [0, 64],
    ]
    assert table.expected[4] == pytest.approx(
        quad(lambda t: SURE.sf(t) * LUCKY.sf(t) ** 3, 0, 200)[0], rel=0.06
    )


def test_a_comparison_finds_the_winners_and_the_crossing():
    tables = [
        runs_of(dict.fromkeys("abcd", law), 400, seed, 1e4).assign(algorithm=name)
        for seed, (name, law) in enumerate({"sure": SURE, "lucky": LUCKY}.items())
    ]
    found = runcast.compare(pd.concat(tables), [1, 64])
    best = found.ranking.query("ratio == 1")
    assert best.solver.tolist() == ["sure", "lucky"] and (best.chance_best > 0.99).all()
    (crossing,) = found.crossings.itertuples()
    assert (crossing.ahead_before, crossing.time) == ("lucky", pytest.approx(98, rel=0.25))
    assert len(found.plot().lines) == 2


def test_equal_solvers_are_seldom_told_apart():
    laws = {f"i{k}": stats.expon(scale=2**k) for k in range(12)}
    found = [
        runcast.compare([runs_of(laws, 20, 2 * k), runs_of(laws, 20, 2 * k + 1)], 1)
        for k in range(20)
    ]
    assert sum(one.ranking.ratio_lower.max() > 1 for one in found) <= 5
    assert not any(len(one.crossings) for one in found)


def cut_by_instance(scale, limit, seed):
    """As with a cutoff in steps, on instances whose steps take longer and longer."""
    return pd.concat(
        runs_of({f"i{k}": stats.expon(scale=scale * size)}, 100, seed + k, limit * size)
        for k, size in enumerate(np.geomspace(1, 100, 50))
    )


def test_giving_up_early_wins_no_comparison():
    solvers = {"quitter": cut_by_instance(100, 0.2, 0), "good": cut_by_instance(1, 50, 100)}
    ranking = runcast.compare(solvers, [1, 8]).ranking.query("solver == 'quitter'")
    rates = np.outer([0.01, 1], [1, 8])
    restricted_means = -np.expm1(-0.2 * rates) / rates
    assert ranking.ratio.to_numpy() == pytest.approx(np.divide(*restricted_means), rel=0.08)
    assert ranking.wins.sum() == 0


def test_a_cutoff_makes_no_crossing():
    solvers = {"fast": cut_by_instance(1, 0.5, 0), "slow": cut_by_instance(2, 50, 100)}
    assert runcast.compare(solvers, 1).crossings.empty


@pytest.mark.parametrize("runs", [16, 18, 31])
def test_one_race_tells_no_equal_solvers_apart(runs):
    law = {"only": stats.expon()}
    found = [
        runcast.compare([runs_of(law, runs, 2 * k), runs_of(law, runs, 2 * k + 1)], 16).ranking
        for k in range(30)
    ]
    assert sum(one.ratio_lower.max() > 1 for one in found) <= 6


@pytest.mark.parametrize("spread", [0, 1, 5])
def test_narrow_distributions_keep_their_means(spread, random):
    runs = pd.DataFrame({"instance": "a", "seconds": random.normal(100, spread, 200), "solved": 1})
    planner, mean = runcast.plan(runs), pytest.approx(runs.seconds.mean(), rel=0.004)
    assert planner.costs(1).expected[0] == mean and planner.restarts(1).expected[0] == mean


def test_a_distribution_has_scipys_methods(planner):
    own, law = planner.distribution("shifted").on(4), stats.expon(50, 25)
    for method, at in itertools.product(("cdf", "sf", "pdf"), (40, 60, 100)):
        assert getattr(own, method)(at) == pytest.approx(
            getattr(law, method)(at), rel=0.3 if method == "pdf" else 0.1, abs=0.003
        )
    found = [own.mean(), own.median(), *own.interval(0.8), own.rvs(4000, 1).mean()]
    assert found == pytest.approx([75, law.median(), *law.interval(0.8), 75], rel=0.03)
    assert "shifted on 4 cores: median 6" in repr(own) and len(own.plot([1, 8]).lines) == 2


def test_steps_become_seconds_by_each_instances_pace():
    runs = runs_of(LAWS, 200, column="steps")
    with pytest.raises(RuncastError, match="only steps and no seconds"):
        runcast.plan(runs).deadline("5s")
    timed = runcast.plan(runs.assign(seconds=runs.steps / 20))
    assert timed.deadline("5s").cores.equals(timed.deadline(100).cores)


@pytest.mark.parametrize("times", [[5.0], [0.0, 0.0], [7.0, 7.0, 7.0]])
@pytest.mark.parametrize("solved", [True, False])
def test_next_to_no_runs_still_give_answers(times, solved):
    planner = runcast.plan(pd.DataFrame({"instance": "a", "seconds": times, "solved": solved}))
    assert (
        0 <= planner.budget(2, 10).solved[0] <= 1 and 0 <= planner.deadline(10).probability[0] <= 1
    )
    assert (planner.costs().expected > 0).all() and (planner.restarts().gain >= 1).all()


def test_censored_runs_are_not_taken_for_fast_ones():
    cut = runs_of({"a": LAWS["plain"]}, cutoff=30)
    never = cut.assign(seconds=30.0, solved=False)
    mix = runcast.plan(
        {"cut": cut, "never": never, "sure": runs_of({"a": stats.norm(45, 1)})}
    ).portfolio(1)
    assert (mix.best_single[0], mix.expected[0]) == ("sure", pytest.approx(45, rel=0.08))
    race = runcast.plan(cut).distribution()
    assert [race.mean(), race.median()] == pytest.approx([100, 69.3], rel=0.1)
    assert runcast.plan(never).costs().doubtful.all()


def test_units_are_converted_or_refused():
    runs = runs_of({"a": LAWS["plain"]}, 200)
    in_ms = runs.assign(time=runs.pop("seconds") * 1000, unit="ms")
    assert runcast.plan(in_ms).costs(1, price=3600).cost[0] == pytest.approx(100, rel=0.15)
    same = runcast.compare([in_ms, in_ms.assign(time=in_ms.time / 60_000, unit="minutes")], 1)
    assert same.ranking.ratio.tolist() == pytest.approx([1, 1])
    with pytest.raises(RuncastError, match="a price needs seconds"):
        runcast.plan(in_ms.assign(unit="nodes")).costs(price=1)
    with pytest.raises(RuncastError, match="different units"):
        runcast.compare([in_ms.assign(unit=unit) for unit in ("flips", "conflicts")])


def test_a_steep_rise_after_a_shift_is_followed():
    table = runcast.plan(runs_of({"a": stats.expon(100, 10)})).costs(64)
    assert table.expected[0] == pytest.approx(100 + 10 / 64, abs=0.05)
    constant = pd.DataFrame({"instance": "a", "seconds": [10.0] * 50, "solved": True})
    assert runcast.plan(constant).deadline(10, 0.5).cores[0] == 1
