"""The one error that users are meant to see."""

import difflib
from collections.abc import Iterable


class RuncastError(ValueError):
    """A mistake the user can mend. The message names the place, the cause and the remedy."""


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is not known, and offer the nearest known name or else all of them."""
    choices = sorted(known)
    spelt = {choice.lower(): choice for choice in choices}
    if nearest := difflib.get_close_matches(name.lower(), spelt, n=1):
        return f"unknown {kind} {name!r}; did you mean {spelt[nearest[0]]!r}?"
    return f"unknown {kind} {name!r}; known: {', '.join(choices) or 'none'}"


def changed_meanwhile(path: object) -> RuncastError:
    return RuncastError(
        f"{path} changed while the workflow was running; run the workflow again. (A file that a "
        "solver writes itself belongs in {tmpdir}.)"
    )
