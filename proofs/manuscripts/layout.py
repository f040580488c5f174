"""A formula without what only arranges it: overlays, labels, boxes and alignment environments."""

from __future__ import annotations

import re
from itertools import accumulate
from unicodedata import normalize

from proofs.manuscripts.sources import Token, Tokens
from proofs.manuscripts.tex import DISPLAYS, INTERTEXTS
from proofs.manuscripts.tokens import Stream, commands, environment_of, is_blank, last_text, text_of
from symbolic.reading import alphabet

RELATIONS = {
    spelling: meaning
    for spelling, (kind, meaning) in alphabet.OPERATORS.items()
    if kind == "RELATION"
}
BINARY = frozenset(
    spelling for spelling, (kind, _) in alphabet.OPERATORS.items() if kind in ("SIGN", "TIMES")
)
MAX_NESTING = 60
MAX_VIEWS = 20


_DROPPED = commands(
    """nonumber notag displaystyle textstyle qedhere allowbreak hfill relax xspace delimsize
    IEEEnonumber IEEEyesnumber hline small footnotesize scriptsize nobreak toprule midrule
    bottomrule protect"""
)
_DROPPED_WITH_OPTION = commands("displaybreak MoveEqLeft pause")
_DROPPED_WITH_ARGUMENT = INTERTEXTS | commands(
    "label tag color phantom hphantom vphantom hspace mspace vspace footnote noalign"
)
_NUMBERING = commands("eqno leqno")
_SPACING = alphabet.SPACES | {" ", "&", r"\quad", r"\qquad", "{", "}"}
TEXTS = commands("text textrm mbox textnormal textit textup textsf textbf emph expfamreason")
_CHOOSING = commands("only alt temporal")
# With the number of arguments before the content. A brace's label is the reader's to pass over.
_WRAPPERS = {
    name: count
    for name, (count, has_content) in alphabet.DECORATIONS.items()
    if has_content and not name.endswith("brace")
} | dict.fromkeys(
    commands(
        """lefteqn shoveleft shoveright mathclap mathrlap mathllap Aboxed structure uncover visible
        onslide action"""
    ),
    0,
)
_STACKED = commands("overset stackrel underset")
_WITH_COLUMNS = ("alignat", "alignedat", "IEEEeqnarray", "array")
_ONE_FORMULA = ("multline", "multlined")
_SYSTEMS = ("array", "cases", "dcases", "rcases")
_CONDITION_IN_TEXT = re.compile(
    r"\(?(?:if|for(?: all| any| every| each)?|when|where|with|provided|단,?) ?"
    r"(?:\$[^$]+\$(?:,| and| or)? ?)+[).,]*"
)
_RANGE = re.compile(r"(?:^|,)\s*([0-9]{0,4})(-?)([0-9]{0,4})\s*(?=,|$)")


def views(tokens: Tokens) -> list[Tokens]:
    """The formula as the last slide shows it, and as any does on which a part of it is replaced."""
    depths = [0, *accumulate((token.text == "{") - (token.text == "}") for token in tokens)]
    if depths[-1] or max(depths) > MAX_NESTING:  # the reader will say so
        return [tokens]
    stream, ends, last = Stream(tokens), set[int](), 1
    for token in stream:
        if token.text in _CHOOSING:
            for low, high in _ranges(text_of(stream.option("<>") or [])):
                ends |= {high} if high else set()
                ends |= {low - 1} if token.text != r"\only" and low > 1 else set()
                last = max(last, low, high or 0)
    slides = sorted(ends | {last})[-MAX_VIEWS:]
    return [_unbraced(_plain(tokens, slide, is_whole=True)) for slide in slides]


def _ranges(overlay: str) -> list[tuple[int, int | None]]:
    found = (parts for parts in _RANGE.findall(overlay) if parts[0] or parts[2])
    return [(int(a or 1), int(b) if b else None if dash else int(a)) for a, dash, b in found]


def _chosen(command: str, stream: Stream, slide: int) -> Tokens:
    ranges = _ranges(text_of(stream.option("<>") or []))
    is_on = not ranges or any(low <= slide <= (high or slide) for low, high in ranges)
    if command == r"\only":
        content = stream.argument()
        return content if is_on else []
    choices = [stream.argument() for _ in range(2 + (command == r"\temporal"))]
    if command == r"\alt":
        return choices[not is_on]
    return choices[1 if is_on else 0 if slide < ranges[0][0] else 2]


def _plain(tokens: Tokens, slide: int, is_whole: bool = False) -> Tokens:
    """A piece of text becomes one token. `layouts` has no name for an environment that stays."""
    stream, kept, layouts = Stream(tokens), Tokens(), list[str]()
    for token in stream:
        text, before = token.text, last_text(kept)
        if text in _DROPPED or (is_blank(token) and kept and is_blank(kept[-1])):
            pass
        elif text in _DROPPED_WITH_OPTION:
            stream.option()
        elif text in _DROPPED_WITH_ARGUMENT:
            stream.drop_argument()
            is_indent = before == "&" and text.endswith(("phantom", "space"))
            stream.push([token.saying(r"\;" if is_indent else " ")])
        elif text in _NUMBERING:
            break
        elif text in _CHOOSING:
            stream.push(_chosen(text, stream, slide))
        elif text in TEXTS:
            kept += _text(token, stream)
        elif text in _STACKED:
            kept += _stacked(token, stream.argument(), _plain(stream.argument(), slide))
        elif text in _WRAPPERS:
            kept += _unwrapped(token, stream, before, slide)
        elif text == "{":
            content = _plain(stream.until("}"), slide)
            is_argument = before[:1] in ("\\", "^", "_", "}") and not _separates(before)
            is_loose = not content or (_is_arranged(content) and stream.coming() not in ("^", "_"))
            kept += content if is_loose and not is_argument else _braced(token, content)
        elif begun := environment_of(token):
            is_system = begun in _SYSTEMS and is_whole and not before
            layouts.append(begun if is_system or begun in (*DISPLAYS, *_ONE_FORMULA) else "")
            if layouts[-1]:
                _drop_options(stream, begun)
            else:
                kept.append(token)
        elif environment_of(token, "end"):
            kept += [] if layouts and layouts.pop() else [token]
        elif text == r"\\":
            _end_row(stream, before)
            kept.append(token.saying(" ") if layouts and layouts[-1] in _ONE_FORMULA else token)
        else:
            kept.append(
                token.saying(" " if text == r"\par" else text.translate(alphabet.LOOKALIKES))
            )
    return kept


def _braced(like: Token, content: Tokens) -> Tokens:
    return [like.saying("{"), *content, like.saying("}")]


def _text(command: Token, stream: Stream) -> Tokens:
    """One token. The mathematics of a plain `\\text{if $x > 0$}` is put back to be read."""
    content = stream.argument()
    if _CONDITION_IN_TEXT.fullmatch(text_of(content)):
        pieces, opened = Stream(content), Tokens()
        while pieces.peek():
            opened += [command, *_braced(command, pieces.until("$")), *pieces.until("$")]
        stream.push(opened)
        return []
    return [command.saying(command.text + normalize("NFC", text_of(_braced(command, content))))]


def _unwrapped(wrapper: Token, stream: Stream, before: str, slide: int) -> Tokens:
    """A colour or a box around one operand still groups it."""
    stream.option("<>")
    if _WRAPPERS[wrapper.text]:
        stream.drop_argument()
    if wrapper.text == r"\onslide" and stream.coming() != "{":
        return []
    content = _plain(stream.argument(), slide)
    if _is_arranged(content) and before not in ("^", "_"):
        return content
    return [wrapper.saying(r"\ensuremath"), *_braced(wrapper, content)]


def _end_row(stream: Stream, before: str) -> None:
    """A sign that ends one row and is repeated on the next counts once."""
    if stream.peek() == "*":
        stream.take("*")
    if stream.peek() == "[":
        stream.option()
    if before in BINARY or before in RELATIONS:
        spacing = Tokens()
        while stream.peek() in _SPACING:
            spacing.append(next(stream))
        stream.take(before)
        stream.push(spacing)


def _drop_options(stream: Stream, environment: str) -> None:
    """A bracket that holds no position is the start of the formula."""
    if "".join(token.text for token in stream.ahead(4)).lstrip()[:3] in ("[t]", "[b]", "[c]"):
        stream.option()
    if environment in _WITH_COLUMNS:
        stream.argument()


def _separates(text: str) -> bool:
    return text in RELATIONS or text in BINARY or text in alphabet.BREAKS | alphabet.SPACES


def _is_arranged(content: Tokens) -> bool:
    """Whether this is more than an operand: it starts with a sign or a gap, or has a relation."""
    depth, texts = 0, [token.text for token in content if not is_blank(token)]
    for text in texts:
        depth += nesting(text)
        if not depth and (text in RELATIONS or text in ("&", r"\\")):
            return True
    is_text = len(texts) == 1 and words_of(texts[0]) is not None
    return is_text or (bool(texts) and (texts[0] in BINARY or texts[0] in alphabet.BREAKS))


def nesting(text: str) -> int:
    """1 for a token that opens brackets or an environment, and −1 for one that closes them."""
    if text == "{" or text.startswith(r"\begin{"):
        return 1
    if text == "}" or text.startswith(r"\end{"):
        return -1
    kind, meaning = alphabet.OPERATORS.get(text, ("", ""))
    return 0 if meaning in ("|", "‖") else {"OPEN": 1, "CLOSE": -1}.get(kind, 0)


def words_of(text: str) -> str | None:
    """What a piece of text says."""
    command, brace, rest = text.partition("{")
    return rest[:-1] if brace and command in TEXTS else None


def _stacked(token: Token, over: Tokens, content: Tokens) -> Tokens:
    """What stands over a relation is a reason, unless it makes it a definition or another sign."""
    label = re.sub(r"\\(?:text|math)\w*|\\rm|[{}\s]", "", text_of(over))
    if text_of(content) not in RELATIONS or label in ("!", "?", "+", "c", "C", "d", "set", "const"):
        return [token.saying(f"{token.text}{{{text_of(over)}}}{{{text_of(content)}}}")]
    is_definition = text_of(content) == "=" and re.fullmatch(
        r"def\.?|\\Delta|\\(?:var)?triangle", label
    )
    return [token.saying(":=")] if is_definition else content


def _unbraced(tokens: Tokens) -> Tokens:
    """A system of equations may have a large brace on its left."""
    solid = [at for at, token in enumerate(tokens) if not is_blank(token)]
    edges = [tokens[at].text for at in (*solid[:2], *solid[-2:])]
    return (
        tokens[solid[1] + 1 : solid[-2]] if edges == [r"\left", r"\{", r"\right", "."] else tokens
    )
