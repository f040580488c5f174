"""The Legendre transform of one independent part of F."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from families.convexity.parts import Part
from families.duality.flat import Flat, flat_directions, rate_along
from families.model import pairing
from families.roles import ETA
from symbolic.conditions import Domain, comparison, conjuncts, nonnegative, nonzero
from symbolic.inversion import guide_for, invert, proposals
from symbolic.inversion.effort import briefly
from symbolic.inversion.entrywise import as_scalar, for_all_entries
from symbolic.inversion.guide import Guide
from symbolic.inversion.image import bounds, is_reached, is_within, seems_reached
from symbolic.inversion.limits import limit
from symbolic.inversion.polynomials import remainder
from symbolic.inversion.radicals import has_root, shortened
from symbolic.inversion.regions import Interval, irredundant, tidy
from symbolic.inversion.scalar import is_hopeless
from symbolic.inversion.systems import Solution
from symbolic.kernel import Context
from symbolic.kernel.calculus import derivative
from symbolic.kernel.defined import is_infinite
from symbolic.numeric.search import witness
from symbolic.phrases import Phrase, phrase
from symbolic.terms import Op, Sym, Term, add, is_op, log, op, parts
from symbolic.trees import has_head, replaced, rewrite, substitute


def dual_symbol(variable: Sym) -> Sym:
    return variable.but(name=ETA.name, role=ETA.role)


@dataclass(frozen=True)
class Image:
    """The domain of η. What the kernel has not verified is said in a note, or is an assumption."""

    domain: Domain | None
    notes: tuple[Phrase, ...] = ()
    assumptions: tuple[Phrase, ...] = ()
    holds_all: bool = False
    """Whether the kernel proved that ∇F(Θ) lies within it."""


class Transform:
    def __init__(self, part: Part) -> None:
        self.part = part
        self.gradient = {x: part.kernel.gradient(part.function, x) for x in part.variables}
        self.mapping = {dual_symbol(x): slope for x, slope in self.gradient.items()}

    @cached_property
    def guide(self) -> Guide:
        return guide_for(self.mapping, self.part.variables, self.part.kernel.domain)

    @cached_property
    def flats(self) -> list[Flat]:
        [first, *others] = self.part.variables
        if not others and not first.shape and first in self.gradient[first].free:
            return []
        return flat_directions(self.gradient, self.part.kernel)

    @cached_property
    def constraints(self) -> Domain:
        named: dict[Sym, Term] = {x: dual_symbol(x) for x in self.gradient}
        sides = ((rate_along(flat.steps, named), flat.rate) for flat in self.flats)
        equations = (op("eq", self.part.constants.simplify(left), rate) for left, rate in sides)
        return tuple(tidy(equation, frozenset(self.mapping)) for equation in equations)

    @cached_property
    def inverse(self) -> Solution | None:
        unknowns = frozenset(self.gradient)
        if self.has_corners or any(is_hopeless(slope, unknowns) for slope in self.mapping.values()):
            return None
        direct = invert(self.mapping, self.part.variables, self.guide, bool(self.flats))
        return direct or briefly(self._right_inverse)

    def _right_inverse(self) -> Solution | None:
        """Radicals may not denest in θ(F′(θ)). If F′ rises strictly, F′(θ(η)) = η says as much."""
        if self.slopes is None:
            return None
        part, [(x, slope)] = self.part, self.gradient.items()
        domain = self.slopes.conditions(*self.mapping)
        target = part.constants.assuming(*domain)
        for found in proposals(self.mapping, part.variables, self.guide):
            if is_reached(target, found, self.mapping, part.domain):
                rises = part.kernel.sign(derivative(slope, x)) == 1
                is_smooth = not part.kernel.undischarged(derivative(slope, x))
                if rises and is_smooth and is_within(domain, self.mapping, part.kernel):
                    return found
        return None

    @cached_property
    def slopes(self) -> Interval | None:
        """The limits of F′ at the ends of Θ, for one parameter."""
        if self.part.interval is None or self.flats:
            return None
        [(x, slope)] = self.gradient.items()
        low, high = (limit(slope, x, *end, self.part.constants) for end in self.part.interval.ends)
        return None if low is None or high is None else Interval(low, high)

    @cached_property
    def is_steep(self) -> bool | None:
        """Whether ∇F grows without bound at each face of the domain, if that can be told."""
        faces = map(for_all_entries, conjuncts(self.part.domain))
        found = briefly(lambda: {self._is_steep_at(face) for face in faces} - {True}, 1.0)
        return None if found in (None, {None}) else not found

    def _is_steep_at(self, face: Term) -> bool | None:
        part = self.part
        others = part.constants.assuming(*(c for c in part.domain if c is not face))
        match tidy(face, frozenset(self.gradient)):
            case Op("gt" | "lt" as relation, (Sym() as x, end)) if x in self.gradient:
                slope, meanings = as_scalar(self.gradient[x])
                entry = next((name for name, meaning in meanings.items() if meaning is x), x)
                moving = add(*(term for term in parts(slope, "add") if entry in term.free))
                value = limit(moving, entry, end, 1 if relation == "gt" else -1, others)
                if value is not None:
                    return is_infinite(value)
            case Op("posdef", (matrix,)):
                barrier, name = log(op("det", matrix)), Sym("barrier", role="auxiliary")
                named = replaced(part.function, {barrier: name})
                return part.kernel.sign(derivative(named, name)) == -1 or None
        return False if self._is_smooth_across(face, others) else None

    def _is_smooth_across(self, face: Term, others: Context) -> bool:
        """Whether the face cuts the domain short where ∇F is still defined."""
        match comparison(face):
            case "gt", height if not others.holds(nonzero(height)):
                closed = others.assuming(nonnegative(height))
                slopes = (self.part.function, *self.gradient.values())
                is_defined = all(_is_defined(slope, closed) for slope in slopes)
                return is_defined and witness((*others.domain, op("eq", height, 0))) is not None
        return False

    @property
    def has_corners(self) -> bool:
        """Whether F′ may jump, and so skip some values."""
        return any(has_head(slope, "abs") for slope in self.gradient.values())

    def _is_exact(self, domain: Domain) -> bool:
        target = self.part.constants.assuming(*domain)
        inverse = self.inverse
        return inverse is not None and is_reached(target, inverse, self.mapping, self.part.domain)

    @cached_property
    def image(self) -> Image:
        part = self.part
        if self.slopes is not None and not self.has_corners:
            domain: Domain = self.slopes.conditions(*self.mapping)
            holds_all = self.inverse is not None and is_within(domain, self.mapping, part.kernel)
            is_verified = holds_all and self._is_exact(domain)
            notes = () if is_verified else (phrase("duality.by_limits"),)
            return Image(domain, notes, holds_all=holds_all)
        if self.inverse is None:
            return Image(None)
        found = bounds(self.inverse, self.mapping, part.domain, part.constants, self.guide)
        domain = (
            *irredundant(found, part.constants.assuming(*self.constraints)),
            *self.constraints,
        )
        if self._is_exact(domain):
            return Image(domain, holds_all=True)
        if not seems_reached(
            (*part.constant_conditions, *domain), self.inverse, self.mapping, part.domain
        ):
            return Image(None, holds_all=True)
        return Image(domain, assumptions=(phrase("duality.reached"),), holds_all=True)

    @cached_property
    def conjugate(self) -> Term | None:
        """θ(η)·η − F(θ(η)), in a short form that the kernel proves equal to it and defined."""
        if (inverse := self.inverse) is None:
            return None
        pairs = (pairing(value, dual_symbol(x)) for x, value in inverse.items())
        raw = add(*pairs) - substitute(self.part.function, inverse)
        in_theta = add(*map(pairing, self.gradient, self.gradient.values())) - self.part.function
        if has_head(raw, "sinh") and (reduced := self._reduced(in_theta)) is not None:
            return substitute(reduced, inverse)
        target = self.part.constants.assuming(*(self.image.domain or ()))
        forms = self._simplified(raw, in_theta)
        # With a root the second form is dear, and seldom the shorter, so it is only a reserve.
        for form in forms if has_root(raw) else sorted(forms, key=lambda form: form.size):
            is_equal = self.image.holds_all or briefly(
                partial(self.part.kernel.equal, substitute(form, self.mapping), in_theta)
            )
            if is_equal and briefly(partial(_is_defined, form, target)):
                return form
        return raw

    def _simplified(self, raw: Term, in_theta: Term) -> Iterator[Term]:
        # Given the constraints, the kernel would eliminate a component, and so spoil the symmetry.
        free = self.part.constants.assuming(
            *(c for c in self.image.domain or () if c not in self.constraints)
        )
        if self.constraints:
            bound = free.assuming(*self.constraints)

            def settled(node: Term) -> Term:
                is_sum = is_op(node, "add", "sum") and node.free <= raw.free
                value = bound.simplify(node) if is_sum else node
                return value if value.free.isdisjoint(self.mapping) else node

            yield free.simplify(rewrite(free.simplify(raw), settled))
        else:
            yield free.simplify(shortened(raw, free))
            gathered = substitute(self.part.kernel.simplify(in_theta), self.inverse or {})
            yield free.simplify(shortened(gathered, free))

    def _reduced(self, term: Term) -> Term | None:
        """A polynomial in θ, less a multiple of F′(θ) − η. A cubic's root stays whole in it."""
        [(x, slope), *others] = self.gradient.items()
        return None if others else remainder(term, slope - dual_symbol(x), x, self.part.kernel)


def _is_defined(term: Term, kernel: Context) -> bool:
    return not kernel.undischarged(term)
