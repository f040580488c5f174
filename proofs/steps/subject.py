"""The family that a derivation is about: its symbols, and its printed results."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from families import quantities as q
from families.duality import Dual, dual
from families.further import letters
from families.model import Model, assigned, blocks, pairing
from families.results import Derived, Result, has_matrix_hessian, moved
from families.roles import CARRIER, CONJUGATE, ETA, FISHER, LOG_NORMALIZER, STATISTIC
from families.support import is_discrete, regions
from proofs.steps.checking import Checker, checker_of
from proofs.steps.singularities import regular_eta, regular_theta
from symbolic.conditions import Domain, positive
from symbolic.errors import Unsupported
from symbolic.integration.features import is_affine
from symbolic.inversion.effort import briefly
from symbolic.phrases import Phrase
from symbolic.shapes import shape
from symbolic.terms import ONE, Op, Sym, Term, is_op, log, op, parts
from symbolic.trees import free_symbols, rewrite


@dataclass(frozen=True, eq=False)
class Subject:
    """Members are numbered 1 and 2, and 0 is the only one."""

    model: Model
    results: Mapping[str, Result]

    @cached_property
    def checker(self) -> Checker:
        return checker_of(self.model)

    @cached_property
    def derived(self) -> Derived:
        return Derived(self.model)

    @property
    def dual(self) -> Dual:
        return dual(self.model)

    @property
    def has_matrix(self) -> bool:
        """Whether ∇²F is a number or a matrix. Otherwise it is shown as a quadratic form."""
        return has_matrix_hessian(blocks(self.model.theta))

    @property
    def has_own_parameters(self) -> bool:
        """Whether there are ordinary parameters that are not θ under another name."""
        chart = self.model.ordinary
        return chart is not None and parts(chart.theta, "list") != chart.symbols

    @cached_property
    def is_discrete(self) -> bool:
        """Where the support is not known, the integral stands for a sum too."""
        model = self.model
        try:
            return is_discrete(regions(model.member(model.theta), model.kernel(*model.domain)))
        except Unsupported:
            return False

    def ranges(self, *terms: Term) -> Domain:
        """The domain of each member that the terms speak of, in θ or in ordinary parameters."""
        model = self.model
        own, members = {s.but(member=0) for s in free_symbols(*terms)}, members_in(*terms)
        if model.ordinary and not own.isdisjoint(model.ordinary.symbols):
            return model.members_domain(model.ordinary.domain, *members)
        return model.members_domain(model.domain, *members)

    @cached_property
    def nonsingular(self) -> Domain:
        """That I(θ) is invertible, unless that is known: θ⁴ has no flat direction, yet I(0) = 0.

        A family with a support needs no such condition, as I is a covariance there.
        """
        model, theta = self.model, self.theta()
        if model.is_abstract or model.support is not None:
            return ()
        kernel = model.kernel(*model.domain, *regular_theta(model))
        if self.has_matrix:
            hessian = kernel.gradient(model.gradient, theta)
            if briefly(lambda: kernel.holds(_definite(hessian)), 1.0):
                return ()
        return (_definite(self.fisher(theta)),)

    def regular(self, *terms: Term) -> Domain:
        """That the members which the terms speak of are off the removable singularities."""
        model, conditions = self.model, regular_theta(self.model)
        means = [symbol for symbol in free_symbols(*terms) if symbol.role == ETA.role]
        if not is_affine(op("list", *terms), means):
            conditions += regular_eta(model)
        return tuple(model.of_member(c, k) for k in members_in(*terms) for c in conditions)

    def choice(self, coordinates: str) -> dict[Sym, Term]:
        """Where many θ give one member, the one that these coordinates pick."""
        if coordinates == "theta" or not self.dual.flat:
            return {}
        theta, of = self.results["theta"].forms[coordinates], self.model.of_member
        return {s: v for k in range(3) for s, v in assigned(self.theta(k), of(theta, k)).items()}

    def naming(self, coordinates: str, *terms: Term) -> Domain:
        """Truisms that bring in the ordinary parameters, where the terms happen to hold none.

        For normal(mean=0), η₁ = 0 is true of the members that σ names, and not of every θ.
        """
        model, symbols = self.checker.model, free_symbols(*terms)
        if model.ordinary is None or coordinates != "ordinary":
            return ()
        own = [model.of_member(s, k) for k in members_in(*terms) for s in model.ordinary.symbols]
        return () if set(own) & set(symbols) else tuple(op("eq", s, s) for s in own)

    def inline(self, words: Phrase) -> Phrase:
        """With θ in place of the list of its components, which is too long for a sentence."""

        def named(node: Term) -> Term:
            own = parts(node, "list")
            is_point = all(isinstance(part, Sym) and part.component for part in own)
            return letters.whole(node) if own[1:] and is_point else node

        slots = ((k, rewrite(v, named) if isinstance(v, Term) else v) for k, v in words.slots)
        return Phrase(words.key, tuple(slots)) if is_op(self.model.theta, "list") else words

    def theta(self, member: int = 0) -> Term:
        return self.model.of_member(self.model.theta, member)

    def eta(self, member: int = 0) -> Term:
        return self.model.of_member(self.model.eta, member)

    @property
    def step(self) -> Term:
        """dθ."""
        return moved(self.model.theta)

    def p(self, member: int = 0) -> Term:
        named_by_theta = member and self.model.is_abstract
        return q.member_at(self.theta(member)) if named_by_theta else q.member(member)

    def F(self, theta: Term, order: int = 0) -> Term:
        return q.applied(LOG_NORMALIZER, theta, order)

    def conjugate(self, eta: Term, order: int = 0) -> Term:
        return q.applied(CONJUGATE, eta, order)

    def fisher(self, theta: Term) -> Term:
        sizes = shape(theta)
        return q.applied(FISHER.but(shape=sizes * 2, symmetric=bool(sizes)), theta)

    def bregman(self, first: Term, second: Term) -> Term:
        return q.bregman(LOG_NORMALIZER, first, second)

    def dual_bregman(self, first: Term, second: Term) -> Term:
        return q.bregman(CONJUGATE, first, second)

    @property
    def x(self) -> Term:
        assert self.model.sample is not None
        return self.model.sample

    @property
    def t(self) -> Term:
        """t(x), or the statistic itself where that is as short."""
        statistic = self.model.statistic
        assert statistic is not None
        is_short = statistic.size <= 3 and not is_op(statistic, "mul", "add")  # else lost in θ·t
        if is_short and len(blocks(self.model.theta)) == 1:
            return statistic
        return q.applied(STATISTIC.but(shape=shape(self.model.theta)), self.x)

    @property
    def log_carrier(self) -> tuple[Term, ...]:
        """log h(x), or nothing where h = 1."""
        return () if self.model.carrier is ONE else (log(q.applied(CARRIER, self.x)),)

    @property
    def is_carrier_unknown(self) -> bool:
        return self.model.carrier is q.applied(CARRIER, self.x)

    @property
    def on_support(self) -> Domain:
        return (*self.model.constant_conditions, *(self.model.support or ()))

    def density(self, member: int = 0) -> Term:
        return q.density(self.p(member), self.x)

    def log_density(self, member: int = 0) -> Term:
        theta = self.theta(member)
        return op("add", *self.log_carrier, pairing(theta, self.t), -self.F(theta))

    def integral(self, body: Term) -> Term:
        return q.over_support(body, self.x, self.is_discrete)

    def mean(self, body: Term, member: int = 0) -> Term:
        return q.expectation(body, self.p(member))


def _definite(matrix: Term) -> Term:
    return op("posdef", matrix) if shape(matrix) else positive(matrix)


def members_in(*terms: Term) -> list[int]:
    return sorted({symbol.member for term in terms for symbol in term.free} - {0}) or [0]


def inverted(matrix: Term) -> Term:
    return op("inverse", matrix) if shape(matrix) else 1 / matrix


def bracketed(*terms: Term) -> Term:
    """A sum whose terms keep their own brackets."""
    return Op("add", terms)
