"""What F* does at and beyond the edge of ∇F(Θ)."""

from collections.abc import Iterator
from functools import partial

from families import quantities
from families.duality.legendre import Transform
from families.roles import CONJUGATE
from symbolic.conditions import positive
from symbolic.inversion.effort import briefly
from symbolic.inversion.limits import limit
from symbolic.kernel.defined import is_infinite
from symbolic.phrases import Phrase, phrase
from symbolic.terms import ZERO, Op, Term, is_op, log, op
from symbolic.textbook import textbook
from symbolic.trees import calls

_SECONDS = 0.5
_ZERO_LOG_ZERO = op("eq", Op("mul", (ZERO, log(ZERO))), ZERO)


def _equation(eta: Term, value: Term) -> Term:
    return op("eq", quantities.applied(CONJUGATE, eta), value)


def at_the_ends(transform: Transform) -> Iterator[Phrase]:
    """For a family of one parameter. Past a finite slope at a finite end, F* is a straight line."""
    part = transform.part
    if transform.slopes is None or part.interval is None:
        return
    [x], [eta] = part.variables, transform.mapping
    for (end, side), (edge, _) in zip(part.interval.ends, transform.slopes.ends, strict=True):
        if is_infinite(edge):
            continue
        gap = x * edge - part.function if is_infinite(end) else -part.function
        value = briefly(partial(limit, gap, x, end, side, part.constants), _SECONDS)
        if value is None or is_infinite(value):
            continue
        if is_op(value, "add"):
            value = textbook(value, part.constant_conditions)
        if is_infinite(end):
            yield phrase("duality.boundary", equation=_equation(edge, value))
        else:
            beyond = op("le" if side > 0 else "ge", eta, textbook(edge, part.constant_conditions))
            line = _equation(eta, end * eta + value)
            yield phrase("duality.beyond", equation=line, condition=beyond)


def in_general(transform: Transform) -> Iterator[Phrase]:
    if transform.has_corners:
        yield phrase("duality.corners")
    elif transform.is_steep is False:
        yield phrase("duality.not_steep")
    domain = transform.image.domain or ()
    positives = [eta for eta in transform.mapping if positive(eta) in domain]
    for product in calls(transform.conjugate or ZERO, "mul") if positives else ():
        match product.args:
            case (*_, a, Op("log", (b,))) if a is b and not a.free.isdisjoint(positives):
                yield phrase("duality.zero_log_zero", convention=_ZERO_LOG_ZERO)
                return
