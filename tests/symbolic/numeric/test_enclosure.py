from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction as Q

import mpmath as mp
import numpy as np
import pytest
from flint import arb, ctx, fmpq
from scipy import special

from symbolic.functions import FUNCTIONS
from symbolic.numeric.enclosure import Undefined, Unknown, enclose, truth
from symbolic.terms import INFINITY, PI, Num, Sym, exp, log, op, sqrt

x, y, i, j, K = map(Sym, "xyijK")
v, A = Sym("v", (K,)), Sym("A", (K, K), symmetric=True)


def over_dimensions(function):
    return lambda d, a: sum(function(a - mp.mpf(k) / 2) for k in range(int(d)))


def log_multigamma(d, a):
    return d * (d - 1) / 4 * mp.log(mp.pi) + over_dimensions(mp.loggamma)(d, a)


REFERENCES = {
    "abs": abs,
    "sigmoid": lambda x: 1 / (1 + mp.exp(-x)),
    "logit": lambda x: mp.log(x / (1 - x)),
    "softplus": lambda x: mp.log1p(mp.exp(x)),
    "Gamma": mp.gamma,
    "trigamma": lambda x: mp.psi(1, x),
    "choose": mp.binomial,
    "Beta": mp.beta,
    "multigamma": lambda d, a: mp.exp(log_multigamma(d, a)),
    "logmultigamma": log_multigamma,
    "multidigamma": over_dimensions(mp.digamma),
    "multitrigamma": over_dimensions(lambda x: mp.psi(1, x)),
    "lambertw_lower": lambda x: mp.lambertw(x, -1),
    "zeta_derivative": lambda n, s: mp.zeta(s, derivative=int(n)),
}


def floats(value):
    return [floats(item) for item in value] if isinstance(value, list) else float(value)


@pytest.mark.parametrize("head", sorted(FUNCTIONS.keys() - {"logsumexp", "softmax"}))
def test_every_function_agrees_with_mpmath_or_is_outside_its_domain(head):
    reference, compared = REFERENCES.get(head) or getattr(mp, head), 0
    for last in (Q(-5, 2), Q(-1, 4), Q(1, 3), Q(7, 4), Q(13, 5)):
        arguments = (Q(3), last)[-FUNCTIONS[head].arity :]
        outcome = enclose(op(head, *arguments), bits=200)
        assert not isinstance(outcome, Unknown)
        if not isinstance(outcome, Undefined):
            with mp.workdps(60):
                expected = reference(*(mp.mpf(a.numerator) / a.denominator for a in arguments))
                assert abs(mp.mpf(outcome_digits(outcome)) / expected - 1) < 1e-45
            compared += 1
    assert compared


def outcome_digits(number):
    with ctx.workprec(200):
        return arb(number).str(55, radius=False)


def test_rationals_stay_exact():
    assert enclose(sqrt(3 * x - 1), {x: Q(1, 3)}) == 0
    assert enclose(x ** Q(-2, 3), {x: Q(8, 27)}) == fmpq(9, 4)
    assert enclose(exp(x) + log(1 + x) + op("Gamma", 5), {x: 0}) == 25
    assert enclose(Num(-1) ** (10**30 + 1)) == -1


@pytest.mark.parametrize(
    ("term", "at"),
    [
        (1 / (3 * x - 1), Q(1, 3)),
        (1 / (exp(x) - 1), 0),
        (log(x), 0),
        (sqrt(x), -PI),
        (x ** Q(1, 3), -8),
        (x**-2, 0),
        (x**PI, -1),
        (op("Gamma", x), -2),
        (op("asin", x), 2),
        (op("inverse", op("list", op("list", x, 1), op("list", 1, x))), 1),
    ],
)
def test_undefined_names_the_subterm_and_a_condition_that_fails(term, at):
    outcome = enclose(op("apply", Sym("F"), 0, x) + exp(term), {x: at})
    assert isinstance(outcome, Undefined)
    assert outcome.term is term
    assert truth(outcome.condition, {x: at}) is False


@pytest.mark.parametrize(
    "term",
    [
        1 / (log(4) - 2 * log(2)),
        sqrt(op("sin", PI)),
        log(log(1 + exp(-200))),
        Num(-2) ** (log(4) / log(2)),
        op("pow", op("apply", Sym("F"), 0, 1), 0),
        op("mul", 0, op("tan", PI / 2)),
        Num(9) ** (Num(9) ** (Num(9) ** 9)),
        exp(exp(exp(100))),
        op("sum", i, i, 1, 10**12),
        op("sum", i, i, 5, 1),
        op("list", 1, 2) + op("list", 1, 2, 3),
        x,
    ],
)
def test_doubt_is_unknown(term):
    assert isinstance(enclose(term), Unknown)


def test_a_guarded_term_is_undefined_only_by_its_conditions():
    term = op("guarded", (exp(x) - 1) / x, op("lt", x, 1))
    assert isinstance(enclose(term, {x: 0}), Unknown)
    assert isinstance(enclose(term, {x: 1}), Undefined)


def test_balls_as_arguments():
    wide = {x: arb(0, 1)}
    assert all(enclose(x**2, wide).contains(value) for value in (0, 1))
    assert enclose(2 + x**3, wide) > 0
    assert isinstance(enclose(log(x), wide), Unknown)
    assert isinstance(enclose(x**-2, wide), Unknown)
    assert isinstance(enclose(log(x - 2), wide), Undefined)


def test_matrix_algebra_agrees_with_numpy():
    a, u = np.array([[4, 1, 0], [1, 3, -1], [0, -1, 2]]), np.array([1, -2, 3])
    point = {A: a.tolist(), v: u.tolist()}
    for term, expected in [
        (op("dot", v, op("matmul", op("inverse", A), A, A, v)), u @ a @ u),
        (op("det", exp(A)), np.linalg.det(np.exp(a))),
        (op("inverse", exp(A)), np.linalg.inv(np.exp(a))),
        (op("diag", v) - op("transpose", op("outer", v, v**2)), np.diag(u) - np.outer(u**2, u)),
        (op("trace", A + op("identity", K)) * op("ones", K), [12] * 3),
        (op("dot", op("list", v, A, 2), op("list", v, A, 3)), u @ u + (a * a).sum() + 6),
        (op("each", op("index", A, i, 2) * op("delta", i, 2), i, 1, K), [0, 3, 0]),
        (op("product", op("index", v, i), i, 1, K), -6),
        (op("softmax", 400 * v), special.softmax(400 * u)),
        (op("logsumexp", v), special.logsumexp(u)),
    ]:
        np.testing.assert_allclose(floats(enclose(term, point)), expected, atol=1e-300)


def test_the_invariant_part_of_a_loop_is_computed_once(monkeypatch):
    calls = []
    monkeypatch.setattr("symbolic.numeric.enclosure.spend", lambda: calls.append(None))
    share = exp(op("index", v, i)) / op("sum", exp(op("index", v, j)), j, 1, K)
    assert enclose(op("sum", share, i, 1, K), {v: [Q(k, 99) for k in range(1000)]}).contains(1)
    assert len(calls) == 2000
    pairs = op("sum", op("sum", (i * j + 1) / i, j, 1, K), i, 1, K)
    assert enclose(pairs, {K: 1000}) == 1000 * (500500 + fmpq.harmonic(1000))
    assert len(calls) < 20_000


def test_an_inner_index_hides_an_outer_one():
    assert enclose(op("sum", i * op("sum", i, i, 1, i), i, 1, 3), {i: 100}) == 1 + 6 + 18


def test_truth():
    point = {v: [1, 2], A: [[1, 2], [2, 1]], x: log(2)}
    assert truth(op("gt", v, 0), point) is True
    assert truth(op("ne", v, 2), point) is False
    assert truth(op("posdef", A), point) is False
    assert truth(op("posdef", A + exp(1) * op("identity", K)), point) is True
    assert truth(op("posdef", op("list", op("list", 2, 1), op("list", 0, 2)))) is False
    assert truth(op("forall", op("le", op("index", v, i), i), i, 1, K), point) is True
    assert truth(op("eq", exp(x), 2), point) is None
    assert truth(op("or", op("gt", log(-x), 0), op("lt", x, INFINITY)), point) is True
    assert truth(op("gt", x, -INFINITY), point) is True
    assert truth(op("integer", x), point) is False


def test_threads_keep_their_own_precision_and_restore_it():
    before, term = ctx.prec, op("sum", log(i), i, 1, 400)
    with ThreadPoolExecutor(4) as pool:
        wanted = [64, 600] * 20
        results = pool.map(lambda bits: enclose(term, bits=bits).rel_accuracy_bits(), wanted)
        assert all(abs(got - bits) < 20 for got, bits in zip(results, wanted, strict=True))
    assert ctx.prec == before


@pytest.mark.parametrize(("n", "k"), [(3, 5), (-4, 3), (Q(-7, 3), 40), (1, Q(5, 2)), (4, -1)])
def test_a_binomial_coefficient_has_its_usual_value_beyond_its_gamma_functions(n, k):
    expected = special.binom(float(n), float(k)) if n != -4 else -4 * -5 * -6 / 6
    assert float(enclose(op("choose", n, k))) == pytest.approx(expected)


def test_a_bessel_function_of_positive_order_is_zero_at_zero():
    assert enclose(op("besseli", Q(1, 2), 0)) == 0
    assert isinstance(enclose(op("besseli", Q(-1, 2), 0)), Undefined)
