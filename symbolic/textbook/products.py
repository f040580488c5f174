"""Ways to write a product of powers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from symbolic.errors import Unsupported
from symbolic.kernel import context, forms, fractions
from symbolic.kernel.forms import Exponent, Form, Powers
from symbolic.terms import ONE, E, Num, Op, Term, by_order, is_op, mul, op, parts
from symbolic.textbook import angles, brackets, sums
from symbolic.textbook.factors import Factors, product_of
from symbolic.textbook.features import coordinates
from symbolic.textbook.measure import best, cost
from symbolic.textbook.summands import one_last
from symbolic.trees import calls, heads

if TYPE_CHECKING:
    from symbolic.textbook.writer import Writer

_MAX_REWRITTEN = 10


class Product(NamedTuple):
    coefficient: fmpq
    powers: Powers

    def times(self, powers: Powers, number: fmpq | int = 1) -> Product:
        return Product(self.coefficient * number, joined(self.powers, powers))

    def having(self, head: str) -> list[tuple[Op, Exponent]]:
        found = [(a, e) for a, e in self.powers.items() if isinstance(a, Op) and a.head == head]
        return sorted(found, key=lambda pair: by_order(pair[0]))

    def replacing(self, atoms: tuple[Term, ...], by: Form) -> Product:
        """With a form in place of the product of some atoms, which have one exponent."""
        power = self.powers[atoms[0]]
        rest = self.times(dict.fromkeys(atoms, -power))
        if len(by) > 1:
            size = sums.content(by) if power.denominator == 1 else fmpq(1)
            total = forms.to_term(forms.scale(by, 1 / size))
            return rest.times({total: power}, size ** int(power))
        [(monomial, c)] = by.items()
        if power.denominator == 1:
            return rest.times({a: e * power for a, e in monomial}, c ** int(power))
        if c < 0:
            raise Unsupported("a root of a negative product")
        return rest.times({a: e * power for a, e in (*monomial, *fractions.primes(c).items())})


def joined(one: Powers, other: Powers) -> dict[Term, Exponent]:
    return {a: e for a in {**one, **other} if (e := one.get(a, 0) + other.get(a, 0))}


class Way(NamedTuple):
    """A product of powers, written but for its roots, whose layout depends on the number beside."""

    number: Exponent
    factors: Factors
    roots: Powers


def ways(w: Writer, powers: Powers) -> list[Way]:
    """Each rule rewrites what the one before it left, and every stage is a way, the last first."""
    present = {atom.head for atom in powers if isinstance(atom, Op)}
    product = Product(fmpq(1), {atom: powers[atom] for atom in sorted(powers, key=by_order)})
    stages = [_rooted(product) if present & {"mul", "exp"} else product]
    for head, rule in _RULES if present and len(powers) <= _MAX_REWRITTEN else ():
        if head in present:
            with suppress(Unsupported):
                stages += [new for new in rule(w, stages[-1]) if new not in stages]
    return [_way(w, stage) for stage in reversed(stages)]


def written(w: Writer, coefficient: Exponent, ways: list[Way], extra: tuple[Term, ...]) -> Term:
    """The best of the ways, times a number and factors that are already written."""
    found = []
    for own, factors, roots in ways:
        factors = factors + [(factor, 1) for factor in extra]
        outer = coefficient if own == 1 else coefficient * own
        for number, radicals in _roots(w, outer, roots) if roots else [(outer, [])]:
            found.append(brackets.signed(w, *product_of(factors + radicals, number)))
    return best(found)


def _conjugates(w: Writer, product: Product) -> Iterator[Product]:
    """(1 − x)(1 + x) as 1 − x², and 1 − cos² as sin²."""
    for (one, power), (other, _) in combinations(product.having("add"), 2):
        if product.powers.get(one) == product.powers.get(other) == power:
            left, right = forms.inside(one), forms.inside(other)
            if len(left) * len(right) <= 16:
                whole = forms.multiply(left, right)
                if len(whole) <= max(len(left), len(right)):
                    product = product.replacing((one, other), _as_sine(whole))
    yield product


def _as_sine(form: Form) -> Form:
    match [(list(monomial), c) for monomial, c in forms.ordered(form)]:
        case [([], one), ([(Op("cos", angle), 2)], other)] if one == -other:
            return {frozenset({(Op("sin", angle), 2)}): one}
    return form


def _shifted(product: Product, atom: Term, by: Powers) -> tuple[Product, Form]:
    """A sum divided by an exponential, and the product that makes up for it."""
    inner = forms.multiply(forms.inside(atom), forms.from_powers({a: -e for a, e in by.items()}))
    return product.times({a: e * product.powers[atom] for a, e in by.items()}), inner


def _balanced(w: Writer, product: Product) -> Iterator[Product]:
    """eᵘ/(1 + eᵘ) as 1/(1 + e⁻ᵘ); and sums of exponentials centred, to show cosh and sinh."""
    centred = product
    for atom, power in product.having("add"):
        if "exp" not in heads(atom):
            continue
        rates = [
            {a: e for a, e in m if is_op(a, "exp")} for m, _ in forms.ordered(forms.inside(atom))
        ]
        for rate in rates if len(rates) == 2 else ():
            if rate and all(product.powers.get(a, 0) * e * power < 0 for a, e in rate.items()):
                rest, inner = _shifted(product, atom, rate)
                yield rest.replacing((atom,), inner)
        for growth in sorted({a for rate in rates for a in rate}, key=by_order):
            exponents = [rate.get(growth, 0) for rate in rates]
            if len(rates) <= 7 and (max(exponents) - min(exponents) > 1 or angles.is_hyperbolic(w)):
                middle = Fraction(min(exponents) + max(exponents), 2)
                rest, inner = _shifted(centred, atom, {growth: middle})
                if len(shorter := angles.contracted(w, inner)) < len(inner):
                    centred = rest.replacing((atom,), shorter)
                    break
    yield centred


def _rooted(product: Product) -> Product:
    """√(−x)/x as −1/√(−x), and (−x)ᵃ/x as −(−x)ᵃ/(−x)."""
    logs = (log for atom, _ in product.having("exp") for log in calls(atom, "log"))
    for base in dict.fromkeys([*product.powers, *(log.args[0] for log in logs)]):
        match base:
            case Op("mul", (Num(-1), x)) if power := product.powers.get(x):
                product = product.times({x: -power, base: power}, -1 if power % 2 else 1)
    return product


def _absolute(w: Writer, product: Product) -> Iterator[Product]:
    """|a|/|b| as |a/b|, without bars where the sign is known; |x|ᵃ/x as x/|x|²⁻ᵃ."""
    bars = dict(product.having("abs"))
    for atom, power in bars.items():
        if power.denominator > 1 and product.powers.get(atom.args[0]) == -1:
            yield product.times({atom.args[0]: 2, atom: -2})
    if len(bars) > 1 and all(power.denominator == 1 for power in bars.values()):
        inner = w.product(fmpq(1), {atom.args[0]: power for atom, power in bars.items()})
        unbarred = product.times({atom: -power for atom, power in bars.items()})
        if sign := context(w.n.domain).sign(inner):
            yield unbarred.times({atom.args[0]: power for atom, power in bars.items()}, sign)
        else:
            yield unbarred.times({w.as_written(op("abs", inner)): 1})


def _factorials(w: Writer, product: Product) -> Iterator[Product]:
    """x Γ(x) as Γ(x + 1)."""
    for gamma, power in product.having("Gamma"):
        [x] = gamma.args
        *top, base = parts(x, "div")
        base, sign = (base, -1) if top == [ONE] else (x, 1)
        if product.powers.get(base) == sign * power:
            shifted = op("Gamma", w.n.canonical(x + 1))
            product = product.times({gamma: -power, base: -sign * power, shifted: power})
    yield product


def _betas(w: Writer, product: Product) -> Iterator[Product]:
    """Γ(a) Γ(b)/Γ(a + b) as B(a, b), and likewise a binomial coefficient."""
    gammas = product.having("Gamma")
    for (one, power), (other, _) in combinations(gammas, 2):
        for whole, _ in gammas:
            powers = product.powers
            if powers.get(one) == powers.get(other) == -powers.get(whole, 0) == power:
                a, b, c = one.args[0], other.args[0], whole.args[0]
                gap = forms.as_constant(w.n.form(a + b - c))
                if gap == 0:
                    found: Powers = {op("Beta", a, b): power}
                elif gap == 1 and (counts := [x for x in (a, b) if _is_count(w, x)]):
                    found = {op("choose", c - 1, best(w.term(x - 1) for x in counts)): -power}
                else:
                    continue
                product = product.times({one: -power, other: -power, whole: power}).times(found)
    yield product


def _into_sum(w: Writer, product: Product) -> Iterator[Product]:
    """n! Σ 1/(k! (n − k)!) as Σ of a binomial coefficient."""
    gammas: Powers = dict(product.having("Gamma"))
    for total, power in product.having("sum"):
        if power == 1 and gammas and "Gamma" in heads(total):
            body = mul(total.args[0], *(gamma**e for gamma, e in gammas.items()))
            rest = product.times({total: -1}).times({gamma: -e for gamma, e in gammas.items()})
            yield rest.times({op("sum", body, *total.args[1:]): 1})


def _is_count(w: Writer, x: Term) -> bool:
    return w.n.facts.is_integer(w.n.form(x))


_RULES: tuple[tuple[str, Callable[[Writer, Product], Iterator[Product]]], ...] = (
    ("abs", _absolute),
    ("add", _conjugates),
    ("add", _balanced),
    ("Gamma", _factorials),
    ("Gamma", _betas),
    ("sum", _into_sum),
)


def _way(w: Writer, product: Product) -> Way:
    powers = angles.quotients(dict(product.powers))
    factors = _exponentials(w, powers) if any(is_op(atom, "exp") for atom in powers) else []
    roots = {a: e for a, e in powers.items() if e.denominator > 1 and a is not E}
    factors += [(_named(w, w.base(a)), e) for a, e in powers.items() if a not in roots]
    return Way(forms.exponent(product.coefficient), factors, roots)


def _named(w: Writer, base: Term) -> Term:
    match base:
        case Op("Gamma", (Op("add") as x,)) if ONE in x.args and _is_count(w, x):
            return op("factorial", w.term(x - 1))
    return base


def _exponentials(w: Writer, powers: dict[Term, Exponent]) -> Factors:
    """Takes out the exponentials: as one, but for exp(k log x), which is a power of x."""
    taken = {atom: powers.pop(atom) for atom in list(powers) if is_op(atom, "exp", "e")}
    exponent = forms.total(
        forms.scale(w.n.form(parts(atom, "exp")[0] if atom is not E else ONE), power)
        for atom, power in taken.items()
    )
    if not any("log" in heads(atom) for atom in taken):
        return [(op("exp", w.form(exponent)), 1)] if exponent else []
    alike: dict[Term, dict[Term, Exponent]] = {}
    plain: list[Form] = []
    rates = forms.grouped(exponent, lambda atom: is_op(atom, "log"))
    for key in sorted(rates, key=lambda key: not any(coordinates(atom) for atom, _ in key)):
        rate = rates[key]
        match list(key):
            case [(Op("log", (base,)), 1)]:
                own = powers.pop(base, 0)
                rate = forms.add(rate, forms.constant(own))
                ways = [(w.form(forms.scale(rate, sign)), sign) for sign in (1, -1)]
                written, sign = min(ways, key=lambda way: (way[0] not in alike, cost(way[0])))
                alike.setdefault(written, {})[base] = sign
            case _:
                plain.append(forms.multiply({key: fmpq(1)}, rate))
    factors: Factors = []
    for rate_written, bases in alike.items():
        side = 1 if 1 in bases.values() else -1
        base = w.product(fmpq(1), {atom: sign * side for atom, sign in bases.items()})
        if parts(base, "div")[0] is ONE:
            base, side = parts(base, "div")[-1], -side
        factors.append((op("pow", base, one_last(rate_written)), side))
    if rest := forms.total(plain):
        factors.append((op("exp", w.form(rest)), 1))
    return factors


def _roots(w: Writer, coefficient: Exponent, roots: Powers) -> Iterator[tuple[Exponent, Factors]]:
    """Each root alone, or several under one sign; a root of a prime with more or less of it."""
    main = min((_size(e) for atom, e in roots.items() if atom.free), default=Fraction(1, 2))
    keys: list[Callable[[Exponent], Fraction]] = [Fraction, _size]
    keys += [lambda e: Fraction(1, e.denominator), lambda e: Fraction(e) if e % main else main]
    held = fractions.primes(forms.rational(coefficient))
    held = {prime: power for prime, power in held.items() if prime in roots}
    lowered = {prime: -1 for prime, power in held.items() if power < 0}
    moves: list[Powers] = [lowered, {}, held]
    for moved in (move for place, move in enumerate(moves) if move not in moves[:place]):
        number = product_of([(prime, -power) for prime, power in moved.items()], coefficient)[0]
        powers = joined(roots, moved)
        yield number, [(w.base(atom), power) for atom, power in powers.items()]
        if len(powers) > 1:
            for outer in dict.fromkeys(tuple(map(key, powers.values())) for key in keys):
                yield number, _under_one_sign(w, powers, outer)


def _size(exponent: Exponent) -> Fraction:
    return abs(Fraction(exponent))


def _under_one_sign(w: Writer, roots: Powers, outers: tuple[Fraction, ...]) -> Factors:
    groups: dict[Fraction, dict[Term, Exponent]] = {}
    for (atom, power), outer in zip(roots.items(), outers, strict=True):
        groups.setdefault(outer, {})[atom] = power
    factors: Factors = []
    for outer, group in groups.items():
        outer = -abs(outer) if max(group.values()) < 0 else outer
        factors.append((w.product(fmpq(1), {a: int(e / outer) for a, e in group.items()}), outer))
    return factors
