"""Families whose F is the logarithm of a series or an integral that has no closed form."""

import mpmath
import pytest

import expfam

CMP = "log(sum(exp(theta_1*k + theta_2*log(k!)), k, 0, oo))"
COUNTS = {"t": ["x", "log(x!)"], "support": "x in naturals", "domain": "theta_2 < 0"}
FIRST, SECOND = (0.75, -1.25), (0.25, -0.5)


def over_counts(function):
    return mpmath.fsum(map(function, range(200)))


def count_statistic(x):
    return x, mpmath.loggamma(x + 1)


CASES = {
    "stated": ({**COUNTS, "F": CMP}, count_statistic, over_counts),
    "found": (COUNTS, count_statistic, over_counts),
    "two-sided": (
        {"t": ["x", "x^2"], "support": "x in integers", "domain": "theta_2 < 0"},
        lambda x: (x, x * x),
        lambda function: mpmath.fsum(map(function, range(-40, 40))),
    ),
    "integral": (
        {"t": ["x^2", "x^4"], "support": "x in reals", "domain": "theta_2 < 0"},
        lambda x: (x**2, x**4),
        lambda function: mpmath.quad(function, [-5, -1, 0, 1, 5]),
    ),
}


@pytest.mark.parametrize(("keys", "t", "total"), CASES.values(), ids=CASES)
def test_the_results_are_those_of_the_density(keys, t, total):
    def density(theta):
        whole = total(lambda x: mpmath.exp(mpmath.fdot(theta, t(x))))
        return lambda x: mpmath.exp(mpmath.fdot(theta, t(x))) / whole

    p, q, family = density(FIRST), density(SECOND), expfam.Family(**keys)
    means = [float(total(lambda x, k=k: p(x) * t(x)[k])) for k in (0, 1)]
    covariance = float(total(lambda x: p(x) * t(x)[0] * t(x)[1])) - means[0] * means[1]
    kl = float(total(lambda x: p(x) * mpmath.log(p(x) / q(x))))
    assert family.eta.function()(*FIRST) == pytest.approx(means)
    assert family.fisher.function()(*FIRST)[0, 1] == pytest.approx(covariance)
    at = {"theta_1": str(FIRST), "theta_2": str(SECOND)}
    assert expfam.evaluate("KL(p_1 || p_2)", family=family, at=at).value == pytest.approx(kl)
    assert not family.conjugate.closed_form
    assert all("converges" in assumed for assumed in family.assumptions)


def test_a_density_may_hold_its_own_total():
    family = expfam.Family(
        density="lambda^x/(x!)^nu/sum(lambda^k/(k!)^nu, k, 0, oo)",
        support="x in naturals",
        domain="nu > 0",
    )
    mean = expfam.evaluate("E[x]", family=family, at={"lambda": 3, "nu": 1}).value
    assert mean == pytest.approx(3)


def test_a_bessel_function_whose_order_varies_stays_an_integral():
    family = expfam.Family(t=["log(x)", "x", "1/x"], support="x > 0")
    slope = mpmath.diff(lambda p: mpmath.log(mpmath.besselk(p, 2)), 1.5)
    assert family.eta.function()(0.5, -1, -1)[0] == pytest.approx(float(slope))


def test_convergence_is_proved_or_assumed():
    assert not expfam.Family(F="log(sum(exp(theta*k)/k!^2, k, 0, oo))").assumptions
    assert not expfam.Family(F="log(integral(exp(theta*u^2), u, -1, 1))").assumptions
    assert expfam.Family(F="log(integral(u^theta, u, 0, 1))", domain="theta > -1").assumptions
    [assumed] = expfam.Family(F="log(integral(exp(theta*u - u^4), u, -oo, oo))").assumptions
    assert "converges" in assumed


@pytest.mark.parametrize(
    "keys",
    [
        {"F": CMP},
        {**COUNTS, "domain": "theta_2 < 1"},
        {"t": "1/x", "carrier": "sin(x)", "support": "0 < x < 1", "domain": "theta in reals"},
    ],
)
def test_a_total_that_diverges_is_refused(keys):
    with pytest.raises(expfam.InputError, match="diverges at"):
        expfam.Family(**keys)
