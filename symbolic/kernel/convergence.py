"""Whether a series converges, by the root test.

The size of each term is put as exp(A·k log k + B·k) times at most a power of k, which Stirling's
formula allows for gamma functions. The series converges if A < 0, or if A = 0 and B < 0.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from symbolic.conditions import in_range
from symbolic.errors import Unsupported
from symbolic.kernel import forms
from symbolic.kernel.defined import conditions_of, is_infinite
from symbolic.kernel.forms import Exponent, Monomial
from symbolic.terms import INFINITY, ONE, Num, Op, Sym, Term, exp, log, mul, op
from symbolic.trees import fresh_index, substitute

if TYPE_CHECKING:
    from symbolic.kernel.normal import Normalizer


def converges(n: Normalizer, series: Op) -> bool:
    """And its terms are all defined."""
    body, variable, low, high = series.args
    assert isinstance(variable, Sym)
    if high is not INFINITY or is_infinite(low):
        return False
    k = fresh_index(series, *n.domain, letters="k")
    body, onward = substitute(body, {variable: k}), n.assuming(in_range(k, low, high)[:2])
    return (
        all(map(n.holds, (*conditions_of(low), op("integer", low))))
        and all(map(onward.holds, conditions_of(body)))
        and all(_falls(onward, monomial, k) for monomial in onward.form(body))
    )


def _falls(n: Normalizer, monomial: Monomial, k: Sym) -> bool:
    growths = [_growth(n, atom, power, k) for atom, power in monomial if k in atom.free]
    factorials = sum(a for a, _ in growths)
    ratio = mul(*(ratio for _, ratio in growths))
    return factorials < 0 or (factorials == 0 and n.holds(op("lt", ratio**2, 1)))


def _growth(n: Normalizer, atom: Term, power: Exponent, k: Sym) -> tuple[Exponent, Term]:
    """A, and ±exp B, of the atom to that power."""
    match atom:
        case Op("exp", (x,)) if (slope := _slope(n, x, k)) is not None:
            return 0, exp(power * slope)
        case Op("pow", (base, x)) if k not in base.free and _slope(n, x, k) is ONE:
            return 0, op("abs", base) ** power
        case Op("Gamma", (x,)) if isinstance(a := _slope(n, x, k), Num) and a.value > 0:
            return power * a.value, exp(power * a * (log(a) - 1))
        case Op("exp", (x,)) if k not in (x := forms.to_term(n.form(x / log(k)))).free:
            return 0, ONE
    if _is_polynomial(atom, k) or (power > 0 and _is_tame(n, atom, k)):
        return 0, ONE
    raise Unsupported("the growth of a term is not known")


def _slope(n: Normalizer, x: Term, k: Sym) -> Term | None:
    """a, if x is ak + b."""
    by_power = forms.coefficients(n.form(x), k)
    a, b = (forms.to_term(by_power.pop(power, {})) for power in (1, 0))
    return None if by_power or k in a.free | b.free else a


def _is_polynomial(atom: Term, k: Sym) -> bool:
    """Where it isn't zero, its size then lies between two powers of k."""
    match atom:
        case Op("add"):
            pairs = (pair for monomial in forms.inside(atom) for pair in monomial)
            return all(a is k or k not in a.free for a, _ in pairs)
    return atom is k


def _is_tame(n: Normalizer, atom: Term, k: Sym) -> bool:
    """Whether it grows no faster than a power of k."""
    match atom:
        case Op("log", (Op("Gamma", (x,)),)) | Op("polygamma", (Num(), x)):
            return isinstance(a := _slope(n, x, k), Num) and a.value > 0
        case Op("log", (x,)):
            return _is_polynomial(x, k)
        case Op("sin" | "cos" | "atan" | "erf"):
            return True
    return False
