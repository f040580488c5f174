"""Values on the boundary of the domain, as limits along a line from inside it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

from flint import fmpq

from families import roles
from proofs.claims.conditions import whole_numbers
from proofs.claims.question import Closed
from symbolic.conditions import Domain, positive
from symbolic.errors import InputError, Unsupported
from symbolic.inversion.limits import limit
from symbolic.kernel import context
from symbolic.kernel.entries import items
from symbolic.kernel.explicit import explicit, folded
from symbolic.numeric import value as numeric
from symbolic.numeric.enclosure import Undefined, enclose, truth
from symbolic.numeric.sampling import Sampler, as_constant, counters
from symbolic.numeric.scalars import fraction
from symbolic.terms import ZERO, Num, Op, Sym, Term, op
from symbolic.trees import substitute, variables, without_guards

_DISTANCE = Sym("epsilon", role="distance")
_NEAR, _BITS = Num(Fraction(1, 2**400)), 1024
_ROUNDING_ERROR = 1e-12
_MOST_NUMBERS = 100
_NO_LIMIT = "the point is on the boundary of the domain, and the value has no limit there"


@dataclass(frozen=True)
class Approach:
    """The expression along two lines that end at the point. A limit must be the same on both."""

    paths: tuple[Term, ...]
    numbers: dict[Sym, Term]
    domain: Domain
    conditions: tuple[tuple[Term, Term], ...] = ()
    """What the expression needs, as it is written and along the first line."""

    def broken(self) -> Term | None:
        """A condition that fails even a little way inside the domain."""
        near = {**self.numbers, _DISTANCE: _NEAR}
        failing = (own for own, along in self.conditions if truth(along, near, _BITS) is False)
        return next(failing, None)

    @property
    def is_symbolic(self) -> bool:
        return bool(variables(self.paths[0]) - {_DISTANCE, *self.numbers})

    def exact(self) -> Term | None:
        with suppress(Unsupported):
            first, *others = (self._limit(explicit(self._put(path))) for path in self.paths)
            if all(context(self.domain).equal(first, other) for other in others):
                return first
        return None

    def _put(self, term: Term) -> Term:
        return folded(substitute(without_guards(term), self.numbers))

    def _limit(self, term: Term) -> Term:
        if isinstance(term, Op) and term.head == "list":
            return op("list", *map(self._limit, term.args))
        near = context((*self.domain, positive(_DISTANCE), op("lt", _DISTANCE, 1)))
        if (found := limit(near.simplify(term), _DISTANCE, ZERO, 1, near)) is None:
            raise Unsupported("the limit is not known")
        return found

    def estimate(self, digits: int) -> numeric.Estimate:
        try:
            first, *others = (numeric.limit(p, _DISTANCE, self.numbers, digits) for p in self.paths)
        except Undefined:
            raise InputError(_NO_LIMIT) from None
        if any(other.floats() != first.floats() for other in others):
            raise InputError(_NO_LIMIT)
        return first


def approach(closed: Closed, edges: list[Term], conditions: Domain) -> Approach:
    """The symbols of the conditions that are met only just move; the rest stay."""
    values = closed.values
    whole = counters(*closed.domain, *values) | whole_numbers(closed.domain)
    moving = [s for s in values if s not in whole and any(s in edge.free for edge in edges)]
    if not all(edge.free & set(moving) for edge in edges):
        raise Unsupported("the point is on the boundary")
    still = {symbol: value for symbol, value in values.items() if symbol not in moving}
    inner = [_sized(symbol, still) for symbol in moving]
    bearing = [folded(substitute(c, still)) for c in closed.domain if c.free & set(moving)]
    is_vast = sum(values[symbol].size for symbol in moving) > _MOST_NUMBERS
    lines = 1 if is_vast or (len(moving) == 1 and not moving[0].shape) else 2
    starts = list(islice(Sampler(tuple(bearing), inner).stream(), lines))
    if not starts:
        raise Unsupported("no point inside the domain was found")
    numbers = {s: v for s, v in values.items() if not v.free}
    rest, moves = {s: v for s, v in still.items() if v.free}, []
    for count, start in enumerate(starts):
        ends = {s: s.but(name=f"{s.name} {count}") for s in moving}
        numbers |= {ends[s]: as_constant(start[own]) for s, own in zip(moving, inner, strict=True)}
        moves.append({s: s + _DISTANCE * (ends[s] - s) for s in moving})
    paths = tuple(substitute(substitute(closed.term, rest), line) for line in moves)
    along = tuple((c, substitute(substitute(c, rest), moves[0])) for c in conditions)
    domain = tuple(c for c in map(closed.put, closed.domain) if c.free)
    return Approach(paths, numbers, domain, along)


def _sized(symbol: Sym, values: dict[Sym, Term]) -> Sym:
    return symbol.but(shape=tuple(folded(substitute(size, values)) for size in symbol.shape))


def beside(term: Term, numbers: dict[Sym, Term], digits: int) -> numeric.Estimate:
    """An implicit θ(η) at which ∇F has a removable singularity, by the limit from both sides."""
    means = [symbol for symbol in numbers if symbol.role == roles.ETA.role]
    paths = (substitute(term, {s: s + side * _DISTANCE for s in means}) for side in (1, -1))
    try:
        return Approach(tuple(paths), numbers, ()).estimate(digits)
    except InputError:
        raise Unsupported("θ could not be found for this η") from None


def rescaled(closed: Closed) -> Closed:
    """Probabilities in floating point seldom sum to exactly one, though they are meant to."""
    values = dict(closed.values)
    for condition in closed.domain:
        own = [symbol for symbol in condition.free if symbol.shape and symbol in values]
        if isinstance(condition, Op) and condition.head == "eq" and len(own) == 1:
            ratio = enclose(closed.put(condition.args[1] / condition.args[0]))
            if isinstance(ratio, fmpq) and 0 < abs(fraction(ratio) - 1) < _ROUNDING_ERROR:
                values[own[0]] = op("list", *(fraction(ratio) * v for v in items(values[own[0]])))
    return replace(closed, values=values)
