"""The symbols of the family at hand, and those of its members."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from families.roles import THETA
from symbolic.reading.algebra import rank
from symbolic.terms import TWO, Op, Sym, Term, parts

LawSlots: TypeAlias = Callable[[str, Sequence[str]], Mapping[str, Term] | None]
"""For a law's name and keywords: the law's own symbol for each keyword and for "sample".

The symbols show the shapes. A size's keyword gives the size itself. None means no such law.
"""


@dataclass(frozen=True)
class FamilyNames:
    """All that reading needs to know of a family.

    θ, η and the sample are each a symbol, or a `list` of symbols with `component` set. Ordinary
    symbols take a member's index; constants and sizes don't. A bare convex function has no sample.
    """

    theta: Term
    eta: Term
    ordinary: tuple[Sym, ...] = ()
    constants: tuple[Sym, ...] = ()
    sample: Term | None = None
    probability: Sym | None = None
    """The ordinary symbol that p and q stand for where a claim uses them as numbers."""

    @property
    def parameters(self) -> tuple[Term, ...]:
        return (self.theta, self.eta, *self.ordinary)

    def member_of(self, term: Term) -> int | None:
        """The member whose θ, η, component or ordinary symbol the term is."""
        symbols = parts(term, "list")
        own = {part for parameter in self.parameters for part in parts(parameter, "list")}
        if not all(isinstance(part, Sym) and part.but(member=0) in own for part in symbols):
            return None
        members = {part.member for part in symbols if isinstance(part, Sym)}
        return members.pop() if len(members) == 1 else None

    def is_natural(self, term: Term) -> bool:
        """Whether the term is free of η and of the ordinary symbols, and of their like: η′, λ₀."""
        others = {*parts(self.eta, "list"), *self.ordinary} - set(parts(self.theta, "list"))
        names = {other.name for other in others if isinstance(other, Sym)}
        written = [symbol.name for symbol in term.free if symbol.role != THETA.role]
        return not any(name in names or name.rpartition("_")[0] in names for name in written)

    def leaves_open(self, given: Term) -> bool:
        """Whether these parameters are too few to fix a member, as μ₁ alone is for the normal."""
        blocks, values = parts(self.theta, "list"), parts(given, "list")
        return len(values) < len(blocks) and max(map(rank, values)) <= max(map(rank, blocks))


def unsquared(variable: Term) -> Term:
    """σ² may stand as a variable."""
    match variable:
        case Op("pow", (base, exponent)) if exponent is TWO and isinstance(base, Sym):
            return base
    return variable


def of_member(term: Term, member: int) -> Term:
    """θ₂ for θ, be it a symbol or a list of them."""
    if isinstance(term, Op):
        return Op(term.head, tuple(of_member(item, member) for item in term.args))
    return term.but(member=member) if isinstance(term, Sym) else term
