"""Finding the letters that have a role in the user's own LaTeX, which needn't be readable."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, takewhile

from families.notations import ROLE_SYMBOLS
from proofs.manuscripts.layout import TEXTS
from proofs.manuscripts.sources import Token, Tokens
from proofs.manuscripts.tex import INTERTEXTS
from proofs.manuscripts.tokens import Stream, commands, environment_of, is_blank, text_of
from symbolic.notation import Notation
from symbolic.reading import alphabet

COLOURS = commands("textcolor mathcolor")
_CLOSED = COLOURS | commands("raisebox scalebox rotatebox colorbox parbox")
_OPAQUE = INTERTEXTS | commands(
    """label tag ref eqref cref Cref cite hspace vspace mspace phantom vphantom hphantom mathbb
    mathfrak mathtt texttt textsc si unit hbox fbox"""
)
_UPRIGHT = frozenset(name for name, style in alphabet.STYLES.items() if style == "upright")
_BOLD = frozenset(name for name, style in alphabet.STYLES.items() if style == "bold")
_KNOWN = frozenset().union(
    *(alphabet.NAMES, alphabet.OPERATORS, alphabet.LAYOUTS, alphabet.STYLES, alphabet.MARKS),
    *(alphabet.DECORATIONS, alphabet.IGNORED, alphabet.SPACES, alphabet.BREAKS, alphabet.LEFT),
    (r"\sqrt", r"\only", r"\uncover", r"\visible", r"\onslide", r"\underset", r"\substack"),
)
_STAR = re.compile(r"\^ ?(?:\*|\\ast|\\star|\{ ?(?:\*|\\ast|\\star) ?\})|\*(?= ?(?:\\left ?)?\()")
_SCRIPT = r"(?:\\?\w+|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})"
_CALL = rf"(?:[\^_] ?{_SCRIPT}| |\\!|\}})*(?:\\left|\\[bB]igg?l?)? ?[(\[]"
_DIVERGENCE = re.compile(r"_ ?\{?(?:\\\w+ ?\{?)?K ?L")
_BREGMAN = re.compile(r"_ ?(?!\{?[0-9ijk]+(?!\w))")
_FISHER = re.compile(rf"(?!_ ?\{{?[0-9dnK](?!\w)|_ ?\{{?\\nu){_CALL}(?![^()]*[;<>=])")
_AHEAD = 60


@dataclass(frozen=True)
class Letter:
    """The tokens that take the role's colour."""

    role: str
    tokens: Tokens


@dataclass(frozen=True)
class Alphabet:
    """`numbers` are the letters that the family uses for its own parameters."""

    notation: Notation
    numbers: frozenset[str] = frozenset()

    def roles_of(self, name: str) -> list[str]:
        letter = self.notation.letter
        return [role for role, symbol in ROLE_SYMBOLS.items() if letter(symbol) == name]

    @property
    def has_starred_conjugate(self) -> bool:
        return bool(self.notation.mark(ROLE_SYMBOLS["F*"]))


def letters(tokens: Tokens, known: Alphabet) -> Iterator[Letter]:
    """Text, names, labels and what has a colour already are passed over."""
    stream, passed = Stream(t for t in tokens if t.text[0] != "%"), Tokens()
    foreign: list[bool] = []
    for token in stream:
        text, taken = token.text, [token]
        if text in _CLOSED:
            stream.drop_argument()
            stream.argument()
        elif text == r"\color":
            stream.until("}")
            del foreign[-1:]
        elif text == r"\\" and stream.peek() == "[":
            stream.option()
        elif text in _OPAQUE or environment_of(token) in ("array", "IEEEeqnarray"):
            stream.drop_argument()
        elif text in _UPRIGHT or text in TEXTS or text in (*_BOLD, r"\mathcal", r"\mathscr"):
            taken = _with_argument(token, stream)
            yield from _styled(taken, stream, passed, known)
        elif text == "{":
            before = next((t.text for t in reversed(passed) if not is_blank(t)), "")
            is_unknown = before[:1] == "\\" and before not in _KNOWN and "{" not in before
            foreign.append(is_unknown or any(foreign[-1:]))
        elif text == "}":
            del foreign[-1:]
        elif text == "K" and stream.peek() == "L":
            taken += stream.argument()
            yield Letter("KL", taken)
        elif not (_is_latin(token) and (any(foreign[-1:]) or _in_word(passed, stream))):
            yield from _named(_name_of(text), taken, stream, passed, known)
        passed += taken


def _name_of(text: str) -> str:
    name = alphabet.NAMES.get(text, text)
    return alphabet.VARIANTS.get(name, name)


def _is_latin(token: Token) -> bool:
    return token.text.isascii() and token.text.isalpha()


def _in_word(passed: Tokens, stream: Stream) -> bool:
    """Whether the letter is part of a word such as `prior`, or of a length such as `2pt`."""
    before = len([*takewhile(_is_latin, reversed(passed[-3:]))])
    around = before + len([*takewhile(_is_latin, stream.ahead(3))])
    is_call = around == 2 and stream.peek() == "("
    is_length = stream.peek() == "t" and bool(passed) and passed[-1].text.isdigit()
    is_exp = text_of(passed[-2:]) == "ex"
    return (around >= 2 and not is_call) or is_length or is_exp


def _with_argument(command: Token, stream: Stream) -> Tokens:
    taken, depth = [command], 0
    for token in stream:
        taken.append(token)
        depth += (token.text == "{") - (token.text == "}")
        if depth <= 0 and token.text not in (" ", "*"):
            break
    return taken


def _styled(taken: Tokens, stream: Stream, passed: Tokens, known: Alphabet) -> Iterator[Letter]:
    """A font goes inside the colour with its letter, as `\\bm` can hold no colour."""
    font, inside = taken[0].text, [t for t in taken[1:] if t.text not in ("{", "}", " ", r"\,")]
    name = _name_of("".join(token.text for token in inside))
    first, *rest = [t.text for t in inside if t.text not in alphabet.MARKS] or [""]
    if font in _BOLD and (not rest or (rest[0] == "_" and len(rest) == 2)):
        yield from _named(_name_of(first), taken, stream, passed, known)
    elif name == "KL" or (font not in TEXTS and "I" in known.roles_of(name)):
        yield from _named(name, taken, stream, passed, known)


def _named(
    name: str, taken: Tokens, stream: Stream, passed: Tokens, known: Alphabet
) -> Iterator[Letter]:
    roles = known.roles_of(name)
    if not roles and name not in ("D", "KL"):
        return
    following = stream.ahead(_AHEAD)
    written = "".join(token.text for token in following)
    after = written.lstrip()
    before = [token.text for token in passed[-6:] if token.text not in (" ", "{")]
    if name == "KL" or (name == "D" and _DIVERGENCE.match(after)):
        yield Letter("KL", taken)
    elif "F" in roles and before[-2:] not in ([r"\|", "_"], [r"\rVert", "_"], [r"\Vert", "_"]):
        star = _STAR.match(after) if known.has_starred_conjugate else None
        if star:
            lengths = accumulate(len(token.text) for token in following)
            end = len(written) - len(after) + star.end()
            taken = [*taken, *(t for t, n in zip(following, lengths, strict=True) if n <= end)]
        is_late = known.has_starred_conjugate and re.match(rf"_{_SCRIPT}\^\{{?(?:\*|\\ast)", after)
        yield Letter("F*" if star or is_late else "F", taken)
    elif "B" in roles:
        if _BREGMAN.match(after) or not (after or before):
            yield Letter("B", taken)
    elif "I" in roles:
        is_alone = not before and (not after or after[0] in "=&")
        is_own = name != "I" or taken[0].text == r"\mathcal"
        if _FISHER.match(after) or is_alone or is_own:
            yield Letter("I", taken)
    elif roles and "F" not in roles and (name not in known.numbers or re.match(_CALL, after)):
        yield Letter(roles[0], taken)
