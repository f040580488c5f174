"""Forms seen as polynomials in some of their atoms."""

from collections.abc import Iterator

from flint import fmpq

from symbolic.kernel import forms
from symbolic.kernel.forms import Form, Monomial
from symbolic.terms import Op, Term


def linear_terms(form: Form, *heads: str) -> Iterator[tuple[Monomial, Op, fmpq]]:
    """Each atom with one of the heads and exponent 1, between its cofactor and its coefficient."""
    for monomial, coefficient in form.items():
        atoms = [a for a, e in monomial if e == 1 and isinstance(a, Op) and a.head in heads]
        for atom in sorted(atoms, key=lambda atom: (atom.size, atom.order)):
            yield monomial - {(atom, 1)}, atom, coefficient


def replaced(form: Form, atom: Term, sign: int, by: Form) -> Form:
    """With `by` in place of the atom, or of its reciprocal."""
    return forms.total(
        forms.multiply(rest, forms.raised(by, int(sign * power)))
        for power, rest in forms.coefficients(form, atom).items()
    )
