"""The standard identities: what each is called, when it applies, and which results it tests."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from families.convexity import is_singular_everywhere
from families.convexity.parts import independent_parts
from proofs.derivations import divergences, general
from proofs.identities import domains, logits
from proofs.identities.forms import COORDINATES
from proofs.steps.assembly import Argument
from proofs.steps.needs import Need, flat_direction, invertible, statistic
from proofs.steps.subject import Subject
from symbolic.phrases import Phrase, phrase

Tests: TypeAlias = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class Identity:
    """`tests` names results, each with the forms of it that the proof ends by checking."""

    name: str
    argue: Callable[[Subject], Argument]
    needs: tuple[Need, ...] = ()
    tests: Tests = field(default_factory=dict)
    aliases: tuple[str, ...] = ()
    featured: bool = False

    @property
    def title(self) -> Phrase:
        return phrase(f"identity.{self.name}")


def _every_form(*results: str) -> Tests:
    return dict.fromkeys(results, COORDINATES)


def _softmax(s: Subject) -> Phrase | None:
    return None if logits.takes_logits(s.model) else phrase("omitted.not_softmax")


def _curved(s: Subject) -> Phrase | None:
    """θ₁²/θ₂ and |θ| are straight along each ray, though they have no one flat direction."""
    if s.model.support is not None or s.model.is_abstract:
        return None
    is_singular = any(map(is_singular_everywhere, independent_parts(s.model)))
    return phrase("duality.singular") if is_singular else None


# fmt: off
IDENTITIES = (
    Identity("mean", general.mean, (statistic,), _every_form("eta"), ("expectation", "eta")),
    Identity("covariance", general.covariance, (statistic,), aliases=("variance", "cov")),
    Identity(
        "legendre", general.legendre, (), _every_form("eta", "theta", "conjugate"),
        ("fenchel", "fenchel_young", "conjugate")),
    Identity("domains", domains.domains, aliases=("mean_space",)),
    Identity(
        "inverse_gradient", general.inverse_gradient, (invertible, _curved),
        aliases=("inverse", "theta")),
    Identity(
        "dual_fisher", general.dual_fisher, (invertible, _curved),
        aliases=("dual_hessian", "crouzeix")),
    Identity(
        "kl_bregman", general.kl_bregman, (statistic,), _every_form("kl"), ("kl",), featured=True),
    Identity(
        "bregman_duality", general.bregman_duality, (),
        {"bregman": ("theta",), "dual_bregman": ("eta",)}, ("bregman", "dual_bregman", "duality")),
    Identity(
        "canonical_divergence", general.canonical_divergence, (),
        _every_form("bregman", "dual_bregman"), ("fenchel_young_gap",)),
    Identity(
        "kl_fisher", general.kl_fisher, (statistic,), aliases=("second_order",), featured=True),
    Identity("bregman_fisher", general.bregman_fisher, (), _every_form("fisher"), ("hessian",)),
    Identity("bregman_gradient_first", general.bregman_gradient_first),
    Identity("bregman_gradient_second", general.bregman_gradient_second),
    Identity("cross_entropy", general.cross_entropy, (statistic,), _every_form("cross_entropy")),
    Identity(
        "conjugate_entropy", general.conjugate_entropy, (statistic,), _every_form("entropy"),
        ("entropy", "negative_entropy")),
    Identity("three_point", general.three_point, aliases=("law_of_cosines",)),
    Identity("pythagoras", general.pythagoras, (statistic,), aliases=("pythagorean",)),
    Identity("renyi_limit", divergences.renyi_limit, (statistic,), aliases=("limit",)),
    Identity("one_hot", logits.one_hot, (statistic, _softmax)),
    Identity("one_hot_gradient", logits.one_hot_gradient, (statistic, _softmax)),
    Identity("shift", logits.shift, (flat_direction,), aliases=("shift_invariance", "flat")),
)
# fmt: on
