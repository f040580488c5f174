"""Whether a condition holds on the whole domain. False means only "not proved"."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from symbolic.conditions import comparison
from symbolic.errors import Unsupported
from symbolic.kernel import convergence, forms, fractions, matrices, special
from symbolic.kernel.facts import scalar_conditions
from symbolic.kernel.forms import Form
from symbolic.kernel.sign import RELATIONS, Sign
from symbolic.shapes import shape
from symbolic.terms import INFINITY, Num, Op, Sym, Term, add
from symbolic.trees import substitute

if TYPE_CHECKING:
    from symbolic.kernel.normal import Normalizer


def holds(n: Normalizer, condition: Term, sign: Callable[[Form], Sign]) -> bool:
    try:
        return condition in n.facts.stated or all(
            part in n.facts.stated or _holds(n, part, sign) for part in scalar_conditions(condition)
        )
    except Unsupported:
        return False


def _holds(n: Normalizer, condition: Term, sign: Callable[[Form], Sign]) -> bool:
    match condition:
        case Op("or", choices):
            return any(holds(n, choice, sign) for choice in choices)
        case Op("forall", (body, Sym() as variable, low, high)):
            index = n.open_index(n.canonical(low), n.canonical(high), condition)
            return holds(n, substitute(body, {variable: index}), sign)
        case Op("integer", (value,)):
            return n.facts.is_integer(fractions.cancelled(n.form(value)))
        case Op("noninteger", (value,)):
            return _is_between_integers(n, n.form(value), sign)
        case Op("exists", (Op("sum") as series,)):
            return not shape(series) and convergence.converges(n, series)
        case Op("ge", (Op("dot", (left, right)), Num(0))) if left is right:
            return True  # multiplied out, it may no longer look it
        case Op("posdef", (matrix,)):
            return matrices.sign_of_matrix(n, matrix) is Sign.POSITIVE
        case Op("lt" | "le", (small, large)) | Op("gt" | "ge", (large, small)) if (
            large is INFINITY or small is -INFINITY
        ):
            return n.form(small if large is INFINITY else large) is not None
        case Op("gt" | "ge" as relation, (Op("add", (*z, Op("exp", (Num(-1),)))), Num(0))):
            if special.above_branch_point(n, n.form(add(*z)), strictly=relation == "gt"):
                return True
    compared = comparison(condition)
    return compared is not None and sign(n.form(compared[1])) in RELATIONS[compared[0]]


def _is_between_integers(n: Normalizer, value: Form, sign: Callable[[Form], Sign]) -> bool:
    offset = value.get(forms.UNIT, forms.rational(0))
    if offset.q != 1 and n.facts.is_integer(forms.subtract(value, forms.constant(offset))):
        return True
    return any(
        sign(forms.subtract(value, forms.constant(k))) is Sign.POSITIVE
        and sign(forms.subtract(value, forms.constant(k + 1))) is Sign.NEGATIVE
        for k in range(-3, 1)
    )
