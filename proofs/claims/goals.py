"""What is left of a link in closed form: something to prove, or to find a point against."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice, product

from proofs.claims.conditions import loop_conditions
from proofs.claims.laws import series_in
from proofs.claims.question import Closed
from symbolic.budget import effort
from symbolic.conditions import OPPOSITE, Domain, in_range
from symbolic.errors import OutOfBudget, Unsupported
from symbolic.kernel import Context, context
from symbolic.kernel.entries import items
from symbolic.kernel.explicit import folded
from symbolic.numeric.enclosure import Undefined, Unknown, enclose, truth
from symbolic.numeric.sampling import counters
from symbolic.numeric.search import Agreement, Counterexample, counterexample, points, witness
from symbolic.numeric.value import is_rounding
from symbolic.phrases import Phrase, phrase
from symbolic.shapes import shape
from symbolic.terms import ONE, ZERO, Num, Op, Sym, Term, as_integer, by_order, op
from symbolic.trees import substitute, variables

_BITS = 256
_INEQUALITY_SECONDS = 1.0
"""The searches for an inequality's proof and its failure succeed soon, or not at all."""


@dataclass(frozen=True)
class Equation:
    """`notes` say in what sense the link is taken. One that is not `refutable` is only a guess at
    that sense, so it can prove but not refute."""

    closed: Closed
    notes: tuple[Phrase, ...] = ()
    refutable: bool = True

    @property
    def kernel(self) -> Context:
        return context((*self.closed.domain, *self.closed.facts))

    @property
    def searched(self) -> Domain:
        return (*self.closed.domain, *self.closed.needs)

    def obstacle(self) -> Phrase | None:
        """Why this is not proved, or None if it is, given that the domain isn't empty."""
        if not self.holds_where_defined():
            return self.failure()
        needs = (c for c in self.closed.needs if not self.kernel.holds(c))
        for condition in (*needs, *self.kernel.undischarged(op("list", *self.closed.sides))):
            if not self._converges(condition):
                return phrase("undecided.condition", condition=condition)
        return None

    def holds_where_defined(self) -> bool:
        """Continuous sides that are equal on a dense part of the domain are equal on all of it."""
        return self.kernel.assuming(*self.closed.dense).equal(*self.closed.sides)

    def failure(self) -> Phrase:
        left, right = (shape(folded(side)) for side in self.closed.sides)
        is_unlike = len(left) != len(right) or (
            left != right and not op("list", *left, *right).free
        )
        if is_unlike and ZERO not in self.closed.sides:
            return phrase("claim.shapes")
        return phrase("undecided.not_zero")

    def _converges(self, condition: Term) -> bool:
        """Whether the condition is that a series exists, and it is F's or an entropy's."""
        kernel, known = self.kernel, list(self.closed.convergent)
        if isinstance(condition, Op) and condition.head == "forall":
            condition, index, low, high = condition.args
            kernel = kernel.assuming(*in_range(index, low, high))
            outer = op("list", *self.closed.sides).free
            known = [substitute(s, dict.fromkeys(s.free - outer, index)) for s in known]
        match condition:
            case Op("exists", (Op("sum" | "integral") as series,)):
                return series in known or any(_is_like(kernel, series, other) for other in known)
        return False

    def search(self, tries: int) -> Counterexample | Agreement:
        left, right = self.closed.sides
        return counterexample(left, right, self.searched, tries)

    def _sides_at(self, point: dict[Sym, Term]) -> Counterexample:
        return Counterexample(point, *(enclose(side, point, _BITS) for side in self.closed.sides))

    @property
    def _symbols(self) -> frozenset[Sym]:
        return variables(op("list", *self.closed.sides))


def _is_like(kernel: Context, series: Op, known: Term) -> bool:
    """Whether its terms are defined, and it is a multiple of the known series or of a tail."""
    body, variable, low, high = series.args
    if any(variable in condition.free for condition in kernel.domain):
        return False
    with suppress(Unsupported):
        match known:
            case Op("sum", (term, index, Num() as first, last)) if as_integer(low) is not None:
                known = op("sum", term, index, max(first, low, key=by_order), last)
        inside = kernel.assuming(*loop_conditions(series.head, variable, low, high))
        is_multiple = not any(series_in(kernel.simplify(series / known)))
        return is_multiple and not inside.undischarged(body)
    return False


@dataclass(frozen=True)
class Comparison(Equation):
    relation: str = "ge"

    def holds_where_defined(self) -> bool:
        with suppress(OutOfBudget), effort(_INEQUALITY_SECONDS):
            return self.kernel.holds(op(self.relation, *self.closed.sides))
        return False

    def failure(self) -> Phrase:
        return phrase("claim.inequality")

    def search(self, tries: int) -> Counterexample | Agreement:
        both = op("list", *self.closed.sides)
        found = counterexample(both, both, self.searched, tries)
        if isinstance(found, Counterexample):
            return self._sides_at(found.point)
        failing = (*self.searched, op(OPPOSITE[self.relation], *self.closed.sides))
        ordinary = list(islice(points(self.searched, self._symbols), 3))
        special = _plainest(ordinary[0], self.closed.sides) if ordinary and tries > 1 else ()
        for point in (*(each for p in ordinary for each in (p, _members_alike(p))), *special):
            if all(_is_true(condition, point) for condition in failing):
                return self._sides_at(point)
        worst = None
        with suppress(OutOfBudget), effort(_INEQUALITY_SECONDS):
            worst = witness(failing, self._symbols) if tries > 1 else None
        return found if worst is None else self._sides_at(worst)


def _is_true(condition: Term, point: dict[Sym, Term]) -> bool:
    """Balls can't show that two values are equal, but the kernel can."""
    if (answer := truth(condition, point, _BITS)) is not None:
        return answer
    there = folded(substitute(condition, point))
    return context().holds(there) and not context().undischarged(there)


def _plainest(point: dict[Sym, Term], sides: tuple[Term, ...]) -> Iterator[dict[Sym, Term]]:
    """With zeros and ones for its first numbers, where an inequality is often tight."""
    whole = counters(*point, *sides)
    numbers = [symbol for symbol in point if not symbol.shape and symbol not in whole][:3]
    for values in product((ZERO, ONE), repeat=len(numbers)):
        yield point | dict(zip(numbers, values, strict=True))


def _members_alike(point: dict[Sym, Term]) -> dict[Sym, Term]:
    """Where a strict inequality between members is likeliest to fail."""
    first = {symbol.but(member=0): value for symbol, value in point.items()}
    return {symbol: first[symbol.but(member=0)] for symbol in point}


@dataclass(frozen=True)
class Proportion(Equation):
    """The sides are cross products. `factors` are the two that were said to be proportional."""

    factors: tuple[Term, ...] = ()

    def holds_where_defined(self) -> bool:
        nonzero = tuple(op("ne", factor, 0) for factor in self.factors)
        is_never_zero = all(map(self.kernel.holds, nonzero))
        return super().holds_where_defined() and (
            is_never_zero or witness((*self.searched, *nonzero), self._symbols) is not None
        )


@dataclass(frozen=True)
class Infinite(Equation):
    """An infinite side stands here as what must be defined in it. A finite one has sign 0."""

    signs: tuple[int, ...] = ()
    relation: str = "eq"

    def holds_where_defined(self) -> bool:
        left, right = self.signs
        truths = {"eq": left == right, "ne": left != right, "gt": left > right, "lt": left < right}
        return (truths | {"ge": left >= right, "le": left <= right})[self.relation]

    def search(self, tries: int) -> Counterexample | Agreement:
        if self.holds_where_defined():
            return Agreement(0)
        for point in islice(points(self.searched, self._symbols), tries):
            found = self._sides_at(point)
            if not any(isinstance(side, Unknown) for side in (found.left, found.right)):
                left, right = (
                    float("inf") * sign if sign and not isinstance(side, Undefined) else side
                    for sign, side in zip(self.signs, (found.left, found.right), strict=True)
                )
                return replace(found, left=left, right=right)
        return Agreement(0)


@dataclass(frozen=True)
class Rounding(Equation):
    """The side at `place` is bare decimals, a number or a vector, set against a constant."""

    place: int = 1
    decimals: tuple[Decimal, ...] = ()

    def _rounds(self, value: Term, point: dict[Sym, Term]) -> bool | None:
        if shape(folded(value)) != shape(self.closed.sides[self.place]):
            return None
        if len(entries := _entries(value)) != len(self.decimals):
            return None
        answers = [is_rounding(d, e, point) for d, e in zip(self.decimals, entries, strict=True)]
        return False if False in answers else None if None in answers else True

    def holds_where_defined(self) -> bool:
        value = self.closed.sides[1 - self.place]
        if not variables(value) and (answer := self._rounds(value, {})) is not None:
            return answer
        constant = self.kernel.simplify(value)
        return not variables(constant) and self._rounds(constant, {}) is True

    def obstacle(self) -> Phrase | None:
        """A constant that has a certified value is defined."""
        value = self.closed.sides[1 - self.place]
        if not variables(value) and not self.closed.needs and self._rounds(value, {}):
            return None
        return super().obstacle()

    def search(self, tries: int) -> Counterexample | Agreement:
        agreed = 0
        for point in islice(points(self.searched, self._symbols), tries):
            found = self._sides_at(point)
            answer = self._rounds(self.closed.sides[1 - self.place], point)
            if answer is False or Undefined in (type(found.left), type(found.right)):
                return found
            agreed += answer is True
        return Agreement(agreed)


def _entries(value: Term) -> list[Term]:
    value = folded(value)
    return [entry for item in items(value) for entry in _entries(item)] if shape(value) else [value]
