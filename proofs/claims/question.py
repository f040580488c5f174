"""A claim as terms with all that it stands under, and the same in closed form."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from families.model import Model, blocks
from families.series import series_in
from families.spelling import plain
from proofs.claims.atlas import Kind, atlas_of
from proofs.claims.conditions import closure, distinct, interior
from proofs.claims.frames import Frame, Usage, frames, usage_of
from proofs.claims.laws import laws_of
from proofs.claims.meaning import Meaning
from proofs.claims.premises import premises
from proofs.claims.removable import continued
from proofs.claims.setting import Setting
from proofs.claims.values import Pins, pins_for
from symbolic.conditions import Domain, negation
from symbolic.errors import InputError, Unsupported
from symbolic.kernel.calculus import derivative
from symbolic.kernel.defined import conditions_of
from symbolic.kernel.explicit import folded
from symbolic.numeric.enclosure import enclose, truth
from symbolic.phrases import Phrase
from symbolic.shapes import shape, spread
from symbolic.terms import Op, Sym, Term, op
from symbolic.trees import has_head, replaced, substitute, without_guards

_BITS = 256


@dataclass(frozen=True)
class Question:
    """`sides` are as they were read. The terms `beside` them are the rest of the chain, and the
    laws that were defined. `lifted` are values for symbols, beyond the setting's. Each of the
    `aliases` is a member's η with the symbol that the text has for it."""

    sides: tuple[Term, ...]
    setting: Setting
    conditions: Domain = ()
    beside: tuple[Term, ...] = ()
    lifted: tuple[tuple[Term, Term], ...] = ()
    aliases: tuple[tuple[Term, Term], ...] = ()
    closes_totals: bool = False

    def as_written(self, term: Term) -> Term:
        return replaced(term, dict(self.aliases))

    def about(self, *sides: Term) -> Question:
        """Other sides, on the same domain."""
        return replace(self, sides=sides, beside=(*self.beside, *self.sides))

    def assuming(self, *conditions: Term) -> Question:
        return replace(self, conditions=(*self.conditions, *conditions))

    def renamed(self, values: Mapping[Sym, Term]) -> Question:
        sides, conditions, beside = (
            tuple(substitute(term, values) for term in terms)
            for terms in (self.sides, self.conditions, self.beside)
        )
        return replace(self, sides=sides, conditions=conditions, beside=beside)

    def solved(self) -> Question | None:
        """With assumptions such as Σ₂ = Σ₁ and d = 1 put in as values, if there are any."""
        values: dict[Term, Term] = {}
        for condition in self.conditions:
            match condition:
                case Op("eq", (Sym() as symbol, value)) if symbol not in value.free:
                    if len(symbol.shape) == 1 and not shape(value):
                        value = spread(value, symbol)
                    if len(shape(value)) == len(symbol.shape):
                        values.setdefault(symbol, value)
        return replace(self, lifted=(*self.lifted, *values.items())) if values else None

    @cached_property
    def premises(self) -> Domain:
        stated = (*self.sides, *self.conditions)
        return distinct((*self.conditions, *premises(self.setting.model, stated, self.beside)))

    @cached_property
    def _text(self) -> Term:
        return op("list", *self.sides, *self.premises)

    @cached_property
    def pins(self) -> Pins:
        model = self.setting.model
        given: list[tuple[str | Term, Term]] = [*self.setting.values, *self.lifted]
        if not given and not (model and atlas_of(model).sizes):
            return Pins()
        named = op("list", self._text, *(value for _, value in given if value.free))
        labels = usage_of(atlas_of(model), named).kinds if model else ()
        return pins_for(model, self.setting.scope, given, self._text, labels)

    @cached_property
    def usage(self) -> Usage:
        if (model := self.setting.model) is None:
            return Usage()
        values = self.pins.values
        return usage_of(atlas_of(model), self._text, *values, *values.values())

    def frames(self, wanted: Kind | None = None) -> Iterator[Frame]:
        if (model := self.setting.model) is None or not self.usage.kinds:
            return iter([Frame(usage=self.usage)])
        return frames(atlas_of(model), self.usage, self.pins.kinds, wanted)

    def meaning(self, frame: Frame) -> Meaning:
        meaning = Meaning(self.setting.model, frame, self.setting.units)
        meaning.assume(*self.premises)
        if self.closes_totals:
            meaning.closes_totals, meaning.laws = True, laws_of(op("list", *self.sides))
        return meaning

    def closed(self, frame: Frame, extra: Domain = (), nearby: bool = False) -> Closed:
        """`extra` conditions are closed forms. With `nearby`, the forms may be differentiated."""
        meaning = self.meaning(frame)
        values = {symbol: meaning.closed(value) for symbol, value in self.pins.values.items()}
        domain = distinct((*meaning.domain, *conditions_of(op("list", *values.values())), *extra))
        meaning.domain = interior(domain) if nearby else domain
        sides = tuple(map(meaning.closed, self.sides))
        found = meaning.provisos
        for label, kind in frame.kinds.items():
            if kind == "eta" and not meaning.atlas.has_eta_chart:
                found.needs.append(op("exists", meaning.theta(label)))
            model = meaning.model
            found.convergent += (model.at(s, meaning.theta(label)) for s in _own_series(model))
        closed = Closed(
            sides,
            tuple(map(without_guards, domain)),
            distinct(found.needs),
            distinct(found.finite),
            distinct(found.facts),
            tuple(dict.fromkeys(found.convergent)),
            tuple(dict.fromkeys(found.assumptions)),
            _resolved(values | found.singular),
            () if self.premises or values else tuple(_regular(meaning)),
        )
        for condition in closed.finite if values else ():
            opposite = negation(condition)
            if opposite and opposite not in extra and truth(closed.put(condition)) is False:
                return self.closed(frame, (*extra, opposite), nearby)
        return closed


@lru_cache(maxsize=128)
def _own_series(model: Model) -> tuple[Term, ...]:
    """Those of F converge on Θ, by proof or as a listed assumption. So do their derivatives."""
    layers: list[list[Term]] = [[*series_in(model.log_normalizer)]]
    scalars = [x for x in blocks(model.theta) if not x.shape]
    with suppress(Unsupported):
        for _ in range(3):
            layers.append([derivative(s, x) for s in layers[-1] for x in scalars if x in s.free])
    return tuple(series for layer in layers for series in layer)


def _regular(meaning: Meaning) -> Iterator[Term]:
    for label, kind in meaning.frame.kinds.items():
        if kind == "theta":
            yield from (meaning.labelled(condition, label) for condition in meaning.model.regular)


def _resolved(values: dict[Sym, Term]) -> dict[Sym, Term]:
    """With values that speak of one another put in."""
    for _ in range(len(values) + 1):
        if not any(value.free & values.keys() for value in values.values()):
            return values
        values = {symbol: folded(substitute(value, values)) for symbol, value in values.items()}
    raise InputError("the given values depend on one another in a circle")


@dataclass(frozen=True)
class Closed:
    """Sides with no statistical head, and their `Provisos`. The `values` are yet to be put in."""

    sides: tuple[Term, ...]
    domain: Domain
    needs: Domain = ()
    finite: Domain = ()
    facts: Domain = ()
    convergent: tuple[Term, ...] = ()
    assumptions: tuple[Phrase, ...] = ()
    values: Mapping[Sym, Term] = field(default_factory=dict)
    dense: Domain = ()
    """Conditions that leave out only a thin part of the domain."""

    @property
    def term(self) -> Term:
        return self.sides[0]

    def put(self, term: Term) -> Term:
        if not self.values or term.free.isdisjoint(self.values):
            return term
        is_sized = any(symbol.shape for symbol in term.free)
        return folded(substitute(term, self.values)) if is_sized else substitute(term, self.values)

    def broken(self) -> list[Term]:
        """The conditions that the values, or the text's own numbers, put on the boundary."""
        found = []
        for condition in self.domain:
            if not (there := self.put(condition)).free and truth(there, bits=_BITS) is False:
                if truth(closure(there), bits=_BITS) is False:
                    raise InputError(self._outside(condition))
                found.append(condition)
        return found

    def _outside(self, condition: Term) -> str:
        own = [(s, v) for s, v in self.values.items() if s in condition.free]
        shown = [plain(op("eq", s, v)) if v.size < 30 else plain(s) for s, v in own]
        if not shown:
            return f"the condition {plain(condition)} fails, so nothing is in the domain"
        return f"{', '.join(shown)} is outside the domain, which needs {plain(condition)}"

    def pinned(self) -> Closed:
        """With the values put in, and without the conditions that this settles."""
        if self.broken():
            raise Unsupported("the point is on the boundary, which only `eval` reaches")
        if not self.values and not self.needs:
            return self

        def open_(conditions: Domain) -> Domain:
            return distinct(c for c in map(self.put, conditions) if not _is_true(c))

        return replace(
            self,
            sides=tuple(self.put(continued(side, self.values)) for side in self.sides),
            domain=open_(self.domain),
            needs=open_(self.needs),
            facts=tuple(map(self.put, self.facts)),
            convergent=tuple(map(self.put, self.convergent)),
            values={},
        )


def _is_true(condition: Term) -> bool:
    if condition.free:
        return False
    if isinstance(condition, Op) and condition.head == "exists":
        return has_head(condition, "root") and not isinstance(enclose(condition.args[0]), Exception)
    return bool(truth(condition, bits=_BITS))
