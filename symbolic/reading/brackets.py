"""What brackets mean: grouping, lists, matrices, inner products, bars and norms."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symbolic.reading import algebra, callables
from symbolic.reading.algebra import Mismatch, rank
from symbolic.reading.cursor import Cursor
from symbolic.reading.tree import Group, Script, lone_factor, lone_group, lone_text
from symbolic.terms import Op, Sym, Term, op

if TYPE_CHECKING:
    from symbolic.reading.resolver import Resolver


def normed(resolver: Resolver, group: Group) -> Term | None:
    """What stands between the bars, if they are double."""
    if len(group.items) != 1:
        return None
    if group.bracket == "‖":
        return resolver.term(group.items[0])
    factor, inner = lone_factor(group.items[0]), lone_group(group.items[0], "|")
    return resolver.only(inner) if factor and inner and not factor.scripts else None


def norm(resolver: Resolver, vector: Term, scripts: list[Script], cursor: Cursor) -> Term:
    kinds = [lone_text(script.operand) for script in scripts if script.kind == "_"]
    scripts = [script for script in scripts if script.kind != "_"]
    if kinds not in (([], ["2"]) if rank(vector) < 2 else (["F"],)):
        raise Mismatch("only the Euclidean norm of a vector, and ‖A‖_F, can be read")
    if not rank(vector):
        return resolver.scripted(
            op("abs", resolver.introduced(vector, "a vector")), scripts, cursor
        )
    square = op("dot", vector, vector)
    if scripts and lone_text(scripts[0].operand) == "2":
        return resolver.scripted(square, scripts[1:], cursor)
    return resolver.scripted(op("sqrt", square), scripts, cursor)


def bracketed(resolver: Resolver, group: Group) -> Term:
    items, separators = group.items, group.separators
    if not items:
        raise Mismatch("nothing stands between these brackets")
    if group.bracket in ("|", "‖"):
        return _between_bars(resolver, group)
    if group.bracket in ("matrix", "determinant"):
        return _matrix(resolver, group)
    if group.bracket == "⟨":
        if separators not in ([","], ["|"]):
            raise Mismatch("an inner product takes two arguments: ⟨a, b⟩")
        return algebra.dot(
            *(resolver.introduced(resolver.term(item), "a vector") for item in items)
        )
    if separators == ["over"]:
        return algebra.divided(resolver.value(items[0]), resolver.value(items[1]))
    if separators == ["choose"]:
        return callables.applied("choose", [resolver.term(item) for item in items])
    if not separators:
        return resolver.value(items[0])
    if set(separators) != {","} or group.bracket not in ("(", "["):
        raise Mismatch(f"`{separators[-1]}` can't stand here: a list is written (a, b) or [a, b]")
    return Op("list", tuple(resolver.term(item) for item in items))


def arguments(resolver: Resolver, group: Group) -> list[Term]:
    """What a function's brackets hold."""
    if group.separators in (["over"], ["choose"]):
        return [resolver.term(group)]
    values = [resolver.term(item) for item in group.items]
    if group.separators.count(",") < len(group.separators):
        raise resolver.source.error("commas separate the arguments of a function", group)
    return values


def _between_bars(resolver: Resolver, group: Group) -> Term:
    inner = resolver.only(group)
    if rank(inner) == 1:
        text = resolver.source.quote(group.items[0])
        raise resolver.source.ambiguous(group, f"‖{text}‖", f"abs({text})")
    if isinstance(inner, Sym) and inner.name.partition("_")[0] in ("Sigma", "Lambda"):
        resolver.introduced(inner, "a matrix")
    return algebra.square_only("det", inner) if rank(inner) else op("abs", inner)


def _matrix(resolver: Resolver, group: Group) -> Term:
    rows: list[list[Term]] = []
    for separator, item in zip([r"\\", *group.separators], group.items, strict=True):
        if separator == r"\\":
            rows.append([])
        rows[-1].append(resolver.term(item))
    if len({len(row) for row in rows}) > 1:
        raise Mismatch("the rows of this matrix differ in length")
    if len(rows[0]) == 1:
        value = Op("list", tuple(row[0] for row in rows))
    elif len(rows) == 1:
        value = op("transpose", Op("list", tuple(rows[0])))
    else:
        value = Op("list", tuple(Op("list", tuple(row)) for row in rows))
    return algebra.square_only("det", value) if group.bracket == "determinant" else value
