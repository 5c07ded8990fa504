"""Ties a stage to the code it runs, which Snakemake does not follow beyond the script itself."""

import ast
import functools
from pathlib import Path

from runcast.files import digest, digest_bytes
from runcast.workflow.location import PACKAGE


def fingerprint(*sources: Path | str) -> str:
    """Of files or modules and all of runcast that they import, less comments and docstrings."""
    pending = [source if isinstance(source, Path) else _file_of(source) for source in sources]
    found: dict[Path, str] = {}
    for path in pending:
        if path is not None and path not in found:
            found[path], imports = _read(path)
            pending += map(_file_of, imports)
    return digest(sorted(found.values()))


@functools.cache
def _file_of(module: str) -> Path | None:
    base = PACKAGE.parent.joinpath(*module.split("."))
    return next((p for p in (base.with_suffix(".py"), base / "__init__.py") if p.exists()), None)


@functools.cache
def _read(path: Path) -> tuple[str, list[str]]:
    if path.suffix != ".py":
        return digest_bytes(path.read_bytes()), []
    tree, imports = ast.parse(path.read_bytes()), []
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("runcast"):
            imports += [f"{node.module}.{name.name}" for name in node.names]
            imports += [str(node.module)] if node.module != "runcast" else []
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        ):
            del node.body[0]
    return digest_bytes(ast.dump(tree).encode()), imports
