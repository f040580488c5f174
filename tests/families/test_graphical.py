"""Small graphical models, against sums over their states."""

from itertools import product

import numpy as np
import pytest

import expfam

SPINS, BITS = (-1, 1), (0, 1)
MODELS = {
    "pair": (["x_1", "x_2", "x_1*x_2"], lambda a, b: (a, b, a * b), SPINS, 2),
    "chain": (
        ["x_1 + x_2 + x_3", "x_1*x_2 + x_2*x_3"],
        lambda a, b, c: (a + b + c, a * b + b * c),
        SPINS,
        3,
    ),
    "triangle": (
        ["x_1 + x_2 + x_3", "x_1*x_2*x_3"],
        lambda a, b, c: (a + b + c, a * b * c),
        BITS,
        3,
    ),
}


def declared(name):
    t, _, values, count = MODELS[name]
    return expfam.Family(t=t, support=[f"x_{k + 1} in {set(values)}" for k in range(count)])


@pytest.mark.parametrize("name", MODELS)
def test_the_results_are_sums_over_the_states(name):
    _, statistic, values, count = MODELS[name]
    t = np.array([statistic(*state) for state in product(values, repeat=count)])
    theta = np.array([0.3, -0.7, 0.2][: t.shape[1]])
    p = np.exp(t @ theta) / np.exp(t @ theta).sum()
    family = declared(name)
    assert family.eta.function()(*theta) == pytest.approx(p @ t)
    assert family.fisher.function()(*theta) == pytest.approx(np.cov(t.T, aweights=p, bias=True))
    assert family.entropy.in_terms_of("theta").function()(*theta) == pytest.approx(-p @ np.log(p))
    assert "≠" not in str(family.eta)
    assert not family.assumptions


def test_a_saturated_model_has_a_closed_inverse():
    family = declared("pair")
    eta = family.eta.function()(0.3, -0.7, 0.2)
    assert family.theta.function()(*eta) == pytest.approx([0.3, -0.7, 0.2])
