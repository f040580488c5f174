"""Logarithms gathered into products and ratios."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from flint import fmpq

from symbolic.kernel import forms
from symbolic.kernel.forms import Form, Monomial
from symbolic.notation import anonymous
from symbolic.terms import ONE, ZERO, E, Num, Op, Term, is_op, op
from symbolic.textbook.features import is_comparison, is_negative, kind_in_logarithm
from symbolic.textbook.linear import linear_terms
from symbolic.textbook.measure import best
from symbolic.textbook.summands import negated, summed, with_plus

if TYPE_CHECKING:
    from symbolic.textbook.writer import Writer

Logs = dict[Term, fmpq]
"""The argument of each logarithm, and its coefficient."""

_MAX_GATHERED = 8
_MAX_EXPONENT = 6


def argument(monomial: Monomial) -> Term | None:
    match list(monomial):
        case [(Op("log", (inner,)), 1)]:
            return inner
        case [(Op("logmultigamma", inner), 1)]:
            return Op("multigamma", inner)
    return None


def of(written: Term) -> Term:
    """The logarithm, under its own name where it has one."""
    match written:
        case Op("multigamma", inner):
            return Op("logmultigamma", inner)
    return op("log", written)


def gathered(w: Writer, weight: Form, functions: Form) -> Term:
    """The weight times a combination of logarithms: all in one, in groups, or each alone."""
    logs = {a: c for key, c in forms.ordered(functions) if (a := argument(key))}
    groupings: list[list[Logs]] = []
    kind = kind_in_logarithm
    is_comparing = len(set(map(anonymous, logs))) == 1 and not sum(logs.values(), fmpq(0))
    is_loose_pair = len(logs) == 2 and not is_comparing
    for key in (lambda _: 0, kind, lambda a: (kind(a), abs(logs[a])), _letters, lambda a: a):
        groups: dict[object, Logs] = {}
        for inner, c in logs.items():
            groups.setdefault(key(inner), {})[inner] = c
        found = list(groups.values())
        is_worth_trying = len(found) < len(logs) or is_loose_pair or not groupings
        if is_worth_trying and found not in groupings and max(map(len, found)) <= _MAX_GATHERED:
            groupings.append(found)
    return best(summed(_one(w, weight, group) for group in found) for found in groupings)


def _letters(inner: Term) -> object:
    """The same for two members' versions of one expression."""
    return frozenset((symbol.name, symbol.component) for symbol in inner.free)


def _one(w: Writer, weight: Form, logs: Logs) -> Term:
    found = []
    sizes = {abs(c) for c in logs.values()} | {fmpq(1) for inner in logs if isinstance(inner, Num)}
    for size in sorted(sizes):
        if any((c / size).q > 2 or abs(c / size) > _MAX_EXPONENT for c in logs.values()):
            continue
        for sign in _sides(weight, logs):
            powers = {a: forms.exponent(sign * c / size) for a, c in logs.items()}
            if (inner := w.product(fmpq(1), powers)) is ONE:
                return ZERO
            outside = forms.scale(weight, sign * size)
            found.append(with_plus(w.times(outside, {}, of(inner))))
            if (x := _artanh_argument(inner)) is not None:
                found.append(w.times(forms.scale(outside, 2), {}, op("atanh", x)))
            elif len(weight) == 1 and is_comparison(inner):
                break  # the other side would be turned into this one
    return best(found or [summed(_one(w, weight, {a: c}) for a, c in logs.items())])


def _sides(weight: Form, logs: Logs) -> list[int]:
    """The signs to try outside. The argument is no bare reciprocal, nor c/x after a minus."""
    signs = {1 if c > 0 else -1 for c in logs.values()}
    varying = {1 if c > 0 else -1 for inner, c in logs.items() if inner.free}
    if len(varying) == 1 and all(c * min(varying) > 0 for c in weight.values()):
        return list(varying)
    return sorted(signs, reverse=True)


def _artanh_argument(ratio: Term) -> Term | None:
    match ratio:
        case Op("div", (Op("add", (Num(1), x)), Op("add", (Num(1), minus)))):
            return x if minus is negated(x) and not is_negative(x) else None
    return None


def of_shares(w: Writer, form: Form) -> Iterator[Term]:
    """Σ aᵢ log aᵢ − s log s, where the aᵢ add up to s, as Σ aᵢ log(aᵢ/s)."""
    weights: dict[Term, Form] = {}
    rest = dict(form)
    for weight, atom, c in linear_terms(form, "log") if len(form) > 3 else ():
        weights.setdefault(atom.args[0], {})[weight] = c
        rest.pop(weight | {(atom, 1)}, None)
    if not 3 <= len(weights) <= _MAX_GATHERED or forms.total(weights.values()):
        return
    sizes = {inner: w.n.form(inner) for inner in weights}
    for whole, size in sizes.items():
        shares, total = [a for a in weights if a is not whole], forms.scale(weights[whole], -1)
        if forms.total(map(sizes.__getitem__, shares)) == size and all(
            forms.multiply(weights[a], size) == forms.multiply(total, sizes[a]) for a in shares
        ):
            logs = {a: of(w.product(fmpq(1), {a: 1, whole: -1})) for a in shares}
            yield summed([*(w.times(weights[a], {}, logs[a]) for a in shares), w.form(rest)])


def absorbing(w: Writer, form: Form) -> Iterator[Term]:
    """A term taken into a logarithm: 1 as e beside π, and u as eᵘ beside exponentials."""
    moved: dict[Monomial, Monomial] = {}
    for weight, atom, c in linear_terms(form, "log") if w.may_search(form) else ():
        for outside, inside in _absorbable(atom.args[0]):
            [key] = forms.multiply({weight: c}, outside)
            logged = weight | {(op("log", inside), 1)}
            if key in form and logged not in form and (inside is not E or form[key] == c):
                moved.setdefault(key, logged)
    if moved:
        yield w.form({moved.get(monomial, monomial): c for monomial, c in form.items()})


def _absorbable(inner: Term) -> Iterator[tuple[Form, Term]]:
    if is_op(inner, "pi"):
        yield forms.constant(1), E
    elif is_op(inner, "add") and len(forms.inside(inner)) <= 5:
        for atom in forms.atoms(forms.inside(inner)):
            if isinstance(atom, Op) and atom.head == "exp" and not isinstance(atom.args[0], Op):
                yield forms.single(atom.args[0]), atom
