"""Ways to write a sum: collected by its functions, or in factors."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache, reduce
from itertools import permutations
from typing import TYPE_CHECKING

from flint import fmpq

from symbolic.kernel import forms, fractions
from symbolic.kernel.forms import Form, Monomial
from symbolic.notation import anonymous, members
from symbolic.shapes import shape
from symbolic.terms import Op, Term, is_op, op
from symbolic.textbook import logarithms
from symbolic.textbook.features import is_differential, is_letter, is_plain_exponential
from symbolic.textbook.linear import linear_terms, replaced
from symbolic.textbook.measure import SYMBOL, best, cost
from symbolic.textbook.summands import summed
from symbolic.trees import calls, heads

if TYPE_CHECKING:
    from symbolic.textbook.writer import Writer

_ALGEBRAIC = frozenset({"add", "mul", "abs", "exp", "e", "pi", "index", "sin", "cos", "pow"})
_LINEAR = ("log", "logmultigamma", "polygamma", "multidigamma", "dot", "trace")
_MAX_DENOMINATORS = 4


def _is_function(atom: Term) -> bool:
    return (isinstance(atom, Op) and atom.head not in _ALGEBRAIC) or is_differential(atom)


@lru_cache(maxsize=1 << 14)
def function_part(monomial: Monomial) -> Monomial:
    """Beside a logarithm, a sum is part of the coefficient: (1 − Σηᵢ) log(1 − Σηᵢ)."""
    found = [pair for pair in monomial if pair[1] > 0 and _is_function(pair[0])]
    for below in fractions.denominators(monomial) if found else ():
        if not all(map(function_part, forms.inside(below))):  # (x − log m)/(y − log m) is whole
            found = [pair for pair in found if pair[0] not in calls(below, "log")]
    if len(found) > 1 and any(is_op(atom, "log") for atom, _ in found):
        found = [pair for pair in found if not is_op(pair[0], "sum", "dot")]
    return frozenset(found)


def is_mixed(form: Form) -> bool:
    return len(set(map(function_part, form))) > 1


def is_plain(form: Form) -> bool:
    """A sum and difference of letters, which no rule can improve."""
    pairs = [pair for monomial in form for pair in monomial]
    is_linear = all(len(monomial) < 2 and abs(c) == 1 for monomial, c in form.items())
    return is_linear and all(power == 1 and is_letter(atom) for atom, power in pairs)


def bessel_recurrence(w: Writer, form: Form) -> Iterator[Term]:
    """Of three neighbouring orders, the highest is given by the other two."""
    for _, atom, _ in linear_terms(form, "besseli") if w.may_search(form) else ():
        order, x = atom.args
        middle, lowest = (op("besseli", order - k, x) for k in (1, 2))
        lower = {a for call in (middle, lowest) for a in forms.atoms(w.n.form(call))}
        if len(lower) == 2 and lower <= set(forms.atoms(form)) and w.n.is_nonzero(x):
            by = w.n.form(lowest - 2 * (order - 1) / x * middle)
            if all(dict(monomial).get(atom, 0) in (0, 1) for monomial in form):
                yield w.form(replaced(form, atom, 1, by))
                return


def collected(w: Writer, form: Form) -> Iterator[Term]:
    """The table of functions by coefficients, read by rows, or by columns if clearly better."""
    if not is_mixed(form):
        return
    rows: dict[Monomial, Form] = {}
    columns: dict[Monomial, Form] = {}
    for monomial, c in forms.ordered(form):
        if key := function_part(monomial):
            rows.setdefault(key, {})[monomial - key] = c
            columns.setdefault(monomial - key, {})[key] = c
    plain = w.form({monomial: c for monomial, c in form.items() if not function_part(monomial)})
    across = list(_proportional(rows))
    yield (by_rows := summed([*(_block(w, *block) for block in across), plain]))
    if w.may_search(form) and any(len(row) > 1 for row in rows.values()):
        down = list(_proportional(columns))
        if len(down) <= len(across):
            by_columns = summed([*(_block(w, b, a) for a, b in down), plain])
            if cost(by_columns) + SYMBOL < cost(by_rows):
                yield by_columns


def _proportional(table: dict[Monomial, Form]) -> Iterator[tuple[Form, Form]]:
    """Blocks of rank one: a row, and the multiples of it that stand at each key."""
    found: dict[Hashable, tuple[Form, Form]] = {}
    for key, row in table.items():
        lead = forms.leading(row)
        unit = forms.scale(row, 1 / lead)
        found.setdefault(frozenset(unit.items()), (unit, {}))[1][key] = lead
    return iter(found.values())


def _block(w: Writer, weight: Form, functions: Form) -> Term:
    logs = {key: c for key, c in functions.items() if logarithms.argument(key)}
    others = {key: c for key, c in functions.items() if key not in logs}
    pieces = [logarithms.gathered(w, weight, logs)] if logs else []
    pieces += [w.times(forms.scale(weight, c), dict(key)) for key, c in others.items()]
    apart = summed(pieces)
    if len(pieces) == 1 or forms.as_constant(weight) is not None:
        return apart
    size = content(functions)
    inner = w.form(forms.scale(functions, 1 / size))
    return best((apart, w.times(forms.scale(weight, size), {}, inner)))


def content(form: Form) -> fmpq:
    return reduce(fmpq.gcd, form.values(), fmpq(0))


def common_factor(w: Writer, form: Form) -> Iterator[Term]:
    """Outside a bracket. A number goes there alone only if most of the terms are then rid of it."""
    first, *others = map(dict, form)
    common = {
        atom: min((powers[atom] for powers in (first, *others)), key=lambda e: e * e)
        for atom, power in first.items()
        if all(powers.get(atom, 0) * power > 0 for powers in others)
    }
    size = content(form)
    letters = {atom: power for atom, power in common.items() if not is_op(atom, "exp")}
    inside = (atom for monomial in form for atom, _ in _without(monomial, common))
    if all(map(is_plain_exponential, common)) and any(is_op(atom, "exp") for atom in inside):
        common = {}  # exponentials don't stand both before a bracket and in it
    ways = [(size, common), (fmpq(size.p), common), (size, letters)]
    is_usual = size != 1 and 2 * sum(abs(c) == size for c in form.values()) > len(form)
    is_usual |= len(form) == 2 and all(c.q == size.q > 1 for c in form.values())
    for place, (number, powers) in enumerate(ways):
        if (powers or (number == size and is_usual)) and (number, powers) not in ways[:place]:
            inner = {_without(monomial, powers): c / number for monomial, c in form.items()}
            is_tall = any(c.q > 1 or _divides(monomial) for monomial, c in inner.items())
            if not (is_tall and _divides(powers.items())) or is_mixed(form):
                yield w.product(number, powers, w.form(inner))


def _divides(powers: Iterable[tuple[Term, forms.Exponent]]) -> bool:
    return any(power < 0 and not is_op(atom, "exp") for atom, power in powers)


def factored(w: Writer, form: Form) -> Iterator[Term]:
    """The whole over one denominator, in its irreducible factors."""
    if found := _factors(w, form):
        above = [a for a, e in found[1].items() if is_op(a, "add") and e > 0]
        letters = len(found[1]) + sum(sum(map(len, forms.inside(a))) - 1 for a in above)
        if letters <= sum(map(len, form)) + 1 or _is_worth_joining(form, above):
            yield w.product(*found)


def _is_worth_joining(form: Form, above: list[Term]) -> bool:
    """Fractions with sums below are, if they share the sums or their numerator gets shorter."""
    below = {frozenset(fractions.denominators(monomial)) for monomial in form}
    is_shorter = all(len(forms.inside(factor)) < len(form) for factor in above)
    return any(below) and (len(below) == 1 or len(form) == 2 or is_shorter)


def stepped(w: Writer, form: Form) -> Iterator[Term]:
    """A multiple of the difference of two members, as (θ₁ − θ₂) ∇F(θ₂)."""
    if len(form) < 4 or is_mixed(form):
        return
    letters = [atom for atom in forms.atoms(form) if is_letter(atom) and members(atom)]
    for one, other in permutations(letters, 2):
        if anonymous(one) is anonymous(other):
            slope = {m - {(one, 1)}: c for m, c in form.items() if (one, 1) in m}
            step = forms.subtract(forms.single(one), forms.single(other))
            if forms.multiply(slope, step) == form:
                yield w.times(slope, {}, w.form(step))


def collapsed(w: Writer, form: Form) -> Iterator[Term]:
    """A sum that falls into several brackets, or into a power of one."""
    if len(form) > 2 and not is_mixed(form) and (found := _factors(w, form)):
        brackets = {a: e for a, e in found[1].items() if is_op(a, "add") and e >= 1}
        is_short = sum(len(forms.inside(a)) for a in brackets) <= len(form)
        has_both = any(is_op(a, "exp") for a in found[1]) and any(
            "exp" in heads(a) for a in brackets
        )
        if is_short and sum(brackets.values()) != 1 and not has_both:
            yield w.product(*found)


def _factors(w: Writer, form: Form) -> tuple[fmpq, forms.Powers] | None:
    if len(form) == 2 and not any(map(_divides, form)):
        return None
    below = {atom for monomial in form for atom in fractions.denominators(monomial)}
    if not w.may_search(form) or len(below) > _MAX_DENOMINATORS:
        return None
    if is_mixed(form):
        curved = {atom for monomial in form for atom, power in monomial if power != 1}
        if any(shape(a) or is_op(a, *_LINEAR) for a in set(forms.atoms(form)) - curved):
            return None
    coefficient, powers = fractions.factor(form)
    sizes = [len(forms.inside(a)) for a, e in powers.items() if is_op(a, "add") and e > 0]
    is_itself = list(powers.values()) == [1] and sizes and abs(coefficient) == 1
    return None if is_itself or sum(sizes) > len(form) + 2 else (coefficient, powers)


def _without(monomial: Monomial, common: forms.Powers) -> Monomial:
    return frozenset([(a, e - common.get(a, 0)) for a, e in monomial if e != common.get(a, 0)])
