from dataclasses import replace
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy import optimize, special

from families.duality import Dual, dual, legendre, ordinary_from_theta, theta_at
from families.lookup import find_model
from families.model import blocks
from families.spelling import plain
from symbolic.inversion.radicals import has_root
from symbolic.inversion.regions import are_equivalent
from symbolic.numeric.search import witness
from symbolic.numeric.value import evaluate
from symbolic.reading import Scope, read, read_conditions
from symbolic.terms import INFINITY, ONE, ZERO, Num, op
from symbolic.trees import calls


def scope_of(model):
    return Scope.of(*model.constants).binding(
        {"eta": model.eta} | {f"eta_{b.component}": b for b in blocks(model.eta) if b.component}
    )


def constant(value):
    if isinstance(value, list):
        return op("list", *map(constant, value))
    return Num(Fraction(str(value)))


def slots(found, key):
    return [{name: plain(v) for name, v in note.slots} for note in found.notes if note.key == key]


@pytest.mark.parametrize(
    ("name", "conjugate", "domain"),
    [
        ("bernoulli", "eta*log(eta) + (1 - eta)*log(1 - eta)", "0 < eta < 1"),
        ("pareto", "-1 - eta - log(eta - log(m))", "eta > log(m)"),
        ("normal", "-log(2*pi*e*(eta_2 - eta_1^2))/2", "eta_2 > eta_1^2"),
        ("inverse_gaussian", "-log(2*pi*e*(eta_2 - 1/eta_1))/2", "eta > 0, eta_1*eta_2 > 1"),
        ("softmax", "sum(eta[i]*log(eta[i]), i, 1, K)", "eta > 0, sum(eta) = 1"),
        (
            "negative_multinomial",
            "sum(eta[i]*log(eta[i]), i, 1, K) + r*log(r) - (r + sum(eta))*log(r + sum(eta))",
            "eta > 0",
        ),
        (
            "diagonal_normal",
            "-sum(log(2*pi*e*(eta_2[i] - eta_1[i]^2)), i, 1, d)/2",
            "eta_2 > eta_1^2",
        ),
        (
            "multivariate_normal",
            "-d*log(2*pi*e)/2 - log(det(eta_2 - outer(eta_1, eta_1)))/2",
            "eta_2 - outer(eta_1, eta_1) positive definite",
        ),
        ("matrix_normal", "tr(eta^T*inv(U)*eta*inv(V))/2", ""),
    ],
)
def test_known_conjugates(name, conjugate, domain):
    model = find_model(name)
    found, scope = dual(model), scope_of(model)
    expected = read_conditions(domain, scope) if domain else ()
    assert are_equivalent(found.domain, expected, model.kernel())
    assert model.kernel(*expected).equal(found.conjugate, read(conjugate, scope))
    assert found.assumptions == ()


@pytest.mark.parametrize(
    ("name", "domain"),
    [
        ("gamma", "eta_2 > 0, eta_1 < log(eta_2)"),
        ("inverse_gamma", "eta_2 > 0, eta_1 > -log(eta_2)"),
        ("beta", "exp(eta_1) + exp(eta_2) < 1"),
        ("dirichlet", "sum(exp(eta[i]), i, 1, K) < 1"),
        ("wishart", "eta_2 positive definite, eta_1 < log(det(eta_2))"),
        ("von_mises", "eta_1^2 + eta_2^2 < 1"),
        ("von_mises_fisher", "dot(eta, eta) < 1"),
        ("continuous_bernoulli", "0 < eta < 1"),
        ("zeta", "eta > 0"),
        ("generalized_dirichlet", "exp(eta_1) + exp(eta_2) < 1"),
        ('{ t = ["log(x)", "x"], support = "x in reals^K, x > 0" }', "exp(eta_1) < eta_2"),
        ("normal_gamma", "eta_2 > 0, eta_2 > exp(eta_1), eta_4 > eta_3^2/eta_2"),
        ("normal_inverse_gamma", "eta_2 > 0, eta_2 > exp(-eta_1), eta_4 > eta_3^2/eta_2"),
    ],
)
def test_implicit_families_have_a_domain_and_no_formula(name, domain):
    model = find_model(name)
    found = dual(model)
    assert found.theta is found.conjugate is None
    assert found.notes[0].key == "duality.implicit"
    assert found.assumptions == ()
    assert are_equivalent(found.domain, read_conditions(domain, scope_of(model)), model.kernel())


@pytest.mark.parametrize(("first", "second"), [(1e-3, 50), (5, 1e-3), (1e-3, 1e-3), (5, 50)])
def test_the_two_gaps_of_the_normal_gamma_are_free_of_each_other(first, second):
    """They are log α − ψ(α) and 1/λ."""
    shape = optimize.brentq(lambda a: np.log(a) - special.digamma(a) - first, 1e-3, 1e6)
    model = find_model("normal_gamma")
    values = (Fraction(v) for v in (1, 1 / second, shape, shape / 2))
    point = dict(zip(model.ordinary.symbols, values, strict=True))
    eta = evaluate(model.at(model.gradient, model.ordinary.theta), point).floats()
    assert eta == pytest.approx([np.log(2) - first, 2, 2, 2 + second])


def test_the_hull_is_that_of_the_part_of_the_support_where_the_carrier_is_positive():
    model = find_model("gamma")
    assert (
        dual(replace(model, carrier=op("abs", model.sample - 1) - model.sample + 1)).domain is None
    )


def test_a_root_is_brought_in_as_late_as_it_can_be(convex):
    found = dual(convex("log(1 + exp(theta_1) + exp(2*theta_1) + exp(theta_2))"))
    assert not any(has_root(p.args[0]) for p in calls(found.theta, "sqrt", "pow") if has_root(p))
    assert found.assumptions == ()


def test_a_cut_domain_is_not_given_the_whole_hull():
    model = find_model("gamma")
    first, second = blocks(model.theta)
    assert dual(replace(model, domain=(op("gt", first, 0), op("lt", second, 0)))).domain is None


@pytest.mark.parametrize(
    ("name", "mean"),
    [
        ("zero_truncated_poisson", lambda u: u / (1 - mpmath.exp(-u))),
        ("logarithmic", lambda u: u / ((u - 1) * mpmath.log(1 - u))),
    ],
)
def test_both_branches_of_lambert_w(name, mean):
    model = find_model(name)
    theta = evaluate(dual(model).theta, {model.eta: 3}).floats()
    assert float(mean(mpmath.exp(theta))) == pytest.approx(3)


def test_an_implicit_theta_has_any_precision():
    first, second = evaluate(theta_at(find_model("gamma"), constant([0, 2])), digits=50).decimals()
    with mpmath.workdps(60):
        shape, rate = mpmath.mpf(str(first)) + 1, -mpmath.mpf(str(second))
        assert abs(mpmath.digamma(shape) - mpmath.log(rate)) < 1e-47
        assert abs(shape / rate - 2) < 1e-47


def test_implicit_vectors_and_matrices():
    theta = evaluate(theta_at(find_model("dirichlet(K=3)"), constant([-1, -2, -2]))).floats()
    alpha = np.array(theta) + 1
    assert special.digamma(alpha) - special.digamma(alpha.sum()) == pytest.approx([-1, -2, -2])

    mean = [[2, 1], [1, 3]]
    first, second = evaluate(theta_at(find_model("wishart(d=2)"), constant([0, mean]))).floats()
    df, scale = 2 * first + 3, np.linalg.inv(-2 * np.array(second))
    assert df * scale == pytest.approx(np.array(mean))
    expected_log = special.digamma([df / 2, (df - 1) / 2]).sum() + np.log(np.linalg.det(2 * scale))
    assert expected_log == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(
    ("name", "eta", "theta"),
    [("continuous_bernoulli", 0.5, 0), ("von_mises", [0, 0], [0, 0]), ("convex(x^4)", 0, 0)],
)
def test_theta_at_a_removable_singularity(name, eta, theta):
    assert evaluate(theta_at(find_model(name), constant(eta))).floats() == theta


@pytest.mark.parametrize(
    ("function", "directions", "domain", "conjugate"),
    [
        (
            "log(exp(theta_1) + exp(theta_2) + exp(theta_3))",
            [[1, 1, 1]],
            "eta > 0, eta_1 + eta_2 + eta_3 = 1",
            "eta_1*log(eta_1) + eta_2*log(eta_2) + eta_3*log(eta_3)",
        ),
        (
            "exp(theta_1 + 2*theta_2)",
            [[2, -1]],
            "eta_1 > 0, eta_2 = 2*eta_1",
            "eta_1*log(eta_1) - eta_1",
        ),
        ("(theta_1 - theta_2)^2 + 3*theta_1", [[1, 1]], "eta_1 + eta_2 = 3", "eta_2^2/4"),
    ],
)
def test_redundant_families(convex, function, directions, domain, conjugate):
    model = convex(function)
    found, scope = dual(model), scope_of(model)
    expected = read_conditions(domain, scope)
    assert [evaluate(direction).floats() for direction in found.flat] == directions
    assert are_equivalent(found.domain, expected, model.kernel())
    assert model.kernel(*expected).equal(found.conjugate, read(conjugate, scope))
    assert not model.kernel(*expected).undischarged(found.conjugate)
    assert model.kernel(*expected).equal(model.at(model.gradient, found.theta), model.eta)


def test_a_redundant_implicit_family_still_has_a_theta(convex):
    model = convex("loggamma(theta_1 + 2*theta_2)")
    first, second = evaluate(theta_at(model, constant([1, 2]))).floats()
    assert special.digamma(first + 2 * second) == pytest.approx(1)


def test_a_fixed_size_is_the_general_result_specialised():
    model = find_model("softmax(K=1000)")
    found = dual(model)
    assert found.conjugate.size == dual(model.general).conjugate.size
    uniform = {model.eta: [Fraction(1, 1000)] * 1000}
    assert evaluate(found.conjugate, uniform).floats() == pytest.approx(-np.log(1000))
    assert evaluate(found.flat[0]).floats() == [1] * 1000


def test_independent_parts(convex):
    model = convex(" + ".join(f"exp({k}*theta_{k})" for k in range(1, 61)))
    point = {eta: k for k, eta in enumerate(blocks(model.eta), 1)}
    assert evaluate(dual(model).conjugate, point).floats() == pytest.approx(-60)


def test_a_sum_over_entries_is_transformed_entry_by_entry(convex):
    model = convex("sum(theta[i]^4, i, 1, K)/4 + K")
    point = {model.eta: [8, -1, 0], model.eta.shape[0]: 3}
    assert evaluate(dual(model).conjugate, point).floats() == pytest.approx(3 / 4 * 17 - 3)


def test_the_boundary(convex):
    equations = [
        s["equation"] for s in slots(dual(convex("log(2*cosh(theta))")), "duality.boundary")
    ]
    assert equations == ["F*(−1) = 0", "F*(1) = 0"]
    assert slots(dual(convex("exp(theta)*3 + 1")), "duality.boundary") == [
        {"equation": "F*(0) = −1"}
    ]
    assert not slots(dual(convex("-log(-theta)")), "duality.boundary")


def test_beyond_the_image_of_a_family_that_is_not_steep(convex):
    assert slots(dual(convex("theta^2", "theta > 1")), "duality.beyond") == [
        {"equation": "F*(η) = η − 1", "condition": "η ≤ 2"}
    ]
    assert slots(dual(convex("theta_1^2 + exp(theta_2)", "theta_1 > 1")), "duality.not_steep")


def test_corners_leave_the_domain_unknown(convex):
    found = dual(convex("abs(theta) + theta^2"))
    assert found.domain is found.conjugate is None
    assert slots(found, "duality.corners")


def test_a_wrong_limit_is_not_taken_as_verified(convex, monkeypatch):
    monkeypatch.setattr(legendre, "limit", lambda _, x, end, side, k: ONE if side > 0 else INFINITY)
    assert slots(dual(convex("exp(theta) + 5")), "duality.by_limits")
    monkeypatch.setattr(
        legendre, "limit", lambda _, x, end, side, k: ZERO if side > 0 else INFINITY
    )
    assert not slots(dual(convex("exp(theta) + 5")), "duality.by_limits")


def test_a_domain_that_is_seen_to_be_too_large_is_not_assumed(convex, monkeypatch):
    monkeypatch.setattr(legendre, "bounds", lambda *_: ())
    assert dual(convex("log(1 + exp(theta_1) + exp(theta_2))")).domain is None


def test_the_generic_family_is_abstract():
    assert dual(find_model("generic")) == Dual()


@pytest.mark.parametrize(
    "name",
    ["normal", "gamma(shape=a, scale=s)", "weibull", "normal_gamma", "wishart", "dirichlet(K=3)"],
)
def test_ordinary_parameters_from_theta(name):
    model = find_model(name)
    point = witness(model.kernel(*model.ordinary.domain).domain, model.ordinary.symbols)
    for symbol, value in ordinary_from_theta(model).items():
        back = evaluate(model.at(value, model.ordinary.theta), point).floats()
        assert np.array(back) == pytest.approx(np.array(evaluate(symbol, point).floats()))


def test_probabilities_from_logits():
    model = find_model("softmax(K=3)")
    [value] = ordinary_from_theta(model).values()
    assert evaluate(value, {model.theta: [1, 2, 5]}).floats() == pytest.approx(
        special.softmax([1, 2, 5])
    )


def test_a_chart_that_misses_some_theta_has_no_inverse():
    assert ordinary_from_theta(find_model("von_mises")) is None


def test_a_function_of_the_norm(convex):
    model = convex("dot(theta, theta)^(3/2)/3 + 0*K")
    point = {model.eta: [12, 0, -4, 3], model.eta.shape[0]: 4}
    assert evaluate(dual(model).conjugate, point).floats() == pytest.approx(2 / 3 * 13**1.5)


def test_the_truncated_normal_does_not_fill_the_hull_of_its_statistic():
    """It has η₂ < 2η₁² only, the exponential distribution being its limit."""
    assert dual(find_model('{ t = ["x", "x^2"], support = "x > 0" }')).domain is None


@pytest.mark.parametrize(
    ("function", "domain", "is_cut_short"),
    [
        ("theta_1^2 + theta_2^2", "theta_1^2 + theta_2^2 < 1", True),
        ("exp(theta_1) + exp(theta_2)", "theta_1 + theta_2 < 1", True),
        ("-log(theta_1*theta_2 - theta_3^2)", "theta_1 > 0, theta_1*theta_2 > theta_3^2", False),
    ],
)
def test_a_domain_that_is_cut_short_is_not_steep(convex, function, domain, is_cut_short):
    assert bool(slots(dual(convex(function, domain)), "duality.not_steep")) == is_cut_short


def test_the_boundary_value_of_the_zero_truncated_poisson(convex):
    found = dual(convex("log(exp(exp(theta)) - 1)"))
    assert slots(found, "duality.boundary") == [{"equation": "F*(1) = 0"}]


def test_a_condition_that_two_others_add_up_to_is_dropped(convex):
    assert len(dual(convex("-log(-theta_1 - theta_2) - log(theta_1 - theta_2)")).domain) == 2


@pytest.mark.parametrize(
    ("first", "weights"), [(1, 60 * [1]), (0, 7 * [1]), (1, [1, 1, 1, 1, 2]), (1, range(1, 27))]
)
def test_categories_that_are_written_out(convex, first, weights):
    terms = (f"{w}*exp(theta_{k})" for k, w in enumerate(weights, 1))
    model = convex(f"log({first} + {' + '.join(terms)})")
    found, count = dual(model), len(weights) + first
    uniform = dict.fromkeys(blocks(model.eta), Num(Fraction(1, count)))
    expected = -np.log(count) - np.log(weights).sum() / count
    assert evaluate(found.conjugate, uniform).floats() == pytest.approx(expected)
    assert len(found.domain) == len(weights) + 1
    assert len(found.flat) == 1 - first


def test_a_bound_on_eta_has_no_needless_absolute_value(convex):
    found = dual(convex("theta_1*log(theta_1) - theta_1*log(-theta_2) - log(theta_1)"))
    assert plain(op("and", *found.domain)) == "η₂ > 0, η₁ < 1 + log η₂"
