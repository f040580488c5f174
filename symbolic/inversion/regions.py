"""Solving conditions: the intervals on which they hold, and their tidiest form."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, pairwise

from flint import arb

from symbolic.conditions import Domain, comparison, negation
from symbolic.errors import Unsupported
from symbolic.inversion.entrywise import as_scalar
from symbolic.inversion.guide import Guide
from symbolic.inversion.scalar import product, solutions
from symbolic.kernel import Context, context
from symbolic.kernel.defined import conditions_of, is_infinite
from symbolic.numeric.enclosure import enclose, truth
from symbolic.numeric.search import witness
from symbolic.shapes import shape
from symbolic.terms import INFINITY, ZERO, Num, Op, Sym, Term, add, is_op, op
from symbolic.trees import free_symbols, has_head, substitute, subterms

_FACTORS = (0, 2, -1, 10, Fraction(1, 2), Fraction(3, 2), Fraction(1, 10), -10, 100)
_MAX_PAIRED = 6


@dataclass(frozen=True)
class Interval:
    """An open interval."""

    low: Term = -INFINITY
    high: Term = INFINITY

    @property
    def ends(self) -> tuple[tuple[Term, int], ...]:
        """Each with the side on which the interval lies."""
        return (self.low, 1), (self.high, -1)

    @property
    def inside(self) -> Term:
        finite = [end + side for end, side in self.ends if not is_infinite(end)]
        return add(*finite) / max(len(finite), 1)

    def conditions(self, x: Term) -> tuple[Op, ...]:
        bounds = (op("gt", x, self.low), op("lt", x, self.high))
        return tuple(bound for bound in bounds if not is_infinite(bound))


def intervals(conditions: Domain, x: Sym, kernel: Context) -> list[Interval] | None:
    """The intervals between zeros and poles on which the conditions seem to hold, in order.

    Of those that a periodic condition repeats, only the ones at zero are given.
    """
    whole = op("and", *conditions)
    constants = [symbol for symbol in free_symbols(whole) if symbol is not x]
    if (point := witness(kernel.domain, constants) if constants else {}) is None:
        return None
    places: list[tuple[arb, Term]] = []
    for place in _breaks(whole, x, kernel):
        value = enclose(place, point)
        if isinstance(value, Exception | list):
            continue
        if not any(arb(value).overlaps(known) for known, _ in places):
            places.append((arb(value), kernel.simplify(place)))
    ordered = [place for _, place in sorted(places, key=lambda pair: pair[0].mid())]
    cells = [Interval(*ends) for ends in pairwise([-INFINITY, *ordered, INFINITY])]

    def is_true(condition: Term, at: Term) -> bool:
        value = enclose(at, point)
        return not isinstance(value, Exception) and bool(truth(condition, {**point, x: value}))

    found = [cell for cell in cells if is_true(whole, cell.inside)]
    if has_head(whole, "sin", "cos", "tan", "cot", "sec", "csc"):
        central = [
            c
            for c in found
            if ZERO in (c.low, c.high) or is_true(op("and", *c.conditions(x)), ZERO)
        ]
        return central or found[:1]
    return found


def _breaks(condition: Term, x: Sym, kernel: Context) -> Iterator[Term]:
    blind = Guide(kernel.domain)
    for part in subterms(op("and", condition, *conditions_of(condition))):
        if x in part.free and (compared := comparison(part)) and not is_infinite(part):
            with suppress(Unsupported):
                for factor, _ in kernel.factor(compared[1], turned=False)[1]:
                    if x in factor.free and not is_op(factor, "exp"):
                        yield from solutions(factor, ZERO, x, blind)


@lru_cache(maxsize=256)
def interval_of(domain: Domain, x: Sym, kernel: Context) -> Interval | None:
    """The interval that the conditions describe, if the kernel agrees both ways."""
    match intervals(domain, x, kernel):
        case [Interval() as only] if are_equivalent(domain, only.conditions(x), kernel):
            return only
    return None


def are_equivalent(first: Domain, second: Domain, kernel: Context) -> bool:
    return all(
        kernel.assuming(*given).holds(condition)
        for given, wanted in ((first, second), (second, first))
        for condition in wanted
    )


def is_contradictory(conditions: Sequence[Term], kernel: Context) -> bool:
    """Whether the kernel proves that those before some condition rule it out."""
    opposites = enumerate(map(negation, conditions))
    return any(c is not None and kernel.assuming(*conditions[:k]).holds(c) for k, c in opposites)


def tidy(condition: Term, variables: frozenset[Sym]) -> Term:
    """An equation or a strict inequality, with a variable alone on the left if it can be."""
    match comparison(condition):
        case "gt" | "eq" as relation, difference if len(shape(difference)) < 2:
            scalar, meanings = as_scalar(difference)
            moving = {name for name, meaning in meanings.items() if meaning.free & variables}
            kernel = context(conditions_of(scalar))
            arranged = _arranged(kernel.monomials(scalar), variables | moving)
            return substitute(arranged if relation == "gt" else Op("eq", arranged.args), meanings)
    return condition


def _arranged(terms: list[tuple[Fraction, dict[Term, Fraction]]], variables: frozenset[Sym]) -> Op:
    written = [(c, product(tuple(powers.items()))) for c, powers in terms]
    moving = [(c, term) for c, term in written if term.free & variables]
    alone = [
        (c, term)
        for c, term in moving
        if isinstance(term, Sym) and sum(term in other.free for _, other in moving) == 1
    ]
    if not moving:
        return op("gt", add(*(c * term for c, term in written)), 0)
    if len(alone) == 1 or len(moving) == 1:
        left = alone or moving
        scale = left[0][0]
    else:
        left = [pair for pair in moving if pair[0] > 0] or moving
        scale = left[0][0] / abs(left[0][0])
    right = [(-c, term) for c, term in written if (c, term) not in left]
    sides = (
        add(*(c / scale * term for c, term in sorted(side, key=lambda pair: pair[0] / scale < 0)))
        for side in (left, right)
    )
    return op("gt" if scale > 0 else "lt", *sides)


def _cuts(condition: Term, others: list[Term], inside: dict[Sym, Term]) -> bool:
    """Whether moving one variable breaks this condition alone. It saves a proof that must fail."""
    moved = (
        {**inside, x: op("mul", factor, inside[x])}
        for x in free_symbols(condition)
        for factor in _FACTORS
    )
    return any(truth(condition, p) is False and truth(op("and", *others), p) for p in moved)


def _is_sum(condition: Term, others: list[Term]) -> bool:
    """Whether it is a positive multiple of the sum of two others, as a > 0 is of a ± b > 0."""
    own, *rest = (
        c[1] if c and c[0] == "gt" else None for c in map(comparison, (condition, *others))
    )
    heights = [height for height in rest if height is not None and not shape(height)]
    if own is None or shape(own) or len(heights) > _MAX_PAIRED:
        return False
    ratios = (context().simplify((a + b) / own) for a, b in combinations(heights, 2))
    return any(isinstance(ratio, Num) and ratio.value > 0 for ratio in ratios)


def irredundant(conditions: Domain, kernel: Context) -> Domain:
    """Without those that follow from the others, the longest going first."""
    kept = list(dict.fromkeys(conditions))
    inside = witness((*kernel.domain, *kept)) if len(kept) > 1 else None
    for condition in sorted(kept, key=lambda c: c.size)[::-1]:
        others = [other for other in kept if other is not condition]
        # What a condition takes for granted, as η > 0 under a logarithm, is worth saying too.
        granted = {c for other in others for c in conditions_of(other)}
        alike = (c for c in granted if c.free == condition.free)
        if (
            condition.free <= op("and", *others, *kernel.domain).free
            and not (inside and _cuts(condition, others, inside))
            and not any(map(kernel.assuming(condition).holds, alike))
            and (_is_sum(condition, others) or kernel.assuming(*others).holds(condition))
        ):
            kept = others
    return tuple(kept)
