"""Locks that the system releases when their holder dies, so that none is ever left to clear."""

import contextlib
import errno
import fcntl
import sys
from collections.abc import Iterator
from pathlib import Path

from runcast.errors import RuncastError

_UNSUPPORTED = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


@contextlib.contextmanager
def locked(path: Path, held_by: str, shared: bool = False, wait: bool = True) -> Iterator[None]:
    """Locks only save repeated work, so a file system that has none goes without."""
    path.parent.mkdir(parents=True, exist_ok=True)
    mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    with path.open("a+") as handle:
        try:
            fcntl.lockf(handle, mode | fcntl.LOCK_NB)
        except BlockingIOError, PermissionError:
            if not wait:
                raise RuncastError(f"{held_by} is still running; wait for it or stop it") from None
            print(f"Waiting for {held_by} to end", file=sys.stderr, flush=True)
            fcntl.lockf(handle, mode)
        except OSError as error:
            if error.errno not in _UNSUPPORTED:
                raise
        yield
