"""What sets scenarios side by side: rankings, and which algorithm made a trace."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from runcast.report.drawing import Panels, panel, shortened
from runcast.report.notebook import plot_shares

NOTHING = pd.DataFrame(columns=["group"])


class Across(NamedTuple):
    """The tables of all groups of scenarios, or of one."""

    ranking: pd.DataFrame = NOTHING
    shares: pd.DataFrame = NOTHING
    crossings: pd.DataFrame = NOTHING
    identification: pd.DataFrame = NOTHING

    def by_group(self) -> dict[str, Across]:
        names = dict.fromkeys(name for table in self for name in table.group)
        return {name: Across(*(table[table.group == name] for table in self)) for name in names}

    def winners(self) -> list[tuple[str, list[int], bool]]:
        """Each solver that is best, with the core counts at which it is, and whether surely."""
        if self.ranking.empty:
            return []
        best = (
            self.ranking.sort_values("ratio", kind="stable")
            .drop_duplicates("cores")
            .sort_values("cores")
        )
        groups = best.groupby([best.solver, best.chance_best >= 0.95], sort=False).cores
        return [(name, list(cores), is_sure) for (name, is_sure), cores in groups]

    def accuracies(self) -> pd.DataFrame:
        table = self.identification
        right = table["count"].where(table.algorithm == table.guess, 0)
        keys = [table.classifier, table.pooled.map({True: "pooled", False: "one run"})]
        return (
            (right.groupby(keys).sum() / table["count"].groupby(keys).sum()).unstack().reset_index()
        )

    def figures(self, prefix: str) -> Panels:
        shares = None
        if len(self.shares):
            shares, axes = panel(5.2, 3.7)
            plot_shares(self.shares, axes)
        confusions = [
            self._confusion(pooled) for pooled in (True, False) if len(self.identification)
        ]
        return {f"{prefix}-solved": [shares], f"{prefix}-confusion": confusions}

    def _confusion(self, pooled: bool) -> Figure:
        rows = self.identification.query("classifier == 'default' and pooled == @pooled")
        names = sorted(set(rows.algorithm))
        counts = rows.pivot_table("count", "algorithm", "guess", "sum").reindex(
            index=names, columns=names
        )
        shares = counts.fillna(0).div(counts.sum(axis=1), axis=0).to_numpy()
        title = "From all runs on an instance" if pooled else "From one run"
        figure, axes = panel(4.8, 3.9, title, xscale="linear", xlabel="taken for", ylabel="made by")
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        axes.set_xticks(range(len(names)), [f"({k + 1})" for k in range(len(names))])
        axes.set_yticks(
            range(len(names)),
            [f"{shortened(name)} ({k + 1})" for k, name in enumerate(names)],
            fontsize=8,
        )
        for (row, column), share in np.ndenumerate(shares if len(names) <= 12 else []):
            colour = "white" if share > 0.6 else "black"
            axes.text(
                column, row, f"{share:.0%}", ha="center", va="center", color=colour, fontsize=8
            )
        return figure
