"""Reading claims, definitions, assumptions and values in the statistical scope."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile

from proofs.names.definitions import definition_in, in_slots
from proofs.names.functions import with_own_number
from proofs.names.scope import Assumption, ClaimScope, Definition
from symbolic.conditions import Domain
from symbolic.reading import Chain, ReadError, by_spelling, conditions, entry, spelling
from symbolic.reading.algebra import fits
from symbolic.reading.alphabet import EQUALITIES
from symbolic.reading.cursor import heads
from symbolic.reading.resolver import Resolver
from symbolic.reading.tree import Item, lone_text, relations_of
from symbolic.shapes import shape
from symbolic.terms import Sym, Term

_MOST_FORMULAS = 200


@dataclass(frozen=True)
class Claim:
    """A chain, and what it was read under.

    A `definition` at its head is no link of the chain. `conditions` are the assumptions and those
    written after the formula. `scope` holds for the text that follows.
    """

    chain: Chain
    definition: Definition | None
    conditions: Domain
    several: bool
    scope: ClaimScope
    points: tuple[tuple[Sym, str], ...] = ()
    """The new symbols that stand where a coordinate does, each with that one's role."""


def read_claim(text: str, scope: ClaimScope, *, latex: bool | None = None) -> Claim:
    """One chain of relations, or one expression."""
    claims = read_claims(text, scope, latex=latex)
    if len(claims) > 1:
        start = claims[1].chain.sides[0].start
        raise ReadError("one claim is expected, but a second begins here", text, start, start + 1)
    return claims[0]


def read_claims(
    text: str, scope: ClaimScope, *, latex: bool | None = None, defining: bool = False
) -> list[Claim]:
    """The chains that commas, wide spaces or new lines separate.

    With `defining`, as in a file, `new symbol = ...` is a definition as `:=` always is.
    """

    def claims(resolver: Resolver) -> list[Claim]:
        items, separators = resolver.tree.items, resolver.tree.separators
        if odd := [at for at, s in enumerate(separators) if s not in (",", ";", "and", "for")]:
            reason = f"`{separators[odd[0]]}` can't stand before this"
            raise resolver.source.error(reason, items[odd[0] + 1])
        count = len(items)
        while count > 1 and _is_condition(scope, items[count - 1 : count + 5]):
            count -= 1
        if count < len(items) and not any(item.relations for item in items[count:]):
            raise entry.second_formula(resolver.source, items[count - 1], items[count])
        stated: Domain = ()
        if count < len(items):
            tail = replace(resolver.tree, items=items[count:], separators=separators[count:])
            stated = conditions.conditions(resolver, tail)
        result: list[Claim] = []
        for item in _within_limit(resolver, items[:count]):
            after = result[-1].scope if result else scope
            result.append(_claim(resolver, item, after, stated, defining))
        return result

    def settled(resolver: Resolver) -> list[Claim]:
        """Where nothing tells members from components, components are taken if only they fit."""
        current = _scope(resolver)
        if current.usage.is_settled or current.several is not None:
            return claims(resolver)
        with suppress(ReadError):
            found = claims(resolver)
            links = [link for claim in found for link in claim.chain.links]
            # A name such as a₁₂ is that of an entry.
            entries = (c.definition for c in found if c.definition)
            is_misshapen = any(d.name[-2:].isdigit() and shape(d.value) for d in entries)
            if not is_misshapen and all(
                fits(shape(k.left.term), shape(k.right.term)) for k in links
            ):
                return found
        with suppress(ReadError):
            one = current.but(usage=replace(current.usage, several=False))
            return claims(Resolver(resolver.formula, one))
        return claims(Resolver(resolver.formula, current))

    formula = entry.parsed(text, scope, latex)
    try:
        return entry.resolved(formula, scope, settled)
    except ReadError:
        if scope.family is None or scope.family.probability is None or not scope.is_free("p"):
            raise
        with suppress(ReadError):
            aliased = scope.but(parameters={**scope.parameters, "p": scope.family.probability})
            return entry.resolved(entry.parsed(text, aliased, latex), aliased, settled)
        raise


def _within_limit(resolver: Resolver, items: list[Item]) -> list[Item]:
    """Each may define a name, and so has a scope of its own."""
    if len(items) > _MOST_FORMULAS:
        reason = f"one text holds more formulas than the limit of {_MOST_FORMULAS}"
        raise resolver.source.error(reason, items[_MOST_FORMULAS])
    return items


def _is_condition(scope: ClaimScope, items: list[Item]) -> bool:
    """Whether the first item only limits symbols, as `x > 0` and `i = 1, …, K` do."""
    called = (head for head, cursor in heads(items[0]) if cursor.brackets())
    names = {head.name for head in called if head.unmarked not in ("I_0", "I_1")}
    if not names.isdisjoint((*scope.words(), *scope.role_functions, *"BDEH")):
        return False
    values = takewhile(lambda item: not item.relations, items[1:])
    return {*relations_of(items[0])}.isdisjoint(EQUALITIES) or "…" in map(lone_text, values)


def _claim(
    resolver: Resolver, item: Item, after: ClaimScope, stated: Domain, defining: bool
) -> Claim:
    definition = None
    first = item.relations[0].text if item.relations else ""
    if first == ":=" or (first == "=" and defining):
        definition = definition_in(_scope(resolver), resolver, item, ":=" if first == ":=" else "=")
    if definition:
        after, resolver.scope = after.defining(definition), _scope(resolver).defining(definition)
        item = replace(item, sides=item.sides[1:], relations=item.relations[1:])
    chain, scope = entry.chain(resolver, item), _scope(resolver)
    terms = [side.term for side in chain.sides]
    free = frozenset[Sym]().union(*[term.free for term in terms])
    points = {s: role for s, role in scope.points.items() if s in free}
    inherited = [symbol for d in after.definitions for symbol in d.unknown if symbol in free]
    if unknown := dict.fromkeys([*chain.unknown, *inherited, *points]):
        introduced = in_slots(*terms).union(*(condition.free for condition in stated))
        introduced.update(definition.parameters if definition else ())
        chain = replace(chain, unknown=tuple(s for s in unknown if s not in introduced))
    if ":=" in relations_of(item):
        links = (replace(link, relation=link.relation.lstrip(":")) for link in chain.links)
        chain = replace(chain, links=tuple(links))
    # A claim without parameters leaves it to each assumption whether θ₁ is a member's.
    has_parameters = any(s.member or s.role in ("theta", "eta", "p") for s in free)
    fixed = scope.but(several=scope.usage.several) if has_parameters else scope
    assumed = [c for assumption in scope.assumptions for c in _assumed(assumption, fixed)]
    placed = tuple((symbol, role) for symbol, role in points.items() if role)
    return Claim(chain, definition, (*assumed, *stated), scope.usage.several, after, placed)


def _assumed(assumption: Assumption, scope: ClaimScope) -> Domain:
    """It is resolved again where a family, a definition or a slot may have changed its names."""
    found = assumption.conditions
    is_same = all(scope.lookup(spelling(s)) is s for condition in found for s in condition.free)
    if is_same and scope.family is None and not scope.definitions:
        return found
    with suppress(ReadError):
        return entry.resolved(assumption.formula, scope, entry.domain)
    # θ₁[2] > 0 is of a member, even beside a claim in which θ₁ is a component.
    return entry.resolved(assumption.formula, scope.but(several=None), entry.domain)


def _scope(resolver: Resolver) -> ClaimScope:
    assert isinstance(resolver.scope, ClaimScope)
    return resolver.scope


def letting(text: str, scope: ClaimScope, *, latex: bool | None = None) -> ClaimScope:
    """The scope after `let q(z|x) = normal(mean=m, sd=s)`, `let c = a + b` or `let g(x) = x^2`."""

    def define(resolver: Resolver) -> ClaimScope:
        result = scope
        for item in _within_limit(resolver, resolver.tree.items):
            if relations_of(item) not in (["="], [":="]):
                raise resolver.source.error("write `name = value`", item)
            definition = definition_in(_scope(resolver), resolver, item, "let")
            if definition is None:
                left = resolver.source.quote(item.sides[0])
                raise resolver.source.error(
                    f"`{left}` can't be defined: it is no new name", item.sides[0]
                )
            resolver.scope = _scope(resolver).defining(definition)
            result = result.defining(definition)
        return result

    return entry.resolved(entry.parsed(text, scope, latex), scope, define)


def assuming(text: str, scope: ClaimScope, *, latex: bool | None = None) -> ClaimScope:
    """The scope in which the conditions hold of every claim, and have introduced their symbols."""
    formula = entry.parsed(text, scope, latex)
    scope = with_own_number(scope, formula, formula.tree.items)

    def assume(resolver: Resolver) -> ClaimScope:
        declared = conditions.declared(resolver)
        resolver.scope = resolver.scope.binding(declared)
        found = tuple(map(entry.limited, conditions.conditions(resolver, resolver.tree)))
        mentioned = by_spelling(symbol for symbol in resolver.unknown if not symbol.role)
        assumptions = (*scope.assumptions, Assumption(formula, found))
        return scope.but(names={**scope.names, **declared, **mentioned}, assumptions=assumptions)

    return entry.resolved(formula, scope, assume)


def read_value(name: str, value: str, scope: ClaimScope) -> tuple[Term, Term]:
    """The two sides of `theta_1 = (2, 1, 0)`. The value's shape tells a member from a component."""
    right = entry.read(value, scope)
    left = entry.read(name, scope.but(several=bool(shape(right)) or None))
    if shape(left) and not shape(right):
        left = entry.read(name, scope.but(several=False))
    return left, right
