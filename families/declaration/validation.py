"""What a declaration must satisfy before anything is derived from it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice

from families.convexity import check_convex, check_domain, inferred_domain
from families.model import Model, blocks
from families.normalization import check_normalized
from families.series import series_in
from families.spelling import named, plain
from symbolic.conditions import Domain
from symbolic.errors import InputError
from symbolic.inversion.regions import is_contradictory
from symbolic.kernel import context
from symbolic.numeric.enclosure import truth
from symbolic.numeric.search import points
from symbolic.phrases import Phrase, phrase
from symbolic.reading import spelling
from symbolic.shapes import shape
from symbolic.terms import Sym, Term, op
from symbolic.trees import free_symbols, sizes_of

_POINTS_TRIED = 30


def check_symbols(
    written: Mapping[str, Term | None],
    theta: Term,
    sample: Term | None,
    conditions: Domain,
    listed: Iterable[Sym],
) -> tuple[Sym, ...]:
    """The constants. A symbol that nothing introduces is more likely a slip than a constant."""
    in_sample = blocks(sample) if sample else ()
    variables = (*blocks(theta), *in_sample)
    sizes = free_symbols(*sizes_of(variables))
    introduced = {*sizes, *listed, *free_symbols(*conditions)}
    constants = dict.fromkeys(sizes)
    for key, term in written.items():
        if term is None:
            continue
        if key in ("F", "carrier") and shape(term):
            why = f": {same_length(theta)}" if key == "F" and len(blocks(theta)) > 1 else ""
            raise InputError(f"`{key}` must be a number, but {plain(term)} is not{why}")
        own = set(blocks(theta) if key == "F" else in_sample)
        for symbol in (s for s in free_symbols(term) if s.role != "h" and s not in own):
            if symbol in variables or symbol.name.startswith("theta") or symbol not in introduced:
                raise InputError(_stray(key, symbol, theta, symbol in variables))
            constants[symbol] = None
    if (function := written["F"]) and (unused := free_symbols(*{*blocks(theta)} - function.free)):
        raise InputError(f"{same_length(theta)}, but `F` doesn't use {spelling(unused[0])}")
    for symbol in free_symbols(*conditions):
        if symbol not in (*blocks(theta), *constants):
            raise InputError(
                f"`domain` speaks of {spelling(symbol)}, which is neither θ nor a constant of it"
            )
    return tuple(constants)


def same_length(theta: Term) -> str:
    count = len(blocks(theta))
    there = "is 1 component" if count == 1 else f"are {count} components"
    return f"t and θ must have the same length: there {there}"


def _stray(key: str, symbol: Sym, theta: Term, misplaced: bool) -> str:
    name = spelling(symbol)
    if misplaced:
        return f"`{key}` can't depend on {name}"
    if key == "F" and symbol.name.startswith("theta"):
        return f"{same_length(theta)} in `t`, but `F` uses {name}"
    if key == "F" and symbol.name == "eta":
        return "`F` is written in the natural parameter theta, and eta is the expectation parameter"
    variable = "theta" if key == "F" else "x"
    example = f"{name} in reals^{plain(symbol.shape[0])}" if symbol.shape else f"{name} > 0"
    return (
        f"`{key}` uses {name}, which is not {variable}. If it is a known constant, give its range "
        f'in `domain` ("{example}") or list it under [parameters]'
    )


def validated(model: Model, infer_domain: bool) -> Model:
    _check_possible(model)
    notes = model.notes
    if infer_domain:
        function, known = model.log_normalizer, model.constant_conditions
        domain = inferred_domain(function, model.theta, known, within=model.domain)
        model = replace(model, domain=domain)
        notes += (phrase("declared.inferred"),) if domain else ()
    if model.support is None:
        assumed = check_convex(model)
        assumed += () if model.statistic is None else (phrase("declared.normalized"),)
    else:
        is_defined = infer_domain and not series_in(model.log_normalizer)
        assumed = (() if is_defined else check_domain(model)) + _check_density(model)
    if fixed := [p.symbol for p in model.parameters if p.symbol in model.constants]:
        notes = (*notes, *(phrase("declared.fixed", symbol=symbol) for symbol in fixed))
    assumptions = (*model.assumptions, *assumed, *_check_ordinary(model))
    return replace(model, assumptions=tuple(dict.fromkeys(assumptions)), notes=notes)


def _check_possible(model: Model) -> None:
    known = model.constant_conditions
    if is_contradictory(known, context()):
        raise InputError(f"no values of the constants meet {plain(op('and', *known))}")
    if model.support and is_contradictory(model.support, model.kernel()):
        raise InputError(f"the support is empty: nothing meets {plain(op('and', *model.support))}")
    if model.statistic and model.sample and model.statistic.free.isdisjoint(model.sample.free):
        raise InputError("`t` must depend on the sample")


def _check_density(model: Model) -> tuple[Phrase, ...]:
    """A log-normalizer is convex by Hölder's inequality, so one that is proved needs no more."""
    try:
        unproved = check_normalized(model)
    except InputError:
        check_convex(model)  # the plainer fault, if it is one
        raise
    return (*check_convex(model), *unproved) if unproved else ()


def _check_ordinary(model: Model) -> tuple[Phrase, ...]:
    """Each value of the ordinary parameters must give a θ of the domain."""
    if (chart := model.ordinary) is None:
        return ()
    kernel = model.kernel(*chart.domain)
    needed = (*kernel.undischarged(chart.theta), *(model.at(c, chart.theta) for c in model.domain))
    unproved = [condition for condition in needed if not kernel.holds(condition)]
    for point in islice(points(kernel.domain, chart.symbols), _POINTS_TRIED if unproved else 0):
        for condition in unproved:
            if truth(condition, point) is False:
                raise InputError(
                    f"`natural` leaves the domain of θ: {plain(condition)} fails at "
                    f"{named(point)}. Give the parameters a `range`"
                )
    return tuple(phrase("declared.condition", condition=condition) for condition in unproved)
