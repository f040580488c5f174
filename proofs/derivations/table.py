"""Which argument derives each result, for one family and in general."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from families.declaration.keys import suggestion
from families.further.table import all_results, family_for
from families.model import Model
from families.quantities import applied
from families.results import Result
from families.roles import LOG_NORMALIZER
from proofs.derivations import divergences, general, geometry, inference, information, particular
from proofs.steps import Chain, Derivation, Omission
from proofs.steps.assembly import Argument, assembled
from proofs.steps.needs import Need, statistic
from proofs.steps.subject import Subject
from proofs.steps.working import Working
from symbolic.budget import DEFAULT_SECONDS
from symbolic.errors import InputError
from symbolic.phrases import phrase
from symbolic.terms import op


@dataclass(frozen=True)
class Recipe:
    """`chains` end in the closed form. Where F is abstract, `theorem` stands in for them."""

    chains: Callable[[Subject, Result], Iterable[Working]]
    theorem: Callable[[Subject], Argument] | None = None
    needs: tuple[Need, ...] = ()


DERIVATIONS = {
    "eta": Recipe(particular.eta, general.mean),
    "theta": Recipe(particular.theta, general.inverse_gradient),
    "conjugate": Recipe(particular.conjugate, general.legendre),
    "fisher": Recipe(information.fisher, general.fisher),
    "bregman": Recipe(particular.bregman, general.bregman_fisher),
    "dual_bregman": Recipe(particular.dual_bregman, general.bregman_duality),
    "kl": Recipe(particular.kl, general.kl_bregman, (statistic,)),
    "entropy": Recipe(particular.entropy, general.conjugate_entropy, (statistic,)),
    "cross_entropy": Recipe(particular.cross_entropy, general.cross_entropy, (statistic,)),
    "jeffreys": Recipe(divergences.jeffreys),
    "skew_jensen": Recipe(divergences.skew_jensen),
    **dict.fromkeys(divergences.OF_OVERLAP, Recipe(divergences.by_overlap)),
    "chernoff": Recipe(divergences.chernoff),
    **dict.fromkeys(("cgf", "mgf"), Recipe(inference.generating)),
    "cumulants": Recipe(inference.cumulants),
    "mle": Recipe(inference.mle),
    "cramer_rao": Recipe(geometry.cramer_rao),
    "conjugate_prior": Recipe(inference.conjugate_prior),
    "posterior": Recipe(inference.posterior),
    "jeffreys_prior": Recipe(geometry.jeffreys_prior),
    "canonical_link": Recipe(inference.canonical_link),
    "variance_function": Recipe(inference.variance_function),
    "deviance": Recipe(inference.deviance),
    "metric": Recipe(geometry.metric),
    "natural_gradient": Recipe(geometry.natural_gradient),
    **dict.fromkeys(("theta_path", "eta_path"), Recipe(geometry.path)),
    "christoffel": Recipe(geometry.christoffel),
    "curvature": Recipe(geometry.curvature),
    "fisher_rao": Recipe(geometry.fisher_rao),
}


def _in_section(chains: tuple[Chain, ...], family: Model) -> tuple[Chain, ...]:
    """Their F is not that of the whole family, which the first sentence says."""
    first, *others = (replace(chain, is_checkable=False) for chain in chains)
    definition = op("eq", applied(LOG_NORMALIZER, family.theta), family.log_normalizer)
    slots = {"block": family.theta, "definition": definition}
    intro = phrase("further.intro.section", **slots, rest=first.intro or "")
    return replace(first, intro=intro), *others


def derive(
    model: Model,
    name: str,
    results: Mapping[str, Result] | None = None,
    seconds: float = DEFAULT_SECONDS,
) -> Derivation | Omission:
    if (recipe := DERIVATIONS.get(name)) is None:
        raise InputError(f"there is no derivation of `{name}`. {suggestion(name, DERIVATIONS)}")

    def argue(s: Subject) -> Argument:
        if model.is_abstract and recipe.theorem:
            return recipe.theorem(s)
        result = printed[name]
        statement = op("eq", result.left_of(result.coordinates), result.value)
        return [statement], recipe.chains(s, result)

    printed, family = all_results(model) if results is None else results, family_for(model, name)
    subject = Subject(family, printed if family is model else all_results(family))
    title = phrase(f"derivation.{name}")
    found = assembled(Derivation, name, title, recipe.needs, argue, subject, seconds)
    if isinstance(found, Omission) or not found.chains:
        return found
    result = printed[name]
    assumptions = tuple(dict.fromkeys((*found.assumptions, *result.assumptions)))
    chains = found.chains if family is model else _in_section(found.chains, family)
    return replace(
        found, chains=chains, assumptions=assumptions, notes=(*result.notes, *found.notes)
    )
