import math
import tomllib
from decimal import Decimal
from pathlib import Path

import mpmath
import numpy as np
import pytest
from scipy import optimize, special, stats

from families.spelling import plain
from proofs.claims import check, evaluate
from proofs.claims.decimals import spelt
from symbolic.errors import InputError

CASES = tomllib.loads((Path(__file__).parents[2] / "cases" / "values.toml").read_text("utf-8"))
KL = "KL(p_1 || p_2)"


@pytest.mark.parametrize("case", CASES["case"], ids=lambda case: case["expr"])
def test_shared_value(case, setting):
    found = evaluate(case["expr"], setting(case["family"], at=case.get("at")))
    assert found.value == pytest.approx(case["value"], abs=1e-8)


@pytest.mark.parametrize(
    ("text", "family", "at", "value"),
    [
        ("H(p)", "gamma", {"alpha": 2, "beta": 3}, stats.gamma(2, scale=1 / 3).entropy()),
        ("H(p)", "gamma", {"shape": 2, "scale": 3}, stats.gamma(2, scale=3).entropy()),
        ("H(p)", "gamma", {"theta": (1, -3)}, stats.gamma(2, scale=1 / 3).entropy()),
        ("H(p)", "poisson", {"eta": 3}, stats.poisson(3).entropy()),
        ("H(p)", "binomial", {"n": 10, "prob": 0.3}, stats.binom(10, 0.3).entropy()),
        ("H(p)", "bernoulli", {"logit": "log(3)"}, stats.bernoulli(0.75).entropy()),
        ("H(p)", "softmax", {"eta": (1 / 3, 1 / 3, 1 / 3)}, math.log(3)),
        ("H(p)", "categorical", {"theta": (0, 0, 0)}, math.log(4)),
        ("H(p)", "continuous_bernoulli", {"theta": 0}, 0),
        ("F*(0.5)", "continuous_bernoulli", {}, 0),
        ("F((2, 1, 0))", "softmax", {}, special.logsumexp([2, 1, 0])),
        ("F(theta)", "softmax(K=2)", {"theta_1": 1, "theta_2": 0}, math.log(1 + math.e)),
        ("p(0)", "exponential", {"rate": 2}, 2),
        ("I(0)", "bernoulli", {}, 1 / 4),
        ("p(2)", "poisson", {"rate": 3}, stats.poisson(3).pmf(2)),
        ("KL(p || q)", "bernoulli", {"p": 0.2, "q": 0.6}, stats.entropy([0.2, 0.8], [0.6, 0.4])),
        (KL, "normal", {"mu_1": 0, "mu_2": 1, "sigma": 2}, 1 / 8),
        (
            KL,
            "binomial",
            {"n_1": 3, "n_2": 5, "prob": 0.5},
            stats.entropy(*(stats.binom(n, 0.5).pmf(range(6)) for n in (3, 5))),
        ),
        ("H(normal(mean=m, sd=1))", "", {}, stats.norm().entropy()),
        (
            "H(multivariate_normal(mean=m, cov=S))",
            "",
            {"m": (0, 1), "S": np.array([[2.0, 1], [1, 2]])},
            stats.multivariate_normal([0, 1], [[2, 1], [1, 2]]).entropy(),
        ),
        (KL, "bernoulli", {"theta_1": 1000, "theta_2": -1000}, 1000),
        ("H(p_1, p_2)", "softmax", {"eta_1": (0, 1, 0), "theta_2": (1000, -1000, 0)}, 2000),
        ("F*(0)", "bernoulli", {}, 0),
        (KL, "bernoulli", {"eta_1": 0, "eta_2": 0.5}, math.log(2)),
        (KL, "bernoulli", {"eta_1": 0.5, "eta_2": 0}, math.inf),
        ("H(categorical(probs=(0.5, 0.5, 0)))", "", {}, math.log(2)),
        ("KL(normal(mean=m, sd=s) || exponential(rate=1))", "", {}, math.inf),
        ("KL(pareto(minimum=1, shape=a) || exponential(rate=1))", "", {"a": 0.5}, math.inf),
    ],
)
def test_value(text, family, at, value, setting):
    assert evaluate(text, setting(family, at=at)).value == pytest.approx(value, rel=1e-9, abs=1e-12)


def test_any_precision(setting):
    found = evaluate("B_F(3 : 2)", setting("convex(exp(x))"), digits=200)
    with mpmath.workdps(220):
        assert found.decimals == Decimal(mpmath.nstr(mpmath.e**3 - 2 * mpmath.e**2, 200))
    assert found.certified


def test_bits(setting):
    assert evaluate("H(p)", setting("bernoulli", at={"eta": 0.5}, units="bits")).value == 1


def test_an_implicit_conjugate_is_the_supremum(setting):
    def loss(logs):
        shape, rate = np.exp(logs)
        return special.gammaln(shape) - shape * np.log(rate) + 2 * rate

    best = optimize.minimize(loss, [0, 0], tol=1e-12)
    assert evaluate("F*((0, 2))", setting("gamma")).value == pytest.approx(-best.fun)


def test_a_thousand_logits(setting):
    first, second = np.random.default_rng(0).normal(0, 3, (2, 1000))
    p, q = special.softmax(first), special.softmax(second)
    own = setting("softmax", at={"theta_1": first, "theta_2": second})
    assert evaluate(KL, own).value == pytest.approx(stats.entropy(p, q))
    assert evaluate(f"grad({KL}, theta_2)", own).value == pytest.approx(q - p)
    one_hot = setting("softmax", at={"eta_1": np.eye(1000)[7], "theta_2": second})
    assert evaluate("H(p_1, p_2)", one_hot).value == pytest.approx(-np.log(q[7]))


def test_the_working_goes_from_the_formula_to_the_exact_value(setting):
    found = evaluate("B_F(70 : 65)", setting("convex(x^2)"))
    assert list(map(plain, found.working)) == ["B_F(70 : 65)", "(θ₁ − θ₂)²", "(70 − 65)²", "25"]


@pytest.mark.parametrize(
    ("text", "family"),
    [("H(gamma(shape=k, scale=s))", ""), (KL, "normal"), ("F*(eta)", "gamma"), ("H(p)", "generic")],
)
def test_a_closed_form_reads_back(text, family, setting):
    found = evaluate(text, setting(family))
    assert found.value is None
    assert check(f"{text} = {plain(found.form)}", setting(family)).verdict == "proved"


def test_a_closed_form_says_where_it_holds(setting):
    found = evaluate("KL(pareto(minimum=m, shape=a) || exponential(rate=1))", setting())
    assert list(map(plain, found.conditions)) == ["a > 1"]


def test_a_one_hot_target_in_symbols(setting):
    found = evaluate("H(p_1, p_2)", setting("softmax", at={"eta_1": (1, 0, 0)}))
    assert plain(found.form) == "−log η₂[1]"


@pytest.mark.parametrize(
    ("text", "family", "at", "cause"),
    [
        ("F*(-1.386)", "bernoulli", {}, r"F\* takes η with 0 < η < 1.*looks like θ"),
        ("F*(theta_1)", "bernoulli", {"theta_1": 0.4}, "is given θ₁: write η₁"),
        ("F(1)", "exponential", {}, "outside the domain of F"),
        (KL, "bernoulli", {"eta_1": 1.5, "eta_2": 0.1}, "η₁ = 3/2 is outside the domain"),
        ("H(normal(mean=0, sd=-1))", "", {}, "σ > 0"),
        ("H(p)", "softmax", {"eta": (0.3, 0.3, 0.3)}, "outside the domain"),
        ("F(theta)", "softmax(K=3)", {"theta": (1, 2)}, "length 3"),
        ("F(theta)", "bernoulli", {"theta": (1, 2)}, "is a number"),
        ("F(theta)", "bernoulli", {"theta": math.nan}, "finite number"),
        ("log(x)", "", {"x": -1}, "undefined at x = −1: it needs x > 0"),
        ("eta*log(y)", "bernoulli", {"eta": 0, "y": -1}, "needs y > 0"),
        ("sqrt(-eta)", "bernoulli", {"eta": 0}, "needs −η ≥ 0"),
        ("a + b", "", {"a": "b", "b": "a + 1"}, "circle"),
        ("1 = 1", "", {}, "use `check`"),
    ],
)
def test_bad_input(text, family, at, cause, setting):
    with pytest.raises(InputError, match=cause):
        evaluate(text, setting(family, at=at))


def test_decimals_are_shown_as_they_were_typed(setting):
    found = evaluate("B_F*(0.20 : eta_2) + ½", setting("bernoulli", at={"eta_2": 0.6}))
    assert plain(spelt(found.reading, found.spellings)) == "B_F*(0.20 : η₂) + 1/2"
    assert "0.20/0.6" in plain(spelt(found.working[2], found.spellings))
