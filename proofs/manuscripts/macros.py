"""The author's macros: their definitions, and their expansion as TeX does it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from proofs.manuscripts.sources import Source, Token, Tokens
from proofs.manuscripts.tokens import MAX_TOKENS, Stream, is_blank, text_of

MAX_DEPTH = 60
_TOKENS_PER_CHARACTER = 50

# A body that programs, and so may rightly call itself, is not followed.
_PROGRAMMING = re.compile(
    r"\\(?:if(?!f$)\w*|csname|expandafter|futurelet|noexpand|\w*@.*|If\w+TF?)"
)
_BUILT_IN = -1
"""The depth of a command that `\\let` has saved, and that no later definition touches."""


@dataclass(frozen=True)
class Macro:
    """Each parameter is None if it is mandatory, and else its default."""

    body: Tokens
    parameters: tuple[Tokens | None, ...] = ()
    is_delimiter: bool = False


class Macros:
    """Expansion draws on an allowance, which only going further in a file fills again."""

    def __init__(self) -> None:
        self.table: dict[str, Macro] = {}
        self._allowance = MAX_TOKENS
        self._reached: dict[Source, int] = {}

    def obey(self, token: Token, stream: Stream) -> bool:
        """Carry out a definition or expand a macro, if the token begins one."""
        if token.depth == _BUILT_IN:
            return False
        if macro := self.table.get(token.text):
            stream.push(self._expansion(token, macro, stream))
        elif definer := _DEFINERS.get(token.text):
            definer(self, token, stream)
        else:
            return False
        return True

    def expanded(self, tokens: Tokens) -> Tokens:
        stream = Stream(tokens)
        return [token for token in stream if not self.obey(token, stream)]

    def _expansion(self, call: Token, macro: Macro, stream: Stream) -> Tokens:
        if macro.is_delimiter:
            stream.take("*")
            stream.option()
        arguments: list[Tokens] = []
        for default in macro.parameters:
            given = stream.argument() if default is None else stream.option()
            arguments.append([_brought(t, call) for t in default or ()] if given is None else given)
            self._allowance -= 1 + len(default or ())
        further = max(0, call.start - self._reached.get(call.source, 0))
        self._reached[call.source] = self._reached.get(call.source, 0) + further
        self._allowance = min(self._allowance + further * _TOKENS_PER_CHARACTER, MAX_TOKENS)
        result: Tokens = []
        body = iter(macro.body)
        for token in body:
            number = next(body, token) if token.text == "#" else None
            if number and number.text in "123456789":
                piece = (
                    arguments[int(number.text) - 1] if int(number.text) <= len(arguments) else []
                )
            else:
                piece = [_brought(number or token, call)]
            self._allowance -= len(piece) or 1
            if call.depth > MAX_DEPTH or self._allowance < 0:
                raise call.place.error(
                    f"the macro {call.text} never ends, or is past the limit of {MAX_DEPTH} levels "
                    f"or {MAX_TOKENS:,} tokens"
                )
            result += piece
        return result

    def define(self, name: str, macro: Macro | None) -> None:
        if macro is None or any(_PROGRAMMING.fullmatch(token.text) for token in macro.body):
            self.table.pop(name, None)
        elif name.startswith("\\"):
            self.table[name] = replace(macro, body=[t for t in macro.body if t.text[0] != "%"])


def _brought(token: Token, call: Token) -> Token:
    depth = _BUILT_IN if token.depth == _BUILT_IN else call.depth + 1
    return Token(token.text, call.source, call.start, depth)


def _name(stream: Stream) -> str:
    stream.take("*")
    return text_of(stream.argument())


def _parameters(stream: Stream) -> tuple[Tokens | None, ...]:
    """`[2][default]`"""
    digit = text_of(stream.option() or [])
    count = int(digit) if re.fullmatch("[0-9]", digit) else 0
    return (stream.option(), *[None] * (count - 1)) if count else ()


def _command(macros: Macros, token: Token, stream: Stream) -> None:
    name, parameters = _name(stream), _parameters(stream)
    macro = Macro(stream.argument(), parameters)
    if token.text != r"\providecommand" or name not in macros.table:
        macros.define(name, macro)


def _environment(macros: Macros, token: Token, stream: Stream) -> None:
    name, parameters = _name(stream), _parameters(stream)
    macros.define(rf"\begin{{{name}}}", Macro(stream.argument(), parameters))
    macros.define(rf"\end{{{name}}}", Macro(stream.argument()))


def _document_command(macros: Macros, token: Token, stream: Stream) -> None:
    name, kinds, body = _name(stream), Stream(stream.argument()), stream.argument()
    parameters: list[Tokens | None] = []
    while kind := kinds.token():
        if kind.text not in ("m", "O"):
            return macros.define(name, None)
        parameters.append(None if kind.text == "m" else kinds.argument())
    return macros.define(name, Macro(body, tuple(parameters)))


def _def(macros: Macros, token: Token, stream: Stream) -> None:
    name, pattern, body = _name(stream), text_of(stream.until("{")), stream.until("}")
    is_plain = re.fullmatch(r"(?:#[1-9])*", pattern)
    macros.define(name, Macro(body, (None,) * pattern.count("#")) if is_plain else None)


def _let(macros: Macros, token: Token, stream: Stream) -> None:
    name = _name(stream)
    stream.take("=")
    if old := stream.token():
        macro = macros.table.get(old.text, Macro([old._replace(depth=_BUILT_IN)]))
        macros.define(name, None if old.text == r"\relax" else macro)


def _operator(macros: Macros, token: Token, stream: Stream) -> None:
    name, body = _name(stream), [t for t in stream.argument() if not is_blank(t)]
    word = [token.saying(r"\operatorname"), token.saying("{"), *body, token.saying("}")]
    macros.define(name, Macro(word))


def _delimiters(macros: Macros, token: Token, stream: Stream) -> None:
    has_body = token.text.endswith("X")
    name, parameters = _name(stream), _parameters(stream) if has_body else (None,)
    left, right = stream.argument(), stream.argument()
    inside = stream.argument() if has_body else [token.saying("#"), token.saying("1")]
    body = [token.saying(r"\left"), *left, *inside, token.saying(r"\right"), *right]
    macros.define(name, Macro(body, parameters, is_delimiter=True))


_DEFINERS: dict[str, Callable[[Macros, Token, Stream], None]] = {
    f"\\{name}": definer
    for definer, names in {
        _command: "newcommand renewcommand providecommand DeclareRobustCommand",
        _environment: "newenvironment renewenvironment",
        _document_command: "NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand",
        _def: "def gdef",
        _let: "let",
        _operator: "DeclareMathOperator",
        _delimiters: "DeclarePairedDelimiter DeclarePairedDelimiterX",
    }.items()
    for name in names.split()
}
