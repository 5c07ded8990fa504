"""What makes a solver the same solver, so that its stored runs still count."""

import glob
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from runcast.errors import RuncastError
from runcast.files import stamp
from runcast.instances.format import Format
from runcast.registry import SOLVERS
from runcast.runs.command import ExternalSolver, as_text, fill, placeholders

# These say how to run the solver or what to check, not what it does.
_NO_PART = {"conda", "depends_on", "seeded", "max_output_mb"}


class Identified(NamedTuple):
    identity: dict[str, Any]
    stamps: dict[str, list[int] | None]  # of the files behind it, by path

    def changed_file(self) -> str | None:
        return next((path for path, old in self.stamps.items() if stamp(Path(path)) != old), None)


def identify(solver: dict[str, Any]) -> Identified:
    """Call this inside the solver's own environment, since it looks on the PATH."""
    if "builtin" in solver:
        return Identified({**solver, "version": SOLVERS[solver["builtin"]].load().version}, {})
    external = ExternalSolver(**solver)
    identity = external.model_dump(exclude=_NO_PART, exclude_defaults=True)
    identity["parameters"] = {name: as_text(x) for name, x in external.parameters.items()}
    files = files_behind(external)
    if external.version is not None:
        return Identified(identity | {"version": str(external.version)}, {})
    stamps = {str(file): stamp(file) for file in files}
    return Identified(identity | {"files": file_digests(files)}, stamps)


def files_behind(solver: ExternalSolver) -> list[Path]:
    per_run = dict.fromkeys(placeholders(solver.command), "\n")
    files = named_files(fill(solver.command, per_run | solver.parameters))
    for pattern in solver.depends_on:
        matches = glob.glob(str(Path(pattern).expanduser()), recursive=True)  # noqa: PTH207
        if not matches:
            raise RuncastError(f"depends_on: no file matches {pattern!r}")
        for match in sorted(map(Path, matches)):
            files += sorted(match.rglob("*")) if match.is_dir() else [match]
    return [file for file in files if file.is_file() and file.suffix != ".pyc"]


def named_files(words: Sequence[str]) -> list[Path]:
    """The program, and each file or program that an argument or a part of one names."""
    program = shutil.which(words[0])
    if program is None:
        if Path(words[0]).is_file():
            remedy = "make it executable" if "/" in words[0] else f"write it as ./{words[0]}"
            raise RuncastError(f"cannot run {words[0]!r}; {remedy}")
        raise RuncastError(f"cannot find the program {words[0]!r}; install it, or give its path")
    files = [Path(program)]
    for word in words[1:]:
        for part in filter(None, dict.fromkeys([word, *re.split(r"[=\s]", word)])):
            if found := part if stamp(Path(part)) and Path(part).is_file() else shutil.which(part):
                files.append(Path(found))
    return files


def file_digests(files: Sequence[Path]) -> list[str]:
    return sorted({Format().load(file).digest for file in files})
