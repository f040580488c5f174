"""Identities that the kernel must prove, and near misses that it must not."""

from fractions import Fraction

import pytest

from symbolic.errors import Unsupported
from symbolic.kernel import context, monotone
from symbolic.kernel.forms import to_term
from symbolic.kernel.normal import Normalizer
from symbolic.kernel.sign import Sign
from symbolic.numeric.search import Counterexample, counterexample
from symbolic.reading import Scope, read, read_conditions
from symbolic.terms import Num, Sym, op

K, d = Sym("K"), Sym("d")
SCOPE = Scope.of(
    *(Sym(name, (K,)) for name in ("u", "v", "w")),
    *(Sym(name, (d,)) for name in ("m", "g")),
    *(Sym(name, (d, d), symmetric=True) for name in ("A", "S")),
    Sym("M", (d, d)),
    Sym("r", (Num(3),)),
    Sym("T", (Num(2), Num(2)), symmetric=True),
)
PD = "A positive definite, S positive definite"

TRUE = [
    ("(x + y)^3", "x^3 + 3*x^2*y + 3*x*y^2 + y^3", ""),
    ("1/(x*(1 - x))", "1/x + 1/(1 - x)", "0 < x < 1"),
    ("(x + 1/x + y)^7*(x + 1/x + y)^8", "(x + 1/x + y)^15", "x > 0"),
    ("sqrt(x^2)", "abs(x)", ""),
    ("sqrt(x^2)", "-x", "x <= 0"),
    ("abs(x*y)", "abs(x)*abs(y)", ""),
    ("abs(x + abs(x))", "x + abs(x)", ""),
    ("log(a*b)", "log(-a) + log(-b)", "a < 0, b < 0"),
    ("log(a/b)", "-log(b/a)", "a/b > 0"),
    ("log(4) + log(3/2)", "log(6)", ""),
    ("log(2*cosh(x))", "x + log(1 + exp(-2*x))", ""),
    ("log(1 - exp(x))", "x + log(exp(-x) - 1)", "x < 0"),
    ("log(exp(x) - 1)", "log(exp(x/2) - 1) + log(exp(x/2) + 1)", "x > 0"),
    ("asinh(-x)", "-asinh(x)", ""),
    ("asinh(sinh(x))", "x", ""),
    ("acosh(cosh(x))", "x", "x > 0"),
    ("atanh(tanh(x))", "x", ""),
    ("sqrt(1 + 8*(exp(x) + 2*exp(2*x)))", "1 + 4*exp(x)", ""),
    ("sqrt(3 + 2*sqrt(2))", "1 + sqrt(2)", ""),
    ("sqrt(-x)^3", "-x*sqrt(-x)", "x < 0"),
    ("x^a*x^b", "x^(a + b)", "x > 0"),
    ("(x^(1/a))^(a + 1)", "x*x^(1/a)", "x > 0, a > 0"),
    ("x^((a + 1)/(a - 1))", "x*x^(2/(a - 1))", "x > 0, a > 1"),
    ("exp(1/x + 1/(1 - x))", "exp(1/x)*exp(1/(1 - x))", "0 < x < 1"),
    ("(-1)^(2*n + 1)", "-1", "n integer"),
    ("sin(x)^2 + cos(x)^2", "1", ""),
    ("cos(x - y)", "cos(x)*cos(y) + sin(x)*sin(y)", ""),
    ("1 - cos(x)", "2*sin(x/2)^2", ""),
    ("log(1 + tan(x)^2)", "-2*log(cos(x))", "-pi/2 < x < pi/2"),
    ("atan(tan(x))", "x", "-pi/2 < x < pi/2"),
    ("acos(cos(x))", "x", "0 < x < pi"),
    ("atan(x) + atan(1/x)", "pi/2", "x > 0"),
    ("log(cos(1 - 2*x))", "log(cos(1)*cos(2*x) + sin(1)*sin(2*x))", "x = 1/2"),
    ("atan(tan(x + a))", "x + a", "-pi/2 < x + a < pi/2"),
    ("tan(x + 1)*cos(x + 1)", "sin(x)*cos(1) + cos(x)*sin(1)", "-pi/2 < x + 1 < pi/2"),
    ("sqrt(cos(2*x)^2)", "2*cos(x)^2 - 1", "-pi/4 < x < pi/4"),
    ("sum(u[i], i, 1, 0)", "0", ""),
    ("cos(atan(x))", "1/sqrt(1 + x^2)", ""),
    ("loggamma(a + 2)", "log(a^2 + a) + log(Gamma(a))", "a > 0"),
    ("Gamma(a - 1)*(a - 1)", "Gamma(a)", "a > 1"),
    ("Gamma(x + 2)", "(x + 1)*Gamma(x + 1)", "x > -1"),
    ("Gamma(2*a)", "2^(2*a - 1)*Gamma(a)*Gamma(a + 1/2)/sqrt(pi)", "a > 0"),
    ("Gamma(a)*Gamma(1 - a)", "pi/sin(pi*a)", "0 < a < 1"),
    ("digamma(2*a)", "(digamma(a) + digamma(a + 1/2))/2 + log(2)", "a > 0"),
    ("digamma(3/2)", "2 - euler_gamma - log(4)", ""),
    ("trigamma(1)", "pi^2/6", ""),
    ("Gamma(5/2)", "3*sqrt(pi)/4", ""),
    ("besseli(2, x)", "besseli(0, x) - 2*besseli(1, x)/x", "x > 0"),
    ("besseli(3/2, x)/besseli(1/2, x)", "coth(x) - 1/x", "x > 0"),
    ("lambertw(x*exp(x))", "x", "x > 0"),
    ("lambertw(exp(x)*exp(exp(x)))", "exp(x)", ""),
    ("lambertw_lower(-x*exp(-x))", "-x", "x > 1"),
    ("lambertw(-x/(1 - exp(-x))*exp(-x/(1 - exp(-x))))", "x - x/(1 - exp(-x))", "x > 0"),
    ("lambertw_lower((1 - x)*log(1 - x)/x*exp((1 - x)*log(1 - x)/x))", "log(1 - x)/x", "0 < x < 1"),
    ("log(lambertw(x))", "log(x) - lambertw(x)", "x > 0"),
    ("lambertw(x)*exp(lambertw(x))", "x", "x > 0"),
    ("logmultigamma(2, a)", "log(pi)/2 + loggamma(a) + loggamma(a - 1/2)", "a > 1"),
    ("x^2", "x", "x in {0, 1}"),
    ("sum(i, i, 1, n)", "n*(n + 1)/2", "n in naturals"),
    ("sum(u[i]*v[i], i, 1, K)", "dot(v, u)", ""),
    ("sum(softmax(u)[i], i, 1, K)", "1", ""),
    ("logsumexp(u + c)", "logsumexp(u) + c", ""),
    ("sum(sigmoid(u[i]), i, 1, K)", "K - sum(sigmoid(-u[i]), i, 1, K)", ""),
    ("sum(u[i]*log(2*u[i]), i, 1, K)", "log(2) + dot(u, log(u))", "u > 0, sum(u) = 1"),
    ("log(product(u[i], i, 1, K))", "sum(log(u[j]), j, 1, K)", "u > 0"),
    ("sum(exp(u[i]), i, 1, K)", "sum(exp(u[i]), i, 1, K - 1) + exp(u[K])", ""),
    ("sum(u[i]*v[i], i, 1, K)", "sum(u[i]*v[i], i, 1, K - 1) + u[K]*v[K]", ""),
    ("dot(v, (diag(u) - outer(u, u))*v)", "sum(u[i]*v[i]^2, i, 1, K) - dot(u, v)^2", ""),
    ("sum(u[i], i, 1, K - 1)", "1 - u[K]", "sum(u) = 1"),
    ("sum(r)", "r[1] + r[2] + r[3]", ""),
    ("log(r[3])", "log(1 - r[1] - r[2])", "r > 0, sum(r) = 1"),
    ("tr(A*S*M)", "tr(M*A*S)", ""),
    ("tr(A*outer(m, g))", "m^T A g", ""),
    ("inv(A*S)", "inv(S)*inv(A)", PD),
    ("log(det(2*pi*inv(A)*S))", "d*log(2*pi) - log(det(A)) + log(det(S))", PD),
    ("tr(inv(A + S)*A) + tr(S*inv(A + S))", "d", PD),
    ("inv(inv(A) + inv(S))", "A - A*inv(A + S)*A", PD),
    ("det(A + outer(m, m))", "det(A)*(1 + m^T inv(A) m)", PD),
    ("log(det(-2*A))", "d*log(2) + log(det(-A))", "A negative definite"),
    ("log(det(diag(m^2)))", "sum(log(m[i]^2), i, 1, d)", "diag(m^2) positive definite"),
    ("log(det(c*identity(d)))", "d*log(c)", "c*identity(d) positive definite"),
    ("(1/x + x + y + 1)^16", "(1 + x^2 + x*y + x)^16/x^16", "x > 0"),
    ("1/(4*x^2 + 8*x + 4)", "1/(2*x + 2)^2", "x > 0"),
    ("1/(x^2/4 + x + 1)", "4/(x + 2)^2", "x > 0"),
    ("1/(1 - x)", "-1/(x - 1)", "x < 1"),
    ("abs(x)^2", "x^2", ""),
    ("abs(x - 1)", "1 - x", "x < 0"),
    ("sin(x + pi)", "-sin(x)", ""),
    ("sum(kronecker(i, j)^2*u[i], i, 1, K)", "u[j]", "j integer, 1 <= j <= K"),
    ("sum(sigmoid(u[i]) + 1, i, 2, K)", "2*K - 2 - sum(sigmoid(-u[i]), i, 2, K)", "K > 1"),
    ("inv(2*inv(A) + inv(S))", "S*inv(2*S + A)*A", PD),
    ("(M^T)[1, 2]", "M[2, 1]", "d > 2"),
    ("inv([[a, b], [0, 1]])[1, 2]", "-b/a", "a > 0"),
    ("det(T)", "T[1, 1]*T[2, 2] - T[2, 1]^2", ""),
    ("inv(T)[1, 1]", "T[2, 2]/det(T)", "T positive definite"),
    ("sum(x^k, k, 0, n)", "(1 - x^(n + 1))/(1 - x)", "n in naturals, x != 1"),
    ("sum(1/(k*(k + 1)), k, 1, n)", "n/(n + 1)", "n in naturals"),
    ("sum(1/k, k, 1, n)", "digamma(n + 1) + euler_gamma", "n in naturals"),
    ("product(a + k, k, 0, n - 1)", "Gamma(a + n)/Gamma(a)", "n in naturals, a > 0"),
    ("product(x, k, 1, n)", "x^n", "n in naturals"),
    ("sum(u[i + 1], i, 1, K - 1)", "sum(u) - u[1]", ""),
    ("sum(log(k)/k, k, 2, n + 1)", "sum(log(k + 1)/(k + 1), k, 1, n)", "n in naturals"),
    ("sum(a^k*log(k!)/k!, k, 2, oo)", "sum(a^k*log(k!)/k!, k, 0, oo)", "a > 0"),
    ("sum(a^k*log(k)/(k - 1)!, k, 1, oo)", "a*sum(a^k*log(k + 1)/k!, k, 0, oo)", "a > 0"),
    ("sum(1/k!, k, 1, n + 2)", "sum(1/k!, k, 1, n) + (n + 3)/(n + 2)!", "n in naturals"),
    ("(10^9)!", "10^9*(10^9 - 1)!", ""),
    ("digamma(x + 4001)", "digamma(x + 4000) + 1/(x + 4000)", "x > 0"),
    ("x^(a + 1)", "x*x^a", "x >= 0, a > 0"),
    ("x^n", "x^2*x^(n - 2)", "n integer, n > 1"),
    ("(-1)^n*(-1)^n", "1", "n integer"),
    ("sin(x + 3*pi*n)", "(-1)^n*sin(x)", "n integer"),
    ("tr(A)/d", "1", "tr(A) = d"),
    ("det([[2, 1], [1/2, 3]])", "11/2", ""),
    ("choose(x, 2)", "x*(x - 1)/2", ""),
    ("choose(3, 5) + choose(-1/2, 2)", "3/8", ""),
    ("(1/x + y)^4", "(1/x + y)^2*(y + 1/x)^2", "x > 0"),
    ("(x + 2*y)^5", "(x + 2*y)^3*(2*y + x)^2", ""),
    ("exp((x^3 + y)/(x + 1))", "exp(x^2 - x + 1)*exp((y - 1)/(x + 1))", "x > 0"),
]

FALSE = [
    ("sqrt(x^2)", "x", ""),
    ("log(a*b)", "log(a) + log(b)", "a < 0, b < 0"),
    ("(x^2 - 1)/(x - 1)", "x + 1", ""),
    ("0*log(x)", "0", ""),
    ("abs(x - 10^9)", "10^9 - x", ""),
    ("(x^2)^(1/4)", "sqrt(x)", ""),
    ("atan(tan(x))", "x", "0 < x < 3"),
    ("asin(sin(x))", "x", "0 < x < 2"),
    ("acosh(cosh(x))", "x", ""),
    ("atan(x) + atan(1/x)", "pi/2", "x != 0"),
    ("lambertw(x*exp(x))", "x", "x < 0"),
    ("Gamma(x + 1)", "x*Gamma(x)", "x > -1"),
    ("sqrt(3 - 2*sqrt(2))", "1 - sqrt(2)", ""),
    ("(-1)^n", "1", "n integer"),
    ("sum(u[i], i, 1, K)^2", "sum(u[i]^2, i, 1, K)", ""),
    ("x^(-1/2)*x", "sqrt(x)", "x >= 0"),
    ("inv(A)*A", "identity(d)", ""),
    ("sum(u[i]*v[i], i, 2, K)", "dot(u, v)", ""),
    ("sum(kronecker(i, 1)*u[i], i, 2, K)", "u[1]", ""),
    ("kronecker(i, j)", "0", "i integer, j integer"),
    ("abs(x - 1)", "x - 1", "x > 0"),
    ("abs(u[1])", "u[1]", "K > 1, u[K] > 0"),
    ("abs(x + abs(x))", "2*x", ""),
    ("sqrt((x - 10^9)^2)", "10^9 - x", ""),
    ("tanh(1000)", "1", ""),
    ("sqrt(x^2 - 2*10^6*x + 10^12)", "10^6 - x", ""),
    ("abs(log(x) + 100)", "log(x) + 100", "x > 0"),
    ("x^(-1/2)*x^(3/2)", "x", "x >= 0, x <= 1"),
    ("sum(kronecker(i, j)*i, i, 1, n)", "j", "j integer, n in naturals"),
    ("A*S", "S*A", ""),
    ("m^T M g", "g^T M m", ""),
    ("tr(A*S*M)", "tr(S*A*M)", ""),
    ("det(-A)", "det(A)", ""),
    ("inv(A + S)", "inv(A) + inv(S)", PD),
    ("abs(x)", "-x", "x^2 = x"),
    ("sum(2^k, k, 0, n)", "2^(n + 1)", "n in naturals"),
    ("sum(2^k, k, 0, n)", "3^n", "n in naturals"),
    ("(n - 1)*sum(2^k, k, 0, n)", "(n - 1)*2^(n + 1)", "n integer, n >= 1"),
    ("sum(1/k, k, 2, n + 1)", "sum(1/(k + 1), k, 0, n)", "n in naturals"),
    ("sin(x + pi*a)", "sin(x)*cos(pi*a)", ""),
    ("((-1)^n)^3", "1", "n integer"),
    ("det(A + outer(abs(m), abs(m)))", "det(A + outer(m, m))", ""),
    ("product(m*j^2, j, 1, n)", "product(2*m*j, j, 1, n)", "j = 2, n in naturals"),
]


def claim(left, right, assumed):
    domain = read_conditions(assumed, SCOPE) if assumed else ()
    return read(left, SCOPE), read(right, SCOPE), domain


@pytest.mark.parametrize("case", TRUE, ids=lambda case: case[0])
def test_a_true_identity_is_proved_and_has_no_counterexample(case, proves):
    left, right, domain = claim(*case)
    assert proves(left, right, domain)
    assert not isinstance(counterexample(left, right, domain, tries=4), Counterexample)


@pytest.mark.parametrize("case", FALSE, ids=lambda case: case[0])
def test_a_near_miss_is_not_proved_and_has_a_counterexample(case, proves):
    assert not proves(*claim(*case))
    assert isinstance(counterexample(*claim(*case)), Counterexample)


def test_an_entry_must_exist_and_a_range_must_not_run_backwards(proves):
    assert not proves(*claim("u[3] - u[3]", "0", ""))
    assert not proves(*claim("sum(1, i, 1, n)", "n", "n integer"))


def test_an_assumption_says_nothing_of_a_bound_variable_of_the_same_name():
    left, right, domain = claim("integral(m*x^2, x, 0, 1)", "integral(2*m*x, x, 0, 1)", "x = 2")
    assert not context(domain).equal(left, right)


@pytest.mark.parametrize("letter", "ijkn")
def test_a_size_may_have_the_name_of_an_index(letter):
    size = Sym(letter)
    scope = Scope.of(Sym("u", (size,)), Sym("P", (size, size), symmetric=True))
    assert context().equal(read("u^T P*P*P u", scope), read("tr(P*outer(P*u, P*u))", scope))


def test_only_derivatives_by_a_vector_commute():
    def is_symmetric(order, at):
        return context().equal(call := op("apply", Sym("F"), order, at), op("transpose", call))

    assert is_symmetric(2, SCOPE.lookup("m"))
    assert not is_symmetric(1, SCOPE.lookup("M"))


def test_a_fact_on_some_entries_says_nothing_of_the_others():
    u, i = SCOPE.lookup("u"), Sym("i")
    later = op("forall", op("gt", op("index", u, i), 0), i, 2, K)
    assert context((later, op("ge", K, 2))).sign(op("index", u, 2)) == 1
    assert context((later, op("ge", K, 2))).sign(op("index", u, 1)) is None


def test_the_branch_point_of_w_is_reached():
    assert not context().holds(op("gt", read("x*exp(x)", SCOPE) + op("exp", -1), 0))


def test_series_with_different_starts_are_compared():
    from_0, from_2 = (read(f"sum(a^k*log(k!)/k!, k, {start}, oo)", SCOPE) for start in (0, 2))
    kernel = context(read_conditions("a > 0", SCOPE))
    assert kernel.equal(from_0, from_2)
    assert not kernel.equal(*(read(f"sum(a^k/k!, k, {start}, oo)", SCOPE) for start in (0, 2)))


def test_a_negative_power_needs_a_positive_base():
    kernel = context(read_conditions("x >= 0", SCOPE))
    assert kernel.undischarged(Sym("x") ** Fraction(-1, 2))
    assert not kernel.undischarged(Sym("x") ** Fraction(1, 2))


def test_a_slope_says_nothing_across_a_pole():
    # It is 0 at x = 0 and rises on both sides of its pole, beyond which it is negative.
    normalizer = Normalizer(read_conditions("x > 0", SCOPE))
    term = to_term(normalizer.form(read("1/(2 - exp(x)) - 1", SCOPE)))
    assert Sign.NEGATIVE in monotone._by_slope(normalizer, term, Sym("x"), 3)


def test_nothing_is_proved_on_an_empty_domain(proves):
    assert not proves(*claim("abs(x)", "x", "x > 1, x < 0"))


SIGNS = [
    ("1 - p*q", "0 < p < 1, 0 < q < 1", 1),
    ("a*x + (1 - a)*y", "0 < a < 1, x < 0, y < 0", -1),
    ("1 - x", "x > 0, y > 0, x + y < 1", 1),
    ("y", "y > x^2", 1),
    ("x^2 - x + 1", "", 1),
    ("x^2 + x*y + y^2 + 1", "", 1),
    ("sqrt(x^2 + 1) - x", "", 1),
    ("1 - exp(x + y)", "x + y < 0", 1),
    ("2 - exp(x)", "x < log(2)", 1),
    ("x", "1 - exp(x) > 0", -1),
    ("log(1 - exp(x))", "x < 0", -1),
    ("2 + sin(x)", "", 1),
    ("a*trigamma(a) - 1", "a > 0", 1),
    ("exp(x) - 1 - x", "x > 0", 1),
    ("sinh(x)^2 - x^2", "x != 0", 1),
    ("x - log(1 + x)", "x > 0", 1),
    ("n - 1/2", "n integer, n > 0", 1),
    ("sum(exp(u[i]), i, 1, K)", "", 1),
    ("tr(inv(A)*S) + m^T A m", PD, 1),
    ("det(A - outer(m, m))", "A - outer(m, m) positive definite", 1),
    ("sum(u[i] + 1, i, 1, K)", "u > -1", 1),
    ("1 - x", "x*(1 - x) > 0", 1),
    ("x", "x/(1 - x) > 0", 1),
    ("1 - x", "1 - x^2 > 0", 1),
    ("a - 1", "log(a) > 0", 1),
    ("2 - x + sqrt(4 + x^2)", "", 1),
    ("x", "x*(1 - x) < 0", None),
    ("x", "x*(1 - x) = 0", None),
    ("y", "x > y, x + y < 0", -1),
    ("x", "x > y, x + y < 0", None),
    ("sum(u)", "u > -1", None),
    ("cos(1 - 2*x)", "-pi/2 < 1 - 2*x < pi/2", 1),
    ("x", "exp(-1) < x < e", 1),
    ("det((a*A + (1 - a)*S)/2)", "a*A + (1 - a)*S positive definite", 1),
    ("x^2", "", None),
    ("(x - y)^2 + x^2*y^2", "", None),
    ("x^2 - 2*x*y + y^2*(1 + z^2)", "", None),
    ("x^3 - 3*x + 1", "x > 0", None),
    ("2 - x - x^2", "0 <= x <= 1", None),
    ("1 - sqrt(x^2 + y^2)", "", None),
    ("x - 1", "(x + 1)*(x - 1) > 0", None),
    ("x + 1", "(x + 1)*(x - 1) > 0", None),
    ("Gamma(x)", "x < 0", None),
    ("sum(exp(u[i]), i, 2, K)", "", None),
    ("det(outer(m, m))", "", None),
    ("x - tan(x)", "x > 0", None),
    ("x*exp(x) + exp(-1)", "", None),
    ("exp(x) - 1 - x", "", None),
    ("x^2 - x", "x > 0", None),
    ("1 + sin(x)", "", None),
    ("1 - x", "0 < x <= 1", None),
    ("x - y", "x > 0, y > 0", None),
    ("m^T A m", PD, None),
    ("det(A - S)", PD, None),
    ("tr(A*S*A*M)", PD, None),
    ("sum(exp(a*k^2), k, -oo, oo)", "a < 0", 1),
    ("sum(k*exp(a*k^2), k, -3, oo)", "a < 0", None),
    ("integral(exp(a*x^4), x, 0, 1)", "", 1),
    ("integral(exp(a*x^4), x, 1, 0)", "", None),
    ("integral(exp(a*x^4), x, 0, b)", "b >= 0", None),
    ("integral(exp(a*x^4), x, oo, 0)", "a < 0", None),
    ("integral(abs(x - a) - x + a, x, 0, 1)", "", None),
]


@pytest.mark.parametrize(("text", "assumed", "sign"), SIGNS, ids=lambda value: str(value))
def test_sign(text, assumed, sign):
    term, _, domain = claim(text, "0", assumed)
    assert context(domain).sign(term) == sign


INEQUALITIES = [
    ("a*log(a/b) - a + b >= 0", "a > 0, b > 0", True),
    ("a*log(a/b) - a + b > 0", "a > 0, b > 0", False),
    ("log(b/a) + (a^2 + (x - y)^2)/(2*b^2) >= 1/2", "a > 0, b > 0", True),
    ("p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2*(p - q)^2", "0 < p < 1, 0 < q < 1", True),
    ("p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2.001*(p - q)^2", "0 < p < 1, 0 < q < 1", False),
    ("-p*log(p) - (1 - p)*log(1 - p) <= log(2)", "0 < p < 1", True),
    ("x*log(x) >= -exp(-1)", "x > 0", True),
    ("x*log(x) >= -0.3678", "x > 0", False),
    ("x - log(x) > 1.0001", "x > 1", False),
    ("dot(a*u + (1 - a)*v, a*u + (1 - a)*v) >= 0", "dot(u, u) = 1, dot(v, v) = 1", True),
    ("dot(a*u + (1 - a)*v, u) >= 0", "dot(u, u) = 1, dot(v, v) = 1", False),
    ("y + a*(x - y) > d - 1", f"0 < a < 1, x > d - 1, y > d - 1, {PD}", True),
    ("x*y <= exp(x) + y*log(y) - y", "y > 0", True),
    ("(1 + x)^a >= 1 + a*x", "x > -1, a > 1", True),
    ("(1 + x)^a >= 1 + a*x", "x > -1, a > 0.99", False),
    ("abs(x + y) <= abs(x) + abs(y)", "", True),
    ("abs(x + y) >= abs(x) + abs(y)", "", False),
    ("sum(u[i], i, 1, j) < 1", "u > 0, sum(u) < 1, j integer, 1 <= j <= K", True),
    ("sum(u[i], i, 1, j) < 1", "sum(u) < 1, j integer, 1 <= j <= K", False),
    ("x*besseli(0, x) > 2*besseli(1, x) + 1", "x > 0, x*besseli(2, x) > 1", True),
]


@pytest.mark.parametrize(("text", "assumed", "is_true"), INEQUALITIES)
def test_inequality(text, assumed, is_true):
    [condition] = read_conditions(text, SCOPE)
    assert context(claim("0", "0", assumed)[2]).holds(condition) is is_true


SERIES = [
    ("x^k/k!", "", True),
    ("k^3*log(k)*x^k", "-1 < x < 1", True),
    ("x^k", "-1 <= x < 1", False),
    ("x^k/k", "0 < x <= 1", False),
    ("k!*x^k", "0 < x < 1", False),
    ("(2*k)!/k!^2*x^k", "0 < x < 1/4", True),
    ("(2*k)!/k!^2*x^k", "0 < x < 1/3", False),
    ("exp(-a*k)*k^x", "a > 0", True),
    ("exp(-a*k)", "", False),
    ("k^k/k!", "", False),
    ("2^(-k)/(k - 3)", "", False),
    ("2^(-k) + 1/k", "", False),
    ("exp(k^2)/k!", "", False),
    ("2^(-k)/log(1 + 3^(-k))", "", False),
]


@pytest.mark.parametrize(("body", "assumed", "converges"), SERIES)
def test_convergence(body, assumed, converges):
    series, _, domain = claim(f"sum({body}, k, 1, oo)", "0", assumed)
    assert (not context(domain).undischarged(series)) is converges


GRADIENTS = [
    ("logsumexp(u)", "u", "softmax(u)", ""),
    ("softmax(u)", "u", "diag(softmax(u)) - outer(softmax(u), softmax(u))", ""),
    (
        "sum(loggamma(u[i]), i, 1, K) - loggamma(sum(u))",
        "u",
        "digamma(u) - digamma(sum(u))",
        "u > 0",
    ),
    ("log(det(A))", "A", "inv(A)", PD),
    ("tr(A) + 1", "A", "identity(d)", ""),
    ("m^T inv(A) m", "A", "-outer(inv(A)*m, inv(A)*m)", PD),
    ("m^T A g", "A", "(outer(m, g) + outer(g, m))/2", ""),
    ("m^T M m", "m", "M*m + M^T*m", ""),
    ("product(u[i], i, 1, K)", "u", "product(u[i], i, 1, K)/u", "u > 0"),
    ("x^x", "x", "x^x*(1 + log(x))", "x > 0"),
    ("sum(exp(a*k)/k!^2, k, 0, oo)", "a", "sum(k*exp(a*k)/k!^2, k, 0, oo)", ""),
    ("sum(1/k^a, k, 1, oo)", "a", "-sum(log(k)/k^a, k, 1, oo)", "a > 1"),
    ("integral(exp(a*x^2)^3, x, 0, 1)", "a", "integral(3*x^2*exp(3*a*x^2), x, 0, 1)", ""),
]


@pytest.mark.parametrize(
    "text",
    [
        "sum(exp(-a^2*k)/k^(3/2), k, 1, oo)",  # has a corner at 0, though no term has
        "integral(sin(a*x)/x, x, 0, oo)",  # jumps at 0
        "sum(exp(-a*k) - exp(-a*(k + 1)), k, 0, oo)",  # jumps at 0
        "integral(exp(a*x), x, 0, a)",
        "product(exp(a/k^2), k, 1, oo)",
    ],
)
def test_only_a_laplace_transform_is_differentiated_under_its_sign(text):
    with pytest.raises(Unsupported):
        context().gradient(read(text, SCOPE), Sym("a"))


@pytest.mark.parametrize(("text", "by", "expected", "assumed"), GRADIENTS)
def test_gradient(text, by, expected, assumed):
    term, right, domain = claim(text, expected, assumed)
    kernel = context(domain)
    assert kernel.equal(kernel.gradient(term, read(by, SCOPE)), right)
