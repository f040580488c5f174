"""Users' texts, places in them, and what is found there."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeAlias

from symbolic.errors import InputError
from symbolic.phrases import Phrase

SUFFIXES = {
    **dict.fromkeys((".tex", ".ltx", ".latex"), "tex"),
    **dict.fromkeys((".md", ".markdown", ".qmd", ".rmd", ".mdx"), "markdown"),
    ".ipynb": "notebook",
}

_DIRECTIVE = re.compile(r"[\s%]*expfam\s*[:：]\s*(\w*)\s*[=:]?(.*)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Place:
    """`line` counts the lines of the file. In a notebook there is also a cell, and a line in it."""

    file: str
    line: int
    cell: int | None = None
    cell_line: int | None = None

    def __str__(self) -> str:
        within = f" (cell {self.cell}, line {self.cell_line})" if self.cell else ""
        return f"{self.file}:{self.line}{within}"

    @property
    def is_markdown(self) -> bool:
        return SUFFIXES.get(Path(self.file).suffix.lower(), "tex") != "tex"

    def error(self, reason: object) -> InputError:
        return InputError(f"{self}: {reason}")


@dataclass(frozen=True, eq=False)
class Source:
    """A file, or a notebook's cell with the line of the file that each of its lines stands on."""

    path: Path
    text: str
    cell: int | None = None
    file_lines: tuple[int, ...] = ()

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def place(self, offset: int) -> Place:
        line = bisect_right(self.line_starts, offset)
        if self.cell is None:
            return Place(str(self.path), line)
        return Place(str(self.path), self.file_lines[line - 1], self.cell, line)


class Token(NamedTuple):
    """A character, a command, a comment or `\\begin{name}`.

    One that a macro has brought in is `depth` expansions deep, and has the place of the call.
    """

    text: str
    source: Source
    start: int
    depth: int = 0

    @property
    def place(self) -> Place:
        return self.source.place(self.start)

    def saying(self, text: str) -> Token:
        return Token(text, self.source, self.start, self.depth)


Tokens: TypeAlias = list[Token]


@dataclass(frozen=True)
class Formula:
    """Mathematics with its macros expanded. `start` and `end` enclose it in its source."""

    tokens: Tokens
    is_display: bool
    source: Source
    start: int
    end: int


@dataclass(frozen=True)
class Directive:
    """A comment such as `expfam: family = normal`."""

    key: str
    value: str
    place: Place


@dataclass(frozen=True)
class Gap:
    """A part of the manuscript that can't be looked into."""

    text: str
    reason: Phrase
    place: Place


Item: TypeAlias = Formula | Directive | Gap


def directives_in(comment: str, source: Source, offset: int) -> list[Directive]:
    """One to a line. A line that starts with no `expfam:` is an ordinary comment."""
    found = []
    for line in comment.split("\n"):
        if said := _DIRECTIVE.fullmatch(line):
            found.append(Directive(said[1].lower(), said[2].strip(), source.place(offset)))
        offset += len(line) + 1
    return found
