"""Results where the dual side is out of reach, or is not one to one."""

import pytest

import expfam
from families import results as module
from families.lookup import find_model
from families.model import assigned, blocks
from families.provisos import holes
from families.results import results
from families.spelling import plain
from symbolic.numeric.enclosure import truth
from symbolic.numeric.value import evaluate
from symbolic.terms import HALF
from symbolic.trees import substitute


@pytest.mark.parametrize(
    "name", ["softmax", "convex((x - y)^2)", '{ t = ["x", "2*x"], support = "{0, 1}" }']
)
def test_the_inverse_of_a_redundant_family_is_stated_as_a_true_equation(name):
    model = find_model(name)
    inverse = results(model)["theta"]
    right = substitute(inverse.forms["eta"], assigned(model.eta, model.gradient))
    assert model.kernel().equal(inverse.left_of("eta"), right)


def test_a_conjugate_without_a_gradient_is_not_said_to_have_one():
    inverse = results(find_model("convex(x^2/y, y > 0)"))["theta"]
    assert plain(inverse.left) == "∇F(θ)"


def test_forms_in_theta_do_not_need_the_conjugate(monkeypatch):
    monkeypatch.setattr(module, "dual", lambda _: pytest.fail("F* was sought"))
    model = find_model("convex(cosh(theta) + theta^2)")
    assert evaluate(results(model)["fisher"].value, {model.theta: 0}).floats() == 3


def test_a_gradient_too_large_to_multiply_out_is_given_as_it_is():
    model = find_model("convex((x^2 + y^2 + z^2 + x*y + 1)^40)")
    point = dict(zip(blocks(model.theta), (1, 0, 0), strict=True))
    eta = evaluate(results(model)["eta"].value, point).floats()
    assert eta == pytest.approx([80 * 2**39, 40 * 2**39, 0])


def test_a_deeply_nested_function_has_its_conjugate():
    model = find_model(f"convex({'log(1 + exp(' * 12}theta{'))' * 12})")  # log(12 + exp(theta))
    value = evaluate(results(model)["conjugate"].value, {model.eta: HALF}).floats()
    assert value == pytest.approx(-1.9356005054539455)


@pytest.mark.parametrize(
    ("name", "needed"),
    [("continuous_bernoulli", ["θ ≠ 0"]), ("gamma", []), ("convex(abs(x)^p, p > 1)", [])],
)
def test_what_the_log_normalizer_needs_as_written(name, needed):
    assert list(map(plain, holes(find_model(name)))) == needed


def test_the_von_mises_fisher_normalizer_is_not_written_for_the_origin():
    model = find_model("von_mises_fisher(d=3)")
    [hole] = holes(model)
    assert [truth(hole, {model.theta: point}) for point in ([0, 0, 0], [0, -1, 0])] == [False, True]


def test_the_information_has_its_limit_where_only_it_divides_by_zero():
    family = expfam.Family(t="cos(x)", support="0 < x < 2*pi")
    assert family.fisher.function()(0) == pytest.approx(1 / 2)
    assert {proof.verdict for proof in family.prove()} == {"proved"}
