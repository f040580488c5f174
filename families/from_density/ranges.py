"""The ranges that a density suggests for its parameters, where its author gave none."""

from collections.abc import Collection, Iterator

from families.support import holds_on
from symbolic.conditions import Domain, nonnegative, positive
from symbolic.integration.integral import tidied
from symbolic.integration.regions import Region
from symbolic.kernel import Context, context
from symbolic.kernel.defined import conditions_of, size_conditions
from symbolic.terms import Num, Op, Sym, Term, as_integer, is_op, op
from symbolic.trees import sizes_of, subterms


def suggested_ranges(
    density: Term,
    sample: Collection[Sym],
    support: Domain,
    parameters: Collection[Sym],
    given: Domain,
) -> Domain:
    """The given conditions, and open ones under which the density is defined.

    A divisor, the base of a power and the argument of Γ are taken to be positive.
    """
    kernel = context(given).assuming(*size_conditions(density))
    spoken_of = op("and", *given).free | sizes_of(density.free)
    wanted = [*_of_support(support, sample), *_of_formula(density, density)]
    factors = _positive_factors(density, density, lone=True)
    wanted += (c for c in factors if c.free.isdisjoint(parameters))
    for condition in sorted(dict.fromkeys(wanted), key=lambda c: c.size):
        is_new = condition.free.isdisjoint(sample) and not condition.free <= spoken_of
        if is_new and not kernel.holds(condition):
            kernel = kernel.assuming(tidied(condition, kernel))
    return kernel.domain


def with_positive_factors(density: Term, regions: tuple[Region, ...], kernel: Context) -> Context:
    """With the symbols that multiply the density positive, if that is what makes it a density."""
    ranged = op("and", *kernel.domain, *(region.variable for region in regions)).free
    factors = _positive_factors(density, density, lone=True)
    narrower = kernel.assuming(*(c for c in factors if c.free.isdisjoint(ranged)))
    needs = (*conditions_of(density), nonnegative(density))

    def is_density(on: Context) -> bool:
        return all(holds_on(need, regions, on) for need in needs)

    is_needed = narrower is not kernel and not is_density(kernel) and is_density(narrower)
    return narrower if is_needed else kernel


def _of_support(support: Domain, sample: Collection[Sym]) -> Iterator[Term]:
    """The bounds of a count are whole numbers, and it has room to vary."""
    if not any(is_op(condition, "integer") for condition in support):
        return
    for condition in support:
        match condition:
            case Op("le" | "lt" | "eq", (_, Sym() as top)) | Op("ge" | "gt", (Sym() as top, _)) if (
                top not in sample
            ):
                yield from (op("integer", top), op("ge", top, 1))
            case Op("le" | "lt", (Sym() as bottom, _)) | Op("ge" | "gt", (_, Sym() as bottom)):
                yield op("integer", bottom)


def _of_formula(term: Term, whole: Term) -> Iterator[Term]:
    for part in subterms(term):
        match part:
            case Op("inverse" | "det", (matrix,)) if all(
                s.symmetric for s in matrix.free if s.shape
            ):
                yield op("posdef", matrix)
            case Op("div", (_, divisor)):
                yield from _positive_factors(divisor, whole, lone=True)
            case Op("pow", (base, exponent)) if as_integer(exponent) is None:
                yield from _positive_factors(base, whole)
            case Op("pow", (base, Num(exponent))) if exponent < 0:
                yield from _positive_factors(base, whole, lone=True)
            case Op("log" | "sqrt" | "Gamma" | "loggamma" | "Beta", arguments):
                for argument in arguments:
                    yield from _positive_factors(argument, whole)
            case Op("product", (body, *_)):
                yield from _positive_factors(body, whole, lone=True)
            case Op("zeta", (argument,)):
                yield op("gt", argument, 1)
            case Op("multigamma" | "logmultigamma"):
                yield from conditions_of(part)


def _positive_factors(term: Term, whole: Term, lone: bool = False) -> Iterator[Term]:
    """A `lone` factor is only a symbol, since a longer divisor may well have either sign."""
    match term:
        case Op("mul" | "div", factors) if not any(
            isinstance(f, Num) and f.value < 0 for f in factors
        ):
            for factor in factors:
                yield from _positive_factors(factor, whole, lone)
        case Op("pow", (base, _)):
            yield from _positive_factors(base, whole, lone=True)
        case Op("index", (vector, _)) if isinstance(vector, Sym):
            yield positive(vector)
        case _ if term.free <= whole.free and (isinstance(term, Sym) or not lone):
            yield positive(term)
