"""Changes of variable, each one-to-one from a region of the table onto the given one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from symbolic.errors import Unsupported
from symbolic.integration.features import Combination, written
from symbolic.integration.regions import Region
from symbolic.integration.table import HALF_LINE, LINE, NATURALS, UNIT, u
from symbolic.kernel import Context
from symbolic.kernel.calculus import derivative
from symbolic.kernel.defined import is_infinite
from symbolic.terms import ONE, ZERO, Sym, Term, exp, is_op, log, op
from symbolic.trees import calls, has_head, substitute


@dataclass(frozen=True)
class Change:
    """The old variable takes the `value` as the new one runs over the region."""

    value: Term
    region: Region

    def applied(self, exponent: Term, old: Sym) -> Term:
        """The exponent of the new integrand."""
        moved = substitute(exponent, {old: self.value})
        if self.region.is_discrete or (slope := derivative(self.value, u)) is ONE:
            return moved
        return moved + log(op("abs", slope))


def standardizing(region: Region, kernel: Context) -> Iterator[Change]:
    """Onto the line, a half-line or the unit interval; for a sum, onto 0, 1, 2, …"""
    low, high = region.low, region.high
    half = NATURALS if region.is_discrete else HALF_LINE
    if not region.is_bounded:
        if is_infinite(low) and is_infinite(high):
            yield Change(u, region.but(variable=u))
        else:
            yield Change(high - u if is_infinite(low) else low + u, half)
    elif region.is_discrete:
        yield Change(low + u, half.but(high=kernel.simplify(high - low)))
    elif kernel.holds(op("le", low, high)):
        yield Change(u, region.but(variable=u))
        if (low, high) != (ZERO, ONE):
            yield Change(low + (high - low) * u, UNIT)
        if kernel.sign(low) == 1:
            yield Change(low * exp(u * log(high / low)), UNIT)


def suggested(region: Region, found: Combination, within: Context) -> Iterator[Change]:
    """The changes that would straighten some feature of the exponent."""
    features = [written(feature) for feature in found if feature]
    logs = [call.args[0] for f in features for call in calls(f, "log") if u in call.free]
    squared_log = any(is_op(atom, "log") and e == 2 for feature in found for atom, e in feature)
    inner = [*features, *(within.simplify(derivative(argument, u) * u) for argument in logs)]
    degrees = _constants([u * derivative(term, u) / term for term in inner], within)
    curved = [*features, *(derivative(argument, u) for argument in logs)]
    rates = _constants([derivative(t, u) / t for t in curved if has_head(t, "exp")], within)
    if region == HALF_LINE:
        if squared_log:
            yield Change(log(1 + exp(u)) if rates else exp(u), LINE)
        yield from (Change(u ** (1 / k), HALF_LINE) for k in degrees if k is not ONE)
        yield from (Change(-log(u) / op("abs", k), UNIT) for k in rates)
        for offset in _constants([term / derivative(term, u) - u for term in logs], within):
            if within.sign(offset) == 1:
                yield Change(offset * u / (1 - u), UNIT)
    elif region == LINE:
        yield from (Change(log(u) / k, HALF_LINE) for k in rates)
    elif region == UNIT:
        if squared_log:
            yield Change(1 / (1 + exp(-u)), LINE)
        yield from (Change(u ** (1 / op("abs", k)), UNIT) for k in degrees if k is not ONE)
        if any(has_head(term, "log") for term in logs) or squared_log:
            yield Change(exp(-u), HALF_LINE)


def _constants(terms: list[Term], within: Context) -> list[Term]:
    """Those of the terms that are constants of known sign, simplified."""
    found: dict[Term, None] = {}
    for term in terms:
        with suppress(Unsupported):
            if u not in (value := within.simplify(term)).free and within.sign(value):
                found[value] = None
    return list(found)


def inverted(exponent: Term, x: Sym) -> Term:
    """The Jacobian of X ↦ X⁻¹ on symmetric d × d matrices is |X|^−(d + 1)."""
    return substitute(exponent, {x: op("inverse", x)}) - (x.shape[0] + 1) * log(op("det", x))


def kinks(term: Term, x: Sym, kernel: Context) -> list[Term]:
    """The points at which an absolute value of a linear function of x turns."""
    found: dict[Term, None] = {}
    for inner in (call.args[0] for call in calls(term, "abs") if x in call.free):
        slope = kernel.simplify(derivative(inner, x))
        if x not in slope.free and kernel.sign(slope):
            found[kernel.simplify(x - inner / slope)] = None
    return [point for point in found if x not in point.free]


def pieces(region: Region, cuts: list[Term], kernel: Context) -> list[Region] | tuple[Term, Term]:
    """The region cut at these points; or two points whose order is not known."""
    ends = [region.low, region.high]
    for cut in cuts:
        if region.is_discrete and not kernel.holds(op("integer", cut)):
            raise Unsupported("a sum is cut only at a whole number")
        place = 0
        for end in ends:
            if is_infinite(end):
                place += end is ends[0]
            elif kernel.holds(op("le", cut, end)):
                break
            elif kernel.holds(op("ge", cut, end)):
                place += 1
            else:
                return end, cut
        if 0 < place < len(ends) and (
            is_infinite(ends[place]) or not kernel.equal(cut, ends[place])
        ):
            ends.insert(place, cut)
    step = int(region.is_discrete)
    return [
        region.but(low=low, high=high if high is ends[-1] else high - step)
        for low, high in pairwise(ends)
    ]
