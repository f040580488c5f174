"""Sums that a reader sees as one quantity, such as the variance η₂ − η₁² or η₂ − η₁η₁ᵀ.

The normal form would multiply them out. So each takes the place of one of its symbols while the
term is written, and is put back afterwards.
"""

from collections.abc import Iterator
from typing import NamedTuple

from symbolic.kernel import Context
from symbolic.kernel.entries import is_listed
from symbolic.notation import members
from symbolic.shapes import shape
from symbolic.terms import Num, Sym, Term, add, is_op, mul, op, parts
from symbolic.textbook.features import base_of, is_tall
from symbolic.trees import calls, has_head

_MAX_CHUNKS = 4
_MAX_SIZE = 60


class Chunk(NamedTuple):
    """`name` stands for `value`, and `symbol` is then equal to `solved`."""

    name: Sym
    value: Term
    symbol: Sym
    solved: Term


def chunks_of(term: Term, kernel: Context) -> list[Chunk]:
    found: list[Chunk] = []
    for whole in dict.fromkeys(_enclosed(term)):
        taken = {chunk.symbol for chunk in found}
        if len(found) < _MAX_CHUNKS and taken.isdisjoint(whole.free):
            chunk = _solved(whole, kernel)
            if chunk and not any(chunk.symbol in other.value.free for other in found):
                found.append(chunk)
    return found


def _enclosed(term: Term) -> Iterator[Term]:
    """The sums of one member that are divided by, inverted, or under a logarithm."""
    for call in calls(term, "div", "log", "inverse", "det"):
        for inner in map(base_of, parts(call.args[-1], "mul")):
            if is_op(inner, "add") and inner.size <= _MAX_SIZE and len(members(inner)) < 2:
                is_free = len(inner.free) > 1 and inner.free <= term.free
                if is_free and not is_listed(inner) and (shape(inner) or not is_tall(inner)):
                    yield inner


def _solved(whole: Term, kernel: Context) -> Chunk | None:
    summands = parts(kernel.simplify(whole), "add")
    for summand in summands:
        *weights, symbol = parts(summand, "mul")
        rest = add(*(other for other in summands if other is not summand))
        if not isinstance(symbol, Sym) or shape(symbol) != shape(whole) or symbol in rest.free:
            continue
        is_curved = all(isinstance(c, Num) for c in weights) and has_head(rest, "pow", "dot")
        if len(shape(whole)) == 2 or (is_curved and not shape(whole)):
            offset = rest / mul(*weights)
            name = symbol.but(name=symbol.name + "'")
            for sign in (1, -1):
                value = sign * (symbol + offset)
                if kernel.holds(op("posdef", value) if shape(whole) else op("gt", value, 0)):
                    return Chunk(name, value, symbol, sign * name - offset)
    return None
