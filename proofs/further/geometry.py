"""What is made of the Fisher metric, in any parameters."""

from collections.abc import Callable

from families import between
from families.duality import dual
from families.further import lengths, means, overlap
from families.further.blockwise import mixture, times
from families.further.riemann import Metric, is_small
from families.model import Member
from proofs.claims import derivatives, laws
from proofs.claims.conditions import guarded
from proofs.claims.meaning import Meaning
from proofs.further.data import (
    defined,
    in_one_section,
    keywords_apart,
    require,
    sample_size,
    take_as_given,
)
from symbolic.conditions import nonzero, positive
from symbolic.errors import InputError
from symbolic.kernel.entries import entry, items
from symbolic.kernel.explicit import determinant, explicit
from symbolic.shapes import shape
from symbolic.terms import ONE, Num, Sym, Term, as_integer, op
from symbolic.trees import without_guards


def _of_metric(
    m: Meaning, law: Term, parameters: tuple[Term, ...], formula: Callable[[Metric], Term]
) -> Term:
    """The formula's value, which holds where the metric is not degenerate."""
    variable = derivatives.parameters_of(m, law, parameters)

    def compute(inner: Meaning, slope: derivatives.Slope) -> Term:
        def by_place(term: Term, place: int) -> Term:
            by = entry(variable, Num(place + 1)) if shape(variable) else variable
            return without_guards(slope(term, by))

        matrix = without_guards(derivatives.fisher(inner, law, variable))
        metric = Metric(matrix, by_place, inner.kernel)
        member = laws.member_of(inner, law)
        if is_small(matrix):
            is_known = _is_chart(inner, member, metric) and not inner.local
            conditions = inner.provisos.facts if is_known else inner.provisos.needs
            conditions.append(positive(metric.determinant))
        elif not _is_minimal(member) or not _is_dual_coordinate(variable):
            inner.need(nonzero(op("det", matrix)))
        return guarded(formula(metric))

    return derivatives.differentiating(m, variable, compute)


def _is_dual_coordinate(variable: Term) -> bool:
    return isinstance(variable, Sym) and variable.role in ("theta", "eta")


def _is_minimal(member: Member) -> bool:
    """Then the information in θ is a covariance that no direction makes zero."""
    model = member.model
    return model.is_abstract or (model.support is not None and not dual(model).flat)


def _is_chart(m: Meaning, member: Member, metric: Metric) -> bool:
    """Whether the parameters are regular coordinates of a minimal family."""
    if not _is_minimal(member) or len(shape(member.theta)) > 1 or not is_small(member.theta):
        return False
    own = items(explicit(member.theta)) if shape(member.theta) else [member.theta]
    if len(own) != len(metric.rows) or any(map(shape, own)):
        return False
    jacobian = [[metric.slope(theta, place) for place in metric.places] for theta in own]
    return m.kernel.holds(nonzero(determinant(jacobian)))


def cramer_rao(m: Meaning, law: Term, *arguments: Term) -> Term:
    """The least covariance of an unbiased estimator of the parameters, from n observations."""
    parameters, given = keywords_apart("cramer_rao", arguments, ("n",))
    count = sample_size(m, given.get("n", ONE))
    take_as_given(m, (positive(count),), "further.observed")
    return _of_metric(m, law, parameters, lambda metric: metric.inverted) / count


def jeffreys_prior(m: Meaning, law: Term, *parameters: Term) -> Term:
    """√det I, with no normalizing constant."""
    return _of_metric(m, law, parameters, lambda metric: metric.volume)


def natural_gradient(m: Meaning, body: Term, law: Term, *parameters: Term) -> Term:
    inverse = _of_metric(m, law, parameters, lambda metric: metric.inverted)
    slope = derivatives.grad(m, body, derivatives.parameters_of(m, law, parameters))
    if shape(body):
        raise InputError("the natural gradient is that of a scalar")
    return guarded(without_guards(times(inverse, slope)), slope)


def christoffel(m: Meaning, index: Term, law: Term, *parameters: Term) -> Term:
    def symbols(metric: Metric) -> Term:
        if (place := (as_integer(index) or 0) - 1) not in metric.places:
            raise InputError(f"the upper index is a whole number from 1 to {len(metric.rows)}")
        return metric.christoffel(place)

    return _of_metric(m, law, parameters, symbols)


def curvature(m: Meaning, law: Term, *parameters: Term) -> Term:
    return _of_metric(m, law, parameters, lambda metric: metric.curvature)


def _of_one_family(m: Meaning, first: Term, second: Term) -> tuple[Member, Member]:
    p, q = laws.member_of(m, first), laws.member_of(m, second)
    if not between.share_family(p, q):
        raise InputError("a path runs within one family, whose fixed parameters don't change")
    return p, q


def fisher_rao(m: Meaning, first: Term, second: Term) -> Term:
    p, q = in_one_section(m, first, second) or _of_one_family(m, first, second)
    return guarded(lengths.distance(p, q))


def theta_path(m: Meaning, written: Term, first: Term, second: Term) -> Member:
    (p, q), time = _of_one_family(m, first, second), _time(m, written)
    member = overlap.mixed(time, q, p)
    require(m, overlap.in_domain(member), are_true=overlap.is_between(time, m.kernel))
    return member


def eta_path(m: Meaning, written: Term, first: Term, second: Term) -> Member:
    (p, q), time = _of_one_family(m, first, second), _time(m, written)
    member = means.with_mean(p, mixture(time, means.mean_of(q), means.mean_of(p)))
    is_in_interval = not shape(p.theta) and overlap.is_between(time, m.kernel)
    require(m, member.conditions, are_true=is_in_interval)
    return member


def _time(m: Meaning, written: Term) -> Term:
    if shape(time := defined(m, written)):
        raise InputError("a point of a path is given by a number")
    return time
