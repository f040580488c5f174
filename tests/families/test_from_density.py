import re

import pytest

from families.declaration import declare
from families.model import blocks
from symbolic.errors import InputError
from symbolic.reading import Scope, read, read_conditions
from symbolic.terms import exp, op

NORMAL = "exp(-(x - m)^2/(2*s^2))/sqrt(2*pi*s^2)"
BINOMIAL = "choose(n, x)*p^x*(1 - p)^(n - x)"
WEIBULL = "k/l*(x/l)^(k - 1)*exp(-(x/l)^k)"
LAPLACE = "exp(-abs(x - m)/b)/(2*b)"
MATRIX = "in reals^(d*d), {} positive definite"


def family(density, support, fixed="", ranges=(), **keys):
    parameters = {name: {"fixed": True} for name in fixed}
    parameters |= {text.split()[0]: {"range": text} for text in ranges}
    return declare({"density": density, "support": support, "parameters": parameters, **keys})


@pytest.mark.parametrize(
    ("density", "support", "fixed", "t", "h", "natural", "ranges"),
    [
        ("lambda^x*exp(-lambda)/x!", "x in naturals", "", "x", "1/x!", "log(lambda)", "lambda > 0"),
        ("p^x*(1 - p)^(1 - x)", "x in {0, 1}", "", "x", "1", "log(p/(1 - p))", "0 < p < 1"),
        ("p*x + (1 - p)*(1 - x)", "x in {0, 1}", "", "x", "1", "log(p/(1 - p))", "0 < p < 1"),
        (
            BINOMIAL,
            "x in naturals, x <= n",
            "n",
            "x",
            "choose(n, x)",
            "log(p/(1 - p))",
            "0 < p < 1",
        ),
        ("p*(1 - p)^(x - 1)", "x in positive_integers", "", "x", "1", "log(1 - p)", "0 < p < 1"),
        ("x^(-s)/zeta(s)", "x in positive_integers", "", "log(x)", "1", "-s", "s > 1"),
        ("r*exp(-r*x)", "x >= 0", "", "x", "1", "-r", "r > 0"),
        ("r*exp(-r*x)/(1 - exp(-r))", "0 < x < 1", "", "x", "1", "-r", "r > 0"),
        ("(theta + 1)*x^theta", "0 < x < 1", "", "log(x)", "1", None, None),
        (NORMAL, "x in reals", "", "(x, x^2)", "1", "(m/s^2, -1/(2*s^2))", "s > 0"),
        (NORMAL, "x in reals", "m", "(x - m)^2", "1", "-1/(2*s^2)", "s > 0"),
        (NORMAL, "x in reals", "s", "x", "exp(-x^2/(2*s^2))", "m/s^2", "s > 0"),
        (LAPLACE, "x in reals", "m", "abs(x - m)", "1", "-1/b", "b > 0"),
        (WEIBULL, "x > 0", "k", "x^k", "x^(k - 1)", "-1/l^k", "l > 0"),
        (
            "b^a*x^(a - 1)*exp(-b*x)/Gamma(a)",
            "x > 0",
            "",
            "(log(x), x)",
            "1",
            "(a - 1, -b)",
            "a, b > 0",
        ),
        (
            "x^(a - 1)*(1 + x)^(-a - b)/Beta(a, b)",
            "x > 0",
            "",
            "(log(x), log(1 + x))",
            "1",
            "(a - 1, -a - b)",
            "a, b > 0",
        ),
        (
            "sqrt(l/(2*pi*x^3))*exp(-l*(x - m)^2/(2*m^2*x))",
            "x > 0",
            "",
            "(x, 1/x)",
            "x^(-3/2)",
            "(-l/(2*m^2), -l/2)",
            "l, m > 0",
        ),
        (
            "exp(-(logit(x) - m)^2/2)/(x*(1 - x)*sqrt(2*pi))",
            "0 < x < 1",
            "",
            "logit(x)",
            "exp(-(logit(x))^2/2)/(x*(1 - x))",
            "m",
            "",
        ),
        (
            "exp(k*cos(x - m))/(2*pi*besseli(0, k))",
            "0 < x < 2*pi",
            "",
            "(cos(x), sin(x))",
            "1",
            "(k*cos(m), k*sin(m))",
            "",
        ),
        ("a^2/(1 + a)*(1 + x)*exp(-a*x)", "x > 0", "", "x", "1 + x", "-a", "a > 0"),
        (
            "a*(a + b)*exp(-a*x_2 - b*x_1)",
            "0 < x_1 < x_2",
            "",
            "(x_1, x_2)",
            "1",
            "(-b, -a)",
            "a > 0, a + b > 0",
        ),
    ],
)
def test_the_parts_of_a_density(density, support, fixed, t, h, natural, ranges):
    model = family(density, support, fixed)
    scope = Scope.of(*blocks(model.sample), *model.ordinary.symbols, *model.constants)
    kernel = model.kernel(*model.ordinary.domain)
    within = kernel.assuming(*model.support)
    assert model.assumptions == ()
    assert within.equal(model.statistic, read(t, scope))
    assert within.equal(model.carrier, read(h, scope))
    if natural:
        assert kernel.equal(model.ordinary.theta, read(natural, scope))
        expected = read_conditions(ranges, scope) if ranges else ()
        assert all(map(kernel.holds, expected))
        assert all(map(model.kernel(*expected).holds, model.ordinary.domain))
    if "x >= 0" not in support:
        assert within.equal(
            exp(model.at(model.log_density, model.ordinary.theta)), read(density, scope)
        )


@pytest.mark.parametrize(
    ("density", "support", "ranges", "t", "natural"),
    [
        (
            "exp(-dot(x - m, inv(S)*(x - m))/2)/sqrt((2*pi)^d*det(S))",
            "x in reals^d",
            ["m in reals^d", "S " + MATRIX.format("S")],
            ["x", "outer(x, x)"],
            ["inv(S)*m", "-inv(S)/2"],
        ),
        (
            "det(x)^((n - d - 1)/2)*exp(-tr(inv(V)*x)/2)"
            "/(2^(n*d/2)*det(V)^(n/2)*multigamma(d, n/2))",
            "x " + MATRIX.format("x"),
            ["V " + MATRIX.format("V")],
            ["log(det(x))", "x"],
            ["(n - d - 1)/2", "-inv(V)/2"],
        ),
        (
            "Gamma(sum(a))*product(x[i]^(a[i] - 1)/Gamma(a[i]), i, 1, K)",
            "x in reals^K, x > 0, sum(x) = 1",
            ["a in reals^K"],
            ["log(x)"],
            ["a - 1"],
        ),
        (
            "product(r[i]*exp(-r[i]*x[i]), i, 1, K)",
            "x in reals^K, x > 0",
            ["r in reals^K"],
            ["x"],
            ["-r"],
        ),
    ],
)
def test_densities_of_symbolic_size(density, support, ranges, t, natural):
    model = family(density, support, ranges=ranges)
    scope = Scope.of(model.sample, *model.ordinary.symbols, *model.constants)
    within = model.kernel(*model.ordinary.domain, *model.support)
    for found, texts in ((model.statistic, t), (model.ordinary.theta, natural)):
        expected = [read(text, scope) for text in texts]
        assert within.equal(found, op("list", *expected) if expected[1:] else expected[0])
    assert model.assumptions == ()


def test_beyond_the_table_the_normalizer_comes_from_the_density():
    model = family("exp(-m*x)*(m*x)^(x - 1)/x!", "x in positive_integers", domain="0 < m < 1")
    scope = Scope.of(model.theta)
    assert model.domain == read_conditions("theta < -1", scope)
    assert model.kernel(*model.domain).equal(
        model.log_normalizer, read("log(-lambertw(-exp(theta)))", scope)
    )
    assert [phrase.key for phrase in model.assumptions] == ["normalization.assumed"]


@pytest.mark.parametrize(
    ("density", "support", "message"),
    [
        (
            "1/(pi*(1 + (x - m)^2))",
            "x in reals",
            "doesn't split into a function of the sample times one of m",
        ),
        ("1/b", "0 < x < b", "its support moves with b"),
        (BINOMIAL, "x in naturals, x <= n", "with n held fixed"),
        (LAPLACE, "x in reals", "with m held fixed"),
        (WEIBULL, "x > 0", "with k held fixed"),
        (NORMAL.replace("s^2", "m^2"), "x in reals", "curved"),
        ("exp(-x)", "x > 0", "no parameter"),
        ("exp(-r*x)", "x > 0", "not 1. Multiply it by r"),
        ("r*exp(-r*x)", "x in reals", "infinite"),
        ("x/s^2*exp(-x^2/(2*s^2))", "x in reals", "negative"),
    ],
)
def test_refusals(density, support, message):
    with pytest.raises(InputError, match=re.escape(message)):
        family(density, support)


def test_a_factor_that_would_make_the_density_negative_is_taken_to_be_positive():
    model = family("b*exp(b + x - b*exp(x))", "x > 0")
    assert model.ordinary.domain == read_conditions("b > 0")
    expected = read("theta - log(-theta)", Scope.of(model.theta))
    assert model.kernel(*model.domain).equal(model.log_normalizer, expected)
