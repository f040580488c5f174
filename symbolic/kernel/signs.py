"""The sign prover. Each method gives a set that holds every sign the form takes on the domain."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import reduce
from itertools import count
from math import lcm
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import fmpq_poly

from symbolic.budget import spend
from symbolic.conditions import comparison
from symbolic.errors import Unsupported
from symbolic.kernel import bounds, elementary, forms, fractions, sums
from symbolic.kernel.facts import Fact, scalar_conditions
from symbolic.kernel.forms import Form
from symbolic.kernel.samples import Samples
from symbolic.kernel.sign import EXACT, RELATIONS, Sign, opposite, plus, raised, sign_of, times
from symbolic.numeric import scalars
from symbolic.numeric.enclosure import enclose
from symbolic.terms import Op, Sym, Term, is_op

if TYPE_CHECKING:
    from symbolic.kernel.normal import Normalizer

_DEPTH = 3
_STEPS = 900  # terms looked at, for one question
_MAX_TERMS = 400


class Bound(NamedTuple):
    value: Form
    strict: bool


_UNBOUNDED: list[Bound | None] = [None]


class Signs:
    """Answers may rest on one another in circles, so only outermost and exact answers are kept."""

    def __init__(self, n: Normalizer) -> None:
        self._n = n
        self._known: dict[Any, Sign] = {}
        self._provisional: dict[Any, Sign] = {}
        self.provisional_forms: dict[Term, Form] = {}
        self.provisional_facts: dict[Term, list[Fact]] = {}
        self._inequalities: dict[Term, list[Fact]] = {}
        self._steps = 0
        self.busy = False
        self.samples = Samples(n.domain)

    def forget(self) -> None:
        self._known.clear()
        self.provisional_facts.clear()

    def of(self, form: Form, depth: int = _DEPTH) -> Sign:
        sign = self._termwise(form)
        if sign in EXACT:
            return sign
        return sign & self._remembered(forms.frozen(form), lambda: self._search(form, depth))

    def of_atom(self, atom: Term) -> Sign:
        return self._known.get(atom) or self._remembered(atom, lambda: self._of_atom(atom))

    def _remembered(self, key: Any, find: Callable[[], Sign]) -> Sign:
        if sign := self._known.get(key) or self._provisional.get(key):
            return sign
        spend()
        outermost, self.busy = not self.busy, True
        self._steps = 0 if outermost else self._steps + 1
        self._provisional[key] = sign = Sign.ANY
        try:
            with suppress(Unsupported):
                sign = (find() or Sign.ANY) if self._steps < _STEPS else Sign.ANY
            (self._known if outermost or sign in EXACT else self._provisional)[key] = sign
        finally:
            if outermost:
                self.busy = False
                for memory in (
                    self._provisional,
                    self.provisional_forms,
                    self.provisional_facts,
                    self._inequalities,
                ):
                    memory.clear()
        return sign

    def _termwise(self, form: Form) -> Sign:
        total = Sign.ZERO
        for monomial, coefficient in form.items():
            sign = sign_of(coefficient)
            for atom, power in monomial:
                sign = times(sign, raised(self.of_atom(atom), power))
            total = plus(total, sign)
            if total is Sign.ANY:
                break
        return total

    def _of_atom(self, atom: Term) -> Sign:
        sign = bounds.own_sign(self._n, atom)
        if sign not in EXACT and not is_op(atom, "add", "mul"):
            form = forms.single(atom)
            sign &= self._by_facts(form, _DEPTH) if atom.free else self._of_constant(form)
        return sign

    def _search(self, form: Form, depth: int) -> Sign:
        if not any(atom.free for monomial in form for atom, _ in monomial):
            return Sign.ZERO if fractions.is_zero(form) else self._of_constant(form)
        if len(form) > _MAX_TERMS:
            return Sign.ANY
        self._steps += len(form)
        coefficient, powers = fractions.factor(form)
        match list(powers.items()):
            case [(Op("add") as only, 1)] if len(forms.inside(only)) == len(form):
                return self._of_polynomial(form, depth)
        sign = sign_of(coefficient)
        for atom, power in powers.items():
            is_sum = is_op(atom, "add")
            own = self.of(forms.inside(atom), depth) if is_sum else self.of_atom(atom)
            sign = times(sign, raised(own, power))
        return sign if sign in EXACT else sign & self._of_product(form, powers, sign, depth)

    def _of_product(self, form: Form, powers: forms.Powers, sign: Sign, depth: int) -> Sign:
        """Factors of unknown sign may have a known product: a/m > 0."""
        unknown = {a: 1 for a, e in powers.items() if raised(self.of_atom(a), e) not in EXACT}
        odd = all(powers[a].denominator == 1 and powers[a].numerator % 2 for a in unknown)
        if len(unknown) < 2 or not odd:
            return self._by_facts(form, depth) if len(form) > 1 else Sign.ANY
        known = (raised(self.of_atom(a), e) for a, e in powers.items() if a not in unknown)
        rest = reduce(times, known, sign_of(fractions.factor(form)[0]))
        return times(rest, self._by_facts(forms.from_powers(unknown), depth))

    def _of_polynomial(self, form: Form, depth: int) -> Sign:
        sign = self._by_facts(form, 0)
        if sign in EXACT or not depth:
            return sign
        methods = (self._by_facts, self._of_root, self._of_quadratic, self._of_logs)
        for method in (self._in_box, *methods, self._of_sum, self._by_bounds):
            with suppress(Unsupported):
                sign &= method(form, depth)
            is_spent = self._steps > _STEPS
            if (
                sign in EXACT
                or is_spent
                or (method == self._in_box and self.samples.changes_sign(form))
            ):
                break
        return sign

    def _of_sum(self, form: Form, depth: int) -> Sign:
        """Σf + c has the sign that f + c/count has at every index."""
        summand = sums.under_one_sum(self._n, form)
        sign = Sign.ANY if summand is None else self.of(summand, depth - 1)
        return plus(sign, sign)

    def _of_constant(self, form: Form) -> Sign:
        for bits in (64, 1024):
            value = enclose(forms.to_term(form), bits=bits)
            if (
                not isinstance(value, Exception | list)
                and (sign := scalars.sign(value)) is not None
            ):
                return sign_of(sign)
        return Sign.ANY

    def _facts(self, form: Form) -> list[Fact]:
        found = self._n.facts.about(form)
        atoms = forms.atoms(form)
        for atom in atoms:
            if atom not in self._inequalities:
                self._inequalities[atom] = own = []
                for premise, inequality in bounds.inequalities(atom):
                    if self._n.holds(premise):
                        own += self._as_facts(inequality)
            found += self._inequalities[atom]
            if is_op(atom, "sum"):
                for share in bounds.shares(self._n, atom, forms.to_term(form)):
                    found += self._as_facts(share)
        return found

    def _as_facts(self, inequality: Term) -> list[Fact]:
        compared = filter(None, map(comparison, scalar_conditions(inequality)))
        return [Fact(self._n.form(difference), RELATIONS[r]) for r, difference in compared]

    def _by_facts(self, form: Form, depth: int) -> Sign:
        """The form is a multiple of a fact, plus a rest of the same sign."""
        sign, rests = Sign.ANY, []
        for fact in self._facts(form):
            shared = [m for m in sorted(fact.form, key=forms.monomial_order) if m and m in form]
            for ratio in dict.fromkeys(form[m] / fact.form[m] for m in shared):
                own = times(sign_of(ratio), fact.sign)
                rest = forms.subtract(form, forms.scale(fact.form, ratio))
                if not rest or Sign.NONZERO not in own:
                    rests.append((own, rest))
        for own, rest in sorted(rests, key=lambda pair: len(pair[1]) - (forms.UNIT in pair[1])):
            sign &= plus(own, self.of(rest, depth - 1) if depth else self._termwise(rest))
            if sign in EXACT or self._steps > _STEPS:
                break
        return sign

    def bounds_of(self, atom: Term) -> tuple[list[Bound], list[Bound]]:
        """Lower and upper bounds, from the facts that are linear in the atom."""
        found: tuple[list[Bound], list[Bound]] = ([], [])
        [alone] = forms.single(atom)
        for fact in [
            Fact(forms.single(atom), self.of_atom(atom)),
            *self._facts(forms.single(atom)),
        ]:
            rest = {m: c for m, c in fact.form.items() if m != alone}
            if (
                alone in fact.form
                and Sign.NONZERO not in fact.sign
                and atom not in forms.atoms(rest)
            ):
                sign = times(fact.sign, sign_of(fact.form[alone]))
                bound = Bound(forms.scale(rest, -1 / fact.form[alone]), Sign.ZERO not in sign)
                found[Sign.NEGATIVE in sign].append(bound)
        return found

    def _in_box(self, form: Form, depth: int) -> Sign:
        """Put each atom as a positive slack from its tightest rational bounds."""
        cases, atoms = [form], [atom for atom in forms.atoms(form) if atom.free]
        for atom in atoms:
            step = lcm(*(e.denominator for monomial in form for a, e in monomial if a is atom))
            low, high = (
                _tightest(side, direction, step)
                for side, direction in zip(self.bounds_of(atom), (1, -1), strict=True)
            )
            if high or (low and low.value):
                cases = [new for case in cases for new in _slackened(case, atom, step, low, high)]
                if sum(map(len, cases)) > 4 * _MAX_TERMS:
                    return Sign.ANY
        signs = (self._termwise(case) & self._without_roots(case) for case in cases)
        return reduce(Sign.__or__, signs)

    def _without_roots(self, form: Form) -> Sign:
        """A polynomial in one positive atom, with no positive root, keeps its sign."""
        atoms = forms.atoms(form)
        slacks = all(isinstance(a, Sym) and a.role == "positive slack" for a in atoms)
        degrees = {sum(e for _, e in monomial) for monomial in form}
        if not atoms or len(atoms) > 1 + (slacks and len(degrees) == 1):
            return Sign.ANY
        powers = {dict(monomial).get(atoms[0], 0): c for monomial, c in form.items()}
        if not all(power in range(60) for power in powers):
            return Sign.ANY
        polynomial = fmpq_poly([powers.get(k, 0) for k in range(int(max(powers)) + 1)])
        positive = self.of_atom(atoms[0]) is Sign.POSITIVE
        roots: Any = polynomial.complex_roots()
        for root, _ in roots:
            if root.imag.contains(0) and not (positive and root.real <= 0):
                return Sign.ANY
        return sign_of(polynomial(1))

    def _by_bounds(self, form: Form, depth: int) -> Sign:
        """Put one atom as a slack from a bound that holds other atoms."""
        sign = Sign.ANY
        curved = {atom for m in form if sum(e for _, e in m) > 1 for atom, _ in m}
        # `_by_facts` has tried the linear terms, so their atoms come last, and never alone.
        for atom in sorted(forms.atoms(form), key=lambda a: a not in curved) if curved else ():
            if atom.free and all(e in range(9) for m in form for a, e in m if a is atom):
                lows, highs = self.bounds_of(atom)
                pairs = [(low, high) for low in lows or _UNBOUNDED for high in highs or _UNBOUNDED]
                for low, high in pairs:
                    if any(b and forms.as_constant(b.value) is None for b in (low, high)):
                        cases = _slackened(form, atom, 1, low, high)
                        sign &= reduce(Sign.__or__, (self.of(case, depth - 1) for case in cases))
                        if sign in EXACT or self._steps > _STEPS:
                            return sign
        return sign

    def _of_root(self, form: Form, depth: int) -> Sign:
        """a + b√r has the sign of the part with the larger square."""
        for atom in forms.atoms(form):
            if (split := split_at_root(form, atom)) is not None:
                plain, rooted = split
                squares = forms.subtract(forms.raised(plain, 2), forms.raised(rooted, 2))
                larger = self.of(squares, depth)
                first, second = self.of(plain, depth - 1), self.of(rooted, depth - 1)
                if larger in (Sign.POSITIVE, Sign.NEGATIVE):
                    return (first if larger is Sign.POSITIVE else second) & Sign.NONZERO
                if (
                    first in (Sign.POSITIVE, Sign.NEGATIVE)
                    and second in opposite(first) | Sign.ZERO
                ):
                    return times(first, larger)
                if (
                    second in (Sign.POSITIVE, Sign.NEGATIVE)
                    and first in opposite(second) | Sign.ZERO
                ):
                    return times(second, opposite(larger))
                return plus(first, second)
        return Sign.ANY

    def _of_quadratic(self, form: Form, depth: int) -> Sign:
        """4a(ax² + bx + c) = (2ax + b)² + 4ac − b²."""
        for atom in forms.atoms(form):
            by_power = forms.coefficients(form, atom)
            if 2 in by_power and by_power.keys() <= {0, 1, 2}:
                a, b, c = (by_power.get(k, {}) for k in (2, 1, 0))
                if (lead := self.of(a, depth - 1)) in (Sign.POSITIVE, Sign.NEGATIVE):
                    gap = forms.subtract(forms.scale(forms.multiply(a, c), 4), forms.raised(b, 2))
                    if (sign := self.of(gap, depth - 1)) in Sign.NONNEGATIVE:
                        return times(lead, plus(sign, Sign.NONNEGATIVE))
        return Sign.ANY

    def by_logarithms(self, form: Form) -> Form | None:
        """log a − log b, for a form a − b with exponentials or roots in its two positive parts."""
        if not any(is_op(a, "exp") or e.denominator > 1 for m in form for a, e in m):
            return None
        signs = {m: self._termwise({m: c}) for m, c in form.items()}
        a, b = (
            {m: c for m, c in form.items() if signs[m] is s} for s in (Sign.POSITIVE, Sign.NEGATIVE)
        )
        if len(a) != 1 or len(b) != 1 or len(form) != 2:
            return None
        return forms.subtract(elementary.logarithm(self._n, a), elementary.logarithm(self._n, b))

    def _of_logs(self, form: Form, depth: int) -> Sign:
        """exp and log keep order."""
        if (logarithms := self.by_logarithms(form)) is not None:
            return self.of(logarithms, depth - 1)
        gap = self.by_exponentials(form)
        return Sign.ANY if gap is None else self.of(gap, depth - 1)

    def by_exponentials(self, form: Form) -> Form | None:
        """exp(form) − 1, for a form that is linear in logarithms."""
        if any(is_op(a, "log") for a in forms.atoms(form)) and all(
            len(m) <= 1 and abs(c.p) * c.q < 13 and all(e == 1 for _, e in m)
            for m, c in form.items()
        ):
            return forms.subtract(elementary.exponential(self._n, form), forms.constant(1))
        return None


def split_at_root(form: Form, atom: Term) -> tuple[Form, Form] | None:
    """The terms without and with a square root, or an absolute value, of this atom."""
    whole = 2 if is_op(atom, "abs") else 1
    powers = {m: dict(m).get(atom, 0) for m in form}
    if any(2 * e % whole for e in powers.values()) or not any(e % whole for e in powers.values()):
        return None
    rooted = {m: c for m, c in form.items() if powers[m] % whole}
    return forms.subtract(form, rooted), rooted


def _tightest(side: list[Bound], direction: int, step: int) -> Bound | None:
    """For a root of the atom, only the bounds 0 and 1 stay rational."""
    numbers = [(v, b.strict) for b in side if (v := forms.as_constant(b.value)) is not None]
    if step > 1:
        marks = (0, 1) if direction > 0 else (1,)
        numbers = [(k, s or v != k) for v, s in numbers for k in marks if direction * (v - k) >= 0]
    best = max(numbers, key=lambda pair: (direction * pair[0], pair[1]), default=None)
    return best and Bound(forms.constant(best[0]), best[1])


def _slackened(
    form: Form, atom: Term, step: int, low: Bound | None, high: Bound | None
) -> Iterator[Form]:
    """Positive multiples of the form, with atom^(1/step) as low + u, high − v, or a mean."""
    beside = (form, *(bound.value for bound in (low, high) if bound))
    taken = {symbol.name for f in beside for a in forms.atoms(f) for symbol in a.free}
    names = (name for k in count() if (name := f"s{k}") not in taken)

    def slack(strict: bool) -> Form:
        return forms.single(Sym(next(names), role=list(bounds.SLACKS)[not strict]))

    one = forms.constant(1)
    ratios = []
    if low and high:
        if not low.strict and not high.strict:
            ratios.append((high.value, one))
        u, v = slack(low.strict), slack(high.strict or not low.strict)
        mean = forms.add(forms.multiply(low.value, v), forms.multiply(high.value, u))
        ratios.append((mean, forms.add(u, v)))
    elif bound := low or high:
        ratios.append(
            (forms.add(bound.value, forms.scale(slack(bound.strict), 1 if low else -1)), one)
        )
    by_power = {int(e * step): c for e, c in forms.coefficients(form, atom).items()}
    degree = max(by_power, default=0)
    if min(by_power, default=0) < 0 or degree > 64:
        raise Unsupported("not a polynomial of modest degree")
    for top, bottom in ratios:
        yield forms.total(
            forms.multiply(c, forms.raised(top, k), forms.raised(bottom, degree - k))
            for k, c in by_power.items()
        )
