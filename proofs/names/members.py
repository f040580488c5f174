"""Whether a text speaks of one member or of several, which decides what θ₁ and p are."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from families import roles
from families.spelling import BREGMAN
from symbolic.reading import callables
from symbolic.reading.cursor import Cursor
from symbolic.reading.grammar import Formula
from symbolic.reading.tree import (
    Factor,
    Group,
    Head,
    Layout,
    Node,
    Product,
    is_group,
    lone_group,
    lone_head,
    lone_text,
    walk,
)
from symbolic.shapes import shape
from symbolic.terms import ONE, Term, is_op, parts

if TYPE_CHECKING:
    from proofs.names.scope import ClaimScope

_ON_VECTORS = ("softmax", "logsumexp", "diag", "dot", "outer", "sum", "norm")


@dataclass(frozen=True)
class Usage:
    several: bool = True
    """θ₁ is a member's θ, and not a component."""
    pair: bool = False
    """p and q are members 1 and 2."""
    first: bool = False
    """p is member 1."""
    calls_fisher: bool = False
    """I(θ) occurs, so that a bare I is the identity."""
    is_settled: bool = True
    """The text showed whether it has several members, so that `several` is no default."""
    beside_q: bool = False
    """A bare p stands beside q, so that bare θ and η are its own."""


def usage(scope: ClaimScope, formula: Formula) -> Usage:
    """Bare θ or η makes a subscript a component, unless the text plainly has members too."""
    family, tree = scope.family, formula.tree
    assert family is not None
    names = [*formula.names, *((head, Cursor([])) for head in formula.in_scripts)]
    signs = {_sign(scope, head, cursor) for head, cursor in names}
    pair, bare = "q" in signs, "bare" in signs
    if pair and "p" in scope.parameters and "members" not in signs:
        # Beside a probability p, q may as well be 1 − p.
        pair = any(_has_law_q(head, cursor) for head, cursor in names)
    members = pair or "members" in signs
    bare |= "third" in signs and not members  # θ₃ is a third member only beside two others
    coordinates = {scope.letter(roles.THETA), scope.letter(roles.ETA)}
    bare |= any(_lists_components(side, coordinates) for item in tree.items for side in item.sides)
    is_listed = any(not size.free for size in shape(family.theta))
    has_choice = any(h.subscripts and shape(scope.parameters.get(h.name, ONE)) for h, _ in names)
    is_one = bare or "p" in signs or (has_choice and is_listed and _is_entrywise(tree, coordinates))
    several = members or not is_one
    calls_fisher = any(h.name == "I" and h.is_bare and cursor.brackets("(") for h, cursor in names)
    is_settled = members or is_one or not has_choice
    first = pair or (members and not bare)
    return Usage(several, pair, first, calls_fisher, is_settled, pair and "p" in signs)


def _sign(scope: ClaimScope, head: Head, cursor: Cursor) -> str:
    """What one name shows: `members`, a `bare` parameter, a bare `p` or `q`, or nothing."""
    assert scope.family is not None
    p, parameter = scope.letter(roles.MEMBER), scope.parameters.get(head.name)
    if sign := _sign_of_arguments(scope, head, cursor):
        return sign
    if head.name in ("q", "Q") and head.is_bare and scope.is_free(head.name):
        return "q"
    if head.name in (p, "P") and parameter is None:
        return "members" if scope.member(head.label or "") else "p" * head.is_bare
    if head.unmarked in scope.parameters:
        return "p" if head.name == p else "bare"
    if parameter is None or not head.label:
        return ""
    first = head.label.partition("_")[0]
    if not shape(parameter) or not first.isdigit():
        is_member = scope.member(first) or scope.member(first[0])
        return "members" if is_member else "bare" * (head.label in ("i", "j", "k"))
    if _has_blocks(parameter):
        return ""
    index = cursor.brackets("[")
    has_entry = len(head.indices) > 1 or (
        index and not index.gap and all(map(lone_text, index.items))
    )
    if has_entry or head.token.style == "bold" or head.is_transposed:
        return "members" if scope.member(first) else ""
    return "third" if len(first) == 1 and int(first) > len(scope.notation.members) else ""


def _sign_of_arguments(scope: ClaimScope, head: Head, cursor: Cursor) -> str:
    """θ₁ is a member's in F(θ₁), p_θ₁ and diag(θ₁), and a component in F(θ₁, θ₂)."""
    assert scope.family is not None
    is_role = head.name in scope.role_functions
    takes_points = head.name in ("B", "D", "E", "KL", *map(scope.letter, (BREGMAN, roles.MEMBER)))
    takes_vectors = head.name in _ON_VECTORS and not _has_blocks(scope.family.theta)
    if not (is_role or takes_points or takes_vectors):
        return ""
    group = cursor.brackets("(") if head.name != "E" else None
    if is_role and group and len(group.items) == 1:
        group = lone_group(group.items[0]) or group
    items: list[Node] = [*head.indices, *(group.items if group else ())]
    coordinates = (scope.letter(roles.THETA), scope.letter(roles.ETA))
    named = filter(None, map(lone_head, items))
    if not any(name.name in coordinates and scope.member(name.label or "") for name in named):
        return ""
    is_density = group and group.separators[:1] in ([";"], ["|"])
    if (is_role or is_density) and group and "," in group.separators:
        return "bare"
    return "members"


def _lists_components(side: Node, coordinates: set[str]) -> bool:
    """Whether the side is a list such as (η₁, η₂)."""
    group = lone_group(side)
    names = [*map(lone_head, group.items)] if group else []
    return len(names) > 1 and all(name and name.name in coordinates for name in names)


def _has_law_q(head: Head, cursor: Cursor) -> bool:
    """Q, q(x), or q as one of several arguments."""
    group = cursor.brackets()
    items = group.items if group and len(group.items) > 1 else []
    return head.name == "Q" or (head.name == "q" and bool(group)) or "q" in map(lone_text, items)


def _has_blocks(parameter: Term) -> bool:
    return is_op(parameter, "list") and any(map(shape, parts(parameter, "list")))


def _is_entrywise(tree: Group, coordinates: set[str]) -> bool:
    """Whether θ₁ or η₁ is divided by, raised or put into a function, as only a number is."""

    def mentions(*nodes: Node) -> bool:
        heads = (node.head for node in walk(*nodes) if isinstance(node, Factor))
        return any(head and head.name in coordinates for head in heads)

    for node in walk(tree):
        if isinstance(node, Layout) and mentions(node.second):
            return True
        factors = node.factors if isinstance(node, Product) else []
        for position, factor in enumerate(factors):
            is_raised = any(script.kind == "^" for script in factor.scripts)
            is_argument = position > 0 and callables.is_operator(factors[position - 1])
            is_norm = is_group(factor.atom, "‖", "|")
            is_scalar = (is_raised or is_argument or factor.operator == "/") and not is_norm
            if is_scalar and mentions(factor):
                return True
    return False
