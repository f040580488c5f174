"""sign, log_base, constant_factor and constant_offset: the whole formula is off by a constant."""

from collections.abc import Iterator
from functools import partial
from math import log as natural_log

from proofs.claims import laws
from proofs.claims.binding import has_quantity
from proofs.diagnosis.case import Case, Repair, are_equal, as_fraction, common_ratio
from proofs.diagnosis.places import negated, scaled
from symbolic.numeric.sampling import counters
from symbolic.phrases import phrase
from symbolic.shapes import shape
from symbolic.terms import ONE, ZERO, Num, Op, Sym, Term, add, by_order, log, op, parts
from symbolic.trees import calls, has_head, replaced, rewrite, substitute, variables, without_guards

_BASES = (2, 10)
_LONGEST = 24


def _compared(case: Case) -> tuple[Term, Term]:
    """The target and the formula as they were compared, which for ≈ is by their expansions."""
    sides = case.refutation.goal.closed.sides
    return sides[1 - case.place], sides[case.place]


def _ratio(case: Case) -> float | None:
    sides = _compared(case)
    return common_ratio(*map(case.values, sides)) or case.constant(op("div", *sides))


def signs(case: Case) -> Iterator[Repair]:
    if case.is_equation:
        yield Repair(phrase("hint.sign"), case.with_formula(negated(case.formula)))


def bases(case: Case) -> Iterator[Repair]:
    ratio = _ratio(case)
    for base in _BASES if case.is_equation else ():
        message = phrase("hint.log_base", factor=log(base))
        natural = rewrite(case.formula, partial(_undivided, divisor=log(base)))
        yield Repair(message, case.with_formula(natural))
        if case.is_rounded or (ratio and are_equal(ratio, 1 / natural_log(base))):
            yield Repair(message, case.with_formula(op("div", case.formula, log(base))))
        if case.is_rounded or (ratio and are_equal(ratio, natural_log(base))):
            yield Repair(message, case.with_formula(op("mul", log(base), case.formula)))
        if case.question.setting.units == "bits" and base == 2:
            each = replaced(natural, {call: call / log(2) for call in calls(natural, "log")})
            yield Repair(message, case.with_formula(each))


def _undivided(term: Term, divisor: Term) -> Term:
    match term:
        case Op("div", (top, bottom)) if bottom is divisor:
            return top
    return term


def _constants(case: Case) -> frozenset[Sym]:
    """Sizes and known parameters, on which a constant may depend."""
    fixed = (v for law in case.laws for v in laws.as_written(law).constants.values())
    own = (*counters(*_compared(case)), *(case.model.constants if case.model else ()))
    return frozenset({*own, *op("list", *fixed).free})


def _may_be_offset(case: Case) -> bool:
    """Any two numbers differ by a constant, which says something only of a quantity's formula."""
    varying = variables(op("list", *_compared(case))) - _constants(case)
    return bool(varying) or (has_quantity(case.target) and not case.question.pins.values)


def _exact_constant(case: Case, term: Term, number: float | None) -> Term | None:
    """The term, if it is a short constant. `number` is its value if the probe found only one."""
    if (fraction := as_fraction(number)) is not None:
        return Num(fraction)
    may_be_one = number is not None or not term.free.isdisjoint(_constants(case))
    is_number = not shape(term) and not has_head(term, "integral", "infinity")
    if not (may_be_one and is_number and _may_be_offset(case)):
        return None
    point = case.refutation.found.point
    varying = {s: value for s, value in point.items() if s not in _constants(case)}
    there = term if any(s.shape for s in varying) else substitute(term, varying)
    found = case.kernel.simplify(without_guards(there))
    is_constant = found.free <= _constants(case) and found.size <= 3 * _LONGEST
    return pretty if is_constant and (pretty := case.pretty(found)).size <= _LONGEST else None


def factors(case: Case) -> Iterator[Repair]:
    target, formula = _compared(case)
    if case.is_equation and not case.is_rounded:
        ratio = _ratio(case)
        if ratio is None and not _is_same_at_each_size(case, op("div", target, formula)):
            return
        factor = _exact_constant(case, op("div", target, formula), ratio)
        if factor is not None and factor not in (ZERO, ONE):
            message = phrase("hint.constant_factor", factor=factor)
            yield Repair(message, case.with_formula(scaled(case.formula, factor)))


def _is_same_at_each_size(case: Case, term: Term) -> bool:
    """Whether the term stays the same while all but the constants change."""
    own = sorted(term.free & _constants(case), key=by_order)
    point = case.refutation.found.point
    if not own or shape(term) or not all(symbol in point for symbol in own):
        return False
    probe = case.probe_where(*(op("eq", s, point[s]) for s in own if not s.shape))
    return case.constant(term, probe) is not None


def offset_of(case: Case, target: Term, formula: Term) -> Term | None:
    """The constant by which one closed form exceeds another."""
    number = case.constant(target - formula)
    if number is None and not _is_same_at_each_size(case, target - formula):
        return None
    return _exact_constant(case, target - formula, number)


def offsets(case: Case) -> Iterator[Repair]:
    if case.is_equation and _may_be_offset(case) and not case.is_rounded:
        offset = offset_of(case, *_compared(case))
        if offset is not None and offset is not ZERO:
            message = phrase("hint.constant_offset", offset=offset)
            yield Repair(message, case.with_formula(_with_offset(case, offset)))


def _with_offset(case: Case, offset: Term) -> Term:
    """It joins the formula's own constant, if there is one."""
    terms = parts(case.formula, "add")
    own = [term for term in terms if not term.free]
    if not own or offset.free:
        return add(case.formula, offset)
    joined = case.pretty(add(*own, offset))
    return add(*(term for term in terms if term not in own), joined)
