"""If F(c + y) = G(|y|) + sy with G′(0) = 0, then F*(η) = cη + G*(|η − s|): θ⁴, |θ − 1|ᵖ, ‖θ‖³.

No one branch of a root inverts such an F′ on both sides of c, but one does along a ray from c.
In several variables, c and s are zero.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from families.convexity.parts import Part
from families.duality.legendre import Transform, dual_symbol
from symbolic.conditions import Domain, positive
from symbolic.inversion.polynomials import by_degree
from symbolic.inversion.regions import Interval, are_equivalent, interval_of
from symbolic.kernel import Context
from symbolic.kernel.calculus import derivative
from symbolic.kernel.defined import is_infinite
from symbolic.terms import ZERO, Sym, Term, add, op, parts, sqrt
from symbolic.textbook import textbook
from symbolic.trees import calls, replaced, substitute, subterms

_RADIUS = Sym("radius", role="auxiliary")


@dataclass(frozen=True)
class Mirror:
    """`ray` is the transform of G, whose slope rises from zero to `reach`."""

    ray: Transform
    etas: tuple[Sym, ...]
    reach: Term
    centre: Term = ZERO
    tilt: Term = ZERO

    @property
    def _is_scalar(self) -> bool:
        return len(self.etas) == 1 and not self.etas[0].shape

    @property
    def _length(self) -> Term:
        if self._is_scalar:
            return op("abs", self.etas[0] - self.tilt)
        return sqrt(_squared_length(self.etas))

    @property
    def domain(self) -> Domain:
        simplify = self.ray.part.constants.simplify
        if is_infinite(self.reach):
            return ()
        if not self._is_scalar:
            return (op("lt", _squared_length(self.etas), simplify(self.reach**2)),)
        ends = (simplify(self.tilt + side * self.reach) for side in (-1, 1))
        return Interval(*ends).conditions(*self.etas)

    @property
    def theta(self) -> Term | None:
        """A list, with a value for each variable."""
        if self.ray.inverse is None:
            return None
        distance = self._unfolded(self.ray.inverse[_RADIUS])
        values = (self.centre + (eta - self.tilt) / self._length * distance for eta in self.etas)
        return op("list", *map(self._guarded, values))

    @property
    def conjugate(self) -> Term | None:
        if self.ray.conjugate is None:
            return None
        return self._guarded(self.centre * self.etas[0] + self._unfolded(self.ray.conjugate))

    def _unfolded(self, term: Term) -> Term:
        """Powers are gathered first, while the kernel knows that η is positive."""
        domain = (*self.ray.part.constant_conditions, *(self.ray.image.domain or ()))
        return substitute(textbook(term, domain), {dual_symbol(_RADIUS): self._length})

    def _guarded(self, term: Term) -> Term:
        is_defined = not self.ray.part.constants.assuming(*self.domain).undischarged(term)
        return term if is_defined else op("guarded", term, *self.domain)


def mirror(part: Part) -> Mirror | None:
    for profile, width, centre, tilt in _on_a_line(part) if part.interval else _in_a_ball(part):
        domain = Interval(ZERO, width).conditions(_RADIUS)
        kernel = part.constants.assuming(*domain)
        if not kernel.undischarged(profile):
            even = kernel.simplify(profile)
            ray = Transform(replace(part, function=even, variables=(_RADIUS,), domain=domain))
            if ray.slopes is not None and ray.slopes.low is ZERO and not ray.has_corners:
                etas = tuple(map(dual_symbol, part.variables))
                return Mirror(ray, etas, ray.slopes.high, centre, tilt)
    return None


def _squared_length(variables: tuple[Sym, ...]) -> Term:
    return add(*(op("dot", x, x) if x.shape else x**2 for x in variables))


def _on_a_line(part: Part) -> Iterator[tuple[Term, Term, Term, Term]]:
    """G, the radius of its domain, c and s."""
    assert part.interval is not None
    [x], high = part.variables, part.interval.high
    for centre in dict.fromkeys(_centres(part, part.interval)):
        width = high if is_infinite(high) else high - centre
        kernel = part.constants.assuming(*Interval(ZERO, width).conditions(_RADIUS))
        right, left = (substitute(part.function, {x: centre + s * _RADIUS}) for s in (1, -1))
        tilt = kernel.simplify((right - left) / (2 * _RADIUS))
        if _RADIUS not in tilt.free and not kernel.undischarged(left):
            yield right - tilt * _RADIUS, width, centre, tilt


def _centres(part: Part, interval: Interval) -> Iterator[Term]:
    """The middle of the domain; on the whole line, where the base of a power is zero."""
    [x], simplify = part.variables, part.constants.simplify
    match [is_infinite(end) for end, _ in interval.ends]:
        case [False, False]:
            yield simplify(interval.inside)
        case [True, True]:
            for base in (call.args[0] for call in calls(part.function, "abs", "pow")):
                slope = simplify(derivative(base, x))
                if x not in slope.free and part.constants.sign(slope):
                    yield simplify(x - base / slope)
            yield from _mean_of_roots(part.function, x, part.constants)


def _mean_of_roots(function: Term, x: Sym, kernel: Context) -> Iterator[Term]:
    """Of a polynomial, which may be a power of θ − c written out."""
    if (terms := by_degree(function, x, kernel)) and (degree := max(terms)) > 2:
        yield kernel.simplify(-terms.get(degree - 1, ZERO) / (degree * terms[degree]))


def _in_a_ball(part: Part) -> Iterator[tuple[Term, Term, Term, Term]]:
    """G is F along the first axis, if the kernel agrees that F is G(‖θ‖)."""
    first, *others = part.variables
    square = _squared_length(part.variables)

    def along_axis(term: Term) -> Term:
        if first.shape:
            return replaced(term, {square: _RADIUS**2})
        return substitute(term, {first: _RADIUS, **dict.fromkeys(others, ZERO)})

    profile, domain = along_axis(part.function), tuple(map(along_axis, part.domain))
    is_written_so = set(parts(square, "add")) <= set(subterms(part.function))
    if not is_written_so or any(symbol.shape for symbol in op("and", profile, *domain).free):
        return
    line = interval_of((*domain, positive(_RADIUS)), _RADIUS, part.constants)
    if line is not None and line.low is ZERO:
        ball = () if is_infinite(line.high) else (op("lt", square, line.high**2),)
        back = substitute(profile, {_RADIUS: sqrt(square)})
        if are_equivalent(part.domain, ball, part.constants) and part.kernel.equal(
            back, part.function
        ):
            yield profile, line.high, ZERO, ZERO
