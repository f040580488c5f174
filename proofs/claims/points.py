"""The symbols that stand as points of F, F* and their divergences: what they range over."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from families import roles
from families.duality import dual
from families.model import assigned
from proofs.claims.atlas import Label, atlas_of
from proofs.claims.question import Question
from symbolic.conditions import Domain
from symbolic.terms import Op, Sym, Term, op
from symbolic.trees import has_head, substitute, subterms

_OF_SAMPLES = ("density", "expectation", "covariance", "sum_over", "integral_over")
TAKES = {
    roles.LOG_NORMALIZER.role: "theta",
    roles.FISHER.role: "theta",
    roles.CONJUGATE.role: "eta",
}


def points_of(call: Term) -> tuple[str, tuple[Term, ...]]:
    """The role of F, I or F* in a call of it or of its divergence, and the call's points."""
    match call:
        case Op("apply", (Sym(role=role), _, *points)) | Op("bregman", (Sym(role=role), *points)):
            if role in TAKES:
                return role, tuple(points)
    return "", ()


def with_points(question: Question, points: Iterable[tuple[Sym, str]]) -> Question:
    """The a and b of B_F(a : b) range over the domain. Where F* is implicit, they are members."""
    if (model := question.setting.model) is None:
        return question
    marks = iter(("hat", "tilde", "bar", "star"))
    question, own_points = _with_plain_x(question, model.sample)
    for symbol, role in (*points, *own_points):
        if not any(symbol in side.free for side in question.sides):
            continue
        if role == "theta":
            question = question.assuming(*(model.at(c, symbol) for c in model.domain))
        elif atlas_of(model).has_eta_chart or question.setting.values:
            values = assigned(model.eta, symbol)
            question = question.assuming(*(substitute(c, values) for c in dual(model).domain or ()))
        elif mark := next((m for m in marks if Label(0, m) not in question.usage.kinds), ""):
            eta = atlas_of(model).labelled(model.eta, Label(0, mark))
            aliases = (*question.aliases, (eta, symbol))
            question = replace(question.renamed({symbol: eta}), aliases=aliases)
    return question


def _is_sampled(term: Term) -> bool:
    return has_head(term, *_OF_SAMPLES) or any(s.role in ("t", "h") for s in term.free)


def unspoken_support(question: Question) -> Domain:
    """What is assumed of an x that nothing but its name shows to be the sample."""
    model = question.setting.model
    own = model.support or () if model and not _is_sampled(op("list", *question.sides)) else ()
    return tuple(condition for condition in own if condition in question.premises)


def _with_plain_x(
    question: Question, sample: Term | None
) -> tuple[Question, list[tuple[Sym, str]]]:
    """The x of F(x) is no sample, unless the claim has a density, t or h as well."""
    whole = op("list", *question.sides)
    if not isinstance(sample, Sym) or sample not in whole.free:
        return question, []
    slots = [
        (point, TAKES[role]) for role, points in map(points_of, subterms(whole)) for point in points
    ]
    if _is_sampled(whole) or not any(sample in point.free for point, _ in slots):
        return question, []
    plain = sample.but(role="")
    points = [(plain, role) for point, role in dict.fromkeys(slots) if point is sample]
    return question.renamed({sample: plain}), points[:1]
