"""The support of a family or a member, as regions of known kinds."""

from collections.abc import Iterator
from functools import lru_cache

from families.model import Member, blocks
from symbolic.conditions import FALSE, TRUE, Domain, comparison, negation, nonnegative
from symbolic.errors import Unsupported
from symbolic.integration import sticks
from symbolic.integration.features import is_affine
from symbolic.integration.regions import Region, inside, listed_points, regions_of
from symbolic.kernel import Context
from symbolic.kernel.defined import is_infinite
from symbolic.numeric.enclosure import truth
from symbolic.terms import INFINITY, Num, Term, as_integer, is_op, op, parts
from symbolic.trees import has_head, substitute

_MAX_LISTED = 200


@lru_cache(maxsize=256)
def classified(sample: Term, support: Domain, kernel: Context) -> tuple[Region, ...]:
    """One region for each block of the sample. Raises `Unsupported` for a kind that isn't known."""
    return regions_of(blocks(sample), support, kernel)


def regions(member: Member, kernel: Context) -> tuple[Region, ...]:
    model = member.model
    if model.sample is None or model.support is None:
        raise Unsupported("the family has no stated support")
    return classified(member.value(model.sample), tuple(map(member.value, model.support)), kernel)


def is_discrete(found: tuple[Region, ...]) -> bool:
    return all(region.is_discrete for region in found if not region.tied)


def holds_on(condition: Term, found: tuple[Region, ...], kernel: Context) -> bool:
    """Whether it is proved to hold on the support, but for a null set."""
    within = inside(found, kernel)
    if within.holds(condition) or within.holds(almost_everywhere(condition, found, kernel)):
        return True
    if found[1:] or not sticks.is_stick(region := found[0]):
        return False
    return inside([sticks.cube(region)], kernel).holds(sticks.in_shares(condition, region))


def almost_everywhere(condition: Term, found: tuple[Region, ...], kernel: Context) -> Term:
    """An integral ignores the zeros of an analytic function that isn't zero everywhere."""
    if is_op(condition, "or"):
        return op("or", *(almost_everywhere(c, found, kernel) for c in parts(condition, "or")))
    compared = comparison(condition)
    if not compared or compared[0] not in ("gt", "ne") or any(r.is_discrete for r in found):
        return condition
    relation, value = compared
    if not any(region.variable in value.free for region in found):
        return condition
    if has_head(value, "abs", "sqrt") and not (
        is_op(value, "abs") and is_affine(parts(value, "abs")[0], value.free)
    ):
        return condition
    if inside(found, kernel).is_zero(value):
        return condition
    return nonnegative(value) if relation == "gt" else TRUE


def containment(
    inner: tuple[Region, ...], outer: tuple[Region, ...], kernel: Context
) -> Domain | None:
    """The conditions under which one support lies in the other, up to a null set; None for never.

    Both are in the same variables and have the same measure.
    """
    needed: list[Term] = []
    for place, (own, other) in enumerate(zip(inner, outer, strict=True)):
        around = inside(inner[:place], kernel)
        for condition in _within(_as_range(own), _as_range(other)):
            if around.holds(condition):
                continue
            if any(region.variable in condition.free for region in inner):
                raise Unsupported("it is not known whether one support lies in the other")
            is_false = not condition.free and truth(condition) is False
            if is_false or kernel.holds(negation(condition) or FALSE):
                return None
            needed.append(condition)
    return tuple(needed)


def _as_range(region: Region) -> Region:
    """Consecutive whole numbers, as a range."""
    whole = sorted(k for point in region.points if (k := as_integer(point)) is not None)
    if whole and len(whole) == len(region.points) == whole[-1] - whole[0] + 1:
        return Region(region.variable, "range", Num(whole[0]), Num(whole[-1]))
    return region


def _within(own: Region, other: Region) -> Iterator[Term]:
    x = own.variable
    if own.kind != other.kind or own.kind == "points":
        if (points := listed_points(own, _MAX_LISTED)) is not None:
            yield from (substitute(c, {x: point}) for point in points for c in other.conditions)
        elif other.kind == "points" and not own.is_bounded and own.total is None:
            yield FALSE
        elif own != other:
            raise Unsupported("it is not known whether one support lies in the other")
        return
    high = own.high if own.total is None else own.total
    for small, large in ((other.low, own.low), (high, other.high)):
        if small is not -INFINITY and large is not INFINITY:
            yield FALSE if is_infinite(small) or is_infinite(large) else op("ge", large, small)
    if other.total is None:
        return
    if own.total is None and own.is_bounded and other.slack:
        yield op("ge", other.total, own.high * x.shape[0])
    elif own.total is None or (own.slack and not other.slack):
        yield FALSE
    else:
        yield op("ge" if other.slack else "eq", other.total, own.total)


def measure(region: Region) -> str:
    """What a density on the region is taken against."""
    if region.is_discrete:
        return "tied" if region.tied else "counting"
    if region.kind == "interval" and region.total is not None and not region.slack:
        return "simplex"
    return "Lebesgue" if region.kind == "interval" else region.kind
