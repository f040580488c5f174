"""The Fisher information where θ holds a matrix: it is no matrix itself, but acts on steps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from families import roles
from families.model import Model, assigned, pairing
from proofs.claims import laws
from proofs.claims.atlas import STEP
from proofs.claims.conditions import guarded
from proofs.claims.derivatives import Slope, differentiating, parameters_of, symbols_of
from proofs.claims.functions import (
    at_theta,
    has_hessian_matrix,
)
from symbolic.kernel.calculus import differential
from symbolic.shapes import shape
from symbolic.terms import Op, Sym, Term, is_op, op
from symbolic.trees import (
    substitute,
)

if TYPE_CHECKING:
    from proofs.claims.meaning import Meaning


def quadratic_form(m: Meaning, term: Op) -> Term | None:
    """I(θ) v and u·(I v), which have a meaning even where θ holds matrices and I is no matrix."""
    match term:
        case Op("matmul", (Op("apply", (*_, theta)) as own, direction)) if _is_hessian(own):
            if not has_hessian_matrix(m.model.theta):
                return _hessian_action(m, theta, m.closed(direction))
        case Op("trace", (Op("matmul") as product,)):
            is_form = is_op(product.args[0], "transpose")
            return quadratic_form(m, product) if is_form else None
        case Op("matmul", (Op("transpose", (first,)), Op("fisher" | "apply") as own, second)):
            # Blocks of one length look like a matrix, but are paired as a vector's entries are.
            if len(shape(first)) > 1 and is_op(first, "list"):
                return m.closed(op("dot", first, op("matmul", own, second)))
        case Op("dot", (first, Op("matmul", (Op("fisher", (law, *parameters)), second)))):
            variable = parameters_of(m, law, parameters)
            if not has_hessian_matrix(variable):
                return _bilinear(m, law, variable, first, second)
    return None


def _is_hessian(term: Term) -> bool:
    match term:
        case Op("apply", (Sym(role=role), order, _)):
            return (role, str(order)) in (
                (roles.FISHER.role, "0"),
                (roles.LOG_NORMALIZER.role, "2"),
            )
    return False


def as_actions(model: Model | None, sides: tuple[Term, ...]) -> tuple[Term, ...]:
    """Two Hessians that are no matrices are equal if they act alike on every dθ."""
    if model is None or not all(map(_is_hessian, sides)) or has_hessian_matrix(model.theta):
        return ()
    step = substitute(model.theta, {s: s.but(mark=STEP) for s in symbols_of(model.theta)})
    return tuple(op("matmul", side, step) for side in sides)


def _hessian_action(m: Meaning, theta: Term, direction: Term) -> Term:
    model = m.model
    slots = {s: s.but(name="v", role="direction") for s in symbols_of(model.theta)}
    action = at_theta(m, differential(model.gradient, slots), theta)
    values = assigned(substitute(model.theta, slots), direction)
    return guarded(substitute(action, values), action, direction)


def _bilinear(m: Meaning, law: Term, variable: Term, first: Term, second: Term) -> Term:
    u, v = (
        {s: s.but(mark=k, role="direction") for s in symbols_of(variable)} for k in ("hat", "bar")
    )

    def form(inner: Meaning, _: Slope) -> Term:
        member = laws.member_of(inner, law)
        eta = member.value(member.model.gradient)
        value = pairing(differential(member.theta, u), differential(eta, v))
        return guarded(value)

    first, second = m.closed(first), m.closed(second)
    values = assigned(substitute(variable, u), first) | assigned(substitute(variable, v), second)
    value = differentiating(m, variable, form)
    return guarded(substitute(value, values), value, first, second)
