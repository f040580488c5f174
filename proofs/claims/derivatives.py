"""Gradients, steps such as dη, and the Fisher information in any parameters.

A derivative by a member's coordinate is total: the member's other coordinates move with it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from families import roles
from families.duality import dual
from families.model import Member, assigned, pairing
from proofs.claims import laws
from proofs.claims.atlas import STEP, Atlas, Kind, Label, label_of
from proofs.claims.binding import QUANTITIES, has_quantity
from proofs.claims.conditions import guarded, smoothness
from proofs.claims.functions import (
    derivative_of_log_normalizer,
    has_hessian_matrix,
    need_inverse_hessian,
)
from symbolic.conditions import positive
from symbolic.errors import Unsupported
from symbolic.kernel import context
from symbolic.kernel.calculus import derivative, differential
from symbolic.kernel.entries import entry
from symbolic.shapes import shape
from symbolic.terms import Op, Sym, Term, is_op, op, parts
from symbolic.trees import (
    calls,
    free_symbols,
    has_head,
    rewrite,
    substitute,
    subterms,
    without_guards,
)

if TYPE_CHECKING:
    from proofs.claims.meaning import Meaning

Slope = Callable[[Term, Term], Term]
"""The gradient of a closed form by a variable, which is a symbol, an entry or a list of these."""


def symbols_of(variable: Term) -> list[Sym]:
    symbols = [parts(parts(part, "pow")[0], "index")[0] for part in parts(variable, "list")]
    if not all(isinstance(symbol, Sym) for symbol in symbols):
        raise Unsupported("a derivative is taken by symbols")
    return [symbol for symbol in symbols if isinstance(symbol, Sym)]


def _plain_variable(variable: Term) -> Term:
    """θ[1] of a list is that list's first symbol."""
    match variable:
        case Op("index", (Op("list") as listed, *indices)):
            return entry(listed, *indices)
        case Op("list", inner):
            return op("list", *map(_plain_variable, inner))
    return variable


def _gradient(m: Meaning, closed: Term, variable: Term) -> Term:
    match variable:
        case Op("list", inner):
            return op("list", *(_gradient(m, closed, part) for part in inner))
        case Op("index", (symbol, *indices)):
            return entry(_gradient(m, closed, symbol), *indices)
        case Op("pow", (Sym(shape=()) as base, _)):
            m.need(positive(base))
            return derivative(closed, base) / derivative(variable, base)
        case Sym(shape=()):
            return derivative(closed, variable)
    return m.kernel.gradient(closed, variable)


def _by_eta(m: Meaning, closed: Term, variable: Term, label: Label) -> Term:
    """∂/∂η = I⁻¹ ∂/∂θ, for a term in θ."""
    model = m.model
    theta, eta = m.labelled(model.theta, label), m.labelled(model.eta, label)
    hessian = m.labelled(derivative_of_log_normalizer(model, 2), label)
    need_inverse_hessian(m, theta)
    slope = _gradient(m, closed, theta)
    whole = op("matmul", op("inverse", hessian), slope) if shape(theta) else slope / hessian
    if has_head(variable, "pow"):
        raise Unsupported("a derivative is taken by η, and not by its powers")
    if variable is eta:
        return whole
    values = assigned(eta, whole)
    return substitute(variable, {s: values[s] for s in symbols_of(variable)})


def differentiating(m: Meaning, variable: Term, compute: Callable[[Meaning, Slope], Term]) -> Term:
    """What `compute` gives in coordinates that hold the variable, brought back to the frame's."""
    frame, pulled = m.frame, None
    for symbol in symbols_of(variable) if m.has_family else ():
        label, kind = label_of(symbol), m.atlas.kind_of(symbol)
        if kind is None or symbol.mark == STEP:
            if symbol in m.model.constants and set(frame.kinds.values()) - {"ordinary"}:
                raise Unsupported("it is unclear which coordinates this derivative holds fixed")
            continue
        if kind == "eta" and frame.kinds[label] != "eta":
            if not m.model.is_abstract and dual(m.model).flat:
                raise Unsupported("η is confined to a plane here, so no gradient by η exists")
            if has_hessian_matrix(m.model.theta) or not m.atlas.has_eta_chart:
                pulled, kind = label, "theta"
        frame = frame.with_kind(label, kind)
        _refuse_constraints(m.labelled(op("and", *m.atlas.chart(kind).domain), label), symbol)
    if m.has_family and len({(label_of(s), m.atlas.kind_of(s)) for s in symbols_of(variable)}) > 1:
        kinds = {m.atlas.kind_of(s) for s in symbols_of(variable)} - {None}
        if len(kinds) > 1 or pulled is not None:
            raise Unsupported("a gradient is taken in one system of coordinates")
    inner = m.nearby(frame)

    def slope(closed: Term, by: Term) -> Term:
        moving = m.labelled(m.model.theta, pulled) if pulled is not None else by
        inner.need(*smoothness(closed, frozenset(symbols_of(moving))))
        if pulled is not None:
            return guarded(_by_eta(inner, closed, by, pulled), closed)
        return guarded(_gradient(inner, closed, by), closed)

    result = compute(inner, slope)
    values: dict[Sym, Term] = {}
    for label, kind in frame.kinds.items():
        if kind != m.frame.kinds[label]:
            values |= m.values(label, kind)
    if values and any(symbol.role == "shift" for symbol in result.free):
        raise Unsupported("these coordinates don't determine θ")
    m.adopt(inner, values)
    return substitute(result, values)


def _refuse_constraints(conditions: Term, symbol: Sym) -> None:
    equations = (c for c in parts(conditions, "and") if is_op(c, "eq") and symbol in c.free)
    if not all(map(context().holds, equations)):
        raise Unsupported(f"{symbol.name} is constrained, so its entries can't move one by one")


def _refuse_constrained_laws(m: Meaning, written: Term, variable: Term) -> None:
    for law in calls(written, "law"):
        for symbol in symbols_of(variable):
            _refuse_constraints(op("and", *laws.as_written(law).conditions), symbol)


def with_others_held(atlas: Atlas, term: Term) -> Term:
    """The other reading of ∂(θη − F(θ))/∂θ, in which the η that is written there stays fixed."""

    def held(node: Term) -> Term:
        if not isinstance(node, Op) or node.head != "grad":
            return node
        body, variable = node.args[:2]
        moving = {(label_of(s), atlas.kind_of(s)) for s in variable.free if s in body.free}
        others = [
            symbol
            for symbol in free_symbols(*_outside_quantities(body))
            for label, kind in moving
            if kind and label_of(symbol) == label and atlas.kind_of(symbol) not in (kind, None)
        ]
        return op("grad", body, variable, *dict.fromkeys(others))

    return rewrite(term, held) if has_head(term, "grad") else term


def _outside_quantities(term: Term) -> Iterator[Term]:
    if not has_quantity(term):
        yield term
    elif isinstance(term, Op) and term.head not in QUANTITIES:
        yield from (part for argument in term.args for part in _outside_quantities(argument))


def grad(m: Meaning, body: Term, variable: Term, *held: Sym) -> Term:
    if held:
        fixed = {symbol: symbol.but(role="held", name=f"held {symbol.name}") for symbol in held}
        count = len(m.provisos.needs)
        value = grad(m, substitute(body, fixed), variable)
        values = {own: m.closed(symbol) for symbol, own in fixed.items()}
        m.provisos.needs[count:] = (substitute(c, values) for c in m.provisos.needs[count:])
        return substitute(value, values)
    variable = _plain_variable(variable)
    symbols = symbols_of(variable)
    match body:
        case Op("apply", (roles.CONJUGATE as function, order, point)) if point is variable:
            if all(symbol.role == roles.ETA.role for symbol in symbols):
                return m.closed(op("apply", function, order + 1, point))
    if m.has_family and not has_quantity(body):
        labels = {label_of(symbol) for symbol in symbols}
        kinds = {m.atlas.kind_of(s) for s in (*body.free, *symbols) if label_of(s) in labels}
        if len(kinds - {None}) == 1 and not any(s.mark == STEP for s in body.free):
            return _as_written(m, body, variable)
    _refuse_constrained_laws(m, body, variable)
    return differentiating(m, variable, lambda inner, slope: slope(inner.closed(body), variable))


def _as_written(m: Meaning, body: Term, variable: Term) -> Term:
    """The gradient of a formula in the variable's own coordinates, constrained or not."""
    m.need(*map(m.closed, smoothness(body, frozenset(symbols_of(variable)))))
    inner = m.nearby()
    inner.domain = ()
    value = _gradient(inner, body, variable)
    m.need(*map(m.closed, inner.provisos.needs))
    return m.closed(guarded(value, body))


def _steps(m: Meaning, label: Label, kind: Kind) -> dict[Sym, Term]:
    own = (symbol.but(member=label.number) for symbol in m.atlas.symbols[kind])
    return {symbol: symbol.but(mark=STEP) for symbol in own}


def step(m: Meaning, symbol: Sym, kind: Kind) -> Term:
    """One system's steps are free; those of the others follow, as dη = I(θ) dθ does."""
    label = label_of(symbol)
    leading = m.frame.usage.steps[label]
    if kind == leading:
        return symbol
    if leading == "eta" and not m.atlas.has_eta_chart:
        raise Unsupported("θ is not known as a function of η")
    value = m.nearby(m.frame.with_kind(label, leading)).closed(symbol.but(mark=""))
    change = differential(value, _steps(m, label, leading))
    return guarded(substitute(change, m.values(label, leading)))


def tangency(m: Meaning, label: Label) -> Iterator[Term]:
    """A step keeps to its chart's equations: the entries of dη sum to zero on the simplex."""
    kind = m.frame.usage.steps.get(label, "theta")
    if kind != "theta" and not m.model.is_abstract:
        for condition in m.atlas.chart(kind).domain:
            if isinstance(condition, Op) and condition.head == "eq":
                level = m.labelled(condition.args[0] - condition.args[1], label)
                yield op("eq", differential(level, _steps(m, label, kind)), 0)


def parameters_of(m: Meaning, law: Term, given: Sequence[Term]) -> Term:
    """Those that are named, or else the law's own."""
    if not given and isinstance(law, Sym):
        return m.labelled(m.model.theta, label_of(law))
    if not given:
        member = laws.as_written(law) if is_op(law, "law") else None
        fixed = free_symbols(*member.constants.values()) if member else []
        in_order = (s for s in subterms(law) if isinstance(s, Sym) and s in law.free)
        given = [s for s in in_order if s.role != "keyword" and s not in fixed]
    listed = [part for term in given for part in parts(_plain_variable(term), "list")]
    is_listed = len(listed) != 1 or is_op(given[0], "list")
    return op("list", *listed) if is_listed else listed[0]


def fisher(m: Meaning, law: Term, *parameters: Term) -> Term:
    """E[score scoreᵀ]. The score is (∂θ)·(t − η), so this is (∂θ)·(∂η)."""
    variable = parameters_of(m, law, parameters)
    if not has_hessian_matrix(variable):
        raise Unsupported("write the information in such parameters as a quadratic form")
    _refuse_constrained_laws(m, law, variable)

    def information(inner: Meaning, slope: Slope) -> Term:
        member = laws.member_of(inner, law)
        if not op("list", *member.constants.values()).free.isdisjoint(symbols_of(variable)):
            return guarded(_by_scores(inner, member, variable))
        theta, eta = member.theta, member.value(member.model.gradient)
        if isinstance(variable, Sym) and variable.shape:
            return guarded(_of_vector(inner, slope, theta, eta, variable))
        rows = [
            [_paired(slope(theta, a), slope(eta, b)) for b in parts(variable, "list")]
            for a in parts(variable, "list")
        ]
        return guarded(_matrix(rows, variable))

    return differentiating(m, variable, information)


def _paired(first: Term, second: Term) -> Term:
    return guarded(pairing(without_guards(first), without_guards(second)))


def _matrix(rows: list[list[Term]], variable: Term) -> Term:
    return (
        op("list", *(op("list", *row) for row in rows)) if is_op(variable, "list") else rows[0][0]
    )


def _of_vector(m: Meaning, slope: Slope, theta: Term, eta: Term, variable: Sym) -> Term:
    if without_guards(theta) is variable:
        return slope(eta, variable)
    if m.has_family and m.atlas.kind_of(variable) == "eta":
        return slope(theta, variable)
    u, v = (Sym(name, variable.shape, role="direction") for name in "uv")
    m.need(*smoothness(guarded(theta), frozenset({variable})))
    form = pairing(differential(theta, {variable: u}), differential(eta, {variable: v}))
    return m.kernel.gradient(m.kernel.gradient(form, v), u)


def _by_scores(m: Meaning, member: Member, variable: Term) -> Term:
    """Where a fixed parameter varies, the family is no longer exponential in it."""
    symbols = symbols_of(variable)
    support = member.value(op("and", *member.model.support or ()))
    if any(s.shape or s in support.free for s in symbols) or has_head(variable, "index", "pow"):
        raise Unsupported("the support moves with this parameter")
    density = laws.log_density_of(m, member, laws.sample_of(member))
    scores = [context().simplify(derivative(without_guards(density), s)) for s in symbols]
    return _matrix([[laws.mean(m, member, a * b) for b in scores] for a in scores], variable)
