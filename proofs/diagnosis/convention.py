"""convention: true of the same distributions, declared with another t or h."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, product
from typing import Any

from families import quantities, roles
from families.model import Model, assigned, blocks, pairing
from proofs.claims.atlas import atlas_of, label_of
from proofs.diagnosis.case import Case, Repair
from proofs.diagnosis.constants import offset_of
from symbolic.budget import budget, seconds_left
from symbolic.errors import Unsupported
from symbolic.phrases import Phrase, phrase
from symbolic.terms import ZERO, Op, Sym, Term, add, exp, is_op, op, parts
from symbolic.textbook import textbook
from symbolic.trees import calls, has_head, replaced

_MOST_LISTED, _MOST_TRIED = 4096, 130
_UNCHANGED = ("fisher", "law", "bregman")


@dataclass(frozen=True)
class Change:
    """One block's statistic becomes scale · t + move, and its θ becomes θ/scale + shift."""

    scale: Fraction = Fraction(1)
    shift: Fraction = Fraction(0)
    move: int = 0


_HALF = Fraction(1, 2)
_CHANGES = (
    Change(),
    Change(shift=Fraction(1)),
    Change(scale=Fraction(-1)),
    Change(scale=-_HALF),
    Change(scale=Fraction(-1), shift=Fraction(-1)),
    Change(shift=Fraction(-1)),
    Change(scale=_HALF),
    Change(move=1),
)


@dataclass(frozen=True)
class Convention:
    """`constant` is added to F, as h is multiplied by its exponential."""

    model: Model
    changes: tuple[Change, ...]
    is_reversed: bool = False
    constant: Term = ZERO

    def _joined(self, items: list[Term]) -> Term:
        ordered = items[:: -1 if self.is_reversed else 1]
        return op("list", *ordered) if is_op(self.model.theta, "list") else items[0]

    def _pairs(self, point: Term) -> list[tuple[Change, Term]]:
        return list(zip(self.changes, assigned(self.model.theta, point).values(), strict=True))

    def theta(self, own: Term) -> Term:
        return self._joined([1 / c.scale * part + c.shift for c, part in self._pairs(own)])

    def mean(self, own: Term) -> Term:
        return self._joined([c.scale * part + c.move for c, part in self._pairs(own)])

    def _excess(self, theta: Term) -> Term:
        return add(*(c.move / c.scale * part for c, part in self._pairs(theta)), self.constant)

    def translated(self, sides: Term) -> tuple[Term, ...]:
        """What a list of sides says in this convention, in the family's own."""
        values: dict[Any, Term] = {call: call for call in calls(sides, *_UNCHANGED)}
        for symbol in sides.free:
            if symbol.role in ("theta", "eta") and not symbol.mark and symbol not in values:
                own = atlas_of(self.model).labelled(
                    getattr(self.model, symbol.role), label_of(symbol)
                )
                values |= assigned(
                    own, self.theta(own) if symbol.role == "theta" else self.mean(own)
                )
        for call in calls(sides, "apply"):
            values[call] = self._call(call)
        return parts(replaced(sides, values), "list")

    def _call(self, call: Op) -> Term:
        function, order, point = call.args
        assert isinstance(function, Sym)
        model, first = self.model, parts(point, "list")[0]
        label = label_of(first) if isinstance(first, Sym) else None
        theta, eta = (
            atlas_of(model).labelled(p, label) if label else p for p in (model.theta, model.eta)
        )
        match function.role, str(order):
            case "t", "0":
                return self.mean(call)
            case "F", "0" if point is theta:
                return call + self._excess(theta)
            case "F", "1" if point is theta:
                return self.mean(call)
            case "F*", "0" if point is eta:
                shifts = zip(self._pairs(eta), blocks(eta), strict=True)
                tilt = (
                    c.shift * _total(c.scale * part + c.move, like) for (c, part), like in shifts
                )
                return add(call, *tilt, -self.constant)
            case ("I", "0") | ("F", "2") if point is theta and len(self.changes) == 1:
                return self.changes[0].scale ** 2 * call
        raise Unsupported("the claim is not one that a convention changes simply")

    def message(self) -> Phrase:
        model = self.model
        assert model.statistic is not None and model.carrier is not None
        statistic = self.mean(model.statistic)
        if self.is_reversed or any(change.scale != 1 or change.move for change in self.changes):
            equation = op(
                "eq", quantities.applied(roles.STATISTIC, model.sample or ZERO), statistic
            )
            return phrase("hint.convention_statistic", statistic=equation)
        pairs = zip(self._pairs(model.statistic), blocks(model.theta), strict=True)
        tilt = add(*(-c.shift * _total(part, like) for (c, part), like in pairs))
        with budget(seconds_left() / 8):
            carrier = textbook(model.carrier * exp(tilt + self.constant), model.support or ())
        equation = op("eq", quantities.applied(roles.CARRIER, model.sample or ZERO), carrier)
        return phrase("hint.convention_carrier", carrier=equation)


def _total(part: Term, like: Sym) -> Term:
    return pairing(op("ones", *like.shape), part) if len(like.shape) == 1 else part


def _conventions(model: Model) -> Iterator[Convention]:
    """The nearest first. A matrix is only ever scaled."""
    options = [
        [
            k
            for k, c in enumerate(_CHANGES)
            if not ((b.shape[1:] and c.shift) or (b.shape and c.move))
        ]
        for b in blocks(model.theta)
    ]
    can_turn = len(options) == 2 and not any(block.shape for block in blocks(model.theta))
    for ranks in sorted(islice(product(*options), _MOST_LISTED), key=sum):
        changes = tuple(_CHANGES[rank] for rank in ranks)
        yield from (Convention(model, changes, turn) for turn in (False, True)[: 1 + can_turn])


def conventions(case: Case) -> Iterator[Repair]:
    model, whole = case.model, case.whole
    used = {symbol.role for symbol in whole.free}
    if not model or model.is_abstract or model.statistic is None or not case.is_plain:
        return
    if not used & {"theta", "eta", "t"} or has_head(whole, "grad", "member_at"):
        return
    functions = (call.args[0] for call in calls(whole, "apply") if call.args[1] is ZERO)
    has_function = not {roles.LOG_NORMALIZER, roles.CONJUGATE}.isdisjoint(functions)
    for convention in islice(_conventions(model), _MOST_TRIED):
        sides = convention.translated(whole)
        if not case.probe.differ(*map(case.numeric, sides)):
            yield Repair(convention.message(), sides, rough=True)
        elif has_function and (gap := offset_of(case, *map(case.numeric, sides))):
            for constant in (-gap, gap):
                moved = replace(convention, constant=constant)
                yield Repair(moved.message(), moved.translated(whole), rough=True)
