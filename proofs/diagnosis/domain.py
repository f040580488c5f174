"""outside_domain: a side is undefined somewhere, or the claim holds on part of the domain only."""

from collections.abc import Iterator
from contextlib import suppress

from proofs.claims.binding import unbound
from proofs.diagnosis.arguments import member_pairs, parameter_groups
from proofs.diagnosis.case import Case, Repair, are_equal
from symbolic.budget import budget, seconds_left
from symbolic.conditions import Domain
from symbolic.errors import Undecided
from symbolic.kernel.defined import conditions_of
from symbolic.numeric.enclosure import Undefined
from symbolic.numeric.sampling import counters
from symbolic.phrases import phrase
from symbolic.terms import ONE, ZERO, Op, Sym, Term, as_integer, is_op, op
from symbolic.textbook import textbook_conditions
from symbolic.trees import (
    calls,
    free_symbols,
    has_head,
    rewrite,
    substitute,
    subterms,
    without_guards,
)

_MOST_SYMBOLS = 6


def _where(case: Case, conditions: Domain) -> Repair:
    return Repair(
        phrase("hint.only_where", condition=op("and", *conditions)), case.sides, conditions
    )


def undefined(case: Case) -> Iterator[Repair]:
    found = case.refutation.found
    failures = [side for side in (found.left, found.right) if isinstance(side, Undefined)]
    if case.finite and float in (type(found.left), type(found.right)):
        yield _where(case, textbook_conditions(case.finite, case.kernel.domain))
    if not failures:
        return
    if wanted := _open_conditions(case):
        yield _where(case, wanted)
    yield Repair(phrase("hint.absolute"), tuple(rewrite(side, _absolute) for side in case.sides))
    term, condition = failures[0].term, without_guards(failures[0].condition)
    if is_op(term, "guarded"):
        written = calls(case.whole, "apply", "bregman")
        term = next((call for call in written if term in subterms(case.numeric(call))), term)
    yield Repair(phrase("hint.undefined", term=without_guards(term), condition=condition))


def _absolute(term: Term) -> Term:
    match term:
        case Op("log", (argument,)) if argument.free:
            return op("log", op("abs", argument))
    return term


def _open_conditions(case: Case) -> Domain:
    """What the text needs in order to be defined, and the domain doesn't give."""
    written = (c for c in conditions_of(case.whole) if c.free <= unbound(case.whole))
    with suppress(Undecided), budget(seconds_left() / 4):
        stated = (c for c in written if not has_head(c, "exists"))
        open_ = tuple(c for c in stated if not case.kernel.holds(case.exact(c)))
        if open_ and case.is_possible(open_):
            return textbook_conditions(open_, case.kernel.domain)
    return ()


def _signed(case: Case) -> list[Sym]:
    """The numbers whose sign the domain leaves open."""
    whole = counters(*case.sides)
    symbols = (s for s in free_symbols(*case.sides) if s.role in ("", "theta", "eta", "x"))
    open_ = (s for s in symbols if not s.shape and s not in whole)
    return [s for s in open_ if case.kernel.sign(case.exact(s)) is None][:_MOST_SYMBOLS]


def parts(case: Case) -> Iterator[Repair]:
    """Where two members share a parameter, or where some sign is as the writer took it to be."""
    if not case.is_plain:
        return
    for first, second in member_pairs(case):
        if first.role != "p" and _agree_with(case, first, second):
            yield _where(case, (op("eq", first, second),))
    for own in parameter_groups(case):
        shared = own[0].but(member=0)
        if shared in own and any(s.member for s in own) and shared in case.formula.free:
            yield _where(
                case, tuple(op("eq", symbol, shared) for symbol in own if symbol is not shared)
            )
    turning = [call.args[0] for call in calls(case.whole, "abs")]
    signed = _signed(case) if _may_turn(case) else []
    for term in dict.fromkeys((*turning, *signed)):
        for relation in ("ge", "le", "gt", "lt"):
            yield _where(case, textbook_conditions((op(relation, term, 0),)))
    if signed[1:]:
        yield _where(case, tuple(op("gt", symbol, 0) for symbol in signed))


def _may_turn(case: Case) -> bool:
    """Whether the sides have a branch. Analytic ones that agree on a half-line agree throughout."""
    is_branched = has_head(case.whole, "abs", "sqrt", "asin", "acos", "atan")
    return is_branched or any(as_integer(p.args[1]) is None for p in calls(case.whole, "pow"))


def _agree_with(case: Case, symbol: Sym, value: Term) -> bool:
    """Whether the sides agree with this value put in, and not merely as 0 = 0."""
    closed = (substitute(side, {symbol: value}) for side in case.refutation.goal.closed.sides)
    left, right = map(case.values, closed)
    if not left or not right or len(left) != len(right):
        return False
    return all(map(are_equal, left, right)) and not all(are_equal(number, 0) for number in left)


def special_values(case: Case) -> Iterator[Repair]:
    """Where a mean is zero or a scale is one, as in a formula for the standard case."""
    symbols = [s for own in parameter_groups(case) for s in own if not s.shape]
    for symbol in symbols if case.is_plain and symbols[1:] else ():
        for value in (ZERO, ONE):
            if symbol not in case.formula.free and _agree_with(case, symbol, value):
                yield _where(case, (op("eq", symbol, value),))
