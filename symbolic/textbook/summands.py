"""The order and the signs of the terms of a sum."""

from collections.abc import Iterable
from enum import IntEnum, auto
from functools import lru_cache
from typing import Any

from symbolic.notation import members
from symbolic.shapes import shape
from symbolic.terms import (
    MINUS_ONE,
    ONE,
    ZERO,
    Num,
    Op,
    Sym,
    Term,
    as_integer,
    is_op,
    mul,
    op,
    parts,
)
from symbolic.textbook import features as f
from symbolic.textbook.features import is_letter, is_negative
from symbolic.trees import calls, heads, rewrite, sizes_of


class _Kind(IntEnum):
    """In the order in which they stand."""

    UNIT = auto()
    PSI = auto()
    LOG_GAMMA = auto()
    LOG = auto()
    LOG_OF_CONSTANTS = auto()
    MATRIX = auto()
    VECTORS = auto()
    ALGEBRAIC = auto()
    CONSTANT = auto()
    NUMBER = auto()
    LOG_DETERMINANT = auto()
    NOT_CLOSED = auto()


@lru_cache(maxsize=1 << 14)
def negated(term: Term) -> Term:
    return summed(map(negated, parts(term, "add"))) if is_op(term, "add") else mul(MINUS_ONE, term)


def unsigned(term: Term) -> Term:
    return negated(term) if is_negative(term) else term


def summed(summands: Iterable[Term]) -> Term:
    """In the order of their kinds, and led by a positive one where there is any."""
    terms = [part for summand in summands for part in parts(summand, "add") if part is not ZERO]
    if len(terms) < 2:
        return terms[0] if terms else ZERO
    return _arranged(*sorted(terms, key=_order))


@lru_cache(maxsize=1 << 12)
def _arranged(*summands: Term) -> Term:
    terms = list(summands)
    if any("log" in heads(term) for term in terms):
        terms = _ratios_alike(terms)
    if terms[0] is ONE and not _follow_one(terms[1:]):
        terms.insert(sum(_kind(term) <= _Kind.NUMBER for term in terms) - 1, terms.pop(0))
    if len(terms) > 2 and isinstance(terms[-1], Num) and not any(map(_is_transcendental, terms)):
        terms.sort(key=_has_root)  # η − 1 + √(…), as in the quadratic formula
    if len(terms) == 2 and is_op(terms[0], "sum") and isinstance(terms[1], Num):
        terms.reverse()  # after a Σ, a number could be read as part of it
    if all(is_letter(unsigned(term)) and members(term) for term in terms):  # α₂ − α₁ + β₂ − β₁
        terms.sort(key=lambda term: (sorted(s.name for s in term.free), is_negative(term)))
    may_lead = [not is_negative(term) and _kind(term) is not _Kind.NOT_CLOSED for term in terms]
    lead = may_lead.index(True) if any(may_lead) else 0
    return Op("add", (terms.pop(lead), *terms))


@lru_cache(maxsize=1 << 14)
def _order(term: Term) -> tuple[Any, ...]:
    """By kind, then by rising degree, then by letter."""
    factors = _spelt_out(term)
    degree = sum(2 if is_letter(x) else 2 * x.size + 2 for x in factors) + is_op(
        unsigned(term), "div"
    )
    letters = [reading_order(factor)[0] for factor in factors if is_letter(factor)]
    return _kind(term), degree, letters, *reading_order(unsigned(term))


def _spelt_out(term: Term) -> list[Term]:
    """The factors but for numbers, with x² as x x."""
    match term:
        case Op("mul" | "div", inner):
            return [factor for part in inner for factor in _spelt_out(part)]
        case Op("pow", (base, exponent)) if is_letter(base) and (count := as_integer(exponent)):
            return [base] * min(count, 99)
    return [] if isinstance(term, Num) else [term]


@lru_cache(maxsize=1 << 14)
def _kind(term: Term) -> _Kind:
    inside = heads(term)
    if shape(term):
        return _Kind.VECTORS if "outer" in inside else _Kind.MATRIX
    if not term.free:
        return _Kind.UNIT if term is ONE else _Kind.CONSTANT if inside else _Kind.NUMBER
    is_over_counts = "sum" in inside and inside & {"choose", "factorial"}
    if is_over_counts or inside & {"integral", "infinity", "expectation"}:
        return _Kind.NOT_CLOSED
    if {"det", "log"} <= inside:
        return _Kind.LOG_DETERMINANT
    if inside & f.PSI:
        return _Kind.PSI
    if inside & f.LOGS and inside & (f.GAMMAS | f.LOGS - {"log"}):
        return _Kind.LOG_GAMMA
    if inside & (f.LOGS | f.ARCS):
        return _Kind.LOG if f.coordinates(term) or members(term) else _Kind.LOG_OF_CONSTANTS
    if "trace" in inside:
        return _Kind.MATRIX
    return _Kind.VECTORS if "dot" in inside else _Kind.ALGEBRAIC


def reading_order(term: Term) -> tuple[Any, ...]:
    """Constants and Latin letters first and the sample last; then by member and component."""
    return _places(term.free), term.order


@lru_cache(maxsize=1 << 12)
def _places(symbols: frozenset[Sym]) -> list[tuple[Any, ...]]:
    letters = (s for s in symbols - sizes_of(symbols) if not s.role.startswith("index"))
    return sorted(
        [(s.mark, s.role == "x", bool(s.role), len(s.name) > 1, s.order) for s in letters]
    )


def _is_transcendental(term: Term) -> bool:
    return _kind(term) not in (_Kind.ALGEBRAIC, _Kind.NUMBER, _Kind.UNIT)


def _has_root(term: Term) -> bool:
    root = f.last_factor(term)
    return is_op(root, "sqrt") and "add" in heads(root)


def _follow_one(terms: list[Term]) -> bool:
    """1 + η, 1 + eˣ and 1 + log x; but d + 1, and a longer sum with logarithms ends in its 1."""
    if any("log" in heads(term) for term in terms):
        return len(terms) == 1
    return any(f.coordinates(term) or heads(term) - {"mul", "index"} for term in terms)


def one_last(term: Term) -> Term:
    """θ + 1, as in the argument of Γ, rather than 1 + θ; but 1 + 1/k."""
    match term:
        case Op("div", (top, bottom)):
            return op("div", one_last(top), bottom)
        case Op("add", (first, second, *rest)) if first is ONE and not is_negative(second):
            return term if parts(second, "div")[0] is ONE else op("add", second, *rest, ONE)
    return term


def spelt_alike(term: Term) -> Term:
    """Where θ + 1 or θ − 1 stands once, 1 + θ doesn't stand beside it, for any member or entry."""

    def likeness(total: Op) -> object:
        return heads(total) - {"index"}, {symbol.but(member=0) for symbol in f.coordinates(total)}

    sums = calls(term, "add")
    lowered = [x for x in sums if x.args[1:] == (MINUS_ONE,) and is_letter(x.args[0])]
    late = [likeness(total) for total in sums if total.args[-1] is ONE or total in lowered]
    early = {total for total in sums if total.args[0] is ONE and likeness(total) in late}
    return rewrite(term, lambda node: one_last(node) if node in early else node) if early else term


def _ratios_alike(terms: list[Term]) -> list[Term]:
    """Ratios of two members all run one way: as in x log(x/y), or so that the first is positive."""
    ratios = {term: ratio for term in terms if (ratio := _ratio(term)) and f.is_comparison(ratio)}
    upright = {term: members(r.args[0]) < members(r.args[1]) for term, r in ratios.items()}
    way = terms[0] not in upright or upright[terms[0]] != is_negative(terms[0])
    for term, is_upright in upright.items():
        if weights := set(parts(term, "mul")).intersection(ratios[term].args):
            way = is_upright == (ratios[term].args[0] in weights)
            break

    def alike(term: Term) -> Term:
        if _kind(term) is _Kind.LOG_DETERMINANT:
            return with_plus(term)
        return term if upright.get(term, way) == way else _turned(term)

    return list(map(alike, terms))


def _ratio(term: Term) -> Op | None:
    match f.last_factor(term):
        case Op("log", (Op("div", (top, bottom)) as ratio,)) if top.free and bottom.free:
            return ratio
        case Op("sum", (body, *_)):
            return _ratio(body)
    return None


def with_plus(term: Term) -> Term:
    return _turned(term) if is_negative(term) and _ratio(term) else term


def _turned(term: Term) -> Term:
    """−c log(a/b) as c log(b/a), under a Σ too."""
    *front, last = parts(term, "mul")
    assert isinstance(last, Op)
    inner, *limits = last.args
    inner = negated(_turned(inner)) if limits else Op("div", parts(inner, "div")[::-1])
    return mul(-1, *front, op(last.head, inner, *limits))
