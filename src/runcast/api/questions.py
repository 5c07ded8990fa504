"""What the questions about traces share: checks of their arguments, and the form of answers."""

from collections.abc import Iterable
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from runcast.errors import RuncastError
from runcast.runs.tables import PLAIN_UNITS, are_alike
from runcast.settings import Gap, Positive, Real, Settings, validated


class Asked(Settings):
    times: Annotated[list[Positive], Field(min_length=1, max_length=1000)] | None = None
    now: Positive | None = None
    quality: Real | None = None
    gap: Gap | None = None


def rising(times: float | Iterable[float] | None) -> np.ndarray | None:
    given = None if times is None else list(times) if isinstance(times, Iterable) else [times]
    checked = validated(Asked, times=given).times
    return None if checked is None else np.unique(checked)


def check_units(own: str, other: str) -> None:
    if not {own, other} & set(PLAIN_UNITS) and not are_alike({own, other}):
        raise RuncastError(f"these traces are in {own}, and the earlier ones in {other}")


def leading(table: pd.DataFrame, *first: str) -> pd.DataFrame:
    return table[[*first, *table.columns.drop(list(first))]]
