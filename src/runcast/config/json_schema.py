"""The config's JSON Schema, from which editors complete and check its keys."""

import json
from typing import Any

from pydantic.json_schema import models_json_schema

from runcast.config.schema import Config, FileSet
from runcast.registry import FEATURE_GROUPS, GENERATORS, SOLVERS
from runcast.rtd.families import FAMILIES
from runcast.runs.command import ExternalSolver

_NUMBER_AS_TEXT = {"type": "string", "pattern": r"^[-+]?[0-9.]+([eE][-+]?[0-9]+)? *%?$"}


def schema_text() -> str:
    generators, solvers = (
        {name: e.load() for name, e in known.items()} for known in (GENERATORS, SOLVERS)
    )
    models: list[Any] = [Config, FileSet, ExternalSolver, *generators.values(), *solvers.values()]
    parts = models_json_schema([(model, "validation") for model in models])[1]["$defs"]
    for name, model in generators.items():
        parts[model.__name__]["properties"]["generator"] = {"const": name}
    for name, model in solvers.items():
        parts[model.__name__]["properties"]["builtin"] = {"const": name}
        parts[model.__name__]["required"] = ["builtin"]
    for model in (ExternalSolver, *solvers.values()):
        parts[model.__name__]["properties"]["grid"] = {"type": "object"}
    scenario, root = parts["Scenario"]["properties"], parts.pop("Config")
    scenario["curves"]["anyOf"].append({"type": "boolean"})
    scenario["features"]["anyOf"][0]["items"] = {"enum": list(FEATURE_GROUPS)}
    scenario["families"]["items"] = {"enum": list(FAMILIES)}
    kinds = {
        "instances": [FileSet, *generators.values()],
        "solvers": [ExternalSolver, *solvers.values()],
        "regressors": [],
    }
    for key, choices in kinds.items():
        root["properties"][key]["type"] = ["object", "null"]
        if choices:
            references = [{"$ref": f"#/$defs/{model.__name__}"} for model in choices]
            root["properties"][key]["additionalProperties"] = {"anyOf": references}
    whole = {"$schema": "https://json-schema.org/draft/2020-12/schema", **root, "$defs": parts}
    return json.dumps(_as_people_write(whole), indent=1, ensure_ascii=False) + "\n"


def _as_people_write(part: Any) -> Any:
    """A list of one may be given bare, a number as 1e9 or 1%, and a name or a word as a number."""
    if isinstance(part, list):
        return [_as_people_write(item) for item in part]
    if not isinstance(part, dict):
        return part
    part = {
        key: value if key == "default" else _as_people_write(value) for key, value in part.items()
    }
    if isinstance(part.get("title"), str):
        del part["title"]
    kind = part.get("type")
    if kind == "string" and "enum" in part:
        return {"enum": [*part["enum"], *(int(word) for word in part["enum"] if word.isdigit())]}
    if kind == "string" and "format" not in part:
        return part | {"type": ["string", "number"]}
    if kind in ("integer", "number"):
        return {"anyOf": [part, _NUMBER_AS_TEXT]}
    return {"anyOf": [part, part["items"]]} if kind == "array" and "items" in part else part
