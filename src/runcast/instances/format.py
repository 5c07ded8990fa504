"""What runcast needs to know about a problem's files. The base class knows nothing."""

import hashlib
from pathlib import Path
from typing import Any, NamedTuple

from runcast.errors import RuncastError
from runcast.files import DIGEST_LENGTH


class Loaded(NamedTuple):
    instance: Any
    digest: str  # of what the file means, for built-in solvers, seeds and folds
    bytes_digest: str  # of all it says, since an external solver may read even comments
    credit: str = ""  # that its licence asks for


class Format:
    standard_suffix = ""  # of a standard copy, if that may be of another kind than its file

    @staticmethod
    def example() -> Any:
        """A tiny instance, to compile code on."""
        return None

    def load(self, path: Path) -> Loaded:
        try:
            with path.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()[:DIGEST_LENGTH]
        except OSError as error:
            raise RuncastError(f"{path}: {error.strerror}") from error
        return Loaded(path, digest, digest)

    def standard_copy(self, path: Path, instance: Any) -> bytes | None:
        """The content to give an external solver, or None if the file will do as it is."""
        return None

    def fault_in_answer(self, instance: Any, output: str) -> str | None:
        """What is wrong with a solution that an external solver printed, if anything."""
        return None
