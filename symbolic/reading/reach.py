"""How far the argument of a function reaches where brackets don't settle it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symbolic.reading import algebra
from symbolic.reading.algebra import column
from symbolic.reading.callables import NAMES, is_operator
from symbolic.reading.cursor import Cursor
from symbolic.reading.source import Span
from symbolic.reading.tokens import Token
from symbolic.reading.tree import Factor, Group, Head, Layout, is_group, lone_factor
from symbolic.terms import PI, Num, Term

if TYPE_CHECKING:
    from symbolic.reading.resolver import Resolver


def check_braces(resolver: Resolver, head: Head, group: Group, cursor: Cursor) -> None:
    """TeX doesn't show braces, so log{2}π looks like log 2π, whatever its author meant."""
    factor, *others = cursor.rest(2)
    inner = lone_factor(group)
    if inner and is_group(inner.atom, "(", "[", "set") and not inner.scripts:
        return
    if factor.scripts or any(not (other.operator or is_operator(other)) for other in others):
        raise resolver.source.unclear(head, group, factor if factor.scripts else others[0])


def holds_operand(resolver: Resolver, head: Head, group: Group, cursor: Cursor) -> bool:
    """Whether the brackets after log only group: log (n − k)! is the logarithm of a factorial."""
    factor = cursor.beside()
    assert factor is not None
    if not factor.scripts or len(group.items) != 1 or group.bracket == "brace":
        return False
    if factor.scripts[0].kind == "!":
        return True
    inner = lone_factor(group.items[0])
    is_typeset = "\\" in resolver.source.quote(head.token) or group.gap
    if is_typeset and not (inner and isinstance(inner.atom, Token)):
        name, inside = resolver.source.quote(head), resolver.source.quote(group)
        power = resolver.source.quote(factor.scripts[0])
        where = Span(head.start, factor.end)
        raise resolver.source.ambiguous(
            where, f"({name}{inside}){power}", f"{name}({inside}{power})"
        )
    return False


def operand(resolver: Resolver, head: Head, cursor: Cursor) -> Term:
    """The letters and numbers that stand close together after a function: log 2πσ²."""
    first = last = cursor.take()
    position = cursor.position
    values = [resolver.factor(first, cursor)]
    is_constant = True
    while following := cursor.peek():
        is_whole = (
            cursor.position > position
            or is_group(last.atom, "|", "‖")
            or (isinstance(last.atom, Layout) and last.atom.kind != "root")
        )
        is_constant &= isinstance(values[-1], Num) or values[-1] is PI
        reach = _reach(resolver, head, following, is_whole, is_constant)
        if reach == "ends":
            break
        if reach == "unclear":
            raise resolver.source.unclear(head, cursor.since(first), cursor.factors[-1])
        taken = cursor.since(first)
        last, position = cursor.take(), cursor.position
        values.append(resolver.factor(last, cursor))
        is_call = cursor.position > position and is_group(cursor.factors[position].atom, "(")
        if is_call and not is_constant:
            raise resolver.source.unclear(head, taken, cursor.since(last))
    return column(algebra.multiplied([("", value) for value in values]))


def _reach(
    resolver: Resolver, head: Head, following: Factor, is_whole: bool, is_constant: bool
) -> str:
    """Whether the argument `ends` before the following factor, `goes on`, or that is `unclear`."""
    if head.name == "√":
        return "ends" if following.operator or following.atom.gap else "unclear"
    if is_operator(following):
        is_log = following.head and NAMES.get(following.head.name) == "log"
        if NAMES[head.name] != "log" or following.operator or is_log:
            return "ends"
        is_whole |= not is_constant
    if following.operator or is_whole or resolver.is_spaced(following):
        return "unclear"
    return "goes on"
