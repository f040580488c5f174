"""The identities of every exponential family: each gives its statement, and the chains to it."""

from families import quantities as q
from families.further.blockwise import times
from families.model import pairing
from proofs.derivations import theorems
from proofs.steps.assembly import Argument, as_stated
from proofs.steps.subject import Subject, bracketed, inverted
from proofs.steps.working import Working
from symbolic.phrases import phrase
from symbolic.terms import Term, log, op


def mean(s: Subject) -> Argument:
    return [op("eq", s.mean(s.t), s.F(s.theta(), 1))], [theorems.mean_of_statistic(s)]


def covariance(s: Subject) -> Argument:
    return [op("eq", *theorems.covariance_sides(s))], [theorems.covariance_of_statistic(s)]


def legendre(s: Subject) -> Argument:
    return [theorems.legendre_equation(s)], [theorems.conjugate_at_maximum(s)]


def inverse_gradient(s: Subject) -> Argument:
    theta, eta = s.theta(), s.eta()
    chains = [theorems.slope_of_conjugate(s)]
    conjugate, inverse = s.results["conjugate"], s.results["theta"]
    if inverse.closed_form and "eta" in conjugate.forms:
        chains.append(
            Working(s, s.conjugate(eta, 1), phrase("intro.forms"))
            .where_invertible()
            .then(q.grad(conjugate.forms["eta"], eta), "substitute", what=s.conjugate(eta))
            .then(inverse.forms["eta"], "differentiate", outline=True)
            .then(theta, "substitute", what=op("eq", eta, s.F(theta, 1)))
        )
    return [op("eq", s.conjugate(s.F(theta, 1), 1), theta)], chains


def dual_fisher(s: Subject) -> Argument:
    chains = [theorems.slope_of_conjugate(s), theorems.bend_of_conjugate(s)]
    return [op("eq", s.conjugate(s.eta(), 2), inverted(s.fisher(s.theta())))], chains


def kl_bregman(s: Subject) -> Argument:
    first, second = theorems.kl_as_bregman(s), theorems.bregman_as_dual(s)
    sides = first.start, first.last, theorems.tangent_gap(s, 2, 1), second.last
    return [op("eq", *sides)], [first, second]


def bregman_duality(s: Subject) -> Argument:
    return as_stated(theorems.bregman_as_dual(s))


def canonical_divergence(s: Subject) -> Argument:
    a, b, slope = s.theta(1), s.theta(2), s.eta(2)
    opened = s.F(a) + (pairing(b, slope) - s.F(b)) - pairing(a, slope)
    mixed = s.F(a) + s.conjugate(slope) - pairing(a, slope)
    working = (
        Working(s, s.bregman(a, b))
        .then(theorems.tangent_gap(s, 1, 2), "bregman", outline=True)
        .then(opened, "expand")
        .then(mixed, "legendre", fact=theorems.legendre_equation(s))
    )
    return as_stated(working)


def kl_fisher(s: Subject) -> Argument:
    theta = s.theta()
    near = q.kl(q.member_at(theta), q.member_at(theta + s.step))
    working = Working(s, near, phrase("intro.second_order", step=s.step))
    working.then(s.bregman(theta + s.step, theta), "kl_bregman", outline=True)
    statement = (
        op("approx", near, theorems.half_fisher(s)),
        op("eq", s.fisher(theta), s.F(theta, 2)),
    )
    return statement, [theorems.to_second_order(working)]


def fisher(s: Subject) -> Argument:
    """The covariance of t, which is also what KL is to second order."""
    statement, chains = kl_fisher(s)
    line = op("eq", s.fisher(s.theta()), *reversed(theorems.covariance_sides(s)))
    return [line, statement[0]], [theorems.covariance_of_statistic(s), *chains]


def bregman_fisher(s: Subject) -> Argument:
    near = s.bregman(s.theta() + s.step, s.theta())
    working = Working(s, near, phrase("intro.second_order", step=s.step))
    return [op("approx", near, theorems.half_fisher(s))], [theorems.to_second_order(working)]


def _bregman_derivative(s: Subject, by: Term) -> Working:
    a, b = s.theta(1), s.theta(2)
    opened = q.grad(theorems.bregman_by_definition(s, a, b), by)
    return Working(s, q.grad(s.bregman(a, b), by)).then(opened, "bregman", outline=True)


def bregman_gradient_first(s: Subject) -> Argument:
    a, b = s.theta(1), s.theta(2)
    working = _bregman_derivative(s, a).then(s.F(a, 1) - s.F(b, 1), "tangent_is_fixed", base=b)
    return as_stated(working)


def bregman_gradient_second(s: Subject) -> Argument:
    a, b = s.theta(1), s.theta(2)
    turning = times(s.F(b, 2), a - b)
    working = (
        _bregman_derivative(s, b)
        .then(-s.F(b, 1) - turning + s.F(b, 1), "product_rule")
        .then(-turning, "collect")
    )
    return as_stated(working)


def cross_entropy(s: Subject) -> Argument:
    own, other = log(s.density(1)), log(s.density(2))
    working = (
        Working(s, q.cross_entropy(s.p(1), s.p(2)))
        .then(-s.mean(other, 1), "cross_entropy", outline=True)
        .then(s.mean(bracketed(-own, own - other), 1), "add_and_subtract", what=own)
        .then(-s.mean(own, 1) + s.mean(own - other, 1), "linearity")
        .then(q.entropy(s.p(1)) + q.kl(s.p(1), s.p(2)), "entropy_and_kl")
    )
    return as_stated(working)


def conjugate_entropy(s: Subject) -> Argument:
    carried = theorems.mean_log_carrier(s, 0)
    working = theorems.mean_surprise(s, 0, 0)
    working.then(-s.conjugate(s.eta()) - carried, "legendre", fact=theorems.legendre_equation(s))
    return [op("eq", s.conjugate(s.eta()), -working.start - carried)], [working]


def _corner(s: Subject, first: int, middle: int, last: int) -> Term:
    return pairing(s.theta(first) - s.theta(middle), s.eta(middle) - s.eta(last))


def three_point(s: Subject) -> Argument:
    def bregman(at: int, base: int) -> Term:
        return s.bregman(s.theta(at), s.theta(base))

    whole, first, second = (theorems.tangent_gap(s, *pair) for pair in ((1, 3), (1, 2), (2, 3)))
    working = (
        Working(s, bregman(1, 3) - bregman(1, 2) - bregman(2, 3))
        .then(bracketed(whole, -first, -second), "bregman", outline=True)
        .then(_corner(s, 1, 2, 3), "collect", outline=True)
    )
    return [op("eq", bregman(1, 3), bregman(1, 2) + bregman(2, 3) + working.last)], [working]


def pythagoras(s: Subject) -> Argument:
    """The excess over the two legs is the inner product at the corner."""
    pairs = (1, 3), (1, 2), (2, 3)
    whole, first, second = (q.kl(s.p(a), s.p(b)) for a, b in pairs)
    a, b, c = (s.bregman(s.theta(end), s.theta(start)) for start, end in pairs)
    corner = _corner(s, 3, 2, 1)
    intro = phrase("further.intro.right_angle", condition=op("eq", corner, 0))
    working = (
        Working(s, whole - first - second, intro)
        .then(a - b - c, "kl_bregman", outline=True)
        .then(corner, "three_point", outline=True)
    )
    return [op("eq", whole, first + second + corner)], [working]
