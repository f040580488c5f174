"""The further divergences step by step, each from its definition."""

from collections.abc import Callable, Iterator

from families import quantities as q
from families.further import letters, overlap
from families.further.calls import call
from families.further.divergences import (
    OF_JENSEN,
    PAIR,
    by_chord,
    by_convexity,
    has_chord,
    inside,
    members,
    order_of,
    tidy_jensen,
)
from families.model import pairing
from families.results import Result
from proofs.derivations import theorems
from proofs.derivations.substitution import begin, conclude, reach
from proofs.steps.assembly import Argument
from proofs.steps.subject import Subject, bracketed
from proofs.steps.working import Working
from symbolic.conditions import Domain
from symbolic.phrases import phrase
from symbolic.terms import HALF, ONE, TWO, ZERO, Term, exp, log, op, sqrt
from symbolic.trees import substitute

OF_OVERLAP: dict[str, Callable[[Term, Term], Term]] = {
    "bhattacharyya": lambda _, total: -log(total),
    "hellinger2": lambda _, total: 1 - total,
    "renyi": lambda order, total: op("mul", 1 / (order - 1), log(total)),
    "alpha_divergence": lambda order, total: (1 - total) / (order * (1 - order)),
    "chi2": lambda _, total: total - 1,
}
"""The definitions."""


def _mixed(s: Subject, order: Term) -> Term:
    first, second = s.theta(1), s.theta(2)
    is_midpoint = order is HALF and not s.model.is_abstract
    return (first + second) / 2 if is_midpoint else order * first + (1 - order) * second


def _gap(s: Subject, order: Term) -> Term:
    return order * s.F(s.theta(1)) + (1 - order) * s.F(s.theta(2)) - s.F(_mixed(s, order))


def _overlap(s: Subject, order: Term) -> Term:
    first, second = s.density(1), s.density(2)
    special: dict[Term, Term] = {HALF: sqrt(first * second), TWO: first**2 / second}
    return s.integral(special.get(order) or first**order * second ** (1 - order))


def _in_chart(s: Subject, order: Term, result: Result) -> Term:
    """The gap in the result's coordinates, as substitution leaves it."""
    chart = s.derived.chart(result.coordinates)
    assert chart is not None
    return s.derived.in_chart(overlap.skew_jensen(order, *members(s.model)), chart, (1, 2))


def _convex(s: Subject, order: Term, result: Result) -> Domain:
    """That the mixture lies in the domain, where the kernel can't see this for itself."""
    if s.model.is_abstract:
        return inside(s.model, order)
    return by_convexity(_in_chart(s, order, result))


def by_overlap(s: Subject, result: Result) -> Iterator[Working]:
    name, order = result.name, order_of(s.model, result.name)
    total, gap, convex = _overlap(s, order), _gap(s, order), _convex(s, order, result)
    between = q.density(q.member_at(_mixed(s, order)), s.x)
    lemma = begin(s, total, "overlap", result, *convex, point=_mixed(s, order))
    lemma.then(s.integral(exp(-gap) * between), "density", outline=True)
    yield lemma.then(exp(-gap), "total_probability", outline=True)
    jensen = begin(s, gap, "jensen", result, *convex)
    if not s.model.is_abstract:
        domain = result.domains[result.coordinates]
        yield conclude(jensen, result, tidy_jensen(_in_chart(s, order, result), order, domain))
    working = begin(s, result.left, "definition", result, *convex).using(lemma)
    working.then(OF_OVERLAP[name](order, total), "definition", outline=True)
    working.then(OF_JENSEN[name](order, gap), "found_above")
    working.coordinates = result.coordinates
    working.then(OF_JENSEN[name](order, jensen.last), "found_above")
    yield reach(working, result, result.value)


def skew_jensen(s: Subject, result: Result) -> Iterator[Working]:
    order = order_of(s.model, "skew_jensen")
    working = begin(s, result.left, "jensen", result, *_convex(s, order, result))
    yield conclude(working.then(_gap(s, order), "definition"), result)


def jeffreys(s: Subject, result: Result) -> Iterator[Working]:
    there, back = theorems.tangent_gap(s, 2, 1), theorems.tangent_gap(s, 1, 2)
    working = (
        begin(s, result.left, "jeffreys", result)
        .then(q.kl(*PAIR) + q.kl(*PAIR[::-1]), "definition", outline=True)
        .then(bracketed(there, back), "kl_bregman")
        .then(pairing(s.theta(1) - s.theta(2), s.eta(1) - s.eta(2)), "collect", outline=True)
    )
    yield conclude(working, result)


def _slope(s: Subject, order: Term) -> Term:
    """Of the gap, by the order."""
    rise = s.F(s.theta(1)) - s.F(s.theta(2))
    return rise - pairing(s.theta(1) - s.theta(2), s.F(_mixed(s, order), 1))


def _differentiated(s: Subject, intro: str) -> Working:
    order = letters.order(s.model)
    regular = map(overlap.mixed(order, *members(s.model)).value, s.regular(s.theta()))
    given = (*overlap.within(order), *inside(s.model, order), *regular)
    start = q.grad(_gap(s, order), order)
    working = Working(s, start, phrase(f"further.intro.{intro}", order=order), given)
    return working.then(_slope(s, order), "chain_rule", outline=True)


def chernoff(s: Subject, result: Result) -> Iterator[Working]:
    yield _differentiated(s, "chernoff")
    order = order_of(s.model, "chernoff")
    if order is HALF:
        yield conclude(begin(s, _slope(s, order), "level", result), result, ZERO)
        yield conclude(begin(s, result.left, "", result).then(_gap(s, order), "stationary"), result)
        return
    if not has_chord(s.derived):
        working = begin(s, _gap(s, order), "greatest", result, *_convex(s, order, result))
        yield conclude(working, result)
        return
    mean, span, slope, height = by_chord(s.derived, result.coordinates)
    chord = (s.F(s.theta(1)) - s.F(s.theta(2))) / (s.theta(1) - s.theta(2))
    working = begin(s, chord, "tangent", result, mean=mean)
    working.coordinates = result.coordinates
    yield working.then(slope, "put_in", outline=True)
    above = s.conjugate(mean) + s.F(s.theta(1)) - s.theta(1) * mean
    yield conclude(begin(s, above, "greatest", result, *span), result, height)
    # The slope of a chord is a slope of F, by the mean value theorem.
    working = begin(s, result.left, "", result, *(substitute(c, {mean: slope}) for c in span))
    yield working.then(result.value, "substitute", outline=True, what=mean)


def renyi_limit(s: Subject) -> Argument:
    """By l'Hôpital's rule: the gap vanishes at order 1, where its slope is −KL."""
    order = letters.order(s.model)
    one = op("eq", order, 1)
    intro = phrase("further.intro.quotient", point=one)
    quotient = Working(s, call("renyi", order, *PAIR), intro, overlap.within(order))
    quotient.then(_gap(s, order) / (1 - order), "renyi_jensen", outline=True)
    vanishing = Working(s, bracketed(s.F(s.theta(1)), -s.F(_mixed(s, ONE)))).then(ZERO, "collect")
    at_one = (
        Working(s, -_slope(s, ONE), phrase("further.intro.at_one", point=one))
        .then(s.bregman(s.theta(2), s.theta(1)), "bregman", outline=True)
        .then(q.kl(*PAIR), "kl_bregman", outline=True)
    )
    chains = [quotient, vanishing, _differentiated(s, "hopital"), at_one]
    return [op("eq", call("renyi", ONE, *PAIR), q.kl(*PAIR))], chains
