"""Certified infinite sums and integrals: a finite part, and a proved bound on the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce
from operator import mul
from typing import TYPE_CHECKING, Any

from flint import acb, arb, ctx, fmpq

from symbolic.budget import spend
from symbolic.functions import FUNCTIONS, unfolded
from symbolic.numeric.scalars import Scalar, Unknown, infinite_sign, settled, whole
from symbolic.numeric.tails import MIN_START, tail_bound
from symbolic.terms import INFINITY, MINUS_ONE, ONE, ZERO, Num, Op, Sym, Term, as_integer, op
from symbolic.trees import substitute

if TYPE_CHECKING:
    from symbolic.numeric.enclosure import Scope

MAX_TERMS = 2048
MAX_EVALUATIONS = 3000

_MEROMORPHIC: dict[str, Callable[[acb], acb]] = {
    "exp": acb.exp,
    "sin": acb.sin,
    "cos": acb.cos,
    "tan": acb.tan,
    "erf": acb.erf,
    "erfc": acb.erfc,
    "Gamma": acb.gamma,
    "digamma": acb.digamma,
    "factorial": lambda z: (z + 1).gamma(),
}


def upward_parts(term: Op) -> list[Op]:
    """A sum or integral as parts that each start at a finite limit."""
    body, variable, low, high = term.args
    assert isinstance(variable, Sym)
    if infinite_sign(low) > 0 or infinite_sign(high) < 0:
        raise Unknown("a range is backwards", lasting=True)
    if not infinite_sign(low):
        return [term]
    mirrored = substitute(body, {variable: -variable})
    if not infinite_sign(high):
        return [op(term.head, mirrored, variable, -high, INFINITY)]
    middle = MINUS_ONE if term.head == "sum" else ZERO
    return [
        op(term.head, mirrored, variable, -middle, INFINITY),
        op(term.head, body, variable, ZERO, INFINITY),
    ]


def _tails(scope: Scope, term: Op) -> Iterator[tuple[int, arb]]:
    """Later and later places to stop, each with a bound on what is left."""
    body, variable, low, _ = term.args
    assert isinstance(variable, Sym)
    if not abs(first := arb(scope.scalar(low))) < 2**60:
        raise Unknown("a limit is too large", lasting=True)
    offset, count = max(int(first.upper().fmpq().ceil()), 0), MIN_START
    while count <= MAX_TERMS:
        bound = tail_bound(scope, body, variable, offset + count, term.head == "sum")
        if bound is not None and bound.is_finite():
            yield offset + count, bound
        count *= 2


def _with_tail(scope: Scope, term: Op, between: Callable[[Scalar, fmpq], Scalar]) -> Scalar:
    reached, result, error = scope.scalar(term.args[2]), fmpq(0), None
    for stop, error in _tails(scope, term):
        result, reached = result + between(reached, fmpq(stop)), fmpq(stop)
        if error <= max(arb(result).abs_lower() * arb(2) ** -ctx.prec, arb(result).rad()):
            break
    if error is None:
        raise Unknown("no bound on the tail of an infinite range", lasting=True)
    return settled(result + arb(0, error))


def series(scope: Scope, term: Op) -> Scalar:
    """A sum from a finite limit up to ∞."""

    def between(low: Scalar, stop: fmpq) -> Scalar:
        return scope.scalar(op("sum", *term.args[:2], Num(whole(low)), Num(whole(stop) - 1)))

    return _with_tail(scope, term, between)


def integral(scope: Scope, term: Op) -> Scalar:
    """An integral from a finite limit. If the ends are singular, they are moved out to ∞."""
    try:
        return _regular_integral(scope, term)
    except Unknown:
        body, x, low, high = term.args
        assert isinstance(x, Sym)
        reach = ONE if infinite_sign(high) else (high - low) / 2
        if x in low.free | high.free or not scope.scalar(reach) > 0:
            raise

        def beside(end: Term, way: int) -> Op:
            return op(
                "integral",
                substitute(body, {x: end + way * reach / x}) * reach / x**2,
                x,
                ONE,
                INFINITY,
            )

        far = op("integral", body, x, low + 1, high) if infinite_sign(high) else beside(high, -1)
        return settled(_regular_integral(scope, beside(low, 1)) + _regular_integral(scope, far))


def _regular_integral(scope: Scope, term: Op) -> Scalar:
    """Of a function that is analytic on most of its range."""
    body, variable, low, high = term.args
    function = _complex(scope, body, variable)

    def between(start: Scalar, stop: Scalar) -> Scalar:
        result = acb.integral(function, acb(start), acb(stop), eval_limit=MAX_EVALUATIONS)
        spend()
        if not result.is_finite():
            raise Unknown("the integrand may be singular", lasting=True)
        return result.real

    if infinite_sign(high):
        return _with_tail(scope, term, between)
    return settled(between(scope.scalar(low), scope.scalar(high)))


def _complex(scope: Scope, term: Term, variable: Term) -> Callable[[acb, bool], Any]:
    """The term as a function of a complex ball. It is NaN on a branch cut, so that a finite
    integral along the real line also shows that the real term is defined there."""
    spend()
    if term is variable:
        return lambda z, _: z
    if variable not in term.free:
        constant = acb(scope.scalar(term))
        return lambda *_: constant
    assert isinstance(term, Op)
    if term.head == "pow" and (count := as_integer(term.args[1])) is not None:
        base = _complex(scope, term.args[0], variable)
        return lambda z, analytic: _whole_power(base(z, analytic), count)
    combine = _OPERATIONS.get(term.head) or _MEROMORPHIC.get(term.head)
    if combine is None and term.head != "abs":
        total = term.head in FUNCTIONS and not FUNCTIONS[term.head].domain(*term.args)
        if total and (definition := unfolded(term)):
            return _complex(scope, definition, variable)
        raise Unknown(f"no certified integral of {term.head}", lasting=True)
    parts = [_complex(scope, argument, variable) for argument in term.args]
    if combine is None:
        return lambda z, analytic: parts[0](z, analytic).real_abs(analytic)
    return lambda z, analytic: combine(*[part(z, analytic) for part in parts])


def _whole_power(z: acb, count: int) -> acb:
    return z**count if z.is_finite() else z


_OPERATIONS: dict[str, Any] = {
    "add": lambda *parts: sum(parts),
    "mul": lambda *parts: reduce(mul, parts),
    "div": lambda top, bottom: top / bottom,
    "pow": lambda base, exponent: (exponent * base.log(analytic=True)).exp(),
    "log": lambda z: z.log(analytic=True),
    "sqrt": lambda z: z.sqrt(analytic=True),
}
