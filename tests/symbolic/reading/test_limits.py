"""Input past the limits is refused, and never overflows the stack."""

import pytest

from symbolic.reading import ReadError, Scope, read
from symbolic.reading.source import MAX_LENGTH, MAX_NESTING
from symbolic.terms import Sym

TOO_MUCH = {
    "brackets": "(" * 5000 + "x" + ")" * 5000,
    "braces": r"\," + "{" * 5000 + "x" + "}" * 5000,
    "fractions": r"\frac1" * 3000 + "x",
    "fonts": r"\mathbf" * 3000 + " x",
    "bars": "|" * 5000 + "x" + "|" * 5000,
    "integrals": r"\int " * 5000 + "x" + " dx" * 5000,
    "roots": r"\sqrt" * 5000 + " x",
    "tower": "x^" * 5000 + "x",
    "subscripts": "x_" * 5000 + "x",
    "functions": "log " * 5000 + "x",
    "sums": r"\sum_{i=1}^n " * 2000 + "i",
    "quotients": "x/" * 5000 + "x",
    "scripts": "x" + "²!" * 5000,
    "arguments read twice": r"\log^{" * 18 + "x" + "} x" * 18,
    "length": "x+" * MAX_LENGTH + "x",
    "digits": "9" * 5000,
    "exponent": "1e999999999",
}


@pytest.mark.parametrize("kind", TOO_MUCH)
def test_too_much_is_refused(kind):
    with pytest.raises(ReadError, match="limit") as caught:
        read(TOO_MUCH[kind])
    assert len(str(caught.value)) < 500


@pytest.mark.parametrize("form", ["1 + 2*({})", "exp({})", r"\frac{{1}}{{1 + {}}}", "2^({})"])
def test_nesting_within_the_limit_is_read(form):
    text = "x"
    for _ in range(MAX_NESTING - 2):
        text = form.format(text)
    assert read(text).free == {Sym("x")}


def test_a_long_sum_is_read():
    assert len(read(" + ".join(f"x_{k}" for k in range(4000))).args) == 4000


def test_a_long_run_of_signs_is_read():
    assert read("-" * 20_001 + "x") is -Sym("x")


def test_a_huge_power_is_not_worked_out():
    assert read("9^9^9^9").size == 7


def test_names_cannot_blow_a_term_up():
    scope = Scope({"y": Sym("x")})
    with pytest.raises(ReadError, match="more parts"):
        for _ in range(30):
            scope = scope.binding({"y": read("y*y + y", scope)})
