import re

import pytest

import expfam

THETA, ETA = r"\textcolor{#3b7de0}{\theta}", r"\textcolor{#e0504a}{\eta}"
READING = [
    r"\begin{aligned} "
    r"\textcolor{#c2398a}{\mathrm{KL}}(\textcolor{#7f8f10}{p}_{\textcolor{#3b7de0}{\theta}_1}\,\|\,\textcolor{#7f8f10}{p}_{\textcolor{#3b7de0}{\theta}_2})"
    r" &= \textcolor{#c2398a}{B}_{\textcolor{#7d8a3a}{F}}(\textcolor{#3b7de0}{\theta}_2 : "
    r"\textcolor{#3b7de0}{\theta}_1) \\ &= \textcolor{#7d8a3a}{F}(\textcolor{#3b7de0}{\theta}_2)"
    r" - \textcolor{#7d8a3a}{F}(\textcolor{#3b7de0}{\theta}_1) \\ &\quad - "
    r"\textcolor{#e0504a}{\eta}_1 \cdot (\textcolor{#3b7de0}{\theta}_2 - "
    r"\textcolor{#3b7de0}{\theta}_1) \\ &= "
    r"\textcolor{#c2398a}{B}_{\textcolor{#c0622f}{F^*}}(\textcolor{#e0504a}{\eta}_1 : "
    r"\textcolor{#e0504a}{\eta}_2) \end{aligned}",
    r"\begin{aligned} "
    r"\textcolor{#c2398a}{\mathrm{KL}}(\textcolor{#7f8f10}{p}_{\textcolor{#3b7de0}{\theta}}\,\|\,\textcolor{#7f8f10}{p}_{\textcolor{#3b7de0}{\theta}"
    r" + d\textcolor{#3b7de0}{\theta}}) &\approx \frac{1}{2}\, "
    r"d\textcolor{#3b7de0}{\theta}^{\top}\, "
    r"\textcolor{#0e8f8f}{I}(\textcolor{#3b7de0}{\theta})\, d\textcolor{#3b7de0}{\theta} \\ "
    r"\textcolor{#0e8f8f}{I}(\textcolor{#3b7de0}{\theta}) &= \nabla^2 "
    r"\textcolor{#7d8a3a}{F}(\textcolor{#3b7de0}{\theta}) \end{aligned}",
]
ARTICLE = r"""\documentclass{article}
\usepackage{amsmath,array,bm,hyperref,tikz}
\usetikzlibrary{calc}
\newcommand{\bt}{\bm{\theta}}
\newcommand{\KL}[2]{\mathrm{KL}(#1 \| #2)}
\DeclareMathOperator{\Div}{KL}
\begin{document}
For p and F, % $\theta$
\verb|$\theta$| and $e^\theta + \hat\eta_1 + \frac1\theta + \bt^\top\eta$ \label{F}
\begin{itemize} \item[$\theta$] $\sqrt[p]{2}$ \end{itemize}
\section{On $\theta$}
\tikz{\coordinate (p) at (0,0); \draw (p) -- ($(p)+(1,1)$);}
\begin{tabular}{>{$}p{1cm}<{$}} a \end{tabular}
$\sqrt[3]\theta \xrightarrow[p]{} \raisebox{1pt}{F} \bm{\hat\theta} \bm{\eta_1} \bm{x + p}$
\begin{align}
  \KL{p_\theta}{q} &= \Div(p, q) + {F^*}'(\eta) \label{eq:p} \\[2pt]
  I(\theta) &= \begin{array}{p{1cm}} a \end{array} \quad \text{for p}
\end{align}
\end{document}
"""


def katex(formula, **options):
    return expfam.colour(formula, format="katex", **options)


def roles(formula, **options):
    return re.findall(r"\\textcolor\{#\w+\}\{((?:[^{}]|\{[^{}]*\})*)\}", katex(formula, **options))


@pytest.mark.parametrize("display", READING)
def test_the_first_reading_is_coloured_as_it_was(display):
    plain = re.sub(r"\\textcolor\{#\w+\}\{((?:[^{}]|\{[^{}]*\})*)\}", r"\1", display)
    assert "textcolor" not in plain
    assert katex(plain) == katex(display) == display


@pytest.mark.parametrize(
    ("formula", "letters"),
    [
        (r"\exp(\beta) + \text{F of p} + \mathrm{prior} + \sup x + exp(x)", []),
        (r"B(a, b) + I_d + I_0(\kappa) + \|A\|_F + I(X; Y) + \mathcal F", []),
        (r"\boldsymbol{\theta}_1 + F^{\ast}(\eta)", [r"\boldsymbol{\theta}", r"F^{\ast}", r"\eta"]),
        (r"\mathbf{F}^* + x + \eta", [r"\mathbf{F}^*", r"\eta"]),
        (r"D_{KL}(p) + \mathcal{I}(θ)", ["D", "KL", "p", r"\mathcal{I}", "θ"]),
        (r"\unknown{p}{\theta} {\color{red} \eta} F", [r"\theta", "F"]),
    ],
)
def test_only_letters_with_a_role_take_colour(formula, letters):
    assert roles(formula) == letters


def test_colour_follows_the_role():
    shown = katex(r"A(\eta) \mu \theta", notation="F=A, theta=eta, eta=mu")
    assert (
        shown
        == r"\textcolor{#7d8a3a}{A}(\textcolor{#3b7de0}{\eta}) \textcolor{#e0504a}{\mu} \theta"
    )


def test_an_article_compiles_and_is_coloured_once(tmp_path, compile_tex):
    (path := tmp_path / "a.tex").write_text(ARTICLE)
    once = expfam.colour(path, legend=True, wording={"theta": "the logits"})
    assert "For p and F, % $\\theta$\n\\verb|$\\theta$|" in once
    assert r"\mathcolor[HTML]{3B7DE0}{\bt}^\top" in once
    assert r"\mathcolor[HTML]{C2398A}{\Div}" in once
    assert "the logits" in once
    compile_tex(once)
    path.write_text(once)
    assert expfam.colour(path, legend=True, wording={"theta": "the logits"}) == once
    assert expfam.colour(path) == once


def test_markdown_keeps_its_code_and_prices(tmp_path, parse_katex):
    text = "p costs $5, `$\\theta$` and $\\eta$.\n\n```\n$F$\n```\n> $$\n> e^\\theta\n> $$\n"
    (path := tmp_path / "a.md").write_text(text)
    expected = text.replace(r"$\eta$", f"${ETA}$").replace(r"e^\theta", f"e^{{{THETA}}}")
    assert expfam.colour(path) == expected
    expfam.colour(path, legend=True, lang="ko", output=(out := tmp_path / "b.md"))
    expfam.colour(out, legend=True, lang="ko", output=(again := tmp_path / "c.md"))
    assert again.read_text() == out.read_text()
    parse_katex([out.read_text().split("$$")[-2]])
    with pytest.raises(expfam.InputError, match="--force"):
        expfam.colour(path, output=path)


def test_windows_line_ends_are_kept(tmp_path):
    (path := tmp_path / "a.md").write_bytes(b"$\\eta$\r\nb\r\n")
    assert expfam.colour(path) == f"${ETA}$\r\nb\r\n"


def test_a_formula_gets_its_legend_once():
    once = katex(r"B_F(\theta_2 : \theta_1)", legend=True)
    assert "Bregman" in once
    assert "Fisher" not in once
    assert katex(once, legend=True) == once


def test_the_authors_own_table_is_not_taken_for_a_legend(tmp_path):
    text = "$\\eta$\n\n\\begin{array}{ll} a & \\text{b} \\end{array}\n"
    (path := tmp_path / "a.tex").write_text(text)
    assert r"a & \text{b}" in expfam.colour(path, legend=True)
