"""Vectors, matrices and sums of numeric size, written out in scalars."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from flint import fmpq_mat

from symbolic.budget import MAX_BITS, afford, spend
from symbolic.conditions import COMPARISONS, positive
from symbolic.functions import unfolded
from symbolic.kernel.entries import contraction, entry, items, unrolled
from symbolic.kernel.forms import exponent, rational
from symbolic.shapes import shape
from symbolic.terms import ONE, Num, Op, Sym, Term, add, as_integer, mul, op, parts
from symbolic.trees import rewrite

_MAX_DETERMINANT = 10
_COMBINED: dict[str, Callable[..., Term]] = {
    "sum": add,
    "product": mul,
    "forall": lambda *conditions: op("and", *conditions),
}


def folded(term: Term) -> Term:
    """With sums and products of whole numbers done, as in a size K − 1 once K is 3."""

    def fold(node: Term) -> Term:
        if isinstance(node, Sym) and node.shape:
            return node.but(shape=tuple(map(folded, node.shape)))
        match node:
            case Op("add" | "mul" as head, inner) if all(isinstance(x, Num) for x in inner):
                return add(*inner) if head == "add" else mul(*inner)
        return node

    return rewrite(term, fold)


def explicit(term: Term) -> Term:
    """An equal term in which every tensor of numeric size is a list. It takes conditions too."""
    return _explicit(folded(term))


def _is_numeric(term: Term) -> bool:
    return bool(shape(term)) and as_integer(shape(term)[0]) is not None


@lru_cache(maxsize=1 << 14)
def _explicit(term: Term) -> Term:
    spend()
    match term:
        case Op("posdef", (matrix,)) if _is_numeric(matrix):
            rows = _rows(matrix)
            span = range(len(rows))
            mirrored = [(rows[i][j], rows[j][i]) for i in span for j in range(i)]
            minors = (determinant([row[: k + 1] for row in rows[: k + 1]]) for k in span)
            equations = (op("eq", a, b) for a, b in mirrored if a is not b)
            return op("and", *equations, *map(positive, minors))
        case Op(relation, sides) if relation in (*COMPARISONS, "integer") and _is_numeric(term):
            places = map(Num, range(1, len(items(max(sides, key=_is_numeric))) + 1))
            each = (op(relation, *(entry(s, k) if shape(s) else s for s in sides)) for k in places)
            return op("and", *map(_explicit, each))
        case Op("sum" | "product" | "forall" as head) if (bodies := unrolled(term)) is not None:
            return _COMBINED[head](*map(explicit, bodies))
        case Op("and" | "or" | "forall" | "guarded" | "posdef" as head, arguments):
            return Op(head, tuple(map(_explicit, arguments)))
        case Op("root"):
            return term
        case _ if _is_numeric(term):
            return op("list", *map(_explicit, items(term)))
        case Op("dot" | "trace", (first, *_)) if _is_numeric(first) or not shape(first):
            return _explicit(contraction(term))
        case Op("det", (matrix,)) if _is_numeric(matrix):
            return determinant(_rows(matrix))
        case Op("index", (Op("inverse", (matrix,)), Num(i), Num(j))) if _is_numeric(matrix):
            rows = _rows(matrix)
            minor = [r[: int(i) - 1] + r[int(i) :] for k, r in enumerate(rows, 1) if k != j]
            return mul((-1) ** int(i + j), determinant(minor)) / determinant(rows)
        case Op("index", (Sym(symmetric=True) as matrix, Num(i), Num(j))):
            return op("index", matrix, min(i, j), max(i, j))
        case Op("index", (tensor, *indices)):
            pushed = entry(tensor, *indices)
            return term if pushed is term else _explicit(pushed)
        case Op("logsumexp", (vector,)) if _is_numeric(vector):
            return _explicit(unfolded(term) or term)
        case Op(head, arguments):
            return Op(head, tuple(map(_explicit, arguments)))
    return term


def _rows(matrix: Term) -> list[tuple[Term, ...]]:
    return [parts(_explicit(row), "list") for row in items(matrix)]


def determinant(rows: Sequence[Sequence[Term]]) -> Term:
    """By Laplace's expansion, each minor once."""
    numbers = [[rational(x.plain) for x in row if isinstance(x, Num)] for row in rows]
    if rows and all(len(row) == len(rows) for row in numbers):
        bits = max(x.height_bits() for row in numbers for x in row)
        afford(bits * len(rows) ** 2, MAX_BITS, "the length of a number in bits")
        return Num(exponent(fmpq_mat(numbers).det()))
    afford(len(rows), _MAX_DETERMINANT, "the order of a determinant that is written out")

    @cache
    def minor(columns: tuple[int, ...]) -> Term:
        if not columns:
            return ONE
        row = rows[len(rows) - len(columns)]
        return add(
            *(
                mul((-1) ** place, row[column], minor(columns[:place] + columns[place + 1 :]))
                for place, column in enumerate(columns)
            )
        )

    return minor(tuple(range(len(rows))))
