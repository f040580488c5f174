"""Steps under one integral are checked point by point, so they need no moment of the family."""

from dataclasses import dataclass
from functools import cached_property

from families import quantities as q
from families.model import Model, blocks, pairing
from families.roles import CARRIER, LOG_NORMALIZER, STATISTIC
from symbolic.errors import Unsupported
from symbolic.kernel.entries import items
from symbolic.shapes import shape
from symbolic.terms import ONE, ZERO, Op, Sym, Term, exp, is_op, op, parts
from symbolic.trees import has_head, substitute, subterms

_INTEGRALS = ("expectation", "covariance", "sum_over", "integral_over")


def law_of(term: Term) -> Term:
    """The distribution that the first mean is taken under, or whose density is integrated."""
    for part in subterms(term):
        match part:
            case Op("expectation" | "covariance", (_, law)) | Op("density", (law, _)):
                return law
    raise Unsupported("there is no integral")


@dataclass(frozen=True)
class Pointwise:
    """At one point of the support, where t(x) and log h(x) may have any values."""

    model: Model
    law: Term

    def averaged(self, term: Term) -> Term:
        """A function of the sample whose mean under the law is the term.

        This trusts that the density has total mass 1, that integrals are linear, and that a
        derivative by θ may be taken under them.
        """
        match term:
            case _ if not has_head(term, *_INTEGRALS):
                return term
            case Op("expectation", (body, self.law)):
                return self._at(body, self._statistic)
            case Op("covariance", (body, self.law)):
                # The body is linear in t, whose mean is ∇F(θ).
                mean = q.applied(LOG_NORMALIZER, self._theta(self.law), 1)
                centred = self._at(body, self._statistic) - self._at(body, mean)
                return op("outer", centred, centred) if shape(body) else centred**2
            case Op("sum_over" | "integral_over", (body, _)):
                return self._at(body, self._statistic) * exp(-self._log_density(self.law))
            case Op("grad", (Op("sum_over" | "integral_over" as head, (body, sample)), variable)):
                return self.averaged(op(head, q.grad(body, variable), sample))
            case Op("add", terms):
                return Op("add", tuple(map(self.averaged, terms)))
            case Op("mul" | "dot" as head, factors):
                if sum(has_head(factor, *_INTEGRALS) for factor in factors) == 1:
                    return Op(head, tuple(map(self.averaged, factors)))
        raise Unsupported("this is not linear in the means under one distribution")

    @cached_property
    def _statistic(self) -> Term:
        free = {b: b.but(name="t", role="value") for b in blocks(self.model.theta)}
        return substitute(self.model.theta, free)

    @property
    def _blocks(self) -> tuple[Term, ...]:
        """Of the statistic, if it has several."""
        return parts(self.model.statistic or ONE, "list") if is_op(self.model.theta, "list") else ()

    @property
    def _log_carrier(self) -> Term:
        return ZERO if self.model.carrier is ONE else Sym("h", role="value")

    def _theta(self, law: Term) -> Term:
        if isinstance(law, Op):
            return law.args[0]
        assert isinstance(law, Sym)
        return self.model.of_member(self.model.theta, law.member)

    def _log_density(self, law: Term) -> Term:
        theta = self._theta(law)
        rest = pairing(theta, self._statistic) - q.applied(LOG_NORMALIZER, theta)
        return self._log_carrier + rest

    def _at(self, body: Term, statistic: Term) -> Term:
        match body:
            case self.model.statistic | Op("apply", (Sym(role=STATISTIC.role), *_)):
                return statistic
            case _ if body in self._blocks:
                return items(statistic)[self._blocks.index(body)]
            case Op("log", (Op("apply", (Sym(role=CARRIER.role), *_)),)):
                return self._log_carrier
            case Op("log", (Op("density", (law, _)),)):
                return self._log_density(law)
            case Op("density", (law, _)):
                return exp(self._log_density(law))
            case Op(head, arguments):
                return Op(head, tuple(self._at(argument, statistic) for argument in arguments))
        return body
