import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest

from expfam import words
from expfam.style import Options
from families.declaration import declare
from families.further.table import GROUPS, NAMES
from families.lookup import find_model
from families.results import results
from families.spelling import plain
from proofs.derivations import derive
from proofs.derivations.table import DERIVATIONS
from proofs.steps import Omission
from symbolic.errors import InputError

CASES = Path(__file__).parents[2] / "cases" / "families"
TAUGHT = ["bernoulli", "poisson", "normal", "gamma", "softmax", "multivariate_normal"]
OF_EACH_KIND = [
    "binomial",
    "categorical",
    "continuous_bernoulli",
    "diagonal_normal",
    "generalized_dirichlet",
    "inverse_gaussian",
    "isotropic_normal",
    "pareto",
    "von_mises",
    "wishart",
    "zero_truncated_poisson",
]
ODD = [
    *(str(CASES / f"{name}.toml") for name in ("hermite", "spin", "tweedie")),
    "convex(x^2/2 + exp(x))",
    "convex(x^2/2)",
    "convex(sqrt(1 + x^2))",
    "convex(abs(x)^3)",
    "normal(mean=0)",
    "poisson(rate=3)",
    "softmax(K=3)",
    "generic",
]
LANGUAGES = [Options.parse(lang=lang, format="text") for lang in ("en", "ko")]


def lines(model, name):
    """Each step as it is printed, with its rule."""
    model = find_model(model) if isinstance(model, str) else declare(model)
    found = derive(model, name)
    assert found.verdict == "proved"
    return [(plain(step.term), step.rule) for step in found.steps]


def rules(model, name):
    return [rule for _, rule in lines(model, name)]


@pytest.mark.parametrize("family", [*TAUGHT, *OF_EACH_KIND, *ODD])
def test_every_derivation_is_proved_worded_and_never_idle(family):
    model = find_model(family)
    for name in results(model):
        found = derive(model, name)
        assert found.verdict == "proved", name
        for chain in found.chains:
            printed = list(map(plain, chain.sides))
            assert all(a != b for a, b in pairwise(printed)), printed
            assert len(set(printed)) >= len(printed) - 1, printed
            said = [step.reason for step in chain.steps] + [chain.intro] * bool(chain.intro)
            for phrase, options in ((p, o) for p in said for o in LANGUAGES):
                assert not re.search(r"\{[a-z]{3,}[}:]", words.say(phrase, options))


@pytest.mark.parametrize("family", TAUGHT)
@pytest.mark.parametrize("name", ["conjugate", "bregman", "dual_bregman", "kl", "entropy"])
def test_the_last_chain_runs_from_the_quantity_to_the_printed_result(family, name):
    model = find_model(family)
    chain, result = derive(model, name).chains[-1], results(model)[name]
    assert chain.start is result.left
    assert plain(chain.sides[-1]) == plain(result.value)


@pytest.mark.parametrize("family", TAUGHT)
def test_a_kl_takes_7_to_12_equalities_from_its_definition(family):
    steps = derive(find_model(family), "kl").chains[-1].steps
    assert 7 <= len(steps) <= 12
    assert [step.rule for step in steps[:2]] == ["kl", "density"]


def test_the_three_levels_of_detail():
    found = derive(find_model("normal"), "kl")
    assert found.shown("result") == ()
    assert found.shown("steps") == found.chains
    (outline,) = found.shown("outline")
    assert [step.rule for step in outline.steps[:3]] == ["kl", "mean", "put_in_ordinary"]
    assert len(outline.steps) == 4
    assert outline.sides[-1] is found.chains[-1].sides[-1]


def test_the_normal_kl_gathers_logs_and_completes_the_square():
    assert rules("normal", "kl")[-3:] == ["expand_and_collect", "gather_logs", "complete_square"]


def test_derivatives_are_taken_from_the_outside_in():
    assert lines("bernoulli", "eta")[1:4] == [
        ("grad(log(1 + e^θ), θ)", "substitute"),
        ("grad(1 + e^θ, θ)/(1 + e^θ)", "chain_rule"),
        ("e^θ/(1 + e^θ)", "differentiate"),
    ]
    assert "quotient_rule" in rules("softmax", "fisher")
    assert "product_rule" in rules({"F": "theta*log(theta)"}, "eta")


def test_theta_is_solved_one_operation_a_line():
    assert rules("bernoulli", "theta") == [
        "take_reciprocals",
        "move_terms",
        "take_logs",
        "change_signs",
    ]


@pytest.mark.parametrize(
    ("model", "line"),
    [
        ({"F": "exp(theta) + exp(2*theta)"}, ("e^θ = (√(1 + 8η) − 1)/4", "root_in_domain")),
        ({"F": "-4/theta", "domain": "theta < 0"}, ("θ² = 4/η", "solve_for")),
        ({"F": "theta^2/2 + exp(theta)"}, ("η − θ = lambertw(e^η)", "lambert")),
        ({"F": "sqrt(1 + theta^2)"}, ("θ²/(1 + θ²) = η²", "square")),
        (
            {"F": "log(1 + exp(theta_1) + exp(theta_2))"},
            ("1 + e^θ₁ + e^θ₂ = 1/(1 − η₁ − η₂)", "solve_for"),
        ),
        ("multivariate_normal", ("θ₁ = −2θ₂ η₁", "multiply_by_inverse")),
    ],
)
def test_harder_equations_are_solved_as_by_hand(model, line):
    assert line in lines(model, "theta")


@pytest.mark.parametrize(
    ("family", "name", "reason"),
    [
        ("bernoulli", "eta", "multiply above and below by e^(−θ)"),
        ("bernoulli", "fisher", "clear the inner fractions"),
        ("bernoulli", "dual_bregman", "split the logarithms"),
        ("normal", "theta", "multiply by −2θ₂"),
        ("normal", "theta", "divide by 2"),
        ("geometric", "kl", "collect like terms"),
        ("normal", "conjugate", "add the fractions"),
        ("normal", "entropy", "take the constant into the logarithm"),
        ("exponential", "hellinger2", "the exponential undoes the logarithm"),
        ("normal", "jeffreys_prior", "simplify"),
        ("multivariate_normal", "eta", "derivative of A⁻¹, log |A|"),
    ],
)
def test_a_reason_says_what_its_step_does(family, name, reason):
    steps = derive(find_model(family), name).steps
    assert reason in [words.say(step.reason, LANGUAGES[0]) for step in steps]


def test_a_square_is_multiplied_out_before_it_is_completed():
    assert rules("normal", "cross_entropy")[-2:] == ["split_fraction", "complete_square"]


def test_no_sum_runs_over_the_index_of_an_entry():
    assert ("grad(e^θᵢ/(∑ₖ₌₁^K e^θₖ), θⱼ)", "substitute") in lines("softmax", "fisher")


def test_a_step_that_uses_the_simplex_says_so():
    assert rules("softmax", "conjugate")[-1] == "constraint"


def test_a_flat_family_leaves_an_unknown_free():
    assert ("θ₁ = log η₁ − 2θ₂", "move_terms") in lines({"F": "exp(theta_1 + 2*theta_2)"}, "theta")


def test_tex_and_katex_take_every_line(typeset, parse_katex):
    found = (derive(find_model(f), name) for f in (*TAUGHT, "generic") for name in GROUPS["card"])
    sides = list(dict.fromkeys(side for d in found for chain in d.chains for side in chain.sides))
    typeset([Options.parse(format="latex").render(side) for side in sides])
    parse_katex([Options.parse(format="katex").render(side) for side in sides])


def test_a_wrong_result_is_never_derived():
    model = find_model("poisson")
    result = results(model)["kl"]
    wrong = replace(result, forms={result.coordinates: result.value + 1})
    assert derive(model, "kl", {**results(model), "kl": wrong}).verdict == "refuted"


def test_a_bare_function_has_no_kl():
    assert isinstance(derive(find_model("convex(x^2)"), "kl"), Omission)


def test_every_result_has_a_derivation():
    assert set(DERIVATIONS) == set(NAMES)
    with pytest.raises(InputError, match="Did you mean `entropy`"):
        derive(find_model("poisson"), "entrpy")
