"""Vectors and matrices: as sums of words, by a formula for their entries, or entry by entry."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING

from flint import fmpq

from symbolic.functions import ENTRYWISE
from symbolic.kernel import forms, fractions, matrices
from symbolic.kernel.entries import entry, is_listed, items
from symbolic.shapes import shape
from symbolic.terms import ONE, Op, Sym, Term, is_op, mul, op
from symbolic.textbook.factors import factors_of, multiplied
from symbolic.textbook.features import is_negative, is_tall, last_factor
from symbolic.textbook.measure import cost
from symbolic.trees import calls, replaced

if TYPE_CHECKING:
    from symbolic.textbook.writer import Writer

_WORTH_FACTORING = 0.8
_MAX_FACTORED_ENTRIES = 36


def written(w: Writer, tensor: Term) -> Term:
    if is_listed(tensor):
        return _listed(w, tensor)
    found = matrices.combination(w.n, tensor)
    if not found:
        return w.n.canonical(tensor)
    by_formula = ("each", "ones", *ENTRYWISE) if len(shape(tensor)) == 1 else ("each",)
    if any(is_op(word, *by_formula) for word in found):
        return _by_entries(w, tensor)
    return w.form(forms.total(forms.multiply(c, forms.single(word)) for word, c in found.items()))


def _by_entries(w: Writer, tensor: Term) -> Term:
    indices = w.n.open_indices(tensor)
    body = w.form(w.normal(entry(tensor, *indices)))
    for index in reversed(indices):
        body = op("each", body, index, ONE, w.term(w.n.ranges[index][1]))
    return body


def whole(vector: Term) -> Term:
    """(exp θᵢ)ᵢ as exp θ, for a vector that stands inside a formula."""
    match vector:
        case Op("each", (body, Sym() as index, _, size)) if not shape(body):
            if index not in body.free:
                return multiplied(*factors_of(body * op("ones", size)))
            lifted = without_index(body, index)
            return vector if index in lifted.free else lifted
    return vector


def without_index(term: Term, index: Term) -> Term:
    """With each vector in place of its entry."""
    entries = (call for call in calls(term, "index") if call.args[1:] == (index,))
    return replaced(term, {call: call.args[0] for call in entries})


def _listed(w: Writer, tensor: Term) -> Term:
    """Entry by entry; or, for a matrix, with the factors that all its entries share in front."""
    rows = items(tensor)
    plain = op("list", *map(w.term, rows))
    if len(shape(tensor)) != 2 or not 1 < len(rows) ** 2 <= _MAX_FACTORED_ENTRIES:
        return plain
    cells = [[w.normal(cell) for cell in items(row)] for row in rows]
    found = [fractions.factor(cell) for row in cells for cell in row if cell]
    if len(found) <= len(rows):
        return plain
    shared = [atom for atom in found[0][1] if all(atom in powers for _, powers in found)]
    common = {atom: min(powers[atom] for _, powers in found) for atom in shared}
    if not common:
        return plain
    size = reduce(fmpq.gcd, (number for number, _ in found))

    def taken_out(number: fmpq) -> Term:
        factor = mul(forms.exponent(number), *(atom**power for atom, power in common.items()))
        if number > 0 and is_negative(w.term(items(rows[0])[0] / factor)):
            return taken_out(-number)
        inner = (op("list", *(w.term(cell / factor) for cell in items(row))) for row in rows)
        return w.product(number, common, op("list", *inner))

    factored = taken_out(size)
    is_clumsy = any(map(is_tall, calls(last_factor(factored), "add")))
    return plain if is_clumsy or cost(factored) > _WORTH_FACTORING * cost(plain) else factored
