"""A refuted link, with the means to try repairs of it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from flint import arb

from families.model import Model
from proofs.claims.atlas import Atlas, atlas_of
from proofs.claims.binding import QUANTITIES, has_quantity
from proofs.claims.goals import Equation, Rounding
from proofs.claims.instances import in_symbols_of, is_abstract
from proofs.claims.question import Question
from proofs.claims.relations import Relation
from proofs.claims.trial import QUICK, Refutation, Trial
from proofs.claims.verdicts import HEADS, Hint
from symbolic.budget import budget, seconds_left, spend
from symbolic.conditions import FALSE, Domain, conjuncts, negation
from symbolic.errors import InputError, OutOfBudget, Unsupported
from symbolic.kernel import Context, context
from symbolic.numeric.sampling import Sampler
from symbolic.numeric.search import Probe
from symbolic.numeric.tensors import entries
from symbolic.phrases import Phrase
from symbolic.terms import ZERO, Op, Sym, Term, op
from symbolic.textbook import textbook
from symbolic.trees import calls, substitute, subterms, variables, without_guards

Edit = Callable[[Term], tuple[Term, Term]]

_TOLERANCE = 1e-9
_SMALL_PART = 16
_MOST_FAILED_PROOFS = 12


@dataclass(frozen=True)
class Repair:
    """New sides, or none for a remark that proposes nothing. `where` narrows the domain.

    The changed parts of a repair that is `rough` are tidied before it is proved.
    """

    message: Phrase
    sides: tuple[Term, ...] = ()
    where: Domain = ()
    rough: bool = False


class Case:
    """The `formula` is the side that is more written out, where a slip is likelier."""

    def __init__(self, question: Question, relation: Relation, refutation: Refutation) -> None:
        self.question, self.relation, self.refutation = question, relation, refutation
        self.sides, self.whole = question.sides, op("list", *question.sides)
        self.laws = calls(self.whole, "law")
        self.is_rounded = isinstance(refutation.goal, Rounding)
        self.is_equation = relation.sign in ("=", "≈")
        self.is_plain = relation.sign == "=" and type(refutation.goal) is Equation
        self.place = int(_written_out(self.sides[1]) >= _written_out(self.sides[0]))
        if isinstance(refutation.goal, Rounding):
            self.place = 1 - refutation.goal.place
        self.formula, self.target = self.sides[self.place], self.sides[1 - self.place]
        self._meaning = refutation.question.meaning(refutation.frame)
        self._pinned = refutation.question.closed(refutation.frame)
        self._failed_proofs = 0

    @property
    def finite(self) -> Domain:
        """Where the quantities are finite."""
        return self._pinned.finite

    def turned(self) -> Case:
        """The same, with the other side under suspicion."""
        other = copy(self)
        other.place, other.formula, other.target = 1 - self.place, self.target, self.formula
        return other

    @property
    def model(self) -> Model | None:
        return self.question.setting.model

    @property
    def atlas(self) -> Atlas | None:
        return atlas_of(self.model) if self.model else None

    def with_formula(self, formula: Term) -> tuple[Term, Term]:
        return (self.target, formula) if self.place else (formula, self.target)

    def editable(self) -> Iterator[tuple[Term, Edit]]:
        """Each side that may change, the formula first, with what puts a new one in its place."""
        yield self.formula, self.with_formula
        if not self.is_rounded:
            yield (
                self.target,
                lambda new: (new, self.formula) if self.place else (self.formula, new),
            )

    def numeric(self, term: Term) -> Term:
        """The closed form in which the refutation was found."""
        concrete = self.refutation.question.setting.model
        if self.model and concrete and concrete is not self.model:
            term = substitute(term, in_symbols_of(concrete, self.model, term))
        return self._pinned.put(self._meaning.closed(term))

    @cached_property
    def _exact(self) -> tuple[Callable[[Term], Term], Context]:
        question = self.question
        frame = next(question.frames()) if is_abstract(question) else self.refutation.frame
        meaning, closed = question.meaning(frame), question.closed(frame)
        return lambda term: closed.put(meaning.closed(term)), context(closed.pinned().domain)

    def exact(self, term: Term) -> Term:
        """The closed form for the claim's own family, which may be the abstract one."""
        return without_guards(self._exact[0](term))

    @property
    def kernel(self) -> Context:
        return self._exact[1]

    @cached_property
    def probe(self) -> Probe:
        return self.probe_where()

    @cached_property
    def _symbols(self) -> frozenset[Sym]:
        thetas = (self._pinned.put(self._meaning.theta(k)) for k in self.refutation.frame.kinds)
        return variables(op("list", *self.refutation.goal.closed.sides, *thetas))

    def probe_where(self, *conditions: Term) -> Probe:
        domain = (*self.refutation.goal.searched, *map(self.numeric, conditions))
        return Probe(domain, self._symbols)

    def is_possible(self, conditions: Domain) -> bool:
        """Whether a short search finds a point of the domain that meets the conditions."""
        if any(self.kernel.holds(negation(self.exact(c)) or FALSE) for c in conditions):
            return False
        also = tuple(conjuncts(map(self.numeric, conditions)))
        sampler = Sampler(
            self.refutation.goal.searched, self._symbols | variables(op("and", *also))
        )
        return any(sampler.draw(turn, also, repairs=3) is not None for turn in (0, 3))

    def values(self, closed: Term) -> list[float] | None:
        """All the entries at all the probe's points."""
        outcomes = self.probe.values(closed)
        if not outcomes or any(isinstance(outcome, Exception) for outcome in outcomes):
            return None
        found = [float(arb(entry)) for outcome in outcomes for entry in entries(outcome)]
        return found if all(map(math.isfinite, found)) else None

    def constant(self, closed: Term, probe: Probe | None = None) -> float | None:
        """The value that a scalar may have at all the points."""
        outcomes: list[Any] = (probe or self.probe).values(closed)
        if not outcomes or any(isinstance(outcome, Exception | list) for outcome in outcomes):
            return None
        best, *others = sorted(map(arb, outcomes), key=lambda ball: float(ball.rad()))
        is_same = all(best.overlaps(ball) or are_equal(float(best), float(ball)) for ball in others)
        return float(best) if is_same else None

    def _is_plausible(self, repair: Repair) -> bool:
        if not self.is_plain:
            return Trial(self._about(repair), self.relation).refutation(QUICK) is None
        if repair.where and not self.is_possible(repair.where):
            return False
        probe = self.probe_where(*repair.where) if repair.where else self.probe
        return bool(probe.values(ZERO)) and not probe.differ(*map(self.numeric, repair.sides))

    def _about(self, repair: Repair) -> Question:
        return self.question.about(*repair.sides).assuming(*repair.where)

    def admitted(self, kind: str, repair: Repair) -> Hint | None:
        if not repair.sides:
            return Hint(kind, repair.message)
        spend()
        is_new = repair.sides != self.sides or repair.where
        is_empty = repair.sides[0] is repair.sides[1] and has_quantity(repair.sides[0])
        if not is_new or (is_empty and kind != "swapped_arguments"):
            return None
        with suppress(Unsupported, InputError, OutOfBudget), budget(seconds_left() / 2):
            if self._failed_proofs < _MOST_FAILED_PROOFS and self._is_plausible(repair):
                if repair.rough:
                    repair = replace(repair, sides=tuple(map(self.tidied, repair.sides)))
                if Trial(self._about(repair), self.relation).proof():
                    head = "approx" if self.is_rounded else HEADS[self.relation.sign]
                    repaired = None if repair.sides == self.sides else op(head, *repair.sides)
                    return Hint(kind, repair.message, repaired, repair.where)
                self._failed_proofs += 1
        return None

    @cached_property
    def _written(self) -> frozenset[Term]:
        return frozenset(subterms(self.whole))

    def tidied(self, term: Term) -> Term:
        """With the small parts that are new in textbook form, and the rest as the user wrote it."""
        if term in self._written or not isinstance(term, Op):
            return term
        inner = Op(term.head, tuple(map(self.tidied, term.args)))
        if inner.size > _SMALL_PART or has_quantity(inner) or term.head == "keyword":
            return inner
        return min(inner, self.pretty(inner), key=lambda form: form.size)

    def pretty(self, term: Term) -> Term:
        return textbook(term, self.kernel.domain)


def _written_out(term: Term) -> int:
    """The size of what is outside the named quantities."""
    if not isinstance(term, Op):
        return 1
    return 0 if term.head in QUANTITIES else 1 + sum(map(_written_out, term.args))


def are_equal(first: float, second: float) -> bool:
    return abs(first - second) <= _TOLERANCE * max(abs(first), abs(second), 1e-3)


def common(values: list[float]) -> float | None:
    """The number that they all are."""
    return values[0] if values and all(are_equal(value, values[0]) for value in values) else None


def common_ratio(tops: list[float] | None, bottoms: list[float] | None) -> float | None:
    if tops is None or bottoms is None or len(tops) != len(bottoms):
        return None
    pairs = list(zip(tops, bottoms, strict=True))
    if any(are_equal(bottom, 0) and not are_equal(top, 0) for top, bottom in pairs):
        return None
    return common([top / bottom for top, bottom in pairs if not are_equal(bottom, 0)])


def differences(first: list[float] | None, second: list[float] | None) -> list[float] | None:
    if first is None or second is None or len(first) != len(second):
        return None
    return [a - b for a, b in zip(first, second, strict=True)]


def as_fraction(number: float | None) -> Fraction | None:
    if number is None or not abs(number) < 1e6:
        return None
    fraction = Fraction(number).limit_denominator(100)
    return fraction if are_equal(float(fraction), number) else None
