"""The forecast for one running job, from earlier runs as far as they reach."""

import numpy as np
import pandas as pd

from runcast.anytime.continuation import FEWEST_RUNS, Continuation, usable_history
from runcast.anytime.extrapolation import simulate
from runcast.anytime.multiwalk import banded
from runcast.anytime.outlook import Outlook
from runcast.anytime.traces import Traces

USUAL_MULTIPLES = np.array([2, 5, 10, 20, 50, 100, 1000])  # of the time so far


def forecast_job(
    running: Traces, now: float, times: np.ndarray, earlier: Traces | None
) -> pd.DataFrame:
    """`running` is one run, as seen by now, and `times` rise from there."""
    outlook, learnt = simulate(running, now, times), 0
    if earlier is not None:
        is_done = earlier.is_bounded & (earlier.present == 0)
        known_until = np.where(is_done, np.inf, np.minimum(earlier.runs.end, earlier.horizon))
        learnt = int(np.sum(times <= np.quantile(known_until, 0.5, method="lower")))
        history = usable_history(earlier, now, times[learnt - 1])
        model = None
        if learnt and len(history) >= FEWEST_RUNS:
            model = Continuation(history, now, times[:learnt])
        if model and model.knows_the_like_of(running):
            outlook = _carried_on(model.forecast(running), outlook).tidied(running)
        else:
            learnt = 0
    columns = banded(running, np.vstack(outlook[:3]), running.runs.reference[0])
    return pd.DataFrame({"time": times, **columns}).assign(
        chance_of_gain=outlook.chance[0],
        settles_by=outlook.settles[0],
        basis=np.where(np.arange(len(times)) < learnt, "earlier runs", "this run"),
    )


def _carried_on(learnt: Outlook, simulated: Outlook) -> Outlook:
    """Beyond the earlier runs, only the progress that the job's own trace promises is added."""
    count = learnt.expected.shape[1]
    further = [own[:, count:] - own[:, count - 1, None] for own in simulated[:4]]
    joined = [
        np.hstack([own, own[:, -1:] + more]) for own, more in zip(learnt, further, strict=False)
    ]
    return Outlook(joined[0], joined[1], joined[2], np.minimum(joined[3], 1), learnt.settles)
