"""Boxes as TeX, for real TeX (`latex`) and for KaTeX and MathJax (`katex`)."""

import re
from collections.abc import Iterable

from symbolic.printing import boxes
from symbolic.printing.boxes import Accent, Box, Fence, Glyph, Grid, Row, Scripts, Stack, Tint
from symbolic.printing.style import Style, colour_name

_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+\Z")
_MOST_COLUMNS = 10  # of amsmath's pmatrix
DELIMITERS = {"{": r"\{", "}": r"\}", "‖": r"\|"}


def paint(tex: str, role: str, style: Style) -> str:
    colour = dict(style.colours).get(role)
    if colour is None:
        return tex
    if style.format == "katex":
        return rf"\textcolor{{{colour}}}{{{tex}}}"
    if style.named_colours:
        return rf"\mathcolor{{{colour_name(role)}}}{{{tex}}}"
    return rf"\mathcolor[HTML]{{{colour[1:].upper()}}}{{{tex}}}"


def to_tex(box: Box, style: Style, in_cell: bool = False) -> str:
    """`in_cell` keeps fractions at full size inside a matrix."""
    match box:
        case Glyph(tex):
            return tex
        case Row(items):
            return _concatenate(to_tex(item, style, in_cell) for item in items)
        case Tint(body, role):
            return paint(to_tex(body, style), role, style)
        case Scripts():
            return _scripts(box, style, in_cell)
        case Stack(top, bottom, command):
            command = command.replace("\\", r"\d") if in_cell else command
            parts = f"{{{to_tex(top, style)}}}{{{to_tex(bottom, style)}}}"
            # ziamath mangles \binom{ with nested braces, but not after a space.
            return command + " " * (command == r"\binom" and parts.count("{") > 2) + parts
        case Accent(body, command):
            return f"{command}{{{to_tex(body, style, in_cell)}}}"
        case Fence(body, pair):
            opening, closing = (DELIMITERS.get(side, side) for side in pair)
            left, right = _sizes(box)
            return _concatenate([left, opening, to_tex(body, style, in_cell), right, closing])
        case Grid(rows):
            # Full-size fractions need \\[…] between rows, which ziamath would print.
            tall = style.format == "latex" and any(map(boxes.is_tall, boxes.children(box)))
            lines = [" & ".join(to_tex(cell, style, tall) for cell in cells) for cells in rows]
            body_tex = (r" \\[2.5ex] " if tall else r" \\ ").join(map(shielded, lines))
            if len(rows[0]) <= _MOST_COLUMNS:
                return rf"\begin{{pmatrix}} {body_tex} \end{{pmatrix}}"
            return rf"\left(\begin{{array}}{{{'c' * len(rows[0])}}} {body_tex} \end{{array}}\right)"


def shielded(line: str) -> str:
    r"""A line that \\ or \begin before it can't take for an optional argument."""
    return "{}" + line if line.startswith("[") else line


def _sizes(fence: Fence) -> tuple[str, str]:
    if boxes.is_tall(fence.body):
        return r"\left", r"\right"
    if fence.pair in boxes.BARS:
        # After an opening bar TeX would space a minus as a difference.
        return (r"\left", r"\right") if boxes.edge(fence.body, 0) is boxes.NEGATIVE else ("", "")
    return (r"\bigl", r"\bigr") if is_enlarged(fence) else ("", "")


def is_enlarged(fence: Fence) -> bool:
    """Whether the brackets are one size up: around others, or around a high root."""
    if any(map(_is_high_root, boxes.descendants(fence.body))):
        return True
    items = fence.body.items if isinstance(fence.body, Row) else ()
    inner = [item.body for item in items if isinstance(item, Fence) and item.pair not in boxes.BARS]
    return boxes.has_brackets(fence.body) and any(map(_has_terms, [fence.body, *inner]))


def _is_high_root(box: Box) -> bool:
    inside = boxes.descendants(box) if isinstance(box, Accent) and box.command == r"\sqrt" else ()
    return any(isinstance(part, Scripts) and part.sub and part.sup for part in inside)


def _has_terms(box: Box) -> bool:
    return isinstance(box, Row) and (boxes.PLUS in box.items or boxes.MINUS in box.items)


def _scripts(box: Scripts, style: Style, in_cell: bool) -> str:
    tex = to_tex(box.base, style, in_cell)
    inner = box.base.body if isinstance(box.base, Tint) else box.base
    if isinstance(inner, Scripts) or (isinstance(inner, Glyph) and "_{" in inner.tex):
        tex = f"{{{tex}}}"
    if box.sub:
        tex += "_" + _argument(to_tex(box.sub, style))
    if box.sup:
        above = to_tex(box.sup, style)
        primes = above.replace(boxes.PRIME.tex, "'")
        tex += primes if not primes.strip("'") else "^" + _argument(above)
    return tex


def _argument(tex: str) -> str:
    return tex if len(tex) == 1 else f"{{{tex}}}"


def _concatenate(parts: Iterable[str]) -> str:
    written: list[str] = []
    for part in filter(None, parts):
        if written and part[0].isalnum() and _ENDS_IN_COMMAND.search(written[-1][-20:]):
            written.append(" ")
        written.append(part)
    return "".join(written)
