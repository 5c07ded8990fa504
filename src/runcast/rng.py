"""A counter-based generator for compiled code (SplitMix64; Steele, Lea and Flood 2014).

The state is one integer that the caller keeps in a register, so a walk can be paused and resumed
at any step without changing its course.
"""

from numpy import uint64

from runcast.jit import inline

STRIDE = uint64(0x9E3779B97F4A7C15)


@inline
def scramble(counter: uint64) -> uint64:
    bits = (counter ^ (counter >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    return bits ^ (bits >> uint64(31))


@inline
def draw(counter: uint64) -> tuple[uint64, uint64, uint64]:
    """The next counter and two independent 32-bit draws."""
    counter += STRIDE
    bits = scramble(counter)
    return counter, bits >> uint64(32), bits & uint64(0xFFFFFFFF)


@inline
def below(bits: uint64, bound: int) -> uint64:
    """An integer in [0, bound) from a 32-bit draw."""
    return (bits * uint64(bound)) >> uint64(32)


@inline
def unit(bits: uint64) -> float:
    """A real in [0, 1) from a 32-bit draw."""
    return int(bits) * 2.0**-32
