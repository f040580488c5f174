"""The manual's examples run, and print what the manual says.

A `console` block holds commands after `$ `, each with its output, in which `...` stands for any
text. A block that follows a line `<!-- file: NAME -->` is saved under that name first.
"""

import doctest
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- file: (\S+) -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
LOOSE = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run(command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        ["bash", "-c", command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env=os.environ | {"PATH": path},
    )


def matches(expected, printed):
    """Spacing doesn't matter, nor do the lines that a slow machine, or one with few fonts, adds."""
    printed = re.sub(r"^expfam: (working on|no font) .*", "", printed, flags=re.MULTILINE)
    pieces = (re.escape(" ".join(piece.split())) for piece in expected.split("..."))
    return re.fullmatch(".*".join(pieces), " ".join(printed.split()))


def has_examples(page):
    return any(
        kind in ("console", "pycon") for _, kind, _ in BLOCK.findall(page.read_text("utf-8"))
    )


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_examples_print_what_the_page_says(page, tmp_path, monkeypatch):
    text = page.read_text("utf-8")
    if ".pdf" in text and not shutil.which("pdflatex"):
        pytest.skip("the page makes a PDF, and TeX is not installed")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for name, kind, body in BLOCK.findall(text):
        if name:
            Path(name).write_text(body, "utf-8")
        elif kind == "pycon":
            example = doctest.DocTestParser().get_doctest(body, names, page.name, None, 0)
            assert (
                not doctest.DocTestRunner(optionflags=LOOSE).run(example, clear_globs=False).failed
            )
            names = example.globs
        for command, expected in COMMAND.findall(body) if kind == "console" else ():
            ran = run(command)
            assert ran.returncode != 70, ran.stdout
            if expected.strip():
                assert matches(expected, ran.stdout), f"{command}\n{ran.stdout}"
            else:
                assert ran.returncode == 0, ran.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(
        r"\$\$.*?\$\$|```.*?```|`.*?`|\$.*?\$", "", page.read_text("utf-8"), flags=re.DOTALL
    )
    targets = re.findall(r"\]\((?!http)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_page_of_cards_is_current():
    printed = run("expfam list --cards --format katex --palette none").stdout
    assert printed == (ROOT / "docs" / "catalog.md").read_text("utf-8"), "run `make catalog`"


def test_the_page_of_cards_is_read_back_and_proved():
    summary = json.loads(run(f"expfam check {ROOT}/docs/catalog.md --format json").stdout)[
        "summary"
    ]
    assert summary["refuted"] == summary["undecided"] == 0
    assert summary["proved"] > 100 * summary["not_checked"]
