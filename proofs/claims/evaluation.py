"""The closed form of an expression, and its value to any precision."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property, partial
from typing import Any, TypeVar

from families import quantities, roles
from families.model import blocks
from families.spelling import plain
from proofs.claims import boundary
from proofs.claims.allowance import Allowance
from proofs.claims.atlas import Kind
from proofs.claims.checking import question_of
from proofs.claims.decimals import spellings
from proofs.claims.lifting import lifted, refuse_theta_in_conjugate, undefined
from proofs.claims.question import Closed, Question
from proofs.claims.relations import infinite_part
from proofs.claims.removable import continued, is_undefined
from proofs.claims.setting import Setting
from proofs.claims.sizes import FEW_NUMBERS, extent
from symbolic.budget import DEFAULT_SECONDS
from symbolic.conditions import Domain
from symbolic.errors import InputError, OutOfBudget, Unsupported
from symbolic.kernel import Context, context
from symbolic.kernel.defined import conditions_of
from symbolic.kernel.entries import entry
from symbolic.kernel.explicit import explicit
from symbolic.numeric import value as numeric
from symbolic.numeric.enclosure import Undefined, truth
from symbolic.numeric.tensors import entrywise
from symbolic.phrases import Phrase, phrase
from symbolic.terms import INFINITY, Num, Op, Sym, Term, is_op, parts
from symbolic.textbook import textbook, textbook_conditions
from symbolic.trees import free_symbols, has_head, rewrite, substitute, variables, without_guards

A = TypeVar("A")
B = TypeVar("B")

_MOST_NUMBERS_SHOWN = 40
_LONGEST_EXACT_FORM = 600
_MOST_WRITTEN_OUT = 2000


def closed_form(
    term: Term, setting: Setting, conditions: Domain = (), coordinates: Kind | None = None
) -> Closed:
    """In the given coordinates, or else the term's own. It holds on the result's domain."""
    question = Question((term,), setting, conditions)
    closed = question.closed(next(question.frames(coordinates))).pinned()
    kernel = context((*closed.domain, *closed.facts))
    for condition in closed.needs:
        if not kernel.holds(condition):
            raise Unsupported(f"the closed form needs {plain(condition)}")
    return replace(closed, domain=(*closed.domain, *closed.facts))


@dataclass(frozen=True)
class Evaluation:
    """`decimals` and `value` are None while symbols remain. The forms are made when asked for."""

    reading: Term
    closed: Closed = field(repr=False)
    decimals: Any = None
    value: Any = None
    certified: bool = False
    notes: tuple[Phrase, ...] = ()
    limit: Term | None = None
    """The value on the boundary, where it is known exactly."""
    allowance: Allowance = field(default_factory=lambda: Allowance(DEFAULT_SECONDS), repr=False)
    spellings: Mapping[Term, Term] = field(default_factory=dict, repr=False)

    @property
    def assumptions(self) -> tuple[Phrase, ...]:
        return self.closed.assumptions

    @cached_property
    def conditions(self) -> Domain:
        """What the form needs of the symbols that remain, beyond the family's ranges."""
        closed = self.closed
        own = map(closed.put, (*conditions_of(closed.term), *closed.needs))
        given = tuple(c for c in map(closed.put, closed.domain) if c.free)
        open_ = tuple(without_guards(c) for c in own if c.free and not has_head(c, "exists"))
        with suppress(OutOfBudget), self.allowance.drawn_on():
            return textbook_conditions(
                tuple(c for c in open_ if not context(given).holds(c)), given
            )
        return open_

    @cached_property
    def _general(self) -> Term:
        """In symbols, before any value is put in."""
        closed = self.closed
        with self.allowance.drawn_on(1 / 2):
            term = rewrite(without_guards(closed.term), _named_root)
            return _shown(
                textbook(
                    term,
                    tuple(c for c in (*closed.domain, *closed.needs) if not is_op(c, "exists")),
                )
            )

    @cached_property
    def working(self) -> tuple[Term, ...]:
        steps = [self.reading, self._general]
        if self.closed.values and self.is_small:
            filled = self.closed.put(self._general)
            if not (
                self.closed.broken() or is_undefined(filled) or has_head(self.closed.term, "root")
            ):
                steps.append(_written_out(filled))
            steps += filter(None, [self._exact])
        return tuple(dict.fromkeys(steps))

    @property
    def form(self) -> Term:
        if not self.closed.values or not self.is_small:
            return self._general
        return self._exact or self.working[-1]

    @property
    def is_small(self) -> bool:
        given = self.closed.values.values()
        return sum(value.size for value in given) <= _MOST_NUMBERS_SHOWN

    @cached_property
    def _exact(self) -> Term | None:
        closed = self.closed
        if self.limit is None and closed.broken():
            return None
        with suppress(Unsupported, OutOfBudget), self.allowance.drawn_on(1 / 4):
            whole = self.limit or closed.put(continued(closed.term, closed.values))
            if extent(whole) > _MOST_WRITTEN_OUT:
                return self.limit
            term = explicit(without_guards(whole))
            if has_head(term, "infinity") or has_head(term, "root"):
                return self.limit
            if term.size <= _LONGEST_EXACT_FORM and not is_undefined(term):
                conditions = map(closed.put, (*closed.domain, *closed.needs))
                return _shown(textbook(term, tuple(explicit(c) for c in conditions if c.free)))
        return None


def _named_root(node: Term) -> Term:
    """θ for the implicit θ(η) of a member."""
    match node:
        case Op("root", (_, theta, eta, *_)) if all(isinstance(s, Sym) for s in parts(eta, "list")):
            if own := [symbol for symbol in free_symbols(eta) if symbol.role == roles.ETA.role]:
                return substitute(theta, {s: s.but(member=own[0].member) for s in blocks(theta)})
        case Op("index", (Op("list") as listed, Num() as place)):
            return entry(listed, place)
    return node


def _written_out(term: Term) -> Term:
    """Short sums over given vectors, term by term."""
    has_sums = has_head(term, "index") and not has_head(term, "matmul", "det", "trace", "infinity")
    if has_sums and extent(term) <= FEW_NUMBERS and explicit(term).size <= _LONGEST_EXACT_FORM / 3:
        return explicit(term)
    return term


def _shown(term: Term) -> Term:
    """With E[log h] under p, and not under p_θ."""

    def plainer(node: Term) -> Term:
        match node:
            case Op("member_at", (theta,)):
                first, *_ = own = parts(theta, "list")
                if isinstance(first, Sym) and all(isinstance(s, Sym) and not s.mark for s in own):
                    return quantities.member(first.member)
        return node

    return rewrite(term, plainer) if has_head(term, "member_at") else term


def evaluate(
    text: str, setting: Setting, digits: int = 15, timeout: float = DEFAULT_SECONDS
) -> Evaluation:
    deadline, claim = time.monotonic() + timeout, setting.read(text)
    if claim.chain.links:
        raise InputError("this is a claim and no expression: use `check`")
    reading, allowance = claim.chain.sides[0].term, Allowance(deadline - time.monotonic())
    with allowance.drawn_on():
        question = question_of(claim, setting, reading)
        refuse_theta_in_conjugate(question)
        readings = list(lifted(question))
        readings[-1].pins.refuse_unused()
        found = _first_of(partial(_evaluated, digits=digits), readings)
    written = spellings(text, (value for _, value in setting.values))
    return replace(found, reading=reading, allowance=allowance, spellings=written)


def _first_of(attempt: Callable[[A], B], options: Sequence[A]) -> B:
    for option in options[:-1]:
        with suppress(Unsupported):
            return attempt(option)
    return attempt(options[-1])


def _evaluated(question: Question, digits: int) -> Evaluation:
    closed = boundary.rescaled(_first_of(question.closed, list(question.frames())))
    sign, rest = infinite_part(closed.term, context(closed.domain))
    conditions, edges = (*closed.needs, *conditions_of(rest)), closed.broken()
    approach = boundary.approach(closed, edges, conditions) if edges and not sign else None
    settled = (c for c in conditions if not edges and not closed.put(c).free)
    failing = (c for c in settled if truth(closed.put(c)) is False)
    if condition := approach.broken() if approach else next(failing, None):
        if condition in closed.needs:
            raise Unsupported(f"the closed form needs {plain(without_guards(condition))}")
        raise undefined(question, condition)
    found = Evaluation(question.sides[0], closed)
    if sign:
        infinite, value = replace(closed, sides=(sign * INFINITY,), values={}), sign * math.inf
        return replace(found, closed=infinite, decimals=Decimal(value), value=value, certified=True)
    return _on_boundary(found, approach, digits) if approach else _inside(found, question, digits)


def _inside(found: Evaluation, question: Question, digits: int) -> Evaluation:
    closed = found.closed
    numbers = {s: v for s, v in closed.values.items() if not v.free}
    term = closed.term if len(numbers) == len(closed.values) else closed.put(closed.term)
    if variables(term) - numbers.keys():
        kernel = context(tuple(c for c in map(closed.put, closed.domain) if c.free))
        term = _constant(closed.put(term), kernel) if found.is_small else term
        if variables(term) - numbers.keys() or has_head(term, "apply"):
            return found
    try:
        return _with(found, numeric.evaluate(term, numbers, digits))
    except Undefined as failure:
        raise undefined(question, failure.condition) from None
    except Unsupported:
        if not has_head(term, "root"):
            raise
        return _with(found, boundary.beside(term, numbers, digits))


def _constant(term: Term, kernel: Context) -> Term:
    """Without the symbols that cancel, as m does in H(normal(mean=m, sd=1))."""
    with suppress(Unsupported):
        return kernel.simplify(term)
    return term


def _with(found: Evaluation, estimate: numeric.Estimate) -> Evaluation:
    decimals = entrywise(lambda number: number or Decimal(0), estimate.decimals())
    return replace(found, decimals=decimals, value=estimate.floats(), certified=estimate.certified)


def _on_boundary(found: Evaluation, approach: boundary.Approach, digits: int) -> Evaluation:
    found = replace(found, notes=(phrase("claim.limit"),))
    if found.is_small:
        found = replace(found, limit=approach.exact())
    if found.limit is not None and not has_head(found.limit, "infinity"):
        return (
            found
            if variables(found.limit)
            else _with(found, numeric.evaluate(found.limit, {}, digits))
        )
    if approach.is_symbolic:
        if found.limit is None:
            raise Unsupported("the limit at the boundary is not known in closed form")
        return found
    return _with(found, approach.estimate(digits))
