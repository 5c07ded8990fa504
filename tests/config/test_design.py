import pytest
import yaml

from runcast.config.experiment import load_experiment


@pytest.mark.parametrize(
    ("command", "parts"),
    [("true {seed} {instance} {cutoff_steps}", [8, 92]), ("true {seed} {instance}", [40])],
)
def test_only_a_solver_that_stops_at_steps_is_cut_short_in_steps(tmp_path, command, parts):
    instances = {"generator": "random_ksat", "k": 3, "variables": 20, "ratio": 4, "count": 5}
    scenario = {"instances": "i", "solver": "s", "cutoff": {"steps": 99}, "design": "adaptive"}
    solver = {"command": command, "solved": {"exit_codes": 0}, "steps": "(.)"}
    config = {"instances": {"i": instances}, "solvers": {"s": solver}, "scenarios": {"a": scenario}}
    (path := tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    assert [part.runs for part in load_experiment([path]).solving["a"].request.parts] == parts
