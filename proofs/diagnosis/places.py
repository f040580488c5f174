"""Changing a formula in one place, or everywhere outside its laws."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from proofs.claims.binding import has_quantity
from symbolic.terms import MINUS_ONE, ONE, Num, Op, Sym, Term, add, is_op, mul, op, parts
from symbolic.trees import substitute

_CLOSED = ("law", "keyword", "member_at")


@dataclass(frozen=True)
class Place:
    """One occurrence of a subterm. `put` gives the whole formula with another in its stead."""

    term: Term
    put: Callable[[Term], Term]
    parent: Place | None = None
    position: int = 0

    @property
    def is_summand(self) -> bool:
        return self.parent is not None and is_op(self.parent.term, "add")

    def child(self, position: int) -> Place:
        node = self.term
        assert isinstance(node, Op)

        def put(new: Term) -> Term:
            arguments = (*node.args[:position], new, *node.args[position + 1 :])
            return self.put(add(*arguments) if node.head == "add" else Op(node.head, arguments))

        return Place(node.args[position], put, self, position)

    def summand(self) -> Place:
        """The nearest term of a sum that holds this place, or else the whole formula."""
        return self if self.is_summand or self.parent is None else self.parent.summand()

    def within(self, outer: Place, new: Term) -> Term:
        """The outer place's term, with this place changed."""
        if self is outer or self.parent is None:
            return new
        alone = Place(self.parent.term, lambda term: term).child(self.position)
        return self.parent.within(outer, alone.put(new))


def places(formula: Term) -> Iterator[Place]:
    """Outer ones first. Names, orders, limits and the slots of laws are no places."""
    waiting = [Place(formula, lambda term: term)]
    for place in waiting:
        yield place
        if isinstance(place.term, Op):
            waiting += map(place.child, _open_positions(place.term))


def _open_positions(node: Op) -> range:
    match node.head:
        case head if head in _CLOSED:
            return range(0)
        case "sum" | "product" | "each" | "integral" | "index" | "sum_over" | "integral_over":
            return range(1)
        case "apply":
            return range(2, 3)
        case "bregman" | "named":
            return range(1, len(node.args))
        case "identity" | "ones" | "delta":
            return range(0)
    return range(len(node.args))


def outside_laws(term: Term, values: Mapping[Sym, Term]) -> Term:
    """With symbols replaced, except in the slots of laws and as variables of a derivative."""
    if not isinstance(term, Op) or not has_quantity(term):
        return substitute(term, values)
    if term.head in (*_CLOSED, "fisher", "grad"):
        return term
    return Op(term.head, tuple(outside_laws(argument, values) for argument in term.args))


def negated(term: Term) -> Term:
    """With the sign in the place where a writer would put it."""
    match term:
        case Op("mul", (Num(), *_)) | Num():
            return -term
        case Op("div", (top, bottom)) if _is_negative(top):
            return op("div", negated(top), bottom)
        case Op("mul", (first, *rest)) if _is_negative(first):
            return op("mul", negated(first), *rest)
        case Op("add", inner) if any(map(_is_negative, inner)):
            return add(*map(negated, inner))
    return Op("mul", (MINUS_ONE, *parts(term, "mul")))


def _is_negative(term: Term) -> bool:
    first = parts(parts(term, "div")[0], "mul")[0]
    return isinstance(first, Num) and first.value < 0


def scaled(term: Term, factor: Term) -> Term:
    """The term times a factor, which joins the number that it has in front or below."""
    if factor is MINUS_ONE:
        return negated(term)
    match term, factor:
        case Op("div", (top, Num(below))), Num(number):
            ratio = number / below
            return mul(ratio.numerator, top) / ratio.denominator
        case Op("mul", (Op("div", (Num(a), Num(b))), *rest)), Num(number):
            return mul(number * a / b, *rest)
        case Op("div", (top, bottom)), Num(number):
            return op("div", mul(number.numerator, top), mul(number.denominator, bottom))
        case _, Op("div", (top, bottom)) if top is ONE:
            return op("div", term, bottom)
    return mul(factor, term)
