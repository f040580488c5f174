"""The order of the factors of a product, and what goes above, below and after a fraction bar."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, TypeAlias

from symbolic.errors import Singular
from symbolic.kernel import forms
from symbolic.kernel.forms import Exponent
from symbolic.notation import members
from symbolic.shapes import shape
from symbolic.terms import HALF, ZERO, E, Num, Op, Sym, Term, is_op, mul, op, parts
from symbolic.textbook import features as f
from symbolic.textbook.measure import SYMBOL, cost
from symbolic.textbook.summands import negated, reading_order
from symbolic.trees import heads

Factors: TypeAlias = list[tuple[Term, Exponent]]
Terms: TypeAlias = tuple[Term, ...]

_MAX_POWER = 1000
_OPERATORS = f.PSI | f.LOGS | f.ARCS | {"integral", "trace"}
_TRAILING = _OPERATORS | {"sum", "dot"}
_PAIRED = frozenset({"besseli", "besselk", "zeta", "zeta_derivative"})
_PLACES = (
    {"number"},
    {"pi"},
    {"e", "choose"},
    {"letter"},
    {"pow"},
    {"add"},
    {"sqrt"},
    {"exp"},
    {"call", "euler_gamma"},
    {"sin", "cos", "tan", "cot", "bracket of operators", *f.HYPERBOLIC, *f.ARCS},
    {"dot", "trace", "differential"},
    f.LOGS,
    {"sum", "product", "integral"},
    {"tensor"},
)
_PLACE = {kind: place for place, kinds in enumerate(_PLACES) for kind in kinds}


@lru_cache(maxsize=1 << 14)
def factors_of(term: Term) -> tuple[Exponent, Factors]:
    """A product, quotient or whole power, taken apart."""
    match term:
        case Num():
            return term.plain, []
        case Op("mul", inner):
            return product_of([(factor, 1) for factor in inner])
        case Op("div", (top, bottom)) if bottom is not ZERO:
            return product_of([(top, 1), (bottom, -1)])
        case Op("pow", (base, Num(value))) if value.denominator == 1 and abs(value) <= _MAX_POWER:
            return product_of([(base, int(value))])
        case Op("sqrt", (Num(value) as number,)) if value > 0:
            return 1, [(number, HALF.value)]
    return 1, [(term, 1)]


def product_of(factors: Factors, coefficient: Exponent = 1) -> tuple[Exponent, Factors]:
    """With like bases joined, and numbers multiplied out."""
    powers: dict[Term, Exponent] = {}
    for factor, k in factors:
        number, inner = factors_of(factor) if k.denominator == 1 else (1, [(factor, 1)])
        if number != 1:
            coefficient *= number if k == 1 else _number_power(number, int(k))
        for base, exponent in inner:
            power = k if exponent == 1 else exponent * k
            powers[base] = powers[base] + power if base in powers else power
    for base in [base for base in powers if type(base) is Num]:
        if powers[base].denominator == 1:
            coefficient *= _number_power(base.value, int(powers.pop(base)))
        elif powers[base] == HALF.value and base.value and not coefficient.denominator % base.value:
            coefficient, powers[base] = coefficient * base.value, -HALF.value  # √2/2 as 1/√2
    return coefficient, [pair for pair in powers.items() if pair[1]]


def _number_power(number: Exponent, power: int) -> Exponent:
    if not number and power < 0:
        raise Singular("division by zero")
    return forms.exponent(forms.rational_power(forms.rational(number), power))


def like_terms_added(summands: Iterable[Term]) -> Iterator[Term]:
    alike: dict[frozenset[tuple[Term, Exponent]], list[Term]] = {}
    for summand in (part for whole in summands for part in parts(whole, "add")):
        alike.setdefault(frozenset(factors_of(summand)[1]), []).append(summand)
    for terms in alike.values():
        number = sum(factors_of(term)[0] for term in terms)
        yield multiplied(number, factors_of(terms[0])[1]) if terms[1:] else terms[0]


def multiplied(coefficient: Exponent, factors: Factors) -> Term:
    """One fraction, followed by the logarithms, sums and matrices that it multiplies."""
    if not coefficient or not factors:
        return Num(coefficient)
    if len(factors) == 1 and factors[0][1] == 1 and abs(coefficient) == 1:
        return factors[0][0] if coefficient > 0 else negated(factors[0][0])
    above, below, after = _placed(*factors)
    top, bottom = abs(coefficient.numerator), coefficient.denominator
    if not below:
        if bottom == 1 or not above or (after and sum(map(cost, above)) > 4 * SYMBOL):
            return mul(coefficient, *above, *after)
    elif len(after) == 1 and _fits_above(after[0]) and not (above and _are_plain(below)):
        above, after = above + after, ()
    before: Terms = ()
    if below and not after and top == 1 and _is_relative_change(above, below):
        before, above = above[:1], above[1:]  # α (β₂ − β₁)/β₁ then needs no bracket
    fraction = op("div", mul(top, *above), mul(bottom, *below))
    return mul(1 if coefficient > 0 else -1, *before, fraction, *after)


@lru_cache(maxsize=1 << 12)
def _placed(*factors: tuple[Term, Exponent]) -> tuple[Terms, Terms, Terms]:
    """In order: those above the bar, those below it, and those that come after the fraction."""
    places: tuple[list[Term], ...] = [], [], []
    for base, exponent in sorted(_with_ratio(list(factors)), key=_order):
        raised = _raised(base, max(exponent, -exponent))
        places[1 if exponent < 0 else 2 * _trails(raised)].append(raised)
    return tuple(places[0]), tuple(places[1]), tuple(places[2])


def _are_plain(factors: Terms) -> bool:
    return not any(heads(factor) & _TRAILING for factor in factors)


def _is_relative_change(above: Terms, below: Terms) -> bool:
    """A letter times the difference of two members, over letters."""
    match above:
        case [letter, Op("add") as change] if f.is_letter(letter) and len(members(change)) > 1:
            return "add" not in heads(mul(*below))
    return False


def _with_ratio(factors: Factors) -> Factors:
    """I₁(κ)/I₀(κ) and ζ′(s)/ζ(s) are read as one function."""
    calls = [(base, k) for base, k in factors if isinstance(base, Op) and base.head in _PAIRED]
    match calls and sorted(calls, key=lambda pair: -pair[1]):
        case [(top, k), (bottom, minus)] if k == -minus and top.args[-1] is bottom.args[-1]:
            rest = [pair for pair in factors if pair not in calls]
            if all(exponent > 0 for _, exponent in rest):
                return [*rest, (op("div", top, bottom), k)]
    return factors


def _raised(base: Term, exponent: Exponent) -> Term:
    if exponent == 1:
        return base
    if base is E:
        return op("exp", exponent)
    return op("sqrt", base) if exponent == HALF.value else op("pow", base, exponent)


@lru_cache(maxsize=1 << 14)
def _trails(factor: Term) -> bool:
    base = f.base_of(factor)
    if shape(base):
        return True
    if is_op(base, "add"):
        return f.is_tall(base) or bool(heads(base) & _OPERATORS)
    return is_op(base, "div", *_TRAILING) or f.is_differential(base)


def _fits_above(factor: Term) -> bool:
    if shape(factor):
        return all(isinstance(x, Sym) and len(x.shape) == 1 for x in parts(factor, "outer"))
    compares = is_op(factor, "log") and len(members(factor)) > 1
    is_endless = bool(heads(factor) & {"integral", "infinity"})
    return not (compares or is_endless or f.is_tall(factor)) and cost(factor) < 10 * SYMBOL


@lru_cache(maxsize=1 << 14)
def _order(pair: tuple[Term, Exponent]) -> tuple[Any, ...]:
    place = _PLACE.get(_kind(*pair), _PLACE["call"])
    return place, pair[0].size * (place > _PLACE["letter"]), *reading_order(pair[0])


def _kind(base: Term, exponent: Exponent) -> str:
    if shape(base):
        return "tensor"
    if f.is_differential(base) and not is_op(base, "sum", "dot", "trace"):
        return "differential"
    if (exponent.denominator == 2 and exponent.numerator in (1, -1)) or is_op(base, "sqrt"):
        return "sqrt" if base.free else "number"
    if f.is_letter(base) or not isinstance(base, Op):
        return "letter" if base.free else "number"
    return "bracket of operators" if base.head == "add" and heads(base) & _OPERATORS else base.head
