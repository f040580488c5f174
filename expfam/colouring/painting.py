"""Putting colours into the user's text, and changing nothing else."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from expfam.colouring.letters import Alphabet, Letter, letters
from expfam.style import Options
from proofs.manuscripts.sources import Formula, Source, Tokens
from proofs.manuscripts.tokens import is_blank, tokenized, written_end
from symbolic.printing.tex import paint
from symbolic.reading import alphabet

_OPEN_OPTION = re.compile(r"(\\[A-Za-z]+)(?:(?<=\\begin)\{\w+\})?\*?\s*\[[^\]]*\Z")
_OPEN_HEADING = re.compile(
    r"\\(?:part|chapter|(?:sub)*section|title)\*?\s*(?:\[[^\]]*\]?)?\{(?>(?:[^{}]|\{[^{}]*\})*)\{?[^{}]*\Z"
)
_BEHIND = 200
_TAKE_NO_ARGUMENT = frozenset().union(
    *(alphabet.NAMES, alphabet.OPERATORS, alphabet.IGNORED, alphabet.SPACES, alphabet.BREAKS)
)


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def takes_colour(formula: Formula) -> bool:
    """A heading goes into bookmarks, `($(p)$)` is a point of TikZ, and `{$}p{$}` a column."""
    text, start = formula.source.text, formula.start
    is_code = text.startswith("$}", start) or text.startswith("($(", start - 1)
    return not (is_code or _OPEN_HEADING.search(text, max(0, start - _BEHIND), start))


def edits_of(source: Source, formula: Formula, known: Alphabet, options: Options) -> Iterator[Edit]:
    written = [t for t in tokenized(source, formula.start, formula.end) if not is_blank(t)]
    numbers = {token.start: number for number, token in enumerate(written)}
    brought = Counter(t.start for t in formula.tokens if t.depth and t.text not in "{} ")
    for letter in letters(formula.tokens, known):
        starts = [token.start for token in _own(letter, source, brought)]
        if not starts or not numbers.keys() >= {*starts}:
            continue
        start, end = min(starts), written_end(written[numbers[max(starts)]])
        new = paint(source.text[start:end], letter.role, options.style)
        if new != source.text[start:end]:
            is_argument = _is_argument(written, numbers[start])
            needs_braces = is_argument or _is_in_option(source.text, start, options)
            yield Edit(start, end, f"{{{new}}}" if needs_braces else new)


def edited(text: str, edits: Iterable[Edit]) -> str:
    """A macro that repeats its argument gives the same edit twice."""
    pieces, at = list[str](), 0
    for start, end, new in sorted(edits):
        if start >= at:
            pieces += text[at:start], new
            at = end
    return "".join(pieces) + text[at:]


def _own(letter: Letter, source: Source, brought: Counter[int]) -> Tokens:
    """The tokens to colour. A macro that stands for nothing more takes the colour whole."""
    own = [t for t in letter.tokens if t.source.path == source.path and not is_blank(t)]
    inside = Counter(t.start for t in own if t.depth and t.text not in "{}")
    is_whole = all(brought[start] == count for start, count in inside.items())
    direct = [token for token in own if not token.depth]
    if inside and direct and (not is_whole or any(t.text in "{}" and t.depth for t in own)):
        return [token for token in direct if token.text not in "{}"][:1]
    return own if is_whole else []


def _is_argument(written: Tokens, at: int) -> bool:
    """Whether the token may be an argument without braces, as in e^θ or \\frac1θ."""
    texts = [token.text for token in written[max(0, at - 40) : at]]
    if not texts or texts[-1] in ("{", "(", "[", "$", "+", "-", "=", ",", "&"):
        return False
    if texts[-1] in "^_" or _takes_arguments(texts[-1]):
        return True
    if texts[-1] == "]" and r"\sqrt" in texts:
        return True
    depth = 0
    while texts:
        depth += (texts[-1] == "}") - (texts.pop() == "{")
        if depth <= 0:
            break
    has_one = (*alphabet.STYLES, *alphabet.MARKS, *alphabet.LEFT, *alphabet.RIGHT, r"\sqrt")
    return bool(texts) and _takes_arguments(texts[-1]) and texts[-1] not in has_one


def _is_in_option(text: str, at: int, options: Options) -> bool:
    """In `\\item[$θ$]`, the bracket of `[HTML]` would end the option."""
    found = options.format == "latex" and _OPEN_OPTION.search(text, max(0, at - _BEHIND), at)
    return bool(found and _takes_arguments(found[1]) and found[1] not in alphabet.LEFT)


def _takes_arguments(text: str) -> bool:
    return text[0] == "\\" and text[-1].isalpha() and text not in _TAKE_NO_ARGUMENT
