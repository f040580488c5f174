"""Expectations, against SciPy's distributions and the textbooks' formulas."""

import math

import numpy as np
import pytest
from scipy import stats

import expfam
from families import quantities
from families.between import entropy
from families.declaration import declare
from families.lookup import catalog_model, find_member, find_model, generic
from families.model import blocks
from families.moments import covariance, expectation, mean_log_carrier, moment
from families.roles import LOG_NORMALIZER
from symbolic.errors import Unsupported
from symbolic.kernel import context
from symbolic.numeric.value import evaluate
from symbolic.reading import Scope, read, read_conditions
from symbolic.terms import INFINITY, Sym, exp, is_op, log, op
from symbolic.trees import has_head


def law(name, **keywords):
    return find_member(name, {key: read(str(text), Scope()) for key, text in keywords.items()})


def mean(member, text):
    return expectation(member, read(text, Scope.of(*blocks(member.value(member.model.sample)))))


def ordinary(name):
    """The member in its ordinary symbols, their domain, and a scope that knows them."""
    model = find_model(name)
    sizes = [x.shape[:1] for x in blocks(model.sample) if x.shape]
    known = (*blocks(model.sample), *model.ordinary.symbols, *model.constants)
    domain = (*model.constant_conditions, *model.ordinary.domain)
    return (
        model.member(model.ordinary.theta),
        domain,
        Scope.of(*known, *(Sym("v", s) for s in sizes)),
    )


@pytest.mark.parametrize(
    ("name", "keywords", "body", "scipy", "function"),
    [
        ("normal", {"mean": 1, "sd": 2}, "x^9", stats.norm(1, 2), lambda x: x**9),
        ("normal", {"mean": 1, "sd": 2}, "abs(x + 1)", stats.norm(1, 2), lambda x: abs(x + 1)),
        ("normal", {"mean": 0, "sd": 2}, "sqrt(abs(x))", stats.norm(0, 2), lambda x: abs(x) ** 0.5),
        (
            "normal",
            {"mean": 1, "sd": 2},
            "x*exp(-x^2)",
            stats.norm(1, 2),
            lambda x: x * math.exp(-x * x),
        ),
        (
            "gamma",
            {"shape": 2.5, "rate": 2},
            "log(x)/x",
            stats.gamma(2.5, scale=0.5),
            lambda x: math.log(x) / x,
        ),
        ("exponential", {"rate": 2}, "abs(x - 1)", stats.expon(scale=0.5), lambda x: abs(x - 1)),
        ("beta", {"a": 2, "b": 3.5}, "x/(1 - x)", stats.beta(2, 3.5), lambda x: x / (1 - x)),
        ("laplace", {"location": 1, "scale": 2}, "x^3", stats.laplace(1, 2), lambda x: x**3),
        ("gumbel", {"location": 1, "scale": 2}, "x^2", stats.gumbel_r(1, 2), lambda x: x**2),
        ("pareto", {"minimum": 2, "shape": 5}, "sqrt(x)", stats.pareto(5, scale=2), math.sqrt),
        (
            "inverse_gaussian",
            {"mean": 2, "shape": 4},
            "sqrt(x)",
            stats.invgauss(0.5, scale=4),
            math.sqrt,
        ),
        (
            "von_mises",
            {"location": 0, "concentration": 2},
            "cos(2*x)",
            stats.vonmises(2),
            lambda x: math.cos(2 * x),
        ),
        ("poisson", {"rate": 3}, "1/(x + 1)", stats.poisson(3), lambda x: 1 / (x + 1)),
        ("binomial", {"trials": 30, "prob": 0.25}, "2^x", stats.binom(30, 0.25), lambda x: 2.0**x),
        (
            "negative_binomial",
            {"successes": 3, "prob": 0.5},
            "x*exp(-x)",
            stats.nbinom(3, 0.5),
            lambda x: x * np.exp(-x),
        ),
        (
            "bernoulli",
            {"prob": 0.25},
            "sqrt(1 + x)",
            stats.bernoulli(0.25),
            lambda x: np.sqrt(1 + x),
        ),
    ],
)
def test_closed_forms_agree_with_scipy(name, keywords, body, scipy, function):
    found = mean(law(name, **keywords), body)
    assert not has_head(found, "sum", "integral", "guarded")
    assert evaluate(found).floats() == pytest.approx(scipy.expect(function), rel=1e-6)


@pytest.mark.parametrize(
    ("name", "body", "value", "condition"),
    [
        ("gamma", "exp(s*x)", "(beta/(beta - s))^alpha", "s < beta"),
        ("gamma", "x^s", "Gamma(alpha + s)/(Gamma(alpha)*beta^s)", "alpha + s > 0"),
        ("gamma", "c/x", "c*beta/(alpha - 1)", "alpha > 1"),
        ("laplace", "exp(s*x)", "exp(s*mu)/(1 - b^2*s^2)", "-1 < b*s < 1"),
        ("pareto", "x^2 - c*x", "alpha*m^2/(alpha - 2) - c*alpha*m/(alpha - 1)", "alpha > 2"),
        ("normal_gamma", "(x_1 - mu)^2*x_2", "1/lambda", ""),
        ("normal_inverse_gamma", "x_1^2", "mu^2 + beta/(lambda*(alpha - 1))", "alpha > 1"),
        ("dirichlet", "x", "alpha/sum(alpha)", ""),
        (
            "dirichlet",
            "outer(x, x)",
            "(diag(alpha) + outer(alpha, alpha))/(sum(alpha)*(sum(alpha) + 1))",
            "",
        ),
        ("generalized_dirichlet", "x[1]", "alpha[1]/(alpha[1] + beta[1])", ""),
        ("categorical", "x", "rho", ""),
        ("multinomial", "x", "n*rho", ""),
        ("multivariate_normal", "outer(x, x)", "Sigma + outer(mu, mu)", ""),
        ("multivariate_normal", "dot(x - mu, inv(Sigma)*(x - mu))", "d", ""),
        ("multivariate_normal", "exp(dot(v, x))", "exp(dot(v, mu) + dot(v, Sigma*v)/2)", ""),
        ("isotropic_normal", "outer(x, x)", "sigma^2*identity(d) + outer(mu, mu)", ""),
        ("wishart", "inv(x)", "inv(V)/(nu - d - 1)", "nu > d + 1"),
        ("inverse_wishart", "x", "Psi/(nu - d - 1)", "nu > d + 1"),
    ],
)
def test_formulas_with_their_conditions(name, body, value, condition):
    member, domain, scope = ordinary(name)
    found, kernel = moment(member, read(body, scope), domain), context(domain)
    expected = read_conditions(condition, scope) if condition else ()
    assert kernel.assuming(*expected).equal(found.value, read(value, scope))
    assert all(map(kernel.assuming(*expected).holds, found.conditions))
    assert all(map(kernel.assuming(*found.conditions).holds, expected))


def test_covariances():
    for name, value in [
        ("multivariate_normal", "Sigma"),
        ("softmax", "diag(rho) - outer(rho, rho)"),
        ("gamma", "alpha/beta^2"),
    ]:
        member, domain, scope = ordinary(name)
        assert context(domain).equal(
            covariance(member, member.model.sample, domain), read(value, scope)
        )
    member, domain, scope = ordinary("gamma")
    x = member.model.sample
    assert context(domain).equal(covariance(member, x, domain, log(x)), read("1/beta", scope))


def test_the_moments_of_the_statistic_need_no_carrier():
    model = generic()
    member, kernel = model.member(model.theta), model.kernel(*model.domain)
    first, second = (quantities.applied(LOG_NORMALIZER, model.theta, order) for order in (1, 2))
    assert kernel.equal(expectation(member, model.statistic, kernel.domain), first)
    assert kernel.equal(covariance(member, model.statistic, kernel.domain), second)
    assert kernel.equal(
        mean_log_carrier(model), quantities.expectation(log(model.carrier), quantities.member())
    )


def test_a_shift_of_theta_needs_to_stay_in_the_domain():
    model, s = declare({"t": "x", "F": "-4/theta", "domain": "theta < 0"}), Sym("s")
    member, body = model.member(model.theta), exp(s * model.sample)
    assert is_op(expectation(member, body, model.domain), "expectation")
    domain = (*model.domain, op("lt", model.theta + s, 0))
    assert context(domain).equal(
        expectation(member, body, domain), exp(4 / model.theta - 4 / (model.theta + s))
    )
    found = moment(member, body, model.domain, lenient=True)
    assert (
        not found.sharp and all(map(context(domain).holds, found.conditions)) and found.conditions
    )


def test_infinite_means():
    assert mean(law("exponential", rate=1), "1/x") is INFINITY
    assert mean(law("exponential", rate=1), "x - exp(2*x)") is -INFINITY
    assert mean(law("normal", mean=0, sd=1), "1/x^2") is INFINITY
    assert mean(law("pareto", minimum=1, shape=0.5), "x^2 - 5*x") is INFINITY
    assert mean(law("zeta", exponent=2), "x") is INFINITY


def test_divergent_parts_are_not_split():
    found = mean(law("exponential", rate=1), "(1 - exp(-x))/x")
    assert evaluate(found).floats() == pytest.approx(math.log(2))
    assert has_head(mean(law("normal", mean=0, sd=1), "1/x"), "integral")


def test_a_mean_that_exists_only_in_one_order_is_not_given():
    heavy, light = (law("normal_gamma", mean=3, precision=1, shape=a, rate=1) for a in (0.25, 2))
    assert has_head(mean(heavy, "x_1"), "integral")
    assert evaluate(mean(light, "x_1")).floats() == 3


@pytest.mark.parametrize(
    ("name", "body"), [("normal", "log(x)"), ("normal", "sqrt(x)^2"), ("poisson", "x/x")]
)
def test_a_body_that_is_undefined_on_the_support_has_no_mean(name, body):
    member, domain, scope = ordinary(name)
    with pytest.raises(Unsupported, match="undefined"):
        expectation(member, read(body, scope), domain)


@pytest.mark.parametrize(
    "name", ["poisson", "binomial", "logit_normal", "inverse_gaussian", "multinomial"]
)
def test_an_explicit_mean_is_written_the_same_way_each_time(name):
    model = catalog_model(name)
    member, kernel = model.member(model.theta), model.kernel(*model.domain)
    expected = (
        model.log_normalizer - op("dot", model.theta, model.gradient) - mean_log_carrier(model)
    )
    assert kernel.equal(entropy(member, kernel.domain), expected)


def test_entropies_of_count_vectors():
    found = entropy(law("multinomial", trials=6, probs="(1/2, 1/8, 3/8)"))
    assert evaluate(found).floats() == pytest.approx(
        float(stats.multinomial(6, [0.5, 0.125, 0.375]).entropy())
    )
    x, y = np.meshgrid(np.arange(90), np.arange(90))
    p = stats.nbinom(2.5, 0.625).pmf(x + y) * stats.binom(x + y, 2 / 3).pmf(x)
    found = entropy(law("negative_multinomial", successes=2.5, probs="(1/4, 1/8)"))
    assert evaluate(found).floats() == pytest.approx(stats.entropy(p.ravel()))


def test_the_generalized_dirichlet_holds_the_dirichlet():
    found = entropy(law("generalized_dirichlet", a="(2, 3, 5)", b="(12, 9, 4)"))
    assert evaluate(found).floats() == pytest.approx(stats.dirichlet([2, 3, 5, 4]).entropy())


def test_the_mean_inverse_of_a_wishart_matrix():
    found = mean(law("wishart", df=6, scale="[[2, 1], [1, 3]]"), "inv(x)")
    expected = stats.invwishart(6, np.linalg.inv([[2, 1], [1, 3]])).mean()
    assert np.array(evaluate(found).floats()) == pytest.approx(expected)


def test_the_entropy_with_a_large_constant():
    found = entropy(law("negative_binomial", successes=500, prob=0.75))
    expected = stats.entropy(stats.nbinom(500, 0.75).pmf(np.arange(600)))
    assert evaluate(found).floats() == pytest.approx(expected)


def test_a_mean_over_one_factor_of_a_product_leaves_the_other_out():
    keys = {"carrier": "1/x_1!", "support": ["x_1 in naturals", "x_2 > 0"]}
    entropy = expfam.Family(t=["x_1", "x_2"], **keys).entropy.in_terms_of("theta")
    assert "∫" not in str(entropy)
    expected = stats.poisson.entropy(1) + stats.expon.entropy(scale=1 / 2)
    assert entropy.function()(0, -2) == pytest.approx(expected)
