"""Telling an identity from a condition or a setting, such as x > 0 or μ = 0.

Nothing here proves anything: it only keeps what may be no claim from being called wrong.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from families.spelling import STYLE
from proofs.claims import LinkVerdict, Setting, check_claim
from proofs.claims.atlas import label_of
from proofs.claims.binding import has_quantity
from proofs.claims.checking import question_of
from proofs.names import Claim
from symbolic.errors import InputError
from symbolic.printing import render
from symbolic.reading.conditions import HEADS
from symbolic.reading.entry import Link
from symbolic.terms import ZERO, Num, Op, Sym, Term, is_op, op, parts
from symbolic.trees import has_head, heads, sizes_of

_OFF_BY_A_CONSTANT = ("sign", "constant_factor", "constant_offset", "log_base")
_MOST_TRIED = 6


def is_name(term: Term) -> bool:
    """μ, σ², θ₁[2], (μ, σ) or p(x)."""
    match term:
        case Op("pow", (base, Num())) | Op("index", (base, *_)) | Op("density", (base, _)):
            return is_name(base)
        case Op("list", items):
            return all(map(is_name, items))
    return isinstance(term, Sym)


def _symbols(term: Term) -> set[Sym]:
    """Those that vary: no size, sample or name of a function."""
    fixed = ("keyword", "x", "sample", "F", "F*", "I", "t", "h")
    return {symbol for symbol in term.free - sizes_of(term.free) if symbol.role not in fixed}


def is_constant(term: Term) -> bool:
    return not _symbols(term)


def is_plain_comparison(link: Link) -> bool:
    """x > 0 and α + β ≤ 1, but not KL ≥ 0 or log x ≤ x − 1."""
    arithmetic = {"add", "mul", "div", "pow", "list", "index", "abs", "infinity", "pi", "sqrt"}
    return link.relation in "≥≤><≠" and heads(link.left.term) | heads(link.right.term) <= arithmetic


def is_backwards(claim: Claim, setting: Setting, seconds: float) -> bool:
    """log x ≥ x − 1 holds the other way round, so it is a mistake, but eˣ > x² limits x."""
    link = claim.chain.links[0]
    if not _symbols(link.left.term) == _symbols(link.right.term) != set():
        return False
    turned = replace(link, relation="≤" if link.relation in "≥>" else "≥")
    return check_claim(alone(claim, turned), setting, seconds).verdict == "proved"


def is_setting(link: Link) -> bool:
    """μ = 0, σ₁ = σ₂, θ = θ₀ and θ′ = θ + c give a value to a name."""
    left, right = link.left.term, link.right.term
    if link.relation not in ("=", "≈") or not is_name(left):
        return False
    if is_constant(right) or any(symbol.mark for symbol in _symbols(left) - right.free):
        return True
    roles = [{symbol.role for symbol in _symbols(side)} for side in (left, right)]
    kinds = [{(s.name, s.role) for s in _symbols(side)} for side in (left, right)]
    if roles[0] <= {""} and roles[1] == {""} and not has_quantity(op("eq", left, right)):
        return _symbols(left).isdisjoint(right.free)  # plain symbols are independent
    stems = [{s.name.partition("_")[0] for s in _symbols(side)} for side in (left, right)]
    is_like = is_name(right) and (roles[0] == roles[1] or stems[0] == stems[1])
    return is_like or (kinds[0] == kinds[1] and _symbols(left).isdisjoint(right.free))


def is_equation(link: Link, verdict: LinkVerdict, is_display: bool) -> bool:
    """Whether a refuted link asks for the point at which something takes a value."""
    varying = [
        term
        for term in (link.left.term, link.right.term)
        if not is_constant(term) or (term.free and not has_quantity(term))
    ]
    if len(varying) != 1 or link.relation not in "=≈":
        return False
    is_stationary = link.right.term is ZERO and (
        has_head(varying[0], "grad") or is_op(varying[0], "apply")
    )
    is_number = link.right.decimals is not None
    if is_display and has_quantity(varying[0]) and not (is_stationary or is_number):
        return False
    return all(hint.kind not in _OFF_BY_A_CONSTANT for hint in verdict.hints)


def has_values(claim: Claim, setting: Setting) -> bool:
    """Whether `at` has settled the link without naming its left side, as for θ₁ = −1.386."""
    link = claim.chain.links[0]
    if not setting.values:
        return False
    pins = question_of(claim, setting, link.left.term, link.right.term).pins
    symbols = _symbols(link.left.term) | _symbols(link.right.term)
    is_settled = all(s in pins.values or label_of(s) in pins.kinds for s in symbols)
    is_restated = is_name(link.left.term) and _symbols(link.left.term) <= pins.values.keys()
    return is_settled and not is_restated


def holds_under(
    claim: Claim, setting: Setting, stated: list[Link], seconds: float, may_vanish: bool
) -> list[Link]:
    """The conditions, of those stated nearby, under which the claim is proved, if it is."""
    latest = [*{(k.left.term, k.relation): k for k in stated if k.relation in HEADS}.values()]
    latest = latest[-_MOST_TRIED:]
    for chosen in (*([each] for each in reversed(latest)), *[latest] * (len(latest) > 1)):
        conditions, narrowed = list(claim.conditions), setting
        for link in chosen:
            if is_value(link):
                name = render(link.left.term, STYLE.but(notation=setting.notation))
                narrowed = narrowed.at(name, link.right.term)
            else:
                conditions.append(as_condition(link))
        under = replace(claim, conditions=tuple(conditions))
        with suppress(InputError):
            is_proved = check_claim(under, narrowed, seconds).verdict == "proved"
            if is_proved and (may_vanish or not _vanishes(under, narrowed, seconds)):
                return chosen
    return []


def _vanishes(claim: Claim, setting: Setting, seconds: float) -> bool:
    """Where θ₁ = θ₂, every divergence is 0, so that excuses no formula for one."""
    link = claim.chain.links[0]
    if is_constant(link.left.term) or is_constant(link.right.term):
        return False
    zero = alone(claim, replace(link, relation="=", right=replace(link.right, term=ZERO)))
    return has_quantity(link.left.term) and check_claim(zero, setting, seconds).verdict == "proved"


def is_value(link: Link) -> bool:
    is_variable = all(isinstance(part, Sym) for part in parts(link.left.term, "list"))
    return link.relation == "=" and is_variable and is_constant(link.right.term)


def as_condition(link: Link) -> Term:
    return op(HEADS[link.relation], link.left.term, link.right.term)


def alone(claim: Claim, link: Link) -> Claim:
    """The claim of one link. A symbol that stands as the argument of F is introduced by that."""
    free = (link.left.term.free | link.right.term.free) - {symbol for symbol, _ in claim.points}
    unknown = tuple(s for s in claim.chain.unknown if s in free and s.mark != "d")
    return replace(claim, chain=replace(claim.chain, links=(link,), unknown=unknown))
