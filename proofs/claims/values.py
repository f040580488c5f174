"""The values that `at` gives: in any coordinates, of any member, and with the sizes that follow."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, TypeAlias

from families import keywords, roles
from families.model import Model, assigned
from families.spelling import plain
from proofs.claims.atlas import STEP, Kind, Label, atlas_of, label_of, unlabelled
from proofs.claims.binding import has_quantity
from proofs.names import ClaimScope
from symbolic.errors import InputError
from symbolic.kernel import context
from symbolic.kernel.explicit import folded
from symbolic.reading import read, spelling
from symbolic.reading.algebra import described
from symbolic.shapes import shape, spread
from symbolic.terms import ZERO, Num, Op, Sym, Term, as_integer, is_op, op, parts
from symbolic.trees import free_symbols, substitute, subterms

Given: TypeAlias = Any
"""A text, a number, a term, or a sequence of these."""


def given_term(name: str, value: Given, scope: ClaimScope) -> Term:
    """A float means the decimal that it prints as."""
    match value:
        case Term():
            return value
        case str():
            return read(value, scope)
        case Rational() if not isinstance(value, bool):
            return Num(Fraction(int(value.numerator), int(value.denominator)))
        case Real() | Decimal() if not isinstance(value, bool) and math.isfinite(value):
            return Num(Fraction(str(value)))
        case _ if hasattr(value, "tolist"):
            return given_term(name, value.tolist(), scope)
        case list() | tuple() | range() if value:
            return op("list", *(given_term(name, item, scope) for item in value))
    raise InputError(f"the value of {name} must be a formula, a finite number or a list of them")


@dataclass(frozen=True)
class Pins:
    """Symbols with their values, sizes among them. `kinds` are the coordinates that they are in."""

    values: Mapping[Sym, Term] = field(default_factory=dict)
    kinds: Mapping[Label, Kind] = field(default_factory=dict)
    unused: tuple[str, ...] = ()

    def refuse_unused(self) -> None:
        """A value for a name that isn't there is most likely misspelt."""
        if self.unused:
            raise InputError(f"a value is given for `{self.unused[0]}`, which doesn't occur here")


def pins_for(
    model: Model | None,
    scope: ClaimScope,
    given: Iterable[tuple[str | Term, Term]],
    text: Term,
    labels: Iterable[Label],
) -> Pins:
    """Those that bear on a text, which has these members."""
    labels = list(labels)
    values: dict[Sym, Term] = {}
    entries: dict[Sym, dict[int | None, Term]] = {}
    names: dict[Sym, str] = {}
    for name, value in given:
        target = _target(scope, name, value) if isinstance(name, str) else name
        if isinstance(target, Op) and target.head == "index" and is_op(target.args[0], "list"):
            target = context().simplify(target)
        match target:
            case Op("index", (Sym() as vector, place)) if not shape(value):
                entries.setdefault(vector, {})[as_integer(place)] = value
            case Sym() | Op("list") if all(isinstance(p, Sym) for p in parts(target, "list")):
                own = _by_keyword(model, target, value, text) or _blocks(str(name), target, value)
                values |= own
                names |= dict.fromkeys(own, str(name))
            case _:
                raise InputError(f"a value is given to a symbol, and `{name}` is none")
    values |= {vector: _assembled(vector, own) for vector, own in entries.items()}
    values = dict(_for_members(model, values, labels, text))
    reached = set(op("list", text, *values.values()).free) | set(model.constants if model else ())
    kept = {s: v for s, v in values.items() if s in reached or _label(model, s) in labels}
    unused = tuple(dict.fromkeys(names[s] for s in values if s not in kept and s in names))
    pairs = [(symbol, value) for symbol, value in kept.items() if symbol.shape]
    sizes = _sizes([*pairs, *_arguments(model, text)], kept)
    return Pins(kept | sizes, _kinds(model, kept), unused)


def probability_named(scope: ClaimScope, name: str) -> Sym | None:
    """p, q and p₂ may name the probability of a member, whatever its own letter is."""
    stem, _, label = name.strip().partition("_")
    chance = scope.family.probability if scope.family else None
    if chance is None or stem not in ("p", "q") or not scope.is_free(stem):
        return None
    return chance.but(member=2 if stem == "q" else scope.member(label) if label else 0)


def _target(scope: ClaimScope, name: str, value: Term) -> Term:
    """The value's shape tells a member's θ₁ from a component."""
    if chance := probability_named(scope, name):
        return chance
    target = read(name, scope.but(several=True) if shape(value) else scope)
    is_entry = shape(target) and not shape(value) and not (value is ZERO and scope.several)
    return read(name, scope.but(several=False)) if is_entry else target


def _blocks(name: str, target: Term, value: Term) -> dict[Sym, Term]:
    if value is ZERO and isinstance(target, Sym) and len(target.shape) == 1:
        return {target: spread(ZERO, target)}
    fits = not is_op(target, "list") or shape(value)[:1] == shape(target)[:1]
    found = assigned(target, value) if fits else {}
    if not fits or any(len(s.shape) != len(shape(v)) for s, v in found.items()):
        raise InputError(f"{name} is {described(target)}, but its value is {described(value)}")
    return found


def _by_keyword(model: Model | None, name: Term, value: Term, text: Term) -> dict[Sym, Term]:
    """`sd_1=2` and `variance_1=4` give σ₁, unless the text has a symbol of that name."""
    if not (model and model.ordinary and isinstance(name, Sym)) or name in text.free:
        return {}
    atlas, slots = atlas_of(model), keywords.slots(model.general or model)
    keyword, _, number = spelling(name).partition("_")
    if atlas.kind_of(name) or (slot := slots.get(keyword)) is None or not f"0{number}".isdigit():
        return {}
    own, label = dict(model.ordinary.keywords), Label(int(f"0{number}"))
    target = own.get(keyword) or model.values.get(slot.symbol, slot.symbol)
    if keyword not in own and slot.natural is not None:
        target, value = model.theta, substitute(slot.natural, {slot.symbol: value})
    elif keyword not in own and slot.by is not None:
        target, value = own.get(slot.replaces, ZERO), substitute(slot.by, {slot.symbol: value})
    if not all(
        p in model.constants or (isinstance(p, Sym) and atlas.kind_of(p))
        for p in parts(target, "list")
    ):
        return {}
    return _blocks(str(name), atlas.labelled(target, label, frozenset(atlas.fixed)), value)


def _assembled(vector: Sym, entries: dict[int | None, Term]) -> Term:
    length = as_integer(vector.shape[0]) or len(entries)
    if set(entries) != set(range(1, length + 1)):
        raise InputError(f"give all the entries of {plain(vector)}, or none")
    return op("list", *(entries[place] for place in range(1, length + 1)))


def _label(model: Model | None, symbol: Sym) -> Label | None:
    """Of a coordinate, or of a member's own value for a known parameter, as n₁ is."""
    if model is None or symbol.mark == STEP:
        return None
    atlas = atlas_of(model)
    is_own = symbol.member and unlabelled(symbol) in atlas.fixed
    return label_of(symbol) if is_own or atlas.kind_of(symbol) else None


def _for_members(
    model: Model | None, values: dict[Sym, Term], labels: list[Label], text: Term
) -> Iterator[tuple[Sym, Term]]:
    """In a text with members alone, a bare σ = 1 speaks of each that has no value of its own."""
    indexed = {unlabelled(s) for s in (*values, *text.free) if s.member and _label(model, s)}
    for symbol, value in values.items():
        is_bare = _label(model, symbol) == Label() or symbol in indexed - text.free
        if is_bare and labels and Label() not in labels:
            own = (symbol.but(member=label.number, mark=label.mark) for label in labels)
            yield from ((each, value) for each in own if each not in values)
        else:
            yield symbol, value


def _kinds(model: Model | None, values: Iterable[Sym]) -> dict[Label, Kind]:
    first: dict[Label, Sym] = {}
    kinds: dict[Label, Kind] = {}
    for symbol in values:
        if model and (label := _label(model, symbol)) and (kind := atlas_of(model).kind_of(symbol)):
            if kinds.setdefault(label, kind) != kind:
                raise InputError(
                    f"{plain(first[label])} and {plain(symbol)} both fix the same member: "
                    "give it in one system of coordinates"
                )
            first[label] = symbol
    return kinds


def _arguments(model: Model | None, text: Term) -> Iterator[tuple[Sym, Term]]:
    """θ's blocks and the sample, each with what stands for it in a call such as F((2, 1, 0))."""
    if model is None or not atlas_of(model).sizes or not has_quantity(text):
        return
    for part in subterms(text):
        match part:
            case Op("apply", (Sym(role=roles.STATISTIC.role | roles.CARRIER.role), _, point)):
                whole, points = model.sample, [point]
            case Op("density", (Sym() | Op("member_at"), point)):
                whole, points = model.sample, [point]
            case Op("apply", (_, _, *points)) | Op("bregman", (_, *points)):
                whole = model.theta
            case Op("member_at", (*points,)):
                whole = model.theta
            case _:
                continue
        for point in points if whole is not None else ():
            assert whole is not None
            yield from (pair for pair in assigned(whole, point).items() if pair[0].shape)


def _sizes(pairs: list[tuple[Sym, Term]], known: Mapping[Sym, Term]) -> dict[Sym, Term]:
    found = {symbol: value for symbol, value in known.items() if not symbol.shape}
    stated = set(found)
    for symbol, value in pairs:
        for wanted, actual in zip(symbol.shape, shape(value), strict=False):
            wanted, actual = (folded(substitute(size, found)) for size in (wanted, actual))
            if actual.free:
                continue
            if wanted.free:
                size = free_symbols(wanted)[0]
                found[size] = context().simplify(actual - substitute(wanted, {size: ZERO}))
            elif wanted is not actual:
                raise InputError(
                    f"{plain(unlabelled(symbol))} has length {plain(wanted)} here, but a value of "
                    f"length {plain(actual)} is given"
                )
    return {size: value for size, value in found.items() if size not in stated}
