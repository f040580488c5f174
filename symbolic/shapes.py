"""The shape of a term: () for a scalar, (n,) for a vector, (n, m) for a matrix."""

from collections.abc import Callable
from functools import lru_cache

from symbolic.terms import ONE, Num, Op, Shape, Sym, Term, as_integer

RULES: dict[str, Callable[..., Shape]] = dict.fromkeys(
    ("dot", "trace", "det", "delta", "logsumexp"), lambda *_: ()
)
"""The shapes of further heads, from their arguments. Who adds a head adds its rule."""


@lru_cache(maxsize=1 << 14)
def shape(term: Term) -> Shape:
    """A list of unlike blocks has only its length as its shape."""
    if not isinstance(term, Op):
        return term.shape if isinstance(term, Sym) else ()
    match term.head, term.args:
        case head, arguments if head in RULES:
            return RULES[head](*arguments)
        case "list", items:
            inner = {shape(item) for item in items}
            return (Num(len(items)), *(inner.pop() if len(inner) == 1 else ()))
        case "index", (Op("list", items), first, *rest) if position := as_integer(first):
            return shape(items[min(position, len(items)) - 1])[len(rest) :]
        case "index", (tensor, *indices):
            return shape(tensor)[len(indices) :]
        case "each", (body, _, low, high):
            return (high if low is ONE else high - low + 1, *shape(body))
        case "sum" | "product" | "integral" | "guarded", (body, *_):
            return shape(body)
        case "matmul", (first, *_, last):
            return (*shape(first)[:1], *shape(last)[1:])
        case "outer", (left, right):
            return (*shape(left), *shape(right))
        case "transpose", (matrix,):
            return shape(matrix)[::-1]
        case "diag", (vector,):
            return shape(vector) * 2
        case "identity", (size,):
            return (size, size)
        case "ones", (size,):
            return (size,)
        case "apply", (function, Num(order), argument):
            return (*shape(function), *shape(argument) * int(order))
        case "root", (_, unknown, *_):
            return shape(unknown)
    return max(map(shape, term.args), key=len, default=())


def ones(sides: Shape) -> Term:
    """1, or the vector or matrix of them."""
    vectors = tuple(Op("ones", (side,)) for side in sides)
    return Op("outer", vectors) if len(vectors) == 2 else vectors[0] if vectors else ONE


def spread(value: Term, like: Term) -> Term:
    """The value in each entry. Unlike `*`, this keeps the shape of a zero."""
    return Op("mul", (value, ones(sides))) if (sides := shape(like)) else value
