"""Sums, products and integrals, which bind a variable."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from symbolic.reading.algebra import Mismatch, column, rank
from symbolic.reading.cursor import Cursor
from symbolic.reading.source import Span
from symbolic.reading.tree import (
    Factor,
    Group,
    Head,
    Integral,
    Item,
    Node,
    Product,
    Sum,
    items_of,
    lone_group,
    lone_head,
    lone_text,
    names_in,
    relations_of,
    walk,
)
from symbolic.shapes import shape
from symbolic.terms import INFINITY, ONE, Num, Op, Sym, Term, as_integer, is_op, op
from symbolic.trees import fresh_index

if TYPE_CHECKING:
    from symbolic.reading.resolver import Resolver

CALLS = {
    "sum": "sum",
    "Sum": "sum",
    "product": "product",
    "prod": "product",
    "integral": "integral",
    "integrate": "integral",
    "each": "each",
}
SIGNS = {"∑": "sum", "∏": "product"}
_LOOKALIKES = {"Sigma": "sum", "Pi": "product"}
_MOST_INDICES = 4
_LOOK_AHEAD = 20
NAMES = frozenset({*CALLS, *SIGNS, *_LOOKALIKES})

Limits = tuple[Term, Term] | None


def big_operator(resolver: Resolver, head: Head, cursor: Cursor) -> Term | None:
    """`sum(body, i, 1, K)`, or a sign with its limits, which reaches to the end of the product."""
    if head.name in CALLS and head.is_bare and (group := cursor.brackets("(")):
        return resolver.scripted(
            _called(resolver, CALLS[head.name], group), cursor.take().scripts, cursor
        )
    kind = SIGNS.get(head.name) or _spelt_out(resolver, head, cursor)
    if kind is None:
        return None
    if not cursor.beside():
        raise Mismatch(f"this {kind} has nothing after it")
    if not head.indices:
        raise Mismatch(f"this {kind} needs an index, as in ∑_i or ∑_{{i=1}}^K")
    if len(head.indices) > _MOST_INDICES:
        raise Mismatch(f"this {kind} has too many indices")
    upper = [resolver.term(script.operand) for script in head.rest if script.operand]
    if kind == "product":
        _check_factors(resolver, head, cursor)

    def nested(indices: Sequence[Node]) -> Term:
        if not indices:
            return column(resolver.product(cursor))
        name, limits = _range(resolver, indices[0], head.indices[-1], upper)
        return bind(resolver, kind, name, limits, lambda: nested(indices[1:]))

    slash = next((factor for factor in cursor.rest() if factor.operator == "/"), None)
    match value := nested(head.indices):
        case Op("product", (Op("div", (_, below)), index, *_)) if slash and index not in below.free:
            quote = resolver.source.quote
            above = quote(head, Span(0, slash.start)).rstrip("/ ")
            apart = f"({above})/{quote(slash, cursor.factors[-1])}"
            raise resolver.source.ambiguous(cursor.since(head), apart, "a product of quotients")
    return value


def _index_names(sign: Head) -> list[str]:
    return [
        lone_text(index.sides[0] if isinstance(index, Item) else index) for index in sign.indices
    ]


def _check_factors(resolver: Resolver, sign: Head, cursor: Cursor) -> None:
    """In ∏ᵢ uᵢ ∏ⱼ vⱼ the second sign most likely begins a factor of its own."""
    factors, own = cursor.rest(), set(_index_names(sign))
    for at, factor in enumerate(factors):
        if not (factor.head and factor.head.name in SIGNS) or factor.operator == "/":
            continue
        letters = own.difference(_index_names(factor.head))
        is_inner = any(letter in name for name in names_in(*factors[at:]) for letter in letters)
        if at and not is_inner and factor.head.name == "∏":
            quote, last = resolver.source.quote, factors[-1]
            apart = f"({quote(sign, factors[at - 1])}) ({quote(factor, last)})"
            inside = f"{quote(sign)} ({quote(factors[0], last)})"
            raise resolver.source.ambiguous(Span(sign.start, last.end), apart, inside)
        return


def check_reach(resolver: Resolver, total: Sum, terms: list[Term]) -> None:
    """A sum sign ends at the next + or −, so its index must not turn up again beyond that."""
    signs: dict[str, Head] = {}
    for product, term in zip(total.products, terms, strict=True):
        for name in sorted(_left_free(resolver, product, term)) if signs else ():
            if name in signs and name not in resolver.bound:
                quote, sign = resolver.source.quote, signs[name]
                inside = f"{quote(sign)} ({quote(Span(sign.end, product.end))})"
                apart = f"({quote(sign, Span(0, product.start))}) {quote(product)}"
                raise resolver.source.ambiguous(Span(sign.start, product.end), inside, apart)
        for factor in product.factors:
            if factor.head and factor.head.name in SIGNS:
                signs |= dict.fromkeys(_index_names(factor.head), factor.head)


def _left_free(resolver: Resolver, product: Product, term: Term) -> set[str]:
    """The names in the product that it certainly doesn't bind itself."""
    names = set(names_in(product))
    is_open = names.isdisjoint(NAMES) and names.isdisjoint(resolver.scope.binders)
    if is_open and not any(isinstance(node, Integral) for node in walk(product)):
        return names
    return {symbol.name for symbol in term.free if symbol in resolver.ranges}


def _spelt_out(resolver: Resolver, head: Head, cursor: Cursor) -> str | None:
    """`sum_i`, and the Greek capitals where what follows uses their subscript: Σᵢ ηᵢ."""
    kind = CALLS.get(head.name) or _LOOKALIKES.get(head.name)
    if not (kind in SIGNS.values() and head.indices and cursor.beside()):
        return None
    if head.name in CALLS or any(map(relations_of, head.indices)):
        return kind if resolver.scope.lookup(head.spelling) is None else None
    letter = head.label or ""
    if letter not in (*"ijkxz",) or head.token.style or resolver.scope.lookup(head.spelling):
        return None
    names = (name for factor in cursor.rest(_LOOK_AHEAD) for name in names_in(factor))
    return kind if any(name[-1] == letter for name in names) else None


def _range(resolver: Resolver, index: Node, last: Node, upper: list[Term]) -> tuple[str, Limits]:
    """`i`, `i = 1` or `1 ≤ i ≤ K`. In `i, j = 1` both share the limits."""
    sides: list[Node] = [*index.sides] if isinstance(index, Item) else [index]
    match relations_of(index), upper:
        case [], []:
            return _name(index), None
        case ["in"], [] if lone_text(sides[1]) in ("X", "Z", "Omega") and not _is_double(sides[1]):
            return _name(sides[0]), None
        case ["in"], [] if group := lone_group(sides[1], "set"):
            if is_run(values := [resolver.term(item) for item in group.items]):
                return _name(sides[0]), (values[0], values[-1])
        case [], [high]:
            is_shared = relations_of(last) == ["="]
            low = resolver.term(last.sides[1]) if isinstance(last, Item) and is_shared else ONE
            return _name(index), (low, high)
        case ["="], [high]:
            return _name(sides[0]), (resolver.term(sides[1]), high)
        case ["≥"], []:
            return _name(sides[0]), (resolver.term(sides[1]), INFINITY)
        case ["≤", "≤"], []:
            return _name(sides[1]), (resolver.term(sides[0]), resolver.term(sides[2]))
    raise Mismatch("these limits can't be read: write them as in ∑_{i=1}^K")


def is_run(values: list[Term]) -> bool:
    """Whether they are whole numbers in a row."""
    low = as_integer(values[0]) if values else None
    return low is not None and values == [Num(low + step) for step in range(len(values))]


def _is_double(node: Node) -> bool:
    head = lone_head(node)
    return bool(head and head.token.style == "double")


def _name(node: Node) -> str:
    head = lone_head(node)
    if head is None or head.rest or head.label is None or not head.name.isascii():
        raise Mismatch("the variable of a sum or an integral must be a name")
    return head.spelling


def _called(resolver: Resolver, kind: str, group: Group) -> Term:
    items: list[Node] = [*group.items]
    if len(items) == 2 and (inner := lone_group(items[1])):
        items[1:] = inner.items
    if len(items) == 1 and kind in SIGNS.values() and rank(vector := resolver.term(items[0])) == 1:
        index = fresh_index(vector, *resolver.bound.values())
        return op(kind, op("index", vector, index), index, ONE, shape(vector)[0])
    if len(items) not in (2, 4):
        raise Mismatch(f"write {kind}(body, variable, low, high)")
    limits = (resolver.term(items[2]), resolver.term(items[3])) if items[2:] else None
    return bind(resolver, kind, _name(items[1]), limits, lambda: resolver.term(items[0]))


def each(resolver: Resolver, factor: Factor) -> Term | None:
    """The vector (body)_{i=1}^K, if the factor is one."""
    scripts = {script.kind: script.operand for script in factor.scripts}
    below, above = scripts.get("_"), scripts.get("^")
    index = items_of(below)[0] if below and items_of(below) else None
    if not (above and isinstance(index, Item) and index.relations):
        return None
    name, limits = _range(resolver, index, index, [resolver.term(above)])
    return bind(resolver, "each", name, limits, lambda: resolver.term(factor.atom))


def integral(resolver: Resolver, node: Integral) -> Term:
    given = {limit.kind: limit.operand for limit in node.limits if limit.operand}
    limits: Limits = None
    if len(given) == 2:
        limits = resolver.term(given["_"]), resolver.term(given["^"])
    elif "_" in given and lone_text(given["_"]) == "R":
        limits = -INFINITY, INFINITY
    elif node.limits and lone_text(given.get("_")) not in ("X", "Z", "Omega", node.variable.text):
        raise Mismatch("an integral takes two limits, or none")
    return bind(resolver, "integral", node.variable.text, limits, lambda: resolver.term(node.body))


def bind(
    resolver: Resolver, kind: str, name: str, limits: Limits, body: Callable[[], Term]
) -> Term:
    """Without limits, an index runs over what it indexes; the scope may know other ranges."""
    known = resolver.scope.lookup(name)
    if known is not None and is_op(known, "list") and limits is None:
        return _unbounded(resolver, kind, body(), known, name)
    variable = known if isinstance(known, Sym) and not (limits and known.shape) else Sym(name)
    if limits and any(map(rank, limits)):
        raise Mismatch("a limit must be a number")
    outer = dict(resolver.bound), dict(resolver.limits), resolver.ranges.pop(variable, None)
    resolver.bound[name] = variable
    if limits:
        resolver.limits[variable] = limits
    value = body()
    size = resolver.ranges.pop(variable, None)
    resolver.bound, resolver.limits = outer[:2]
    if outer[2] is not None:
        resolver.ranges[variable] = outer[2]
    if limits is None and size is not None and kind != "integral":
        limits = ONE, size
    if limits is not None:
        return op(kind, value, variable, *limits)
    return _unbounded(resolver, kind, value, variable, name)


def _unbounded(resolver: Resolver, kind: str, body: Term, variable: Term, name: str) -> Term:
    if (unbounded := resolver.scope.unbounded(kind, body, variable)) is None:
        raise Mismatch(f"nothing says what `{name}` runs over: give this {kind} its limits")
    return unbounded
