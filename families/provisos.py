"""Where closed forms can be read as they are written: away from removable singularities."""

from functools import lru_cache

from families.model import Model
from symbolic.conditions import Domain, comparison, nonzero
from symbolic.kernel import context
from symbolic.terms import ZERO, Num, Op, Term, is_op, op, parts
from symbolic.textbook import textbook_conditions
from symbolic.trees import without_guards


@lru_cache(maxsize=128)
def regular_part(model: Model) -> Domain:
    """What F and ∇F need beyond the domain: θ ≠ 0, where they take their limits at θ = 0."""
    needed = list(model.regular)
    for term in () if model.is_abstract else (model.log_normalizer, model.gradient):
        for condition in model.kernel(*model.domain, *needed).undischarged(term):
            is_thin = is_op(condition, "ne")
            if is_thin and not model.kernel(*model.domain, *needed).holds(condition):
                needed.append(condition)
    return tuple(needed)


def holes(model: Model) -> Domain:
    """What F itself needs beyond the domain, as it is written."""

    def unproved(*given: Term) -> Domain:
        return model.kernel(*model.domain, *given).undischarged(model.log_normalizer)

    regular = regular_part(model) if unproved() else ()
    needed = tuple(
        condition
        for condition in regular
        if unproved(*(other for other in regular if other is not condition)) != unproved(*regular)
    )
    return provisos(needed, model.members_domain(model.domain, 0))


def gaps(form: Term, domain: Domain) -> Domain:
    """What must not be zero in a form that is elsewhere defined: η, in η/|η|^(2/3)."""
    kernel, found = context(domain), list[Term]()
    for _, value in filter(None, map(comparison, kernel.undischarged(without_guards(form)))):
        for factor, _ in kernel.factor(value)[1]:
            found.append(nonzero(parts(factor, "abs")[0]))
    return tuple(dict.fromkeys(found))


def provisos(conditions: Domain, domain: Domain) -> Domain:
    """Those that the domain leaves open, tidied."""
    kernel = context(domain)
    unsettled = tuple(_plainer(c, domain) for c in conditions if not kernel.holds(c))
    return textbook_conditions(unsettled, domain) if unsettled else ()


def _plainer(condition: Term, domain: Domain) -> Term:
    """log(λ/(1 − λ)) ≠ 0 as 2λ − 1 ≠ 0."""
    match condition:
        case Op("ne", (Op("log", (argument,)), Num(0))):
            kernel = context(domain)
            factors = [f for f, _ in kernel.factor(argument - 1)[1] if kernel.sign(f) is None]
            return nonzero(factors[0]) if len(factors) == 1 else op("ne", argument - 1, ZERO)
    return condition
