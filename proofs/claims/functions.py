"""F, F*, I, t and h with their derivatives, and the two Bregman divergences."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from families import quantities, roles
from families.duality import dual, theta_at
from families.model import Model, assigned, blocks, pairing
from families.results import has_matrix_hessian
from proofs.claims.atlas import Label, label_of
from proofs.claims.conditions import closure, distinct, guarded, smoothness
from proofs.claims.removable import continued, is_removable
from symbolic.conditions import Domain, nonzero, positive
from symbolic.errors import InputError, Unsupported
from symbolic.kernel.calculus import derivative
from symbolic.kernel.defined import conditions_of
from symbolic.numeric.enclosure import truth
from symbolic.shapes import shape
from symbolic.terms import ONE, ZERO, Op, Sym, Term, as_integer, op, parts
from symbolic.trees import free_symbols, has_head, substitute

if TYPE_CHECKING:
    from proofs.claims.meaning import Meaning


def applied(m: Meaning, function: Sym, order: Term, argument: Term) -> Term:
    times = as_integer(order) or 0
    if not function.role:
        return op("apply", function, order, m.closed(argument))
    if m.frame.usage.apart:
        raise Unsupported("members that differ in a fixed parameter have no F, t or h in common")
    if function.role == roles.CONJUGATE.role:
        return _conjugate(m, argument, times)
    if function.role in (roles.STATISTIC.role, roles.CARRIER.role):
        return _of_sample(m, function, argument, times)
    times += 2 * (function.role == roles.FISHER.role)
    model, form = m.model, derivative_of_log_normalizer(m.model, times)
    # A log-normalizer is smooth, but a bare |θ|^(3/2) has a singularity that is not removable.
    is_bare = model.statistic is None
    if times > 1 and is_bare and smoothness(model.log_normalizer, frozenset(blocks(model.theta))):
        m.need(*(model.at(c, m.closed(argument)) for c in conditions_of(form)))
    return at_theta(m, form, argument)


def need_inverse_hessian(m: Meaning, theta: Term) -> None:
    """A minimal family's is never singular, but that of a bare θ⁴ is."""
    model = m.model
    if model.statistic is None:
        hessian = derivative_of_log_normalizer(model, 2)
        volume = op("det", hessian) if shape(hessian) else hessian
        if not model.kernel(*model.domain).holds(nonzero(volume)):
            m.need(nonzero(model.at(volume, theta)))


@lru_cache(maxsize=256)
def derivative_of_log_normalizer(model: Model, order: int) -> Term:
    if model.is_abstract:
        return quantities.applied(roles.LOG_NORMALIZER, model.theta, order)
    if order < 2:
        return model.gradient if order else model.log_normalizer
    if model.general:
        return model.specialised(derivative_of_log_normalizer(model.general, order))
    if not has_hessian_matrix(model.theta):
        raise Unsupported("θ holds a matrix, so write the Fisher information as dθ·(I(θ) dθ)")
    lower = derivative_of_log_normalizer(model, order - 1)
    return model.kernel(*model.domain, *model.regular).gradient(lower, model.theta)


def has_hessian_matrix(point: Term) -> bool:
    return has_matrix_hessian(parts(point, "list"))


def member_named(m: Meaning, written: Term, point: Term) -> Label | None:
    """The member whose θ or η, as `point` says, the term is."""
    first = parts(written, "list")[0]
    if isinstance(first, Sym) and m.atlas.labelled(point, label_of(first)) is written:
        return label_of(first)
    return None


def theta_conditions(m: Meaning, written: Term) -> Domain:
    """That the term lies in the domain of F, unless it does by its form."""
    model = m.model
    if member_named(m, written, model.theta) is not None or _is_mixture(m, written):
        return ()
    return tuple(model.at(condition, m.closed(written)) for condition in model.domain)


def _is_mixture(m: Meaning, written: Term) -> bool:
    """Whether the term is a weighted mean of two members' θ, and so in the convex domain."""
    model = m.model
    labels = sorted({label_of(s) for s in written.free if m.atlas.kind_of(s)})
    if len(labels) != 2 or not model.domain:
        return False
    first, second = (m.atlas.labelled(model.theta, label) for label in labels)
    weights = (s for s in free_symbols(written) if not s.shape and not s.role)
    for weight in (op("div", 1, 2), *weights):
        for a, b in ((first, second), (second, first)):
            is_between = op("and", op("ge", weight, 0), op("le", weight, 1))
            if m.kernel.holds(is_between) and m.kernel.equal(written, b + weight * (a - b)):
                return True
    return False


def at_theta(m: Meaning, form: Term, written: Term) -> Term:
    theta = m.closed(written)
    value = m.model.at(form, m.approachable(m.model, theta))
    return guarded(value, theta, where=theta_conditions(m, written))


def _of_sample(m: Meaning, function: Sym, written: Term, order: int) -> Term:
    model = m.model
    form = model.statistic if function.role == roles.STATISTIC.role else model.carrier
    if form is None or model.sample is None:
        raise InputError("a bare convex function has no statistic and no carrier")
    for _ in range(order):
        if not isinstance(model.sample, Sym) or model.sample.shape:
            raise Unsupported("t and h are differentiated only by a scalar sample")
        form = derivative(form, model.sample)
    sample = m.closed(written)
    values = assigned(model.sample, sample)
    if model.support is None and model.carrier is not None:
        m.provisos.facts.append(positive(substitute(model.carrier, values)))
    support = distinct(substitute(condition, values) for condition in model.support or ())
    value = substitute(form, values)
    if function is not roles.CARRIER and sample.free and not all(map(m.kernel.holds, support)):
        # Off the support h is zero, but t is a formula, as in t(η).
        return guarded(value, sample, value)
    m.need(*(support if sample.free else map(closure, support)))
    return guarded(value, sample)


def _preimage(m: Meaning, written: Term) -> tuple[Term, Term] | None:
    """θ and η, if the term is known to be ∇F(θ). The guards of θ's term are in η's."""
    model = m.model
    if (label := member_named(m, written, model.eta)) is not None:
        return m.theta(label), m.closed(written)
    match written:
        case Op("apply", (roles.LOG_NORMALIZER, order, theta)) if as_integer(order) == 1:
            return m.approachable(model, m.closed(theta)), m.closed(written)
    if not m.atlas.has_eta_chart or dual(model).conjugate is None:
        eta = m.closed(written)
        for label in m.frame.kinds:
            if m.kernel.equal(eta, model.at(model.gradient, m.theta(label))):
                return m.theta(label), eta
        if not eta.free and not shape(eta) and is_removable(model, ZERO):
            there = continued(guarded(model.gradient), assigned(model.theta, ZERO))
            if m.kernel.equal(eta, there):
                return m.approachable(model, ZERO), eta
    return None


def _dual_point(m: Meaning, written: Term) -> tuple[Term, Term, Domain]:
    """θ(η), η, and the conditions for η to be a mean."""
    if known := _preimage(m, written):
        return *known, ()
    model, eta = m.model, m.closed(written)
    if model.is_abstract:
        raise Unsupported("F* is known here only at the η of a member")
    found, theta = dual(model), theta_at(model, eta)
    m.provisos.assumptions += found.assumptions
    if found.domain is None:
        m.need(op("exists", theta))
    where = tuple(substitute(c, assigned(model.eta, eta)) for c in found.domain or ())
    is_edge = not eta.free and not all(map(truth, where)) and all(truth(closure(c)) for c in where)
    if is_edge:
        raise Unsupported("F* is taken on the boundary of its domain, which only `eval` reaches")
    return theta, eta, where


def _conjugate(m: Meaning, written: Term, order: int) -> Term:
    model = m.model
    theta, eta, where = _dual_point(m, written)
    if order and not model.is_abstract and dual(model).flat:
        raise Unsupported("F is flat in some direction, so F* has no gradient")
    if order == 0:
        value = pairing(theta, eta) - model.at(model.log_normalizer, theta)
        if _is_in_eta(m, written) and (closed := dual(model).conjugate) is not None:
            value = substitute(closed, assigned(model.eta, eta))
    elif order == 1:
        value = theta
    else:
        need_inverse_hessian(m, theta)
        value = model.at(_higher_conjugate(model, order), theta)
    return guarded(value, eta, where=where)


def _is_in_eta(m: Meaning, written: Term) -> bool:
    """Whether the closed F* serves better than pulling back to θ."""
    if (label := member_named(m, written, m.model.eta)) is not None:
        return m.frame.kinds[label] == "eta"
    return m.atlas.has_eta_chart and not has_head(written, "apply")


def _higher_conjugate(model: Model, order: int) -> Term:
    """∇²F* = I⁻¹, and for a scalar each further derivative, in θ."""
    hessian = derivative_of_log_normalizer(model, 2)
    if shape(model.theta):
        if order > 2:
            raise Unsupported("F* of a vector is differentiated twice at most")
        return op("inverse", hessian)
    value = 1 / hessian
    for _ in range(order - 2):
        value = derivative(value, blocks(model.theta)[0]) / hessian
    return value


def bregman(m: Meaning, function: Sym, first: Term, second: Term) -> Term:
    if m.frame.usage.apart:
        raise Unsupported("members that differ in a fixed parameter have no F in common")
    rise = applied(m, function, ZERO, first) - applied(m, function, ZERO, second)
    if function.role == roles.CONJUGATE.role:
        # Along a flat direction any θ will do, since means don't differ that way.
        slope = _dual_point(m, second)[0]
    else:
        slope = applied(m, function, ONE, second)
    return guarded(rise - pairing(slope, m.closed(first) - m.closed(second)), rise)
