"""The verdict on a claim, link by link."""

from __future__ import annotations

import re
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

from proofs.claims.allowance import Allowance
from proofs.claims.counterexamples import presented
from proofs.claims.decimals import bare_decimals, spellings
from proofs.claims.goals import Equation, Rounding
from proofs.claims.instances import is_abstract
from proofs.claims.points import unspoken_support, with_points
from proofs.claims.question import Question
from proofs.claims.relations import Relation
from proofs.claims.setting import Setting
from proofs.claims.trial import QUICK, THOROUGH, Refutation, Trial, reason_for
from proofs.claims.verdicts import Hint, Judgement, LinkVerdict
from proofs.names import Claim
from symbolic.budget import DEFAULT_SECONDS, effort
from symbolic.conditions import Domain, in_range
from symbolic.errors import InputError, OutOfBudget, Undecided, Unsupported
from symbolic.phrases import phrase
from symbolic.reading.entry import Link
from symbolic.terms import Term, is_op, op

_QUICK_SECONDS = 1.0
_BARE_DENSITY = re.compile(r"(?<![\w\\])[pq]\(\w\)")


def check(text: str, setting: Setting, timeout: float = DEFAULT_SECONDS) -> Judgement:
    deadline, claim = time.monotonic() + timeout, setting.read(text)
    if not claim.chain.links and claim.definition is None:
        raise InputError("this is an expression and no claim: write `A = B`, or use `eval`")
    allowance = Allowance(deadline - time.monotonic())
    if setting.values:
        with suppress(Undecided), allowance.drawn_on():
            sides = (side.term for side in claim.chain.sides)
            question_of(claim, setting, *sides).pins.refuse_unused()
    return check_claim(claim, setting, allowance.seconds, text)


def check_claim(
    claim: Claim, setting: Setting, timeout: float = DEFAULT_SECONDS, text: str = ""
) -> Judgement:
    """The hints share the time limit. With the `text`, a vector of decimals may be a rounding."""
    allowance, links = Allowance(timeout), []
    written = spellings(text, (value for _, value in setting.values))
    for link in claim.chain.links:
        with allowance.drawn_on(1 if link is claim.chain.links[-1] else 1 / 2):
            verdict = _of_link(claim, link, setting, text)
        diagnose = allowance.drawn_on()(verdict.diagnose)
        links.append(replace(verdict, offset=link.offset, spellings=written, diagnose=diagnose))
    return Judgement(claim, tuple(links))


def _of_link(claim: Claim, link: Link, setting: Setting, text: str) -> LinkVerdict:
    left, right = link.left, link.right
    decimals = bare_decimals(left, link.relation, text), bare_decimals(right, link.relation, text)
    relation = Relation(link.relation, decimals, likelihood=not _BARE_DENSITY.search(text))
    try:
        question = question_of(claim, setting, left.term, right.term)
    except Undecided as cause:
        return LinkVerdict(
            left.term, link.relation, right.term, "undecided", None, reason_for(cause)
        )
    return _decided(question, relation)


def question_of(claim: Claim, setting: Setting, *sides: Term) -> Question:
    """The laws of the whole chain, and those that were defined, bring their conditions."""
    ranges = (
        condition
        for index, size in claim.chain.indices
        if any(index in side.free for side in sides)
        for condition in in_range(index, 1, size)
    )
    others = [side.term for side in claim.chain.sides if side.term not in sides]
    defined = (definition.value for definition in claim.scope.definitions)
    others += (value for value in defined if is_op(value, "law"))
    if setting.values:
        setting = replace(setting, scope=setting.scope.but(several=claim.several))
    question = Question(sides, setting, (*claim.conditions, *ranges), tuple(others))
    return with_points(question, claim.points)


def judge(
    left: Term, right: Term, setting: Setting, relation: str = "=", conditions: Domain = ()
) -> LinkVerdict:
    return _decided(Question((left, right), setting, conditions), Relation(relation))


def proves(
    left: Term, right: Term, setting: Setting, relation: str = "=", conditions: Domain = ()
) -> bool:
    with suppress(Unsupported):
        question = Question((left, right), setting, conditions)
        return Trial(question, Relation(relation)).proof() is not None
    return False


def _decided(question: Question, relation: Relation) -> LinkVerdict:
    left, right = map(question.as_written, question.sides)
    verdict, trial = partial(LinkVerdict, left, relation.sign, right), Trial(question, relation)
    try:
        found = _outcome(trial)
        if isinstance(found, Equation):
            notes = (*trial.notes, *found.notes)
            if support := unspoken_support(question):
                notes += (phrase("claim.support", support=op("and", *support)),)
            rounded = isinstance(found, Rounding)
            return verdict(
                "proved", assumptions=found.closed.assumptions, notes=notes, rounded=rounded
            )
        if found:
            return verdict(
                "refuted",
                presented(found, is_abstract(question)),
                assumptions=found.goal.closed.assumptions,
                notes=trial.notes + found.goal.notes * (not isinstance(found.goal, Rounding)),
                diagnose=partial(_hints, trial, found),
            )
        reason = trial.reason or phrase("undecided.not_zero")
    except Undecided as cause:
        reason = reason_for(cause)
    assumptions = question.setting.model.assumptions if question.setting.model else ()
    return verdict("undecided", reason=reason, agreed=trial.agreed, assumptions=assumptions)


def _outcome(trial: Trial) -> Equation | Refutation | None:
    """What is cheap comes first: one point, unless points are vast and a proof is cheaper."""
    if trial.is_vast:
        with suppress(OutOfBudget), effort(_QUICK_SECONDS / 4):
            if goal := trial.proof():
                return goal
    refutation = None
    # A proportion that fails in one variable may hold in another.
    if not is_abstract(trial.question) and trial.relation.sign != "∝":
        with suppress(OutOfBudget), effort(_QUICK_SECONDS):
            refutation = trial.refutation(QUICK)
    goal = (None if refutation else trial.proof()) or trial.other_reading()
    return goal or refutation or trial.refutation(THOROUGH)


def _hints(trial: Trial, refutation: Refutation) -> tuple[Hint, ...]:
    # Diagnosis stands on this package, and is loaded only when a hint is asked for.
    from proofs.diagnosis import diagnose

    hints = diagnose(trial.question, trial.relation, refutation)
    return tuple(hint.mapped(trial.question.as_written) for hint in hints)
