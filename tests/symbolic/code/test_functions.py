"""Generated functions: stable at the extremes, right in loops, and safe from users' names."""

import inspect
import json
import math
import shutil
import subprocess

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import expfam
from symbolic.code import Function
from symbolic.code.functions import compiled, definition, javascript, javascript_library, module
from symbolic.errors import Unsupported
from symbolic.numeric.enclosure import enclose
from symbolic.numeric.value import evaluate
from symbolic.reading import Scope, read, read_conditions
from symbolic.terms import Num, Sym, op

A, B, K = Sym("a"), Sym("b"), Sym("K")
V, M = Sym("v", (K,)), Sym("M", (K, K))
SCOPE = Scope.of(A, B, V, M)


def source(function, library="numpy"):
    return module([definition(function, library)], library)


def exact(value):
    return op("list", *map(exact, value)) if isinstance(value, list) else read(repr(value), SCOPE)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("a", [-1000, -40, 0.25, 40, 1000])
@pytest.mark.parametrize(
    "formula",
    [
        "log(1 + exp(a))",
        "exp(a)/(1 + exp(a))",
        "exp(a)/(1 + exp(a))^2",
        "log((1 + exp(2*a))/(1 + 3*exp(a)))",
        "(exp(a) + 2*exp(2*a))/(1 + exp(a) + exp(2*a))",
        "exp(a*sqrt(2))/(1 + exp(a))^sqrt(2)",
        "log(abs((exp(2*a) - 1)/(3 - exp(a))))",
        "log(2*cosh(a))",
        "sinh(a)/cosh(a)",
        "log((exp(a) - 1)/a)",
        "besseli(1, a)/besseli(0, a)",
        "log(besseli(0, a))",
        "Gamma(a^2 + 2)/Gamma(a^2 + 1)",
        "log(Beta(a^2, 2))",
    ],
)
def test_nothing_overflows_or_cancels(formula, a):
    term = read(formula, SCOPE)
    expected = evaluate(term, {A: exact(a)}, 50).floats()
    function = compiled(Function("f", term, (A,), read_conditions("a^2 > 0", SCOPE)))
    assert function(float(a)) == pytest.approx(expected, rel=1e-8, abs=1e-300)


@pytest.mark.parametrize("formula", ["exp(a) - 1", "1 - exp(-a)", "log(1 + a)", "2*log(1 - a)"])
def test_tiny_arguments_keep_their_digits(formula):
    term = read(formula, SCOPE)
    expected = evaluate(term, {A: exact(1e-15)}, 50).floats()
    assert compiled(Function("f", term))(1e-15) == pytest.approx(expected, rel=1e-12, abs=0)


@pytest.mark.filterwarnings("error")
def test_softmax_at_huge_logits_and_one_hot_targets():
    family, logits, one_hot = expfam.family("softmax"), [[1000, 0, -1000], [0, 1000, 0]], np.eye(3)
    assert family.kl.in_terms_of("theta").function()(logits, logits[::-1]).tolist() == [1000, 1000]
    assert family.eta.function()(logits).tolist() == one_hot[:2].tolist()
    assert not family.fisher.in_terms_of("theta").function()(logits).any()
    assert family.entropy.function()(one_hot).tolist() == [0, 0, 0]
    assert family.kl.function()(one_hot[0], [0.5, 0.5, 0]) == pytest.approx(math.log(2))
    assert family.cross_entropy.function()(one_hot[1], [0, 0.25, 0.75]) == pytest.approx(
        math.log(4)
    )
    coin = expfam.family("bernoulli")
    assert coin.kl.function()([0, 1], 0.5) == pytest.approx([math.log(2)] * 2)
    assert coin.conjugate.function()([0, 1]).tolist() == [0, 0]


@pytest.mark.parametrize("family", ["categorical", "softmax"])
@pytest.mark.parametrize("size", [2, 3, 5])
def test_a_fixed_size_is_as_stable_as_a_symbolic_one(family, size):
    fixed, general = expfam.family(f"{family}(K={size})"), expfam.family(family)
    logits = np.array([[1000, -1000, 0, 999, 3], [-1000, 1000, 1, 0, 0], [0.5, 1, -1, 2, 0]])
    logits = logits[:, : size - (family == "categorical")]
    for name, count in {"eta": 1, "fisher": 1, "entropy": 1, "kl": 2}.items():
        own, shared = (f[name].in_terms_of("theta").function() for f in (fixed, general))
        arguments = (logits, logits[::-1])[:count]
        assert np.isfinite(own(*arguments)).all(), name
        assert own(*arguments) == pytest.approx(shared(*arguments), abs=1e-9), name


def test_large_matrices_go_through_cholesky():
    entropy, covariance = expfam.family("multivariate_normal").entropy, 1e-4 * np.eye(400)
    assert "cholesky" in entropy.code() and np.linalg.det(covariance) == 0
    expected = 200 * math.log(2 * math.pi * math.e * 1e-4)
    assert entropy.function()(np.zeros(400), covariance) == pytest.approx(expected)


@pytest.mark.parametrize(
    "formula",
    [
        "sum(v[i]*sum(exp(v[j]), j, i, K), i, 1, K)",
        "each(a*v[i + 1] - v[i], i, 1, K - 1)",
        "a*each(kronecker(i, 2) + v[i], i, 1, K)",
        "sum(i*v[i], i, 2, K)/v[K]",
        "sum(M[i, i]*v[i], i, 1, K) + product(v[i] + a, i, 1, K)",
        "a*diag(v) - v v^T/sum(v) + identity(K)",
        "v^T M^-1 v + tr(M M) + det(M) - a",
        "sum(a^n/n!, n, 0, oo)",
        "integral(exp(-a*u^2), u, 0, oo)",
    ],
)
def test_batch_axes_come_first(formula):
    term = read(formula, SCOPE)
    batch = [
        {A: 0.5, V: [1.0, 2.0, 4.0], M: [[2.0, 1.0, 0.0], [0.5, 3.0, 1.0], [0.0, -1.0, 1.0]]},
        {A: 2.0, V: [0.5, -1.0, 3.0], M: [[1.0, 0.0, 2.0], [0.0, 1.0, 1.0], [3.0, 0.0, 1.0]]},
    ] * 3
    expected = [evaluate(term, {s: exact(v) for s, v in one.items()}).floats() for one in batch[:2]]
    arguments = (np.array([one[symbol] for one in batch]) for symbol in (A, V, M))
    function = compiled(Function("f", term, (A, V, M)))
    values = function(*(a.reshape(3, 2, *a.shape[1:]) for a in arguments))
    assert values == pytest.approx(np.array([expected] * 3))


FORMULAS = st.recursive(
    st.sampled_from([A, B, Num(1), Num(-1), Num(2), Num(1) / 2, Num(-3) / 2]),
    lambda inner: st.one_of(
        st.builds(op, st.sampled_from(["add", "mul", "mul", "div"]), inner, inner),
        st.builds(op, st.sampled_from(["exp", "exp", "log", "cosh", "sinh", "sqrt"]), inner),
        st.builds(
            op, st.just("pow"), inner, st.sampled_from([Num(2), Num(-1), Num(3), Num(3) / 2])
        ),
    ),
    max_leaves=9,
)


@settings(derandomize=True, max_examples=250, deadline=None)
@given(FORMULAS)
def test_rewriting_and_printing_keep_the_value(term):
    value = enclose(term, {A: exact(0.7), B: exact(-0.4)})
    if not isinstance(value, Exception) and abs(float(value)) < 1e6:
        with np.errstate(all="ignore"):
            found = compiled(Function("f", term, (A, B)))(0.7, -0.4)
        assert found == pytest.approx(float(value), rel=1e-7, abs=1e-7)


def test_a_users_names_are_only_ever_identifiers():
    names = ["lambda", "np", "sum", "u1", "x); import os; (y", "속도", "lam"]
    symbols = tuple(map(Sym, names))
    term = op("add", *(k * op("exp", symbol) ** 2 for k, symbol in enumerate(symbols, 1)))
    function = Function("print", term, symbols, description='"""\nimport os\\')
    assert "\nimport os" not in source(function) and "os;" not in source(function)
    assert compiled(function)(*[0] * 7) == 28
    assert inspect.getsource(compiled(function)) in source(function)


def test_what_has_no_code_says_so():
    with pytest.raises(Unsupported, match="no closed form; try it in ordinary"):
        expfam.family("gamma").theta.function()
    with pytest.raises(Unsupported, match="PyTorch has no function for `lambertw`"):
        expfam.evaluate("lambertw(a)").code("torch")
    with pytest.raises(expfam.InputError, match="numpy, torch, jax"):
        expfam.evaluate("a").code("fortran")


def test_an_expression_takes_its_symbols_in_written_order():
    value = expfam.evaluate("KL(normal(mean=m, sd=s) || normal(mean=0, sd=exp(c)))")
    assert list(inspect.signature(value.function()).parameters) == ["m", "s", "c"]
    assert value.function()(1, 1, 0) == pytest.approx(0.5)


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_javascript_has_the_special_functions():
    positive = (0.01, 0.7, 1.5, 3, 25, 400)
    cases = {
        **dict.fromkeys(["loggamma(a)", "digamma(a)", "trigamma(a)", "polygamma(2, a)"], positive),
        **dict.fromkeys(["log(besseli(0, a))", "besseli(2, a)/besseli(1/2, a)"], positive),
        **dict.fromkeys(["log(besselk(3/2, a))", "lambertw(a)", "zeta(1 + a)"], positive),
        **dict.fromkeys(["zeta_derivative(1, 1 + a)", "zeta_derivative(2, 1 + a)"], positive),
        **dict.fromkeys(
            ["erf(a)", "erfc(a)", "Gamma(a)", "besseli(1, a)"], (-2.5, 0.1, 1.9, 2.1, 7)
        ),
        **dict.fromkeys(["lambertw(a)/a", "lambertw_lower(a)"], (-0.3, -0.001)),
        **dict.fromkeys(["log(1 + exp(a))", "exp(a)/(2 + exp(a))"], (-1000, 1, 1000)),
        "logmultigamma(2, a)": [1, 9],
    }
    terms = {read(formula, SCOPE): values for formula, values in cases.items()}
    calls = ",".join(
        f"{list(values)}.map({javascript(term, [A])})" for term, values in terms.items()
    )
    script = f"{javascript_library()}\nconsole.log(JSON.stringify([{calls}]))"
    printed = subprocess.run(["node"], input=script, capture_output=True, text=True, check=True)
    for (term, values), found in zip(terms.items(), json.loads(printed.stdout), strict=True):
        expected = [evaluate(term, {A: exact(a)}, 30).floats() for a in values]
        assert found == pytest.approx(expected, rel=1e-10, abs=1e-100), term


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("width", [1, 1000])
def test_a_removable_singularity_has_its_limit_at_any_scale(width):
    uniform = expfam.Family(
        t="x", F=f"log((exp({width}*theta) - 1)/theta)", support=f"0 < x < {width}"
    )
    tilts = np.array([0, 1e-12, -1e-7, 1e-3])
    mean, variance = (r.in_terms_of("theta").function() for r in (uniform.eta, uniform.fisher))
    assert mean(tilts / width) / width == pytest.approx(1 / 2 + tilts / 12, rel=1e-8)
    assert variance(tilts / width) / width**2 == pytest.approx(1 / 12 - tilts**2 / 240, rel=1e-8)


@pytest.mark.filterwarnings("error")
def test_both_members_and_two_parameters_may_be_at_a_removable_singularity():
    kl = expfam.family("continuous_bernoulli").kl.in_terms_of("ordinary").function()
    # From the uniform law, KL is F(θ) − θ/2.
    expected = [0, math.log(2 / math.log(3)) - math.log(3) / 2]
    assert kl(0.5, [0.5, 0.75]) == pytest.approx(expected, abs=1e-10)
    fisher = expfam.family("von_mises").fisher.in_terms_of("theta").function()
    assert fisher(0, 0) == pytest.approx(np.eye(2) / 2, abs=1e-9)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [2, 3, 768])
@pytest.mark.parametrize("length", [0, 1e-9, 0.004, 50, 3000])
def test_a_vector_at_its_removable_singularity_and_in_many_dimensions(size, length):
    family, theta = expfam.family("von_mises_fisher"), length * np.eye(size)[0]
    mean, fisher, entropy = (
        result.in_terms_of("theta").function()(theta)
        for result in (family.eta, family.fisher, family.entropy)
    )
    with mpmath.workdps(60):
        k, order = mpmath.mpf(length or 1e-20), size / 2 - 1
        bessel = mpmath.besseli(order, k)
        ratio = mpmath.besseli(order + 1, k) / bessel
        log_normalizer = mpmath.log((2 * mpmath.pi) ** (order + 1) * bessel / k**order)
        expected = ratio, 1 - ratio**2 - (size - 1) * ratio / k, log_normalizer - k * ratio
    assert [mean[0], fisher[0, 0], entropy] == pytest.approx([*map(float, expected)], abs=1e-9)


@pytest.mark.parametrize(
    ("family", "arguments", "law"),
    [
        ("inverse_gaussian", (0.01, 100), stats.invgauss(1e-4, scale=100)),
        ("inverse_gaussian", (100, 0.01), stats.invgauss(1e4, scale=0.01)),
        ("binomial", (1, 5), stats.binom(5, 1)),
        ("binomial", (0.5, 5000), stats.binom(5000, 0.5)),
        ("poisson", (800,), stats.poisson(800)),
        ("gamma", (1e-8, 1e8), stats.gamma(1e-8, scale=1e-8)),
        ("beta", (1e7, 0.1), stats.beta(1e7, 0.1)),
        ("dirichlet", (np.full(1000, 1e-3),), stats.dirichlet(np.full(1000, 1e-3))),
        ("wishart", (500, 1e-3 * np.eye(300)), stats.wishart(500, 1e-3 * np.eye(300))),
    ],
)
def test_entropies_agree_with_scipy_at_extreme_arguments(family, arguments, law):
    entropy = expfam.family(family).entropy.in_terms_of("ordinary").function()
    assert entropy(*arguments) == pytest.approx(law.entropy(), rel=1e-6)


def test_a_divisor_that_is_a_tiny_logarithm_keeps_its_digits():
    mean = expfam.family("logarithmic").eta.in_terms_of("theta").function()
    thetas = np.array([-100, -40, -1, -1e-3])
    assert mean(thetas) == pytest.approx(
        np.exp(thetas) / np.expm1(thetas) / np.log1p(-np.exp(thetas))
    )


def test_whole_numbers_do_not_overflow():
    assert compiled(Function("f", A**30 + A**B))(10, -2) == pytest.approx(1e30)


@pytest.mark.parametrize("width", [1e-4, 1, 1e6])
def test_a_removable_singularity_beside_a_known_parameter(width):
    """At θ = 0 the truncated exponential is uniform."""
    family = expfam.Family(t="x", support="0 < x < b", domain="b > 0")
    variances = family.fisher.function()(np.array([0, 1e-9, 1e-5]) / width, width)
    assert variances == pytest.approx(width**2 / 12, rel=1e-8)


def test_the_far_tail_of_a_truncated_normal():
    family = expfam.Family(t="x", carrier="exp(-x^2/2)", support="x > 0")
    assert family.eta.function()(-12) == pytest.approx(stats.truncnorm.mean(12, np.inf, loc=-12))
