"""The commands of the interface, run as a user runs them."""

import json
import math
import os
import re
import subprocess
import sys
import tomllib
from decimal import Decimal
from pathlib import Path

import pytest
import typer

import expfam
from expfam.cli import app, main

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests" / "cases"
RESULTS = ["eta", "theta", "conjugate", "fisher", "bregman", "dual_bregman"]
RESULTS += ["kl", "entropy", "cross_entropy"]


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["expfam", *map(str, arguments)])
        monkeypatch.setenv("EXPFAM_DEBUG", "1")
        with pytest.raises(SystemExit) as stopped:
            main()
        printed = capsys.readouterr()
        return stopped.value.code, printed.out, printed.err

    return run


def process(*arguments, **options):
    return subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, cwd=ROOT, **options
    )


def test_the_demo_family_is_derived_and_proved(run):
    status, card, _ = run("derive", ROOT / "examples" / "spin.toml")
    assert status == 0
    assert "η = tanh θ" in card and "−1 < η < 1" in card and "Assumed" in card
    status, printed, _ = run("prove", ROOT / "examples" / "spin.toml", "--format", "json")
    identities = json.loads(printed)["identities"]
    assert status == 0 and len(identities) >= 12
    assert all(i["verdict"] == "proved" and i["steps"] for i in identities)


def test_the_list_has_every_family_with_its_keywords(run):
    listed = {
        entry["name"]: entry["keywords"] for entry in json.loads(run("list", "--format", "json")[1])
    }
    assert len(listed) == 52
    assert listed["multivariate_normal"] == ["mean", "cov", "precision", "d"]


LEFT = {
    "bregman": "B_F(theta_1 : theta_2)",
    "dual_bregman": "B_F*(eta_1 : eta_2)",
    "kl": "KL(p_1 || p_2)",
}
LEFT |= {
    "conjugate": "F*(eta)",
    "fisher": "I(theta)",
    "entropy": "H(p)",
    "cross_entropy": "H(p_1, p_2)",
}


@pytest.mark.parametrize(
    "family",
    ["bernoulli", "gamma(shape=a, scale=s)", "continuous_bernoulli", "convex(x^4)", "generic"],
)
def test_each_result_in_json_is_read_back_and_proved(run, family):
    results = json.loads(run("derive", family, "--format", "json")[1])["results"]
    assert list(results) == RESULTS[: 6 if "convex" in family else 9]
    for name, result in results.items():
        assert (
            run("check", f"{LEFT.get(name, name)} = {result['text']}", "--family", family)[0] == 0
        ), name


def test_an_implicit_conjugate_is_marked(run):
    results = json.loads(run("derive", "gamma", "--format", "json")[1])["results"]
    assert [name for name in results if not results[name]["closed_form"]] == [
        "theta",
        "conjugate",
        "dual_bregman",
    ]


@pytest.mark.parametrize("case", tomllib.loads((CASES / "values.toml").read_text("utf-8"))["case"])
def test_eval_gives_the_worked_values(run, case):
    at = [
        part for name, value in case.get("at", {}).items() for part in ("--at", f"{name}={value}")
    ]
    printed = run("eval", case["expr"], "--family", case["family"], *at, "--format", "json")[1]
    assert json.loads(printed)["value"] == pytest.approx(case["value"], abs=1e-8)


def test_json_keeps_every_digit_and_infinity(run):
    printed = run("eval", "exp(1)", "--digits", 30, "--format", "json")[1]
    assert json.loads(printed, parse_float=Decimal)["value"] == Decimal(
        "2.71828182845904523536028747135"
    )
    at = ["--at", "eta_1=0.5", "--at", "eta_2=1"]
    printed = run("eval", "KL(p_1 || p_2)", "--family", "bernoulli", *at, "--format", "json")[1]
    assert json.loads(printed, parse_constant=pytest.fail)["value"] == math.inf


@pytest.mark.parametrize(
    ("claims", "status"),
    [
        (["-x + x = 0"], 0),
        (["x = x", "x = x + 1"], 1),
        (["x = x + 1", "x = ("], 2),
        (["x = x", "zeta(5)/zeta(3) = 9^9^9^9^x*0 + zeta(5)/zeta(3) + sin(9^9^9^9)"], 3),
    ],
)
def test_the_gravest_status_wins(run, claims, status):
    assert run("check", *claims)[0] == status


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["derive", "gama"], "Did you mean `gamma`"),
        (["derive", "gamma", "--show", "entropi"], "Did you mean `entropy`"),
        (["derive", "convex(x^2)", "--show", "kl"], "bare convex function"),
        (["derive", "gamma", "--format", "pdf"], "format"),
        (["derive", "gamma", "--timeout", "0"], "timeout"),
        (["derive", CASES / "families" / "not_convex.toml"], "not convex"),
        (["prove", "gamma", "nonsense"], "nonsense"),
        (["eval", "F*(-1.386)", "--family", "bernoulli"], "looks like θ"),
        (["eval", "F(theta)", "--family", "exponential", "--at", "theta=1"], "θ < 0"),
        (["eval", "x", "--at", "x"], "no value"),
        (["eval", "log(1 + x"], "("),
        (["eval", "x", "--famly", "gamma"], "--famly"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(run, arguments, message):
    status, printed, errors = run(*arguments)
    assert (status, printed) == (2, "")
    assert message in errors and errors.count("expfam:") == 1


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_latex_compiles_and_katex_parses(run, compile_tex, parse_katex, lang):
    commands = [
        ("derive", "normal"),
        ("derive", "wishart"),
        ("prove", "generic"),
        ("check", "x = -x"),
    ]
    body = "\n".join(run(*c, "--format", "latex", "--lang", lang)[1] for c in commands)
    packages = "amsmath,amssymb,xcolor" + (",kotex" if lang == "ko" else "")
    assert compile_tex(
        rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}{body}\end{{document}}"
    ).pdf
    markdown = "\n".join(run(*c, "--format", "katex", "--lang", lang)[1] for c in commands)
    formulas = [a or b for a, b in re.findall(r"\$\$(.+?)\$\$|\$(.+?)\$", markdown, re.DOTALL)]
    assert len(formulas) > 50
    parse_katex(formulas)


def test_help_loads_no_mathematics_and_deriving_loads_no_heavy_library():
    loaded = "import sys, expfam, expfam.cli; {}; print(*sorted(set(sys.modules) & {}))"
    heavy = {"sympy", "numpy", "scipy", "matplotlib", "mpmath"}
    assert process("-c", loaded.format("pass", heavy | {"flint"})).stdout == "\n"
    work = (
        "f = expfam.family('normal'); repr(f); f.prove(); expfam.check('H(p) = 0', family=f).hints"
    )
    assert process("-c", loaded.format(work, heavy)).stdout == "\n"


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    ended = subprocess.run(
        [sys.executable, "-m", "expfam", "list"], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert ended.stderr == b""


def test_output_is_the_same_in_every_process_and_locale():
    settings = [{"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2", "LC_ALL": "C", "PYTHONUTF8": "0"}]
    first, second = (
        process("-m", "expfam", "derive", "beta", env=os.environ | s, encoding="utf-8")
        for s in settings
    )
    assert first.stdout == second.stdout != ""


def test_every_flag_is_in_lower_case():
    commands = typer.main.get_command(app).commands.values()
    flags = [flag for command in commands for option in command.params for flag in option.opts]
    assert "--family" in flags and [flag for flag in flags if flag != flag.lower()] == []


def test_the_version_is_shown(run):
    assert run("--version")[:2] == (0, f"expfam {expfam.__version__}\n")
