"""A term that acts on vectors entry by entry, as a term in scalars."""

from symbolic.conditions import COMPARISONS
from symbolic.functions import ENTRYWISE
from symbolic.kernel import context
from symbolic.shapes import shape
from symbolic.terms import ONE, Op, Sym, Term, is_op
from symbolic.trees import rewrite, subterms


def as_scalar(term: Term) -> tuple[Term, dict[Sym, Term]]:
    """The term with a scalar symbol for each vector and each sum, and what these stand for."""
    names: dict[Term, Sym] = {}

    def visit(node: Term) -> Term:
        if is_op(node, "ones"):
            return ONE
        if isinstance(node, Op) and (node.head in ENTRYWISE or node.head in COMPARISONS):
            return Op(node.head, tuple(map(visit, node.args)))
        if not any(map(shape, subterms(node))):
            return node
        return names.setdefault(node, Sym(f"v{len(names)}", role="entry"))

    return visit(term), {name: node for node, name in names.items()}


def on_vectors(binder: Term) -> Term | None:
    """The body of a sum or a `forall` over the entries θᵢ, as a term in the vectors θ."""
    match binder:
        case Op("sum" | "forall", (body, index, low, high)) if low is ONE:
            whole = rewrite(body, lambda node: _vector_of(node, index, high))
            return None if index in whole.free else whole
    return None


def _vector_of(node: Term, index: Term, size: Term) -> Term:
    match node:
        case Op("index", (vector, place)) if place is index and len(shape(vector)) == 1:
            return vector if context().equal(shape(vector)[0], size) else node
    return node


def for_all_entries(condition: Term) -> Term:
    return on_vectors(condition) or condition
