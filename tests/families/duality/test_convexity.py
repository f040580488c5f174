import re

import pytest
import sympy

from families.convexity import check_convex, check_domain
from families.spelling import plain
from symbolic.errors import InputError
from symbolic.terms import op


@pytest.mark.parametrize(
    ("function", "domain"),
    [
        ("-log(-2*theta)", "θ < 0"),
        ("-log(cos(theta))", "−π/2 < θ < π/2"),
        ("-log(2 - theta^2)", "−√2 < θ < √2"),
        ("-log(1 - 4*exp(theta))", "θ < −2 log 2"),
        ("-sqrt(1 - theta^2)", "−1 < θ < 1"),
        ("-log(log(theta))", "θ > 1"),
        ("log(zeta(-theta))", "θ < −1"),
        ("loggamma(theta_1 + 1) - (theta_1 + 1)*log(-theta_2)", "θ₁ > −1, θ₂ < 0"),
        ("-theta_1^2/(4*theta_2) - log(-theta_2)/2", "θ₂ < 0"),
        ("-2*sqrt(theta_1*theta_2) - log(-theta_2)/2", "θ₁ < 0, θ₂ < 0"),
        ("-log(1 - theta_1^2 - theta_2^2)", "θ₁² + θ₂² < 1"),
        ("sum(loggamma(theta[i]), i, 1, K) - loggamma(sum(theta[i], i, 1, K))", "θ > 0"),
    ],
)
def test_inferred_domains(convex, function, domain):
    assert plain(op("and", *convex(function).domain)) == domain


@pytest.mark.parametrize(
    "function",
    [
        "log((exp(theta) - 1)/theta)",
        "log(sinh(theta)/theta)",
        "abs(theta)^(3/2)",
        "log(besseli(0, sqrt(theta_1^2 + theta_2^2)))",
    ],
)
def test_a_removable_singularity_does_not_split_the_domain(convex, function):
    model = convex(function)
    assert model.domain == check_domain(model) == ()


@pytest.mark.parametrize(
    ("function", "domain", "message"),
    [
        ("1/theta^2", "", "Choose one as `domain`: θ < 0; or θ > 0"),
        ("-log(theta^2 - 1)", "", "θ < −1; or θ > 1"),
        ("-log(theta_1*theta_2)", "", "θ₁ > 0, θ₂ > 0; or θ₁ < 0, θ₂ < 0"),
        ("-log(theta_1*theta_2 - theta_3^2)", "", "several separate pieces"),
        ("1/(theta_1 - theta_2)^2", "", "several separate pieces"),
        ("sqrt(-1 - theta^2)", "", "defined on no open set"),
        ("-log(theta)", "theta > -1", "it needs θ > 0, which fails at θ = "),
        ("1/theta^2", "-1 < theta < 2", "which fails at θ = 0"),
        ("1/(theta_1 - theta_2)^2", "theta_1 > 0", "not defined on the whole domain"),
        ("-log(theta)", "theta >= 0", "must be open"),
        ("theta^2", "theta > 1, theta < 0", "is empty"),
        ("theta^2", "theta != 0", "must be convex"),
        ("theta^2", "theta < 0 or theta > 1", "must be convex"),
        ("theta_1^2 + theta_2^2", "theta_1^2 + theta_2^2 > 1", "not the point midway"),
        ("-abs(theta)", "", "above its chord"),
        ("theta^2 - abs(theta - 5)/1000", "", "above its chord"),
        ("theta_1^2 + 3*theta_1*theta_2 + theta_2^2", "", "an eigenvalue of its Hessian"),
        ("exp(theta_1) + log(theta_2)", "", "F is not convex"),
        ("-log(sum(exp(theta[i]), i, 1, K))", "", "in that direction"),
        ("log(sum(theta[i]^2 + 1, i, 1, K))", "", "F is not convex"),
        ("sum((i - 2)*theta[i]^2, i, 1, K)", "", "F is not convex"),
        ("sum(theta[i]^2 - (theta[i]^2)^(1/2), i, 1, K)", "", "above its chord"),
        ("a*theta^2", "", "outside the range of a"),
        ("sqrt(1 + theta_1^2*theta_2^2)", "", "F is not convex"),
        ("-log(theta_1^2 + theta_2^2)", "", "F is not convex"),
    ],
)
def test_refusals(convex, function, domain, message):
    with pytest.raises(InputError, match=re.escape(message)):
        check_convex(convex(function, domain))


@pytest.mark.parametrize(
    "function",
    [
        "theta^3",
        "sin((theta + 1)^6)",
        "log(1 + theta^2)",
        "theta^4 - theta^2/1000000",
        "theta^4 - 100*(theta - 2)^2 + 99*theta^2",
    ],
)
def test_the_point_that_is_named_shows_the_fault(convex, function):
    with pytest.raises(InputError) as refusal:
        check_convex(convex(function))
    point = re.search(r"at θ = (\S+) its second", str(refusal.value))[1].replace("−", "-")
    second = sympy.diff(sympy.sympify(function), "theta", 2)
    assert second.subs("theta", sympy.Rational(point)) < 0


@pytest.mark.parametrize(
    "function",
    [
        "abs(theta) + theta^2",
        "log((exp(theta) - 1)/theta)",
        "loggamma(theta)",
        "sqrt(theta_1^2 + theta_2^2)",
        "log(1 + exp(theta_1) + 2*exp(theta_2) + exp(theta_1 + theta_2 - theta_3))",
        "theta_1^2 - theta_1*theta_2 + theta_2^2",
        "-sqrt(theta_1)*sqrt(theta_2)",
        " + ".join(f"theta_{k}^2 + theta_{k}*theta_{k + 1}" for k in range(1, 12))
        + " + theta_12^2",
        "sum(i*theta[i]^2, i, 1, K)",
        "log(sum(exp(i*theta[i]), i, 1, K))",
        "log(sum(exp(theta[i]), i, 1, K))",
        "-log(1 - sum(exp(theta[i]), i, 1, K))",
        "sum(theta[i]*log(theta[i]), i, 1, K) - sum(theta[i], i, 1, K)*log(sum(theta[i], i, 1, K))",
    ],
)
def test_convexity_is_proved(convex, function):
    assert check_convex(convex(function)) == ()


def test_a_given_domain_may_hold_a_removable_singularity(convex):
    assert check_domain(convex("log(theta/sin(theta))", "-pi < theta < pi")) == ()


def test_what_cannot_be_decided_is_assumed(convex):
    assert [a.key for a in check_convex(convex("-log(1 + erf(theta))"))] == ["convexity.assumed"]


@pytest.mark.parametrize(
    "function",
    [
        "loggamma(theta_1 + 1) + loggamma(theta_2 + 1) - loggamma(theta_1 + theta_2 + 2)",
        "sum(loggamma(theta[i]), i, 1, K) - loggamma(sum(theta[i], i, 1, K))",
        "log(Beta(theta_1, theta_2))",
        "log(2*pi*besseli(0, sqrt(theta_1^2 + theta_2^2)))",
        "log(zeta(-theta))",
        f"-log(1 - {' - '.join(f'exp(theta_{k})' for k in range(1, 6))})",
    ],
)
def test_logarithms_of_classical_integrals_are_proved_convex(convex, function):
    assert check_convex(convex(function)) == ()


@pytest.mark.parametrize(
    "function",
    [
        "loggamma(theta_1) + loggamma(theta_2) - loggamma(2*theta_1 + theta_2)",
        "loggamma(theta_1) + loggamma(theta_2) - 2*loggamma(theta_1 + theta_2)",
        "log(besseli(1, theta))",
    ],
)
def test_their_near_misses_are_refused(convex, function):
    with pytest.raises(InputError, match="not convex"):
        check_convex(convex(function, "" if "_1" in function else "theta > 0"))


@pytest.mark.parametrize(
    ("function", "place"),
    [
        ("theta^2 + exp(-10^6*(theta - 7.31)^2)/10^5", "θ = 731/100"),
        ("(theta - pi)^4 - (theta - pi)^2/10^9", "θ = π"),
        ("loggamma(theta) - theta^2/10^6", "θ = 1000000"),
        ("sum(theta[i]^2, i, 1, K) - sum(theta[i], i, 1, K)^2/6", "K = "),
    ],
)
def test_a_fault_far_out_or_on_a_tiny_stretch_is_found(convex, function, place):
    with pytest.raises(InputError, match=f"not convex: at {place}"):
        check_convex(convex(function))
