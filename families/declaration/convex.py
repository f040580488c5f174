"""A bare convex function in the user's own variables: convex(x log x), convex(1/x, x > 0)."""

import re
from collections.abc import Sequence
from dataclasses import replace

from families.declaration.formulas import with_shapes
from families.declaration.validation import validated
from families.model import Chart, Model, Parameter, as_point, blocks, theta_shaped_like
from symbolic.errors import InputError
from symbolic.kernel.defined import size_conditions
from symbolic.reading import Scope, read, read_conditions
from symbolic.shapes import shape
from symbolic.terms import op
from symbolic.trees import free_symbols, sizes_of, substitute

_VARIABLES = re.compile(r"(?:[xyz]|theta)(?:_?\d+)?")


def convex(text: str, stated: Sequence[str]) -> Model:
    """Beside x, y, z or θ, other symbols are constants. Without those, all but sizes vary."""
    scope = with_shapes(stated, Scope())
    function = read(text, scope)
    conditions = [c for condition in stated for c in read_conditions(condition, scope)]
    symbols = sorted(free_symbols(function), key=lambda s: (len(s.name), s.name))
    movable = [s for s in symbols if s not in sizes_of(symbols)]
    variables = [s for s in movable if _VARIABLES.fullmatch(s.name)] or movable
    if not variables or shape(function):
        raise InputError(f"`{text}` is not a real function of a variable")
    point = as_point(variables)
    theta = theta_shaped_like(point)
    to_theta = dict(zip(variables, blocks(theta), strict=True))
    domain = tuple(c for c in conditions if not c.free.isdisjoint(variables))
    known = (*size_conditions(op("list", *symbols)), *(c for c in conditions if c not in domain))
    model = validated(
        Model(
            name=f"convex({text.strip()})",
            theta=theta,
            log_normalizer=substitute(function, to_theta),
            domain=tuple(substitute(c, to_theta) for c in domain),
            constants=tuple(s for s in symbols if s not in variables),
            constant_conditions=tuple(dict.fromkeys(known)),
        ),
        infer_domain=not domain,
    )
    if any(variable.name.startswith("theta") for variable in variables):
        return model
    chart = Chart(tuple(variables), tuple(model.at(c, point) for c in model.domain), point)
    return replace(model, parameters=tuple(Parameter(v.name, v) for v in variables), ordinary=chart)
