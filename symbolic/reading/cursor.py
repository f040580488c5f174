"""The factors of a product that are still to be read."""

from __future__ import annotations

from collections.abc import Iterator

from symbolic.reading.alphabet import GREEK
from symbolic.reading.source import Located, Span
from symbolic.reading.tree import Factor, Group, Head, Node, Product, lone_text, walk

_CALL_BRACKETS = ("(", "[", "set", "brace")
_INCREMENTS = ("d", "delta", "Delta")


class Cursor:
    """A function, a sum or an index takes the factors that follow it from here."""

    __slots__ = ("factors", "position")

    def __init__(self, factors: list[Factor], position: int = 0) -> None:
        self.factors, self.position = factors, position

    def peek(self) -> Factor | None:
        return self.factors[self.position] if self.position < len(self.factors) else None

    def beside(self) -> Factor | None:
        """The next factor, if no operator stands before it."""
        factor = self.peek()
        return factor if factor and not factor.operator else None

    def head(self) -> Head | None:
        """The name that follows at once."""
        factor = self.beside()
        return factor.head if factor else None

    def brackets(self, *kinds: str) -> Group | None:
        """The group that follows at once, if it has one of these brackets."""
        if self.position >= len(self.factors):
            return None
        factor = self.factors[self.position]
        group = factor.atom
        if type(group) is not Group or factor.operator:
            return None
        return group if group.bracket in (kinds or _CALL_BRACKETS) else None

    def index(self) -> str:
        """The i of an `[i]` that follows at once."""
        group = self.brackets("[")
        return (
            lone_text(group.items[0]) if group and len(group.items) == 1 and not group.gap else ""
        )

    def is_after_increment(self, head: Head) -> bool:
        """Whether the name just taken is a d, δ or Δ straight before a letter."""
        if head.name not in _INCREMENTS or not head.is_bare or head.rest:
            return False
        letter = self.head()
        return letter is not None and (len(letter.name) == 1 or letter.name in GREEK)

    def take(self) -> Factor:
        self.position += 1
        return self.factors[self.position - 1]

    def rest(self, most: int | None = None) -> list[Factor]:
        return self.factors[self.position : most and self.position + most]

    def since(self, first: Located) -> Span:
        """From the start of `first` to the end of the last factor taken."""
        return Span(first.start, max(first.end, self.factors[self.position - 1].end))


def heads(*nodes: Node) -> Iterator[tuple[Head, Cursor]]:
    """Each name that is a factor of a product, with what follows it."""
    for node in walk(*nodes):
        if isinstance(node, Product):
            for position, factor in enumerate(node.factors, 1):
                if factor.head:
                    yield factor.head, Cursor(node.factors, position)
