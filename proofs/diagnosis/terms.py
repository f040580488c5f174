"""one_term: all is right but for one term, which is rescaled, edited in one place, or rewritten."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import islice, pairwise

from proofs.claims.binding import has_quantity
from proofs.diagnosis.arguments import member_pairs
from proofs.diagnosis.case import Case, Repair, as_fraction, common_ratio, differences
from proofs.diagnosis.places import Place, negated, outside_laws, places, scaled
from symbolic.kernel.entries import items
from symbolic.kernel.explicit import explicit
from symbolic.phrases import phrase
from symbolic.shapes import shape
from symbolic.terms import (
    HALF,
    MINUS_ONE,
    ONE,
    TWO,
    ZERO,
    Num,
    Op,
    Sym,
    Term,
    add,
    is_op,
    mul,
    op,
    parts,
)
from symbolic.trees import has_head, replaced

_CONFUSED = {
    "digamma": ("trigamma", "loggamma", "log"),
    "trigamma": ("digamma",),
    "loggamma": ("digamma", "Gamma", "log"),
    "Gamma": ("loggamma",),
    "log": ("digamma", "loggamma"),
    "det": ("trace",),
    "trace": ("det",),
    "sin": ("cos",),
    "cos": ("sin",),
    "sinh": ("cosh",),
    "cosh": ("sinh",),
}
_REMOVABLE = ("inverse", "sqrt", "log", "exp", "transpose")
_MOST_PLACES = 150
_MOST_REWRITTEN = 12
_SLIGHT = 5


def _mended(case: Case, place: Place, new: Term) -> Repair:
    summand = place.summand()
    right = place.within(summand, new)
    if right is ZERO:
        return Repair(
            phrase("hint.extra_term", wrong=summand.term), case.with_formula(place.put(new))
        )
    message = phrase("hint.one_term", wrong=summand.term, right=right)
    return Repair(message, case.with_formula(place.put(new)))


def _coefficient(place: Place) -> Term | None:
    """What multiplies this place, if the formula is linear in it."""
    if place.parent is None:
        return ONE
    node, outer = place.parent.term, _coefficient(place.parent)
    assert isinstance(node, Op)
    if outer is None or node.head == "add":
        return outer
    if node.head == "mul":
        return mul(outer, *node.args[: place.position], *node.args[place.position + 1 :])
    return outer / node.args[1] if node.head == "div" and place.position == 0 else None


def _summands(case: Case) -> list[Place]:
    return [place for place in islice(places(case.formula), _MOST_PLACES) if place.is_summand]


def _rescalings(case: Case) -> Iterator[tuple[Place, Fraction]]:
    """The terms that are wrong by a rational factor, which their values show."""
    if not case.is_plain:
        return
    target, whole = (case.values(case.numeric(side)) for side in (case.target, case.formula))
    for place in _summands(case) if target and whole else ():
        rest = case.values(case.numeric(place.put(_nothing(place.term))))
        ratio = as_fraction(common_ratio(differences(target, rest), differences(whole, rest)))
        if ratio is not None:
            yield place, ratio


def _nothing(term: Term) -> Term:
    return Op("mul", (ZERO, term)) if shape(term) else ZERO


def rescalings(case: Case) -> Iterator[Repair]:
    for place, ratio in _rescalings(case):
        yield _mended(case, place, scaled(place.term, Num(ratio)) if ratio else ZERO)


def flipped_signs(case: Case) -> Iterator[Repair]:
    for term, formula in _flips(case):
        yield Repair(phrase("hint.sign_of_term", term=term), case.with_formula(formula))


def _flips(case: Case) -> Iterator[tuple[Term, Term]]:
    """Each term, or difference of two, and the formula with its sign turned."""
    summands = _summands(case)
    yield from ((place.term, place.put(negated(place.term))) for place in summands)
    for first, second in pairwise(summands):
        if (outer := first.parent) and second.parent is outer:
            turned = list(parts(outer.term, "add"))
            turned[first.position : second.position + 1] = negated(first.term), negated(second.term)
            yield add(first.term, second.term), outer.put(add(*turned))


def edits(case: Case) -> Iterator[Repair]:
    for term, formula in _flips(case):
        message = phrase("hint.one_term", wrong=term, right=negated(term))
        yield Repair(message, case.with_formula(formula))
    partners = {a: b for pair in member_pairs(case) for a, b in (pair, pair[::-1])}
    found = list(islice(places(case.formula), _MOST_PLACES))
    repeats = Counter(place.term for place in found)
    for place in found:
        for new in _edited(place, partners):
            if shape(new) == shape(place.term) or (new is ZERO and place.is_summand):
                yield _mended(case, place, new)
                if place.parent and repeats[place.parent.term] > 1:
                    yield _throughout(case, place.parent.term, place.within(place.parent, new))


def _throughout(case: Case, wrong: Term, right: Term) -> Repair:
    """A slip that was copied from one place to the others."""
    formula = replaced(case.formula, {wrong: right})
    return Repair(phrase("hint.one_term", wrong=wrong, right=right), case.with_formula(formula))


def _edited(place: Place, partners: dict[Sym, Sym]) -> Iterator[Term]:
    """The likely slips of a pen, undone."""
    term, parent = place.term, place.parent.term if place.parent else None
    if place.is_summand:
        yield ZERO
    elif parent is not None and is_op(parent, "exp"):
        yield negated(term)
    match term:
        case Sym() if term.role != "p" and not term.shape:
            yield from (term**2, *([partners[term]] if term in partners else []))
            if parent is not None and parent.size == 2:
                yield from (term + 1, term - 1)
        case Sym() if term in partners:
            yield partners[term]
        case Num(value) if term is not MINUS_ONE:
            yield from map(Num, dict.fromkeys((value * 2, value / 2, value + 1, value - 1)))
        case Op("pow", (base, _)):
            yield base
        case Op("div", (top, bottom)) if top is not ONE and not shape(term):
            yield from (op("div", bottom, top), op("mul", top, bottom), top)
        case Op("mul", factors):
            yield from (mul(*factors[:k], *factors[k + 1 :]) for k in range(len(factors)))
        case Op(head, (argument,)):
            yield from (op(other, argument) for other in _CONFUSED.get(head, ()))
            yield from [argument] * (head in _REMOVABLE)
            yield from (op(head, scaled(argument, n)) for n in (TWO, HALF) if not shape(argument))
    if len(term.free & partners.keys()) > 1:
        yield outside_laws(term, partners)
    if isinstance(term, Sym) and term.symmetric:
        yield op("inverse", term)
    if (
        isinstance(term, Op)
        and term.head == "add"
        and term.free
        and is_op(parent or ONE, "mul", "div")
    ):
        yield term**2


def entries(case: Case) -> Iterator[Repair]:
    """One entry of a vector or matrix that is written out, or two that mirror each other."""
    if not case.is_plain or not is_op(case.formula, "list"):
        return
    pairs = _entries(case.formula, explicit(case.exact(case.target)))
    wrong = {own: true for own, true in pairs if not case.kernel.equal(case.exact(own), true)}
    if len(wrong) == 1:
        [(own, true)] = wrong.items()
        right = case.pretty(true)
        message = phrase("hint.one_term", wrong=own, right=right)
        yield Repair(message, case.with_formula(_with_entries(case.formula, own, right)))


def _entries(written: Term, true: Term) -> Iterator[tuple[Term, Term]]:
    if not is_op(written, "list") or shape(written) != shape(true):
        yield from [] if shape(written) or shape(true) else [(written, true)]
        return
    for own, other in zip(parts(written, "list"), items(true), strict=True):
        yield from _entries(own, other)


def _with_entries(term: Term, wrong: Term, right: Term) -> Term:
    if is_op(term, "list"):
        return op("list", *(_with_entries(item, wrong, right) for item in parts(term, "list")))
    return right if term is wrong else term


def rewritings(case: Case) -> Iterator[Repair]:
    """The term that takes up the whole error and stays short, or else a term that is missing."""
    if not case.is_plain or shape(case.formula):
        return
    summands = _summands(case)
    error = case.kernel.simplify(case.exact(case.target) - case.exact(case.formula))
    if not error.free or has_head(error, "infinity", "integral", "root"):
        return
    options = [(len(case.kernel.monomials(error)), None, error), *_absorbing(case, summands, error)]
    # A formula that is wholly wrong is not mended by a term that cancels it.
    written = _monomials(case, -case.exact(case.formula))
    if not summands and (not written or written & _monomials(case, error)):
        return
    ranked = sorted(options, key=lambda option: (option[0], option[1] is None, option[2].size))
    short = [(place, case.pretty(new)) for _, place, new in ranked[:3]]
    for own, new in sorted(short, key=lambda pair: pair[1].size):
        is_slight = new.size <= max(case.formula.size / 2, _SLIGHT)
        if own is None and (is_slight or len(parts(new, "add")) == 1):
            mended = case.with_formula(add(case.formula, new))
            yield Repair(phrase("hint.missing_term", right=new), mended)
        elif own is not None and new.size <= 2 * own.term.size + 6:
            yield _mended(case, own, new)


def _monomials(case: Case, term: Term) -> set[tuple[Fraction, frozenset[tuple[Term, Fraction]]]]:
    return {(c, frozenset(powers.items())) for c, powers in case.kernel.monomials(term)}


def _absorbing(
    case: Case, summands: list[Place], error: Term
) -> Iterator[tuple[int, Place | None, Term]]:
    """Each term with the error taken in, and its length, unless it merely cancels the others."""
    monomials = partial(_monomials, case)
    for place in islice((p for p in summands if not has_quantity(p.term)), _MOST_REWRITTEN):
        if (coefficient := _coefficient(place)) is not None:
            old, factor = case.exact(place.term), case.exact(coefficient)
            new = case.kernel.simplify(old + error / factor)
            cancelled = monomials(-case.exact(place.put(ZERO))) & monomials(factor * new)
            is_shorter = len(monomials(new)) < len(monomials(old)) + len(monomials(error))
            if is_shorter and cancelled <= monomials(factor * old):
                yield len(monomials(new)), place, new
