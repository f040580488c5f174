"""Symbols get their shapes from the slots of the laws in which they stand."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, TypeVar

from families.roles import CONJUGATE, ETA, LOG_NORMALIZER, THETA
from proofs.names.functions import function_named
from proofs.names.laws import LawCall, law_call, may_be_law
from symbolic.reading import ReadError, by_spelling, callables
from symbolic.reading.alphabet import FUNCTION_NAMES, GREEK
from symbolic.reading.cursor import Cursor
from symbolic.reading.grammar import Formula
from symbolic.reading.symbols import CONSTANTS
from symbolic.reading.tree import (
    Group,
    Head,
    Item,
    Node,
    Product,
    Sum,
    lone_factor,
    lone_head,
    lone_text,
    names_in,
    walk,
)
from symbolic.shapes import shape
from symbolic.terms import Num, Shape, Sym, Term
from symbolic.trees import free_symbols, substitute

if TYPE_CHECKING:
    from proofs.names.scope import ClaimScope

_USUAL_SIZES = ("d", "D", "k", "K", "n", "N", "J")
_USUAL_STEPS = ("delta", "Delta", "epsilon", "varepsilon", "u", "v")

S = TypeVar("S", bound="ClaimScope")


def with_shapes(scope: S, formula: Formula) -> S:
    """The scope in which multivariate_normal(mean=m, cov=S) has made a vector and a matrix."""
    found = []
    for call in _laws(scope, formula):
        own = scope.law_slots(call.name, list(call.slots)) or {}
        if any(map(shape, own.values())):
            found.append((call, own))
    if not found:
        return scope
    sizes: dict[Sym, Term] = {}
    for call, own in found:
        sizes |= _sizes(scope, call, own)
    sizes = _renamed_size(scope, formula, found) | sizes
    for call, own in found:
        local = sizes | _sizes(scope, call, own)
        names: dict[str, Term] = {}
        for keyword, node in [*call.slots.items(), ("sample", call.point)]:
            if node and isinstance(slot := own.get(keyword), Sym) and slot.shape:
                wanted = tuple(substitute(size, local) for size in slot.shape)
                names |= dict(_carriers(scope, node, wanted, slot.symmetric))
                scope = scope.but(law_shapes=tuple(dict.fromkeys((*scope.law_shapes, wanted))))
        size_symbols = by_spelling(free_symbols(*chain.from_iterable(scope.law_shapes)))
        scope = scope.binding(
            {n: t for n, t in (size_symbols | names).items() if scope.lookup(n) is None}
        )
    return scope


def _renamed_size(
    scope: ClaimScope, formula: Formula, found: list[tuple[LawCall, Mapping[str, Term]]]
) -> dict[Sym, Term]:
    """Where the text doesn't use a law's own letter for its size, the one that it has instead."""
    own = free_symbols(
        *(size for _, slots in found for term in slots.values() for size in shape(term))
    )
    if len(own) != 1:
        return {}
    written = {head.name for head, _ in formula.names if head.is_bare}
    limits = {
        lone_text(s.operand) for head, _ in formula.names if head.name in "∑∏" for s in head.rest
    }
    taken = {*names_in(*(node for call, _ in found for node in call.slots.values()))}
    taken |= {
        lone_text(item.sides[0])
        for item in walk(formula.tree)
        if isinstance(item, Item) and item.relations
    }
    standing = {
        head.name for head, cursor in formula.names if head.is_bare and not cursor.brackets("(")
    }
    standing -= {head.label or "" for head, _ in formula.names if head.name in "∑∏"}
    others = {name for name in limits if name.isalpha()} or standing & set(_USUAL_SIZES)
    others = {name for name in others - taken if scope.is_free(name)}
    is_used = own[0].name in written | limits or not scope.is_free(own[0].name)
    return {own[0]: Sym(others.pop())} if len(others) == 1 and not is_used else {}


def with_points(scope: S, formula: Formula) -> S:
    """The scope in which a and b of B_F(a : b), and δ of θ + δ beside δᵀ, have the shape of θ."""
    if scope.family is None:
        return scope
    sizes = shape(scope.family.theta)
    points: dict[Sym, str] = {}
    for head, role in _placed(scope, formula):
        if head and head.label is not None and not head.mark and _is_new(scope, head):
            symbol = Sym(head.unmarked, sizes, len(sizes) == 2)
            points[symbol] = points.get(symbol) or role
    if not points:
        return scope
    return scope.binding({symbol.name: symbol for symbol in points}).but(points=points)


def _placed(scope: ClaimScope, formula: Formula) -> Iterator[tuple[Head | None, str]]:
    for head, cursor in formula.names:
        subscript = lone_head(head.subscripts[0]) if head.subscripts else None
        function = function_named(scope, subscript or head)
        group = cursor.brackets("(")
        if group is None:
            if head.is_transposed and not head.subscripts and head.name in _USUAL_STEPS:
                yield head, ""
        elif function in (LOG_NORMALIZER, CONJUGATE) and len(group.items) == 1 + bool(subscript):
            is_dual = function is CONJUGATE or head.star
            for item in group.items:
                yield lone_head(item), (ETA if is_dual else THETA).role


def _is_new(scope: ClaimScope, head: Head) -> bool:
    is_letter = (len(head.name) == 1 and head.name.isascii()) or head.name in GREEK
    is_taken = head.name in CONSTANTS or head.name in ("p", "q") or scope.knows(head.name)
    return is_letter and not is_taken and scope.lookup(head.spelling) is None


def _laws(scope: ClaimScope, formula: Formula) -> Iterator[LawCall]:
    for head, cursor in formula.names:
        group = cursor.brackets()
        if group and (head.name not in FUNCTION_NAMES or may_be_law(head, group)):
            # If a faulty call is a law after all, reading it will say what is wrong.
            with suppress(ReadError):
                if call := law_call(scope, formula.source, head, group, expected=True):
                    yield call


def _sizes(scope: ClaimScope, call: LawCall, own: Mapping[str, Term]) -> dict[Sym, Term]:
    """What a law's arguments say of its sizes: `d=3`, a list, or a vector that is known."""
    sizes: dict[Sym, Term] = {}
    symbols = {size for term in own.values() for size in shape(term)}
    for keyword, node in call.slots.items():
        slot, factor, text = own.get(keyword), lone_factor(node), lone_text(node)
        if slot is None or factor is None:
            continue
        head = factor.head
        known = scope.lookup(head.spelling) if head else None
        if isinstance(slot, Sym) and slot in symbols and text:
            sizes[slot] = known or _size(text)
        elif shape(slot) and isinstance(size := shape(slot)[0], Sym):
            if isinstance(factor.atom, Group) and set(factor.atom.separators) == {","}:
                sizes[size] = Num(len(factor.atom.items))
            elif known is not None and shape(known):
                sizes[size] = shape(known)[0]
            elif head and head.name == "I" and (label := head.label or "").isalnum():
                sizes[size] = _size(label)
    return sizes


def _size(text: str) -> Term:
    return Num(int(text)) if text.isdigit() and len(text) < 10 else Sym(text)


def _carriers(
    scope: ClaimScope, node: Node, wanted: Shape, symmetric: bool
) -> Iterator[tuple[str, Sym]]:
    """The new symbols that must have the slot's shape for the whole expression to have it."""
    if isinstance(node, Item | Sum):
        for part in node.sides[:1] if isinstance(node, Item) else node.products:
            yield from _carriers(scope, part, wanted, symmetric)
    if not isinstance(node, Product):
        return
    cursor = Cursor(node.factors)
    candidates: list[tuple[str, Sym]] = []
    while cursor.peek():
        factor = cursor.take()
        head = factor.head
        if factor.operator == "/":
            continue
        if head is None:
            if isinstance(factor.atom, Group) and len(factor.atom.items) == 1:
                candidates += _carriers(scope, factor.atom.items[0], wanted, symmetric)
        elif head.name.lower() == "diag" and (group := cursor.brackets()):
            if len(group.items) == 1:
                yield from _carriers(scope, group.items[0], wanted[:1], False)
            return
        elif head.name in ("I", "identity", "eye", "ones") or shape(
            scope.lookup(head.spelling) or Num(0)
        ):
            return
        elif not (callables.is_operator(factor) or head.name in CONSTANTS or head.label is None):
            is_new = scope.lookup(head.spelling) is None and len(head.mark) < 6
            symbol = Sym(head.unmarked, wanted, symmetric, mark=head.mark)
            if is_new and head.token.style == "bold":
                yield head.spelling, symbol
                return
            candidates += [(head.spelling, symbol)] * is_new
    if len(candidates) > 1 and len(node.factors) > 1 and len(wanted) == 2:
        candidates = [(name, symbol) for name, symbol in candidates if name[0].isupper()]
    if len(candidates) == 1 or len(node.factors) == 1:
        yield from candidates
