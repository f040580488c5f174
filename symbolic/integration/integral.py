"""The value of a sum or an integral, with the conditions under which it is finite."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fractions import Fraction

from symbolic.conditions import Domain, comparison, in_range, positive
from symbolic.integration.features import written
from symbolic.kernel import Context
from symbolic.kernel.entries import entry, is_listed
from symbolic.numeric.enclosure import truth
from symbolic.shapes import shape
from symbolic.terms import INFINITY, ONE, Num, Op, Sym, Term, add, mul, op
from symbolic.trees import fresh_index, replaced


@dataclass(frozen=True)
class Integral:
    """The value holds where the conditions do. If they are `sharp`, it diverges elsewhere."""

    value: Term
    conditions: Domain = ()
    sharp: bool = True

    @property
    def is_infinite(self) -> bool:
        return self.value in (INFINITY, -INFINITY)

    @property
    def term(self) -> Term:
        """The value, guarded by its conditions."""
        assert self.sharp or not self.conditions
        return op("guarded", self.value, *self.conditions) if self.conditions else self.value

    def with_value(self, value: Term) -> Integral:
        return Integral(value, self.conditions, self.sharp)


def is_finite(value: Integral | None) -> bool:
    return value is not None and not value.is_infinite and not value.conditions


def together(value: Term, parts: Iterable[Integral]) -> Integral:
    """A value that is made of these parts, and needs all their conditions."""
    limited = [part for part in parts if part.conditions]
    conditions = dict.fromkeys(condition for part in limited for condition in part.conditions)
    return Integral(value, tuple(conditions), all(part.sharp for part in limited))


def settled(integral: Integral, kernel: Context) -> Integral:
    """Of a positive integrand: infinite if a condition fails, else with those that matter."""
    open_ = [tidied(c, kernel) for c in integral.conditions if not kernel.holds(c)]
    if any(fails(condition, kernel, integral.sharp) for condition in open_):
        return Integral(INFINITY)
    return Integral(integral.value, without_implied(open_, kernel), integral.sharp or not open_)


def without_implied(conditions: Iterable[Term], kernel: Context) -> Domain:
    kept = list(dict.fromkeys(conditions))
    for condition in sorted(kept, key=lambda c: -c.size) if kept[1:] else ():
        others = [other for other in kept if other is not condition]
        # A condition may be what makes a larger one defined, and must then stay in view.
        if kernel.assuming(*(c for c in others if c.size <= condition.size + 2)).holds(condition):
            kept = others
    return tuple(kept)


def fails(condition: Term, kernel: Context, sharp: bool = True) -> bool:
    """Whether it certainly fails. On its edge, one that is not `sharp` counts as open."""
    match condition, comparison(condition):
        case _, ("gt" | "ge" as relation, difference):
            return kernel.holds(op("le" if sharp and relation == "gt" else "lt", difference, 0))
        case Op("posdef", (matrix,)), _ if kernel.holds(op("posdef", -matrix)):
            return True
    return sharp and not condition.free and truth(condition) is False


def tidied(condition: Term, kernel: Context) -> Term:
    """An equivalent condition without its positive factors, and with no term subtracted."""
    match condition, comparison(condition):
        case Op("posdef", (matrix,)), _:
            return op("posdef", kernel.simplify(matrix))
        case Op("forall", (body, Sym() as i, low, high)), _:
            inner = tidied(body, kernel.assuming(*in_range(i, low, high)))
            vectors = [s for s in inner.free if s.shape == (high,) and low is ONE]
            whole = replaced(inner, {entry(vector, i): vector for vector in vectors})
            return op("forall", inner, i, low, high) if i in whole.free else whole
        case _, ("gt", difference) if len(shape(difference)) == 1 and not is_listed(difference):
            i = fresh_index(difference, *kernel.domain)
            return tidied(
                op("forall", positive(entry(difference, i)), i, ONE, shape(difference)[0]), kernel
            )
        case _, ("gt", difference) if not shape(difference):
            plain = _without_positive_factors(difference, kernel)
            match plain:
                case Op("log", (inner,)) if kernel.sign(inner) == 1:
                    return tidied(positive(inner - 1), kernel)
                case Op("mul", (Num(), Op("log", (inner,)))) if kernel.sign(inner) == 1:
                    return tidied(positive(1 - inner), kernel)
            return _balanced(plain, kernel)
    return condition


def _without_positive_factors(value: Term, kernel: Context) -> Term:
    number, factors = kernel.factor(value)
    kept: list[Term] = []
    sign = (number > 0) - (number < 0)
    for factor, exponent in factors:
        if (own := kernel.sign(factor)) in (1, -1) and (own == 1 or exponent.denominator == 1):
            sign *= -1 if own == -1 and exponent % 2 else 1
        else:
            kept.append(factor if exponent.denominator == 1 and exponent % 2 else factor**exponent)
    return mul(sign, *kept)


def _balanced(difference: Term, kernel: Context) -> Term:
    """difference > 0, as it would be written: α > 1, θ < 0, s < β."""
    monomials = kernel.monomials(difference)
    varying = [(c, powers) for c, powers in monomials if powers]
    unit = abs(varying[0][0]) if len(varying) == 1 else 1

    def side(chosen: Iterable[tuple[Fraction, dict[Term, Fraction]]], sign: int) -> Term:
        return kernel.simplify(add(*(sign * c / unit * written(p.items()) for c, p in chosen)))

    number = [pair for pair in monomials if not pair[1]]
    if all(c < 0 for c, _ in varying):
        return op("lt", side(varying, -1), side(number, 1))
    gains = [pair for pair in varying if pair[0] > 0]
    return op("gt", side(gains, 1), side((pair for pair in monomials if pair not in gains), -1))


def for_all(condition: Term, variables: Collection[Sym], kernel: Context) -> Term | None:
    """A condition free of the variables that is equivalent to this one, at every value of them."""
    if condition.free.isdisjoint(variables):
        return condition
    if isinstance(condition, Op) and condition.head == "posdef":
        guess = tidied(positive(op("trace", condition.args[0])), kernel)
        fits = guess.free.isdisjoint(variables) and kernel.assuming(guess).holds(condition)
        return guess if fits else None
    plain = tidied(condition, kernel)
    return plain if plain.free.isdisjoint(variables) else None
