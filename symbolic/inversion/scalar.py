"""One equation in one scalar. The solutions are proposals: the kernel has the last word."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import gcd, lcm

from symbolic.budget import spend
from symbolic.errors import Unsupported
from symbolic.inversion.guide import Guide
from symbolic.inversion.peeling import peeled
from symbolic.inversion.polynomials import roots
from symbolic.terms import ZERO, Num, Op, Sym, Term, add, by_order, exp, is_op, log, mul, op, parts
from symbolic.trees import calls, has_head, substitute, subterms

Powers = tuple[tuple[Term, Fraction], ...]

_DEPTH = 9
_COST_OF_SUBSTITUTION = 3
_MAX_TERMS = 12
_MAX_ATOMS = 6
_MAX_RELATED = 3
_MAX_OCCURRENCES = 24
_WITHOUT_INVERSE = frozenset(
    {"Gamma", "polygamma", "besseli", "besselk", "zeta", "zeta_derivative", "erf", "apply"}
    | {"logmultigamma", "multidigamma", "multitrigamma", "integral", "root"}
)


def is_hopeless(term: Term, unknowns: frozenset[Sym]) -> bool:
    """Whether a normal form has an unknown inside a function whose inverse has no name."""
    series = (call for call in calls(term, "sum") if has_head(call, "infinity"))
    return any(call.free & unknowns for call in (*calls(term, *_WITHOUT_INVERSE), *series))


def occurrences(term: Term, x: Sym) -> int:
    if not isinstance(term, Op) or x not in term.free:
        return term is x
    return sum(occurrences(argument, x) for argument in term.args)


def is_in_one_factor(term: Term, x: Sym) -> bool:
    """Whether the term is plainly a + b·g, where only g holds x."""
    factors = (factor for summand in parts(term, "add") for factor in parts(summand, "mul"))
    return len({factor for factor in factors if x in factor.free}) == 1


def product(powers: Powers) -> Term:
    return mul(*(atom**exponent for atom, exponent in powers))


def collected(term: Term, unknowns: frozenset[Sym], guide: Guide) -> dict[Powers, Term]:
    """The normal form, as a coefficient for each product of atoms that hold an unknown."""
    found: dict[Powers, list[Term]] = {}
    for number, powers in guide.kernel.monomials(term):
        own = tuple(pair for pair in powers.items() if pair[0].free & unknowns)
        rest = tuple(pair for pair in powers.items() if pair not in own)
        found.setdefault(own, []).append(number * product(rest))
    return {powers: add(*coefficients) for powers, coefficients in found.items()}


def vanishing_factors(term: Term, guide: Guide) -> list[Term]:
    factors = guide.kernel.factor(guide.simplify(term), turned=False)[1]
    return [f for f, exponent in factors if exponent > 0 and guide.vanishes(f)]


def solutions(left: Term, right: Term, x: Sym, guide: Guide, depth: int = _DEPTH) -> Iterator[Term]:
    """Values of x at which the sides are equal, on the guide's branch. Only `left` holds x."""
    spend()
    if not guide.vanishes(left - right):
        return
    if left is x:
        yield right
    elif layers := list(peeled(left, right, x)):
        for inner, value in layers:
            yield from solutions(inner, value, x, guide, depth)
    elif not x.shape and depth > 0:
        try:
            yield from _by_rules(left, right, x, guide, depth)
        except Unsupported:
            return


def _by_rules(left: Term, right: Term, x: Sym, guide: Guide, depth: int) -> Iterator[Term]:
    if guide.points and right.size > 12:
        [name], guide = guide.naming(right)
        for found in _by_rules(left, name, x, guide, depth):
            yield substitute(found, {name: right})
        return
    if occurrences(left, x) > _MAX_OCCURRENCES and not is_in_one_factor(left, x):
        return
    for factor in vanishing_factors(left - right, guide):
        if x in factor.free and not is_hopeless(factor, x.free):
            equation = _Equation(collected(factor, x.free, guide), x, guide, depth)
            if 0 < len(equation.atoms) <= _MAX_ATOMS and len(equation.terms) <= _MAX_TERMS:
                rules = _RULES if len(equation.atoms) > 1 else (_polynomial,)
                for rule in rules:
                    yield from rule(equation)


@dataclass(frozen=True)
class _Equation:
    """The sum of the terms is zero."""

    terms: dict[Powers, Term]
    x: Sym
    guide: Guide
    depth: int

    @cached_property
    def atoms(self) -> list[Term]:
        return sorted({atom for powers in self.terms for atom, _ in powers}, key=by_order)

    def exponents(self, atom: Term) -> list[Fraction]:
        return [dict(powers).get(atom, Fraction()) for powers in self.terms]

    def step(self, atom: Term) -> Fraction:
        """The greatest exponent of which all the atom's exponents are multiples."""
        exponents = self.exponents(atom)
        numerators, denominators = zip(*(e.as_integer_ratio() for e in exponents), strict=True)
        return Fraction(gcd(*numerators), lcm(*denominators))

    def part(self, chosen: Container[Powers]) -> Term:
        return add(*(c * product(powers) for powers, c in self.terms.items() if powers in chosen))

    def becomes(self, left: Term, right: Term = ZERO) -> Iterator[Term]:
        return solutions(left, right, self.x, self.guide, self.depth - 1)


def _polynomial(equation: _Equation) -> Iterator[Term]:
    [atom] = equation.atoms
    step = equation.step(atom)
    if max(equation.exponents(atom)) == step == 2 and not equation.guide.sign(atom):
        step = Fraction(1)
    degrees = (int(exponent / step) for exponent in equation.exponents(atom))
    coefficients = dict(zip(degrees, equation.terms.values(), strict=True))
    if (
        max(coefficients) == 3
        and len(coefficients) > 2
        and (atom is not equation.x or equation.x.role == "auxiliary")
    ):
        return  # The root of a cubic is unreadable inside a logarithm or another root.
    for root in roots(coefficients, equation.guide) if len(coefficients) > 1 else [ZERO]:
        yield from equation.becomes(atom**step, root)


def _logarithms(equation: _Equation) -> Iterator[Term]:
    """a log f + b log g = c, as f g^(b/a) = exp(c/a)."""
    logs = {powers: c for powers, c in equation.terms.items() if powers}
    if all(len(p) == 1 and p[0][1] == 1 and is_op(p[0][0], "log") for p in logs):
        unit = min(logs.values(), key=lambda c: abs(c.value) if isinstance(c, Num) else c.size)
        factors = [
            atom.args[0] ** equation.guide.simplify(c / unit)
            for [(atom, _)], c in logs.items()
            if isinstance(atom, Op)
        ]
        if all(isinstance(equation.guide.simplify(c / unit), Num) for c in logs.values()):
            yield from equation.becomes(mul(*factors), exp(-equation.terms.get((), ZERO) / unit))


def _radicals(equation: _Equation) -> Iterator[Term]:
    """a + b r^(1/n) = 0, as aⁿ = (−b)ⁿ r."""
    for atom in equation.atoms:
        fractional = {exponent % 1 for exponent in equation.exponents(atom)} - {0}
        if len(fractional) == 1 and is_op(atom, "add"):
            order = fractional.pop().denominator
            rooted = {p for p in equation.terms if dict(p).get(atom, 0) % 1}
            plain = equation.part(equation.terms.keys() - rooted)
            if order <= 6:
                raised = plain**order - (-equation.part(rooted)) ** order
                yield from equation.becomes(equation.guide.simplify(raised))
            return


def _lambert(equation: _Equation) -> Iterator[Term]:
    """Two polynomials in x, one of them times an exponential: x is found by Lambert's W."""
    x, guide = equation.x, equation.guide
    sides: dict[Powers, dict[Fraction, Term]] = {}
    for powers, coefficient in equation.terms.items():
        exponential = tuple(pair for pair in powers if pair[0] is not x)
        sides.setdefault(exponential, {})[dict(powers).get(x, Fraction())] = coefficient
    if len(sides) != 2 or not all(is_op(a, "exp") or a is x for a in equation.atoms):
        return
    (first, longer), (second, shorter) = sorted(sides.items(), key=lambda side: -len(side[1]))
    exponent = collected(log(product(first) / product(second)), x.free, guide)
    match list(exponent.items()), list(shorter.items()):
        case [(((atom, q),), k)], [(low, c)] if atom is x:
            # The equation is now (sum of a xⁿ) exp(k x^q) = −c.
            polynomial = {degree - low: a for degree, a in longer.items()}
        case _:
            return
    for branch in ("lambertw", "lambertw_lower"):
        if polynomial.keys() == {0, q}:
            shift = k * polynomial[Fraction()] / polynomial[q]
            w = op(branch, guide.simplify(-c * k / polynomial[q] * exp(shift)))
            yield from equation.becomes(x**q, (w - shift) / k)
        elif len(polynomial) == 1 and 0 not in polynomial:
            [(p, a)] = polynomial.items()
            size = (-c / a) ** (q / p)
            for side in (1, -1) if (q / p).denominator > 1 else (1,):
                w = op(branch, guide.simplify(side * k * q / p * size))
                yield from equation.becomes(x**q, p / q * w / k)
                if q != p:
                    yield from equation.becomes(x**p, -c / a * exp(-p / q * w))


def _two_terms(equation: _Equation) -> Iterator[Term]:
    """Powers with symbolic exponents come down under a logarithm."""
    if len(equation.terms) == 2 and any(is_op(atom, "exp") for atom in equation.atoms):
        (first, a), (second, b) = equation.terms.items()
        if all(is_op(a, "exp") for a in equation.atoms) or any(
            is_op(part, "log") for atom in equation.atoms for part in subterms(atom)
        ):
            ratio = product(first) / product(second)
            side = equation.guide.sign(ratio) or 1
            left = equation.guide.simplify(log(side * ratio))
            yield from equation.becomes(left, log(-side * b / a))


def _generators(equation: _Equation) -> Iterator[Term]:
    for atom in sorted(equation.atoms, key=lambda a: (not is_op(a, "log"), a.size)):
        match atom:
            case Op("cos", (angle,)):
                yield from (
                    *(op(head, angle) for head in ("tan", "cot", "sin")),
                    op("tan", angle / 2),
                )
            case Op("exp", (Op("mul" | "pow" | "add" | "exp"),)) | Op("sin" | "abs") | Sym():
                yield from (p for p in subterms(atom) if is_op(p, "log") and equation.x in p.free)
            case _:
                yield atom ** equation.step(atom)


def _substitution(equation: _Equation) -> Iterator[Term]:
    x, depth = equation.x, equation.depth - _COST_OF_SUBSTITUTION
    if len(equation.atoms) > _MAX_RELATED:
        return
    for generator in dict.fromkeys(_generators(equation)) if depth >= _COST_OF_SUBSTITUTION else ():
        [u], guide = equation.guide.naming(generator)
        inverse = next(solutions(generator, u, x, guide, _COST_OF_SUBSTITUTION), None)
        if inverse is not None:
            changed = substitute(equation.part(equation.terms), {x: inverse})
            for value in solutions(guide.simplify(changed), ZERO, u, guide, depth):
                yield substitute(inverse, {u: value})


_RULES = (_logarithms, _radicals, _lambert, _two_terms, _substitution)
