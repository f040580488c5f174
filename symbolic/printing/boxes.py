"""The layout tree, from which every format is written and by which widths are measured."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal[
    "letter",
    "digit",
    "word",
    "operator",
    "big",
    "sign",
    "times",
    "slash",
    "relation",
    "comma",
    "space",
    "bracket",
]


class Glyph(NamedTuple):
    """What is never taken apart, as TeX and as Unicode."""

    tex: str
    text: str
    kind: Kind = "letter"


class Row(NamedTuple):
    items: tuple[Box, ...]


class Scripts(NamedTuple):
    base: Box
    sub: Box | None = None
    sup: Box | None = None


class Stack(NamedTuple):
    """A fraction, or a binomial coefficient."""

    top: Box
    bottom: Box
    command: str = r"\frac"


class Fence(NamedTuple):
    body: Box
    pair: str = "()"


class Accent(NamedTuple):
    """A body under a mark or a radical. `text` is the combining character."""

    body: Box
    command: str
    text: str = ""


class Tint(NamedTuple):
    body: Box
    role: str


class Grid(NamedTuple):
    """A matrix."""

    rows: tuple[tuple[Box, ...], ...]


Box: TypeAlias = Glyph | Row | Scripts | Stack | Fence | Accent | Tint | Grid

BARS = ("||", "‖‖")
NOTHING = Row(())
PLUS, MINUS = Glyph(" + ", " + ", "sign"), Glyph(" - ", " − ", "sign")
NEGATIVE = Glyph("-", "−")
DOT = Glyph(r" \cdot ", " · ", "times")
TIMES = Glyph(r" \times ", " × ", "times")
JOINT = Glyph("", "", "times")  # between two factors, where a line may break
SLASH = Glyph("/", "/", "slash")
COMMA = Glyph(", ", ", ", "comma")
TIGHT_COMMA = Glyph(",", ",")
GAP = Glyph("", " ", "space")
THIN = Glyph(r"\, ", " ", "space")
PRIME, STAR, TRANSPOSE = Glyph(r"\prime", "′"), Glyph("*", "*"), Glyph(r"\top", "ᵀ")
RADICAL = Glyph(r"\surd", "√")
NABLA = Glyph(r"\nabla", "∇")


def row(*boxes: Box) -> Box:
    items = [item for box in boxes for item in (box.items if isinstance(box, Row) else (box,))]
    return items[0] if len(items) == 1 else Row(tuple(items))


def joined(boxes: Iterable[Box], separator: Box = COMMA) -> Box:
    return row(*[part for box in boxes for part in (separator, box)][1:])


def digits(number: int | str) -> Glyph:
    return Glyph(str(number), str(number), "digit")


def scripted(base: Box, sub: Box | None = None, sup: Box | None = None) -> Box:
    """The base with scripts, which share a column with those that it has: σ₁²."""
    if isinstance(base, Scripts) and not (base.sub and sub) and not (base.sup and sup):
        return Scripts(base.base, base.sub or sub, base.sup or sup)
    return Scripts(base, sub, sup) if sub or sup else base


def children(box: Box) -> tuple[Box, ...]:
    match box:
        case Glyph():
            return ()
        case Row(items):
            return items
        case Scripts():
            return tuple(part for part in box if part is not None)
        case Stack(top, bottom):
            return top, bottom
        case Grid(rows):
            return tuple(cell for cells in rows for cell in cells)
    return (box.body,)


def descendants(box: Box) -> Iterator[Box]:
    waiting = [box]
    while waiting:
        yield (current := waiting.pop())
        waiting.extend(reversed(children(current)))


def edge(box: Box, side: Literal[0, -1]) -> Box:
    """What stands first (0) or last (−1) on the baseline."""
    while isinstance(box, (Row, Scripts, Tint)) and box[0]:
        box = box.items[side] if isinstance(box, Row) else box[0]
    return box


def kind_at(box: Box, side: Literal[0, -1]) -> Kind | None:
    outermost = edge(box, side)
    return outermost.kind if isinstance(outermost, Glyph) else None


def is_tall(box: Box) -> bool:
    match box:
        case Glyph():
            return box.kind == "big"
        case Stack() | Grid():
            return True
        case Scripts(base):
            return is_tall(base)
    return any(map(is_tall, children(box)))


def has_brackets(box: Box) -> bool:
    """Whether round or square brackets stand on the baseline."""
    match box:
        case Fence(_, "()" | "[]"):
            return True
        case Stack() | Grid():
            return False
        case Scripts(base):
            return has_brackets(base)
    return any(map(has_brackets, children(box)))


def has_bars(box: Box) -> bool:
    return any(isinstance(part, Fence) and part.pair in BARS for part in descendants(box))
