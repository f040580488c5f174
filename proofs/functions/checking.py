"""The claim that a function equals an expression, and the verdict on it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from proofs.claims import Judgement, Setting, check_claim
from proofs.functions import library
from proofs.functions.arrays import Array, hidden_lengths
from proofs.functions.source import Module, Refusal
from proofs.functions.translation import Translator, Unbound, parameters
from proofs.names import Claim
from symbolic.budget import budget
from symbolic.errors import InputError
from symbolic.kernel import context
from symbolic.phrases import Phrase, phrase
from symbolic.reading import spelling
from symbolic.reading.entry import Link, Side, limited
from symbolic.terms import ONE, Op, Term, mul, op
from symbolic.trees import free_symbols, fresh_index, has_head, rewrite, substitute

_MOST_HIDDEN = 2


@dataclass(frozen=True)
class FunctionVerdict:
    """`arguments` pair the parameters with what they were taken for."""

    function: ast.FunctionDef
    arguments: Mapping[str, Term]
    judged: Judgement
    notes: tuple[Phrase, ...]


def check_function(
    module: Module, name: str, against: str, setting: Setting, seconds: float
) -> FunctionVerdict:
    """The source doesn't say how many axes its arguments have: the fewest that work are taken."""
    function, claim = module.function(name), setting.read(against)
    if claim.chain.links or claim.definition:
        raise InputError("a function is checked against an expression, and not against a claim")
    found = {each: _argument(each, against, claim, setting) for each in parameters(function)}
    arguments = {each: term for each, term in found.items() if term is not None}
    verdicts, refusals = list[FunctionVerdict](), list[Refusal]()
    with budget(seconds):
        for count in range(_MOST_HIDDEN + 1):
            try:
                value = _translated(module, function, arguments, count)
            except Refusal as refusal:
                refusals.append(refusal)
                continue
            stated, notes = _claim(claim, value, count)
            if all(stated.chain.links != each.judged.claim.chain.links for each in verdicts):
                judged = check_claim(stated, setting, seconds)
                verdicts.append(FunctionVerdict(function, arguments, judged, notes))
            if verdicts[-1].judged.verdict == "proved":
                return verdicts[-1]
    if not verdicts:
        raise max(refusals, key=lambda refusal: (not refusal.is_of_shapes, refusal.line))
    return verdicts[0]


def _spellings(name: str) -> Iterator[str]:
    """`lam` is λ, `mu1` is μ₁, and `theta_2_1` the first component of θ₂."""
    yield name
    plain = re.sub(r"^(?:lam|lambd|lmbda|lmbd|lambda_)(?=_?\d*$|_)", "lambda", name).rstrip("_")
    plain = re.sub(r"(?<=[A-Za-z])(\d)$", r"_\1", plain)
    yield re.sub(r"(_\w+?)_(\d+)$", r"\1[\2]", plain)


def _argument(name: str, against: str, claim: Claim, setting: Setting) -> Term | None:
    """What the name means beside the expression, if it means anything."""
    own = {spelling(symbol): symbol for symbol in free_symbols(claim.chain.sides[0].term)}
    for spelt in _spellings(name):
        if (symbol := own.get(spelt)) and not symbol.role:
            return symbol
        with suppress(InputError):
            beside = setting.read(f"{against} = {spelt}").chain
            term = beside.sides[1].term
            is_constant = not term.free and setting.scope.lookup(spelt) is None
            if term.free.isdisjoint(beside.unknown) and not is_constant:
                return term
    return None


def _translated(
    module: Module, function: ast.FunctionDef, arguments: Mapping[str, Term], count: int
) -> Array:
    """A parameter with a default, or of type float, is one number for the whole batch."""
    translator, hidden = Translator(module), hidden_lengths(count)
    listed = (*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs)
    numbers = {p.arg for p in listed if getattr(p.annotation, "id", "") in ("float", "int")}
    names: dict[str, object] = {}
    try:
        for name, default in parameters(function).items():
            if name in arguments:
                is_number = name in numbers or default is not None or not arguments[name].free
                names[name] = Array.of(arguments[name], () if is_number else hidden)
            else:
                names[name] = Unbound(name) if default is None else translator.value(default, {})
        with translator.at(function):
            value = library.array(translator.called(function, names))
    except RecursionError:
        raise module.refusal(function, "the function is nested too deeply") from None
    if has_head(value.term, *library.UNFINISHED):
        raise module.refusal(
            function, "this use of a diagonal or a Cholesky factor can't be translated"
        )
    return replace(value, term=limited(value.term))


def _claim(claim: Claim, value: Array, count: int) -> tuple[Claim, tuple[Phrase, ...]]:
    """A sum over an axis of length n is n times a mean, and is set against n times the expression.

    Where n is a plain factor it is taken out of both sides.
    """
    expected, term, conditions = claim.chain.sides[0].term, value.term, claim.conditions
    notes: list[Phrase] = []
    for length in hidden_lengths(count):
        once = rewrite(substitute(term, {length: ONE}), _without_ones)
        if length not in term.free or context().equal(term, once):
            notes += [phrase("function.mean")] * (length in value.averaged)
            term = once if length in term.free else term
        elif length in value.averaged and context().equal(term, length * once):
            notes.append(phrase("function.sum"))
            term = once
        else:
            shown = fresh_index(substitute(term, {length: ONE}), expected, letters="nmNM")
            notes.append(phrase("function.length", length=shown))
            term = substitute(term, {length: shown})
            expected = mul(shown, expected) if length in value.averaged else expected
            conditions += (op("integer", shown), op("ge", shown, 1))
    left, right = Side(expected, 0, 0), Side(term, 0, 0)
    chain = replace(claim.chain, sides=(left, right), links=(Link(left, "=", right, 0),))
    return replace(claim, chain=chain, conditions=conditions), tuple(dict.fromkeys(notes))


def _without_ones(node: Term) -> Term:
    match node:
        case Op("mul", factors) if ONE in factors:
            return mul(*factors)
        case Op("div", (top, bottom)) if bottom is ONE:
            return top
    return node
