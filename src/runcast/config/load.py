"""Reading config files, with errors that name the file, the line and the key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from runcast.config.schema import Config
from runcast.errors import RuncastError
from runcast.files import read_text
from runcast.settings import Key, explain

MAX_BYTES, MAX_ENTRIES, MAX_DEPTH = 2**20, 200_000, 20
MAX_ERRORS_SHOWN = 5


@dataclass(frozen=True)
class Places:
    """Where each key was written."""

    lines: dict[Key, str]
    given: dict[str, Any] = field(default_factory=dict)  # the config as written, all files together

    def message(self, key: Key, text: str) -> str:
        key = tuple(map(str, key))
        known = next(key[:n] for n in range(len(key), -1, -1) if key[:n] in self.lines)
        return f"{self.lines[known]}: {'.'.join(map(str, known))}{': ' if known else ''}{text}"

    def error(self, key: Key, text: str) -> RuncastError:
        return RuncastError(self.message(key, text))


def load_config(
    paths: Sequence[Path], overrides: Mapping[str, Any] | None = None
) -> tuple[Config, Places]:
    """Later files, and then the overrides, are laid over earlier ones."""
    given: dict[str, Any] = {}
    places = Places({(): str(paths[-1])})
    for path in paths:
        given = _overlay(given, _read_yaml(path, places))
    places.given.update(_overlay(given, overrides or {}))
    for key in overrides or {}:
        places.lines[(key,)] = "--config"
    try:
        return Config.model_validate(places.given), places
    except ValidationError as error:
        messages = dict.fromkeys(places.message(*explain(one)) for one in error.errors())
        raise RuncastError("\n".join(list(messages)[:MAX_ERRORS_SHOWN])) from None


def _read_yaml(path: Path, places: Places) -> dict[str, Any]:
    if not path.exists():
        raise RuncastError(f"{path}: no such file; `runcast init` writes one to start from")
    try:
        loader = yaml.SafeLoader(read_text(path, MAX_BYTES))
        root = loader.get_single_node()
        if not isinstance(root, yaml.MappingNode):
            raise RuncastError(f"{path}: expected keys and values, among them `scenarios:`")
        _note_lines(root, path, places)
        # A heading with nothing under it is as good as none.
        return {k: v for k, v in loader.construct_document(root).items() if v is not None}
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise RuncastError(
            f"{path}, line {mark.line + 1 if mark else 1}: not valid YAML ({error.problem}). "
            "Indent with spaces, and put commands and patterns in single quotes"
        ) from None
    except (yaml.YAMLError, RecursionError) as error:
        raise RuncastError(f"{path}: not valid YAML ({error})") from None


def _note_lines(root: yaml.Node, path: Path, places: Places) -> None:
    """Also refuses a repeated key, which YAML would silently drop, and runaway aliases."""
    pending: list[tuple[Key, yaml.Node]] = [((), root)]
    for key, node in pending:
        if len(pending) > MAX_ENTRIES or len(key) > MAX_DEPTH:
            raise RuncastError(f"{path}: more than {MAX_ENTRIES:,} entries or {MAX_DEPTH} levels")
        if isinstance(node, yaml.SequenceNode):
            pending += [((*key, str(i)), item) for i, item in enumerate(node.value)]
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for name, value in node.value:
                child = (*key, str(name.value)[:200])
                places.lines[child] = f"{path}, line {name.start_mark.line + 1}"
                if child in seen:
                    raise places.error(child, "this key is given twice; remove one")
                seen.add(child)
                pending.append((child, value))


def _overlay(base: Mapping[str, Any], top: Mapping[str, Any]) -> dict[str, Any]:
    def combine(old: Any, new: Any) -> Any:
        return _overlay(old, new) if isinstance(old, Mapping) and isinstance(new, Mapping) else new

    return {**base, **{key: combine(base.get(key), value) for key, value in top.items()}}
