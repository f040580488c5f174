"""Each case is a raw term, its domain, and the form in which a book prints it."""

import pytest

from symbolic.printing import plain
from symbolic.textbook import textbook

UNIT = "0 < eta < 1"
UNITS = "0 < eta_1 < 1, 0 < eta_2 < 1"
SDS = "sigma_1 > 0, sigma_2 > 0"
COVARIANCES = "S_1 positive definite, S_2 positive definite"

# fmt: off
LOGARITHMS = [
    ("log(eta) - log(-eta + 1)", UNIT, "log(eta/(1 - eta))"),
    ("eta*log(eta/(1 - eta)) + log(1 - eta)", UNIT, "eta*log(eta) + (1 - eta)*log(1 - eta)"),
    ("eta*(log(eta) - 1)", "eta > 0", "eta*log(eta) - eta"),
    ("log(sigma) + log(2*pi)/2 + 1/2", "sigma > 0", "(1/2)*log(2*pi*e*sigma^2)"),
    ("log(e/b)", "b > 0", "1 - log(b)"),
    ("log(-theta_1) - log(-theta_2)", "theta_1 < 0, theta_2 < 0", "log(theta_1/theta_2)"),
    ("-eta_2*log(eta_1/eta_2) - (1 - eta_2)*log((1 - eta_1)/(1 - eta_2))", UNITS,
     "eta_2*log(eta_2/eta_1) + (1 - eta_2)*log((1 - eta_2)/(1 - eta_1))"),
    ("log(1 + exp(2*theta)) - theta", "", "log(2*cosh(theta))"),
    ("log(1 + eta)/2 - log(1 - eta)/2", "-1 < eta < 1", "atanh(eta)"),
    ("log(eta + sqrt(eta^2 + 4)) - log(2)", "", "asinh(eta/2)"),
    ("3*log(3) + log(4) - 2*log(2)", "", "3*log(3)"),
    ("eta*log((1 + eta)/(1 - eta))/2 + log(1 + eta)/2 + log(1 - eta)/2 - log(2)", "-1 < eta < 1",
     "((1 + eta)/2)*log((1 + eta)/2) + ((1 - eta)/2)*log((1 - eta)/2)"),
    ("eta*log(eta/(n - eta)) + n*log(1 - eta/n)", "0 < eta < n",
     "eta*log(eta/n) + (n - eta)*log((n - eta)/n)"),
    ("log(Gamma(k)/sqrt(2))", "k > 0", "loggamma(k) - (1/2)*log(2)"),
    ("log(2*pi) + 1 + log(det(S))/2", "S positive definite", "log(2*pi*e) + (1/2)*log(det(S))"),
    ("log(a)/2 - log(b + 1)/2", "a > 0, b > 0", "(1/2)*log(a/(b + 1))"),
    ("a*log(1 + sqrt(1 + a^2)) + a*log(sqrt(1 + a^2) - 1) + b", "a > 0", "2*a*log(a) + b"),
    ("log((exp(2*theta) - 1)/(2*theta)) - theta + log(2)", "", "log(2*sinh(theta)/theta)"),
    ("log(exp(a) + exp(b) + exp(2*a + b)) - a", "", "log(1 + 2*exp(b)*cosh(a))"),
    ("log(eta - 1) - log(1 + eta)", "eta > 1", "log((eta - 1)/(eta + 1))"),
    ("(eta_1 - 1)*log((eta_1 - 1)/(eta_2 - 1)) + (1 + eta_1)*log((1 + eta_2)/(1 + eta_1))",
     "eta_1 > 1, eta_2 > 1",
     "(eta_1 - 1)*log((eta_1 - 1)/(eta_2 - 1)) - (eta_1 + 1)*log((eta_1 + 1)/(eta_2 + 1))"),
    ("log(7 - 3*eta - sqrt(1 + 6*eta - 3*eta^2)) - log(6)", "0 < eta < 2",
     "log((7 - 3*eta - sqrt(1 + 6*eta - 3*eta^2))/6)"),
]
FRACTIONS = [
    ("(a^2 - 2*b)/(4*b^2)", "b < 0", "a^2/(4*b^2) - 1/(2*b)"),
    ("(a + b)/(a*b)", "a > 0, b > 0", "1/a + 1/b"),
    ("(2 - k)*digamma(k/2)/2", "k > 0", "(1 - k/2)*digamma(k/2)"),
    ("exp(theta)/(exp(theta) + 1)", "", "1/(1 + exp(-theta))"),
    ("eta - eta^2", UNIT, "eta*(1 - eta)"),
    ("-1/(eta - 1)/(eta + 1)", "-1 < eta < 1", "1/(1 - eta^2)"),
    ("1/p - 1", "0 < p < 1", "(1 - p)/p"),
    ("(sigma_1^2 + mu_1^2 - 2*mu_1*mu_2 + mu_2^2 - sigma_2^2)/(2*sigma_2^2)", SDS,
     "(sigma_1^2 + (mu_1 - mu_2)^2)/(2*sigma_2^2) - 1/2"),
    ("mu_1/mu_2^2 - 2/mu_2 + 1/mu_1", "mu_1 > 0, mu_2 > 0", "(mu_1 - mu_2)^2/(mu_1*mu_2^2)"),
    ("theta*exp(theta) + 2*theta*exp(2*theta) - exp(theta) - exp(2*theta)", "",
     "(theta - 1)*exp(theta) + (2*theta - 1)*exp(2*theta)"),
    ("r/p - r", "0 < p < 1", "r*(1 - p)/p"),
    ("2*a/3 - b/3", "", "(2*a - b)/3"),
    ("exp(theta_1) - exp(theta_2) - exp(theta_2)*(theta_1 - theta_2)", "",
     "exp(theta_1) - exp(theta_2) - (theta_1 - theta_2)*exp(theta_2)"),
    ("3*b^2 + a^2 + 5*a*b", "", "a^2 + 5*a*b + 3*b^2"),
    ("(a - log(c))/(b - log(c))", "c > 0, b > log(c)", "(a - log(c))/(b - log(c))"),
    ("(theta_1 - theta_2)*(cos(theta_2)/sin(theta_2) - 1/theta_2)", "0 < theta_2 < 1",
     "(theta_1 - theta_2)*(cot(theta_2) - 1/theta_2)"),
]
POWERS = [
    ("abs(a)^(4/3)/a", "a != 0", "a/abs(a)^(2/3)"),
    ("sqrt(1 + a^2) - sqrt(1 + b^2) - b*(a - b)/sqrt(1 + b^2)", "",
     "sqrt(1 + a^2) - (a*b + 1)/sqrt(1 + b^2)"),
    ("exp(k*log(a) - k*log(b))", "a > 0, b > 0", "(a/b)^k"),
    ("exp(k*log(a))/a", "a > 0", "a^(k - 1)"),
    ("sqrt(2)*sqrt(pi)*sqrt(a)", "a > 0", "sqrt(2*pi*a)"),
    ("-sqrt(-a)*sqrt(-b)/a", "a < 0, b < 0", "sqrt(b/a)"),
    ("3*2^(1/3)*a^(4/3)/8", "a > 0", "3*(a/4)^(4/3)"),
    ("sqrt(1 + a)*sqrt(1 - a)", "-1 < a < 1", "sqrt(1 - a^2)"),
    ("2/(a + sqrt(a^2 + 4)) + (a + sqrt(a^2 + 4))/2", "", "sqrt(a^2 + 4)"),
    ("a/(1 + sqrt(1 + a^2))", "", "a/(1 + sqrt(1 + a^2))"),
    ("(-2*theta)^(1/2)/(4*theta^2)", "theta < 0", "1/(-2*theta)^(3/2)"),
    ("sqrt(exp(a) + exp(-a))", "", "sqrt(2*cosh(a))"),
    ("exp(a + exp(a)) + exp(2*a + exp(a))", "", "(1 + exp(a))*exp(a + exp(a))"),
    ("-(-theta)^a/theta", "theta < 0", "(-theta)^(a - 1)"),
    ("sqrt(1 + 6*eta) - 1 + eta", "eta > 0", "eta - 1 + sqrt(1 + 6*eta)"),
]
FUNCTIONS = [
    ("(exp(2*theta) - 1)/(exp(2*theta) + 1)", "", "tanh(theta)"),
    ("(exp(2*theta) + 1)/(exp(2*theta) - 1) - 1/theta", "theta > 0", "coth(theta) - 1/theta"),
    ("sin(a)/cos(a)", "0 < a < 1", "tan(a)"),
    ("k*cos(mu_1)*cos(mu_2) + k*sin(mu_1)*sin(mu_2)", "", "k*cos(mu_1 - mu_2)"),
    ("loggamma(a) + loggamma(b) - loggamma(a + b)", "a > 0, b > 0", "log(Beta(a, b))"),
    ("(besseli(2, a) + 2*besseli(1, a)/a)/besseli(0, a) + a", "a > 0", "a + 1"),
    ("Gamma(1/k)/k", "k > 0", "Gamma(1 + 1/k)"),
    ("n*Gamma(n)", "n integer, n >= 1", "n!"),
    ("Gamma(n + 1)/Gamma(k + 1)/Gamma(n - k + 1)", "n integer, k integer, 0 <= k <= n",
     "choose(n, k)"),
    ("alpha_1*polygamma(0, alpha_1) - alpha_2*polygamma(0, alpha_1)", "alpha_1 > 0",
     "(alpha_1 - alpha_2)*digamma(alpha_1)"),
    ("polygamma(1, 1 + theta)/(1 + theta)", "theta > -1", "trigamma(theta + 1)/(theta + 1)"),
    ("logmultigamma(d, alpha_1) - logmultigamma(d, alpha_2)",
     "d integer, d >= 1, alpha_1 > d, alpha_2 > d",
     "log(multigamma(d, alpha_1)/multigamma(d, alpha_2))"),
    ("1 + erf(a/sqrt(-b))", "b < 0", "1 + erf(a/sqrt(-b))"),
]
SUMS = [
    ("u_1·log(u_1) - u_1·log(u_2)", "u_1 > 0, u_2 > 0",
     "sum(u_1[i]*log(u_1[i]/u_2[i]), i, 1, K)"),
    ("exp(u)/sum(exp(u))", "", "each(exp(u[i])/sum(exp(u[j]), j, 1, K), i, 1, K)"),
    ("sum(log(u))/2 + K*log(2*pi)/2 + K/2", "u > 0", "(1/2)*sum(log(2*pi*e*u[i]), i, 1, K)"),
    ("sum(exp(x*log(a) - a - loggamma(x + 1))*loggamma(x + 1), x, 0, oo)", "a > 0",
     "exp(-a)*sum((a^x/x!)*log(x!), x, 0, oo)"),
    ("n!*sum(log(k + 2)/(Gamma(k + 1)*Gamma(n - k + 1)), k, 0, n)", "n integer, n >= 1",
     "sum(choose(n, k)*log(k + 2), k, 0, n)"),
    ("1/(u - v^2) + 0*v", "u > v^2", "each(1/(u[i] - v[i]^2), i, 1, K)"),
    ("eta_1*log(eta_1) + (1 - eta_1)*log(1 - eta_1)", "eta_1 > 0, eta_2 > 0, eta_1 + eta_2 = 1",
     "eta_1*log(eta_1) + eta_2*log(eta_2)"),
]
MATRICES = [
    ("u·u - 2*(u·v) + v·v", "", "(u - v)·(u - v)"),
    ("m_1^T S_2^-1 m_1 - 2*(m_1^T S_2^-1 m_2) + m_2^T S_2^-1 m_2", COVARIANCES,
     "(m_2 - m_1)^T S_2^-1 (m_2 - m_1)"),
    ("tr(S_1 S_2^-1)", COVARIANCES, "tr(S_2^-1 S_1)"),
    ("log(det(S_2)) - log(det(S_1))", COVARIANCES, "log(det(S_2)/det(S_1))"),
    ("-(u u^T) + diag(u)", "", "diag(u) - u u^T"),
    ("diag(u) - (1/n)*(u u^T)", "n > 0", "diag(u) - (u u^T)/n"),
    ("tr((H - m m^T)^-1 H) - m^T (H - m m^T)^-1 m", "H - m m^T positive definite", "d"),
    ("[[a*(b - a^2), 2*(b - a^2)], [2*(b - a^2), b*(b - a^2)]]", "b > a^2",
     "(b - a^2)*[[a, 2], [2, b]]"),
    ("[[-1/(2*b), a/(2*b^2)], [a/(2*b^2), (b - a^2)/(2*b^3)]]", "b < 0",
     "-(1/(2*b^3))*[[b^2, -a*b], [-a*b, a^2 - b]]"),
    ("[[1/a^2, 0], [0, 2/a^2]]", "a > 0", "[[1/a^2, 0], [0, 2/a^2]]"),
]
# fmt: on


@pytest.mark.parametrize(
    ("raw", "conditions", "expected"),
    [*LOGARITHMS, *FRACTIONS, *POWERS, *FUNCTIONS, *SUMS, *MATRICES],
)
def test_is_written_as_in_a_book(term, domain, raw, conditions, expected):
    assert plain(textbook(term(raw), domain(conditions))) == plain(term(expected))


def test_a_fraction_whose_parts_are_tidied_apart_is_still_one_fraction(term):
    states = "e^(2*b - 3*a) + 2*e^(-a) + e^(-a - 2*b) + 2*e^a + e^(a - 2*b) + e^(3*a + 2*b)"
    slope = "2*e^(2*b - 3*a) - 2*e^(-a - 2*b) - 2*e^(a - 2*b) + 2*e^(3*a + 2*b)"
    assert textbook(term(f"(1/({states}))*({slope})")).head == "div"
