"""Claims at large numeric sizes, where a point costs far more than a proof."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from math import prod

from symbolic.budget import afford
from symbolic.conditions import Domain
from symbolic.errors import OutOfBudget
from symbolic.kernel import context
from symbolic.kernel.explicit import folded
from symbolic.numeric.sampling import counters
from symbolic.numeric.search import witness
from symbolic.shapes import ones, shape
from symbolic.terms import BINDERS, ZERO, Sym, Term, as_integer, op
from symbolic.trees import calls, free_symbols, has_head, substitute, subterms

FEW_NUMBERS = 100
_MOST_ENTRIES = 100_000
_LARGEST_ORDER = 100
_INDEX = Sym("i")


def _at_first_sizes(term: Term, domain: Domain) -> Term:
    """A size that is assumed to be past 500 is as large as a written one."""
    sizes = counters(term)
    own = tuple(condition for condition in domain if condition.free and condition.free <= sizes)
    return folded(substitute(term, _point_of(own) or {}))


_point_of = lru_cache(maxsize=256)(witness)


def _entries(sides: tuple[Term, ...]) -> int:
    return prod(as_integer(side) or 1 for side in sides)


@lru_cache(maxsize=256)
def extent(term: Term, domain: Domain = ()) -> int:
    """The most entries that a part of the term has, or the most terms that a sum runs through."""
    if not has_head(term, "identity", "ones", *BINDERS) and not any(s.shape for s in term.free):
        return 1
    sized = _at_first_sizes(term, domain)
    loops = (folded(loop.args[3] - loop.args[2]) for loop in calls(sized, *BINDERS - {"integral"}))
    return max(map(_entries, (*map(shape, subterms(sized)), *zip(loops, strict=True))))


def afford_point(term: Term, domain: Domain) -> None:
    """Before the term is evaluated at a point of the domain."""
    whole = op("list", term, *domain)
    if extent(whole, domain) > FEW_NUMBERS:
        sized = _at_first_sizes(whole, domain)
        order = max((_entries(s.shape[:1]) for s in sized.free if s.shape[1:]), default=0)
        afford(order, _LARGEST_ORDER, "the order of a matrix in a counterexample")
        entries = max(_entries(shape(part)) for part in subterms(sized))
        afford(entries, _MOST_ENTRIES, "the number of entries in a counterexample")


@lru_cache(maxsize=256)
def has_point(domain: Domain) -> bool:
    if extent(op("list", *domain), domain) > FEW_NUMBERS and _has_uniform_point(domain):
        return True
    afford_point(ZERO, domain)
    return witness(domain) is not None


def _has_uniform_point(domain: Domain) -> bool:
    """Whether the kernel admits a point whose vectors are constant or one-hot, and matrices ±I."""
    of_numbers = tuple(c for c in domain if not any(symbol.shape for symbol in c.free))
    numbers = witness(of_numbers, (s for s in free_symbols(*domain) if not s.shape))
    if numbers is None:
        return False
    left = [folded(substitute(c, numbers)) for c in domain if c not in of_numbers]
    for symbol in free_symbols(*left):
        tried = ([substitute(c, {symbol: value}) for c in left] for value in _uniform(symbol))
        if not (fitting := next(filter(_are_met, tried), None)):
            return False
        left = fitting
    return True


def _are_met(conditions: list[Term]) -> bool:
    settled = op("and", *(condition for condition in conditions if not condition.free))
    with suppress(OutOfBudget):
        return context().holds(settled) and not context().undischarged(settled)
    return False


def _uniform(symbol: Sym) -> Iterator[Term]:
    match symbol.shape:
        case (length,):
            share = Fraction(1, _entries(symbol.shape))
            yield from (op("mul", c, op("ones", length)) for c in (0, 1, -1, share, share / 2))
            yield op("each", op("delta", _INDEX, 1), _INDEX, 1, length)
        case (rows, columns) if rows is columns:
            yield from (op("mul", c, op("identity", rows)) for c in (1, -1))
        case (rows, columns):
            yield ones((rows, columns))
