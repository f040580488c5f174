"""The text being read, its limits, and errors that point into it."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from typing import Protocol

from symbolic.errors import InputError
from symbolic.reading.alphabet import INVISIBLE, LOOKALIKES

MAX_LENGTH = 50_000
MAX_NESTING = 40
MAX_DEPTH = 100
MAX_NODES = 500_000
MAX_DIGITS = 2_000

_CONTEXT = 50


class Located(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


@dataclass(slots=True)
class Span:
    start: int
    end: int


class ReadError(InputError):
    """Text that can't be read. `reason` is the message without the quoted line."""

    def __init__(self, reason: str, text: str = "", start: int = 0, end: int = 0) -> None:
        super().__init__(f"{reason}\n{_pointer(text, start, end)}" if text.strip() else reason)
        self.reason, self.start, self.end = reason, start, end


class Ambiguous(ReadError):
    """Text with two readings. The reason gives both."""


class Source:
    """The text as it is seen: without invisible characters, and with ASCII for its lookalikes.

    In LaTeX a blank means nothing, a script takes one character, and `ab` is a product. Unless
    `latex` says so, a text is LaTeX if it has a backslash.
    """

    def __init__(self, typed: str, latex: bool | None = None) -> None:
        if len(typed) > MAX_LENGTH:
            raise ReadError(f"the formula is longer than the limit of {MAX_LENGTH:,} characters")
        self.typed = self.text = typed
        self._dropped: list[int] = []
        if not typed.isascii():
            self.text = INVISIBLE.sub("", typed).translate(LOOKALIKES)
            self._dropped = [m.start() - n for n, m in enumerate(INVISIBLE.finditer(typed))]
        self.latex = "\\" in self.text if latex is None else latex

    def offset(self, place: int) -> int:
        """Where this place of `text` is in what was typed."""
        return place + bisect_right(self._dropped, place)

    def quote(self, first: Located, last: Located | None = None) -> str:
        return " ".join(self.text[first.start : (last or first).end].split())

    def error(self, reason: str, where: Located, kind: type[ReadError] = ReadError) -> ReadError:
        return kind(reason, self.typed, self.offset(where.start), self.offset(where.end))

    def ambiguous(self, where: Located, one: str, other: str) -> ReadError:
        reason = f"`{self.quote(where)}` is ambiguous: it may mean `{one}` or `{other}`"
        return self.error(reason, where, Ambiguous)

    def unclear(
        self, name: Located, taken: Located, last: Located, around: str = "()"
    ) -> ReadError:
        """An operator's argument may end with what is `taken`, or go on to the `last`."""
        opened = self.quote(name) + around[0] + self.quote(taken)
        rest = re.sub(r"\s+", " ", self.text[taken.end : last.end])
        where = Span(name.start, last.end)
        return self.ambiguous(where, opened + rest + around[1], opened + around[1] + rest)

    def too_deep(self, where: Located) -> ReadError:
        return self.error(f"the nesting is past the limit of {MAX_NESTING}", where)


def _pointer(text: str, start: int, end: int) -> str:
    """The text around the place, with carets under it."""
    end = min(end, start + _CONTEXT)
    before = ("…" if start > _CONTEXT else "") + text[max(0, start - _CONTEXT) : start]
    after = text[end : end + _CONTEXT] + ("…" if len(text) > end + _CONTEXT else "")
    line = re.sub(r"[\s\x00-\x1f\x7f-\x9f]", " ", before + text[start:end] + after)
    return f"  {line.rstrip()}\n  {' ' * _width(before)}{'^' * max(1, _width(text[start:end]))}"


def _width(text: str) -> int:
    spacing = (c for c in text if not (unicodedata.combining(c) or INVISIBLE.match(c)))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in spacing)
