"""Features that a user's command prints."""

import csv
import json
import re
from pathlib import Path

from runcast.errors import RuncastError
from runcast.instances.features import Features
from runcast.runs.command import fill
from runcast.runs.process import Limits, Processes
from runcast.user_tables import MISSING

COMMAND_LIMITS = Limits(cpu_seconds=3600, wall_seconds=7200, memory_mb=2**20, output_mb=16)
_PAIR = re.compile(r"([^\s,=:]+)(?:\s*[=:]\s*|\s+)([^\s,]+)")


def features_of_commands(commands: list[list[str]], path: Path, digest: str) -> list[Features]:
    return [command_features(command, path) for command in commands]


def command_features(command: list[str], path: Path) -> Features:
    with Processes() as processes, processes.scratch() as scratch:
        words = fill(command, {"instance": path.absolute(), "tmpdir": scratch})
        ended = processes.run(words, COMMAND_LIMITS, scratch)
    try:
        if ended.exit_code != 0 or ended.limit:
            raise ValueError(f"it {ended.describe()}")
        return Features(parse_features(ended.stdout), ended.cpu_seconds)
    except (ValueError, TypeError) as error:
        message = f"features_command failed on {path}: {error}. Its output ended:\n{ended.tail()}"
        raise RuncastError(message) from error


def parse_features(output: str) -> dict[str, float]:
    """A JSON object, lines of `name value`, or a CSV header and one row. Comments are skipped."""
    lines = [line.strip() for line in output.splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    pairs = [_PAIR.fullmatch(line) for line in lines]
    if lines and lines[0].startswith("{"):
        given = json.loads("\n".join(lines))
    elif lines and all(pairs):
        given = {pair[1]: pair[2] for pair in pairs if pair}
    else:
        rows = list(csv.reader(line for line in lines if not line.startswith("c ")))
        if len(rows) != 2 or len(rows[0]) != len(rows[1]):
            raise ValueError("expected JSON, lines of 'name value', or a CSV header and one row")
        given = dict(zip(*rows, strict=True))
    return {
        name.strip(): float("nan" if str(value).strip().lower() in MISSING else value)
        for name, value in given.items()
        if name.strip() != "instance"
    }
