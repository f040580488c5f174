"""The author's own names: `let c = ...`, `c := ...`, and in a file `new symbol = ...`."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

from proofs.names import functions, laws
from proofs.names.moments import sample_of
from proofs.names.scope import ClaimScope, Definition
from symbolic.reading import ReadError, callables, entry
from symbolic.reading.alphabet import GREEK
from symbolic.reading.cursor import Cursor
from symbolic.reading.resolver import Resolver
from symbolic.reading.symbols import CONSTANTS
from symbolic.reading.tree import Group, Head, Item, Sum, factors_of, lone_head
from symbolic.shapes import shape
from symbolic.terms import Op, Sym, Term, is_op
from symbolic.trees import free_symbols, subterms

Manner = Literal["let", ":=", "="]


def in_slots(*terms: Term) -> set[Sym]:
    """A symbol that stands in a law's slot is introduced by it."""
    slots = (part for term in terms for part in subterms(term) if is_op(part, "keyword"))
    return {symbol for slot in slots for symbol in slot.free if not symbol.role}


def definition_in(
    scope: ClaimScope, resolver: Resolver, item: Item, manner: Manner
) -> Definition | None:
    """The definition that the item's first relation makes, if its left side can be defined."""
    left = _left_side(item.sides[0])
    if left is None or not _is_definable(
        scope, resolver, item.sides[0], left[0], bool(left[1]), manner
    ):
        return None
    head, group, arguments = left
    parameters = {name.spelling: _parameter(scope, name) for name in arguments}
    resolver.scope = inner = scope.binding(parameters)
    value = _value(inner, resolver, item, group)
    resolver.scope = scope

    # `let` vouches for all its symbols; a formula introduces only those in the slots of laws.
    own = [s for s in free_symbols(value) if _is_own(scope, s) and s not in parameters.values()]
    vouched = value.free if manner == "let" else in_slots(value)
    introduced = tuple(s for s in own if s in vouched)
    unknown = tuple(resolver.unknown_in(value.free - {*introduced, *parameters.values()}))
    text = resolver.source.quote(item.sides[0])
    definition = Definition(
        head.spelling, value, (*parameters.values(),), (), introduced, unknown, text
    )
    if not (laws.is_law(value) and arguments):
        return definition
    variable = sample_of(scope, value).but(name=arguments[0].unmarked)
    is_new_vector = bool(variable.shape) and scope.lookup(variable.name) is None
    return replace(
        definition,
        parameters=(variable,),
        given=laws.given_names(group),
        introduced=introduced + (variable,) * is_new_vector,
    )


def _left_side(side: Sum) -> tuple[Head, Group | None, list[Head]] | None:
    """A name, with the names in its brackets if it has any."""
    cursor = Cursor(factors_of(side))
    head = cursor.take().head if cursor.peek() else None
    group = cursor.brackets("(")
    if head is None or head.rest or head.label is None or len(cursor.factors) != 1 + bool(group):
        return None
    if group is None:
        return head, None, []
    names = [name for item in group.items if (name := lone_head(item)) and not name.rest]
    is_plain = names and len(names) == len(group.items) and not cursor.take().scripts
    return (head, group, names) if is_plain else None


def _is_definable(
    scope: ClaimScope, resolver: Resolver, side: Sum, head: Head, is_call: bool, manner: Manner
) -> bool:
    """`F(θ) := ...` and `η := ...` restate what the family has, so they are claims to check."""
    if any(definition.name == head.spelling for definition in scope.definitions) and manner != "=":
        return True
    is_reserved = head.name in callables.RESERVED and head.name not in GREEK
    if is_reserved or head.spelling in CONSTANTS or not head.name.isascii():
        return False
    if manner == "let":
        return scope.lookup(head.spelling) is None or (is_call and head.name in ("p", "q"))
    if scope.lookup(head.spelling) is not None or functions.function_named(scope, head):
        return False
    if head.primes and is_call and scope.function(head.unmarked):
        return False
    trial = Resolver(resolver.formula, scope)
    try:
        value = trial.term(side)
    except ReadError:
        is_quantity = head.name in ("H", "D", "E", "B") or head.name in scope.words()
        return is_call and not is_quantity
    return manner == ":=" and head.name == "sigma" if is_call else value in trial.unknown


def _is_own(scope: ClaimScope, symbol: Sym) -> bool:
    """Whether the symbol is the author's, and not the family's."""
    family_has = scope.family is not None and symbol.but(member=0) in scope.family.ordinary
    return not (symbol.role or symbol.component or family_has)


def _parameter(scope: ClaimScope, head: Head) -> Sym:
    known = scope.lookup(head.spelling)
    return known if isinstance(known, Sym) else Sym(head.unmarked, shape(known) if known else ())


def _value(scope: ClaimScope, resolver: Resolver, item: Item, group: Group | None) -> Term:
    """The right side. `q(z) = N(z; μ, σ²)` defines the law, and `P = p_1` names a member."""
    try:
        value = entry.limited(resolver.term(item.sides[1]))
    except ReadError as error:
        try:
            return laws.law(scope, resolver, item.sides[1])
        except ReadError:
            raise error from None
    if group and isinstance(value, Op) and value.head == "density":
        is_same = value.args[1] is resolver.term(group.items[0])
        return value.args[0] if is_same else value
    return value
