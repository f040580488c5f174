"""wrong_coordinates: θ where η belongs, or the other way round."""

from collections.abc import Iterator

from families import quantities, roles
from families.model import Model
from proofs.claims.atlas import atlas_of, label_of
from proofs.claims.points import TAKES, points_of
from proofs.diagnosis.arguments import turned
from proofs.diagnosis.case import Case, Repair
from proofs.diagnosis.places import places
from symbolic.numeric.enclosure import Undefined, truth
from symbolic.phrases import Phrase, phrase
from symbolic.terms import Op, Sym, Term, op, parts
from symbolic.trees import free_symbols, rewrite, substitute, subterms

_OTHER = {"theta": roles.ETA, "eta": roles.THETA}
_PARTNER = {roles.LOG_NORMALIZER: roles.CONJUGATE, roles.CONJUGATE: roles.LOG_NORMALIZER}


def exchanges(case: Case) -> Iterator[Repair]:
    if case.model is None:
        return
    for side, put in case.editable():
        for message, mended in _of_side(case.model, side):
            yield Repair(message, put(mended))
    # With a second slip no repair is proved, but this one is still worth naming.
    if Undefined not in (type(case.refutation.found.left), type(case.refutation.found.right)):
        return
    for role, points in map(points_of, subterms(case.whole)):
        is_other = any(_is_in(point, _OTHER[TAKES[role]].role) for point in points)
        if is_other or (role == "F*" and _look_like_theta(case.model, points)):
            yield Repair(phrase(f"hint.takes_{TAKES[role]}"))


def _look_like_theta(model: Model, points: tuple[Term, ...]) -> bool:
    there = (model.at(condition, point) for point in points for condition in model.domain)
    return not any(point.free for point in points) and all(map(truth, there))


def _exchanged(term: Term, role: str) -> Term:
    """With that coordinate's symbols turned into the other's."""
    other = _OTHER[role]
    own = (symbol for symbol in term.free if symbol.role == role)
    return substitute(term, {s: s.but(name=other.name, role=other.role) for s in own})


def _misplaced(role: str) -> Phrase:
    return phrase("hint.coordinates", wrong=_OTHER[_OTHER[role].role], right=_OTHER[role])


def _is_in(point: Term, role: str) -> bool:
    return {symbol.role for symbol in point.free} & set(_OTHER) == {role}


def _with_own_coordinates(call: Term) -> Term:
    """A number is taken for the other coordinate's value, and converted."""
    role, points = points_of(call)
    if not points or not isinstance(call, Op):
        return call
    converter = roles.LOG_NORMALIZER if role == "F*" else roles.CONJUGATE
    own = (
        _exchanged(p, _OTHER[TAKES[role]].role) if p.free else quantities.applied(converter, p, 1)
        for p in points
    )
    return op(call.head, *call.args[: -len(points)], *own)


def _of_side(model: Model, side: Term) -> Iterator[tuple[Phrase, Term]]:
    calls = [(place, role) for place in places(side) if (role := points_of(place.term)[0])]
    if (mended := rewrite(side, _with_own_coordinates)) is not side:
        role = next(r for place, r in calls if _with_own_coordinates(place.term) is not place.term)
        for each in (mended, rewrite(mended, turned)):
            yield phrase(f"hint.takes_{TAKES[role]}"), each
    for place, _ in calls:
        assert isinstance(place.term, Op)
        if (function := place.term.args[0]) in _PARTNER:
            other = _PARTNER[function]
            message = phrase("hint.other_function", wrong=function, right=other)
            yield message, place.put(op(place.term.head, other, *place.term.args[1:]))
    yield from ((_misplaced(role), _exchanged(side, role)) for role in _OTHER)
    both = {s: _exchanged(s, s.role) for s in side.free if s.role in _OTHER}
    yield (
        phrase("hint.swapped_formula", first=roles.THETA, second=roles.ETA),
        substitute(side, both),
    )
    for place in places(side):
        yield from ((message, place.put(new)) for message, new in _in_one_place(model, place.term))


def _in_one_place(model: Model, term: Term) -> Iterator[tuple[Phrase, Term]]:
    first = parts(term, "list")[0]
    if isinstance(first, Sym) and first.role in _OTHER and _is_in(term, first.role):
        other = _exchanged(term, first.role)
        yield phrase("hint.coordinates", wrong=term, right=other), other
    match term:
        case Op("apply", (Sym(role=roles.FISHER.role), _, theta)) if _is_in(theta, "theta"):
            label = label_of(next(s for s in free_symbols(theta) if s.role == "theta"))
            eta = atlas_of(model).labelled(model.eta, label)
            information = quantities.fisher(quantities.member(label.number), eta)
            yield phrase("hint.coordinates", wrong=theta, right=eta), information
        case Op("fisher", (law, *variables)):
            if isinstance(law, Sym):
                natural = atlas_of(model).labelled(model.theta, label_of(law))
                message = phrase(
                    "hint.coordinates", wrong=variables[0] if variables else law, right=natural
                )
                yield message, quantities.fisher(law, natural)
            for role in _OTHER:
                yield (
                    _misplaced(role),
                    quantities.fisher(law, *(_exchanged(v, role) for v in variables)),
                )
