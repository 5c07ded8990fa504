"""Runs another script here as `launch.py FOLDER SCRIPT ARGUMENTS...`, with runcast from FOLDER.

The folder goes last on the path, so that a conda environment's own libraries come first.
"""

import runpy
import sys
from pathlib import Path

_, folder, script, *sys.argv[1:] = sys.argv
sys.path.append(folder)
runpy.run_path(str(Path(__file__).with_name(f"{script}.py")), run_name="__main__")
