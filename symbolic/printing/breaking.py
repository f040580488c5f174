"""A formula, or a chain of equalities, as lines of a given width."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from symbolic.printing import measure
from symbolic.printing.boxes import NOTHING, Box, row
from symbolic.printing.formats import layout_for, write
from symbolic.printing.letters import columns
from symbolic.printing.naming import Namer
from symbolic.printing.relations import RELATIONS
from symbolic.printing.splitting import Splitter
from symbolic.printing.style import Level, Style
from symbolic.printing.tex import shielded
from symbolic.terms import Term

_SAFETY = 0.97  # the estimate of TeX's widths is good to about this
_LINE_GAP, _NARROWEST, _BESIDE_MATRIX = 0.5, 4, 2.5
_SHORT_LEFT, _LONG_LEFT = 0.15, 0.4  # shares of the line
_ANSI = re.compile(r"\x1b\[[0-9;]*m")


@dataclass(frozen=True)
class Line:
    """The two sides of `&`. `link` is the index of the chain's side that the line belongs to.

    Sizes are in ems; for `text` the width is in columns.
    """

    left: str
    right: str
    link: int
    width: float
    height: float


class _Row(NamedTuple):
    link: int
    left: Box
    right: Box


def lines(
    sides: Sequence[Term], style: Style, width: float = inf, relations: Sequence[str] = ()
) -> list[Line]:
    """`a = b`, then `= c` and so on, each broken to the width. One side is a lone formula.

    `relations` are the heads between the sides, `eq` where not given. What a long formula repeats,
    and the entries of a matrix that is too wide, get names, which the first lines define. What
    can't break, such as a long number, stays too wide, as its line's `width` tells.
    """
    layout = layout_for(style, *sides)
    size = (measure.TextRuler() if layout.is_text else measure.Ruler()).width
    room = width if layout.is_text else width * _SAFETY
    namer = Namer(sides, layout, size, room)
    namer.name_repeats()
    namer.name_entries(room - _BESIDE_MATRIX)
    first, *rest = [layout.box(x, Level.SUM if sides[1:] else Level.LIST) for x in namer.sides]
    definitions = [
        _Row(0, layout.box(name), row(RELATIONS["define"], layout.box(entry)))
        for entry, name in namer.names.items()
    ]
    heads = [*relations, *["eq"] * len(rest)]
    links = [
        _Row(link, NOTHING, row(RELATIONS[head], side))
        for link, (head, side) in enumerate(zip(heads, rest, strict=False), 1)
    ]

    def broken(rows: list[_Row]) -> list[Line]:
        margin = max(size(left) for _, left, _ in rows)
        return [
            Line(
                "" if position else write(left, style),
                write(part, style).rstrip() if layout.is_text else write(part, style).strip(),
                link,
                margin + size(part),
                measure.height(part if position else row(left, part)) + _LINE_GAP,
            )
            for link, left, right in rows
            for position, part in enumerate(Splitter(size).lines(right, room - margin))
        ]

    def badness(laid: list[Line]) -> tuple[float, float]:
        return max(room, *(line.width for line in laid)), sum(line.height for line in laid)

    # The left side stands beside the first right side, or else on a line of its own.
    choices = []
    if links and size(first) < room - _NARROWEST:
        choices.append(broken([*definitions, links[0]._replace(left=first), *links[1:]]))
    if not choices or len(choices[0]) > len(definitions + links) or badness(choices[0])[0] > room:
        whole = [_Row(0, NOTHING, row(left, right)) for _, left, right in definitions]
        choices.append(broken([*whole, _Row(0, NOTHING, first), *links]))
        if len(choices[0]) > len(definitions + links) and size(first) > _LONG_LEFT * room:
            return choices[-1]  # rather than a column of scraps at the margin
    is_short = (
        size(first) < (_LONG_LEFT if definitions else _SHORT_LEFT) * room
        and badness(choices[0])[0] <= room
    )
    return choices[0] if is_short else min(choices, key=badness)


def aligned(broken: Sequence[Line], style: Style) -> str:
    """The lines as one formula: `aligned` for TeX where there are several, else plain lines."""
    if style.format == "text":
        margin = max(columns(_ANSI.sub("", line.left)) for line in broken)
        return "\n".join((line.left or " " * margin) + line.right for line in broken)
    if len(broken) == 1:
        return f"{broken[0].left} {broken[0].right}".strip()
    rows = (shielded(f"{line.left} &{line.right}".lstrip()) for line in broken)
    return r"\begin{aligned} " + r" \\ ".join(rows) + r" \end{aligned}"
