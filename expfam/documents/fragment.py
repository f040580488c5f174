"""Blocks as text for a terminal, as LaTeX to paste, or as Markdown with KaTeX maths."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from expfam import words
from expfam.documents.blocks import (
    Block,
    Bullets,
    Directive,
    Display,
    Heading,
    Legend,
    Paragraph,
    Row,
)
from expfam.documents.formulas import as_maths, reasoned
from expfam.documents.legend import legend_table
from expfam.documents.prose import prose
from expfam.documents.setting import HOST_NOTES, formulas_of, key_of
from expfam.style import Options
from symbolic.printing.letters import columns

_INDENT = "  "
_ANSI = re.compile(r"\x1b\[[\d;]*m")
_MARKS = {"proved": "✓ ", "refuted": "✗ ", "undecided": "? "}
_TERMINAL = {"heading": "1", "aside": "2", "proved": "1;32", "refuted": "1;31", "undecided": "1;33"}


def fragment(blocks: Iterable[Block], options: Options, width: int = 100) -> str:
    """`width` is the terminal's, in columns."""
    if options.style.format != "text":
        return "\n\n".join(filter(None, (_marked_up(block, options) for block in blocks)))
    return "\n".join(line for block in blocks for line in _text(block, options, width)).strip("\n")


def _legend(block: Legend, options: Options) -> str:
    return legend_table(key_of(block, options).entries, options)


def _styled(text: str, tone: str, options: Options) -> str:
    if not options.terminal or tone not in _TERMINAL:
        return text
    start = f"\x1b[{_TERMINAL[tone]}m"
    return start + text.replace("\x1b[0m", "\x1b[0m" + start) + "\x1b[0m"


def _text(block: Block, options: Options, width: int) -> Iterator[str]:
    match block:
        case Heading(text, level):
            title = prose(text, options)
            yield from ("", _styled(title, "heading", options))
            if level == 1:
                yield "═" * _columns(title)
        case Paragraph(text, tone):
            yield _INDENT + _styled(_MARKS.get(tone, "") + prose(text, options), tone, options)
        case Bullets(_, tone, labels):
            for item in block.labelled:
                yield _INDENT + "• " * (not labels) + _styled(prose(item, options), tone, options)
        case Display(rows) if rows:
            yield from _text_display(rows, options, width - 2 * len(_INDENT))
        case Legend() if table := _legend(block, options):
            yield from ("", textwrap.indent(table, _INDENT))


def _columns(text: str) -> int:
    return columns(_ANSI.sub("", text))


def _text_display(rows: tuple[Row, ...], options: Options, width: int) -> Iterator[str]:
    """Reasons stand in a column on the right, or under a line that reaches into it."""
    laid = [pair for row in rows for pair in reasoned(row, options, width)]
    margin = max(_columns(line.left) for line, _ in laid)
    formulas = [" " * (margin - _columns(line.left)) + line.left + line.right for line, _ in laid]
    reasons = [words.say(reason, options) if reason else "" for _, reason in laid]
    room = max(width - max(map(_columns, reasons)) - 3, width // 3)
    column = max((n for formula in formulas if (n := _columns(formula)) <= room), default=room) + 3
    for formula, reason in zip(formulas, reasons, strict=True):
        if reason and _columns(formula) >= column:
            yield 2 * _INDENT + formula
            formula = ""
        gap = " " * (column - _columns(formula))
        yield 2 * _INDENT + formula + (gap + _styled(reason, "aside", options) if reason else "")


def _marked_up(block: Block, options: Options) -> str:
    is_tex = options.format == "latex"
    match block:
        case Heading(text, level):
            title = prose(text, options)
            command = "\\" + "sub" * (level - 1) + "section*"
            return f"{command}{{{title}}}" if is_tex else f"{'#' * level} {title}"
        case Paragraph(text):
            return prose(text, options)
        case Bullets():
            items = block.labelled
            listed = "\n".join(("\\item{} " if is_tex else "- ") + prose(i, options) for i in items)
            return f"\\begin{{itemize}}\n{listed}\n\\end{{itemize}}" if is_tex and items else listed
        case Directive():
            from expfam.documents.document import comment_text

            return f"% {comment_text(block)}" if is_tex else f"<!-- {comment_text(block)} -->"
        case Display():
            maths = [as_maths(f, options) for f in formulas_of(block, options, HOST_NOTES)]
        case Legend():
            maths = [_legend(block, options)]
        case _:
            maths = []
    return "\n".join(f"\\[\n{m}\n\\]" if is_tex else f"$$\n{m}\n$$" for m in maths if m)
