"""A domain must be open, non-empty and convex, and F must be defined on it."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, combinations

from families.convexity.curvature import Composition
from families.convexity.inference import has_a_point, is_removable, is_thin, joined
from families.convexity.parts import Part
from families.convexity.refutation import sampled
from families.series import diverges, is_proper, series_in
from families.spelling import named, plain
from symbolic.conditions import comparison, conjuncts, negation
from symbolic.errors import InputError
from symbolic.inversion.effort import briefly
from symbolic.inversion.entrywise import for_all_entries
from symbolic.inversion.regions import intervals, is_contradictory
from symbolic.kernel.calculus import derivative
from symbolic.kernel.defined import conditions_of, size_conditions
from symbolic.numeric.enclosure import truth
from symbolic.numeric.search import witness
from symbolic.phrases import Phrase, phrase
from symbolic.shapes import shape
from symbolic.terms import Op, Term, is_op, op
from symbolic.trees import substitute

_POINTS = 16
_SECONDS = 1.0


def check_region(part: Part) -> Iterator[Phrase]:
    """What has to be assumed. Raises `InputError` for what is certainly wrong."""
    conditions = [for_all_entries(condition) for condition in conjuncts(part.domain)]
    for condition in conditions:
        _check_open(condition)
    yield from _check_nonempty(part, conditions)
    if part.interval is None and not _is_convex(part, conditions):
        _check_in_one_piece(part)
        yield phrase("convexity.domain")
    yield from _check_defined(part)


def _check_open(condition: Term) -> None:
    if is_op(condition, "ge", "le", "eq", "integer"):
        raise InputError(
            f"the domain of θ must be open, which {plain(condition)} is not: use < and > alone"
        )
    if isinstance(condition, Op) and condition.head in ("or", "and", "forall"):
        for inner in condition.args:
            _check_open(inner)


def _check_nonempty(part: Part, conditions: list[Term]) -> Iterator[Phrase]:
    if conditions and not has_a_point(part.kernel.domain, part.variables):
        if is_contradictory(conditions, part.constants):
            wanted = plain(op("and", *conditions))
            raise InputError(f"the domain of θ is empty: nothing meets {wanted}")
        yield phrase("convexity.nonempty")


def _is_convex(part: Part, conditions: list[Term]) -> bool:
    """Each condition must cut a convex set from the convex set of the shorter ones."""
    kernel, variables = part.constants, frozenset(part.variables)
    for condition in sorted(conditions, key=lambda c: len(c.free & variables)):
        rules, compared = Composition(variables, kernel), comparison(condition)
        if isinstance(condition, Op) and condition.head == "posdef":
            if not rules.is_concave_matrix(condition.args[0]):
                return False
        elif compared is None or compared[0] != "gt" or kernel.undischarged(compared[1]):
            return False
        else:
            slopes = (derivative(compared[1], x) for x in part.variables if not x.shape)
            scaled = (
                compared[1] / (sign * s)
                for s in slopes
                if not shape(s) and (sign := kernel.sign(s))
            )
            levels = chain([compared[1]], map(kernel.simplify, scaled))
            if not any(rules.bends(level, -1) for level in levels):
                return False
        kernel = kernel.assuming(condition)
    return True


def _check_in_one_piece(part: Part) -> None:
    [x, *others] = part.variables
    whole, constants = op("and", *part.domain), next(sampled(part, 1), {})
    cells = [] if others or x.shape else intervals(part.domain, x, part.constants) or []
    if any(truth(substitute(whole, {x: cell.low}), constants) is False for cell in cells[1:]):
        pieces = "; or ".join(plain(op("and", *cell.conditions(x))) for cell in cells)
        raise InputError(f"the domain of θ must be convex. Choose one of its pieces: {pieces}")
    for first, second in combinations(sampled(part, _POINTS), 2):
        ends = first, {**first, **{x: second[x] for x in part.variables}}
        if all(shape(first[x]) == shape(second[x]) for x in part.variables):
            middle = {**first, **{x: (first[x] + second[x]) / 2 for x in part.variables}}
            if truth(whole, middle) is False and truth(whole, ends[1]):
                raise InputError(
                    "the domain of θ must be convex, but it holds {} and {} and not the point "
                    "midway. Give a convex `domain`".format(*map(named, ends))
                )


def _check_defined(part: Part) -> Iterator[Phrase]:
    kernel = part.kernel.assuming(*size_conditions(part.function))
    for need in conditions_of(part.function):
        if not briefly(partial(kernel.holds, need), _SECONDS):
            if is_op(need, "exists") and (totals := series_in(need)):
                if not is_proper(totals[0], kernel):
                    briefly(partial(_refuse_if_divergent, totals[0], part))
                    yield phrase("convexity.converges", total=totals[0])
            elif briefly(partial(_only_has_holes, part), _SECONDS):
                return
            elif part.interval is not None or not briefly(partial(is_thin, need, kernel), _SECONDS):
                briefly(partial(_refute, need, part))
                yield phrase("convexity.defined", condition=need)
            kernel = kernel.assuming(need)


def _refuse_if_divergent(total: Term, part: Part) -> None:
    for point in sampled(part, _POINTS):
        if diverges(substitute(total, point)):
            raise InputError(
                f"{plain(total)} diverges at {named(point)}: give a `domain` on which it converges"
            )


def _only_has_holes(part: Part) -> bool:
    if part.interval is None:
        return False
    [x], needs = part.variables, conditions_of(part.function)
    cells = intervals((*part.domain, *needs), x, part.constants) or []
    kernels = (part.constants.assuming(*cell.conditions(x)) for cell in cells)
    is_whole = joined(cells, part.function, x, part.constants) == [part.interval]
    return is_whole and all(kernel.holds(need) for kernel in kernels for need in needs)


def _refute(need: Term, part: Part) -> None:
    point = next((p for p in sampled(part, _POINTS) if truth(need, p) is False), None)
    if point is None and (opposite := negation(need)) is not None and len(need.free) <= 2:
        point = briefly(partial(witness, (*part.kernel.domain, opposite), part.variables), _SECONDS)
    x = part.variables[0]
    if point and part.interval and is_removable(part.function, x, point[x], part.constants):
        return
    if point is not None:
        raise InputError(
            f"F is not defined on the whole domain: it needs {plain(need)}, "
            f"which fails at {named(point)}"
        )
