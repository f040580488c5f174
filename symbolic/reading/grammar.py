"""The one grammar, over the tokens of every spelling, and the tree that it builds.

items    = item (SEPARATOR item)*
item     = sum (RELATION sum)*
sum      = SIGN* product (SIGN+ product)*
product  = factor ((TIMES SIGN?)? factor)*
factor   = atom script*
script   = SCRIPT SIGN? atom | POSTFIX
atom     = NAME | NUMBER | OPEN items? CLOSE | LAYOUT atom atom | INTEGRAL script* sum VARIABLE
"""

from dataclasses import dataclass
from functools import cached_property

from symbolic.reading.cursor import Cursor
from symbolic.reading.source import MAX_NESTING, ReadError, Source, Span
from symbolic.reading.tokens import Token
from symbolic.reading.tree import (
    TRANSPOSES,
    Atom,
    Factor,
    Group,
    Head,
    Integral,
    Item,
    Layout,
    Product,
    Script,
    Sum,
)

_GOES_ON = frozenset({"NAME", "NUMBER", "OPEN", "LAYOUT", "INTEGRAL", "TIMES"})
_SCRIPTS = frozenset("_^!'*")
_END = Token("END", "", 0, 0)


@dataclass
class Formula:
    """A parsed text. `tree` is a group without brackets."""

    source: Source
    tree: Group
    texts: set[str]
    """Those of all its tokens, to tell at a glance what it doesn't hold."""
    names: list[tuple[Head, Cursor]]
    """Each name that is a factor of a product, with what follows it, to look at and not to take."""
    in_scripts: list[Head]
    """The names that are scripts without braces."""

    @cached_property
    def standing(self) -> frozenset[str]:
        """The names that somewhere are plainly symbols: not called, indexed, or the d of dθ."""
        return frozenset(
            head.unmarked
            for head, cursor in self.names
            if not (cursor.brackets("(") or cursor.index() or cursor.is_after_increment(head))
        )


def parse(tokens: list[Token], source: Source) -> Formula:
    """The brackets of the tokens are paired already, and their nesting is within the limit."""
    if not tokens:
        raise ReadError("the formula is empty")
    parser = _Parser(tokens, source)
    items, separators = parser.items()
    parser.expect("END")
    tree = Group("", items, separators, items[0].start, items[-1].end)
    return Formula(source, tree, {token.text for token in tokens}, parser.names, parser.in_scripts)


class _Parser:
    """Recursive descent, with one method for each rule."""

    def __init__(self, tokens: list[Token], source: Source) -> None:
        self.source, self.last = source, tokens[-1]
        self.following = iter(tokens)
        self.token = next(self.following)
        self.names: list[tuple[Head, Cursor]] = []
        self.in_scripts: list[Head] = []

    def take(self) -> Token:
        taken, self.token = self.token, next(self.following, _END)
        return taken

    def expect(self, kind: str) -> Token:
        if self.token.kind != kind:
            raise self.missing()
        return self.take()

    def minus(self) -> bool:
        """Take the sign before a factor or a script."""
        if self.token.text == "±":
            raise self.missing()
        return self.take().text == "-"

    def missing(self) -> ReadError:
        token, side = (self.last, "after") if self.token is _END else (self.token, "before")
        where = Span(token.start, max(token.end, token.start + 1))
        return self.source.error(f"something is missing {side} `{self.source.quote(where)}`", where)

    def items(self) -> tuple[list[Item], list[str]]:
        items, separators = [self.item()], []
        while self.token.kind == "SEPARATOR":
            separators.append(self.take().text)
            items.append(self.item())
        return items, separators

    def item(self) -> Item:
        sides, relations = [self.sum()], []
        while self.token.kind == "RELATION":
            relations.append(self.take())
            sides.append(self.sum())
        return Item(sides, relations, sides[0].start, sides[-1].end)

    def sum(self) -> Sum:
        products = [self.product()]
        while self.token.kind == "SIGN":
            products.append(self.product())
        return Sum(products, products[0].start, products[-1].end)

    def product(self) -> Product:
        start, signs = self.token.start, ""
        while self.token.kind == "SIGN":
            signs += self.take().text
        factors: list[Factor] = []
        operator, negated = "", False
        while True:
            atom = self.atom()
            scripts = self.scripts(_SCRIPTS) if self.token.kind in ("SCRIPT", "POSTFIX") else []
            end = scripts[-1].end if scripts else atom.end
            factors.append(factor := Factor(atom, scripts, atom.start, end, operator, negated))
            if factor.head:
                self.names.append((factor.head, Cursor(factors, len(factors))))
            if self.token.kind not in _GOES_ON:
                return Product(factors, signs, start, end)
            operator = self.take().text if self.token.kind == "TIMES" else ""
            negated = self.token.kind == "SIGN" and self.minus()

    def scripts(self, kinds: frozenset[str], depth: int = 0, nests: bool = True) -> list[Script]:
        """The scripts that follow, as long as they are of these kinds."""
        if depth > MAX_NESTING:
            raise self.source.too_deep(self.last if self.token is _END else self.token)
        scripts = []
        while self.token.kind in ("SCRIPT", "POSTFIX") and self.token.text in kinds:
            sign = self.take()
            if sign.kind == "POSTFIX":
                scripts.append(Script(sign.text, None, sign.start, sign.end))
                continue
            start = self.token.start
            negated = self.token.kind == "SIGN" and self.minus()
            atom = self.atom()
            own = self.scripts(kinds & _taken_by(sign, atom), depth + 1) if nests else []
            end = own[-1].end if own else atom.end
            operand = Factor(atom, own, start if negated else atom.start, end, "", negated)
            scripts.append(Script(sign.text, operand, sign.start, end))
            if operand.head:
                self.in_scripts.append(operand.head)
        return scripts

    def atom(self) -> Atom:
        first = self.token
        if first.kind not in _GOES_ON or first.kind == "TIMES":
            raise self.missing()
        self.token = next(self.following, _END)
        if first.kind == "OPEN":
            items, separators = ([], []) if self.token.kind == "CLOSE" else self.items()
            last = self.expect("CLOSE")
            return Group(first.text, items, separators, first.start, last.end, first.gap, last.text)
        if first.kind == "LAYOUT":
            above, below = self.atom(), self.atom()
            return Layout(first.text, above, below, first.start, below.end, first.gap)
        if first.kind == "INTEGRAL":
            limits, body = self.scripts(_SCRIPTS, nests=False), self.sum()
            variable = self.expect("VARIABLE")
            return Integral(limits, body, variable, first.start, variable.end, first.gap)
        return first


def _taken_by(sign: Token, operand: Atom) -> frozenset[str]:
    """The scripts that an operand without braces takes itself: θ in `e^θ₁`, `p_θ₁` and `e^θ^2`."""
    if isinstance(operand, Group) and operand.bracket == "{":
        return frozenset()
    is_name = isinstance(operand, Token) and operand.kind == "NAME"
    is_tower = sign.text == "^" and not (isinstance(operand, Token) and operand.text in TRANSPOSES)
    return frozenset("_" * is_name + "^!'*" * is_tower)
