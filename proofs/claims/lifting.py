"""The numbers in an expression that `eval` gives names to, or refuses as outside the domain."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from families import roles
from families.duality import dual
from families.lookup import catalog_model
from families.model import Model, assigned, blocks
from families.spelling import STYLE
from proofs.claims import laws
from proofs.claims.atlas import Label, atlas_of
from proofs.claims.conditions import closure
from proofs.claims.points import TAKES, points_of
from proofs.claims.question import Question
from symbolic.errors import InputError
from symbolic.numeric.enclosure import truth
from symbolic.printing import render
from symbolic.shapes import shape
from symbolic.terms import Op, Sym, Term, is_op, op, parts
from symbolic.textbook import textbook_conditions
from symbolic.trees import calls, rewrite, substitute, subterms, without_guards

_LONGEST = 30


def lifted(question: Question) -> Iterator[Question]:
    """The question with its numbers named: those of F and F*, and then those of laws too.

    A named number gets a formula in the working, and can be approached where it is on a boundary.
    """
    in_laws = _with_named_slots(question)
    if not in_laws.lifted or _are_in_range(question):
        yield _with_members(question)
    if in_laws.lifted:
        yield _with_members(in_laws)


def _are_in_range(question: Question) -> bool:
    try:
        return all(condition.free or truth(condition) for condition in question.premises)
    except InputError:
        return False


def _with_members(question: Question) -> Question:
    model = question.setting.model
    if model is None or model.is_abstract or atlas_of(model).is_restricted:
        return question
    [side] = question.sides
    constants = dict.fromkeys(
        (role, point)
        for role, points in map(points_of, subterms(side))
        for point in points
        if not point.free
    )
    for role, point in constants:
        _refuse_outside(question, model, role, point)
    is_alone = len(constants) == 1 and not question.usage.kinds
    labels = (Label(k) for k in count(1 - is_alone) if Label(k) not in question.usage.kinds)
    names = {
        (role, point): atlas_of(model).labelled(getattr(model, TAKES[role]), next(labels))
        for role, point in constants
    }

    def name(call: Term) -> Term:
        role, points = points_of(call)
        if not points or not isinstance(call, Op):
            return call
        own = (names.get((role, point), point) for point in points)
        return op(call.head, *call.args[: -len(points)], *own)

    pairs = tuple((symbol, point) for (_, point), symbol in names.items())
    return (
        replace(question, sides=(rewrite(side, name),), lifted=(*question.lifted, *pairs))
        if pairs
        else question
    )


def _with_named_slots(question: Question) -> Question:
    [side] = question.sides
    taken = {symbol.name for symbol in side.free}
    pairs = list(question.lifted)
    numbers, is_several = (
        count(1),
        sum(is_op(p, "law") for p in subterms(side)) > 1 or bool(question.setting.model),
    )

    # In a likelihood a lone symbol is an unknown, so a number there must stay a number.
    places = {"mle": 1, "posterior": 2}
    named = (call.args for call in calls(side, "named"))
    likelihoods = {
        law for args in named if (k := places.get(str(args[0]))) for law in args[k : k + 1]
    }

    def name(law: Term) -> Term:
        if not isinstance(law, Op) or law.head != "law" or law in likelihoods:
            return law
        model, number, slots = catalog_model(str(law.args[0])), next(numbers), []
        own = {p.keyword: p for p in model.parameters}
        for keyword, value in laws.keywords_of(law).items():
            slot = own.get(keyword)
            main = own.get(slot.replaces, slot) if slot else None
            if slot and main and not value.free and main.symbol not in model.constants:
                stem = f"{slot.symbol.name}_{number}" if is_several else slot.symbol.name
                symbol = slot.symbol.but(name=stem + "0" * (stem in taken), shape=shape(value))
                pairs.append((symbol, value))
                value = symbol
            slots.append(op("keyword", Sym(keyword, role="keyword"), value))
        return op("law", law.args[0], *slots)

    sides = (rewrite(side, name),)
    return replace(question, sides=sides, lifted=tuple(pairs))


def _shown(question: Question, term: Term) -> str:
    return render(term, STYLE.but(notation=question.setting.notation, decimals=True))


def _refuse_outside(question: Question, model: Model, role: str, point: Term) -> None:
    if role == roles.CONJUGATE.role:
        values = assigned(model.eta, point)
        there = (substitute(condition, values) for condition in dual(model).domain or ())
        if any(truth(closure(condition)) is False for condition in there):
            raise InputError(_not_a_mean(question, model, point))
    elif any(truth(closure(model.at(c, point))) is False for c in model.domain):
        domain = _shown(question, op("and", *textbook_conditions(model.domain)))
        function, theta = _shown(question, roles.LOG_NORMALIZER), _shown(question, roles.THETA)
        raise InputError(
            f"{_shown(question, point)} is outside the domain of {function}, which takes {theta} "
            f"with {domain}"
        )


def _takes(question: Question, model: Model) -> str:
    domain = textbook_conditions(dual(model).domain or (), model.constant_conditions)
    where = f" with {_shown(question, op('and', *domain))}" if domain else ""
    return f"{_shown(question, roles.CONJUGATE)} takes {_shown(question, roles.ETA)}{where}"


def _not_a_mean(question: Question, model: Model, point: Term) -> str:
    fits = all(truth(model.at(condition, point)) for condition in model.domain)
    looks = f", and looks like {_shown(question, roles.THETA)}" * fits
    return f"{_takes(question, model)}: {_shown(question, point)} is outside that{looks}"


def refuse_theta_in_conjugate(question: Question) -> None:
    """For a bare convex function with no distributions, θ is just a variable."""
    model = question.setting.model
    if model is None or model.statistic is None:
        return
    for role, points in map(points_of, subterms(question.sides[0])):
        for point in points if role == roles.CONJUGATE.role else ():
            if all(isinstance(p, Sym) and p.role == roles.THETA.role for p in parts(point, "list")):
                eta = substitute(point, {s: s.but(name="eta", role="eta") for s in blocks(point)})
                raise InputError(
                    f"{_takes(question, model)}, but is given {_shown(question, point)}: "
                    f"write {_shown(question, eta)}"
                )


def undefined(question: Question, condition: Term) -> InputError:
    given = (op("eq", s, v) for s, v in question.pins.values.items() if s in condition.free)
    point = [_shown(question, equation) for equation in given if equation.size < _LONGEST]
    where = f" at {', '.join(point)}" if point else ""
    needed = _shown(question, without_guards(condition))
    return InputError(f"the expression is undefined{where}: it needs {needed}")
