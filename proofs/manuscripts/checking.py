"""Going through a manuscript, formula by formula."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from proofs.claims import Setting
from proofs.manuscripts import conditions, links, prose
from proofs.manuscripts.chains import Defined, Defining, Stated, Unread, Written, links_of
from proofs.manuscripts.context import Context
from proofs.manuscripts.estimates import estimated
from proofs.manuscripts.findings import Finding, Outcome
from proofs.manuscripts.layout import views
from proofs.manuscripts.rows import is_relation, solid
from proofs.manuscripts.sources import Directive, Formula, Gap, Item, Place, Token, Tokens
from proofs.manuscripts.statements import Statement, statements
from proofs.manuscripts.tokens import MAX_TOKENS, is_blank, text_of
from symbolic.budget import budget
from symbolic.errors import OutOfBudget

_WRAPPED = re.compile(r"\\ensuremath(?=\{)")
_NEIGHBOURS = 30
_LEAST_SECONDS = 2


def check_items(items: Iterable[Item], context: Context, seconds: float) -> list[Finding]:
    checker = _Checker(context, seconds)
    for passage in _passages(items):
        match passage:
            case Directive():
                checker.context = checker.context.obeying(passage, seconds)
                checker.skips |= passage.key == "skip"
            case Gap(text, reason, place):
                checker.note(place, text, Outcome("not_checked", reason=reason))
            case [formula, *explanations]:
                checker.passage(formula, explanations)
    return checker.finished()


def _passages(items: Iterable[Item]) -> Iterator[Directive | Gap | list[Formula]]:
    """A formula is joined with one that adds to it, and listed with those after its "where"."""
    held: list[Formula] = []
    for item in items:
        if isinstance(item, Formula) and held:
            if len(held) == 1 and _adds_to(held[0], item):
                row = item.tokens[0].saying(r"\\")
                held[0].tokens.extend([row, *item.tokens])
                held[0] = replace(held[0], end=item.end)
                continue
            if prose.is_where(held[-1], item, is_first=len(held) == 1):
                held.append(item)
                continue
        if held:
            yield held
        held = [item] if isinstance(item, Formula) else []
        if not isinstance(item, Formula):
            yield item
    if held:
        yield held


def _adds_to(first: Formula, second: Formula) -> bool:
    """`\\[ a = b \\] \\[ + c \\]`. One that starts with a minus may be an equation of its own."""
    words = prose.between(first, second)
    is_next = first.is_display and second.is_display and words is not None and not words.strip()
    if not is_next or len(first.tokens) > MAX_TOKENS:
        return False
    texts = [text for text in solid(second.tokens) if not text.startswith(r"\begin{")]
    is_negated = texts[:1] in (["-"], ["−"]) and not any(map(is_relation, texts))
    return is_negated or texts[:1] in (["+"], [r"\times"], [r"\cdot"])


def _explains(explanation: Formula, formula: Formula) -> bool:
    """Whether the name on its left occurs in the formula."""
    name = takewhile(lambda text: text != "(" and not is_relation(text), solid(explanation.tokens))
    return {*solid(formula.tokens)}.issuperset(name)


def _last_side(view: list[Statement]) -> Tokens:
    """Of the last chain, or else of an expression that stands alone."""
    chains = [statement for statement in view if statement.relations] or view
    return chains[-1].sides[-1] if chains else []


@dataclass(frozen=True)
class _Unproved:
    """A link that may be a condition on its neighbours, or need one of them as its own."""

    position: int
    stated: Stated
    setting: Setting
    formula: Formula


class _Checker:
    def __init__(self, context: Context, seconds: float) -> None:
        self.context, self.seconds = context, seconds
        self.findings: list[Finding] = []
        self.unproved: list[_Unproved] = []
        self.skips = False
        self.last_side: Tokens = []

    def note(self, place: Place, text: str, outcome: Outcome) -> None:
        text, notation = _WRAPPED.sub("", text), self.context.setting.notation
        self.findings.append(Finding(**vars(outcome), place=place, text=text, notation=notation))

    def passage(self, formula: Formula, explanations: list[Formula]) -> None:
        """What "where" defines holds for the formula before it."""
        is_needed = not self.skips and any(_explains(each, formula) for each in explanations)
        for each in (*explanations, formula) if is_needed else (formula, *explanations):
            self.formula(each)

    def formula(self, formula: Formula) -> None:
        place = formula.source.place(formula.start)
        try:
            with budget(max(self.seconds, _LEAST_SECONDS)):
                shown = [statements(view) for view in views(formula.tokens)]
        except OutOfBudget as limit:
            self.note(place, text_of(formula.tokens), links.unreadable(limit))
            return
        if self.skips and (formula.is_display or any(each.has() for each in shown[-1])):
            self.skips, self.last_side = False, _last_side(shown[-1])
            self.note(place, text_of(formula.tokens), Outcome("skipped"))
            return
        before, seen = (self.context, self.last_side), set[tuple[Token, str]]()
        for view in shown:
            self.context, self.last_side = before
            for statement in view:
                # A display that starts with `=` goes on from the last. Inline, that is only a sign.
                is_sequel = all(map(is_blank, statement.sides[0]))
                if is_sequel:
                    statement.sides[0] = self.last_side
                if statement.has() and (formula.is_display or not is_sequel):
                    self.statement(statement, formula, seen)
            if formula.is_display and view:
                self.last_side = _last_side(view)

    def statement(
        self, statement: Statement, formula: Formula, seen: set[tuple[Token, str]]
    ) -> None:
        """`seen` are the links that another slide of the same formula has shown."""
        is_inline, is_supposed = not formula.is_display, prose.is_supposed(formula)
        is_inferred = statement.follows and any(
            finding.kind in ("condition", "not_checked") for finding in self.findings[-1:]
        )
        manner = links.Manner(formula, is_supposed, statement.leads, is_inferred)
        if statement.follows:
            defining = Defining.NONE
        elif statement.is_where or prose.is_naming(formula):
            defining = Defining.ANY
        else:
            defining = Defining.NONE if is_inline and is_supposed else Defining.NEW
        for written in links_of(statement, self.context, defining):
            if isinstance(written, Defined):
                self.context = self.context.defining(written.definition, is_inline)
            if (written.sign, written.text) not in seen:
                seen.add((written.sign, written.text))
                own = replace(manner, is_qualified=written.sign in statement.qualified)
                outcome = self.outcome(written, own)
                self.note(written.sign.place, written.text, outcome)

    def outcome(self, written: Written, manner: links.Manner) -> Outcome:
        setting, formula = self.context.setting, manner.formula
        if estimate := estimated(written, formula, setting, self.seconds):
            written, outcome = estimate
        elif isinstance(written, Unread):
            return links.unread(written, setting, manner)
        elif isinstance(written, Stated):
            earlier = self.findings[-1].link if self.findings else None
            outcome = links.judged(written, setting, manner, self.seconds, earlier)
        else:
            return Outcome("definition")
        if outcome.link is None or outcome.link.verdict == "refuted":
            self.unproved.append(_Unproved(len(self.findings), written, setting, formula))
        return outcome

    def finished(self) -> list[Finding]:
        """A refuted link that a condition in the text nearby makes true is not called wrong."""
        findings = list(self.findings)
        for at, one in enumerate(self.unproved):
            if self.findings[one.position].link is None:
                continue
            is_number = conditions.is_constant(one.stated.link.right.term)
            nearby = [
                other
                for other in self.unproved[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]
                if self.findings[other.position].kind == "condition"
                and other.setting.model is one.setting.model
                and prose.reaches(other.formula, one.formula, is_number)
            ]
            is_premised = any(prose.is_premise(other.formula, one.formula) for other in nearby)
            stated = [other.stated.link for other in nearby]
            if needed := conditions.holds_under(
                one.stated.claim, one.setting, stated, self.seconds, may_vanish=is_premised
            ):
                excuse = vars(links.only_under(needed, one.setting))
                findings[one.position] = Finding(**vars(findings[one.position]) | excuse)
        return findings
