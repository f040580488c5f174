"""Conditions and chains."""

import pytest

from symbolic.reading import ReadError, Scope, declaring, entry, read, read_conditions
from symbolic.terms import Sym, op

a, b, d, i, n, x = map(Sym, "abdinx")
u, A = Sym("u", (d,)), Sym("A", (d, d), True)
SCOPE = Scope.of(u, A)
WHOLE = op("integer", x)


def read_chain(text, scope=SCOPE):
    formula = entry.parsed(text, scope, None)
    [item] = formula.tree.items
    return entry.resolved(formula, scope, lambda resolver: entry.chain(resolver, item))


@pytest.mark.parametrize(
    ("texts", "conditions"),
    [
        (["0 < x <= 1", r"0 \lt x \le 1", "0<x≤1"], [op("lt", 0, x), op("le", x, 1)]),
        (["a > 0, b > 0", "a, b > 0", "a > 0 and b > 0"], [op("gt", a, 0), op("gt", b, 0)]),
        (["x in (0, 1]", r"x \in \left(0, 1\right]"], [op("gt", x, 0), op("le", x, 1)]),
        (["x > 0", "x in (0, oo)", r"x \in \mathbb{R}_{>0}", r"x\in\mathbb R_+"], [op("gt", x, 0)]),
        (["x in reals", "x ∈ ℝ", "-oo < x < oo"], []),
        (["x in integers", "x ∈ ℤ", "x integer", "x is an integer"], [WHOLE]),
        (["x in naturals", "x ∈ ℕ₀", "x in {0, 1, 2, ...}"], [WHOLE, op("ge", x, 0)]),
        (
            ["x ∈ {1, …, n}", r"x = 1, 2, \dots, n"],
            [WHOLE, op("ge", x, 1), op("le", x, n)],
        ),
        (
            ["x = 0, 1, 2, ...", "x = 0, 1, 2...", "x in {0,1,2…}", r"x = 0, 1, \ldots, \infty"],
            [WHOLE, op("ge", x, 0)],
        ),
        (["x = 1, 2, ..., a > 0"], [WHOLE, op("ge", x, 1), op("gt", a, 0)]),
        (["x = 1..n", "x in {1..n}"], [WHOLE, op("ge", x, 1), op("le", x, n)]),
        (["x = 0, ±1, ±2, ...", "x in {..., -1, 0, 1, ...}"], [WHOLE]),
        (
            ["x = -1, +1", "x = -1 or 1", "x = ±1", "x in {±1}", r"x = \pm 1"],
            [op("or", op("eq", x, -1), op("eq", x, 1))],
        ),
        (["x = 1, a, b > 0"], [op("eq", x, 1), op("gt", a, 0), op("gt", b, 0)]),
        (["x real", "x is a real number"], []),
        (["x positive", "x ∈ ℝ⁺", "x is a positive real"], [op("gt", x, 0)]),
        (["x is a positive integer", "x a positive integer"], [WHOLE, op("ge", x, 1)]),
        (["x is a non-negative integer"], [WHOLE, op("ge", x, 0)]),
        (["2a integer"], [op("integer", op("mul", 2, a))]),
        (["x ∉ ℤ"], [op("noninteger", x)]),
        (["x in {-1, 1}", r"x \in \{-1, 1\}"], [op("or", op("eq", x, -1), op("eq", x, 1))]),
        (["x != 0", r"x \neq 0", "x ≠ 0"], [op("ne", x, 0)]),
        (["x < 0 or x > 1"], [op("or", op("lt", x, 0), op("gt", x, 1))]),
        (["A positive definite", "A is positive-definite", r"A \succ 0"], [op("posdef", A)]),
        (["A negative definite", "A ≺ 0"], [op("posdef", -A)]),
        (["u > 0"], [op("gt", u, 0)]),
        (
            ["u_i > 0 ∀i ∈ {1, …, d}", r"u_i > 0 \text{ for } i = 1, \ldots, d"],
            [op("forall", op("gt", op("index", u, i), 0), i, 1, d)],
        ),
    ],
)
def test_conditions(texts, conditions):
    for text in texts:
        assert read_conditions(text, SCOPE) == tuple(conditions), text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a", "a condition is expected"),
        ("x in primes", "set can't be read"),
        ("x in {0, 2, ..., n}", "whole numbers in a row"),
        ("x in {..., 0, 1}", "whole numbers in a row"),
        ("x = 0, ±2, ...", "whole numbers in a row"),
        ("x > ±1", "±"),
        ("A > 0", "positive definite"),
        ("u positive definite", "can't be positive definite"),
        ("a ≈ 1", "makes no condition"),
    ],
)
def test_faulty_conditions(text, message):
    with pytest.raises(ReadError, match=message):
        read_conditions(text, SCOPE)


def test_words_may_follow_a_subscript():
    assert read_conditions("A_2 negative definite", Scope({"A_2": A})) == (op("posdef", -A),)


def test_conditions_bring_in_vectors_and_matrices():
    scope = declaring(r"m \in \mathbb R^n, S \succ 0, B \in \mathbb R^{n \times 2}", Scope())
    assert read("m", scope) is Sym("m", (n,))
    assert read("S", scope) is Sym("S", (n, n), True)
    assert read("B", scope).shape == (n, read("2"))


def test_a_chain_keeps_its_relations_and_places():
    text = "a &= b + 1 \\\\\n &\\approx -1.3860 \\ge 2 \\propto x."
    chain = read_chain(text)
    assert [link.relation for link in chain.links] == ["=", "≈", "≥", "∝"]
    assert [text[link.offset :][:3] for link in chain.links] == ["= b", r"\ap", r"\ge", r"\pr"]
    assert [text[side.start : side.end] for side in chain.sides] == [
        "a",
        "b + 1",
        "-1.3860",
        "2",
        "x",
    ]
    assert [side.decimals for side in chain.sides] == [None, None, 4, None, None]
    assert chain.links[1].left is chain.links[0].right


def test_places_are_those_of_the_text_as_typed():
    text = "\ufeffa\u200b\u200b + b\u200b ＝ x"
    [link] = read_chain(text).links
    assert text[link.offset] == "＝" and text[link.right.start : link.right.end] == "x"


def test_an_index_in_square_brackets_makes_a_vector_as_a_subscript_does():
    assert read("sum(exp(x[i]), i, 1, n)") is read("sum(exp(x_i), i, 1, n)")


@pytest.mark.parametrize("text", ["a := b", r"a \triangleq b", r"a \overset{\text{def}}{=} b"])
def test_signs_of_definition(text):
    assert read_chain(text).links[0].relation == ":="


def test_a_factorial_before_an_equals_sign_is_no_inequality():
    assert read_chain("x!=a").links[0].left.term is op("factorial", x)


@pytest.mark.parametrize("text", [r"a &= b \\ x &= n", r"a = b \quad (x + 1)", "a = b, x = n"])
def test_two_formulas_are_never_run_together(text):
    with pytest.raises(ReadError, match="a second begins"):
        read(text)


def test_a_chain_reports_new_symbols_and_free_indices():
    chain = read_chain(r"u_i = b + a\sum_j u_j", SCOPE)
    assert chain.unknown == (b, a)
    assert chain.indices == ((i, d),)
