"""Equal terms that floating point can bear: no overflow in e^θ/(1 + e^θ), no NaN in 0 log 0.

Whatever may be huge is split into a moderate factor and a scale, value = factor · exp(scale).
Scales are kept as linear combinations, so that they cancel exactly before anything is computed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce
from typing import TypeAlias

from symbolic.budget import spend
from symbolic.code.arrays import distributed, vectorised
from symbolic.conditions import Domain, positive
from symbolic.errors import Unsupported
from symbolic.functions import unfolded
from symbolic.kernel import context
from symbolic.shapes import shape
from symbolic.terms import (
    BINDERS,
    HALF,
    INFINITY,
    MINUS_ONE,
    ONE,
    ZERO,
    E,
    Num,
    Op,
    Sym,
    Term,
    add,
    div,
    exp,
    is_op,
    log,
    mul,
    op,
    parts,
    power,
)
from symbolic.trees import calls, has_head, replaced, rewrite, substitute

Scale: TypeAlias = dict[Term, Fraction]

_BY_DEFINITION = (
    *("cot", "sec", "csc", "coth", "sech", "csch", "logit", "factorial"),
    *("multigamma", "multidigamma", "multitrigamma"),
)
_HIGH_ORDER = 10
_LOG_BETA = ("Beta", "choose")


def stable(term: Term, domain: Domain = ()) -> Term:
    found = _Stabiliser(domain, frozenset()).stable(rewrite(term, _plainer))
    return rewrite(replaced(found, dict(_vanishing_logs(found))), _with_roots)


def _with_roots(node: Term) -> Term:
    match node:
        case Op("pow", (base, exponent)) if exponent is HALF:
            return op("sqrt", base)
    return node


def _vanishing_logs(term: Term) -> Iterator[tuple[Term, Term]]:
    """log(1 − eˣ) rounds to 0 from x = −37 on, which matters in a divisor or a logarithm."""
    for node in calls(term, "div", "log"):
        for inner in calls(node.args[-1], "log"):
            if is_op(negated := -inner.args[0], "expm1"):
                yield inner, -op("log1p", exp(*parts(negated, "expm1")) / inner.args[0])


def _plainer(node: Term) -> Term:
    match node:
        case Op("guarded", (value, *_)):
            return value
        case Op("pow", (base, exponent)) if base is E:
            return exp(exponent)
        case Op("delta", (Num() as i, Num() as j)):
            return ONE if i is j else ZERO
        case Op("mul", factors) if ZERO in factors and not shape(node):
            return ZERO
        case Op("sum", (body, Sym() as k, low, high)) if low is -INFINITY and high is INFINITY:
            halves = (body, ZERO), (substitute(body, {k: -k}), ONE)
            return add(*(op("sum", half, k, start, high) for half, start in halves))
        case Op("add", (one, Op("erf", (x,)))) if one is ONE:
            return op("erfc", -x)
        case Op("add", (one, Op("mul", (Num(-1), Op("erf", (x,)))))) if one is ONE:
            return op("erfc", x)
        case Op(head) if head in _BY_DEFINITION:
            return unfolded(node) or node
        case Op(head) if head in _LOG_BETA:
            gammas = _factors(unfolded(node) or node)
            return exp(add(*(n * op("loggamma", *parts(gamma, "Gamma")) for gamma, n in gammas)))
    return distributed(node)


def _factors(term: Term, exponent: Fraction = Fraction(1)) -> Iterator[tuple[Term, Fraction]]:
    match term:
        case Op("mul", factors):
            yield from (pair for factor in factors for pair in _factors(factor, exponent))
        case Op("div", (top, bottom)):
            yield from (*_factors(top, exponent), *_factors(bottom, -exponent))
        case Op("pow", (base, Num(value))) if value.denominator == 1:
            yield from _factors(base, exponent * value)
        case Op("pow", (base, Num(value))):
            yield base, exponent * value
        case Op("sqrt", (base,)):
            yield base, exponent / 2
        case _:
            yield term, exponent


def _product(factors: list[tuple[Term, Fraction]]) -> Term:
    """With numbers multiplied out, and all that divides under one bar."""
    whole = [(b, n) for b, n in factors if isinstance(b, Num) and b.value and n.denominator == 1]
    number = mul(*(base.value ** int(n) for base, n in whole if isinstance(base, Num)))
    rest = [pair for pair in factors if pair not in whole]
    above = mul(number, *(power(base, n) for base, n in rest if n > 0))
    return div(above, mul(*(power(base, -n) for base, n in rest if n < 0)))


def _linear(term: Term) -> Scale:
    match term:
        case Num(value):
            return {ONE: value} if value else {}
        case Op("add", summands):
            return _combined(*((_linear(summand), 1) for summand in summands))
        case Op("mul", (Num(value), *rest)):
            return _combined((_linear(mul(*rest)), value))
    return {term: Fraction(1)}


def _combined(*weighted: tuple[Scale, Fraction | int]) -> Scale:
    total: Scale = {}
    for scale, weight in weighted:
        for atom, count in scale.items():
            total[atom] = total.get(atom, Fraction()) + weight * count
    return {atom: count for atom, count in total.items() if count}


def _written(scale: Scale) -> Term:
    return add(*(count * atom for atom, count in sorted(scale.items(), key=lambda p: p[1] < 0)))


def _holds(scale: Scale, part: Scale) -> bool:
    return all(scale.get(atom, 0) / count >= 1 for atom, count in part.items())


def _exponential(scale: Scale) -> list[Term]:
    """The factors of exp(scale): sigmoids and softmaxes, unless that leaves a part to overflow."""
    named = _shares(scale)
    return [exp(_written(scale))] if named is None else named


def _shares(scale: Scale) -> list[Term] | None:
    for atom, count in scale.items():
        if count > -1 or not isinstance(atom, Op):
            continue
        options: list[tuple[Scale, Term]] = []
        if atom.head == "softplus":
            own = _linear(atom.args[0])
            opposite = _written(_combined((own, -1)))
            options = [(own, op("sigmoid", *atom.args)), ({}, op("sigmoid", opposite))]
        elif atom.head == "logsumexp":
            vector, shares = atom.args[0], op("softmax", *atom.args)
            entries = (a for a in scale if isinstance(a, Op) and a.head == "index")
            own_entries = (a for a in entries if a.args[0] is vector)
            options = [(_linear(vector), shares)]
            options += ((_linear(a), op("index", shares, a.args[1])) for a in own_entries)
        for used, factor in options:
            if _holds(scale, used):
                rest = _shares(_combined((scale, 1), (used, -1), ({atom: Fraction(1)}, 1)))
                return None if rest is None else [factor, *rest]
    return None if scale else []


def _log_of_sum(scales: list[Scale]) -> Scale:
    def joined(first: Term, second: Term) -> Term:
        if first is ZERO or second is ZERO:
            return op("softplus", first + second)
        return op("logaddexp", first, second)

    return _linear(reduce(joined, dict.fromkeys(map(_written, scales))))


@dataclass(frozen=True)
class _Split:
    factor: Term
    scale: Scale

    def over(self, scale: Scale) -> Term:
        """The value, divided by exp(scale)."""
        rest = _exponential(_combined((self.scale, 1), (scale, -1)))
        return _product([pair for part in (self.factor, *rest) for pair in _factors(part)])

    def peak(self) -> Scale:
        """A scalar scale for a vector."""
        varying = {atom: count for atom, count in self.scale.items() if shape(atom)}
        common = {atom: count for atom, count in self.scale.items() if not shape(atom)}
        return common | (_linear(op("logsumexp", _written(varying))) if varying else {})


class _Stabiliser:
    def __init__(self, domain: Domain, indices: frozenset[Term]) -> None:
        self.domain, self.indices = domain, indices
        self.stable: Callable[[Term], Term] = cache(self._stable)
        self.split: Callable[[Term], _Split] = cache(self._split)

    def proves(self, condition: Term) -> bool:
        with suppress(Unsupported):
            return context(self.domain).holds(condition)
        return False

    def under(self, binder: Op) -> _Stabiliser:
        _, index, low, high = binder.args
        ends = (op("ge", index, low), op("le", index, high))
        known = [end for end in ends if not has_head(end, "infinity")]
        known += [] if binder.head == "integral" else [op("integer", index)]
        return _Stabiliser((*self.domain, *known), self.indices | {index})

    def _stable(self, term: Term) -> Term:
        spend()
        match term:
            case Op("log", (argument,)):
                return self._log(argument)
            case Op("mul" | "div"):
                return self._quotient(term)
            case Op("add", summands):
                return _with_expm1(tuple(map(self.stable, summands)))
            case Op("inverse", (matrix,)):
                for sign in (1, -1):
                    if self.proves(op("posdef", sign * matrix)):
                        return sign * op("definite_inverse", sign * self.stable(matrix))
            case Op(head, (body, *loop)) if head in BINDERS:
                return op(head, self.under(term).stable(body), *loop)
        return Op(term.head, tuple(map(self.stable, term.args))) if isinstance(term, Op) else term

    def _log(self, argument: Term) -> Term:
        split = self.split(argument)
        if split.factor is ONE:
            return _written(split.scale)
        others = [part for part in parts(split.factor, "add") if part is not ONE]
        is_near_one = len(parts(split.factor, "add")) == len(others) + 1
        own = op("log1p", add(*others)) if is_near_one else log(split.factor)
        return own + _written(split.scale)

    def _quotient(self, term: Op) -> Term:
        factors = list(_factors(term))
        large = [(base, n) for base, n in factors if self.split(base).scale]
        for base, n in factors:
            if large and n == 1 and isinstance(base, Op) and _is_endless(base):
                # The weight of a series belongs with its terms, which overflow without it.
                weight, (body, index, *ends) = _product(large), base.args
                if index not in weight.free:
                    rest = [pair for pair in factors if pair not in (*large, (base, n))]
                    return self.stable(_product(rest) * op(base.head, weight * body, index, *ends))
        is_share = any(
            n < 0 and is_op(b, "add", "sum") and self.split(b).factor is ONE for b, n in large
        )
        if len(large) > 1 or is_share:
            return self.split(term).over({})
        arguments = tuple(map(self.stable, term.args))
        return _with_xlogy(arguments, self.indices) if term.head == "mul" else Op("div", arguments)

    def _split(self, term: Term) -> _Split:
        spend()
        match term:
            case Op("exp", (exponent,)):
                return _Split(ONE, _linear(self.stable(exponent)))
            case Op("pow", (base, exponent)) if exponent.free & self.indices:
                if self.proves(positive(base)):
                    return _Split(ONE, _linear(self.stable(exponent * log(base))))
            case Op("mul" | "div" | "sqrt") | Op("pow", (_, Num())):
                splits = [(self.split(base), n) for base, n in _factors(term)]
                if any(split.scale for split, _ in splits):
                    factor = _product([(split.factor, n) for split, n in splits])
                    return _Split(factor, _combined(*((split.scale, n) for split, n in splits)))
            case Op("pow", (base, exponent)) if self.split(base).factor is ONE:
                logarithm = _written(self.split(base).scale)
                return _Split(ONE, _linear(self.stable(exponent) * logarithm))
            case Op("abs", (argument,)):
                inner = self.split(argument)
                return _Split(op("abs", inner.factor), inner.scale)
            case Op("Gamma", (argument,)) if self.proves(positive(argument)):
                return _Split(ONE, _linear(op("loggamma", self.stable(argument))))
            case Op("det", (matrix,)) if self.proves(op("posdef", matrix)):
                return _Split(ONE, _linear(op("logdet", self.stable(matrix))))
            case Op("cosh" | "sinh" as head, (argument,)):
                x = self.stable(argument)
                factor = HALF if head == "cosh" else HALF * op("tanh", x)
                return _Split(factor, _linear(op("logaddexp", x, -x)))
            case Op("besseli", (order, argument)):
                x = self.stable(argument)
                is_positive = is_op(x, "sqrt") or self.proves(positive(argument))
                may_underflow = not (isinstance(order, Num) and order.value < _HIGH_ORDER)
                if is_positive and may_underflow and self.proves(positive(order + 1)):
                    return _Split(ONE, _linear(op("log_scaled_besseli", order, x) + x))
                size = x if is_positive else op("abs", x)
                return _Split(op("scaled_besseli", order, x), _linear(size))
            case Op("besselk", (order, argument)):
                x = self.stable(argument)
                return _Split(op("scaled_besselk", order, x), _linear(-x))
            case Op("diag" | "outer" as head, vectors):
                sides = list(map(self.split, vectors))
                scaled = op(head, *(side.over(side.peak()) for side in sides))
                return _Split(scaled, _combined(*((side.peak(), 1) for side in sides)))
            case Op("add") if split := self._split_sum(term):
                return split
            case Op("sum") if split := self._split_indexed(term):
                return split
        return _Split(self.stable(term), {})

    def _split_sum(self, term: Op) -> _Split | None:
        splits = list(map(self.split, term.args))
        if not any(split.scale for split in splits) or self._is_bounded(term, splits):
            return None
        numbers = [split.factor.value for split in splits if isinstance(split.factor, Num)]
        scales = [split.scale for split in splits]
        are_numbers = len(numbers) == len(splits) == len(set(map(_written, scales)))
        if are_numbers and min(numbers) > 0:
            weights = ({} if number == 1 else _linear(log(number)) for number in numbers)
            weighed = [_combined((s, 1), (w, 1)) for s, w in zip(scales, weights, strict=True)]
            return _Split(ONE, _log_of_sum(weighed))
        common = _log_of_sum(scales)
        if are_numbers and len(numbers) == 2 and not sum(numbers):
            # e^a − e^b = (e^a + e^b) tanh((a − b)/2), which doesn't cancel.
            gap = _written(_combined((scales[0], 1), (scales[1], -1)))
            return _Split(numbers[0] * op("tanh", gap / 2), common)
        return _Split(add(*(split.over(common) for split in splits)), common)

    def _is_bounded(self, term: Op, splits: list[_Split]) -> bool:
        """As 1 − e^θ is, where it is positive."""
        signs = {
            s.factor.value > 0 if isinstance(s.factor, Num) else None for s in splits if s.scale
        }
        if signs not in ({True}, {False}):
            return False
        return self.proves(positive(-term if True in signs else term))

    def _split_indexed(self, term: Op) -> _Split | None:
        body, index, low, high = term.args
        split = self.under(term).split(body)
        varying = {atom: n for atom, n in split.scale.items() if index in atom.free}
        if not varying or _is_endless(term) or shape(body):
            return None
        exponents = vectorised(op("each", _written(varying), index, low, high))
        scale = _combined((split.scale, 1), (varying, -1), (_linear(op("logsumexp", exponents)), 1))
        factor = ONE if split.factor is ONE else op("sum", split.over(scale), index, low, high)
        return _Split(factor, scale)


def _is_endless(term: Op) -> bool:
    return term.head == "integral" or (term.head == "sum" and has_head(term.args[3], "infinity"))


def _with_expm1(summands: tuple[Term, ...]) -> Term:
    for one, sign in ((MINUS_ONE, 1), (ONE, -1)):
        for summand in summands if one in summands else ():
            if is_op(sign * summand, "exp"):
                rest = list(summands)
                rest[rest.index(summand)] = sign * op("expm1", *parts(sign * summand, "exp"))
                rest.remove(one)
                return add(*rest)
    return Op("add", summands)


def _is_weight(term: Term, indices: frozenset[Term]) -> bool:
    """η, 1 − η or n − i: what may be zero where a logarithm is infinite."""
    atoms = [atom for atom in _linear(term) if atom is not ONE]
    is_plain = len(atoms) == 1 and (isinstance(atoms[0], Sym) or is_op(atoms[0], "index"))
    return is_plain or not indices.isdisjoint(atoms)


def _with_xlogy(factors: tuple[Term, ...], indices: frozenset[Term]) -> Term:
    logs = [f for f in factors if isinstance(f, Op) and f.head in ("log", "log1p") and f.free]
    weights = [factor for factor in factors if _is_weight(factor, indices)]
    if len(logs) != 1 or not weights:
        return mul(*factors)
    argument = logs[0].args[0]
    weight = max(reversed(weights), key=lambda w: not w.free.isdisjoint(argument.free))
    rest = list(factors)
    rest.remove(weight)
    joined: Term
    match logs[0]:
        case Op("log", (Op("div", (top, bottom)),)) if top is weight:
            joined = op("relative_entropy", top, bottom)
        case Op("log", (Op("div", (top, bottom)),)) if bottom is weight:
            joined = -op("relative_entropy", bottom, top)
        case Op(head):
            joined = op("xlogy" if head == "log" else "xlog1py", weight, argument)
    return mul(*(joined if factor is logs[0] else factor for factor in rest))
