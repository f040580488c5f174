"""Derived quantities at a removable singularity, where they are their limits."""

from collections.abc import Mapping

from families.model import Model
from symbolic.inversion.limits import limit
from symbolic.kernel import context
from symbolic.kernel.defined import conditions_of, is_infinite
from symbolic.numeric.enclosure import truth
from symbolic.shapes import shape
from symbolic.terms import Op, Sym, Term, op
from symbolic.trees import has_head, sizes_of, substitute


def is_undefined(term: Term) -> bool:
    """Whether its own numbers certainly break a condition."""
    return any(not c.free and truth(c) is False for c in conditions_of(term))


def is_removable(model: Model, theta: Term) -> bool:
    """Whether this number is in the domain, though F as it is written has no value there."""
    if theta.free or shape(theta) or not conditions_of(model.log_normalizer):
        return False
    is_inside = all(truth(model.at(condition, theta)) for condition in model.domain)
    return is_inside and is_undefined(model.at(model.log_normalizer, context().simplify(theta)))


def continued(term: Term, values: Mapping[Sym, Term]) -> Term:
    """With each derived form that is singular at these values replaced by its limit."""
    if not isinstance(term, Op) or term.free.isdisjoint(values):
        return term
    if term.head != "guarded":
        return Op(term.head, tuple(continued(part, values) for part in term.args))
    form = continued(term.args[0], values)
    moving = set() if has_head(form, "root") else form.free - sizes_of(form.free)
    for symbol, value in values.items():
        is_number = symbol in moving and not (symbol.shape or value.free)
        if is_number and is_undefined(substitute(form, {symbol: value})):
            above, below = (limit(form, symbol, value, side, context()) for side in (1, -1))
            if above and below and not is_infinite(above) and context().equal(above, below):
                form = above
    return op("guarded", form, *term.args[1:])
