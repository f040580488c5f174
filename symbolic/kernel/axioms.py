"""What the kernel takes on trust about functions, beyond the arithmetic of real numbers.

The rules of this package apply these facts. The tests confirm each one numerically, and that the
kernel does prove it. `FUNCTIONS` adds each function's definition, domain and derivative.
"""

from typing import NamedTuple


class Axiom(NamedTuple):
    """Written in the claim language. u and v are vectors, and A and B symmetric matrices."""

    name: str
    statement: str
    conditions: str = ""


_DEFINITE = "A positive definite, B positive definite"

AXIOMS = (
    Axiom("exponential of a sum", "exp(x + y) = exp(x)*exp(y)"),
    Axiom("logarithm of a product", "log(x*y) = log(abs(x)) + log(abs(y))", "x*y > 0"),
    Axiom("exp and log are inverse", "exp(log(x)) = log(exp(x))", "x > 0"),
    Axiom("power of a positive base", "x^y = exp(y*log(x))", "x > 0"),
    Axiom("root of a product", "(x*y)^(1/3) = abs(x)^(1/3)*abs(y)^(1/3)", "x*y > 0"),
    Axiom("whole powers", "(x*y)^(k + 1) = x^k*y^k*x*y", "k in naturals"),
    Axiom("exp keeps order", "exp(x) > 1", "x > 0"),
    Axiom("tangent of exp", "exp(x) > 1 + x", "x != 0"),
    Axiom("tangents of log", "1 - 1/x < log(x) < x - 1", "x > 0, x != 1"),
    Axiom("least value of x eˣ", "x*exp(x) + exp(-1) >= 0"),
    Axiom("addition of sines", "sin(x + y) = sin(x)*cos(y) + cos(x)*sin(y)"),
    Axiom("addition of cosines", "cos(x + y) = cos(x)*cos(y) - sin(x)*sin(y)"),
    Axiom("Pythagoras", "sin(x)^2 + cos(x)^2 = 1"),
    Axiom(
        "sines of simple angles", "sin(pi/6) + sin(pi/4) + sin(pi/3) = (1 + sqrt(2) + sqrt(3))/2"
    ),
    Axiom("whole half turns", "cos(k*pi) + sin(k*pi) = (-1)^k", "k integer"),
    Axiom("sign of the sine", "sin(x) > 0", "0 < x < pi"),
    Axiom("sign of the cosine", "cos(x) > 0", "-pi/2 < x < pi/2"),
    Axiom("branch of arcsin", "asin(sin(x)) = x", "-pi/2 <= x <= pi/2"),
    Axiom("branch of arctan", "atan(tan(x)) = x", "-pi/2 < x < pi/2"),
    Axiom("range of arctan", "-pi/2 < atan(x) < pi/2"),
    Axiom("arcsin by arctan", "asin(x) = atan(x/sqrt(1 - x^2))", "-1 < x < 1"),
    Axiom("arctan of a reciprocal", "atan(x) + atan(1/x) = pi/2", "x > 0"),
    Axiom("recurrence of Γ", "Gamma(x + 1) = x*Gamma(x)", "x > 0"),
    Axiom("values of Γ", "Gamma(1/2)^2 = pi*Gamma(1)"),
    Axiom("Γ is positive", "Gamma(x) > 0", "x > 0"),
    Axiom("duplication of Γ", "Gamma(2*x) = 2^(2*x - 1)*Gamma(x)*Gamma(x + 1/2)/sqrt(pi)", "x > 0"),
    Axiom(
        "triplication of Γ",
        "Gamma(3*x) = 3^(3*x - 1/2)*Gamma(x)*Gamma(x + 1/3)*Gamma(x + 2/3)/(2*pi)",
        "x > 0",
    ),
    Axiom("reflection of Γ", "Gamma(x)*Gamma(1 - x) = pi/sin(pi*x)", "0 < x < 1"),
    Axiom("recurrence of ψ", "digamma(x + 1) = digamma(x) + 1/x", "x > 0"),
    Axiom("recurrence of ψ″", "polygamma(2, x + 1) = polygamma(2, x) + 2/x^3", "x > 0"),
    Axiom("values of ψ", "digamma(1/2) + 2*digamma(1) = -3*euler_gamma - 2*log(2)"),
    Axiom("values of ψ′", "trigamma(1/2) + trigamma(1) = 4*zeta(2)"),
    Axiom("duplication of ψ", "2*digamma(2*x) = digamma(x) + digamma(x + 1/2) + log(4)", "x > 0"),
    Axiom("duplication of ψ′", "4*trigamma(2*x) = trigamma(x) + trigamma(x + 1/2)", "x > 0"),
    Axiom("reflection of ψ", "digamma(1 - x) - digamma(x) = pi*cot(pi*x)", "0 < x < 1"),
    Axiom("bounds of ψ", "log(x) - 1/x < digamma(x) < log(x)", "x > 0"),
    Axiom("bounds of ψ′", "1/x < trigamma(x) < 1/x + 1/x^2", "x > 0"),
    Axiom("signs of ψ″ and ψ‴", "polygamma(2, x) < 0 < polygamma(3, x)", "x > 0"),
    Axiom(
        "bound of the multivariate ψ′",
        "multitrigamma(d, x) > d/x",
        "d in positive_integers, x > (d - 1)/2",
    ),
    Axiom("even values of ζ", "zeta(2) + zeta(4) = pi^2/6 + pi^4/90"),
    Axiom("signs of ζ", "zeta_derivative(1, x) < 0 < zeta(x) - 1", "x > 1"),
    Axiom(
        "recurrence of I",
        "besseli(y + 2, x) = besseli(y, x) - 2*(y + 1)/x*besseli(y + 1, x)",
        "x > 0",
    ),
    Axiom(
        "recurrence of K",
        "besselk(y + 2, x) = besselk(y, x) + 2*(y + 1)/x*besselk(y + 1, x)",
        "x > 0",
    ),
    Axiom("symmetries of I", "besseli(-1, -x) = -besseli(1, x)"),
    Axiom(
        "I of order ±½",
        "besseli(1/2, x) + 2*besseli(-1/2, x) = sqrt(2/(pi*x))*(sinh(x) + 2*cosh(x))",
        "x > 0",
    ),
    Axiom("K of order ½", "besselk(-1/2, x) = sqrt(pi/(2*x))*exp(-x)", "x > 0"),
    Axiom("I falls with its order", "0 < besseli(y + 1, x) < besseli(y, x)", "x > 0, y >= 0"),
    Axiom("K is positive", "besselk(y, x) > 0", "x > 0"),
    Axiom("definition of W", "lambertw(x)*exp(lambertw(x)) = x", "x > 0"),
    Axiom("upper branch of W", "lambertw(x*exp(x)) = x", "x > 0"),
    Axiom("lower branch of W", "lambertw_lower(x) < -1 < lambertw(x)", "-exp(-1) < x < 0"),
    Axiom("erf is odd", "erf(-x) = -erf(x)"),
    Axiom("range of erf", "-1 < erf(x) < 1"),
    Axiom("sums of powers", "sum(i^2, i, 1, n) = n*(n + 1)*(2*n + 1)/6", "n in naturals"),
    Axiom("a trace is cyclic", "tr(A*B*B) = tr(B*A*B)"),
    Axiom("inverse of a product", "inv(A*B) = inv(B)*inv(A)", _DEFINITE),
    Axiom("determinant of a product", "det(2*A*inv(B)) = 2^d*det(A)/det(B)", _DEFINITE),
    Axiom("determinant lemma", "det(A + outer(u, v)) = det(A)*(1 + v^T inv(A) u)", _DEFINITE),
    Axiom(
        "Sherman–Morrison",
        "inv(A + outer(u, u)) = inv(A) - outer(inv(A)*u, inv(A)*u)/(1 + u^T inv(A) u)",
        _DEFINITE,
    ),
    Axiom(
        "a definite pair of matrices",
        "det(2*inv(B) - inv(A)) > 0",
        f"{_DEFINITE}, 2*A - B positive definite",
    ),
    Axiom("signs of definite matrices", "det(A + B) + tr(A*B) + u^T A u > 0", _DEFINITE),
)
