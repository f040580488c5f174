import pytest

from families import quantities as q
from families.further.blockwise import quadratic
from families.lookup import find_model
from families.results import moved, results
from proofs.steps import Derivation, Proof
from proofs.steps.assembly import assembled
from proofs.steps.subject import Subject
from proofs.steps.working import Working
from symbolic.errors import InputError, Unsupported
from symbolic.phrases import phrase
from symbolic.terms import ZERO, exp, log, op

TITLE = phrase("derivation.kl")


def subject(name):
    model = find_model(name)
    return Subject(model, results(model))


def derivation(*workings):
    return Derivation("test", TITLE, (), tuple(working.chain() for working in workings))


def test_a_false_step_is_refuted_with_a_point_and_is_never_hidden():
    s = subject("bernoulli")
    working = (
        Working(s, q.kl(s.p(1), s.p(2)), in_outline=False)
        .then(s.bregman(s.theta(1), s.theta(2)), "bregman")
        .then(s.dual_bregman(s.eta(2), s.eta(1)), "bregman")
    )
    found = derivation(working)
    assert [step.decision.verdict for step in found.steps] == ["refuted", "proved"]
    assert found.verdict == "refuted"
    assert found.failure.decision.counterexample.point
    for detail in ("result", "outline"):
        assert found.failure in found.shown(detail)[0].steps


def test_a_step_that_is_undefined_somewhere_is_not_proved():
    s = subject("poisson")
    working = Working(s, s.eta()).then(exp(s.theta()) * s.theta() / s.theta(), "reduce")
    assert derivation(working).verdict != "proved"


def test_no_steps_prove_nothing():
    assert derivation().verdict == "undecided"


def test_a_step_that_prints_alike_is_not_taken():
    s = subject("poisson")
    working = Working(s, s.eta()).then(exp(s.theta()), "in_theta")
    assert len(working.then(op("pow", op("e"), s.theta()), "rearrange").steps) == 1


@pytest.mark.parametrize("name", ["generic", "poisson", "multivariate_normal"])
def test_steps_under_an_integral_know_no_moment(name):
    """E[t] = ∇F is true, but linearity alone must not give it, or its proof would be a circle."""
    s = subject(name)
    slope = s.F(s.theta(), 1)
    assert derivation(Working(s, s.mean(s.t)).then(slope, "mean", fact=ZERO)).verdict == "proved"
    assert derivation(Working(s, s.mean(s.t)).then(slope, "linearity")).verdict != "proved"


def test_means_under_two_members_are_not_merged():
    s = subject("poisson")
    working = Working(s, s.mean(s.t, 1) - s.mean(s.t, 2)).then(s.mean(s.t - s.t, 1), "linearity")
    assert derivation(working).verdict == "undecided"


def test_a_product_of_means_is_not_a_mean_of_products():
    s = subject("poisson")
    working = Working(s, s.mean(s.t) * s.mean(s.t)).then(s.mean(s.t * s.t), "linearity")
    assert derivation(working).verdict == "undecided"


def test_a_wrong_density_is_caught():
    s = subject("poisson")
    without_carrier = s.mean(s.theta() * s.t - s.F(s.theta()))
    working = Working(s, s.mean(log(s.density()))).then(without_carrier, "density")
    assert derivation(working).verdict == "refuted"


def test_the_implicit_conjugate_is_differentiated_for_real():
    s = subject("gamma")
    bend = quadratic(s.conjugate(s.eta(), 2), moved(s.eta()))
    form = quadratic(s.fisher(s.theta()), s.step)
    assert derivation(Working(s, bend).then(form, "differential")).verdict == "proved"
    assert derivation(Working(s, bend).then(2 * form, "differential")).verdict == "refuted"


def test_steps_say_what_they_rest_on_and_where_they_hold():
    s = subject("exponential")
    working = Working(s, s.eta()).then(s.F(s.theta(), 1), "mean_parameter")
    chain = working.then(s.mean(s.t), "mean", fact=ZERO).then(-1 / s.theta(), "in_theta").chain()
    assert [step.basis for step in chain.steps] == ["definition", "fact", "kernel"]
    assert chain.domain == s.model.domain


def test_an_argument_that_cannot_be_finished_is_undecided():
    def stuck(_):
        raise Unsupported("no rule")

    found = assembled(Proof, "test", TITLE, (), stuck, subject("poisson"), 5)
    assert found.verdict == "undecided"
    assert found.notes[0].key == "unproved.unsupported"


def test_an_unknown_detail_is_bad_input():
    with pytest.raises(InputError, match="result, outline, steps"):
        derivation().shown("all")


def test_only_a_proved_chain_on_the_whole_domain_is_taken_as_known():
    s = subject("poisson")
    theta, size = s.theta(), op("abs", s.theta())
    for lemma in (Working(s, size), Working(s, size, given=(op("gt", theta, 0),))):
        working = Working(s, exp(size)).using(lemma.then(theta, "simplify"))
        assert not working.then(s.eta(), "found_above").is_proved


def test_a_mean_cancels_only_as_often_as_it_stands_on_both_sides():
    s = subject("poisson")
    assert (
        not Working(s, op("add", s.mean(s.t), s.mean(s.t))).then(s.mean(s.t), "collect").is_proved
    )
