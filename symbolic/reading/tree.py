"""The untyped tree of a formula: what stands where, before any name has a meaning."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from symbolic.reading.tokens import Token

Atom: TypeAlias = "Token | Group | Layout | Integral"
TRANSPOSES = ("T", "⊤")


@dataclass(slots=True)
class Script:
    """One of `^`, `_`, `!`, `'` and `*`. An operand that is not `closed` had no braces."""

    kind: str
    operand: Factor | None
    start: int
    end: int

    @property
    def closed(self) -> bool:
        return self.operand is None or is_group(self.operand.atom, "{")


class Factor:
    """An atom with its scripts. `operator` joins it to the factor before, and may be empty."""

    __slots__ = ("atom", "end", "head", "negated", "operator", "scripts", "start")

    def __init__(
        self,
        atom: Atom,
        scripts: list[Script],
        start: int,
        end: int,
        operator: str = "",
        negated: bool = False,
    ) -> None:
        self.atom, self.scripts, self.start, self.end = atom, scripts, start, end
        self.operator, self.negated = operator, negated
        self.head = None
        if type(atom) is Token and atom.kind == "NAME":
            self.head = Head(atom, scripts, start, end)

    @staticmethod
    def of(atom: Atom) -> Factor:
        return Factor(atom, [], atom.start, atom.end)


class Head:
    """A name with the scripts that belong to it. `rest` holds those that act on its value."""

    subscripts: tuple[Factor, ...] = ()
    indices: tuple[Node, ...] = ()
    """The items of the subscripts."""
    label: str | None = ""
    """The subscripts as plain spelling, or None where they are more than letters and digits."""
    primes = 0
    star = False
    mark = ""
    is_bare = True
    """It has no subscript and no mark."""

    def __init__(self, token: Token, scripts: list[Script], start: int, end: int) -> None:
        self.token, self.rest, self.start, self.end = token, scripts, start, end
        self.name = self.unmarked = self.spelling = token.text
        if not (scripts or token.mark):
            return
        kinds = [script.kind for script in scripts]
        self.rest = [script for script in scripts if script.kind in "^!"]
        self.primes, self.star = kinds.count("'"), "*" in kinds
        self.mark = token.mark + "star" * self.star + "prime" * self.primes
        if "_" in kinds:
            self.subscripts = tuple(s.operand for s in scripts if s.kind == "_" and s.operand)
            self.indices = tuple(item for below in self.subscripts for item in items_of(below))
            labels = [label_of(index) for index in self.indices]
            is_label = None not in labels and len(labels) >= len(self.subscripts)
            self.label = "_".join(filter(None, labels)) if is_label else None
            self.unmarked = f"{self.name}_{self.label}"
        self.spelling = f"{self.mark}.{self.unmarked}" if self.mark else self.unmarked
        self.is_bare = not (self.subscripts or self.mark)

    @property
    def is_transposed(self) -> bool:
        return any(lone_text(script.operand) in TRANSPOSES for script in self.rest)


@dataclass(slots=True)
class Product:
    factors: list[Factor]
    signs: str
    start: int
    end: int


@dataclass(slots=True)
class Sum:
    products: list[Product]
    start: int
    end: int


@dataclass(slots=True)
class Item:
    """Sums joined by relations: `a`, `mean = m`, `0 < x < 1`."""

    sides: list[Sum]
    relations: list[Token]
    start: int
    end: int


@dataclass(slots=True)
class Group:
    """Items between brackets. `{` holds an argument, and `brace` is TeX's invisible group."""

    bracket: str
    items: list[Item]
    separators: list[str]
    start: int
    end: int
    gap: int = 0
    closing: str = ""


@dataclass(slots=True)
class Layout:
    """A `frac`, a `binom`, or a `root` with its degree first."""

    kind: str
    first: Atom
    second: Atom
    start: int
    end: int
    gap: int


@dataclass(slots=True)
class Integral:
    limits: list[Script]
    body: Sum
    variable: Token
    start: int
    end: int
    gap: int


Node: TypeAlias = "Atom | Factor | Product | Sum | Item"


def is_group(node: Node, *brackets: str) -> bool:
    return isinstance(node, Group) and node.bracket in brackets


def _children(node: Node) -> list[Node]:
    match node:
        case Token():
            return []
        case Factor():
            return [node.atom, *[script.operand for script in node.scripts if script.operand]]
        case Product():
            return list(node.factors)
        case Sum():
            return list(node.products)
        case Item():
            return list(node.sides)
        case Group():
            return list(node.items)
        case Layout():
            return [node.first, node.second]
    return [*(limit.operand for limit in node.limits if limit.operand), node.body]


def walk(*nodes: Node) -> Iterator[Node]:
    """The nodes and all below them, in the order of the text."""
    waiting = list(reversed(nodes))
    while waiting:
        yield (node := waiting.pop())
        waiting.extend(reversed(_children(node)))


def names_in(*nodes: Node) -> list[str]:
    return [node.text for node in walk(*nodes) if isinstance(node, Token) and node.kind == "NAME"]


def factors_of(node: Node) -> list[Factor]:
    """The factors, if the node is just one unsigned product, in invisible braces or not."""
    if type(node) is Group and node.bracket in ("{", "brace"):
        if len(node.items) != 1:
            return []
        node = node.items[0]
    if type(node) is Item:
        if node.relations:
            return []
        node = node.sides[0]
    if type(node) is Sum:
        if len(node.products) != 1:
            return []
        node = node.products[0]
    if type(node) is Product:
        if node.signs or len(node.factors) != 1:
            return [] if node.signs else node.factors
        node = node.factors[0]
    if type(node) is not Factor:
        assert not isinstance(node, Factor | Product | Sum | Item)
        return [Factor.of(node)]
    if node.negated:
        return []
    is_braced = not node.scripts and is_group(node.atom, "{", "brace")
    return factors_of(node.atom) if is_braced else [node]


def lone_factor(node: Node | None) -> Factor | None:
    factors = factors_of(node) if node else []
    return factors[0] if len(factors) == 1 else None


def lone_head(node: Node | None) -> Head | None:
    factor = lone_factor(node)
    return factor.head if factor else None


def lone_group(node: Node | None, *brackets: str) -> Group | None:
    """The group that is all there is to the node but for scripts, if it has such brackets."""
    factor = lone_factor(node)
    if factor and isinstance(factor.atom, Group):
        return factor.atom if not brackets or factor.atom.bracket in brackets else None
    return None


def lone_token(node: Node | None) -> Token | None:
    factor = lone_factor(node)
    return factor.atom if factor and isinstance(factor.atom, Token) and not factor.scripts else None


def lone_text(node: Node | None) -> str:
    """The name or the digits that are all there is to the node, or else nothing."""
    token = lone_token(node)
    return token.text if token else ""


def relations_of(node: Node) -> list[str]:
    return [relation.text for relation in node.relations] if isinstance(node, Item) else []


def items_of(script: Factor) -> list[Node]:
    """The items of a script's operand: i and j in `_{i, j}`."""
    group = script.atom
    is_list = not (script.scripts or script.negated) and is_group(group, "{", "(")
    return list(group.items) if is_list and isinstance(group, Group) else [script]


def label_of(node: Node) -> str | None:
    """The node as plain spelling, if it is only letters and digits."""
    pieces = []
    for factor in factors_of(node):
        head = factor.head
        if factor.operator or not isinstance(factor.atom, Token):
            return None
        if factor.scripts and (head is None or head.rest or head.label is None):
            return None
        pieces.append(head.spelling if head else factor.atom.text)
    return "".join(pieces) or None
