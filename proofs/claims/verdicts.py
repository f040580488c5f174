"""What checking finds."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal, TypeAlias

from proofs.claims.decimals import spelt
from proofs.names import Claim
from symbolic.conditions import Domain
from symbolic.phrases import Phrase
from symbolic.terms import Sym, Term, op

Verdict: TypeAlias = Literal["proved", "refuted", "undecided"]

HEADS = {
    "=": "eq", "≈": "approx", "∝": "propto", "≥": "ge", "≤": "le", ">": "gt", "<": "lt", "≠": "ne",
}  # fmt: skip


@dataclass(frozen=True)
class Counterexample:
    """Each side is a `Decimal`, a nested list of them, or None where it has no value.

    `undefined` is then the condition that fails. `family` names the one that refutes a claim about
    all families.
    """

    point: tuple[tuple[Term, Term], ...]
    left: Any
    right: Any
    undefined: Term | None = None
    family: str = ""


@dataclass(frozen=True)
class Hint:
    """`repaired` has been proved. With `where`, it is the claim itself that is proved there."""

    kind: str
    message: Phrase
    repaired: Term | None = None
    where: Domain = ()

    def mapped(self, change: Callable[[Term], Term]) -> Hint:
        repaired = self.repaired and change(self.repaired)
        return replace(self, message=_mapped(self.message, change), repaired=repaired)


def _mapped(message: Phrase, change: Callable[[Term], Term]) -> Phrase:
    slots = ((k, change(slot) if isinstance(slot, Term) else slot) for k, slot in message.slots)
    return Phrase(message.key, tuple(slots))


@dataclass(frozen=True)
class LinkVerdict:
    """`reason` says why it is undecided, and `agreed` at how many points the sides agreed."""

    left: Term
    relation: str
    right: Term
    verdict: Verdict
    counterexample: Counterexample | None = None
    reason: Phrase | None = None
    agreed: int = 0
    assumptions: tuple[Phrase, ...] = ()
    notes: tuple[Phrase, ...] = ()
    rounded: bool = False
    offset: int = 0
    spellings: Mapping[Term, Term] = field(default_factory=dict, compare=False, repr=False)
    """For `spelt`, which shows the user's decimals as decimals."""
    diagnose: Callable[[], tuple[Hint, ...]] = field(default=tuple, compare=False, repr=False)

    @property
    def statement(self) -> Term:
        return op("approx" if self.rounded else HEADS[self.relation], self.left, self.right)

    @cached_property
    def hints(self) -> tuple[Hint, ...]:
        """Their sentences have the user's decimals as they were typed."""
        as_typed = partial(spelt, decimals=self.spellings)
        return tuple(replace(h, message=_mapped(h.message, as_typed)) for h in self.diagnose())


@dataclass(frozen=True)
class Judgement:
    """The verdict on a chain is that of its `broken` link."""

    claim: Claim
    links: tuple[LinkVerdict, ...]

    @property
    def broken(self) -> LinkVerdict | None:
        """The first link that is refuted, or else the first that is undecided."""
        ranked = (
            k for wanted in ("refuted", "undecided") for k in self.links if k.verdict == wanted
        )
        return next(ranked, None)

    @property
    def verdict(self) -> Verdict:
        return self.broken.verdict if self.broken else "proved"

    @property
    def reading(self) -> Term:
        if not self.links:
            value = self.claim.chain.sides[0].term
            definition = self.claim.definition
            return op("define", Sym(definition.name), value) if definition else value
        statements = [link.statement for link in self.links]
        heads = {"approx" if link.rounded else HEADS[link.relation] for link in self.links}
        if len(heads) == 1 and heads <= {"eq", "approx", "propto"}:
            return op(heads.pop(), self.links[0].left, *(link.right for link in self.links))
        return op("and", *statements) if statements[1:] else statements[0]

    @property
    def counterexample(self) -> Counterexample | None:
        return self.broken.counterexample if self.broken else None

    @property
    def hints(self) -> tuple[Hint, ...]:
        return self.broken.hints if self.broken else ()

    @property
    def reason(self) -> Phrase | None:
        return self.broken.reason if self.broken else None

    @property
    def agreed(self) -> int:
        return self.broken.agreed if self.broken else 0

    @property
    def assumptions(self) -> tuple[Phrase, ...]:
        return tuple(dict.fromkeys(each for link in self.links for each in link.assumptions))

    @property
    def notes(self) -> tuple[Phrase, ...]:
        return tuple(dict.fromkeys(note for link in self.links for note in link.notes))
