"""Expressions mean what a reader of the page takes them to mean, or are refused."""

import random
import tomllib
from fractions import Fraction
from pathlib import Path

import pytest

from symbolic.functions import FUNCTIONS
from symbolic.reading import Ambiguous, ReadError, Scope, read
from symbolic.terms import E, Num, Op, Sym, add, div, mul, op
from symbolic.trees import rewrite

CASES = tomllib.loads(Path(__file__).with_name("spellings.toml").read_text("utf-8"))
a, b, d, i, n, x = map(Sym, "abdinx")
u, v, w = (Sym(name, (d,)) for name in "uvw")
A, SIGMA, M = Sym("A", (d, d), True), Sym("Sigma", (d, d), True), Sym("M", (d, d))
SCOPE = Scope.of(u, v, w, A, SIGMA, M)


def tidy(term):
    """Forget only how sums and products are nested, and how numbers and e^x are written."""

    def rule(node):
        match node:
            case Op("pow", (base, exponent)) if base is E:
                return op("exp", exponent)
            case Op("add" | "mul" | "div" as head, arguments):
                return {"add": add, "mul": mul, "div": div}[head](*arguments)
        return node

    return rewrite(term, rule)


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("a - b", op("add", a, op("mul", -1, b))),
        ("x/x", op("div", x, x)),
        ("0*x + 0", op("add", op("mul", 0, x), 0)),
        ("b*2*a", op("mul", b, 2, a)),
        ("(a + b) + x", op("add", op("add", a, b), x)),
        ("x^1", op("pow", x, 1)),
        ("0.1", Num(Fraction(1, 10))),
        ("-2", Num(-2)),
        ("sigma_1^2", op("pow", Sym("sigma_1"), 2)),
        ("logvar + mu1 + log_var", op("add", Sym("logvar"), Sym("mu1"), Sym("log_var"))),
        ("lambda*N*S*gamma", op("mul", *map(Sym, ("lambda", "N", "S", "gamma")))),
        ("θ̂", Sym("theta", mark="hat")),
        ("dθ", op("mul", d, Sym("theta"))),
        (r"\mathrm{d}\theta", Sym("theta", mark="d")),
        ("sum(u[i], i, 1, d)", op("sum", op("index", u, i), i, 1, d)),
        ("dot(u, A*v)", op("dot", u, op("matmul", A, v))),
        ("a*A*M*u*b", op("mul", a, op("matmul", A, M, u), b)),
        ("u ⊙ v", op("mul", u, v)),
        ("A^(⊙2)", op("pow", A, 2)),
        ("A^-1", op("inverse", A)),
        ("u^T M", op("matmul", op("transpose", M), u)),
        ("[[a, b], [b, x]]", op("list", op("list", a, b), op("list", b, x))),
        ("[u, A][2]", A),
    ],
)
def test_a_term_is_kept_as_written(text, term):
    assert read(text, SCOPE) is term


@pytest.mark.parametrize(("text", "meaning"), CASES["same"])
def test_a_spelling_has_its_meaning(text, meaning):
    assert tidy(read(text, SCOPE)) is tidy(read(meaning, SCOPE))


@pytest.mark.parametrize(("text", "one", "other"), CASES["ambiguous"])
def test_what_is_ambiguous_gets_both_readings(text, one, other):
    with pytest.raises(Ambiguous) as caught:
        read(text, SCOPE)
    readings = caught.value.reason.partition("may mean")[2]
    assert one in readings and other in readings


@pytest.mark.parametrize(("text", "message", "marked"), CASES["refused"])
def test_an_error_points_at_its_cause(text, message, marked):
    with pytest.raises(ReadError) as caught:
        read(text, SCOPE)
    assert message in caught.value.reason
    assert text[caught.value.start : caught.value.end] == marked


def test_the_caret_stands_under_the_cause_after_wide_letters():
    with pytest.raises(ReadError) as caught:
        read("ａ + lgo(x)")
    assert str(caught.value).splitlines()[1:] == ["  ａ + lgo(x)", "       ^^^"]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_is_read_by_its_name_and_aliases(name):
    entry = FUNCTIONS[name]
    last = u if name in ("softmax", "logsumexp") else x
    arguments = [n, last][-entry.arity :]
    for spelling in (name, *entry.aliases):
        assert read(f"{spelling}({', '.join(map(str, arguments))})", SCOPE) is op(name, *arguments)


def test_a_scope_binds_terms_and_unknown_functions():
    f = Sym("f")
    scope = Scope({"c": a + b, "mu_1": u, "ab": x}, {"f": f})
    assert read("c*ab", scope) is op("mul", a + b, x)
    assert read("mu1[2] + mu_{1i}", scope) is op("add", op("index", u, 2), op("index", u, i))
    assert read("f''(x)", scope) is op("apply", f, 2, x)


def test_a_sum_makes_a_vector_of_what_it_indexes_throughout_the_text():
    sequence = Sym("x", (n,))
    total = op("sum", op("index", sequence, i), i, 1, n)
    assert read(r"x_1 + \sum_{i=1}^n x_i") is op("add", op("index", sequence, 1), total)


def test_a_size_may_be_written_in_either_order():
    assert read("ones(n - 1) + ones(-1 + n)").head == "add"


def test_a_hessian_by_a_matrix_stands_between_two_steps():
    scope = SCOPE.binding({"T": (hessian := Sym("T", (d, d, d, d)))})
    assert read("M^⊤ T A", scope) is op("dot", M, op("matmul", hessian, A))
    with pytest.raises(ReadError, match="second step"):
        read("M^⊤ T", scope)


def test_latex_can_be_asked_for():
    assert read("ab", latex=True) is op("mul", a, b)
    assert read("ab") is Sym("ab")


def test_a_variant_letter_is_its_own_symbol_beside_the_plain_one():
    scope = Scope({"theta": x})
    assert read(r"\vartheta", scope) is x
    assert read(r"\vartheta - \theta", scope) is Sym("vartheta") - x


def test_plain_arithmetic_agrees_with_python():
    chance = random.Random(1)

    def text(depth):
        if depth == 0:
            return chance.choice("ab")
        form = chance.choice(["{} + {}", "{} - {}", "{}*{}", "{} / {}", "-{}", "({})", "({})**-2"])
        return form.format(text(depth - 1), text(chance.randrange(depth)))

    def value(term):
        if not isinstance(term, Op):
            return term.value if isinstance(term, Num) else point[term.name]
        first, *rest = map(value, term.args)
        for other in rest:
            first = getattr(first, f"__{term.head.replace('div', 'truediv')}__")(other)
        return first

    point, compared = {"a": Fraction(7, 3), "b": Fraction(-5, 11)}, 0
    for formula in (text(5).replace("--", "") for _ in range(400)):
        try:
            expected = eval(formula, {}, point)
        except ZeroDivisionError:
            continue
        assert value(read(formula)) == expected, formula
        compared += 1
    assert compared > 250


def test_a_star_before_a_closing_bar_is_a_mark():
    starred = b.but(mark="star")
    assert read("|a/b*|²", Scope.of(starred)) is op("pow", op("abs", op("div", a, starred)), 2)
    assert read("b*|x|", Scope.of(starred)) is op("mul", b, op("abs", x))
