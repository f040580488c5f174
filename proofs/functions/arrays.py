"""Arrays as terms, with NumPy's rules for axes and broadcasting.

The leading axes of an argument, over which a loss is summed or averaged, are hidden: the term
speaks of one entry along them. A sum over one is its length times the mean, and a mean is the
term itself, marked `averaged`. That is exact as long as only linear operations follow.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeGuard

from symbolic.budget import MAX_TERMS, afford
from symbolic.errors import Unsupported
from symbolic.kernel.entries import entry
from symbolic.shapes import shape
from symbolic.terms import ONE, Num, Op, Sym, Term, as_integer, div, is_op, mul, op, parts
from symbolic.trees import fresh_index


class Untranslatable(Unsupported):
    """The message names the thing that can't be translated."""


class NoSuchAxis(Unsupported):
    """The code needs more axes than the arguments were taken to have."""


@dataclass(frozen=True, eq=False)
class Array:
    """`hidden` and `axes` hold lengths, and None for an axis of length 1 that the term lacks.

    A view, which `replace` makes, shares its `storage` with the array that it shows.
    """

    term: Term
    axes: tuple[Term | None, ...] = ()
    hidden: tuple[Term | None, ...] = ()
    averaged: frozenset[Term] = frozenset()
    storage: object = field(default_factory=object)

    @staticmethod
    def of(term: Term, hidden: tuple[Term | None, ...] = ()) -> Array:
        return Array(term, shape(term), hidden)

    @property
    def lengths(self) -> tuple[Term | None, ...]:
        return (*self.hidden, *self.axes)

    def position(self, axis: int, extra: int = 0) -> int:
        count = len(self.lengths) + extra
        if not -count <= axis < count:
            raise NoSuchAxis(f"there is no axis {axis} here")
        return axis % count


def _unaveraged(*arrays: Array) -> None:
    if any(array.averaged for array in arrays):
        raise Untranslatable(
            "a step that isn't linear, after a sum over the batch or the coordinates,"
        )


def _merged(rows: Sequence[tuple[Term | None, ...]]) -> tuple[Term | None, ...]:
    count, merged = max(map(len, rows)), []
    for column in zip(*((None,) * (count - len(row)) + row for row in rows), strict=True):
        lengths = set(column) - {None}
        if len(lengths) > 1:
            raise NoSuchAxis("axes of different lengths meet here")
        merged.append(lengths.pop() if lengths else None)
    return tuple(merged)


def _spread(array: Array, axes: tuple[Term | None, ...]) -> Term:
    """The term with all of these axes, unless it is a scalar."""
    real = [length for length in axes if length]
    if len(shape(array.term)) in (0, len(real)):
        return array.term
    if len(real) > 2:
        raise Untranslatable("arrays of more than two axes")
    if array.axes[-1] is None:
        return op("outer", array.term, op("ones", real[1]))
    return op("outer", op("ones", real[0]), array.term)


def entrywise(build: Callable[..., Term], *arrays: Array, is_linear: bool = False) -> Array:
    if not is_linear:
        _unaveraged(*arrays)
    axes = _merged([array.axes for array in arrays])
    term = build(*(_spread(array, axes) for array in arrays))
    afford(term.size, MAX_TERMS, "the size of the function")
    averaged = frozenset[Term]().union(*(array.averaged for array in arrays))
    if any(length in averaged for array in arrays for length in array.hidden):
        raise Untranslatable("a sum over an axis that meets an array which still has it")
    hidden = [array.hidden for array in arrays]
    if any(a.hidden and len(a.axes) < len(axes) and set(a.hidden) != {None} for a in arrays):
        raise NoSuchAxis("a batch of numbers meets a batch of vectors here")
    return Array(term, axes, _merged(hidden), averaged)


def times(left: Array, right: Array) -> Array:
    if left.averaged and right.averaged:
        _unaveraged(left)
    return entrywise(_product, left, right, is_linear=True)


def _product(left: Term, right: Term) -> Term:
    """Scaled rows and columns are written as the products of matrices that they are."""
    for one, other in ((left, right), (right, left)):
        match one, other:
            case Op("outer", (u, Op("ones"))), Op("outer", (Op("ones"), v)):
                return op("outer", u, v)
            case Op("outer", (u, Op("ones"))), Op("identity"):
                return op("diag", u)
            case Op("outer", (u, Op("ones"))), _ if shape(other):
                return op("matmul", op("diag", u), other)
    return Op("mul", (*parts(left, "mul"), right))


def over(left: Array, right: Array) -> Array:
    _unaveraged(right)
    return entrywise(lambda a, b: op("div", a, b), left, right, is_linear=True)


def _total(term: Term, axis: int, head: str) -> Term:
    sizes = shape(term)
    if len(sizes) == 2 and head == "sum":
        return op("matmul", term if axis else op("transpose", term), op("ones", sizes[axis]))
    if len(sizes) == 2:
        raise Untranslatable("a product along a matrix")
    match term:
        case Op("log", (Op("diagonal", (Op("cholesky", (matrix,)),)),)) if head == "sum":
            return div(op("log", op("det", matrix)), 2)
        case Op("diagonal", (matrix,)) if head == "sum":
            return op("trace", matrix)
        case Op("mul", (*others, Op("matmul") as last)) if head == "sum" and shape(mul(*others)):
            return op("dot", mul(*others), last)
    index = fresh_index(term)
    return op(head, entry(term, index), index, 1, sizes[0])


def reduced(array: Array, how: str, axes: Sequence[int] | None, keeps: bool) -> Array:
    """`how` is sum, mean or product."""
    if axes is None and not array.lengths and not array.averaged and array.term.free:
        raise NoSuchAxis("there is nothing to sum over here")
    positions = range(len(array.lengths)) if axes is None else map(array.position, axes)
    for position in sorted(positions, reverse=True):
        lengths, term, averaged = list(array.lengths), array.term, array.averaged
        length, is_hidden = lengths[position], position < len(array.hidden)
        if how == "product" and (is_hidden or averaged):
            raise Untranslatable("a product over the batch or the coordinates")
        if length and is_hidden:
            term, averaged = mul(length, term) if how == "sum" else term, averaged | {length}
        elif length:
            axis = sum(map(bool, lengths[len(array.hidden) : position]))
            term = _total(term, axis, "product" if how == "product" else "sum")
            term = op("div", term, length) if how == "mean" else term
        lengths[position : position + 1] = [None] * keeps
        split = len(array.hidden) - (is_hidden and not keeps)
        array = Array(term, tuple(lengths[split:]), tuple(lengths[:split]), averaged)
    return array


def along_last(head: str, array: Array, axis: int | None) -> Array:
    """softmax or logsumexp, of a vector."""
    _unaveraged(array)
    is_last = (
        array.position(axis) == len(array.lengths) - 1 if axis is not None else not array.hidden
    )
    if not is_last or len(array.axes) != 1 or not array.axes[0]:
        raise NoSuchAxis(f"{head} needs the last axis of a vector")
    return Array.of(op(head, array.term), array.hidden)


def expanded(array: Array, axis: int) -> Array:
    at = array.position(axis, 1) - len(array.hidden)
    if at < 0:
        raise Untranslatable("a new axis before the batch's")
    return replace(array, axes=(*array.axes[:at], None, *array.axes[at:]))


def squeezed(array: Array, axis: int | None) -> Array:
    wanted = None if axis is None else array.position(axis) - len(array.hidden)
    axes = tuple(n for at, n in enumerate(array.axes) if n or wanted not in (None, at))
    return replace(array, axes=axes)


def subscripted(array: Array, keys: list[object]) -> Array:
    """`a[..., 0]`, `a[:, None]`, `a[..., :-1]`"""
    spare = len(array.lengths) - sum(key is not None and key is not ... for key in keys)
    if spare < 0:
        raise NoSuchAxis("there are more indices than axes here")
    at = keys.index(...) if ... in keys else len(keys)
    keys = [*keys[:at], *[slice(None)] * spare, *keys[at + 1 :]]
    if any(key != slice(None) for key in keys[: len(array.hidden)]):
        raise NoSuchAxis("one entry of the batch is taken here")
    term, axes, lengths = array.term, list[Term | None](), iter(array.axes)
    for key in keys[len(array.hidden) :]:
        length = None if key is None else next(lengths)
        if key is None or key == slice(None):
            axes.append(length)
        elif length is None and key in (Num(0), Num(-1)):
            continue
        elif length is None or any(axes):
            raise Untranslatable("this part of an array")
        elif isinstance(key, Term):
            term = entry(term, key + 1 + (length if _is_negative(key) else 0))
        elif _is_range(key) and len(shape(term)) == 1:
            low, high = (
                default if end is None else end + (length if _is_negative(end) else 0)
                for end, default in ((key.start, Num(0)), (key.stop, length))
            )
            index = fresh_index(term, low, high)
            term = op("each", entry(term, index + low), index, 1, high - low)
            axes.append(high - low)
        else:
            raise Untranslatable("this part of an array")
    return replace(array, term=term, axes=tuple(axes))


def _is_range(key: object) -> TypeGuard[slice]:
    return isinstance(key, slice) and all(
        isinstance(end, Term | None) for end in (key.start, key.stop)
    )


def _is_negative(index: Term) -> bool:
    return (as_integer(index) or 0) < 0


def stacked(items: Sequence[Array], axis: int) -> Array:
    """Only along a new first axis of the term."""
    if not items:
        raise Untranslatable("an empty list")
    _unaveraged(*items)
    axes, hidden = _merged([a.axes for a in items]), _merged([a.hidden for a in items])
    if Array(ONE, axes, hidden).position(axis, 1) != len(hidden) or None in axes:
        raise NoSuchAxis("arrays are stacked along another axis here")
    return Array.of(op("list", *(item.term for item in items)), hidden)


def item_of(row: Array, first: Array, index: Sym) -> Array:
    """What a loop over a row of numbers sees."""
    _unaveraged(row)
    if len(row.lengths) != 1 or row.lengths != first.lengths or None in row.lengths:
        raise NoSuchAxis("a loop needs rows of numbers, all of one length")
    return Array(entry(row.term, index) if row.axes else row.term)


def gathered(item: Array, row: Array, index: Sym) -> Array:
    """The row of a loop's values."""
    if item.lengths or item.averaged:
        raise Untranslatable("a loop whose values are not single numbers")
    term = op("each", item.term, index, 1, shape(row.term)[0]) if row.axes else item.term
    return replace(row, term=term)


def of_matrix(build: Callable[[Term], Term], matrix: Array) -> Array:
    _unaveraged(matrix)
    if len(shape(matrix.term)) != 2 or len(matrix.axes) != 2:
        raise Untranslatable("a function of a matrix, where the expression gives none,")
    return Array.of(build(matrix.term), matrix.hidden)


def transposed(array: Array) -> Array:
    """The last two axes change places."""
    if len(array.axes) < 2:
        if array.hidden:
            raise NoSuchAxis("the batch's axis is moved here")
        return array
    term = op("transpose", array.term) if len(shape(array.term)) == 2 else array.term
    return replace(array, term=term, axes=array.axes[::-1])


def matrix_product(left: Array, right: Array) -> Array:
    _unaveraged(left, right)
    is_batch = any(a.hidden and len(a.axes) < 2 for a in (left, right))
    if is_batch or not (left.axes and right.axes) or left.axes[-1] is not right.axes[0]:
        raise NoSuchAxis("these shapes have no matrix product")
    a, b, axes = left.term, right.term, (*left.axes[:-1], *right.axes[1:])
    if left.axes[-1] is None:
        term = op("outer", a, b) if shape(a) and shape(b) else mul(a, b)
    elif len(shape(a)) == 1:
        term = op("dot", a, b) if len(shape(b)) == 1 else op("matmul", op("transpose", b), a)
    else:
        term = _chained([*parts(a, "matmul"), *parts(b, "matmul")])
    return Array(term, axes, _merged([left.hidden, right.hidden]))


def _chained(factors: list[Term]) -> Term:
    """L⁻ᵀ L⁻¹ is A⁻¹, and L Lᵀ is A, where L is A's Cholesky factor."""
    match factors:
        case [Op("inverse", (Op("transpose", (low,)),)), Op("inverse", (same,)), *rest] if (
            low is same and is_op(low, "cholesky")
        ):
            factors = [op("inverse", *parts(low, "cholesky")), *rest]
        case [Op("cholesky", (matrix,)) as low, Op("transpose", (same,)), *rest] if low is same:
            factors = [matrix, *rest]
    return factors[0] if len(factors) == 1 else op("matmul", *factors)


def hidden_lengths(count: int) -> tuple[Sym, ...]:
    return tuple(Sym("n", component=axis + 1, role="length") for axis in range(count))
