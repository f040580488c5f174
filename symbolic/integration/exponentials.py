"""The logarithm of the sum or integral of exp(exponent), by the table and changes of variable."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from symbolic.budget import spend
from symbolic.conditions import in_range
from symbolic.errors import Unsupported
from symbolic.integration import changes, sticks
from symbolic.integration.deltas import with_ends_apart
from symbolic.integration.features import (
    Feature,
    is_affine,
    new_index,
    opened,
    separated,
    written,
)
from symbolic.integration.integral import Integral, for_all, together
from symbolic.integration.matching import from_table
from symbolic.integration.regions import Region, inside, listed_points
from symbolic.integration.table import HALF_LINE, LINE, u
from symbolic.kernel import Context
from symbolic.kernel.calculus import derivative
from symbolic.kernel.defined import is_infinite
from symbolic.kernel.entries import entry
from symbolic.shapes import shape
from symbolic.terms import (
    ONE,
    PI,
    ZERO,
    Num,
    Op,
    Sym,
    Term,
    add,
    as_integer,
    exp,
    is_op,
    log,
    mul,
    op,
    parts,
)
from symbolic.trees import calls, fresh_index, has_head, replaced, substitute

_MAX_LISTED = 8
_MAX_CHANGES = 2
_MAX_HEAD = 20


@lru_cache(maxsize=1 << 10)
def log_integral(exponent: Term, regions: tuple[Region, ...], kernel: Context) -> Integral | None:
    """The conditions are not yet settled. The integrand is positive, so any order will do."""
    if not regions:
        return Integral(exponent)
    for region in innermost(regions):
        others = tuple(other for other in regions if other is not region)
        outer, variables = inside(others, kernel), [other.variable for other in others]
        moving, fixed = _apart(exponent, region.variable)
        found = _over_one(moving, region, outer)
        if not others:
            return found and found.with_value(fixed + found.value)
        if inner := found and _throughout(found, variables, outer):
            rest = log_integral(fixed + inner.value, others, kernel.assuming(*inner.conditions))
            if rest:
                return together(rest.value, (inner, rest))
        if op("list", moving, *region.conditions).free.isdisjoint(variables):
            break  # an independent factor fares no better in another order
    return None


def _apart(exponent: Term, x: Sym) -> tuple[Term, Term]:
    """The terms that hold x, and the others."""

    def terms(term: Term) -> Iterator[Term]:
        match term:
            case Op("add", inner):
                yield from (own for part in inner for own in terms(part))
            case Op("dot", (Op("list", left), Op("list", right))):
                for a, b in zip(left, right, strict=True):
                    yield op("dot", a, b) if shape(a) else a * b
            case _:
                yield term

    found = list(terms(exponent))
    return add(*(t for t in found if x in t.free)), add(*(t for t in found if x not in t.free))


def _throughout(inner: Integral, variables: Sequence[Sym], outer: Context) -> Integral | None:
    """With the conditions for it to be finite at every value of the outer variables."""
    needed = [for_all(c, variables, outer) for c in inner.conditions if not outer.holds(c)]
    conditions = tuple(filter(None, needed))
    return replace(inner, conditions=conditions) if len(conditions) == len(needed) else None


def innermost(regions: Sequence[Region]) -> Iterator[Region]:
    """Those on whose variable no other region depends, the unrestricted ones first."""
    for region in sorted(regions, key=lambda r: len(r.conditions)):
        others = (other for other in regions if other is not region)
        if not any(region.variable in c.free for other in others for c in other.conditions):
            yield region


def _over_one(exponent: Term, region: Region, kernel: Context) -> Integral | None:
    rules = _TENSOR_RULES if region.variable.shape else _SCALAR_RULES
    for rule in rules:
        spend()
        with suppress(Unsupported):
            if result := rule(exponent, region, kernel):
                return result
    return None


def exponential(logarithm: Term) -> Term:
    """With exp(log w) as w: the kernel would write |w|, not knowing that a total is positive."""
    terms = parts(logarithm, "add")
    factors = [term.args[0] for term in terms if isinstance(term, Op) and term.head == "log"]
    return mul(*factors, exp(add(*(term for term in terms if not is_op(term, "log")))))


def _total(pieces: Sequence[Integral | None]) -> Integral | None:
    known = [piece for piece in pieces if piece is not None]
    if len(known) < len(pieces):
        return None
    value = log(add(*(exponential(p.value) for p in known))) if known[1:] else known[0].value
    return together(value, known)


def _by_changes(exponent: Term, region: Region, kernel: Context) -> Integral | None:
    for change in changes.standardizing(region, kernel) if region.kind != "points" else ():
        moved = change.applied(exponent, region.variable)
        if result := _standard(moved, change.region, kernel, _MAX_CHANGES):
            # A few terms are better written out than closed by a formula that has a hole.
            is_short = listed_points(region, _MAX_LISTED)
            return None if is_short and kernel.undischarged(result.value) else result
    return None


def _standard(exponent: Term, region: Region, kernel: Context, depth: int) -> Integral | None:
    spend()
    if (result := from_table(exponent, region, kernel)) or not depth:
        return result
    within = kernel.assuming(*region.conditions)
    found = separated(exponent, [u], within)
    for change in changes.suggested(region, found, within):
        if result := _standard(change.applied(exponent, u), change.region, kernel, depth - 1):
            return result
    if region.kind == "interval" and region.is_bounded and (waves := calls(exponent, "cos", "sin")):
        # Only the entry over a period has this region, and k turns have the mean of one.
        turns = as_integer(kernel.simplify(derivative(waves[0].args[0], u)))
        if turns and kernel.equal(region.high - region.low, 2 * PI):
            return from_table(substitute(exponent, {u: u / turns}), region, kernel)
    if region == LINE and within.equal(exponent, substitute(exponent, {u: -u})):
        return _standard(exponent + log(2), HALF_LINE, kernel, depth)
    return None


def _by_pieces(exponent: Term, region: Region, kernel: Context) -> Integral | None:
    cuts = changes.kinks(exponent, region.variable, kernel) if region.kind != "points" else []
    pieces = changes.pieces(region, cuts, kernel)
    if isinstance(pieces, tuple) or len(pieces) < 2:
        return None
    return _total([_by_changes(exponent, piece, kernel) for piece in pieces])


def _by_listing(exponent: Term, region: Region, kernel: Context) -> Integral | None:
    points = listed_points(region, _MAX_LISTED) or ()
    return _total([Integral(substitute(exponent, {region.variable: p})) for p in points] or [None])


def _without_head(exponent: Term, region: Region, kernel: Context) -> Integral | None:
    """A series that starts late, as one from 0 or from 1 less its first terms."""
    first = as_integer(region.low)
    if region.kind != "range" or first is None or not 0 < first < _MAX_HEAD:
        return None
    if not is_infinite(region.high) and not kernel.holds(op("ge", region.high, first - 1)):
        return None
    for start in range(min(first, 2)):
        head = [substitute(exponent, {region.variable: Num(k)}) for k in range(start, first)]
        if not any(map(kernel.undischarged, head)):
            whole = _by_changes(exponent, region.but(low=Num(start)), kernel)
            return whole and whole.with_value(log(exp(whole.value) - add(*map(exp, head))))
    return None


def _as_indexed_sum(exponent: Term, region: Region, kernel: Context) -> Integral | None:
    """Where the variable only picks entries, the sum is as closed as it can be."""
    if region.kind == "range" and region.is_bounded and has_head(exponent, "index", "delta"):
        return Integral(log(indexed_sum(exp(exponent), region, kernel)))
    return None


def indexed_sum(body: Term, region: Region, kernel: Context) -> Term:
    i = fresh_index(body, region.low, region.high)
    whole = op("sum", substitute(body, {region.variable: i}), i, region.low, region.high)
    return with_ends_apart(whole, kernel)


def _by_sticks(exponent: Term, region: Region, kernel: Context) -> Integral | None:
    if not sticks.is_stick(region):
        return None
    moved = sticks.in_shares(exponent, region) + sticks.log_jacobian(region)
    return _entry_by_entry(moved, sticks.cube(region), kernel)


def _one_hot(exponent: Term, region: Region, kernel: Context) -> Integral | None:
    if region.kind != "range" or region.total is not ONE:
        return None
    x = region.variable
    i, size = fresh_index(exponent), x.shape[0]

    def at(body: Term) -> Term:
        return substitute(exponent, {x: op("each", body, i, ONE, size)})

    if not all(is_affine(written(f), [x]) for f in separated(exponent, [x], kernel)):
        return None
    hot = at(op("delta", i, u))
    total = indexed_sum(exp(hot), Region(u, "range", ONE, size), kernel)
    return Integral(log(total + exp(at(ZERO)) if region.slack else total))


def _by_inverse(exponent: Term, region: Region, kernel: Context) -> Integral | None:
    if region.kind != "posdef":
        return None
    return from_table(changes.inverted(exponent, region.variable), region, kernel)


def _entry_by_entry(exponent: Term, region: Region, kernel: Context) -> Integral | None:
    """Over a box, where the exponent is a sum of one term for each entry."""
    x = region.variable
    if len(x.shape) != 1 or region.total is not None or region.kind == "sphere":
        return None
    within = kernel.assuming(*region.conditions)
    found = separated(exponent, [x], within)
    constant, i = found.pop((), ZERO), new_index(exponent, *kernel.domain)
    scalar = x.but(shape=(), role="entry")
    indexed = kernel.assuming(*in_range(i, ONE, x.shape[0]))
    terms = [c * _share_of_entry(feature, x, i, kernel) for feature, c in found.items()]
    share = replaced(
        indexed.assuming(*region.conditions).simplify(add(*terms)), {entry(x, i): scalar}
    )
    each = None if x in share.free else _over_one(share, region.but(variable=scalar), indexed)
    if each is None:
        return None
    j = fresh_index(each.value, exponent)
    value, *conditions = (
        op(head, substitute(term, {i: j}), j, ONE, x.shape[0])
        for head, term in (("sum", each.value), *(("forall", c) for c in each.conditions))
    )
    return Integral(constant + value, tuple(conditions), each.sharp)


def _share_of_entry(feature: Feature, x: Sym, i: Sym, kernel: Context) -> Term:
    """A term whose sum over i is the feature."""
    term = written(feature)
    if whole := opened(feature, [x], kernel):
        body, index, low, high = whole
        if low is ONE and kernel.equal(high, x.shape[0]):
            return substitute(body, {index: i})
    for part in calls(term, "index"):
        vector, place = part.args[:2]
        is_entry = vector is x and part.free <= term.free
        if is_entry and all(map(kernel.holds, in_range(place, ONE, x.shape[0]))):
            return op("delta", i, place) * replaced(term, {part: entry(x, i)})
    raise Unsupported("the entries are not independent")


_Rule = Callable[[Term, Region, Context], Integral | None]
_SCALAR_RULES: tuple[_Rule, ...] = (
    _by_pieces,
    _by_changes,
    _by_listing,
    _without_head,
    _as_indexed_sum,
)
_TENSOR_RULES: tuple[_Rule, ...] = (_one_hot, _entry_by_entry, from_table, _by_inverse, _by_sticks)
