"""The zero test. Where a normal form isn't zero, its atoms may still be related."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations_with_replacement, islice, permutations

from symbolic.errors import Unsupported
from symbolic.functions import unfolded
from symbolic.kernel import chains, elementary, forms, fractions, inverses, series, special, sums
from symbolic.kernel.defined import conditions_of
from symbolic.kernel.forms import Form
from symbolic.kernel.normal import Normalizer
from symbolic.kernel.sign import Sign, times
from symbolic.kernel.signs import split_at_root
from symbolic.terms import (
    HALF,
    PI,
    ZERO,
    Num,
    Op,
    Term,
    add,
    as_integer,
    exp,
    is_op,
    log,
    mul,
    op,
    parts,
    sqrt,
)
from symbolic.trees import replaced, subterms

Replacements = Iterator[tuple[Term, Term]]
_ROUNDS = 8
_MAX_RELATED = 24


def vanishes(n: Normalizer, form: Form, rounds: int = _ROUNDS) -> bool:
    if not form:
        return True
    form = fractions.cancelled(chains.with_deltas_settled(n, form))
    if fractions.is_zero(form):
        return True
    if not rounds:
        return False
    term = forms.to_term(form)
    calls = [part for part in subterms(term) if isinstance(part, Op)]
    for rule in _RULES:
        with suppress(Unsupported):
            if found := dict(rule(n, calls)):
                changed = n.form(replaced(term, found))
                if changed != form:
                    return vanishes(n, changed, rounds - 1)
    return any(test(n, form, min(rounds - 1, 3)) for test in _TESTS)


def _having(calls: list[Op], *heads: str) -> list[Op]:
    """Of the powers, those whose exponent is not a number."""
    found = (call for call in calls if call.head in heads)
    kept = (call for call in found if call.head != "pow" or not isinstance(call.args[1], Num))
    return list(islice(kept, _MAX_RELATED))


def _multivariate(n: Normalizer, calls: list[Op]) -> Replacements:
    for call in _having(calls, "logmultigamma", "multidigamma", "multitrigamma"):
        yield call, unfolded(call) or call


def _is_defined(n: Normalizer, term: Term) -> bool:
    return all(map(n.holds, conditions_of(term)))


def _neighbours(n: Normalizer, calls: list[Op]) -> Replacements:
    """Γ, ψ⁽ᵏ⁾ or a power, by its value a whole number below, where the normal form left both."""
    for high, low in permutations(_having(calls, "Gamma", "polygamma", "pow"), 2):
        *fixed, x = low.args
        if high.head != low.head or list(high.args[:-1]) != fixed:
            continue
        shift = n.gap(high.args[-1], x) or 0
        if not 0 < shift <= special.MAX_SHIFT or not _is_defined(n, low):
            continue
        if high.head == "Gamma":
            yield high, low * special.rising(x, shift)
        elif high.head == "pow":
            yield high, low * fixed[0] ** shift
        elif (k := as_integer(fixed[0])) is not None and k in special.ORDERS:
            yield high, low + special.polygamma_rise(k, x, shift)


def _split_powers(n: Normalizer, calls: list[Op]) -> Replacements:
    """(xy)ᵃ⁺ᵇ as xᵃxᵇyᵃyᵇ, for bases of any sign, where each of these is defined."""
    for call in _having(calls, "pow"):
        base, exponent = call.args
        split = mul(*(x**a for x in parts(base, "mul") for a in parts(exponent, "add")))
        if split is not call and _is_defined(n, split):
            yield call, split


def _multiplication(n: Normalizer, calls: list[Op]) -> Replacements:
    """Gauss's formula for Γ(mx), where Γ(x) or a shift of it occurs too."""
    for large, small in permutations(_having(calls, "Gamma", "polygamma"), 2):
        x = large.args[-1]
        for m in (2, 3, 4):
            if x.free and n.gap(x, m * small.args[-1]) is not None:
                pieces = [op(large.head, *large.args[:-1], (x + j) / m) for j in range(m)]
                if large.head == "Gamma":
                    yield (
                        large,
                        (2 * PI) ** Fraction(1 - m, 2) * Num(m) ** (x - HALF) * mul(*pieces),
                    )
                elif (k := as_integer(large.args[0])) is not None:
                    yield large, add(*pieces) / m ** (k + 1) + (0 if k else log(m))


def _reflection(n: Normalizer, calls: list[Op]) -> Replacements:
    for first, second in permutations(_having(calls, "Gamma", "polygamma"), 2):
        x, y = first.args[-1], second.args[-1]
        if first.order > second.order and n.gap(x, -y) is not None and n.holds(op("noninteger", x)):
            if first.head == "Gamma":
                yield first, PI / (op("sin", PI * x) * op("Gamma", 1 - x))
            elif as_integer(first.args[0]) == 0:
                yield first, op("digamma", 1 - x) - PI * op("cot", PI * x)


def _bessel(n: Normalizer, calls: list[Op]) -> Replacements:
    """The recurrence in the order, and the elementary orders ±½."""
    found = _having(calls, "besseli", "besselk")
    for call in found:
        order, x = call.args
        alike = (
            n.gap(order, c.args[0]) or 0 for c in found if c.head == call.head and c.args[1] is x
        )
        half = isinstance(order, Num) and order.value.denominator == 2
        if not n.is_nonzero(x):
            continue
        if max(alike) > 1 or (half and n.holds(op("gt", order, 1))):
            yield call, special.bessel_lowered(call)
        elif order in (HALF, -HALF) and call.head == "besselk":
            yield call, sqrt(PI / (2 * x)) * exp(-x)
        elif order in (HALF, -HALF):
            yield call, sqrt(2 / (PI * x)) * op("sinh" if order is HALF else "cosh", x)


def _compound_angles(n: Normalizer, calls: list[Op]) -> Replacements:
    for call in _having(calls, "sin", "cos"):
        angle = n.form(call.args[0])
        monomial, c = next(forms.ordered(angle))
        if len(angle) > 1 or (1 < c.p <= 32 and call.free):
            a = forms.to_term({monomial: c if len(angle) > 1 else c / c.p})
            b = call.args[0] - a
            sines, cosines = (op("sin", a), op("sin", b)), (op("cos", a), op("cos", b))
            if call.head == "sin":
                yield call, sines[0] * cosines[1] + cosines[0] * sines[1]
            else:
                yield call, mul(*cosines) - mul(*sines)


def _half_angles(n: Normalizer, calls: list[Op]) -> Replacements:
    angles = dict.fromkeys(call.args[0] for call in _having(calls, "sin", "cos"))
    for whole, part in permutations(angles, 2):
        if n.gap(whole / part, ZERO) in (2, 4):
            sine, cosine = op("sin", whole / 2), op("cos", whole / 2)
            yield from (
                (op("sin", whole), 2 * sine * cosine),
                (op("cos", whole), 2 * cosine**2 - 1),
            )


def _inverse_angles(n: Normalizer, calls: list[Op]) -> Replacements:
    found = _having(calls, "asin", "atan")
    for call in found if len(found) > 1 else ():
        [x] = call.args
        if call.head == "asin" and n.holds(op("lt", x**2, 1)):
            yield call, op("atan", x / sqrt(1 - x**2))
    for first, second in permutations(_having(calls, "atan"), 2):
        [x], [y] = first.args, second.args
        if first.order > second.order and n.gap(x * y, ZERO) in (1, -1):
            for sign in (1, -1):
                if n.holds(op("gt", sign * x, 0)):
                    yield first, sign * PI / 2 - op("atan", 1 / x)


def _related_logarithms(n: Normalizer, calls: list[Op]) -> Replacements:
    """log a, where ab has simpler factors: roots and sines hide factors from the normal form."""
    logs = _having(calls, "log")
    for call in logs:
        match call.args[0]:
            case Op("sin", (x,)) | Op("abs" | "mul", (*_, Op("sin", (x,)))):
                yield call, (log(1 - op("cos", x)) + log(1 + op("cos", x))) / 2
                return
    hiding = [call for call in logs if _hides_factors(n, call.args[0])]
    for first, second in combinations_with_replacement(hiding, 2):
        both = elementary.logarithm(
            n, forms.multiply(n.form(first.args[0]), n.form(second.args[0]))
        )
        new = [a for a in forms.atoms(both) if a not in logs and is_op(a, "log")]
        if first not in forms.atoms(both) and not any(
            _hides_factors(n, a.args[0]) for a in new if isinstance(a, Op)
        ):
            whole = forms.to_term(both)
            yield first, whole / 2 if first is second else whole - second
            return


def _hides_factors(n: Normalizer, term: Term) -> bool:
    form = n.form(term.args[0] if isinstance(term, Op) and term.head == "abs" else term)
    return len(form) > 1 and any(e.denominator > 1 or is_op(a, "sin") for m in form for a, e in m)


def _under_one_sum(n: Normalizer, form: Form, rounds: int) -> bool:
    summand = sums.under_one_sum(n, form)
    return summand is not None and vanishes(n, summand, rounds)


def _by_induction(n: Normalizer, form: Form, rounds: int) -> bool:
    found = series.induction(n, form)
    return found is not None and all(vanishes(found[0], part, rounds) for part in found[1])


def _by_squaring(n: Normalizer, form: Form, rounds: int) -> bool:
    """a + b√r is zero if a² = b²r and the parts never have the same sign."""
    polynomial = fractions.together(form)[1]
    for atom in sorted(forms.atoms(polynomial), key=lambda a: -a.size):
        if len(polynomial) <= 40 and (split := split_at_root(polynomial, atom)) is not None:
            squares = forms.subtract(*(forms.raised(part, 2) for part in split))
            return (
                vanishes(n, squares, rounds) and times(*map(n.signs.of, split)) in Sign.NONPOSITIVE
            )
    return False


def _by_exponents(n: Normalizer, form: Form, rounds: int) -> bool:
    """Gather the terms whose whole exponents are equal, though written in other fractions."""
    groups = forms.grouped(fractions.together(form)[1], lambda atom: is_op(atom, "exp", "e"))
    if not 1 < len(groups) <= _MAX_RELATED:
        return False
    gathered: list[tuple[Form, Form]] = []
    for key, coefficient in groups.items():
        exponent = elementary.logarithm(n, {key: forms.rational(1)})
        for place, (other, known) in enumerate(gathered):
            if vanishes(n, forms.subtract(exponent, other), min(rounds, 1)):
                gathered[place] = (other, forms.add(known, coefficient))
                break
        else:
            gathered.append((exponent, coefficient))
    return len(gathered) < len(groups) and all(vanishes(n, c, rounds) for _, c in gathered)


_RULES: tuple[Callable[[Normalizer, list[Op]], Replacements], ...] = (
    _multivariate,
    _neighbours,
    _split_powers,
    _multiplication,
    _reflection,
    _bessel,
    _compound_angles,
    _half_angles,
    _inverse_angles,
    _related_logarithms,
    series.shifts,
    series.common_ranges,
    inverses.relations,
)
_TESTS = (_under_one_sum, _by_squaring, _by_exponents, _by_induction)
