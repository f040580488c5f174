"""The standard sums and integrals, which are taken on trust and each tested numerically."""

from dataclasses import dataclass

from symbolic.conditions import Domain, nonnegative, positive
from symbolic.integration.regions import Region, sum_of
from symbolic.terms import HALF, INFINITY, ONE, PI, ZERO, Sym, Term, exp, log, op, sqrt


@dataclass(frozen=True)
class Entry:
    """Over the region, exp(exponent) has the total exp(logarithm) where it `converges`.

    If the entry is `sharp`, the total is infinite elsewhere. `requires` must hold in any case.
    A removable singularity of the logarithm stands for its limit. Where the integrand is a law of
    counts, `marginal` is the probability that a sum of some of them, with the mean n a, is u.
    """

    name: str
    region: Region
    exponent: Term
    logarithm: Term
    converges: Domain = ()
    requires: Domain = ()
    sharp: bool = True
    marginal: Term | None = None


def _own(name: str, *shape: Term, symmetric: bool = False) -> Sym:
    return Sym(name, shape, symmetric, role="integration")


a, b, c, n, d, m, u = map(_own, "abcndmu")
v, alpha = _own("v", d), _own("alpha", d)
S, A = _own("S", d, d, symmetric=True), _own("A", d, d, symmetric=True)
X, M, B = _own("X", d, m), _own("M", d, m), _own("B", m, m, symmetric=True)

LINE, HALF_LINE = Region(u, "interval"), Region(u, "interval", ZERO)
UNIT, CIRCLE = Region(u, "interval", ZERO, ONE), Region(u, "interval", c, c + 2 * PI)
NATURALS, UP_TO = Region(u, "range", ZERO), Region(u, "range", ZERO, n)


def _log_gamma(x: Term) -> Term:
    return op("loggamma", x)


def _log_beta(x: Term, y: Term) -> Term:
    return _log_gamma(x) + _log_gamma(y) - _log_gamma(x + y)


def _log_det(matrix: Term) -> Term:
    return log(op("det", matrix))


def _dot(left: Term, *right: Term) -> Term:
    return op("dot", left, op("matmul", *right) if right[1:] else right[0])


def _inverse(matrix: Term) -> Term:
    return op("inverse", matrix)


def _bessel_i(order: Term, x: Term) -> Term:
    return log(op("besseli", order, x))


_FACTORIALS = sum_of(_log_gamma(v + 1))
_LENGTH = sqrt(_dot(alpha, alpha))
_RECIPROCAL = -a * u - b / u
BINOMIAL = op("choose", n, u) * a**u * (1 - a) ** (n - u)
MEAN_INVERSE = (A / (a - (d + 1) / 2), positive(a - (d + 1) / 2))
"""The mean of S⁻¹ under the Wishart entry's integrand, and the condition for it to exist."""
_NEGATIVE_BINOMIAL = (
    op("Gamma", n + u)
    / (op("Gamma", n) * op("factorial", u))
    * (a / (1 + a)) ** u
    * (1 / (1 + a)) ** n
)

# fmt: off
TABLE: tuple[Entry, ...] = (
    Entry("Gaussian", LINE, -a * u**2 + b * u, b**2 / (4 * a) + log(PI / a) / 2, (positive(a),)),
    Entry("gamma", HALF_LINE, (a - 1) * log(u) - b * u, _log_gamma(a) - a * log(b),
          (positive(a), positive(b))),
    Entry("inverse Gaussian", HALF_LINE, _RECIPROCAL - 3 * HALF * log(u),
          log(PI / b) / 2 - 2 * sqrt(a * b), (positive(a), positive(b)), sharp=False),
    Entry("reciprocal inverse Gaussian", HALF_LINE, _RECIPROCAL - HALF * log(u),
          log(PI / a) / 2 - 2 * sqrt(a * b), (positive(a), positive(b)), sharp=False),
    Entry("Bessel K", HALF_LINE, _RECIPROCAL + (c - 1) * log(u),
          log(2 * op("besselk", c, 2 * sqrt(a * b))) + c / 2 * log(b / a),
          (positive(a), positive(b)), sharp=False),
    Entry("half Gaussian", HALF_LINE, -a * u**2 + b * u,
          b**2 / (4 * a) + log(PI / (4 * a)) / 2 + log(1 + op("erf", b / (2 * sqrt(a)))),
          (positive(a),), sharp=False),
    Entry("beta", UNIT, (a - 1) * log(u) + (b - 1) * log(1 - u), _log_beta(a, b),
          (positive(a), positive(b))),
    Entry("exponential on an interval", UNIT, b * u, log((exp(b) - 1) / b)),
    Entry("Gaussian on an interval", UNIT, -a * u**2 + b * u,
          b**2 / (4 * a) + log(PI / (4 * a)) / 2
          + log(op("erf", b / (2 * sqrt(a))) + op("erf", (2 * a - b) / (2 * sqrt(a)))),
          requires=(positive(a),)),
    Entry("Bessel I of a cosine", CIRCLE, a * op("cos", u), log(2 * PI) + _bessel_i(ZERO, a)),
    Entry("Bessel I", CIRCLE, a * op("cos", u) + b * op("sin", u),
          log(2 * PI) + _bessel_i(ZERO, sqrt(a**2 + b**2))),

    Entry("geometric series", NATURALS, b * u, -log(1 - exp(b)), (positive(-b),)),
    Entry("exponential series", NATURALS, b * u - _log_gamma(u + 1), exp(b)),
    Entry("exponential series from 1", NATURALS, b * u - _log_gamma(u + 2),
          log(exp(exp(b)) - 1) - b),
    Entry("logarithmic series", NATURALS, b * u - log(u + 1), log(-log(1 - exp(b))) - b,
          (positive(-b),)),
    Entry("zeta series", NATURALS, -a * log(u + 1), log(op("zeta", a)), (positive(a - 1),)),
    Entry("negative binomial series", NATURALS, b * u + _log_gamma(u + n) - _log_gamma(u + 1),
          _log_gamma(n) - n * log(1 - exp(b)), (positive(-b),), (positive(n),)),
    Entry("Bessel series", NATURALS, b * u - _log_gamma(u + n) - _log_gamma(u + 1),
          _bessel_i(n - 1, 2 * exp(b / 2)) - (n - 1) * b / 2, requires=(positive(n),)),
    Entry("binomial theorem", UP_TO, b * u - _log_gamma(u + 1) - _log_gamma(n - u + 1),
          n * log(1 + exp(b)) - _log_gamma(n + 1), requires=(nonnegative(n),)),
    Entry("geometric sum", UP_TO, b * u, log((exp((n + 1) * b) - 1) / (exp(b) - 1)),
          requires=(nonnegative(n),)),

    Entry("multivariate Gaussian", Region(v, "interval"), _dot(alpha, v) - _dot(v, A, v),
          _dot(alpha, _inverse(A), alpha) / 4 + d / 2 * log(PI) - _log_det(A) / 2,
          (op("posdef", A),)),
    Entry("matrix Gaussian", Region(X, "interval"), _dot(M, X) - a * _dot(X, A, X, B),
          _dot(M, _inverse(A), M, _inverse(B)) / (4 * a) + d * m / 2 * log(PI / a)
          - m / 2 * _log_det(A) - d / 2 * _log_det(B),
          (positive(a),), (op("posdef", A), op("posdef", B))),
    Entry("Wishart", Region(S, "posdef"), (a - (d + 1) / 2) * _log_det(S) - _dot(A, S),
          op("logmultigamma", d, a) - a * _log_det(A),
          (positive(a - (d - 1) / 2), op("posdef", A))),
    Entry("Dirichlet", Region(v, "interval", ZERO, total=ONE), _dot(alpha - 1, log(v)),
          sum_of(_log_gamma(alpha)) - _log_gamma(sum_of(alpha)), (positive(alpha),)),
    Entry("Dirichlet with a remainder", Region(v, "interval", ZERO, total=ONE, slack=True),
          _dot(alpha - 1, log(v)) + (b - 1) * log(1 - sum_of(v)),
          sum_of(_log_gamma(alpha)) + _log_gamma(b) - _log_gamma(sum_of(alpha) + b),
          (positive(alpha), positive(b))),
    Entry("multinomial theorem", Region(v, "range", ZERO, total=n), _dot(alpha, v) - _FACTORIALS,
          n * log(sum_of(exp(alpha))) - _log_gamma(n + 1), requires=(nonnegative(n),),
          marginal=BINOMIAL),
    Entry("multinomial theorem with a remainder", Region(v, "range", ZERO, total=n, slack=True),
          _dot(alpha, v) - _FACTORIALS - _log_gamma(n - sum_of(v) + 1),
          n * log(1 + sum_of(exp(alpha))) - _log_gamma(n + 1), requires=(nonnegative(n),),
          marginal=BINOMIAL),
    Entry("negative multinomial series", Region(v, "range", ZERO, INFINITY),
          _dot(alpha, v) - _FACTORIALS + _log_gamma(n + sum_of(v)),
          _log_gamma(n) - n * log(1 - sum_of(exp(alpha))), (positive(1 - sum_of(exp(alpha))),),
          (positive(n),), marginal=_NEGATIVE_BINOMIAL),
    Entry("sphere", Region(v, "sphere"), _dot(alpha, v),
          d / 2 * log(2 * PI) + _bessel_i(d / 2 - 1, _LENGTH) - (d / 2 - 1) * log(_LENGTH)),
)
# fmt: on
