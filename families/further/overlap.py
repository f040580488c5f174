"""The overlap ∫ pᵃ q¹⁻ᵃ of two distributions, which most divergences are functions of."""

from families import between, support
from families.further.blockwise import mixture
from families.model import Member
from families.provisos import regular_part
from symbolic.conditions import Domain
from symbolic.errors import Unsupported
from symbolic.integration.explicit import explicit
from symbolic.integration.exponentials import log_integral
from symbolic.integration.integral import Integral, fails, is_finite, settled, tidied
from symbolic.integration.regions import conditions_in, inside, regions_of
from symbolic.integration.weighted import Regions, of_feature
from symbolic.kernel import Context
from symbolic.terms import INFINITY, Term, exp, log, op


def is_between(weight: Term, kernel: Context) -> bool:
    return kernel.holds(op("and", op("ge", weight, 0), op("le", weight, 1)))


def within(weight: Term) -> Domain:
    return op("gt", weight, 0), op("lt", weight, 1)


def mixed(weight: Term, p: Member, q: Member) -> Member:
    """The member on the straight line in θ, which may leave the domain beyond p and q."""
    return Member(p.model, mixture(weight, p.theta, q.theta), p.constants)


def in_domain(member: Member) -> Domain:
    return tuple(map(member.value, member.model.domain))


def regular(*members: Member) -> Domain:
    """That they are off the removable singularities, at which a formula stands for its limit."""
    return tuple(member.value(c) for member in members for c in regular_part(member.model))


def skew_jensen(weight: Term, p: Member, q: Member) -> Term:
    """How far the chord of F lies above it."""
    first, second, inner = (m.value(m.model.log_normalizer) for m in (p, q, mixed(weight, p, q)))
    return mixture(weight, first, second) - inner


def log_overlap(order: Term, p: Member, q: Member, kernel: Context) -> Integral:
    """Outside its conditions the value is not known; it is +∞ only where the table shows that.

    Within a family the integrand is a member's density times exp(−J), since F normalizes it.
    """
    if not between.share_family(p, q):
        return _by_table(order, p, q, kernel)
    needed = () if is_between(order, kernel) else in_domain(mixed(order, p, q))
    open_ = tuple(dict.fromkeys(tidied(c, kernel) for c in needed if not kernel.holds(c)))
    if p.model.support is not None and any(fails(condition, kernel) for condition in open_):
        return _by_table(order, p, q, kernel)
    return Integral(-skew_jensen(order, p, q), open_, sharp=False)


def _by_table(order: Term, p: Member, q: Member, kernel: Context) -> Integral:
    own, other, log_q = between.supports(p, q, kernel)
    nested = support.containment(own, other, kernel), support.containment(other, own, kernel)
    needed: list[Term] = []
    # A density with a negative power must not vanish where the other one doesn't.
    for contained, mild in zip(nested, (op("le", order, 1), op("ge", order, 0)), strict=True):
        if contained == () or kernel.holds(mild):
            continue
        if contained is None and fails(mild, kernel):
            return Integral(INFINITY)
        needed += contained if contained and fails(mild, kernel) else (mild,)
    kernel = kernel.assuming(*needed)
    regions = _common(own, other, kernel)
    exponent = mixture(order, between.log_density(p), log_q)
    found = log_integral(exponent, regions, kernel)
    if found is None and is_finite(by_pieces := of_feature((), exponent, regions, kernel)):
        assert by_pieces is not None
        found = by_pieces.with_value(log(by_pieces.value))
    if found is None:
        total = explicit(inside(regions, kernel).simplify(exp(exponent)), regions)
        converges = () if is_between(order, kernel) else (op("exists", total),)
        return Integral(log(total), (*needed, *converges), sharp=False)
    if is_between(order, kernel) and found.sharp:
        return Integral(found.value, tuple(needed), sharp=False)  # finite by Hölder's inequality
    if (found := settled(found, kernel)).is_infinite and not needed:
        return found
    if found.is_infinite:
        raise Unsupported("it is not known whether one support lies in the other")
    return Integral(found.value, (*needed, *found.conditions), sharp=False)


def _common(own: Regions, other: Regions, kernel: Context) -> Regions:
    for inner, outer in ((own, other), (other, own)):
        if support.containment(inner, outer, kernel) == ():
            return inner
    common = regions_of([r.variable for r in own], conditions_in((*own, *other)), kernel)
    for region in common:
        if region.is_bounded and not kernel.holds(op("lt", region.low, region.high)):
            raise Unsupported("the supports may not meet")
    return common
