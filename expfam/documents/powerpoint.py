"""A PowerPoint deck. Words are text that can be edited, and each line of a formula is a picture."""

from collections import defaultdict
from collections.abc import Iterable
from io import BytesIO
from itertools import accumulate
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.parts.image import ImagePart
from pptx.util import Emu, Pt

from expfam.documents import blocks as b
from expfam.documents.animation import timing
from expfam.documents.document import Document
from expfam.documents.drawing import Drawing, drawn, placed_svg, rasterized, whole_svg
from expfam.documents.formulas import GUTTER, Formula, spoken
from expfam.documents.pictures import figure_bytes
from expfam.documents.prose import SMALL, height_of, legend_height, plain_prose, unbroken
from expfam.documents.runs import runs
from expfam.documents.setting import INDENT, Picture, Placed
from expfam.documents.slides import BULLET_INDENT, GAP, PANEL_PADDING, Slide, height
from expfam.documents.tables import COLUMN_GAP, Grid
from expfam.style import Options
from symbolic.printing.letters import printable

# All lengths are in ems of 21 points, on PowerPoint's usual 16:9 page.
_POINTS, _WIDTH, _HEIGHT = 21, 960 / 21, 540 / 21
_LEFT, _RULE, _TOP, _FOOT = 2.3, 2.8, 3.4, 24.5
_MEASURE = _WIDTH - 2 * _LEFT
_TITLE_SLIDE, _TITLE_ONLY = 0, 5
_ZOOM, _AXIS = 3, 0.25
_LANGUAGES = {"en": "en-US", "ko": "ko-KR"}


def _lengths(*ems: float) -> list[Emu]:
    return [Emu(round(Pt(_POINTS) * length)) for length in ems]


def _rgb(colour: str) -> Any:
    return RGBColor(*bytes.fromhex(colour[1:]))  # type: ignore[no-untyped-call]


def _fill(target: Any, colour: str) -> None:
    target.fill.solid()
    target.fill.fore_color.rgb = _rgb(colour)


class _Canvas:
    """One slide, filled from the top. Shapes are kept by the click that shows them."""

    def __init__(
        self, slide: Any, document: Document, options: Options, images: dict[bytes, ImagePart]
    ) -> None:
        self.slide, self.document, self.options, self.images = slide, document, options, images
        self.shades, self.clicks = document.shades, 0
        self.shown: dict[int, list[int]] = defaultdict(list)

    def kept(self, shape: Any) -> Any:
        self.shown[self.clicks].append(shape.shape_id)
        return shape

    def words(
        self, shape: Any, text: Iterable[b.Part], size: float, colour: str, bold: bool = False
    ) -> Any:
        frame = shape.text_frame
        frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
        frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
        frame.paragraphs[0].alignment = PP_ALIGN.LEFT
        for look in runs(text, self.options):
            run = frame.paragraphs[0].add_run()
            run.text, font = look.text, run.font
            font.size = Pt(round(_POINTS * size))
            font.italic, font.bold = look.italic, bold or look.bold
            font.color.rgb = _rgb(look.colour or colour)
            font.name = "Times New Roman" if look.is_maths else None
            font._element.set("lang", _LANGUAGES[self.options.lang])
            font._element.set("baseline", str(25_000 * look.rise))
        return frame

    def text(
        self,
        text: Iterable[b.Part],
        box: tuple[float, float, float, float],
        small: bool = False,
        bold: bool = False,
    ) -> Any:
        shape = self.kept(self.slide.shapes.add_textbox(*_lengths(*box)))
        look = (SMALL * 0.95, self.shades.muted) if small else (0.95, self.shades.ink)
        return self.words(shape, text, *look, bold)

    def panel(self, box: tuple[float, float, float, float], colour: str) -> None:
        shape = self.kept(self.slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *_lengths(*box)))
        _fill(shape, colour)
        shape.line.fill.background()
        shape._element.remove(shape._element.find(qn("p:style")))  # the theme's shadow

    def rule(self, y: float, width: float = _MEASURE) -> None:
        self.panel((_LEFT, y, width, 0.04), self.shades.rule)

    def image(self, data: bytes, box: tuple[float, float, float, float], described: str) -> None:
        """`add_picture` searches the whole deck for each picture, in quadratic time."""
        part, shapes = self.slide.part, self.slide.shapes
        if data not in self.images:
            name = PackURI(f"/ppt/media/image{len(self.images) + 1}.png")
            self.images[data] = ImagePart(name, CONTENT_TYPE.PNG, part.package, data)
        link = part.relate_to(self.images[data], RELATIONSHIP_TYPE.IMAGE)
        picture = shapes._add_pic_from_image_part(self.images[data], link, *_lengths(*box))
        self.kept(picture).nvPicPr.cNvPr.set("descr", printable(described))

    def line(self, parts: list[Drawing], x: float, top: float, described: str) -> None:
        ascent, depth = max(p.ascent for p in parts), max(p.depth for p in parts)
        *starts, width = accumulate((part.width for part in parts), initial=0.0)
        body = "".join(placed_svg(p, start, ascent) for p, start in zip(parts, starts, strict=True))
        glyphs = tuple(glyph for part in parts for glyph in part.glyphs)
        svg = whole_svg(body, glyphs, width, ascent + depth, self.shades.ink)
        self.image(rasterized(svg, _ZOOM), (x, top, width, ascent + depth), described)

    def formula(self, formula: Formula, x: float, y: float) -> None:
        """Each line is centred in the height that the layout gave it."""
        drawings = [[drawn(tex) for tex in (r.left, r.right) if tex] for r in formula.lines]
        lefts = [drawn(line.left).width if line.left else 0 for line in formula.lines]
        widest = max(drawn(line.right).width for line in formula.lines if line.right)
        edge, before, described = x + max(lefts), self.clicks, spoken(formula, self.options)
        for line, parts, left in zip(formula.lines, drawings, lefts, strict=True):
            self.clicks = before + formula.reveal(line)
            axis = y + line.height / 2
            if parts:
                ascent, depth = max(p.ascent for p in parts), max(p.depth for p in parts)
                top = axis - (ascent + depth) / 2
                self.line(parts, edge - left, top, described if line is formula.lines[0] else "")
                axis = top + ascent - _AXIS
            if line.reason:
                start = edge + widest + GUTTER if formula.overhang is None else _LEFT
                frame = self.text(
                    line.reason, (start, axis - 0.6, _LEFT + _MEASURE - start, 1.2), True
                )
                frame.vertical_anchor = MSO_ANCHOR.MIDDLE
                if formula.overhang is not None:
                    frame.paragraphs[0].alignment = PP_ALIGN.RIGHT
            y += line.height
        self.clicks = before

    def grid(self, grid: Grid, y: float) -> None:
        *starts, width = accumulate(grid.widths, initial=0.0)
        for number, (row, tall) in enumerate(zip(grid.rows, grid.heights, strict=True)):
            if number < 2:
                self.rule(y, width)
            for cell, start in zip(row, starts, strict=True):
                x, top = _LEFT + start + COLUMN_GAP / 2, y + (tall - cell.height) / 2
                self.options = cell.options
                if isinstance(cell.content, Formula):
                    self.formula(cell.content, x, top)
                else:
                    text = (piece for line in cell.content for piece in line)
                    self.text(
                        text, (x, top, cell.width + COLUMN_GAP / 2, cell.height), bold=not number
                    )
            y += tall
        self.rule(y, width)

    def item(self, placed: Placed, y: float, tall: float) -> None:
        item, self.options = placed
        match item:
            case b.Heading(text):
                self.text(text, (_LEFT, y, _MEASURE, tall), bold=True)
            case b.Paragraph(text, tone):
                is_warning = tone not in ("plain", "aside")
                self.text(text, (_LEFT, y, _MEASURE, tall), tone == "aside", is_warning)
            case b.Bullets(items, _, labels):
                room = self.document.page.width - BULLET_INDENT
                for label, text in zip(labels or "•" * len(items), items, strict=True):
                    own = height_of(text, self.options, room)
                    self.text([label], (_LEFT + 0.5, y, BULLET_INDENT, own))
                    self.text(text, (_LEFT + BULLET_INDENT, y, room, own))
                    y += own + GAP
            case Formula():
                if item.display.key:
                    self.panel((_LEFT, y, _MEASURE, tall), self.shades.panel)
                self.formula(item, _LEFT + INDENT, y + PANEL_PADDING * item.display.key)
            case Grid():
                self.grid(item, y)
            case Picture(draw, caption, name, width, high):
                data = figure_bytes(draw(self.options), "png")
                self.image(data, ((_WIDTH - width) / 2, y, width, high), name)
                frame = self.text(caption, (_LEFT, y + high, _MEASURE, tall - high), True)
                frame.paragraphs[0].alignment = PP_ALIGN.CENTER

    def cover(self, title: b.Words, subtitle: b.Words) -> None:
        above, below = self.slide.placeholders
        self.words(above, title, 2, self.shades.ink, True).vertical_anchor = MSO_ANCHOR.BOTTOM
        self.words(below, subtitle, 1.2, self.shades.muted)
        self.rule(_HEIGHT / 2)
        if not subtitle:
            below._element.getparent().remove(below._element)

    def page(self, slide: Slide, number: int) -> None:
        self.words(self.slide.shapes.title, slide.title, 1.2, self.shades.ink, True)
        self.rule(_RULE)
        for text, side in ((slide.section, PP_ALIGN.LEFT), ((str(number),), PP_ALIGN.RIGHT)):
            if text:
                foot = self.slide.shapes.add_textbox(*_lengths(_LEFT, _FOOT, _MEASURE, 0.8))
                self.words(foot, text, 0.55, self.shades.muted).paragraphs[0].alignment = side
        y = _TOP
        for placed, self.clicks in slide.clicks():
            tall = height(placed, self.document.page)
            self.item(placed, y, tall - GAP)
            y += tall
        self.clicks, self.options = 0, slide.options
        if slide.legend:
            tall = legend_height(slide.legend, slide.options, self.document.page.width)
            entries = b.joined(map(unbroken, slide.legend), "\u2003")
            frame = self.text(entries, (_LEFT, _FOOT - tall - 0.2, _MEASURE, tall), True)
            frame.vertical_anchor = MSO_ANCHOR.BOTTOM
        if later := [self.shown[clicks] for clicks in sorted(self.shown) if clicks]:
            self.slide._element.append(parse_xml(timing(later)))


def _widescreen(document: Document) -> Any:
    """python-pptx's own template, which is 4:3, with just the two layouts that are used."""
    deck = Presentation()
    deck.slide_width, deck.slide_height = _lengths(_WIDTH, _HEIGHT)
    _fill(deck.slide_master.background, document.shades.paper)
    cover, page = (deck.slide_layouts[k] for k in (_TITLE_SLIDE, _TITLE_ONLY))
    for layout in [other for other in deck.slide_layouts if other not in (cover, page)]:
        deck.slide_layouts.remove(layout)
    middle = _HEIGHT / 2
    places = (
        (cover.placeholders[0], middle - 8.4, 8),
        (cover.placeholders[1], middle + 0.5, 4),
        (page.placeholders[0], _RULE - 2.1, 2),
    )
    for shape, top, tall in places:
        shape.left, shape.top, shape.width, shape.height = _lengths(_LEFT, top, _MEASURE, tall)
    about = deck.core_properties
    about.title = plain_prose(document.title, document.options)[:255]
    about.author = about.last_modified_by = about.comments = ""
    return deck


def powerpoint(document: Document) -> bytes:
    deck = _widescreen(document)
    cover, page = deck.slide_layouts
    images: dict[bytes, ImagePart] = {}

    def canvas(layout: Any, options: Options) -> _Canvas:
        return _Canvas(deck.slides.add_slide(layout), document, options, images)

    if document.title:
        canvas(cover, document.options).cover(document.title, document.subtitle)
    for slide in document.slides or ():
        document.progress(plain_prose(slide.title, slide.options))
        if slide.body:
            canvas(page, slide.options).page(slide, len(deck.slides))
        else:
            canvas(cover, slide.options).cover(slide.title, ())
    deck.save(written := BytesIO())
    return _undated(written)


def _undated(archive: BytesIO) -> bytes:
    """python-pptx dates each part by the clock."""
    with ZipFile(archive) as dated, ZipFile(written := BytesIO(), "w") as undated:
        for name in dated.namelist():
            undated.writestr(ZipInfo(name), dated.read(name), ZIP_DEFLATED)
    return written.getvalue()
