"""Values that can't be certified: slow sums, hard integrals, and limits."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from fractions import Fraction
from functools import partial
from itertools import count, pairwise

from flint import arb, ctx, fmpq

from symbolic.budget import MAX_BITS
from symbolic.numeric import quadrature
from symbolic.numeric.enclosure import Outcome, Scope
from symbolic.numeric.lines import zeros
from symbolic.numeric.sampling import counters
from symbolic.numeric.scalars import (
    Scalar,
    Undefined,
    Unknown,
    infinite_sign,
    magnitude,
    precision,
    rational,
    sign,
    whole,
)
from symbolic.numeric.tensors import Value, entries, entrywise
from symbolic.terms import Op, Sym, Term, by_order, is_op
from symbolic.trees import subterms, variables

guessed: ContextVar[bool] = ContextVar("guessed", default=False)
"""Set when an `Estimator` has used a value that is not certified."""

_MAX_TERMS = 100_000
_NODES = 200  # about the fewest values that one estimate takes


class Estimator(Scope):
    """A scope that estimates what it can't enclose tightly."""

    __slots__ = ()

    def unbounded(self, term: Op) -> Scalar:
        if self.repeats >= _NODES**2:
            raise Unknown("too many integrals or infinite sums are nested", lasting=True)
        try:
            enclosure = super().unbounded(term)
            if arb(enclosure).rel_accuracy_bits() >= ctx.prec // 2:
                return enclosure
        except Unknown:
            enclosure = None
        try:
            estimate = self._estimate(term)
        except (Undefined, Unknown) as trouble:
            if enclosure is not None:
                return enclosure
            lasting = isinstance(trouble, Undefined) or trouble.lasting
            raise Unknown(f"the {term.head} could not be estimated", lasting) from None
        if enclosure is not None and not estimate.overlaps(arb(enclosure)):
            return enclosure
        guessed.set(True)
        return estimate

    def _estimate(self, term: Op) -> arb:
        body, variable, low, high = term.args
        assert isinstance(variable, Sym)
        start, breaks = self.scalar(low), self._breaks(body, variable)

        def function(x: Scalar) -> Scalar:
            return self.within({variable: x}, _NODES).scalar(body)

        if term.head == "sum":
            if whole(start) < -_MAX_TERMS:
                raise Unknown("a range is too long", lasting=True)
            return quadrature.summed(function, whole(start), breaks)
        stop = None if infinite_sign(high) else self.scalar(high)
        side = 1
        if stop is not None and stop < start:
            start, stop, side = stop, start, -1
        breaks += quadrature.peaks(function, start, stop)
        return side * quadrature.integrate(function, start, stop, breaks)

    def _breaks(self, body: Term, variable: Sym) -> list[Scalar]:
        """Where the body may have a kink, a pole or a peak: the zeros of bases and divisors."""

        def curve(term: Term, x: Fraction) -> Scalar | None:
            outcome = Scope({variable: rational(x)}, self).outcome(term)
            return outcome if isinstance(outcome, fmpq | arb) else None

        inner = {
            part.args[part.head == "div"]
            for part in subterms(body)
            if isinstance(part, Op) and is_op(part, "abs", "pow", "sqrt", "log", "div")
        }
        simple = [t for t in inner if variable in t.free and t.size <= 16]
        return [rational(x) for x in {x for t in simple for x in zeros(partial(curve, t))}]

    def _compare(self, relation: str, sides: tuple[Term, ...]) -> bool | None:
        """Sides that agree to many digits, as Σ softmax and 1 do, are taken to be equal."""
        answer = super()._compare(relation, sides)
        if answer is None and relation == "eq":
            gaps = entries(self.value(sides[0] - sides[1]))
            if all(abs(gap) < quadrature.tolerance() for gap in gaps):
                guessed.set(True)
                return True
        return answer

    def _of_root(self, term: Op) -> Value:
        try:
            return super()._of_root(term)
        except Unknown:
            # The root may lie on a removable singularity of the map.
            if not is_op(term.args[0], "guarded"):
                raise
            return self._nearby(term)

    def continuous(self, term: Term) -> Value:
        if isinstance(self.outcome(term), Undefined):
            return self._nearby(term)
        return self.value(term)

    def _nearby(self, term: Term) -> Value:
        """The limit of the term as its symbols come to their values, from two opposite sides."""
        moving = sorted(variables(term) - counters(term), key=by_order)
        fixed = {symbol: self.value(symbol) for symbol in variables(term)}

        def near(side: int, distance: Scalar) -> Outcome:
            speeds = (fmpq(side * (k * k + 7), k + 11) for k in count())
            point = {s: _moved(s, fixed[s], lambda: distance * next(speeds)) for s in moving}
            return Scope(fixed | point).outcome(term)

        bits = ctx.prec // 2 + spread(self)
        limits = []
        for side in (1, -1):
            try:
                limits.append(approach(partial(near, side), bits))
            except Undefined:
                continue
        if not limits or not all(entries(entrywise(_alike, limits[0], limits[-1]))):
            raise Unknown("the singularity does not seem removable", lasting=True)
        guessed.set(True)
        return limits[0]


def _alike(left: Scalar, right: Scalar) -> bool:
    return bool((gap := arb(left - right)).is_finite() and gap.contains(0))


def _moved(symbol: Sym, value: Value, step: Callable[[], Scalar]) -> Value:
    moved = entrywise(lambda entry: entry + step(), value)
    if symbol.symmetric:
        return [[moved[min(i, j)][max(i, j)] for j in range(len(moved))] for i in range(len(moved))]
    return moved


def spread(scope: Scope) -> int:
    """How many bits the largest or smallest number met so far is away from 1."""
    values = (value for value in scope.known.values() if not isinstance(value, Exception))
    return max(
        (abs(magnitude(x)) for value in values for x in entries(value) if sign(x)), default=0
    )


def approach(function: Callable[[Scalar], Outcome], bits: int) -> Value:
    """The limit of function(ε) as ε falls to 0, from its values at 2^−bits and beyond."""
    goal = ctx.prec // 2
    samples = [_sharply(function, bits << doubling, goal) for doubling in range(3)]
    for doubling in range(3, 8):
        try:
            return entrywise(_trend, *samples[-4:])
        except Unknown:
            if doubling > 3 and bits << doubling > MAX_BITS // 16:
                break
            samples.append(_sharply(function, bits << doubling, goal))
    raise Unknown("the limit did not settle", lasting=True)


def _sharply(function: Callable[[Scalar], Outcome], depth: int, goal: int) -> Value:
    """function(2^−depth), with the precision raised until cancellation is overcome."""
    for bits in ((depth << doubling) + 2 * goal for doubling in range(5)):
        if bits > MAX_BITS:
            break
        with precision(bits):
            outcome = function(fmpq(1, 2**depth))
        if isinstance(outcome, Undefined) or (isinstance(outcome, Unknown) and outcome.lasting):
            raise outcome
        if not isinstance(outcome, Unknown) and all(
            ball.rel_accuracy_bits() > goal + 16 or magnitude(ball) < -2 * depth
            for ball in map(arb, entries(outcome))
        ):
            return outcome
    raise Unknown("too much cancels near the limit", lasting=True)


def _trend(*values: Scalar) -> Scalar:
    """The limit of three or four values, each taken at the square of the last distance."""
    if all(isinstance(value, fmpq) and value == values[0] for value in values):
        return values[0]
    balls = list(map(arb, values))
    last, strides = balls[-1], [b - a for a, b in pairwise(balls)]
    error = abs(last) * quadrature.tolerance()
    if sign(last) and abs(strides[-1]) < error and not abs(strides[-1]) > abs(strides[-2]) / 4:
        return last + arb(0, error.upper())
    if not sign(last):
        return fmpq(0)
    if len(values) > 3:
        sizes = list(map(magnitude, balls))
        if all(b < 3 * a // 2 < 0 for a, b in pairwise(sizes)) and sizes[-1] < -ctx.prec // 2:
            return fmpq(0)
        # A power of a logarithm lengthens its stride by a steady factor, and a power by far more.
        early, late = (b / a for a, b in pairwise(strides))
        steady = early > fmpq(19, 10) and abs(late / early - 1) < fmpq(1, 10)
        if (steady or late > early > 30) and (side := sign(strides[-1])):
            return arb.pos_inf() * side
    raise Unknown("the limit did not settle", lasting=True)
