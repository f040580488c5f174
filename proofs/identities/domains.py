"""The printed domains: ∇F maps that of θ onto that of η, and each form has the right one."""

from collections.abc import Iterator
from contextlib import suppress

from families.results import Result
from proofs.steps.assembly import Argument
from proofs.steps.subject import Subject, members_in
from proofs.steps.working import Working
from symbolic.conditions import Domain
from symbolic.errors import Unsupported
from symbolic.phrases import Phrase, phrase
from symbolic.terms import op


def _own(s: Subject, domain: Domain) -> Domain:
    return tuple(c for c in domain if c not in s.model.constant_conditions)


def _entailment(s: Subject, known: Domain, wanted: Domain, intro: Phrase | None) -> Working:
    working = Working(s, op("and", *known) if known else op("in", s.theta(), op("reals")), intro)
    return working.then(op("and", *wanted), "entails", relation="implies") if wanted else working


def _image(s: Subject, image: Domain) -> list[Working]:
    """Every ∇F(θ) meets the conditions on η, and every η that meets them is some ∇F(θ).

    Where substitution shows neither, this rests on the limits of ∇F, from which they were found.
    """
    forward = op("eq", s.eta(), s.results["eta"].forms["theta"])
    known, inverse = (*s.model.domain, forward), s.results["theta"]
    if inverse.closed_form:
        backward = op("eq", s.theta(), inverse.forms["eta"])
        chains = [
            _entailment(s, (*known, *s.regular(s.theta())), image, phrase("intro.into")),
            _entailment(s, (*image, backward), known, phrase("intro.onto")),
        ]
        if s.dual.domain is None or all(chain.is_proved for chain in chains):
            return chains
    working = Working(s, op("and", *known), phrase("intro.image"))
    working.assumptions += s.dual.assumptions
    if image or s.dual.domain:
        working.then(op("and", *image), "image", relation="implies")
    return [working]


def _derived(s: Subject) -> Iterator[Result]:
    """A result that can't be derived prints no domain."""
    for name in s.results:
        with suppress(Unsupported):
            yield s.results[name]


def _agreement(s: Subject, image: Domain) -> Iterator[Working]:
    """Nothing, where each form's domain is written just as that of its coordinates is."""
    ordinary = s.model.ordinary.domain if s.model.ordinary else ()
    references = {"theta": s.model.domain, "eta": image, "ordinary": ordinary}
    pairs = dict.fromkeys(
        (_own(s, domain), _own(s, s.model.members_domain(references[c], *members_in(result.left))))
        for result in _derived(s)
        for c, domain in result.domains.items()
    )
    for printed, wanted in pairs:
        if set(printed) != set(wanted):
            yield _entailment(s, wanted, printed, phrase("intro.same_domain"))
            yield _entailment(s, printed, wanted, None)


def domains(s: Subject) -> Argument:
    image = _own(s, s.results["theta"].domains["eta"])
    slope = Working(s, s.eta(), None if s.regular(s.theta()) else phrase("intro.defined"))
    slope.then(s.results["eta"].forms["theta"], "in_theta")
    return [op("eq", s.eta(), s.F(s.theta(), 1))], [slope, *_image(s, image), *_agreement(s, image)]
