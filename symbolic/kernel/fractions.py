"""Forms as fractions: one denominator, lowest terms, and irreducible factors."""

from collections.abc import Iterator
from functools import reduce
from math import comb, floor, prod
from typing import Any

from flint import fmpq, fmpz
from flint.utils.flint_exceptions import DomainError

from symbolic.budget import afford, charge, spend
from symbolic.kernel import forms
from symbolic.kernel.forms import Exponent, Form, Monomial, Powers, Ring
from symbolic.terms import Num, Term, by_order, is_op

_MAX_FACTORED_DEGREE = 128
_MAX_FACTORED_TERMS = 5000
_MAX_FACTORED_WORK = 500_000  # under a second, even for a product of many linear factors
_MAX_QUOTIENT_TERMS = 4_000_000


def together(form: Form) -> tuple[dict[Term, Exponent], Form]:
    """The form as a product of powers times a polynomial."""
    lowest: dict[Term, Exponent] = {}
    for monomial in form:
        for atom, power in monomial:
            if atom not in lowest or power < lowest[atom]:
                lowest[atom] = power
    shared = set(lowest)
    for monomial in form:
        shared.intersection_update([atom for atom, _ in monomial] if shared else ())
    common = {atom: power for atom, power in lowest.items() if power < 0 or atom in shared}
    if not common:
        return common, form
    return common, forms.total(
        forms.multiply(rest, forms.from_powers(_divided(key, common)))
        for key, rest in forms.grouped(form, common.__contains__).items()
    )


def _divided(monomial: Monomial, by: dict[Term, Exponent]) -> dict[Term, Exponent]:
    powers = dict(monomial)
    return {atom: powers.get(atom, 0) - power for atom, power in by.items()}


def denominators(monomial: Monomial) -> list[Term]:
    return [atom for atom, power in monomial if power < 0 and is_op(atom, "add")]


def lowest_terms(form: Form, proper: bool = False) -> Form:
    """Over one denominator, with common factors cancelled; if `proper`, less a polynomial part."""
    if not any(map(denominators, form)):
        return form
    common, numerator = together(form)
    if not numerator:
        return {}
    divisors = sorted(denominators(frozenset(common.items())), key=by_order)
    if proper:
        above = {atom: common.pop(atom) for atom, power in list(common.items()) if power > 0}
        numerator = forms.multiply(numerator, forms.from_powers(above))
    ring = Ring(numerator, *map(forms.inside, divisors))
    top = ring.polynomial(numerator)
    polynomials = {divisor: ring.polynomial(forms.inside(divisor)) for divisor in divisors}
    for divisor, polynomial in polynomials.items():
        while common[divisor] < 0 and (quotient := _exact_quotient(top, polynomial)) is not None:
            top = quotient
            common[divisor] += 1
    whole = {d: floor(-common[d]) for d in divisors if proper and common[d] < 0}
    degree = sum(power * polynomials[d].total_degree() for d, power in whole.items())
    if not 0 < degree <= top.total_degree():
        return forms.multiply(ring.form(top), forms.from_powers(common))
    afford(degree, forms.MAX_EXPONENT, "the degree of a divisor")
    bottom = ring.polynomial(forms.constant(1))
    for divisor in (divisor for divisor, power in whole.items() for _ in range(power)):
        charge(len(bottom) * len(polynomials[divisor]))
        bottom *= polynomials[divisor]
    afford(_quotient_terms(top, bottom), _MAX_QUOTIENT_TERMS, "the size of a quotient")
    quotient, remainder = divmod(top, bottom)
    outer = {atom: power + whole.get(atom, 0) for atom, power in common.items()}
    return forms.add(
        forms.multiply(ring.form(quotient), forms.from_powers(outer)),
        forms.multiply(ring.form(remainder), forms.from_powers(common)),
    )


def _exact_quotient(top: Any, bottom: Any) -> Any:
    """None if there is none, or if it may be vast, as that of xⁿ − 1 by x − 1."""
    spend()
    if top.total_degree() > 32 and _quotient_terms(top, bottom) > _MAX_QUOTIENT_TERMS:
        return None
    try:
        return top / bottom
    except DomainError:
        return None


def _quotient_terms(top: Any, bottom: Any) -> int:
    """About the most that long division writes: each round trades the lead for another term."""
    lead = bottom.monomial(0)
    rounds = int(min(d // e for d, e in zip(top.degrees(), lead, strict=True) if e))
    by_rounds = len(top) * comb(rounds + len(bottom) - 2, max(rounds - 1, 0))
    return min(by_rounds, prod(int(degree) + 1 for degree in top.degrees()))


def cancelled(form: Form) -> Form:
    """Each set of terms that share denominators in lowest terms, where that makes it no longer."""
    if not any(map(denominators, form)):
        return form
    return forms.total(
        min(lowest_terms(cluster), cluster, key=len) if len(cluster) > 1 else cluster
        for group in independent_groups(form)
        for cluster in _clusters(group)
    )


def independent_groups(form: Form) -> Iterator[Form]:
    """Split by the atoms that no denominator holds: terms that differ in these can't cancel."""
    tied: set[Term] = set()
    waiting = list({atom for monomial in form for atom in denominators(monomial)})
    while waiting:
        if (atom := waiting.pop()) not in tied:
            tied.add(atom)
            if is_op(atom, "add"):
                waiting.extend(a for monomial in forms.inside(atom) for a, _ in monomial)
    groups: dict[Monomial, Form] = {}
    for monomial, coefficient in form.items():
        key = frozenset([pair for pair in monomial if pair[0] not in tied])
        groups.setdefault(key, {})[monomial] = coefficient
    return iter(groups.values())


def _clusters(form: Form) -> list[Form]:
    clusters: list[tuple[set[Term], Form]] = []
    whole: Form = {}
    for key, rest in forms.grouped(form, lambda atom: is_op(atom, "add")).items():
        part = {monomial | key: coefficient for monomial, coefficient in rest.items()}
        if not (shared := set(denominators(key))):
            whole |= part
            continue
        for other in [cluster for cluster in clusters if cluster[0] & shared]:
            clusters.remove(other)
            shared, part = shared | other[0], part | other[1]
        clusters.append((shared, part))
    return [whole, *(part for _, part in clusters)]


def is_zero(form: Form) -> bool:
    """Zero as a rational function of its atoms."""
    if not any(power < 0 for monomial in form for _, power in monomial):
        return not form
    form = cancelled(form)
    return not together(forms.total(g for g in independent_groups(form) if together(g)[1]))[1]


@forms.remembered
def factor(form: Form) -> tuple[fmpq, Powers]:
    """A rational number and powers of atoms and irreducible sums, whose product is the form."""
    powers, polynomial = together(form if len(form) < 3 else cancelled(form))
    coefficient = fmpq(1 if polynomial else 0)
    for piece, multiplicity in _irreducible(polynomial):
        content = _content(piece)
        coefficient *= content**multiplicity
        if len(piece) == 1:
            found = list(next(iter(piece)))
        else:
            opposite = forms.scale(piece, -1 / content)
            if turned := [a for a in powers if is_op(a, "add") and forms.inside(a) == opposite]:
                coefficient *= (-1) ** multiplicity
            found = [(turned[0] if turned else forms.to_term(forms.scale(opposite, -1)), 1)]
        for atom, power in found:
            powers[atom] = powers.get(atom, 0) + power * multiplicity
    return coefficient, {atom: power for atom, power in powers.items() if power}


def _irreducible(polynomial: Form) -> list[tuple[Form, int]]:
    if len(polynomial) <= 1 or _plainly_irreducible(polynomial):
        return [(polynomial, 1)] if polynomial else []
    ring = Ring(polynomial)
    whole = ring.polynomial(polynomial)
    degree = whole.total_degree()
    is_hard = len(ring.atoms) > 1 and len(whole) * degree**2 > _MAX_FACTORED_WORK
    if degree > _MAX_FACTORED_DEGREE or len(whole) > _MAX_FACTORED_TERMS or is_hard:
        return [(polynomial, 1)]
    unit, pieces = whole.factor()
    return [(forms.constant(unit), 1), *((ring.form(piece), int(n)) for piece, n in pieces)]


def _plainly_irreducible(polynomial: Form) -> bool:
    """With no common factor, it is so if some atom occurs just once, and to the first power."""
    degrees: dict[Term, Exponent] = {}
    for monomial in polynomial:
        for atom, power in monomial:
            degrees[atom] = 0 if atom in degrees else power
    return 1 in degrees.values()


def _content(form: Form) -> fmpq:
    """What leaves coprime whole coefficients, the first of them positive."""
    size = reduce(fmpq.gcd, form.values(), fmpq(0))
    return size if forms.leading(form) > 0 else -size


def primes(number: fmpq) -> dict[Term, Exponent]:
    """The factors of |number|. A very long number keeps a composite part."""
    found: dict[Term, Exponent] = {}
    for part, sign in ((abs(number.p), 1), (number.q, -1)):
        for prime, multiplicity in _integer_factors(part):
            atom = Num(int(prime))
            found[atom] = found.get(atom, 0) + sign * int(multiplicity)
    return found


def _integer_factors(number: fmpz) -> list[tuple[fmpz, int]]:
    if number.bit_length() <= 100:
        return list(number.factor())
    return list(number.factor(trial_limit=1000)) if number.bit_length() <= 1000 else [(number, 1)]
