"""Printing tables, and the options that several commands share."""

import enum
import math
import os
import sys
from typing import Annotated, Any

import typer
lazy import pandas as pd
lazy from rich import box
lazy from rich.console import Console
lazy from rich.table import Table

from runcast.errors import RuncastError
from runcast.registry import SOLVERS
lazy from runcast.tables import to_csv


class Format(enum.StrEnum):
    csv = "csv"
    json = "json"
    table = "table"


FormatOption = Annotated[
    Format | None, typer.Option("--format", help="[default: table on a terminal, else csv]")
]
CoresOption = Annotated[str, typer.Option(help="Numbers of cores, with commas between.")]
JobsOption = Annotated[int, typer.Option(min=1, help="Files to work on at once.")]
JOBS = min(os.cpu_count() or 1, 4)
ColumnsOption = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="ROLE=NAME", help="An unusual name, as in time=cpu."),
]
ParametersOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A solver's parameter.")
]
SolverOption = Annotated[
    str | None,
    typer.Option(
        help=f"Built in are {', '.join(SOLVERS)}.  [default: probsat or lkh]",
        autocompletion=lambda: list(SOLVERS),
    ),
]
SeedOption = Annotated[int, typer.Option(help="The master seed.")]


def resolve(chosen: Format | None) -> Format:
    return chosen or (Format.table if sys.stdout.isatty() else Format.csv)


def emit(table: pd.DataFrame, chosen: Format | None) -> None:
    match resolve(chosen):
        case Format.csv:
            sys.stdout.write(to_csv(table))
        case Format.json:
            print(table.to_json(orient="records", double_precision=15))
        case Format.table:
            print_table(table)


def print_table(table: pd.DataFrame, file: Any = None) -> None:
    def text(value: Any) -> str:
        if isinstance(value, float) and not pd.isna(value):
            if 1e4 <= abs(value) < 1e15:
                return f"{value:,.0f}"
            return f"{value:.6f}" if 1e-6 <= abs(value) < 1e-4 else f"{value:.4g}"
        return "" if pd.isna(value) else "".join(c if c.isprintable() else "?" for c in str(value))

    shown = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, kind in table.dtypes.items():
        shown.add_column(
            text(name), justify="right" if pd.api.types.is_numeric_dtype(kind) else "left"
        )
    for row in table.itertuples(index=False):
        shown.add_row(*map(text, row))
    # Wider than any terminal, since a wrapped line loses less than a shortened number.
    Console(file=file, width=10_000, markup=False, emoji=False, highlight=False).print(shown)


def whole_number(text: str) -> int:
    """Also in the form 1e9."""
    try:
        if (number := float(text)).is_integer() and 1 <= number <= 2**53:
            return int(number)
    except ValueError:
        pass
    raise typer.BadParameter(f"{text!r} is not a whole number of 1 or more")


def finite(number: float | None) -> float | None:
    if not math.isfinite(number or 0):
        raise typer.BadParameter("it must be a finite number")
    return number


MaxSecondsOption = Annotated[
    float | None, typer.Option(min=1e-6, callback=finite, help="Of CPU time.")
]


def whole_numbers(text: str) -> list[int]:
    return [whole_number(item) for item in listed(text)]


def numbers(text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(item) for item in listed(text)]
    except ValueError:
        raise RuncastError(f"{text!r} is not a list of numbers") from None


def listed(text: str) -> list[str]:
    if not (items := text.replace(",", " ").split()):
        raise RuncastError("an option that takes a list was left empty")
    return list(dict.fromkeys(items))


def pairs(settings: list[str] | None) -> dict[str, str]:
    """From options of the form NAME=VALUE."""
    return dict(setting.partition("=")[::2] for setting in settings or [])
