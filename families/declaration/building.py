"""A model from its keys, refused unless it is a family."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from families.declaration.formulas import Formulas
from families.declaration.keys import Keys, ParameterKeys, checked_keys
from families.declaration.validation import check_symbols, same_length, validated
from families.model import Chart, Model, Parameter, blocks
from families.normalization import log_normalizer
from families.quantities import applied
from families.roles import CARRIER, THETA
from symbolic.conditions import Domain, comparison
from symbolic.errors import InputError
from symbolic.kernel.defined import size_conditions
from symbolic.shapes import shape
from symbolic.terms import ONE, ZERO, Sym, Term, op, parts
from symbolic.trees import free_symbols, sizes_of

_COMPONENT = re.compile(r"(?:theta|θ)[_[{]*(\d{1,6})")


def declare(given: Mapping[str, Any], default_name: str = "") -> Model:
    keys = checked_keys(given)
    if keys.based_on is not None:
        model = _adapted(keys)
    elif keys.density is not None:
        model = _from_density(keys)
    else:
        model = _from_statistic(keys)
    name = keys.name.get("en") or next(iter(keys.name.values()), default_name or model.name)
    return replace(model, name=name, titles=keys.name or model.titles)


def _refuse_beside(keys: Keys, key: str, *others: str) -> None:
    for other in others:
        if getattr(keys, other):
            raise InputError(f"`{other}` follows from `{key}`: leave one of them out")


def _from_statistic(keys: Keys) -> Model:
    if keys.F is None and (keys.t is None or keys.support is None):
        raise InputError("a declaration needs `F`, or `t` with a `support`, or a `density`")
    formulas = Formulas(keys)
    sample = statistic = carrier = support = None
    if keys.t is None:
        if keys.support is not None or keys.carrier is not None:
            raise InputError("a `support` or a `carrier` needs the statistic `t`")
        theta = formulas.name_point(free_symbols(formulas.term("F", keys.F)), "theta", THETA)
        if theta is None:
            raise InputError("`F` must be written in theta, or its components theta_1, theta_2, …")
    else:
        sample = formulas.find_sample("t", keys.t)
        statistic = formulas.terms("t", keys.t)
        theta = formulas.name_theta(statistic)
        highest = max(map(int, _COMPONENT.findall(str(keys.F))), default=0)
        if highest > len(blocks(theta)) and not any(block.shape for block in blocks(theta)):
            raise InputError(f"{same_length(theta)} in `t`, but `F` uses theta_{highest}")
        carrier = ONE if keys.support is not None else applied(CARRIER, sample)
        if keys.carrier is not None:
            carrier = formulas.term("carrier", keys.carrier)
        if keys.support is not None:
            support = formulas.conditions("support", keys.support)
    function = None if keys.F is None else formulas.term("F", keys.F)
    stated = formulas.conditions("domain", keys.domain)
    conditions = (*stated, *formulas.assumed(sample))
    parameters = _parameters(formulas, keys.parameters)
    written = {
        "t": statistic,
        "F": function,
        "carrier": carrier,
        "support": op("and", *support or ()),
    }
    named = (*(p.symbol for p in parameters), *formulas.called_real())
    constants = check_symbols(written, theta, sample, conditions, named)
    domain = tuple(c for c in conditions if not c.free.isdisjoint(blocks(theta)))
    constant_conditions = (
        *size_conditions(op("list", theta, sample or theta)),
        *(c for p in parameters if p.symbol in constants for c in p.range),
        *(c for c in conditions if c not in domain),
    )
    model = Model(
        name="",
        theta=theta,
        log_normalizer=function or ZERO,
        domain=domain,
        constants=constants,
        constant_conditions=tuple(dict.fromkeys(constant_conditions)),
        sample=sample,
        statistic=statistic,
        carrier=carrier,
        support=support,
        parameters=parameters,
        ordinary=_ordinary(formulas, keys, theta, parameters, constants),
    )
    if function is not None:
        return validated(model, infer_domain=set(stated).isdisjoint(domain))
    function, widest = log_normalizer(model, converges=keys.domain is not None)
    domain = tuple(dict.fromkeys((*domain, *widest)))
    return validated(replace(model, log_normalizer=function, domain=domain), infer_domain=False)


def _parameters(formulas: Formulas, table: Mapping[str, ParameterKeys]) -> tuple[Parameter, ...]:
    symbols = {keyword: formulas.symbol(keyword, keys.symbol) for keyword, keys in table.items()}
    formulas.bind(*symbols.values())
    for keyword, keys in table.items():
        if keys.replaces and (keys.replaces not in table or table[keys.replaces].replaces):
            raise InputError(f"`{keyword}` replaces `{keys.replaces}`, which is no main parameter")
    return tuple(
        Parameter(
            keyword,
            symbols[keyword],
            formulas.conditions(f"parameters.{keyword}.range", [keys.range]),
            keys.replaces,
            formulas.term(f"parameters.{keyword}.by", keys.by) if keys.by else None,
            formulas.term(f"parameters.{keyword}.natural", keys.natural) if keys.natural else None,
            keys.hint,
        )
        for keyword, keys in table.items()
    )


def _ordinary(
    formulas: Formulas,
    keys: Keys,
    theta: Term,
    parameters: tuple[Parameter, ...],
    constants: tuple[Sym, ...],
) -> Chart | None:
    free = [p for p in parameters if not p.replaces and p.symbol not in constants]
    if keys.natural is None:
        if free:
            raise InputError(
                f"the parameter `{free[0].keyword}` needs `natural`, which gives θ by it"
            )
        return None
    natural = formulas.terms("natural", keys.natural)
    given = (natural, *(p.natural for p in parameters if p.natural))
    if any(_ranks(value) != _ranks(theta) for value in given):
        raise InputError("`natural` must give each component of θ, in the shape that it has in `t`")
    for symbol in free_symbols(natural):
        if symbol not in (*constants, *(p.symbol for p in free)):
            raise InputError(
                f"`natural` uses {symbol.name}, which is not listed under [parameters]"
            )
    return _chart(free, natural, ())


def _ranks(point: Term) -> list[int]:
    return [len(shape(block)) for block in parts(point, "list")]


def _chart(free: list[Parameter], theta: Term, more: Domain) -> Chart:
    ranges = [c for p in free for c in p.range]
    said = set(map(comparison, ranges)) - {None}
    domain = dict.fromkeys((*ranges, *(c for c in more if comparison(c) not in said)))
    keywords = tuple((p.keyword, p.symbol) for p in free)
    return Chart(tuple(p.symbol for p in free), tuple(domain), theta, keywords)


def _from_density(keys: Keys) -> Model:
    from families.from_density import from_density

    _refuse_beside(keys, "density", "t", "F", "carrier", "natural")
    if keys.support is None:
        raise InputError('a `density` needs its `support`, such as "x > 0" or "x in naturals"')
    formulas = Formulas(keys)
    sample = formulas.find_sample("density", [keys.density])
    listed = _parameters(formulas, keys.parameters)
    density = formulas.term("density", keys.density)
    support = formulas.conditions("support", keys.support)
    taken = {*blocks(sample), *sizes_of(density.free), *(p.symbol for p in listed)}
    others = (Parameter(s.name, s) for s in free_symbols(density, *support) if s not in taken)
    parameters = (*listed, *others)
    fixed = {keyword for keyword, entry in keys.parameters.items() if entry.fixed}
    main = [p for p in parameters if not p.replaces]
    stated = (*formulas.conditions("domain", keys.domain), *formulas.assumed(sample))
    conditions = (*(c for p in main for c in p.range), *stated)
    free = [p for p in main if p.keyword not in fixed]
    model = from_density(density, sample, support, tuple(p.symbol for p in free), conditions)
    assert model.ordinary is not None
    ordinary = _chart(free, model.ordinary.theta, model.ordinary.domain)
    return validated(replace(model, parameters=parameters, ordinary=ordinary), infer_domain=False)


def _adapted(keys: Keys) -> Model:
    from families.conventions import adapted
    from families.lookup import catalog_model, name_and_arguments, with_arguments

    _refuse_beside(keys, "based_on", "F", "density", "domain", "support", "natural", "parameters")
    name, arguments = name_and_arguments(str(keys.based_on))
    base = catalog_model(name)
    assert base.sample is not None
    formulas = Formulas(keys)
    formulas.bind(*blocks(base.sample), *base.constants)
    statistic = None if keys.t is None else formulas.terms("t", keys.t)
    carrier = None if keys.carrier is None else formulas.term("carrier", keys.carrier)
    model = adapted(base, statistic, carrier)
    parameters = tuple(p for p in base.parameters if p.natural is None)
    named = replace(model, parameters=parameters, name=base.name, titles=base.titles)
    return with_arguments(named, arguments)
