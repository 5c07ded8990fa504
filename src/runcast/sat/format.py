"""CNF files, as the rest of runcast sees them."""

import re
from pathlib import Path

import numpy as np

from runcast.files import DECOMPRESSORS, digest_bytes, read_bytes
from runcast.instances.format import Format, Loaded
from runcast.sat.dimacs import format_dimacs, parse_dimacs
from runcast.sat.formula import Formula

_STRICT_DIMACS = re.compile(rb"(?:c[^\n]*\n)*+p cnf \d+ \d+\n(?:[-0-9 \n]++|(?<=\n)c[^\n]*)*+")
_MODEL_LINE = re.compile(r"^v((?:[ \t]+-?\d{1,18})++)\s*?$", re.MULTILINE)
UNASSIGNED = 2


class CnfFormat(Format):
    @staticmethod
    def example() -> Formula:
        return Formula.from_clauses(3, [[1, 2], [-1, 3], [-2, -3]])

    def load(self, path: Path) -> Loaded:
        content = read_bytes(path)
        formula = parse_dimacs(content, str(path))
        return Loaded(formula, formula.digest, digest_bytes(content))

    def standard_copy(self, path: Path, instance: Formula) -> bytes | None:
        """Most solvers reject SATLIB's trailer, and few read every kind of compression."""
        content = read_bytes(path)
        if not _STRICT_DIMACS.fullmatch(content) or content.rstrip().endswith(b"\n0"):
            return format_dimacs(instance)
        return content if path.suffix.lower() in DECOMPRESSORS else None

    def fault_in_answer(self, instance: Formula, output: str) -> str | None:
        """Check the `v` lines, if there are any. A model may leave variables out."""
        lines = _MODEL_LINE.findall(output)
        if not lines:
            return None
        literals = np.array(" ".join(lines).split(), np.int64)
        literals = literals[literals != 0]
        if np.abs(literals).max(initial=0) > instance.variables:
            return f"its model has a variable beyond the formula's {instance.variables}"
        values = np.full(instance.variables, UNASSIGNED, np.uint8)
        values[np.abs(literals) - 1] = literals > 0
        if (values[np.abs(literals) - 1] != (literals > 0)).any():
            return "its model makes a variable both true and false"
        return (
            None if instance.is_satisfied_by(values) else "its model does not satisfy the formula"
        )
