"""The one table from roles and members to symbols, used for reading and for printing."""

from dataclasses import dataclass
from functools import lru_cache

from symbolic.terms import Sym, Term
from symbolic.trees import substitute

STAR = "*"


@dataclass(frozen=True)
class Notation:
    """`letters` pairs a role with the plain name that stands for it; other roles keep their own.

    A starred role (F*) follows its plain one (F) unless it has a letter, which then has no star.
    `renamed` moves a symbol without a role out of the way of a role that has taken its name.
    `in_use` are the letters of the family's own symbols, whether or not a formula shows them.
    """

    letters: tuple[tuple[str, str], ...] = ()
    members: tuple[str, ...] = ("1", "2")
    renamed: tuple[tuple[str, str], ...] = ()
    in_use: frozenset[str] = frozenset()

    def letter(self, symbol: Sym) -> str:
        if not symbol.role:
            return dict(self.renamed).get(symbol.name, symbol.name)
        letters = dict(self.letters)
        return letters.get(symbol.role) or letters.get(symbol.role.rstrip(STAR), symbol.name)

    def mark(self, symbol: Sym) -> str:
        own_letter = symbol.role.endswith(STAR) and symbol.role in dict(self.letters)
        return "" if own_letter else symbol.mark

    def label(self, member: int) -> str:
        return self.members[member - 1] if member <= len(self.members) else str(member)

    def takes(self, name: str) -> bool:
        """Whether a role has been given this name, so that nothing else may be written with it."""
        return any(letter == name for _, letter in self.letters)


@lru_cache(maxsize=1 << 14)
def members(term: Term) -> list[int]:
    """Those whose symbols the term holds."""
    return sorted({symbol.member for symbol in term.free if symbol.member})


@lru_cache(maxsize=1 << 12)
def anonymous(term: Term) -> Term:
    """The same for every member's version of the term."""
    return substitute(term, {s: s.but(member=0) for s in term.free if s.member})
