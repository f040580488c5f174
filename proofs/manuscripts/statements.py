"""The chains of relations in a formula, gathered from its rows and columns."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from proofs.manuscripts.layout import BINARY, RELATIONS, nesting
from proofs.manuscripts.rows import (
    ARROWS,
    WIDE,
    columns_of,
    is_open,
    is_relation,
    last_solid,
    runs,
    solid,
)
from proofs.manuscripts.sources import Token, Tokens
from proofs.manuscripts.tokens import is_blank, text_of
from symbolic.budget import spend
from symbolic.reading.alphabet import EQUALITIES, LINKS

_RANGE = re.compile(r"[a-z](?:, ?[a-z])? ?= ?[01]")
_DOTS = re.compile(r"dots|…|\.\.\.")
_CALL = re.compile(r"[A-Z}*](?:\\left)?[(\[]")
_QUANTITY = re.compile(r"[A-Z{]|\\(?:nabla|math|bold|text|operatorname|ensuremath)")
_ONWARD = re.compile(r"\W*(?:and|so|hence|thus|then|그리고|따라서)\W*")
_WHERE = re.compile(r"\b(?:where|with)\b|여기서")
_CONDITIONAL = re.compile(
    r"^\W*(?:only |valid )?(?:if|iff|when|whenever|for|provided|given|assuming|at(?! l[ae]a?st))\b"
    r"|단,|(?<![이그])때(?!문)|경우"
)
_UNIVERSAL = re.compile(r"\W*for (?:all|any|every|each)\W*")
_EXCEPTING = re.compile(r"^\W*(?:unless|except|but not)\b")
_QUALIFYING = re.compile(
    r"^\W*(?:otherwise|else|as long as|only|mod)\b|\bup to\b|\b(?:dropp|ignor|omitt)|무시|생략"
)


class Condition(NamedTuple):
    """It stands beside the links from the one of this number on."""

    tokens: Tokens
    first: int


@dataclass(eq=False)
class Statement:
    """Sides, with a relation between each two.

    The `qualified` relations have words beside them that may limit them. It `follows` an arrow,
    or `leads` to one. It `awaits` conditions if its row ends in a comma, `is_flush` if all of its
    first link stands to the right of the alignment, and `is_where` if it explains another.
    """

    sides: list[Tokens] = field(default_factory=lambda: [[]])
    relations: Tokens = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)
    qualified: set[Token] = field(default_factory=set)
    explanations: list[Statement] = field(default_factory=list)
    follows: bool = False
    leads: bool = False
    awaits: bool = False
    is_flush: bool = False
    is_where: bool = False

    @staticmethod
    def of(run: Tokens) -> Statement:
        statement = Statement()
        statement.extend(run)
        return statement

    def tokens(self, first: int = 0, last: int | None = None) -> Tokens:
        """From one side to another."""
        last = len(self.relations) if last is None else last
        rest = (t for at in range(first, last) for t in (self.relations[at], *self.sides[at + 1]))
        return [*self.sides[first], *rest]

    def has(self, signs: tuple[str, ...] = LINKS) -> bool:
        """A sign that we don't know may be an equality."""
        return any(RELATIONS.get(relation.text, "=") in signs for relation in self.relations)

    def extend(self, run: Tokens) -> None:
        """Only a matrix keeps its cells."""
        depth = environments = 0
        for token in run:
            depth += nesting(token.text)
            environments += nesting(token.text) * token.text.startswith((r"\begin{", r"\end{"))
            if not depth and is_relation(token.text):
                self.relations.append(token)
                self.sides.append([])
            else:
                is_gap = token.text in WIDE and environments <= 0
                self.sides[-1].append(token.saying(" ") if is_gap else token)

    def is_open(self) -> bool:
        """Whether it ends where something must follow."""
        return is_open(self.sides[-1]) or bool(self.relations and not any(solid(self.sides[-1])))

    def has_own_side(self) -> bool:
        return bool(self.relations) and any(solid(self.sides[0]))


def statements(tokens: Tokens) -> list[Statement]:
    """What "where" defines comes before the statement that uses it."""
    if sum(nesting(token.text) for token in tokens):
        return _unbalanced(tokens)
    found: list[Statement] = []
    above: dict[int, Statement | None] = {}
    for (number, own), (_, following) in pairwise([*columns_of(tokens), (0, [])]):
        column = _Column(own, above.get(number), following)
        above[number] = column.continued()
        found += column.begun
    for earlier, later in pairwise(found):
        earlier.leads = later.follows
    return [each for statement in found for each in (*statement.explanations, statement)]


def _unbalanced(tokens: Tokens) -> list[Statement]:
    """One statement, which the reader will refuse."""
    at = next((at for at, token in enumerate(tokens) if is_relation(token.text)), None)
    return [] if at is None else [Statement([tokens[:at], tokens[at + 1 :]], [tokens[at]])]


class _Column:
    """One column of one row.

    `here` are the statements that it begins or goes on with, each with its first link in this
    row. `asides` are given as reasons for them. `listing` is the latest condition.
    """

    def __init__(self, tokens: Tokens, above: Statement | None, following: Tokens) -> None:
        self.tokens, self.above = tokens, above
        first, second, *_ = *(t.text for t in tokens if not is_blank(t)), "", ""
        self.is_indented = first in WIDE
        self.is_aligned = first == "&" and second == next(solid(tokens), "")
        self.is_before_relation = is_relation(next(solid(following), ""))
        self.has_dots = bool(_DOTS.search(text_of(tokens)))
        self.here: dict[Statement, int] = {}
        self.begun: list[Statement] = []
        self.asides: set[Statement] = set()
        self.listing: Tokens | None = None
        for words, run in runs(tokens):
            spend()
            self.add(words, run)

    def continued(self) -> Statement | None:
        """The statement that the next row may go on with."""
        chains = [s for s in self.here if s.relations and (s not in self.asides or s.is_open())]
        last = chains[-1] if chains else next(reversed(self.here), self.above)
        if last:
            last.awaits = last_solid(self.tokens) == ","
        return last

    def add(self, words: list[str], run: Tokens) -> None:
        fresh, said = Statement.of(run), " ".join(words)
        last = next(reversed(self.here), self.above)
        if not run or _EXCEPTING.search(said):
            self.qualify(words)
        elif last and self.goes_on(last, fresh, words):
            self.here.setdefault(last, max(0, len(last.relations) - (not fresh.relations)))
            last.extend([run[0].saying(" "), *run])
        elif self.listing is not None and words == ["or"]:
            self.listing += [run[0].saying(r"\lor"), *run]
        elif self.listing is not None and not words and not fresh.relations:
            self.listing += [run[0].saying(","), *run]
        elif last and self.takes_conditions(last) and self.is_condition(fresh, said):
            self.here.setdefault(last, 0)
            self.listing = fresh.tokens()
            for statement, first in self.here.items():
                spend()
                statement.conditions.append(Condition(self.listing, first))
        elif self.is_range(fresh):
            self.listing = []
        else:
            self.begin(fresh, words)

    def begin(self, fresh: Statement, words: list[str]) -> None:
        fresh.follows, self.listing = not ARROWS.isdisjoint(words), None
        fresh.is_flush = self.is_indented and fresh.has_own_side()
        if not fresh.relations:
            self.qualify(words)
        said = " ".join(words)
        if self.here and said and not (fresh.follows or _ONWARD.fullmatch(said)):
            self.asides.add(fresh)
        if self.here and fresh.relations and _WHERE.search(said):
            fresh.is_where = True
            next(iter(self.here)).explanations.append(fresh)
        else:
            self.begun.append(fresh)
        self.here[fresh] = 0

    def qualify(self, words: list[str]) -> None:
        patterns = (_CONDITIONAL, _EXCEPTING, _QUALIFYING)
        if any(
            p.search(each) and not _UNIVERSAL.fullmatch(each) for p in patterns for each in words
        ):
            for statement, first in self.here.items():
                spend()
                statement.qualified.update(statement.relations[first:])

    def goes_on(self, last: Statement, fresh: Statement, words: list[str]) -> bool:
        """`-θ &= …` is an equation of its own, and `&\\quad - θ = …` is not.

        `&F(θ)` before a row that starts with `=` is a left side, and `&\\exp(…)` a further factor.
        """
        start = next(solid(fresh.tokens()), "")
        has_sign = start in BINARY or is_relation(start)
        is_fragment = not (words or fresh.has_own_side())
        if self.here:
            return has_sign and is_fragment
        if last.is_open():
            return True
        if start in ("-", "−") and fresh.has_own_side() and last.relations:
            return self.is_indented and not (last.is_flush and self.is_aligned)
        is_left = self.is_aligned and self.is_before_relation
        is_left &= last.awaits or last.has((":=",)) or bool(_QUANTITY.match(start))
        return has_sign or (self.is_indented and is_fragment and not is_left)

    def takes_conditions(self, last: Statement) -> bool:
        return last.has() if self.here else last.awaits and self.is_indented

    def is_range(self, fresh: Statement) -> bool:
        """The start of `i = 1, …, K`."""
        return self.has_dots and bool(_RANGE.fullmatch(text_of(fresh.tokens())))

    def is_condition(self, fresh: Statement, said: str) -> bool:
        """Whether what follows a claim in its row limits it."""
        if not fresh.relations:
            return False
        if _CONDITIONAL.search(said) or self.is_range(fresh):
            return True
        text = text_of(fresh.tokens())
        return not (fresh.has(EQUALITIES) or (_CALL.search(text) and r"\in" not in text))
