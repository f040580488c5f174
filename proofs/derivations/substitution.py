"""Putting a family's own formulas into an expression that holds for every family."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import cast

from families.model import assigned, pairing
from families.results import Result
from proofs.claims.atlas import Kind
from proofs.derivations.changes import cite, signed_terms
from proofs.derivations.indices import entry_at
from proofs.derivations.tidying import finish, leading_plus
from proofs.steps.subject import Subject, members_in
from proofs.steps.working import Working
from symbolic.conditions import Domain
from symbolic.kernel import context
from symbolic.kernel.entries import items
from symbolic.phrases import phrase
from symbolic.shapes import shape
from symbolic.terms import (
    BINDERS,
    MINUS_ONE,
    ONE,
    ZERO,
    Num,
    Op,
    Sym,
    Term,
    add,
    is_op,
    log,
    mul,
    op,
    parts,
)
from symbolic.textbook import textbook
from symbolic.textbook.features import ARCS
from symbolic.trees import fresh_index, has_head, substitute, subterms

_QUANTITIES = ("apply", "expectation", "fisher", "grad", "named")


def _is_signed_symbol(term: Term) -> bool:
    return isinstance(term, Sym) or isinstance(-term, Sym)


def substituted(term: Term, values: Mapping[Sym, Term], domain: Domain) -> Term:
    """As one writes it by hand: the sums stay as they stand, and each term is worked out."""

    def is_layout(part: Term) -> bool:
        """Whether it is a sum, other than one like θ + 1, of what is to be replaced."""
        moving = [p for p in parts(part, "add") if not p.free.isdisjoint(values)]
        return is_op(part, "add", "sum") and not all(map(_is_signed_symbol, moving))

    if term.free.isdisjoint(values):
        return term
    if not isinstance(term, Op) or term.head in BINDERS or not any(map(is_layout, subterms(term))):
        # An equation of the domain, as that the entries add up to 1, is a step of its own.
        return textbook(substitute(term, values), tuple(c for c in domain if not is_op(c, "eq")))
    inner = [substituted(argument, values, domain) for argument in term.args]
    if term.head == "add":
        return add(*inner)
    return mul(*inner) if term.head == "mul" else Op(term.head, tuple(inner))


def _paired(first: Term, second: Term) -> Term:
    """Of two vectors or matrices, with their scalar factors in front: uᵀAv, tr(AB)."""
    factors = [factor for side in (first, second) for factor in parts(side, "mul")]
    tensors = sorted(filter(shape, factors), key=lambda tensor: is_op(tensor, "matmul"))
    if len(tensors) != 2:
        return pairing(first, second)
    scale, turned = mul(*(f for f in factors if not shape(f))), op("transpose", tensors[0])
    if len(shape(first)) == 2 and context().equal(tensors[0], turned):
        return mul(scale, op("trace", op("matmul", *tensors)))
    return mul(scale, pairing(*tensors))


def _over(top: Term, bottom: Term) -> Term:
    return -(-top / bottom) if parts(top, "mul")[0] is MINUS_ONE else top / bottom


def product(first: Term, second: Term) -> Term:
    """With a minus in front, a logarithm last, and a factor 1/u written under the other."""
    if any(is_op(part, "each") for side in (first, second) for part in signed_terms(side)):
        i = fresh_index(*first.free, *second.free)
        return op("sum", product(entry_at(first, i), entry_at(second, i)), i, ONE, shape(first)[0])
    if shape(first):
        return _paired(first, second)
    if has_head(first, "log", *ARCS) and not has_head(second, "log", *ARCS):
        first, second = second, first
    for reciprocal, other in ((first, second), (second, first)):
        match parts(reciprocal, "mul"):
            case [*sign, Op("div", (Num(1), bottom))] if not has_head(other, "div", "log"):
                return mul(*sign, _over(other, bottom))
    return mul(first, second)


@dataclass(frozen=True)
class Formulas:
    """The family's quantities in one system of coordinates."""

    s: Subject
    coordinates: str
    domain: Domain

    def of(self, term: Term) -> Term:
        """In textbook form: as a result prints it, where one does."""
        s, member = self.s, members_in(term)[-1]
        theta, eta = s.theta(member), s.eta(member)
        names = {theta: "theta", eta: "eta", s.F(theta, 1): "eta", s.conjugate(eta): "conjugate"}
        if term in names and self.coordinates in (forms := s.results[names[term]].forms):
            return s.model.of_member(forms[self.coordinates], member)
        if term is s.F(theta) and self.coordinates == "theta":
            return s.model.of_member(s.model.log_normalizer, member)
        if is_op(term, "expectation") and s.is_carrier_unknown:
            return term
        term = substitute(term, s.choice(self.coordinates))
        return textbook(s.checker.closed(term, cast(Kind, self.coordinates)), self.domain)

    def put_in(self, term: Term) -> Term:
        """The term with its layout kept, and each quantity in it in closed form."""
        match term:
            case _ if all(isinstance(part, Num | Sym) for part in parts(term, "list")):
                is_coordinate = any(symbol.role in ("theta", "eta") for symbol in term.free)
                return self.of(term) if is_coordinate else term
            case Op("add", terms):
                kept = tuple(t for t in map(self.put_in, terms) if t is not ZERO)
                return Op("add", kept) if kept[1:] else add(*kept)
            case Op("mul", (sign, *factors)) if sign is MINUS_ONE:
                return -self.put_in(mul(*factors))
            case Op("mul" | "dot" as head, (left, right)) if not shape(term):
                in_blocks = head == "dot" and has_head(term, "list")
                return add(*map(product, *(self._factor(f, in_blocks) for f in (left, right))))
            case Op("mul", factors):
                return mul(*map(self.put_in, factors))
            case Op(head, arguments) if head not in _QUANTITIES:
                return Op(head, tuple(map(self.put_in, arguments)))
        return self.of(term)

    def _factor(self, term: Term, in_blocks: bool) -> list[Term]:
        """The difference between two members is worked out if that shortens it."""
        match term:
            case Op("add", (first, Op("mul", (Num(-1), second)))) if len(members_in(term)) == 2:
                pairs = zip(*(self._factor(t, in_blocks) for t in (first, second)), strict=True)
                written = (leading_plus(signed_terms(Op("add", (a, -b)))) for a, b in pairs)
                choices = ((raw, textbook(raw, self.domain)) for raw in written)
                return [tidy if _is_shorter(tidy, raw) else raw for raw, tidy in choices]
        return items(self.put_in(term)) if in_blocks else [self.put_in(term)]


def _is_shorter(tidy: Term, raw: Term) -> bool:
    if has_head(raw, "log"):
        return False
    return tidy.size < 0.7 * raw.size or 1 < len(signed_terms(tidy)) < len(signed_terms(raw))


def begin(
    s: Subject, start: Term, intro: str, result: Result, *more: Term, **slots: Term
) -> Working:
    """A chain on the domain of a further result's main form."""
    given = (*result.given.get(result.coordinates, ()), *more)
    return Working(s, start, phrase(f"further.intro.{intro}", **slots) if intro else None, given)


def _known(working: Working, result: Result) -> Domain:
    regular = working.subject.regular(result.left) if result.coordinates == "theta" else ()
    return tuple(dict.fromkeys((*result.domains[result.coordinates], *working.given, *regular)))


def put_in(working: Working, result: Result) -> Working:
    """Take the step to the family's own formulas, in the coordinates of the result's main form."""
    s, working.coordinates = working.subject, result.coordinates
    if s.model.is_abstract:
        return working
    raw = Formulas(s, result.coordinates, _known(working, result)).put_in(working.last)
    rule = "put_in_ordinary" if result.coordinates == "ordinary" else "put_in"
    return working.then(raw, rule, outline=True)


def reach(working: Working, result: Result, target: Term) -> Working:
    """Go on to an equal closed form, by named steps where it is a number."""
    working.coordinates = result.coordinates
    if working.subject.model.is_abstract:
        return working.then(target, "definition", outline=True)
    if shape(target):
        return cite(working, target, outline=True)
    return finish(working, target, _known(working, result))


def conclude(working: Working, result: Result, target: Term | None = None) -> Working:
    """Go on from a general expression to the target, or else to the result's main form."""
    return reach(put_in(working, result), result, target or result.value)


def converted(working: Working, formula: Term, coordinates: str, target: Term) -> Working:
    """From a formula in θ to the same in other coordinates."""
    s = working.subject
    domain, working.coordinates = s.results["theta"].domains[coordinates], coordinates
    values = assigned(s.theta(), s.results["theta"].forms[coordinates])
    raw = target if len(shape(formula)) > 1 else substituted(formula, values, domain)
    working.then(raw, "substitute", what=s.theta())
    return finish(working, target, domain)


def components(s: Subject, coordinates: str) -> Iterator[Working]:
    """Each block of η, from its formula in θ."""
    forms = s.results["eta"].forms
    formulas, targets = (assigned(s.eta(), forms[c]) for c in ("theta", coordinates))
    for name, formula in formulas.items():
        working = Working(s, name, in_outline=False).then(formula, "found_above")
        yield converted(working, formula, coordinates, targets[name])


def ingredients(s: Subject, coordinates: str, general: Term) -> Iterator[Working]:
    """θ, η, F(θ) and E[log h] of one member, as far as the general expression needs them."""
    if coordinates == "theta":
        return
    inverse, normalizer = s.results["theta"], s.F(s.theta())
    formulas = Formulas(s, coordinates, inverse.domains[coordinates])
    working = Working(s, s.theta(), phrase(f"intro.ingredients_{coordinates}"), in_outline=False)
    working.coordinates = coordinates
    yield working.then(
        inverse.forms[coordinates], "found_above" if coordinates == "eta" else "declared"
    )
    if coordinates == "ordinary":
        yield from components(s, coordinates)
    working = Working(s, normalizer, in_outline=False).then(s.model.log_normalizer, "declared")
    yield converted(working, s.model.log_normalizer, coordinates, formulas.of(normalizer))
    if has_head(general, "expectation") and not s.is_carrier_unknown:
        carried = s.mean(s.log_carrier[0])
        written = textbook(log(s.model.carrier or ONE), s.on_support)
        working = Working(s, carried, in_outline=False)
        if working.would_hold(op("eq", carried, s.mean(written))):
            working.then(s.mean(written), "declared")
        working.coordinates = coordinates
        yield working.then(formulas.of(carried), "mean_log_carrier")
