"""The files that an external command depends on, and those that it writes."""

import glob
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Collection, Sequence
from pathlib import Path

from runcast.errors import RuncastError
from runcast.files import digest, read_json, stamp, write_json
from runcast.instances.format import Format
from runcast.runs.command import ExternalSolver, fill, placeholders

MAX_SCRIPT_BYTES = 2**18


def files_behind(solver: ExternalSolver, store: Path, search: str | None = None) -> list[Path]:
    """`search` stands in for the PATH."""
    return [
        *named_files(_fixed_words(solver), Outputs(solver, store).known, search),
        *dependencies(solver),
    ]


def dependencies(solver: ExternalSolver) -> list[Path]:
    files: list[Path] = []
    for pattern in solver.depends_on:
        matches = glob.glob(str(Path(pattern).expanduser()), recursive=True)  # noqa: PTH207
        if not matches:
            raise RuncastError(f"depends_on: no file matches {pattern!r}")
        for match in sorted(map(Path, matches)):
            files += sorted(match.rglob("*")) if match.is_dir() else [match]
    return [file for file in files if file.is_file() and file.suffix != ".pyc"]


def named_files(
    words: Sequence[str], ignored: Collection[str] = (), search: str | None = None
) -> list[Path]:
    """The program, and each file or program that an argument or a part of one names."""
    program = shutil.which(words[0], path=search)
    if program is None:
        if Path(words[0]).is_file():
            remedy = "make it executable" if "/" in words[0] else f"write it as ./{words[0]}"
            raise RuncastError(f"cannot run {words[0]!r}; {remedy}")
        raise RuncastError(f"cannot find the program {words[0]!r}; install it, or give its path")
    parts = [part for part in _parts(words) if part not in ignored]
    found = (part if _is_file(part) else shutil.which(part, path=search) for part in parts)
    files = [Path(program), *map(Path, filter(None, found))]
    for file in files:  # grows, so that what those use is followed too
        files += [used for used in _used_by_script(file) if used not in files]
    return files


def _used_by_script(file: Path) -> list[Path]:
    """The modules beside a Python script that it imports, and the programs a script names."""
    with file.open("rb") as stream:
        first_line, _, body = stream.read(MAX_SCRIPT_BYTES).decode(errors="replace").partition("\n")
    if not first_line.startswith("#!") and file.suffix not in (".py", ".sh"):
        return []
    text, folder = body if first_line.startswith("#!") else f"{first_line}\n{body}", file.parent
    used = []
    for clause in re.findall(r"^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., ]+))", text, re.M):
        for name in re.findall(r"(?:^|,)\s*(\w+)", "".join(clause)):
            used += [folder / f"{name}.py", *sorted((folder / name).rglob("*.py"))]
    for name in dict.fromkeys(re.findall(r"[\w.+-]*(?:/[\w.+-]+)+", text)):
        places = (name, f"{folder}/{name.lstrip('/')}")  # the second for "$(dirname $0)/solver"
        used += [Path(place) for place in places if os.access(place, os.X_OK)]
    return list(dict.fromkeys(Path(os.path.normpath(p)) for p in used if _is_file(str(p))))


def file_digests(files: Sequence[Path]) -> list[str]:
    return [Format().load(file).digest for file in files]


def module_loading(modules: Sequence[str]) -> str:
    """`module` is a shell function, and seldom written with `set -u` in mind."""
    return f"set +u; module load {shlex.join(modules)} >&2"


def path_with(modules: Sequence[str]) -> str:
    script = f'{module_loading(modules)} && printf %s "$PATH"'
    shell = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=False)
    if shell.returncode:
        raise RuncastError(f"cannot load the modules {', '.join(modules)}: {shell.stderr.strip()}")
    return shell.stdout


class Outputs:
    """Files that a command names and that its runs create, such as a log: no part of a solver."""

    def __init__(self, solver: ExternalSolver, store: Path) -> None:
        words = _fixed_words(solver)
        self.path = store / "outputs" / f"{digest(words)}.json"
        self.known: list[str] = read_json(self.path) if self.path.exists() else []
        self.absent = [part for part in _parts(words) if not _is_file(part)]

    def look(self) -> None:
        """Call this after a run."""
        if new := [part for part in self.absent if part not in self.known and _is_file(part)]:
            self.known += new
            write_json(self.path, self.known)


def _fixed_words(solver: ExternalSolver) -> list[str]:
    per_run = dict.fromkeys(placeholders(solver.command), "\0")
    return fill(solver.command, per_run | solver.parameters)


def _parts(words: Sequence[str]) -> list[str]:
    parts = (part for word in words[1:] for part in (word, *re.split(r"[=\s]", word)))
    return [part for part in dict.fromkeys(parts) if part and "\0" not in part]


def _is_file(name: str) -> bool:
    return stamp(Path(name)) is not None and Path(name).is_file()
