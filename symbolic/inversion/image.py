"""The image of a domain under a map whose inverse is known."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice

from symbolic.conditions import Domain, comparison, positive
from symbolic.errors import Unsupported
from symbolic.inversion.effort import briefly
from symbolic.inversion.entrywise import as_scalar, for_all_entries
from symbolic.inversion.guide import Guide
from symbolic.inversion.radicals import has_root
from symbolic.inversion.regions import tidy
from symbolic.inversion.systems import Solution
from symbolic.kernel import Context, context
from symbolic.kernel.defined import conditions_of
from symbolic.numeric.enclosure import truth
from symbolic.numeric.search import points
from symbolic.shapes import shape
from symbolic.terms import Num, Sym, Term, exp, is_op, mul, op, parts
from symbolic.trees import calls, free_symbols, has_head, substitute

_POINTS = 40


def is_within(conditions: Domain, mapping: Mapping[Sym, Term], source: Context) -> bool:
    """Whether the kernel proves that the map sends the source into these conditions."""
    return bool(briefly(lambda: all(source.holds(substitute(c, mapping)) for c in conditions)))


def is_reached(
    target: Context, inverse: Solution, mapping: Mapping[Sym, Term], domain: Domain
) -> bool:
    """Whether the kernel proves that each point of the target comes from one of the domain."""

    def proves() -> bool:
        return (
            not any(map(target.undischarged, inverse.values()))
            and all(target.equal(substitute(term, inverse), n) for n, term in mapping.items())
            and all(target.holds(substitute(condition, inverse)) for condition in domain)
        )

    return bool(briefly(proves))


def seems_reached(
    target: Domain, inverse: Solution, mapping: Mapping[Sym, Term], domain: Domain
) -> bool:
    """Whether no point was found that shows the target to be larger than the image."""
    inside = op("and", *(substitute(condition, inverse) for condition in domain))
    returns = (op("eq", substitute(term, inverse), name) for name, term in mapping.items())
    claim = op("and", inside, *returns)
    drawn = islice(points(target, free_symbols(claim)), _POINTS)
    return not any(truth(claim, point) is False for point in drawn)


def bounds(
    inverse: Solution, mapping: Mapping[Sym, Term], domain: Domain, given: Context, guide: Guide
) -> Domain:
    """Conditions that the kernel proves of the image: factors of what the inverse needs."""
    source, names = given.assuming(*domain), frozenset(mapping)
    needs = [c for value in inverse.values() for c in conditions_of(value)]
    needs += [substitute(condition, inverse) for condition in domain]
    found: list[Term] = []
    for need in (*(positive(name) for name in mapping if len(name.shape) < 2), *needs):
        with suppress(Unsupported):
            for condition in _proposed(need, names, guide):
                is_new = _is_new(condition, given.assuming(*found))
                if is_new and is_within((condition,), mapping, source):
                    found.append(condition)
    return tuple(found)


def _is_new(condition: Term, known: Context) -> bool:
    """The kernel is slow to sign a root. If a bound is left out, the image is not reached."""
    if not has_root(condition):
        return not known.holds(condition)
    drawn = islice(points(known.domain, free_symbols(condition)), _POINTS)
    return not all(truth(condition, point) for point in drawn)


def _proposed(need: Term, names: frozenset[Sym], guide: Guide) -> Iterator[Term]:
    need = for_all_entries(need)
    for matrix in (call.args[0] for call in calls(need, "det", "posdef") if call.free & names):
        for side in (1, -1):
            definite = op("posdef", context().simplify(side * _unscaled(matrix)))
            if not has_head(definite, "inverse") and guide.seems_true(definite):
                yield definite
    if (compared := comparison(need)) and len(shape(compared[1])) < 2:
        for factor in map(guide.unsigned, _factors(guide.simplify(compared[1]))):
            if factor.free & names and not has_head(factor, "det") and (sign := guide.sign(factor)):
                yield tidy(positive(sign * factor), names)


def _unscaled(matrix: Term) -> Term:
    factors = parts(context().simplify(matrix), "mul")
    return mul(*(factor for factor in factors if not isinstance(factor, Num)))


def _factors(term: Term) -> Iterator[Term]:
    """Sums and atoms at whose zeros the term may change its sign, the simplest first."""
    scalar, meanings = as_scalar(term)
    for factor, _ in context().factor(scalar)[1]:
        factor = parts(factor, "abs")[0]
        if all(has_head(part, "log") for part in parts(factor, "add")):
            with suppress(Unsupported):
                inner = context().factor(exp(factor) - 1)[1]
                yield from (substitute(f, meanings) for f, _ in inner if not has_head(f, "exp"))
        if not is_op(factor, "exp"):
            yield substitute(factor, meanings)
