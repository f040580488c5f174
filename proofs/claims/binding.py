"""The statistical heads, and the symbols that they bind, which a term's own `free` doesn't know."""

from collections.abc import Mapping

from families.model import blocks
from symbolic.terms import BINDERS, Op, Sym, Term, is_op
from symbolic.trees import heads, substitute

QUANTITIES = frozenset({
    "apply", "bregman", "kl", "entropy", "cross_entropy", "density", "expectation", "covariance",
    "sum_over", "integral_over", "fisher", "grad", "named", "law", "member_at",
})  # fmt: skip


def has_quantity(term: Term) -> bool:
    return not QUANTITIES.isdisjoint(heads(term))


def bound_by(term: Op) -> list[frozenset[Sym]]:
    """For each argument, the symbols that the head binds there."""
    bound = [frozenset[Sym]()] * len(term.args)
    match term.head, term.args:
        case head, (_, variable, *_) if head in BINDERS or head in ("sum_over", "integral_over"):
            bound[:2] = [frozenset(blocks(variable))] * 2
        case "expectation" | "covariance", (body, under):
            own = _of_role(body, "sample")
            bound[0] = own if own or is_op(under, "law") else _of_role(body, "x")
        case "named", (Sym("cumulant"), _, _, body):
            bound[3] = _of_role(body, "x") or frozenset({Sym("x")})
    return bound


def _of_role(term: Term, role: str) -> frozenset[Sym]:
    return frozenset(symbol for symbol in term.free if symbol.role == role)


def unbound(term: Term) -> frozenset[Sym]:
    if not isinstance(term, Op) or not has_quantity(term):
        return term.free
    pairs = zip(term.args, bound_by(term), strict=True)
    return frozenset[Sym]().union(*(unbound(argument) - bound for argument, bound in pairs))


def renamed(term: Term, names: Mapping[Sym, Term]) -> Term:
    """With new names, which occur nowhere in the term, for some unbound symbols."""
    if not isinstance(term, Op) or not has_quantity(term):
        return substitute(term, names)
    pairs = zip(term.args, bound_by(term), strict=True)
    own = (renamed(a, {s: names[s] for s in names if s not in bound}) for a, bound in pairs)
    return Op(term.head, tuple(own))
