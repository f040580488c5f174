"""Certified points at which a function is not convex."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, combinations, islice

from families.convexity.curvature import hessian, second_differential
from families.convexity.parts import Part
from families.spelling import named, plain
from symbolic.conditions import positive
from symbolic.inversion.effort import briefly
from symbolic.inversion.regions import intervals
from symbolic.inversion.scalar import is_hopeless
from symbolic.kernel.calculus import derivative
from symbolic.kernel.defined import conditions_of, is_infinite
from symbolic.kernel.explicit import determinant
from symbolic.numeric.enclosure import truth
from symbolic.numeric.search import points, witness
from symbolic.shapes import shape
from symbolic.terms import ZERO, Num, Sym, Term, op
from symbolic.trees import calls, free_symbols, has_head, substitute

Point = dict[Sym, Term]

_MAX_MINOR = 4
_MANY = 8
_ORDERS = (-3, -6, -12, 6, 12, 24)
_SECONDS = 0.5


def sampled(part: Part, count: int, *more: Sym) -> Iterator[Point]:
    symbols = free_symbols(part.function, *part.variables, *more)
    return islice(points(part.kernel.domain, symbols), count)


def _tests(part: Part, thorough: bool) -> tuple[list[tuple[Term, str]], list[Sym]]:
    """Terms that are never negative for a convex function, and the directions that they hold."""
    if any(x.shape for x in part.variables):
        bend = second_differential(part.function, part.variables)
        directions = [x.but(mark="d") for x in part.variables]
        return [(bend, "its second derivative in that direction")], directions
    if len(part.variables) == 1 and not thorough:  # A normal form may take long to find.
        [x] = part.variables
        return [(derivative(derivative(part.function, x), x), "its second derivative")], []
    rows = hessian(part.function, part.variables, part.kernel)
    if len(rows) == 1:
        return [(rows[0][0], "its second derivative")], []
    tests = [
        (rows[k][k], f"its second derivative by {plain(x)}") for k, x in enumerate(part.variables)
    ]
    for order in range(2, min(len(rows), _MAX_MINOR) + 1):
        for chosen in islice(combinations(range(len(rows)), order), 12):
            minor = determinant([[rows[i][j] for j in chosen] for i in chosen])
            tests.append((minor, "an eigenvalue of its Hessian"))
    return tests, []


def _unusual(part: Part, directions: list[Sym]) -> Iterator[Point]:
    """Many entries; or, on a line, far out, near the ends, and where an affine subterm is zero."""
    if sizes := free_symbols(*(size for x in part.variables for size in x.shape)):
        large = (*part.kernel.domain, *(op("ge", size, _MANY) for size in sizes))
        for point in islice(points(large, free_symbols(part.function, *directions)), 4):
            level = {d: op("ones", *shape(point[d])) for d in directions if len(d.shape) == 1}
            yield from (point, point | level)
    if part.interval is None:
        return
    [x], simplify = part.variables, part.constants.simplify
    sums = (term for term in calls(part.function, "add") if x in term.free)
    slopes = {term: simplify(derivative(term, x)) for term in sums}
    centres = [
        simplify(x - term / s) for term, s in slopes.items() if isinstance(s, Num) and s.value
    ]
    ends = [end for end, _ in part.interval.ends if not is_infinite(end)]
    steps = [side * Fraction(10) ** k for k in _ORDERS for side in (1, -1)]
    places = (*centres, *(c + step for c in (*centres, *ends) or (ZERO,) for step in steps))
    for constants in sampled(part, 1):
        for place in places:
            point = constants | {x: substitute(place, constants)}
            if truth(op("and", *part.domain), point):
                yield point


def concave_point(part: Part, thorough: bool) -> str | None:
    """Where and how convexity fails, in words."""
    tests, directions = _tests(part, thorough)
    defined = op("and", *conditions_of(part.function))
    usual = sampled(part, 24 if thorough else 4, *directions)
    for point in chain(usual, _unusual(part, directions) if thorough else ()):
        for test, name in tests:
            if truth(positive(-test), point) and truth(defined, point):
                return f"at {named(point)} {name} is negative"
    if not thorough:
        return None
    if has_head(part.function, "abs", "sqrt", "pow") and (reason := _above_a_chord(part)):
        return reason
    test, name = tests[-1]
    if directions or len(tests) > 3 or is_hopeless(test, frozenset(part.variables)):
        return None
    aim = (*part.kernel.domain, defined, positive(-test))
    found = briefly(lambda: witness(aim, part.variables), _SECONDS)
    return None if found is None else f"at {named(found)} {name} is negative"


def _chords(part: Part) -> Iterator[tuple[Point, Point]]:
    drawn = list(sampled(part, 8))
    for first, second in combinations(drawn, 2):
        if all(first[s] is second[s] for s in first if s not in part.variables):
            yield first, second
    if part.interval is not None:
        [x] = part.variables
        smooth = (*part.domain, *conditions_of(derivative(part.function, x)))
        for cell in intervals(smooth, x, part.constants) or ():
            for point in drawn[:1] if not is_infinite(cell.low) else ():
                corner = substitute(cell.low, point)
                for step in (1 / op("pow", 10, k) for k in (0, 3, 9)):
                    yield {**point, x: corner - step}, {**point, x: corner + step}


def _above_a_chord(part: Part) -> str | None:
    """A corner has no second derivative."""
    for first, second in _chords(part):
        middle = {**first, **{x: (first[x] + second[x]) / 2 for x in part.variables}}
        a, m, b = (substitute(part.function, point) for point in (first, middle, second))
        inside = (substitute(c, point) for c in part.domain for point in (first, second))
        if truth(op("and", *inside, positive(2 * m - a - b))):
            ends = ({s: part.constants.simplify(v) for s, v in p.items()} for p in (first, second))
            return "midway between {} and {} it lies above its chord".format(*map(named, ends))
    return None
