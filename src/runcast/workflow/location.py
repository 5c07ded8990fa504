"""Where the workflow's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# A wheel holds them inside the package; a checkout, at its root.
WORKFLOW = PACKAGE / "_workflow" if (PACKAGE / "_workflow").exists() else PACKAGE.parents[1]
