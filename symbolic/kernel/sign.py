"""The set of signs that a quantity may take, and its arithmetic."""

from enum import Flag
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any


class Sign(Flag):
    """For a symmetric matrix, the signs that its quadratic form may take off the origin."""

    NEGATIVE = 1
    ZERO = 2
    POSITIVE = 4
    NONPOSITIVE = 3
    NONZERO = 5
    NONNEGATIVE = 6
    ANY = 7

    if not TYPE_CHECKING:  # Flag's own operators are slow, and the sign prover does little else
        __hash__ = object.__hash__
        __and__, __or__ = cache(Flag.__and__), cache(Flag.__or__)
        __contains__ = cache(Flag.__contains__)


RELATIONS = {"gt": Sign.POSITIVE, "ge": Sign.NONNEGATIVE, "eq": Sign.ZERO, "ne": Sign.NONZERO}
EXACT = {Sign.NEGATIVE: -1, Sign.ZERO: 0, Sign.POSITIVE: 1}


def sign_of(number: Any) -> Sign:
    return Sign.ZERO if not number else Sign.POSITIVE if number > 0 else Sign.NEGATIVE


def _union(signs: list[Sign]) -> Sign:
    return Sign(sum({member.value for sign in signs for member in sign}))


@cache
def times(left: Sign, right: Sign) -> Sign:
    return _union([sign_of(EXACT[a] * EXACT[b]) for a in left for b in right])


@cache
def plus(left: Sign, right: Sign) -> Sign:
    pairs = [(EXACT[a], EXACT[b]) for a in left for b in right]
    return _union([Sign.ANY if a * b < 0 else sign_of(a + b) for a, b in pairs])


def opposite(sign: Sign) -> Sign:
    return times(sign, Sign.NEGATIVE)


def raised(sign: Sign, exponent: int | Fraction) -> Sign:
    """The sign of a power, where it is defined."""
    if exponent.denominator > 1 or exponent.numerator % 2 == 0:
        sign = Sign.NONNEGATIVE if Sign.ZERO in sign else Sign.POSITIVE
    return (sign & Sign.NONZERO or Sign.ANY) if exponent < 0 else sign
