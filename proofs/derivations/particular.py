"""How each result is derived: the general argument, then the family's own formulas put in."""

from collections.abc import Iterator

from families import quantities as q
from families.model import assigned, blocks, pairing
from families.results import Result
from proofs.derivations import theorems
from proofs.derivations.differentiation import derivative_of
from proofs.derivations.indices import apart_from, entry_at, free_indices
from proofs.derivations.solving import solve_for_theta
from proofs.derivations.substitution import components, conclude, ingredients, product, substituted
from proofs.derivations.tidying import finish
from proofs.steps.subject import Subject, bracketed
from proofs.steps.working import Working
from symbolic.phrases import phrase
from symbolic.terms import add


def eta(s: Subject, result: Result) -> Iterator[Working]:
    theta, model = s.theta(), s.model
    values = assigned(s.eta(), result.forms["theta"])
    for block, name in zip(blocks(theta), values, strict=True):
        place, given = free_indices(values[name], 1)
        by = entry_at(block, *place)
        slope = s.F(theta, 1) if by is theta else q.grad(s.F(theta), by)
        intro = phrase("intro.eta") if block is blocks(theta)[0] else None
        working = Working(s, entry_at(name, *place), intro, given).then(slope, "mean_parameter")
        body = apart_from(model.log_normalizer, *place)
        yield derivative_of(working, body, by, s.F(theta), entry_at(values[name], *place))
    if "ordinary" in result.forms and s.has_own_parameters:
        for k, working in enumerate(components(s, "ordinary")):
            working.intro, working.in_outline = None if k else phrase("intro.in_ordinary"), True
            yield working


def theta(s: Subject, result: Result) -> Iterator[Working]:
    if not result.closed_form:
        working = Working(s, s.eta(), phrase("intro.implicit"))
        yield working.then(s.results["eta"].forms["theta"], "found_above")
        if not s.dual.flat:
            yield theorems.slope_of_conjugate(s)
        return
    yield from solve_for_theta(s)
    if s.dual.flat:
        solution, gradient = result.forms["eta"], s.results["eta"].forms["theta"]
        working = Working(s, s.F(solution, 1), phrase("intro.one_solution"))
        raw = substituted(gradient, assigned(s.theta(), solution), result.domains["eta"])
        working.then(raw, "substitute", what=s.theta())
        yield finish(working, s.eta(), result.domains["eta"])


def conjugate(s: Subject, result: Result) -> Iterator[Working]:
    model, working = s.model, theorems.conjugate_at_maximum(s)
    if "eta" not in result.forms:
        yield conclude(working, result)
        return
    values, domain = assigned(s.theta(), s.results["theta"].forms["eta"]), result.domains["eta"]
    pairs = list(zip(blocks(s.theta()), blocks(s.eta()), strict=True))
    spelled = bracketed(add(*(pairing(a, b) for a, b in pairs)), -model.log_normalizer)
    working.then(spelled, "substitute", what=s.F(s.theta()))
    paired = add(*(product(values[a], b) for a, b in pairs))
    raw = bracketed(paired, -substituted(model.log_normalizer, values, domain))
    working.coordinates = "eta"
    working.then(raw, "substitute", what=s.theta(), outline=True)
    yield finish(working, result.forms["eta"], domain)


def bregman(s: Subject, result: Result) -> Iterator[Working]:
    working = Working(s, result.left, phrase("intro.bregman"))
    working.then(theorems.bregman_by_definition(s, s.theta(1), s.theta(2)), "bregman", outline=True)
    yield conclude(working, result)


def dual_bregman(s: Subject, result: Result) -> Iterator[Working]:
    if "eta" in result.forms:
        working = Working(s, result.left, phrase("intro.dual_bregman"))
        working.then(theorems.dual_tangent_gap(s), "dual_bregman", outline=True, slope=s.theta(2))
    else:
        working = theorems.dual_as_bregman(s)
    yield conclude(working, result)


def _of_distributions(working: Working, result: Result) -> Iterator[Working]:
    yield from ingredients(working.subject, result.coordinates, working.last)
    yield conclude(working, result)


def kl(s: Subject, result: Result) -> Iterator[Working]:
    return _of_distributions(theorems.kl_by_parameters(s), result)


def entropy(s: Subject, result: Result) -> Iterator[Working]:
    return _of_distributions(theorems.mean_surprise(s, 0, 0), result)


def cross_entropy(s: Subject, result: Result) -> Iterator[Working]:
    return _of_distributions(theorems.mean_surprise(s, 1, 2), result)
