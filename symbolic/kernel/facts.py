"""What a domain says, in the forms that the rules can use."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from symbolic.conditions import COMPARISONS, Domain, comparison, positive
from symbolic.errors import Unsupported
from symbolic.kernel import forms, fractions, matrices, special
from symbolic.kernel.defined import conditions_of, is_infinite
from symbolic.kernel.entries import entry, is_listed, items
from symbolic.kernel.explicit import explicit
from symbolic.kernel.forms import Form
from symbolic.kernel.sign import EXACT, RELATIONS, Sign, opposite, plus, raised, sign_of, times
from symbolic.shapes import shape
from symbolic.terms import BINDERS, ONE, TWO, Op, Sym, Term, by_order, is_op, op
from symbolic.trees import calls, fresh_index, has_head, replaced, substitute, subterms

if TYPE_CHECKING:
    from symbolic.kernel.normal import Normalizer


_OF_EACH_ENTRY = frozenset({*COMPARISONS, "integer", "noninteger"})
_REPLACEABLE = ("index", "sum", "dot", "trace")


class Fact(NamedTuple):
    form: Form
    sign: Sign


def scalar_conditions(condition: Term) -> Iterator[Term]:
    """With `and` taken apart, and a condition on a tensor put as one on each entry."""
    match condition:
        case Op("and", inner):
            for part in inner:
                yield from scalar_conditions(part)
        case Op("posdef", (matrix,)) if is_listed(matrix):
            yield from scalar_conditions(explicit(condition))
        case Op(head, sides) if head in _OF_EACH_ENTRY:
            tensor = max(sides, key=lambda side: len(shape(side)))
            if not shape(tensor):
                yield condition
            elif any(map(is_listed, sides)):
                columns = [items(s) if shape(s) else [s] * len(items(tensor)) for s in sides]
                for row in zip(*columns, strict=True):
                    yield from scalar_conditions(Op(head, row))
            else:
                i = fresh_index(condition)
                each = Op(head, tuple(entry(side, i) if shape(side) else side for side in sides))
                yield op("forall", each, i, ONE, shape(tensor)[0])
        case _:
            yield condition


class Facts:
    def __init__(self, n: Normalizer) -> None:
        self._n = n
        self._by_atom: dict[Term, list[Fact]] = {}
        self._quantified: list[Op] = []
        self._integers: set[Term] = set()
        self.stated: set[Term] = set()
        self.replacements: dict[Term, Term] = {}
        self.definite: list[matrices.Combination] = []

    def learn(self, domain: Domain) -> None:
        """A condition that holds is also defined. One that no rule can use is left out."""
        implied = [c for condition in domain for c in (*conditions_of(condition), condition)]
        conditions = dict.fromkeys(c for whole in implied for c in scalar_conditions(whole))
        self.stated = {*implied, *conditions}
        equations = [c for c in conditions if is_op(c, "eq")]
        # Equations go first, so that all else is read in the symbols that they leave.
        for condition in sorted(conditions, key=lambda c: (c not in equations, c.size)):
            with suppress(Unsupported):
                self._learn(condition)
            self._n.forget()

    def _learn(self, condition: Term) -> None:
        n = self._n
        match condition:
            case Op("forall"):
                self._quantified.append(condition)
            case Op("integer", (value,)):
                if (atom := _lone_atom(n.form(value))) is not None:
                    self._integers.add(atom)
            case Op("posdef", (matrix,)):
                self.definite.append(found := matrices.combination(n, matrix))
                self.definite += self._with_inverses(found)
                if all(is_op(word, "identity", "diag") for word in found):
                    i = fresh_index(matrix)
                    on_diagonal = positive(entry(matrix, i, i))
                    self._quantified.append(op("forall", on_diagonal, i, ONE, shape(matrix)[0]))
                    if len(found) == 1 and is_op(word := next(iter(found)), "identity"):
                        self._learn(positive(n.written(found[word])))
            case Op("eq", (left, right)) if self._eliminate(n.form(left - right)):
                pass
            case _:
                for version in dict.fromkeys((condition, self._in_lower_orders(condition))):
                    for fact in self._facts_from(version):
                        self._keep(fact, *self._eliminants(fact))

    def _keep(self, *facts: Fact) -> None:
        for fact in facts:
            for atom in forms.atoms(fact.form):
                self._by_atom.setdefault(atom, []).append(fact)

    def _eliminants(self, new: Fact) -> Iterator[Fact]:
        """Its sums with facts in the same monomials, in which one cancels: a > b, a + b < 0."""
        monomials = sorted(filter(None, new.form), key=forms.monomial_order)
        for old in self._by_atom.get(forms.atoms(new.form)[0], ()) if monomials[1:] else ():
            for monomial in monomials if set(filter(None, old.form)) == set(monomials) else ():
                ratio = -new.form[monomial] / old.form[monomial]
                sign = plus(new.sign, times(sign_of(ratio), old.sign))
                if Sign.NONZERO not in sign:
                    yield Fact(forms.add(new.form, forms.scale(old.form, ratio)), sign)

    def _in_lower_orders(self, condition: Term) -> Term:
        """Derivatives bring in I₂, where books write I₀ and I₁."""
        found = [] if has_head(condition, *BINDERS) else calls(condition, "besseli", "besselk")
        high = (call for call in found if call.args[0] is TWO and self._n.is_nonzero(call.args[1]))
        return replaced(condition, {call: special.bessel_lowered(call) for call in high})

    def _with_inverses(self, found: matrices.Combination) -> list[matrices.Combination]:
        """For positive definite A and B, aA + bB is so exactly if bA⁻¹ + aB⁻¹ is."""
        signs = {matrices.sign_of_matrix(self._n, word) for word in found if len(found) == 2}
        if signs != {Sign.POSITIVE}:
            return []
        (first, a), (second, b) = ((op("inverse", w), self._n.written(c)) for w, c in found.items())
        return [matrices.combination(self._n, b * first + a * second)]

    def _eliminate(self, zero: Form) -> bool:
        """Use an equation to replace an atom that stands alone in it."""
        for atom in reversed(forms.atoms(zero)):
            coefficient = zero.get(next(iter(forms.single(atom))))
            if coefficient and (isinstance(atom, Sym) or is_op(atom, *_REPLACEABLE)):
                value = forms.to_term(
                    forms.subtract(forms.single(atom), forms.scale(zero, 1 / coefficient))
                )
                if atom not in value.free and atom not in subterms(value):
                    self.replacements[atom] = value
                    return True
        return False

    def _facts_from(self, condition: Term) -> Iterator[Fact]:
        """The comparison, less the factors whose sign is known."""
        if not (compared := comparison(condition)) or is_infinite(condition):
            return
        form, sign = self._n.form(compared[1]), RELATIONS[compared[0]]
        found = list(self._consequences(form, sign))
        is_new = not any(fact.form.keys() == form.keys() for fact in found)
        yield from [Fact(form, sign), *found] if is_new else found
        if (exponentiated := self._n.signs.by_exponentials(form)) is not None:
            yield from self._consequences(exponentiated, sign)

    def _consequences(self, form: Form, sign: Sign) -> Iterator[Fact]:
        n = self._n
        if sign is Sign.POSITIVE and self.is_integer(form):
            yield Fact(forms.subtract(form, forms.constant(1)), Sign.NONNEGATIVE)
        coefficient, powers = fractions.factor(form)
        sign, rest = times(sign, sign_of(coefficient)), list[Form]()
        for atom, power in powers.items():
            is_whole = len(powers) == 1 and is_op(atom, "add")  # its sign is what is being learnt
            own = raised(Sign.ANY if is_whole else n.signs.of_atom(atom), power)
            if Sign.ZERO not in sign and own not in EXACT:
                yield Fact(forms.from_powers({atom: 1}), Sign.NONZERO)
                own &= Sign.NONZERO
            if own in (Sign.POSITIVE, Sign.NEGATIVE):
                sign = times(sign, own)
            else:
                odd = power.denominator == 1 and power.numerator % 2
                rest.append(forms.from_powers({atom: 1 if odd else power}))
        if coefficient and rest:
            yield Fact(product := forms.multiply(*rest), sign)
            if (logarithms := n.signs.by_logarithms(product)) is not None:
                yield Fact(logarithms, sign)
        if coefficient and len(rest) == 2 and Sign.NONZERO not in sign and sign is not Sign.ZERO:
            yield from self._of_two_factors(rest[0], rest[1], sign)

    def _of_two_factors(self, f: Form, g: Form, sign: Sign) -> Iterator[Fact]:
        """If fg > 0, then f and g both have the sign of any f + cg with c > 0."""
        if Sign.NEGATIVE in sign:
            g, sign = forms.scale(g, -1), opposite(sign)
        for monomial, coefficient in forms.ordered(f):
            if monomial and monomial in g and (ratio := -coefficient / g[monomial]) > 0:
                mean = self._n.signs.of(forms.add(f, forms.scale(g, ratio)))
                if mean in (Sign.POSITIVE, Sign.NEGATIVE):
                    yield from (Fact(factor, times(mean, sign)) for factor in (f, g))

    def about(self, form: Form) -> list[Fact]:
        """The facts that share an atom with the form, short ones first."""
        atoms = forms.atoms(form)
        found = [fact for atom in atoms for fact in self._by_atom.get(atom, ())]
        for index in self._indices_in(*atoms) if self._quantified or self._n.ranges else ():
            found += [f for f in self._at(index) if not set(atoms).isdisjoint(forms.atoms(f.form))]
        return sorted({id(fact): fact for fact in found}.values(), key=lambda f: len(f.form))

    def _indices_in(self, *atoms: Term) -> list[Term]:
        """The subscripts and the open indices that stand outside any binder."""
        found: set[Term] = set()
        seen, waiting = set(), list(atoms)
        while waiting:
            if (part := waiting.pop()) in self._n.ranges:
                found.add(part)
            elif isinstance(part, Op) and part.head == "index":
                found.update(part.args[1:])
            elif isinstance(part, Op) and part.head not in BINDERS and part not in seen:
                seen.add(part)
                waiting += part.args
        return sorted(found, key=by_order)

    def _at(self, index: Term) -> list[Fact]:
        """The range of an index, and the facts about every entry, put at this one."""
        n, memory = self._n, self._n.signs.provisional_facts
        if index not in memory:
            memory[index] = found = []
            if index in n.ranges:
                low, high = n.ranges[index]
                found += [Fact(n.form(d), Sign.NONNEGATIVE) for d in (index - low, high - index)]
            for condition in self._instances(index):
                with suppress(Unsupported):
                    if compared := comparison(condition):
                        form, sign = n.form(compared[1]), RELATIONS[compared[0]]
                        found.append(Fact(form, sign))
                        if len(form) == 1 and Sign.ZERO not in sign:
                            found += [
                                Fact(forms.single(a), Sign.NONZERO) for a in forms.atoms(form)
                            ]
        return memory[index]

    def _instances(self, index: Term) -> Iterator[Term]:
        n = self._n
        for quantified in self._quantified:
            body, variable, low, high = quantified.args
            assert isinstance(variable, Sym)
            limits = (n.canonical(low), n.canonical(high))
            within = op("and", op("le", low, index), op("le", index, high))
            if n.ranges.get(index) == limits or n.holds(within):
                yield from scalar_conditions(substitute(body, {variable: index}))

    def is_integer(self, form: Form) -> bool:
        return all(
            c.q == 1 and all(e in range(1, 99) and self._is_integer(a) for a, e in monomial)
            for monomial, c in form.items()
        )

    def _is_integer(self, atom: Term) -> bool:
        if atom in self._integers or atom in self._n.ranges or is_op(atom, "delta"):
            return True
        return is_op(atom, "index") and any(
            op("integer", atom) in self._instances(index) for index in self._indices_in(atom)
        )


def _lone_atom(form: Form) -> Term | None:
    """x, for a form ±x + k with k whole."""
    rest = {m: c for m, c in form.items() if m or c.q != 1}
    match list(rest.items()):
        case [(monomial, c)] if abs(c) == 1 and [e for _, e in monomial] == [1]:
            return next(iter(monomial))[0]
    return None
