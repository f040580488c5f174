"""Blocks set to the width of a page. What the writers get has no choice of layout left in it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from expfam.documents import blocks as b
from expfam.documents.formulas import Formula, set_display
from expfam.documents.legend import Entry, legend
from expfam.documents.prose import SMALL, height_of
from expfam.documents.tables import Grid, paged, set_table
from expfam.style import Options, Palette
from symbolic.phrases import phrase

if TYPE_CHECKING:
    import matplotlib.figure

Progress: TypeAlias = Callable[[str], None]

INDENT = 1.0
"""Of a display from the margin, and of a key result from the edges of its panel."""

_EMS_PER_INCH, _AROUND_FIGURE, _FIGURE_SHARE, _TALLEST_PANEL = 7.2, 1.2, 0.8, 30


class Page(NamedTuple):
    """The room for the body, in ems."""

    width: float
    height: float = inf


NOTES, SLIDE = Page(41), Page(40.5, 20.8)
# What LaTeX's article and Beamer's 4:3 leave at their usual sizes.
HOST_NOTES, HOST_SLIDE = Page(32.5), Page(27.8, 18.5)


@dataclass(frozen=True)
class Picture:
    """A figure with its size on the page. It is drawn when written, so few are held at once."""

    draw: Callable[[Options], matplotlib.figure.Figure]
    caption: b.Words
    name: str
    width: float
    height: float


@dataclass(frozen=True)
class Key:
    """A legend's entries. `brief` ones are run together, and others make a table."""

    entries: tuple[Entry, ...]
    brief: bool
    bare: bool


Item: TypeAlias = (
    b.Heading
    | b.Paragraph
    | b.Bullets
    | b.Widget
    | b.Break
    | b.Directive
    | Formula
    | Grid
    | Picture
    | Key
)


class Placed(NamedTuple):
    item: Item
    options: Options


class Shades(NamedTuple):
    """The colours of a page apart from its symbols', as `#rrggbb`."""

    ink: str
    paper: str
    muted: str
    rule: str
    panel: str

    @staticmethod
    def of(palette: Palette) -> Shades:
        ink, paper = (bytes.fromhex(colour[1:]) for colour in (palette.ink, palette.paper))

        def mixed(share: float) -> str:
            mixture = (round(share * i + (1 - share) * p) for i, p in zip(ink, paper, strict=True))
            return "#" + bytes(mixture).hex()

        return Shades(*map(mixed, (1, 0, 0.64, 0.24, 0.045)))


def formulas_of(shown: b.Display, options: Options, page: Page) -> list[Formula]:
    """A panel can't break across pages, so a result that is very tall goes without."""
    formulas = set_display(shown, options, page.width - INDENT * (2 if shown.key else 1))
    if shown.key and any(formula.height > _TALLEST_PANEL for formula in formulas):
        return formulas_of(replace(shown, key=False), options, page)
    return formulas


def key_of(block: b.Legend, options: Options) -> Key:
    entries = legend(
        block.terms, options, unit_carrier=block.unit_carrier, bare=block.bare, brief=block.brief
    )
    return Key(tuple(entries), block.brief, block.bare)


def _picture(block: b.Figure, options: Options, page: Page) -> Picture:
    width, height = (inches * _EMS_PER_INCH for inches in block.inches)
    caption = SMALL * height_of(block.caption, options, page.width / SMALL)
    scale = min(
        1, _FIGURE_SHARE * page.width / width, (page.height - caption - _AROUND_FIGURE) / height
    )
    return Picture(block.draw, block.caption, block.name, width * scale, height * scale)


def set_blocks(blocks: Iterable[b.Block], options: Options, page: Page) -> Iterator[Placed]:
    is_skipped, figures = False, 0
    for block in blocks:
        items: Sequence[Item] = ()
        match block:
            case b.Renaming(notation):
                options = options.but(notation=notation)
            case b.Directive("skip"):
                is_skipped = True
            case b.Display():
                formulas = formulas_of(block, options, page)
                items, is_skipped = [replace(f, checked=not is_skipped) for f in formulas], False
            case b.Table():
                grids = set_table(block, options, page.width)
                items = [p for grid in grids for p in paged(grid)] if page.height == inf else grids
            case b.Figure():
                if block.caption and page.height == inf:
                    number = phrase("document.figure", number=(figures := figures + 1))
                    block = replace(block, caption=(number, *block.caption))
                items = [_picture(block, options, page)]
            case b.Legend():
                items = [key] if (key := key_of(block, options)).entries else []
            case b.Bullets(()):
                pass
            case _:
                items = [block]
        yield from (Placed(item, options) for item in items)
