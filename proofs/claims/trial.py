"""Trying one link: a quick look for a point, a proof in each frame, then a thorough search."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, permutations

from families import quantities, roles
from proofs.claims import laws
from proofs.claims.atlas import atlas_of, label_of
from proofs.claims.derivatives import with_others_held
from proofs.claims.frames import Frame
from proofs.claims.goals import Equation
from proofs.claims.hessians import as_actions
from proofs.claims.instances import instances, is_abstract
from proofs.claims.question import Question
from proofs.claims.relations import Relation, goals
from proofs.claims.sizes import FEW_NUMBERS, afford_point, extent, has_point
from symbolic.budget import budget, seconds_left, spend
from symbolic.conditions import Domain, negation
from symbolic.errors import InputError, OutOfBudget, Undecided, Unsupported
from symbolic.numeric.search import Counterexample
from symbolic.phrases import Phrase, phrase
from symbolic.terms import ZERO, Op, Sym, Term, add, is_op, op
from symbolic.trees import calls, free_symbols, has_head

QUICK, THOROUGH = 1, 24


@dataclass(frozen=True)
class Refutation:
    """The question is the instance's, if the claim was about every family."""

    question: Question
    frame: Frame
    goal: Equation
    found: Counterexample


class Trial:
    """After a failure, `reason` says why, and `agreed` at how many points the sides agreed."""

    def __init__(self, question: Question, relation: Relation) -> None:
        self.notes: tuple[Phrase, ...] = ()
        if relation.sign == "=" and all(map(laws.is_law, question.sides)):
            question = question.about(quantities.kl(*question.sides), ZERO)
            self.notes = (phrase("claim.same_law"),)
        elif relation.sign == "=" and (
            acting := as_actions(question.setting.model, question.sides)
        ):
            question = question.about(*acting)
        self.question, self.relation = question, relation
        self.reason: Phrase | None = None
        self.agreed = 0
        self._inhabited: set[Domain] = set()
        self._goals: dict[tuple[Question, tuple[object, ...], Domain], list[Equation]] = {}

    def _in(self, question: Question, frame: Frame, extra: Domain = ()) -> list[Equation]:
        key = question, tuple(frame.kinds.items()), extra
        if key not in self._goals:
            try:
                self._goals[key] = goals(question, self.relation, frame, extra)
            except (Unsupported, InputError) as cause:
                if isinstance(cause, InputError) and question is self.question:
                    raise
                self._goals[key] = []
                self._failed(reason_for(cause))
        return self._goals[key]

    @cached_property
    def is_vast(self) -> bool:
        """Whether a point, or a value there, has many numbers."""
        first = () if is_abstract(self.question) else islice(self.question.frames(), 1)
        closed = (goal.closed for frame in first for goal in self._in(self.question, frame))
        return any(extent(op("list", *c.sides, *c.domain), c.domain) > FEW_NUMBERS for c in closed)

    def _failed(self, reason: Phrase) -> None:
        if self.reason is None or reason.key == "undecided.condition" != self.reason.key:
            self.reason = reason

    def proof(self) -> Equation | None:
        """The goal that was proved."""
        question = self.question
        if self.relation.sign in "≥≤" and (goal := self._by_convexity()):
            return goal
        if self.relation.sign == "=" and not question.setting.values and (own := question.solved()):
            with suppress(InputError, Unsupported):
                if goal := self._proof_of(own):
                    return goal
            self.reason = None
        if (goal := self._proof_of(question)) or not _has_totals(question):
            return goal
        # Only now, since the kernel may relate two sums of which the table knows just one.
        return self._proof_of(replace(question, closes_totals=True))

    def _proof_of(self, question: Question) -> Equation | None:
        frames = (frame for frame in question.frames() if frame.proves)
        found = (goal for frame in frames for goal in self._in(question, frame))
        return next(filter(self._is_proved, found), None)

    def _is_proved(self, goal: Equation) -> bool:
        try:
            with budget(seconds_left() / 2):
                obstacle = goal.obstacle()
        except Undecided as cause:
            spend()
            obstacle = reason_for(cause)
        if obstacle is None and not self._is_inhabited(goal):
            obstacle = phrase("undecided.empty")
        if obstacle is not None:
            self._failed(obstacle)
        return obstacle is None

    def _is_inhabited(self, goal: Equation) -> bool:
        """An abstract domain has a point if that of some family does."""
        if not is_abstract(self.question):
            return goal.closed.domain in self._inhabited or has_point(goal.closed.domain)
        if not self.question.premises:
            return True
        for question in instances(self.question):
            with suppress(Unsupported):
                if has_point(question.meaning(next(question.frames())).domain):
                    return True
        return False

    def _by_convexity(self) -> Equation | None:
        """An inequality whose gap is a KL or Bregman divergence, which is never negative."""
        larger, smaller = self.question.sides[:: 1 if self.relation.sign == "≥" else -1]
        for gap in dict.fromkeys(_divergences(self.question)):
            question = self.question.about(larger, smaller + gap)
            trial = Trial(question, Relation())
            if (trial.is_vast or not trial.refutation(QUICK)) and (goal := trial.proof()):
                return replace(goal, notes=(phrase("claim.gap", gap=gap),))
        return None

    def other_reading(self) -> Equation | None:
        """The claim with partial derivatives for total ones, where these are meant."""
        if (model := self.question.setting.model) is None:
            return None
        sides = tuple(with_others_held(atlas_of(model), side) for side in self.question.sides)
        if sides == self.question.sides:
            return None
        goal = Trial(self.question.about(*sides), self.relation).proof()
        if goal and not self._maximizes():
            self.notes += (phrase("claim.total"),)
            return None
        return goal and replace(goal, notes=(*goal.notes, phrase("claim.partial")))

    def _maximizes(self) -> bool:
        """Whether all that is differentiated is θ·η − F(θ) or θ·η − F*(η), whose maximum is the
        other function. Only there is it the custom to hold the second coordinate fixed."""
        model, whole = self.question.setting.model, op("list", *self.question.sides)
        assert model is not None
        atlas = atlas_of(model)

        def is_objective(body: Term, by: Sym) -> bool:
            function, point = (
                (roles.CONJUGATE, model.eta)
                if atlas.kind_of(by) == "theta"
                else (roles.LOG_NORMALIZER, model.theta)
            )
            top = quantities.applied(function, atlas.labelled(point, label_of(by)))
            return any(Trial(self.question.about(body, v), Relation()).proof() for v in (top, -top))

        gradients = (call.args for call in calls(with_others_held(atlas, whole), "grad"))
        return all(
            is_objective(body, next(filter(atlas.kind_of, free_symbols(variable))))
            for body, variable, *held in gradients
            if held and not is_op(body, "grad")
        )

    def refutation(self, tries: int) -> Refutation | None:
        """A quick look takes the first frame of the first instance alone."""
        most = 1 if tries == QUICK else None
        for question in islice(instances(self.question), most):
            for frame in islice((f for f in question.frames() if f.refutes), most):
                for goal in self._refutable(question, frame, tries):
                    afford_point(op("list", *goal.closed.sides), goal.searched)
                    with suppress(Unsupported):
                        found = goal.search(tries)
                        if isinstance(found, Counterexample):
                            return Refutation(question, frame, goal, found)
                        self.agreed = max(self.agreed, found.points)
                        self._inhabited |= {goal.closed.domain} if found.points else set()
                if self.agreed >= THOROUGH / 2:
                    break
        return None

    def _refutable(self, question: Question, frame: Frame, tries: int) -> Iterator[Equation]:
        """The link where its quantities are finite, and then where one is not."""
        for goal in self._in(question, frame)[-1:]:
            if not goal.refutable:
                self._failed(phrase("claim.unclear"))
                continue
            yield goal
            for condition in goal.closed.finite if tries > QUICK else ():
                if opposite := negation(condition):
                    yield from self._in(question, frame, (opposite,))[-1:]


def _has_totals(question: Question) -> bool:
    totals = calls(op("list", *question.sides), "sum", "integral")
    return any(not has_head(total, "index") for total in totals)


def reason_for(cause: Exception) -> Phrase:
    if isinstance(cause, OutOfBudget):
        return phrase("undecided.limit", limit=str(cause))
    return phrase("claim.unsupported", cause=str(cause))


def _divergences(question: Question) -> Iterator[Term]:
    whole = op("list", *question.sides)
    own = calls(whole, "kl", "bregman")
    yield from own
    if own[1:]:
        yield add(*own)
    yield from (quantities.kl(*call.args) for call in calls(whole, "cross_entropy"))
    if model := question.setting.model:
        thetas = [atlas_of(model).labelled(model.theta, label) for label in question.usage.kinds]
        # θ = 0 is the uniform distribution, where there is one.
        for pair in permutations([*thetas[:3], *(Op("mul", (ZERO, t)) for t in thetas[:1])], 2):
            yield quantities.bregman(roles.LOG_NORMALIZER, *pair)
