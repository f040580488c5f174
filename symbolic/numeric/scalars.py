"""Real numbers: exact rationals for as long as possible, and after that balls that contain them."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from threading import RLock
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq

from symbolic.budget import spend
from symbolic.terms import INFINITY, Num, Op, Term

Scalar: TypeAlias = Any
"""An `fmpq`, or a finite `arb`. The two mix in arithmetic. Test for zero with `== 0`:
`fmpq(0).is_zero()` is False in python-flint 0.9."""

EXACT_BITS = 20_000
"""A rational that is longer than this becomes a ball."""

# python-flint keeps one precision for the whole process, not one for each thread.
_precision_lock = RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    while not _precision_lock.acquire(timeout=0.05):
        spend()
    try:
        with ctx.workprec(bits):
            yield
    finally:
        _precision_lock.release()


class Undefined(Exception):
    """`term` certainly has no value, because `condition` certainly fails."""

    def __init__(self, term: Term, condition: Term) -> None:
        super().__init__(term, condition)
        self.term, self.condition = term, condition


class Unknown(Exception):
    """Nothing is certain about the value. If `lasting`, more precision won't help."""

    def __init__(self, reason: str, lasting: bool = False) -> None:
        super().__init__(reason)
        self.reason, self.lasting = reason, lasting


def infinite_sign(term: Term) -> int:
    """1 for ∞, −1 for −∞, and 0 for any other term."""
    match term:
        case Op("mul", (Num(factor), rest)) if rest is INFINITY and factor:
            return 1 if factor > 0 else -1
    return int(term is INFINITY)


def rational(number: int | Fraction) -> fmpq:
    return fmpq(number.numerator, number.denominator)


def fraction(number: Scalar) -> Fraction:
    """A rational as it is, or the midpoint of a ball of moderate magnitude."""
    exact = number if isinstance(number, fmpq) else number.mid().fmpq()
    return Fraction(int(exact.p), int(exact.q))


def magnitude(number: Scalar) -> int:
    """About log₂ of the largest absolute value in the ball, and 0 for zero."""
    mantissa, exponent = arb(number).abs_upper().man_exp()
    return int(exponent) + int(mantissa.bit_length())


def settled(number: Scalar) -> Scalar:
    """The number in the form that suits it. NaN and infinite balls stop here."""
    if type(number) is fmpq:
        return number if number.height_bits() <= EXACT_BITS else arb(number)
    if not number.is_finite():
        raise Unknown("the precision is too low, or a number is too large")
    if number.is_exact() and abs(magnitude(number)) < EXACT_BITS:
        return number.fmpq()
    return number


def whole(number: Scalar) -> int:
    if type(number) is not fmpq or number.q != 1:
        raise Unknown("a size, limit or index is not a whole number", lasting=True)
    return int(number.p)


def is_whole(number: Scalar) -> bool | None:
    if type(number) is fmpq:
        return bool(number.q == 1)
    return None if number.contains_integer() else False


def sign(number: Scalar) -> int | None:
    return 1 if number > 0 else -1 if number < 0 else 0 if number == 0 else None


def compare(relation: str, left: Scalar, right: Scalar) -> bool | None:
    """A comparison of balls is True only if it holds for all their points."""
    if relation in ("lt", "le"):
        left, right = right, left
    if relation in ("gt", "lt"):
        return True if left > right else False if left <= right else None
    if relation in ("ge", "le"):
        return True if left >= right else False if left < right else None
    side = sign(left - right)
    return None if side is None else (side == 0) == (relation == "eq")


def raised(base: Scalar, exponent: Scalar) -> Scalar:
    """The power, where the caller has made sure that it is defined."""
    if type(exponent) is not fmpq:
        return _real_power(base, exponent)
    if type(base) is fmpq and (root := _exact_root(base, int(exponent.q))) is not None:
        if root.height_bits() * abs(exponent.p) <= EXACT_BITS:
            return root**exponent.p
        if root in (0, 1, -1):
            return root ** (2 + exponent.p % 2)
    if exponent.q == 1 and sign(base) is None:
        ends = arb(base).lower() ** exponent, arb(base).upper() ** exponent
        return ends[0].union(ends[1]).union(arb(0)) if exponent else fmpq(1)
    return _real_power(base, exponent)


def _real_power(base: Scalar, exponent: Scalar) -> Scalar:
    if base == 0:
        return fmpq(0)
    if sign(base) is None:
        return (base.upper() ** arb(exponent)).union(arb(0))
    return arb(base) ** arb(exponent)


def _exact_root(number: fmpq, degree: int) -> fmpq | None:
    if degree == 1 or number in (0, 1):
        return number
    if degree > number.height_bits():
        return None
    root = fmpq(number.p.root(degree), number.q.root(degree))
    return root if root**degree == number else None
