"""Conditions and equations."""

from collections import deque
from collections.abc import Sequence
from itertools import islice

from symbolic.conditions import MIRRORED
from symbolic.printing import boxes
from symbolic.printing.boxes import Box, Fence, Glyph, joined, row
from symbolic.printing.layout import Layout
from symbolic.printing.style import Level, Piece, Spelling
from symbolic.terms import Num, Op, Term, parts


def _relation(tex: str, text: str) -> Glyph:
    return Glyph(f" {tex} ", f" {text} ", "relation")


RELATIONS = {
    "eq": _relation("=", "="),
    "ne": _relation(r"\neq", "≠"),
    "lt": _relation("<", "<"),
    "le": _relation(r"\leq", "≤"),
    "gt": _relation(">", ">"),
    "ge": _relation(r"\geq", "≥"),
    "approx": _relation(r"\approx", "≈"),
    "propto": _relation(r"\propto", "∝"),
    "define": _relation(":=", ":="),
    "to": _relation(r"\to", "→"),
    "in": _relation(r"\in", "∈"),
}
_INTEGERS = Glyph(r"\mathbb{Z}", "ℤ")
_PROPERTIES = {
    "integer": row(RELATIONS["in"], _INTEGERS),
    "noninteger": row(_relation(r"\notin", "∉"), _INTEGERS),
    "posdef": row(_relation(r"\succ", "≻"), boxes.digits(0)),
}
_FARTHEST_BOUND = 32  # in a list of conditions, from the bound with which it makes an interval
_NEGATIVE_DEFINITE = row(_relation(r"\prec", "≺"), boxes.digits(0))
_SETS = {
    "reals": Glyph(r"\mathbb{R}", "ℝ"),
    "integers": _INTEGERS,
    "naturals": Glyph(r"\mathbb{N}_0", "ℕ₀"),
}
_WHERE = Glyph(r",\quad ", ",  ", "comma")
_AND = Glyph(r",\ ", ", ", "comma")
_OR = Glyph(r" \;\lor\; ", " or ", "relation")
_FOR_ALL = Glyph(r" \;\; \forall ", " ∀", "word")
_ELLIPSIS = Glyph(r"\dots", "…")
_BY = Glyph(r"\times", "×")


def _comparison(layout: Layout, term: Op) -> Piece:
    sides = [layout.box(side, Level.SUM) for side in term.args]
    return Piece(joined(sides, RELATIONS[term.head]), Level.RELATION)


def _property(layout: Layout, term: Op) -> Piece:
    match term:
        case Op("posdef", (Op("mul", (Num(-1), matrix)),)):
            return Piece(row(layout.box(matrix, Level.SUM), _NEGATIVE_DEFINITE), Level.RELATION)
    return Piece(row(layout.box(term.args[0], Level.SUM), _PROPERTIES[term.head]), Level.RELATION)


def _ascending(condition: Term) -> tuple[Term, str, Term] | None:
    match condition:
        case Op("lt" | "le" as relation, (low, high)):
            return low, relation, high
        case Op("gt" | "ge" as relation, (high, low)):
            return low, MIRRORED[relation], high
    return None


def _interval(layout: Layout, first: Term, second: Term) -> Box | None:
    """0 < θ < 1, from two bounds on the same expression."""
    one, other = _ascending(first), _ascending(second)
    if one is None or other is None:
        return None
    for (low, below, middle), (same, above, high) in ((one, other), (other, one)):
        if middle is same and middle.free:
            a, b, c = (layout.box(side, Level.SUM) for side in (low, middle, high))
            return row(a, RELATIONS[below], b, RELATIONS[above], c)
    return None


def _conjuncts(layout: Layout, conditions: Sequence[Term]) -> list[Box]:
    waiting, laid = deque(conditions), []
    while waiting:
        first = waiting.popleft()
        for position, second in enumerate(islice(waiting, _FARTHEST_BOUND)):
            if interval := _interval(layout, first, second):
                laid.append(interval)
                del waiting[position]
                break
        else:
            laid.append(layout.box(first, Level.RELATION))
    return laid


def _all(layout: Layout, term: Op) -> Piece:
    conditions = [part for condition in term.args for part in parts(condition, "and")]
    if len(conditions) < 2:
        return layout.piece(conditions[0]) if conditions else Piece(Glyph(r"\top", "true"))
    laid = _conjuncts(layout, conditions)
    return Piece(joined(laid, _AND), Level.LIST if len(laid) > 1 else Level.RELATION)


def _where(layout: Layout, term: Op) -> Piece:
    """The last side of an equation, and the conditions under which it holds."""
    value, conditions = layout.box(term.args[0]), _conjuncts(layout, list(term.args[1:]))
    return Piece(joined([value, joined(conditions, _AND)], _WHERE), Level.SUM)


def _any(layout: Layout, term: Op) -> Piece:
    if len(term.args) < 2:
        return layout.piece(term.args[0]) if term.args else Piece(Glyph(r"\bot", "false"))
    return Piece(joined((layout.box(part, Level.RELATION) for part in term.args), _OR), Level.LIST)


def _space(layout: Layout, term: Op) -> Piece:
    entries, *sizes = term.args
    above = joined(
        (layout.small.box(size, Level.SUM if len(sizes) < 2 else Level.PRODUCT) for size in sizes),
        _BY,
    )
    return Piece(boxes.scripted(layout.box(entries, Level.ATOM), sup=above if sizes else None))


def _for_all(layout: Layout, term: Op) -> Piece:
    condition, index, low, high = term.args
    values = Fence(joined([layout.box(low), _ELLIPSIS, layout.box(high)]), "{}")
    scope = row(_FOR_ALL, layout.box(index), RELATIONS["in"], values)
    return Piece(row(layout.box(condition, Level.RELATION), scope), Level.RELATION)


CONDITIONS: dict[str, Spelling] = {
    **dict.fromkeys(RELATIONS, _comparison),
    **dict.fromkeys(_PROPERTIES, _property),
    **dict.fromkeys(_SETS, lambda _, term: Piece(_SETS[term.head])),
    "and": _all,
    "where": _where,
    "or": _any,
    "forall": _for_all,
    "space": _space,
    "set": lambda layout, term: Piece(Fence(joined(map(layout.box, term.args)), "{}")),
    "ellipsis": lambda *_: Piece(_ELLIPSIS),
}
