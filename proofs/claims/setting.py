"""What a claim is read and judged under: the family, the notation and the author's names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from families import keywords
from families.letters import fit_to_model
from families.lookup import catalog_model
from families.model import Model
from proofs.claims.atlas import atlas_of
from proofs.claims.removable import is_undefined
from proofs.claims.values import Given, given_term, probability_named
from proofs.names import Claim, ClaimScope, FamilyNames, assuming, letting, read_claim
from symbolic.errors import InputError
from symbolic.notation import Notation
from symbolic.phrases import Phrase
from symbolic.reading import read, spelling
from symbolic.shapes import shape
from symbolic.terms import Sym, Term, is_op, parts

UNITS = ("nats", "bits")


@dataclass(frozen=True)
class Setting:
    """`notes` say what the notation had to move. `values` pair names, as typed, with terms."""

    model: Model | None
    scope: ClaimScope
    units: str = "nats"
    notes: tuple[Phrase, ...] = ()
    values: tuple[tuple[str, Term], ...] = ()

    @staticmethod
    @lru_cache(maxsize=64)
    def of(
        model: Model | None = None, notation: Notation | None = None, units: str = "nats"
    ) -> Setting:
        if units not in UNITS:
            raise InputError(f"the units are {' or '.join(UNITS)}, not `{units}`")
        if model is None:
            return Setting(None, ClaimScope(None, notation, _law_slots), units)
        fitted, notes = fit_to_model(notation or Notation(), model)
        return Setting(model, ClaimScope(_names(model), fitted, _law_slots), units, notes)

    @property
    def notation(self) -> Notation:
        return self.scope.notation

    def assuming(self, text: str) -> Setting:
        return replace(self, scope=assuming(text, self.scope))

    def letting(self, text: str) -> Setting:
        return replace(self, scope=letting(text, self.scope))

    def at(self, name: str, value: Given) -> Setting:
        """A later value for a name replaces an earlier one. A new name takes its value's shape."""
        term, scope = given_term(name, value, self.scope), self.scope
        if is_undefined(term):
            raise InputError(f"the value of {name.strip()} is undefined")
        with suppress(InputError):
            symbol = read(name, scope.but(several=bool(shape(term)) or None))
            is_plain = isinstance(symbol, Sym) and not (symbol.role or symbol.member)
            is_plain = is_plain and not probability_named(scope, name)
            if isinstance(symbol, Sym) and is_plain and scope.lookup(spelling(symbol)) is None:
                own = symbol.but(shape=shape(term), symmetric=_is_symmetric(term))
                scope = scope.binding({spelling(symbol): own})
        others = (pair for pair in self.values if pair[0] != name)
        return replace(self, scope=scope, values=(*others, (name, term)))

    def after(self, claim: Claim) -> Setting:
        return replace(self, scope=claim.scope)

    def read(self, text: str) -> Claim:
        return read_claim(text, self.scope)


def _is_symmetric(value: Term) -> bool:
    if len(shape(value)) != 2 or not is_op(value, "list"):
        return False
    rows = [parts(row, "list") for row in parts(value, "list")]
    return rows == list(zip(*rows, strict=False))


def _names(model: Model) -> FamilyNames:
    atlas = atlas_of(model)
    sizes = tuple(symbol for symbol in model.constants if symbol in atlas.sizes)
    own = (*atlas.symbols["ordinary"], *atlas.fixed)
    slots = model.ordinary.keywords if model.ordinary else ()
    chances = (v for key, v in slots if key in ("prob", "probs") and isinstance(v, Sym))
    return FamilyNames(model.theta, model.eta, own, sizes, model.sample, next(chances, None))


def _law_slots(name: str, _: Sequence[str]) -> Mapping[str, Term] | None:
    try:
        model = catalog_model(name)
    except InputError:
        return None
    slots: dict[str, Term] = {key: slot.symbol for key, slot in keywords.slots(model).items()}
    return slots | {"sample": model.sample} if model.sample else slots
