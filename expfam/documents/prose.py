"""Running text: its pieces in a language, their size in ems, and where their lines end."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TypeAlias

from expfam import words
from expfam.documents.blocks import Part, Words
from expfam.documents.legend import Entry
from expfam.style import Options
from symbolic.phrases import Phrase
from symbolic.printing import Style, measure
from symbolic.printing.formats import layout_for
from symbolic.terms import Term

Pieces: TypeAlias = Sequence[words.Piece]

SMALL = 0.8
"""The size of reasons, captions and legends, against that of the text."""

_LEADING, _INLINE_SHRINKAGE, _SAFETY = 1.25, 0.7, 0.96
LEGEND_GAP = 1.2


def pieces(text: Iterable[Part], options: Options) -> list[words.Piece]:
    return words.merged(
        piece
        for part in text
        for piece in (words.pieces(part, options) if isinstance(part, Phrase) else [part])
    )


def prose(text: Iterable[Part], options: Options) -> str:
    return words.prose(pieces(text, options), options)


def plain_prose(text: Iterable[Part], options: Options) -> str:
    return prose(text, options.but(format="text", terminal=False))


def terms_in(text: Words, options: Options) -> list[Term]:
    return [piece for piece in pieces(text, options) if isinstance(piece, Term)]


@lru_cache(maxsize=4096)
def _size(term: Term, style: Style) -> tuple[float, float]:
    box = layout_for(style, term).box(term)
    return measure.width(box), measure.height(box)


def width_of(text: Pieces, options: Options) -> float:
    return sum(
        measure.text_width(piece) if isinstance(piece, str) else _size(piece, options.style)[0]
        for piece in text
    )


def line_height(text: Pieces, options: Options) -> float:
    heights = (_size(piece, options.style)[1] for piece in text if isinstance(piece, Term))
    return max(_LEADING, _INLINE_SHRINKAGE * max(heights, default=0))


def _unbreakable(text: Pieces) -> Iterator[list[words.Piece]]:
    """Each word with the space after it. A particle stays with the maths that it follows."""
    word: list[words.Piece] = []
    for piece in text:
        for part in re.findall(r"\S+\s*|\s+", piece) if isinstance(piece, str) else [piece]:
            word.append(part)
            if isinstance(part, str) and part[-1].isspace():
                yield word
                word = []
    yield from [word] if word else []


def _filled(widths: Iterable[float], room: float) -> Iterator[bool]:
    """Whether each item starts a line."""
    used = room
    for width in widths:
        yield (starts := used + width > room * _SAFETY)
        used = width if starts else used + width


def wrapped(text: Pieces, options: Options, room: float) -> list[list[words.Piece]]:
    units, lines = list(_unbreakable(text)), list[list[words.Piece]]()
    widths = (width_of(unit, options) for unit in units)
    for unit, starts in zip(units, _filled(widths, room), strict=True):
        lines.append(words.merged([*([] if starts else lines.pop()), *unit]))
    return lines


def height_of(text: Words, options: Options, room: float) -> float:
    """Maths that is wider than a line counts as several."""
    return sum(
        line_height(line, options) * (1 + int(width_of(line, options) / room))
        for line in wrapped(pieces(text, options), options, room)
    )


def entry_text(entry: Entry) -> list[words.Piece]:
    return words.merged([entry.symbol, ": ", *entry.meaning])


def unbroken(entry: Entry) -> list[words.Piece]:
    """With spaces at which no line ends."""
    return [p.replace(" ", "\xa0") if isinstance(p, str) else p for p in entry_text(entry)]


def legend_height(entries: Sequence[Entry], options: Options, room: float) -> float:
    """Of entries that are run together in small type, and never broken."""
    widths = (width_of(entry_text(entry), options) + LEGEND_GAP for entry in entries)
    return sum(_filled(widths, room / SMALL)) * SMALL * _LEADING
