"""Which job computes each of a scenario's feature groups."""

from typing import Any

from runcast.config.experiment import ResolvedScenario, SolvingScenario
from runcast.files import digest
from runcast.instances.groups import Group
from runcast.runs.solver_files import file_digests, named_files
from runcast.workflow.fingerprint import fingerprint

Recipes = dict[str, dict[str, Any]]  # by the name of the group


def groups_of(scenario: ResolvedScenario) -> list[Group]:
    solver = scenario.request.solver if isinstance(scenario, SolvingScenario) else {}
    return [Group.for_solver(name, solver) for name in scenario.groups]


def feature_recipes(scenario: ResolvedScenario) -> Recipes:
    recipes: Recipes = {group.name: {"group": group.model_dump()} for group in groups_of(scenario)}
    if command := scenario.settings.features_command:
        recipes[f"command-{digest(command)[:8]}"] = {"command": command}
    return recipes if scenario.instances else {}


def versioned(recipe: dict[str, Any]) -> dict[str, Any]:
    """`version` names the folder in which the store keeps the recipe's features."""
    if command := recipe.get("command"):
        files = file_digests(named_files(command))
        parts = [command, files, fingerprint("runcast.runs.feature_command")]
    else:
        parts = [recipe["group"], fingerprint(*Group(**recipe["group"]).modules)]
    return recipe | {"version": digest(parts)}


def feature_sources(scenario: ResolvedScenario) -> dict[str, Recipes]:
    """By job. Starting one costs more than most groups do, so the quick ones go together.

    A probe stays apart, since scenarios with other solvers share the rest.
    """
    recipes, probes = feature_recipes(scenario), [g for g in groups_of(scenario) if g.solver]
    quick = [name for name in scenario.problem.default_groups if name in recipes]
    together = {name: recipes.pop(name) for name in quick if name not in [g.name for g in probes]}
    sources = {
        f"{g.name}@{digest(g.model_dump())[:8]}": {g.name: recipes.pop(g.name)} for g in probes
    }
    sources |= {name: {name: recipe} for name, recipe in recipes.items()}
    return sources | ({"+".join(together): together} if together else {})
