"""Sums and integrals as a user writes them, against mpmath."""

from fractions import Fraction

import mpmath as mp
import pytest
from mpmath import cos, exp, factorial, inf, log, sqrt

from symbolic.errors import Unsupported
from symbolic.integration.exponentials import log_integral
from symbolic.integration.regions import Region
from symbolic.integration.weighted import integrate
from symbolic.kernel import context
from symbolic.numeric.value import evaluate
from symbolic.reading import Scope, read, read_conditions
from symbolic.terms import INFINITY, ONE, ZERO, Num, Sym, op
from symbolic.trees import has_head

DOMAIN = read_conditions("a > 2, 0 < b < 1, n in positive_integers", Scope())
a, b, m, n = 2.5, 0.75, -0.5, 4
POINT = {Sym(name): Fraction(value) for name, value in {"a": a, "b": b, "m": m, "n": n}.items()}
ENDS = {
    "-oo": -inf,
    "oo": inf,
    "0": 0,
    "1": 1,
    "-1": -1,
    "2": 2,
    "b": b,
    "a": a,
    "n": n,
    "2*pi": 2 * mp.pi,
}

INTEGRALS = [
    ("x^3*exp(-a*x^2 + m*x)", "-oo", "oo", lambda x: x**3 * exp(-a * x**2 + m * x)),
    (
        "x^(a - 1)*(log(x))^2*exp(-b*x)",
        "0",
        "oo",
        lambda x: x ** (a - 1) * log(x) ** 2 * exp(-b * x),
    ),
    ("x*exp(-b*x^a)", "0", "oo", lambda x: x * exp(-b * x**a)),
    ("x^(-a)*exp(-b/x)", "0", "oo", lambda x: x**-a * exp(-b / x)),
    ("x^m*exp(-a*x - b/x)", "0", "oo", lambda x: x**m * exp(-a * x - b / x)),
    ("x*exp(-a*(log(x))^2)", "0", "oo", lambda x: x * exp(-a * log(x) ** 2)),
    (
        "exp(-a*(log(exp(x) - 1))^2)/(1 - exp(-x))",
        "0",
        "oo",
        lambda x: exp(-a * log(mp.expm1(x)) ** 2) / -mp.expm1(-x),
    ),
    (
        "exp(-a*(log(x/(1 - x)))^2)/(x*(1 - x))",
        "0",
        "1",
        lambda x: exp(-a * log(x / (1 - x)) ** 2) / (x * (1 - x)),
    ),
    ("x/(b + x)^(a + 1)", "0", "oo", lambda x: x / (b + x) ** (a + 1)),
    ("(1 + x^2)^(-a)", "-oo", "oo", lambda x: (1 + x**2) ** -a),
    ("1/(b^2 + x^2)", "-oo", "oo", lambda x: 1 / (b**2 + x**2)),
    ("exp(-b*x^4)", "-oo", "oo", lambda x: exp(-b * x**4)),
    (
        "x*exp(a*x)/(1 + exp(x))^(a + 2)",
        "-oo",
        "oo",
        lambda x: x * exp(a * x) / (1 + exp(x)) ** (a + 2),
    ),
    ("1/cosh(b*x)", "-oo", "oo", lambda x: 1 / mp.cosh(b * x)),
    ("abs(x - m)*exp(-x^2)", "-oo", "oo", lambda x: abs(x - m) * exp(-(x**2))),
    ("abs(x - m)*exp(-a*abs(x))", "-oo", "oo", lambda x: abs(x - m) * exp(-a * abs(x))),
    ("x^2*exp(b*x)", "-oo", "1", lambda x: x**2 * exp(b * x)),
    ("log(x)/x^a", "b", "oo", lambda x: log(x) / x**a),
    ("x^b*(1 - x^a)^b", "0", "1", lambda x: x**b * (1 - x**a) ** b),
    ("(-log(x))^a*x", "0", "1", lambda x: (-log(x)) ** a * x),
    ("sqrt(1 - x^2)", "-1", "1", lambda x: sqrt(1 - x**2)),
    ("x^2 - m*x", "-1", "a", lambda x: x**2 - m * x),
    ("x*exp(-a*x)", "b", "2", lambda x: x * exp(-a * x)),
    ("x*exp(-x^2)", "0", "a", lambda x: x * exp(-(x**2))),
    ("1/x", "b", "a", lambda x: 1 / x),
    ("x^(-a)*log(x)", "1", "a", lambda x: x**-a * log(x)),
    ("cos(x)*exp(a*cos(x))", "0", "2*pi", lambda x: cos(x) * exp(a * cos(x))),
]
SUMS = [
    ("x^2*b^x", "0", "oo", lambda x: x**2 * b**x),
    ("b^x", "n", "oo", lambda x: b**x),
    ("x^3*a^x/x!", "0", "oo", lambda x: x**3 * a**x / factorial(x)),
    ("a^x/x!", "2", "oo", lambda x: a**x / factorial(x)),
    ("a^x/x!", "1", "oo", lambda x: a**x / factorial(x)),
    ("a^x/((x + 1)*x!)", "0", "oo", lambda x: a**x / factorial(x + 1)),
    ("b^x/x", "1", "oo", lambda x: b**x / x),
    ("log(x)/x^(3*a)", "1", "oo", lambda x: log(x) / x ** (3 * a)),
    ("Gamma(x + a)/x!*b^x", "0", "oo", lambda x: mp.gamma(x + a) / factorial(x) * b**x),
    ("choose(x + 2, 2)*b^x", "0", "oo", lambda x: mp.binomial(x + 2, 2) * b**x),
    ("a^x/(x!)^2", "0", "oo", lambda x: a**x / factorial(x) ** 2),
    ("x*choose(n, x)*a^x", "0", "n", lambda x: x * mp.binomial(n, x) * a**x),
    ("a^x", "1", "n", lambda x: a**x),
    ("b^abs(x)", "-oo", "oo", lambda x: b ** abs(x)),
]


def total(text):
    written = read(text, Scope())
    body, x, low, high = written.args
    region = Region(x, "range" if written.head == "sum" else "interval", low, high)
    return integrate(body, ZERO, (region,), context(DOMAIN))


def closed_value(text):
    found = total(text)
    assert not found.conditions and not has_head(found.value, "sum", "integral")
    return evaluate(found.value, POINT).floats()


@pytest.mark.parametrize(
    ("body", "low", "high", "function"), INTEGRALS, ids=[row[0] for row in INTEGRALS]
)
def test_integrals(body, low, high, function):
    ends = [ENDS[low], *(cut for cut in (m, 0, 1) if ENDS[low] < cut < ENDS[high]), ENDS[high]]
    expected = float(mp.quad(function, ends))
    assert closed_value(f"integral({body}, x, {low}, {high})") == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(("body", "low", "high", "function"), SUMS, ids=[row[0] for row in SUMS])
def test_sums(body, low, high, function):
    counts = range(int(max(ENDS[low], -300)), int(min(ENDS[high], 300)) + 1)
    expected = float(sum(function(mp.mpf(x)) for x in counts))
    assert closed_value(f"sum({body}, x, {low}, {high})") == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    "text",
    [
        "integral(1/x, x, -1, 1)",
        "integral(x, x, -oo, oo)",
        "integral(x/(1 + x^2), x, -oo, oo)",
        "integral((exp(-x) - exp(-2*x))/x, x, 0, oo)",
        "sum(1/x - 1/(x + 1), x, 1, oo)",
    ],
)
def test_divergent_parts_that_may_cancel_give_no_answer(text):
    with pytest.raises(Unsupported):
        total(text)


@pytest.mark.parametrize(
    "text", ["integral(1/x, x, 0, 1)", "integral(1/x^2, x, -1, 1)", "sum(a^x, x, 0, oo)"]
)
def test_infinite_totals(text):
    assert total(text).value is INFINITY


def test_a_condition_that_the_domain_leaves_open_is_returned():
    found = total("integral(exp(-m*x), x, 0, oo)")
    assert found.sharp and found.conditions == read_conditions("m > 0", Scope())


def test_independent_variables_are_summed_one_by_one():
    xs, thetas = ([Sym(f"{name}_{k}") for k in range(30)] for name in ("x", "theta"))
    regions = tuple(Region(x, "points", points=(ZERO, ONE)) for x in xs)
    found = log_integral(op("dot", op("list", *thetas), op("list", *xs)), regions, context())
    assert context().equal(found.value, sum(op("log", 1 + op("exp", t)) for t in thetas))


def test_a_few_terms_are_written_out_where_the_closed_sum_has_a_hole():
    x, theta = Sym("x"), Sym("theta")
    found = log_integral(theta * x, (Region(x, "range", ONE, Num(6)),), context())
    assert evaluate(found.value, {theta: 0}).floats() == pytest.approx(float(log(6)))


@pytest.mark.parametrize(
    ("body", "low", "summand"),
    [
        ("z^x", 2, lambda x: (-0.5) ** x),
        ("x*z^(x - 1)", 1, lambda x: x * (-0.5) ** (x - 1)),
        ("(-1)^x*z^(2*x)*b^x", 0, lambda x: (-0.25 * b) ** x),
        ("z^x/(x + 1)", 0, lambda x: (-0.5) ** x / (x + 1)),
        ("m^x/x!", 2, lambda x: m**x / factorial(x)),
    ],
)
def test_a_power_series_takes_a_base_of_either_sign(body, low, summand):
    kernel = context((*DOMAIN, *read_conditions("-1 < z < 1", Scope())))
    found = integrate(read(body, Scope()), ZERO, (Region(Sym("x"), "range", Num(low)),), kernel)
    value = evaluate(found.value, POINT | {Sym("z"): Fraction(-1, 2)}).floats()
    assert not found.conditions
    assert value == pytest.approx(float(mp.fsum(map(summand, range(low, 90)))))


@pytest.mark.parametrize("body", ["(-1)^x", "(-a)^x", "m^x", "m^x/x!^2", "(-b)^(x^2)"])
def test_a_power_series_is_not_continued_past_its_radius_or_through_a_root(body):
    with pytest.raises(Unsupported):
        integrate(read(body, Scope()), ZERO, (Region(Sym("x"), "range", ZERO),), context(DOMAIN))


def test_several_turns_have_the_total_of_one():
    exponent, x = read("a*cos(2*x) + m*sin(2*x)", Scope()), Sym("x")
    found = log_integral(exponent, (Region(x, "interval", ZERO, read("2*pi", Scope())),), context())
    total = mp.quad(lambda x: exp(a * cos(2 * x) + m * mp.sin(2 * x)), [0, 2, 4, 2 * mp.pi])
    assert evaluate(found.value, POINT).floats() == pytest.approx(float(log(total)))
    assert log_integral(exponent, (Region(x, "interval", ZERO, Num(3)),), context()) is None
