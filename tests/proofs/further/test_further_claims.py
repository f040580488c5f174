"""The further quantities in claims and in `eval`."""

import math
import tomllib
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from families.lookup import find_model
from proofs.claims import Setting, check, evaluate
from symbolic.errors import InputError, Unsupported

CLAIMS = tomllib.loads(Path(__file__).with_name("claims.toml").read_text(encoding="utf-8"))


def setting(family=None, assume=None, **at):
    found = Setting.of(family and find_model(family))
    found = found.assuming(assume) if assume else found
    for name, value in at.items():
        found = found.at(name, value)
    return found


def value(text, family=None, **at):
    return evaluate(text, setting(family, **at)).value


@pytest.mark.parametrize(
    ("verdict", "case"),
    [pytest.param(v, case, id=case["claim"][:50]) for v in CLAIMS for case in CLAIMS[v]],
)
def test_closed_forms(verdict, case):
    assert check(case["claim"], setting(case.get("family"), case.get("assume"))).verdict == verdict


RENYI = "renyi(a, exponential(rate=1) || exponential(rate=2))"


def test_an_order_is_any_real_number():
    assert value(RENYI, a=1) == pytest.approx(
        value("KL(exponential(rate=1) || exponential(rate=2))")
    )
    assert value(RENYI, a=2) == value(RENYI, a=3) == math.inf
    assert value(RENYI, a=-2) == pytest.approx(math.log(8 / 4) / -3)
    assert value("renyi(-2, exponential(rate=2) || exponential(rate=1))") == -math.inf


@pytest.mark.parametrize("assume", ["a = 1", "a >= 1, a <= 1", "a in {1, 2}", "a integer, a > 0"])
def test_order_one_is_never_passed_by_a_formula_that_fails_there(assume):
    same = "poisson(rate=r) || poisson(rate=s)"
    claim = f"renyi(a, {same}) = (r^a*s^(1 - a) - a*r - (1 - a)*s)/(a - 1)"
    assert check(claim, setting(assume=assume), 2).verdict != "proved"


def test_between_families_the_supports_decide():
    half, whole = "exponential(rate=1)", "normal(mean=0, sd=1)"
    assert value(f"renyi(2, {whole} || {half})") == value(f"chi2({whole} || {half})") == math.inf
    assert value(f"renyi(0, {whole} || {half})") == pytest.approx(0)
    assert value(f"renyi(0, {half} || {whole})") == pytest.approx(math.log(2))
    with pytest.raises(InputError, match="discrete"):
        value(f"hellinger2(poisson(rate=1), {half})")


@pytest.mark.parametrize(
    ("first", "second", "p", "q"),
    [
        ("exponential(rate=2)", "normal(mean=1, sd=2)", stats.expon(0, 0.5), stats.norm(1, 2)),
        ("rayleigh(scale=1)", "gamma(shape=3, rate=2)", stats.rayleigh(), stats.gamma(3, 0, 0.5)),
        (
            "weibull(shape=2, scale=1)",
            "lognormal(meanlog=0, sdlog=1)",
            stats.weibull_min(2),
            stats.lognorm(1),
        ),
        (
            "laplace(location=0, scale=1)",
            "laplace(location=1, scale=2)",
            stats.laplace(),
            stats.laplace(1, 2),
        ),
    ],
)
def test_overlaps_between_families_agree_with_quadrature(first, second, p, q):
    total = integrate.quad(
        lambda x: p.pdf(x) ** 0.25 * q.pdf(x) ** 0.75, -90, 90, points=[0, 1, 9]
    )[0]
    assert value(f"renyi(1/4, {first} || {second})") == pytest.approx(math.log(total) / -0.75)


def test_chernoff_information_with_no_closed_order():
    p, q = stats.norm(0, 1), stats.norm(1, 2)
    xs = np.linspace(-25, 25, 2001)

    def log_overlap(a):
        return np.log(integrate.trapezoid(np.exp(a * p.logpdf(xs) + (1 - a) * q.logpdf(xs)), xs))

    best = optimize.minimize_scalar(log_overlap, bounds=(0, 1)).fun
    assert value("chernoff(normal(mean=0, sd=1), normal(mean=1, sd=2))") == pytest.approx(-best)


def test_a_posterior_is_prior_times_likelihood():
    data, rates = [2, 0, 3], np.array([0.5, 1.0, 2.5])
    shape, rate = value("parameters(posterior(gamma(shape=2, scale=3), poisson, n=3, sum_t=5))")
    product = stats.gamma(2, scale=3).logpdf(rates) + sum(
        stats.poisson(rates).logpmf(x) for x in data
    )
    assert np.ptp(stats.gamma(shape, scale=1 / rate).logpdf(rates) - product) < 1e-12


def test_an_estimate_with_no_closed_form():
    data = np.array([0.5, 1.25, 2.0, 4.0])
    means = f"({np.log(data).mean():.15f}, {data.mean()})"
    shape, _, scale = stats.gamma.fit(data, floc=0)
    assert value(f"parameters(mle(gamma, mean_t={means}))") == pytest.approx([shape, 1 / scale])


def test_estimates_with_a_known_parameter():
    data = np.array([0.5, 1.25, 2.0, 4.0])
    shape, _, _ = stats.gamma.fit(data, floc=0, fscale=1 / 2)
    means = f"mean_t={np.log(data).mean():.15f}"
    assert value(f"parameters(mle(gamma(rate=2), {means}))") == pytest.approx([shape, 2])
    assert value(f"parameters(mle(p, {means}))", "gamma(rate=2)") == pytest.approx(shape)
    assert value("parameters(mle(poisson(rate=1 + a^2), mean_t=4))") == pytest.approx(4)
    with pytest.raises(Unsupported, match="needs"):
        value("parameters(mle(poisson(rate=1 + a^2), mean_t=1/2))")


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("mle(normal(sd=s), n=n, sum_t=S) = normal(mean=S/n, sd=s)", "proved"),
        ("mle(gamma(shape=k), n=n, sum_t=S) = gamma(shape=k, rate=n*k/S)", "proved"),
        ("mle(normal(mean=m), mean_t=(a, b)) = normal(mean=m, variance=b - 2*a*m + m^2)", "proved"),
        ("mle(normal(mean=m), mean_t=(a, b)) = normal(mean=m, variance=b - a^2)", "refuted"),
    ],
)
def test_claims_on_estimates_with_a_known_parameter(claim, verdict):
    assert check(claim, setting()).verdict == verdict


def test_a_distance_with_no_antiderivative_is_an_integral():
    def speed(theta):
        return math.sqrt(stats.logser(math.exp(theta)).var())

    length = integrate.quad(speed, math.log(1 / 3), math.log(1 / 2))[0]
    found = value("fisher_rao(logarithmic(prob=1/2), logarithmic(prob=1/3))")
    assert found == pytest.approx(length)


@pytest.mark.parametrize(
    ("text", "error", "cause"),
    [
        ("H(posterior(beta(a=1, b=1), bernoulli, n=3))", InputError, "sum_t"),
        ("H(posterior(beta(a=1, b=1), bernoulli, n=3, sum=2))", InputError, "no keyword `sum`"),
        ("H(posterior(beta(a=1, b=1), bernoulli, n=3, sum_t=(1, 2)))", InputError, "shape"),
        ("H(posterior(beta(a=1, b=1), bernoulli, n=3, sum_t=7))", Unsupported, "needs"),
        ("H(posterior(normal(mean=0, sd=1), poisson, n=3, sum_t=2))", Unsupported, "conjugate"),
        (
            "H(posterior(dirichlet(concentration=(1, 1)), categorical, n=4, sum_t=(1, 2)))",
            InputError,
            "add up",
        ),
        ("posterior(beta(a=1, b=1), bernoulli, n=3, sum_t=2)", InputError, "parameters"),
        ("H(mle(normal(mean=0, sd=1), mean_t=(1, 3)))", Unsupported, "what to estimate"),
        ("H(mle(normal(mean=1), mean_t=3))", InputError, "shape"),
        ("H(mle(normal(mean=m, sd=1 + m^2), mean_t=(1, 3)))", Unsupported, "maximum"),
        ("H(mle(pareto(minimum=a, shape=a), mean_t=3))", Unsupported, "what to estimate"),
        ("H(mle(poisson, n=-2, sum_t=-4))", InputError, "number of observations"),
        ("cramer_rao(poisson(rate=r), r, n=-1)", InputError, "number of observations"),
        ("deviance(0, poisson(rate=2))", Unsupported, "boundary"),
        ("cumulant(0, poisson(rate=1))", InputError, "order"),
        ("christoffel(3, normal(mean=m, sd=s), m, s)", InputError, "upper index"),
        ("fisher_rao(poisson(rate=1), geometric(prob=1/2))", InputError, "one family"),
        ("fisher_rao(normal(mean=0, sd=1), normal(mean=1, sd=1))", Unsupported, "one parameter"),
    ],
)
def test_refusals_name_their_cause(text, error, cause):
    with pytest.raises(error, match=cause):
        value(text)


def test_a_degenerate_metric_is_not_passed():
    claim = "curvature(normal(mean=m^3, sd=s), m, s) = -1/2"
    assert check(claim, setting(), 2).verdict == "undecided"
    assert check(claim, setting(assume="m > 0")).verdict == "proved"


def test_data_that_cannot_be_are_not_assumed():
    counts = "posterior(dirichlet(concentration=(1, 1)), categorical, n=n, sum_t=(j, k))"
    claim = f"{counts} = dirichlet(concentration=(1 + j, 1 + k))"
    assert check(claim, setting(n=3, j=1, k=2)).verdict == "proved"
    assert check(claim, setting(n=9, j=1, k=2), 3).verdict == "undecided"


def test_order_zero_is_finite_where_every_lower_order_is_not():
    divergence = "renyi(a, exponential(rate=1) || normal(mean=0, sd=1))"
    assert check(f"{divergence} < 0", setting(assume="a < 0")).verdict == "proved"
    assert check(f"{divergence} < 0", setting(assume="a <= 0"), 3).verdict != "proved"
    assert value(divergence, a=0) == pytest.approx(math.log(2))


def test_the_bound_is_for_some_observations():
    found = check("cramer_rao(poisson(rate=r), r, n=n) = r/n", setting())
    assert found.verdict == "proved"
    assert [assumed.key for assumed in found.assumptions] == ["further.observed"]
