"""Sums and integrals that have no closed form, written so that equal ones are written alike."""

from collections.abc import Iterator, Sequence

from symbolic.errors import Unsupported
from symbolic.integration import table
from symbolic.integration.features import Combination, combined, written
from symbolic.integration.matching import matches
from symbolic.integration.regions import Region, listed_points, sum_of
from symbolic.integration.weighted import integrate
from symbolic.kernel import Context
from symbolic.terms import INFINITY, ONE, ZERO, Op, Term, add, op, parts
from symbolic.trees import calls, fresh_index, replaced, substitute

_MAX_WRITTEN_OUT = 3


def pulled_out(rest: Combination, kernel: Context) -> tuple[Term, Term]:
    """A constant factor, and what it multiplies."""
    first = min(rest, key=lambda feature: written(feature).order)
    if len(rest) == 1:
        return rest[first], written(first)
    if not kernel.sign(rest[first]):
        return ONE, combined(rest)
    return rest[first], combined({f: kernel.simplify(c / rest[first]) for f, c in rest.items()})


def explicit(body: Term, regions: Sequence[Region]) -> Term:
    """The sum or integral as it stands, for `eval` to compute."""
    for region in reversed(regions):
        x = region.variable
        if x.shape:
            raise Unsupported("a sum or integral over vectors has no closed form here")
        if (points := listed_points(region, _MAX_WRITTEN_OUT)) is not None:
            body = add(*(substitute(body, {x: point}) for point in points))
        else:
            body = op("sum" if region.is_discrete else "integral", body, x, region.low, region.high)
    return body


def by_marginal(body: Term, log_density: Term, regions: Sequence[Region], kernel: Context) -> Term:
    """The mean of a function of one count, or of the total, as a sum over that number alone."""
    region, x = regions[0], regions[0].variable
    k = fresh_index(body, log_density, *kernel.domain, letters="klmn")

    def is_count(call: Op) -> bool:
        return call.args[0] is x if call.head == "index" else kernel.equal(call, sum_of(x))

    counts = (c for c in calls(body, "index", "sum") if c.free <= body.free and is_count(c))
    count = next((c for c in counts if x not in replaced(body, {c: k}).free), None)
    if count is not None and not regions[1:] and region.is_discrete:
        for marginal, n in _marginals(log_density, region, kernel):
            share = kernel.simplify(integrate(count, log_density, (region,), kernel).value / n)
            law = substitute(marginal, {table.n: n, table.a: share, table.u: k})
            bases = (p.args[0] for p in parts(law, "mul") if isinstance(p, Op) and p.head == "pow")
            law = replaced(law, {base: kernel.simplify(base) for base in bases if base.free})
            return op("sum", law * replaced(body, {count: k}), k, ZERO, region.total or INFINITY)
    raise Unsupported("a sum or integral over vectors has no closed form here")


def _marginals(log_density: Term, region: Region, kernel: Context) -> Iterator[tuple[Term, Term]]:
    """The law of a count, and its n. A count that is 0 or 1 is binomial in any case."""
    if region.total is ONE:
        yield table.BINOMIAL, ONE
    for match in matches(log_density, region, kernel):
        if match.entry.marginal:
            yield match.entry.marginal, match.values[table.n]
