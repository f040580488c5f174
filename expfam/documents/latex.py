"""A LaTeX article or a Beamer deck, whole or as a fragment to \\input."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from expfam.documents import blocks as b
from expfam.documents.document import SKIP, Document, comment_text, commented, template
from expfam.documents.formulas import Formula, SetLine, as_environment, as_maths
from expfam.documents.legend import Entry, legend_table
from expfam.documents.pictures import figure_bytes
from expfam.documents.prose import Pieces, entry_text, plain_prose, prose
from expfam.documents.setting import Key, Picture, Placed, Shades
from expfam.documents.slides import Slide
from expfam.documents.tables import Cell, Grid
from expfam.style import Options, Palette
from symbolic.printing import colour_name

HANGUL = re.compile("[ᄀ-ᇿ㄰-㆏가-힣]")
_SKIP = f"% {comment_text(SKIP)}\n"


def colour_definitions(options: Options) -> list[str]:
    return [_definition(colour_name(role), colour) for role, colour in options.palette.colours]


def _definition(name: str, colour: str) -> str:
    return rf"\definecolor{{{name}}}{{HTML}}{{{colour[1:].upper()}}}"


def _environment(name: str, body: str) -> str:
    return f"\\begin{{{name}}}\n{body}\n\\end{{{name}}}"


def _after(clicks: int, tex: str) -> str:
    return rf"\uncover<{clicks + 1}->{{{tex}}}" if clicks else tex


def _run_together(entries: Iterable[Entry], options: Options) -> str:
    listed = (rf"\mbox{{{prose(entry_text(entry), options)}}}" for entry in entries)
    return "\\expfamkey{" + "\\quad\n".join(listed) + "}"


def _cell(cell: Cell, is_header: bool) -> str:
    if isinstance(cell.content, Formula):
        return rf"\expfamcell{{$\displaystyle {as_maths(cell.content, cell.options)}$}}"
    text = r" \\{}".join(prose(line, cell.options).strip() for line in cell.content)
    font = r"\bfseries" * is_header
    return rf"{font}\expfamcell{{\begin{{tabular}}{{@{{}}l@{{}}}}{{}}{text}\end{{tabular}}}}"


def _table(grid: Grid) -> str:
    header, *rows = (
        " & ".join(_cell(cell, row is grid.rows[0]) for cell in row) + r" \\" for row in grid.rows
    )
    columns = "l" * len(grid.rows[0])
    body = "\n".join([r"\hline", header, r"\hline", *rows, r"\hline"])
    return f"\\medskip\\noindent\n\\begin{{tabular}}{{{columns}}}\n{body}\n\\end{{tabular}}"


@dataclass
class _Writer:
    document: Document
    folder: str
    figures: dict[str, bytes] = field(default_factory=dict)

    @property
    def is_deck(self) -> bool:
        return self.document.slides is not None

    def formula(self, formula: Formula, options: Options, clicks: int) -> str:
        def reason(text: Pieces) -> str:
            said = rf"\expfamreason{{{prose(text, options)}}}"
            overhang = formula.overhang
            return said if overhang is None else rf"\makebox[{overhang}em][r]{{{said}}}"

        def cell(tex: str, line: SetLine) -> str:
            own = formula.reveal(line) if self.is_deck else 0
            # Inside a group, a relation needs something before it to keep its space.
            return _after(clicks + own, "{}" * (tex is line.right) + tex) if own else tex

        name = "alignat*" if formula.has_reasons else "align*"
        written = as_environment(formula, name, reason, cell)
        written = written if formula.checked else _SKIP + written
        return _environment("expfamresult", written) if formula.display.key else written

    def picture(self, picture: Picture, options: Options) -> str:
        stem = re.sub(r"[^a-z0-9]+", "-", picture.name.lower())
        name = f"{self.folder}/{len(self.figures) + 1}-{stem}.pdf"
        self.figures[name] = figure_bytes(picture.draw(options), "pdf")
        share = min(picture.width / self.document.page.width, 1)
        size = rf"width={share:.2f}\linewidth,height={picture.height:.1f}em"
        shown = rf"\expfamfigure{{{size}}}{{{name}}}{{{prose(picture.caption, options)}}}"
        is_in_place = self.is_deck or not picture.caption
        return shown if is_in_place else f"\\begin{{figure}}[!htb]\n{shown}\n\\end{{figure}}"

    def item(self, placed: Placed, clicks: int = 0) -> str:
        item, options = placed
        match item:
            case b.Heading(text) if self.is_deck:
                return rf"\textbf{{{prose(text, options)}}}"
            case b.Heading(text, level, numbered):
                command = "sub" * min(level - 1, 2) + "section" + "*" * (level > 2 or not numbered)
                return rf"\{command}{{{_bookmarked(text, options)}}}"
            case b.Paragraph(_, tone):
                said = commented(item, options, _SKIP)
                command = r"\expfamaside" if tone == "aside" else r"\textbf"
                return said if tone == "plain" else f"{command}{{{said}}}"
            case b.Bullets(items, _, labels):
                marks = [f"[{{{prose([x], options)}}}]" for x in labels] or ["{}"] * len(items)
                listed = zip(marks, items, strict=True)
                body = "\n".join(rf"\item{mark} {prose(text, options)}" for mark, text in listed)
                return _environment("itemize", body)
            case b.Directive():
                return f"% {comment_text(item)}"
            case b.Break(page=True):
                return r"\clearpage"
            case Formula():
                return self.formula(item, options, clicks)
            case Grid():
                return _table(item)
            case Picture():
                return self.picture(item, options)
            case Key(entries, brief=True):
                return _run_together(entries, options)
            case Key(entries):
                table = legend_table(entries, options, self.document.page.width)
                return f"{_SKIP}{{\\small\\noindent\\[\n{table}\n\\]}}"
        return ""

    def flow(self, items: Sequence[tuple[Placed, int]]) -> Iterator[str]:
        """No page ends between a sentence and its display, or just before a legend."""
        shown, is_in_paragraph = 0, False
        for place, (placed, clicks) in enumerate(items):
            item = placed.item
            if not (written := self.item(placed, clicks)) or isinstance(item, b.Directive):
                yield from filter(None, [written])
                continue
            is_display = isinstance(item, Formula) and not item.display.key
            if self.is_deck or not (is_display and is_in_paragraph):
                yield ""
                yield from [rf"\onslide<{clicks + 1}->%"] * (clicks > shown)
                yield from [r"\noindent"] * is_display + [r"\nobreak"] * isinstance(item, Key)
            later = (items[k][0].item for k in range(place + 1, len(items)))
            below = next((other for other in later if not isinstance(other, b.Directive)), None)
            if is_display and isinstance(below, Key):
                written = f"\\begingroup\\postdisplaypenalty=10000\n{written}\n\\endgroup"
            yield written
            shown, is_in_paragraph = clicks, isinstance(item, b.Paragraph) and item.tone == "plain"
        yield from [r"\onslide<1->%"] if shown else []

    def frame(self, slide: Slide) -> str:
        # The host's theme may put the title on a colour of its own.
        palette = Palette() if self.document.is_fragment else slide.options.palette
        title = prose(slide.title, slide.options.but(palette=palette))
        if not slide.body:
            frame = _environment("frame", rf"\vfill{{\LARGE\bfseries {title}\par}}\vfill")
            return rf"\section{{{_bookmarked(slide.title, slide.options)}}}" + "\n" + frame
        body = list(self.flow(list(slide.clicks())))
        if slide.legend:
            body += ["", r"\vskip0pt plus 1filll", _run_together(slide.legend, slide.options)]
        head = [rf"\begin{{frame}}[t]{{{title}}}\expfamspacing"]
        return "\n".join([*head, *body, r"\end{frame}"])

    def body(self) -> str:
        if self.document.slides is not None:
            return "\n\n".join(map(self.frame, self.document.slides))
        return "\n".join(self.flow([(placed, 0) for placed in self.document.items])).strip()


def _bookmarked(text: b.Words, options: Options) -> str:
    """A heading whose maths doesn't reach the PDF's bookmarks or lose its boldness."""
    written = prose(text, options)
    if written == (plain := prose([plain_prose(text, options)], options)) and "$" not in written:
        return written
    return rf"\texorpdfstring{{\boldmath {written}}}{{{re.sub(r'[$][^$]*[$]', '', plain)}}}"


def latex(document: Document, folder: str) -> tuple[str, dict[str, bytes]]:
    """The source, and its figures by their paths, which are in the folder."""
    options, writer = document.options, _Writer(document, folder)
    body = writer.body()
    shades = zip(Shades._fields, document.shades, strict=True)
    definitions = [
        *colour_definitions(options),
        *(_definition(colour_name(name), colour) for name, colour in shades),
        template("commands.tex"),
    ]
    title, subtitle = (_bookmarked(text, options) for text in (document.title, document.subtitle))
    packages = ["amsmath", "amssymb", "graphicx", "xcolor"]
    packages += ["kotex"] if HANGUL.search(title + subtitle + body) else []
    loading = rf"\usepackage{{{','.join(packages)}}}"
    if document.is_fragment:
        if not writer.is_deck:  # a chain may be taller than the host's page
            body = f"\\begingroup\\allowdisplaybreaks[1]\n\n{body}\n\n\\endgroup"
        parts = [f"% For \\input. The preamble needs {loading}", *definitions, "", body]
    else:
        kind = "slides" if writer.is_deck else "notes"
        opening, design = template(f"{kind}.tex").split("\n\n", 1)
        parts = [opening, loading, "", *definitions, "", design, ""]
        parts += [rf"\title{{{title}}}", rf"\subtitle{{{subtitle}}}", ""]
        parts += [_environment("document", "\\maketitle\n\n" * bool(title) + body + "\n")]
    return "\n".join(parts) + "\n", writer.figures
