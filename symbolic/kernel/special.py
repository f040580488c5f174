"""Rules for the trigonometric and special functions. `axioms.py` lists what they rest on."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from math import factorial, floor
from typing import TYPE_CHECKING, TypeAlias

from flint import fmpq

from symbolic.errors import Singular
from symbolic.kernel import forms, fractions
from symbolic.kernel.forms import UNIT, Form
from symbolic.kernel.sign import Sign
from symbolic.terms import (
    EULER_GAMMA,
    HALF,
    MINUS_ONE,
    ONE,
    PI,
    ZERO,
    Op,
    Term,
    add,
    by_order,
    exp,
    is_op,
    log,
    mul,
    op,
    sqrt,
)
from symbolic.trees import calls, has_head

if TYPE_CHECKING:
    from symbolic.kernel.normal import Normalizer

Guesses: TypeAlias = Callable[["Normalizer", Form], Iterator[Term]]

MAX_SHIFT = 5000
ORDERS = range(51)
_MAX_MULTIPLE_ANGLE = 32
_SINES = {  # of multiples of π
    Fraction(0): ZERO,
    Fraction(1, 6): HALF,
    Fraction(1, 4): sqrt(2) / 2,
    Fraction(1, 3): sqrt(3) / 2,
    Fraction(1, 2): ONE,
}


def _shifted(n: Normalizer, x: Form) -> tuple[Term, int]:
    """The least x + k that is positive, and by how much x exceeds it."""
    x = fractions.lowest_terms(x, proper=True)
    whole = floor(forms.exponent(x.get(UNIT, fmpq(0))))
    if abs(whole) * len(x) ** 4 > MAX_SHIFT:  # the more terms x has, the longer the expansion
        return n.written(x), 0
    base = forms.subtract(x, forms.constant(whole))
    if not base and whole <= 0:
        raise Singular("a pole of the gamma function")
    # Γ(a) stays whole for any a > 0, but on θ < −1 the natural one is Γ(−θ − 1).
    lowest = -3 if any(base) and all(c < 0 for monomial, c in base.items() if monomial) else 0
    for k in range(lowest, min(max(whole, 0) + 2, 8)):
        if n.signs.of(start := forms.add(base, forms.constant(k))) is Sign.POSITIVE:
            return n.written(start), whole - k
    return n.written(x), 0


def _steps(x: Term, shift: int) -> tuple[list[Term], int]:
    """The whole steps between x and x + shift, and their direction.

    Where neither end is a pole of Γ, no step is zero.
    """
    return [x + j for j in range(min(shift, 0), max(shift, 0))], 1 if shift >= 0 else -1


def rising(x: Term, shift: int) -> Term:
    """Γ(x + shift)/Γ(x)."""
    steps, direction = _steps(x, shift)
    return mul(*steps) ** direction


def polygamma_rise(k: int, x: Term, shift: int) -> Term:
    """ψ⁽ᵏ⁾(x + shift) − ψ⁽ᵏ⁾(x)."""
    steps, direction = _steps(x, shift)
    return add(*(direction * (-1) ** k * factorial(k) / step ** (k + 1) for step in steps))


def gamma(n: Normalizer, x: Form) -> Form:
    start, shift = _shifted(n, x)
    value = forms.constant(1) if start is ONE else n.form(sqrt(PI)) if start is HALF else None
    return forms.multiply(value or n.atom(op("Gamma", start)), n.form(rising(start, shift)))


def polygamma(n: Normalizer, order: Form, x: Form) -> Form:
    k = forms.as_constant(order)
    if not isinstance(k, int) or k not in ORDERS:
        return n.unknown("polygamma", order, x)
    start, shift = _shifted(n, x)
    value = n.atom(op("polygamma", k, start))
    if start is ONE:
        value = n.form((-1) ** (k + 1) * factorial(k) * op("zeta", k + 1) if k else -EULER_GAMMA)
    elif start is HALF:
        at_one = op("polygamma", k, 1)
        value = n.form((2 ** (k + 1) - 1) * at_one if k else at_one - 2 * log(2))
    return forms.add(value, n.form(polygamma_rise(k, start, shift)))


def zeta(n: Normalizer, s: Form) -> Form:
    k = forms.as_constant(s)
    if isinstance(k, int) and k in ORDERS and k % 2 == 0:
        size = forms.exponent(fmpq.bernoulli(k)) * Fraction((-1) ** (k // 2 + 1), 2 * factorial(k))
        return n.form(size * (2 * PI) ** k)
    return n.unknown("zeta", s)


def besseli(n: Normalizer, order: Form, x: Form) -> Form:
    k = forms.as_constant(order)
    if isinstance(k, int):
        if not x:
            return forms.constant(int(k == 0))
        if k < 0:
            return besseli(n, forms.constant(-k), x)
        sign = n.signs.of(x)
        if sign is Sign.NEGATIVE or (sign is not Sign.POSITIVE and forms.leading(x) < 0):
            return forms.scale(n.unknown("besseli", order, forms.scale(x, -1)), (-1) ** k)
    return n.unknown("besseli", order, x)


def besselk(n: Normalizer, order: Form, x: Form) -> Form:
    is_negative = (forms.as_constant(order) or 0) < 0
    return n.unknown("besselk", forms.scale(order, -1) if is_negative else order, x)


def bessel_lowered(call: Op) -> Term:
    """I or K by the two orders below its own, where its argument is not zero."""
    order, x = call.args
    sign = -1 if call.head == "besseli" else 1
    return op(call.head, order - 2, x) + sign * 2 * (order - 1) / x * op(call.head, order - 1, x)


def erf(n: Normalizer, x: Form) -> Form:
    x = fractions.lowest_terms(x)
    if forms.leading(x) < 0:
        return forms.scale(n.unknown("erf", forms.scale(x, -1)), -1)
    return n.unknown("erf", x) if x else {}


def _solutions(
    n: Normalizer, x: Form, forward: Callable[[Term], Term], guesses: Guesses
) -> Iterator[Term]:
    for guess in guesses(n, x):
        with suppress(Singular):
            if fractions.is_zero(forms.subtract(n.form(forward(guess)), x)):
                yield guess


def _inverse(
    head: str,
    forward: Callable[[Term], Term],
    branch: Callable[[Term], Term],
    guesses: Guesses,
    odd: bool = False,
) -> Callable[[Normalizer, Form], Form]:
    """The rule that f⁻¹(x) is u, for a guess u on the right branch with f(u) = x."""

    def rule(n: Normalizer, x: Form) -> Form:
        x = fractions.lowest_terms(x)
        for guess in _solutions(n, x, forward, guesses):
            if n.holds(branch(guess)):
                return n.form(guess)
        if odd and forms.leading(x) < 0:
            return forms.scale(n.unknown(head, forms.scale(x, -1)), -1)
        return n.unknown(head, x)

    return rule


def _angle_guesses(n: Normalizer, x: Form) -> Iterator[Term]:
    written = forms.to_term(x)
    if not written.free:
        yield from (sign * multiple * PI for multiple in _SINES for sign in (1, -1))
    for angle in (call.args[0] for call in calls(written, "sin", "cos")):
        for u in (angle, 2 * angle, angle - PI / 2, angle + PI / 2, angle - PI, angle + PI):
            yield from (u, -u)


def _lambert_guesses(n: Normalizer, x: Form) -> Iterator[Term]:
    """If x = u eᵘ, then u is x less a few factors, or a logarithm in it."""
    coefficient, powers = fractions.factor(x)
    exponentials = [atom for atom in powers if is_op(atom, "e", "exp")]
    others = sorted((atom for atom in powers if atom not in exponentials), key=by_order)[:6]
    plain = [atom for atom in exponentials if not atom.free or atom.size <= 2][:2]
    for kept in (kept for k in range(len(plain) + 1) for kept in combinations(plain, k)):
        for dropped in (dropped for k in range(3) for dropped in combinations(others, k)):
            rest = {a: powers[a] for a in powers if a in kept or a not in (*exponentials, *dropped)}
            if rest != powers or not x:
                yield forms.to_term(forms.from_powers(rest, coefficient))
    for atom in others:
        yield from (atom, -atom) if has_head(atom, "log") else ()


def above_branch_point(n: Normalizer, z: Form, strictly: bool) -> bool:
    """u eᵘ ≥ −1/e, with equality only at u = −1."""
    return any(
        not strictly or n.is_nonzero(u + 1) for u in _solutions(n, z, _times_exp, _lambert_guesses)
    )


def _times_exp(u: Term) -> Term:
    return u * exp(u)


def _sine_and_cosine(n: Normalizer, angle: Form) -> tuple[Form, Form]:
    angle = fractions.cancelled(angle)
    if _is_acute(n, angle):
        sign = -1 if forms.leading(angle) < 0 else 1
        turned = forms.scale(angle, sign)
        return forms.scale(n.unknown("sin", turned), sign), n.unknown("cos", turned)
    sine: Form = {}
    cosine = forms.constant(1)
    for monomial, coefficient in forms.ordered(angle):
        multiple = Fraction(forms.exponent(coefficient))
        unit = forms.to_term({monomial: fmpq(1)})
        count = abs(multiple.numerator) if unit not in (PI, ONE) else 1
        count = count if count <= _MAX_MULTIPLE_ANGLE else 1
        s, c = _of_one_angle(n, unit, abs(multiple) / count)
        s = forms.scale(s, 1 if multiple > 0 else -1)
        for _ in range(count):
            sine, cosine = (
                forms.add(forms.multiply(sine, c), forms.multiply(cosine, s)),
                forms.subtract(forms.multiply(cosine, c), forms.multiply(sine, s)),
            )
    return sine, cosine


def _is_acute(n: Normalizer, angle: Form) -> bool:
    """A compound angle that stays whole, since expanding it would hide the sign of its cosine."""
    is_compound = len(angle) > 1 or any(abs(c.p) > 1 for c in angle.values())
    written = forms.to_term(angle)
    if not is_compound or not written.free or PI in forms.atoms(angle):
        return False
    return n.holds(_within("lt", PI / 2)(written))


def _of_one_angle(n: Normalizer, unit: Term, multiple: Fraction) -> tuple[Form, Form]:
    if unit is PI:
        quarters, multiple = divmod(multiple, Fraction(1, 2))
        s, c = n.atom(op("sin", multiple * PI)), n.atom(op("cos", multiple * PI))
        if multiple in _SINES:
            s, c = n.form(_SINES[multiple]), n.form(_SINES[Fraction(1, 2) - multiple])
        for _ in range(quarters % 4):
            s, c = c, forms.scale(s, -1)
        return s, c
    if multiple == 1 and n.facts.is_integer(turns := n.form(unit / PI)):
        return {}, n.form(MINUS_ONE ** forms.to_term(turns))
    match unit:
        case Op("atan", (x,)) if multiple == 1:
            return n.form(x / sqrt(1 + x**2)), n.form(1 / sqrt(1 + x**2))
        case Op("asin", (x,)) if multiple == 1:
            return n.form(x), n.form(sqrt(1 - x**2))
    return n.atom(op("sin", multiple * unit)), n.atom(op("cos", multiple * unit))


def _within(relation: str, bound: Term) -> Callable[[Term], Term]:
    return lambda u: op("and", op(relation, -bound, u), op(relation, u, bound))


def delta(n: Normalizer, i: Form, j: Form) -> Form:
    difference = forms.subtract(i, j)
    if not difference or Sign.ZERO not in n.signs.of(difference):
        return forms.constant(int(not difference))
    return n.unknown("delta", *sorted((i, j), key=lambda form: forms.to_term(form).order))


def _kept(head: str) -> Callable[..., Form]:
    """Γ_d and its kin stay whole, as books print them; `relations` opens them when it must."""
    return lambda n, *arguments: n.unknown(head, *arguments)


RULES: dict[str, Callable[..., Form]] = {
    "sin": lambda n, x: _sine_and_cosine(n, x)[0],
    "cos": lambda n, x: _sine_and_cosine(n, x)[1],
    "asin": _inverse("asin", lambda u: op("sin", u), _within("le", PI / 2), _angle_guesses, True),
    "atan": _inverse("atan", lambda u: op("tan", u), _within("lt", PI / 2), _angle_guesses, True),
    "lambertw": _inverse("lambertw", _times_exp, lambda u: op("ge", u, -1), _lambert_guesses),
    "lambertw_lower": _inverse(
        "lambertw_lower", _times_exp, lambda u: op("le", u, -1), _lambert_guesses
    ),
    "Gamma": gamma,
    "polygamma": polygamma,
    "zeta": zeta,
    "besseli": besseli,
    "besselk": besselk,
    "erf": erf,
    "delta": delta,
    **{head: _kept(head) for head in ("logmultigamma", "multidigamma", "multitrigamma")},
}
