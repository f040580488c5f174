"""Indexed sums: taken term by term, with what doesn't depend on the index moved outside."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from flint import fmpq, fmpq_poly

from symbolic.conditions import Domain, positive
from symbolic.errors import Unsupported
from symbolic.kernel import chains, forms, fractions
from symbolic.kernel.defined import conditions_of, is_infinite
from symbolic.kernel.entries import contraction, unrolled
from symbolic.kernel.forms import Form, Monomial
from symbolic.shapes import shape
from symbolic.terms import BINDERS, Num, Op, Sym, Term, add, as_integer, exp, is_op, log, mul, op
from symbolic.trees import calls, has_head, substitute, subterms

if TYPE_CHECKING:
    from symbolic.kernel.normal import Normalizer

_MAX_SUMMED_POWER = 30
_MAX_SHORT = 2000
_MAX_IN_LOOP = 64  # inside a sum that is not written out
_MAX_UNROLLED = 20_000  # in nested series together


def of_binder(n: Normalizer, binder: Op) -> Form:
    body, variable, low, high = binder.args
    assert isinstance(variable, Sym)
    if _stays_unopened(binder):
        return _unopened(n, binder)
    if binder.head not in ("sum", "product"):
        raise Unsupported("a vector or a condition stands where a scalar must")
    low, high = n.canonical(low), n.canonical(high)
    if has_head(body, "list") or _is_short_series(n, body, variable, low, high):
        bodies = unrolled(op(binder.head, body, variable, low, high))
        if bodies is not None:
            return n.form(add(*bodies) if binder.head == "sum" else mul(*bodies))
    index = n.open_index(low, high, binder)
    body = substitute(body, {variable: index})
    if binder.head == "sum":
        return summed(n, n.form(body), index)
    for sign in (1, -1):
        if n.holds(positive(sign * body)):
            size = exp(op("sum", log(sign * body), index, low, high))
            return n.form(Num(sign) ** (high - low + 1) * size)
    return n.atom(n.bind("product", index, lambda v: n.written(n.at(body, index, v)), body))


def _stays_unopened(term: Term) -> bool:
    if not isinstance(term, Op) or term.head not in BINDERS:
        return False
    return term.head == "integral" or any(map(is_infinite, term.args[2:]))


def _is_short_series(n: Normalizer, body: Term, variable: Sym, low: Term, high: Term) -> bool:
    entries = calls(body, "index", "delta")
    subscripts = (p.args[1:] if p.head == "index" else p.args for p in entries)
    of_entries = any(variable in index.free for indices in subscripts for index in indices)
    if as_integer(low) is None or as_integer(high) is None:
        return False
    in_loop = not (body.free - {variable}).isdisjoint(n.ranges)
    length, most = _length(low, high), 1 if of_entries else _MAX_IN_LOOP if in_loop else _MAX_SHORT
    return length <= most and length * _repeats(body) <= _MAX_UNROLLED


def _length(low: Term, high: Term) -> int:
    first, last = as_integer(low), as_integer(high)
    return 1 if first is None or last is None else last - first + 1


@lru_cache(maxsize=1 << 8)
def _repeats(term: Term) -> int:
    """How often the innermost body is written, once the short series in the term are."""
    if not isinstance(term, Op) or not has_head(term, "sum", "product"):
        return 1
    inner = max(map(_repeats, term.args))
    whole = inner * _length(*term.args[2:]) if is_op(term, "sum", "product") else inner
    return whole if whole <= _MAX_UNROLLED else inner


def _unopened(n: Normalizer, binder: Op) -> Form:
    """An integral or a series isn't split, since its parts might diverge."""
    body, variable, low, high = binder.args
    assert isinstance(variable, Sym)
    depth = sum(map(_stays_unopened, subterms(body)))
    name = Sym(f"x{depth}", role="bound")
    while name in binder.free.union(*(condition.free for condition in n.domain)):
        name = name.but(name=name.name + "0")
    low, high = (limit if is_infinite(limit) else n.canonical(limit) for limit in (low, high))
    inner = n.assuming(_range(n, binder.head, name, low, high))
    if not (form := fractions.lowest_terms(inner.at(body, variable, name))):
        return {}
    outside = {
        atom: power
        for atom, power in fractions.together(form)[0].items()
        if name not in atom.free and binder.head != "product" and n.is_nonzero(atom)
    }
    form = forms.multiply(form, forms.from_powers({a: -e for a, e in outside.items()}))
    lead = fmpq(1) if binder.head == "product" else forms.leading(form)
    whole = op(binder.head, inner.written(forms.scale(form, 1 / lead)), name, low, high)
    return forms.multiply(forms.from_powers(outside, lead), n.atom(whole))


def _range(n: Normalizer, head: str, x: Sym, low: Term, high: Term) -> Domain:
    if head != "integral":
        return op("integer", x), op("ge", x, low), op("le", x, high)
    return (op("gt", x, low), op("lt", x, high)) if n.holds(op("lt", low, high)) else ()


def as_sum(n: Normalizer, atom: Term) -> Op | None:
    """A finite sum that the normal form wrote, or a dot product as one."""
    match atom:
        case Op("sum", (_, variable, *_)) if variable in n.ranges:
            return atom
        case Op("dot"):
            opened = contraction(atom)
            return opened if isinstance(opened, Op) and opened.head == "sum" else None
    return None


def under_one_sum(n: Normalizer, form: Form) -> Form | None:
    """f + g + c/count at an open index, for a form Σf + Σg + c over a range that isn't empty."""
    first = next((s for a in forms.atoms(form) if is_op(a, "sum") and (s := as_sum(n, a))), None)
    if first is None or not n.holds(op("ge", first.args[3], first.args[2])):
        return None
    index = n.open_index(first.args[2], first.args[3], forms.to_term(form))
    return forms.total(_summand(n, monomial, c, index) for monomial, c in form.items())


def _summand(n: Normalizer, monomial: Monomial, c: fmpq, index: Sym) -> Form:
    low, high = n.ranges[index]
    for atom in sorted(
        (a for a, power in monomial if power == 1), key=lambda a: (-a.size, a.order)
    ):
        match as_sum(n, atom):
            case Op("sum", (body, Sym() as variable, first, last)) if (first, last) == (low, high):
                return forms.multiply({monomial - {(atom, 1)}: c}, n.at(body, variable, index))
    return forms.multiply({monomial: c}, n.form(1 / (high - low + 1)))


def summed(n: Normalizer, form: Form, index: Sym) -> Form:
    """The sum of a form over the range of an open index."""
    groups = forms.grouped(fractions.cancelled(form), lambda atom: index in atom.free)
    return forms.total(
        forms.multiply(outside, _sum_of_monomial(n, monomial, index))
        for monomial, outside in groups.items()
    )


def _sum_of_monomial(n: Normalizer, monomial: Monomial, index: Sym) -> Form:
    low, high = n.ranges[index]
    powers = dict(monomial)
    degree = powers.get(index, 0)
    if powers.keys() <= {index} and degree in range(_MAX_SUMMED_POWER):
        bernoulli = [forms.exponent(c) for c in fmpq_poly.bernoulli_poly(int(degree) + 1).coeffs()]
        ends = (c * ((high + 1) ** k - low**k) for k, c in enumerate(bernoulli))
        return n.form(add(*ends) / (degree + 1))
    body = forms.to_term({monomial: fmpq(1)})
    atoms = forms.atoms({monomial: fmpq(1)})
    for atom in atoms:
        if isinstance(atom, Op) and atom.head == "delta" and index in atom.args:
            other = atom.args[atom.args[0] is index]
            within = op("and", op("integer", other), op("le", low, other), op("le", other, high))
            if index not in other.free and n.holds(within):
                return n.at(body, index, other)
    if (chain := chains.joined(n, monomial, index)) is not None:
        return chain
    if (completed := _over_all_entries(n, body, index)) is not None:
        return completed
    for atom in atoms:
        if powers[atom] == 1 and (swapped := _interchanged(n, powers, atom, index)) is not None:
            return swapped
    return n.atom(n.bind("sum", index, lambda v: forms.to_term(n.at(body, index, v)), body))


def _over_all_entries(n: Normalizer, body: Term, index: Sym) -> Form | None:
    """A sum over all entries but the last, as the whole sum less that entry."""
    low, high = n.ranges[index]
    sizes = {
        n.canonical(shape(part.args[0])[0])
        for part in calls(body, "index")
        if part.args[1:] == (index,)
    }
    if len(sizes) != 1 or (size := sizes.pop()) is not n.canonical(high + 1):
        return None
    last = substitute(body, {index: size})
    if not all(map(n.holds, (op("ge", size, low), *conditions_of(last)))):
        return None
    return n.form(op("sum", body, index, low, size) - last)


def _interchanged(
    n: Normalizer, powers: dict[Term, forms.Exponent], inner: Term, index: Sym
) -> Form | None:
    """Σᵢ uᵢ Σⱼ Aᵢⱼ f(j) as Σⱼ (Aᵀu)ⱼ f(j): the order of summation in which one sum closes."""
    match inner:
        case Op("sum", (body, Sym() as variable, low, high)) if variable in n.ranges:
            if index in low.free | high.free:
                return None
            rest = forms.from_powers({a: e for a, e in powers.items() if a is not inner})
            other = n.open_index(low, high, inner, index, forms.to_term(rest))
            whole = forms.multiply(rest, n.at(body, variable, other))
            closed = []
            for key, outside in forms.grouped(whole, lambda atom: index in atom.free).items():
                if (chain := chains.joined(n, key, index)) is None:
                    return None
                closed.append(forms.multiply(outside, chain))
            return summed(n, forms.total(closed), other)
    return None
