"""Reading and writing DIMACS CNF."""

import codecs
import re
from pathlib import Path

import numpy as np

from runcast.errors import RuncastError
from runcast.files import read_bytes
from runcast.jit import kernel
from runcast.sat.formula import Formula

MAX_VARIABLES = 20_000_000
MAX_CLAUSES = 100_000_000

_PREAMBLE = re.compile(rb"(?:\s+|[cC][^\r\n]*)*+")
_HEADER = re.compile(rb"p[ \t]+cnf[ \t]+(\d{1,30})[ \t]+(\d{1,30})[ \t]*(?![^\r\n])", re.IGNORECASE)
_WORD = re.compile(rb"\S{0,30}")

_FINE, _BAD_WORD, _BAD_VARIABLE, _EXTRA_CLAUSE = range(4)
_SPACE, _MINUS, _PLUS, _ZERO, _NINE, _LF, _CR, _LOWER_C, _UPPER_C, _PERCENT = b" -+09\n\rcC%"
_DOS_END = 26


def read_dimacs(path: Path) -> Formula:
    return parse_dimacs(read_bytes(path), source=str(path))


def parse_dimacs(content: bytes, source: str = "<text>") -> Formula:
    content = content.removeprefix(codecs.BOM_UTF8)

    def error(position: int, message: str) -> RuncastError:
        breaks = [content.count(ending, 0, position) for ending in (b"\n", b"\r", b"\r\n")]
        return RuncastError(f"{source}, line {breaks[0] + breaks[1] - breaks[2] + 1}: {message}")

    start = _PREAMBLE.match(content).end()  # type: ignore[union-attr]
    header = _HEADER.match(content, start)
    if header is None:
        raise error(
            start,
            f"expected the header 'p cnf VARIABLES CLAUSES', found {_word_at(content, start)}; "
            "the file must be DIMACS CNF in ASCII or UTF-8, or end in .gz, .xz or .bz2",
        )
    variables, clauses = map(int, header.groups())
    if variables > MAX_VARIABLES or clauses > MAX_CLAUSES:
        raise error(
            start, f"the limits are {MAX_VARIABLES:,} variables and {MAX_CLAUSES:,} clauses"
        )

    numbers = np.empty(len(content) // 2 + 1, np.int32)
    text = np.frombuffer(content, np.uint8)
    fault, position, size, found = _scan(text, header.end(), variables, clauses, numbers)
    word = _word_at(content, position)
    if fault == _BAD_WORD:
        raise error(position, f"expected a literal (a whole number), found {word}")
    if fault == _BAD_VARIABLE:
        raise error(position, f"literal {word} is beyond the header's {variables} variables")
    if fault == _EXTRA_CLAUSE:
        raise error(position, f"more clauses than the header's {clauses}; correct the header")
    if size and numbers[size - 1] != 0:
        raise error(position, "the last clause does not end in 0; is the file truncated?")
    if found < clauses:
        raise error(position, f"only {found} of the header's {clauses} clauses; is it truncated?")
    numbers.resize(size, refcheck=False)
    return Formula(variables, numbers)


def format_dimacs(formula: Formula) -> bytes:
    body = "".join([f"{number} " if number else "0\n" for number in formula.numbers.tolist()])
    return f"p cnf {formula.variables} {formula.clauses}\n{body}".encode()


def _word_at(content: bytes, position: int) -> str:
    word = _WORD.match(content, position).group()  # type: ignore[union-attr]
    return repr(word.decode(errors="replace")) if word else "the end of the file"


@kernel
def _scan(
    text: np.ndarray, at: int, variables: int, clauses: int, numbers: np.ndarray
) -> tuple[int, int, int, int]:
    """Return the fault, where the last word began, and the numbers and clauses read."""
    size, found, word = 0, 0, at
    while at < len(text):
        first = text[at]
        if first in (_PERCENT, _DOS_END):  # SATLIB ends its files with "%", then a stray "0"
            break
        if first <= _SPACE and first != 0:
            at += 1
            continue
        if first in (_LOWER_C, _UPPER_C):
            while at < len(text) and text[at] != _LF and text[at] != _CR:
                at += 1
            continue
        word = at
        at += first in (_MINUS, _PLUS)
        digits, value = at, 0
        while at < len(text) and _ZERO <= text[at] <= _NINE:
            value = min(10 * value + text[at] - _ZERO, MAX_VARIABLES + 1)
            at += 1
        if at == digits or (at < len(text) and text[at] > _SPACE):
            return _BAD_WORD, word, size, found
        if value > variables:
            return _BAD_VARIABLE, word, size, found
        if found == clauses:
            if value == 0:  # SATLIB's stray "0" often outlives its "%"
                continue
            return _EXTRA_CLAUSE, word, size, found
        numbers[size] = -value if first == _MINUS else value
        size += 1
        found += value == 0
    return _FINE, word, size, found
