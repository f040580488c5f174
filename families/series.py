"""The infinite sums and the integrals that a term holds, and whether one diverges."""

from symbolic.inversion.limits import limit
from symbolic.kernel import Context, context
from symbolic.kernel.defined import conditions_of, is_infinite
from symbolic.numeric.enclosure import truth
from symbolic.terms import INFINITY, Num, Op, Sym, Term, log, op
from symbolic.trees import calls

_FAR = Num(10**6)


def series_in(term: Term) -> list[Op]:
    """Integrals too."""
    return [s for s in calls(term, "sum", "integral") if conditions_of(s) == (op("exists", s),)]


def is_proper(total: Op, kernel: Context) -> bool:
    """Whether it is an integral of what is defined, and so continuous, on a closed interval."""
    body, x, low, high = total.args
    if total.head != "integral" or is_infinite(high - low) or x in op("and", *kernel.domain).free:
        return False
    on_it = kernel.assuming(op("ge", x, low), op("le", x, high))
    is_ordered = not kernel.undischarged(high - low) and kernel.holds(op("le", low, high))
    return is_ordered and not on_it.undischarged(body)


def diverges(total: Term) -> bool:
    """Whether its terms, in no other symbol, tend to infinity even when weighted by the distance
    from 0 (at an infinite end) or from the end (of an integral). By a limit, and at a point.
    """
    if total not in series_in(total) or total.free:
        return False
    assert isinstance(total, Op)
    body, x, low, high = total.args
    assert isinstance(x, Sym)
    for end, side in ((low, 1), (high, -1)):
        if is_infinite(end):
            size, near = log(body) + log(-side * x), -side * _FAR
        elif total.head == "integral":
            size, near = log(body) + log(side * (x - end)), end + side / _FAR
        else:
            continue
        if truth(op("gt", size, 0), {x: near}) and limit(size, x, end, side, context()) is INFINITY:
            return True
    return False
