"""The maximum likelihood estimate within a part of a family, where parameters are known or tied.

A solver proposes roots of the score. One counts only if the kernel confirms a `reason`:
- `shortfall`: any other member's log-likelihood is less by just a KL divergence;
- `concave`: θ is affine in the parameters, so the equation itself can stand for its root;
- `unimodal`: one parameter ranges over an interval, and the score points towards the root.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice
from typing import Literal

from families.duality import dual
from families.further import means
from families.further.blockwise import each, paired
from families.further.priors import Likelihood, of_chart
from families.model import Model, as_point, assigned, blocks
from families.provisos import provisos
from symbolic.conditions import Domain, positive
from symbolic.integration.features import is_affine
from symbolic.integration.integral import tidied
from symbolic.inversion import guide_for, proposals, undoes
from symbolic.inversion.effort import briefly
from symbolic.inversion.systems import Solution, solve
from symbolic.kernel import Context, context
from symbolic.kernel.calculus import derivative
from symbolic.kernel.defined import conditions_of
from symbolic.numeric.search import points
from symbolic.shapes import shape
from symbolic.terms import ONE, ZERO, Op, Sym, Term, is_op, mul, op
from symbolic.textbook import textbook
from symbolic.trees import substitute

_TRIES = 6


@dataclass(frozen=True)
class Estimate:
    """The equation `left` = `value`, between the parameters and the data's mean of t.

    `root` is the parameters at a maximum, and `conditions` are what that asks of the data.
    Where the reason is `unimodal`, the score is `weight` times the root less the parameter.
    """

    reason: Literal["shortfall", "concave", "unimodal"]
    left: Term
    value: Term
    root: Term
    conditions: Domain
    weight: Term = ONE

    @property
    def is_solved(self) -> bool:
        return self.value is self.root


@lru_cache(maxsize=128)
def of_model(model: Model) -> Estimate | None:
    """With η for the data's mean."""
    chart = model.ordinary
    return estimate(of_chart(model, chart), model.eta) if chart and chart.symbols else None


def estimate(likelihood: Likelihood, mean: Term) -> Estimate | None:
    general, values = likelihood.in_letters()
    search = _Search(general, mean)
    if any(is_op(c, "eq") and not context().holds(c) for c in search.ranges):
        return None
    ways = (search.by_shortfall, search.by_concavity, search.by_sign)
    if (found := next(filter(None, map(briefly, ways)), None)) is None:
        return None
    known = tuple(c for c in search.kernel.domain if c not in search.ranges)
    conditions, is_solved = found.conditions, found.is_solved
    if found.reason != "concave":
        conditions = provisos(tuple(tidied(c, context(known)) for c in conditions), known)
    domain = (*known, *(conditions if is_solved else search.ranges))
    left, value = (substitute(textbook(t, domain), values) for t in (found.left, found.value))
    root = value if is_solved else substitute(found.root, values)
    conditions = tuple(substitute(condition, values) for condition in conditions)
    return replace(found, left=left, value=value, root=root, conditions=conditions)


class _Search:
    def __init__(self, likelihood: Likelihood, mean: Term) -> None:
        self.member, self.unknowns, self.mean = likelihood.member, likelihood.unknowns, mean
        self.point = as_point(self.unknowns)
        constants = map(self.member.value, self.member.model.constant_conditions)
        stated = context(tuple(dict.fromkeys((*constants, *self.member.conditions))))
        self.kernel = stated.assuming(*stated.undischarged(self.member.theta))
        self.ranges = tuple(c for c in self.kernel.domain if not c.free.isdisjoint(self.unknowns))

    @cached_property
    def eta(self) -> Term:
        return self.kernel.simplify(means.mean_of(self.member))

    @cached_property
    def pulled(self) -> list[Term]:
        """(∂θ/∂a)ᵀ times the data's mean, for each parameter a."""
        return [
            self.kernel.gradient(paired(self.member.theta, self.mean), a) for a in self.unknowns
        ]

    def expected(self, term: Term) -> Term:
        """With the member's own mean for that of the data."""
        return self.kernel.simplify(substitute(term, assigned(self.mean, self.eta)))

    @cached_property
    def matched(self) -> list[Term]:
        """In an affine subspace, the tangents at any one point tell which means must agree."""
        scalars = [a for a in self.unknowns if not a.shape]
        drawn = points(tuple(c for c in self.ranges if c.free <= set(scalars)), scalars)
        at = next((p for p in islice(drawn, _TRIES) if ZERO not in p.values()), {})
        units = {
            a: op("identity" if a.shape[1:] else "ones", a.shape[0])
            for a in self.unknowns
            if a.shape
        }
        return [self._unscaled(substitute(term, at | units)) for term in self.pulled]

    def _unscaled(self, term: Term) -> Term:
        if shape(term):
            return self.kernel.simplify(term)
        factors = (factor for factor, _ in self.kernel.factor(term)[1])
        return mul(*(f for f in factors if not f.free.isdisjoint(blocks(self.mean))))

    def in_range(self, root: Solution) -> Domain:
        defined = conditions_of(op("list", *root.values()))
        return (*defined, *(substitute(condition, root) for condition in self.ranges))

    def solved(self, root: Solution) -> Term:
        return as_point([root[a] for a in self.unknowns])

    def equation(self) -> tuple[Term, Term]:
        matched = list(dict.fromkeys(self.matched))
        return as_point(matched), as_point(list(map(self.expected, matched)))

    def by_shortfall(self) -> Estimate | None:
        """ℓ(â) − ℓ(a) = KL(â ‖ a) + (θ(â) − θ(a))·(mean − η(â)), and the last term must vanish."""
        names = [
            Sym(f"matched{k}", a.shape, a.symmetric, role="auxiliary")
            for k, a in enumerate(self.unknowns)
        ]
        mapping = dict(zip(names, map(self.expected, self.matched), strict=True))
        guide = guide_for(mapping, self.unknowns, self.kernel.domain)
        data = dict(zip(names, self.matched, strict=True))
        guides = guide, replace(guide, points=guide.points[:1])  # one point picks one of ±√η
        for inverse in (
            found for own in guides for found in proposals(mapping, self.unknowns, own)
        ):
            root = {a: substitute(value, data) for a, value in inverse.items()}
            conditions, theta = self.in_range(root), self.member.theta
            step = each(Term.__sub__, substitute(theta, root), theta)
            residual = each(Term.__sub__, self.mean, substitute(self.eta, root))
            if self.kernel.assuming(*conditions).is_zero(paired(step, residual)):
                # Where two values name one member, as in poisson(rate=1 + a^2), either will do.
                is_only = undoes(inverse, mapping, self.kernel)
                left, value = (self.point, self.solved(root)) if is_only else self.equation()
                return Estimate("shortfall", left, value, self.solved(root), conditions)
        return None

    def by_concavity(self) -> Estimate | None:
        if not op("list", *self.pulled).free.isdisjoint(self.unknowns):
            return None
        slope = as_point(list(map(self.expected, self.pulled)))
        root = op("root", slope, self.point, as_point(self.pulled), *self.ranges)
        return Estimate("concave", *self.equation(), root, (op("exists", root),))

    def by_sign(self) -> Estimate | None:
        a = self.point
        if not isinstance(a, Sym) or a.shape or not all(_is_bound(c, a) for c in self.ranges):
            return None
        score = self.kernel.simplify(self.pulled[0] - self.expected(self.pulled[0]))
        if self.kernel.undischarged(derivative(paired(self.member.theta, self.mean), a)):
            return None
        own = assigned(self.member.value(self.member.model.eta), self.mean)
        inside = [
            substitute(self.member.value(c), own) for c in dual(self.member.model).domain or ()
        ]
        guide = guide_for(assigned(self.mean, self.eta), [a], self.kernel.domain)
        for root in islice(solve([score], [a], guide), _TRIES):
            kernel = self.kernel.assuming(*inside)
            conditions = (*inside, *(c for c in self.in_range(root) if not kernel.holds(c)))
            kernel, value = kernel.assuming(*conditions), root[a]
            for weight in _quotients(score, a, value, kernel):
                if kernel.equal(score, weight * (value - a)) and kernel.holds(positive(weight)):
                    return Estimate("unimodal", a, value, value, conditions, weight)
        return None


def _is_bound(condition: Term, a: Sym) -> bool:
    """Whether it leaves an interval."""
    match condition:
        case Op("gt" | "ge" | "lt" | "le", (left, right)):
            return is_affine(left - right, [a])
    return False


def _quotients(score: Term, a: Sym, root: Term, kernel: Context) -> Iterator[Term]:
    """Guesses at score/(root − a): the divided difference of a factor, times the others."""
    other = Sym("root", role="auxiliary")
    for factor, power in kernel.factor(score)[1]:
        if power == 1 and kernel.is_zero(substitute(factor, {a: root})):
            difference = kernel.simplify((factor - substitute(factor, {a: other})) / (other - a))
            yield substitute(difference, {other: root}) * kernel.simplify(score / factor)
