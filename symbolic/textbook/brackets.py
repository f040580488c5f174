"""Which way round a bracket stands: 1 − η or η − 1."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from symbolic.kernel.forms import Exponent
from symbolic.notation import members
from symbolic.terms import Term, is_op, parts
from symbolic.textbook.factors import Factors, multiplied
from symbolic.textbook.features import coordinates, is_letter, is_negative
from symbolic.textbook.summands import negated, reading_order, unsigned

if TYPE_CHECKING:
    from symbolic.textbook.writer import Writer


def signed(w: Writer, coefficient: Exponent, factors: Factors) -> Term:
    """With each bracket turned the way that reads best, and a minus taken into one of them."""
    if len(factors) == 1 and factors[0][1] == 1 == abs(coefficient):
        return multiplied(coefficient, factors)
    turned = list(factors)
    places = [place for place, (base, _) in enumerate(factors) if is_op(base, "add")]
    for place in places:
        base, exponent = turned[place]
        if exponent.denominator == 1 and _is_backwards(w, base):
            turned[place] = negated(base), exponent
            coefficient = -coefficient if exponent % 2 else coefficient
    for place in places:
        base, exponent = turned[place]
        if coefficient < 0 and exponent in (1, -1) and _may_turn(w, base):
            coefficient, turned[place] = -coefficient, (negated(base), exponent)
    return multiplied(coefficient, turned)


def _is_backwards(w: Writer, total: Term) -> bool:
    """A bracket is positive if its sign is known; else it has few minuses, and members in order."""
    signs = set(map(is_negative, parts(total, "add")))
    if len(signs) == 1:
        return signs.pop()
    return sign < 0 if (sign := w.sign(total)) else _disorder(negated(total)) < _disorder(total)


@lru_cache(maxsize=1 << 12)
def _disorder(total: Term) -> tuple[object, ...]:
    first, *rest = parts(total, "add")
    order = not members(first), members(first), not first.free, first.size, reading_order(first)
    return sum(map(is_negative, rest)), order


def _may_turn(w: Writer, total: Term) -> bool:
    """θ₁ − θ₂ keeps its order, as in the definitions that it comes from."""
    summands = parts(total, "add")
    is_step = len(members(total)) > 1 and all(map(is_letter, map(unsigned, summands)))
    if is_step and coordinates(total):
        return False
    return any(map(is_negative, summands)) and not w.sign(total)
