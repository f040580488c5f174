import math
import re
import tomllib
from fractions import Fraction
from pathlib import Path

import pytest

from families.roles import ETA, THETA
from families.spelling import STYLE
from symbolic.functions import FUNCTIONS
from symbolic.notation import Notation
from symbolic.printing import Style, colour_name, plain, render
from symbolic.printing.letters import escape_tex
from symbolic.reading import Scope, read
from symbolic.terms import HALF, Num, Sym, exp, log, op, sqrt

BLUE = (("theta", "#3b7de0"),)
LATEX, KATEX = (STYLE.but(format=name) for name in ("latex", "katex"))
a, b, c, d, f, i, x = map(Sym, "abcdfix")
u, v, matrix = Sym("u", (d,)), Sym("v", (d,)), Sym("A", (d, d))
total = op("sum", op("index", u, i), i, 1, d)


def tokens(tex):
    return re.findall(r"\\[A-Za-z]+|[^\s{}]", re.sub(r"\\(left|right|big[lr]|!|,)", " ", tex))


def test_the_textbook_cases_come_out_token_for_token(textbook):
    cases = tomllib.loads((Path(__file__).parents[2] / "cases/textbook.toml").read_text("utf-8"))
    expected = {f"{name}.{key}": tex for name, case in cases.items() for key, tex in case.items()}
    assert {key: tokens(render(term, LATEX)) for key, term in textbook.items()} == {
        key: tokens(tex) for key, tex in expected.items()
    }


# fmt: off
SPELT = [
    (HALF * x, "½ x", r"\frac{1}{2}x"),
    (x / 2, "x/2", r"\frac{x}{2}"),
    (a - (b - c), "a − (b − c)", "a - (b - c)"),
    (a / (b * c), "a/(b c)", r"\frac{a}{bc}"),
    ((a / b) * c, "(a/b) c", r"\frac{a}{b}c"),
    (op("mul", 2, HALF), "2 · 1/2", r"2 \cdot \frac{1}{2}"),
    (op("mul", x, -2), "x(−2)", "x(-2)"),
    ((-a) ** 2 - b**2, "(−a)² − b²", "(-a)^2 - b^2"),
    ((a**b) ** c, "(a^b)^c", "(a^b)^c"),
    (x**HALF, "x^(1/2)", "x^{1/2}"),
    (log(a) * b, "log(a) b", r"\log(a)\, b"),
    (log(a) * log(b), "log a log b", r"\log a\log b"),
    (log(a) ** 2, "(log a)²", r"(\log a)^2"),
    (log(a) / 2, "log(a)/2", r"\frac{\log a}{2}"),
    (log((1 + a) ** 2), "log((1 + a)²)", r"\log((1 + a)^2)"),
    (op("loggamma", a / 2), "log Γ(a/2)", r"\log\Gamma\!\left(\frac{a}{2}\right)"),
    (sqrt(a) * b, "√(a) b", r"\sqrt{a}\, b"),
    (exp(-(a / 2)), "e^(−a/2)", "e^{-a/2}"),
    (exp(exp(a)), "exp(e^a)", r"\exp(e^a)"),
    (exp(a * log(b + c) - x), "exp(a log(b + c) − x)", r"\exp\bigl(a\log(b + c) - x\bigr)"),
    (a / sqrt(b), "a/√b", r"\frac{a}{\sqrt{b}}"),
    (op("mul", 0, op("ones", d)), "0", r"\mathbf{0}"),
    (op("posdef", -matrix), "A ≺ 0", r"A \prec 0"),
    (total * a, "(∑ᵢ₌₁^d uᵢ) a", r"\left(\sum_{i=1}^d u_i\right)a"),
    (d * THETA, "d θ", r"d\, \theta"),
    (THETA.but(mark="d") ** 2, "(dθ)²", r"(d\theta)^2"),
    (Sym("psi") * (a + b), "ψ · (a + b)", r"\psi \cdot (a + b)"),
    (Sym("sigma", member=1) ** 2, "σ₁²", r"\sigma_1^2"),
    (THETA.but(member=2, component=1), "θ₂[1]", r"\theta_{2,1}"),
    (ETA.but(component=1) + ETA.but(member=1), "η[1] + η₁", r"\eta[1] + \eta_1"),
    (u * v, "u ⊙ v", r"\boldsymbol{u} \odot \boldsymbol{v}"),
    (op("dot", u, op("matmul", matrix, v)), "uᵀ A v", r"\boldsymbol{u}^{\top}A\boldsymbol{v}"),
    (u * (a + log(2 * b)), "u(a + log(2b))", r"\boldsymbol{u}\bigl(a + \log(2b)\bigr)"),
    (THETA.but(component=2, shape=(d, d)), "θ₂", r"\boldsymbol{\theta}_2"),
    (op("index", THETA.but(component=1, shape=(d,)), i), "θ₁[i]", r"\theta_{1,i}"),
    (op("dot", u - v, u - v), "‖u − v‖²", r"\|\boldsymbol{u} - \boldsymbol{v}\|^2"),
    (op("space", op("reals"), d + 1, d), "ℝ^((d + 1)×d)", r"\mathbb{R}^{(d + 1)\times d}"),
    (op("space", op("naturals"), d), "ℕ₀^d", r"\mathbb{N}_0^d"),
    (sqrt(2) * sqrt(op("dot", u, u)), "√2 ‖u‖", r"\sqrt{2}\, \|\boldsymbol{u}\|"),
    (log(a) * (log(b) + c), "log(a) · (log b + c)", r"\log(a) \cdot (\log b + c)"),
    (log(a) * op("cosh", b), "log(a) cosh b", r"\log(a)\cosh b"),
    (sqrt(3) * (a + b), "√(3)(a + b)", r"\sqrt{3}(a + b)"),
    (1 / op("cosh", x) ** 2, "1/cosh²(x)", r"\frac{1}{\cosh^2x}"),
    (op("dot", matrix, matrix), "tr(Aᵀ A)", r"\operatorname{tr}(A^{\top}A)"),
    (op("abs", matrix), "abs(A)", r"\operatorname{abs}(A)"),
    (op("abs", u), "abs(u)", r"\operatorname{abs}(\boldsymbol{u})"),
    (op("apply", f, 4, x), "f⁽⁴⁾(x)", "f^{(4)}(x)"),
    (op("polygamma", d, x), "ψ^(d)(x)", r"\psi^{(d)}(x)"),
    (op("product", a / b, i, 1, d), "∏ᵢ₌₁^d (a/b)", r"\prod_{i=1}^d \frac{a}{b}"),
    (op("index", op("ones", d), 2), "ones(d)[2]", r"(\mathbf{1}_d)_2"),
    (op("multidigamma", d, a), "ψ_d(a)", r"\psi_d(a)"),
    (op("and", op("lt", x, 1), op("gt", x, 0)), "0 < x < 1", "0 < x < 1"),
    (op("and", op("gt", a, 0), op("lt", b, 0)), "a > 0, b < 0", r"a > 0,\ b < 0"),
    (op("posdef", matrix), "A ≻ 0", r"A \succ 0"),
    (op("anything", a, b), "anything(a, b)", r"\operatorname{anything}(a, b)"),
]
# fmt: on


@pytest.mark.parametrize(("term", "text", "tex"), SPELT)
def test_brackets_and_spelling(term, text, tex):
    assert (plain(term), render(term, LATEX)) == (text, tex)


def test_only_the_letter_takes_the_colour():
    step = THETA.but(member=1, mark="d")
    assert render(step, Style("katex", colours=BLUE)) == r"d\textcolor{#3b7de0}{\theta}_1"
    assert render(step, Style("latex", colours=BLUE)) == r"d\mathcolor[HTML]{3B7DE0}{\theta}_1"
    assert render(step, Style(colours=BLUE)) == "d\x1b[38;2;59;125;224mθ\x1b[39m₁"
    assert render(Sym("theta"), Style("katex", colours=BLUE)) == r"\theta"


def test_a_document_defines_the_named_colours(typeset):
    tex = render(THETA, Style("latex", colours=BLUE, named_colours=True))
    assert "3B7DE0" not in tex.upper()
    typeset([tex], preamble=rf"\definecolor{{{colour_name('theta')}}}{{HTML}}{{3B7DE0}}")


def test_members_take_their_labels():
    style = Style("latex", Notation(members=("T", "student")))
    pair = THETA.but(member=1) - THETA.but(member=2)
    assert render(pair, style) == r"\theta_T - \theta_{\mathrm{student}}"


def test_nested_forms_are_laid_out_once():
    term = x
    for _ in range(40):
        term = sqrt(-term / a)
    assert plain(term).count("√") == 40


def test_numbers_are_exact():
    decimals = Style(decimals=True)
    assert render(Num(Fraction(-1, 200)) * x + Num(Fraction(1, 3)), decimals) == "−0.005x + 1/3"
    assert plain(Num(10**5000)) == "1" + "0" * 5000


@pytest.mark.parametrize("format", ["text", "latex"])
def test_what_is_printed_reads_back_to_the_same_value(random_terms, value_of, format):
    style = Style(format)
    defined = [term for term in random_terms if value_of(term) is not None]
    assert len(defined) > 300
    for term in defined:
        printed = render(term, style)
        again = read(printed, Scope.of(*term.free), latex=format == "latex")
        assert abs(value_of(again) - value_of(term)) <= 1e-9 * (1 + abs(value_of(term))), printed


@pytest.mark.parametrize("format", ["text", "latex"])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_reads_back_as_itself(name, format):
    argument = u if name in ("logsumexp", "softmax") else x
    term, style = op(name, *[d, argument][-FUNCTIONS[name].arity :]), Style(format)
    again = read(render(term, style), Scope.of(u, x, matrix), latex=format == "latex")
    assert plain(again) == plain(term)


@pytest.mark.parametrize("format", ["text", "latex"])
@pytest.mark.parametrize(
    ("letter", "call"),
    [
        ("psi", op("digamma", a + b)),
        ("W", op("lambertw", a + b)),
        ("B", op("Beta", a, b)),
        ("delta", op("delta", 1, 2)),
    ],
)
def test_a_function_gives_up_its_letter_to_a_symbol(letter, call, format):
    scope = Scope.of(a, b, symbol := Sym(letter))
    elsewhere = Style(format, Notation(in_use=frozenset({letter})))
    for term, style in ((symbol + call, Style(format)), (call, elsewhere)):
        assert read(render(term, style), scope, latex=format == "latex") is term


@pytest.mark.parametrize("word", ["ln", "tr", "mu", "pi", "sin", "abs", "inv"])
def test_letters_side_by_side_spell_no_word(word):
    term = op("mul", *map(Sym, word), x + 1)
    assert read(render(term, LATEX), Scope.of(*term.free), latex=True) is term


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_tex_compiles_it(typeset, textbook, every_head, random_terms, engine):
    wide = op("list", *[op("list", *range(12))] * 2)
    terms = [*textbook.values(), *every_head, *random_terms, wide]
    formulas = [render(term, LATEX.but(colours=BLUE)) for term in terms]
    typeset(formulas, engine, prose=escape_tex(r"50% a_b & \input{x} <b> ~^#$ θ₁² − ∇ ≤ ‖"))


def test_katex_parses_it(parse_katex, textbook, every_head, random_terms):
    terms = [*textbook.values(), *every_head, *random_terms]
    parse_katex(render(term, KATEX.but(colours=BLUE)) for term in terms)


def test_ziamath_draws_it_and_leaves_no_markup(textbook, every_head):
    import ziamath

    for term in [*textbook.values(), *every_head[:-1]]:
        picture = ziamath.Latex(render(term, KATEX.but(colours=BLUE)))
        assert math.prod(picture.getsize()) > 0
        assert not re.search(r"\\|ex\]", "".join(picture.element.itertext()))
