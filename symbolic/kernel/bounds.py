"""The signs and bounds that atoms have by their nature. `axioms.py` tests each."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from symbolic.conditions import TRUE, in_range, nonnegative, nonzero, positive
from symbolic.kernel import forms, matrices
from symbolic.kernel.defined import conditions_of
from symbolic.kernel.sign import Sign, plus, sign_of, times
from symbolic.shapes import shape
from symbolic.terms import (
    INFINITY,
    ONE,
    PI,
    Num,
    Op,
    Operand,
    Sym,
    Term,
    as_integer,
    by_order,
    exp,
    log,
    op,
)
from symbolic.trees import calls, fresh_index, substitute

if TYPE_CHECKING:
    from symbolic.kernel.normal import Normalizer

_SMALL = 16  # the tangent at a longer argument only lengthens the search
SLACKS = {"positive slack": Sign.POSITIVE, "nonnegative slack": Sign.NONNEGATIVE}


def own_sign(n: Normalizer, atom: Term) -> Sign:
    def sign(term: Term) -> Sign:
        return n.signs.of(n.form(term))

    match atom:
        case Num() | Op("pi" | "e" | "euler_gamma" | "exp"):
            return Sign.POSITIVE
        case Sym():
            return SLACKS.get(atom.role, Sign.ANY)
        case Op("add"):
            return n.signs.of(forms.inside(atom))
        case Op("mul") | Op("asin" | "atan" | "erf" | "lambertw"):
            return sign(atom if atom.head == "mul" else atom.args[0])
        case Op("abs", (x,)):
            return times(sign(x), sign(x)) & Sign.NONNEGATIVE
        case Op("log", (x,)):
            return sign(x - 1)
        case Op("pow", (base, _)):
            return {Sign.NONNEGATIVE: Sign.NONNEGATIVE, Sign.NEGATIVE: Sign.NONZERO}.get(
                sign(base), Sign.ANY
            )
        case Op("Gamma", (x,)):
            return Sign.POSITIVE if sign(x) is Sign.POSITIVE else Sign.NONZERO
        case Op("polygamma" | "zeta_derivative" as head, (k, x)) if order := as_integer(k):
            if sign(x if head == "polygamma" else x - 1) is Sign.POSITIVE:
                return sign_of((-1) ** (order + (head == "polygamma")))
        case Op("sum", (body, Sym() as variable, low, high)) if variable in n.ranges:
            index = n.open_index(low, high, atom)
            each = n.signs.of(n.at(body, variable, index))
            return plus(each, each) | (Sign(0) if n.holds(op("ge", high, low)) else Sign.ZERO)
        case Op("sum" | "integral" as head, (body, Sym() as variable, low, high)):
            if low is not high and (high is INFINITY or n.holds(op("lt", low, high))):
                x = fresh_index(atom, *n.domain)
                within = in_range(x, low, high) if head == "sum" else (_between(low, x, high),)
                if n.assuming(within).holds(positive(substitute(body, {variable: x}))):
                    return Sign.POSITIVE
        case Op("det" | "trace" | "dot" | "index"):
            return matrices.sign_of_atom(n, atom)
    return Sign.ANY


def inequalities(atom: Term) -> Iterator[tuple[Term, Term]]:
    """Pairs of a premise and an inequality that then holds for the atom."""

    def above(bound: Operand, strict: bool = True) -> Term:
        return op("gt" if strict else "ge", atom, bound)

    def below(bound: Operand, strict: bool = True) -> Term:
        return op("lt" if strict else "le", atom, bound)

    match atom:
        case Op("exp", (x,)):
            yield from ((positive(x), above(1)), (positive(-x), below(1)))
            yield from ((nonnegative(x), above(1, False)), (nonnegative(-x), below(1, False)))
            yield from [(nonzero(x), above(1 + x))] if x.size < _SMALL else []
        case Op("log", (x,)) if x.free and x.size < _SMALL:
            yield nonzero(x - 1), op("and", above(1 - 1 / x), below(x - 1))
        case Op("abs", (x,)):
            yield from ((TRUE, above(x, False)), (TRUE, above(-x, False)))
        case Op("sin", (x,)):
            yield from ((TRUE, above(-1, False)), (TRUE, below(1, False)))
            yield from ((_between(0, x, PI), above(0)), (_between(-PI, x, 0), below(0)))
            yield _between(-PI / 2, x, PI / 2), op("and", above(-1), below(1))
        case Op("cos", (x,)):
            yield from ((TRUE, above(-1, False)), (TRUE, below(1, False)))
            yield _between(-PI / 2, x, PI / 2), above(0)
            yield _between(0, x * x, PI * PI), op("and", above(-1), below(1))
            yield _between(PI / 2, x, 3 * PI / 2), below(0)
            yield _between(-3 * PI / 2, x, -PI / 2), below(0)
        case Op("atan"):
            yield TRUE, op("and", above(-PI / 2), below(PI / 2))
        case Op("asin", (x,)):
            yield TRUE, op("and", above(-PI / 2, False), below(PI / 2, False))
            yield _between(-1, x, 1), op("and", above(-PI / 2), below(PI / 2))
        case Op("erf"):
            yield TRUE, op("and", above(-1), below(1))
        case Op("delta"):
            yield TRUE, op("and", above(0, False), below(1, False))
        case Op("lambertw", (z,)):
            yield from ((TRUE, above(-1, False)), (positive(z + exp(-1)), above(-1)))
        case Op("lambertw_lower", (z,)):
            yield from ((TRUE, below(-1, False)), (positive(z + exp(-1)), below(-1)))
        case Op("zeta", (s,)):
            yield positive(s - 1), above(1)
        case Op("polygamma", (k, x)) if k is ONE:
            yield positive(x), op("and", above(1 / x), below(1 / x + 1 / x**2))
        case Op("polygamma", (Num(0), x)):
            yield positive(x), op("and", above(log(x) - 1 / x), below(log(x)))
        case Op("multitrigamma", (d, a)):
            yield TRUE, above(d / a)
        case Op("besselk"):
            yield TRUE, above(0)
        case Op("besseli", (order, x)):
            yield (
                op("or", op("eq", order, 0), op("and", positive(x), positive(order + 1))),
                above(0),
            )
            yield op("and", positive(x), op("ge", order, 1)), below(op("besseli", order - 1, x))


def _between(low: Term | int, x: Term, high: Term | int) -> Term:
    return op("and", op("lt", low, x), op("lt", x, high))


def shares(n: Normalizer, total: Term, beside: Term) -> Iterator[Term]:
    """A sum of terms that are never negative is at least each, and at most a longer sum.

    The terms are those at the indices in `beside`, and the longer sum is over all entries.
    """
    match total:
        case Op("sum", (body, Sym() as variable, low, high)) if variable in n.ranges:
            for index in sorted((s for s in beside.free if s in n.ranges), key=by_order):
                if n.ranges[index] == (low, high) and n.holds(nonnegative(body)):
                    is_strict = n.holds(op("and", op("gt", high, low), positive(body)))
                    yield op(
                        "gt" if is_strict else "ge", total, substitute(body, {variable: index})
                    )
            entries = (entry for entry in calls(body, "index") if entry.args[1:] == (variable,))
            size = next((n.canonical(shape(entry.args[0])[0]) for entry in entries), None)
            if size is not None and (low, high) != (ONE, size):
                whole = op("sum", body, variable, ONE, size)
                signs = op("forall", nonnegative(body), variable, ONE, size)
                within = op("ge", low, 1), op("le", high, size)
                if all(map(n.holds, (*within, *conditions_of(whole), signs))):
                    yield op("le", total, whole)
