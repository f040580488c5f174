"""The definitions of vector and matrix operations, by their entries."""

from functools import lru_cache

from symbolic.budget import MAX_TERMS, afford, charge
from symbolic.errors import Unsupported
from symbolic.functions import ENTRYWISE, unfolded
from symbolic.shapes import shape
from symbolic.terms import ONE, Num, Op, Sym, Term, add, as_integer, op
from symbolic.trees import fresh_index, substitute


@lru_cache(maxsize=1 << 12)
def entry(term: Term, *indices: Term) -> Term:
    """An entry, row or block, with the indices pushed down to the symbols."""
    if not indices or not isinstance(term, Op):
        return op("index", term, *indices) if indices else term
    first, rest = indices[0], indices[1:]
    match term.head, term.args:
        case "list", items if (position := as_integer(first)) is not None:
            if not 1 <= position <= len(items):
                raise Unsupported(f"a list of {len(items)} has no entry {position}")
            return entry(items[position - 1], *rest)
        case "index", (tensor, *outer):
            return entry(tensor, *outer, *indices)
        case "guarded", (value, *_):
            return entry(value, *indices)
        case "softmax", _:
            return entry(unfolded(term) or term, *indices)
        case head, arguments if head in ENTRYWISE:
            inner = Op(head, tuple(entry(a, first) if shape(a) else a for a in arguments))
            return entry(inner, *rest) if shape(inner) else inner
        case "each", (body, Sym() as variable, low, _):
            return entry(
                substitute(body, {variable: first if low is ONE else first + low - 1}), *rest
            )
        case "sum" | "product" | "integral" as head, (body, Sym() as variable, low, high):
            apart = fresh_index(term, *indices)
            return op(head, entry(substitute(body, {variable: apart}), *indices), apart, low, high)
        case "ones", _:
            return ONE
    if len(indices) == len(shape(term)):
        return _matrix_entry(term, indices)
    return op("index", term, *indices)


def _matrix_entry(term: Op, indices: tuple[Term, ...]) -> Term:
    match term.head, term.args, indices:
        case "identity", _, (i, j):
            return op("delta", i, j)
        case "diag", (vector,), (i, j):
            return op("delta", i, j) * entry(vector, i)
        case "outer", (left, right), (i, j):
            return entry(left, i) * entry(right, j)
        case "transpose", (matrix,), (i, j):
            return entry(matrix, j, i)
        case "matmul", (only,), _:
            return entry(only, *indices)
        case "matmul", (first, *others), (i, *rest):
            right = others[0] if len(others) == 1 else op("matmul", *others)
            k = fresh_index(term, *indices)
            return _summed(entry(first, i, k) * entry(right, k, *rest), k, shape(first)[1])
    return op("index", term, *indices)


def contraction(term: Op) -> Term:
    """A dot product or a trace, as a sum."""
    k = fresh_index(term)
    if term.head == "trace":
        return _summed(entry(term.args[0], k, k), k, shape(term.args[0])[0])
    left, right = term.args
    if not shape(left) and not shape(right):
        return left * right
    if not shape(left) or not shape(right):
        raise Unsupported("a dot product of a scalar and a vector")
    if is_listed(left) or is_listed(right):
        return add(*(op("dot", a, b) for a, b in zip(items(left), items(right), strict=True)))
    return _summed(op("dot", entry(left, k), entry(right, k)), k, shape(left)[0])


def _summed(body: Term, index: Sym, size: Term) -> Term:
    return op("sum", body, index, ONE, size)


@lru_cache(maxsize=1 << 12)
def is_listed(term: Term) -> bool:
    """Whether the entries or blocks of a tensor are written out, rather than alike in form."""
    if not isinstance(term, Op) or not shape(term) or as_integer(shape(term)[0]) is None:
        return False
    if term.head == "root":
        return is_listed(term.args[1])
    return term.head == "list" or any(map(is_listed, term.args))


def items(term: Term) -> list[Term]:
    """The entries, rows or blocks of a tensor of numeric length."""
    length = as_integer(sides[0]) if (sides := shape(term)) else None
    if length is None:
        raise Unsupported("the size is not a number")
    afford(length, MAX_TERMS, "the length of a vector")
    return [entry(term, Num(k)) for k in range(1, length + 1)]


def unrolled(binder: Op) -> list[Term] | None:
    """The body at each value of the index, if the limits are numbers."""
    body, variable, low, high = binder.args
    first, last = as_integer(low), as_integer(high)
    if first is None or last is None or not isinstance(variable, Sym):
        return None
    afford(last - first, MAX_TERMS, "the number of terms")
    charge(2 * max(last - first, 0) * min(body.size, 50))
    return [substitute(body, {variable: Num(k)}) for k in range(first, last + 1)]
