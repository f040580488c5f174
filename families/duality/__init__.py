"""The dual side of a family: θ(η), F* and the domain of η. docs/conjugates.md describes it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

from families.convexity.parts import Part, independent_parts
from families.duality import boundary
from families.duality.flat import Flat
from families.duality.holes import at_a_hole
from families.duality.hull import hull
from families.duality.legendre import Transform
from families.duality.mirror import mirror
from families.duality.ordinary import ordinary_from_theta
from families.duality.rolled import rolled
from families.duality.separable import separable
from families.model import Model, assigned, blocks, pairing
from symbolic.budget import effort, spend
from symbolic.conditions import Domain, conjuncts
from symbolic.errors import OutOfBudget
from symbolic.inversion.radicals import has_root
from symbolic.kernel.entries import items
from symbolic.phrases import Phrase, phrase
from symbolic.shapes import ones, spread
from symbolic.terms import ZERO, Sym, Term, add, op
from symbolic.trees import has_head, substitute

__all__ = ["Dual", "dual", "ordinary_from_theta", "theta_at"]

T = TypeVar("T")

_SECONDS_FOR_RADICALS = 1.5


@dataclass(frozen=True)
class Dual:
    """`theta` and `conjugate` are terms in η, or None where F* is implicit.

    `domain` is ∇F(Θ), or None if that is unknown; `assumptions` are about it alone. Where there are
    `flat` directions, η meets the affine `constraints`, and `theta` is one θ of many.
    """

    theta: Term | None = None
    conjugate: Term | None = None
    domain: Domain | None = None
    flat: tuple[Term, ...] = ()
    constraints: Domain = ()
    notes: tuple[Phrase, ...] = ()
    assumptions: tuple[Phrase, ...] = ()


@lru_cache(maxsize=256)
def dual(model: Model) -> Dual:
    if model.is_abstract:
        return Dual()
    if model.general:
        return _rewritten(dual(model.general), model.specialised)
    parts = independent_parts(model)
    if len(parts) == 1 and (roll := rolled(model)) and dual(roll.vector).theta is not None:
        return _rewritten(dual(roll.vector), roll.unrolled)
    duals = [_within_limits(part, model, is_whole=len(parts) == 1) for part in parts]
    theta = conjugate = domain = None
    notes = _joined(found.notes for found in duals)
    if all(found.theta is not None for found in duals):
        values = (value for found in duals for value in items(found.theta or ZERO))
        variables = (x for part in parts for x in part.variables)
        theta = substitute(model.theta, dict(zip(variables, values, strict=True)))
        conjugate = add(*(found.conjugate or ZERO for found in duals))
    else:
        notes = (phrase("duality.implicit"), *notes)
    if all(found.domain is not None for found in duals):
        domain = _joined(found.domain or () for found in duals)
    flat, constraints = _joined(d.flat for d in duals), _joined(d.constraints for d in duals)
    assumptions = _joined(found.assumptions for found in duals)
    return Dual(theta, conjugate, domain, flat, constraints, notes, assumptions)


def _joined(groups: Iterable[tuple[T, ...]]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))


def _within_limits(part: Part, model: Model, is_whole: bool) -> Dual:
    """F* is left implicit where a normal form is too large. Only the time limit stops the work."""
    try:
        return _of_part(part, model, is_whole)
    except OutOfBudget:
        spend()
        return Dual()


def _of_part(part: Part, model: Model, is_whole: bool) -> Dual:
    """Its `theta` is a list, with a value for each of the part's variables."""
    if (split := separable(part)) is not None and not Transform(split.entry).flats:
        entry = _of_part(split.entry, model, is_whole=False)
        total = entry.conjugate and split.total(entry.conjugate)
        return replace(_rewritten(entry, split.spread), conjugate=total)
    transform = Transform(part)
    inverse = transform.inverse
    # Radicals in several variables whose image can't soon be found are of no use to a reader.
    is_tangled = inverse and len(inverse) > 1 and has_root(op("list", *inverse.values()))
    with effort(_SECONDS_FOR_RADICALS if is_tangled else math.inf):
        image = transform.image
    # Along a ray, √W(η²) takes the place of η exp(−W(η²)/2).
    is_clumsy = inverse is None or has_head(op("list", *inverse.values()), "lambertw")
    if is_clumsy and (even := mirror(part)) is not None and (even.theta or inverse is None):
        ray = even.ray.image
        return Dual(
            even.theta, even.conjugate, even.domain, notes=ray.notes, assumptions=ray.assumptions
        )
    if image.domain is None and not transform.flats:
        image = hull(model, transform)
    flat = tuple(_direction(flat, model) for flat in transform.flats)
    is_scalar = is_whole and transform.slopes is not None and not transform.has_corners
    edges = boundary.at_the_ends if is_scalar else boundary.in_general
    notes = (*(phrase("duality.flat", direction=d) for d in flat), *image.notes, *edges(transform))
    theta = None if inverse is None else op("list", *(inverse[x] for x in part.variables))
    conjugate, constraints = transform.conjugate, transform.constraints
    return Dual(theta, conjugate, image.domain, flat, constraints, notes, image.assumptions)


def _direction(flat: Flat, model: Model) -> Term:
    def along(x: Sym) -> Term:
        step = flat.steps.get(x, ZERO)
        return spread(ZERO, x) if step is ZERO else step * ones(x.shape)

    return substitute(model.theta, {x: along(x) for x in blocks(model.theta)})


def _rewritten(found: Dual, change: Callable[[Term], Term]) -> Dual:
    def reworded(phrases: tuple[Phrase, ...]) -> tuple[Phrase, ...]:
        return tuple(
            phrase(p.key, **{k: change(v) if isinstance(v, Term) else v for k, v in p.slots})
            for p in phrases
        )

    return Dual(
        found.theta and change(found.theta),
        found.conjugate and change(found.conjugate),
        found.domain and tuple(conjuncts(map(change, found.domain))),
        tuple(map(change, found.flat)),
        tuple(map(change, found.constraints)),
        reworded(found.notes),
        reworded(found.assumptions),
    )


def theta_at(model: Model, eta: Term) -> Term:
    """The closed inverse at this value of η, or else the `root` of ∇F(θ) = η.

    Of a redundant family's many roots it is the one at right angles to the flat directions.
    """
    found, values = dual(model), assigned(model.eta, eta)
    if not eta.free and (hole := at_a_hole(model, eta)) is not None:
        return hole
    if found.theta is not None:
        return substitute(found.theta, values)
    slope = add(model.gradient, *(pairing(v, model.theta) * v for v in found.flat))
    root = op("root", slope, model.theta, eta, *model.domain)
    constraints = (substitute(constraint, values) for constraint in found.constraints)
    return op("guarded", root, *constraints) if found.flat else root
