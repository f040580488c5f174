"""Vectors, matrices and lists of blocks, as nested lists of scalars."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import Any, TypeAlias

from flint import arb, arb_mat, fmpq, fmpq_mat

from symbolic.budget import spend
from symbolic.numeric.scalars import Scalar, Unknown, compare, settled, sign, whole

Value: TypeAlias = Any
"""A scalar, or a list of values."""

MAX_ENTRIES = 4_000_000
MAX_EXACT_ORDER = 40
MAX_ORDER = 400


def misfit() -> Unknown:
    return Unknown("the shapes don't fit", lasting=True)


def length(size: Scalar, dimensions: int = 1) -> int:
    if whole(size) < 1 or whole(size) ** dimensions > MAX_ENTRIES:
        raise Unknown("a size is out of range", lasting=True)
    return whole(size)


def entries(value: Value) -> Iterator[Scalar]:
    if type(value) is list:
        for item in value:
            yield from entries(item)
    else:
        yield value


def rank(value: Value) -> int:
    return 1 + max(map(rank, value), default=0) if type(value) is list else 0


def entrywise(function: Callable[..., Any], *values: Value) -> Value:
    """Apply the function entry by entry, spreading scalars over lists."""
    lists = [value for value in values if type(value) is list]
    if not lists:
        return function(*values)
    spend()
    size = len(lists[0])
    if any(len(other) != size or _is_flat(other) != _is_flat(lists[0]) for other in lists[1:]):
        raise misfit()
    columns = [value if type(value) is list else [value] * size for value in values]
    if _is_flat(lists[0]):
        return list(map(function, *columns))
    return [entrywise(function, *items) for items in zip(*columns, strict=True)]


def _is_flat(items: list[Value]) -> bool:
    return list not in map(type, items)


def every(answers: Iterable[bool | None]) -> bool | None:
    """Conjunction, where None is "don't know"."""
    result: bool | None = True
    for answer in answers:
        if answer is False:
            return False
        result = result and answer
    return result


def negation(answer: bool | None) -> bool | None:
    return None if answer is None else not answer


def total(*numbers: Scalar) -> Scalar:
    """The rationals are added first, so that they cancel exactly."""
    exact, rest = fmpq(0), None
    for number in numbers:
        if type(number) is not fmpq:
            rest = number if rest is None else rest + number
        elif type(exact := settled(exact + number)) is not fmpq:
            exact, rest = fmpq(0), exact if rest is None else rest + exact
    return exact if rest is None else settled(rest + exact)


def product(*numbers: Scalar) -> Scalar:
    result = fmpq(1)
    for number in numbers:
        result = settled(result * number)
    return result


def dot(left: Value, right: Value) -> Scalar:
    if rank(left) != rank(right):
        raise misfit()
    return total(*entries(entrywise(product, left, right)))


def _rows(value: Value, square: bool = False) -> list[list[Scalar]]:
    if rank(value) != 2 or any(rank(row) != 1 or len(row) != len(value[0]) for row in value):
        raise misfit()
    if square and len(value) != len(value[0]):
        raise misfit()
    return list(value)


def _vector(value: Value) -> list[Scalar]:
    if rank(value) != 1:
        raise misfit()
    return list(value)


def _matrix(value: Value) -> Any:
    rows = _rows(value, square=True)
    if len(rows) > MAX_ORDER:
        raise Unknown("a matrix is too large", lasting=True)
    return _kind([rows])(rows)


def _kind(matrices: list[Value]) -> Any:
    is_small = max(map(len, matrices)) <= MAX_EXACT_ORDER
    return fmpq_mat if is_small and all(type(x) is fmpq for x in entries(matrices)) else arb_mat


def transpose(value: Value) -> Value:
    if rank(value) < 2:
        return value
    return [list(column) for column in zip(*_rows(value), strict=True)]


def _times(right: Value, left: Value) -> Value:
    if rank(right) == 1:
        return [dot(row, right) for row in _rows(left)]
    if len(_rows(left)[0]) != len(_rows(right)):
        raise misfit()
    if len(left) * len(right) * len(right[0]) > MAX_ORDER**3:
        raise Unknown("a matrix is too large", lasting=True)
    spend()
    kind = _kind([left, right])
    return entrywise(settled, (kind(left) * kind(right)).tolist())


def determinant(value: Value) -> Scalar:
    return settled(_matrix(value).det())


def inverse(value: Value) -> Value:
    try:
        return entrywise(settled, _matrix(value).inv().tolist())
    except ZeroDivisionError:
        raise Unknown("a matrix may be singular") from None


def diagonal(vector: Value) -> Value:
    size, zero = length(fmpq(len(_vector(vector))), 2), fmpq(0)
    return [[zero] * i + [x] + [zero] * (size - i - 1) for i, x in enumerate(vector)]


def is_positive_definite(value: Value, symmetric: bool) -> bool | None:
    """By the signs of the pivots. Balls can't show symmetry, so the caller may vouch for it."""
    rows = _rows(value, square=True) if type(value) is list else [[value]]
    pairs = ((rows[i][j], rows[j][i]) for i in range(len(rows)) for j in range(i))
    mirrored = symmetric or every(a is b or compare("eq", a, b) for a, b in pairs)
    if all(2 * row[i] > sum(map(abs, row)) for i, row in enumerate(rows)):
        return mirrored  # by Gershgorin's circles
    while rows and mirrored is not False:
        spend()
        (pivot, *top), *others = rows
        if sign(pivot) != 1:
            return compare("gt", pivot, fmpq(0))
        rows = [
            [settled(x - first * above / pivot) for x, above in zip(rest, top, strict=True)]
            for first, *rest in others
        ]
    return mirrored


def _exponentials(vector: Value) -> tuple[Scalar, list[Scalar]]:
    """The largest logit, and the exponentials once it is taken out."""
    top = max(_vector(vector), key=lambda logit: arb(logit).mid())
    return top, [settled(arb(logit - top).exp()) for logit in vector]


def _logsumexp(vector: Value) -> Scalar:
    top, weights = _exponentials(vector)
    return total(top, settled(arb(total(*weights)).log()))


def _softmax(vector: Value) -> Value:
    _, weights = _exponentials(vector)
    return entrywise(product, weights, 1 / total(*weights))


TENSOR_OPERATIONS: dict[str, Any] = {
    "add": lambda *values: entrywise(total, *values),
    "mul": lambda *values: entrywise(product, *values),
    "list": lambda *items: list(items),
    "delta": lambda i, j: fmpq(int(whole(i) == whole(j))),
    "dot": dot,
    "matmul": lambda *factors: reduce(_times, reversed(factors)),
    "outer": lambda left, right: [entrywise(product, x, _vector(right)) for x in _vector(left)],
    "transpose": transpose,
    "trace": lambda matrix: total(*(row[i] for i, row in enumerate(_rows(matrix, square=True)))),
    "det": determinant,
    "diag": diagonal,
    "identity": lambda size: diagonal([fmpq(1)] * length(size)),
    "ones": lambda size: [fmpq(1)] * length(size),
    "logsumexp": _logsumexp,
    "softmax": _softmax,
}
"""Heads that are defined wherever their arguments are."""
