"""Every result of a family: the nine of its card, then the further ones in their groups."""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from importlib import import_module

from families import results as card
from families.duality import dual
from families.further.charts import names_every_member
from families.further.riemann import is_small
from families.model import Model, blocks
from families.results import Derived, Lazy, Result, has_matrix_hessian
from symbolic.shapes import shape

Need = Callable[[Model], str | None]
"""What the family lacks, if it does."""


def _laws(model: Model) -> str | None:
    lacking = "distributions, but this is a bare convex function: declare `t`"
    return lacking if model.statistic is None else None


def _one(model: Model) -> str | None:
    return "a family of one parameter" if shape(model.theta) else None


def _several(model: Model) -> str | None:
    return None if shape(model.theta) else "a family of two or more parameters"


def _scalar_block(model: Model) -> str | None:
    is_tensor = all(block.shape for block in blocks(model.theta))
    return "a statistic with a scalar component" if is_tensor else None


def _minimal(model: Model) -> str | None:
    return "a family with no flat direction" if not model.is_abstract and dual(model).flat else None


def _matrix(model: Model) -> str | None:
    return None if has_matrix_hessian(blocks(model.theta)) else "θ to be a number or a vector"


def _small(model: Model) -> str | None:
    return None if is_small(model.theta) else "at most four parameters: give the sizes, as in K=3"


def _whole(model: Model) -> str | None:
    return None if names_every_member(model) else "a whole family, with no parameter tied or known"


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
        "mle": (_laws, _minimal, _whole),
        "cramer_rao": (_laws, _matrix, _minimal),
        "conjugate_prior": (_laws,),
        "posterior": (_laws,),
        "jeffreys_prior": (_laws, _matrix, _minimal),
        "canonical_link": (_laws, _one, _inverse),
        "variance_function": (_laws, _one),
        "deviance": (_laws, _one, _inverse),
    },
    "geometry": {
        "metric": (),
        "natural_gradient": (_laws, _matrix, _minimal),
        "theta_path": (_known,),
        "eta_path": (_minimal, _inverse),
        "christoffel": (_laws, _matrix, _small, _minimal),
        "curvature": (_laws, _several, _matrix, _small, _minimal),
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


def why_not(model: Model, name: str) -> str | None:
    return next(filter(None, (need(model) for need in _NEEDS[name])), None)


@lru_cache(maxsize=128)
def all_results(model: Model) -> Mapping[str, Result]:
    derived = Derived(model)

    def made(name: str) -> Result:
        if (group := next((g for g, own in FURTHER.items() if name in own), None)) is None:
            return card.results(model)[name]
        found: Result = getattr(import_module(f"{__package__}.{group}"), name)(derived)
        return found

    # Whether a result applies is itself found only when asked, since that may need F*.
    return Lazy({name: partial(made, name) for name in NAMES}, lambda n: not why_not(model, n))
