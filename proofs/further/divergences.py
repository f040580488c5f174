"""Divergences other than KL, from their definitions."""

from collections.abc import Callable

from families import between
from families.further import means, overlap
from families.model import Member
from proofs.claims import laws
from proofs.claims.atlas import label_of
from proofs.claims.conditions import guarded
from proofs.claims.meaning import Meaning
from proofs.further.data import in_one_section
from symbolic.errors import Unsupported
from symbolic.kernel.calculus import derivative
from symbolic.numeric.scalars import infinite_sign
from symbolic.shapes import shape
from symbolic.terms import HALF, INFINITY, ONE, TWO, ZERO, Op, Sym, Term, exp, op
from symbolic.trees import has_head, substitute, without_guards


def _log_overlap(m: Meaning, order: Term, p: Member, q: Member) -> Term:
    found = overlap.log_overlap(order, p, q, m.kernel)
    m.need(*found.conditions)
    m.provisos.finite += found.conditions
    if between.share_family(p, q) and not found.is_infinite:
        _lies_between(m, order, p, q)
    return found.value


def _lies_between(m: Meaning, order: Term, p: Member, q: Member) -> None:
    """The domain is convex, which the kernel is told in case it can't see that."""
    if overlap.is_between(order, m.kernel) and not m.local:
        inside = overlap.in_domain(overlap.mixed(order, p, q))
        m.provisos.facts += (c for c in inside if c.free and not m.kernel.holds(c))


def _of_overlap(
    m: Meaning, order: Term, pair: tuple[Term, Term], formula: Callable[[Term], Term], sign: Term
) -> Term:
    """A function of the overlap's logarithm, which has this sign where the overlap is infinite."""
    p, q = (laws.member_of(m, law) for law in pair)
    logarithm = _log_overlap(m, without_guards(order), p, q)
    if not infinite_sign(logarithm):
        return guarded(formula(logarithm), order)
    if direction := m.kernel.sign(sign):
        return direction * INFINITY
    raise Unsupported("the overlap is infinite, and the side of 1 that the order is on is unknown")


def _is_at(m: Meaning, order: Term, point: Term, pair: tuple[Term, Term]) -> bool:
    """Whether the order is a point at which the formula stands for its limit.

    Within a family the limit is taken by continuity, if the order can move. Between families the
    formula need not reach it, so the point is kept out.
    """
    if m.kernel.equal(order, point):
        return True
    apart = op("ne", without_guards(order), point)
    if not m.kernel.holds(apart):
        m.provisos.finite.append(apart)
        own = op("and", *(c for c in m.kernel.domain if c.free & order.free))
        fixed = op("and", op("ge", order, point), op("le", order, point))
        is_held = has_head(own, "eq", "integer") or m.kernel.holds(fixed)
        if is_held or not between.share_family(*(laws.member_of(m, law) for law in pair)):
            m.need(apart)
    return False


def renyi(m: Meaning, written: Term, first: Term, second: Term) -> Term:
    order = m.closed(written)
    if _is_at(m, order, ONE, (first, second)):
        return laws.kl(m, first, second)
    return m.in_units(_of_overlap(m, order, (first, second), lambda z: z / (order - 1), order - 1))


def alpha_divergence(m: Meaning, written: Term, first: Term, second: Term) -> Term:
    """(1 − ∫ pᵃ q¹⁻ᵃ)/(a(1 − a)), which is no logarithm and so has no units."""
    order = m.closed(written)
    for point, pair in ((ONE, (first, second)), (ZERO, (second, first))):
        if _is_at(m, order, point, pair):
            p, q = (laws.member_of(m, law) for law in pair)
            return laws.finite(m, between.kl(p, q, m.kernel.domain))
    scale = order * (1 - order)
    return _of_overlap(m, order, (first, second), lambda z: (1 - exp(z)) / scale, ONE)


def skew_jensen(m: Meaning, written: Term, first: Term, second: Term) -> Term:
    """By F alone, so a bare convex function has it too."""
    weight, (p, q) = m.closed(written), (_point_of(m, law) for law in (first, second))
    if p.model is not q.model or any(p.value(c) is not q.value(c) for c in p.model.constants):
        raise Unsupported("the Jensen divergence is between members that have one F")
    _lies_between(m, weight, p, q)
    is_inside = overlap.is_between(weight, m.kernel)
    where = () if is_inside else overlap.in_domain(overlap.mixed(weight, p, q))
    return guarded(overlap.skew_jensen(without_guards(weight), p, q), weight, where=where)


def _point_of(m: Meaning, law: Term) -> Member:
    """A member, or a point of a bare convex function."""
    if m.has_family and m.model.statistic is None:
        match law:
            case Op("member_at", (theta,)):
                return m.model.member(without_guards(m.closed(theta)))
            case Sym():
                return m.model.member(without_guards(m.theta(label_of(law))))
    return laws.member_of(m, law)


def bhattacharyya(m: Meaning, first: Term, second: Term) -> Term:
    return m.in_units(_of_overlap(m, HALF, (first, second), lambda z: -z, -ONE))


def hellinger2(m: Meaning, first: Term, second: Term) -> Term:
    return _of_overlap(m, HALF, (first, second), lambda z: 1 - exp(z), -ONE)


def chi2(m: Meaning, first: Term, second: Term) -> Term:
    """∫ (p − q)²/q = ∫ p²/q − 1."""
    return _of_overlap(m, TWO, (first, second), lambda z: exp(z) - 1, ONE)


def jeffreys(m: Meaning, first: Term, second: Term) -> Term:
    return laws.kl(m, first, second) + laws.kl(m, second, first)


def chernoff(m: Meaning, first: Term, second: Term) -> Term:
    """log ∫ pᵃ q¹⁻ᵃ is convex in a, so it is least where its derivative vanishes."""
    p, q = in_one_section(m, first, second) or (laws.member_of(m, law) for law in (first, second))
    order = Sym("alpha", role="order", mark="star")
    span = overlap.within(order)
    found = overlap.log_overlap(order, p, q, m.kernel.assuming(*span))
    if found.conditions:
        raise Unsupported("the overlap has no closed form for every order")
    slope = derivative(found.value, order)
    if m.kernel.is_zero(substitute(slope, {order: HALF})):
        return bhattacharyya(m, first, second)
    if between.share_family(p, q) and not shape(p.theta):
        m.provisos.finite.append(op("ne", p.theta, q.theta))
        return m.in_units(guarded(means.gap(means.chord_slope(p, q), p)))
    root = op("root", slope, order, ZERO, *span)
    m.need(op("exists", root))
    return m.in_units(guarded(-substitute(found.value, {order: root})))
