"""The base of everything that config can set."""

import re
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import PydanticCustomError

from runcast.errors import RuncastError, unknown

Key = tuple[str | int, ...]

_EXAMPLES: dict[str | int, str] = {
    "cutoff": "{seconds: 60}",
    "solved": "{exit_codes: [10, 20]}",
    "instances": '{files: "data/*.cnf"}',
}
MAX_CORES = 10**9
MAX_RUNS = 10**6  # for one instance


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _suggest_known_keys(cls, given: Any) -> Any:
        if isinstance(given, dict) and cls.model_config["extra"] == "forbid":
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in known:
                    text = unknown("key", str(key), known)
                    if ":" in str(key):
                        text = f"{key!r} needs a space after its colon"
                    context = {"text": text, "key": key}
                    raise PydanticCustomError("unknown_key", "{text}", context)
        return given


def _example(*keys: str | int) -> str:
    """Of the first key that has one."""
    return next((f", as in {_EXAMPLES[key]}" for key in keys if key in _EXAMPLES), "")


def explain(error: Any) -> tuple[Key, str]:
    """The key and a plain message for one of pydantic's errors."""
    key, text = error["loc"], error["msg"].removeprefix("Value error, ")
    if error["type"] == "unknown_key":
        return (*key, error["ctx"]["key"]), text
    if error["type"] == "missing":
        return key[:-1], f"the key {key[-1]!r} is missing{_example(key[-1])}"
    if error["type"] in ("model_type", "dict_type"):
        text = f"expected keys and values{_example(*key[-1:], *key[:1])}"
    if error["type"] != "value_error":
        text = f"{text[0].lower()}{text[1:]} (found {str(error['input'])[:40]})"
    return key, text


def validated[Kind: Settings](kind: type[Kind], **given: Any) -> Kind:
    """From a function's arguments, with a plain message for a mistake."""
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        key, text = explain(error.errors()[0])
        raise RuncastError("".join(f"{part}: " for part in key[:1]) + text) from None


def _read_percent(value: Any) -> Any:
    is_percent = isinstance(value, str) and re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*%\s*", value)
    return float(value.replace("%", "")) / 100 if is_percent else value


def _below_one(gap: float) -> float:
    if not 0 <= gap < 1:
        raise ValueError("a gap is a share from 0 to below 1; for one percent, write 0.01 or 1%")
    return gap


def _read_number(value: Any) -> Any:
    """YAML leaves 1e9 a string, and turns `yes` into a bool that would pass for 1."""
    if isinstance(value, bool):
        raise ValueError("expected a number")
    if isinstance(value, str) and not value.isdigit():
        try:
            return float(value)
        except ValueError:
            raise ValueError(f"expected a number, found {value!r}") from None
    return value


Whole = Annotated[int, BeforeValidator(_read_number)]
Real = Annotated[float, BeforeValidator(_read_number)]
Count = Annotated[Whole, Field(ge=1, le=2**53)]
Positive = Annotated[Real, Field(gt=0)]
Probability = Annotated[Real, Field(ge=0, le=1)]
Gap = Annotated[Real, BeforeValidator(_read_percent), AfterValidator(_below_one)]
Share = Annotated[
    float, Field(gt=0, lt=1), BeforeValidator(_read_number), BeforeValidator(_read_percent)
]
Listed = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
Strings = Annotated[list[str], Listed]


def core_counts(cores: int | Iterable[int]) -> list[int]:
    counts = list(dict.fromkeys(cores if isinstance(cores, Iterable) else [cores]))
    if not counts or not all(1 <= n <= MAX_CORES and n == int(n) for n in counts):
        raise RuncastError(f"cores must be whole numbers from 1 to {MAX_CORES:,}, not {counts}")
    return [int(n) for n in counts]


def core_count(cores: int) -> int:
    if len(counts := core_counts(cores)) > 1:
        raise RuncastError(f"give one number of cores, and not {counts}")
    return counts[0]
