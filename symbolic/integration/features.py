"""A scalar as a combination of features: products of those atoms that hold some variables."""

from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import TypeAlias

from symbolic.kernel import Context
from symbolic.kernel.defined import is_infinite
from symbolic.kernel.entries import contraction, entry
from symbolic.terms import ZERO, Op, Sym, Term, add, is_op, mul, power
from symbolic.trees import fresh_index, substitute

Feature: TypeAlias = tuple[tuple[Term, Fraction], ...]
"""Atoms with their exponents. The empty feature is the constant 1."""

Combination: TypeAlias = dict[Feature, Term]


def separated(term: Term, variables: Collection[Sym], kernel: Context) -> Combination:
    """Each feature of the normal form, with its coefficient, which is free of the variables."""
    groups: dict[Feature, list[Term]] = {}
    for number, powers in kernel.monomials(term):
        feature = tuple(pair for pair in powers.items() if not pair[0].free.isdisjoint(variables))
        outside = written(pair for pair in powers.items() if pair not in feature)
        groups.setdefault(feature, []).append(mul(number, outside))
    totals = {feature: add(*terms) for feature, terms in groups.items()}
    return {f: c for f, c in totals.items() if len(groups[f]) == 1 or not kernel.is_zero(c)}


def written(feature: Iterable[tuple[Term, Fraction]]) -> Term:
    return mul(*(power(atom, exponent) for atom, exponent in feature))


def combined(combination: Combination) -> Term:
    return add(*(coefficient * written(feature) for feature, coefficient in combination.items()))


def eliminated(
    target: Combination, row: Combination, kernel: Context
) -> tuple[Term, Combination] | None:
    """c and the rest, where target = c·row + rest and the rest lacks a feature of the row."""
    pivots = [feature for feature in row if feature and kernel.sign(row[feature])]
    pivot = max(
        pivots, key=lambda f: (written(f).size, sum(e for _, e in f), written(f).order), default=()
    )
    if not pivot or pivot not in target:
        return None
    factor = target[pivot] / row[pivot]
    rest = {f: target.get(f, ZERO) - factor * row.get(f, ZERO) for f in target | row}
    return factor, {f: c for f, c in rest.items() if f not in row or not kernel.is_zero(c)}


def new_index(*beside: Term) -> Sym:
    """Named apart from the i, j, k that the kernel gives to bound indices."""
    return fresh_index(*beside, letters=())


def _as_sum(atom: Term, variables: Collection[Sym]) -> Op | None:
    """A dot product, a trace or an entry of a product of matrices, as a sum over one index."""
    match atom:
        case Op("dot" | "trace"):
            opened = contraction(atom)
        case Op("index", (Op("matmul") as product, *indices)):
            opened = entry(product, *indices)
        case _:
            opened = atom
    if not isinstance(opened, Op) or opened.head != "sum":
        return None
    is_fixed = all(limit.free.isdisjoint(variables) for limit in opened.args[2:])
    return opened if is_fixed and not any(map(is_infinite, opened.args[2:])) else None


def opened(
    feature: Feature, variables: Collection[Sym], kernel: Context
) -> tuple[Term, Sym, Term, Term] | None:
    """The feature as a sum (body, index, low, high), if it has a sum as a factor."""
    for atom, exponent in feature:
        if exponent > 0 and exponent.denominator == 1 and (found := _as_sum(atom, variables)):
            body, variable, low, high = found.args
            assert isinstance(variable, Sym)
            index = new_index(written(feature), *kernel.domain)
            rest = written((a, e - (a is atom)) for a, e in feature)
            return rest * substitute(body, {variable: index}), index, low, high
    return None


def is_affine(term: Term, variables: Collection[Sym]) -> bool:
    """As it is written."""
    if not isinstance(term, Op) or term.free.isdisjoint(variables):
        return True
    holding = [part for part in term.args if not part.free.isdisjoint(variables)]
    if term.head in ("mul", "dot", "matmul", "outer"):
        fits = len(holding) == 1
    elif term.head in ("div", "index", "sum", "each"):
        fits = holding == [term.args[0]] and not is_op(term.args[-1], "infinity")
    else:
        fits = term.head in ("add", "list", "trace", "transpose", "diag")
    return fits and all(is_affine(part, variables) for part in holding)
