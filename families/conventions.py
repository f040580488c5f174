"""The same family under another book's t and h. F, its domain and the parameters follow."""

from dataclasses import replace

from families.model import Model, assigned, blocks, pairing, theta_shaped_like
from families.normalization import check_integrand
from families.spelling import plain
from families.splitting import Tied, by_statistic
from families.support import classified, holds_on
from symbolic.conditions import positive
from symbolic.errors import InputError, Unsupported
from symbolic.integration.regions import inside
from symbolic.kernel import Context
from symbolic.kernel.calculus import differential
from symbolic.shapes import shape
from symbolic.terms import ONE, ZERO, Sym, Term, log
from symbolic.textbook import textbook, textbook_conditions
from symbolic.trees import free_symbols, substitute

_REFUSAL = "this `t` and `carrier` don't give the same family as the one it is based on"


def adapted(model: Model, statistic: Term | None, carrier: Term | None) -> Model:
    """The new t must be affine in the old, and so must the change in log h."""
    assert model.sample and model.statistic and model.carrier and model.support is not None
    statistic, carrier = statistic or model.statistic, carrier or model.carrier
    constants = model.kernel()
    regions = classified(model.sample, model.support, constants)
    within = inside(regions, constants)
    known = {*blocks(model.sample), *model.constants}
    if unknown := [s for s in free_symbols(statistic, carrier) if s not in known]:
        raise InputError(
            f"`t` and `carrier` may hold only the sample and the family's constants,"
            f" not {plain(unknown[0])}"
        )
    if shape(carrier):
        raise InputError(f"`carrier` must be a number, but {plain(carrier)} is not")
    check_integrand(statistic, carrier, regions, constants)
    if not holds_on(positive(carrier), regions, constants):
        raise InputError("the `carrier` must be positive on the whole support")
    theta = theta_shaped_like(statistic, within)
    names = list(blocks(theta))
    old = {block: block.but(role="former") for block in blocks(model.theta)}
    before = log(model.carrier) + pairing(substitute(model.theta, old), model.statistic)
    difference = log(carrier) + pairing(theta, statistic) - before
    try:
        equations = by_statistic(difference, blocks(model.sample), [*names, *old.values()], within)
    except (Tied, Unsupported):
        raise InputError(_REFUSAL) from None
    offset = equations.pop(ONE, ZERO)
    former, present = (
        _solved(equations, unknowns, constants) for unknowns in ([*old.values()], names)
    )
    to_new = {block: former[stand_in] for block, stand_in in old.items()}
    if not within.is_zero(substitute(difference - offset, former)):
        raise InputError(_REFUSAL)
    domain = textbook_conditions(
        tuple(substitute(c, to_new) for c in model.domain), constants.domain
    )
    function = substitute(model.log_normalizer, to_new) + substitute(offset, former)
    ordinary = model.ordinary
    if ordinary is not None:
        values = assigned(substitute(model.theta, old), ordinary.theta)
        natural = substitute(substitute(theta, present), values)
        ordinary = replace(ordinary, theta=textbook(natural, (*constants.domain, *ordinary.domain)))
    return replace(
        model,
        theta=theta,
        log_normalizer=textbook(function, (*constants.domain, *domain)),
        domain=domain,
        statistic=statistic,
        carrier=carrier,
        ordinary=ordinary,
    )


def _solved(equations: dict[Term, Term], unknowns: list[Sym], kernel: Context) -> dict[Sym, Term]:
    """The one solution of linear equations: each statistic's coefficient must vanish."""
    solution: dict[Sym, Term] = {}
    for statistic, equation in equations.items():
        left = kernel.simplify(substitute(equation, solution))
        if kernel.is_zero(left):
            continue
        slopes = (
            (x, _slope(left, x, kernel))
            for x in unknowns
            if x in left.free and x.shape == shape(left)
        )
        x, slope = next(((x, slope) for x, slope in slopes if slope), (None, ONE))
        if x is None or slope is None:
            raise InputError(
                f"{_REFUSAL}: {plain(statistic)} is a statistic of only one of the two"
            )
        value = kernel.simplify(x - left / slope)
        solution = {
            own: kernel.simplify(substitute(v, {x: value})) for own, v in solution.items()
        } | {x: value}
    if len(solution) < len(unknowns):
        raise InputError(f"{_REFUSAL}: the components of one `t` are not independent")
    return solution


def _slope(term: Term, x: Sym, kernel: Context) -> Term | None:
    """c, if the term is c·x plus what is free of x, and c is never zero."""
    part = differential(term, {x: x})
    slope = kernel.simplify(pairing(part, x) / pairing(x, x))
    return (
        slope
        if x not in slope.free and kernel.sign(slope) and kernel.equal(part, slope * x)
        else None
    )
