"""A sum split into groups of terms, each of which is short on its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from itertools import combinations
from typing import TYPE_CHECKING

from symbolic.kernel import forms, fractions
from symbolic.kernel.forms import UNIT, Form, Monomial
from symbolic.shapes import shape
from symbolic.terms import Term, by_order, is_op
from symbolic.textbook.features import is_differential
from symbolic.textbook.linear import linear_terms
from symbolic.textbook.products import joined
from symbolic.textbook.summands import summed
from symbolic.textbook.sums import function_part, is_mixed

if TYPE_CHECKING:
    from symbolic.textbook.writer import Writer


def split(w: Writer, form: Form) -> Iterator[Term]:
    if len(form) < 3:
        return
    searched = w.may_search(form)
    if is_mixed(form):
        partitions = _OF_FUNCTIONS if searched else ()
    elif searched and any(e < 0 and is_op(a, "add") for a, e in frozenset.intersection(*form)):
        partitions = (_denominators, _whole_part, _squares)  # its numerator is split as a whole
    else:
        partitions = _OF_FRACTIONS if searched else _OF_FRACTIONS[:2]
    squares = _square_terms(form) if _squares in partitions else []
    for partition in partitions:
        groups = [group for group in partition(form) if group]
        keeps_squares = all(any(square <= g.keys() for g in groups) for square in squares)
        if 1 < len(groups) < len(form) and keeps_squares:
            yield summed(map(w.form, groups))
            if partition is _squares:
                return


def _by(form: Form, key: Callable[[Monomial], Hashable]) -> list[Form]:
    groups: dict[Hashable, Form] = {}
    for monomial, c in form.items():
        groups.setdefault(key(monomial), {})[monomial] = c
    return list(groups.values())


def _linked(form: Form, links: Iterable[Iterable[Monomial]]) -> list[Form]:
    """The groups of terms that the links join; terms that none touches make one more."""
    groups: dict[Monomial, set[Monomial]] = {}
    for link in links:
        linked = sorted((groups.get(monomial, {monomial}) for monomial in link), key=len)
        whole = linked.pop()
        for monomial in link:
            groups.setdefault(monomial, whole)
        for other in linked:
            if other is not whole:
                whole |= other
                groups.update(dict.fromkeys(other, whole))
    return _by(form, lambda monomial: id(groups.get(monomial)))


def _components(form: Form) -> list[Form]:
    """Terms that share no symbol have nothing to gain from each other."""
    holders: dict[Term, list[Monomial]] = {}
    for monomial in form:
        for atom, _ in monomial:
            for symbol in (atom,) if is_op(atom, "index") else atom.free:
                holders.setdefault(symbol, []).append(monomial)
    return _linked(form, holders.values())


def _denominators(form: Form) -> list[Form]:
    def below(monomial: Monomial) -> Hashable:
        atoms = fractions.denominators(monomial) or [atom for atom, e in monomial if e < 0]
        return frozenset(atoms) or form[monomial].q

    groups = _by(form, below)
    return groups if groups[1:] else _by(form, lambda m: frozenset([p for p in m if p[1] < 0]))


def _squares(form: Form) -> list[Form]:
    """Terms a², 2ab and b², apart from the rest."""
    return _linked(form, _square_terms(form))


def _square_terms(form: Form) -> list[set[Monomial]]:
    links = []
    squares = [c * c for c in form.values()]
    for (one, a), (other, b) in combinations(form.items(), 2):
        if (product := 4 * a * b) in squares:
            both = joined(dict(one), dict(other))
            middle: Monomial = frozenset([(atom, Fraction(e, 2)) for atom, e in both.items()])
            if middle in form and form[middle] ** 2 == product:
                links.append({one, other, middle})
    return links


def _commonest(form: Form) -> list[Form]:
    """The terms that hold the commonest factor, and the others."""
    counts = Counter([(atom, power > 0) for monomial in form for atom, power in monomial])
    shared = [
        (-count, by_order(a), up, a) for (a, up), count in counts.items() if 1 < count < len(form)
    ]
    if not shared:
        return []
    *_, up, atom = min(shared)
    return _by(form, lambda monomial: any(a is atom and (e > 0) == up for a, e in monomial))


def _exponentials(form: Form) -> list[Form]:
    return _by(form, lambda monomial: frozenset([p for p in monomial if is_op(p[0], "exp")]))


def _whole_part(form: Form) -> list[Form]:
    """A number, taken out of a fraction whose numerator holds a multiple of its denominator."""
    below = {atom for monomial in form for atom in fractions.denominators(monomial)}
    if len(below) != 1 or UNIT in form:
        return []
    [atom] = below
    for monomial, c in forms.ordered(forms.inside(atom)):
        if share := form.get(monomial | {(atom, -1)}):
            number = forms.constant(share / c)
            if len(rest := fractions.lowest_terms(forms.subtract(form, number))) < len(form):
                return [rest, number]
    return []


def _shared_function(form: Form) -> list[Form]:
    """The terms that hold a function which multiplies several others."""
    keys = set(map(function_part, form))
    counts = Counter([atom for key in keys for atom, _ in key if not is_differential(atom)])
    if max(counts.values(), default=0) < 2:
        return []
    atom = min(counts, key=lambda atom: (-counts[atom], atom.order))
    return _by(form, lambda monomial: atom in dict(monomial))


def _traces(form: Form) -> list[Form]:
    """c tr A − c d, since d is the trace of the identity."""
    pairs = [
        (rest | {(trace, 1)}, rest | {(shape(trace.args[0])[0], 1)})
        for rest, trace, _ in linear_terms(form, "trace")
        if rest
    ]
    return _linked(form, [pair for pair in pairs if pair[1] in form])


_Partitions = tuple[Callable[[Form], list[Form]], ...]
_OF_FRACTIONS: _Partitions = (
    _denominators,
    _components,
    _whole_part,
    _squares,
    _exponentials,
    _commonest,
)
_OF_FUNCTIONS: _Partitions = (_shared_function, _traces)
