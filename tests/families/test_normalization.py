import re
from dataclasses import replace

import pytest

from families.catalog import catalog
from families.declaration import declare
from families.lookup import catalog_model
from families.model import blocks
from families.normalization import check_normalized, log_normalizer
from symbolic.errors import InputError
from symbolic.reading import Scope, read, read_conditions
from symbolic.terms import ZERO, log


@pytest.mark.parametrize("name", catalog())
def test_the_catalog_is_proved_to_be_normalized(name):
    assert check_normalized(catalog_model(name)) == ()


@pytest.mark.parametrize("name", catalog())
def test_a_wrong_constant_is_refused_with_the_total(name):
    model = catalog_model(name)
    with pytest.raises(InputError, match=r" at .* to 0\.5, not 1"):
        check_normalized(replace(model, log_normalizer=model.log_normalizer + log(2)))


@pytest.mark.parametrize("name", catalog())
def test_the_catalog_follows_from_statistic_and_carrier_alone(name):
    m = catalog_model(name)
    found, domain = log_normalizer(replace(m, log_normalizer=ZERO, domain=()))
    assert (
        m.kernel(*m.domain).assuming(*m.kernel().undischarged(found)).equal(found, m.log_normalizer)
    )
    assert all(map(m.kernel(*m.domain).holds, domain))
    assert all(map(m.kernel(*domain).holds, m.domain))


@pytest.mark.parametrize(
    ("t", "carrier", "support", "function", "domain"),
    [
        ("x", "1", "x in {-1, 0, 1}", "log(1 + 2*cosh(theta))", ""),
        ("x^2", "1", "x in naturals, x <= 2", "log(1 + exp(theta) + exp(4*theta))", ""),
        ("x", "1/x!", "x in naturals, x >= 2", "log(exp(exp(theta)) - 1 - exp(theta))", ""),
        ("x", "1 + x", "x > 0", "log((1 - theta)/theta^2)", "theta < 0"),
        ("x", "exp(-abs(x))/2", "x in reals", "-log(1 - theta^2)", "-1 < theta < 1"),
        (
            "x",
            "exp(x)/(1 + exp(x))^2",
            "x in reals",
            "log(Gamma(1 + theta)*Gamma(1 - theta))",
            "-1 < theta < 1",
        ),
        ("x^4", "1", "x in reals", "log(2*Gamma(5/4)) - log(-theta)/4", "theta < 0"),
        ("log(1 + x^2)", "1", "x in reals", "log(Beta(1/2, -theta - 1/2))", "theta < -1/2"),
        ("abs(x)", "1", "x in integers", "log((1 + exp(theta))/(1 - exp(theta)))", "theta < 0"),
        ("x_1 + x_2", "1", "0 < x_1 < x_2", "-log(2*theta^2)", "theta < 0"),
        ("sum(x)", "1/product(x[i]!, i, 1, K)", "x in naturals^K", "K*exp(theta)", ""),
    ],
)
def test_finding_the_normalizer(t, carrier, support, function, domain):
    model = declare({"t": t, "carrier": carrier, "support": support})
    scope = Scope.of(*blocks(model.theta), *model.constants)
    expected = read_conditions(domain, scope) if domain else ()
    assert model.kernel(*expected).equal(model.log_normalizer, read(function, scope))
    assert all(map(model.kernel(*expected).holds, model.domain))
    assert all(map(model.kernel(*model.domain).holds, expected))
    assert model.assumptions == ()


BOREL = {
    "t": "x",
    "carrier": "x^(x - 1)/x!",
    "support": "x in positive_integers",
    "domain": "theta < -2",
}
SECANT = {
    "t": "x",
    "carrier": "x/sinh(pi*x/2)/2",
    "support": "x in reals",
    "domain": "-1 < theta < 1",
}


@pytest.mark.parametrize(
    "keys",
    [
        BOREL | {"F": "log(-lambertw(-exp(theta)))"},
        SECANT | {"F": "-2*log(cos(theta))"},
        {
            "t": "x",
            "carrier": "1/sqrt(1 - x^2)",
            "support": "-1 < x < 1",
            "F": "log(pi*besseli(0, theta))",
        },
    ],
)
def test_a_right_family_beyond_the_table_is_assumed(keys):
    assert "normalization.assumed" in [phrase.key for phrase in declare(keys).assumptions]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (BOREL | {"F": "log(-2*lambertw(-exp(theta)))"}, "sums to 0.5, not 1"),
        (SECANT | {"F": "-2*log(cos(theta)) + log(4)"}, "integrates to 0.25, not 1"),
        (
            {
                "t": ["x", "x^2"],
                "F": "-theta_1^2/(4*theta_2) - log(-theta_2)/2",
                "support": "x in reals",
            },
            "integrates to 1.77245, not 1",
        ),
        ({"t": "x", "F": "-log(theta)", "support": "x > 0"}, "integrates to infinity"),
        ({"t": "x", "F": "theta^2", "support": "x in reals"}, "integrates to infinity"),
        (
            {"t": "x", "F": "exp(theta)", "support": "x in naturals"},
            "sums to infinity; it is finite only where θ < 0",
        ),
        ({"t": "log(x)", "F": "theta^2", "support": "x in reals"}, "t(x) is undefined at x = −"),
        ({"t": "log(x)", "F": "theta^2", "support": "x in naturals"}, "t(x) is undefined at x = 0"),
        ({"t": "x", "carrier": "1/x", "support": "x in naturals"}, "h(x) is undefined at x = 0"),
        ({"t": "x^2", "carrier": "x", "support": "x in reals"}, "h(x) is negative at x = −"),
        ({"t": "x", "support": "x in reals"}, "infinite for every θ"),
        ({"t": "x^3", "F": "theta^2", "support": "x in reals"}, "integrates to infinity"),
        ({"t": "x", "carrier": "1/(x!)^3", "support": "x in naturals"}, "no rule gives the sum"),
    ],
)
def test_refusals(keys, message):
    with pytest.raises(InputError, match=re.escape(message)):
        declare(keys)


def test_a_total_that_is_only_slightly_off_is_refused_too():
    keys = {"t": "x", "support": "x in reals", "carrier": "exp(-x^2/2)"}
    with pytest.raises(InputError, match="differs from"):
        declare(keys | {"F": "theta^2/2 + 0.9189385"})


def test_an_empty_support_is_refused():
    with pytest.raises(InputError, match="support is empty"):
        declare({"t": "x", "F": "theta^2", "support": "x > 1, x < 0"})
