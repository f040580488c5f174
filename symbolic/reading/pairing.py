"""What a grammar with implicit products can't settle: which tokens belong together.

Braces that only decorate are dropped, bars and integrals find their partners, and runs of letters
become products. Each pass takes a list of tokens and gives one.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from symbolic.reading.alphabet import FUNCTION_NAMES, GREEK
from symbolic.reading.source import MAX_NESTING, Source, Span
from symbolic.reading.tokens import GLUED, OPERAND_ENDS, SPACED, Token

_BEGINS = ("NAME", "NUMBER", "OPEN", "LAYOUT", "INTEGRAL", "BAR")
_INVISIBLE = ("brace", "wrap")
_JOINTS = frozenset({"TIMES", "SEPARATOR", "STOP", "BREAK"})
_AFTER_A_PLACEHOLDER = {"·": ("BAR", "SEPARATOR", "CLOSE"), "⊙": ("NUMBER",)}
_NOTHING = Token("", "", 0, 0)

Knows = Callable[[str], bool]


def paired(
    tokens: list[Token], source: Source, knows: Knows, starred: frozenset[str]
) -> list[Token]:
    """`starred` holds the names after which `*(` is a star and a call, and not a product."""
    if "{" in source.text or "\\" in source.text:
        tokens = _without_decoration(tokens)
    if "word" in [token.style for token in tokens]:
        tokens = _with_products(tokens, source, knows)
    kinds = {token.kind for token in tokens}
    if not kinds.isdisjoint(_JOINTS):
        tokens = _with_joints(tokens, source, knows, starred)
    partners = _partners(tokens, source)
    if "BAR" in [token.kind for token in tokens]:
        tokens = _with_bars(tokens, partners, 0, len(tokens))
        _partners(tokens, source)
    return _with_differentials(tokens, source) if "INTEGRAL" in kinds else tokens


def _at(tokens: list[Token], position: int) -> Token:
    return tokens[position] if 0 <= position < len(tokens) else _NOTHING


def _without_decoration(tokens: list[Token]) -> list[Token]:
    """Braces that TeX doesn't show group nothing, unless they hold a function's argument."""
    kept: list[Token] = []
    openings: list[int] = []
    for position, token in enumerate(tokens):
        if token.text not in _INVISIBLE or token.kind == "NAME":
            kept.append(token)
        elif token.kind == "OPEN":
            openings.append(len(kept))
            kept.append(token)
        else:
            first = openings.pop()
            opening, inner = kept[first], kept[first + 1 :]
            before, after = _at(kept, first - 1), _at(tokens, position + 1)
            is_argument = token.text == "brace" and (
                before.text in FUNCTION_NAMES or any(t.text in ("over", "choose") for t in inner)
            )
            is_base = after.kind in ("SCRIPT", "POSTFIX") and _is_compound(inner, after)
            if inner and (is_argument or is_base):
                opening.text = token.text = "brace"
                kept.append(token)
            elif token.text == "brace" and before.text == "in":
                opening.text = token.text = "set"
                kept.append(token)
            else:
                del kept[first]
                if inner:
                    inner[0].start, inner[0].gap = opening.start, max(opening.gap, inner[0].gap)
                    inner[-1].end = token.end
    return kept


def _is_compound(tokens: list[Token], script: Token) -> bool:
    """Whether the script would fall on only a part of these tokens without their braces."""
    if any(t.kind in ("SIGN", "TIMES") or t.text == script.text == "^" for t in tokens):
        return True
    return sum(t.kind in ("NAME", "NUMBER") for t in tokens) > 1 + sum(
        t.kind == "SCRIPT" for t in tokens
    )


def _with_products(tokens: list[Token], source: Source, knows: Knows) -> list[Token]:
    """`ab` is a product in LaTeX, and in plain text where `a` and `b` are symbols already."""
    letters = {t.text for t in tokens if t.kind == "NAME" and len(t.text) == 1} | {"e"}
    values = {
        token.text
        for at, token in enumerate(tokens)
        if token.style == "word" and _at(tokens, at - 1).text == "="
        if _at(tokens, at - 3).text in ("(", ",") and _at(tokens, at + 1).text in (",", "(")
    }
    result: list[Token] = []
    for position, token in enumerate(tokens):
        word = token.text
        pieces = [word]
        if token.style == "word" and (source.latex or word not in values):
            is_call = _at(tokens, position + 1).text == "("
            if word[0] == "d" and (word[1:] in GREEK or (len(word) == 2 and knows(word[1]))):
                pieces = ["d", word[1:]]
            elif word.isalpha() and (source.latex or len(word) <= 3):
                is_short = source.latex and len(word) <= 3 - is_call
                if is_short or all(letter in letters or knows(letter) for letter in word):
                    pieces = list(word)
        if len(pieces) == 1:
            result.append(token)
            continue
        start, gap = token.end - len(word), token.gap
        for piece in pieces:
            result.append(Token("NAME", piece, start, start + len(piece), gap))
            start, gap = start + len(piece), GLUED
        result[-1].mark = token.mark
    return result


def _with_joints(
    tokens: list[Token], source: Source, knows: Knows, starred: frozenset[str]
) -> list[Token]:
    """A wide space or a new line separates two formulas, unless an operator joins them.

    A dot may be a place left open, as in p(·|θ), and a star that of F*.
    """
    while tokens and tokens[-1].kind in _JOINTS and tokens[-1].text in ".,;":
        tokens.pop()
    result: list[Token] = []
    depth = 0
    for position, token in enumerate(tokens):
        if token.kind not in _JOINTS:
            depth += (token.kind == "OPEN") - (token.kind == "CLOSE")
            result.append(token)
            continue
        before, after = result[-1] if result else _NOTHING, _at(tokens, position + 1)
        if token.kind == "STOP":
            raise source.error("a full stop can't stand here", token)
        if token.kind == "BREAK":
            if depth == 0 and before.kind in (*OPERAND_ENDS, "BAR") and after.kind in _BEGINS:
                result.append(replace(token, kind="SEPARATOR"))
            elif after.kind:
                after.gap = SPACED
            if token.style == "row" and _is_repeated(before, tokens, position):
                result.pop()
            continue
        if token.text == "*" and _is_star(result, tokens, position, knows, starred):
            token.kind = "POSTFIX"
        elif before.kind == "OPEN" and after.kind in _AFTER_A_PLACEHOLDER.get(token.text, ()):
            token.kind = "NAME"
        elif token.kind == before.kind == "SEPARATOR" and token.text in ("for", "|"):
            result.pop()
        result.append(token)
    return result


def _is_repeated(before: Token, tokens: list[Token], position: int) -> bool:
    """Some books end a line with an operator, and begin the next with it again."""
    following = (t for t in tokens[position + 1 : position + 5] if t.kind != "BREAK")
    is_operator = before.kind in ("SIGN", "TIMES", "RELATION")
    return is_operator and next(following, _NOTHING).text == before.text


def _is_star(
    done: list[Token], tokens: list[Token], position: int, knows: Knows, starred: frozenset[str]
) -> bool:
    before, after = done[-1] if done else _NOTHING, _at(tokens, position + 1)
    if after.text == "(" and (before.text in starred or _ends_in_subscript(done, starred)):
        return True
    if before.kind != "NAME" or tokens[position].gap:
        return False
    if after.kind not in (*_BEGINS, "SIGN", "TIMES") or after.text == "/":
        return True
    beyond = _at(tokens, position + 2)
    if after.kind == "BAR" and not after.gap:
        is_closing = beyond.gap or beyond.kind not in (*_BEGINS, "SIGN")
        return bool(is_closing) and knows(f"star.{before.text}")
    is_summand = after.kind == "SIGN" and beyond.gap
    return bool(after.gap and (is_summand or knows(f"star.{before.text}")))


def _ends_in_subscript(tokens: list[Token], names: frozenset[str]) -> bool:
    """Whether the last tokens are a braced subscript that is one of the names, as in B_{F}."""
    last = [token.text for token in tokens[-4:]]
    return any(last == ["_", "{", name, "{"] for name in names)


def _partners(tokens: list[Token], source: Source) -> dict[int, int]:
    """Where each opening bracket closes. An interval may mix round and square ones.

    A left or right bar that has no partner, as in KL(p \\lVert q), becomes a plain one.
    """
    partners: dict[int, int] = {}
    waiting: list[int] = []
    for position, token in enumerate(tokens):
        if token.kind == "OPEN":
            waiting.append(position)
            if len(waiting) > MAX_NESTING:
                raise source.too_deep(token)
        elif token.kind == "CLOSE":
            if token.text in "|‖" and not (waiting and tokens[waiting[-1]].text == token.text):
                token.kind = "BAR"
                continue
            while waiting and token.text not in "|‖" and _may_separate(tokens, waiting[-1]):
                tokens[waiting.pop()].kind = "BAR"
            if not waiting:
                raise source.error(f"this `{source.quote(token)}` closes nothing", token)
            opening = tokens[waiting[-1]]
            is_interval = _at(tokens, waiting[-1] - 1).text == "in"
            if opening.text != token.text and not (is_interval and token.text in "(["):
                unpartnered = token if opening.text == "{" else opening
                raise source.error(
                    f"this `{source.quote(unpartnered)}` has no partner", unpartnered
                )
            partners[waiting.pop()] = position
    if waiting:
        opening = tokens[waiting[-1]]
        raise source.error(f"this `{source.quote(opening)}` is never closed", opening)
    return partners


def _may_separate(tokens: list[Token], position: int) -> bool:
    return tokens[position].text in "|‖" and _at(tokens, position - 1).kind in OPERAND_ENDS


def _level(partners: dict[int, int], start: int, end: int) -> Iterator[int]:
    """The positions between two others that no bracket encloses; a group counts as its opening."""
    while start < end:
        yield start
        start = partners.get(start, start) + 1


def _with_bars(tokens: list[Token], partners: dict[int, int], start: int, end: int) -> list[Token]:
    """Each bar opens, closes or separates, by what stands before it and what is left to pair."""
    level = list(_level(partners, start, end))
    left = {
        bar: sum(tokens[at].kind == "BAR" and tokens[at].text == bar for at in level)
        for bar in "|‖"
    }
    result: list[Token] = []
    opened: list[str] = []
    for position in level:
        token = tokens[position]
        if token.kind == "OPEN":
            closing = partners[position]
            result += [token, *_with_bars(tokens, partners, position + 1, closing), tokens[closing]]
            continue
        before = _at(result, len(result) - 1)
        if token.kind == "BAR":
            left[token.text] -= 1
            is_operand = before.kind in OPERAND_ENDS and before.text not in FUNCTION_NAMES
            if is_operand and opened[-1:] == [token.text]:
                token.kind = "CLOSE"
                opened.pop()
            elif before.text == "|" and before.kind == "SEPARATOR":
                before.text, before.end = "‖", token.end
                continue
            elif is_operand and not _opens(tokens, position, left[token.text] - len(opened)):
                token.kind = "SEPARATOR"
            else:
                token.kind = "OPEN"
                opened.append(token.text)
        result.append(token)
    return result


def _opens(tokens: list[Token], position: int, left: int) -> bool:
    is_doubled = _at(tokens, position + 1).kind == "BAR"
    return left % 2 == 1 and not (is_doubled and left == 1)


def _with_differentials(tokens: list[Token], source: Source) -> list[Token]:
    """Each integral ends at the first `dx` of its own level that no later integral has taken."""
    waiting: list[tuple[Token, int]] = []
    depth = 0
    for position, token in enumerate(tokens):
        is_level = bool(waiting) and waiting[-1][1] == depth
        depth += (token.kind == "OPEN") - (token.kind == "CLOSE")
        if is_level and token.kind in ("CLOSE", "RELATION", "SEPARATOR"):
            break
        if token.kind == "INTEGRAL":
            waiting.append((token, depth))
            if len(waiting) > MAX_NESTING:
                raise source.too_deep(token)
        elif is_level and (end := _differential(tokens, position)):
            waiting.pop()
            if (after := _at(tokens, end)).kind == "OPEN" and after.text == "(" and not after.gap:
                reason = "an integral against a measure can't be read: write a density, and dx"
                raise source.error(reason, Span(token.start, after.end))
    if waiting:
        reason = "this integral needs a differential, such as dx, at its end"
        raise source.error(reason, waiting[-1][0])
    return [token for token in tokens if token.kind != "DIFFERENTIAL"]


def _differential(tokens: list[Token], position: int) -> int:
    """Mark the `dx` that begins here, and tell where it ends; or else 0."""
    token, after = tokens[position], _at(tokens, position + 1)
    if token.kind != "NAME" or tokens[position - 1].kind == "SCRIPT":
        return 0
    if re.fullmatch("d[a-z]", token.text):
        token.kind, token.text = "VARIABLE", token.text[1]
        return position + 1
    is_letter = after.kind == "NAME" and (len(after.text) == 1 or after.text in GREEK)
    if token.text == "d" and is_letter and _at(tokens, position + 2).kind != "SCRIPT":
        token.kind, after.kind = "DIFFERENTIAL", "VARIABLE"
        return position + 2
    return 0
