"""A family with its keywords filled in: gamma(shape=a, scale=s)."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from families.declaration.keys import suggestion
from families.model import Chart, Member, Model, Parameter, blocks
from families.spelling import plain
from symbolic.conditions import Domain
from symbolic.errors import InputError
from symbolic.kernel import context
from symbolic.kernel.defined import conditions_of
from symbolic.kernel.explicit import folded
from symbolic.numeric.enclosure import truth
from symbolic.numeric.search import witness
from symbolic.reading import spelling
from symbolic.shapes import shape
from symbolic.terms import INFINITY, ZERO, Op, Sym, Term, is_op, op
from symbolic.trees import free_symbols, has_head, sizes_of, substitute

MAX_SIZE = 100_000


def slots(model: Model) -> dict[str, Parameter]:
    """Every keyword: the parameters, and the sizes and other constants by their own names."""
    listed = {p.symbol for p in model.parameters}
    others = (Parameter(symbol.name, symbol) for symbol in model.constants if symbol not in listed)
    return {p.keyword: p for p in (*model.parameters, *others)}


def slot(model: Model, keyword: str) -> Parameter:
    known = slots(model)
    caseless = {name.casefold(): parameter for name, parameter in known.items()}
    if (found := known.get(keyword) or caseless.get(keyword.casefold())) is None:
        advice = suggestion(keyword, known) if known else "It has none."
        raise InputError(f"{model.name or 'this family'} has no keyword `{keyword}`. {advice}")
    return found


def sizes(model: Model, given: Mapping[str, Term]) -> dict[Sym, Term]:
    """The sizes that are given, or that follow from the length of a given vector or matrix."""
    symbols = sizes_of(p.symbol for p in slots(model).values())
    chosen = [(slot(model, keyword), value) for keyword, value in given.items()]
    found = {p.symbol: value for p, value in chosen if p.symbol in symbols}
    for parameter, value in chosen:
        for wanted, size in zip(parameter.symbol.shape, shape(value), strict=False):
            if isinstance(wanted, Sym):
                found.setdefault(wanted, size)
    return found


def shaped(model: Model, keyword: str, given: Mapping[str, Term]) -> Sym:
    """A symbol of the shape that the keyword takes, beside the other keywords."""
    symbol = folded(substitute(slot(model, keyword).symbol.but(mark="hat"), sizes(model, given)))
    assert isinstance(symbol, Sym)
    return symbol.but(mark="")


def member_of(model: Model, given: Mapping[str, Term]) -> Member:
    return _filled(model, given)[0]


def with_keywords(model: Model, given: Mapping[str, Term]) -> Model:
    """The model in the user's own symbols and sizes."""
    for keyword, value in given.items():
        needs = (c for c in conditions_of(value) if not c.free)
        if value in (INFINITY, -INFINITY) or any(truth(c) is False for c in needs):
            raise InputError(f"`{keyword}` takes a real value, and {plain(value)} has none")
    member, keywords = _filled(model, given)
    values = {symbol: value for symbol, value in member.constants.items() if symbol is not value}
    sample = {spelling(block) for block in blocks(model.sample or ZERO)}
    for symbol in (s for s in free_symbols(*values.values()) if spelling(s) in sample):
        raise InputError(f"{plain(symbol)} is the sample: give the constant another letter")
    # Distinct symbols and numbers in their ranges are always possible together.
    names = [value for value in given.values() if value.free]
    is_plain = all(isinstance(value, Sym) for value in names) and len(set(names)) == len(names)
    of_zeros = tuple(c for c in member.conditions if has_head(c, "ones"))  # as from `sd=0`
    doubted = of_zeros if is_plain else member.conditions
    if doubted and witness(doubted, free_symbols(*doubted)) is None:
        raise InputError(f"no values meet the conditions {plain(op('and', *doubted))}")
    constants = tuple(free_symbols(*member.constants.values()))
    fixed = tuple(c for c in member.conditions if c.free <= set(constants))
    ordinary = None
    if model.ordinary is not None:
        found = (s for _, value in keywords for s in free_symbols(value) if s not in constants)
        domain = tuple(c for c in member.conditions if c not in fixed and not _is_identity(c))
        ordinary = Chart(tuple(dict.fromkeys(found)), domain, member.theta, keywords)
    if not values:
        return replace(model, constant_conditions=fixed, ordinary=ordinary, general=model)

    def specialised(term: Term) -> Term:
        return folded(substitute(term, values))

    return replace(
        model,
        theta=specialised(model.theta),
        log_normalizer=specialised(model.log_normalizer),
        domain=tuple(map(specialised, model.domain)),
        constants=constants,
        constant_conditions=fixed,
        sample=model.sample and specialised(model.sample),
        statistic=model.statistic and specialised(model.statistic),
        carrier=model.carrier and specialised(model.carrier),
        support=model.support and tuple(map(specialised, model.support)),
        ordinary=ordinary,
        notes=tuple(note.substituted(values) for note in model.notes),
        assumptions=tuple(note.substituted(values) for note in model.assumptions),
        general=model,
        values=values,
    )


def _is_identity(condition: Term) -> bool:
    """Such as q² + 2q(1 − q) + (1 − q)² = 1, which ties no parameter."""
    return is_op(condition, "eq") and context().holds(condition)


def _filled(model: Model, given: Mapping[str, Term]) -> tuple[Member, tuple[tuple[str, Term], ...]]:
    """The member, and the keywords that are not fixed. Those left out keep their symbols."""
    chosen = _chosen(model, given)
    values = sizes(model, given)
    for symbol, size in values.items():
        if not size.free and not truth(op("le", size, MAX_SIZE)):
            raise InputError(f"{symbol.name} is past the limit of {MAX_SIZE:,}: leave it symbolic")
    for keyword, value in given.items():
        values[slot(model, keyword).symbol] = _fitted(model, keyword, value, given)
    used = {symbol.name for value in given.values() for symbol in value.free}
    for parameter in chosen:
        if parameter.symbol not in values:
            if parameter.symbol.name in used and parameter.symbol not in model.constants:
                raise InputError(
                    f"{parameter.symbol.name} is the usual symbol of `{parameter.keyword}`, and is "
                    f"used in another keyword: give `{parameter.keyword}` too"
                )
            values[parameter.symbol] = shaped(model, parameter.keyword, given)
    main = {p.keyword: p.symbol for p in model.parameters}
    values |= {main[p.replaces]: substitute(p.by, values) for p in chosen if p.by is not None}
    # An alternative brings its own range, in place of that of the keyword that it replaces.
    gone = {c for p in model.parameters if p not in chosen for c in p.range}
    chart = model.ordinary or model.natural
    stated = (*model.constant_conditions, *(c for p in chosen for c in p.range), *chart.domain)
    conditions = _open_conditions(folded(substitute(c, values)) for c in stated if c not in gone)
    theta = next((p.natural for p in chosen if p.natural), chart.theta)
    fixed = [p for p in chosen if main.get(p.replaces, p.symbol) in model.constants]
    free = tuple((p.keyword, values[p.symbol]) for p in chosen if p not in fixed)
    constants = {symbol: values[symbol] for symbol in model.constants}
    return Member(model, folded(substitute(theta, values)), constants, conditions), free


def _chosen(model: Model, given: Iterable[str]) -> list[Parameter]:
    """For each main keyword, itself or the alternative that is given."""
    chosen: dict[str, Parameter] = {}
    for parameter in (slot(model, keyword) for keyword in given):
        if other := chosen.get(main := parameter.replaces or parameter.keyword):
            raise InputError(f"give either `{other.keyword}` or `{parameter.keyword}`, not both")
        chosen[main] = parameter
    return [chosen.get(keyword, p) for keyword, p in slots(model).items() if not p.replaces]


def _fitted(model: Model, keyword: str, value: Term, given: Mapping[str, Term]) -> Term:
    wanted, actual = shaped(model, keyword, given).shape, shape(value)
    declared = slot(model, keyword).symbol.shape
    stated = {slot(model, other).symbol for other in given}
    tells_size = any(isinstance(size, Sym) for size in declared)
    if not tells_size and any(not size.free <= stated for size in declared):
        raise InputError(_needs_size(model, keyword))
    if value is ZERO and len(wanted) == 1:
        return Op("mul", (ZERO, op("ones", *wanted)))
    if len(wanted) != len(actual) or not all(map(context().equal, wanted, actual)):
        raise InputError(
            f"`{keyword}` takes {_described(wanted)}, but {plain(value)} is {_described(actual)}"
        )
    return value


def _needs_size(model: Model, keyword: str) -> str:
    [size, *_] = slot(model, keyword).symbol.shape
    names = ", ".join(f"`{symbol.name}`" for symbol in free_symbols(size))
    advice = slot(model, keyword).hint
    return f"`{keyword}` has {plain(size)} entries here, so give {names} too. {advice}".strip()


def _described(sizes: tuple[Term, ...]) -> str:
    lengths = " × ".join(map(plain, sizes))
    return ("a number", f"a vector of length {lengths}", f"a {lengths} matrix")[min(len(sizes), 2)]


def _open_conditions(conditions: Iterable[Term]) -> Domain:
    """Those that numbers alone don't settle."""
    kept: dict[Term, None] = {}
    for condition in conditions:
        settled = None if condition.free else truth(condition)
        if settled is False:
            raise InputError(f"a keyword is outside its range: {plain(condition)} is false")
        if not settled:
            kept[condition] = None
    return tuple(kept)
