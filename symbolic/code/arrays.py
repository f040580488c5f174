"""Sums over entries as operations on whole arrays, and inverses as solves.

A sum that is more than entry by entry stays as it is, and is printed as a loop.
"""

from symbolic.budget import spend
from symbolic.functions import FUNCTIONS
from symbolic.kernel.entries import contraction, entry, is_listed, items
from symbolic.kernel.explicit import folded
from symbolic.shapes import RULES, shape
from symbolic.terms import ONE, ZERO, Num, Op, Sym, Term, add, is_op, mul, op, parts
from symbolic.trees import has_head, rewrite

RULES.update(
    dict.fromkeys(("total", "total_product", "only_column"), lambda a: shape(a)[:-1]),
    logdet=lambda _: (),
    counting=lambda low, high: (shifted(high - low, 1),),
    part=lambda _, low, high: (shifted(high - low, 1),),
    column=lambda vector: (*shape(vector), ONE),
    solve=lambda _, right: shape(right),
    definite_solve=lambda _, right: shape(right),
)

ENTRYWISE = frozenset(
    {"add", "mul", "div", "pow", "log1p", "expm1", "logaddexp", "xlogy", "xlog1py"}
    | {"relative_entropy", "scaled_besseli", "log_scaled_besseli", "scaled_besselk", "alike"}
    | FUNCTIONS.keys() - {"logsumexp", "softmax"}
)
_SOLVES = {"inverse": "solve", "definite_inverse": "definite_solve"}


def shifted(term: Term, step: int) -> Term:
    """term + step, with its numbers gathered."""
    summands = parts(folded(term), "add")
    number = sum(part.value for part in summands if isinstance(part, Num)) + step
    return add(*(part for part in summands if not isinstance(part, Num)), number)


def vectorised(term: Term) -> Term:
    return rewrite(term, _whole)


def _whole(node: Term) -> Term:
    spend()
    match node:
        case Op("sum" | "product" | "each" as head, (body, Sym() as index, low, high)):
            is_plain = index in body.free and not shape(body) and not has_head(high, "infinity")
            if is_plain and (vector := _spread(body, index, low, high)):
                reduction = "total" if head == "sum" else "total_product"
                return vector if head == "each" else op(reduction, vector)
        case Op("dot", (left, right)):
            if is_op(left, "list") or is_op(right, "list") or not shape(left):
                return vectorised(contraction(node))
            summed = op("total", left * right)
            return op("total", summed) if shape(summed) else summed
        case Op("delta", indices):
            # Unlike δ, this takes the shape of its arguments.
            return Op("alike", indices)
        case Op("matmul", factors):
            return _chain(factors)
        case Op("index", (Op("list") as listed, Num() as first, *rest)):
            return entry(listed, first, *rest)
        case Op("div", (Op("mul", (Num(number), *_)) as top, bottom)) if number < 0:
            return _whole(-op("div", -top, bottom))
        case Op("add", summands):
            return distributed(add(*summands))
        case Op("mul", factors):
            return distributed(mul(*factors))
    return distributed(node)


def distributed(node: Term) -> Term:
    """Arithmetic on lists, done item by item, as blocks of unlike shape make no array."""
    if not (isinstance(node, Op) and node.head in ("add", "mul", "div") and is_listed(node)):
        return node
    are_lists = all(is_op(operand, "list") for operand in node.args if shape(operand))
    return op("list", *map(distributed, items(node))) if are_lists else node


def _spread(body: Term, index: Sym, low: Term, high: Term) -> Term | None:
    """The vector of the body's values."""
    if index not in body.free:
        return body
    match body:
        case Sym():
            return op("counting", low, high)
        case Op("index", (vector, place)) if place is index and index not in vector.free:
            is_all = low is ONE and shifted(high, 0) is shifted(shape(vector)[0], 0)
            return vector if is_all else op("part", vector, low, high)
        case Op(head, arguments) if head in ENTRYWISE:
            spread = [_spread(argument, index, low, high) for argument in arguments]
            return Op(head, tuple(filter(None, spread))) if all(spread) else None
    return None


def _chain(factors: tuple[Term, ...]) -> Term:
    """From the right, so that an inverse always has something to solve for."""
    *matrices, last = factors
    is_vector = len(shape(last)) == 1
    if is_vector:
        last = parts(last, "only_column")[0] if is_op(last, "only_column") else op("column", last)
    weights: list[Term] = []
    for matrix in reversed(matrices):
        if len(tensors := [part for part in parts(matrix, "mul") if shape(part)]) == 1:
            weights += (part for part in parts(matrix, "mul") if not shape(part))
            matrix = tensors[0]
        if isinstance(matrix, Op) and matrix.head in _SOLVES:
            last = op(_SOLVES[matrix.head], *matrix.args, last)
        else:
            last = op("matmul", matrix, last)
    return mul(*weights, op("only_column", last) if is_vector else last)


def size_from(side: Term) -> tuple[Sym, Term] | None:
    """For a length K − 1: K, and what to add to the length to get it."""
    symbols = [part for part in parts(side, "add") if not isinstance(part, Num)]
    if len(symbols) != 1 or not isinstance(symbols[0], Sym):
        return None
    return symbols[0], -add(ZERO, *(part for part in parts(side, "add") if isinstance(part, Num)))
