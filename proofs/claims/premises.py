"""What a text takes for granted: its laws' conditions, and samples in their support."""

from collections.abc import Iterator

from families import roles
from families.duality import dual
from families.model import Model, assigned, blocks
from proofs.claims import laws
from proofs.claims.atlas import STEP, atlas_of
from proofs.claims.binding import bound_by, has_quantity, unbound
from proofs.claims.conditions import distinct
from symbolic.conditions import Domain
from symbolic.terms import BINDERS, Op, Sym, Term, op
from symbolic.trees import substitute, subterms


def premises(model: Model | None, sides: tuple[Term, ...], beside: tuple[Term, ...]) -> Domain:
    """Those of the sides, and those of the terms `beside` them that bear on their symbols."""
    whole = op("list", *sides)
    found = list(_premises(model, whole))
    if model and model.sample is not None and _speaks_of_family(model, whole):
        found += model.support or () if not unbound(whole).isdisjoint(blocks(model.sample)) else ()
    others = list(_premises(model, op("list", *beside)))
    while bearing := [c for c in others if c.free & op("list", whole, *found).free]:
        found += bearing
        others = [c for c in others if c not in bearing]
    return distinct(found)


def _speaks_of_family(model: Model, term: Term) -> bool:
    return has_quantity(term) or any(map(atlas_of(model).kind_of, term.free))


def _premises(model: Model | None, term: Term) -> Iterator[Term]:
    """A condition on a bound symbol is not assumed: `Meaning` asks for a proof of it."""
    if not isinstance(term, Op) or not has_quantity(term):
        return
    for argument, bound in zip(term.args, bound_by(term), strict=True):
        for condition in _premises(model, argument):
            if condition.free.isdisjoint(bound):
                yield condition
            elif term.head in BINDERS - {"integral"} and _only_indexes(condition, term.args[1]):
                yield op("forall", condition, *term.args[1:])
    yield from laws.conditions(model, term)
    match term:
        case Op("density", (Op("law") as law, point)) if point.free - law.free:
            yield from laws.support_at(laws.as_written(law), point)
        case Op("density", (Sym() | Op("member_at") as law, point)) if model:
            yield from _in_support(model, point) if point.free - law.free else ()
        case Op("apply", (Sym(role="t" | "h"), _, point)) if model:
            yield from _in_support(model, point)
        case Op("apply", (Sym(role=role), _, *points)) | Op("bregman", (Sym(role=role), *points)):
            yield from (c for point in points if model for c in _near_member(model, role, point))


def _only_indexes(condition: Term, variable: Term) -> bool:
    """As in σᵢ > 0. A condition on the index itself is not the text's to assume."""
    holders = (p for p in subterms(condition) if isinstance(p, Op) and variable in p.args)
    return all(holder.head == "index" for holder in holders)


def _in_support(model: Model, point: Term) -> Domain:
    """A point made of parameters alone, as in p(1 − λ), must not narrow the family."""
    atlas = atlas_of(model)
    if model.sample is None or all(atlas.is_parameter(symbol) for symbol in point.free):
        return ()
    return tuple(substitute(c, assigned(model.sample, point)) for c in model.support or ())


def _near_member(model: Model, role: str, point: Term) -> Iterator[Term]:
    """A step is small, so θ + dθ is in the domain if θ is."""
    if not any(symbol.mark == STEP for symbol in point.free):
        return
    kinds = {atlas_of(model).kind_of(symbol) for symbol in point.free} - {None}
    if role == roles.CONJUGATE.role and kinds == {"eta"}:
        yield from (substitute(c, assigned(model.eta, point)) for c in dual(model).domain or ())
    elif role in (roles.LOG_NORMALIZER.role, roles.FISHER.role) and kinds == {"theta"}:
        yield from (model.at(condition, point) for condition in model.domain)
