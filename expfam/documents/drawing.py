"""Formulas as outlines, with no TeX and no font on the reader's side."""

from functools import lru_cache
from typing import Any, NamedTuple
from xml.etree import ElementTree

import resvg_py
import ziamath
from ziamath.nodes import Mrow
from ziamath.operators import get_params
from ziamath.tex import tex2mml
from ziamath.zmath import denamespace

UNITS = 24
"""To the em, in a drawing's own coordinates."""

_OPENINGS = frozenset("([{,=≈<>≤≥")


class Drawing(NamedTuple):
    """`marks` are SVG in the current colour, which use the `glyphs`. Sizes are in ems."""

    marks: str
    glyphs: tuple[str, ...]
    view: str
    width: float
    ascent: float
    depth: float

    @property
    def height(self) -> float:
        return self.ascent + self.depth


class _Row(Mrow, tag="row"):  # type: ignore[misc, call-arg]
    """ziamath sets each row on trial, to size its brackets, which doubles the work at each level.

    A trial leaves brackets out, so it needs none of its own; nor does a row without brackets.
    """

    def _get_height_nostretch(self, line: list[ElementTree.Element], **how: Any) -> Any:
        if how.get("nostretch") or not any(_stretches(s) for part in line for s in part.iter("mo")):
            return 0, 0
        return super()._get_height_nostretch(line, **how)


_Row.mtag = "mrow"


def _stretches(sign: ElementTree.Element) -> bool:
    usual = get_params(sign.text or "", sign.get("form", "infix")).get("stretchy", "false")
    return bool(sign.get("stretchy", usual) != "false")


def _as_in_tex(element: ElementTree.Element, is_small: bool) -> None:
    """Size and space things as TeX does, without the rows that hold only one thing."""
    if element.tag == "mtable":
        element.attrib |= {"columnspacing": "1em", "rowspacing": "0.45em"}
    if element.text == "∂":
        element.tag, element.text = "mi", "𝜕"
    if is_small and element.text in ("∑", "∏", "∫"):
        element.set("displaystyle", "false")
    if element.get("width") == "negativethinmathspace":
        element.set("width", "0")
    if element.get("maxsize") == "1.2em":  # \big, for which the font's next size is too large
        element.attrib = {"stretchy": "false"}
    before = ""
    for position, child in enumerate(element):
        _as_in_tex(child, is_small or element.tag == "mfrac")
        if child.tag == "mrow" and len(child) == 1 and not child.attrib and child[0].tag != "mo":
            element[position] = child[0]
        elif child.text == "−" and before in _OPENINGS:
            child.set("form", "prefix")
        elif child.tag == "mo" and (child.text or "").isalpha() and before not in _OPENINGS:
            child.set("lspace", "0.17em")
        before = before if child.tag == "mspace" else child.text or ""


@lru_cache(maxsize=4096)
def drawn(katex: str, inline: bool = False) -> Drawing:
    maths = denamespace(ElementTree.fromstring(tex2mml(katex, inline)))
    _as_in_tex(maths, inline)
    for element in maths.iter():
        element.tag = "row" if element.tag in ("math", "mrow") else element.tag
    svg = ziamath.Math(maths, size=UNITS).svgxml()
    left, top, width, height = map(float, svg.attrib["viewBox"].split())
    # The space before a relation or after \quad is part of the line.
    left, width = min(left, 0), width + max(left, 0)
    for glyph in svg.iter("symbol"):
        glyph.set("overflow", "visible")  # clipping each glyph is slow
    written = [(part.tag, ElementTree.tostring(part, encoding="unicode")) for part in svg]
    marks = "".join(text for tag, text in written if tag != "symbol")
    return Drawing(
        marks.replace('"black"', '"currentColor"'),
        tuple(text for tag, text in written if tag == "symbol"),
        f"{left:g} {top:g} {width:g} {height:g}",
        width / UNITS,
        -top / UNITS,
        (top + height) / UNITS,
    )


def placed_svg(drawing: Drawing, x: float, baseline: float) -> str:
    """Within a picture whose unit is the em."""
    place = f'x="{x:.3f}" y="{baseline - drawing.ascent:.3f}"'
    size = f'width="{drawing.width:.3f}" height="{drawing.height:.3f}"'
    return f'<svg {place} {size} viewBox="{drawing.view}" overflow="visible">{drawing.marks}</svg>'


def whole_svg(body: str, glyphs: tuple[str, ...], width: float, height: float, ink: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width * UNITS:.0f}" '
        f'height="{height * UNITS:.0f}" viewBox="0 0 {width:.3f} {height:.3f}" color="{ink}">'
        f"<defs>{''.join(dict.fromkeys(glyphs))}</defs>{body}</svg>"
    )


def rasterized(svg: str, zoom: float, background: str | None = None) -> bytes:
    has_text = "<text" in svg
    return bytes(
        resvg_py.svg_to_bytes(svg, zoom=zoom, background=background, skip_system_fonts=not has_text)
    )
