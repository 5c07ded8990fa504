"""Damaged files give a sound result or a clear error. `make fuzz` tries many more."""

import contextlib
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from readers import READERS

from runcast.errors import RuncastError

NUMBERS = b"0 1 -1 2 7 0.5 1e-320 1e-49 1e-14 1e9 4e18 1e49 1e300 -1e300 4294967296 nan inf".split()
WORDS = [
    *b'null true [] {} [[]] "" "x" NaN Infinity - . , ; : " \' # % * &a *a ! ? e'.split(),
    *(b"", b" ", b"\t", b"\n", b"\r", b"\0", b"\xff", b"9" * 30, b"9" * 5000, "٣²é".encode()),
]
NUMBER = re.compile(rb"-?\d[-\d.e]*")
TOKEN = re.compile(rb'"\w*"|[-\w.]+|.', re.DOTALL)


@st.composite
def damaged(draw, content):
    """Whole words are changed, since most changes of one byte end at the first check."""
    only_numbers = draw(st.booleans())
    for _ in range(draw(st.sampled_from([1, 1, 2, 4]))):
        tokens = TOKEN.findall(content) or [b""]
        numeric = [i for i, token in enumerate(tokens) if NUMBER.fullmatch(token)] or [0]
        if only_numbers:
            tokens[draw(st.sampled_from(numeric))] = draw(st.sampled_from(NUMBERS))
        else:
            at, source = (draw(st.integers(0, len(tokens))) for _ in range(2))
            end = at + draw(st.sampled_from([1, 1, 1, 0, 2, 5, 30, len(tokens)]))
            words = st.sampled_from([*NUMBERS, *WORDS]) | st.binary(max_size=3)
            tokens[at:end] = draw(st.lists(words, max_size=2) | st.just(tokens[source:][:6]))
        content = b"".join(tokens)
    return content


@pytest.mark.parametrize("name", READERS)
def test_the_sound_file_is_accepted(name, tmp_path):
    READERS[name](tmp_path, READERS[name].text.encode())


@pytest.mark.parametrize("name", READERS)
@given(data=st.data())
def test_damage_gives_a_result_or_a_clear_error(name, data):
    content = data.draw(damaged(READERS[name].text.encode()))
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(RuncastError):
        READERS[name](Path(folder), content)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("runs", b"instance,seed,seed,runtime\na,1,1,2\n", "two columns are named 'seed'"),
        ("IOHprofiler", b'"f.dat"', "expected keys and values"),
    ],
)
def test_what_long_runs_found_is_refused_clearly(name, content, message, tmp_path):
    with pytest.raises(RuncastError, match=message):
        READERS[name](tmp_path, content)


@pytest.mark.parametrize(
    ("name", "sound", "odd"),
    [
        ("runs", "instance,seed,runtime,solved", "instance,note,runtime,solved,note"),
        ("stored runs", "[20,2.0,100]", "[20,1e49,100]"),
        ("stored runs", "[30,3.0,100]", "[1e-320,3.0,100]"),
    ],
)
def test_what_long_runs_found_is_read(name, sound, odd, tmp_path):
    assert sound in READERS[name].text
    READERS[name](tmp_path, READERS[name].text.replace(sound, odd).encode())
