"""Markdown with KaTeX maths; as slides, for Marp. Figures are inside the file."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from string import Template

from expfam.documents import blocks as b
from expfam.documents.document import SKIP, Document, comment_text, commented, template
from expfam.documents.formulas import Formula, as_maths
from expfam.documents.legend import Entry, legend_table
from expfam.documents.pictures import data_address, figure_bytes
from expfam.documents.prose import plain_prose, prose, unbroken
from expfam.documents.setting import Key, Picture, Placed
from expfam.documents.slides import Slide
from expfam.documents.tables import Cell, Grid
from expfam.style import Options

_PIXELS_PER_EM = 28
_STARTS_A_BLOCK = re.compile(r"^(\d*)([-+=.)])")


def _text(text: b.Words, options: Options) -> str:
    return _as_paragraph(prose(text, options))


def _as_paragraph(written: str) -> str:
    return _STARTS_A_BLOCK.sub(r"\1\\\2", written.strip())


def _quoted(text: str) -> str:
    """As a YAML string that can stand in an HTML comment."""
    return json.dumps(text, ensure_ascii=False).replace("<", r"\u003c").replace(">", r"\u003e")


def _comment(directive: b.Directive) -> str:
    return f"<!-- {comment_text(directive)} -->"


def _display(maths: str, checked: bool) -> str:
    return f"{_comment(SKIP)}\n\n" * (not checked) + f"$$\n{maths}\n$$"


def _run_together(entries: Iterable[Entry], options: Options) -> str:
    return "> " + " &emsp;".join(prose(unbroken(entry), options) for entry in entries)


def _cell(cell: Cell) -> str:
    if not isinstance(cell.content, Formula):
        return prose((piece for line in cell.content for piece in line), cell.options)
    # A bar would end the cell.
    maths = as_maths(cell.content, cell.options).replace(r"\|", r"\Vert ").replace("|", r"\vert ")
    return rf"$\displaystyle {' '.join(maths.split())}$"


@dataclass
class _Writer:
    document: Document
    figures: list[str] = field(default_factory=list)

    def picture(self, picture: Picture, options: Options) -> str:
        label = f"figure-{len(self.figures) + 1}"
        data = figure_bytes(picture.draw(options), "png", transparent=False)
        self.figures.append(f"[{label}]: {data_address('png', data)}")
        is_slide = self.document.slides is not None
        size = f"h:{picture.height * _PIXELS_PER_EM:.0f} " * is_slide
        image = f"![{size}{prose([picture.name], options)}][{label}]"
        return f"{image}\n\n{_text(picture.caption, options)}"

    def item(self, placed: Placed) -> str:
        item, options = placed
        match item:
            case b.Heading(text, level):
                return f"{'#' * (level + 1)} {prose(text, options)}"
            case b.Paragraph(_, tone):
                said = _as_paragraph(commented(item, options, skip := _comment(SKIP)))
                # At the start of a line, a comment would take the whole line for HTML.
                said = re.sub(f"^{skip}", f"{skip}\n\n", said)
                return said if tone in ("plain", "aside") else f"**{said}**"
            case b.Bullets():
                return "\n".join(f"- {_text(text, options)}" for text in item.labelled)
            case b.Directive():
                return _comment(item)
            case b.Break(page=True):
                return "---"
            case Formula():
                return _display(as_maths(item, options), item.checked)
            case Grid(rows):
                header, *body = (f"| {' | '.join(map(_cell, row))} |" for row in rows)
                return "\n".join([header, "|:--" * len(rows[0]) + "|", *body])
            case Picture():
                return self.picture(item, options)
            case Key(entries, brief=True):
                return _run_together(entries, options)
            case Key(entries):
                return _display(legend_table(entries, options, self.document.page.width), False)
        return ""

    def flow(self, items: Iterable[Placed]) -> list[str]:
        return list(filter(None, map(self.item, items)))

    def slide(self, slide: Slide) -> list[str]:
        title = prose(slide.title, slide.options)
        if not slide.body:
            return ["<!-- _class: lead -->", f"# {title}"]
        legend = [_run_together(slide.legend, slide.options)] if slide.legend else []
        section = _quoted(prose(slide.section, slide.options))
        header = [f"<!-- _header: {section} -->"] if slide.section else []
        return [*header, f"## {title}", *self.flow(slide.body), *legend]


def markdown(document: Document) -> str:
    options, writer = document.options, _Writer(document)
    opening = []
    if document.title and not document.is_fragment:
        opening = [f"# {prose(document.title, options)}", _text(document.subtitle, options)]
    if document.slides is None:
        parts = [*opening, *writer.flow(document.items)]
    else:
        slides = [["<!-- _class: lead -->", *opening]] if opening else []
        slides += map(writer.slide, document.slides)
        parts = [part for slide in slides for part in ("---", *slide)][1:]
        if not document.is_fragment:
            values = {"title": _quoted(plain_prose(document.title, options)), "lang": options.lang}
            parts.insert(
                0, Template(template("marp.md")).substitute(document.shades._asdict() | values)
            )
    return "\n\n".join(filter(None, [*parts, *writer.figures])) + "\n\n"
