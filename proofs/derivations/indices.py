"""Vectors that a book writes entry by entry."""

from symbolic.conditions import Domain, in_range
from symbolic.kernel.entries import entry
from symbolic.shapes import shape
from symbolic.terms import BINDERS, Op, Sym, Term, is_op, op
from symbolic.trees import fresh_index, rewrite, substitute


def apart_from(term: Term, *indices: Term) -> Term:
    """With no sum that runs over one of these indices."""

    def renamed(node: Term) -> Term:
        match node:
            case Op(head, (body, Sym() as variable, *limits)) if (
                head in BINDERS and variable in indices
            ):
                other = fresh_index(node, *indices)
                return op(head, substitute(body, {variable: other}), other, *limits)
        return node

    return rewrite(term, renamed)


def entry_at(tensor: Term, *indices: Term) -> Term:
    return apart_from(entry(tensor, *indices), *indices)


def free_indices(vector: Term, count: int) -> tuple[list[Sym], Domain]:
    """Indices for a vector that is written by its entries, and their ranges. Others have none."""
    indices: list[Sym] = []
    for _ in range(count if is_op(vector, "each") else 0):
        indices.append(fresh_index(*vector.free, *indices))
    return indices, tuple(c for index in indices for c in in_range(index, 1, shape(vector)[0]))
