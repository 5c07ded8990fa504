"""Tables for a paper. They need the package booktabs."""

import re
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from runcast.files import write_atomically

_WORDS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}


def escape(text: object) -> str:
    """The braces keep a [ or * from being read as a part of the line break before it."""

    def replace(match: re.Match[str]) -> str:
        sign = match[0]
        return (
            rf"\{_WORDS[sign]}{{}}"
            if sign in _WORDS
            else f"{{{sign}}}"
            if sign in "[]*"
            else f"\\{sign}"
        )

    return re.sub(r"[\\~^<>|&%$#_{}\[\]*]", replace, " ".join(str(text).split()))


def to_latex(table: pd.DataFrame) -> str:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return (
                "--" if pd.isna(value) else f"{value:,.0f}" if abs(value) >= 1e3 else f"{value:.3g}"
            )
        return escape(value)

    kinds = "".join("r" if pd.api.types.is_numeric_dtype(kind) else "l" for kind in table.dtypes)
    head, *rows = (
        " & ".join(map(cell, row)) + r" \\"
        for row in [table.columns, *table.itertuples(index=False)]
    )
    lines = [rf"\begin{{tabular}}{{{kinds}}}", r"\toprule", head, r"\midrule", *rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def write_tables(tables: Mapping[str, pd.DataFrame], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        if len(table):
            write_atomically(folder / f"{name}.tex", to_latex(table).encode())
