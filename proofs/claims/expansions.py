"""`≈`: the sides' Taylor polynomials of second order, about the point that the claim suggests."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from proofs.claims import laws
from proofs.claims.atlas import STEP, atlas_of
from proofs.claims.conditions import closure, distinct, guarded, interior, smoothness
from proofs.claims.frames import Frame
from proofs.claims.goals import Equation
from proofs.claims.question import Closed, Question
from proofs.claims.removable import is_undefined
from symbolic.conditions import FALSE, negation
from symbolic.errors import Unsupported
from symbolic.kernel import context
from symbolic.kernel.calculus import derivative, differential
from symbolic.kernel.defined import conditions_of
from symbolic.numeric.enclosure import truth
from symbolic.numeric.sampling import counters
from symbolic.phrases import phrase
from symbolic.shapes import spread
from symbolic.terms import ONE, ZERO, Sym, Term, is_op, op
from symbolic.trees import calls, free_symbols, substitute, variables, without_guards

Centre = dict[Sym, Term]
"""The symbols that move, each with the value that it tends to."""

_SMALL_NAMES = ("epsilon", "varepsilon", "eps", "delta", "Delta")
_MOST_CENTRES = 4


def expanded(question: Question, frame: Frame, closed: Closed) -> list[Equation]:
    free = variables(op("list", *closed.sides)) - counters(*closed.sides)
    symbols = [symbol for symbol in free_symbols(*free) if symbol in free]
    for centre, is_clear in _centres(question, frame, symbols):
        if centre := {symbol: value for symbol, value in centre.items() if symbol in free}:
            return [_taylor(closed, centre, is_clear)]
    if not symbols:
        raise Unsupported("nothing is small here, so ≈ has no exact meaning: round to a decimal")
    centres = [{symbol: _zero(symbol)} for symbol in symbols[:_MOST_CENTRES]]
    if symbols[1:] or symbols[0].shape:
        return [_taylor(closed, c, False) for c in centres if _is_reached(closed, c)]
    there = [substitute(side, centres[0]) for side in closed.sides]
    if any(map(is_undefined, there)):
        return [_taylor(closed, {symbols[0]: ONE}, False)]
    # A lone symbol is surely near 0 if the sides meet there. But a line is meant to first order.
    bends = (derivative(derivative(side, symbols[0]), symbols[0]) for side in closed.sides)
    is_clear = context().equal(*there) and not any(map(context().is_zero, bends))
    return [_taylor(closed, centres[0], is_clear)]


def _zero(symbol: Sym) -> Term:
    return spread(ZERO, symbol)


def _centres(question: Question, frame: Frame, free: list[Sym]) -> Iterator[tuple[Centre, bool]]:
    """Each with whether it is surely the one that is meant."""
    labels = list(frame.kinds)
    yield {s: _zero(s) for s in free if s.mark == STEP}, len(labels) < 2
    yield _between_laws(question), True
    yield (
        {s: _zero(s) for s in free if s.name.partition("_")[0] in _SMALL_NAMES},
        len(labels) < 2,
    )
    model = question.setting.model
    if model and len(labels) == 2 and len(set(frame.kinds.values())) == 1:
        atlas = atlas_of(model)
        first, second = (
            [s.but(member=label.number, mark=label.mark) for s in atlas.symbols[frame.kinds[label]]]
            for label in labels
        )
        yield dict(zip(second, first, strict=True)), not question.pins.values


def _between_laws(question: Question) -> Centre:
    """What makes two laws of one family, or p_θ and p_(θ + δ), the same."""
    found = calls(op("list", *question.sides), "law", "member_at")
    atlas = atlas_of(question.setting.model) if question.setting.model else None
    if len(found) != 2 or not all(is_op(law, "law") for law in found):
        own = (s for law in found for s in law.free if not s.role and not s.member)
        return {s: _zero(s) for s in own if atlas and not atlas.kind_of(s) and len(found) < 3}
    first, second = map(laws.keywords_of, found)
    if first.keys() != second.keys():
        return {}
    centre: Centre = {}
    for keyword, value in second.items():
        if isinstance(value, Sym) and value not in found[0].free:
            centre[value] = first[keyword]
        elif value is not first[keyword]:
            apart = value.free ^ first[keyword].free
            centre |= {s: _zero(s) for s in apart - counters(value, first[keyword])}
    meet = (
        context().equal(*(substitute(k[key], centre) for k in (first, second))) for key in first
    )
    return centre if all(meet) else {}


def _is_reached(closed: Closed, centre: Centre) -> bool:
    """Whether the centre may be in the domain or on its boundary."""
    bounds = (closure(substitute(c, centre)) for c in closed.domain if not is_op(c, "ne"))
    return not any(not bound.free and truth(bound) is False for bound in bounds)


def _taylor(closed: Closed, centre: Centre, is_clear: bool) -> Equation:
    """The polynomials are compared at every step, which compares their coefficients."""
    if not _is_reached(closed, centre):
        raise Unsupported("the point about which ≈ would expand is outside the domain")
    ways = {s: s.but(role="direction", name=f"{s.name}_{s.role}") for s in centre}
    steps = {ways[s]: s if value is _zero(s) else s - value for s, value in centre.items()}
    directions: dict[Sym, Term] = dict(ways)

    def polynomial(side: Term) -> Term:
        slope = differential(side, directions)
        whole = without_guards(side) + slope + differential(slope, directions) / 2
        return guarded(substitute(whole, centre | steps), where=_apart(conditions_of(side), centre))

    both = op("list", *closed.sides)
    moving = (*conditions_of(both), *smoothness(both, frozenset(centre)), *closed.needs)
    needs = [c for c in moving if not c.free.isdisjoint(centre)]
    central = [substitute(c, centre) for c in interior(closed.domain)]
    possible = [c for c in central if c.free and not context().holds(negation(c) or FALSE)]
    at_centre = replace(
        closed,
        sides=tuple(map(polynomial, closed.sides)),
        domain=distinct((*closed.domain, *possible)),
        needs=distinct((*_apart(closed.needs, centre), *(substitute(c, centre) for c in needs))),
    )
    tending = op("and", *(op("to", s, v if v is not _zero(s) else ZERO) for s, v in centre.items()))
    return Equation(at_centre, (phrase("claim.second_order", limit=tending),), is_clear)


def _apart(conditions: tuple[Term, ...], centre: Centre) -> list[Term]:
    return [condition for condition in conditions if condition.free.isdisjoint(centre)]
