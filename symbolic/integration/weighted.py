"""Sums and integrals of weight · exp(exponent).

A positive factor of the weight joins the exponent. Any other factor w comes down from it, as the
derivative by s of the total of exp(exponent + s w), which is valid inside the open conditions.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import product

from symbolic.conditions import nonnegative, positive
from symbolic.errors import Unsupported
from symbolic.integration import changes, sticks, table
from symbolic.integration.deltas import linear_in_deltas
from symbolic.integration.exponentials import exponential, innermost, log_integral
from symbolic.integration.features import Combination, Feature, combined, is_affine, written
from symbolic.integration.integral import Integral, is_finite, settled, together, without_implied
from symbolic.integration.linearity import Linear
from symbolic.integration.matching import matches
from symbolic.integration.regions import Region, conditions_in, inside
from symbolic.kernel import Context
from symbolic.kernel.calculus import derivative
from symbolic.kernel.defined import is_infinite
from symbolic.terms import (
    INFINITY,
    ONE,
    ZERO,
    Op,
    Sym,
    Term,
    add,
    as_integer,
    exp,
    is_op,
    log,
    mul,
    op,
    parts,
)
from symbolic.trees import free_symbols, has_head, replaced, substitute

_MAX_DERIVATIVES = 8
_MAX_FREE_CHOICES = 3

Regions = tuple[Region, ...]


def integrate(
    weight: Term, exponent: Term, regions: Regions, kernel: Context, lenient: bool = False
) -> Integral:
    """In closed form, or else `Unsupported`."""
    return Linear(
        [region.variable for region in regions],
        conditions_in(regions),
        lambda feature, inner: of_feature(feature, exponent, regions, inner),
        _unknown,
        lenient,
    )(weight, kernel)


def _unknown(rest: Combination, _: Context) -> Integral:
    raise Unsupported(f"no rule gives the sum or integral of {combined(rest)}")


@lru_cache(maxsize=1 << 10)
def of_feature(
    feature: Feature, exponent: Term, regions: Regions, kernel: Context
) -> Integral | None:
    for rule in _RULES:
        with suppress(Unsupported):
            if result := rule(feature, exponent, regions, kernel):
                return result
    return None


def _by_listing(
    feature: Feature, exponent: Term, regions: Regions, kernel: Context
) -> Integral | None:
    *others, last = regions
    if last.kind != "points" or last.variable.shape:
        return None
    terms = [
        [substitute(t, {last.variable: p}) for t in (written(feature), exponent)]
        for p in last.points
    ]
    if not others:
        return Integral(add(*(weight * exp(power) for weight, power in terms)))
    totals = [integrate(weight, power, tuple(others), kernel) for weight, power in terms]
    return _added(totals, feature, regions, kernel)


def _keeps_sign(feature: Feature, regions: Regions, kernel: Context) -> bool:
    return inside(regions, kernel).holds(nonnegative(written(feature)))


def _added(
    totals: Sequence[Integral], feature: Feature, regions: Regions, kernel: Context
) -> Integral | None:
    """The totals of the feature over the parts of a region."""
    total = together(add(*(part.value for part in totals)), totals)
    if all(map(is_finite, totals)):
        return total
    sharp = _keeps_sign(feature, regions, kernel)
    if any(part.is_infinite for part in totals):
        return Integral(INFINITY) if sharp else None
    return Integral(total.value, without_implied(total.conditions, kernel), sharp and total.sharp)


def _by_pieces(
    feature: Feature, exponent: Term, regions: Regions, kernel: Context
) -> Integral | None:
    """Cut where absolute values turn. Two cuts in unknown order need one formula for both."""
    weight, region = written(feature), regions[0]
    poles = [op("abs", atom) for atom, power in feature if power < 0]
    turning = op("list", weight, *poles)
    if regions[1:] or region.variable.shape or region.kind == "points":
        return None
    cuts = changes.kinks(op("list", turning, exponent), region.variable, kernel)
    found = changes.pieces(region, cuts, kernel)
    if isinstance(found, list):
        if len(found) < 2 or (len(cuts) == 1 and not has_head(turning, "abs")):
            return None
        totals = [integrate(weight, exponent, (piece,), kernel, lenient=True) for piece in found]
        return _added(totals, feature, regions, kernel)
    first, second = found
    if first not in cuts:
        return None
    sides = [kernel.assuming(op(order, first, second)) for order in ("lt", "gt")]
    cases = [of_feature(feature, exponent, regions, side) for side in sides]
    if not cases[0] or not cases[1] or any(c and (c.conditions or c.is_infinite) for c in cases):
        return None
    for guess in _with_distance(cases[0].value, second - first, kernel):
        if sides[0].equal(guess, cases[0].value) and sides[1].equal(guess, cases[1].value):
            return Integral(kernel.simplify(guess))
    return None


def _with_distance(value: Term, gap: Term, kernel: Context) -> Iterator[Term]:
    """Guesses at a value that was found for gap > 0, as a function of |gap|."""
    for symbol in free_symbols(gap):
        slope = kernel.simplify(derivative(gap, symbol)) if not symbol.shape else ZERO
        if not slope.free and slope is not ZERO:
            yield substitute(value, {symbol: symbol + (op("abs", gap) - gap) / slope})


def _by_inverse(
    feature: Feature, exponent: Term, regions: Regions, kernel: Context
) -> Integral | None:
    """A linear function of S⁻¹, where S is the Wishart entry's variable."""
    region, x = regions[0], regions[0].variable
    if regions[1:] or region.kind != "posdef":
        return None
    mean, inverse = x.but(role="integration"), op("inverse", x)
    for own, moved in ((inverse, exponent), (x, changes.inverted(exponent, x))):
        linear = replaced(written(feature), {own: mean})
        if x in linear.free or not is_affine(linear, [mean]):
            continue
        for match in matches(moved, region, kernel):
            value, condition = map(match.filled, table.MEAN_INVERSE)
            value = substitute(linear, {mean: value}) * exp(
                match.filled(match.entry.logarithm) + match.constant
            )
            result = settled(
                Integral(value, (*map(match.filled, match.entry.converges), condition)), kernel
            )
            if result.is_infinite:
                return result if _keeps_sign(feature, regions, kernel) else None
            return result.with_value(kernel.assuming(*result.conditions).simplify(value))
    return None


def _absolute_bound(
    feature: Feature, exponent: Term, regions: Regions, kernel: Context
) -> Integral | None:
    """Conditions under which any order gives one total.

    For v w, where v ≥ 0 and w changes sign, they come from |v w| ≤ v + v w².
    """
    signed = {pair for pair in feature if not _keeps_sign((pair,), regions, kernel)}
    if not signed:
        return Integral(ZERO)
    rest = tuple(pair for pair in feature if pair not in signed)
    square = tuple((atom, power * (1 + ((atom, power) in signed))) for atom, power in feature)
    if not _keeps_sign(square, regions, kernel):
        return None
    bounds = [of_feature(part, exponent, regions, kernel) for part in (rest, square)]
    finite = [bound for bound in bounds if bound and not bound.is_infinite]
    if len(finite) < len(bounds):
        return None
    return Integral(ZERO, together(ZERO, finite).conditions, sharp=False)


def _in_turn(
    feature: Feature, exponent: Term, regions: Regions, kernel: Context
) -> Integral | None:
    """One variable after another, where the total converges absolutely."""
    bound = _absolute_bound(feature, exponent, regions, kernel) if regions[1:] and feature else None
    if bound is None:
        return None
    for region in innermost(regions):
        others = tuple(other for other in regions if other is not region)
        with suppress(Unsupported):
            outer = inside(others, kernel)
            inner = integrate(written(feature), exponent, (region,), outer)
            total = log_integral(exponent, (region,), outer)
            if total and is_finite(inner) and is_finite(settled(total, outer)):
                mean = outer.simplify(inner.value * exp(-total.value))
                rest = integrate(mean, total.value, others, kernel.assuming(*bound.conditions))
                return together(rest.value, (bound, rest))
    return None


def _by_sticks(
    feature: Feature, exponent: Term, regions: Regions, kernel: Context
) -> Integral | None:
    if regions[1:] or not sticks.is_stick(region := regions[0]):
        return None
    weight, moved = (sticks.in_shares(term, region) for term in (written(feature), exponent))
    return integrate(weight, moved + sticks.log_jacobian(region), (sticks.cube(region),), kernel)


def _on_unit_interval(
    feature: Feature, exponent: Term, regions: Regions, kernel: Context
) -> Integral | None:
    """There a polynomial is a sum of positive powers, whatever its sign was."""
    region = regions[0]
    if regions[1:] or region.variable.shape or region.kind != "interval" or not region.is_bounded:
        return None
    for change in changes.standardizing(region, kernel):
        if (change.region.low, change.region.high) != (region.low, region.high):
            weight = substitute(written(feature), {region.variable: change.value})
            return integrate(
                weight, change.applied(exponent, region.variable), (change.region,), kernel
            )
    return None


def _as_power_series(
    feature: Feature, exponent: Term, regions: Regions, kernel: Context
) -> Integral | None:
    """In a base of either sign. Within its radius the series is analytic, so a formula that
    holds for positive bases holds throughout, if it is analytic there too."""
    region, k, z = regions[0], regions[0].variable, Sym("z", role="integration")
    if regions[1:] or k.shape or region.kind != "range" or not is_infinite(region.high):
        return None
    powers = [
        a for a, e in feature if e == 1 and is_op(a, "pow") and k not in parts(a, "pow")[0].free
    ]
    if not powers or not kernel.holds(nonnegative(region.low)):
        return None
    ratio: Term = ONE
    for base, degree in (parts(atom, "pow") for atom in powers):
        step = kernel.simplify(derivative(degree, k))
        if not all(
            as_integer(n) is not None
            for n in (step, kernel.simplify(substitute(degree, {k: ZERO})))
        ):
            return None
        ratio *= base**step
    rest = tuple(pair for pair in feature if pair[0] not in powers)
    found = of_feature(rest, exponent + k * log(z), regions, kernel.assuming(positive(z)))
    if found is None or found.is_infinite:
        return None
    radius = [substitute(c, {z: side}) for c in found.conditions for side in (z, -z)]
    if not _is_analytic(found.value, z, kernel.assuming(*radius)):
        return None
    needed = tuple(c for c in (substitute(c, {z: ratio}) for c in radius) if not kernel.holds(c))
    first = substitute(mul(*powers), {k: ZERO})
    return Integral(first * substitute(found.value, {z: ratio}), needed, sharp=not needed)


def _is_analytic(term: Term, z: Sym, kernel: Context) -> bool:
    """But for poles, on all of the domain."""
    if not isinstance(term, Op) or z not in term.free:
        return True
    if term.head == "log" or (term.head == "pow" and as_integer(term.args[1]) is None):
        is_smooth = kernel.holds(positive(term.args[0]))
    else:
        is_smooth = term.head in ("add", "mul", "div", "pow", "exp")
    return is_smooth and all(_is_analytic(argument, z, kernel) for argument in term.args)


def _by_table(
    feature: Feature, exponent: Term, regions: Regions, kernel: Context
) -> Integral | None:
    choices = [_ways(atom, power, inside(regions, kernel)) for atom, power in feature]
    if sum(len(ways) > 1 for ways in choices) > _MAX_FREE_CHOICES:
        return None
    for joins in product(*choices):
        tilted, tilts = exponent, dict[Sym, int]()
        for k, ((atom, power), is_joined) in enumerate(zip(feature, joins, strict=True)):
            if is_joined:
                tilted += power * log(op("abs", atom))
            else:
                tilts[s := Sym(f"s{k}", role="integration")] = int(power)
                tilted += s * atom
        if (found := log_integral(tilted, regions, kernel)) is None:
            continue
        with suppress(Unsupported):
            result = _derived(found, tilts, kernel)
            doubtful = result.is_infinite or result.conditions
            if not doubtful or not tilts:
                return result
            if not result.is_infinite:
                # The factor that came down may be what makes it converge at the edge.
                return Integral(result.value, result.conditions, sharp=False)
    return None


def _ways(atom: Term, power: Fraction, within: Context) -> list[bool]:
    """Whether the factor may join the exponent (True) or come down from it, the better first."""
    sign = within.sign(atom)
    joins = [True] * (sign == 1 or (sign == -1 and power % 2 == 0))
    comes = [False] * (power in range(1, _MAX_DERIVATIVES + 1) and not is_op(atom, "exp"))
    return comes + joins if is_op(atom, "log") else joins + comes


def _derived(found: Integral, orders: dict[Sym, int], kernel: Context) -> Integral:
    at_zero = dict.fromkeys(orders, ZERO)
    conditions = tuple(substitute(condition, at_zero) for condition in found.conditions)
    result = settled(Integral(found.value, conditions, found.sharp), kernel)
    if result.is_infinite:
        return result
    factor: Term = ONE
    for s, order in orders.items():
        slope = derivative(found.value, s)
        for _ in range(order):
            factor = derivative(factor, s) + factor * slope
    finite = kernel.assuming(*result.conditions)
    logarithm = substitute(found.value, at_zero)
    if has_head(logarithm, "delta"):
        logarithm = finite.simplify(linear_in_deltas(finite.simplify(logarithm)))
    value = finite.simplify(substitute(factor, at_zero) * exponential(logarithm))
    return result.with_value(linear_in_deltas(value) if has_head(logarithm, "delta") else value)


_RULES = (
    _by_listing,
    _by_pieces,
    _as_power_series,
    _by_table,
    _by_inverse,
    _by_sticks,
    _on_unit_interval,
    _in_turn,
)
