"""Makes one task's runs, which go to the store, and writes an empty receipt."""

import sys
from pathlib import Path

from runcast.runs.worker import Task, work
from runcast.workflow.job import job

_, task_file, receipt, log = sys.argv
with job(task_file, log) as task:
    work(Task(**task))
    Path(receipt).touch()
