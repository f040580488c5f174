"""Reading a whole text: an expression, conditions, or a chain of relations."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from symbolic.conditions import Domain
from symbolic.reading import callables, conditions
from symbolic.reading.algebra import Mismatch
from symbolic.reading.alphabet import LINKS, VARIANTS
from symbolic.reading.grammar import Formula, parse
from symbolic.reading.pairing import paired
from symbolic.reading.resolver import Resolver
from symbolic.reading.scanner import scan
from symbolic.reading.scope import Scope
from symbolic.reading.source import MAX_DEPTH, MAX_NODES, ReadError, Source, Span
from symbolic.reading.symbols import CONSTANTS, NewSequence
from symbolic.reading.tokens import Token
from symbolic.reading.tree import Item, Sum, lone_token
from symbolic.terms import Op, Sym, Term, by_order

T = TypeVar("T")
S = TypeVar("S", bound=Scope)

_MOST_SEQUENCES = 20
_TOO_DEEP = f"the formula is deeper than the limit of {MAX_DEPTH} operations"
_RESERVED = callables.RESERVED | CONSTANTS.keys() | conditions.SET_NAMES


@dataclass(frozen=True)
class Side:
    """`decimals` counts the digits after the point, if the side is a bare decimal: −1.386."""

    term: Term
    start: int
    end: int
    decimals: int | None = None


@dataclass(frozen=True)
class Link:
    """`relation` is one of = ≈ ≥ ≤ > < ≠ ∝ :=, and `offset` is its place in the text."""

    left: Side
    relation: str
    right: Side
    offset: int


@dataclass(frozen=True)
class Chain:
    """An expression alone is a chain of one side and no links.

    `unknown` lists the symbols that the scope didn't introduce, and `indices` pairs each free index
    (i in `eta_i = ...`) with the number of entries that it runs over.
    """

    sides: tuple[Side, ...]
    links: tuple[Link, ...]
    unknown: tuple[Sym, ...] = ()
    indices: tuple[tuple[Sym, Term], ...] = ()


def read(text: str, scope: Scope | None = None, *, latex: bool | None = None) -> Term:
    """An expression. Unless `latex` says so, a text is LaTeX if it has a backslash."""
    scope = scope or Scope()
    return resolved(parsed(text, scope, latex), scope, _expression)


def read_conditions(text: str, scope: Scope | None = None, *, latex: bool | None = None) -> Domain:
    """The conditions that the text states. `x in reals` states none."""
    scope = scope or Scope()
    return resolved(parsed(text, scope, latex), scope, domain)


def declaring(text: str, scope: S, *, latex: bool | None = None) -> S:
    """The scope with the vectors and matrices that these conditions bring in."""
    return scope.binding(resolved(parsed(text, scope, latex), scope, conditions.declared))


def parsed(text: str, scope: Scope, latex: bool | None) -> Formula:
    """The tree of the text. The scope only tells a name from a product of its letters."""
    source = Source(text, latex)

    def knows(word: str) -> bool:
        return word in _RESERVED or scope.knows(word)

    tokens = paired(scan(source, knows), source, knows, scope.starred)
    if "var" in text or not text.isascii():
        _merge_variants(tokens, scope)
    return parse(tokens, source)


def resolved(formula: Formula, scope: Scope, reading: Callable[[Resolver], T]) -> T:
    """Hand a resolver for the formula to `reading`."""
    scope = scope.prepared(formula)
    for _ in range(_MOST_SEQUENCES):
        try:
            return reading(Resolver(formula, scope))
        except NewSequence as new:
            scope = scope.binding({new.spelling: new.vector})
        except Mismatch as mismatch:
            raise formula.source.error(str(mismatch), formula.tree) from None
        except RecursionError:
            raise ReadError(_TOO_DEEP) from None
    raise ReadError(f"the sums run over more vectors than the limit of {_MOST_SEQUENCES}")


def _merge_variants(tokens: list[Token], scope: Scope) -> None:
    """ϑ is the scope's θ, unless the text has both."""
    written = {token.text for token in tokens}
    for token in tokens:
        plain = VARIANTS.get(token.text)
        if plain and plain not in written and scope.knows(plain) and not scope.knows(token.text):
            token.text = plain


def domain(resolver: Resolver) -> Domain:
    """The conditions of the whole text, which may declare its own vectors and matrices."""
    resolver.scope = resolver.scope.binding(conditions.declared(resolver))
    return tuple(map(limited, conditions.conditions(resolver, resolver.tree)))


def chain(resolver: Resolver, item: Item) -> Chain:
    for relation in item.relations:
        if relation.text not in LINKS:
            raise resolver.source.error(f"`{relation.text}` makes no claim to check", relation)
    offset = resolver.source.offset
    sides = [
        Side(limited(resolver.term(side)), offset(side.start), offset(side.end), _decimals(side))
        for side in item.sides
    ]
    for left, relation in zip(sides, item.relations, strict=False):
        if not (left.term.free or relation.gap) and resolver.source.quote(relation) == "!=":
            raise resolver.source.ambiguous(relation, "! =", "≠")
    links = [
        Link(left, relation.text, right, offset(relation.start))
        for left, relation, right in zip(sides, item.relations, sides[1:], strict=False)
    ]
    free = frozenset[Sym]().union(*[side.term.free for side in sides])
    unknown = resolver.unknown_in(free)
    sequences = [s for s in free if s.shape and resolver.scope.names.get(f"{s.name}_") is s]
    unknown += sorted(sequences, key=by_order)
    indices = [(index, size) for index, size in resolver.ranges.items() if index in free]
    unknown = [symbol for symbol in unknown if symbol not in resolver.ranges]
    return Chain(tuple(sides), tuple(links), tuple(unknown), tuple(indices))


def _decimals(side: Sum) -> int | None:
    factors = side.products[0].factors
    token = lone_token(factors[0]) if len(side.products) == len(factors) == 1 else None
    if token is None or token.kind != "NUMBER" or "." not in token.text:
        return None
    digits, _, exponent = token.text.lower().partition("e")
    return len(digits.partition(".")[2]) - int(exponent or 0)


def _expression(resolver: Resolver) -> Term:
    first, *others = resolver.tree.items
    if others:
        raise second_formula(resolver.source, first, others[0])
    return limited(resolver.term(first))


def second_formula(source: Source, first: Item, second: Item) -> ReadError:
    reason = "one formula is expected, but a second begins here"
    return source.error(reason, Span(first.end, second.start))


def limited(term: Term) -> Term:
    """Refuse a term that is too deep or too large for the recursive work that follows."""
    if term.size > MAX_NODES:
        raise ReadError(f"the formula has more parts than the limit of {MAX_NODES:,}")
    if term.size > MAX_DEPTH:
        level = {term}
        for _ in range(MAX_DEPTH):
            level = {part for node in level if isinstance(node, Op) for part in node.args}
        if level:
            raise ReadError(_TOO_DEEP)
    return term
