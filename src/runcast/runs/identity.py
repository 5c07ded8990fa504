"""What makes a solver the same solver, so that its stored runs still count."""

from pathlib import Path
from typing import Any, NamedTuple

from runcast.files import stamp
from runcast.registry import SOLVERS
from runcast.runs.command import ExternalSolver, as_text
from runcast.runs.solver_files import file_digests, files_behind

# These say how to run the solver or what to check, not what it does.
_NO_PART = {"conda", "depends_on", "seeded", "max_output_mb"}


class Identified(NamedTuple):
    identity: dict[str, Any]
    stamps: dict[str, list[int] | None]  # of the files behind it, by path

    def changed_file(self) -> str | None:
        return next((path for path, old in self.stamps.items() if stamp(Path(path)) != old), None)


def identify(solver: dict[str, Any], store: Path) -> Identified:
    """Call this inside the solver's own environment, since it looks on the PATH."""
    if "builtin" in solver:
        return Identified({**solver, "version": SOLVERS[solver["builtin"]].load().version}, {})
    external = ExternalSolver(**solver)
    identity = external.model_dump(exclude=_NO_PART, exclude_defaults=True)
    identity["parameters"] = {name: as_text(x) for name, x in external.parameters.items()}
    files = files_behind(external, store)
    if external.version is not None:
        return Identified(identity | {"version": str(external.version)}, {})
    stamps = {str(file): stamp(file) for file in files}
    return Identified(identity | {"files": file_digests(files)}, stamps)
