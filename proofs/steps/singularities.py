"""The points at which a closed form can't be evaluated as written, and stands for its limit."""

from functools import lru_cache

from families.duality import dual
from families.model import Model, blocks
from symbolic.conditions import Domain, nonzero
from symbolic.kernel.defined import conditions_of
from symbolic.terms import Term, is_op, op
from symbolic.trees import calls, has_head, without_guards


def _needed(model: Model, formula: Term, point: Term, domain: Domain, found: Domain = ()) -> Domain:
    """That no divisor is zero, and nothing under an absolute value, unless the domain says so."""
    written = without_guards(formula)
    corners = (nonzero(*call.args) for call in calls(written, "abs"))
    for condition in (*corners, *conditions_of(written)):
        is_candidate = is_op(condition, "ne") and not condition.free.isdisjoint(blocks(point))
        if is_candidate and not model.kernel(*domain, *found).holds(condition):
            found = (*found, condition)
    return found


@lru_cache(maxsize=128)
def regular_theta(model: Model) -> Domain:
    """Where F and its derivatives are as they are written."""
    formulas = op("list", model.log_normalizer, model.gradient)
    return _needed(model, formulas, model.theta, model.domain, model.regular)


@lru_cache(maxsize=128)
def regular_eta(model: Model) -> Domain:
    """Where θ(η) is as it is written. Only its own guard can say that it has a limit elsewhere."""
    found = dual(model)
    if found.theta is None or not has_head(found.theta, "guarded"):
        return ()
    return _needed(model, found.theta, model.eta, found.domain or ())
