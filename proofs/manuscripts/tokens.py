"""TeX's tokens, and taking arguments from a stream of them."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from proofs.manuscripts.sources import Source, Token, Tokens

MAX_TOKENS = 300_000
"""Of one formula, one argument or one expansion."""

# What is left open runs to the end of its line or file, so that nothing is scanned twice.
_TOKEN = re.compile(
    r"""(?P<plain> [^\s%\\] )
    | (?P<blank> \s+ )
    | (?P<comment> %.* ) (?: \n [ \t]*+ (?!\n) )?
    | (?P<verbatim>
        \\(?:url|href|path) \{ [^}\n]* \}?
      | \\(?:verb|Verb|lstinline|mintinline) (?![A-Za-z]) \*? (?: \[ [^]\n]* \]? )?
        (?: \{\w+\} (?=[{|!]) )? (?: \{ [^}\n]* \}? | (?P<fence>\S) .*? (?:(?P=fence)|$) )?
      | \\begin\{ (?P<kind> (?:[BL]?[Vv]erbatim|lstlisting|minted|comment|filecontents) \*? ) \}
        (?s:.*?) (?: \\end\{(?P=kind)\} | \Z ) )
    | \\(?P<edge>begin|end) \s*+ \{ (?P<environment> [\w*. -]++ ) \}
    | (?P<command> \\ (?: [A-Za-z@]+ | (?s:.) )? )""",
    re.VERBOSE | re.MULTILINE,
)
_LONGEST_OPTION = 400


def commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


def tokenized(source: Source, start: int = 0, end: int | None = None) -> Iterator[Token]:
    """Blanks and verbatim text become one space, and an empty line `\\par`."""
    for found in _TOKEN.finditer(source.text, start, len(source.text) if end is None else end):
        match found.lastgroup:
            case "plain":
                text = found[0]
            case "comment":
                text = found["comment"]
            case "command":
                text = found[0].replace("\n", " ")
            case "environment":
                text = rf"\{found['edge']}{{{found['environment']}}}"
            case "blank" if found[0].count("\n") > 1:
                text = r"\par"
            case _:
                text = " "
        yield Token(text, source, found.start())


def written_end(token: Token) -> int:
    """Where the token ends in its source, or else the call that has brought it in."""
    found = _TOKEN.match(token.source.text, token.start)
    return found.end() if found else token.start


def is_blank(token: Token) -> bool:
    return token.text == " " or token.text[0] == "%"


def last_text(tokens: Tokens) -> str:
    return next((token.text for token in reversed(tokens) if not is_blank(token)), "")


def is_word(token: Token) -> bool:
    """Whether the token is a command that a letter after it would lengthen."""
    return token.text[0] == "\\" and token.text[-1].isalpha()


def environment_of(token: Token, edge: str = "begin") -> str:
    """The name, without its star, of the environment that the token begins or ends."""
    start = rf"\{edge}{{"
    return token.text[len(start) : -1].rstrip("*") if token.text.startswith(start) else ""


def spelt(tokens: Tokens) -> tuple[str, Tokens]:
    """The text, and the token that each of its characters belongs to."""
    pieces, owners = [], []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        needs_space = following is not None and is_word(token) and following.text[0].isalpha()
        pieces.append(token.text + " " * needs_space)
        owners += [token] * len(pieces[-1])
    return "".join(pieces), owners


def text_of(tokens: Tokens) -> str:
    return " ".join(spelt(tokens)[0].split())


class Stream:
    """Tokens are made only as they are needed. It `is_overrun` once a group has had no end."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self._waiting, self._unmade = deque[Token](), iter(tokens)
        self.is_overrun = False

    def __iter__(self) -> Iterator[Token]:
        return self

    def __next__(self) -> Token:
        return self._waiting.popleft() if self._waiting else next(self._unmade)

    def _upcoming(self) -> Iterator[Token]:
        yield from self._waiting
        for token in self._unmade:
            self._waiting.append(token)
            yield token

    def push(self, tokens: Tokens) -> None:
        self._waiting.extendleft(reversed(tokens))

    def peek(self) -> str:
        return next((token.text for token in self._upcoming()), "")

    def ahead(self, count: int) -> Tokens:
        return list(islice(self._upcoming(), count))

    def coming(self) -> str:
        """The next token that is no blank."""
        return next((token.text for token in self._upcoming() if not is_blank(token)), "")

    def take(self, text: str) -> bool:
        """Pass over this token if it comes next."""
        return self.coming() == text and bool(self.token())

    def token(self) -> Token | None:
        return next((token for token in self if not is_blank(token)), None)

    def until(self, closing: str) -> Tokens:
        """What comes before the next such token outside braces, which is passed over."""
        taken, depth = Tokens(), 0
        for token in self:
            if token.text == closing and depth <= 0:
                return taken
            if len(taken) > MAX_TOKENS:
                raise taken[0].place.error(f"this group isn't closed within {MAX_TOKENS:,} tokens")
            depth += (token.text == "{") - (token.text == "}")
            taken.append(token)
        self.is_overrun = True
        return taken

    def argument(self) -> Tokens:
        """A braced group without its braces, or else one token."""
        if self.coming() in ("", "}"):
            return []
        token = self.token()
        return [token] if token and token.text != "{" else self.until("}")

    def option(self, brackets: str = "[]") -> Tokens | None:
        """What stands in the brackets, if they come next."""
        if self.coming() != brackets[0]:
            return None
        if all(token.text != brackets[1] for token in self.ahead(_LONGEST_OPTION)):
            return None
        self.token()
        return self.until(brackets[1])

    def drop_argument(self) -> None:
        """Pass over what a command takes: a star, an overlay and an option, and one argument."""
        self.take("*"), self.option("<>"), self.option(), self.argument()
