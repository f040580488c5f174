"""parametrisation: a rate for a scale, a variance for a standard deviation, and their kin."""

from collections.abc import Callable, Iterator
from itertools import cycle, product

from families.model import pairing
from proofs.claims import laws
from proofs.diagnosis.arguments import parameter_groups
from proofs.diagnosis.case import Case, Repair
from proofs.diagnosis.places import outside_laws
from symbolic.kernel.calculus import derivative
from symbolic.phrases import phrase
from symbolic.shapes import shape
from symbolic.terms import ONE, Op, Sym, Term, exp, is_op, log, op, parts, sqrt
from symbolic.trees import calls, free_symbols, replaced, subterms

Map = Callable[[Term], Term]

_OF_NUMBERS: tuple[Map, ...] = (
    lambda s: 1 / s,
    lambda s: s**2,
    sqrt,
    lambda s: 1 - s,
    lambda s: 1 / s**2,
    lambda s: 1 / sqrt(s),
    log,
    exp,
    lambda s: log(s**2),
    lambda s: exp(s / 2),
    lambda s: op("logit", s),
    lambda s: op("sigmoid", s),
    lambda s: s - 1,
    lambda s: s + 1,
    lambda s: s / 2,
    lambda s: 2 * s,
    lambda s: s / sqrt(2),
    lambda s: s * sqrt(2),
)
_WITH_SHAPE: tuple[Callable[[Term, Term], Term], ...] = (
    lambda s, a: a / s,
    lambda s, a: a * s,
    lambda s, a: s / a,
    lambda s, a: s**a,
    lambda s, a: 1 / s**a,
    lambda s, a: s ** (1 / a),
)
_OF_MATRICES: tuple[Map, ...] = (lambda s: op("inverse", s),)
_OF_VECTORS = (*_OF_NUMBERS, lambda s: exp(s) / pairing(op("ones", *shape(s)), exp(s)))


def _maps(symbol: Sym) -> tuple[Map, ...]:
    if len(symbol.shape) == 2:
        return _OF_MATRICES if symbol.symmetric else ()
    return _OF_VECTORS if symbol.shape else _OF_NUMBERS


def reparametrisations(case: Case) -> Iterator[Repair]:
    if case.is_rounded:
        return
    groups = parameter_groups(case)
    yield from _unwrapped(case, groups)
    for values in _changes(case, groups):
        old, new = next(iter(values.items()))
        message = phrase("hint.parametrisation", old=old, new=new)
        changed = outside_laws(case.formula, values)
        # The information in another parameter may be written in that or in this one.
        bases = (changed, case.formula)[: 1 if is_op(new, "add") else 2]
        for formula in filter(None, (changed, *(_pulled_back(case, f, values) for f in bases))):
            yield Repair(message, case.with_formula(formula), rough=True)
    yield from _natural_information(case)
    yield from _foreign_symbols(case, groups)


def _unwrapped(case: Case, groups: list[list[Sym]]) -> Iterator[Repair]:
    """σ² written wherever σ belongs. No inverse is put in, which √μ of a real μ wouldn't have."""
    written = set(subterms(case.formula))
    for own, change in product(groups, _OF_NUMBERS[:3]):
        values = {change(symbol): symbol for symbol in own if change(symbol) in written}
        if values and replaced(case.formula, dict.fromkeys(values, ONE)).free.isdisjoint(own):
            old, new = next(iter(values.items()))
            message = phrase("hint.parametrisation", old=old, new=new)
            yield Repair(message, case.with_formula(replaced(case.formula, values)))


def _pulled_back(case: Case, formula: Term, values: dict[Sym, Term]) -> Term | None:
    """Jᵀ I J, where one of the parameters of a Fisher information changes."""
    variables = [v for term in parts(case.target, "fisher")[1:] for v in parts(term, "list")]
    if not set(variables) & values.keys() or any(map(shape, variables)):
        return None
    slopes = [
        derivative(values[v], v) if isinstance(v, Sym) and v in values else ONE for v in variables
    ]
    rows = [parts(row, "list") for row in parts(formula, "list")]
    if [len(row) for row in rows] != [len(slopes)] * len(slopes):
        return None
    scaled = [
        [entry * a * b for entry, b in zip(row, slopes, strict=True)]
        for row, a in zip(rows, slopes, strict=True)
    ]
    return op("list", *(op("list", *row) for row in scaled)) if slopes[1:] else scaled[0][0]


def _natural_information(case: Case) -> Iterator[Repair]:
    """The variance of t, which is the information in θ, given for that in another parameter."""
    match case.target:
        case Op("fisher", (Op("law") as law, Sym() as variable)):
            if not shape(theta := laws.as_written(law).theta):
                slope = case.pretty(derivative(theta, variable) ** 2)
                message = phrase("hint.natural_information", variable=variable)
                yield Repair(message, case.with_formula(case.formula * slope), rough=True)


def _changes(case: Case, groups: list[list[Sym]]) -> Iterator[dict[Sym, Term]]:
    is_information = is_op(case.target, "fisher")
    used = [own for own in groups if is_information or not case.formula.free.isdisjoint(own)]
    # One slot of all the laws, then one symbol alone, then all the slots at once.
    everything = [[s for own in used for s in own]] if used[1:] else []
    alone = [[s] for own in used if own[1:] for s in own]
    for own in (*used, *alone, *everything):
        for changes in zip(*map(_maps, own), strict=False):
            yield {symbol: change(symbol) for symbol, change in zip(own, changes, strict=True)}
    for own, other in product(used, groups):
        # The mean in place of a rate or a scale, or a scale raised to the shape.
        if other is not own and len(other) in (1, len(own)) and not own[0].shape + other[0].shape:
            for change in _WITH_SHAPE:
                yield {s: change(s, a) for s, a in zip(own, cycle(other))}
    if matrices := [s for own in used for s in own if s.symmetric]:
        yield {s: op("inverse", s) for s in matrices}
    yield from _in_slots(case)


def _in_slots(case: Case) -> Iterator[dict[Sym, Term]]:
    """A formula for the slot itself, where the slot holds more than the symbol."""
    for law in calls(case.target, "law"):
        for value in laws.keywords_of(law).values():
            own = (s for s in free_symbols(value) if s is not value and s.shape == shape(value))
            yield from ({symbol: value} for symbol in own)


def _foreign_symbols(case: Case, groups: list[list[Sym]]) -> Iterator[Repair]:
    """v where the family has σ: a letter that the family doesn't know is a free variable."""
    known = case.target.free.union(*groups, case.model.constants if case.model else ())
    foreign = [s for s in free_symbols(case.formula) if not s.role and s not in known]
    if len({symbol.name.partition("_")[0] for symbol in foreign}) != 1:
        return
    for own in groups:
        if len(own) == len(foreign) and not own[0].shape and case.formula.free.isdisjoint(own):
            for change in (lambda s: s, *_OF_NUMBERS[:6]):
                values = {s: change(new) for s, new in zip(foreign, own, strict=True)}
                message = phrase("hint.own_symbol", wrong=foreign[0], right=values[foreign[0]])
                yield Repair(
                    message, case.with_formula(outside_laws(case.formula, values)), rough=True
                )
