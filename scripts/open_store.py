"""Writes the store's README."""

from pathlib import Path

Path(snakemake.output[0]).write_text(
    """\
# runcast's store

Finished runs (`runs/`), generated instances (`instances/`) and computed features (`features/`).
They cost CPU time to make, so keep this folder; `results/` can be rebuilt from it.
"""
)
