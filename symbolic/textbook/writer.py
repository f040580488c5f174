"""The search: rules propose ways to write a form, and the measure chooses among them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from flint import fmpq

from symbolic.budget import afford, spend
from symbolic.conditions import Domain
from symbolic.errors import OutOfBudget, Unsupported
from symbolic.functions import FUNCTIONS
from symbolic.kernel import forms, fractions
from symbolic.kernel.entries import contraction, is_listed
from symbolic.kernel.forms import Form, Monomial, Powers
from symbolic.kernel.normal import Normalizer
from symbolic.kernel.sign import Sign
from symbolic.notation import members
from symbolic.shapes import shape
from symbolic.terms import HALF, Num, Op, Term, as_integer, is_op, op, parts
from symbolic.textbook import (
    angles,
    brackets,
    indexed,
    logarithms,
    partitions,
    products,
    radicals,
    sums,
    tensors,
    words,
)
from symbolic.textbook.factors import factors_of, like_terms_added, multiplied, product_of
from symbolic.textbook.features import GAMMAS, PSI, is_negative
from symbolic.textbook.measure import SYMBOL, best, cost, cost_in_a_sum
from symbolic.textbook.summands import negated, one_last, summed, unsigned, with_plus
from symbolic.trees import heads, subterms

T = TypeVar("T")
Rule = Callable[["Writer", Form], Iterator[Term]]

Rules = tuple[tuple[Rule, Collection[str]], ...]
"""Each rule is tried only on forms that hold one of its heads, if it lists any."""

_DECISIVE: Rules = (
    (angles.merged, ("exp", "cos")),
    (logarithms.of_shares, ("log",)),
    (radicals.conjugate_logarithms, ("pow",)),
    (sums.stepped, ()),
    (sums.collapsed, ()),
)
"""Rules for sums whose first proposal ends the search."""
_FOR_ROOTS: Rules = ((radicals.rationalised, ("pow",)), (radicals.area_functions, ("pow",)))
_FOR_SUMS: Rules = (
    *_FOR_ROOTS,
    (words.merged, (*words.PRODUCTS, "diag")),
    (indexed.merged_sums, ("sum",)),
    (logarithms.absorbing, ("log",)),
    (sums.bessel_recurrence, ("besseli",)),
    (sums.collected, ()),
    (partitions.split, ()),
    (sums.common_factor, ()),
    (sums.factored, ()),
)
_EFFORT = 1500  # terms of forms that are searched in full; a count, so that output never varies
_MAX_GROWTH = 3  # terms of the normal form for each node of the term
_MAX_REDUNDANCY = 1.6  # a term much longer than its written normal form has no useful structure
_CLEARLY_BETTER, _MUCH_WORSE, _SHORT = 0.98, 1.15, 15 * SYMBOL
_MAX_SEARCHED = 24
_MAX_SIGNED = 16
_SIGNED = frozenset({"add", "mul", "div", "pow", "sqrt", "exp", "index", "sum", "pi", "cos", "sin"})
_ODD = frozenset({"sin", "tan", "sinh", "tanh", "asin", "atan", "asinh", "atanh", "erf"})
_PSI_NAMES = {0: "digamma", 1: "trigamma"}
_SHIFTED = GAMMAS | PSI | {"loggamma", "logmultigamma", "besseli", "besselk"}


class Writer:
    """Writes one term and its parts. Nothing here is trusted: the kernel checks the outcome."""

    def __init__(self, n: Normalizer, source: Term, afresh: Callable[[Term, Domain], Term]) -> None:
        self.n, self.source, self._afresh = n, source, afresh
        self._effort = _EFFORT + 4 * source.size
        self._terms: dict[Term, Term] = {}
        self._forms: dict[Hashable, Term | None] = {}
        self._products: dict[Hashable, Term] = {}
        self._ways: dict[Monomial, list[products.Way]] = {}
        self._bases: dict[Term, Term] = {}
        self._signs: dict[Term, int] = {}

    def may_search(self, form: Form) -> bool:
        """Otherwise only the rules that take linear time apply."""
        return len(form) <= _MAX_SEARCHED and self._effort > 0

    def term(self, term: Term) -> Term:
        if not isinstance(term, Op) or not term.args:
            return term
        if term not in self._terms:
            self._terms[term] = term
            self._terms[term] = self.candidates(term)[0]
        return self._terms[term]

    def candidates(self, term: Op) -> list[Term]:
        """From the normal form and from the term's own structure, the better first."""
        normal = attempt(self._from_normal_form, term)
        if normal is None:
            return [attempt(self._restructured, term) or term]
        is_settled = normal is term or is_op(normal, "list", "each") or cost(normal) <= 3 * SYMBOL
        if is_settled or term.size > _MAX_REDUNDANCY * normal.size:
            return [normal]
        if cost(normal) < min(_SHORT, cost(term) / _MUCH_WORSE):
            return [normal]
        own = attempt(self._restructured, term) or normal
        is_better = cost(own) + SYMBOL / 3 < _CLEARLY_BETTER * cost(normal)
        return list(dict.fromkeys((own, normal) if is_better else (normal, own)))

    def _from_normal_form(self, term: Op) -> Term:
        if shape(term):
            return tensors.written(self, term)
        afford(len(form := self.normal(term)), _MAX_GROWTH * term.size, "the normal form")
        return with_plus(self.form(form))

    def assuming(self, term: Term, conditions: list[Term]) -> Term:
        return self._afresh(term, (*self.n.domain, *conditions))

    def normal(self, term: Term) -> Form:
        return radicals.cancelled(fractions.cancelled(self.n.form(term)))

    def _restructured(self, term: Op) -> Term:
        if term.head == "add":
            return summed(like_terms_added(map(self.term, term.args)))
        if term.head == "list":
            return op("list", *map(self.term, term.args))
        if term.head == "dot" and any(is_listed(side) or not shape(side) for side in term.args):
            return self.term(contraction(term))
        coefficient, factors = factors_of(term)
        if factors != [(term, 1)]:
            tidy = [(self.term(base), exponent) for base, exponent in factors]
            return brackets.signed(self, *product_of([(Num(coefficient), 1), *tidy]))
        if term.head in FUNCTIONS or term.head in words.HEADS or term.head == "pow":
            return self._call(term)
        return indexed.series(self, term) if term.head in ("sum", "integral") else term

    def form(self, form: Form) -> Term:
        if len(form) < 2 and not any(form):
            return Num(forms.as_constant(form) or 0)
        if (key := forms.frozen(form)) not in self._forms:
            self._forms[key] = None
            found = list(self._proposed(dict(forms.ordered(form)) if len(form) > 1 else form))
            self._forms[key] = min(found, key=cost_in_a_sum) if found[1:] else found[0]
        # Rules may lead back to a form that is being written.
        return self._forms[key] or self._term_by_term(form)

    def _proposed(self, form: Form) -> Iterator[Term]:
        spend()
        self._effort -= len(form)
        yield from self._aliases(form)
        if sums.is_plain(form):
            yield self._term_by_term(form)
            return
        present = {head for monomial in form for atom, _ in monomial for head in heads(atom)}

        def by(rules: Rules) -> Iterator[Term]:
            for rule, wanted in rules:
                if not wanted or not present.isdisjoint(wanted):
                    yield from rule(self, form)

        if len(form) > 1 and (found := next(by(_DECISIVE), None)):
            yield found
            return
        if not sums.is_mixed(form):
            yield self._term_by_term(form)
        if self._effort > 0:
            yield from by(_FOR_SUMS if len(form) > 1 else _FOR_ROOTS)
        else:
            yield from sums.collected(self, form)

    def _term_by_term(self, form: Form) -> Term:
        return summed(self.product(c, dict(monomial)) for monomial, c in form.items())

    def _aliases(self, form: Form) -> Iterator[Term]:
        """What an equation of the domain replaced: η₃, for 1 − η₁ − η₂ on the simplex."""
        for atom, value in self.n.facts.replacements.items():
            if (own := self.n.form(value)).keys() == form.keys():
                ratio, *others = (form[monomial] / c for monomial, c in own.items())
                if all(other == ratio for other in others):
                    yield multiplied(forms.exponent(ratio), [(self.base(atom), 1)])

    def product(self, coefficient: fmpq, powers: Powers, *written: Term) -> Term:
        """A number, times powers of atoms, times factors that are already written."""
        number, monomial = forms.exponent(coefficient), frozenset(powers.items())
        if (found := self._products.get(key := (number, monomial, written))) is None:
            if (ways := self._ways.get(monomial)) is None:
                ways = self._ways[monomial] = products.ways(self, powers)
            found = self._products[key] = products.written(self, number, ways, written)
        return found

    def times(self, form: Form, powers: Powers, *written: Term) -> Term:
        """A product whose first factor is a form, which is taken in its factors or as a whole."""
        if len(form) == 1:
            [(monomial, coefficient)] = form.items()
            return self.product(coefficient, products.joined(dict(monomial), powers), *written)
        whole = self.product(fmpq(1), powers, self.form(form), *written)
        if sums.is_plain(form):
            return whole
        coefficient, own = fractions.factor(form)
        return best((self.product(coefficient, products.joined(own, powers), *written), whole))

    def base(self, atom: Term) -> Term:
        if not isinstance(atom, Op) or not atom.args:
            return atom
        if atom not in self._bases:
            self._bases[atom] = self._base(atom)
        return self._bases[atom]

    def as_written(self, term: Term) -> Term:
        """An atom that stands for a term and leaves it as it is."""
        self._bases[atom := op("written", term)] = term
        return atom

    def _base(self, atom: Op) -> Term:
        match atom.head, atom.args:
            case "add", _:
                return self.form(forms.inside(atom))
            case "mul", (_, inner):
                return negated(self.base(inner))
            case "log", (inner,):
                return logarithms.of(self.product(fmpq(1), {inner: 1}))
            case "abs", (inner,):
                return op("abs", self.base(inner))
            case "sum" | "integral", _ if indexed.is_series(atom):
                return indexed.series(self, atom)
            case "sum" | "product", (body, *limits):
                return op(atom.head, *map(self.term, (body, *limits)))
            case head, _ if head in words.HEADS:
                return words.written(self, atom)
            case head, _ if head in FUNCTIONS or head in ("pow", "apply"):
                return self._call(atom)
        return self._originals.get(atom, atom)

    def _call(self, call: Op) -> Term:
        arguments = [self.term(argument) for argument in call.args]
        if call.head in _SHIFTED:
            arguments = list(map(one_last, arguments))
        if call.head == "polygamma" and (order := as_integer(arguments[0])) in _PSI_NAMES:
            return op(_PSI_NAMES[order], arguments[1])
        if call.head in _ODD and is_negative(arguments[0]):
            return negated(op(call.head, negated(arguments[0])))
        if call.head == "pow" and arguments[1] is HALF:
            return op("sqrt", arguments[0])
        return op(call.head, *arguments)

    @cached_property
    def _originals(self) -> dict[Term, Term]:
        """Unknown functions as they were written, by the atoms that the kernel made of them."""
        found: dict[Term, Term] = {}
        for part in subterms(self.source):
            if isinstance(part, Op) and part.head not in FUNCTIONS and _is_unknown(part):
                with suppress(Unsupported):
                    found[self.n.uninterpreted(part)] = part
        return found

    def sign(self, term: Term) -> int:
        """1, −1 or 0 for unknown. Only a short or linear sum is asked about: a search is slow."""
        if term not in self._signs:
            self._signs[term] = 0
            sizes = [unsigned(summand).size for summand in parts(term, "add")]
            is_simple = (sum(sizes) < _MAX_SIGNED or max(sizes) <= 5) and heads(term) <= _SIGNED
            if is_simple and len(members(term)) < 2 and not shape(term):
                with suppress(Unsupported):
                    sign = self.n.signs.of(self.n.form(term))
                    self._signs[term] = (Sign.POSITIVE in sign) - (Sign.NEGATIVE in sign)
            self._signs[negated(term)] = -self._signs[term]
        return self._signs[term]


def attempt(work: Callable[..., T], *arguments: object) -> T | None:
    """None where no rule applies or a size is past its limit. Running out of time ends all."""
    with suppress(Unsupported, OutOfBudget):
        return work(*arguments)
    spend()
    return None


def _is_unknown(call: Op) -> bool:
    known = ("add", "mul", "div", "pow", "list", "sum", "each", "product", "integral")
    return bool(call.args) and call.head not in (*known, *words.HEADS)
