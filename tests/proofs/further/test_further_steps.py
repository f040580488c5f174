"""The derivations of the further results, and how they reach the user."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

import expfam
from expfam import words
from expfam.cli import app
from expfam.style import Options
from families.further.letters import hatted
from families.further.table import FURTHER, GROUPS, NAMES, all_results
from families.lookup import find_model
from families.spelling import STYLE
from proofs.claims import Setting
from proofs.derivations import derive
from proofs.identities import prove
from symbolic.printing import render
from symbolic.terms import Op, op, sqrt

SPIN = '{ t = "x", F = "log(2*cosh(theta))" }'
PARTS = ["gamma(shape=2)", "gamma(rate=2)", "normal(mean=m, sd=m)"]
OWN = [name for group in FURTHER.values() for name in group]


def run(*arguments):
    return CliRunner().invoke(app, list(arguments))


@pytest.mark.parametrize(
    "family", ["exponential", "normal", "generic", SPIN, "convex(x^2)", *PARTS]
)
def test_every_derivation_is_proved_and_worded(family):
    model = find_model(family)
    for name in (name for name in OWN if name in all_results(model)):
        found = derive(model, name)
        assert found.verdict == "proved", name
        phrases = [found.title, *found.notes, *(step.reason for step in found.steps)]
        phrases += [chain.intro for chain in found.chains if chain.intro]
        for lang in ("en", "ko"):
            assert not any("{" in words.say(said, Options.parse(lang=lang)) for said in phrases)


def corrupted(form):
    if isinstance(form, Op) and form.head == "law":
        name, slot, *rest = form.args
        return op("law", name, op("keyword", slot.args[0], slot.args[1] + 1), *rest)
    if isinstance(form, Op) and form.head == "list":
        return op("list", corrupted(form.args[0]), *form.args[1:])
    return form + 1


@pytest.mark.parametrize("name", OWN)
def test_a_corrupted_result_fails_its_derivation(name):
    model = find_model("normal" if name == "curvature" else "poisson")
    result = all_results(model)[name]
    wrong = replace(result, forms={result.coordinates: corrupted(result.value)})
    results = {key: all_results(model)[key] for key in GROUPS["card"]} | {name: wrong}
    assert derive(model, name, results).verdict == "refuted"


@pytest.mark.parametrize("family", PARTS)
def test_a_corrupted_estimate_within_a_part_fails_its_derivation(family):
    model = find_model(family)
    result = all_results(model)["mle"]
    wrong = replace(result, forms={"ordinary": corrupted(result.value)})
    assert derive(model, "mle", {"mle": wrong}).verdict == "refuted"


def test_an_estimate_that_is_only_consistent_fails_its_derivation():
    model = find_model("normal(mean=0)")
    hat = hatted(model, model.eta)
    by_variance = sqrt(hat.args[1] - hat.args[0] ** 2)
    wrong = replace(all_results(model)["mle"], forms={"ordinary": by_variance})
    assert derive(model, "mle", {"mle": wrong}).verdict == "refuted"


@pytest.mark.parametrize("family", ["generic", "gamma", "softmax"])
def test_the_theorems_are_proved(family):
    proofs = prove(find_model(family), ["three_point", "pythagoras", "renyi_limit"])
    assert [proof.verdict for proof in proofs] == ["proved"] * 3


@pytest.mark.parametrize("name", [*GROUPS["divergences"], "cramer_rao", "deviance", "fisher_rao"])
def test_the_signs_of_books_read_back(name):
    model = find_model("poisson")
    left = all_results(model)[name].left
    [side] = Setting.of(model).read(render(left, STYLE.but(format="latex", colours={}))).chain.sides
    assert side.term is left


def test_the_card_stays_short_and_groups_give_more():
    def shown(*more):
        return list(
            json.loads(run("derive", "poisson", "--format", "json", *more).stdout)["results"]
        )

    assert shown() == list(GROUPS["card"])
    assert shown("--show", "divergences") == list(GROUPS["divergences"])
    assert shown("--show", "all") == [name for name in NAMES if name != "curvature"]


def test_the_text_of_json_is_a_true_claim():
    results = json.loads(run("derive", "exponential", "--show", "all", "--format", "json").stdout)
    for name in (name for name in OWN if name not in ("chernoff", "curvature")):
        result = results["results"][name]
        claim = f"{result['left']['text']} = {result['text']}"
        assert expfam.check(claim, family="exponential").verdict == "proved", claim


def test_what_is_printed_for_a_part_is_a_true_claim():
    for name in ("chernoff", "cramer_rao", "fisher_rao", "theta_path", "deviance"):
        shown = run(
            "derive", "gamma(shape=2)", "--show", name, "--in", "ordinary", "--format", "json"
        )
        result = json.loads(shown.stdout)["results"][name]
        claim = f"{result['left']['text']} = {result['text']}"
        assert expfam.check(claim, family="gamma(shape=2)").verdict == "proved", claim


def test_the_notes_on_a_part_pass_their_own_check(tmp_path):
    notes = str(tmp_path / "notes.md")
    run("export", "gamma(shape=2)", "--show", "mle,variance_function,fisher_rao", "-o", notes)
    assert "0 refuted, 0 undecided" in run("check", notes).stdout


def test_help_and_errors_list_the_names():
    with pytest.raises(expfam.InputError, match="Did you mean `renyi`") as error:
        expfam.family("poisson")["reny"]
    for text in (str(error.value), run("derive", "--help").stdout):
        assert [name for name in (*NAMES, *FURTHER) if name not in text] == []


def test_each_result_is_an_attribute():
    assert [name for name in NAMES if not hasattr(expfam.Family, name)] == []
    assert str(expfam.Family(t="x", F="exp(theta)").variance_function.expr) == "eta"


def test_a_sentence_names_the_whole_sum_of_the_statistics():
    intro = derive(find_model("normal"), "mle").chains[0].intro
    assert "add up to (S₁, S₂)." in words.say(intro, Options.parse(format="text"))


def test_an_overlap_is_summed_once():
    assert derive(find_model("generalized_dirichlet"), "renyi").verdict == "proved"


def test_a_mixture_of_members_is_a_member():
    assert derive(find_model("normal_wishart"), "bhattacharyya").verdict == "proved"
