"""The known functions. One entry holds all that is known of each."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import factorial
from typing import Any

from flint import acb, acb_series, arb, ctx, fmpq

from symbolic.conditions import nonnegative, nonzero, positive
from symbolic.shapes import shape
from symbolic.terms import HALF, ONE, PI, Op, Term, as_integer, exp, log, mul, op, sqrt
from symbolic.trees import fresh_index

NAN = arb("nan")
_MAX_FALLING = 32


@dataclass(frozen=True)
class Function:
    """A real function, applied entry by entry to vectors.

    Either `definition` gives it by other functions, or `derivative` (by the last argument) and
    `enclosure` (on `arb` balls) give it directly. `domain` lists when it is defined. `latex` is the
    operator's name, or empty where the printer has a layout of its own. `beyond` gives the value
    that books give at exact numbers outside the domain, or None: no proof uses it, but the function
    is not called undefined there. Where it `is_slow`, FLINT is not asked for many digits.
    """

    latex: str
    sympy: str = ""
    arity: int = 1
    aliases: tuple[str, ...] = ()
    domain: Callable[..., tuple[Term, ...]] = lambda *_: ()
    definition: Callable[..., Term] | None = None
    derivative: Callable[..., Term] | None = None
    enclosure: Callable[..., Any] | None = None
    beyond: Callable[..., Any] = lambda *_: None
    is_slow: Callable[..., bool] = lambda *_: False


def _off_poles(x: Term) -> tuple[Term, ...]:
    return (op("or", positive(x), op("noninteger", x)),)


def _order(n: Term) -> tuple[Term, ...]:
    return op("integer", n), nonnegative(n)


def _over_dimensions(function: str) -> Callable[[Term, Term], Term]:
    def combined(d: Term, a: Term) -> Term:
        j = fresh_index(d, a, letters="jik")
        return op("sum", op(function, a + (1 - j) / 2), j, 1, d)

    return combined


def _above_dimension(d: Term, a: Term) -> tuple[Term, ...]:
    return op("integer", d), op("ge", d, 1), op("gt", a, (d - 1) / 2)


def _over_entries(function: str, vector: Term) -> Term:
    i = fresh_index(vector)
    return op("sum", op(function, op("index", vector, i)), i, ONE, shape(vector)[0])


def _is_short_count(k: Term) -> bool:
    return as_integer(k) in range(_MAX_FALLING + 1)


def _choose_domain(n: Term, k: Term) -> tuple[Term, ...]:
    return () if _is_short_count(k) else tuple(op("gt", x, -1) for x in (n, k, n - k))


def _choose(n: Term, k: Term) -> Term:
    """For a written whole k it is a polynomial, which books use at every real n."""
    if _is_short_count(k):
        steps = range(as_integer(k) or 0)
        return mul(Fraction(1, factorial(len(steps))), *(n - j for j in steps))
    return op("Gamma", n + 1) / (op("Gamma", k + 1) * op("Gamma", n - k + 1))


def _choose_beyond(n: Any, k: Any) -> Any:
    """n(n − 1)…(n − k + 1)/k! for a whole k ≥ 0, and 0 for a negative one."""
    if not isinstance(k, fmpq) or k.q != 1:
        value = arb(n + 1).gamma() * arb(k + 1).rgamma() * arb(n - k + 1).rgamma()
        return value if value.is_finite() else None
    if k < 0 or (isinstance(n, fmpq) and n.q == 1 and 0 <= n < k):
        return fmpq(0)
    return arb(n - k + 1).rising(arb(k)) / arb(k + 1).gamma()


def _zeta_derivative(n: Any, s: Any) -> Any:
    if (order := int(n.unique_fmpz())) >= ctx.cap:  # where FLINT cuts every series
        return NAN
    coefficients = acb_series([acb(s), 1], prec=order + 1).zeta().coeffs()
    return coefficients[order].real * arb.fac_ui(order) if len(coefficients) > order else NAN


def _name(name: str) -> str:
    return rf"\operatorname{{{name}}}"


# fmt: off
FUNCTIONS: dict[str, Function] = {
    "exp": Function(r"\exp", "exp", derivative=exp, enclosure=arb.exp),
    "log": Function(
        r"\log", "log", aliases=("ln",), domain=lambda x: (positive(x),),
        derivative=lambda x: 1 / x, enclosure=arb.log),
    "sqrt": Function(
        "", "sqrt", domain=lambda x: (nonnegative(x),), definition=lambda x: x**HALF,
        derivative=lambda x: HALF / sqrt(x), enclosure=arb.sqrt),
    "abs": Function("", "Abs", derivative=lambda x: op("abs", x) / x, enclosure=abs),
    "sin": Function(r"\sin", "sin", derivative=lambda x: op("cos", x), enclosure=arb.sin),
    "cos": Function(r"\cos", "cos", derivative=lambda x: -op("sin", x), enclosure=arb.cos),
    "tan": Function(
        r"\tan", "tan", domain=lambda x: (nonzero(op("cos", x)),),
        definition=lambda x: op("sin", x) / op("cos", x)),
    "cot": Function(
        r"\cot", "cot", domain=lambda x: (nonzero(op("sin", x)),),
        definition=lambda x: op("cos", x) / op("sin", x)),
    "sec": Function(
        r"\sec", "sec", domain=lambda x: (nonzero(op("cos", x)),),
        definition=lambda x: 1 / op("cos", x)),
    "csc": Function(
        r"\csc", "csc", domain=lambda x: (nonzero(op("sin", x)),),
        definition=lambda x: 1 / op("sin", x)),
    "asin": Function(
        r"\arcsin", "asin", aliases=("arcsin",), domain=lambda x: (nonnegative(1 - x**2),),
        derivative=lambda x: 1 / sqrt(1 - x**2), enclosure=arb.asin),
    "acos": Function(
        r"\arccos", "acos", aliases=("arccos",), domain=lambda x: (nonnegative(1 - x**2),),
        definition=lambda x: PI / 2 - op("asin", x)),
    "atan": Function(
        r"\arctan", "atan", aliases=("arctan",),
        derivative=lambda x: 1 / (1 + x**2), enclosure=arb.atan),
    "sinh": Function(
        r"\sinh", "sinh", definition=lambda x: (exp(x) - exp(-x)) / 2,
        derivative=lambda x: op("cosh", x), enclosure=arb.sinh),
    "cosh": Function(
        r"\cosh", "cosh", definition=lambda x: (exp(x) + exp(-x)) / 2,
        derivative=lambda x: op("sinh", x), enclosure=arb.cosh),
    "tanh": Function(
        r"\tanh", "tanh", definition=lambda x: op("sinh", x) / op("cosh", x), enclosure=arb.tanh),
    "coth": Function(
        r"\coth", "coth", domain=lambda x: (nonzero(x),),
        definition=lambda x: op("cosh", x) / op("sinh", x)),
    "sech": Function(_name("sech"), "sech", definition=lambda x: 1 / op("cosh", x)),
    "csch": Function(
        _name("csch"), "csch", domain=lambda x: (nonzero(x),),
        definition=lambda x: 1 / op("sinh", x)),
    "asinh": Function(
        _name("arsinh"), "asinh", aliases=("arsinh", "arcsinh"),
        definition=lambda x: log(x + sqrt(x**2 + 1)),
        derivative=lambda x: 1 / sqrt(x**2 + 1), enclosure=arb.asinh),
    "acosh": Function(
        _name("arcosh"), "acosh", aliases=("arcosh", "arccosh"), domain=lambda x: (op("ge", x, 1),),
        definition=lambda x: log(x + sqrt(x**2 - 1)), derivative=lambda x: 1 / sqrt(x**2 - 1)),
    "atanh": Function(
        _name("artanh"), "atanh", aliases=("artanh", "arctanh"),
        domain=lambda x: (op("gt", x, -1), op("lt", x, 1)),
        definition=lambda x: log((1 + x) / (1 - x)) / 2),
    "sigmoid": Function(
        _name("sigmoid"), aliases=("expit",), definition=lambda x: 1 / (1 + exp(-x))),
    "logit": Function(
        _name("logit"), domain=lambda x: (positive(x), op("lt", x, 1)),
        definition=lambda x: log(x / (1 - x))),
    "softplus": Function(_name("softplus"), definition=lambda x: log(1 + exp(x))),
    "logsumexp": Function(_name("logsumexp"), definition=lambda v: log(_over_entries("exp", v))),
    "softmax": Function(_name("softmax"), definition=lambda v: exp(v) / _over_entries("exp", v)),
    "Gamma": Function(
        r"\Gamma", "gamma", domain=_off_poles,
        derivative=lambda x: op("Gamma", x) * op("digamma", x), enclosure=arb.gamma),
    "loggamma": Function(
        r"\log\Gamma", "loggamma", aliases=("lgamma", "gammaln"), domain=lambda x: (positive(x),),
        definition=lambda x: log(op("Gamma", x)),
        derivative=lambda x: op("digamma", x), enclosure=arb.lgamma),
    "digamma": Function(
        r"\psi", "digamma", domain=_off_poles, definition=lambda x: op("polygamma", 0, x),
        derivative=lambda x: op("trigamma", x), enclosure=arb.digamma),
    "trigamma": Function(
        r"\psi'", "trigamma", domain=_off_poles, definition=lambda x: op("polygamma", 1, x)),
    "polygamma": Function(
        "", "polygamma", 2, domain=lambda n, x: (*_order(n), *_off_poles(x)),
        derivative=lambda n, x: op("polygamma", n + 1, x),
        enclosure=lambda n, x: acb(x).polygamma(acb(n)).real, is_slow=lambda n, x: x < -5000),
    "factorial": Function(
        "", "factorial", domain=lambda x: _off_poles(x + 1),
        definition=lambda x: op("Gamma", x + 1)),
    "choose": Function(
        "", "binomial", 2, domain=_choose_domain, definition=_choose, beyond=_choose_beyond,
        enclosure=lambda n, k: (n + 1).gamma() / ((k + 1).gamma() * (n - k + 1).gamma())),
    "Beta": Function(
        r"\mathrm{B}", "beta", 2, domain=lambda a, b: (positive(a), positive(b)),
        definition=lambda a, b: op("Gamma", a) * op("Gamma", b) / op("Gamma", a + b)),
    "multigamma": Function(
        "", arity=2, domain=_above_dimension,
        definition=lambda d, a: exp(op("logmultigamma", d, a))),
    "logmultigamma": Function(
        "", arity=2, domain=_above_dimension, derivative=lambda d, a: op("multidigamma", d, a),
        definition=lambda d, a: (
            d * (d - 1) / 4 * log(PI) + _over_dimensions("loggamma")(d, a))),
    "multidigamma": Function(
        "", arity=2, domain=_above_dimension, derivative=lambda d, a: op("multitrigamma", d, a),
        definition=_over_dimensions("digamma")),
    "multitrigamma": Function(
        "", arity=2, domain=_above_dimension, definition=_over_dimensions("trigamma")),
    "besseli": Function(
        "", "besseli", 2, domain=lambda n, x: (op("or", positive(x), op("integer", n)),),
        derivative=lambda n, x: op("besseli", n + 1, x) + n / x * op("besseli", n, x),
        enclosure=lambda n, x: x.bessel_i(n), is_slow=lambda n, x: abs(n) > 10**5,
        beyond=lambda n, x: fmpq(0) if x == 0 and n > 0 else None),
    "besselk": Function(
        "", "besselk", 2, domain=lambda n, x: (positive(x),),
        derivative=lambda n, x: n / x * op("besselk", n, x) - op("besselk", n + 1, x),
        enclosure=lambda n, x: x.bessel_k(n), is_slow=lambda n, x: abs(n) > 10**5),
    "lambertw": Function(
        "W", "LambertW", domain=lambda x: (nonnegative(x + exp(-1)),),
        derivative=lambda x: exp(-op("lambertw", x)) / (1 + op("lambertw", x)),
        enclosure=arb.lambertw),
    "lambertw_lower": Function(
        "W_{-1}", domain=lambda x: (nonnegative(x + exp(-1)), op("lt", x, 0)),
        derivative=lambda x: exp(-op("lambertw_lower", x)) / (1 + op("lambertw_lower", x)),
        enclosure=lambda x: x.lambertw(-1)),
    "erf": Function(
        _name("erf"), "erf", derivative=lambda x: 2 * exp(-(x**2)) / sqrt(PI), enclosure=arb.erf),
    "erfc": Function(
        _name("erfc"), "erfc", definition=lambda x: 1 - op("erf", x), enclosure=arb.erfc),
    "zeta": Function(
        r"\zeta", "zeta", domain=lambda s: (op("ne", s, 1),),
        derivative=lambda s: op("zeta_derivative", 1, s), enclosure=arb.zeta,
        is_slow=lambda s: s < -(10**9)),
    "zeta_derivative": Function(
        "", arity=2, domain=lambda n, s: (*_order(n), op("ne", s, 1)),
        derivative=lambda n, s: op("zeta_derivative", n + 1, s), enclosure=_zeta_derivative,
        is_slow=lambda n, s: s < -(10**9)),
}
# fmt: on

ENTRYWISE = frozenset({"add", "mul", "div", "pow", *FUNCTIONS}) - {"softmax", "logsumexp"}
"""The heads that act on a vector entry by entry."""


def unfolded(call: Op) -> Term | None:
    """The call by its definition, if its function has one."""
    function = FUNCTIONS.get(call.head)
    return function.definition(*call.args) if function and function.definition else None
