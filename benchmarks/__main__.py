"""Measures what docs/performance.md reports. `python benchmarks stages.paper` runs one part."""

import argparse
import importlib
import tempfile
from pathlib import Path

SUITES = {
    "speed": ["stages", "solvers", "overheads", "limits"],
    "accuracy": ["accuracy", "estimates", "design", "plans", "races", "anytime", "cost"],
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="+", help=f"suites, modules or module.part; {SUITES}")
parser.add_argument("--seed", type=int, default=1, help="for instances and runs")
options = parser.parse_args()
for name in (name for given in options.names for name in SUITES.get(given, [given])):
    module, _, chosen = name.partition(".")
    parts = {part.__name__: part for part in importlib.import_module(module).PARTS}
    for part in [parts[chosen]] if chosen else parts.values():
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder), options.seed)
