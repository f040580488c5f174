"""The arguments that every family shares. Each is checked anew with the family's own F and t."""

from families import quantities as q
from families.further.blockwise import quadratic, times
from families.model import pairing
from families.results import moved
from proofs.steps.subject import Subject, bracketed
from proofs.steps.working import Working
from symbolic.phrases import phrase
from symbolic.shapes import shape
from symbolic.terms import HALF, ZERO, Term, add, log, mul, op


def mean_of_statistic(s: Subject) -> Working:
    """0 = E[t] − ∇F(θ), by differentiating the total probability."""
    theta, p = s.theta(), s.density()
    score = s.t - s.F(theta, 1)
    total = op("eq", s.integral(p), 1)
    density = op("eq", log(p), s.log_density())
    return (
        Working(s, ZERO, phrase("intro.mean", total=total, density=density))
        .then(q.grad(s.integral(p), theta), "total_probability", outline=True)
        .then(s.integral(q.grad(p, theta)), "exchange")
        .then(s.integral(score * p), "differentiate_density", outline=True)
        .then(s.mean(score), "expectation")
        .then(s.mean(s.t) - s.F(theta, 1), "linearity")
    )


def covariance_sides(s: Subject) -> tuple[Term, Term]:
    """Cov[t] and ∇²F(θ), or their quadratic forms."""
    hessian = s.F(s.theta(), 2)
    if s.has_matrix:
        return q.covariance(s.t, s.p()), hessian
    return q.covariance(pairing(s.step, s.t), s.p()), quadratic(hessian, s.step)


def covariance_of_statistic(s: Subject) -> Working:
    """0 = Cov[t] − ∇²F(θ), by differentiating once more."""
    theta, p = s.theta(), s.density()
    covariance, hessian = covariance_sides(s)
    score = s.t - s.F(theta, 1)
    score = score if s.has_matrix else pairing(s.step, score)
    square = op("outer", score, score) if shape(score) else score**2

    def derivative(body: Term) -> Term:
        return q.grad(body, theta) if s.has_matrix else pairing(s.step, q.grad(body, theta))

    intro = phrase("intro.covariance" if s.has_matrix else "intro.covariance_along", step=s.step)
    fact = _mean_fact(s, s.F(theta, 1))
    return (
        Working(s, ZERO, intro)
        .then(derivative(s.integral(score * p)), "mean", outline=True, fact=fact)
        .then(s.integral(derivative(score * p)), "exchange")
        .then(s.integral((square - hessian) * p), "differentiate_density", outline=True)
        .then(s.mean(square) - hessian, "linearity")
        .then(covariance - hessian, "covariance")
    )


def _mean_fact(s: Subject, value: Term, member: int = 0) -> Term:
    return op("eq", s.mean(s.t, member), value)


def tangent_gap(s: Subject, at: int, base: int) -> Term:
    """F(θ₂) − F(θ₁) − η₁·(θ₂ − θ₁), for members 2 and 1."""
    a, b = s.theta(at), s.theta(base)
    return s.F(a) - s.F(b) - pairing(s.eta(base), a - b)


def bregman_by_definition(s: Subject, a: Term, b: Term) -> Term:
    return s.F(a) - s.F(b) - pairing(s.F(b, 1), a - b)


def kl_by_parameters(s: Subject) -> Working:
    """KL(p₁ ‖ p₂) = (θ₁ − θ₂)·η₁ − F(θ₁) + F(θ₂), from its definition."""
    apart, rest = s.theta(1) - s.theta(2), s.F(s.theta(2)) - s.F(s.theta(1))
    gathering = "carrier_cancels" if s.log_carrier else "gather_terms"
    fact = _mean_fact(s, s.eta(1), 1)
    return (
        Working(s, q.kl(s.p(1), s.p(2)), phrase("intro.kl"))
        .then(s.mean(log(s.density(1)) - log(s.density(2)), 1), "kl", outline=True)
        .then(s.mean(bracketed(s.log_density(1), -s.log_density(2)), 1), "density")
        .then(s.mean(pairing(apart, s.t) + rest, 1), gathering)
        .then(pairing(apart, s.mean(s.t, 1)) + rest, "linearity")
        .then(pairing(apart, s.eta(1)) + rest, "mean", outline=True, fact=fact)
    )


def kl_as_bregman(s: Subject) -> Working:
    return (
        kl_by_parameters(s)
        .then(tangent_gap(s, 2, 1), "rearrange")
        .then(s.bregman(s.theta(2), s.theta(1)), "bregman")
    )


def bregman_as_dual(s: Subject) -> Working:
    """B_F(θ₂ : θ₁) = B_F*(η₁ : η₂)."""
    first, second = (pairing(s.theta(k), s.eta(k)) - s.conjugate(s.eta(k)) for k in (1, 2))
    tangent = pairing(s.eta(1), s.theta(2) - s.theta(1))
    return (
        Working(s, s.bregman(s.theta(2), s.theta(1)), phrase("intro.duality"))
        .then(tangent_gap(s, 2, 1), "bregman", outline=True)
        .then(bracketed(second, -first, -tangent), "legendre", fact=legendre_equation(s))
        .then(dual_tangent_gap(s), "collect", outline=True)
        .then(s.dual_bregman(s.eta(1), s.eta(2)), "dual_bregman", slope=s.theta(2))
    )


def dual_as_bregman(s: Subject) -> Working:
    """B_F*(η₁ : η₂) by F alone, for an F* that has no closed form."""
    first, second = (pairing(s.theta(k), s.eta(k)) - s.F(s.theta(k)) for k in (1, 2))
    tangent = pairing(s.theta(2), s.eta(1) - s.eta(2))
    return (
        Working(s, s.dual_bregman(s.eta(1), s.eta(2)), phrase("intro.dual_by_theta"))
        .then(dual_tangent_gap(s), "dual_bregman", outline=True, slope=s.theta(2))
        .then(bracketed(first, -second, -tangent), "legendre", fact=legendre_equation(s))
        .then(tangent_gap(s, 2, 1), "collect", outline=True)
    )


def dual_tangent_gap(s: Subject) -> Term:
    rise = s.conjugate(s.eta(1)) - s.conjugate(s.eta(2))
    return rise - pairing(s.theta(2), s.eta(1) - s.eta(2))


def legendre_equation(s: Subject) -> Term:
    return op("eq", s.F(s.theta()) + s.conjugate(s.eta()), pairing(s.theta(), s.eta()))


def conjugate_at_maximum(s: Subject) -> Working:
    """F*(η) = θ·η − F(θ), where η = ∇F(θ)."""
    objective = pairing(s.theta(), s.eta()) - s.F(s.theta())
    where = op("eq", s.eta(), s.F(s.theta(), 1))
    intro = phrase("intro.conjugate", objective=objective, where=where)
    return Working(s, s.conjugate(s.eta()), intro).then(objective, "stationary", outline=True)


def _moves(s: Subject) -> Term:
    return op("eq", moved(s.eta()), times(s.fisher(s.theta()), s.step))


def slope_of_conjugate(s: Subject) -> Working:
    """∇F*(η)·dη = θ·dη in every direction, with no need of θ(η)."""
    theta, eta, change = s.theta(), s.eta(), moved(s.eta())
    intro = phrase("intro.slope", step=s.step, change=_moves(s))
    spread = pairing(eta, s.step) + pairing(theta, change) - pairing(s.F(theta, 1), s.step)
    conjugate = op("eq", s.conjugate(eta), pairing(theta, eta) - s.F(theta))
    return (
        Working(s, pairing(s.conjugate(eta, 1), change), intro)
        .where_invertible()
        .then(spread, "differential", outline=True, fact=conjugate)
        .then(pairing(theta, change), "mean_parameter", fact=op("eq", eta, s.F(theta, 1)))
    )


def bend_of_conjugate(s: Subject) -> Working:
    """dηᵀ ∇²F*(η) dη = dθᵀ I(θ) dθ, which says that ∇²F* is the inverse of I."""
    theta, eta, change = s.theta(), s.eta(), moved(s.eta())
    slope = op("eq", s.conjugate(eta, 1), theta)
    return (
        Working(s, quadratic(s.conjugate(eta, 2), change), phrase("intro.bend", change=_moves(s)))
        .where_invertible()
        .then(pairing(change, s.step), "differential", outline=True, fact=slope)
        .then(quadratic(s.fisher(theta), s.step), "substitute", what=change)
    )


def half_fisher(s: Subject) -> Term:
    return mul(HALF, quadratic(s.fisher(s.theta()), s.step))


def to_second_order(working: Working) -> Working:
    """From B_F(θ + dθ : θ) to ½ dθᵀ I(θ) dθ."""
    s = working.subject
    theta = s.theta()
    gap = s.F(theta + s.step) - s.F(theta) - pairing(s.F(theta, 1), s.step)
    return (
        working.then(gap, "bregman", outline=True)
        .then(mul(HALF, quadratic(s.F(theta, 2), s.step)), "taylor", relation="approx")
        .then(half_fisher(s), "fisher")
    )


def mean_log_carrier(s: Subject, member: int) -> Term:
    return add(*(s.mean(term, member) for term in s.log_carrier))


def mean_surprise(s: Subject, under: int, of: int) -> Working:
    """The entropy of one member, or the cross-entropy of two, as F(θ) − θ·η − E[log h]."""
    name = "entropy" if under == of else "cross_entropy"
    start = q.entropy(s.p(of)) if under == of else q.cross_entropy(s.p(under), s.p(of))
    theta, fact = s.theta(of), _mean_fact(s, s.eta(under), under)

    def by_mean(mean: Term) -> Term:
        return s.F(theta) - pairing(theta, mean) - mean_log_carrier(s, under)

    return (
        Working(s, start, phrase(f"intro.{name}"))
        .then(-s.mean(log(s.density(of)), under), name, outline=True)
        .then(-s.mean(s.log_density(of), under), "density")
        .then(by_mean(s.mean(s.t, under)), "linearity")
        .then(by_mean(s.eta(under)), "mean", outline=True, fact=fact)
    )
