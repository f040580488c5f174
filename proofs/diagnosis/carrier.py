"""missing_carrier: what is true only where h = 1."""

from collections.abc import Iterator

from families import quantities, roles
from families.model import assigned
from proofs.claims import laws
from proofs.diagnosis.case import Case, Repair
from symbolic.phrases import phrase
from symbolic.terms import ONE, Op, Sym, Term, is_op, log, mul
from symbolic.trees import has_head, substitute, subterms


def carriers(case: Case) -> Iterator[Repair]:
    message = phrase("hint.missing_carrier")
    for term, is_factor in dict.fromkeys(_omitted(case)):
        options = (
            [mul(term, case.formula)] if is_factor else [case.formula - term, case.formula + term]
        )
        yield from (Repair(message, case.with_formula(option)) for option in options)


def _carrier(case: Case, law: Term, point: Term) -> Term | None:
    if is_op(law, "law"):
        member = laws.as_written(law)
        assert member.model.carrier is not None
        carrier = substitute(
            member.value(member.model.carrier), assigned(laws.sample_of(member), point)
        )
        return None if member.model.carrier is ONE else carrier
    has_one = case.model is not None and case.model.carrier not in (None, ONE)
    return quantities.applied(roles.CARRIER, point) if has_one else None


def _omitted(case: Case) -> Iterator[tuple[Term, bool]]:
    """h or log h at a density's point, and E[log h] beside an entropy."""
    for part in subterms(case.whole):
        match part:
            case Op("density", (law, point)) if carrier := _carrier(case, law, point):
                yield from ((log(carrier), False), (carrier, True))
            case Op("entropy" | "cross_entropy", (under, *others)):
                yield from _mean_log(case, others[0] if others else under, under)
            case Op("expectation", (body, under)) if has_head(body, "density"):
                yield from _mean_log(case, under, under)


def _mean_log(case: Case, law: Term, under: Term) -> Iterator[tuple[Term, bool]]:
    sample = case.model.sample if case.model else None
    if is_op(under, "law"):
        own = laws.sample_of(laws.as_written(under))
        sample = own.but(role="sample") if isinstance(own, Sym) else None
    if sample is not None and (carrier := _carrier(case, law, sample)):
        yield quantities.expectation(log(carrier), under), False
