"""Distributions, and the quantities that are expectations under them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NoReturn

from families import between, moments, quantities, roles
from families.lookup import find_member
from families.model import Member, Model, assigned, blocks
from proofs.claims.atlas import label_of
from proofs.claims.binding import has_quantity, unbound
from proofs.claims.conditions import closure, distinct, guarded
from proofs.claims.named import NAMED_LAWS
from symbolic.conditions import Domain, negation, positive
from symbolic.errors import InputError, Unsupported
from symbolic.kernel.defined import conditions_of
from symbolic.numeric.enclosure import truth
from symbolic.numeric.scalars import infinite_sign
from symbolic.shapes import shape
from symbolic.terms import ZERO, Op, Sym, Term, exp, is_op, log, op
from symbolic.trees import calls, free_symbols, has_head, rewrite, substitute, without_guards

if TYPE_CHECKING:
    from proofs.claims.meaning import Meaning


def is_law(term: Term) -> bool:
    match term:
        case Op("named", (Sym(name), *_)):
            return name in NAMED_LAWS
        case Sym(role=roles.MEMBER.role):
            return True
    return is_op(term, "law", "member_at")


def laws_of(term: Term) -> tuple[Term, ...]:
    """The laws that speak of no bound symbol and of no sample."""
    if not has_quantity(term):
        return ()
    outer = {symbol for symbol in unbound(term) if symbol.role != "x"}
    members = (symbol for symbol in free_symbols(term) if is_law(symbol))
    return tuple(law for law in (*members, *calls(term, "law")) if law.free <= outer)


def no_number(*_: object) -> NoReturn:
    raise InputError("a distribution stands where a number must")


def keywords_of(law: Term) -> dict[str, Term]:
    assert isinstance(law, Op)
    return {str(slot.args[0]): slot.args[1] for slot in law.args[1:] if isinstance(slot, Op)}


@lru_cache(maxsize=1 << 10)
def as_written(law: Term) -> Member:
    """The member that normal(mean=m, sd=s) names."""
    assert isinstance(law, Op)
    return find_member(str(law.args[0]), keywords_of(law))


def conditions(model: Model | None, law: Term) -> Domain:
    """What the law asks of its slots."""
    match law:
        case Op("law"):
            return (
                *conditions_of(op("list", *keywords_of(law).values())),
                *as_written(law).conditions,
            )
        case Op("member_at", (theta,)) if model:
            return (*conditions_of(theta), *(model.at(c, theta) for c in model.domain))
    return ()


def member_of(m: Meaning, law: Term) -> Member:
    """Its conditions are among the `premises`, unless they speak of a bound symbol."""
    if m.local:
        m.need(*distinct(map(m.closed, conditions(m.family, law))))
    match law:
        case Op("law"):
            own = as_written(law)
            constants = {symbol: m.closed(value) for symbol, value in own.constants.items()}
            member = Member(own.model, m.closed(own.theta), constants)
        case Op("named", (Sym(name), *arguments)) if name in NAMED_LAWS:
            member = NAMED_LAWS[name](m, *arguments)
        case Op("member_at", (theta,)) if not m.frame.usage.apart:
            member = m.model.member(m.closed(theta))
        case Sym(role=roles.MEMBER.role):
            member = m.member(label_of(law))
        case _:
            raise Unsupported("it is unclear which distribution is meant")
    if member.model.statistic is None:
        raise InputError("a bare convex function has no distributions")
    m.provisos.assumptions += member.model.assumptions
    theta = m.approachable(member.model, without_guards(member.theta))
    return Member(member.model, theta, member.constants)


def sample_of(member: Member) -> Term:
    assert member.model.sample is not None
    return member.value(member.model.sample)


def support_at(member: Member, point: Term) -> Domain:
    values = assigned(sample_of(member), point)
    return tuple(substitute(member.value(c), values) for c in member.model.support or ())


def finite(m: Meaning, value: Term) -> Term:
    """An expectation, whose guards say where it is finite."""
    if isinstance(value, Op) and value.head == "guarded":
        value, *where = value.args
        m.need(*where)
        m.provisos.finite += where
    if infinite_sign(value):
        return value
    return guarded(_anchored(m, value) if has_head(value, "expectation") else value)


def _anchored(m: Meaning, value: Term) -> Term:
    """With E_p[log h] as a function of θ, and not of the sample, so that it is seen to vary."""

    def anchor(node: Term) -> Term:
        match node:
            case Op("expectation", (body, under)):
                if isinstance(under, Sym):
                    under = quantities.member_at(m.labelled(m.model.theta, label_of(under)))
                bound = {x: x.but(role="sample") for x in body.free if x.role == "x"}
                return quantities.expectation(substitute(body, bound), under)
        return node

    return rewrite(value, anchor)


def _information(m: Meaning, value: Term) -> Term:
    m.provisos.convergent += series_in(value)
    return m.in_units(finite(m, value))


def series_in(term: Term) -> Iterator[Term]:
    """The integrals and the infinite sums."""
    return (
        part
        for part in calls(term, "integral", "sum")
        if conditions_of(part) == (op("exists", part),)
    )


def kl(m: Meaning, first: Term, second: Term) -> Term:
    p, q = member_of(m, first), member_of(m, second)
    return _information(m, between.kl(p, q, m.kernel.domain))


def entropy(m: Meaning, law: Term) -> Term:
    return _information(m, between.entropy(member_of(m, law), m.kernel.domain))


def cross_entropy(m: Meaning, first: Term, second: Term) -> Term:
    p, q = member_of(m, first), member_of(m, second)
    return _information(m, between.cross_entropy(p, q, m.kernel.domain))


def log_density_of(m: Meaning, member: Member, point: Term) -> Term:
    values = assigned(sample_of(member), point)
    if member.model.support is None and member.model.carrier is not None:
        m.provisos.facts.append(positive(substitute(member.model.carrier, values)))
    return substitute(member.value(member.model.log_density), values)


def density(m: Meaning, law: Term, written: Term) -> Term:
    member, point = member_of(m, law), m.closed(written)
    support = support_at(member, point)
    # Books put the ends of an interval in the support as often as not.
    wider = tuple(map(closure, support))
    if any(negation(c) in m.domain if c.free else truth(c) is False for c in wider):
        return guarded(ZERO, point)
    if all(symbol in law.free or m.is_parameter(symbol) for symbol in point.free):
        support = wider
        m.provisos.finite += (c for c in wider if c.free and c not in m.domain)
    m.need(*support)
    return guarded(exp(log_density_of(m, member, point)), point)


def log_density(m: Meaning, term: Op) -> Term | None:
    """p and h are positive on the support, whether or not the kernel can see that."""
    match term:
        case Op("log", (Op("density") as written,)):
            match m.closed(written):
                case Op("guarded", (Op("exp", (logarithm,)), *where)):
                    return guarded(logarithm, where=where)
        case Op("log", (Op("apply", (roles.CARRIER, order, point)) as carrier,)) if order is ZERO:
            if m.model.support is not None and point.free:
                return guarded(log(value := m.closed(carrier)), value)
    return None


def on_support(m: Meaning, member: Member, body: Term, variable: Term) -> tuple[Term, Domain]:
    """The body in the member's sample, and those of its conditions that don't speak of that.

    The others must hold all over the support.
    """
    sample = sample_of(member)
    if len(shape(variable)) != len(shape(sample)):
        raise Unsupported("the variable doesn't have the shape of the distribution's sample")
    with m.within(*support_at(member, variable)) as needs:
        closed = m.closed(body)
    strays = {symbol for symbol in closed.free if symbol.role == "x"} - set(blocks(variable))
    if strays or any(variable in call.free for call in calls(closed, "expectation")):
        raise Unsupported("the samples of two distributions meet in one expectation")
    inside = m.kernel.assuming(*support_at(member, variable), *m.provisos.facts)
    outer = []
    for condition in (*needs, *conditions_of(closed)):
        if not condition.free.isdisjoint(blocks(variable)):
            if not inside.holds(condition):
                raise Unsupported("the expression may be undefined on part of the support")
        elif condition in needs:
            m.need(condition)
        else:
            outer.append(condition)
    return substitute(without_guards(closed), assigned(variable, sample)), tuple(outer)


def mean(m: Meaning, member: Member, body: Term, where: Domain = ()) -> Term:
    """Of a closed body. A series that is left must be shown to converge, as the entropy's does."""
    return _moment(m, member, moments.expectation(member, body, m.kernel.domain), where)


def _moment(m: Meaning, member: Member, moment: Term, where: Domain) -> Term:
    value = finite(m, moment)
    if infinite_sign(value):
        m.need(*where)
        return value
    if series := list(series_in(value)):
        m.provisos.convergent += series_in(between.entropy(member, m.kernel.domain))
    return guarded(without_guards(value), *series, where=where)


def _variable(member: Member, body: Term) -> Term:
    """Under a law of another family, the sample has a name of its own."""
    return next((s for s in free_symbols(body) if s.role == "sample"), sample_of(member))


def expectation(m: Meaning, body: Term, under: Term) -> Term:
    member = member_of(m, under)
    return mean(m, member, *on_support(m, member, body, _variable(member, body)))


def covariance(m: Meaning, body: Term, under: Term) -> Term:
    member = member_of(m, under)
    closed, where = on_support(m, member, body, _variable(member, body))
    return _moment(m, member, moments.covariance(member, closed, m.kernel.domain), where)
