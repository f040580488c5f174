"""Rewrites that let the kernel close sums of Kronecker's δ."""

from symbolic.conditions import in_range
from symbolic.kernel import Context
from symbolic.kernel.entries import entry
from symbolic.shapes import shape
from symbolic.terms import ONE, ZERO, Op, Sym, Term, add, op
from symbolic.trees import calls, fresh_index, has_head, replaced, rewrite, substitute


def linear_in_deltas(term: Term) -> Term:
    """With f(δ) as f(0) + δ (f(1) − f(0)), in each sum and at the top."""

    def expanded(body: Term, index: Term | None) -> Term:
        deltas = (delta for delta in calls(body, "delta") if delta.free <= body.free)
        for delta in () if shape(body) else deltas:
            if index is None or index in delta.args:
                off, on = (expanded(replaced(body, {delta: v}), index) for v in (ZERO, ONE))
                return off + delta * (on - off)
        return body

    def in_sum(node: Term) -> Term:
        if isinstance(node, Op) and node.head == "sum":
            return op("sum", expanded(*node.args[:2]), *node.args[1:])
        return node

    return expanded(rewrite(term, in_sum), None)


def with_ends_apart(term: Term, kernel: Context) -> Term:
    """Σⱼ f(Σᵢ θᵢ δᵢⱼ) as f(0) + Σⱼ f(θⱼ), where i stops one short of j at either end."""
    if not isinstance(term, Op) or not has_head(term, "delta"):
        return term
    if term.head == "sum" and (found := _picked(term, kernel)) is not None:
        return found
    return Op(term.head, tuple(with_ends_apart(part, kernel) for part in term.args))


def _picked(total: Op, kernel: Context) -> Term | None:
    """The sum, with the sums of δ in its body closed."""
    body, variable, low, high = total.args
    assert isinstance(variable, Sym)
    index = fresh_index(total, *kernel.domain)
    body = rewrite(substitute(body, {variable: index}), _entry_taken)
    picking = [part for part in calls(body, "sum", "dot") if _picks(part, index, body)]
    spans = [part.args[2:] for part in picking if part.head == "sum"]

    def at(end: Term) -> Term:
        closed = {part: kernel.simplify(substitute(part, {index: end})) for part in picking}
        return substitute(replaced(body, closed), {index: end})

    ranges = ((low, high, ()), (low, high - 1, (high,)), (low + 1, high, (low,)))
    for first, last, apart in ranges if picking else ():
        if apart and not kernel.holds(op("le", low, high)):
            break
        if all(kernel.equal(a, first) and kernel.equal(b, last) for a, b in spans):
            within = kernel.assuming(*in_range(index, first, last))
            closed = {part: within.simplify(part) for part in picking}
            if not any(_picks(s, index, v) for v in closed.values() for s in calls(v, "sum")):
                return add(*map(at, apart), op("sum", replaced(body, closed), index, first, last))
    return None


def _entry_taken(node: Term) -> Term:
    return entry(*node.args) if isinstance(node, Op) and node.head == "index" else node


def _picks(part: Term, index: Sym, around: Term) -> bool:
    """Whether the part is an innermost sum of δ, which depends on no other inner index."""
    if index not in part.free or not part.free <= around.free or not has_head(part, "delta"):
        return False
    return not any(has_head(p, "delta") for p in calls(part, "sum", "dot") if p is not part)
