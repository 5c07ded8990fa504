"""A scenario's tables, read back as what the models learn from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from runcast.models.dataset import Dataset
from runcast.runs.tables import read_own_runs
from runcast.tables import read_table


class ScenarioTables(NamedTuple):
    data: Dataset
    unit: str
    group_of: pd.Series  # by feature
    pace: pd.Series  # seconds per step, by instance


def read_scenario(files: Any, families: Sequence[str]) -> ScenarioTables:
    """`files` are a rule's inputs. An instance with no file is known by its name alone."""
    runs = read_own_runs(Path(files.runs))
    names, samples = runs.samples()
    features = read_table(Path(files.features)).set_index("instance").loc[names].astype(float)
    identities = names.to_series()
    for manifest in files.instances:
        identities.update(read_table(Path(manifest)).set_index("instance").digest)
    group_of = read_table(Path(files.feature_groups)).set_index("feature").group
    groups = [list(members.index) for _, members in group_of.groupby(group_of, sort=False)]
    data = Dataset(features, samples, identities.to_numpy(str), tuple(families), groups)
    totals = runs.table[runs.table.steps > 0].groupby("instance")[["seconds", "steps"]].sum()
    return ScenarioTables(data, runs.unit, group_of, totals.seconds / totals.steps)
