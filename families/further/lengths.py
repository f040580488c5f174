"""The length of a family of one parameter: an antiderivative of √F″, if a guess proves right."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from families.model import Member, Model
from symbolic.errors import Unsupported
from symbolic.kernel import Context
from symbolic.kernel.calculus import derivative
from symbolic.terms import ONE, Sym, Term, log, op, sqrt
from symbolic.textbook import textbook
from symbolic.trees import fresh_index


def speed(model: Model) -> Term:
    """Tidy under its root, since the kernel may search long for the sign of F″."""
    kernel = model.kernel(*model.domain, *model.regular)
    return sqrt(textbook(kernel.gradient(model.gradient, model.theta), kernel.domain))


@lru_cache(maxsize=128)
def arc_length(model: Model) -> Term | None:
    """A function of θ that the kernel shows to be defined on the domain, with the slope √F″."""
    theta, kernel = model.theta, model.kernel(*model.domain)
    assert isinstance(theta, Sym)
    second = kernel.gradient(model.gradient, theta)
    with suppress(Unsupported):
        for guess in (*_powers(second, theta, kernel), *_quadratics(second, theta, kernel)):
            slope = derivative(guess, theta)
            sign = kernel.sign(slope) if kernel.equal(slope**2, second) else None
            if sign and not kernel.undischarged(op("list", guess, slope)):
                return sign * guess
    return None


def _powers(variance: Term, theta: Sym, kernel: Context) -> Iterator[Term]:
    """Where the variance is a constant, an exponential, or a power of θ − c."""
    root = sqrt(variance)
    if kernel.is_zero(slope := derivative(variance, theta)):
        yield root * theta
        return
    scale = kernel.simplify(2 * variance / slope)
    ratio = kernel.simplify(1 + derivative(scale, theta))
    if kernel.is_zero(ratio):
        yield kernel.simplify(scale * root) * log(root)
    elif theta not in ratio.free:
        yield kernel.simplify(scale * root / ratio)


def _quadratics(variance: Term, theta: Sym, kernel: Context) -> Iterator[Term]:
    """Where the variance is aη² + bη + c."""
    rise = kernel.simplify(derivative(variance, theta) / variance)
    a = kernel.simplify(derivative(rise, theta) / variance / 2)
    if theta in a.free or not (bend := kernel.sign(a)):
        return
    discriminant = kernel.simplify(rise**2 - 4 * a * variance)
    if (roots := kernel.sign(discriminant)) == -1:
        yield op("asinh", kernel.simplify(rise / sqrt(-discriminant))) / sqrt(a)
    elif roots == 1:
        side = ONE * (kernel.sign(rise) or 1) if bend == 1 else ONE
        share = kernel.simplify(bend * (side * rise / sqrt(discriminant) - 1) / 2)
        yield 2 * op("asinh" if bend == 1 else "asin", sqrt(share)) / sqrt(bend * a)


def distance(p: Member, q: Member) -> Term:
    """The Fisher–Rao distance, which is an explicit integral where no antiderivative is found."""
    model = p.model
    if not isinstance(model.theta, Sym) or model.theta.shape:
        raise Unsupported("the Fisher–Rao distance is found only for one parameter")
    if (length := arc_length(model)) is not None:
        return op("abs", p.value(length) - q.value(length))
    u = fresh_index(p.theta, q.theta, *model.constants, *p.constants.values(), letters="uvw")
    body = Member(model, u, p.constants).value(speed(model))
    return op("abs", op("integral", body, u, q.theta, p.theta))
