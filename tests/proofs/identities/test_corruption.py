"""Corrupt any printed form or domain, and some proof must fail."""

from dataclasses import replace
from pathlib import Path

import pytest

from families.declaration import declare
from families.duality import dual
from families.lookup import find_model
from families.model import blocks
from families.results import results
from proofs.identities import IDENTITIES, prove
from proofs.steps import Proof
from symbolic.terms import Num, op

HERMITE = str(Path(__file__).parents[2] / "cases" / "families" / "hermite.toml")
FAMILIES = ["generic", "bernoulli", "exponential", "gamma", "softmax", "convex(x*log(x))", HERMITE]


def fails(model, name, identities, **changes):
    corrupted = {**results(model), name: replace(results(model)[name], **changes)}
    found = (prove(model, [identity], corrupted)[0] for identity in identities)
    return any(isinstance(proof, Proof) and proof.verdict != "proved" for proof in found)


@pytest.mark.parametrize("family", [*FAMILIES, "multivariate_normal"])
def test_a_corrupted_form_fails_a_proof(family):
    model, unnoticed = find_model(family), []
    for name, result in results(model).items():
        identities = [identity.name for identity in IDENTITIES if name in identity.tests]
        for coordinates, form in result.forms.items():
            forms = {**result.forms, coordinates: op("mul", Num(1001) / 1000, form)}
            if not fails(model, name, identities, forms=forms):
                unnoticed.append((name, coordinates))
    assert unnoticed == []


@pytest.mark.parametrize("family", FAMILIES[1:])
def test_a_corrupted_domain_fails_a_proof(family):
    model, unnoticed = find_model(family), []
    points = {
        "theta": blocks(model.theta),
        "eta": blocks(model.eta),
        "ordinary": model.ordinary.symbols if model.ordinary else (),
    }
    for name, result in results(model).items():
        member = max(symbol.member for symbol in result.left.free)
        for coordinates, domain in result.domains.items():
            symbol = model.of_member(points[coordinates][0], member)
            narrower = (*domain, op("ne", symbol * symbol, Num(1) / 4))
            own = [c for c in domain if c not in model.constant_conditions]
            wider = [tuple(c for c in domain if c is not own[-1])] if own else []
            for wrong in (narrower, *wider):
                domains = {**result.domains, coordinates: wrong}
                if not fails(model, name, ["domains"], domains=domains):
                    unnoticed.append((name, coordinates, wrong))
    assert unnoticed == []


@pytest.mark.parametrize("wrong", [(), (("gt", 0), ("lt", 2)), (("gt", 0), ("lt", Num(1) / 2))])
def test_a_domain_of_eta_that_is_wrong_in_every_result_fails(wrong):
    model = find_model("bernoulli")
    conditions = tuple(op(relation, model.eta, bound) for relation, bound in wrong)
    corrupted = {}
    for name, result in results(model).items():
        members = sorted({symbol.member for symbol in result.left.free} - {0}) or [0]
        changed = {"eta": model.members_domain(conditions, *members)}
        domains = {c: changed.get(c, domain) for c, domain in result.domains.items()}
        corrupted[name] = replace(result, domains=domains)
    assert prove(model, ["domains"], corrupted)[0].verdict != "proved"


def test_a_conjugate_that_is_wrong_at_its_source_fails(monkeypatch):
    """A claim in η gives F* this very form, so the two must not just be compared."""
    model = declare({"F": "exp(theta) + 2*theta"})
    wrong = replace(dual(model), conjugate=dual(model).conjugate + 1)
    for module in ("families.results", "proofs.claims.functions"):
        monkeypatch.setattr(f"{module}.dual", lambda _: wrong)
    assert prove(model, ["legendre"])[0].verdict == "refuted"
