from pathlib import Path

import pytest

from runcast.config.experiment import load_experiment
from runcast.errors import RuncastError
from runcast.runs.identity import identify

BASE = """\
instances:
  small: {generator: random_ksat, k: 3, variables: 20, ratio: 4, count: 3}
solvers:
  mine: {builtin: probsat, cb: 2.3}
  shell: {command: "true {instance} {seed}", solved: {exit_codes: [0]}}
scenarios:
  one:
    instances: small
    solver: mine
    cutoff: {steps: 1e9}
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(old="", new="", more=""):
        assert old in BASE
        Path("config.yaml").write_text(BASE.replace(old, new) + more)
        return load_experiment([Path("config.yaml")]).scenarios

    return load


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "cutoff:",
            "cutof:",
            "line 10: scenarios.one.cutof: unknown key 'cutof'; did you mean 'cutoff'",
        ),
        ("scenarios:", "Scenarios:", "line 6: .*did you mean 'scenarios'"),
        ("ratio", "ration", "line 2: .*did you mean 'ratio'"),
        ("generator:", "generater:", "line 2: .*did you mean 'generator'"),
        ("random_ksat", "random_sat", "line 2: .*did you mean 'random_ksat'"),
        ("count: 3", "count: 3, 0: 5", "line 2: .*unknown key '0'"),
        ("cb:", "cbb:", "line 4: .*did you mean 'cb'"),
        ("builtin:", "buildin:", "line 4: .*did you mean 'builtin'"),
        ("cb: 2.3", "cb: -1", "line 4: solvers.mine.cb: .*greater than 0"),
        ("solver: mine", "solver: sparow", "line 9: .*did you mean 'sparrow'"),
        ("instances: small", "instances: smal", "line 8: .*did you mean 'small'"),
        ("1e9", "lots", "line 10: .*expected a number"),
        ("1e9", "1.5", "line 10: .*integer"),
        ("{steps: 1e9}", "{}", "give steps, seconds or both"),
        ("{steps: 1e9}", "60", "expected keys and values"),
        ("    cutoff: {steps: 1e9}\n", "", "line 7: .*'cutoff' is missing"),
        ("  one:", "  ../one:", "a name begins with"),
        ("    solver: mine", "    solver: mine\n    solver: gsat", "line 10: .*given twice"),
        ("    solver", "\tsolver", "line 9: not valid YAML"),
        ("{seed}", "{sed}", "line 5: .*did you mean 'seed'"),
        (" {seed}", "", "has no {seed}"),
        ("{seed}", "{seed} > log", "no shell is used"),
        ("solved:", "steps: 'flips', solved:", "steps needs one group"),
        ("solver: mine", "solver: shell", "neither takes nor reports steps"),
        ("solver: mine", "solver: shell\n    measure: steps", "steps cannot be the measure"),
        ("solver: mine", "solver: mine\n    families: [lognorm]", "did you mean 'lognormal'"),
        ("solver: mine", "solver: mine\n    models: [defualt]", "did you mean 'default'"),
        ("solver: mine", "solver: mine\n    models: [os.system]", "not a scikit-learn regressor"),
        ("instances:\n ", "store: results/x\ninstances:\n ", "outside results/"),
        ("steps: 1e9", "seconds: 1e6", "does not fit into one job"),
    ],
)
def test_mistakes_are_named_with_their_line(load, old, new, message):
    with pytest.raises(RuncastError, match=f"config.yaml.*{message}"):
        load(old, new)


def test_runaway_aliases_are_refused(load):
    levels = "".join(f"x{i + 1}: &x{i + 1} [{f'*x{i}, ' * 9}]\n" for i in range(12))
    with pytest.raises(RuncastError, match="more than 200,000 entries"):
        load(more=f"x0: &x0 [1]\n{levels}")


def test_a_missing_program_is_found_before_any_job(load):
    more = "  two: {instances: small, solver: shell, cutoff: {seconds: 1}}"
    with pytest.raises(RuncastError, match=r"line 5: .*cannot find the program 'nosuch'"):
        load("true", "nosuch", more)


def test_spelling_does_not_change_a_request(load):
    assert load()["one"].request == load("1e9", "1_000_000_000")["one"].request
    spelt_out = load("cb: 2.3", "eps: 9e-1, cb: 2.30")["one"].request.solver
    assert identify(spelt_out, Path()) == identify(load()["one"].request.solver, Path())


def test_a_grid_expands_to_scenarios(load):
    scenarios = load("cb: 2.3", "grid: {cb: [2, 2.5], eps: [1]}")
    assert {name: s.request.solver["parameters"] for name, s in scenarios.items()} == {
        "one-cb=2-eps=1": {"cb": 2, "eps": 1},
        "one-cb=2.5-eps=1": {"cb": 2.5, "eps": 1},
    }


def test_defaults_yield_to_a_scenarios_own_keys(load):
    request = load(more="defaults: {runs: 7, cutoff: {seconds: 5}}")["one"].request
    assert (request.runs, request.limits) == (7, {"steps": 1e9})


def test_regressors_are_evaluated_and_their_parameters_checked(load):
    more = "regressors:\n  ridge: {class: sklearn.linear_model.Ridge, alpha: 1e-3}"
    assert list(load(more=more)["one"].models) == ["paper", "default", "ridge"]
    assert load(more=more.replace("alpha: 1e-3", "max_iter: 1e3"))
    with pytest.raises(RuncastError, match=r"line 12: .*did you mean 'alpha'"):
        load(more=more.replace("alpha", "alfa"))
