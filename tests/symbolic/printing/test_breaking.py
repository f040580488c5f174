import re

import pytest

import expfam
from families import quantities
from families.lookup import find_model
from families.results import results
from families.spelling import STYLE
from symbolic.printing import aligned, lines, render
from symbolic.reading import Scope, read
from symbolic.terms import Sym, add, op

LATEX, KATEX = (STYLE.but(format=name) for name in ("latex", "katex"))
KL = quantities.kl(quantities.member(1), quantities.member(2))
a, b, y = map(Sym, "aby")


def test_the_estimate_of_widths_agrees_with_tex(tex_widths, textbook, random_terms):
    laid = [lines([term], LATEX)[0] for term in [*textbook.values(), *random_terms]]
    true_widths = tex_widths([line.right for line in laid])
    errors = sorted(
        abs(line.width / true - 1) for line, true in zip(laid, true_widths, strict=True) if true > 6
    )
    assert len(errors) > 100
    assert errors[len(errors) * 9 // 10] < 0.03
    assert errors[-1] < 0.12


def test_broken_formulas_fit_in_real_tex(tex_widths, parse_katex, long_formulas):
    cases = [(width, [KL, term, a]) for width in (18, 22, 28) for term in long_formulas]
    true_widths = tex_widths([aligned(lines(sides, LATEX, w), LATEX) for w, sides in cases])
    assert [true for (w, _), true in zip(cases, true_widths, strict=True) if true > w] == []
    parse_katex(aligned(lines(sides, KATEX, width), KATEX) for width, sides in cases)


def test_text_fits_its_columns(long_formulas):
    for term in long_formulas:
        assert max(map(len, aligned(lines([KL, term], STYLE, 50), STYLE).splitlines())) <= 50


@pytest.mark.parametrize(("style", "width"), [(LATEX, 9), (LATEX, 14), (STYLE, 24)])
def test_breaking_keeps_the_value(random_terms, long_formulas, value_of, style, width):
    broken = 0
    for term in [*random_terms, *long_formulas[2:7]]:
        laid = lines([term], style, width)
        if len(laid) > 1 and (value := value_of(term)) is not None:
            joined = " ".join(line.right.strip() for line in laid)
            again = read(joined, Scope.of(*term.free), latex=style is LATEX)
            assert abs(value_of(again) - value) <= 1e-9 * (1 + abs(value)), joined
            broken += 1
    assert broken > 25


def test_what_fits_is_left_alone():
    assert aligned(lines([y, a + b], LATEX, 20), LATEX) == "y = a + b"
    chain = lines([y, a + b, b], STYLE, 20, ["eq", "approx"])
    assert aligned(chain, STYLE) == "y = a + b\n  ≈ b"
    assert [line.link for line in chain] == [1, 2]


def test_terms_that_fit_stay_whole(long_formulas):
    laid = lines([y, long_formulas[0]], LATEX, 18)
    assert len(laid) > 2
    assert all(re.match(r"\\quad [-+] ", line.right) for line in laid[1:])
    assert not any(r"\big" in line.right for line in laid)


def test_a_wide_matrix_has_its_entries_named_once(textbook):
    first, second = textbook["normal.kl"], textbook["poisson.kl"]
    matrix = op("list", op("list", first, second), op("list", second, a))
    *definitions, last = lines([y, matrix], LATEX, 24)
    assert [(line.left, line.right) for line in definitions] == [
        ("c_{11}", ":= " + render(first, LATEX)),
        ("c_{12}", ":= " + render(second, LATEX)),
    ]
    assert last.right == r"= \begin{pmatrix} c_{11} & c_{12} \\ c_{12} & a \end{pmatrix}"


def test_what_a_long_formula_repeats_is_named():
    part = a**2 + 4 * b * Sym("u") + 1
    laid = lines([y, add(*(part**k for k in range(2, 8))) / part], STYLE, 60)
    assert aligned(laid, STYLE) == "v := a² + 4b u + 1\ny = (v² + v³ + v⁴ + v⁵ + v⁶ + v⁷)/v"


def test_a_part_with_a_bound_variable_gets_no_name():
    part = a**2 + 4 * b * y + 1
    term = op("integral", add(*(part**k for k in range(2, 12))), y, 0, 1) + y
    assert ":=" not in aligned(lines([term], STYLE, 40), STYLE)


def test_a_long_left_side_leaves_the_right_side_its_own_lines():
    left, right = (add(*(k * a**k * b for k in range(2, top))) for top in (8, 10))
    first, *rest = lines([left, right], STYLE, 80)
    assert (first.left, first.link) == ("", 0)
    assert len(rest) == 1


def test_what_cannot_break_reports_its_width():
    (line,) = lines([a * 0 + 10**80], LATEX, 20)
    assert line.width == pytest.approx(81 * 0.5)


@pytest.mark.parametrize(
    ("style", "file", "page"),
    [
        (KATEX, "notes.md", "<!-- expfam: family = {} -->\n\n$$\n{}\n$$\n"),
        (LATEX, "notes.tex", "% expfam: family = {}\n\\[\n{}\n\\]\n"),
    ],
)
@pytest.mark.parametrize("family", ["normal_gamma", "normal_wishart"])
def test_a_formula_with_named_parts_reads_back(tmp_path, family, style, file, page):
    fisher = results(find_model(family))["fisher"]
    formula = aligned(lines([fisher.left, fisher.value], style, 34), style)
    assert re.match(r"\\begin{aligned} [a-zA-Z] &:=", formula)
    (tmp_path / file).write_text(page.format(family, formula), "utf-8")
    assert expfam.check(tmp_path / file).verdict == "proved"
