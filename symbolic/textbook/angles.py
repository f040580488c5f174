"""Circular and hyperbolic functions, recovered from sines, cosines and exponentials."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from flint import fmpq

from symbolic.kernel import forms
from symbolic.kernel.forms import Form, Monomial
from symbolic.terms import Op, Term, op
from symbolic.textbook.features import HYPERBOLIC
from symbolic.trees import heads

if TYPE_CHECKING:
    from symbolic.textbook.writer import Writer

_OTHER = {"sin": "cos", "cos": "sin"}


def merged(w: Writer, form: Form) -> Iterator[Term]:
    if len(form) > 1 and w.may_search(form) and len(shorter := contracted(w, form)) < len(form):
        yield w.form(shorter)


def contracted(w: Writer, form: Form) -> Form:
    """With pairs of terms joined by the addition theorems, or into sinh and cosh."""
    left = dict(form)
    joined: list[Form] = []
    for monomial, c in forms.ordered(form):
        for partner, whole in (*_added(form, monomial), *_hyperbolic(w, form, monomial)):
            if monomial in left and partner in left:
                del left[monomial], left[partner]
                joined.append(forms.scale(whole, c))
    return forms.add(left, *joined)


def _sign(form: Form, monomial: Monomial, partner: Monomial) -> int:
    """The ratio of their coefficients if it is ±1, and otherwise 0."""
    other = form.get(partner, 0)
    return (other == form[monomial]) - (other == -form[monomial]) if other else 0


def _added(form: Form, monomial: Monomial) -> Iterator[tuple[Monomial, Form]]:
    """The term that completes this one, and their sum over this one's coefficient."""
    waves = [a for a, e in monomial if e == 1 and isinstance(a, Op) and a.head in _OTHER]
    if len(waves) != 2:
        return
    first, second = sorted(waves, key=lambda wave: wave.args[0].order)
    if second.head == "cos" and first.args != second.args:
        rest = monomial - {(first, 1), (second, 1)}
        partner = rest | {(Op(_OTHER[wave.head], wave.args), 1) for wave in waves}
        if sign := _sign(form, monomial, partner) * (1 if first.head == "sin" else -1):
            whole = op(first.head, first.args[0] + sign * second.args[0])
            yield partner, {rest | {(whole, 1)}: fmpq(1)}


def _hyperbolic(w: Writer, form: Form, monomial: Monomial) -> Iterator[tuple[Monomial, Form]]:
    growths = [(a, e) for a, e in monomial if e > 0 and isinstance(a, Op) and a.head == "exp"]
    for atom, e in sorted(growths, key=lambda pair: pair[0].order):
        rest = monomial - {(atom, e)}
        sign = _sign(form, monomial, partner := rest | {(atom, -e)})
        if sign and (e.denominator == 1 or is_hyperbolic(w)):
            whole = op("cosh" if sign > 0 else "sinh", e * atom.args[0])
            yield partner, {rest | {(whole, 1)}: fmpq(2)}


def is_hyperbolic(w: Writer) -> bool:
    """Half angles are for terms that came with hyperbolic functions: 1 + eᶿ is no cosh."""
    return not heads(w.source).isdisjoint(HYPERBOLIC)


def quotients(powers: dict[Term, forms.Exponent]) -> dict[Term, forms.Exponent]:
    """sin/cos as tan, and its kin."""
    for atom, power in list(powers.items()):
        if isinstance(atom, Op) and atom.head in ("sin", "sinh"):
            suffix = atom.head[3:]
            if powers.get(cosine := Op("cos" + suffix, atom.args)) == -power:
                del powers[atom], powers[cosine]
                powers[Op(("tan" if power > 0 else "cot") + suffix, atom.args)] = max(power, -power)
    return powers
