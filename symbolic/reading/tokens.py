"""Tokens, and the stream that makes them from single characters."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from symbolic.reading import alphabet
from symbolic.reading.source import Source, Span

GLUED, BLANK, SPACED = range(3)
OPERAND_ENDS = ("NAME", "NUMBER", "CLOSE", "POSTFIX")
WORDS_REFUSED = "words can't be read as mathematics"
BLANKS = r"(?>\s*+(?:%[^\n]*\n\s*+)*)"

_BLANKS = re.compile(BLANKS)
_SLANTED = re.compile("[𝐴-𝑧ℎ]{2,20}")
_SLANTED_FUNCTION = re.compile("log|ln|exp|(?:sin|cos|tan)h?|.")
_FOREIGN_WORD = re.compile(r"[^\W\d_A-Za-z]*")
_FONTS = {"BOLD": "bold", "SCRIPT": "script", "DOUBLE": "double"}
_PRIME_COUNTS = {"″": 2, "‴": 3}


@dataclass(slots=True)
class Token:
    """`gap` is what stands before the token, and `style` is its font or that it is a `word`."""

    kind: str
    text: str
    start: int
    end: int
    gap: int = GLUED
    style: str = ""
    mark: str = ""


class Stream:
    """`start` is where the token being read began, and `at` how far the text has been read.

    `knows` tells the words that are names as they stand, such as `von_mises`.
    """

    def __init__(self, source: Source, knows: Callable[[str], bool]) -> None:
        self.source, self.text, self.knows = source, source.text, knows
        self.tokens: list[Token] = []
        self.start, self.at, self.gap = 0, 0, GLUED

    def more(self) -> bool:
        if self.match(_BLANKS):
            self.gap = max(self.gap, BLANK)
        return self.at < len(self.text)

    def match(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def emit(self, kind: str, text: str, style: str = "") -> None:
        self.tokens.append(Token(kind, text, self.start, self.at, self.gap, style))
        self.gap = GLUED

    def fail(self, reason: str) -> Exception:
        return self.source.error(reason, Span(self.start, self.at))

    def primes(self, count: int) -> None:
        for _ in range(count):
            self.emit("POSTFIX", "'")

    def character(self, letter: str) -> None:
        """A character beyond ASCII, by what Unicode says it is made of."""
        tag = _tag(letter)
        plain = unicodedata.normalize("NFKD", letter)
        if letter in _PRIME_COUNTS:
            self.primes(_PRIME_COUNTS[letter])
        elif run := _SLANTED.match(self.text, self.start):
            self.slanted(unicodedata.normalize("NFKD", run[0]))
        elif tag == "<circle>":
            raise self.fail(f"the label `{letter}` can't stand in a formula")
        elif tag in ("<sub>", "<super>"):
            self.raised(tag)
        elif tag == "<fraction>" and plain[-1].isdigit():
            self.emit("LAYOUT", "frac")
            for number in plain.split("⁄"):
                self.emit("NUMBER", number)
        elif letter in alphabet.MARKS and self.tokens and self.tokens[-1].kind == "NAME":
            self.tokens[-1].mark, self.tokens[-1].end = alphabet.MARKS[letter], self.at
        elif len(plain) == 2 and plain[1] in alphabet.MARKS:
            self.single(plain[0], "")
            self.character(plain[1])
        else:
            name = unicodedata.name(letter, "")
            self.single(plain, next((_FONTS[font] for font in _FONTS if font in name), ""))

    def slanted(self, letters: str) -> None:
        """Mathematical italics, as a PDF gives them: 𝑎𝑏 is a product, but 𝑙𝑜𝑔 and 𝐾𝐿 are names."""
        is_name = self.knows(letters) and letters not in alphabet.GREEK
        for name in [letters] if is_name else _SLANTED_FUNCTION.findall(letters):
            self.at = self.start + len(name)
            self.emit("NAME", name)
            self.start = self.at

    def single(self, letter: str, style: str) -> None:
        letter = letter.translate(alphabet.LOOKALIKES)
        if letter in alphabet.OPERATORS:
            self.emit(*alphabet.OPERATORS[letter])
        elif letter in alphabet.NAMES or (letter.isascii() and letter.isalpha()):
            self.emit("NAME", alphabet.NAMES.get(letter, letter), style)
        elif letter.isascii() and letter.isdigit():
            self.emit("NUMBER", letter, style)
        elif unicodedata.category(letter[0]) == "Lo":
            self.match(_FOREIGN_WORD)
            raise self.fail(WORDS_REFUSED)
        else:
            shown = self.text[self.at - 1]
            shown = f"`{shown}`" if shown.isprintable() else f"U+{ord(shown):04X}"
            raise self.fail(f"the character {shown} can't be read")

    def raised(self, tag: str) -> None:
        """A run of Unicode subscripts or superscripts."""
        first = self.start
        while self.at < len(self.text) and _tag(self.text[self.at]) == tag:
            self.at += 1
        run = unicodedata.normalize("NFKC", self.text[first : self.at])
        self.emit("SCRIPT", "_" if tag == "<sub>" else "^")
        self.emit("OPEN", "{")
        for piece in re.findall(r"[0-9]+|.", run):
            self.single("⊤" if piece == "T" else piece, "")
        self.emit("CLOSE", "{")


def _tag(letter: str) -> str:
    return unicodedata.decomposition(letter).partition(" ")[0]
