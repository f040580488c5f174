"""F and its domain for a density, and the check that the density's own constant is right."""

from dataclasses import replace
from itertools import islice

from families.model import Model, assigned, blocks, pairing
from families.normalization import NoRule, at_point, log_normalizer, refuse_unless, total_unless_one
from families.spelling import plain
from families.support import is_discrete
from symbolic.conditions import Domain, nonnegative, positive
from symbolic.errors import InputError
from symbolic.integration.features import combined, separated
from symbolic.integration.integral import tidied
from symbolic.integration.regions import Region, inside, regions_of
from symbolic.inversion import guide_for, invert
from symbolic.inversion.limits import limit
from symbolic.kernel import Context
from symbolic.kernel.calculus import derivative
from symbolic.kernel.defined import conditions_of
from symbolic.numeric.search import points, witness
from symbolic.phrases import phrase
from symbolic.shapes import shape
from symbolic.terms import Term, exp, is_op, log
from symbolic.textbook import textbook, textbook_conditions
from symbolic.trees import free_symbols, substitute

_POINTS = 4


def with_normalizer(model: Model, density: Term, regions: tuple[Region, ...]) -> Model:
    chart = model.ordinary
    assert chart and model.statistic and model.carrier and model.sample
    kernel = model.kernel(*chart.domain)
    unnormalized = log(model.carrier) + pairing(chart.theta, model.statistic)
    declared = _constant(unnormalized - log(density), regions, kernel)
    try:
        function, domain = log_normalizer(model)
    except NoRule:
        function, domain = _by_inversion(model, declared)
    wanted = [model.at(condition, chart.theta) for condition in domain]
    if not regions[1:] and not regions[0].variable.shape:
        wanted += [
            positive(substitute(density, {regions[0].variable: p})) for p in regions[0].points
        ]
    needed = [tidied(condition, kernel) for condition in wanted if not kernel.holds(condition)]
    kernel = kernel.assuming(*needed)
    if witness(kernel.domain, chart.symbols) is None:
        raise InputError(
            "no values of the parameters were found for which the density has a finite total"
        )
    # That a series converges is asked of F, which holds it too.
    needs = (*(c for c in conditions_of(density) if not is_op(c, "exists")), nonnegative(density))
    proved = [
        refuse_unless(c, "the density is undefined or negative", regions, kernel) for c in needs
    ]
    proved.append(_check_total(model.at(function, chart.theta), declared, regions, kernel))
    own = tuple(c for c in domain if not c.free.isdisjoint(blocks(model.theta)))
    ranges = textbook_conditions((*chart.domain, *needed), model.constant_conditions)
    return replace(
        model,
        log_normalizer=function,
        domain=own,
        constant_conditions=(*model.constant_conditions, *(c for c in domain if c not in own)),
        ordinary=replace(
            chart,
            theta=textbook(chart.theta, kernel.domain),
            domain=tuple(c for c in ranges if not c.free.isdisjoint(chart.symbols)),
        ),
        assumptions=() if all(proved) else (phrase("normalization.density"),),
    )


def _constant(term: Term, regions: tuple[Region, ...], kernel: Context) -> Term:
    """The value of a term that the kernel finds to be the same all over the support."""
    x, within = regions[0].variable, inside(regions, kernel)
    found = separated(term, [region.variable for region in regions], within)
    if not any(found):
        return combined(found)
    values = [substitute(term, {x: point}) for point in regions[0].points if not regions[1:]]
    if values and all(kernel.equal(value, values[0]) for value in values):
        return values[0]
    raise InputError(
        "the density could not be written as h(x) exp(θ·t(x) − F(θ)): state `t` and `F`"
    )


def _by_inversion(model: Model, declared: Term) -> tuple[Term, Domain]:
    """F from the density's own constant, where the table has no entry."""
    chart = model.ordinary
    assert chart is not None
    natural = textbook(chart.theta, (*model.constant_conditions, *chart.domain))
    mapping = assigned(model.theta, natural)
    unknowns = [p for p in chart.symbols if p in chart.theta.free]
    guide = guide_for(mapping, unknowns, (*model.constant_conditions, *chart.domain))
    inverse = invert(mapping, unknowns, guide)
    if inverse is None or not (function := substitute(declared, inverse)).free.isdisjoint(
        chart.symbols
    ):
        raise InputError(
            f"the natural parameter is {plain(natural)}, but F could not be found in it:"
            " state `t` and `F`"
        )
    defined = [c for value in inverse.values() for c in conditions_of(value)]
    conditions = (*defined, *(substitute(condition, inverse) for condition in chart.domain))
    conditions = _image_of_interval(model, natural) or conditions
    domain = textbook_conditions(conditions, model.constant_conditions)
    return textbook(function, (*model.constant_conditions, *domain)), domain


def _image_of_interval(model: Model, natural: Term) -> Domain:
    """A one-to-one continuous map takes an interval to the one between its limits."""
    chart = model.ordinary
    assert chart is not None
    if shape(natural) or len(chart.symbols) != 1:
        return ()
    kernel, [x] = model.kernel(), chart.symbols
    [region] = regions_of([x], chart.domain, kernel)
    ends = ((region.low, 1), (region.high, -1))
    first, last = (limit(natural, x, end, side, kernel) for end, side in ends)
    direction = kernel.assuming(*chart.domain).sign(derivative(natural, x))
    if not direction or first is None or last is None:
        return ()
    low, high = (first, last)[::direction]
    return Region(blocks(model.theta)[0], "interval", low, high).conditions


def _check_total(true: Term, declared: Term, regions: tuple[Region, ...], kernel: Context) -> bool:
    """Whether the total is proved to be 1. Raises `InputError` at a point where it is not."""
    if kernel.equal(true, declared):
        return True
    for point in islice(points(kernel.domain, free_symbols(true, declared)), _POINTS):
        if (total := total_unless_one(exp(true - declared), point)) is not None:
            verb = "sums" if is_discrete(regions) else "integrates"
            factor = plain(textbook(exp(declared - true), kernel.domain))
            raise InputError(
                f"the density is not normalized:{at_point(point)} it {verb} to {total:.6g}, not 1."
                f" Multiply it by {factor}"
            )
    return False
