"""Colouring the user's own formulas and files by role."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from expfam.colouring.letters import COLOURS, Alphabet, letters
from expfam.colouring.painting import Edit, edited, edits_of, takes_colour
from expfam.documents.legend import legend, legend_table
from expfam.style import Options
from families.lookup import generic
from families.notations import ROLE_SYMBOLS
from proofs.claims import Setting
from proofs.manuscripts import Context
from proofs.manuscripts.macros import Macros
from proofs.manuscripts.markdown import markdown_items
from proofs.manuscripts.sources import Directive, Formula, Item, Source, Tokens
from proofs.manuscripts.tex import tex_items
from proofs.manuscripts.tokens import Stream, tokenized
from symbolic.shapes import shape

_DELIMITED = re.compile(r"\$|(?<!\\)\\[(\[]|\\begin\{(?:equation|align|gather|multline)\*?\}")
_MARK = "The legend, by expfam colour"
_OUR_LEGEND = {
    "tex": rf"\n% {_MARK}\n.*?\\\]\n(?:\\end\{{frame\}}\n)?",
    "markdown": rf"\n<!-- {_MARK} -->\n.*?\n\$\$\n.*?\n\$\$\n",
    "formula": r"\n\n\\begin\{array\}\{ll\}(?=.*\\text\{)(?:(?!\n\n).)*\\end\{array\}\s*\Z",
}
_BEGIN = re.compile(r"^[ \t]*\\begin\{document\}", re.MULTILINE)
_END = re.compile(r"^[ \t]*\\end\{document\}", re.MULTILINE)


def colour_text(
    text: str, path: Path | None, kind: str, context: Context, options: Options, with_legend: bool
) -> str:
    """`kind` is tex, markdown, or formula for a text that is mathematics unless it marks some."""
    if with_legend:
        text = re.sub(_OUR_LEGEND[kind], "", text, count=1, flags=re.DOTALL)
    source = Source(path or Path("formula"), text)
    coloured, roles = _coloured(source, kind, context, options)
    table = _legend(roles, options) if with_legend else ""
    if kind == "tex":
        return _as_document(coloured, table, is_changed=coloured != text)
    if table and kind == "markdown":
        closed = coloured + "\n" * (not coloured.endswith("\n"))
        return f"{closed}\n<!-- {_MARK} -->\n<!-- expfam: skip -->\n\n$$\n{table}\n$$\n"
    return f"{coloured.rstrip()}\n\n{table}" if table else coloured


def _legend(roles: list[str], options: Options) -> str:
    """As for any family: θ and η are vectors of no stated length."""
    sizes = shape(generic().theta)
    used = [ROLE_SYMBOLS[role].but(shape=sizes * (role in ("theta", "eta"))) for role in roles]
    return legend_table(legend(used, options), options)


def _items(source: Source, kind: str) -> Iterable[Item]:
    if kind == "markdown":
        return markdown_items(source, Macros())
    if kind == "tex" or _DELIMITED.search(re.sub(r"\\text\w*\{[^{}]*\}", "", source.text)):
        return tex_items(source)
    return [Formula(Macros().expanded([*tokenized(source)]), True, source, 0, len(source.text))]


def _alphabet(setting: Setting) -> Alphabet:
    return Alphabet(setting.notation, frozenset(setting.scope.parameters) & {"p"})


def _coloured(
    source: Source, kind: str, context: Context, options: Options
) -> tuple[str, list[str]]:
    """The text, and the roles that it uses. Its `notation` comments hold as they do in checking."""
    edits, roles = list[Edit](), dict[str, None]()
    for item in _items(source, kind):
        if isinstance(item, Directive) and item.key in ("family", "notation"):
            context = context.obeying(item, 0)
        elif isinstance(item, Formula) and item.source.path == source.path and takes_colour(item):
            known = _alphabet(context.setting)
            edits += edits_of(source, item, known, options)
            roles |= {letter.role: None for letter in letters(_uncoloured(item), known)}
    return edited(source.text, edits), [role for role in roles if role not in ("t", "h")]


def _uncoloured(formula: Formula) -> Tokens:
    stream, kept = Stream(formula.tokens), Tokens()
    are_colours: list[bool] = []  # of the groups that are open
    for token in stream:
        if token.text in COLOURS:
            stream.drop_argument()
            are_colours += [True] * stream.take("{")
        elif token.text != "}" or not (are_colours and are_colours.pop()):
            are_colours += [False] * (token.text == "{")
            kept.append(token)
    return kept


def _as_document(text: str, table: str, is_changed: bool) -> str:
    """With the legend at its end, and the packages that it now needs."""
    begin = _BEGIN.search(text)
    preamble = re.sub(r"(?<!\\)%.*", "", text[: begin.start()]) if begin else ""
    is_deck = "{beamer}" in preamble
    if table:
        display = f"% expfam: skip\n\\[\n{table}\n\\]\n"
        framed = f"\\begin{{frame}}\n{display}\\end{{frame}}\n" if is_deck else display
        text += "\n" * (not text.endswith("\n"))
        at = end.start() if (end := _END.search(text)) else len(text)
        text = f"{text[:at]}\n% {_MARK}\n{framed}{text[at:]}"
    if begin is None or is_deck:
        return text
    needs = {
        "xcolor": (is_changed or table) and not re.search("xcolor|tikz", preamble),
        "amsmath": table and not re.search("amsmath|mathtools|amsart", preamble),
        "kotex": re.search("[가-힣]", table)
        and not re.search("kotex|xeCJK|oblivoir|luatexko", preamble),
    }
    lines = "".join(f"\\usepackage{{{name}}}\n" for name, is_needed in needs.items() if is_needed)
    return text[: begin.start()] + lines + text[begin.start() :]
