"""What names mean."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Self

from symbolic.shapes import shape
from symbolic.terms import Shape, Sym, Term, by_order

if TYPE_CHECKING:
    from symbolic.reading.cursor import Cursor
    from symbolic.reading.grammar import Formula
    from symbolic.reading.resolver import Resolver
    from symbolic.reading.tree import Factor


class Scope:
    """Binds spellings (`mu`, `sigma_1`, `hat.theta`) to terms, and names to unknown functions.

    A name that isn't bound is read as a real scalar. A subclass may give further meanings by
    overriding the methods, each of which has its say before the general rules.
    """

    starred: frozenset[str] = frozenset()
    """The names after which `*(` is a star and a call, and not a product."""

    binders: frozenset[str] = frozenset()
    """The names of the scope's own calls that bind a variable."""

    has_steps = False
    """Whether the text is about small steps, so that dμ is one even where d is a number."""

    def __init__(
        self, names: Mapping[str, Term] | None = None, functions: Mapping[str, Sym] | None = None
    ) -> None:
        self.names, self.functions = dict(names or {}), dict(functions or {})

    @staticmethod
    def of(*symbols: Sym) -> Scope:
        """The scope in which each symbol, and each of its sizes, goes by its own name."""
        return Scope(by_spelling(symbols))

    def but(self, **changes: object) -> Self:
        changed = object.__new__(type(self))
        changed.__dict__ = self.__dict__ | changes
        return changed

    def binding(self, names: Mapping[str, Term]) -> Self:
        """The same scope with further names."""
        return self.but(names={**self.names, **names}) if names else self

    def lookup(self, spelling: str) -> Term | None:
        return self.names.get(spelling)

    def knows(self, word: str) -> bool:
        """Whether the word is a name as it stands, and so no product of its letters."""
        return word in self.functions or self.lookup(word) is not None

    def words(self) -> list[str]:
        """The names of the scope's own functions, for mending a misspelt one."""
        return list(self.functions)

    def shapes(self) -> list[Shape]:
        return [shape(term) for term in self.names.values()]

    def sizes(self, least_rank: int = 1) -> list[Term]:
        """The lengths of the vectors and matrices in scope."""
        found = {size for sizes in self.shapes() if len(sizes) >= least_rank for size in sizes}
        return sorted(found, key=by_order)

    def prepared(self, formula: Formula) -> Self:
        """The scope for this one text, after a first look at all of it."""
        return self

    def resolve(self, factor: Factor, cursor: Cursor, resolver: Resolver) -> Term | None:
        """The factor's meaning, with its scripts and whatever it takes from the cursor."""
        return None

    def unbounded(self, head: str, body: Term, variable: Term) -> Term | None:
        """The meaning of a `sum` or an `integral` that has no limits."""
        return None


def spelling(symbol: Sym) -> str:
    """The key under which a scope binds the symbol: `theta_1`, or `hat.theta` with a mark."""
    indices = "".join(f"_{index}" for index in (symbol.member, symbol.component) if index)
    return f"{symbol.mark and symbol.mark + '.'}{symbol.name}{indices}"


def by_spelling(symbols: Iterable[Sym]) -> dict[str, Term]:
    return {
        spelling(part): part for symbol in symbols for part in sorted(symbol.free, key=by_order)
    }
