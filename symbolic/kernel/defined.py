"""The conditions for a term to be defined, collected from the term as it is written."""

from collections.abc import Iterator
from functools import lru_cache

from symbolic.conditions import Domain, in_range, nonnegative, nonzero, positive
from symbolic.functions import FUNCTIONS
from symbolic.shapes import shape
from symbolic.terms import Num, Op, Term, by_order, op
from symbolic.trees import calls, has_head


@lru_cache(maxsize=1 << 14)
def conditions_of(term: Term) -> Domain:
    """Inner conditions come first, so each is itself defined once those before it hold."""
    return tuple(dict.fromkeys(_conditions(term))) if isinstance(term, Op) else ()


def _conditions(term: Op) -> Iterator[Term]:
    match term.head, term.args:
        case "guarded", (_, *listed):
            yield from listed
        case "infinity", _:
            yield op("finite", term)
        case "integral" | "root", _:
            yield op("exists", term)
        case "sum" | "product", (_, _, low, high) if is_infinite(low) or is_infinite(high):
            yield op("exists", term)
        case "sum" | "product" | "each" | "forall", (body, variable, low, high):
            yield from conditions_of(low) + conditions_of(high)
            yield from (op("integer", low), op("integer", high), op("ge", high, low - 1))
            for inner in conditions_of(body):
                yield op("forall", inner, variable, low, high) if variable in inner.free else inner
        case "or", _:
            return
        case _:
            for argument in term.args:
                yield from conditions_of(argument)
            yield from _own_conditions(term)


def _own_conditions(term: Op) -> Iterator[Term]:
    match term.head, term.args:
        case "div", (_, divisor) if not (isinstance(divisor, Num) and divisor.value):
            yield nonzero(divisor)
        case "pow", (base, Num(exponent)):
            if exponent.denominator > 1:
                yield nonnegative(base) if exponent > 0 else positive(base)
            elif exponent < 0:
                yield nonzero(base)
        case "pow", (base, exponent):
            at_zero = op("and", nonnegative(base), positive(exponent))
            whole = op(
                "and", op("integer", exponent), op("or", nonzero(base), nonnegative(exponent))
            )
            yield op("or", positive(base), at_zero, whole)
        case "inverse", (matrix,):
            yield nonzero(op("det", matrix))
        case "index", (tensor, *indices):
            for index, size in zip(indices, shape(tensor), strict=False):
                yield from in_range(index, 1, size)
        case head, arguments if head in FUNCTIONS:
            yield from FUNCTIONS[head].domain(*arguments)


def is_infinite(limit: Term) -> bool:
    return has_head(limit, "infinity")


@lru_cache(maxsize=1 << 12)
def size_conditions(term: Term) -> Domain:
    """That each size of a vector or matrix in the term is a whole number ≥ 1."""
    tensors = [
        *sorted((s for s in term.free if s.shape), key=by_order),
        *calls(term, "identity", "ones"),
    ]
    sizes = dict.fromkeys(size for tensor in tensors for size in shape(tensor))
    free = (size for size in sizes if size.free and size.free <= term.free)
    return tuple(c for size in free for c in (op("integer", size), op("ge", size, 1)))
