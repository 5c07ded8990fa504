"""A scenario's tables, read back as what the models learn from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from runcast.models.dataset import Dataset, Learner
from runcast.models.named import make_regressor
from runcast.models.paper import PaperLearner
from runcast.models.training import DefaultLearner
from runcast.runs.tables import read_own_runs
from runcast.tables import read_table


class ScenarioTables(NamedTuple):
    data: Dataset  # with every feature
    default_data: Dataset  # with those that `default` may use
    unit: str
    pace: pd.Series  # seconds per step, by instance

    def learners(self, settings: dict[str, Any]) -> dict[str, Learner]:
        columns = self.data.groups.get(settings["paper_group"]) or list(self.data.features)
        return {
            name: PaperLearner(self.data, columns, make_regressor(regressor, settings["seed"]))
            if regressor
            else DefaultLearner(self.default_data)
            for name, regressor in settings["models"]
        }


def read_scenario(files: Any, withheld: Sequence[str]) -> ScenarioTables:
    """`files` are a rule's inputs. An instance with no file is known by its name alone."""
    runs = read_own_runs(Path(files.runs))
    names, samples = runs.samples()
    features = read_table(Path(files.features)).set_index("instance").loc[names].astype(float)
    identities = names.to_series()
    for manifest in files.instances:
        identities.update(read_table(Path(manifest)).set_index("instance").digest)
    members = read_table(Path(files.feature_groups)).groupby("group", sort=False).feature
    data = Dataset(features, samples, identities.to_numpy(str), members.agg(list).to_dict())
    totals = runs.table[runs.table.steps > 0].groupby("instance")[["seconds", "steps"]].sum()
    return ScenarioTables(data, data.without(withheld), runs.unit, totals.seconds / totals.steps)
