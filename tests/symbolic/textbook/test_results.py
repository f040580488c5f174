"""The results of whole families, against the standard of tests/cases/textbook.toml and books."""

import re
import tomllib
from pathlib import Path

import pytest

from families.declaration import declare
from families.lookup import find_model
from families.results import results
from families.spelling import STYLE, plain
from symbolic.printing import render

STANDARD = tomllib.loads((Path(__file__).parents[2] / "cases" / "textbook.toml").read_text("utf-8"))


def letters(latex):
    """Without braces, spaces and the sizes of brackets."""
    return re.sub(r"\\(left|right|[bB]igg?[lr]|[,!])|[{} ]", "", latex)


@pytest.mark.parametrize(
    ("family", "name"), [(family, name) for family, table in STANDARD.items() for name in table]
)
def test_matches_the_standard_letter_for_letter(family, name):
    value = results(find_model(family))[name].value
    latex = render(value, STYLE.but(format="latex", colours={}))
    assert letters(latex) == letters(STANDARD[family][name])


# fmt: off
CATALOG = [
    ("bernoulli", "entropy", "−ρ log ρ − (1 − ρ) log(1 − ρ)"),
    ("bernoulli", "bregman", "log((1 + e^θ₁)/(1 + e^θ₂)) − (θ₁ − θ₂)/(1 + e^(−θ₂))"),
    ("beta", "kl",
     "(α₁ − α₂) ψ(α₁) + (β₁ − β₂) ψ(β₁) + (α₂ − α₁ + β₂ − β₁) ψ(α₁ + β₁)"
     " − log(Beta(α₁, β₁)/Beta(α₂, β₂))"),
    ("dirichlet", "kl",
     "∑ᵢ₌₁^K (α₁[i] − α₂[i])(ψ(α₁[i]) − ψ(∑ⱼ₌₁^K α₁[j])) − ∑ᵢ₌₁^K log(Γ(α₁[i])/Γ(α₂[i]))"
     " + log(Γ(∑ᵢ₌₁^K α₁[i])/Γ(∑ᵢ₌₁^K α₂[i]))"),
    ("categorical", "conjugate",
     "∑ᵢ₌₁^(K − 1) ηᵢ log ηᵢ + (1 − ∑ᵢ₌₁^(K − 1) ηᵢ) log(1 − ∑ᵢ₌₁^(K − 1) ηᵢ)"),
    ("negative_binomial", "dual_bregman", "η₁ log(η₁/η₂) − (r + η₁) log((r + η₁)/(r + η₂))"),
    ("exponential", "kl", "log(λ₁/λ₂) + λ₂/λ₁ − 1"),
    ("erlang", "kl", "k(log(λ₁/λ₂) + λ₂/λ₁ − 1)"),
    ("laplace", "entropy", "1 + log(2b)"),
    ("inverse_gaussian", "kl", "½(log(λ₁/λ₂) + λ₂/λ₁ + λ₂(μ₁ − μ₂)²/(μ₁ μ₂²) − 1)"),
    ("inverse_gaussian", "eta", "(√(θ₂/θ₁), √(θ₁/θ₂) − 1/(2θ₂))"),
    ("lognormal", "entropy", "½ log(2π e σ²) + μ"),
    ("poisson", "entropy", "λ − λ log λ + e^(−λ) ∑_{x=0}^∞ (λ^x/x!) log x!"),
    ("von_mises", "kl",
     "log(besseli(0, κ₂)/besseli(0, κ₁)) + (κ₁ − κ₂ cos(μ₁ − μ₂)) besseli(1, κ₁)/besseli(0, κ₁)"),
    ("wishart", "kl",
     "((ν₁ − ν₂)/2) ψ_d(ν₁/2) − log(Γ_d(ν₁/2)/Γ_d(ν₂/2)) + (ν₁/2)(tr(V₂⁻¹ V₁) − d)"
     " + (ν₂/2) log(|V₂|/|V₁|)"),
    ("matrix_normal", "bregman", "½ tr((θ₁ − θ₂)ᵀ U(θ₁ − θ₂) V)"),
    ("multivariate_normal", "entropy", "(d/2) log(2π e) + ½ log |Σ|"),
    ("weibull", "kl", "k log(λ₂/λ₁) + (λ₁/λ₂)^k − 1"),
    ("dirichlet", "fisher", "diag(ψ′(θ + 1)) − ψ′(∑ᵢ₌₁^K (θᵢ + 1)) ones(K) ones(K)ᵀ"),
    ("normal", "dual_bregman",
     "½ log((η₂[2] − η₂[1]²)/(η₁[2] − η₁[1]²)) + (η₁[2] − η₁[1]²"
     " + (η₁[1] − η₂[1])²)/(2(η₂[2] − η₂[1]²)) − 1/2"),
]
OWN = [
    ("log(2*cosh(theta))", "theta", "artanh η"),
    ("log(2*cosh(theta))", "dual_bregman",
     "½((1 + η₁) log((1 + η₁)/(1 + η₂)) + (1 − η₁) log((1 − η₁)/(1 − η₂)))"),
    ("-log(cos(theta))", "conjugate", "η arctan η − ½ log(1 + η²)"),
    ("log(sinh(theta)/theta)", "eta", "coth θ − 1/θ"),
    ("2*cosh(theta)", "conjugate", "η arsinh(η/2) − √(η² + 4)"),
    ("exp(theta)+exp(2*theta)", "theta", "log((√(1 + 8η) − 1)/4)"),
    ("-sqrt(1-theta^2)", "conjugate", "√(1 + η²)"),
    ("theta^4", "conjugate", "3(|η|/4)^(4/3)"),
    ("-2*sqrt(-theta)", "dual_bregman", "(η₁ − η₂)²/(η₁ η₂²)"),
    ("log(1+2*cosh(theta))", "eta", "2 sinh(θ)/(1 + 2 cosh θ)"),
]
# fmt: on


@pytest.mark.parametrize(("family", "name", "expected"), CATALOG)
def test_catalog(family, name, expected):
    assert plain(results(find_model(family))[name].value) == expected


@pytest.mark.parametrize(("log_normalizer", "name", "expected"), OWN)
def test_families_outside_the_catalog(log_normalizer, name, expected):
    model = declare({"t": "x", "F": log_normalizer})
    assert plain(results(model)[name].value) == expected


def test_a_chunk_is_opened_where_its_terms_join_others():
    fisher = results(find_model("normal"))["fisher"].forms["eta"]
    assert plain(fisher) == "(η₂ − η₁²)[[1, 2η₁], [2η₁, 2(η₂ + η₁²)]]"
