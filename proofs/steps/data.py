"""Derivations as data. Every format is made from these, and their terms are the ones checked."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, get_args

from proofs.claims import Counterexample, Verdict
from symbolic.conditions import Domain
from symbolic.errors import InputError
from symbolic.phrases import Phrase
from symbolic.terms import Term

Relation: TypeAlias = Literal["eq", "approx", "implies"]
Basis: TypeAlias = Literal["definition", "fact", "kernel"]
Detail: TypeAlias = Literal["result", "outline", "steps"]

DETAILS: tuple[Detail, ...] = get_args(Detail)


@dataclass(frozen=True)
class Finding:
    """What the check of a step found. `reason` says why it is undecided."""

    verdict: Verdict
    reason: Phrase | None = None
    counterexample: Counterexample | None = None


@dataclass(frozen=True)
class Step:
    """What follows the term before it: `= term`, `≈ term`, or an equation that it `implies`.

    `basis` is what the step rests on besides the kernel's algebra, which checks every step.
    `conditions` are the ranges of the symbols that it brings in, beyond its chain's domain.
    """

    term: Term
    relation: Relation
    rule: str
    reason: Phrase
    basis: Basis
    decision: Finding
    conditions: Domain = ()
    in_outline: bool = False


def weakest(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return "refuted" if "refuted" in found else "undecided" if "undecided" in found else "proved"


@dataclass(frozen=True)
class Chain:
    """A sentence that says what is done, then `start = … = …`, which holds on the domain.

    One that isn't checkable as a claim gives a symbol, such as F, a meaning of its own.
    """

    start: Term
    steps: tuple[Step, ...]
    domain: Domain = ()
    intro: Phrase | None = None
    in_outline: bool = True
    is_checkable: bool = True

    @property
    def sides(self) -> list[Term]:
        return [self.start, *(step.term for step in self.steps)]

    @property
    def relations(self) -> list[Relation]:
        return [step.relation for step in self.steps]

    @property
    def of_equations(self) -> bool:
        """Whether each side is a whole equation, to be set on a line of its own."""
        return "implies" in self.relations

    @property
    def verdict(self) -> Verdict:
        return weakest(step.decision.verdict for step in self.steps)

    def outline(self) -> Chain:
        """Without its small steps. One that failed, or that changes the relation, always stays."""
        kept = (
            step
            for step in self.steps
            if step.in_outline
            or step is self.steps[-1]
            or step.relation == "approx"
            or step.decision.verdict != "proved"
        )
        return replace(self, steps=tuple(kept))


@dataclass(frozen=True)
class Derivation:
    """A statement and the chains that lead to it.

    Each line of the `statement` is an `eq` or `approx` of two or more sides.
    """

    name: str
    title: Phrase
    statement: tuple[Term, ...]
    chains: tuple[Chain, ...]
    assumptions: tuple[Phrase, ...] = ()
    notes: tuple[Phrase, ...] = ()

    @property
    def steps(self) -> list[Step]:
        return [step for chain in self.chains for step in chain.steps]

    @property
    def verdict(self) -> Verdict:
        """Nothing is proved by no steps."""
        return weakest(chain.verdict for chain in self.chains) if self.steps else "undecided"

    @property
    def failure(self) -> Step | None:
        """The first step that has the derivation's verdict, unless that is `proved`."""
        failed = (step for step in self.steps if step.decision.verdict == self.verdict)
        return None if self.verdict == "proved" else next(failed, None)

    def shown(self, detail: str = "steps") -> tuple[Chain, ...]:
        """The chains to print under the statement. A chain that failed is never hidden."""
        if detail not in DETAILS:
            raise InputError(f"unknown detail {detail!r}: use {', '.join(DETAILS)}")
        if detail == "steps":
            return self.chains
        return tuple(
            chain.outline()
            for chain in self.chains
            if chain.verdict != "proved" or (detail == "outline" and chain.in_outline)
        )


@dataclass(frozen=True)
class Proof(Derivation):
    """An identity for one family. A `featured` statement is one to show as a display by itself."""

    featured: bool = False


@dataclass(frozen=True)
class Omission:
    """An identity or derivation that does not apply to the family."""

    name: str
    title: Phrase
    reason: Phrase
