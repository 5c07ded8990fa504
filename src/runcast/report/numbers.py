"""Numbers as a reader should see them. A dash stands for one that is missing."""

import math


def number(value: float, style: str = ".2f") -> str:
    return format(value, style).replace("-", "−") if math.isfinite(value) else "–"


def about(value: float, digits: int = 3) -> str:
    return number(float(f"{value:.{digits}g}"), ",.10g")


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else number(value, ".3f")


def duration(seconds: float) -> str:
    if not math.isfinite(seconds):
        return "–"
    units = (("h", 3600), ("min", 60), ("s", 1))
    unit, size = next((pair for pair in units if seconds >= 1.5 * pair[1]), ("ms", 1e-3))
    return f"{float(f'{seconds / size:.3g}'):,g} {unit}"
