"""Cutting a formula into rows and columns, and a column into words and runs of mathematics."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from proofs.manuscripts.layout import BINARY, RELATIONS, nesting, words_of
from proofs.manuscripts.sources import Token, Tokens
from proofs.manuscripts.tokens import commands, is_blank, last_text, text_of
from symbolic.budget import spend
from symbolic.reading import alphabet

WIDE = (r"\quad", r"\qquad", "&")
ARROWS = frozenset("⇒⟹⇔⟺∴") | commands(
    """Rightarrow Longrightarrow implies iff Leftrightarrow Longleftrightarrow therefore Leftarrow
    Longleftarrow impliedby leadsto"""
)
_SPACING = alphabet.SPACES | {*WIDE, r"\!"}
_SIZES = alphabet.LEFT | alphabet.RIGHT | alphabet.IGNORED
_COMMAS = (",", ";", r"\forall", r"\land", r"\wedge")
_SAID = {name: name for name in ARROWS | commands("eqref ref cref Cref cite because")}
_SAID |= {r"\lor": "or", r"\vee": "or"}
_UNKNOWN_EQUALITY = re.compile(r"\\(?!eqref)(?:\w*eq\w*|\w*def|(?:over|under|stack)\w+\{.*=\})")
_WORD_FOR_A_SYMBOL = re.compile(
    r"(?!(?:and|or|so|if|for|with|where|when|then|hence|thus|iff|at|by|unless)$)[A-Za-z][\w-]*",
    re.ASCII,
)
_LETTERS = re.compile(r"(?:\\?[^\W\d_]+(?:_\S+)? ?, ?)+")
_THOUSANDS = re.compile(r"[0-9],[0-9]{3}")
_KOREAN_IF = re.compile(r"\s*[일인] ?(?:때|경우)\W*")
_STRUCK = "\N{COMBINING LONG SOLIDUS OVERLAY}"
_LONGEST_LIST = 40


def is_relation(text: str) -> bool:
    return text in RELATIONS or bool(_UNKNOWN_EQUALITY.fullmatch(text))


def _is_solid(token: Token) -> bool:
    return not (is_blank(token) or token.text in _SPACING)


def solid(tokens: Iterable[Token]) -> Iterator[str]:
    spend()
    return (token.text for token in tokens if _is_solid(token))


def last_solid(tokens: Tokens) -> str:
    return next(solid(reversed(tokens)), "")


def is_open(tokens: Tokens) -> bool:
    """Whether they end in a sign, and not in the star of F^*."""
    last, before, *_ = *islice(solid(reversed(tokens)), 2), "", ""
    return before != "^" and (last in BINARY or is_relation(last))


def _with_depths(tokens: Tokens) -> Iterator[tuple[int, Token]]:
    """A bracket counts as within its pair."""
    depth = 0
    for token in tokens:
        step = nesting(token.text)
        yield depth + max(step, 0), token
        depth += step


def columns_of(tokens: Tokens) -> Iterator[tuple[int, Tokens]]:
    """Row by row, each with its number. `a &= b & c &= d` has two, and `a &=& b` one."""
    for row in _split(_joined(tokens), r"\\"):
        cells = _split(row, "&")
        columns = [cells[0]]
        for at, cell in enumerate(cells[1:], 1):
            following = next(solid(cells[at + 1]), "") if at + 1 < len(cells) else ""
            if at % 2 == 0 and is_relation(following) and not is_open(columns[-1]):
                columns.append([])
            elif cell:
                is_reason = at > 2 and not any(solid(cells[at - 1])) and _is_bare_equation(cell)
                columns[-1].append(cell[0].saying(r"\because" if is_reason else "&"))
            columns[-1] += cell
        yield from enumerate(columns)


def _is_bare_equation(cell: Tokens) -> bool:
    texts = [*solid(cell)]
    return "=" in texts[1:] and not any(map(words_of, texts))


def _joined(tokens: Tokens) -> Tokens:
    """`:=`, `>=` and `==` are one sign each, even with a column's edge between."""
    joined: Tokens = []
    for token in tokens:
        back = 1 + (len(joined) > 1 and joined[-1].text == "&")
        if token.text == "=" and joined and joined[-back].text in (":", ">", "<", "=", r"\not"):
            sign = joined.pop(-back).text + "="
            token = token.saying("≠" if sign == r"\not=" else sign)
        elif token.text == _STRUCK and joined and joined[-1].text == "=":
            token = joined.pop().saying("≠")
        joined.append(token)
    return joined


def _split(tokens: Tokens, mark: str) -> list[Tokens]:
    """At the mark outside all brackets. Within brackets it is a blank, except in a matrix."""
    pieces, environments = [Tokens()], 0
    for depth, token in _with_depths(tokens):
        if token.text.startswith((r"\begin{", r"\end{")):
            environments += nesting(token.text)
        is_across_rows = depth > 0 and not environments
        if token.text == mark and depth <= 0:
            pieces.append([])
        elif token.text == mark and is_across_rows:
            pieces[-1].append(token.saying(" "))
        elif not (is_across_rows and words_of(token.text) and last_text(pieces[-1]) == "&"):
            pieces[-1].append(token)  # but for a reason beside a row that ends within brackets
    return pieces


def runs(column: Tokens) -> Iterator[tuple[list[str], Tokens]]:
    """Each run of mathematics with the words before it, and at last the words after them all.

    Korean's "if" stands after its condition, and is moved before it.
    """
    words: list[str] = []
    pieces = deque(_opened(_pieces(column)))
    while pieces:
        if isinstance(piece := pieces.popleft(), str):
            words.append(piece)
            continue
        is_before_if = pieces and isinstance(pieces[0], str) and _KOREAN_IF.fullmatch(pieces[0])
        if is_before_if and any(is_relation(token.text) for token in piece):
            words.append(str(pieces.popleft()))
        yield words, _without_stop(piece)
        words = []
    yield words, []


def _opened(pieces: Iterable[Tokens | str]) -> Iterator[Tokens | str]:
    """An aside, such as `(x > 0)` or `(\\text{if } x > 0)`, has its bracket for a word."""
    for at, piece in enumerate(pieces):
        inner = [] if isinstance(piece, str) else _inside_brackets(_without_stop(piece))
        texts = [token.text for depth, token in _with_depths(inner) if not depth]
        if any(is_relation(text) or (at and words_of(text)) for text in texts):
            yield from ("(", *_pieces(inner, is_first=False))
        else:
            yield piece


def _pieces(column: Tokens, is_first: bool = True) -> Iterator[Tokens | str]:
    """Commas, wide spaces, arrows and words end a run."""
    run: Tokens = []
    texts = [token.text for token in column]
    for at, (depth, token) in enumerate(_with_depths(column)):
        if depth > 0 or is_blank(token):
            run.append(token)
            continue
        after = next((text for text in texts[at + 1 : at + 4] if text != " "), "")
        words = _SAID.get(token.text) or _remark(token, run, after)
        is_gap = token.text in WIDE and not is_open(run) and not is_relation(after)
        is_comma = token.text in _COMMAS and not _THOUSANDS.match("".join(texts[at - 1 : at + 4]))
        if is_comma and not is_first and after not in WIDE and len(run) < _LONGEST_LIST:
            is_comma = not _LETTERS.fullmatch(text_of([*run, token]))  # as in `a, b > 0`
        if words is None and not (is_comma or is_gap):
            run.append(token)
            continue
        ended: list[Tokens | str] = [run] if any(solid(run)) else []
        ended += [words.strip()] if words else []
        yield from ended
        run, is_first = [], is_first and not ended
    yield from [run] if any(solid(run)) else []


def _remark(token: Token, before: Tokens, after: str) -> str | None:
    """The words of a text that stands beside the mathematics, and is no name within it."""
    words = words_of(token.text)
    if words is None or is_open(before) or (last := last_solid(before)) in ("_", "^"):
        return None
    stands_alone = not last and after in ("", *WIDE)
    is_reason = token.text.startswith(r"\expfamreason")
    return words if stands_alone or is_reason or not _WORD_FOR_A_SYMBOL.fullmatch(words) else None


def _without_stop(run: Tokens) -> Tokens:
    last, before, *_ = *islice(solid(reversed(run)), 2), "", ""
    if last not in (".", ":") or before in (r"\right", ".", ""):
        return run
    return run[: max(at for at, token in enumerate(run) if token.text == last)]


def _inside_brackets(run: Tokens) -> Tokens:
    """`x > 0` of `(x > 0)`"""
    places = [at for at, token in enumerate(run) if _is_solid(token) and token.text not in _SIZES]
    if len(places) < 3 or run[places[0]].text != "(":
        return []
    is_pair = all(depth for depth, _ in _with_depths(run[places[0] : places[-1] + 1]))
    return run[places[0] + 1 : places[-2] + 1] if is_pair else []
