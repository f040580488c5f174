"""The one supremum that is read: that which defines F*, and its twin, which gives F back."""

from __future__ import annotations

from typing import TYPE_CHECKING

from families import quantities, roles
from symbolic.reading.algebra import negated
from symbolic.reading.cursor import Cursor
from symbolic.reading.resolver import Resolver
from symbolic.reading.tree import Head, Item, lone_head, lone_text, relations_of
from symbolic.shapes import shape
from symbolic.terms import Op, Sym, Term, parts

if TYPE_CHECKING:
    from proofs.names.scope import ClaimScope

NAMES = ("sup", "max")
_PAIRS = (
    (roles.LOG_NORMALIZER, roles.THETA, roles.CONJUGATE, roles.ETA),
    (roles.CONJUGATE, roles.ETA, roles.LOG_NORMALIZER, roles.THETA),
)


def conjugate(scope: ClaimScope, resolver: Resolver, head: Head, cursor: Cursor) -> Term | None:
    """sup_θ {θ·η − F(θ)} is F*(η).

    The other point must be a coordinate: elsewhere the supremum may be finite where our F* isn't.
    """
    group = cursor.brackets() if head.name in NAMES and len(head.indices) == 1 else None
    if group is None or scope.family is None:
        return None
    if head.rest or len(cursor.rest(2)) > 1 or cursor.rest()[0].scripts:
        return None
    index = head.indices[0]
    if isinstance(index, Item) and index.relations:
        region = lone_head(index.sides[1]) if relations_of(index) == ["in"] else None
        if not (region and region.is_bare and region.name in ("Theta", "R")):
            return None
        index = index.sides[0]
    variable, body = resolver.term(index), resolver.only(group)
    match body:
        case Op("add", (Op("dot" | "mul", (left, right)), taken)) if variable in (left, right):
            point = right if left is variable else left
            for function, own, dual, other in _PAIRS:
                is_form = taken is negated(quantities.applied(function, variable, 0))
                is_free = lone_text(index) == "x" or _is_coordinate(scope, variable, own)
                if is_form and is_free and _is_coordinate(scope, point, other) and not shape(body):
                    cursor.take()
                    return quantities.applied(dual, point, 0)
    return None


def _is_coordinate(scope: ClaimScope, point: Term, role: Sym) -> bool:
    """Whether it is a θ or an η: by its letter, or as the argument of F or F*."""
    return all(
        isinstance(part, Sym) and role.role in (part.role, scope.points.get(part))
        for part in parts(point, "list")
    )
