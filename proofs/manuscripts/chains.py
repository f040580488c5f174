"""Reading a statement's links. A side that can't be read costs only the links beside it."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache, reduce

from proofs.claims import Setting
from proofs.manuscripts.conditions import alone, is_constant
from proofs.manuscripts.context import Context
from proofs.manuscripts.sources import Token
from proofs.manuscripts.statements import Statement
from proofs.manuscripts.tokens import spelt, text_of
from proofs.names import Claim, read_claims
from proofs.names.scope import Definition
from symbolic.conditions import Domain
from symbolic.errors import InputError
from symbolic.reading import ReadError
from symbolic.reading.entry import Link
from symbolic.terms import Num

_IN_THE_DOMAIN = re.compile(r".*\\in ?\\Theta")
_LONGEST_STRETCH = 40
_EQUATION = re.compile(r"(?!.*(?:dots|…))[^<>]*[^<>!]=.*")


class Defining(IntEnum):
    """Which names `name = …` defines. After "let", those that the text has defined before too."""

    NONE, NEW, ANY = range(3)


@dataclass(frozen=True)
class Written:
    """One link as the author wrote it. `sign` is its relation."""

    sign: Token
    text: str


@dataclass(frozen=True)
class Stated(Written):
    """The claim has this one link, and was read from `whole`.

    `later` are the equations that a later row of its chain supposes.
    """

    claim: Claim
    whole: str
    later: Domain = ()

    @property
    def link(self) -> Link:
        return self.claim.chain.links[0]


@dataclass(frozen=True)
class Defined(Written):
    definition: Definition


@dataclass(frozen=True)
class Unread(Written):
    cause: str


def links_of(statement: Statement, context: Context, defining: Defining) -> list[Written]:
    """A very long chain is read in stretches, as each link is judged beside the rest of its own."""
    count, found = len(statement.relations), list[Written]()
    starts = range(0, count, _LONGEST_STRETCH)
    stretches = [(first, min(first + _LONGEST_STRETCH, count)) for first in starts]
    unread: dict[int, str] = {}
    while stretches:
        first, last = stretches.pop()
        if first >= last:
            continue
        try:
            found += _stretch(statement, first, last, context, Defining.NONE if first else defining)
        except InputError as error:
            side = _side_at(statement, first, last, error)
            low, high = (first, last) if side is None else (side - 1, side + 1)
            cause = error.reason if isinstance(error, ReadError) else str(error)
            cause = cause.replace(r"\ensuremath", "")
            unread |= dict.fromkeys(range(max(low, first), min(high, last)), cause)
            stretches += (high, last), (first, low)
    for number, cause in unread.items():
        text = text_of(statement.tokens(number, number + 1))
        found.append(Unread(statement.relations[number], text, cause))
    order = {id(sign): number for number, sign in enumerate(statement.relations)}
    return sorted(found, key=lambda written: order.get(id(written.sign), 0))


def _side_at(statement: Statement, first: int, last: int, error: InputError) -> int | None:
    """The side that an error points into."""
    if not isinstance(error, ReadError):
        return None
    owners = spelt(statement.tokens(first, last))[1]
    if error.start >= len(owners):
        return None
    passed = set(map(id, owners[: error.start + 1]))
    return first + sum(id(sign) in passed for sign in statement.relations[first:last])


def _stretch(
    statement: Statement, first: int, last: int, context: Context, defining: Defining
) -> list[Written]:
    """The reader would take a condition such as σ = 1 for a second claim, so it is assumed."""
    tokens, equations = statement.tokens(first, last), list[tuple[int, str]]()
    for condition, since in statement.conditions:
        if _EQUATION.fullmatch(text := text_of(condition)) or r"\lor" in text:
            equations.append((since, text))
        elif condition and not _IN_THE_DOMAIN.fullmatch(text):
            tokens += condition[0].saying(","), *condition
    text, owners = spelt(tokens)

    @cache
    def read(count: int) -> Claim:
        """Under so many of the equations."""
        try:
            supposed = (equation for _, equation in sorted(equations)[:count])
            setting = reduce(Setting.assuming, supposed, context.setting)
        except ReadError as error:
            raise InputError(error.reason) from None
        return _claim(text, replace(context, setting=setting), defining)

    claim, found = read(len(equations)), list[Written]()
    if claim.definition:
        head = text_of(statement.tokens(first, first + 1))
        found.append(Defined(statement.relations[first], head, claim.definition))
    for number, link in enumerate(claim.chain.links, first + bool(claim.definition)):
        written = " ".join(text[link.left.start : link.right.end].split())
        own = read(sum(since <= number for since, _ in equations)).conditions
        later = tuple(each for each in claim.conditions if each not in own)
        single = replace(alone(claim, link), conditions=own)
        found.append(Stated(owners[link.offset], written, single, text, later))
    return found


def _claim(text: str, context: Context, defining: Defining) -> Claim:
    scope = context.setting.scope
    try:
        claim, *others = read_claims(text, scope, latex=True, defining=bool(defining))
    except ReadError:
        if general := _general(text, context):
            return general
        raise
    if others:
        raise InputError("one formula is expected, but a second begins")
    if claim.definition:
        return claim
    if defining and (anew := _redefinition(text, claim, context, defining is Defining.ANY)):
        return anew
    return _general(text, context) or claim


def _redefinition(text: str, claim: Claim, context: Context, is_naming: bool) -> Claim | None:
    """β = 0.5 and later β = 4; or "let s = …" of a name that the text has used before."""
    sides = [side.term for side in claim.chain.sides]
    is_number = isinstance(sides[-1], Num)
    names = context.own if is_naming else {each.name for each in context.examples if is_number}
    if names and len(sides) > 1 and sides[0] is not sides[1]:
        with suppress(InputError):
            anew = read_claims(text.replace("=", ":=", 1), context.setting.scope, latex=True)[0]
            return anew if anew.definition and anew.definition.name in names else None
    return None


def _general(text: str, context: Context) -> Claim | None:
    """A claim that introduces μ itself is about any μ, whatever value the text once gave it."""
    if context.examples:
        with suppress(InputError):
            claim, *_ = read_claims(text, context.general().setting.scope, latex=True)
            is_open = not any(is_constant(side.term) for side in claim.chain.sides)
            is_known = {*claim.chain.unknown} <= {symbol for symbol, _ in claim.points}
            return claim if is_open and is_known and not claim.definition else None
    return None
