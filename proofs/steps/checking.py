"""The verdict on one step. Its meaning comes from the declaration, and never from a result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, lru_cache

from families import quantities as q
from families.duality import dual
from families.further.blockwise import quadratic
from families.model import Model, assigned, blocks, pairing
from families.results import moved
from families.roles import CONJUGATE, LOG_NORMALIZER
from proofs.claims import Setting, closed_form, judge, proves
from proofs.claims.atlas import Kind
from proofs.steps.data import Finding, Relation
from proofs.steps.integrands import Pointwise, law_of
from proofs.steps.rules import POINTWISE
from symbolic.budget import budget
from symbolic.conditions import Domain
from symbolic.errors import Unsupported
from symbolic.kernel.calculus import differential
from symbolic.phrases import phrase
from symbolic.terms import Op, Sym, Term, add, op, parts
from symbolic.trees import has_head, replaced, substitute, subterms, without_guards

PROVED = Finding("proved")
_SECONDS_TO_REFUTE = 2
_ONLY_MEMBER = Sym("member", role="auxiliary")


def _first_failure(findings: Iterable[Finding]) -> Finding:
    return next((finding for finding in findings if finding is not PROVED), PROVED)


def _without_shared_means(left: Term, right: Term) -> tuple[Term, Term]:
    """E[log h] on both sides needs no closed form. It exists, since the entropy does."""
    first, second = (Counter(parts(side, "add")) for side in (left, right))
    shared = Counter(t for t in (first & second).elements() if has_head(t, "expectation"))
    if not shared:
        return left, right
    return add(*(first - shared).elements()), add(*(second - shared).elements())


class Checker:
    def __init__(self, model: Model) -> None:
        if model.ordinary and not model.ordinary.symbols:
            # poisson(rate=3) has one member, and a step can be about it only through a symbol.
            model = replace(model, ordinary=replace(model.ordinary, symbols=(_ONLY_MEMBER,)))
        self.model = model
        self._proved: set[tuple[Term, Term, str, Domain]] = set()

    @cached_property
    def _setting(self) -> Setting:
        return Setting.of(self.model)

    def closed(self, term: Term, coordinates: Kind) -> Term:
        """The term with no statistical head left."""
        return without_guards(closed_form(term, self._setting, (), coordinates).term)

    @property
    def _conjugate(self) -> Term:
        """θ·η − F(θ) in η. A claim would take F* to be the very form that is to be tested."""
        theta, eta = self.model.theta, self.model.eta
        objective = pairing(theta, eta) - q.applied(LOG_NORMALIZER, theta)
        return op("guarded", self.closed(objective, "eta"))

    def holds(self, equation: Term, given: Domain = ()) -> bool:
        left, right = parts(equation, "eq")
        return proves(left, right, self._setting, "=", given)

    def link(
        self, left: Term, right: Term, relation: Relation, rule: str, given: Domain
    ) -> Finding:
        if rule == "entails":
            return self._entailment(parts(left, "and"), parts(right, "and"))
        if rule == "image":
            found, printed = dual(self.model).domain or (), parts(right, "and")
            return _first_failure(map(self._entailment, (found, printed), (printed, found)))
        if relation == "implies":
            # Equations follow from η = ∇F(θ), and so from one another, if each holds there.
            sides = (parts(equation, "eq") for equation in (left, right))
            return _first_failure(self._judged(a, b, "=", given) for a, b in sides)
        if rule in POINTWISE:
            try:
                left, right = map(Pointwise(self.model, law_of(left)).averaged, (left, right))
            except Unsupported as error:
                return Finding("undecided", phrase("unproved.unsupported", why=str(error)))
        if rule == "in_eta" and left is q.applied(CONJUGATE, self.model.eta):
            left = self._conjugate
        if relation == "eq":
            left, right = _without_shared_means(left, right)
        sign = "≈" if relation == "approx" else "="
        return self._judged(self._pulled_back(left), self._pulled_back(right), sign, given)

    def _judged(self, left: Term, right: Term, sign: str, given: Domain) -> Finding:
        """Nearly every step is true, so a counterexample is sought only if the proof fails."""
        if (step := (left, right, sign, given)) in self._proved:
            return PROVED
        if not proves(left, right, self._setting, sign, given):
            with budget(_SECONDS_TO_REFUTE):
                found = judge(left, right, self._setting, sign, given)
            if found.verdict != "proved":
                return Finding(found.verdict, found.reason, found.counterexample)
        self._proved.add(step)
        return PROVED

    def _pulled_back(self, term: Term) -> Term:
        """Along dη, F* is differentiated as θ·∇F(θ) − F(θ), which leaves ∇F* = θ to be shown."""
        model, change = self.model, moved(self.model.eta)
        if term.free.isdisjoint(blocks(change)):
            return term

        def d(function: Term) -> Term:
            return differential(function, assigned(model.theta, moved(model.theta)))

        slope, bend = (q.applied(CONJUGATE, model.eta, order) for order in (1, 2))
        rise = d(pairing(model.theta, model.gradient) - model.log_normalizer)
        if (form := quadratic(bend, change)) in subterms(term):
            term = replaced(term, {form: d(rise) - pairing(model.theta, d(d(model.gradient)))})
        return replaced(term, {pairing(slope, change): rise})

    def _entailment(self, known: Domain, wanted: Domain) -> Finding:
        """Among the known conditions, an equation for θ or for η says what that stands for."""
        values: dict[Sym, Term] = {}
        conditions = []
        for condition in known:
            match condition:
                case Op("eq", (point, value)) if point in (self.model.theta, self.model.eta):
                    values |= assigned(point, value)
                case Op("in"):
                    pass
                case _:
                    conditions.append(condition)
        kernel = self.model.kernel(*conditions)
        claims = [substitute(condition, values) for condition in wanted]
        for claim in (*(c for term in claims for c in kernel.undischarged(term)), *claims):
            if not kernel.holds(claim):
                return Finding("undecided", phrase("unproved.not_shown", condition=claim))
        return PROVED


@lru_cache(maxsize=16)
def checker_of(model: Model) -> Checker:
    """A family's derivations share many steps, and each is checked once."""
    return Checker(model)
