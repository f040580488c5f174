"""Certified evaluation: a value, `Undefined` or `Unknown`, and never one in place of another.

Where the point holds balls, a value encloses the term's values over all of them, and `Undefined`
holds at all of them. The kernel imports this module, so this module must not import the kernel.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import islice
from typing import Any, Self, TypeAlias

from flint import arb, ctx, fmpq

from symbolic.budget import charge, spend
from symbolic.conditions import COMPARISONS, nonnegative, nonzero, positive
from symbolic.functions import ENTRYWISE, FUNCTIONS, unfolded
from symbolic.numeric import infinite, tensors
from symbolic.numeric.scalars import (
    Scalar,
    Undefined,
    Unknown,
    compare,
    infinite_sign,
    is_whole,
    precision,
    raised,
    rational,
    settled,
    sign,
    whole,
)
from symbolic.numeric.tensors import TENSOR_OPERATIONS, Value, entries, entrywise, every, negation
from symbolic.shapes import shape
from symbolic.terms import Num, Op, Sym, Term, is_op, mul, op
from symbolic.trees import substitute, subterms

__all__ = ["Outcome", "Point", "Scope", "Undefined", "Unknown", "enclose", "precision", "truth"]

Point: TypeAlias = Mapping[Sym, Any]
"""Each value is a constant term, a rational, a ball, or a list of these."""

Outcome: TypeAlias = "Value | Undefined | Unknown"

DEFAULT_BITS = 64
MAX_ITERATIONS = 1_000_000

_CONSTANTS = {"pi": arb.pi, "e": arb.const_e, "euler_gamma": arb.const_euler}
_SLOTS = Sym("first", role="slot"), Sym("second", role="slot")
_MAX_SLOW_BITS = 1000
_BATCH = 256
_MAX_CHARGED = 20  # the nodes of a long body are mostly shared or constant
_VAST = 2**62
_ZERO, _HALF = fmpq(0), fmpq(1, 2)


def enclose(term: Term, point: Point | None = None, bits: int = DEFAULT_BITS) -> Outcome:
    """An `fmpq`, a finite `arb`, a nested list of these, an `Undefined` or an `Unknown`."""
    with precision(bits):
        return Scope(point or {}).outcome(term)


def truth(condition: Term, point: Point | None = None, bits: int = DEFAULT_BITS) -> bool | None:
    """Whether the condition holds. One that speaks of something undefined does not."""
    with precision(bits):
        return Scope(point or {}).truth(condition)


class Scope:
    """The values of terms at one point, each computed once. Use it within `precision`.

    A term that mentions none of an inner scope's symbols is left to the outer scope, so the
    invariant parts of a loop cost nothing.
    """

    __slots__ = ("known", "outer", "point", "repeats")

    def __init__(self, point: Point, outer: Scope | None = None, repeats: int = 1) -> None:
        """`repeats` counts the scopes like this one that the loops around it make."""
        self.point, self.outer, self.repeats = point, outer, repeats
        self.known: dict[Term, Outcome] = {}

    def within(self, point: Point, times: int = 1) -> Self:
        spend()
        return type(self)(point, self, self.repeats * times)

    def outcome(self, term: Term) -> Outcome:
        result = self.known.get(term)
        if result is None:
            if self.outer is not None and term.free.isdisjoint(self.point):
                return self.outer.outcome(term)
            try:
                result = self.compute(term)
            except (Undefined, Unknown) as failure:
                result = failure.with_traceback(None)
            self.known[term] = result
        return result

    def value(self, term: Term) -> Value:
        if isinstance(result := self.outcome(term), Exception):
            raise result
        return result

    def scalar(self, term: Term) -> Scalar:
        if type(result := self.value(term)) is list:
            raise tensors.misfit()
        return result

    def compute(self, term: Term) -> Value:
        if isinstance(term, Num):
            return rational(term.plain)
        if isinstance(term, Sym):
            return self._symbol(term)
        assert isinstance(term, Op)
        head = term.head
        if head in TENSOR_OPERATIONS:
            return TENSOR_OPERATIONS[head](*_gathered(map(self.outcome, term.args)))
        if head in FUNCTIONS or head in _ARITHMETIC:
            arguments = _gathered(map(self.outcome, term.args))
            return entrywise(partial(_ARITHMETIC.get(head, _call), term), *arguments)
        if head in _CONSTANTS:
            return _CONSTANTS[head]()
        if method := getattr(self, f"_of_{head}", None):
            return method(term)
        raise Unknown(f"{head} has no numerical value", lasting=True)

    def _symbol(self, symbol: Sym) -> Value:
        if symbol in self.point:
            return self._given(self.point[symbol])
        if self.outer is not None:
            return self.outer.value(symbol)
        for owner in self.point:
            if symbol in owner.shape:
                value = self.value(owner)
                for _ in range(owner.shape.index(symbol)):
                    value = value[0]
                return fmpq(len(value))
        raise Unknown(f"{symbol} has no value", lasting=True)

    def _given(self, given: Any) -> Value:
        if isinstance(given, fmpq | arb):
            return settled(given)
        if isinstance(given, Term):
            return type(self)({}).value(given)
        if isinstance(given, int | Fraction):
            return rational(given)
        if isinstance(given, range):
            return list(map(fmpq, given))
        return [self._given(item) for item in given]

    def _of_index(self, term: Op) -> Value:
        value, *indices = _gathered(map(self.outcome, term.args))
        for index in map(whole, indices):
            if type(value) is not list or not 1 <= index <= len(value):
                raise Unknown("an index is out of range", lasting=True)
            value = value[index - 1]
        return value

    def _of_inverse(self, term: Op) -> Value:
        matrix = self.value(term.args[0])
        if tensors.determinant(matrix) == 0:
            raise Undefined(term, nonzero(op("det", term.args[0])))
        return tensors.inverse(matrix)

    def _span(self, binder: Op) -> range:
        low, high = map(whole, _gathered(map(self.outcome, binder.args[2:])))
        # Books disagree on what a sum that runs backwards means.
        if high < low - 1:
            raise Unknown("a range is backwards", lasting=True)
        return range(low, high + 1)

    def steps(self, binder: Op, batch: int = 1) -> Iterator[Self]:
        """A scope for each value of a finite loop's variable, or for each vector of so many."""
        body, variable = binder.args[:2]
        assert isinstance(variable, Sym)
        span = self._span(binder)
        if (count := span.stop - span.start) * self.repeats > MAX_ITERATIONS:
            raise Unknown("a range is too long", lasting=True)
        charge(count * min(2 + body.size, _MAX_CHARGED))
        if batch == 1:
            return (self.within({variable: fmpq(k)}, count) for k in span)
        return (self.within({variable: span[k : k + batch]}) for k in range(0, count, batch))

    def _of_each(self, term: Op) -> list[Value]:
        return _gathered(scope.outcome(term.args[0]) for scope in self.steps(term))

    def _combined(self, combine: Callable[..., Scalar], term: Op) -> Value:
        """A loop's values, a batch at a time, so that they are never all in memory."""
        body, result = term.args[0], combine()
        if self._span(term)[_BATCH:] and _is_entrywise(body, term.args[1]):
            for scope in self.steps(term, _BATCH):
                result = combine(result, *scope.value(body))
            return result
        values = (scope.value(body) for scope in self.steps(term))
        while batch := list(islice(values, _BATCH)):
            result = entrywise(combine, result, *batch)
        return result

    def _of_product(self, term: Op) -> Value:
        return self._combined(tensors.product, term)

    def _of_sum(self, term: Op) -> Value:
        if any(map(infinite_sign, term.args[2:])):
            return self._of_integral(term)
        if self.outer is not None and (split := _separated(term)) and self._span(term):
            return self.value(split)
        return self._combined(tensors.total, term)

    def _of_integral(self, term: Op) -> Value:
        body, *loop = term.args
        if sides := shape(body):
            rows = range(1, tensors.length(self.scalar(sides[0])) + 1)
            return [self.value(op(term.head, op("index", body, row), *loop)) for row in rows]
        return tensors.total(*map(self.unbounded, infinite.upward_parts(term)))

    def unbounded(self, term: Op) -> Scalar:
        """A scalar integral or infinite sum, from a finite lower limit."""
        return (infinite.series if term.head == "sum" else infinite.integral)(self, term)

    def _of_root(self, term: Op) -> Value:
        # Only here is the kernel needed, for the Jacobian, and by now it has been loaded.
        from symbolic.numeric.roots import enclose_root

        return enclose_root(self, term)

    def _of_guarded(self, term: Op) -> Value:
        value, *conditions = term.args
        answers = [self.truth(condition) for condition in conditions]
        if False in answers:
            raise Undefined(term, conditions[answers.index(False)])
        if None in answers:
            raise Unknown("a condition is undecided")
        return self.continuous(value)

    def continuous(self, term: Term) -> Value:
        """The value of a term whose singularities here, if any, are removable."""
        if isinstance(self.outcome(term), Undefined):
            raise Unknown("a removable singularity", lasting=True)
        return self.value(term)

    def truth(self, condition: Term) -> bool | None:
        try:
            return self._truth(condition)
        except Undefined:
            return False
        except Unknown:
            return None

    def _truth(self, condition: Term) -> bool | None:
        match condition:
            case Op(relation, sides) if relation in COMPARISONS:
                return self._compare(relation, sides)
            case Op("and", conditions):
                return every(map(self.truth, conditions))
            case Op("or", conditions):
                return _either(map(self.truth, conditions))
            case Op("forall", (body, *_)):
                return every(scope._truth(body) for scope in self.steps(condition))
            case Op("integer", (argument,)):
                return every(map(is_whole, entries(self.value(argument))))
            case Op("noninteger", (argument,)):
                return every(negation(is_whole(x)) for x in entries(self.value(argument)))
            case Op("exists", (term,)):
                return self.value(term) is not None
            case Op("posdef", (matrix,)):
                return tensors.is_positive_definite(self.value(matrix), _is_symmetric(matrix))
        return None

    def _compare(self, relation: str, sides: tuple[Term, ...]) -> bool | None:
        left, right = _gathered(
            arb.pos_inf() * side if (side := infinite_sign(term)) else self.outcome(term)
            for term in sides
        )
        if type(left) is not list and type(right) is not list:
            return compare(relation, left, right)
        return every(entries(entrywise(partial(compare, relation), left, right)))


def _gathered(outcomes: Iterable[Outcome]) -> list[Value]:
    """The values. One undefined part makes the whole undefined, even beside an unknown one."""
    values, doubt = [], None
    for outcome in outcomes:
        if type(outcome) is Undefined:
            raise outcome
        if type(outcome) is Unknown and (doubt is None or outcome.lasting):
            doubt = outcome
        values.append(outcome)
    if doubt:
        raise doubt
    return values


@lru_cache(maxsize=1 << 10)
def _separated(term: Op) -> Term | None:
    """A sum that isn't empty, with constant factors taken out, so that Σᵢ Σⱼ aᵢbⱼ is linear."""
    body, variable, *limits = term.args
    match body:
        case Op("add", parts):
            return op("add", *(op("sum", part, variable, *limits) for part in parts))
        case Op("div", (top, bottom)) if variable not in bottom.free:
            return op("div", op("sum", top, variable, *limits), bottom)
        case Op("mul", factors):
            moving = [factor for factor in factors if variable in factor.free]
            if 0 < len(moving) < len(factors):
                rest = op("sum", mul(*moving), variable, *limits)
                return op("mul", *(factor for factor in factors if factor not in moving), rest)
    return None


def _is_entrywise(body: Term, variable: Term) -> bool:
    """Whether the scalar gives the vector of its values, when its variable is a vector."""
    moving = (part for part in subterms(body) if variable in part.free and part is not variable)
    return variable in body.free and not shape(body) and all(is_op(p, *ENTRYWISE) for p in moving)


def _either(answers: Iterable[bool | None]) -> bool | None:
    return negation(every(map(negation, answers)))


def _is_symmetric(matrix: Term) -> bool:
    """Whether the matrix, or scalar, is symmetric by its form."""
    match matrix:
        case Sym():
            return matrix.symmetric or not matrix.shape
        case Op("outer", (left, right)):
            return left is right
        case Op("add" | "mul" | "div" | "pow" | "inverse" | "transpose", arguments):
            return all(map(_is_symmetric, arguments))
        case Op(head, arguments) if head in FUNCTIONS:
            return all(map(_is_symmetric, arguments))
        case Op(head):
            return head in ("diag", "identity", "trace", "det", "dot", *_CONSTANTS)
    return True


def _require(answer: bool | None, term: Op, condition: Callable[[], Term]) -> None:
    if answer is False:
        raise Undefined(term, condition())
    if answer is None:
        raise Unknown(f"the argument of {term.head} may be outside its domain")


def _quotient(term: Op, top: Scalar, bottom: Scalar) -> Scalar:
    _require(compare("ne", bottom, _ZERO), term, lambda: nonzero(term.args[1]))
    return settled(top / bottom)


def _power(term: Op, base: Scalar, exponent: Scalar = _HALF) -> Scalar:
    if sign(base) != 1:
        written, integral = term.args[0], is_whole(exponent)
        if not integral:
            answer = _either([integral, compare("ge", base, _ZERO)])
            _require(answer, term, lambda: nonnegative(written))
        if sign(base) != -1 and not (exponent > 0 or exponent == 0):
            answer = False if base == 0 and exponent < 0 else None
            _require(answer, term, lambda: (nonzero if integral else positive)(written))
    return settled(raised(base, exponent))


@cache
def _recipe(head: str) -> tuple[tuple[Term, ...], Term | None]:
    """A function's domain and, if it has no enclosure, its definition, both in the slots."""
    function = FUNCTIONS[head]
    slots = _SLOTS[: function.arity]
    return function.domain(*slots), None if function.enclosure else unfolded(Op(head, slots))


def _call(term: Op, *arguments: Scalar) -> Scalar:
    function, (domain, definition) = FUNCTIONS[term.head], _recipe(term.head)
    scope = Scope(dict(zip(_SLOTS, arguments, strict=False)))
    for condition in domain:
        if not (answer := scope.truth(condition)):
            if (value := function.beyond(*arguments)) is not None:
                return settled(value)
            written = dict(zip(_SLOTS, term.args, strict=False))
            _require(answer, term, partial(substitute, condition, written))
    if definition is not None:
        return scope.continuous(definition)
    assert function.enclosure
    with suppress(OverflowError):
        if ctx.prec <= _MAX_SLOW_BITS or not function.is_slow(*arguments):
            return settled(function.enclosure(*map(arb, arguments)))
    raise Unknown("an argument or order is too large", lasting=True)


def _exp(_: Op, x: Scalar) -> Scalar:
    result = arb(x).exp()
    # FLINT gives up on a vast argument, though the value is plainly tiny if that is negative.
    return arb(0, arb(2) ** -_VAST) if not result.is_finite() and x < -_VAST else settled(result)


_ARITHMETIC: dict[str, Callable[..., Scalar]] = {
    "div": _quotient,
    "pow": _power,
    "sqrt": _power,
    "exp": _exp,
    "log": lambda term, x: settled(arb(x).log()) if x > _ZERO else _call(term, x),
    "abs": lambda _, x: abs(x) if sign(x) is not None else abs(x).nonnegative_part(),
}
