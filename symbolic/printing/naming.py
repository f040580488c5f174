"""Names for parts of a formula that would otherwise not fit, or fill a page."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from symbolic.functions import FUNCTIONS
from symbolic.notation import anonymous, members
from symbolic.printing.boxes import Box, Grid
from symbolic.printing.layout import Layout
from symbolic.shapes import shape
from symbolic.terms import BINDERS, Op, Sym, Term, is_op, op, parts
from symbolic.trees import calls, fresh_index, has_head, replaced, rewrite, subterms, without_guards

# After M has been defined, M₁ would be its entry. So names with a subscript have other letters.
_LETTERS = {"matrix": ("MAG", "CDN"), "root": ("ruv", "swz"), "other": ("uvr", "wzs")}
_FOR_ENTRIES = "acmb"
_QUANTITIES = frozenset({"add", "sum", *FUNCTIONS}) - {"log", "exp"}
_SHORT_ENTRY = 2.0  # ems
_LONG, _LEAST_SAVING = 1.5, 0.25  # lines
_MOST_LETTERS = 2
_NAME = Sym("u", member=1)


class Namer:
    """Takes parts out of the sides of a chain. `names` are in the order of their definition."""

    def __init__(
        self, sides: Sequence[Term], layout: Layout, width: Callable[[Box], float], room: float
    ) -> None:
        self.sides, self.names = list(map(without_guards, sides)), dict[Term, Sym]()
        self._layout, self._width, self._room = layout, width, room
        self._bound = {binder.args[1] for side in self.sides for binder in calls(side, *BINDERS)}

    def name_repeats(self) -> None:
        """A long formula says once what it would say again and again: M, or C₁ and C₂."""
        for _ in range(_MOST_LETTERS):
            if not (repeated := next(filter(None, map(self._repeated, self.sides)), None)):
                return
            first = repeated[0]
            kind = "matrix" if shape(first)[1:] else "root" if is_op(first, "sqrt") else "other"
            stem = self._free(_LETTERS[kind][_member(first) > 0])
            names = {part: Sym(stem, shape(part), member=_member(part)) for part in repeated}
            self.names |= names
            self.sides = [replaced(side, names) for side in self.sides]

    def _repeated(self, side: Term) -> list[Term]:
        """Each member's version of the part whose naming saves most, if that is enough."""
        if self._size(side) < self._room * (1 if shape(side)[1:] else _LONG):
            return []
        counts = Counter(x for x in self._quantities(side) if self._bound.isdisjoint(x.free))
        versions: dict[object, list[Term]] = {}
        for part in counts:
            versions.setdefault((anonymous(part),) if _member(part) else part, []).append(part)
        name = self._size(_NAME)

        def saving(alike: list[Term]) -> float:
            if max(map(counts.__getitem__, alike)) < 3:
                return 0
            return sum((counts[p] - 1) * self._size(p) - (counts[p] + 3) * name for p in alike)

        best = max(versions.values(), key=saving, default=[])
        is_worth = best and saving(best) > _LEAST_SAVING * self._room
        return sorted(best, key=_member) if is_worth else []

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


def _member(term: Term) -> int:
    """The one member that the term speaks of, or 0."""
    return members(term)[0] if len(members(term)) == 1 else 0
