"""Enclosing a `root`: Newton's method finds it, and Krawczyk's test proves that it is there."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeAlias

from flint import arb, arb_mat, ctx, fmpq

from symbolic.budget import spend
from symbolic.errors import Unsupported
from symbolic.kernel.calculus import differential
from symbolic.numeric.enclosure import Scope
from symbolic.numeric.sampling import Sampler
from symbolic.numeric.scalars import Scalar, Undefined, Unknown, settled
from symbolic.numeric.tensors import Value, entries, entrywise, length, misfit
from symbolic.terms import Op, Sym, by_order, unknowns
from symbolic.trees import variables

Vector: TypeAlias = list[Scalar]

MAX_UNKNOWNS = 120
MAX_STEPS = 400
_MAX_OCTAVES = 1 << 14


def enclose_root(scope: Scope, root: Op) -> Value:
    try:
        system = _System(scope, root)
        return system.at(system.enclosure(system.solution())).value(system.unknown)
    except (ZeroDivisionError, Undefined) as trouble:
        scope.value(root.args[2])
        raise Unknown("Newton's method broke down") from trouble
    except Unsupported:
        raise Unknown("the map has no derivative", lasting=True) from None


class _System:
    """map(x) = value, in coordinates. A symmetric matrix has one for each pair of entries."""

    def __init__(self, scope: Scope, root: Op) -> None:
        self.scope, self.root = scope, root
        self.map, self.unknown, value, *self.conditions = root.args
        self.symbols = sorted(unknowns(self.unknown), key=by_order)
        self.target = list(entries(scope.value(value)))
        self.size = 0
        self.layout = {symbol: self._numbered(symbol) for symbol in self.symbols}
        numbering = scope.within(self.layout).value(self.unknown)
        self.places = [int(place.p) for place in entries(numbering)]
        if len(self.places) != len(self.target):
            raise misfit()
        self.directions = {symbol: symbol.but(role="direction") for symbol in self.symbols}
        self.slope = differential(self.map, self.directions)

    def _numbered(self, symbol: Sym) -> Value:
        sides = [length(self.scope.scalar(side)) for side in symbol.shape]
        numbers: dict[tuple[int, ...], int] = {}

        def number(*position: int) -> Value:
            if len(position) < len(sides):
                return [number(*position, i) for i in range(sides[len(position)])]
            key = tuple(sorted(position)) if symbol.symmetric else position
            if self.size + len(numbers) > MAX_UNKNOWNS:
                raise Unknown("there are too many unknowns", lasting=True)
            return numbers.setdefault(key, self.size + len(numbers))

        layout = number()
        self.size += len(numbers)
        return layout

    def at(self, x: Vector) -> Scope:
        return self.scope.within(
            {s: entrywise(x.__getitem__, self.layout[s]) for s in self.symbols}
        )

    def _coordinates(self, flat: Vector) -> Vector:
        by_place = dict(zip(self.places, flat, strict=True))
        return [by_place[place] for place in range(self.size)]

    def residual(self, x: Vector) -> Vector:
        scope = self.at(x)
        if not all(map(scope.truth, self.conditions)):
            raise Unknown("a point is outside the domain")
        image = list(entries(scope.value(self.map)))
        if len(image) != len(self.target):
            raise misfit()
        return self._coordinates([a - b for a, b in zip(image, self.target, strict=True)])

    def jacobian(self, x: Vector) -> arb_mat:
        scope, columns = self.at(x), []
        for column in range(self.size):
            unit = [fmpq(int(place == column)) for place in range(self.size)]
            moved = {
                d: entrywise(unit.__getitem__, self.layout[s]) for s, d in self.directions.items()
            }
            columns.append(self._coordinates(list(entries(scope.within(moved).value(self.slope)))))
        return arb_mat(columns).transpose()

    def _starts(self) -> Iterator[Vector]:
        outer = variables(self.root) & Op("list", (self.unknown, *self.conditions)).free
        fixed = {symbol: self.scope.value(symbol) for symbol in outer - set(self.symbols)}
        for values in islice(
            Sampler(tuple(self.conditions), self.symbols, fixed=fixed).stream(), 6
        ):
            yield self._coordinates(list(entries(Scope(values).value(self.unknown))))

    def _inside(self, x: Vector) -> Vector | None:
        try:
            return self.residual(x)
        except (Undefined, Unknown):
            return None

    def solution(self) -> Vector:
        x = next(filter(self._inside, self._starts()), None)
        if x is None:
            raise Unknown("no point to start from", lasting=True)
        for _ in range(MAX_STEPS):
            spend()
            residual = self.residual(x)
            step = self.jacobian(x).mid().solve(_column(residual)).entries()
            tolerance = arb(2) ** (8 - ctx.prec)
            if not any(abs(d) > tolerance * abs(a) for a, d in zip(x, step, strict=True)):
                return x
            x = self._advanced(x, [-d.mid() for d in step], residual)
        raise Unknown("Newton's method did not converge", lasting=True)

    def _advanced(self, x: Vector, step: Vector, residual: Vector) -> Vector:
        """Go about as far as the convex function falls: its slope along the step only rises."""

        def moved(octaves: int) -> Vector:
            return [(a + d * arb(2) ** octaves).mid() for a, d in zip(x, step, strict=True)]

        def slope(residual: Vector) -> arb:
            return sum((residual[place] * step[place] for place in self.places), arb(0))

        def falling(octaves: int, share: fmpq) -> bool:
            there = self._inside(moved(octaves))
            return there is not None and not slope(there) > share * first

        first = abs(slope(residual)).mid()
        if not falling(0, fmpq(1, 8)):
            return moved(-1 - _last(lambda n: not falling(-n, fmpq(1, 8))))
        if first > 0 and slope(self.residual(moved(0))) < -first / 4:
            return moved(_last(lambda n: falling(n, fmpq(0))))
        return moved(0)

    def enclosure(self, x: Vector) -> Vector:
        """If K(X) = x − Yf(x) + (1 − YJ(X))(X − x) lies inside X, then K(X) holds a root."""
        residual = self.residual(x)
        if all(r == 0 for r in residual):
            return x
        inverse = self.jacobian(x).mid().inv().mid()
        step = inverse * _column(residual)
        identity = arb_mat([[int(i == j) for j in range(self.size)] for i in range(self.size)])
        reach = step.entries()
        for _ in range(4):
            box = [
                a + arb(0, (4 * abs(r) + (abs(a) + abs(r)) * arb(2) ** -ctx.prec + _TINY).upper())
                for a, r in zip(x, reach, strict=True)
            ]
            self.residual(box)
            offsets = _column([ball - a for ball, a in zip(box, x, strict=True)])
            reach = ((identity - inverse * self.jacobian(box)) * offsets - step).entries()
            image = [a + r for a, r in zip(x, reach, strict=True)]
            if all(map(arb.contains_interior, box, image)):
                return list(map(settled, image))
        raise Unknown("the root could not be certified")


_TINY = arb(2) ** -(1 << 20)


def _column(vector: Vector) -> arb_mat:
    return arb_mat([[entry] for entry in vector])


def _last(holds: Callable[[int], bool]) -> int:
    """The last n at which a property holds, given that it holds at 0 and fails from some n on."""
    low, high = 0, 1
    while holds(high):
        if high > _MAX_OCTAVES:
            raise Unknown("the map never takes the value", lasting=True)
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low
