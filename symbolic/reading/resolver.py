"""From the untyped tree to a term, exactly as written."""

from __future__ import annotations

import re
from fractions import Fraction

from symbolic.budget import spend
from symbolic.reading import algebra, binders, brackets, callables, calls, letters, symbols
from symbolic.reading.algebra import Mismatch, column, rank
from symbolic.reading.cursor import Cursor
from symbolic.reading.grammar import Formula
from symbolic.reading.scope import Scope
from symbolic.reading.source import MAX_DIGITS, MAX_NESTING, Span
from symbolic.reading.tokens import BLANK, SPACED, Token
from symbolic.reading.tree import (
    TRANSPOSES,
    Atom,
    Factor,
    Group,
    Head,
    Integral,
    Item,
    Layout,
    Node,
    Product,
    Script,
    Sum,
    factors_of,
    lone_factor,
    lone_text,
    lone_token,
)
from symbolic.shapes import shape
from symbolic.terms import TWO, E, Num, Sym, Term, is_op, op

# A few forms look at their arguments twice, which nested would take exponential time.
_STEPS_PER_CHARACTER = 8
_INVERSE_TRANSPOSE = re.compile(r"⁻ᵀ|\{? ?- ?(?:T|⊤|\\top|\\intercal|\\math(?:sf|rm)[ {]T\}?) ?\}?")


class Resolver:
    """The state of reading one text."""

    def __init__(self, formula: Formula, scope: Scope) -> None:
        self.formula, self.scope = formula, scope
        self.source, self.tree = formula.source, formula.tree
        self.bound: dict[str, Sym] = {}
        self.limits: dict[Sym, tuple[Term, Term]] = {}
        self.ranges: dict[Sym, Term] = {}
        """For each symbol used as an index, the length of what it indexes."""
        self.unknown: dict[Sym, int] = {}
        """The symbols that nothing introduced, each with its first place in the text."""
        self.depth = 0
        self.steps_left = _STEPS_PER_CHARACTER * (len(self.source.text) + 100)

    def unknown_in(self, symbols: frozenset[Sym]) -> list[Sym]:
        """Those of the symbols that nothing introduced, in the order of the text."""
        return sorted(self.unknown.keys() & symbols, key=lambda s: (self.unknown[s], s.order))

    def is_spaced(self, factor: Factor) -> bool:
        """Whether the reader of the typeset formula sees a space before the factor."""
        return factor.atom.gap >= (SPACED if self.source.latex else BLANK)

    def term(self, node: Node) -> Term:
        return column(self.value(node))

    def value(self, node: Node) -> Term:
        """As `term`, but a row vector stays one."""
        if type(node) is Item:
            if node.relations:
                sign = node.relations[0]
                raise self.source.error(f"`{self.source.quote(sign)}` can't stand here", sign)
            node = node.sides[0]
        if type(node) is Sum:
            return self.sum(node) if len(node.products) > 1 else self.signed(node.products[0])
        if isinstance(node, Product):
            return self.signed(node)
        if isinstance(node, Factor | Token):
            return self.factor(node if isinstance(node, Factor) else Factor.of(node), Cursor([]))
        assert not isinstance(node, Item | Sum)
        return self.atom(node)

    def sum(self, node: Sum) -> Term:
        terms = list(map(self.signed, node.products))
        if not self.formula.texts.isdisjoint(binders.SIGNS):
            binders.check_reach(self, node, terms)
        try:
            return algebra.added(terms)
        except Mismatch as mismatch:
            raise self.source.error(str(mismatch), node) from None

    def signed(self, node: Product) -> Term:
        if "±" in node.signs:
            raise self.source.error("± makes two formulas: write each of them", node)
        product = self.product(Cursor(node.factors))
        return algebra.negated(product) if node.signs.count("-") % 2 else product

    def product(self, cursor: Cursor, begun: tuple[Factor, Term] | None = None) -> Term:
        """All the factors that are left, after the one with which the product has `begun`."""
        first = begun[0] if begun else cursor.take()
        value, count = begun[1] if begun else self.factor(first, cursor), len(cursor.factors)
        if cursor.position == count:
            return value
        factors = [("", value)]
        try:
            while cursor.position < count:
                factor = cursor.take()
                if not (factor.operator or factor.head):
                    self.check_juxtaposed(factor, cursor)
                value = self.factor(factor, cursor)
                if factor.operator == "/":
                    self.check_divisor(first, factor, cursor)
                    factors = [("", algebra.divided(algebra.multiplied(factors), value))]
                else:
                    factors.append((factor.operator, value))
            return algebra.multiplied(factors)
        except Mismatch as mismatch:
            where = Span(first.start, cursor.factors[-1].end)
            raise self.source.error(str(mismatch), where) from None

    def check_juxtaposed(self, factor: Factor, cursor: Cursor) -> None:
        """Digits straight after a letter or a number are no factor: `θ1`, `1 000`, `1½`."""
        before, atom = cursor.factors[cursor.position - 2], factor.atom
        if before.scripts or not isinstance(before.atom, Token):
            return
        if isinstance(atom, Layout) and atom.kind == "frac":
            texts = [before.atom.text, lone_text(atom.first), lone_text(atom.second)]
            is_proper = (len(texts[1]), texts[1]) < (len(texts[2]), texts[2])
            is_mixed = all(map(str.isdigit, texts)) and is_proper
            is_part, joint = is_mixed and not self.is_spaced(factor), " + "
        elif before.head:
            is_part, joint = _is_numeral(atom) and not (atom.gap or factor.scripts), "_"
        else:
            is_part, joint = _is_numeral(atom), ""
        if is_part:
            left, right = self.source.quote(before), self.source.quote(factor)
            where = cursor.since(before)
            raise self.source.ambiguous(where, left + joint + right, f"{left} * {right}")

    def check_divisor(self, first: Factor, divisor: Factor, cursor: Cursor) -> None:
        """`1/2x` has two readings; `1/2 log x` and, in plain text, `1/2 x` have one."""
        following = cursor.beside()
        if following is None:
            return
        is_number = isinstance(divisor.atom, Token) and divisor.atom.kind == "NUMBER"
        is_apart = self.is_spaced(following) or callables.is_operator(following)
        if not (is_number and is_apart):
            quote, last = self.source.quote, cursor.factors[-1]
            above = quote(first, Span(0, divisor.start)).rstrip("/- ")
            below = "-" * divisor.negated + quote(cursor.since(divisor))
            where, rest = Span(first.start, last.end), quote(following, last)
            raise self.source.ambiguous(
                where, f"({above}/{below}) {rest}", f"{above}/({below} {rest})"
            )

    def factor(self, factor: Factor, cursor: Cursor) -> Term:
        """A factor that has just been taken, with its argument if it is a function."""
        spend()
        self.depth, self.steps_left = self.depth + 1, self.steps_left - 1
        if self.depth > MAX_NESTING or self.steps_left < 0:
            raise self.source.too_deep(factor)
        head = factor.head
        is_bound = head and head.spelling in self.bound
        try:
            value = None if is_bound else self.scope.resolve(factor, cursor, self)
            if value is None:
                value = self.named(head, cursor) if head else self.unnamed(factor, cursor)
        except Mismatch as mismatch:
            raise self.source.error(str(mismatch), factor) from None
        self.depth -= 1
        return algebra.negated(value) if factor.negated else value

    def named(self, head: Head, cursor: Cursor) -> Term:
        value = binders.big_operator(self, head, cursor) if head.name in binders.NAMES else None
        if value := value or calls.call(self, head, cursor):
            return value
        after, value = cursor.position, symbols.symbol(self, head, cursor)
        if cursor.position == after and (group := cursor.brackets("[")) and not shape(value):
            is_known = head.is_bare and not head.rest and value not in self.unknown
            if is_known and cursor.index() == "1":  # its one component
                return self.scripted(value, cursor.take().scripts, cursor)
            letters.check_index(self, head, group)
        return value

    def unnamed(self, factor: Factor, cursor: Cursor) -> Term:
        atom, scripts = factor.atom, factor.scripts
        if isinstance(atom, Token) and atom.text == "1" and atom.style in ("bold", "double"):
            size, scripts = symbols.size_from(self, factor)
            return self.scripted(op("ones", size), scripts, cursor)
        if not isinstance(atom, Group):
            return self.scripted(self.atom(atom), scripts, cursor)
        if atom.bracket == "brace" and scripts:
            inner = factors_of(atom)
            if not inner and not atom.separators:
                text, script = self.source.quote(*atom.items[:1]), self.source.quote(scripts[0])
                raise self.source.ambiguous(factor, f"({text}){script}", text + script)
        if len(scripts) == 2 and (vector := binders.each(self, factor)) is not None:
            return vector
        if atom.bracket in "|‖" and (vector := brackets.normed(self, atom)) is not None:
            return brackets.norm(self, vector, scripts, cursor)
        return self.scripted(self.atom(atom), scripts, cursor)

    def introduced(self, term: Term, kind: str) -> Term:
        """Refuse to take a symbol for a number where the text treats it as a vector or a matrix."""
        if shape(term) or is_op(term, "dot"):
            return term
        if names := [symbol.name for symbol in self.unknown_in(term.free)]:
            remedy = "in reals^d" if kind == "a vector" else "positive definite"
            raise Mismatch(
                f"`{names[0]}` is used as {kind}, but nothing says that it is one: "
                f"assume `{names[0]} {remedy}`"
            )
        return term

    def atom(self, atom: Atom) -> Term:
        if isinstance(atom, Token):
            return self.number(atom)
        if isinstance(atom, Group):
            try:
                return brackets.bracketed(self, atom)
            except Mismatch as mismatch:
                raise self.source.error(str(mismatch), atom) from None
        if isinstance(atom, Integral):
            return binders.integral(self, atom)
        if atom.kind == "frac":
            return algebra.divided(self.value(atom.first), self.value(atom.second))
        first, second = self.term(atom.first), self.term(atom.second)
        if atom.kind == "binom":
            return callables.applied("choose", [first, second])
        if first is TWO:
            return callables.applied("sqrt", [second])
        return algebra.raised(second, op("div", 1, first))

    def number(self, token: Token) -> Term:
        digits, _, exponent = token.text.lower().partition("e")
        if len(token.text) > MAX_DIGITS or len(digits) + abs(int(exponent or 0)) > MAX_DIGITS:
            raise self.source.error(f"the number is past the limit of {MAX_DIGITS:,} digits", token)
        return Num(int(digits) if token.text.isdigit() else Fraction(token.text))

    def only(self, group: Group) -> Term:
        if len(group.items) != 1:
            raise self.source.error("one expression must stand between these brackets", group)
        return self.term(group.items[0])

    def scripted(self, value: Term, scripts: list[Script], cursor: Cursor) -> Term:
        """The value under its powers, transposes, factorials and indices."""
        for position, script in enumerate(scripts):
            if script.kind == "^":
                value = self.power(value, script, cursor)
            elif script.kind == "!":
                if position and scripts[position - 1].kind == "!":
                    raise self.source.error("a double factorial can't be read", script)
                value = callables.applied("factorial", [column(value)])
            elif script.kind == "_" and script.operand and rank(value):
                value = symbols.entry(self, value, symbols.indices(self, [script.operand], value))
            elif script.kind == "'" and rank(value):
                value = algebra.transposed(value)
            else:
                raise self.source.error(f"`{self.source.quote(script)}` can't stand here", script)
        if shape(value) and (group := cursor.brackets("[")) and symbols.is_index(self, group):
            value = symbols.entry(self, value, [self.term(item) for item in group.items])
            return self.scripted(value, cursor.take().scripts, cursor)
        return value

    def power(self, base: Term, script: Script, cursor: Cursor) -> Term:
        operand = script.operand
        assert operand is not None
        if _is_numeral(operand.atom) and base is not E:
            return algebra.raised(base, self.factor(operand, Cursor([])))
        if rank(base) == 2 and _INVERSE_TRANSPOSE.fullmatch(self.source.quote(operand)):
            return algebra.transposed(algebra.square_only("inverse", base))
        if self.is_transpose(base, operand, cursor):
            return algebra.transposed(self.introduced(base, "a vector"))
        inner = lone_factor(operand)
        group = inner.atom if inner and isinstance(inner.atom, Group) else None
        content = group.items[0] if group and len(group.items) == 1 else operand
        if script.closed and group and group.bracket == "(" and (label := lone_text(content)):
            raise self.source.ambiguous(script, f"^{label}", f"_{label}")
        factors = factors_of(content)
        if len(factors) == 2 and lone_text(factors[0]) == "⊙":
            return op("pow", column(base), self.term(factors[1]))
        if script.closed or isinstance(operand.atom, Group):
            is_plain = not (operand.scripts or operand.negated)
            return algebra.raised(base, self.term(operand.atom if is_plain else operand))
        exponent = self.factor(
            operand, cursor if self.takes_brackets(operand, cursor) else Cursor([])
        )
        if base is E and (following := cursor.peek()) and not following.atom.gap:
            is_halved = (
                following.operator == "/" and operand.negated and lone_text(following).isdigit()
            )
            if is_halved or (not following.operator and following.head):
                first = self.source.quote(operand)
                second = following.operator + self.source.quote(following)
                where = Span(script.start - 1, following.end)
                raise self.source.ambiguous(where, f"e^({first}{second})", f"(e^{first}){second}")
        return algebra.raised(base, exponent)

    def takes_brackets(self, exponent: Factor, cursor: Cursor) -> bool:
        """Whether an unbraced exponent goes on: `e^theta[i]`, `2^log(x)`, but not `x^a(1 - x)`."""
        head, group = exponent.head, cursor.brackets()
        return bool(head and group and not group.gap)

    def is_transpose(self, base: Term, exponent: Factor, cursor: Cursor) -> bool:
        token = lone_token(exponent)
        if token is None or token.text not in TRANSPOSES:
            return False
        if token.text == "⊤" or token.style or rank(base):
            return True
        is_symbol = "T" in self.bound or self.scope.lookup("T") is not None
        is_number = isinstance(base, Num) or base is E
        return not (is_symbol or is_number) and cursor.beside() is not None


def _is_numeral(atom: Atom) -> bool:
    return isinstance(atom, Token) and atom.kind == "NUMBER" and not atom.style
