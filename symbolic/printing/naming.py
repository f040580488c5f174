"""Names for parts of a formula that would otherwise not fit, or fill a page."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from symbolic.functions import FUNCTIONS
from symbolic.printing.boxes import Box, Grid
from symbolic.printing.layout import Layout
from symbolic.shapes import shape
from symbolic.terms import BINDERS, Op, Sym, Term, is_op, op, parts
from symbolic.trees import calls, fresh_index, has_head, replaced, rewrite, subterms, without_guards

_FOR_ENTRIES, _FOR_MATRICES, _FOR_ROOTS, _FOR_OTHERS = "acmb", "MCG", "ruv", "uvw"
_QUANTITIES = frozenset({"add", "sum", *FUNCTIONS}) - {"log", "exp"}
_SHORT_ENTRY = 2.0  # ems
_LONG, _LEAST_SAVING = 1.5, 0.25  # lines
_MOST_NAMES, _LEAST_SIZE = 2, 6
_NAME = 1.0  # ems or columns


class Namer:
    """Takes parts out of the sides of a chain. `names` are in the order of their definition."""

    def __init__(
        self, sides: Sequence[Term], layout: Layout, width: Callable[[Box], float], room: float
    ) -> None:
        self.sides, self.names = list(map(without_guards, sides)), dict[Term, Sym]()
        self._layout, self._width, self._room = layout, width, room
        self._bound = {binder.args[1] for side in self.sides for binder in calls(side, *BINDERS)}

    def name_repeats(self) -> None:
        """A long formula says once what it would say again and again.

        Not so with several members: apart from its formula, θ₁,₂ may be an entry of θ₁.
        """
        for _ in range(0 if self._layout.several_members else _MOST_NAMES):
            if not (part := next(filter(None, map(self._repeated, self.sides)), None)):
                return
            for_scalars = _FOR_ROOTS if is_op(part, "sqrt") else _FOR_OTHERS
            stem = self._free(_FOR_MATRICES if shape(part)[1:] else for_scalars)
            self.names[part] = Sym(stem, shape(part))
            self.sides = [replaced(side, self.names) for side in self.sides]

    def _repeated(self, side: Term) -> Term | None:
        """The part whose naming saves most, if that is enough."""
        if self._size(side) < self._room * (1 if shape(side)[1:] else _LONG):
            return None
        counts = Counter(self._quantities(side))
        savings = {
            part: (count - 1) * self._size(part) - (count + 3) * _NAME
            for part, count in counts.items()
            if count > 2 and part.size >= _LEAST_SIZE and self._bound.isdisjoint(part.free)
        }
        best = max(savings, key=savings.__getitem__, default=None)
        return best if best and savings[best] > _LEAST_SAVING * self._room else None

    def _quantities(self, term: Term) -> Iterator[Term]:
        """Each time that it is printed. Heads of other layers may bind a variable, or hide it."""
        if isinstance(term, Op) and term.head not in (*self._layout.style.spellings, "root"):
            for argument in term.args:
                if isinstance(argument, Op) and argument.head in _QUANTITIES and argument.free:
                    yield argument
                yield from self._quantities(argument)

    def name_entries(self, room: float) -> None:
        """The entries of a matrix that is wider than the room become a₁₁, a₁₂ and so on."""

        def named(entry: Term, name: str) -> Term:
            if entry.free & self._bound or self._size(entry) <= _SHORT_ENTRY:
                return entry
            return self.names.setdefault(entry, Sym(name))

        def narrowed(term: Term) -> Term:
            if not isinstance(term, Op) or term.head != "list":
                return term
            box = self._layout.box(term)
            if not isinstance(box, Grid) or len(box.rows) < 2 or self._width(box) <= room:
                return term
            stem = self._free(_FOR_ENTRIES)
            digits = len(str(max(len(box.rows), len(box.rows[0]))))
            rows = (
                [named(x, f"{stem}_{i}{j:0{digits}}") for j, x in enumerate(parts(row, "list"), 1)]
                for i, row in enumerate(term.args, 1)
            )
            return op("list", *(op("list", *entries) for entries in rows))

        if any(has_head(side, "list") for side in self.sides):
            self.sides = [rewrite(side, narrowed) for side in self.sides]

    def _size(self, term: Term) -> float:
        return self._width(self._layout.box(term))

    def _free(self, letters: Iterable[str]) -> str:
        whole = op("list", *self.sides, *self.names, *self.names.values())
        symbols = (part for part in subterms(whole) if isinstance(part, Sym))
        stems = (Sym(self._layout.style.notation.letter(s).partition("_")[0]) for s in symbols)
        unused = [letter for letter in letters if not self._layout.is_taken(letter)]
        return fresh_index(*stems, letters=unused).name
