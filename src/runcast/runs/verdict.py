"""What an external solver's exit and output say about its run."""

import math
import re
from collections.abc import Callable, Iterator

from runcast.errors import RuncastError
from runcast.runs.command import Ending, ExternalSolver, solver_placeholders
from runcast.runs.outcome import Cutoff, Outcome, Point, Status, first_to_reach
from runcast.runs.process import Ended

# Success, and the SAT and MaxSAT competitions' satisfiable, unsatisfiable and optimal.
ORDERLY_EXITS = (0, 10, 20, 30)
# Seconds. A silent solver that was quicker than this did not reach its cutoff in steps.
FASTEST_STEP = 1e-9
_OUT_OF_MEMORY = re.compile(r"bad_alloc|MemoryError|out of memory|Cannot allocate memory", re.I)


def judge(
    solver: ExternalSolver,
    ended: Ended,
    cutoff: Cutoff,
    find_fault: Callable[[str], str | None],
    target: float | None = None,
) -> Outcome:
    output = ended.output
    counts = re.findall(solver.steps, output, re.MULTILINE) if solver.steps else []
    steps = round(_number(counts[-1], "steps")) if counts else None
    trace = _trace(solver.trace, ended) if solver.trace else None
    if trace and (reached := first_to_reach(trace, target, solver.maximise)) is not None:
        at_steps, at_seconds, _ = trace[reached]
        measured = (at_seconds, ended.wall_seconds, round(ended.memory_mb, 1))
        steps = None if at_steps is None else round(at_steps)
        return Outcome("solved", steps, *measured, trace=trace, target=target)

    status: Status
    reason = ended.describe()
    if ended.limit == "memory_mb" or ended.memory_mb > cutoff.memory_mb:
        status, reason = "memout", "exceeded its memory limit"
    elif ended.limit:
        status = "error" if ended.limit == "output" else "cutoff"
    elif solver.solved and _matches(solver.solved, ended):
        fault = find_fault(output) if solver.check_model else None
        status, reason = (
            ("error", f"claimed a solution, but {fault}") if fault else ("solved", reason)
        )
    elif _gave_up(solver, ended, cutoff, steps) or (
        solver.solved is None and trace and ended.exit_code in ORDERLY_EXITS
    ):
        status = "cutoff"
    else:
        status = "memout" if _OUT_OF_MEMORY.search(ended.tail()) else "error"
        if ended.exit_code >= 0 and (solver.solved or not trace):
            reason += f", and `{'solved' if solver.solved else 'trace'}` does not match"

    kept = f"The solver {reason}. Its output ended:\n{ended.tail()}"
    failed = status in ("error", "memout") or (solver.steps is not None and steps is None)
    return Outcome(
        status,
        steps,
        ended.cpu_seconds,
        ended.wall_seconds,
        round(ended.memory_mb, 1),
        output=kept if failed else None,
        trace=trace,
        target=target,
    )


def target_watcher(solver: ExternalSolver, target: float) -> Callable[[int, bytes], bool]:
    """Says whether a part of the output completes a line of the trace that reaches the target."""
    unfinished = {1: bytearray(), 2: bytearray()}

    def has_reached(stream: int, chunk: bytes) -> bool:
        last, newline, rest = chunk.rpartition(b"\n")
        if not newline:
            unfinished[stream] += rest
            return False
        lines = (unfinished[stream] + last + newline).decode(errors="replace").replace("\r\n", "\n")
        unfinished[stream] = bytearray(rest)
        points = [(None, 0.0, named["quality"]) for _, named in _matched(str(solver.trace), lines)]
        return first_to_reach(points, target, solver.maximise) is not None

    return has_reached


def _gave_up(solver: ExternalSolver, ended: Ended, cutoff: Cutoff, steps: int | None) -> bool:
    if solver.gave_up and _matches(solver.gave_up, ended):
        return True
    told = solver_placeholders(vars(solver))
    if solver.steps is None:
        out_of_steps = "cutoff_steps" in told and ended.cpu_seconds >= cutoff.steps * FASTEST_STEP
    else:
        out_of_steps = steps is not None and steps >= cutoff.steps
    # Solvers that keep their own time may use either clock, and stop a little early.
    longer_clock = max(ended.cpu_seconds, ended.wall_seconds)
    out_of_time = "cutoff_seconds" in told and longer_clock >= 0.9 * cutoff.seconds
    return ended.exit_code in ORDERLY_EXITS and (out_of_steps or out_of_time)


def _matches(ending: Ending, ended: Ended) -> bool:
    return ended.exit_code in (ending.exit_codes or ORDERLY_EXITS) and bool(
        re.search(ending.pattern or "", ended.output, re.MULTILINE)
    )


def _trace(pattern: str, ended: Ended) -> list[Point]:
    points, line, counted, output = [], 0, 0, ended.output
    for start, named in _matched(pattern, output):
        line, counted = line + output.count("\n", counted, start), start
        seconds = named.get("seconds", ended.seconds_at(line))
        points.append((named.get("steps"), seconds, named["quality"]))
    return points


def _matched(pattern: str, output: str) -> Iterator[tuple[int, dict[str, float]]]:
    for match in re.finditer(pattern, output, re.MULTILINE):
        texts = match.groupdict() if "quality" in match.groupdict() else {"quality": match[1]}
        named = {name: _number(text, "trace") for name, text in texts.items() if text is not None}
        if "quality" in named:
            yield match.start(), named


def _number(text: str, setting: str) -> float:
    try:
        number = float(re.sub(r",(?=\d{3}\b)", "", text))
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or (setting == "steps" and number < 0):
        raise RuncastError(f"the {setting} pattern captured {text!r}, which is not a usable number")
    return number
