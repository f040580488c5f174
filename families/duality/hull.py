"""Where F is steep, η fills the interior of the convex hull of the values of t.

The values of t satisfy an equation, such as t₁ = log t₂. If one side of it is a convex set whose
whole boundary those values fill, then that set is the hull. Several equations give a set that
holds the hull, but may be larger.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, permutations

from families.convexity.curvature import Composition
from families.convexity.inference import inferred_domain, requirements
from families.convexity.parts import Part
from families.duality.legendre import Image, Transform, dual_symbol
from families.model import Model, assigned
from families.normalization import is_regular
from families.support import classified, holds_on
from symbolic.conditions import in_range, positive
from symbolic.errors import InputError, Unsupported
from symbolic.integration import sticks
from symbolic.integration.regions import Region, inside
from symbolic.inversion import guide_for, invert
from symbolic.inversion.regions import Interval, tidy
from symbolic.inversion.systems import Solution
from symbolic.kernel import Context
from symbolic.kernel.defined import conditions_of
from symbolic.kernel.entries import entry
from symbolic.phrases import Phrase, phrase
from symbolic.shapes import shape
from symbolic.terms import PI, ZERO, Num, Op, Sym, Term, add, exp, is_op, op
from symbolic.trees import calls, fresh_index, has_head, replaced, substitute

_MAX_CHOICES = 6
_BY_HULL = (phrase("duality.by_hull"),)
_TURNS = (Interval(-PI, PI), Interval(ZERO, 2 * PI))


def hull(model: Model, transform: Transform) -> Image:
    """Of the statistics that go with one independent part of F."""
    try:
        statistic, regions = _statistics(model, transform.part)
    except Unsupported:
        return Image(None)
    is_steep = transform.is_steep or is_regular(model)
    if not is_steep and not _seems_steep(transform):
        return Image(None)
    match list(statistic.items()), regions:
        case [(eta, Sym(shape=()))], [Region(kind="interval" | "range", low=low, high=high)]:
            return Image(Interval(low, high).conditions(eta), _BY_HULL, _unless(is_steep))
    if any(region.is_discrete and not region.tied for region in regions):
        return Image(None)
    constants, names = model.kernel(), frozenset(statistic)
    for relations, limits, is_filled in _relations(statistic, regions, constants):
        try:
            needed = inferred_domain(
                op("list", *relations), op("list", *statistic), constants.domain
            )
        except InputError:
            continue
        rules = Composition(names, constants.assuming(*needed))
        sides = [(transform.guide.sign(r) or 0) * rules.kernel.simplify(r) for r in relations]
        if all(map(rules.kernel.holds, limits)) and all(
            s.free and not _has_rim(s) and rules.bends(s, -1) for s in sides
        ):
            found = [_written(side, names) for side in sides]
            domain = (*(needed if conditions_of(op("and", *found)) else ()), *found)
            return Image(domain, _BY_HULL, _unless(is_steep and is_filled))
    return Image(None)


def _unless(is_shown: bool) -> tuple[Phrase, ...]:
    return () if is_shown else (phrase("duality.reached"),)


def _statistics(model: Model, part: Part) -> tuple[dict[Sym, Term], list[Region]]:
    """What each η of the part is the mean of, and the regions of the sample that they use."""
    if not (model.statistic and model.sample and model.carrier) or model.support is None:
        raise Unsupported("the family has no stated support")
    kernel = model.kernel()
    regions = classified(model.sample, model.support, kernel)
    if not holds_on(positive(model.carrier), regions, kernel):
        raise Unsupported("the density may vanish on a part of the support")
    of_component = {eta.component: t for eta, t in assigned(model.eta, model.statistic).items()}
    statistic = {dual_symbol(x): of_component[x.component] for x in part.variables}
    used = op("list", *statistic.values()).free
    own = [region for region in regions if region.variable in used]
    if own != list(regions) and not _are_unrelated(regions):
        raise Unsupported("the support ties these statistics to others")
    is_entry = any(shape(t) != eta.shape for eta, t in statistic.items())
    return _of_one_entry(statistic, own, kernel) if is_entry else (statistic, own)


def _are_unrelated(regions: Sequence[Region]) -> bool:
    sample = {region.variable for region in regions}
    return all(len(c.free & sample) == 1 for region in regions for c in region.conditions)


def _of_one_entry(
    statistic: dict[Sym, Term], regions: list[Region], kernel: Context
) -> tuple[dict[Sym, Term], list[Region]]:
    """In scalars, where the sample ranges over a box and each entry of t needs just its own."""
    if len(regions) == 1 and sticks.is_stick(stick := regions[0]):
        statistic = {eta: sticks.in_shares(t, stick) for eta, t in statistic.items()}
        regions = [sticks.cube(stick)]
    [size] = shape(next(iter(statistic.values())))
    if any(r.variable.shape != (size,) or r.total or r.kind == "sphere" for r in regions):
        raise Unsupported("the support is no box")
    i = fresh_index(*statistic.values())
    within = inside(regions, kernel).assuming(*in_range(i, 1, size))
    scalars = {entry(r.variable, i): r.variable.but(shape=()) for r in regions}
    found = {eta: replaced(within.simplify(entry(t, i)), scalars) for eta, t in statistic.items()}
    if any(s.shape or s is i for t in found.values() for s in t.free):
        raise Unsupported("the entries of t are not alike")
    return found, [r.but(variable=x) for r, x in zip(regions, scalars.values(), strict=True)]


def _has_rim(side: Term) -> bool:
    """Whether √η − ξ > 0 has a second boundary, at η = 0, which the values of t don't fill."""
    powers = (term.args[1] for term in calls(side, "pow") if term.free)
    return any(isinstance(p, Num) and p.value > 0 and p.value.denominator > 1 for p in powers)


def _seems_steep(transform: Transform) -> bool:
    """Short of a proof, the domain must at least be all of that on which F is defined.

    A special function may offset the pole that ends it, as erf does for the truncated normal.
    """
    part = transform.part
    if transform.is_steep is False or has_head(part.function, "erf", "erfc", "besselk", "integral"):
        return False
    needs = requirements(part.function, frozenset(part.variables), part.constants)
    return all(map(part.constants.assuming(*needs).holds, part.domain))


def _relations(
    statistic: dict[Sym, Term], regions: list[Region], constants: Context
) -> Iterator[tuple[list[Term], list[Term], bool]]:
    """Scalars in η that are zero on the values of t; what else the support asks of these values;
    and whether the hull is known to fill the set that the scalars bound.
    """
    sample = [region.variable for region in regions]
    support = [condition for region in regions for condition in region.conditions]
    match list(statistic.values()):
        case [Op("cos" | "sin" as a, (x,)), Op("cos" | "sin" as b, (y,))] if a != b and x is y:
            if any(all(map(constants.assuming(*t.conditions(x)).holds, support)) for t in _TURNS):
                yield [1 - add(*(name**2 for name in statistic))], [], True
            return
    domain = (*constants.domain, *support)
    simplest = sorted(statistic, key=lambda n: (has_head(statistic[n], "log"), statistic[n].size))
    for chosen in islice(combinations(simplest, len(sample)), _MAX_CHOICES):
        mapping = {name: statistic[name] for name in chosen}
        if sorted(len(s.shape) for s in chosen) != sorted(len(s.shape) for s in sample):
            continue
        if (inverse := invert(mapping, sample, guide_for(mapping, sample, domain))) is not None:
            stated = [substitute(condition, inverse) for condition in support]
            relations = [
                c.args[0] - c.args[1] for c in stated if isinstance(c, Op) and c.head == "eq"
            ]
            relations += [
                n - substitute(t, inverse) for n, t in statistic.items() if n not in chosen
            ]
            if 0 < len(relations) <= len(sample) and not any(map(shape, relations)):
                is_filled = len(relations) == 1 or (
                    _are_unrelated(regions) and _is_in_stages(statistic, inverse, constants)
                )
                yield relations, [c for c in stated if not is_op(c, "eq")], is_filled


def _is_in_stages(statistic: dict[Sym, Term], inverse: Solution, constants: Context) -> bool:
    """Whether, of two equations, one is among two statistics of y alone, and the other statistics
    are affine in one of those, u(y).

    Then a law of y gives the means of the first two, and a law of x gives the other means where
    u(y) is at its own mean. Drawn independently, x and y give all the means at once.
    """
    if len(inverse) != 2:
        return False
    for x, y in permutations(inverse):
        first = {eta for eta, t in statistic.items() if x not in t.free}
        u = inverse[y].free.intersection(statistic)
        if len(first) == 2 and len(u) == 1 and u < first:
            others = (t for eta, t in statistic.items() if eta not in first)
            in_u = (constants.simplify(substitute(t, {y: inverse[y]})) for t in others)
            if all(map(Composition(u, constants).is_affine, in_u)):
                return True
    return False


def _written(side: Term, names: frozenset[Sym]) -> Term:
    """η₂ < log(1 − exp η₁) is better put as exp η₁ + exp η₂ < 1."""
    match tidy(positive(side), names):
        case Op(relation, (left, Op("log", (inner,)))) if has_head(inner, "exp"):
            return tidy(op(relation, exp(left), inner), names)
        case condition:
            return condition
