"""One HTML file that needs nothing else: notes, or slides that a keyboard or a click turns."""

from collections.abc import Iterable
from html import escape

from expfam.documents import blocks as b
from expfam.documents.document import Document, template
from expfam.documents.formulas import Formula, spoken
from expfam.documents.hypertext import Typesetter, web_page
from expfam.documents.legend import Entry
from expfam.documents.pictures import data_address, figure_bytes
from expfam.documents.prose import entry_text, plain_prose
from expfam.documents.setting import Key, Picture, Placed
from expfam.documents.slides import Slide
from expfam.documents.tables import Cell, Grid
from expfam.style import Options


def _tag(name: str, content: str, kind: str = "", clicks: int = 0) -> str:
    attributes = f' class="{kind}"' * bool(kind) + f' data-step="{clicks}"' * bool(clicks)
    return f"<{name}{attributes}>{content}</{name}>"


class _Writer(Typesetter):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document

    def formula(self, formula: Formula, options: Options, clicks: int = 0) -> str:
        is_deck, rows = self.document.slides is not None, []
        for line in formula.lines:
            left = _tag("span", self.maths(line.left), "left")
            right = _tag("span", self.maths(line.right), "right")
            reason = _tag("span", self.text(line.reason, options), "reason") if line.reason else ""
            cells = left + _tag("span", right + reason, "rest")
            own = formula.reveal(line) * is_deck
            rows.append(_tag("div", cells, "line", own and clicks + own))
        kinds = {"key": formula.display.key, "hanging": formula.overhang is not None}
        kind = " ".join(["display", *(name for name, applies in kinds.items() if applies)])
        label = escape(spoken(formula, options))
        return f'<div class="{kind}" role="math" aria-label="{label}">{"".join(rows)}</div>'

    def cell(self, cell: Cell, name: str) -> str:
        if isinstance(cell.content, Formula):
            return _tag(name, self.formula(cell.content, cell.options))
        return _tag(name, "<br>".join(self.text(line, cell.options) for line in cell.content))

    def run_together(self, entries: Iterable[Entry], options: Options) -> str:
        listed = (_tag("span", self.text(entry_text(entry), options)) for entry in entries)
        return _tag("p", " ".join(listed), "legend")

    def item(self, placed: Placed, clicks: int = 0) -> str:
        item, options = placed
        match item:
            case b.Heading(text, level):
                return _tag(f"h{level + 1}", self.text(text, options))
            case b.Paragraph(text, tone):
                return _tag("p", self.text(text, options), tone)
            case b.Bullets(_, tone, labels):
                body = "".join(_tag("li", self.text(text, options)) for text in item.labelled)
                return _tag("ul", body, "labelled" if labels else tone)
            case b.Break(page=True):
                return "<hr>"
            case b.Widget(snippet, title):
                is_titled = title and self.document.slides is None
                heading = _tag("h4", self.text(title, options)) if is_titled else ""
                return heading + _tag("div", snippet(options), "widget")
            case Formula():
                return self.formula(item, options, clicks)
            case Grid(rows):
                cells = ([self.cell(c, "td" if k else "th") for c in r] for k, r in enumerate(rows))
                return _tag("table", "".join(_tag("tr", "".join(row)) for row in cells), "grid")
            case Picture(draw, caption, name, width):
                source = data_address("svg+xml", figure_bytes(draw(options), "svg"))
                image = f'<img alt="{escape(name)}" style="width:{width:.1f}em" src="{source}">'
                return _tag("figure", image + _tag("figcaption", self.text(caption, options)))
            case Key(entries, brief=True):
                return self.run_together(entries, options)
            case Key(entries):
                pairs = (
                    (self.text([e.symbol], options), self.text(e.meaning, options)) for e in entries
                )
                return _tag("dl", "".join(_tag("dt", s) + _tag("dd", said) for s, said in pairs))
        return ""

    def slide(self, slide: Slide) -> str:
        title = self.text(slide.title, slide.options)
        self.document.progress(plain_prose(slide.title, slide.options))
        if not slide.body:
            return _tag("section", _tag("h1", title), "slide lead")
        items = ((self.item(placed, clicks), clicks) for placed, clicks in slide.clicks())
        body = [_tag("div", written, clicks=clicks) for written, clicks in items if written]
        body += [self.run_together(slide.legend, slide.options)] if slide.legend else []
        foot = _tag("footer", self.text(slide.section, slide.options))
        return _tag("section", "\n".join([_tag("h2", title), *body, foot]), "slide")


def html(document: Document) -> str:
    options, writer = document.options, _Writer(document)
    title, subtitle = (writer.text(text, options) for text in (document.title, document.subtitle))
    opening = _tag("h1", title) + _tag("p", subtitle, "subtitle")
    if document.slides is None:
        kind, script = "notes", ""
        body = [_tag("header", opening) * bool(title), *map(writer.item, document.items)]
    else:
        kind, script = "deck", _tag("script", template("deck.js"))
        body = [_tag("section", opening, "slide lead") * bool(title)]
        body += map(writer.slide, document.slides)
    shades = "".join(f"--{name}:{colour};" for name, colour in document.shades._asdict().items())
    glyphs = f'<svg class="glyphs" aria-hidden="true">{"".join(writer.glyphs)}</svg>'
    content = "\n".join([glyphs, _tag("main", "\n".join(filter(None, body))), script])
    style = f":root{{{shades}}}\n{template('page.css')}"
    return web_page(plain_prose(document.title, options), options.lang, style, content, kind)
