"""Sums and integrals over the sample, as expectations where a density stands in them."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from families import quantities, support
from families.model import Member, blocks
from proofs.claims import laws
from proofs.claims.binding import unbound
from proofs.claims.conditions import closure, guarded, loop_conditions
from symbolic.conditions import Domain
from symbolic.errors import Unsupported
from symbolic.integration import weighted
from symbolic.integration.regions import Region
from symbolic.kernel.defined import conditions_of, is_infinite
from symbolic.terms import ONE, ZERO, Op, Sym, Term, add, exp, op
from symbolic.trees import calls, free_symbols, has_head, without_guards

if TYPE_CHECKING:
    from proofs.claims.meaning import Meaning


def _laws_at(body: Term, variable: Term) -> list[Term]:
    return [call.args[0] for call in calls(body, "density") if _is_density_in(call, variable)]


def _is_density_in(call: Op, variable: Term) -> bool:
    """normal(mean=z/2)(z) is no density in z."""
    law, point = call.args
    return point is variable and unbound(law).isdisjoint(blocks(variable))


def _without_density(body: Term, variable: Term) -> tuple[Term, Term] | None:
    """The law whose density is a factor of the body, and the other factors."""
    match body:
        case Op("density", (law, _)) if _is_density_in(body, variable):
            return law, ONE
        case Op("mul" | "div" as head, factors):
            for place, factor in enumerate(factors[: 1 if head == "div" else None]):
                if found := _without_density(factor, variable):
                    return found[0], Op(head, (*factors[:place], found[1], *factors[place + 1 :]))
    return None


def _is_discrete(m: Meaning, member: Member) -> bool | None:
    with suppress(Unsupported):
        return support.is_discrete(support.regions(member, m.kernel))
    return None


def over_support(m: Meaning, body: Term, variable: Term) -> Term:
    """Σ and ∫ alike mean the law's own measure. Outside its support a density is zero, and so is
    whatever that multiplies."""
    if any(map(m.is_parameter, blocks(variable))):
        raise Unsupported("a parameter of the family is a bound variable here")
    weighed = _without_density(body, variable)
    if weighed is None and isinstance(body, Op) and body.head == "add":
        members = [laws.member_of(m, law) for law in _laws_at(body, variable)]
        if len({laws.support_at(member, variable) for member in members}) > 1:
            return add(*(over_support(m, part, variable) for part in body.args))
    if weighed:
        member = laws.member_of(m, weighed[0])
        return laws.mean(m, member, *laws.on_support(m, member, weighed[1], variable))
    member = laws.member_of(m, _reference(m, body, variable))
    closed, where = laws.on_support(m, member, body, variable)
    return laws.mean(m, member, _over_density(m, member, closed), where)


def _over_density(m: Meaning, member: Member, closed: Term) -> Term:
    sample = laws.sample_of(member)
    inverse = exp(-laws.log_density_of(m, member, sample))
    inside = m.kernel.assuming(*laws.support_at(member, sample), *m.provisos.facts)
    return inside.simplify(closed * inverse)


def _reference(m: Meaning, body: Term, variable: Term) -> Term:
    """A law whose support is the range, where no density is a factor."""
    if found := _laws_at(body, variable):
        if len({laws.support_at(laws.member_of(m, law), variable) for law in found}) > 1:
            raise Unsupported("the densities have different supports, so the range is unclear")
        return found[0]
    own = [s for s in free_symbols(body) if m.has_family and m.atlas.kind_of(s) and not s.mark]
    if not own:
        raise Unsupported("no distribution gives this sum or integral its range")
    return quantities.member(own[0].member)


def _covers(m: Meaning, member: Member, total: Op, span: Domain) -> bool:
    """Whether the range holds all of the support, and has the same kind of measure."""
    sample = laws.sample_of(member)
    if not isinstance(sample, Sym) or _is_discrete(m, member) is not (total.head == "sum"):
        return False
    inside = m.kernel.assuming(*laws.support_at(member, total.args[1]))
    return not sample.shape and inside.holds(closure(op("and", *span)))


def _whole_ends(head: str, *ends: Term) -> Domain:
    return tuple(op("integer", end) for end in ends if head == "sum" and not is_infinite(end))


def over_limits(m: Meaning, term: Op) -> Term | None:
    """A sum or an integral with limits: an expectation, or one that the table of integrals has."""
    if term.head not in ("sum", "integral"):
        return None
    body, variable, *limits = term.args
    low, high = map(m.closed, limits)
    span, weighed = (
        loop_conditions(term.head, variable, low, high),
        _without_density(body, variable),
    )
    if weighed and _covers(m, laws.member_of(m, weighed[0]), term, span):
        m.need(*_whole_ends(term.head, low, high))
        return over_support(m, body, variable)
    is_finite_sum = term.head == "sum" and not (is_infinite(low) or is_infinite(high))
    if is_finite_sum and (not m.closes_totals or has_head(body, "index")):
        return None
    closed = m.binder(term)
    with suppress(Unsupported):
        return _from_table(m, closed)
    for law in () if m.local or m.is_parameter(variable) else m.laws:
        with suppress(Unsupported):
            if variable not in law.free and (found := _as_mean(m, law, term, span)):
                return found
    return closed


def _as_mean(m: Meaning, law: Term, total: Op, span: Domain) -> Term | None:
    """A total over the law's support, in which its density is written out as a factor."""
    (body, variable, *_), member = total.args, laws.member_of(m, law)
    if not _covers(m, member, total, span):
        return None
    if not m.kernel.assuming(*span).holds(op("and", *laws.support_at(member, variable))):
        return None
    m.need(*_whole_ends(total.head, *map(m.closed, total.args[2:])))
    closed, where = laws.on_support(m, member, body, variable)
    ratio = _over_density(m, member, closed)
    is_left = laws.sample_of(member) in op("list", *calls(ratio, "exp")).free
    return None if is_left else laws.mean(m, member, ratio, where)


def _from_table(m: Meaning, closed: Op) -> Term:
    body, variable, low, high = closed.args
    assert isinstance(variable, Sym)
    region = Region(variable, "range" if closed.head == "sum" else "interval", low, high)
    ends = [end for end in (low, high) if not is_infinite(end)]
    inside = m.kernel.assuming(*region.conditions)
    own = [c for c in conditions_of(body) if variable in c.free]
    ordered = [op("lt", *ends)] if len(ends) == 2 else []
    whole = _whole_ends(closed.head, low, high)
    if any(variable in c.free for c in m.kernel.domain):
        raise Unsupported("the range is not as it is written")
    if not all(map(inside.holds, own)) or not all(map(m.kernel.holds, (*ordered, *whole))):
        raise Unsupported("the integrand may be undefined in the range")
    found = weighted.integrate(without_guards(body), ZERO, (region,), m.kernel)
    if found.is_infinite:
        raise Unsupported("the integral diverges")
    m.need(*found.conditions)
    return guarded(found.value, *ends, where=(c for c in conditions_of(body) if c not in own))
