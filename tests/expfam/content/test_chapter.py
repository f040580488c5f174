import os
import re
import subprocess
import sys
from dataclasses import replace

import pytest

import expfam
from expfam import InputError
from expfam.content import chapter
from expfam.words import wording
from proofs.steps.data import Finding


@pytest.fixture
def notes(tmp_path):
    def export(families, **options):
        options = {"figures": False, "palette": "none"} | options
        return expfam.export(families, tmp_path / "a.md", **options).read_text("utf-8")

    return export


def headings(text):
    return re.findall(r"^#+ (.*)", text, re.MULTILINE)


def command(*arguments, seed="0"):
    return subprocess.run(
        [sys.executable, "-m", "expfam", "export", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PYTHONHASHSEED": seed},
    )


def test_show_picks_results_and_identities_in_order(notes):
    shown = headings(notes("normal", show=["entropy, eta", "dual_fisher"], title="Week 3"))
    assert shown[:4] == ["Week 3", "The family", "The entropy", "The expectation parameter"]
    assert "Hessian" in shown[4] and shown[5:] == ["Summary"]


def test_more_detail_gives_more_steps(notes):
    counts = [notes("normal", detail=d).count("&&") for d in ("result", "outline", "steps")]
    assert 0 == counts[0] < counts[1] < counts[2]


def test_steps_that_two_results_share_are_shown_once(notes):
    assert notes("bernoulli", show="kl, kl_bregman").count(wording("en")["rule.linearity"]) == 1


def test_a_reason_points_above_only_to_what_is_there(notes):
    above, apart = (wording("en")[key] for key in ("rule.found_above", "chapter.not_shown"))
    alone, together = notes("gamma", show="kl"), notes("gamma", show="eta,kl")
    assert apart in alone and above not in alone
    assert above in together and apart not in together


def test_notation_and_members_reach_the_formulas_and_the_comments(notes):
    text = notes("bernoulli", show="bregman", notation="wainwright-jordan", members="T,S")
    assert r"B_A(\theta_T : \theta_S)" in text and "F(" not in text
    assert re.findall("<!-- expfam: (.* = .*) -->", text) == [
        "family = bernoulli", "notation = wainwright-jordan", "members = T,S",
    ]  # fmt: skip


def test_results_are_in_bits_and_say_that_their_steps_are_not(notes):
    result, steps = notes("bernoulli", show="entropy", units="bits").split("is in nats")
    assert r"\log 2" in result and r"\log 2" not in steps
    assert re.findall(r"units = (\w+)", steps) == ["nats", "bits"]


def test_a_family_made_in_python_is_named_in_the_comment(notes):
    text = notes(expfam.Family(name="<b>\\x --->", t="x", F="exp(theta)"), show="eta")
    again = expfam.family(re.search("<!-- expfam: family = (.*) -->", text)[1])
    assert (again.name, again.F.text()) == ("<b>\\x --->", "e^θ")
    assert "What was assumed" in text and "--->" not in text


def test_a_bare_function_is_not_called_a_family_of_distributions(notes):
    assert not re.search("statistic|distribution|KL|entropy", notes("convex(x^2)"))


def test_a_comparison_has_a_row_for_each_family(notes):
    text = notes(["poisson", "exponential", "convex(x^2)"], compare=True, show="eta,entropy")
    rows = [line.split(" | ") for line in text.splitlines() if line.startswith("| ")]
    assert rows[0][:2] == ["| Family", "Expectation parameter"]
    assert rows[1][:2] == ["| Poisson", r"$\displaystyle e^{\theta}$"]
    assert "&&" not in text and any(row[-1] == "– |" for row in rows)


def test_an_unproved_derivation_is_reported_and_not_taught(notes, monkeypatch):
    def doubtful(*arguments, derive=chapter.derive, **keywords):
        found = derive(*arguments, **keywords)
        steps = tuple(replace(s, decision=Finding("undecided")) for s in found.chains[0].steps)
        return replace(found, chains=(replace(found.chains[0], steps=steps),))

    monkeypatch.setattr(chapter, "derive", doubtful)
    with pytest.warns(UserWarning, match="Poisson: eta"):
        text = notes("poisson", show="eta")
    assert "could not be proved" in text and "&&" not in text


@pytest.mark.parametrize(
    ("families", "name", "options", "message"),
    [
        ("gamma", "a.docx", {}, "from the extension"),
        ("gamma", "a.pdf", {"fragment": True}, "a fragment is"),
        ("gamma", "a.tex", {"show": "entropi"}, "entropy"),
        ("gamma", "a.tex", {"detail": "all"}, "result, outline, steps"),
        ("gamma", "a.tex", {"langage": "ko"}, "no option"),
        ("convex(x^2)", "a.tex", {"show": "kl"}, "bare convex"),
        (["gamma", "beta"], "a.svg", {}, "one family"),
        ("gamma", "a.tex", {"title": 3}, "a title is text"),
        ([], "a.tex", {}, "no family"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, families, name, options, message):
    with pytest.raises(InputError, match=message):
        expfam.export(families, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_the_command_gives_the_same_text_and_keeps_an_edited_file(tmp_path):
    path = tmp_path / "new" / "a.tex"
    arguments = ("softmax", "-o", path, "--slides", "--no-figures")
    done = command(*arguments)
    assert (done.returncode, done.stdout) == (0, f"{path}\n")
    first = path.read_bytes()
    path.write_bytes(first + b"% mine\n")
    refused = command(*arguments)
    assert refused.returncode == 2 and "--force" in refused.stderr
    assert command(*arguments, "--force", seed="1").returncode == 0
    assert path.read_bytes() == first


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.tex", {"slides": True, "units": "bits"}), ("a.md", {"notation": "murphy", "lang": "ko"})],
)
def test_an_export_checks_clean_until_it_is_spoilt(tmp_path, name, options):
    families = ["bernoulli", "softmax" if name == "a.tex" else "continuous_bernoulli"]
    path = expfam.export(families, tmp_path / name, figures=False, **options)
    report = expfam.check(path, strict=True)
    assert report.verdict == "proved", str(report)
    path.write_text(path.read_text("utf-8").replace("1 + e^", "2 + e^", 2), "utf-8")
    assert expfam.check(path).verdict == "refuted"
