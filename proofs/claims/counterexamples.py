"""A refutation as a reader wants it: in the claim's coordinates, with digits enough to differ."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

from families.model import blocks
from proofs.claims.atlas import STEP, atlas_of, label_of
from proofs.claims.goals import Comparison
from proofs.claims.trial import Refutation
from proofs.claims.verdicts import Counterexample
from symbolic.errors import Unsupported
from symbolic.kernel import context
from symbolic.kernel.explicit import explicit, folded
from symbolic.numeric.enclosure import Outcome, Undefined, Unknown
from symbolic.numeric.tensors import entrywise
from symbolic.numeric.value import Estimate, evaluate
from symbolic.terms import Sym, Term, op
from symbolic.trees import free_symbols, substitute, without_guards

_DIGITS = (6, 12, 18, 50, 100, 450)
_LONGEST_VALUE = 400


def presented(refutation: Refutation, is_instance: bool) -> Counterexample:
    found = refutation.found
    sides = zip((found.left, found.right), refutation.goal.closed.sides, strict=True)
    outcomes = [_known(*side, found.point) for side in sides]
    # Sides that break a strict inequality may be equal, and further digits would then be noise.
    digits = _DIGITS[:3] if isinstance(refutation.goal, Comparison) else _DIGITS
    shown = ([_decimals(outcome, count) for outcome in outcomes] for count in digits)
    brief = [_decimals(outcome, _DIGITS[0]) for outcome in outcomes]
    left, right = next((pair for pair in shown if pair[0] != pair[1]), brief)
    failures = (without_guards(side.condition) for side in outcomes if isinstance(side, Undefined))
    model = refutation.question.setting.model
    family = model.name if model and is_instance else ""
    return Counterexample(tuple(_point(refutation)), left, right, next(failures, None), family)


def _known(outcome: Outcome, side: Term, point: dict[Sym, Term]) -> Outcome:
    """At a removable singularity a side has a value, though no enclosure."""
    if isinstance(outcome, Unknown):
        with suppress(Unsupported, Undefined):
            return evaluate(side, point).value
    return outcome


def _decimals(outcome: Outcome, digits: int) -> Any:
    if isinstance(outcome, Exception):
        return None
    if isinstance(outcome, float):
        return Decimal(outcome)
    return entrywise(lambda d: d or Decimal(0), Estimate(outcome, digits, True).decimals())


def _point(refutation: Refutation) -> Iterator[tuple[Term, Term]]:
    """The variables and the given values, and the other coordinates that the claim speaks of."""
    question = refutation.question
    model = question.setting.model
    meaning, point = question.meaning(refutation.frame), dict(refutation.found.point)
    for symbol, value in question.closed(refutation.frame).values.items():
        if symbol in question.pins.values:
            point[symbol] = _exact(value, point) if value.free else without_guards(value)
    point = {symbol: value for symbol, value in point.items() if not value.free}
    if model:
        atlas = atlas_of(model)
        given = dict(point)
        for symbol in free_symbols(*question.sides):
            kind = atlas.kind_of(symbol)
            if kind and symbol.mark != STEP and kind != refutation.frame.kinds[label_of(symbol)]:
                with suppress(Unsupported):
                    value = _exact(meaning.closed(symbol), given)
                    point |= (
                        {symbol: value} if value.size < _LONGEST_VALUE and not value.free else {}
                    )
    for eta, written in question.aliases:
        if eta.free <= point.keys() and isinstance(written, Sym):
            point[written] = substitute(eta, point)
            point = {s: v for s, v in point.items() if s.mark != blocks(eta)[0].mark}
    stated = (
        *map(question.as_written, question.sides),
        *question.conditions,
        *question.pins.values,
    )
    bearing = op("list", *stated, *refutation.goal.closed.sides).free
    own = (s for s in point if s in bearing or (model and atlas_of(model).kind_of(s)))
    shown = (symbol for symbol in own if symbol.role not in ("shift", "unnamed"))
    return ((symbol, point[symbol]) for symbol in sorted(shown, key=_place))


def _exact(term: Term, point: dict[Sym, Term]) -> Term:
    sizes = {s: v for s, v in point.items() if not s.shape}
    sized = {folded(substitute(s, sizes)): v for s, v in point.items() if s.shape}
    there = folded(substitute(without_guards(term), sizes))
    there = explicit(substitute(there, {s: v for s, v in sized.items() if isinstance(s, Sym)}))
    return min(context().simplify(there), there, key=lambda form: form.size)


def _place(symbol: Sym) -> tuple[object, ...]:
    return symbol.member, symbol.role == "eta", symbol.order
