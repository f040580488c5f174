"""Formulas as outlines."""

import pytest
import ziamath

from expfam.documents.drawing import UNITS, drawn


def nested(depth):
    return r"\log\left(1 + \frac{1}{2 + " * depth + "x" + r"}\right)" * depth


def test_a_deep_formula_is_drawn():
    """With work that doubled at each level, this would never end."""
    assert drawn(nested(15)).width > drawn(nested(14)).width


@pytest.mark.parametrize("formula", [nested(2), r"\left(\sqrt{\frac{a}{b} + 1} + c\right)^2"])
def test_brackets_are_as_tall_as_ziamath_alone_makes_them(formula):
    *_, height = ziamath.Latex(formula, size=UNITS).svgxml().attrib["viewBox"].split()
    assert drawn(formula).height == pytest.approx(float(height) / UNITS, rel=0.02)
