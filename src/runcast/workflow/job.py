"""A job of the workflow, and what every script in scripts/ does around its work."""

import contextlib
import signal
import sys
import traceback
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from runcast.errors import RuncastError
from runcast.exiting import skip_last_collection
from runcast.files import read_json


class Job(NamedTuple):
    script: str
    scope: str  # its wildcards
    settings: dict[str, Any]
    code: Iterable[str | Path] = ()  # that the script reaches other than by importing it


@contextlib.contextmanager
def job(settings: str, log: str) -> Iterator[Any]:
    """Give the job's settings. A failure goes to the log as well as to the terminal."""
    skip_last_collection()
    # Schedulers warn with SIGTERM. Leaving by an exception stores the runs that have finished.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    try:
        Path(log).write_text("")
        yield read_json(Path(settings))
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except Exception as error:
        expected = isinstance(error, RuncastError | OSError)
        message = f"Error: {error}\n" if expected else traceback.format_exc()
        with contextlib.suppress(OSError):
            Path(log).write_text(message)
        sys.exit(message)
