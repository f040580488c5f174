"""What each relation asks of its two sides."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from families.model import blocks
from proofs.claims import expansions
from proofs.claims.atlas import atlas_of
from proofs.claims.conditions import guarded
from proofs.claims.frames import Frame
from proofs.claims.goals import Comparison, Equation, Infinite, Proportion, Rounding
from proofs.claims.question import Closed, Question
from proofs.claims.sizes import afford_point
from proofs.claims.verdicts import HEADS
from symbolic.conditions import Domain
from symbolic.errors import Unsupported
from symbolic.kernel import Context, context
from symbolic.kernel.defined import conditions_of
from symbolic.numeric.sampling import counters
from symbolic.numeric.scalars import compare
from symbolic.numeric.search import Probe
from symbolic.numeric.tensors import entries
from symbolic.phrases import phrase
from symbolic.shapes import shape
from symbolic.terms import INFINITY, ZERO, Op, Sym, Term, by_order, op
from symbolic.trees import calls, has_head, substitute, variables, without_guards


@dataclass(frozen=True)
class Relation:
    """`decimals` has, for each side that is bare decimals, those numbers as they were written.

    A density that shows its parameters, as p(x | λ) does, may be meant as a `likelihood`.
    """

    sign: str = "="
    decimals: tuple[tuple[Decimal, ...], tuple[Decimal, ...]] = ((), ())
    likelihood: bool = True


def goals(question: Question, relation: Relation, frame: Frame, extra: Domain) -> list[Equation]:
    """Any one of them proves the link. Only the last may refute it."""
    closed = question.closed(frame, extra, nearby=relation.sign == "≈").pinned()
    if any(map(_has_infinity, closed.sides)):
        if has_head(op("list", *question.sides), "kl", "cross_entropy", "named"):
            # A series under another family's law may diverge, and here that is the very question.
            needs = (*closed.needs, *(op("exists", series) for series in closed.convergent))
            closed = replace(closed, needs=needs, convergent=())
        return [_infinite(closed, HEADS[relation.sign])]
    if relation.sign == "∝" and all(map(shape, closed.sides)):
        return [_parallel(closed)]
    if relation.sign == "∝":
        readings = _running(question, closed)[0 if relation.likelihood else -1 :]
        return [_proportion(closed, *reading) for reading in readings]
    if relation.sign not in "=≈":
        return [Comparison(closed, relation=HEADS[relation.sign])]
    exact = Equation(closed)
    if roundings := list(_roundings(closed, relation)):
        return [exact, *roundings]
    if relation.sign == "≈":
        return [replace(exact, refutable=False), *expansions.expanded(question, frame, closed)]
    return [exact]


def _roundings(closed: Closed, relation: Relation) -> Iterator[Equation]:
    """Of two bare decimals, the shorter is the rounding."""
    places = [place for place in (0, 1) if relation.decimals[place]]
    if places:
        place = max(places, key=lambda k: int(relation.decimals[k][0].as_tuple().exponent))
        if not _varies(closed.sides[1 - place], (*closed.domain, *closed.needs)):
            notes = (phrase("claim.rounded"),)
            yield Rounding(closed, notes, place=place, decimals=relation.decimals[place])


def _varies(term: Term, domain: Domain) -> bool:
    """Whether the term is certainly no constant."""
    if not variables(term):
        return False
    afford_point(term, domain)
    found = Probe(domain, variables(term)).values(term)
    values = [list(entries(value)) for value in found if not isinstance(value, Exception)]
    pairs = (pair for other in values[1:] for pair in zip(values[0], other, strict=False))
    return any(compare("ne", *pair) for pair in pairs)


def _has_infinity(term: Term) -> bool:
    """Other than as a limit of a sum or an integral."""
    if not isinstance(term, Op) or not has_head(term, "infinity"):
        return False
    inner = term.args[:1] if term.head in ("sum", "integral", "product", "guarded") else term.args
    return term is INFINITY or any(map(_has_infinity, inner))


def infinite_part(term: Term, kernel: Context) -> tuple[int, Term]:
    """The sign of an infinite term, or 0; and a term that is defined where its finite parts are."""
    if not _has_infinity(term):
        return 0, term
    assert isinstance(term, Op)
    if term is INFINITY:
        return 1, ZERO
    inner = term.args[:1] if term.head == "guarded" else term.args
    found = [infinite_part(part, kernel) for part in inner]
    signs = {sign for sign, _ in found if sign}
    rest = guarded(ZERO, *(part for _, part in found))
    if term.head == "guarded":
        return found[0][0], guarded(rest, rest, where=conditions_of(term))
    if term.head == "add" and len(signs) == 1:
        return signs.pop(), rest
    if term.head == "mul" or (term.head == "div" and not found[1][0]):
        product = 1
        for sign, part in found:
            product *= sign or kernel.sign(part) or 0
        if product:
            return product, rest
    raise Unsupported("an infinite quantity stands inside a formula")


def _infinite(closed: Closed, head: str) -> Equation:
    if head in ("approx", "propto"):
        raise Unsupported("a side is infinite")
    signs, sides = zip(
        *(infinite_part(s, context(closed.domain)) for s in closed.sides), strict=True
    )
    return Infinite(replace(closed, sides=sides), signs=signs, relation=head)


def _running(question: Question, closed: Closed) -> list[tuple[list[Sym], bool]]:
    """The variables of a proportion, and whether to refute it in them. A density is a function of
    its sample, unless the claim is true of it as a likelihood."""
    written, model = op("list", *question.sides), question.setting.model
    free = variables(op("list", *closed.sides)) - counters(*closed.sides)
    choices = [{s for density in calls(written, "density") for s in density.args[1].free}]
    if model:
        choices.append(set(blocks(model.sample)) if model.sample else set())
        choices.append({symbol for symbol in free if atlas_of(model).kind_of(symbol)})
    if chosen := next((choice & free for choice in choices if choice & free), None):
        rest = free - chosen - set(model.constants if model else ())
        likelihood = [(sorted(rest, key=by_order), False)] if rest and choices[0] else []
        return [*likelihood, (sorted(chosen, key=by_order), True)]
    shared = variables(closed.sides[0]) & variables(closed.sides[1]) & free
    return [(sorted(shared or free, key=by_order), len(free) == 1)]


def _parallel(closed: Closed) -> Equation:
    """Vectors or matrices A and B are proportional if (A·A) B = (A·B) A, and neither is zero."""
    left, right = closed.sides
    lengths = tuple(op("dot", side, side) for side in closed.sides)
    crossed = op("mul", lengths[0], right), op("mul", op("dot", left, right), left)
    return Proportion(replace(closed, sides=crossed), factors=tuple(map(without_guards, lengths)))


def _proportion(closed: Closed, running: list[Sym], is_clear: bool) -> Equation:
    """A ∝ B in x, if A(x) B(x′) = A(x′) B(x) at all pairs of points."""
    if not running:
        raise Unsupported("nothing varies here, so ∝ says nothing")
    taken = op("list", *closed.sides, *closed.domain).free
    marks = (
        m for m in ("prime", "tilde", "bar") if not any(s.but(mark=m) in taken for s in running)
    )
    mark = next(marks, "star")
    other = {symbol: symbol.but(mark=mark) for symbol in running}

    def at_both(conditions: Domain) -> Domain:
        return tuple(dict.fromkeys((*conditions, *(substitute(c, other) for c in conditions))))

    left, right = closed.sides
    crossed = replace(
        closed,
        sides=(
            Op("mul", (left, substitute(right, other))),
            Op("mul", (substitute(left, other), right)),
        ),
        domain=at_both(closed.domain),
        needs=at_both(closed.needs),
        facts=at_both(closed.facts),
    )
    shown = op("list", *running) if running[1:] else running[0]
    notes = (phrase("claim.proportional", variable=shown),)
    return Proportion(crossed, notes, is_clear, (without_guards(left), without_guards(right)))
