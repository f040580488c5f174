"""Arithmetic on points that may be numbers, vectors or lists of blocks, as a book writes it."""

from collections.abc import Callable

from families.model import pairing
from symbolic.kernel.entries import items
from symbolic.shapes import shape
from symbolic.terms import Term, add, is_op, op


def each(rule: Callable[..., Term], *points: Term) -> Term:
    if not is_op(points[0], "list"):
        return rule(*points)
    return op("list", *(rule(*own) for own in zip(*map(items, points), strict=True)))


def plus(first: Term, second: Term) -> Term:
    return each(add, first, second)


def scaled(factor: Term, point: Term) -> Term:
    return each(lambda block: factor * block, point)


def mixture(weight: Term, first: Term, second: Term) -> Term:
    """weight · first + (1 − weight) · second."""
    return each(lambda a, b: weight * a + (1 - weight) * b, first, second)


def between(time: Term, start: Term, end: Term) -> Term:
    """(1 − time) · start + time · end."""
    return each(lambda a, b: (1 - time) * a + time * b, start, end)


def times(matrix: Term, vector: Term) -> Term:
    return op("matmul", matrix, vector) if shape(vector) else matrix * vector


def quadratic(matrix: Term, vector: Term) -> Term:
    return op("dot", vector, times(matrix, vector)) if shape(vector) else matrix * vector**2


def paired(first: Term, second: Term) -> Term:
    products = each(pairing, first, second)
    return add(*items(products)) if is_op(first, "list") else products
