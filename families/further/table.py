"""Every result of a family: the nine of its card, then the further ones in their groups."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from importlib import import_module

from families import results as card
from families.duality import dual
from families.further import estimates
from families.further.charts import free_point, is_part, parameters_in_theta
from families.further.riemann import is_small
from families.further.sections import section
from families.model import Model, blocks
from families.results import Derived, Lazy, Result, has_matrix_hessian, is_constrained
from symbolic.phrases import phrase
from symbolic.shapes import shape

Need = Callable[[Model], str | None]
"""What the family lacks, if it does."""


def _laws(model: Model) -> str | None:
    lacking = "distributions, but this is a bare convex function: declare `t`"
    return lacking if model.statistic is None else None


def _one(model: Model) -> str | None:
    lacking = "a family of one parameter" + ", which moves one entry of θ" * is_part(model)
    return lacking if shape(model.theta) else None


def _several(model: Model) -> str | None:
    return None if shape(free_point(model)) else "a family of two or more parameters"


def _scalar_block(model: Model) -> str | None:
    is_tensor = all(block.shape for block in blocks(model.theta))
    return "a statistic with a scalar component" if is_tensor else None


def _minimal(model: Model) -> str | None:
    return "a family with no flat direction" if not model.is_abstract and dual(model).flat else None


def _matrix(model: Model) -> str | None:
    is_fit = has_matrix_hessian(blocks(free_point(model)))
    return None if is_fit else "parameters that are numbers or one vector"


def _small(model: Model) -> str | None:
    lacking = "at most four parameters: give the sizes, as in K=3"
    return None if is_small(free_point(model)) else lacking


def _free(model: Model) -> str | None:
    chart = model.ordinary
    is_tied = chart and is_constrained(chart) and is_part(model)
    return "parameters that no equation ties together" if is_tied else None


def _maximum(model: Model) -> str | None:
    if not is_part(model):
        return _minimal(model)
    if free_point(model) is model.theta:
        return "a parameter that is not known"
    lacking = "a root of the score that is proved to be the maximum, and none was found"
    return None if estimates.of_model(model) else lacking


def _known(model: Model) -> str | None:
    return "a particular F" if model.is_abstract else None


def _inverse(model: Model) -> str | None:
    is_closed = not model.is_abstract and dual(model).theta is not None
    return None if is_closed else "θ in closed form as a function of η"


FURTHER: Mapping[str, Mapping[str, tuple[Need, ...]]] = {
    "divergences": {
        "jeffreys": (_laws,),
        "skew_jensen": (),
        "bhattacharyya": (_laws,),
        "hellinger2": (_laws,),
        "renyi": (_laws,),
        "alpha_divergence": (_laws,),
        "chi2": (_laws,),
        "chernoff": (_laws,),
    },
    "inference": {
        "cgf": (_laws,),
        "mgf": (_laws,),
        "cumulants": (_laws, _scalar_block),
        "mle": (_laws, _free, _maximum),
        "cramer_rao": (_laws, _free, _matrix, _minimal),
        "conjugate_prior": (_laws,),
        "posterior": (_laws,),
        "jeffreys_prior": (_laws, _free, _matrix, _minimal),
        "canonical_link": (_laws, _one, _inverse),
        "variance_function": (_laws, _one),
        "deviance": (_laws, _one, _inverse),
    },
    "geometry": {
        "metric": (),
        "natural_gradient": (_laws, _free, _matrix, _minimal),
        "theta_path": (_known,),
        "eta_path": (_minimal, _inverse),
        "christoffel": (_laws, _free, _matrix, _small, _minimal),
        "curvature": (_laws, _free, _several, _matrix, _small, _minimal),
        "fisher_rao": (_laws, _one),
    },
}
"""Each group is a module of this package, with a function for each of its results."""

_NEEDS: dict[str, tuple[Need, ...]] = {
    **dict.fromkeys(card.OF_ANY_CONVEX_FUNCTION, ()),
    **dict.fromkeys(card.OF_DISTRIBUTIONS, (_laws,)),
    **{name: needs for group in FURTHER.values() for name, needs in group.items()},
}
NAMES = tuple(_NEEDS)
GROUPS = {
    "card": (*card.OF_ANY_CONVEX_FUNCTION, *card.OF_DISTRIBUTIONS),
    **{group: tuple(own) for group, own in FURTHER.items()},
    "all": NAMES,
}


_OF_RESPONSE = ("canonical_link", "variance_function", "deviance")
_OF_SECTION = ("chernoff", "theta_path", "fisher_rao")


def family_for(model: Model, name: str) -> Model:
    """The family that a result is derived in: a part's own, where the whole's would not serve."""
    if name not in (*_OF_RESPONSE, *_OF_SECTION) or (found := section(model)) is None:
        return model
    if name == "theta_path":
        serves = parameters_in_theta(found.model) is not None
    elif name == "chernoff":
        serves = all_results(found.model)[name].closed_form
    else:
        serves = found.moves_alone or name == "fisher_rao"
    return found.model if serves else model


def why_not(model: Model, name: str) -> str | None:
    return next(filter(None, (need(family_for(model, name)) for need in _NEEDS[name])), None)


def _from_section(own: Model, name: str) -> Result:
    """A formula in its θ or η is no claim about the whole family, so few of these are kept."""
    found = all_results(own)[name]
    if name in _OF_RESPONSE:
        assert own.statistic is not None
        note = phrase("further.moving", block=own.theta, statistic=own.statistic, mean=own.eta)
        return replace(found, notes=(*found.notes, note), is_checkable=False)
    if "ordinary" not in found.forms:
        return replace(found, is_checkable=False)
    return replace(found, forms={"ordinary": found.forms["ordinary"]})


@lru_cache(maxsize=128)
def all_results(model: Model) -> Mapping[str, Result]:
    derived = Derived(model)

    def made(name: str) -> Result:
        if (family := family_for(model, name)) is not model:
            return _from_section(family, name)
        if (group := next((g for g, own in FURTHER.items() if name in own), None)) is None:
            found = card.results(model)[name]
        else:
            found = getattr(import_module(f"{__package__}.{group}"), name)(derived)
        if is_part(model) and found.coordinates != "ordinary":
            return replace(found, notes=(*found.notes, phrase("further.of_whole")))
        return found

    # Whether a result applies is itself found only when asked, since that may need F*.
    return Lazy({name: partial(made, name) for name in NAMES}, lambda n: not why_not(model, n))
