"""The formulas and comments of Markdown, and of a notebook's Markdown cells."""

from __future__ import annotations

import json
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeAlias

from markdown_it import MarkdownIt

from proofs.manuscripts.macros import Macros
from proofs.manuscripts.sources import Formula, Item, Source, directives_in
from proofs.manuscripts.tex import DISPLAYS, QUOTED, too_long, unclosed
from proofs.manuscripts.tokens import MAX_TOKENS, tokenized
from symbolic.errors import InputError

Span: TypeAlias = tuple[int, int]

# Each takes all that it can, and gives nothing back. Python before 3.11.5 mismatches a possessive
# group, and an atomic one holds memory for each repeat, so these repeat in batches.
_IN_DISPLAY, _IN_LINE, _IN_STRING = (
    rf"(?>(?>(?:{piece}|\\.){{1,1000}})+)"
    for piece in (r"[^$\\]++|\$(?!\$)", r"[^$\\`\n]++|\n(?![ \t]*\n)", r'[^"\\]++')
)
# As in Jupyter, a formula is found before Markdown can take its lines for a list or a heading.
_SAME_PARAGRAPH = r"(?:(?!\n[ \t]*\n).)"
_MARKUP = re.compile(
    rf"""<!-- (?P<comment>.*?) (?:-->|\Z)
    | <(?P<tag>pre|code|script|style)\b .*? (?:</(?P=tag)>|\Z)
    | (?<!`)(?P<ticks>`{{1,20}}+)(?!`) {_SAME_PARAGRAPH}*? (?<!`)(?P=ticks)(?!`)
    | \$\$ (?P<display>{_IN_DISPLAY}?) \$\$
    | (?P<stray> \$\$ )
    | \$` (?P<ticked>[^`]++) `\$
    | \$ (?P<inline>{_IN_LINE}) \$(?![0-9])
    | \\\[ (?P<bracketed>(?:(?!\\\[){_SAME_PARAGRAPH}|(?<=\\)\\\[)*?) \\\]
    | \\\( (?P<parenthesized>(?:(?!\\\(){_SAME_PARAGRAPH})*?) \\\)
    | (?P<environment> \\begin\{{(?P<name>(?:{"|".join(sorted(DISPLAYS))})\*?)\}}
        (?:(?!\\begin\{{(?P=name)\}}).)*? \\end\{{(?P=name)\}} )
    | \\.""",
    re.VERBOSE | re.DOTALL,
)
_DISPLAY_GROUPS = ("display", "bracketed", "environment")
_MATHEMATICAL = re.compile(r"[\\=^_]")
_PRICE = re.compile(r"\s*[0-9][0-9,.]*+(?:[^\x00-\x7f]|[^\\=^_]*?(?:[A-Za-z]{2}|[가-힣ᄀ-ᇿ]|\s\Z))")
_EMPTY_LINE = re.compile(r"\n[ \t]*\n")
_PROSE = re.compile(r"^(?:<!--|#|```|[^\\\n{]*?(?:[가-힣ᄀ-ᇿ]|[a-z]{2} [a-z]{3}))", re.MULTILINE)
_FENCE_OPTIONS = re.compile(r"(?:[ \t]*:\w+:.*\n)*")
_QUOTE_MARKS = re.compile(r"^(?:[ \t]*>)+", re.MULTILINE)
_JSON_STRING = re.compile(rf'"({_IN_STRING}?)"(\s*:)?|\n')


class _Code(NamedTuple):
    """A block of code. A fence that is marked `math` holds `mathematics`."""

    start: int
    end: int
    mathematics: Span | None


def markdown_items(source: Source, macros: Macros) -> Iterator[Item]:
    text, blocks = _blocks(source)
    source, at = replace(source, text=text), 0

    def formula(inner: Span, outer: Span, is_display: bool) -> Iterator[Item]:
        tokens = list(islice(tokenized(source, *inner), MAX_TOKENS + 1))
        if len(tokens) > MAX_TOKENS:
            raise too_long(tokens[0])
        for comment in (token for token in tokens if token.text[0] == "%"):
            yield from directives_in(comment.text, source, comment.start)
        kept = macros.expanded([token for token in tokens if token.text[0] != "%"])
        yield Formula(kept, is_display, source, *outer)

    found = _MARKUP.search(text)
    while True:
        if found and found.start() < at:
            found = _MARKUP.search(text, at)
        start = found.start() if found else len(text)
        if blocks and blocks[0].start <= start:
            block = blocks.popleft()
            if block.mathematics and block.start >= at:
                yield from formula(block.mathematics, block.mathematics, True)
            at = max(at, block.end)
            continue
        if found is None:
            return
        kind, at = found.lastgroup, found.end()
        if kind == "comment":
            yield from directives_in(found["comment"], source, found.start("comment"))
        elif kind == "stray" or (kind == "display" and _is_prose(found[kind])):
            # To pair it with the next `$$` would turn all that follows inside out.
            at, quoted = start + 2, text[start : start + QUOTED].partition("\n\n")[0]
            if "=" in quoted:
                yield unclosed(list(tokenized(source, start, start + len(quoted))))
        elif kind in ("inline", "bracketed", "parenthesized") and not _is_maths(kind, found[kind]):
            at = start + 1 + (kind != "inline")
        elif kind not in (None, "tag", "ticks"):
            yield from formula(found.span(kind), found.span(), kind in _DISPLAY_GROUPS)


def _is_prose(content: str) -> bool:
    return bool(_EMPTY_LINE.search(content) and _PROSE.search(content))


def _is_maths(kind: str, content: str) -> bool:
    """`$5 or $` holds a price, and `\\[1\\]` is a pair of escaped brackets."""
    if kind != "inline":
        return bool(_MATHEMATICAL.search(content))
    is_tight = content == content.strip() or re.fullmatch(r" \S+ ", content)
    signs = (is_tight, _MATHEMATICAL.search(content), not _PRICE.match(content))
    return sum(map(bool, signs)) >= 2


def _blocks(source: Source) -> tuple[str, deque[_Code]]:
    """The text with blanks for its quotation marks, and its blocks of code."""
    text, starts = source.text, [*source.line_starts, len(source.text)]
    code, pieces, at = deque[_Code](), list[str](), 0
    for token in MarkdownIt("commonmark").disable("inline").parse(text):
        first, last = token.map or (0, 0)
        if token.type in ("fence", "code_block"):
            mathematics = None
            if token.info.strip() in ("math", "{math}"):
                options = _FENCE_OPTIONS.match(text, starts[first + 1])
                end = starts[first + 1 + token.content.count("\n")]
                mathematics = options.end() if options else starts[first + 1], end
            code.append(_Code(starts[first], starts[last], mathematics))
        elif token.type == "blockquote_open" and starts[first] >= at:
            quote = text[starts[first] : starts[last]]
            pieces += text[at : starts[first]], _QUOTE_MARKS.sub(lambda m: " " * len(m[0]), quote)
            at = starts[last]
    return "".join(pieces) + text[at:], code


def notebook_cells(path: Path, text: str) -> Iterator[Source]:
    """JSON keeps no places, so each string is first given the number of its line."""
    line = 1

    def numbered(found: re.Match[str]) -> str:
        nonlocal line
        line += found[0].count("\n")
        return found[0] if found[1] is None or found[2] else f'"{line} {found[1]}"'

    try:
        for number, cell in enumerate(json.loads(_JSON_STRING.sub(numbered, text))["cells"], 1):
            if cell["cell_type"].endswith(" markdown"):
                strings = [cell["source"]] if isinstance(cell["source"], str) else cell["source"]
                yield _cell(path, number, [string.split(" ", 1) for string in strings])
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: this is not valid JSON: {error.msg}") from None
    except (LookupError, ValueError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{path} is not a Jupyter notebook of format 4") from None


def _cell(path: Path, number: int, strings: list[list[str]]) -> Source:
    lines, starts_a_line = list[int](), True
    strings = [[line, re.sub("\r\n?", "\n", string)] for line, string in strings if string]
    for line, string in strings:
        lines += [int(line)] * (starts_a_line + string[:-1].count("\n"))
        starts_a_line = string.endswith("\n")
    text = "".join(string for _, string in strings)
    return Source(path, text, number, (*lines, *lines[-1:]))
