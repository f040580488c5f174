"""Conditions: `0 < theta < 1`, `x in {0, 1}`, `a, b > 0`, `Sigma positive definite`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from symbolic.conditions import in_range, nonnegative, positive
from symbolic.reading import algebra
from symbolic.reading.algebra import Mismatch, rank
from symbolic.reading.alphabet import meanings
from symbolic.reading.binders import is_run
from symbolic.reading.resolver import Resolver
from symbolic.reading.scope import by_spelling
from symbolic.reading.tree import (
    Factor,
    Group,
    Item,
    Node,
    Product,
    Sum,
    factors_of,
    lone_factor,
    lone_group,
    lone_head,
    lone_text,
    names_in,
    relations_of,
)
from symbolic.terms import INFINITY, Op, Shape, Sym, Term, by_order, op
from symbolic.trees import free_symbols

HEADS = {">": "gt", "≥": "ge", "<": "lt", "≤": "le", "=": "eq", "≠": "ne"}
_UNBOUNDED = (INFINITY, -INFINITY)
_integer = partial(op, "integer")
_SETS: dict[str, Callable[[Term], list[Term]]] = {
    "reals": lambda _: [],
    "positive_reals": lambda x: [positive(x)],
    "nonnegative_reals": lambda x: [nonnegative(x)],
    "negative_reals": lambda x: [op("lt", x, 0)],
    "integers": lambda x: [_integer(x)],
    "naturals": lambda x: [_integer(x), nonnegative(x)],
    "positive_integers": lambda x: [_integer(x), op("ge", x, 1)],
    "positive_definite": lambda x: [op("posdef", x)],
    "negative_definite": lambda x: [op("posdef", algebra.negated(x))],
    "symmetric": lambda _: [],
}
_SET_ALIASES = meanings(
    {
        "reals": "R real",
        "positive_reals": "positive positive_real R_+ R_++ R_>0",
        "nonnegative_reals": "nonnegative nonnegative_real R_≥0",
        "negative_reals": "negative",
        "integers": "Z integer",
        "naturals": "nonnegative_integer N N_0 Z_≥0",
        "positive_integers": "positive_integer Z_>0 Z_+ N_+ N_>0",
        "positive_definite": "S_++",
    }
)
_OF_MATRICES = ("positive_definite", "negative_definite", "symmetric")
SET_NAMES = frozenset(_SETS) | {"real", "integer"}


def conditions(resolver: Resolver, tree: Group) -> tuple[Term, ...]:
    """`or` binds less tightly than `and` and the comma."""
    alternatives: list[list[Term]] = [[]]
    for separator, subjects, item in _statements(resolver, tree):
        if separator == "or":
            alternatives.append([])
        found = alternatives[-1]
        try:
            if separator == "for" and found:
                found[-1] = _for_all(resolver, found[-1], item)
            else:
                found += [c for subject in subjects for c in _statement(resolver, subject, item)]
        except Mismatch as mismatch:
            raise resolver.source.error(str(mismatch), item) from None
    if len(alternatives) == 1:
        return tuple(alternatives[0])
    return (Op("or", tuple(a[0] if len(a) == 1 else Op("and", tuple(a)) for a in alternatives)),)


def _with_sets(tree: Group) -> Iterator[tuple[str, Item]]:
    """Each item with the separator before it, and `i = 1, …, K` as `i in {1, …, K}`."""
    items, separators, at = tree.items, ["", *tree.separators], 0
    while at < len(items):
        first, item = at, items[at]
        at += 1
        if relations_of(item) != ["="]:
            yield separators[first], item
            continue
        while at < len(items) and separators[at] in (",", "or") and _goes_on(items, at):
            at += 1
        subject, low = item.sides
        if at > first + 1 or low.products[0].signs == "±":
            members = [Item([low], [], low.start, low.end), *items[first + 1 : at]]
            where = low.start, members[-1].end
            group = Factor.of(Group("set", members, [], *where))
            side = Sum([Product([group], "", *where)], *where)
            item = Item(
                [subject, side], [replace(item.relations[0], text="in")], item.start, side.end
            )
        yield separators[first], item


def _goes_on(items: list[Item], at: int) -> bool:
    """Whether the item is a further value, and not the subject of the next condition."""
    if items[at].relations:
        return False
    return set(names_in(items[at])) <= {"…"} or "…" in map(
        lone_text, (items[at - 1], *items[at + 1 : at + 2])
    )


def _for_all(resolver: Resolver, condition: Term, item: Item) -> Term:
    match _statement(resolver, item.sides[0], item):
        case [Op("integer", (Sym() as index,)), Op("ge", (_, low)), Op("le", (_, high))]:
            return op("forall", condition, index, low, high)
    raise Mismatch("write the range as in `for i in {1, …, K}`")


def _values(resolver: Resolver, items: list[Item]) -> list[Term]:
    """±1 is two of them."""
    values = []
    for item in items:
        first, *others = item.sides[0].products
        if first.signs == "±" and not (others or item.relations):
            size = resolver.term(replace(first, signs=""))
            values += [algebra.negated(size), size]
        else:
            values.append(resolver.term(item))
    return values


def _run(resolver: Resolver, value: Term, items: list[Item]) -> list[Term]:
    """`{0, 1, …, n}`, `{1, 2, …}`, and all integers as `{…, −1, 0, 1, …}` or `{0, ±1, …}`."""
    is_open = lone_text(items[0]) == lone_text(items[-1]) == "…" and len(items) > 2
    dots = [lone_text(item) for item in items].index("…", is_open)
    first, last = _values(resolver, items[is_open:dots]), _values(resolver, items[dots + 1 :])
    if any(item.sides[0].products[0].signs == "±" for item in items[:dots]) and not last:
        is_open, first = True, sorted(first, key=by_order)
    if not is_run(first) or len(last) > 1:
        raise Mismatch("dots stand only for whole numbers in a row, as in {0, 1, …, n}")
    highs = [op("le", value, high) for high in last if high is not INFINITY]
    return [_integer(value), *([] if is_open else [op("ge", value, first[0])]), *highs]


def _statements(resolver: Resolver, tree: Group) -> list[tuple[str, list[Sum], Item]]:
    """Each relation with the separator before it, and its subjects: a and b in `a, b > 0`."""
    statements, joint = [], ""
    subjects: list[Sum] = []
    for separator, item in _with_sets(tree):
        if separator not in ("", ",", ";", "and", "or", "for"):
            raise resolver.source.error(f"`{separator}` can't join two conditions", item)
        joint = joint if subjects else separator
        subjects.append(item.sides[0])
        if item.relations:
            statements.append((joint, subjects, item))
            subjects = []
    if subjects:
        raise resolver.source.error("a condition is expected here, such as `a > 0`", subjects[-1])
    return statements


def _statement(resolver: Resolver, subject: Sum, item: Item) -> list[Term]:
    result: list[Term] = []
    left = resolver.term(subject)
    for relation, side in zip(item.relations, item.sides[1:], strict=True):
        if relation.text in ("in", "is"):
            result += _membership(resolver, left, side)
            continue
        if relation.text == "not in" and _set_name(side) == "integers":
            result.append(op("noninteger", left))
            continue
        right = resolver.term(side)
        algebra.check_alike("compare", left, right)
        if relation.text in "≻≺":
            larger, smaller = (left, right) if relation.text == "≻" else (right, left)
            result.append(op("posdef", larger - smaller))
        elif relation.text not in HEADS:
            raise resolver.source.error(f"`{relation.text}` makes no condition", relation)
        elif max(rank(left), rank(right)) > 1 and relation.text not in "=≠":
            raise Mismatch("matrices have no order: write `A positive definite`")
        elif left not in _UNBOUNDED and right not in _UNBOUNDED:
            result.append(op(HEADS[relation.text], left, right))
        left = right
    return result


def _membership(resolver: Resolver, value: Term, side: Sum) -> list[Term]:
    if group := lone_group(side):
        if group.bracket == "set" and "…" in map(lone_text, group.items):
            return _run(resolver, value, group.items)
        members = _values(resolver, group.items)
        if group.bracket == "set" and members and not rank(value):
            options = tuple(op("eq", value, member) for member in members)
            return [options[0] if len(options) == 1 else Op("or", options)]
        if group.bracket == "set" and is_run(members):
            return list(in_range(value, members[0], members[-1]))
        if group.bracket in "([" and len(members) == 2:
            low = op("ge" if group.bracket == "[" else "gt", value, members[0])
            high = op("le" if group.closing == "[" else "lt", value, members[1])
            return [bound for bound in (low, high) if bound.args[1] not in _UNBOUNDED]
    name = _set_name(side)
    if name not in _SETS:
        raise resolver.source.error(
            "this set can't be read: write reals, integers, naturals, {0, 1} or (0, 1)", side
        )
    if name in _OF_MATRICES and rank(value) != 2:
        raise Mismatch(f"{algebra.described(value)} can't be {name.replace('_', ' ')}")
    return _SETS[name](value)


def _set_name(side: Sum) -> str:
    head = lone_head(side)
    return _SET_ALIASES.get(head.unmarked, head.unmarked) if head else ""


def declared(resolver: Resolver) -> dict[str, Term]:
    """The new vectors and matrices that `v in reals^d` and `A positive definite` bring in.

    The symbols in their sizes come with them.
    """
    found: dict[str, Sym] = {}
    for _, subjects, item in _statements(resolver, resolver.tree):
        relation, side = item.relations[0].text, item.sides[1]
        if relation in HEADS:
            continue
        is_symmetric = relation in "≻≺" or (
            relation in ("is", "in") and _set_name(side) in _OF_MATRICES
        )
        sizes = _power(resolver, side) if relation == "in" else ()
        for head in filter(None, map(lone_head, subjects)):
            is_new = resolver.scope.lookup(head.spelling) is None and not head.rest
            if is_new and (sizes or is_symmetric):
                earlier = found.get(head.spelling, Sym(head.unmarked, mark=head.mark))
                found[head.spelling] = earlier.but(
                    shape=sizes or earlier.shape, symmetric=is_symmetric or earlier.symmetric
                )
    if not found:
        return {}
    known = [*resolver.scope.sizes(), *(term.shape[0] for term in found.values() if term.shape)]
    size = known[0] if len(set(known)) == 1 else Sym("d")
    found = {name: term.but(shape=term.shape or (size, size)) for name, term in found.items()}
    lengths = (length for term in found.values() for length in term.shape)
    return {**by_spelling(free_symbols(*lengths)), **found}


def _power(resolver: Resolver, side: Sum) -> Shape:
    """The sizes in `reals^d` and `reals^(d × d)`."""
    factor = lone_factor(side)
    powers = [s.operand for s in factor.scripts if s.kind == "^" and s.operand] if factor else []
    if not powers:
        return ()
    exponent: Node = powers[0]
    if isinstance(powers[0].atom, Group) and len(powers[0].atom.items) == 1:
        exponent = powers[0].atom.items[0]
    factors = factors_of(exponent)
    if len(factors) == 2 and factors[1].operator in ("×", "*"):
        return resolver.term(factors[0]), resolver.term(factors[1])
    return (resolver.term(exponent),)
