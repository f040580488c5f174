"""Sums over an index, series and integrals."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from symbolic.conditions import in_range
from symbolic.kernel import forms, relations
from symbolic.kernel.defined import is_infinite
from symbolic.kernel.entries import entry
from symbolic.kernel.forms import Form, Monomial
from symbolic.shapes import shape
from symbolic.terms import BINDERS, ONE, Op, Sym, Term, is_op, op, parts
from symbolic.textbook.factors import factors_of, multiplied
from symbolic.textbook.linear import linear_terms
from symbolic.textbook.measure import best
from symbolic.textbook.summands import summed
from symbolic.trees import calls, free_symbols, fresh_index, heads, substitute, subterms

if TYPE_CHECKING:
    from symbolic.textbook.writer import Writer


def is_series(binder: Op) -> bool:
    return binder.head == "integral" or (
        binder.head == "sum" and any(map(is_infinite, binder.args[2:]))
    )


def series(w: Writer, binder: Op) -> Term:
    """A sum or integral as it stands, its body written knowing the range of its variable."""
    body, variable, low, high = binder.args
    own = [p.args[1] for p in calls(w.source, "sum", "integral") if is_series(p)]
    if (
        isinstance(variable, Sym)
        and variable.role.startswith("bound")
        and own
        and own[0] not in binder.free
    ):
        body, variable = substitute(body, {variable: own[0]}), own[0]
    known = [
        c for i in free_symbols(binder) if i in w.n.ranges for c in in_range(i, *w.n.ranges[i])
    ]
    if binder.head == "sum":
        known += in_range(variable, low, high)
    else:
        known += [op("lt", low, variable), op("lt", variable, high)]
    body = w.assuming(body, [condition for condition in known if not is_infinite(condition)])
    tidy = _bound(w, binder.head, body, variable, low, high)
    return tidy if relations.vanishes(w.n, w.n.form(tidy - binder)) else binder


def _bound(w: Writer, head: str, body: Term, variable: Term, *limits: Term) -> Term:
    """With the factors that don't depend on the variable outside."""
    coefficient, factors = factors_of(body)
    inside = [pair for pair in factors if variable in pair[0].free]
    outside = [pair for pair in factors if variable not in pair[0].free]
    limits = tuple(limit if is_infinite(limit) else w.term(limit) for limit in limits)
    whole = op(head, multiplied(1, inside), variable, *limits)
    return multiplied(coefficient, [*outside, (whole, 1)])


def merged_sums(w: Writer, form: Form) -> Iterator[Term]:
    """Sums over one range under one sign, or each summand of their joint body under its own."""
    sums = {
        rest | {(atom, 1)}: atom
        for rest, atom, _ in linear_terms(form, "sum", "dot")
        if not is_series(atom) and not is_op(atom.args[1], "matmul")
    }
    if limits := next((atom.args[2:] for atom in sums.values() if atom.head == "sum"), None):
        index = w.n.open_index(limits[0], limits[1], *forms.atoms(form))
        alike = {monomial: atom for monomial, atom in sums.items() if _range(w, atom) == limits}
        for taken in _selections(w, form, alike, index):
            body = w.form(forms.total(taken.values()))
            ways = ([body], parts(body, "add"))
            merged = best(summed(_sum_of(w, piece, index) for piece in way) for way in ways)
            yield summed([merged, w.form({m: c for m, c in form.items() if m not in taken})])


def _selections(
    w: Writer, form: Form, sums: dict[Monomial, Op], index: Sym
) -> Iterator[dict[Monomial, Form]]:
    """The terms to merge, with their bodies: sums that are no argument elsewhere; all; K as Σ 1."""
    arguments = (a for atom in forms.atoms(form) if isinstance(atom, Op) for a in atom.args)
    nested = {part for argument in arguments for part in subterms(argument)}
    bodies = {
        m: forms.multiply({m - {(a, 1)}: form[m]}, _body(w, a, index)) for m, a in sums.items()
    }
    low, high = w.n.ranges[index]
    counts = {m: {m - {(high, 1)}: c} for m, c in form.items() if low is ONE and (high, 1) in m}
    ways = [
        {m: body for m, body in bodies.items() if sums[m] not in nested},
        bodies,
        counts | bodies,
    ]
    return (way for place, way in enumerate(ways) if len(way) > 1 and way not in ways[:place])


def _range(w: Writer, atom: Op) -> tuple[Term, ...]:
    return atom.args[2:] if atom.head == "sum" else (ONE, w.n.canonical(shape(atom.args[0])[0]))


def _body(w: Writer, atom: Op, index: Sym) -> Form:
    if atom.head == "dot":
        return w.n.form(entry(atom.args[0], index) * entry(atom.args[1], index))
    body, variable, *_ = atom.args
    assert isinstance(variable, Sym)
    return w.n.at(body, variable, index)


def _sum_of(w: Writer, body: Term, index: Sym) -> Term:
    low, high = w.n.ranges[index]
    if index not in body.free:
        return w.times(w.n.form(high - low + 1), {}, body)
    return _bound(w, "sum", body, index, low, high)


def with_plain_indices(term: Term, source: Term) -> Term:
    """The kernel's indices renamed i, j, k from the outside in. A count from 0 keeps its letter."""
    counters = {b.args[2]: b.args[1] for b in calls(source, "sum") if b.args[2] is not ONE}

    def renamed(node: Term, taken: tuple[Term, ...]) -> Term:
        if not isinstance(node, Op) or heads(node).isdisjoint(BINDERS):
            return node
        if node.head not in BINDERS:
            return Op(node.head, tuple(renamed(argument, taken) for argument in node.args))
        body, variable, *limits = node.args
        assert isinstance(variable, Sym)
        if variable.role.startswith("index") or variable in taken:
            name = counters.get(limits[0])
            name = fresh_index(*taken) if name is None or name in taken else name
            body, variable = substitute(body, {variable: name}), name
        inner = renamed(body, (*taken, variable))
        return op(node.head, inner, variable, *(renamed(limit, taken) for limit in limits))

    return renamed(term, tuple(source.free | term.free))
