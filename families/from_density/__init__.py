"""The exponential family that a density belongs to: t, h, the natural parameters and F."""

from collections.abc import Sequence

from families.from_density.normalizer import with_normalizer
from families.from_density.ranges import suggested_ranges, with_positive_factors
from families.from_density.statistics import REFUSAL, Pairs, hint, listed, split
from families.model import Chart, Model, as_point, blocks, theta_shaped_like
from families.spelling import plain
from families.support import classified
from symbolic.conditions import Domain
from symbolic.errors import InputError, Unsupported
from symbolic.integration.regions import inside
from symbolic.kernel import Context, context
from symbolic.shapes import shape
from symbolic.terms import ZERO, Sym, Term
from symbolic.textbook import textbook
from symbolic.trees import free_symbols


def from_density(
    density: Term, sample: Term, support: Domain, parameters: tuple[Sym, ...], conditions: Domain
) -> Model:
    """The other symbols are constants. Raises `InputError` with the reason, if it is none."""
    variables = blocks(sample)
    if shape(density):
        raise InputError("a density is a number, not a vector or a matrix")
    if moving := [p for p in parameters if any(p in condition.free for condition in support)]:
        raise InputError(
            f"{REFUSAL}: its support moves with {listed(moving)}{hint(moving, parameters)}"
        )
    kernel = context(suggested_ranges(density, variables, support, parameters, conditions))
    try:
        regions = classified(sample, support, kernel)
    except Unsupported as cause:
        raise InputError(f"the support can't be used, since {cause}") from None
    kernel = with_positive_factors(density, regions, kernel)
    within = inside(regions, kernel)
    pairs, carrier = split(density, regions, parameters, within)
    _refuse_curved(pairs, parameters, kernel)
    statistic = as_point([t for t, _ in pairs])
    constants = tuple(
        s for s in free_symbols(density, *support) if s not in (*variables, *parameters)
    )
    fixed = tuple(c for c in kernel.domain if c.free.isdisjoint(parameters))
    ranges = tuple(c for c in kernel.domain if c not in fixed)
    natural = as_point([value for _, value in pairs])
    model = Model(
        name="",
        theta=theta_shaped_like(statistic, within),
        log_normalizer=ZERO,
        constants=constants,
        constant_conditions=fixed,
        sample=sample,
        statistic=statistic,
        carrier=carrier,
        support=support,
        ordinary=Chart(parameters, ranges, natural),
    )
    return with_normalizer(model, density, regions)


def _refuse_curved(pairs: Pairs, parameters: tuple[Sym, ...], kernel: Context) -> None:
    def counts(terms: Sequence[Term]) -> list[int]:
        return [sum(len(shape(term)) == rank for term in terms) for rank in (2, 1, 0)]

    used = [p for p in parameters if any(p in value.free for _, value in pairs)]
    if counts([value for _, value in pairs]) > counts(used):
        natural = plain(as_point([textbook(value, kernel.domain) for _, value in pairs]))
        raise InputError(
            f"this density is a curved exponential family: its natural parameters {natural}"
            f" can't vary freely, as they depend on {listed(used)} alone. Declare the full family,"
            " and put expressions in its keywords, as in fisher(normal(mean=m, sd=m), m)"
        )
