"""The normal form of a term on a domain. It equals the term wherever the term is defined."""

from collections.abc import Callable
from itertools import count
from typing import Any

from symbolic.budget import charge
from symbolic.conditions import Domain, nonzero
from symbolic.errors import Unsupported
from symbolic.functions import unfolded
from symbolic.kernel import elementary, forms, fractions, matrices, special, sums, truth
from symbolic.kernel.defined import is_infinite
from symbolic.kernel.entries import contraction, entry
from symbolic.kernel.facts import Facts
from symbolic.kernel.forms import Form
from symbolic.kernel.signs import Signs
from symbolic.shapes import shape
from symbolic.terms import BINDERS, ONE, Num, Op, Sym, Term, as_integer, op
from symbolic.trees import calls, substitute

_STEPS_OF_A_NODE = 10


class Normalizer:
    """Knows one domain, and remembers the forms that it has found there."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.ranges: dict[Term, tuple[Term, Term]] = {}
        self.forms: dict[Term, Form] = {}
        self._narrower: dict[Domain, Normalizer] = {}
        self.signs = Signs(self)
        self.facts = Facts(self)
        self.facts.learn(domain)

    def assuming(self, conditions: Domain) -> "Normalizer":
        if conditions not in self._narrower:
            self._narrower[conditions] = narrower = Normalizer((*self.domain, *conditions))
            self.ranges |= narrower.ranges
            narrower.ranges = self.ranges
        return self._narrower[conditions]

    def forget(self) -> None:
        self.forms.clear()
        self.signs.forget()

    def form(self, term: Term) -> Form:
        """Of a scalar."""
        if (known := self.forms.get(term)) is None:
            # While a sign is being sought, other signs may be weaker than they will be.
            memory = self.signs.provisional_forms if self.signs.busy else self.forms
            if (known := memory.get(term)) is None:
                charge(_STEPS_OF_A_NODE)
                known = memory[term] = self._form(term)
        return known

    def _form(self, term: Term) -> Form:
        if isinstance(term, Num):
            return forms.constant(term.plain)
        if not isinstance(term, Op):
            if shape(term):
                raise Unsupported("a vector or matrix stands where a scalar must")
            return self.atom(term)
        rule: Callable[..., Form] | None = _STRUCTURAL.get(term.head)
        if rule:
            return rule(self, *term.args)
        if term.head in ("dot", "trace"):
            return self.form(contraction(term))
        if term.head in BINDERS:
            return sums.of_binder(self, term)
        if special_rule := special.RULES.get(term.head):
            return special_rule(self, *map(self.form, term.args))
        if (definition := unfolded(term)) is not None:
            return self.form(definition)
        return self.atom(self.uninterpreted(term))

    def uninterpreted(self, call: Op) -> Term:
        """A function of which we know only that equal arguments give equal values."""
        if call.head == "root":
            return op("root", *call.args[:2], self.canonical(call.args[2]), *call.args[3:])
        if call.head == "apply":
            return op("apply", *call.args[:2], self.canonical(call.args[2]))
        return Op(call.head, tuple(map(self.canonical, call.args)))

    def canonical(self, term: Term) -> Term:
        return matrices.rebuilt(self, term) if shape(term) else self.written(self.form(term))

    def written(self, form: Form) -> Term:
        return forms.to_term(fractions.lowest_terms(form))

    def atom(self, term: Term) -> Form:
        replacement = self.facts.replacements.get(term)
        return forms.single(term) if replacement is None else self.form(replacement)

    def unknown(self, head: str, *arguments: Form) -> Form:
        return self.atom(Op(head, tuple(map(self.written, arguments))))

    def holds(self, condition: Term) -> bool:
        return truth.holds(self, condition, self.signs.of)

    def is_nonzero(self, term: Term) -> bool:
        return self.holds(nonzero(term))

    def gap(self, left: Term, right: Term) -> int | None:
        """Their difference, if that is one whole number."""
        if is_infinite(left) or is_infinite(right):
            return None
        value = forms.as_constant(fractions.cancelled(self.form(left - right)))
        return value if isinstance(value, int) else None

    def open_index(self, low: Term, high: Term, *beside: Term) -> Sym:
        """An index that is free in none of the terms, and known to run from low to high."""
        return self._index("u", 0, low, high, beside)

    def open_indices(self, tensor: Term) -> list[Sym]:
        indices: list[Sym] = []
        for size in shape(tensor):
            indices.append(self.open_index(ONE, self.canonical(size), tensor, *indices))
        return indices

    def bind(self, head: str, index: Sym, body: Callable[[Sym], Term], around: Term) -> Op:
        """A binder over the index's range, its variable named by the binders in `around`."""
        depth = len({binder.args[1] for binder in calls(around, *BINDERS)})
        low, high = self.ranges[index]
        variable = self._index("b", depth, low, high, (around,))
        return op(head, body(variable), variable, low, high)

    def _index(
        self, letter: str, start: int, low: Term, high: Term, beside: tuple[Term, ...]
    ) -> Sym:
        # The range is part of the symbol, so what is remembered about it stays true.
        role = f"index {low.order} {high.order}"
        taken = {s.name for term in (low, high, *beside) for s in term.free}
        name = next(name for k in count(start) if (name := f"{letter}{k}") not in taken)
        self.ranges[index := Sym(name, role=role)] = (low, high)
        return index

    def at(self, term: Term, index: Sym, value: Term) -> Form:
        return self.form(substitute(term, {index: value}))


def _reciprocal(n: Normalizer, term: Term) -> Form:
    """Taken factor by factor, which saves multiplying out what would be factored again."""
    match term:
        case Op("mul", factors):
            return forms.multiply(*(_reciprocal(n, factor) for factor in factors))
        case Op("div", (top, bottom)):
            return forms.multiply(n.form(bottom), _reciprocal(n, top))
        case Op("pow", (base, exponent)) if (whole := as_integer(exponent)) and whole > 0:
            return forms.raised(n.form(Op("div", (ONE, base))), whole)
    return elementary.rational_power(n, n.form(term), -1)


def _quotient(n: Normalizer, top: Term, bottom: Term) -> Form:
    if top is ONE:
        return _reciprocal(n, bottom)
    return forms.multiply(n.form(top), n.form(Op("div", (ONE, bottom))))


def _power(n: Normalizer, base: Term, exponent: Term) -> Form:
    if (whole := as_integer(exponent)) is not None and whole < 0:
        return forms.raised(n.form(Op("div", (ONE, base))), -whole)
    return elementary.power(n, n.form(base), n.form(exponent))


def _logarithm(n: Normalizer, term: Term) -> Form:
    match term:
        case Op("mul", factors):
            return forms.total(_logarithm(n, factor) for factor in factors)
        case Op("div", (top, bottom)):
            return forms.subtract(_logarithm(n, top), _logarithm(n, bottom))
        case Op("pow", (base, Num(exponent))) if exponent:
            return forms.scale(_logarithm(n, base), exponent)
    return elementary.logarithm(n, n.form(term))


def _entry(n: Normalizer, tensor: Term, *indices: Term) -> Form:
    indices = tuple(map(n.canonical, indices))
    pushed = entry(tensor, *indices)
    if pushed is op("index", tensor, *indices):
        return matrices.entry_form(n, tensor, indices)
    return n.form(pushed)


def _infinite(n: Normalizer) -> Form:
    raise Unsupported("infinity is not a number")


_STRUCTURAL: dict[str, Any] = {
    "add": lambda n, *terms: forms.total(map(n.form, terms)),
    "mul": lambda n, *factors: forms.multiply(*map(n.form, factors)),
    "div": _quotient,
    "pow": _power,
    "exp": lambda n, x: elementary.exponential(n, n.form(x)),
    "log": _logarithm,
    "abs": lambda n, x: elementary.absolute(n, n.form(x)),
    "guarded": lambda n, value, *_: n.form(value),
    "index": _entry,
    "det": matrices.determinant,
    "infinity": _infinite,
}
