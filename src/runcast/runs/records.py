"""A solver's stored records of some instances, as one table."""

from array import array
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from runcast.runs.outcome import STATUSES, Cutoff
from runcast.runs.request import Request
from runcast.runs.store import cutoff_of, read_batches, solver_folder

_CODES = {status: code for code, status in enumerate(STATUSES)}
_MEASURED = ("steps", "seconds", "wall_seconds", "memory_mb")


class Stored(NamedTuple):
    records: pd.DataFrame
    cutoffs: list[Cutoff]  # by the `context` column
    notes: dict[str, dict[int, Any]]  # output and trace, by the `record` column


def read_records(request: Request, identity: dict[str, Any], keys: list[str]) -> Stored:
    code_of = {key: code for code, key in enumerate(keys)}
    # Typed arrays, since millions of runs as Python objects would take gigabytes.
    run, status, context = array("q"), array("b"), array("i")
    measured = {name: array("d") for name in _MEASURED}
    contexts: dict[tuple[Any, ...], int] = {}
    notes: dict[str, dict[int, Any]] = {"output": {}, "trace": {}}
    for key, batch in read_batches(solver_folder(request.store, identity), code_of):
        count, high_bits = len(batch["seed"]), code_of[key] << 32
        if request.traces_on_request and not request.traced_runs:
            batch.pop("trace", None)
        for name, by_record in notes.items():
            by_record.update(
                (i, x) for i, x in enumerate(batch.get(name, ()), len(run)) if x is not None
            )
        run.extend([high_bits | seed for seed in batch["seed"]])
        status.extend([_CODES[name] for name in batch["status"]])
        for name, values in measured.items():
            values.extend([np.nan if x is None else x for x in batch.get(name, [None] * count)])
        shared = (cutoff_of(batch), batch["host"], batch["cpu_model"])
        context.extend([contexts.setdefault(shared, len(contexts))] * count)

    columns = {"run": run, "status": status, **measured}
    records = pd.DataFrame({name: np.array(values) for name, values in columns.items()}, copy=False)
    records["context"] = which = np.array(context)
    records["record"] = np.arange(len(records))
    records["host"] = pd.Categorical([host for _, host, _ in contexts])[which]
    records["cpu_model"] = pd.Categorical([cpu for _, _, cpu in contexts])[which]
    return Stored(records, [cutoff for cutoff, _, _ in contexts], notes)
