"""What a family gives for inference: generating functions, estimates, priors and a GLM."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TypeVar

from families import quantities as q
from families.duality import ordinary_from_theta
from families.further import estimates, letters, means, overlap, priors
from families.further.blockwise import paired, plus
from families.further.calls import call
from families.further.charts import coordinates, in_charts, is_part, parameters_in_theta
from families.further.priors import Data
from families.model import Member, Model, as_point, assigned, blocks
from families.results import Derived, Lazy, Result
from families.roles import LOG_NORMALIZER, SAMPLE, STATISTIC
from symbolic.conditions import Domain, positive
from symbolic.errors import Unsupported
from symbolic.kernel.calculus import derivative
from symbolic.phrases import Phrase, phrase
from symbolic.terms import ONE, Num, Sym, Term, exp, log, op
from symbolic.textbook import textbook
from symbolic.trees import substitute

T = TypeVar("T")
P = q.member()


def _generating(d: Derived, name: str) -> Result:
    model, step = d.model, letters.argument(d.model)
    assert model.statistic is not None
    shifted = Member(model, plus(model.theta, step))
    rise = shifted.value(model.log_normalizer) - model.log_normalizer
    mean = q.expectation(exp(paired(step, model.statistic)), P)
    left, value = (log(mean), rise) if name == "cgf" else (mean, exp(rise))
    where = (*overlap.in_domain(shifted), *overlap.regular(Member(model, model.theta), shifted))
    return d.result(name, left, value, coordinates(model), where=where)


def cgf(d: Derived) -> Result:
    return _generating(d, "cgf")


def mgf(d: Derived) -> Result:
    return _generating(d, "mgf")


def cumulant_orders(model: Model) -> list[tuple[Sym, int]]:
    """Of several statistics, only those beyond the mean and the covariance that the card has."""
    orders = (3, 4) if blocks(model.theta)[1:] else (1, 2, 3, 4)
    return [(block, k) for block in blocks(model.theta) if not block.shape for k in orders]


def cumulants(d: Derived) -> Result:
    model, lefts, values = d.model, [], []
    statistics = assigned(model.theta, model.statistic or ONE)
    for block, order in cumulant_orders(model):
        of = (statistics[block],) * (statistics[block] is not model.sample)
        value = assigned(model.theta, model.gradient)[block]
        for _ in range(order - 1):
            value = model.kernel(*model.domain, *model.regular).simplify(derivative(value, block))
        lefts.append(call("cumulant", Num(order), P, *of))
        values.append(value)
    left, value = op("list", *lefts), op("list", *values)
    return d.result("cumulants", left, value, coordinates(model), in_rows=True)


def _sum_of_statistics(model: Model) -> Term:
    i, size = Sym("i"), letters.sample_size(model)
    return op("sum", q.applied(STATISTIC, op("index", SAMPLE.but(shape=(size,)), i)), i, ONE, size)


def _matching(model: Model) -> Term:
    average = op("mul", 1 / letters.sample_size(model), _sum_of_statistics(model))
    return op("eq", letters.whole(letters.hatted(model, model.eta)), average)


def _mle_of_part(d: Derived, found: estimates.Estimate) -> Result:
    model, hat = d.model, partial(letters.hatted, d.model)
    assert model.ordinary is not None
    given = found.conditions if found.is_solved else ()
    domain = (*model.constant_conditions, *(given if found.is_solved else model.ordinary.domain))
    return Result(
        "mle",
        hat(found.left),
        {"ordinary": hat(found.value)},
        {"ordinary": tuple(map(hat, domain))},
        found.is_solved,
        model.assumptions,
        (phrase("further.mle_part", matching=_matching(model)),),
        given={"ordinary": tuple(map(hat, given))},
    )


def mle(d: Derived) -> Result:
    """In the mean η̂ of the statistic over the data. Where θ is implicit, the equation for it."""
    model, hat = d.model, partial(letters.hatted, d.model)
    if is_part(model) and (within := estimates.of_model(model)):
        return _mle_of_part(d, within)
    if model.is_abstract or d.dual_chart is None:
        found = d.result("mle", model.eta, d.gradient, "ordinary theta", closed_form=False)
        pieces = {c: (found, c) for c in found.forms}
    else:
        pieces = {"theta": (d.result("mle", model.theta, model.theta, "eta"), "eta")}
        if model.ordinary and (estimate := parameters_in_theta(model)):
            found = d.result("mle", as_point(model.ordinary.symbols), estimate, "eta")
            pieces = {"ordinary": (found, "eta")} | pieces

    def marked(part: Callable[[Result, str], T], mark: Callable[[T], T]) -> Lazy[T]:
        return Lazy({c: partial(lambda r, k: mark(part(r, k)), *pieces[c]) for c in pieces})

    def each(conditions: Domain) -> Domain:
        return tuple(map(hat, conditions))

    main, _ = next(iter(pieces.values()))
    return replace(
        main,
        left=hat(main.left),
        lefts={c: hat(own.left) for c, (own, _) in pieces.items()},
        forms=marked(lambda r, c: r.forms[c], hat),
        domains=marked(lambda r, c: r.domains[c], each),
        given=marked(lambda r, c: r.provisos[c], each),
        provisos={},
        notes=(phrase("further.mle", matching=_matching(model)),),
    )


def cramer_rao(d: Derived) -> Result:
    size = letters.sample_size(d.model)
    return in_charts(
        d,
        "cramer_rao",
        lambda chart: call("cramer_rao", P, *chart.symbols),
        lambda g, _: g.inverted,
        notes=(phrase("further.cramer_rao", size=size),),
    )


def jeffreys_prior(d: Derived) -> Result:
    return in_charts(
        d,
        "jeffreys_prior",
        lambda chart: call("jeffreys_prior", P, *chart.symbols),
        lambda g, _: g.volume,
        notes=(phrase("further.unnormalized"),),
    )


def exponent(model: Model, data: Data, normalizer: Term | None = None) -> Term:
    """Of the likelihood of the data, with F by its name unless it is given."""
    normalizer = normalizer or q.applied(LOG_NORMALIZER, model.theta)
    return paired(data.total, model.theta) - data.count * normalizer


def imagined(model: Model) -> Data:
    count = letters.free_letter(model, "nu", "kappa", "omega")
    return Data(count, letters.like_theta(model, "chi", "tau"))


def observed(model: Model) -> Data:
    return Data(letters.sample_size(model), letters.like_theta(model, "S", "U", "V"))


def _law(found: priors.Recognised, values: Mapping[Sym, Term]) -> Term:
    return q.law(found.name, {key: substitute(own, values) for key, own in found.chart.keywords})


def _keywords(found: priors.Recognised, theta: Term, domain: Domain) -> dict[Sym, Term]:
    """The prior's ordinary parameters at this natural parameter, if they are known."""
    domain = (*domain, *overlap.in_domain(Member(found.prior, theta)))
    inverse = ordinary_from_theta(found.prior) or {}
    return {s: textbook(found.prior.at(value, theta), domain) for s, value in inverse.items()}


def gain_of(model: Model, found: priors.Recognised, data: Data) -> Term:
    law = found.prior.member(found.prior.theta)
    general, known = found.likelihood.in_letters()
    member = general.on(priors.sample_of(law))
    assert member is not None
    logarithm = priors.log_likelihood(member, data)
    step = priors.gain(logarithm, law, model.kernel(*found.prior.constant_conditions))
    if step is None:
        raise Unsupported("the likelihood is not linear in the prior's statistic")
    return substitute(step, known)


def conjugate_prior(d: Derived) -> Result:
    model, prior, found = d.model, imagined(d.model), priors.recognised(d.model)
    note = phrase("further.unnormalized") if found is None else _recognition(model, found)
    left, value = (exp(exponent(model, prior, own)) for own in (None, model.log_normalizer))
    return d.result("conjugate_prior", left, value, coordinates(model), notes=(note,))


def _recognition(model: Model, found: priors.Recognised) -> Phrase:
    over, prior = as_point(found.likelihood.shown), imagined(model)
    known = (*model.constant_conditions, positive(prior.count))
    if priors.tie(model.member(model.theta)) or not (
        values := _keywords(found, gain_of(model, found, prior), known)
    ):
        return phrase("further.prior_is", over=over, name=found.name)
    keywords = ", ".join(keyword for keyword, _ in found.chart.keywords)
    listed = as_point(tuple(substitute(own, values) for _, own in found.chart.keywords))
    return phrase(
        "further.prior_with", over=over, name=found.name, keywords=keywords, values=listed
    )


def posterior(d: Derived) -> Result:
    """Of the catalog's law, if the prior is one; else of the general conjugate prior."""
    model, data = d.model, observed(d.model)
    notes = (phrase("further.data", size=data.count, total=_sum_of_statistics(model)),)
    if (found := priors.recognised(model)) and (result := _of_catalog(model, found)):
        over = phrase("further.prior_on", over=as_point(found.likelihood.shown))
        return replace(result, notes=(over, *notes))
    left = exp(exponent(model, imagined(model))) * exp(exponent(model, data))
    value = exp(exponent(model, imagined(model) + data, model.log_normalizer))
    if is_part(model):
        return d.result("posterior", left, value, "ordinary", notes=notes)
    domains = {"theta": model.members_domain(model.domain, 0)}
    return Result("posterior", left, {"theta": value}, domains, True, model.assumptions, notes)


def evidence(model: Model) -> tuple[Data, dict[str, Term]]:
    """The data, and the keywords that give them. Where the sample is counts, all are given."""
    if not priors.tie(own := model.member(model.theta)):
        data = observed(model)
        return data, {"n": data.count, "sum_t": data.total}
    counts = Sym(letters.free_letter(model, "c", "k").name, priors.sample_of(own)[0].shape)
    return priors.from_counts(own, counts), {"sum_t": counts}


def _of_catalog(model: Model, found: priors.Recognised) -> Result | None:
    """Its domain includes that the posterior is proper, as it is for any real data."""
    chart, (data, given) = found.chart, evidence(model)
    # The prior has its usual symbols, with a subscript 0 where one is taken.
    beside = (data.count, data.total, *found.likelihood.shown)
    names = {
        s: s.but(name=letters.free_letter(model, s.name, f"{s.name}_0", beside=beside).name)
        for s in chart.symbols
    }
    ranges = (substitute(condition, names) for condition in chart.domain)
    general, known = found.likelihood.in_letters()
    gain = gain_of(model, replace(found, likelihood=general), data)
    theta = plus(substitute(chart.theta, names), gain)
    domain = (
        *model.constant_conditions,
        *ranges,
        *(c for c in general.member.conditions if not c.free.isdisjoint(known)),
        *[positive(data.count)] * ("n" in given),
        *overlap.in_domain(Member(found.prior, theta)),
    )
    if not (values := _keywords(found, theta, domain)):
        return None
    for symbol, old in names.items():  # as an update: α + S
        update = old + textbook(values[symbol] - old, domain)
        values[symbol] = min(update, values[symbol], key=letters.occurring)
    left, after = call("posterior", _law(found, names), P, **given), _law(found, values)
    after, domain = substitute(after, known), tuple(substitute(c, known) for c in domain)
    return Result(
        "posterior", left, {"ordinary": after}, {"ordinary": domain}, True, model.assumptions
    )


def canonical_link(d: Derived) -> Result:
    return d.result("canonical_link", call("canonical_link", P), d.model.theta, "eta ordinary")


def variance_function(d: Derived) -> Result:
    model = d.model
    value = model.kernel(*model.domain, *model.regular).gradient(model.gradient, model.theta)
    return d.result(
        "variance_function", call("variance_function", P), value, f"eta {coordinates(model)}"
    )


def deviance(d: Derived) -> Result:
    model, y = d.model, letters.response(d.model)
    member = Member(model, model.theta)
    where, value = means.with_mean(member, y).conditions, 2 * means.gap(y, member)
    return d.result("deviance", call("deviance", y, P), value, "eta ordinary", where=where)
