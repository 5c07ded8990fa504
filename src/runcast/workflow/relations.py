"""Which scenarios' runs bear on each other."""

from pathlib import Path
from typing import Any

from runcast.config.experiment import Experiment, ResolvedScenario, SolvingScenario
from runcast.files import digest


def leaders_of(scenario: SolvingScenario, experiment: Experiment) -> list[str]:
    """Scenarios that may ask for the same runs take turns, the most demanding first."""

    def turn(one: SolvingScenario) -> tuple[float, list[float], str]:
        gap = one.request.aim.gap if one.request.aim else 0
        return gap, [-limit for limit in one.request.cutoff], one.name

    return [
        name
        for name, other in experiment.solving.items()
        if other.request.solver == scenario.request.solver
        and turn(other) < turn(scenario)
        and _overlap(other, scenario)
    ]


def peers_of(scenario: SolvingScenario, experiment: Experiment) -> list[SolvingScenario]:
    """Itself, and those whose runs may move its targets, or theirs. They go round by round."""
    found = [scenario]
    aiming = [other for other in experiment.solving.values() if other.request.aim]
    for member in found if scenario.request.aim else ():  # grows
        known = {one.name for one in found}
        found += [other for other in aiming if other.name not in known and _overlap(other, member)]
    return sorted(found, key=lambda one: one.name)


def rivals(experiment: Experiment) -> dict[str, list[ResolvedScenario]]:
    """Groups of scenarios that put different solvers to one task, by a name for that task."""
    groups: dict[tuple[Any, ...], list[ResolvedScenario]] = {}
    task: tuple[Any, ...]
    for one in experiment.scenarios.values():
        aim = one.request.aim if isinstance(one, SolvingScenario) else None
        if isinstance(one, SolvingScenario) and aim:
            task = (one.instances.name, aim.gap, one.request.maximise)
        elif one.instances:
            task = (one.instances.name,)
        else:
            source = Path(str(one.settings.imported_from))
            task = (source.name, source)
        groups.setdefault(task, []).append(one)
    named: dict[str, list[ResolvedScenario]] = {}
    for task, members in groups.items():
        if len(members) > 1:
            named[f"{task[0]} ({members[0].name})" if task[0] in named else task[0]] = members
    return named


def _overlap(first: SolvingScenario, second: SolvingScenario) -> bool:
    def sources(one: SolvingScenario) -> set[Any]:
        if generator := one.instances.generator:
            return {digest(generator.model_dump(exclude={"count"}))}
        return set(one.instances.files.values())

    return first.instances is second.instances or not sources(first).isdisjoint(sources(second))


def trusted_by(scenario: SolvingScenario, experiment: Experiment) -> list[str]:
    """The other external solvers whose claims count for its targets."""
    names = {
        peer.solver_name
        for peer in peers_of(scenario, experiment)
        if peer.request.is_external
        and peer.request.maximise == scenario.request.maximise
        and peer.request.aim
        and peer.request.aim.shared
    }
    return sorted(names - {scenario.solver_name})
