"""That F is the logarithm of the total of h exp(θ·t) over the support; and finding F so."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice, product
from math import prod

from families.model import Model, assigned, blocks, pairing
from families.roles import SAMPLE
from families.series import diverges, series_in
from families.spelling import named, plain
from families.support import almost_everywhere, classified, holds_on, is_discrete
from symbolic.conditions import FALSE, Domain, negation, nonnegative
from symbolic.errors import InputError, Unsupported
from symbolic.integration.explicit import explicit
from symbolic.integration.exponentials import log_integral
from symbolic.integration.integral import Integral, is_finite, settled, tidied
from symbolic.integration.regions import Region, inside, listed_points
from symbolic.integration.weighted import integrate
from symbolic.inversion.effort import briefly
from symbolic.kernel import Context
from symbolic.kernel.defined import conditions_of
from symbolic.kernel.explicit import explicit as written_out
from symbolic.numeric.enclosure import truth
from symbolic.numeric.scalars import Undefined
from symbolic.numeric.search import Counterexample, counterexample, points
from symbolic.numeric.value import evaluate
from symbolic.phrases import Phrase, phrase
from symbolic.terms import ZERO, Op, Sym, Term, add, exp, log, op, parts
from symbolic.textbook import textbook
from symbolic.trees import calls, free_symbols, fresh_index, has_head, rewrite, substitute

_WRONG = "F doesn't normalize the density on this support and carrier"
_MAX_STATES = 256
_POINTS = 4
_TOLERANCE = {True: 1e-7, False: 1e-4}
"""How far from 1 a total must be to be refused, by whether it is certified."""


class NoRule(InputError):
    """The table has no entry for a sum or an integral, which may well be finite."""


def check_normalized(model: Model) -> tuple[Phrase, ...]:
    """What had to be assumed. Raises `InputError`, with a point, if p(x; θ) is no density."""
    if model.support is None or model.statistic is None:
        return ()
    assert model.carrier is not None and model.sample is not None
    kernel, assumed = model.kernel(*model.domain), (phrase("normalization.assumed"),)
    try:
        regions = classified(model.sample, model.support, kernel)
    except Unsupported:
        return assumed
    is_sound = check_integrand(model.statistic, model.carrier, regions, kernel)
    found = _log_total(model, regions, kernel)
    if series_in(model.log_normalizer) and _is_its_own_total(model, regions, kernel):
        return () if is_sound else assumed
    if found and is_finite(found) and _is_same(found.value, model.log_normalizer, kernel):
        return () if is_sound else assumed
    found, verb = found if is_sound else None, "sums" if is_discrete(regions) else "integrates"
    if found:
        _refuse_if_infinite(model, found, verb)
    briefly(partial(_refuse_if_wrong, model, regions, found, verb))
    if found and not found.is_infinite:
        _refuse_if_different(model, found)
    return assumed


def is_regular(model: Model) -> bool:
    """Whether the table shows that the total is infinite outside Θ, which makes F steep."""
    assert model.sample and model.support is not None
    kernel = model.kernel()
    regions = classified(model.sample, model.support, kernel)
    found = _log_total(model, regions, kernel)
    if found is None or found.is_infinite or not found.sharp:
        return False
    return all(map(kernel.assuming(*found.conditions).holds, model.domain))


def log_normalizer(model: Model, converges: bool = False) -> tuple[Term, Domain]:
    """F, from t, h and the support; and where in the model's domain it is finite.

    A total that has no rule is left as it stands, if the declaration says where it `converges`.
    """
    assert model.statistic and model.carrier and model.sample and model.support is not None
    kernel = model.kernel(*model.domain)
    try:
        regions = classified(model.sample, model.support, kernel)
    except Unsupported as cause:
        raise InputError(f"F can't be found on this support, since {cause}: state F") from None
    check_integrand(model.statistic, model.carrier, regions, kernel)
    found = _log_total(model, regions, kernel)
    kind = "sum" if is_discrete(regions) else "integral"
    if found is None:
        is_plain = not any(region.variable.shape for region in regions)
        if converges and is_plain:
            return log(_total(model, regions)), ()
        raise NoRule(
            f"no rule gives the {kind} of h(x) exp(θ·t(x)) over the support: state F"
            + ", or the `domain` of θ on which it converges" * is_plain
        )
    if found.is_infinite:
        raise InputError(f"the {kind} of h(x) exp(θ·t(x)) over the support is infinite for every θ")
    if has_head(found.value, "delta"):  # t lists the entries of a short vector
        conditions = (c for whole in found.conditions for c in parts(written_out(whole), "and"))
        found = Integral(
            kernel.simplify(written_out(found.value)), tuple(tidied(c, kernel) for c in conditions)
        )
    domain: Domain = ()
    for condition in sorted(found.conditions, key=_simplest_first):
        domain += (tidied(condition, kernel.assuming(*domain)) if domain else condition,)
    orders = (call.args[0] for call in calls(found.value, "besseli", "besselk"))
    if not op("list", *orders).free.isdisjoint(blocks(model.theta)):  # No rule differentiates so.
        return log(_total(model, regions)), domain
    function = textbook(found.value, (*kernel.domain, *domain))
    values = [listed_points(region, _MAX_STATES) or () for region in regions]
    is_few = 0 < prod(map(len, values)) <= _MAX_STATES
    if is_few and (regions[1:] or has_head(function, "abs")):
        # A book writes a partition function out, unless factoring makes it much shorter.
        listed = log(_over_states(model, regions, product(*values), kernel))
        if has_head(function, "abs") or 3 * function.size > 2 * listed.size:
            return listed, domain
    return function, domain


def _over_states(
    model: Model, regions: tuple[Region, ...], states: Iterable[tuple[Term, ...]], kernel: Context
) -> Term:
    """A finite total, with one term for each value of t."""
    assert model.statistic and model.carrier
    weights: defaultdict[Term, list[Term]] = defaultdict(list)
    for state in states:
        at = {region.variable: value for region, value in zip(regions, state, strict=True)}
        power = kernel.simplify(substitute(pairing(model.theta, model.statistic), at))
        weights[power].append(substitute(model.carrier, at))
    total = {power: kernel.simplify(add(*weights[power])) for power in weights}
    return add(*(c if power is ZERO else c * exp(power) for power, c in total.items()))


def _simplest_first(condition: Term) -> tuple[int, list[object]]:
    return len(condition.free), [symbol.order for symbol in free_symbols(condition)]


def _total(model: Model, regions: tuple[Region, ...]) -> Term:
    """The sum or integral of h exp(θ·t) as it stands, in letters that are not the sample's."""
    assert model.statistic and model.carrier
    powers = (pairing(*pair) for pair in assigned(model.theta, model.statistic).items())
    total = explicit(model.carrier * exp(add(*powers)), regions)

    def renamed(node: Term) -> Term:
        match node:
            case Op("sum" | "integral" as head, (body, Sym(role=SAMPLE.role) as x, low, high)):
                k = fresh_index(total, node, letters="kjl" if head == "sum" else "uvw")
                return op(head, substitute(body, {x: k}), k, low, high)
        return node

    return rewrite(total, renamed)


def _is_its_own_total(model: Model, regions: tuple[Region, ...], kernel: Context) -> bool:
    with suppress(Unsupported):
        return kernel.equal(log(_total(model, regions)), model.log_normalizer)
    return False


def _log_total(model: Model, regions: tuple[Region, ...], kernel: Context) -> Integral | None:
    assert model.statistic and model.carrier
    power, carrier = pairing(model.theta, model.statistic), model.carrier
    with suppress(Unsupported):
        found = log_integral(log(carrier) + power, regions, kernel)
        if found is not None:
            return settled(found, kernel)
        if all(region.is_discrete and region.is_bounded for region in regions):
            return Integral(log(_total(model, regions)))
        total = integrate(carrier, power, regions, kernel, lenient=True)
        return total if total.is_infinite else total.with_value(log(total.value))
    return None


def _is_same(found: Term, declared: Term, kernel: Context) -> bool:
    """The table's value is defined but at removable singularities, which continuity covers."""
    return kernel.equal(found, declared) or kernel.assuming(*conditions_of(found)).equal(
        found, declared
    )


def check_integrand(
    statistic: Term, carrier: Term, regions: tuple[Region, ...], kernel: Context
) -> bool:
    """Whether t and h are proved defined, and h ≥ 0. Raises `InputError` where they are not."""
    for region in (r for r in regions if r.is_bounded and r.kind in ("interval", "range")):
        if kernel.holds(op("gt" if region.is_discrete else "ge", region.low, region.high)):
            raise InputError("the support is empty: its lower bound is not below its upper one")
    needs = [(c, "t(x) is undefined") for c in conditions_of(statistic)]
    needs += [(c, "h(x) is undefined") for c in conditions_of(carrier)]
    needs.append((nonnegative(carrier), "h(x) is negative"))
    proved = [refuse_unless(condition, fault, regions, kernel) for condition, fault in needs]
    return all(proved)


def refuse_unless(
    condition: Term, fault: str, regions: tuple[Region, ...], kernel: Context
) -> bool:
    """Whether the condition is proved on the support. Raises `InputError` where it fails."""
    if holds_on(condition, regions, kernel):
        return True
    if series_in(condition):  # Its values are too slow to search.
        return False
    needed = almost_everywhere(condition, regions, kernel)
    for point in _failing(needed, inside(regions, kernel).domain, ()):
        shown = {symbol: value for symbol, value in point.items() if symbol in condition.free}
        raise InputError(f"{fault}{at_point(shown)}, which is in the support")
    return False


def _failing(
    condition: Term, domain: Domain, terms: tuple[Term, ...]
) -> Iterator[Mapping[Sym, Term]]:
    symbols = free_symbols(condition, *domain, *terms)
    aimed = (*domain, opposite) if (opposite := negation(condition)) else domain
    for point in islice(points(aimed, symbols), 4 * _POINTS):
        if truth(condition, point) is False:
            yield point


def at_point(point: Mapping[Sym, Term]) -> str:
    return f" at {named(point)}" if point else ""


def _refuse_if_different(model: Model, found: Integral) -> None:
    """Against the table's exact total, however small the difference or far out the point."""
    domain = model.kernel(*model.domain, *found.conditions).domain
    case = briefly(partial(counterexample, found.value, model.log_normalizer, domain))
    if isinstance(case, Counterexample) and not any(
        isinstance(side, Exception) for side in (case.left, case.right)
    ):
        right = plain(textbook(found.value, domain))
        raise InputError(f"{_WRONG}:{at_point(case.point)} it differs from {right}")


def _refuse_if_infinite(model: Model, found: Integral, verb: str) -> None:
    """Where the table's total is infinite on a part of the declared domain."""
    domain = model.kernel(*model.domain).domain
    for condition in (FALSE,) if found.is_infinite else found.conditions if found.sharp else ():
        for point in _failing(condition, domain, (model.theta,)):
            finite = f"; it is finite only where {plain(op('and', *found.conditions))}"
            remark = "" if found.is_infinite else finite
            raise InputError(f"{_WRONG}:{at_point(point)} it {verb} to infinity{remark}")


def _refuse_if_wrong(
    model: Model, regions: tuple[Region, ...], found: Integral | None, verb: str
) -> None:
    """By the table's total where there is one, and else by numerical summation or quadrature."""
    assert model.statistic is not None and model.carrier is not None
    domain = model.kernel(*model.domain).domain
    density = model.carrier * exp(pairing(model.theta, model.statistic) - model.log_normalizer)
    for point in islice(points(domain, free_symbols(model.theta, *model.constants)), _POINTS):
        if found and all(truth(condition, point) for condition in found.conditions):
            total, right = exp(found.value - model.log_normalizer), found.value
        elif diverges(substitute(_total(model, regions), point)):
            raise InputError(f"{_WRONG}:{at_point(point)} it {verb} to infinity")
        else:
            total, right = explicit(density, regions), None
        if (value := total_unless_one(total, point)) is not None:
            remark = f"; F should be {plain(textbook(right, domain))}" if right else ""
            raise InputError(f"{_WRONG}:{at_point(point)} it {verb} to {value:.6g}, not 1{remark}")


def total_unless_one(total: Term, point: Mapping[Sym, Term]) -> float | None:
    with suppress(Unsupported, Undefined):
        estimate = evaluate(total, point, digits=8)
        if abs((value := estimate.floats()) - 1) > _TOLERANCE[estimate.certified]:
            return float(value)
    return None
