"""Relations between sums: other limits, a shifted index, and induction on the upper limit."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, permutations

from symbolic.conditions import conjuncts
from symbolic.errors import Unsupported
from symbolic.kernel import forms, sums
from symbolic.kernel.defined import conditions_of, is_infinite
from symbolic.kernel.forms import Form
from symbolic.kernel.normal import Normalizer
from symbolic.terms import INFINITY, ONE, Num, Op, Sym, Term, add, op
from symbolic.trees import calls, replaced, sizes_of, substitute

_MAX_COMPARED = 24
_PEELED = range(1, 9)


def _opened(n: Normalizer, found: list[Op]) -> dict[Op, Op]:
    """Each sum or dot product, and the same as a sum."""
    pairs = (
        (call, call if call.head == "sum" and call.args[3] is INFINITY else sums.as_sum(n, call))
        for call in found
    )
    return dict(islice(((call, whole) for call, whole in pairs if whole), _MAX_COMPARED))


def _at(loop: Op, value: Term) -> Term:
    body, index = loop.args[:2]
    assert isinstance(index, Sym)
    return substitute(body, {index: value})


def common_ranges(n: Normalizer, found: list[Op]) -> Iterator[tuple[Term, Term]]:
    """Take the last or first few terms off a sum that reaches further than another."""
    opened = _opened(n, found)
    for (original, long), (_, short) in permutations(opened.items(), 2):
        body, index, low, high = long.args
        late, early = n.gap(high, short.args[3]) or 0, n.gap(short.args[2], low) or 0
        if late in _PEELED and n.holds(op("ge", high - late, low - 1)):
            last = (_at(long, high - j) for j in range(late))
            yield original, add(op("sum", body, index, low, high - late), *last)
        elif early in _PEELED and n.holds(op("ge", high, low + early - 1)):
            first = (_at(long, low + j) for j in range(early))
            yield original, add(op("sum", body, index, low + early, high), *first)


def shifts(n: Normalizer, found: list[Op]) -> Iterator[tuple[Term, Term]]:
    """Σ f(k) as Σ f(k + s), where that brings in the terms of another sum."""
    for (original, moved), (model, fixed) in permutations(_opened(n, found).items(), 2):
        body, index, low, high = moved.args
        entries = (entry for entry in calls(body, "index") if index in entry.args)
        if index not in replaced(body, dict.fromkeys(entries, ONE)).free:
            continue  # there is nothing but uᵢ, which is as plain as can be
        if _at(moved, fixed.args[1]) is fixed.args[0]:
            continue
        for step in filter(None, dict.fromkeys((n.gap(low, fixed.args[2]), 1, -1, 2, -2))):
            shifted = _at(moved, index + step)
            with suppress(Unsupported):
                if model in forms.atoms(n.form(op("sum", shifted, index, *fixed.args[2:]))):
                    limits = (
                        limit if is_infinite(limit) else limit - step for limit in (low, high)
                    )
                    yield original, op("sum", shifted, index, *limits)
                    return


def induction(n: Normalizer, form: Form) -> tuple[Normalizer, list[Form]] | None:
    """What must be zero for f(m) to be so, where sums or products in it run up to m.

    That is f at the least m, and a·f(m + 1) − b·f(m) for any b and any a that is never zero.
    """
    term = forms.to_term(form)
    loops = calls(term, "sum", "product")
    limits = (m for loop in loops for m in loop.args[3].free if m not in loop.args[0].free)
    counts = term.free.intersection(limits) - sizes_of(term.free)
    # The range of an open index may depend on m.
    if len(counts) != 1 or not term.free.isdisjoint(n.ranges):
        return None
    [m] = counts
    if not n.holds(op("integer", m)):
        return None
    start = next((Num(k) for k in range(4, -2, -1) if n.holds(op("ge", m, k))), None)
    if start is None:
        return None
    others = (condition for condition in conjuncts(n.domain) if m not in condition.free)
    onward = Normalizer((*others, op("integer", m), op("ge", m, start)))
    if not all(map(onward.holds, conditions_of(term))):
        return None
    growing = (x for x in loops if m not in x.args[2].free and n.gap(x.args[3], m) is not None)
    peeled = {
        after: _with_last_apart(after) for after in (substitute(x, {m: m + 1}) for x in growing)
    }
    now, then = onward.form(term), onward.form(replaced(substitute(term, {m: m + 1}), peeled))
    atom = next((a for a in forms.atoms(now) if calls(a, "sum", "product") and m in a.free), ONE)
    a, b = (forms.coefficients(f, atom).get(1, {}) for f in (now, then))
    if not onward.is_nonzero(forms.to_term(a)):
        return None
    step = forms.subtract(forms.multiply(a, then), forms.multiply(b, now))
    return onward, [onward.at(term, m, start), step]


def _with_last_apart(loop: Term) -> Term:
    assert isinstance(loop, Op)
    rest, last = op(loop.head, *loop.args[:3], loop.args[3] - 1), _at(loop, loop.args[3])
    return rest + last if loop.head == "sum" else rest * last
