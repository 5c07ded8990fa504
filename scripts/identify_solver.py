"""Writes an external solver's identity. It runs inside that solver's environment."""

import sys
from pathlib import Path

from runcast.files import write_json
from runcast.runs.identity import identify
from runcast.workflow.job import job

_, settings_file, output, log = sys.argv
with job(settings_file, log) as settings:
    found = identify(settings["solver"], Path(settings["store"]))
    write_json(Path(output), {**found._asdict(), "revision": settings["revision"]})
