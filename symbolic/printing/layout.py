"""From terms to boxes: the walk, symbols, and the brackets that each place needs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

from symbolic.budget import spend
from symbolic.printing import boxes
from symbolic.printing.boxes import Accent, Box, Fence, Glyph, Stack, Tint, joined, row, scripted
from symbolic.printing.letters import bold, letter, operator
from symbolic.printing.style import Level, Piece, Spelling, Style
from symbolic.terms import Num, Op, Sym, Term, is_op, parts
from symbolic.trees import has_head

DIFFERENTIAL = Glyph("d", "d", "word")
UNNAMED = "unnamed"
"""The role of a size that stands for any number of entries. Such a vector is not bold."""

_ACCENTS = {"hat": (r"\hat", "\u0302"), "bar": (r"\bar", "\u0304"), "tilde": (r"\tilde", "\u0303")}
_BACKSPACE = Glyph(r"\!", "", "space")
_KEEP_COMPONENTS = ("list", "index", "eq", "define")
_BOLD_ZERO = Glyph(r"\mathbf{0}", "0", "digit")
_MAX_PLACES = 60


@dataclass(frozen=True)
class Layout:
    """`symbols` are those of all that is printed together."""

    style: Style
    spellings: Mapping[str, Spelling]
    symbols: frozenset[Sym] = frozenset()
    in_script: bool = False
    done: dict[tuple[Term, bool], Piece] = field(default_factory=dict, repr=False)

    @cached_property
    def several_members(self) -> bool:
        """Whether a subscript alone would be taken for a member."""
        return any(symbol.member for symbol in self.symbols)

    @cached_property
    def _letters(self) -> frozenset[str]:
        notation = self.style.notation
        return notation.in_use | {notation.letter(s).partition("_")[0] for s in self.symbols}

    def is_taken(self, name: str) -> bool:
        """Whether the letter would be read as a symbol."""
        return name in self._letters or self.style.notation.takes(name)

    @property
    def is_text(self) -> bool:
        return self.style.format == "text"

    @property
    def is_linear(self) -> bool:
        """Whether fractions are written with a slash."""
        return self.is_text or self.in_script

    def piece(self, term: Term) -> Piece:
        if (found := self.done.get(key := (term, self.in_script))) is None:
            found = self.done[key] = self._piece(term)
        return found

    def _piece(self, term: Term) -> Piece:
        if isinstance(term, Num):
            return self.number(term.value)
        if isinstance(term, Sym):
            return self.symbol(term)
        assert isinstance(term, Op)
        spend()
        if term.head not in _KEEP_COMPONENTS and has_head(term, "list"):
            term = Op(term.head, tuple(map(self.whole, term.args)))
        return self.spellings.get(term.head, by_name)(self, term)

    def whole(self, term: Term) -> Term:
        """θ for the list of all its components, so that F((θ₁, θ₂)) is written F(θ)."""
        match term:
            case Op("list", (Sym(component=1) as first, _, *_) as items) if first.role:
                kin = {s for s in self.symbols | term.free if s.role == first.role}
                wanted = [(first.member, first.mark, n + 1) for n in range(len(items))]
                listed = [(s.member, s.mark, s.component) for s in items if isinstance(s, Sym)]
                complete = all(s.component <= len(items) for s in kin)
                if listed == wanted and complete and kin.issuperset(items):
                    return first.but(component=0, shape=(Num(len(items)),), symmetric=False)
        return term

    def box(self, term: Term, at_least: Level = Level.LIST) -> Box:
        if _is_zero_tensor(term):
            return boxes.digits(0) if self.is_text else _BOLD_ZERO
        return self.within(self.piece(term), at_least)

    def within(self, piece: Piece, at_least: Level) -> Box:
        return piece.box if piece.level >= at_least else self.group(piece)

    def group(self, piece: Piece) -> Box:
        """Brackets for grouping: square around a sum that has brackets of its own."""
        square = not self.is_text and piece.level is Level.SUM and boxes.has_brackets(piece.box)
        return Fence(piece.box, "[]" if square else "()")

    @cached_property
    def small(self) -> Layout:
        return self if self.in_script else replace(self, in_script=True)

    def script(self, term: Term) -> Box:
        return self.small.box(term)

    def call(self, name: Box, *arguments: Term, between: Box = boxes.COMMA) -> Piece:
        return called(name, joined(map(self.box, arguments), between))

    def prefix(self, name: Box, argument: Term) -> Piece:
        """An operator, without brackets where its reach is plain: log x, log Γ(x), log(2x)."""
        inner = self.piece(argument)
        closed = called(name, inner.box).box
        bare = inner.level >= Level.FRACTION and boxes.kind_at(inner.box, 0) != "operator"
        first = boxes.edge(inner.box, 0)
        if not bare or (isinstance(first, Fence) and first.pair not in boxes.BARS):
            return Piece(closed, Level.OPERATOR, closed)
        return Piece(row(name, boxes.GAP, inner.box), Level.OPERATOR, closed)

    def number(self, value: Fraction) -> Piece:
        if value < 0:
            return Piece(row(boxes.NEGATIVE, self.number(-value).box), Level.NEGATIVE)
        if value.denominator == 1 or (self.style.decimals and _terminates(value)):
            return Piece(boxes.digits(_decimal(value)))
        top, bottom = (boxes.digits(_decimal(Fraction(n))) for n in value.as_integer_ratio())
        if self.is_linear:
            return Piece(row(top, boxes.SLASH, bottom), Level.SLASH)
        return Piece(Stack(top, bottom), Level.FRACTION)

    def symbol(self, symbol: Sym, indices: Sequence[Term] = ()) -> Piece:
        """The symbol, or its entry at the indices, with the member's label before them."""
        notation = self.style.notation
        name, mark = notation.letter(symbol), notation.mark(symbol)
        stem, _, own = name.partition("_")
        if not stem or not own:
            stem, own = name, ""
        glyph = letter(stem, r"\mathrm") if symbol.role else letter(stem)
        if not indices and _is_bold(symbol):
            glyph = bold(glyph)
        starred_role = mark == "star" and symbol.role.endswith("*")
        base: Box = scripted(glyph, sup=boxes.STAR) if starred_role else glyph
        base = Tint(base, symbol.role) if symbol.role else base
        if mark in _ACCENTS:
            base = Accent(base, *_ACCENTS[mark])

        labels = [*own.split("_")] if own else []
        labels += [notation.label(symbol.member)] if symbol.member else []
        entries = [Num(symbol.component), *indices] if symbol.component else list(indices)
        if self.is_text and symbol.component and indices and not self.several_members:
            labels.append(str(entries.pop(0)))  # θ₁[i], for an entry of the first block
        if self.is_text and len(labels) > 1:
            labels = ["_".join(labels)]
        below: list[Box] = [letter(label, r"\mathrm") for label in labels]
        apart = entries and self._needs_square_index(symbol, entries, bool(labels))
        if entries and not apart:
            below.append(self.indices(entries))
        base = scripted(base, sub=joined(below, boxes.TIGHT_COMMA) if below else None)
        if apart:
            base = row(base, Fence(joined(map(self.box, entries)), "[]"))
        if mark == "d":
            return Piece(row(DIFFERENTIAL, base))
        if mark in ("prime", "star") and not starred_role:
            return Piece(scripted(base, sup=boxes.PRIME if mark == "prime" else boxes.STAR))
        return Piece(base)

    def _needs_square_index(self, symbol: Sym, entries: Sequence[Term], labelled: bool) -> bool:
        if self.is_text and (labelled or len(entries) > 1 or isinstance(entries[0], Op)):
            return True
        like_member = not labelled and len(entries) == 1 and isinstance(entries[0], Num)
        return like_member and self.several_members and bool(symbol.role or symbol.shape)

    def indices(self, indices: Sequence[Term]) -> Box:
        """ij where each is one letter, else with commas."""
        laid = [self.script(index) for index in indices]
        tight = all(isinstance(box, Glyph) and box.kind == "letter" for box in laid)
        return joined(laid, boxes.NOTHING if tight else boxes.TIGHT_COMMA)


def called(name: Box, arguments: Box, pair: str = "()") -> Piece:
    # TeX leaves a gap before \left, as if the bracket were a factor.
    closer = [_BACKSPACE] if boxes.is_tall(arguments) else []
    return Piece(row(name, *closer, Fence(arguments, pair)))


def by_name(layout: Layout, term: Op) -> Piece:
    """Any head, as a call."""
    name = operator(term.head)
    return layout.call(name, *term.args) if term.args else Piece(name)


def unguarded(term: Term) -> Term:
    while isinstance(term, Op) and term.head == "guarded":
        term = term.args[0]
    return term


def _is_zero_tensor(term: Term) -> bool:
    match term:
        case Op("mul", (Num(0), Op("ones" | "outer") as ones)):
            return all(is_op(side, "ones") for side in parts(ones, "outer"))
    return False


def _is_bold(symbol: Sym) -> bool:
    """Vectors are, and so are a vector's blocks, which have no capital to show a matrix by."""
    if any(isinstance(size, Sym) and size.role == UNNAMED for size in symbol.shape):
        return False
    return len(symbol.shape) == 1 or bool(symbol.shape and symbol.component)


def _terminates(value: Fraction) -> bool:
    return pow(10, _MAX_PLACES, value.denominator) == 0


def _decimal(value: Fraction) -> str:
    # Decimal, unlike int, has no limit on the digits that it writes.
    whole, rest = divmod(value.numerator * 10**_MAX_PLACES // value.denominator, 10**_MAX_PLACES)
    return f"{Decimal(whole)}.{rest:0{_MAX_PLACES}}".rstrip("0").rstrip(".")
