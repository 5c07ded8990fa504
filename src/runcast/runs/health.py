"""Signs that a scenario's runs are worthless, looked for before more time goes into them."""

from collections.abc import Iterable, Sequence

from runcast.errors import RuncastError

RUNS_BEFORE_JUDGING = INSTANCES_BEFORE_JUDGING = 10
REPEATS_BEFORE_JUDGING = 4
TRIVIAL_STEPS = 10


def mostly_crashes(scenario: str, crashed: int, made: int, output: str | None) -> RuncastError:
    return RuncastError(
        f"{scenario}: stopped, because {crashed} of {made} runs crashed. They are tried again when "
        f"the command is repeated. In the latest:\n{output}"
    )


def reports_no_steps(scenario: str, status: str, output: str | None) -> RuncastError:
    run = "a solved run" if status == "solved" else "a run that was cut off"
    return RuncastError(
        f"{scenario}: steps cannot be the measure, because {run} reported none. Set "
        f"`measure: seconds`, or mend the solver's `steps` pattern.\n{output or ''}"
    )


def ignores_seed(
    steps_by_instance: Iterable[Sequence[float | None]], instances: int
) -> bool | None:
    """From the steps of solved runs, with None for the others. None if it is too early to say."""
    repeats = judged = 0
    for steps in steps_by_instance:
        solved = [count for count in steps if count is not None]
        if len(set(solved)) > 1:
            return False
        judged += len(steps) > 1
        repeats += len(solved) - 1 if solved and solved[0] >= TRIVIAL_STEPS else 0
    is_clear = (
        judged >= min(instances, INSTANCES_BEFORE_JUDGING) and repeats >= REPEATS_BEFORE_JUDGING
    )
    return True if is_clear else None


def seed_is_ignored(scenario: str) -> RuncastError:
    return RuncastError(
        f"{scenario}: the solver ignores its seed; every seed took the same steps on an instance. "
        "It may need another option to randomise, or these instances may be too easy for it to "
        "make a random choice. To go on regardless, set `seeded: false`"
    )
