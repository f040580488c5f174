"""Conditions as a book puts them: 0 < η < 1, η₂ > η₁²."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from symbolic.conditions import MIRRORED, Domain, comparison, conjuncts, in_range
from symbolic.errors import OutOfBudget, Unsupported
from symbolic.kernel import Context, context
from symbolic.kernel.defined import is_infinite
from symbolic.kernel.entries import entry
from symbolic.shapes import shape
from symbolic.terms import ONE, Num, Op, Term, add, exp, is_op, log, mul, op, parts
from symbolic.textbook.choice import textbook
from symbolic.textbook.features import is_letter
from symbolic.textbook.measure import SYMBOL, cost
from symbolic.textbook.summands import reading_order
from symbolic.textbook.tensors import without_index
from symbolic.trees import fresh_index

_MAX_COMPARED = 40


def textbook_conditions(conditions: Domain, given: Domain = ()) -> Domain:
    """Conditions that hold at the same points of `given`, none of them implied by the others."""
    written = list(dict.fromkeys(conjuncts(conditions)))
    with suppress(OutOfBudget):
        for condition in list(written):
            place = written.index(condition)
            simpler = [other for other in written if _difficulty(other) < _difficulty(condition)]
            known = (*given, *simpler) if len(written) <= _MAX_COMPARED else given
            new = [c for c in _restated(condition, known) if c is condition or c not in written]
            written[place : place + 1] = new
        for condition in sorted(written, key=cost, reverse=True):
            others = [other for other in written if other is not condition]
            if len(written) <= _MAX_COMPARED and _is_redundant(context(given), others, condition):
                written = others
    return _bounds_paired(written)


def _difficulty(condition: Term) -> tuple[int, int]:
    return len(condition.free), condition.size


def _implies(kernel: Context, known: list[Term], wanted: list[Term]) -> bool:
    """A condition holds only where it is defined."""
    try:
        assumed = kernel.assuming(*known)
        return all(
            c in assumed.domain or (assumed.holds(c) and not assumed.undischarged(c))
            for c in wanted
        )
    except Unsupported:
        return False


def _is_redundant(kernel: Context, others: list[Term], condition: Term) -> bool:
    """Implied by the others together, or by a tighter bound on the same expression."""
    ways = [condition]
    if isinstance(condition, Op) and condition.head in ("gt", "lt"):
        subject, bound = condition.args
        alike = (parts(other, condition.head) for other in others)
        ways += [op(condition.head, sides[-1], bound) for sides in alike if sides[0] is subject]
    return any(_implies(kernel, others, [way]) for way in ways)


def _restated(condition: Term, known: Domain) -> list[Term]:
    kernel = context(known)
    with suppress(Unsupported):
        for way in sorted(_ways(condition, kernel), key=lambda way: sum(map(_awkwardness, way))):
            if _implies(kernel, [condition], way) and _implies(kernel, way, [condition]):
                return way
    return [condition]


def _awkwardness(condition: Term) -> float:
    """Best is a letter against a number; next, a number on the right or a parameter alone."""
    if not isinstance(condition, Op) or condition.head not in MIRRORED:
        return cost(condition)
    left, right = condition.args
    if is_letter(left) and not right.free:
        return cost(right) / 100 - SYMBOL
    is_backwards = _has_role(right) > _has_role(left) or not left.free
    is_solved = is_letter(left) and (
        condition.head in ("gt", "ge") or _has_role(left) > _has_role(right)
    )
    merit = 2 * (not right.free) + 1.5 * is_solved - 3 * is_backwards
    return cost(left) + cost(right) - merit * SYMBOL


def _has_role(term: Term) -> bool:
    return any(symbol.role for symbol in term.free)


def _ways(condition: Term, kernel: Context) -> Iterator[list[Term]]:
    match condition:
        case Op("posdef" | "integer" | "noninteger" as head, (value,)):
            yield [op(head, textbook(value, kernel.domain))]
            if head == "posdef":
                yield [op(head, textbook(value / _content(kernel.simplify(value)), kernel.domain))]
        case Op("forall", (inner, index, low, high)):
            for way in _ways(inner, kernel.assuming(*in_range(index, low, high))):
                yield [op("forall", part, index, low, high) for part in way]
                yield [without_index(part, index) for part in way]
        case Op(head, sides) if head in MIRRORED and len(shape(condition)) == 1:
            i = fresh_index(condition)
            each = Op(head, tuple(entry(side, i) if shape(side) else side for side in sides))
            yield from _ways(op("forall", each, i, ONE, shape(condition)[0]), kernel)
        case _ if (
            (compared := comparison(condition))
            and not is_infinite(condition)
            and not shape(condition)
        ):
            tidy = partial(textbook, domain=kernel.domain)
            for found in _comparisons(kernel, *compared):
                yield [op(relation, tidy(left), tidy(right)) for relation, left, right in found]


def _content(matrix: Term) -> Fraction:
    first = parts(parts(matrix, "add")[0], "mul")[0]
    return abs(first.value) if isinstance(first, Num) and first.value else Fraction(1)


Comparison = tuple[str, Term, Term]


def _comparisons(kernel: Context, relation: str, difference: Term) -> Iterator[list[Comparison]]:
    """Less the factors whose sign is known: as one comparison, or as one for each factor."""
    number, factors = kernel.factor(difference)
    unknown = []
    for factor, power in factors:
        if sign := kernel.sign(factor):
            number *= sign ** (power.numerator % 2)
        else:
            unknown.append(factor if power.numerator % 2 else factor**2)
    sign = 1 if number > 0 else -1
    for whole in dict.fromkeys((mul(sign, *unknown), difference)):
        yield from ([way] for way in _solved(kernel, relation, whole))
    if len(unknown) == 2 and relation in ("gt", "ge"):
        for first in (1, -1):
            turned = (first * unknown[0], first * sign * unknown[1])
            yield [next(_solved(kernel, relation, factor)) for factor in turned]


def _solved(kernel: Context, relation: str, difference: Term) -> Iterator[Comparison]:
    """Solved for each term in turn, a lone one first; then with no minus on either side."""
    terms = [
        (c, mul(*(a**e for a, e in powers.items()))) for c, powers in kernel.monomials(difference)
    ]
    varying = sorted(
        (pair for pair in terms if pair[1].free),
        key=lambda pair: reading_order(pair[1]),
        reverse=True,
    )
    for c, left in varying if len(terms) <= 4 else ():
        head = relation if c > 0 else MIRRORED[relation]
        right = add(*(-k / c * term for k, term in terms if term is not left))
        if isinstance(left, Op) and left.head in ("exp", "log"):
            yield head, left.args[0], log(right) if left.head == "exp" else exp(right)
        yield head, left, right
    above = add(*(c * term for c, term in terms if c > 0))
    below = add(*(-c * term for c, term in terms if c < 0))
    yield (relation, above, below) if above.free else (MIRRORED[relation], below, above)


def _bounds_paired(conditions: list[Term]) -> Domain:
    """Bounds on one expression side by side, the lower first, so that they print as an interval."""
    first: dict[Term, int] = {}

    def place(condition: Term) -> tuple[int, bool]:
        subject = condition.args[0] if isinstance(condition, Op) and condition.args else condition
        return first.setdefault(subject, len(first)), is_op(condition, "lt", "le")

    return tuple(sorted(conditions, key=place))
