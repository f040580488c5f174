"""Where a sum or an integral runs: conditions on some variables, read as one region for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

from symbolic.conditions import Domain, comparison, positive
from symbolic.errors import Unsupported
from symbolic.kernel import Context
from symbolic.kernel.calculus import derivative
from symbolic.kernel.defined import is_infinite
from symbolic.kernel.entries import entry
from symbolic.shapes import shape
from symbolic.terms import INFINITY, ONE, ZERO, Num, Op, Sym, Term, as_integer, is_op, op, parts
from symbolic.trees import calls, free_symbols, fresh_index, replaced, substitute

Kind: TypeAlias = Literal["interval", "range", "points", "sphere", "posdef"]


@dataclass(frozen=True)
class Region:
    """An open interval, the whole numbers from low to high, some points, a sphere or a cone.

    For a vector the first three hold each entry, and the entries may have a `total`, or stay under
    it where there is `slack`: the simplex and count vectors. Measures are Lebesgue's on the free
    entries, surface measure on the sphere, and counting. A `tied` scalar follows from the others.
    """

    variable: Sym
    kind: Kind
    low: Term = -INFINITY
    high: Term = INFINITY
    points: tuple[Term, ...] = ()
    total: Term | None = None
    slack: bool = False
    tied: bool = False

    @property
    def is_discrete(self) -> bool:
        return self.kind in ("range", "points")

    @property
    def is_bounded(self) -> bool:
        return not (is_infinite(self.low) or is_infinite(self.high))

    @cached_property
    def conditions(self) -> Domain:
        x = self.variable
        if self.kind == "posdef":
            return (op("posdef", x),)
        if self.kind == "sphere":
            return (op("eq", op("dot", x, x), 1),)
        if self.kind == "points":
            choices = [op("eq", x, point) for point in self.points]
            return () if x.shape else (op("or", *choices) if choices[1:] else choices[0],)
        above, below = ("ge", "le") if self.is_discrete else ("gt", "lt")
        found: list[Term] = [op("integer", x)] if self.is_discrete else []
        found += [
            op(r, x, e) for r, e in ((above, self.low), (below, self.high)) if not is_infinite(e)
        ]
        if self.total is not None:
            found.append(op(below if self.slack else "eq", sum_of(x), self.total))
        return tuple(found)

    def substituted(self, values: Mapping[Sym, Term]) -> "Region":
        variable, low, high, *points = (
            substitute(t, values) for t in (self.variable, self.low, self.high, *self.points)
        )
        total = self.total and substitute(self.total, values)
        return self.but(variable=variable, low=low, high=high, points=tuple(points), total=total)

    def but(self, **changes: object) -> "Region":
        return replace(self, **changes)  # type: ignore[arg-type]


def sum_of(vector: Term) -> Term:
    i = fresh_index(vector)
    return op("sum", entry(vector, i), i, ONE, shape(vector)[0])


def conditions_in(regions: Sequence[Region]) -> Domain:
    return tuple(condition for region in regions for condition in region.conditions)


def inside(regions: Sequence[Region], kernel: Context) -> Context:
    return kernel.assuming(*conditions_in(regions))


def regions_of(variables: Sequence[Sym], conditions: Domain, kernel: Context) -> tuple[Region, ...]:
    """The region of a variable may depend on those before it. Raises `Unsupported`."""
    waiting = [part for condition in conditions for part in parts(condition, "and")]
    found: list[Region] = []
    for place in reversed(range(len(variables))):
        x, earlier = variables[place], variables[:place]
        own = [condition for condition in waiting if x in condition.free]
        waiting = [condition for condition in waiting if x not in condition.free]
        region = _of_tensor(x, own, kernel) if x.shape else _of_scalar(x, own, kernel)
        if region.kind == "points" and any(p.free.intersection(earlier) for p in region.points):
            region = region.but(tied=True)
            implied = (substitute(c, {x: region.points[0]}) for c in own if not is_op(c, "eq"))
            waiting += [condition for condition in implied if not is_op(condition, "integer")]
        elif region.is_bounded and (region.high - region.low).free.intersection(earlier):
            waiting.append(op("le" if region.is_discrete else "lt", region.low, region.high))
        found.append(region)
    return tuple(reversed(found))


def _of_scalar(x: Sym, conditions: list[Term], kernel: Context) -> Region:
    whole = op("integer", x) in conditions
    for condition in conditions:
        choices = parts(condition, "or")
        if all(is_op(choice, "eq") for choice in choices):
            points = tuple(dict.fromkeys(_solved(choice, x, kernel)[1] for choice in choices))
            others = [other for other in conditions if other is not condition]
            if len(points) > 1 and not all(
                kernel.holds(substitute(other, {x: p})) for other in others for p in points
            ):
                raise Unsupported("the points of the region are not known")
            return Region(x, "points", points=points)
    ends: dict[int, list[Term]] = {1: [], -1: []}
    for condition in conditions:
        if condition is op("integer", x) or is_infinite(condition):
            continue
        if is_op(condition, "ne") and not whole:
            continue
        for side, end in _ends(condition, x, kernel):
            ends[side].append(
                _whole(end, side, is_op(condition, "gt", "lt"), kernel) if whole else end
            )
    low, high = (_tightest(ends[side], side, kernel) for side in (1, -1))
    return Region(x, "range" if whole else "interval", low, high)


def _ends(condition: Term, x: Sym, kernel: Context) -> list[tuple[int, Term]]:
    match condition:
        case Op("lt" | "le", (Op("abs", (inner,)), radius)) if x not in radius.free:
            return [_solved(op("lt", side, radius), x, kernel) for side in (inner, -inner)]
        case Op("gt" | "ge" | "lt" | "le"):
            return [_solved(condition, x, kernel)]
    raise Unsupported("the region is not of a known kind")


def _solved(condition: Term, x: Sym, kernel: Context) -> tuple[int, Term]:
    """Where a comparison that is linear in x turns: 1 if it holds above that point, else −1."""
    compared = comparison(condition)
    assert compared is not None
    slope = kernel.simplify(derivative(compared[1], x))
    if x in slope.free or not (side := kernel.sign(slope)):
        raise Unsupported("the region is not of a known kind")
    end = kernel.simplify(-substitute(compared[1], {x: ZERO}) / slope)
    if not kernel.equal(compared[1], slope * (x - end)):
        raise Unsupported("the region is not of a known kind")
    return side, end


def _whole(end: Term, side: int, strict: bool, kernel: Context) -> Term:
    if isinstance(end, Num):
        inner = (side * end.value) // 1 + 1 if strict else -(-side * end.value // 1)
        return Num(side * inner)
    whole = (op("integer", symbol) for symbol in free_symbols(end) if symbol.role == "x")
    if not kernel.assuming(*whole).holds(op("integer", end)):
        raise Unsupported("a limit of a sum is not known to be a whole number")
    return kernel.simplify(end + side) if strict else end


def _tightest(ends: list[Term], side: int, kernel: Context) -> Term:
    for end in ends:
        if all(
            kernel.holds(op("ge", side * (end - other), 0)) for other in ends if other is not end
        ):
            return end
    if ends:
        raise Unsupported("the order of the region's bounds is not known")
    return -side * INFINITY


def _of_tensor(x: Sym, conditions: list[Term], kernel: Context) -> Region:
    if conditions == [op("posdef", x)]:
        return Region(x, "posdef")
    scalar, total = x.but(shape=(), symmetric=False), Sym("total", role="integration")
    entrywise: list[Term] = []
    overall: list[Term] = []
    for condition in conditions:
        match condition:
            case Op("forall", (body, i, low, high)) if low is ONE and (high,) == x.shape:
                entrywise.append(replaced(body, {entry(x, i): scalar}))
            case _ if shape(condition):
                entrywise.append(substitute(condition, {x: scalar}))
            case _:
                overall.append(condition)
    if any(shape(c) or x in c.free for c in entrywise) or len(overall) > 1:
        raise Unsupported("the region is not of a known kind")
    region = _of_scalar(scalar, entrywise, kernel).but(variable=x)
    if not overall:
        return region
    if len(x.shape) == 1 and not entrywise and _is_sphere(overall[0], x, kernel):
        return Region(x, "sphere")
    sums = calls(overall[0], "sum", "dot")
    bound = replaced(overall[0], {s: total for s in sums if kernel.equal(s, sum_of(x))})
    if x in bound.free or not is_op(bound, "eq", "lt", "le", "gt", "ge"):
        raise Unsupported("the region is not of a known kind")
    side, end = _solved(bound, total, kernel)
    slack = not is_op(bound, "eq")
    if region.is_discrete:
        end = _whole(end, -1, is_op(bound, "lt", "gt"), kernel)
    if set(region.points) == {ZERO, ONE}:
        region = Region(x, "range", ZERO, ONE)
    loose = is_infinite(region.high) or kernel.holds(op("ge", region.high, end))
    if region.low is not ZERO or not loose or (slack and side > 0):
        raise Unsupported("the region is not of a known kind")
    return region.but(high=INFINITY, total=end, slack=slack)


def _is_sphere(condition: Term, x: Sym, kernel: Context) -> bool:
    if not isinstance(condition, Op) or condition.head != "eq" or ONE not in condition.args:
        return False
    square, length = op("dot", x, x), condition.args[condition.args[0] is ONE]
    sized = kernel.assuming(positive(square))
    return sized.equal(length, square) or sized.equal(length**2, square)


def listed_points(region: Region, most: int) -> tuple[Term, ...] | None:
    """The values of a scalar that has only a few."""
    if region.variable.shape:
        return None
    first, last = as_integer(region.low), as_integer(region.high)
    if region.kind == "range" and first is not None and last is not None and last - first < most:
        return tuple(map(Num, range(first, last + 1)))
    return region.points or None
