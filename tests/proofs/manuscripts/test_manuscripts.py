import json
import re
import subprocess
import sys
from pathlib import Path
from unicodedata import normalize

import pytest

import expfam

SAMPLES = Path(__file__).parent / "samples"
CASES = Path(__file__).parents[2] / "cases"


def lines(entries, verdict=None):
    return [e.line for e in entries if verdict in (None, getattr(e, "verdict", None))]


def checked(tmp_path, text, name="notes.tex", **options):
    (path := tmp_path / name).write_bytes(text.encode())
    return expfam.check(path, **options)


def marked(names, mark):
    pattern = re.compile(rf"(?:% ?|<!-- ){re.escape(mark)}(?: -->)?$")
    numbered = (
        (n, *pair) for n in names for pair in enumerate((SAMPLES / n).read_text().split("\n"), 1)
    )
    return {(name, number) for name, number, line in numbered if pattern.search(line)}


@pytest.mark.parametrize(
    ("names", "proved"),
    [
        (("vae.tex", "gaussians.tex"), 15),
        (("slides.tex",), 11),
        (("distillation.md",), 8),
        (("inference.md",), 9),
    ],
)
def test_planted_mistakes_are_found_and_nothing_else(names, proved):
    report = expfam.check(SAMPLES / names[0])

    def places(entries):
        return {(Path(entry.file).name, entry.line) for entry in entries}

    assert places(c for c in report.claims if c.verdict != "proved") == marked(names, "!")
    assert places(report.not_checked) == marked(names, "?")
    assert lines(report.claims, "undecided") == []
    assert len(lines(report.claims, "proved")) == proved


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_the_stated_cases(tmp_path, saved):
    notes = checked(tmp_path, saved((CASES / "notes.md").read_text()), "notes.MD")
    assert (lines(notes.claims, "proved"), lines(notes.claims, "refuted")) == (
        [10, 11, 13, 25],
        [20, 30],
    )
    assert notes.not_checked == []
    assert notes.claims[3].hints[0].kind == "swapped_arguments"
    appendix = checked(tmp_path, saved((CASES / "appendix.tex").read_text()))
    assert lines(appendix.claims, "proved") == [9, 10, 16, 17]
    assert (lines(appendix.claims, "refuted"), lines(appendix.not_checked)) == ([19], [22])
    assert "% expfam: assume c in reals" in appendix.not_checked[0].reason


def test_the_comment_that_is_offered_mends_the_formula(tmp_path):
    text = r"\[ (a + \beta_0)^2 = a^2 + 2a\beta_0 + \beta_0^2 \]"
    comment = checked(tmp_path, text).not_checked[0].comment
    assert checked(tmp_path, f"{comment}\n{text}").verdict == "proved"


def test_a_value_in_passing_does_not_narrow_a_general_claim(tmp_path):
    text = r"""The standard one has $\mu = 0$, so $\mu + 1 = 1$.
        $$ KL(\mathcal N(\mu, 1) \| \mathcal N(0, 1)) = \mu^2 $$"""
    assert [claim.verdict for claim in checked(tmp_path, text).claims] == ["proved", "refuted"]


@pytest.mark.parametrize(
    "text",
    [
        r"\mu = 0", r"(\mu, \sigma) = (0, 1)", r"\sigma_2 = 2\sigma_1", r"\mu + \sigma = 1",
        "x > 0", r"0 \log 0 = 0", "p = q", r"i = 1, \dots, n", r"\theta = \theta_0", "K = 3",
    ],
)  # fmt: skip
def test_conditions_and_settings_are_no_claims(tmp_path, text):
    report = checked(tmp_path, f"Take ${text}$.", family="normal")
    assert report.claims == report.not_checked == []


def test_a_comma_within_a_number_does_not_end_the_formula(tmp_path):
    report = checked(tmp_path, "$10^3 = 1,000$")
    assert (report.claims, len(report.not_checked)) == ([], 1)


def test_a_new_family_clears_the_context(tmp_path):
    text = "% expfam: assume y > 0\n$|y| = y$\n% expfam: family = normal\n$|y| = y$"
    report = checked(tmp_path, text)
    assert (lines(report.claims, "proved"), lines(report.not_checked)) == ([2], [4])


def test_a_notebook_gives_the_line_of_the_file_and_of_the_cell(tmp_path):
    cells = [
        {
            "cell_type": "markdown",
            "source": "<!-- expfam: family = poisson -->\n$\\eta = e^\\theta$",
        },
        {"cell_type": "code", "source": ["# $1 = 2$"], "outputs": []},
        {"cell_type": "markdown", "source": ["$$\n", "F(\\theta)\n", "= 2\\eta\n", "$$"]},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    right, wrong = checked(tmp_path, text, "notes.ipynb").claims
    assert (right.verdict, right.cell, right.cell_line) == ("proved", 1, 2)
    assert (wrong.verdict, wrong.cell, wrong.cell_line) == ("refuted", 3, 3)
    assert '"= 2' in text.split("\n")[wrong.line - 1]


DOUBLING = "".join(rf"\def\{'m' * n}{{\{'m' * (n + 1)}\{'m' * (n + 1)}}}" for n in range(1, 40))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tex", "\\newcommand{\\a}{\\a}\n$\\a = 1$", r"a.tex:2: the macro \\a never ends"),
        ("a.tex", r"\def\a#1{\a{#1#1}} $\a x = 1$", "never ends"),
        ("a.tex", DOUBLING + r"$\m = 1$", "never ends"),
        ("a.md", r"$\def\a{\b}\def\b{1+\a}$ $\a = 1$", "never ends"),
        ("a.tex", r"\def\d#1{#1#1}" + r"\d{" * 40 + "}" * 40, "never ends"),
        pytest.param("a.tex", "$" + "x" * 300_010, "a.tex:1: .* isn't closed", id="endless"),
        pytest.param("a.ipynb", "[" * 100_000, "not a Jupyter notebook", id="nested"),
        ("a.tex", r"\input{a}", "inputs itself"),
        ("a.tex", "\n% expfam: famly = normal", "a.tex:2: .*family"),
        ("a.md", "<!-- expfam: family = nromal -->", "a.md:1: .*normal"),
        ("a.ipynb", '{"cells": [}', "not valid JSON"),
        ("a.ipynb", "[]", "not a Jupyter notebook"),
        ("a.pdf", "", "no LaTeX"),
    ],
)
def test_bad_files_are_refused(tmp_path, name, text, message):
    with pytest.raises(expfam.InputError, match=message):
        checked(tmp_path, text, name)


def test_what_cannot_be_looked_into_is_listed(tmp_path):
    report = checked(tmp_path, "\\input{lost}\n$1 = 1\n\n$1 + 1 = 2$")
    assert (lines(report.not_checked), lines(report.claims, "proved")) == ([1, 2], [4])


@pytest.mark.parametrize("family", ["generic", "bernoulli", "gamma", "dirichlet"])
def test_the_coloured_chain_of_the_general_theorem_holds_for_any_family(tmp_path, family):
    theta, eta = r"\textcolor{#3b7de0}{\theta}", r"\textcolor{#e0504a}{\eta}"
    p, big_f, b = r"\textcolor{#7f8f10}{p}", r"\textcolor{#7d8a3a}{F}", r"\textcolor{#c2398a}{B}"
    kl = r"\textcolor{#c2398a}{\mathrm{KL}}"
    text = rf"""$$\begin{{aligned}} {kl}({p}_{{{theta}_1}}\,\|\,{p}_{{{theta}_2}})
        &= {b}_{{{big_f}}}({theta}_2 : {theta}_1) \\ &= {big_f}({theta}_2) - {big_f}({theta}_1) \\
        &\quad - {eta}_1 \cdot ({theta}_2 - {theta}_1) \\
        &= {b}_{{\textcolor{{#c0622f}}{{F^*}}}}({eta}_1 : {eta}_2) \end{{aligned}}$$"""
    assert lines(checked(tmp_path, text, "a.md", family=family).claims, "proved") == [2, 2, 4]


@pytest.mark.parametrize(
    ("family", "name", "options"),
    [
        ("generic", "a.md", {"lang": "ko", "slides": True}),
        ("bernoulli", "a.tex", {"slides": True, "units": "bits"}),
        ("gamma", "a.tex", {"notation": "murphy", "lang": "ko"}),
        ("von_mises", "a.tex", {}),
    ],
)
def test_our_exports_check_clean(tmp_path, family, name, options):
    expfam.export(family, tmp_path / name, figures=False, **options)
    report = expfam.check(tmp_path / name, strict=True)
    assert report.verdict == "proved", report
    assert len(report.claims) > 50


def run(*arguments, cwd):
    command = [sys.executable, "-m", "expfam", "check", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


def test_the_command(tmp_path):
    (tmp_path / "a.md").write_text("$1 + 1 = 2$\n$2y = y + y$")
    (tmp_path / "empty.tex").write_text(r"Only $\eta$.")
    assert run("a.md", cwd=tmp_path).returncode == 0
    assert run("empty.tex", cwd=tmp_path).returncode == 3
    strict = run("a.md", "--strict", cwd=tmp_path)
    assert (strict.returncode, strict.stdout[:19]) == (3, "a.md:2: not checked")
    mixed = run("a.md", "1 = 2", "--format", "json", cwd=tmp_path)
    verdicts = [claim["verdict"] for claim in json.loads(mixed.stdout)["claims"]]
    assert (mixed.returncode, verdicts) == (1, ["refuted", "proved"])
    lost = run("a.md", "lost.tex", cwd=tmp_path)
    assert lost.returncode == 2
    assert "lost.tex can't be read" in lost.stderr


def test_a_condition_may_stand_on_the_next_row(tmp_path):
    text = r"\begin{align} \sqrt{a^2 b^2} &= a b, \\ &\quad a > 0,\ b > 0 \end{align}"
    report = checked(tmp_path, "% expfam: assume a in reals, b in reals\n" + text)
    assert [claim.verdict for claim in report.claims] == ["proved"]


def test_a_support_in_a_sentence_is_no_claim(tmp_path):
    report = checked(tmp_path, r"Counts have $\sum_{i=1}^K x_i = n$.", family="multinomial")
    assert (len(report.claims), len(report.conditions)) == (0, 1)


def kinds(report):
    """In the order of the lines."""
    found = [(claim.line, claim.verdict) for claim in report.claims]
    found += [(entry.line, "not checked") for entry in report.not_checked]
    return [kind for _, kind in sorted(found, key=lambda pair: pair[0])]


RIGHT, WRONG, OPEN = "proved", "refuted", "not checked"
SECOND = r"E[x^2] = \mu^2"
KERNEL = r"\log p(x) = -\log\sigma - \frac{(x - \mu)^2}{2\sigma^2}"
SQUARES = r"\frac{\sigma_1^2 + (\mu_1 - \mu_2)^2}{2\sigma_2^2} - \frac12"


def aligned(*rows):
    return r"\begin{align}" + "\\\\\n".join(rows) + r"\end{align}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # Names that are used again, and explained afterwards
        (r"Let $s = \sigma$. Now let $s = \sigma^2$, so $Var[x] = s$.", [RIGHT]),
        (r"Let $s = \sigma$. Then $s = \sigma^2$.", [WRONG]),
        ("% expfam: let s = \\sigma\n" r"Let $s = \sigma^2$.", [WRONG]),
        (r"$v = \sigma^2$이라 하자. $Var[x] = 2v$이다.", [WRONG]),
        (r"Let $c = \mu$. \[ Var[x] = c + b, \] where $c = \sigma^2$ and $b = 0$.", [RIGHT]),
        (aligned(r"Var[x] &= \sigma^2", r"&= v \quad \text{with } v = \sigma^2"), [RIGHT] * 2),
        (r"Let $s = \sigma$. We can write $s = \sigma^2$.", [WRONG]),
        (r"Let $s = \sigma$. It agrees with $s = \sigma^2$.", [WRONG]),
        (r"\[ v = E[x^2] \] where $w = v - \mu^2$. So $w = \sigma^2$.", [RIGHT]),
        (r"Let $g(y) = y^2$. Then $g'(\mu) = 2\mu$ and $g'(\sigma) = \sigma$.", [RIGHT, WRONG]),
        # Rows
        (aligned(r"Var[x] &= \sigma", r"&\exp(\log\sigma)", r"&= \sigma^2"), [RIGHT] * 2),
        (aligned(r"&Var[x] = E[x^2]", r"&\quad - \mu^2 = \sigma^2"), [RIGHT] * 2),
        (r"\[ E[x] = \mu \] Next, \[ Var[x] \] \[ = \sigma^2 \]", [RIGHT] * 2),
        (r"$E[x] = \mu$ $+1$", [RIGHT]),
        (aligned(r"E[x] &= \mu", "&Var[x]", r"&= \sigma^2"), [RIGHT] * 2),
        (aligned(r"Var[x] &= \sigma", r"&\phantom{=} \sigma", r"&= \sigma^2"), [RIGHT] * 2),
        (
            aligned(
                r"Var[x] &= \sigma", r"&\phantom{=} \times \sigma", r"&\hspace{1em} = \sigma^2"
            ),
            [RIGHT] * 2,
        ),
        (aligned(r"E[x] &= \eta_1 && \text{since } \eta_2 = E[x^2]", r"&= \mu"), [RIGHT] * 3),
        (aligned(r"E[x] &= \eta_1 && \eta_2 = E[x^2]", r"&= \mu"), [RIGHT] * 3),
        (aligned(rf"E[x] &= \mu, \quad {SECOND}", r"&\quad + \sigma^2"), [RIGHT] * 2),
        (aligned(r"& E[x] = \mu", r"& -2\theta_2 = 1/\sigma^2"), [RIGHT] * 2),
        (aligned(r"Var[x] &= E[x^2] -", r"&\quad - \mu^2"), [RIGHT]),
        (rf"\[ {SECOND} \] \[ + \sigma^2 \]", [RIGHT]),
        (rf"\[ \begin{{cases}} E[x] = \mu \\ {SECOND} \end{{cases}} \]", [RIGHT, WRONG]),
        (rf"$$ {SECOND} \eqno(3) $$", [WRONG]),
        (r"\if0 $1 = 2$ \fi $E[x] ＝ \mu$", [RIGHT]),
        # Conditions
        (rf"\[ {SECOND} \quad \text{{for all }} \mu \]", [WRONG]),
        (rf"\[ {SECOND} \quad \text{{for any $\mu$ and $\sigma$}} \]", [WRONG]),
        (rf"\[ {SECOND} \quad \forall \theta \in \Theta \]", [WRONG]),
        (rf"\[ {SECOND} \quad (\text{{단, }} \mu, \sigma > 0) \]", [WRONG]),
        (rf"\[ {SECOND} \quad (\sigma = 1 \text{{일 때}}) \]", [WRONG]),
        (r"\[ |\mu_1| |\mu_2| = \mu_1 \mu_2, \quad \mu_1, \mu_2 > 0 \]", [RIGHT]),
        (r"\[ |\mu| = \mu \quad \text{if $\mu > 0$} \]", [RIGHT]),
        (r"\[ |\mu| = -\mu \quad \text{unless } \mu < 0 \]", [OPEN]),
        (r"\[ |\mu| = \mu \quad \text{if } \mu > 0 \text{ or } \mu < -1 \]", [WRONG]),
        (
            aligned(
                rf"KL(p_1 \| p_2) &= \log(\sigma_1/\sigma_2) + {SQUARES}",
                rf"&= {SQUARES} && \text{{if }} \sigma_1 = \sigma_2",
            ),
            [OPEN, RIGHT],
        ),
        (r"\[ |n| = n, \quad n = 0, 1, 2, \dots \]", [RIGHT]),
        (r"\[ |n| = n, \quad n = 0, 1, 2 \dots \]", [RIGHT]),
        (r"\[ E[x^2] = \sigma^2 \qquad (\mu = 0) \]", [OPEN]),
        (aligned(r"E[x] &= \eta_1 \quad (\eta_2 = E[x^2])", r"&= \mu"), [RIGHT] * 3),
        (r"\[ |n| = n \quad (n = 0, 1, 2, \dots) \]", [RIGHT]),
        (r"\[ |\mu| = \mu \qquad \left(\mu > 0\right) \]", [RIGHT]),
        # Words
        (r"If $\theta_1 = \theta_2$, then $KL(p_1 \| p_2) = KL(p_2 \| p_1)$.", [OPEN]),
        (r"We keep the points with $e^\mu > \mu^2$.", []),
        (rf"We arrive at ${SECOND}$.", [WRONG]),
        (r"The entropy in bits is \[ H(p) = \frac12 \log_2(2\pi e \sigma^2) \]", [OPEN]),
        (r"\[ H(p) = \frac12 \log_2(2\pi \sigma^2) \text{ bits} \]", [WRONG]),
        (r"Let $\theta_1 = \theta_2$. \[ KL(p_1 \| p_2) = B_F(\theta_1 : \theta_2) \]", [WRONG]),
        (r"If $\sigma_1 = \sigma_2$, \[ KL(p_1 \| p_2) = KL(p_2 \| p_1) \]", [OPEN]),
        (r"Let $\mu = 0$. \section{Next} \[ E[x^2] = \sigma^2 \]", [WRONG]),
        (rf"\[ {SECOND} \quad \text{{(이때 정의 때문에)}} \]", [WRONG]),
        (rf"In this case ${SECOND}$.", [WRONG]),
        (rf"${SECOND}$에서 알 수 있다.", [WRONG]),
        (r"Recall that $\log \sigma \ge \sigma - 1$.", [WRONG]),
        (r"Let $\mu = 0$. That is usual. We find \[ E[x^2] = \sigma^2 \]", [OPEN]),
        (rf"Up to a constant, \[ {KERNEL} \]" + "\n" + rf"and \[ {SECOND} \]", [OPEN, WRONG]),
        (rf"상수항을 무시하면 ${KERNEL}$이다.", [OPEN]),
        (r"\[ " + KERNEL.replace("=", r"\stackrel{c}{=}") + r" \]", [OPEN]),
        (r"\[ H(p) = \frac12 \log_2(2\pi e \sigma^2) \text{ bits} \]", [OPEN]),
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_what_the_author_meant_is_judged(tmp_path, text, expected, form):
    assert kinds(checked(tmp_path, normalize(form, text), family="normal")) == expected


@pytest.mark.parametrize(
    ("family", "text", "expected"),
    [
        ("exponential", r"The MLE is $\hat\lambda = \frac{n}{\sum_{i=1}^n x_i}$.", [RIGHT]),
        ("exponential", r"\[ \hat{\lambda}_{\mathrm{ML}} = \bar x \]", [WRONG]),
        ("bernoulli", r"최대우도 추정량은 $\hat p = \frac1n \sum_i x_i$이다.", [RIGHT]),
        ("poisson", r"By maximum likelihood, $\hat\theta = e^{\bar{x}}$.", [WRONG]),
        ("exponential", r"Consider the estimator $\hat\lambda = 2/\bar x$.", []),
        ("exponential", r"For these data the MLE is $\hat\lambda = 0.4$.", []),
        ("poisson", r"The MLE varies. Another estimator is $\hat\lambda = \bar x/2$.", []),
        ("gamma", r"For a known rate, the MLE is $\hat\alpha = \beta \bar x$.", []),
        ("lognormal", r"The MLE is $\hat\mu = \bar x$.", []),
    ],
)
def test_an_estimate_is_checked_where_the_family_settles_it(tmp_path, family, text, expected):
    assert kinds(checked(tmp_path, text, family=family)) == expected


@pytest.mark.parametrize(
    "start",
    [
        "",
        "A stray $$ in the prose.\n\n",
        "<!--\n\n```math\n1 = 3\n```\n\n-->\n\n",
        "```\n$$\n```\n",
    ],
)
@pytest.mark.parametrize("block", ["```math\n{}\n```", "~~~{{math}}\n:label: a\n{}\n~~~", "$${}$$"])
def test_markdown_finds_each_display(tmp_path, start, block):
    text = start + block.format("1 + 1 = 3") + "\n\n$$1 = 1$$"
    assert kinds(checked(tmp_path, text, "a.md")) == [WRONG, RIGHT]


def test_a_package_gives_only_its_macros(tmp_path):
    (tmp_path / "a.sty").write_text(
        r"\def\two{3} \def\bm{\protect\bm@general} \catcode`\[ \begin{split}"
    )
    (tmp_path / "b.sty").write_text(r"\def\two{2}")
    assert kinds(checked(tmp_path, r"\usepackage{a,b} $\bm{\two} = 2$")) == [RIGHT]


def test_an_argument_left_open_is_reported(tmp_path):
    assert kinds(checked(tmp_path, "$1 = 1$\n\\newcommand{\\a}{ $1 = 2$")) == [RIGHT, OPEN]


def test_long_arguments_of_many_calls_are_within_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("proofs.manuscripts.macros.MAX_TOKENS", 5_000)
    text = r"\newcommand{\slide}[1]{#1}" + (r"\slide{" + "word " * 200 + "}") * 20 + "$1 = 1$"
    assert kinds(checked(tmp_path, text)) == [RIGHT]


def test_files_that_input_the_next_twice_are_refused(tmp_path):
    for level in range(40):
        (tmp_path / f"f{level}.tex").write_text(rf"\input{{f{level + 1}}}" * 2)
    with pytest.raises(expfam.InputError, match="input again"):
        expfam.check(tmp_path / "f0.tex")


def test_each_link_of_a_long_chain_is_judged(tmp_path):
    report = checked(tmp_path, aligned("1 &= 1", *["&= 1"] * 98, "&= 2"))
    assert kinds(report) == [RIGHT] * 99 + [WRONG]
