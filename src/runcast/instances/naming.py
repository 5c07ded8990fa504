"""Finding instance files, and the names they go by."""

import glob
import itertools
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path, PurePath

from runcast.errors import RuncastError
from runcast.files import DECOMPRESSORS
from runcast.instances.generator import MAX_INSTANCES
from runcast.registry import OTHER, PROBLEMS

_KINDS = "|".join(re.escape(s) for problem in PROBLEMS.values() for s in problem.suffixes)
_ARCHIVES = "|".join(map(re.escape, DECOMPRESSORS))
_KNOWN_ENDING = re.compile(f"(?<=[^/])({_KINDS})?({_ARCHIVES})?$", re.IGNORECASE)


def without_suffixes(name: str) -> str:
    """Accents are composed too, since macOS stores them apart in file names."""
    return _KNOWN_ENDING.sub("", unicodedata.normalize("NFC", name), count=1)


def problem_of(path: str | PurePath) -> str:
    ending = _KNOWN_ENDING.search(str(path))
    suffix = (ending[1] or "").lower() if ending else ""
    return next((name for name, entry in PROBLEMS.items() if suffix in entry.suffixes), OTHER)


def likely_problem_of(path: Path) -> str:
    suffixes = {suffix.lower() for suffix in path.suffixes[-2:]}
    likely = [name for name, entry in PROBLEMS.items() if suffixes & set(entry.likely_suffixes)]
    return problem_of(path) if problem_of(path) != OTHER else [*likely, OTHER][0]


def find_instances(patterns: Iterable[str]) -> dict[str, Path]:
    """Each file is named by its path below the fixed part of its pattern."""
    named = []
    for pattern in patterns:
        whole = Path(pattern).expanduser()
        if whole.is_dir():
            raise RuncastError(f"{pattern!r} is a folder; name its files, as in '{whole}/*.cnf'")
        if whole.is_file():
            named.append((whole.name, whole))
            continue
        fixed = list(itertools.takewhile(lambda part: not re.search(r"[*?[]", part), whole.parts))
        # Unlike Path.glob, this skips hidden files, such as the ._ twins that macOS leaves.
        matches = (Path(match) for match in glob.iglob(str(whole), recursive=True))  # noqa: PTH207
        files = list(itertools.islice((m for m in matches if not m.is_dir()), MAX_INSTANCES + 1))
        if not files:
            raise RuncastError(f"no file matches {pattern!r} (the working folder is {Path.cwd()})")
        if len(files) > MAX_INSTANCES:
            raise RuncastError(
                f"{pattern!r} matches more than the limit of {MAX_INSTANCES:,} files"
            )
        named += [("/".join(file.parts[len(fixed) :]), file) for file in files]
    return dict(sorted(_without_collisions(named).items(), key=lambda item: natural_order(item[0])))


def name_files(paths: list[Path]) -> dict[str, Path]:
    """Name files that were listed one by one, by their paths below the folder they share."""
    parts = [path.absolute().parts for path in paths]
    levels = zip(*(part[:-1] for part in parts), strict=False)
    shared = len(list(itertools.takewhile(lambda level: len(set(level)) == 1, levels)))
    return _without_collisions(("/".join(p[shared:]), f) for p, f in zip(parts, paths, strict=True))


def _without_collisions(named: Iterable[tuple[str, Path]]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for relative, path in named:
        name = without_suffixes(relative)
        if found.setdefault(name, path) != path:
            raise RuncastError(f"{found[name]} and {path} would both be named {name!r}; drop one")
    return found


def natural_order(name: str) -> list[str | int]:
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", name))]
