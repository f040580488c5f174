"""Points of a domain, and points at which a claim certainly fails."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, product

from flint import fmpq

from symbolic.budget import Meter
from symbolic.conditions import Domain
from symbolic.numeric.aims import aims, isolated
from symbolic.numeric.enclosure import Outcome, Scope
from symbolic.numeric.exact import ExactScope
from symbolic.numeric.sampling import Sampler, Values, as_constant, counters
from symbolic.numeric.scalars import Undefined, Unknown, compare, precision
from symbolic.numeric.tensors import entries, entrywise, rank
from symbolic.shapes import shape
from symbolic.terms import ZERO, Op, Sym, Term, by_order, op
from symbolic.trees import has_head, substitute, variables

LOW_BITS, MIDDLE_BITS, HIGH_BITS = 64, 256, 1600
_FIRST = 4
_MAX_AIMS = 40
_CONSTANT_BITS = 10_000
_MAX_DOUBTS = 4
_MAX_STEPS = 400_000  # in loops; no further evaluation is begun after so many
_MAX_NUMBERS = 400
"""A point of n numbers earns about this many tries, divided by n."""


@dataclass(frozen=True)
class Counterexample:
    """A point of the domain where the sides certainly differ, or one is `Undefined`."""

    point: dict[Sym, Term]
    left: Outcome
    right: Outcome


@dataclass(frozen=True)
class Agreement:
    """No counterexample was found. `points` counts those where both sides had values."""

    points: int


def points(domain: Domain, symbols: Iterable[Sym] = ()) -> Iterator[dict[Sym, Term]]:
    """Distinct points that certainly meet the conditions, the friendliest first."""
    return map(_as_terms, Sampler(domain, symbols).stream())


def witness(domain: Domain, symbols: Iterable[Sym] = ()) -> dict[Sym, Term] | None:
    return next(points(domain, symbols), None)


def counterexample(
    left: Term, right: Term, domain: Domain = (), tries: int = 24
) -> Counterexample | Agreement:
    """Look at `tries` ordinary points, and at the places where such points would miss a fault.

    Fewer than four tries make a quick look, at ordinary points and ordinary precision alone."""
    sampler = Sampler(domain, variables(left) | variables(right), counters(left, right))
    claim = op("list", left, right)
    slow = has_head(claim, "integral", "infinity")
    agreed, seen = 0, set()
    with Meter() as meter:
        for values, kind in _candidates(sampler, claim, min(tries, 6) if slow else tries):
            if (key := repr(values)) in seen:
                continue
            seen.add(key)
            ladder = [(kind, LOW_BITS)]
            if tries >= _FIRST:
                ladder.append((kind, HIGH_BITS if agreed < 2 and not slow else MIDDLE_BITS))
                if not claim.free and not slow and claim.size < 30:  # such as tanh(1000) = 1
                    ladder.append((kind, _CONSTANT_BITS))
                if kind is Scope and len(seen) - agreed <= _MAX_DOUBTS:
                    ladder.append((ExactScope, MIDDLE_BITS))
            differ, *sides = _climbed(left, right, values, ladder, meter)
            if differ:
                return Counterexample(_as_terms(values), *sides)
            agreed += differ is False
            if meter.steps > _MAX_STEPS:
                break
    return Agreement(agreed)


class Probe:
    """A few fixed points, for quickly discarding wrong candidates. It proves nothing."""

    def __init__(self, domain: Domain, symbols: Iterable[Sym], count: int = 3) -> None:
        sampler = Sampler(domain, symbols)
        # The very first points hold numbers such as 1, at which unlike terms often agree.
        drawn = list(islice(sampler.stream(), count + 2))[-count:]
        self._scopes = [Scope(values) for values in drawn]

    def values(self, term: Term) -> list[Outcome]:
        with precision(LOW_BITS):
            return [scope.outcome(term) for scope in self._scopes]

    def differ(self, left: Term, right: Term) -> bool:
        with precision(LOW_BITS):
            return any(_differ(s.outcome(left), s.outcome(right)) for s in self._scopes)


def _as_terms(values: Values) -> dict[Sym, Term]:
    return {symbol: as_constant(value) for symbol, value in values.items()}


def _climbed(
    left: Term, right: Term, values: Values, ladder: list[tuple[type[Scope], int]], meter: Meter
) -> tuple[bool | None, Outcome, Outcome]:
    """Compare the sides at one point ever more carefully, for as long as that may tell more."""
    differ = None
    for kind, bits in ladder:
        # Only a divisor that stays too near zero to tell, like log 4 − 2 log 2, needs the kernel.
        if differ is False and kind is not ladder[0][0]:
            break
        with precision(bits):
            scope = kind(values)
            sides = scope.outcome(left), scope.outcome(right)
            differ = _differ(*sides)
        is_exact = all(isinstance(number, fmpq) for number in entries(list(sides)))
        is_hopeless = any(isinstance(side, Unknown) and side.lasting for side in sides)
        if differ or is_exact or is_hopeless or meter.steps > _MAX_STEPS:
            break
    return differ, *sides


def _differ(left: Outcome, right: Outcome) -> bool | None:
    """True if certainly so; False if both have values and these overlap."""
    if isinstance(left, Undefined) or isinstance(right, Undefined):
        return True
    if isinstance(left, Unknown) or isinstance(right, Unknown):
        return None
    if rank(left) and rank(right) and rank(left) != rank(right):
        return None
    try:
        return any(entries(entrywise(lambda a, b: compare("ne", a, b), left, right)))
    except Unknown:
        return None


def _candidates(sampler: Sampler, claim: Term, tries: int) -> Iterator[tuple[Values, type[Scope]]]:
    stream = sampler.stream()
    if (first := next(stream, None)) is None:
        return
    yield first, Scope
    affordable = 1 + _MAX_NUMBERS // (1 + len(list(entries(list(first.values())))))
    tries = min(tries, _FIRST + affordable)
    yield from ((values, Scope) for values in islice(stream, min(tries, _FIRST) - 1))
    if tries < _FIRST:
        return
    wanted = dict.fromkeys(aims(claim, sampler.conditions))
    possible = [aim for aim in wanted if aim.free and aim.free <= first.keys()]
    missed = []
    for aim in possible[: min(_MAX_AIMS, affordable)]:
        found = (sampler.draw(turn, (aim,), repairs=3) for turn in (0, 3))
        if (values := next(filter(None, found), None)) is not None:
            yield values, Scope
        else:
            missed.append(aim)
    yield from ((values, Scope) for values in islice(stream, tries - _FIRST))
    if has_head(claim, "abs", "sqrt") and not has_head(claim, "integral", "infinity"):
        yield from ((values, Scope) for values in islice(_far(sampler, first), affordable))
    for aim in missed:
        yield from ((values, ExactScope) for values in _irrational(sampler, aim, first))


def _far(sampler: Sampler, near: Values) -> Iterator[Values]:
    """One number at a time made huge or tiny, past any kink that the aims could not place."""
    own = (s for s in sampler.symbols if not s.shape and s not in sampler.whole)
    for symbol, power, sign in product(islice(own, 4), (15, -15, 100, -100), (1, -1)):
        values = near | {symbol: sign * fmpq(10) ** power}
        with precision(HIGH_BITS):
            admitted = all(map(Scope(values).truth, sampler.conditions))
        if admitted:
            yield values


def _irrational(sampler: Sampler, aim: Term, near: Values) -> Iterator[Values]:
    """Points such as x = log 2 or x = π/2, at which an equation may hold exactly."""
    if not isinstance(aim, Op) or aim.head != "eq":
        return
    for symbol in sorted(aim.free - sampler.whole, key=by_order):
        solution = None if symbol.shape else isolated(aim.args[0] - aim.args[1], ZERO, symbol)
        if solution is not None and not shape(solution):
            values = near | {symbol: substitute(solution, _as_terms(near))}
            with precision(MIDDLE_BITS):
                scope = ExactScope(values)
                real = not isinstance(scope.outcome(symbol), Exception)
                admitted = real and all(map(scope.truth, sampler.conditions))
            if admitted:
                yield values
