"""Sums, products, quotients and powers."""

import re

from symbolic.functions import FUNCTIONS
from symbolic.printing import boxes
from symbolic.printing.boxes import (
    Accent,
    Box,
    Fence,
    Glyph,
    Row,
    Scripts,
    Stack,
    edge,
    kind_at,
    row,
)
from symbolic.printing.layout import DIFFERENTIAL, Layout, unguarded
from symbolic.printing.letters import GREEK
from symbolic.printing.style import Level, Piece, Spelling
from symbolic.shapes import shape
from symbolic.terms import HALF, MINUS_ONE, ONE, E, Num, Op, Sym, Term, as_integer, is_op, op, parts

_ENTRYWISE = Glyph(r" \odot ", " ⊙ ", "times")
_CIRCLE = Glyph(r"\odot", "⊙")
_HALF, _QUARTER = Glyph("", "½", "word"), Glyph("", "¼", "word")
_VULGAR = {HALF: _HALF, op("div", 1, 2): _HALF, ONE / 4: _QUARTER, op("div", 1, 4): _QUARTER}
_FUNCTION_ROLES = ("F", "F*", "I", "p", "t", "h")
_FUNCTION_LETTERS = ("Gamma", "psi", "zeta", "B", "E", "F", "H", "I", "W", "f")
WAVES = [name + h for name in ("sin", "cos", "tan", "cot", "sec", "csc") for h in ("", "h")]
_NAMES = [name for head, function in FUNCTIONS.items() for name in (head, *function.aliases)]
_WORD = re.compile("|".join([*_NAMES, *GREEK, "tr|det|inv|dot|diag|sum|max|min|oo|and|or"]))
_LONGEST_EXPONENT = 12


def _factors(term: Term) -> list[Term]:
    term = unguarded(term)
    if isinstance(term, Op) and term.head == "mul" and term.args:
        first, *rest = term.args
        return [*_factors(first), *(f for later in rest for f in _unsigned_factors(later))]
    return [term]


def _unsigned_factors(term: Term) -> list[Term]:
    factors = _factors(term)
    return [term] if isinstance(factors[0], Num) and factors[0].value < 0 else factors


def _signed(layout: Layout, term: Term) -> tuple[bool, Piece]:
    """Whether the term starts with a minus, and the rest of it."""
    first, *rest = factors = _factors(term)
    if not (isinstance(first, Num) and first.value < 0):
        return False, product(layout, factors)
    return True, product(layout, rest if first is MINUS_ONE and rest else [-first, *rest])


def _sum(layout: Layout, term: Op) -> Piece:
    if len(term.args) < 2:
        return layout.piece(term.args[0] if term.args else Num(0))
    items = [layout.box(term.args[0], Level.SUM)]
    for summand in term.args[1:]:
        negative, piece = _signed(layout, summand)
        items += [boxes.MINUS if negative else boxes.PLUS, layout.within(piece, Level.BIG)]
    return Piece(row(*items), Level.SUM)


def _signed_product(layout: Layout, term: Op) -> Piece:
    if not term.args:
        return layout.piece(Num(1))
    negative, piece = _signed(layout, term)
    if not negative:
        return piece
    return Piece(row(boxes.NEGATIVE, layout.within(piece, Level.BIG)), Level.NEGATIVE)


def product(layout: Layout, factors: list[Term]) -> Piece:
    pieces = [layout.piece(layout.whole(factor)) for factor in factors]
    if len(pieces) == 1:
        return pieces[0]
    if layout.is_text and factors[0] in _VULGAR and not layout.style.decimals:
        pieces[0] = Piece(_VULGAR[factors[0]])
    tensors = [bool(shape(factor)) for factor in factors]
    spells_a_word = not layout.is_text and _spells_a_word(pieces)
    items: list[Box] = []
    for position, piece in enumerate(pieces):
        following = pieces[position + 1] if position + 1 < len(pieces) else None
        if sum(tensors) > tensors[position] and (tensors[position] or piece.level is Level.DOT):
            box = (piece.closed or piece.box) if piece.level > Level.PRODUCT else Fence(piece.box)
        else:
            box = _factor(layout, piece, following)
        if any(tensors[:position]) and piece.level is Level.SUM:
            box = Fence(piece.box)  # here square brackets would pick an entry
        if tensors[position] and any(tensors[:position]):
            items.append(_ENTRYWISE)
        elif position:
            joint = between(layout, factors[position - 1], items[-1], box)
            items += breakable(boxes.THIN if joint is boxes.GAP and spells_a_word else joint)
        items.append(box)
    last = pieces[-1]
    if items[-1] is not last.box:
        return Piece(row(*items), Level.PRODUCT)
    closed = row(*items[:-1], last.closed) if last.closed else None
    return Piece(row(*items), min(last.level, Level.PRODUCT), closed)


def _spells_a_word(pieces: list[Piece]) -> bool:
    """As l and n do, or m and u, when TeX sets them side by side."""
    firsts = (edge(piece.box, 0) for piece in pieces)
    letters = (x.tex if isinstance(x, Glyph) and len(x.tex) == 1 else " " for x in firsts)
    return bool(_WORD.search("".join(letters)))


def _factor(layout: Layout, piece: Piece, following: Piece | None) -> Box:
    if following is None:
        return layout.group(piece) if piece.level in _BRACKETED_LAST else piece.box
    if piece.level < Level.PRODUCT:
        return layout.group(piece)
    # log p log q is plain enough, but log 2 cosh x often means log(2 cosh x).
    name = edge(piece.box, 0)
    stops_reach = following.level is Level.OPERATOR and edge(following.box, 0) == name
    before_bracket = following.level < Level.OPERATOR or boxes.has_brackets(edge(following.box, 0))
    match piece.box:
        case Row((boxes.RADICAL, Glyph(kind="digit") as number)) if before_bracket:
            return row(boxes.RADICAL, Fence(number))
    return piece.box if stops_reach else piece.closed or piece.box


_BRACKETED_LAST = (Level.LIST, Level.RELATION, Level.SUM, Level.NEGATIVE)


def breakable(joint: Box) -> list[Box]:
    return [joint] if joint is boxes.DOT else [boxes.JOINT, joint]


def between(layout: Layout, before: Term, left: Box, right: Box) -> Box:
    """What keeps two factors from being read as one number, one name or a call."""
    first, last = edge(right, 0), edge(left, -1)
    is_numeral = isinstance(left, Glyph | Stack) and _is_numeral(before)
    if kind_at(right, 0) == "digit" or first in (_HALF, _QUARTER):
        return boxes.DOT
    if isinstance(first, Stack) and is_numeral and kind_at(first.top, 0) == "digit":
        return boxes.DOT
    if isinstance(first, Fence) and first.pair not in boxes.BARS:
        if _could_be_called(before) or kind_at(left, 0) == "operator":
            return boxes.DOT
        return boxes.GAP if layout.is_text and not _hugs_bracket(left) else boxes.NOTHING
    if kind_at(right, 0) in ("operator", "big"):
        return boxes.GAP
    if DIFFERENTIAL in (first, edge(left, 0)) or last == Glyph("d", "d"):
        return boxes.THIN
    if is_numeral and kind_at(right, 0) == "letter":
        return boxes.GAP if left in (_HALF, _QUARTER) else boxes.NOTHING
    if "word" in (kind_at(left, -1), kind_at(right, 0)) or kind_at(left, 0) == "operator":
        return boxes.THIN
    is_call = isinstance(last, Fence) and isinstance(left, Row)
    ends_high = isinstance(last, Accent) and last.command == r"\sqrt"
    return boxes.THIN if is_call or ends_high or last == Glyph("!", "!") else boxes.GAP


def _is_numeral(term: Term) -> bool:
    return all(isinstance(part, Num) or is_op(part, "decimal") for part in parts(term, "div"))


def _hugs_bracket(box: Box) -> bool:
    return not isinstance(box, Scripts) or box.sup is None


def _could_be_called(term: Term) -> bool:
    if isinstance(term, Op) and term.head in ("pow", "index", "transpose", "inverse"):
        return _could_be_called(term.args[0])
    if not isinstance(term, Sym):
        return False
    return term.role in _FUNCTION_ROLES or term.name.partition("_")[0] in _FUNCTION_LETTERS


def _quotient(layout: Layout, term: Op) -> Piece:
    top, bottom = map(layout.piece, term.args)
    if not layout.is_linear:
        return Piece(Stack(top.box, bottom.box), Level.FRACTION)
    negative, unsigned = _signed(layout, term.args[0]) if top.level is Level.NEGATIVE else (0, top)
    whole = unsigned.level >= Level.PRODUCT or unsigned.level is Level.DOT
    above = (unsigned.closed or unsigned.box) if whole else layout.group(unsigned)
    below = bottom.closed if bottom.level is Level.OPERATOR else None
    below = bottom.box if is_op(term.args[1], "sqrt") else below
    box = row(above, boxes.SLASH, below or layout.within(bottom, Level.POWER))
    if negative:
        return Piece(row(boxes.NEGATIVE, box), Level.NEGATIVE)
    return Piece(box, Level.DOT if unsigned.level is Level.DOT else Level.SLASH)


def raised(layout: Layout, base: Term, exponent: Box) -> Piece:
    piece = layout.piece(base)
    box = piece.box if piece.level is Level.ATOM else Fence(piece.box)
    if isinstance(box, Row) and box.items[0] is DIFFERENTIAL and exponent is not boxes.TRANSPOSE:
        box = Fence(box)
    if isinstance(box, Row):
        *start, end = box.items
        return Piece(row(*start, boxes.scripted(end, sup=exponent)), Level.POWER)
    return Piece(boxes.scripted(box, sup=exponent), Level.POWER)


def _power(layout: Layout, term: Op) -> Piece:
    base, exponent = term.args
    if base is E:
        return _exponential(layout, Op("exp", (exponent,)))
    above = layout.script(exponent)
    if isinstance(base, Op) and base.head in WAVES and (as_integer(exponent) or 0) > 1:
        return layout.prefix(boxes.scripted(edge(layout.box(base), 0), sup=above), base.args[0])
    return raised(layout, base, row(_CIRCLE, above) if len(shape(base)) > 1 else above)


def _exponential(layout: Layout, term: Op) -> Piece:
    (argument,) = term.args
    if argument.size <= 2 * _LONGEST_EXPONENT and _fits_above(above := layout.script(argument)):
        return raised(layout, E, above)
    closed = layout.call(Glyph(r"\exp", "exp", "operator"), argument).box
    return Piece(closed, Level.OPERATOR, closed)


def _fits_above(exponent: Box) -> bool:
    inside = list(boxes.descendants(exponent))
    glyphs = [part for part in inside if isinstance(part, Glyph) and part.text.strip()]
    towers = any(isinstance(p, Scripts) and p.sup and p.base == Glyph("e", "e") for p in inside)
    is_compound = any(glyph.kind in ("slash", "sign") for glyph in glyphs)
    if is_compound and any(isinstance(part, Fence) and part.pair == "()" for part in inside):
        return False
    return not towers and not boxes.is_tall(exponent) and len(glyphs) <= _LONGEST_EXPONENT


ARITHMETIC: dict[str, Spelling] = {
    "add": _sum,
    "mul": _signed_product,
    "div": _quotient,
    "pow": _power,
    "exp": _exponential,
}
