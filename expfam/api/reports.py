"""The report on the formulas of files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from expfam.api.shown import Record, Shown
from expfam.content import findings as content
from expfam.documents.blocks import Block
from expfam.documents.fragment import fragment
from expfam.request import Request
from expfam.style import Options
from proofs.manuscripts import SUFFIXES, Finding

_NO_PATH = re.compile(r"[=<>≈≤≥≠∝]|\\(?:approx|[lg]eq?|neq?|propto)\b")
_FUNCTION = re.compile(r"(.*\.py)(?:::?([\w.:]+))?", re.IGNORECASE | re.DOTALL)
_HAS_SUFFIX = re.compile(r"[\w\])]\.[A-Za-z]\w{0,5}$")


def as_function(given: object) -> tuple[Path, str] | None:
    """The file and the function that `losses.py::kl` names."""
    if isinstance(given, str | PathLike) and (found := _FUNCTION.fullmatch(fspath(given))):
        return Path(found[1]), (found[2] or "").replace("::", ".")
    return None


def as_path(given: object) -> Path | None:
    """The file that an argument names, whether or not it exists. A claim names none."""
    if isinstance(given, PathLike):
        return Path(fspath(given))
    if not isinstance(given, str) or "\0" in given:
        return None
    is_ours = given.lower().endswith(tuple(SUFFIXES))
    is_other = not _NO_PATH.search(given) and (_HAS_SUFFIX.search(given) or given.endswith("/"))
    return Path(given) if is_ours or is_other else None


class Report(Shown):
    """`claims` has one entry for each link of a chain, with its `file`, `line` and `verdict`.

    Those of `not_checked` have a `reason`. `definitions`, `conditions` and `skipped` are no claims.
    """

    def __init__(self, request: Request, findings: Sequence[Finding], strict: bool = False) -> None:
        super().__init__(request)
        self._findings, self._strict = findings, strict
        self.verdict = content.overall(findings, strict)

    def json(self) -> dict[str, Any]:
        return content.findings_json(self._findings, self.request.options, self._strict)

    def _listed(self, kind: str) -> list[Record]:
        chosen = (finding for finding in self._findings if finding.kind == kind)
        return [Record.of(content.finding_json(found, self.request.options)) for found in chosen]

    claims = property(lambda self: self._listed("claim"))
    not_checked = property(lambda self: self._listed("not_checked"))
    definitions = property(lambda self: self._listed("definition"))
    conditions = property(lambda self: self._listed("condition"))
    skipped = property(lambda self: self._listed("skipped"))

    def _blocks(self, options: Options) -> Iterable[Block]:
        return content.summary(self._findings, self._strict)

    def written(self, options: Options) -> str:
        """In text, each finding starts a line with `file:line`, which editors can follow."""
        pieces = []
        for finding in filter(content.is_worth_a_line, self._findings):
            own = options.but(notation=finding.notation)
            pieces.append(fragment([content.headline(finding)], own).lstrip())
            pieces.append(fragment(content.details(finding), own))
        ending = fragment(self._blocks(options), options)
        if options.format != "text":
            return "\n\n".join(filter(None, [*pieces, ending]))
        ending = re.sub(r"(?m)^  ", "", ending)
        return "\n\n".join(filter(None, ["\n".join(filter(None, pieces)), ending]))
