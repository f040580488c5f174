"""Results that are made of the Fisher metric, and so have a left side for each chart."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from families.duality import ordinary_from_theta
from families.further.riemann import Metric, is_small
from families.model import Chart, Model, as_point, blocks
from families.provisos import regular_part
from families.results import Derived, Result, has_matrix_hessian, information, is_constrained
from symbolic.conditions import Domain
from symbolic.kernel.entries import entry
from symbolic.shapes import shape
from symbolic.terms import ONE, Num, Term, parts
from symbolic.trees import has_head, substitute


def metric_in(model: Model, chart: Chart) -> Metric:
    kernel, point = model.kernel(*chart.domain), as_point(chart.symbols)

    def slope(term: Term, place: int) -> Term:
        if chart.symbols[0].shape:
            return entry(kernel.gradient(term, point), Num(place + 1))
        return kernel.gradient(term, chart.symbols[place])

    return Metric(information(model, chart), slope, kernel)


def coordinates(model: Model) -> str:
    """The forms of most results. A removable singularity is at its plainest in θ."""
    if model.ordinary is None:
        return "theta eta"
    is_obscured = regular_part(model) and has_head(model.ordinary.theta, "log")
    return "theta" if is_obscured else "ordinary theta"


def _is_as_declared(chart: Chart) -> bool:
    values = (part for _, value in chart.keywords for part in parts(value, "list"))
    return Counter(values) == Counter(chart.symbols)


def is_part(model: Model) -> bool:
    """Whether a keyword is known or tied, as in normal(mean=0) and normal(mean=m, sd=m)."""
    if (chart := model.ordinary) is None or not chart.keywords or _is_as_declared(chart):
        return False
    return ordinary_from_theta(model) is None


def free_point(model: Model) -> Term:
    """What tells the members apart: θ, or the parameters that are left in a part of a family."""
    chart = model.ordinary
    return as_point(chart.symbols) if chart and chart.symbols and is_part(model) else model.theta


def parameters_in_theta(model: Model) -> Term | None:
    """The ordinary parameters, if θ tells them, as it doesn't in exponential(rate=a + b)."""
    if (chart := model.ordinary) is None or (inverse := ordinary_from_theta(model)) is None:
        return None
    found = substitute(point := as_point(chart.symbols), inverse)
    kernel = model.kernel(*chart.domain)
    is_told = _is_as_declared(chart) or kernel.equal(model.at(found, chart.theta), point)
    return found if is_told else None


def unconstrained(d: Derived, order: str) -> dict[str, Chart]:
    charts = ((c, d.chart(c)) for c in order.split() if c != "eta" or not d.model.is_abstract)
    return {
        c: chart for c, chart in charts if chart and chart.symbols and not is_constrained(chart)
    }


def in_charts(
    d: Derived,
    name: str,
    left: Callable[[Chart], Term],
    value: Callable[[Metric, Chart], Term],
    **details: object,
) -> Result:
    """In each chart that has a coordinate for each of θ. A large matrix is inverted only in θ.

    A part of a family has its own parameters only, as the whole's bound and prior are not its own.
    """
    is_whole = (free := free_point(d.model)) is d.model.theta

    def serves(chart: Chart) -> bool:
        point = as_point(chart.symbols)
        is_full = has_matrix_hessian(chart.symbols) and shape(point) == shape(free)
        return is_full and (is_small(point) or point is free)

    wanted = unconstrained(d, f"{coordinates(d.model)} eta" if is_whole else "ordinary")
    charts = {c: chart for c, chart in wanted.items() if serves(chart)}
    own = {c: partial(lambda k: value(metric_in(d.model, k), k), k) for c, k in charts.items()}
    lefts = {c: left(chart) for c, chart in charts.items()}
    main = next(iter(lefts.values()))

    def tidy(term: Term, domain: Domain) -> Term:
        is_sampled = d.model.sample is not None and not term.free.isdisjoint(blocks(d.model.sample))
        return d.tidy(term, (*domain, *(d.model.support or ()) * is_sampled))

    order, where = " ".join(charts), regular_part(d.model)
    return d.result(name, main, ONE, order, (0,), own, where, tidy, lefts=lefts, **details)
