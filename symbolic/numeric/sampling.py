"""Exact points of a domain: draw friendly numbers, then mend the conditions that fail."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from itertools import count
from math import prod
from random import Random
from typing import TypeAlias

from flint import fmpq

from symbolic.budget import spend
from symbolic.conditions import COMPARISONS, Domain, conjuncts
from symbolic.numeric.enclosure import Scope
from symbolic.numeric.lines import around, zeros
from symbolic.numeric.scalars import (
    Scalar,
    Undefined,
    Unknown,
    fraction,
    infinite_sign,
    precision,
    rational,
)
from symbolic.numeric.tensors import Value, entries, entrywise, length
from symbolic.terms import BINDERS, Num, Op, Sym, Term, by_order, is_op, op
from symbolic.trees import calls, has_head, sizes_of, substitute, subterms, variables

Values: TypeAlias = dict[Sym, Value]
Line: TypeAlias = Callable[[Fraction], Values]

BITS = 192


def _numbers(text: str) -> tuple[Fraction, ...]:
    return tuple(map(Fraction, text.split()))


FRIENDLY = _numbers("1 2 1/2 3 -1 1/3 -2 1/4 3/2 -1/2 2/3 4 -3 3/4 5 1/5 -1/3 -3/2 -1/4 -2/3 0")
WIDE = _numbers("7 -5 10 -10 1/10 -1/10 9/10 22/7 -17/3 37 -41 1/100 99/100 100 -100 1000 -1000")
SIZES = (2, 3, 1, 4, 5)
MAX_DRAWN = 250_000
"""The entries of one symbol."""

_COUNTS_FROM = {"identity": 0, "ones": 0, "delta": 0, "index": 1} | dict.fromkeys(
    BINDERS - {"integral"}, 2
)


def counters(*terms: Term) -> set[Sym]:
    """The symbols that stand for a size, a loop's limit or an index, which are whole and ≥ 1."""
    found = sizes_of(symbol for term in terms for symbol in term.free)
    for call in (call for term in terms for call in calls(term, *_COUNTS_FROM)):
        found.update(*(count.free for count in call.args[_COUNTS_FROM[call.head] :]))
    return found


def as_constant(value: Value) -> Term:
    if isinstance(value, list):
        return Op("list", tuple(map(as_constant, value)))
    return value if isinstance(value, Term) else Num(fraction(value))


class Sampler:
    """Draws points of one domain. `fixed` symbols keep their given values."""

    def __init__(
        self,
        domain: Domain,
        symbols: Iterable[Sym] = (),
        whole: Iterable[Sym] = (),
        fixed: Values | None = None,
    ) -> None:
        self.conditions, self.fixed = tuple(conjuncts(domain)), fixed or {}
        wanted = set(symbols).union(*map(variables, self.conditions))
        wanted = (wanted | sizes_of(wanted)) - self.fixed.keys()
        self.whole = wanted & (counters(*wanted, *self.conditions) | set(whole))
        self.symbols = sorted(wanted, key=lambda s: (s not in self.whole, s.order))
        self._about = defaultdict[Sym, list[Term]](list)
        for condition in self.conditions:
            for symbol in condition.free:
                self._about[symbol].append(condition)

    def stream(self, patience: int = 24) -> Iterator[Values]:
        """Distinct points, until `patience` tries in a row have given nothing new."""
        seen, failures = set(), 0
        for turn in count():
            values = self.draw(turn)
            if values is not None and (key := repr(values)) not in seen:
                seen.add(key)
                failures = 0
                yield values
            elif (failures := failures + 1) >= patience or not self.symbols:
                return

    def draw(self, number: int, also: Domain = (), repairs: int = 8) -> Values | None:
        """The point of that number, if it can be made to meet the domain and `also`."""
        turn = _Turn(number)
        with precision(BITS):
            try:
                values = self._guess(turn)
            except (Undefined, Unknown):
                return None
            conditions = (*self.conditions, *also)
            for attempt in count():
                scope = Scope(values)
                failing = [c for c in conditions if not scope.truth(c)]
                if not failing:
                    return values
                mended = attempt < repairs and self._mend(values, failing[0], conditions, turn)
                if not mended:
                    break
                values = mended
        return None

    def _guess(self, turn: _Turn) -> Values:
        values, used = dict(self.fixed), set[tuple[int, int]]()
        for symbol in self.symbols:
            spend()
            if symbol in self.whole:
                values[symbol] = self._size(symbol, values, turn)
                continue
            scope = Scope(values)
            sides = tuple(length(scope.scalar(side), len(symbol.shape)) for side in symbol.shape)
            if prod(sides) > MAX_DRAWN:
                raise Unknown("a symbol has too many entries", lasting=True)
            # Without its name, a symbol shares its pool with all that have the same bounds.
            nameless = Sym("", symbol.shape, symbol.symmetric)
            own = tuple(
                substitute(c, {symbol: nameless})
                for c in self._about[symbol]
                if _is_entrywise(c, symbol)
            )
            sizes = tuple((s, values[s]) for s in self.symbols if s in self.whole) if own else ()
            pool = _pool(
                nameless, own, sides, sizes, wide=turn.number >= 6 and turn.number % 2 == 0
            )
            pick = partial(next, _picks(pool, used, turn))
            definite = any(is_op(c, "posdef") for c in self._about[symbol])
            if len(sides) == 2 and sides[0] == sides[1] and (symbol.symmetric or definite):
                values[symbol] = _symmetric(sides[0], pick, definite)
            else:
                values[symbol] = _filled(sides, pick)
        return values

    def _size(self, symbol: Sym, values: Values, turn: _Turn) -> fmpq:
        own = [c for c in self._about[symbol] if c.free <= {symbol, *values}]
        start = (
            turn.number // 2 if not values or turn.is_early else turn.random.randrange(len(SIZES))
        )
        small = [SIZES[(start + k) % len(SIZES)] for k in range(len(SIZES))]
        large = [int(x) + step for x in _landmarks(tuple(own)) for step in (0, 1) if x >= 1]
        for size in map(fmpq, (*small, *large)):
            if all(map(Scope(values | {symbol: size}).truth, own)):
                return size
        return fmpq(small[0])

    def _mend(
        self, values: Values, failing: Term, conditions: Domain, turn: _Turn
    ) -> Values | None:
        """Move along a line to where the condition holds, and the fewest others fail."""
        movable = sorted(variables(failing) - self.whole - self.fixed.keys(), key=by_order)
        lines = list(_lines(values, movable, turn.random))
        best, fewest = None, len(conditions)
        for line, moved in lines:
            affected = [c for c in conditions if c is not failing and not c.free.isdisjoint(moved)]
            for step in _steps(line, (failing, *affected), turn):
                spend()
                scope = Scope(candidate := line(step))
                if scope.truth(failing):
                    broken = sum(not scope.truth(condition) for condition in affected)
                    if not broken:
                        return candidate
                    if broken < fewest or (broken == fewest and turn.random.random() < 0.2):
                        best, fewest = candidate, broken
        if best is not None:
            return best
        # No single move is enough, as for a small disc far away: come as near as one line allows.
        nearest = (line(step) for line, _ in lines for step in _vertices(line, failing))
        return next((near for near in nearest if near != values), None)


@dataclass
class _Turn:
    """Which point is being drawn. Seeding is slow, and the first points seldom need it."""

    number: int

    @cached_property
    def random(self) -> Random:
        return Random(self.number)

    @property
    def is_early(self) -> bool:
        return self.number < 2


def _is_entrywise(condition: Term, symbol: Sym) -> bool:
    """Whether the condition bounds each of the symbol's entries, and nothing else."""
    if not condition.free <= symbol.free:
        return False
    return not symbol.shape or not has_head(condition, "posdef", "sum", "dot", "det", "trace")


@lru_cache(maxsize=1 << 10)
def _pool(
    symbol: Sym,
    own: Domain,
    sides: tuple[int, ...],
    sizes: tuple[tuple[Sym, fmpq], ...],
    wide: bool,
) -> tuple[Fraction, ...]:
    """Numbers that meet the symbol's own conditions when all its entries take them."""

    def line(number: Fraction) -> Values:
        return {**dict(sizes), symbol: _filled(sides, partial(rational, number))}

    def admitted(numbers: Iterable[Fraction]) -> tuple[Fraction, ...]:
        return tuple(x for x in dict.fromkeys(numbers) if all(map(Scope(line(x)).truth, own)))

    pool = (*WIDE, *FRIENDLY[::3]) if wide else FRIENDLY
    pool = admitted(pool) if own else pool
    if len(pool) < 4:
        pool = admitted((*pool, *around(_breaks(line, own))))
    return pool or FRIENDLY


def _picks(pool: Sequence[Fraction], used: set[tuple[int, int]], turn: _Turn) -> Iterator[fmpq]:
    """Numbers that no other symbol or entry has, while there are any."""
    fresh = [number for number in pool if number.as_integer_ratio() not in used]
    while fresh:
        last = len(fresh) - 1
        number = fresh.pop(
            min(turn.number, last) if turn.is_early else turn.random.randint(0, last)
        )
        used.add(number.as_integer_ratio())
        yield rational(number)
    numbers = list(map(rational, pool))
    while True:
        yield turn.random.choice(numbers)


def _filled(sides: tuple[int, ...], pick: Callable[[], fmpq]) -> Value:
    return [_filled(sides[1:], pick) for _ in range(sides[0])] if sides else pick()


def _symmetric(size: int, pick: Callable[[], fmpq], definite: bool) -> Value:
    lower = [[pick() for _ in range(i + 1)] for i in range(size)]
    rows = [[lower[max(i, j)][min(i, j)] for j in range(size)] for i in range(size)]
    if definite:
        for i, row in enumerate(rows):
            row[i] = fmpq(sum(map(abs, row), fmpq(0)).floor() + 1)
    return rows


def _lines(values: Values, movable: list[Sym], random: Random) -> Iterator[tuple[Line, set[Sym]]]:
    """Ways to move: one number alone, a whole symbol scaled or shifted, or all scaled at once."""

    def scaled(symbols: list[Sym], step: Fraction) -> Values:
        return values | {s: entrywise(lambda x: x * rational(step), values[s]) for s in symbols}

    def shifted(symbol: Sym, step: Fraction) -> Values:
        value = values[symbol]
        if len(symbol.shape) == 1:
            return values | {symbol: [x + rational(step) for x in value]}
        moved = [
            [x + rational(step) * (i == j) for j, x in enumerate(r)] for i, r in enumerate(value)
        ]
        return values | {symbol: moved}

    def placed(symbol: Sym, position: int, step: Fraction) -> Values:
        value = values[symbol]
        if not symbol.shape:
            return values | {symbol: rational(step)}
        return values | {symbol: [*value[:position], rational(step), *value[position + 1 :]]}

    for symbol in random.sample(movable, min(len(movable), 4)):
        if not symbol.shape:
            yield partial(placed, symbol, 0), {symbol}
        elif len(symbol.shape) <= 2:
            yield partial(scaled, [symbol]), {symbol}
            if len(symbol.shape) == 1:
                size = len(values[symbol])
                for position in random.sample(range(size), min(size, 3)):
                    yield partial(placed, symbol, position), {symbol}
            yield partial(shifted, symbol), {symbol}
    if len(movable) > 1:
        yield partial(scaled, movable), set(movable)


def _steps(line: Line, conditions: Domain, turn: _Turn) -> Iterator[Fraction]:
    """Places on the line that are worth a try, for the sake of the first condition."""
    equation = has_head(conditions[0], "eq")
    if not equation:
        start = turn.random.randrange(4)
        yield from FRIENDLY[start : start + 8]
    breaks = _breaks(line, conditions[:1])
    if equation:
        yield from turn.random.sample(breaks, len(breaks))
    if is_op(conditions[0], "eq"):
        return
    if breaks:
        places = list(around([*breaks, *_breaks(line, conditions[1:])]))
        yield from places if turn.is_early else turn.random.sample(places, len(places))
    else:
        yield from (*WIDE, Fraction(10**9), Fraction(-(10**9)))


def _vertices(line: Line, condition: Term) -> list[Fraction]:
    """A simple place at which a comparison is tight or nearly so."""
    return [step for step in _breaks(line, (condition,)) if step.denominator < 10**6][:1]


def _breaks(line: Line, conditions: Domain) -> list[Fraction]:
    """Where on the line the comparisons in the conditions change."""
    found = []
    for gap in (gap for condition in conditions for gap in _gaps(condition)):
        landmarks = _landmarks((gap,))
        sample = Scope(line(Fraction(1))).outcome(gap)
        places = len(list(entries(sample))) if isinstance(sample, list) else 1
        for place in range(min(places, 6)):
            found += zeros(partial(_entry, gap, line, place), landmarks)
    return found


def _entry(term: Term, line: Line, place: int, step: Fraction) -> Scalar | None:
    outcome = Scope(line(step)).outcome(term)
    return None if isinstance(outcome, Exception) else [*entries(outcome), *[None] * place][place]


def _gaps(condition: Term) -> list[Term]:
    """The differences of the sides of the comparisons in the condition."""
    match condition:
        case Op(head, (left, right)) if head in COMPARISONS:
            return [] if infinite_sign(left) or infinite_sign(right) else [left - right]
        case Op("and" | "or", conditions):
            return [gap for part in conditions for gap in _gaps(part)]
        case Op("forall", (body, *loop)):
            return [op("each", gap, *loop) for gap in _gaps(body)]
        case Op("integer", (argument,)):
            return [argument - k for k in (1, 2, 3, 0, -1, -2)]
    return []


@lru_cache(maxsize=1 << 10)
def _landmarks(terms: tuple[Term, ...]) -> tuple[Fraction, ...]:
    """The sizes of the rational constants that occur."""
    scope = Scope({})
    values = (scope.outcome(part) for part in subterms(Op("list", terms)) if not part.free)
    found = {abs(fraction(x)) for x in values if isinstance(x, fmpq)}
    return tuple(sorted(found, reverse=True)[:6])
