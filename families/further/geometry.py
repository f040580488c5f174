"""A family as a Riemannian manifold, with its two kinds of straight path."""

from functools import partial

from families import quantities as q
from families.further import blockwise, lengths, letters, overlap
from families.further.blockwise import quadratic, times
from families.further.calls import call
from families.further.charts import free_point, in_charts, parameters_in_theta, unconstrained
from families.further.divergences import PAIR, members
from families.further.riemann import Metric
from families.further.weights import as_mixtures
from families.model import Chart, Member, as_point, assigned, pairing
from families.results import Derived, Result, moved
from families.roles import CONJUGATE, FISHER, LOG_NORMALIZER
from symbolic.conditions import Domain
from symbolic.kernel.calculus import differential
from symbolic.kernel.entries import items
from symbolic.phrases import phrase
from symbolic.shapes import shape
from symbolic.terms import ONE, Num, Term, as_integer, log
from symbolic.trees import has_head, substitute


def metric(d: Derived) -> Result:
    model, sizes = d.model, shape(d.model.theta)
    has_laws = model.statistic is not None
    charts = unconstrained(d, "ordinary theta eta" if has_laws else "theta")

    def form(chart: Chart) -> Term:
        point = as_point(chart.symbols)
        if model.is_abstract:
            return quadratic(q.applied(LOG_NORMALIZER, point, 2), moved(point))
        kernel, steps = model.kernel(*chart.domain), assigned(point, moved(point))
        eta = kernel.simplify(model.at(model.gradient, chart.theta))
        return kernel.simplify(pairing(differential(chart.theta, steps), differential(eta, steps)))

    matrices = {c: q.fisher(q.member(), *chart.symbols) for c, chart in charts.items()}
    matrices["theta"] = q.applied(FISHER.but(shape=sizes * 2, symmetric=bool(sizes)), model.theta)
    lefts = {c: quadratic(matrices[c], moved(as_point(k.symbols))) for c, k in charts.items()}
    own = {c: partial(form, chart) for c, chart in charts.items()}
    main = next(iter(lefts.values()))
    return d.result("metric", main, ONE, " ".join(charts), (0,), own, lefts=lefts)


def _count(point: Term) -> int | None:
    """How many entries it has, if that is a number."""
    return as_integer(shape(point)[0]) if shape(point) else 1


def natural_gradient(d: Derived) -> Result:
    """Of the log-density of one observation."""
    model = d.model
    assert model.sample is not None and model.statistic is not None
    exponent = pairing(model.theta, model.statistic) - model.log_normalizer
    body = log(q.density(q.member(), model.sample))

    def ascent(g: Metric, chart: Chart) -> Term:
        kernel = g.kernel.assuming(*model.support or ())
        score = kernel.gradient(model.at(exponent, chart.theta), as_point(chart.symbols))
        raised = times(g.inverted, score)
        return kernel.simplify(raised) if _count(score) else raised

    return in_charts(
        d,
        "natural_gradient",
        lambda chart: call("natural_gradient", body, q.member(), *chart.symbols),
        ascent,
    )


def _path(
    d: Derived, name: str, theta: Term, coordinates: str, left: Term, value: Term, inside: Domain
) -> Result:
    """Where the path is at time s: in the ordinary parameters, and in the dual coordinates."""
    model, time = d.model, letters.time(d.model)
    where = (*overlap.within(time), *inside)

    def tidy(term: Term, domain: Domain) -> Term:
        return as_mixtures(d.tidy(term, domain), time, domain, from_start=True)

    lefts, own = {coordinates: left}, {coordinates: lambda: value}
    if model.statistic is not None and model.ordinary and (found := parameters_in_theta(model)):
        lefts = {"ordinary": call("parameters", call(name, time, *PAIR))} | lefts
        own["ordinary"] = partial(d.in_chart, model.at(found, theta), model.ordinary, (1, 2))
    main = next(iter(lefts.values()))
    return d.result(name, main, ONE, " ".join(lefts), (1, 2), own, where, tidy, lefts=lefts)


def along(d: Derived, point: Term) -> Term:
    """(1 − s)θ₁ + sθ₂, or the same in η, with whole vectors."""
    time, (start, end) = letters.time(d.model), d.pair(point)
    return (1 - time) * start + time * end


def theta_path(d: Derived) -> Result:
    model = d.model
    theta = blockwise.between(letters.time(model), *d.pair(model.theta))
    left = q.applied(LOG_NORMALIZER, along(d, model.theta), 1)
    regular = overlap.regular(Member(model, theta))
    return _path(d, "theta_path", theta, "theta", left, model.at(d.gradient, theta), regular)


def eta_path(d: Derived) -> Result:
    model, time = d.model, letters.time(d.model)
    assert d.dual_chart is not None
    in_theta, in_eta = (
        assigned(model.eta, blockwise.between(time, *d.pair(mean)))
        for mean in (d.gradient, model.eta)
    )
    theta, value = (substitute(d.dual_chart.theta, mean) for mean in (in_theta, in_eta))
    # The means of one statistic form an interval, but those of several need not be convex.
    inside = tuple(substitute(c, in_theta) for c in d.dual_chart.domain if shape(model.theta))
    left = q.applied(CONJUGATE, along(d, model.eta), 1)
    return _path(d, "eta_path", theta, "eta", left, value, inside)


def christoffel(d: Derived) -> Result:
    places = range(_count(free_point(d.model)) or 0)
    return in_charts(
        d,
        "christoffel",
        lambda k: as_point(
            [call("christoffel", Num(i + 1), q.member(), *k.symbols) for i in places]
        ),
        lambda g, _: as_point([g.kernel.simplify(g.christoffel(i)) for i in places]),
        in_rows=len(places) > 1,
        notes=(phrase("further.christoffel"),) * (len(places) > 1),
    )


def curvature(d: Derived) -> Result:
    return in_charts(
        d,
        "curvature",
        lambda chart: call("curvature", q.member(), *chart.symbols),
        lambda g, _: g.kernel.simplify(g.curvature),
        notes=(phrase("further.plane"),) * (len(items(free_point(d.model))) > 2),
    )


def fisher_rao(d: Derived) -> Result:
    left, value = call("fisher_rao", *PAIR), lengths.distance(*members(d.model))
    if not has_head(value, "integral"):
        return d.result("fisher_rao", left, value, "ordinary eta theta", (1, 2))
    return d.result(
        "fisher_rao", left, value, "theta", (1, 2), tidy=lambda t, _: t, closed_form=False
    )
