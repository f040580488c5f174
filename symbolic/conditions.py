"""Conditions, which are terms too. A domain is a tuple of conditions that all hold.

A comparison of a vector with a scalar speaks of every entry.
"""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from symbolic.shapes import shape
from symbolic.terms import Op, Operand, Term, op

Domain: TypeAlias = tuple[Term, ...]

TRUE, FALSE = Op("and"), Op("or")

COMPARISONS = ("gt", "ge", "lt", "le", "eq", "ne")
MIRRORED = {"gt": "lt", "ge": "le", "lt": "gt", "le": "ge", "eq": "eq", "ne": "ne"}
"""The relation with its sides swapped."""
OPPOSITE = {"gt": "le", "ge": "lt", "lt": "ge", "le": "gt", "eq": "ne", "ne": "eq"}
"""The relation that holds between two scalars where this one fails."""


def positive(value: Operand) -> Term:
    return op("gt", value, 0)


def nonnegative(value: Operand) -> Term:
    return op("ge", value, 0)


def nonzero(value: Operand) -> Term:
    return op("ne", value, 0)


def in_range(index: Term, low: Operand, high: Operand) -> Domain:
    return op("integer", index), op("ge", index, low), op("le", index, high)


def conjuncts(conditions: Iterable[Term]) -> Iterator[Term]:
    """With every `and` taken apart."""
    for condition in conditions:
        if isinstance(condition, Op) and condition.head == "and":
            yield from conjuncts(condition.args)
        else:
            yield condition


def negation(condition: Term) -> Term | None:
    """What holds just where comparisons of scalars fail; None for any other condition."""
    match condition:
        case Op("and" | "or" as head, inner):
            turned = tuple(filter(None, map(negation, inner)))
            return (
                Op("or" if head == "and" else "and", turned) if len(turned) == len(inner) else None
            )
        case Op(relation, sides) if relation in OPPOSITE and not shape(condition):
            return Op(OPPOSITE[relation], sides)
    return None


def comparison(condition: Term) -> tuple[str, Term] | None:
    """The condition as `difference REL 0`, where REL is gt, ge, eq or ne."""
    match condition:
        case Op("gt" | "ge" | "eq" | "ne" as relation, (left, right)):
            return relation, left - right
        case Op("lt" | "le" as relation, (left, right)):
            return MIRRORED[relation], right - left
    return None
