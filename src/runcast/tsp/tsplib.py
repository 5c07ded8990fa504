"""Reading and writing symmetric TSPLIB files."""

import re
import warnings
from typing import NamedTuple

import numpy as np

from runcast.errors import RuncastError, unknown
from runcast.tsp.cities import MAX_CITIES, MAX_CITIES_IN_A_MATRIX, MAX_DISTANCE, METRICS, Cities

MAP_CREDIT = (
    "© OpenStreetMap contributors, under the Open Database License: "
    "https://www.openstreetmap.org/copyright"
)
MAX_KEYWORDS = 10_000
# Which cells a triangular format lists, row by row: those above or below the diagonal, and how
# far from it they begin. A format by columns lists the mirror image.
TRIANGLES = {
    "UPPER_ROW": (np.triu, 1),
    "LOWER_COL": (np.triu, 1),
    "UPPER_DIAG_ROW": (np.triu, 0),
    "LOWER_DIAG_COL": (np.triu, 0),
    "LOWER_ROW": (np.tril, -1),
    "UPPER_COL": (np.tril, -1),
    "LOWER_DIAG_ROW": (np.tril, 0),
    "UPPER_DIAG_COL": (np.tril, 0),
}
_KEYWORD = re.compile(r"\n[ \t]*+([A-Za-z_]++)[ \t]*+:?")
_NUMBERS = re.compile(r"(?:\s*+[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?(?!\S))*+\s*+")
_SECTIONS = ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION")
_SETTINGS = ("TYPE", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT")
_REFUSED = {"FIXED_EDGES_SECTION": "fixed edges", "EDGE_DATA_SECTION": "a sparse graph"}


class Part(NamedTuple):
    """What follows a keyword, up to the next."""

    start: int
    text: str


def parse_tsplib(content: bytes, source: str = "<text>") -> Cities:
    text = "\n" + content.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    return _Reader(text, source).cities()


def format_tsplib(cities: Cities, comment: str = "") -> bytes:
    lines = ["NAME : instance", "TYPE : TSP", f"DIMENSION : {len(cities)}"]
    lines += [f"COMMENT : {text}".replace("©", "(c)") for text in (comment, cities.credit) if text]
    lines.append(f"EDGE_WEIGHT_TYPE : {cities.metric}")
    if cities.metric == "EXPLICIT":
        lines += ["EDGE_WEIGHT_FORMAT : FULL_MATRIX", "EDGE_WEIGHT_SECTION"]
        lines += [" ".join(map(str, row.astype(int).tolist())) for row in cities.values]
    else:
        lines.append("NODE_COORD_SECTION")
        for number, row in enumerate(cities.values.astype(float).tolist(), 1):
            lines.append(" ".join(repr(x).removesuffix(".0") for x in (number, *row)))
    return "\n".join([*lines, "EOF", ""]).encode()


def format_tour(tour: np.ndarray, cities: Cities) -> str:
    head = ["NAME : tour", f"COMMENT : Length = {cities.tour_length(tour)}", "TYPE : TOUR"]
    return "\n".join(
        [*head, f"DIMENSION : {len(tour)}", "TOUR_SECTION", *map(str, tour + 1), "-1", "EOF", ""]
    )


class _Reader:
    def __init__(self, text: str, source: str) -> None:
        self.text, self.source, self.credit = text, source, ""
        self.parts: dict[str, Part] = {}
        match = _KEYWORD.search(text)
        for _ in range(MAX_KEYWORDS):
            if match is None or (keyword := match[1].upper()) == "EOF":
                return
            following = _KEYWORD.search(text, match.end())
            self.note(
                keyword, Part(match.end(), text[match.end() : following and following.start()])
            )
            match = following
        raise RuncastError(f"{source}: more than the limit of {MAX_KEYWORDS:,} lines of words")

    def note(self, keyword: str, part: Part) -> None:
        if keyword in _REFUSED:
            raise self.error(part.start, f"{keyword}: runcast does not take {_REFUSED[keyword]}")
        if keyword in self.parts:
            raise self.error(part.start, f"{keyword} is given twice")
        if keyword in (*_SETTINGS, *_SECTIONS):
            self.parts[keyword] = part
        elif keyword == "COMMENT" and "OpenStreetMap" in part.text:
            self.credit = MAP_CREDIT

    def error(self, position: int, message: str) -> RuncastError:
        line = self.text.count("\n", 0, position)
        return RuncastError(f"{self.source}, line {line}: {message}")

    def part(self, keyword: str) -> Part:
        if keyword not in self.parts:
            raise RuncastError(
                f"{self.source}: {keyword} is missing; the file must be TSPLIB in ASCII or UTF-8, "
                "or a table of points that ends in .csv"
            )
        return self.parts[keyword]

    def word(self, keyword: str, known: list[str]) -> str:
        start, text = self.part(keyword)
        word = "".join(text.split(maxsplit=1)[:1]).upper()[:40]
        if word not in known:
            raise self.error(start, unknown(keyword, word, known))
        return word

    def cities(self) -> Cities:
        start, text = self.parts.get("TYPE", Part(0, "TSP"))
        if not re.match(r"\s*S?TSP\b", text, re.IGNORECASE):
            raise self.error(start, f"TYPE is {text.strip()[:40]!r}; only symmetric TSP is read")
        metric = self.word("EDGE_WEIGHT_TYPE", list(METRICS))
        start, text = self.part("DIMENSION")
        most = MAX_CITIES_IN_A_MATRIX if metric == "EXPLICIT" else MAX_CITIES
        if not re.fullmatch(r"\s*[0-9]{1,9}\s*", text) or not 0 < int(text) <= most:
            raise self.error(start, f"DIMENSION must be a whole number, at most {most:,}")
        count, dimensions = int(text), METRICS[metric][1]
        values = self.coordinates(count, dimensions) if dimensions else self.matrix(count)
        return Cities(metric, values, credit=self.credit).checked(self.source)

    def numbers(self, keyword: str, wanted: int, what: str) -> np.ndarray:
        start, text = self.part(keyword)
        try:
            with warnings.catch_warnings(action="error"):
                numbers = np.fromstring(text if text.strip() else "", sep=" ")
        except ValueError, DeprecationWarning:
            numbers = np.array([np.nan])
        if not np.isfinite(numbers).all():
            end = _NUMBERS.match(text).end()  # type: ignore[union-attr]
            word = "".join(text[end : end + 30].split()[:1]) or "one that is too large"
            raise self.error(start + end, f"expected a number, found {word!r}")
        if len(numbers) != wanted:
            raise self.error(
                start + len(text.rstrip()),
                f"{keyword} ends after {len(numbers):,} numbers, and {what} takes {wanted:,}; "
                "correct DIMENSION, or see whether the file is cut short",
            )
        return numbers

    def coordinates(self, count: int, dimensions: int) -> np.ndarray:
        what = f"a list of {count:,} cities with {dimensions} coordinates"
        rows = self.numbers(_SECTIONS[0], count * (1 + dimensions), what).reshape(count, -1)
        rows = rows[np.argsort(rows[:, 0], kind="stable")]
        if rows[0, 0] not in (0, 1) or (np.diff(rows[:, 0]) != 1).any():
            text = f"the cities must be numbered from 1 to {count:,}, each once"
            raise self.error(self.part(_SECTIONS[0]).start, text)
        return rows[:, 1:]

    def matrix(self, count: int) -> np.ndarray:
        layout = self.word("EDGE_WEIGHT_FORMAT", ["FULL_MATRIX", *TRIANGLES])
        listed = np.ones((count, count), bool)
        if layout in TRIANGLES:
            triangle, offset = TRIANGLES[layout]
            listed = triangle(listed, offset)
        matrix, start = np.zeros((count, count)), self.part(_SECTIONS[1]).start
        matrix[listed] = self.numbers(_SECTIONS[1], listed.sum(), f"{layout} of {count:,} cities")
        matrix = np.where(listed, matrix, matrix.T)
        np.fill_diagonal(matrix, 0)  # files have anything there
        faults = {
            "differs from the way back; only symmetric TSP is read": matrix != matrix.T,
            "is no whole number; scale all distances up and round them": matrix % 1 != 0,
            f"is not from 0 to {MAX_DISTANCE:,}": (matrix < 0) | (matrix > MAX_DISTANCE),
        }
        for fault, cells in faults.items():
            if cells.any():
                first, second = divmod(int(cells.argmax()), count)
                raise self.error(start, f"the distance from {first + 1} to {second + 1} {fault}")
        return matrix.astype(np.int32)
