"""Forms: sums of monomials in atoms, with rational coefficients and rational exponents.

An atom is a term that arithmetic can't open: θ, exp θ, log 2, ψ(α). An irreducible sum is an atom
too where its exponent is negative or fractional, so each term carries its own small denominator.
An atom with a fractional exponent is never negative. Forms are never changed in place.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import reduce, wraps
from math import comb, floor, lcm, prod
from typing import Any, TypeAlias, TypeVar
from weakref import WeakKeyDictionary

from flint import fmpq, fmpq_mpoly_ctx

from symbolic import terms
from symbolic.budget import MAX_BITS, MAX_TERMS, afford, charge, spend
from symbolic.terms import MINUS_ONE, ONE, E, Num, Op, Term, by_order

Exponent: TypeAlias = int | Fraction
Powers: TypeAlias = Mapping[Term, Exponent]
Monomial: TypeAlias = frozenset[tuple[Term, Exponent]]
Form: TypeAlias = dict[Monomial, fmpq]
T = TypeVar("T")

UNIT: Monomial = frozenset()
MAX_EXPONENT = 2000
_ONE = fmpq(1)
_UNITY = {UNIT: _ONE}
_MAX_EXPANSION = 2_000_000  # steps at once, which bounds the memory
_FLINT_FROM = 600  # products of pairs; below it, conversion costs more than FLINT saves
_PAIRS_IN_A_STEP = 8  # in FLINT, with coefficients of one word
_MAX_REMEMBERED_TERMS, _MAX_REMEMBERED_FORMS = 12, 4096
_RELATED = frozenset({"add", "mul", "abs", "sin", "delta", "pow"})

_written: WeakKeyDictionary[Term, Form] = WeakKeyDictionary()


def rational(value: Exponent | fmpq) -> fmpq:
    return value if isinstance(value, fmpq) else fmpq(value.numerator, value.denominator)


def exponent(value: fmpq) -> Exponent:
    top, bottom = int(value.p), int(value.q)
    return top if bottom == 1 else Fraction(top, bottom)


def constant(value: Exponent | fmpq) -> Form:
    return {UNIT: rational(value)} if value else {}


def as_constant(form: Form) -> Exponent | None:
    if not form:
        return 0
    return exponent(form[UNIT]) if len(form) == 1 and UNIT in form else None


def single(atom: Term) -> Form:
    return {frozenset({(atom, 1)}): _ONE}


def atoms(form: Form) -> list[Term]:
    return sorted({atom for monomial in form for atom, _ in monomial}, key=by_order)


def frozen(form: Form) -> frozenset[tuple[Monomial, str]]:
    """As a key. An `fmpq` is far slower to hash than to write."""
    return frozenset(zip(form, map(str, form.values()), strict=True))


def remembered(function: Callable[[Form], T]) -> Callable[[Form], T]:
    """For what is asked of the same short forms on many domains. The answers are shared."""
    known: dict[object, T] = {}

    @wraps(function)
    def remembering(form: Form) -> T:
        if len(form) > _MAX_REMEMBERED_TERMS:
            return function(form)
        if (answer := known.get(key := frozen(form))) is None:
            if len(known) > _MAX_REMEMBERED_FORMS:
                known.clear()
            answer = known[key] = function(form)
        return answer

    return remembering


def add(*forms: Form) -> Form:
    return total(forms)


def total(forms: Iterable[Form]) -> Form:
    result: Form = {}
    for form in forms:
        if not result:
            result.update(form)
            continue
        for monomial, coefficient in form.items():
            _accumulate(result, monomial, coefficient)
    return result


def _accumulate(form: Form, monomial: Monomial, coefficient: fmpq) -> None:
    if (known := form.get(monomial)) is None:
        form[monomial] = coefficient
    elif combined := known + coefficient:
        form[monomial] = combined
        if combined.height_bits() > MAX_BITS:
            _afford_bits(combined.height_bits())
    else:
        del form[monomial]


def scale(form: Form, factor: Exponent | fmpq) -> Form:
    by = rational(factor)
    return {monomial: c * by for monomial, c in form.items()} if by else {}


def subtract(left: Form, right: Form) -> Form:
    return add(left, scale(right, -1))


def _afford_bits(bits: int) -> None:
    afford(bits, MAX_BITS, "the length of a number in bits")


def rational_power(base: fmpq, power: int) -> fmpq:
    _afford_bits((base.height_bits() - 1) * abs(power))
    return base ** (power if abs(base) != 1 else power % 2)


def from_powers(powers: Powers, coefficient: fmpq = _ONE) -> Form:
    """The product of the powers, with whole powers of roots and of sums multiplied out."""
    kept: list[tuple[Term, Exponent]] = []
    opened: list[Form] = []
    for atom, power in powers.items():
        if isinstance(atom, Num):
            coefficient *= rational_power(rational(atom.value), floor(power))
            power -= floor(power)
        elif power and isinstance(atom, Op) and atom.head in _RELATED:
            power, extra = _split_power(atom, power)
            if extra is not None:
                opened.append(extra)
        if power:
            kept.append((atom, power.numerator if power.denominator == 1 else power))
    return multiply({frozenset(kept): coefficient}, *opened) if coefficient else {}


def _split_power(atom: Op, power: Exponent) -> tuple[Exponent, Form | None]:
    """The exponent that the atom keeps, and what the rest of its power is equal to."""
    whole, pairs = floor(power), power // 2
    match atom.head:
        case "add" if whole > 0:
            return power - whole, raised(inside(atom), whole)
        case "mul" if whole:  # −x, for a negative x
            return power - whole, from_powers({atom.args[1]: whole}, fmpq((-1) ** (whole % 2)))
        case "abs" if pairs:
            return power - 2 * pairs, from_powers({atom.args[0]: 2 * pairs})
        case "sin" if pairs > 0:
            square = subtract(constant(1), from_powers({Op("cos", atom.args): 2}))
            return power - 2 * pairs, raised(square, pairs)
        case "pow" if atom.args[0] is MINUS_ONE:
            return power - 2 * pairs, None
        case "delta" if power > 0:
            return 1, None
    return power, None


def multiply(*factors: Form) -> Form:
    """Many factors are taken by halves, which leaves the long multiplications to FLINT."""
    if (half := len(factors) // 2) > 4:
        factors = multiply(*factors[:half]), multiply(*factors[half:])
    return reduce(_product, factors)


def _expand(steps: int) -> None:
    if steps > _MAX_EXPANSION:
        afford(steps, _MAX_EXPANSION, "the size of an expansion")
    charge(steps)


def _steps(form: Form) -> int:
    """For writing the form once."""
    return 4 * len(form) + sum(map(len, form))


def _bits(form: Form) -> int:
    return max(map(fmpq.height_bits, form.values()))


def _product(left: Form, right: Form) -> Form:
    if len(left) < len(right):
        left, right = right, left
    if not right or right == _UNITY:
        return left if right else right
    bits = _bits(left) + _bits(right)
    if bits > MAX_BITS:
        _afford_bits(bits - 2)
    pairs = len(left) * len(right)
    if pairs > _FLINT_FROM and len(right) > 3:
        ring = Ring(left, right)
        _expand(pairs * (1 + (bits + 8 * len(ring.atoms)) // 256) // _PAIRS_IN_A_STEP)
        return ring.form(ring.polynomial(left) * ring.polynomial(right), shifts=2)
    _expand(len(right) * _steps(left) + len(left) * _steps(right) + pairs * bits // 256)
    result: Form = {}
    for short, factor in right.items():
        present = {atom for atom, _ in short}
        for long, coefficient in left.items():
            if not short or present.isdisjoint([atom for atom, _ in long]):
                _accumulate(result, long | short, coefficient * factor)
                continue
            powers = dict(long)
            for atom, power in short:
                powers[atom] = powers.get(atom, 0) + power
            for monomial, c in from_powers(powers, coefficient * factor).items():
                _accumulate(result, monomial, c)
    return result


def raised(form: Form, power: int) -> Form:
    """A power that is a whole number ≥ 0."""
    if len(form) == 1:
        [(monomial, c)] = form.items()
        return from_powers({a: e * power for a, e in monomial}, rational_power(c, power))
    if power <= 3 or not form:
        return multiply(*[form] * min(power, 3)) if power else constant(1)
    afford(power, MAX_EXPONENT, "the exponent of a sum")
    base = (ring := Ring(form)).polynomial(form)
    count = min(comb(power + len(form) - 1, power), prod(power * d + 1 for d in base.degrees()))
    afford(count, MAX_TERMS, "the number of terms")
    _afford_bits(bits := power * (_bits(form) + len(form).bit_length()))
    _expand(int(count) * (1 + bits // 256))
    return ring.form(base**power, shifts=power)


def grouped(form: Form, chosen: Callable[[Term], bool]) -> dict[Monomial, Form]:
    """As a polynomial in the chosen atoms: each of their monomials, and its coefficient."""
    groups: dict[Monomial, Form] = {}
    for monomial, coefficient in form.items():
        key = frozenset([pair for pair in monomial if chosen(pair[0])])
        groups.setdefault(key, {})[monomial - key] = coefficient
    return groups


def coefficients(form: Form, atom: Term) -> dict[Exponent, Form]:
    """As a polynomial in one atom, by exponent."""
    groups = grouped(form, lambda other: other is atom)
    return {dict(key).get(atom, 0): coefficient for key, coefficient in groups.items()}


def monomial_order(monomial: Monomial) -> list[tuple[Any, ...]]:
    return sorted([(atom.order, power) for atom, power in monomial])


def ordered(form: Form) -> Iterator[tuple[Monomial, fmpq]]:
    return ((monomial, form[monomial]) for monomial in sorted(form, key=monomial_order))


def leading(form: Form) -> fmpq:
    """The coefficient of the first term, and 0 if there is none."""
    return form[min(form, key=monomial_order)] if form else fmpq(0)


@remembered
def to_term(form: Form) -> Term:
    """The same form always gives the same term."""
    term = terms.add(*(_product_term(monomial, c) for monomial, c in ordered(form)))
    if len(form) > 1:
        _written[term] = form
    return term


def inside(atom: Term) -> Form:
    """The form of a sum that `to_term` wrote."""
    return _written[atom]


def _product_term(monomial: Monomial, coefficient: fmpq) -> Term:
    above: list[Term] = []
    below: list[Term] = []
    for atom, power in sorted(monomial, key=lambda pair: pair[0].order):
        if atom is E and power != 1:
            above.append(terms.exp(power))
        elif isinstance(atom, Op) and atom.head == "exp":
            above.append(terms.exp(terms.mul(power, atom.args[0])))
        else:
            (above if power > 0 else below).append(terms.power(atom, max(power, -power)))
    top = terms.mul(exponent(coefficient), *above)
    return terms.div(top, terms.mul(*below) if below else ONE)


class Ring:
    """A FLINT polynomial ring whose variables are the atoms of some forms, or roots of them."""

    def __init__(self, *forms: Form) -> None:
        steps: dict[Term, int] = {}
        lowest: dict[Term, Exponent] = {}
        for form in forms:
            for monomial in form:
                for atom, power in monomial:
                    steps[atom] = lcm(steps.get(atom, 1), power.denominator)
                    lowest[atom] = min(lowest.get(atom, 0), power)
        self.atoms = sorted(steps, key=by_order)
        self._steps = [steps[atom] for atom in self.atoms]
        self._shifts = [int(-lowest[atom] * steps[atom]) for atom in self.atoms]
        self._places = {atom: place for place, atom in enumerate(self.atoms)}
        self._flint = fmpq_mpoly_ctx.get(("x", max(len(steps), 1)), "degrevlex")

    def polynomial(self, form: Form) -> Any:
        """The form, times the monomial that clears the ring's negative exponents."""
        charge(_steps(form) + len(form) * len(self.atoms) // 16)
        table = {}
        for monomial, coefficient in form.items():
            degrees = list(self._shifts) or [0]
            for atom, power in monomial:
                place = self._places[atom]
                degrees[place] += int(power * self._steps[place])
            table[tuple(degrees)] = coefficient
        return self._flint.from_dict(table)

    def form(self, polynomial: Any, shifts: int = 0) -> Form:
        """The way back, for a product of `shifts` polynomials."""
        afford(len(polynomial), MAX_TERMS, "the number of terms")
        _expand(len(polynomial) * (8 + min(len(self.atoms), 2 * int(polynomial.total_degree()))))
        columns = list(zip(self.atoms, self._steps, self._shifts, strict=True))

        def term(degrees: tuple[int, ...], coefficient: fmpq) -> Form:
            spend()
            powers: dict[Term, Exponent] = {}
            for (atom, step, shift), degree in zip(columns, degrees, strict=False):
                if degree := int(degree) - shifts * shift:
                    powers[atom] = degree if step == 1 else Fraction(degree, step)
            return from_powers(powers, coefficient)

        return total(term(*pair) for pair in polynomial.terms())
