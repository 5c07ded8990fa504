"""Writes the outcomes of a few brief runs. It runs inside the solver's environment."""

import sys
from pathlib import Path

from runcast.instances.manifest import files_of_set
from runcast.runs.request import Request
from runcast.runs.trial import INSTANCES, try_solver
from runcast.tables import write_table
from runcast.workflow.job import job

_, settings_file, output, log = sys.argv
with job(settings_file, log) as settings:
    files = files_of_set(settings["instances"], jobs=1, most=INSTANCES)
    write_table(try_solver(Request(**settings["request"]), files), Path(output))
