from itertools import pairwise
from pathlib import Path

import pytest

from expfam import words
from expfam.style import Options
from families.catalog import catalog
from families.declaration import declare
from families.lookup import find_model
from families.results import results
from families.spelling import plain
from proofs.claims import Setting, proves
from proofs.identities import IDENTITIES, find_identities, identity_names, prove
from proofs.steps import Omission, Proof
from symbolic.errors import InputError

CASES = Path(__file__).parents[2] / "cases" / "families"
OWN = [
    *(str(CASES / f"{name}.toml") for name in ("hermite", "spin", "tweedie")),
    "generic",
    "convex(x^2/2 + exp(x))",
    "convex(x^2 + x*y + y^2)",
    "softmax(K=3)",
    "multivariate_normal(d=2)",
    "normal(mean=m, sd=m)",
    "poisson(rate=3)",
    "convex(x^4)",
    "convex(abs(x)^3)",
]
THREE_LOGITS = {"t": ["x_1", "x_2", "x_3"], "F": "log(exp(theta_1) + exp(theta_2) + exp(theta_3))"}


def proofs(model, *names):
    return {proof.name: proof for proof in prove(model, names) if isinstance(proof, Proof)}


def omitted(model):
    return {o.name: o.reason.key for o in prove(model) if isinstance(o, Omission)}


@pytest.mark.parametrize("name", [*catalog(), *OWN])
def test_every_identity_that_applies_is_proved(name):
    verdicts = {name: proof.verdict for name, proof in proofs(find_model(name)).items()}
    assert len(verdicts) >= 9
    assert {name: verdict for name, verdict in verdicts.items() if verdict != "proved"} == {}


@pytest.mark.parametrize("name", ["generic", "poisson", "normal", "softmax"])
def test_the_statements_are_true_as_claims(name):
    setting = Setting.of(find_model(name))
    for proof in proofs(setting.model).values():
        given = proof.chains[-1].domain if proof.name.startswith("one_hot") else ()
        for line in proof.statement:
            sign = "≈" if line.head == "approx" else "="
            for left, right in pairwise(line.args):
                assert proves(left, right, setting, sign, given), plain(line)


def test_generic_features_the_two_displays():
    featured = [p.statement for p in proofs(find_model("generic")).values() if p.featured]
    assert [list(map(plain, statement)) for statement in featured] == [
        ["KL(p_θ₁ ‖ p_θ₂) = B_F(θ₂ : θ₁) = F(θ₂) − F(θ₁) − η₁ · (θ₂ − θ₁) = B_F*(η₁ : η₂)"],
        ["KL(p_θ ‖ p_{θ + dθ}) ≈ ½ dθᵀ I(θ) dθ", "I(θ) = ∇²F(θ)"],
    ]
    assert not any(proof.featured for proof in proofs(find_model("poisson")).values())


def test_the_proofs_start_from_definitions():
    found = proofs(find_model("gamma"), "kl_bregman", "mean")
    assert plain(found["kl_bregman"].steps[0].term) == "E_p₁[log p₁(x) − log p₂(x)]"
    assert found["kl_bregman"].steps[0].basis == "definition"
    assert [step.rule for step in found["mean"].steps[:2]] == ["total_probability", "exchange"]
    assert "mean" not in [step.rule for step in found["mean"].steps]


def test_the_conjugate_is_the_negative_entropy_only_with_a_unit_carrier():
    def statement(name):
        return plain(proofs(find_model(name), "entropy")["conjugate_entropy"].statement[0])

    assert statement("bernoulli") == "F*(η) = −H(p)"
    assert statement("poisson") == "F*(η) = −H(p) − E[log h(x)]"


def test_what_does_not_apply_is_left_out_with_its_reason():
    assert omitted(find_model("softmax")) == dict.fromkeys(
        ("inverse_gradient", "dual_fisher"), "omitted.singular"
    )
    assert omitted(find_model("categorical")) == {
        "one_hot": "omitted.not_softmax",
        "one_hot_gradient": "omitted.not_softmax",
        "shift": "omitted.minimal",
    }
    assert omitted(find_model("convex(x^2)"))["kl_bregman"] == "omitted.no_statistic"


def test_logits_are_found_by_structure():
    found = proofs(declare(THREE_LOGITS))
    assert {"one_hot", "one_hot_gradient", "shift"} <= found.keys()
    assert {proof.verdict for proof in found.values()} == {"proved"}


def test_assumptions_travel_with_each_proof():
    model = declare({"t": "x", "F": "exp(theta) + exp(2*theta)"})
    assert model.assumptions
    assert all(set(model.assumptions) <= set(p.assumptions) for p in proofs(model).values())
    assert not any(proof.assumptions for proof in proofs(find_model("bernoulli")).values())


def test_a_point_of_zero_curvature_is_excepted_in_words():
    (proof,) = proofs(find_model("convex(x^4)"), "dual_fisher").values()
    assert proof.verdict == "proved"
    assert [assumed.key for assumed in proof.assumptions] == ["intro.nonsingular"]
    assert not proofs(find_model("convex(x^2)"), "dual_fisher")["dual_fisher"].assumptions


def test_a_removable_singularity_is_noted():
    (proof,) = proofs(find_model("continuous_bernoulli"), "mean").values()
    assert [note.key for note in proof.notes] == ["intro.limits"]


def test_one_identity_asks_for_its_own_results_alone():
    model, asked = find_model("gamma"), set()

    class Watched(dict):
        def __missing__(self, name):
            asked.add(name)
            return results(model)[name]

    assert prove(model, ["bregman_duality"], Watched())[0].verdict == "proved"
    assert asked == {"bregman", "dual_bregman"}


def test_a_spent_budget_gives_undecided():
    model = declare({"t": "x", "F": "exp(theta) + exp(5*theta)"})
    assert prove(model, ["kl_bregman"], seconds=0)[0].verdict == "undecided"


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("KL-Bregman", ["kl_bregman"]),
        ("kl", ["kl_bregman"]),
        ("onehot", ["one_hot"]),
        ("bregman gradient", ["bregman_gradient_first", "bregman_gradient_second"]),
        ("fisher", ["dual_fisher", "kl_fisher", "bregman_fisher"]),
    ],
)
def test_names_are_forgiving(typed, names):
    assert [identity.name for identity in find_identities(typed)] == names


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean `legendre`"):
        prove(find_model("poisson"), ["legendr"])


def test_no_name_is_taken_twice():
    names = [name for identity in IDENTITIES for name in (identity.name, *identity.aliases)]
    assert len(set(names)) == len(names)


def test_the_manual_lists_every_identity():
    page = (Path(__file__).parents[3] / "docs" / "proofs.md").read_text(encoding="utf-8")
    assert [name for name in identity_names() if f"| `{name}` |" not in page] == []


@pytest.mark.parametrize("lang", ["en", "ko"])
@pytest.mark.parametrize("name", ["generic", "softmax", "gamma", "convex(x^4)", "von_mises"])
def test_every_phrase_has_its_words(name, lang):
    options = Options.parse(lang=lang, format="text")
    for found in prove(find_model(name)):
        said = [found.title]
        if isinstance(found, Omission):
            said.append(found.reason)
        else:
            said += [*found.assumptions, *found.notes, *(step.reason for step in found.steps)]
            said += [chain.intro for chain in found.chains if chain.intro]
        for phrase in said:
            slots = (f"{{{slot}" for slot in ("fact", "what", "step", "change", "slope"))
            assert not any(slot in words.say(phrase, options) for slot in slots)


def test_a_gradient_with_a_jump_is_not_said_to_be_defined_throughout():
    (proof,) = proofs(find_model("convex(abs(x) + x^2)"), "domains").values()
    assert "intro.defined" not in [chain.intro.key for chain in proof.chains if chain.intro]
