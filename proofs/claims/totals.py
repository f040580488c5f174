"""Sums and integrals over the sample, as expectations where a density stands in them."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from families import quantities, support
from families.model import Member, blocks
from proofs.claims import laws
from proofs.claims.binding import unbound
from proofs.claims.conditions import closure, guarded, loop_conditions
from symbolic.errors import Unsupported
from symbolic.integration import weighted
from symbolic.integration.regions import Region
from symbolic.kernel.defined import conditions_of, is_infinite
from symbolic.terms import ONE, ZERO, Op, Sym, Term, add, exp, op
from symbolic.trees import calls, free_symbols, without_guards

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
    law = weighed[0] if weighed else _reference(m, body, variable)
    member = laws.member_of(m, law)
    closed, where = laws.on_support(m, member, weighed[1] if weighed else body, variable)
    if weighed is None:
        inverse = exp(-laws.log_density_of(m, member, laws.sample_of(member)))
        inside = m.kernel.assuming(*laws.support_at(member, laws.sample_of(member)))
        closed = inside.assuming(*m.provisos.facts).simplify(closed * inverse)
    return laws.mean(m, member, closed, where)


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


def _covers(m: Meaning, law: Term, variable: Sym, span: Term, discrete: bool) -> bool:
    member = laws.member_of(m, law)
    if len(blocks(laws.sample_of(member))) > 1 or _is_discrete(m, member) is not discrete:
        return False
    return m.kernel.assuming(*laws.support_at(member, variable)).holds(span)


def over_limits(m: Meaning, term: Op) -> Term | None:
    """A sum or an integral with limits: an expectation, or one that the table of integrals has."""
    if term.head not in ("sum", "integral") or not isinstance(variable := term.args[1], Sym):
        return None
    body, discrete = term.args[0], term.head == "sum"
    low, high = map(m.closed, term.args[2:])
    span = closure(op("and", *loop_conditions(term.head, variable, low, high)))
    weighed = _without_density(body, variable)
    if weighed and _covers(m, weighed[0], variable, span, discrete):
        return over_support(m, body, variable)
    if discrete and not (is_infinite(low) or is_infinite(high)):
        return None
    closed = m.binder(term)
    with suppress(Unsupported):
        return _from_table(m, closed)
    return closed


def _from_table(m: Meaning, closed: Op) -> Term:
    body, variable, low, high = closed.args
    assert isinstance(variable, Sym)
    region = Region(variable, "range" if closed.head == "sum" else "interval", low, high)
    ends = [end for end in (low, high) if not is_infinite(end)]
    inside = m.kernel.assuming(*region.conditions)
    own = [c for c in conditions_of(body) if variable in c.free]
    ordered = [op("lt", *ends)] if len(ends) == 2 else []
    whole = [op("integer", end) for end in ends if closed.head == "sum"]
    if any(variable in c.free for c in m.kernel.domain):
        raise Unsupported("the range is not as it is written")
    if not all(map(inside.holds, own)) or not all(map(m.kernel.holds, (*ordered, *whole))):
        raise Unsupported("the integrand may be undefined in the range")
    found = weighted.integrate(without_guards(body), ZERO, (region,), m.kernel)
    if found.is_infinite:
        raise Unsupported("the integral diverges")
    m.need(*found.conditions)
    return guarded(found.value, *ends, where=(c for c in conditions_of(body) if c not in own))
