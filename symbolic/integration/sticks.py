"""Stick-breaking: from the shares vᵢ in the unit cube to pieces xᵢ whose sum is below 1.

The piece xᵢ is the share vᵢ of what the earlier pieces left.
"""

from symbolic.integration.regions import Region
from symbolic.kernel.entries import entry
from symbolic.terms import ONE, ZERO, Op, Sym, Term, exp, log, op
from symbolic.trees import fresh_index, replaced, substitute, subterms


def is_stick(region: Region) -> bool:
    return region.kind == "interval" and region.slack and region.total is ONE


def cube(region: Region) -> Region:
    return Region(region.variable.but(role="share"), "interval", region.low, ONE)


def in_shares(term: Term, region: Region) -> Term:
    x, v = region.variable, cube(region).variable
    left: dict[Term, Term] = {}
    for part in subterms(term):
        match part:
            case Op("sum", (body, j, low, high)) if low is ONE and body is entry(x, j):
                # The last factor stands apart, so that sums up to i and to i − 1 cancel.
                last = isinstance(high, Sym)
                log_left = (
                    _log_left(v, high, term) + log(1 - entry(v, high))
                    if last
                    else _log_left(v, high + 1, term)
                )
                left[part] = 1 - exp(log_left)
    i = fresh_index(term)
    pieces = op("each", entry(v, i) * exp(_log_left(v, i, term)), i, ONE, x.shape[0])
    first = {entry(x, ONE): entry(v, ONE)}
    return substitute(replaced(term, left | first), {x: pieces})


def log_jacobian(region: Region) -> Term:
    v = cube(region).variable
    i = fresh_index(v)
    return op("sum", _log_left(v, i, v), i, ONE, v.shape[0])


def _log_left(v: Sym, before: Term, beside: Term) -> Term:
    if before is ONE:
        return ZERO
    j = fresh_index(v, before, beside)
    return op("sum", log(1 - entry(v, j)), j, ONE, before - 1)
