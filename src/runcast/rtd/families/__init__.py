"""The families of runtime distributions, by name."""

from runcast.rtd.families.exponential import Exponential, ShiftedExponential
from runcast.rtd.families.family import Family
from runcast.rtd.families.inverse_gaussian import InverseGaussian
from runcast.rtd.families.lognormal import Lognormal, ShiftedLognormal
from runcast.rtd.families.weibull import Weibull

FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (
        Exponential(),
        ShiftedExponential(),
        Lognormal(),
        ShiftedLognormal(),
        Weibull(),
        InverseGaussian(),
    )
}

__all__ = ["FAMILIES", "Family"]
