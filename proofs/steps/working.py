"""A chain in the making. A step is checked as it is taken, between the terms that are shown."""

from __future__ import annotations

from dataclasses import replace
from typing import Self

from families.further.letters import occurring
from families.spelling import plain
from proofs.steps.data import Chain, Relation, Step
from proofs.steps.rules import FORMS, OF_DOMAINS, basis
from proofs.steps.subject import Subject
from symbolic.conditions import Domain
from symbolic.phrases import Phrase, phrase
from symbolic.shapes import shape
from symbolic.terms import Term, op
from symbolic.trees import has_head, replaced, substitute


class Working:
    """`given` are conditions that the whole chain assumes, besides those of the family."""

    def __init__(
        self,
        subject: Subject,
        start: Term,
        intro: Phrase | None = None,
        given: Domain = (),
        in_outline: bool = True,
    ) -> None:
        self.subject, self.start, self.intro, self.given = subject, start, intro, given
        self.in_outline = in_outline
        self.steps: list[Step] = []
        self.coordinates = "theta"
        """Those of the steps from here on. They may pick one θ of many, or reach some θ only."""
        self.regular: Domain = ()
        self.assumptions: list[Phrase] = []
        self._known: dict[Term, Term] = {}

    @property
    def last(self) -> Term:
        return self.steps[-1].term if self.steps else self.start

    @property
    def is_proved(self) -> bool:
        return all(step.decision.verdict == "proved" for step in self.steps)

    def using(self, lemma: Working) -> Self:
        """What a chain has proved, on no narrower a domain, is not worked out again."""
        if lemma.is_proved and lemma.coordinates == "theta" and {*lemma.given} <= {*self.given}:
            self._known[lemma.start] = lemma.last
        return self

    def then(
        self,
        term: Term,
        rule: str,
        *,
        relation: Relation = "eq",
        outline: bool = False,
        **slots: Term | Phrase | str | int,
    ) -> Self:
        """A step that would print what stands there already is not taken."""
        if not _alike(term, self.last):
            self.steps.append(self._step(term, relation, rule, phrase(f"rule.{rule}", **slots)))
        if outline and self.steps:
            self.steps[-1] = replace(self.steps[-1], in_outline=True)
        return self

    def where_invertible(self) -> Self:
        """Assume that I(θ) is invertible, if that isn't known."""
        for condition in self.subject.nonsingular:
            self.assumptions.append(phrase("intro.nonsingular", condition=condition))
            self.given += () if shape(self.subject.theta()) else (condition,)
        return self

    def would_hold(self, equation: Term) -> bool:
        """Whether the equation would be accepted as the next step."""
        return self.subject.checker.holds(equation, (*self.given, *self.subject.regular(equation)))

    def amend(self, term: Term) -> Self:
        """Let the last step lead to this term instead."""
        old = self.steps.pop()
        if not _alike(term, self.last):
            step = self._step(term, old.relation, old.rule, old.reason)
            self.steps.append(replace(step, in_outline=old.in_outline))
        return self

    def _step(self, term: Term, relation: Relation, rule: str, reason: Phrase) -> Step:
        s = self.subject
        # A closed form is set against the quantity itself, which shows that its series converge.
        is_anchored = rule in FORMS or has_head(self.last, "infinity", "integral")
        before = self.start if is_anchored and relation == "eq" else self.last
        regular = s.regular(before, term)
        self.regular += regular
        given = (*self.given, *regular)
        chosen, symbols = s.choice(self.coordinates), before.free | term.free
        left, right = (substitute(replaced(side, self._known), chosen) for side in (before, term))
        named = s.naming(self.coordinates, before, term)
        finding = s.checker.link(left, right, relation, rule, (*given, *named))
        given += tuple(op("eq", block, chosen[block]) for block in chosen if block in symbols)
        conditions = () if rule in OF_DOMAINS else (*s.ranges(before, term), *given)
        return Step(term, relation, rule, s.inline(reason), basis(rule), finding, conditions)

    def chain(self) -> Chain:
        """Its domain is that of the first step that has one."""
        shared = next((step.conditions for step in self.steps if step.conditions), ())
        steps = tuple(
            replace(step, conditions=tuple(c for c in step.conditions if c not in shared))
            for step in self.steps
        )
        intro = self.intro and self.subject.inline(self.intro)
        return Chain(self.start, steps, shared, intro, self.in_outline)


def _alike(first: Term, second: Term) -> bool:
    """Printing is slow, so the symbols are compared first."""
    may_be = first.free == second.free and occurring(first) == occurring(second)
    return first is second or (may_be and plain(first) == plain(second))
