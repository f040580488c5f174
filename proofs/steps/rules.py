"""What the rules rest on. The wording of each is `rule.<name>` in the language files."""

from proofs.steps.data import Basis

DEFINITIONS = frozenset({
    "bayes", "bregman", "christoffel", "covariance", "cross_entropy", "declared", "definition",
    "density", "dual_bregman", "entropy", "entropy_and_kl", "expectation", "fisher", "fisher_moves",
    "kl", "mean_parameter", "riemann",
})  # fmt: skip

FACTS = frozenset({
    "antiderivative", "cumulant", "differential", "exchange", "image", "kl_bregman", "legendre",
    "linearity", "mean", "mean_log_carrier", "renyi_jensen", "stationary", "total_probability",
    "variance_is_hessian",
})  # fmt: skip
"""What a step may take on trust, beside the kernel's own facts. docs/proofs.md states each."""

POINTWISE = frozenset({
    "add_and_subtract", "carrier_cancels", "covariance", "density", "differentiate_density",
    "exchange", "expectation", "gather_terms", "linearity",
})  # fmt: skip
"""The rules that work under one integral. Their steps are checked on the integrands."""

FORMS = frozenset({"in_theta", "in_eta", "in_ordinary"})
OF_DOMAINS = frozenset({"entails", "image"})


def basis(rule: str) -> Basis:
    return "definition" if rule in DEFINITIONS else "fact" if rule in FACTS else "kernel"
