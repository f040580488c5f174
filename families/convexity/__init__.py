"""The domain of θ, and whether F is convex on it. docs/conjugates.md describes the checks."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from families.convexity.curvature import (
    Composition,
    has_convex_hessian,
    is_diagonal_plus_rank_one,
    is_smooth,
    second_differential,
)
from families.convexity.inference import inferred_domain, joined
from families.convexity.parts import Part, independent_parts
from families.convexity.refutation import concave_point, sampled
from families.convexity.region import check_region
from families.model import Model
from families.series import series_in
from families.spelling import plain
from symbolic.conditions import nonnegative
from symbolic.errors import InputError
from symbolic.inversion.effort import briefly
from symbolic.inversion.limits import limit
from symbolic.inversion.regions import intervals
from symbolic.kernel.calculus import derivative, differential
from symbolic.kernel.defined import conditions_of, is_infinite
from symbolic.numeric.enclosure import truth
from symbolic.phrases import Phrase, phrase
from symbolic.terms import Sym, Term, op
from symbolic.trees import free_symbols, has_head

__all__ = ["check_convex", "check_domain", "inferred_domain", "is_singular_everywhere"]

_SECONDS = 1.0
_SHORT = 50


def check_domain(model: Model) -> tuple[Phrase, ...]:
    """What has to be assumed of the domain, or `InputError`. `check_convex` does this too."""
    parts = () if model.is_abstract else independent_parts(model)
    return tuple(dict.fromkeys(assumed for part in parts for assumed in check_region(part)))


def check_convex(model: Model) -> tuple[Phrase, ...]:
    """What has to be assumed for F to be convex on an open convex domain, or `InputError`."""
    parts = () if model.is_abstract else independent_parts(model)
    return tuple(dict.fromkeys(assumed for part in parts for assumed in _check(part)))


def is_singular_everywhere(part: Part) -> bool:
    """Whether Euler's relation ∇²F(θ) θ = 0 is proved, as it is for a norm or a perspective."""
    if series_in(part.function):
        return False
    scaling: dict[Sym, Term] = {x: x for x in part.variables}
    excess = differential(part.function, scaling) - part.function
    change = differential(excess, scaling)
    points = sampled(part, 2)
    return all(truth(op("ne", change, 0), point) is not True for point in points) and bool(
        briefly(partial(part.kernel.is_zero, change), _SECONDS)
    )


def _check(part: Part) -> Iterator[Phrase]:
    yield from check_region(part)
    # A short function of one scalar is quicker by its second derivative.
    is_short = part.interval is not None and part.function.size <= _SHORT
    is_short &= not series_in(part.function)
    if not is_short and briefly(partial(_by_composition, part), _SECONDS):
        return
    _refute(part, thorough=False)
    proofs = (_by_hessian, _by_composition) if is_short else (_by_hessian,)
    if not any(briefly(partial(proof, part), _SECONDS) for proof in proofs):
        _refute(part, thorough=True)
        yield phrase("convexity.assumed")


def _refute(part: Part, thorough: bool) -> None:
    if reason := briefly(lambda: concave_point(part, thorough), 2 * _SECONDS):
        named = op("and", *part.variables, *part.constant_conditions).free
        loose = [plain(s) for s in free_symbols(part.function) if s not in named]
        advice = f". If that is outside the range of {', '.join(loose)}, state the range"
        raise InputError(f"F is not convex: {reason}{advice if loose else ''}")


def _by_composition(part: Part) -> bool:
    return Composition(frozenset(part.variables), part.kernel).bends(part.function)


def _by_hessian(part: Part) -> bool:
    coupled = ("loggamma", "Gamma", "Beta", "logmultigamma") if part.interval is None else ()
    # The kernel knows too few inequalities of these, and is slow to find that out.
    if has_head(part.function, "besseli", "besselk", "erf", "erfc", "zeta", *coupled):
        return False
    function, variables, kernel = part.function, part.variables, part.kernel
    match [len(x.shape) for x in variables]:
        case [1] if is_smooth(function, variables, kernel):
            return is_diagonal_plus_rank_one(function, variables[0], kernel)
        case [2] if is_smooth(function, variables, kernel):
            return kernel.holds(nonnegative(second_differential(function, variables)))
        case ranks if not any(ranks):
            return has_convex_hessian(function, variables, kernel) or (
                part.interval is not None and _piece_by_piece(part)
            )
    return False


def _piece_by_piece(part: Part) -> bool:
    """Convex between its corners and holes, and with a slope that doesn't fall across any."""
    [x], function, constants = part.variables, part.function, part.constants
    slope = derivative(function, x)
    cells = intervals((*part.domain, *conditions_of(slope)), x, constants) or []
    if len(cells) < 2 or joined(cells, function, x, constants) != [part.interval]:
        return False
    kernels = [constants.assuming(*cell.conditions(x)) for cell in cells]
    if not all(has_convex_hessian(function, (x,), kernel) for kernel in kernels):
        return False
    for (cell, before), (_, after) in pairwise(zip(cells, kernels, strict=True)):
        below = limit(before.simplify(slope), x, cell.high, -1, constants)
        above = limit(after.simplify(slope), x, cell.high, 1, constants)
        if below is None or above is None or is_infinite(above - below):
            return False
        if not constants.holds(nonnegative(above - below)):
            return False
    return True
