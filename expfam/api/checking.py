"""Checking claims and evaluating expressions."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from expfam.api.code import Code
from expfam.api.family import Formula
from expfam.api.reports import Report, as_function, as_path
from expfam.api.shown import Record, Shown
from expfam.content import verdicts
from expfam.documents.blocks import Block
from expfam.givens import Texts, Values, own_notation, setting_of
from expfam.request import Request, one_or_many
from expfam.style import Options
from proofs import claims, manuscripts
from symbolic.errors import InputError
from symbolic.terms import Term

FLOAT_DIGITS = 17


def _formula(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"a claim or an expression is given as text, not as {text!r}")
    return text


@dataclass(frozen=True)
class Hint:
    """`repaired` is the claim as it is proved, in text that `check` reads."""

    kind: str
    message: str
    repaired: str | None
    latex: str | None


class Verdict(Shown):
    """Of a claim. The counterexample, hints and reason are those of its first broken link."""

    def __init__(self, request: Request, judged: claims.Judgement | claims.LinkVerdict) -> None:
        super().__init__(request)
        self._judged, self.verdict = judged, judged.verdict

    @property
    def counterexample(self) -> Record | None:
        """`point` in numbers, `exact` in text; the `left` and `right` side, None if undefined."""
        found = verdicts.counterexample_json(self._judged.counterexample, self.request.options)
        if found is None:
            return None
        return Record(found | {side: _floats(found[side]) for side in ("left", "right")})

    @property
    def hints(self) -> list[Hint]:
        return [Hint(**verdicts.hint_json(h, self.request.options)) for h in self._judged.hints]

    @property
    def reason(self) -> str | None:
        """Why it is undecided."""
        return self._said([self._judged.reason])[0] if self._judged.reason else None

    @property
    def assumptions(self) -> list[str]:
        return self._said(self._judged.assumptions)

    @property
    def reading(self) -> Formula:
        return Formula(self.request, verdicts.reading(self._judged))

    @property
    def links(self) -> list[Verdict]:
        return [Verdict(self.request, link) for link in verdicts.links(self._judged)]

    def _blocks(self, options: Options) -> Iterable[Block]:
        return verdicts.judgement_blocks(self._judged)


def _floats(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_floats, value))
    return None if value is None else float(value)


def context_of(request: Request, setting: claims.Setting) -> manuscripts.Context:
    return manuscripts.Context(setting, own_notation(request))


def findings_in(path: Path, request: Request, setting: claims.Setting) -> list[manuscripts.Finding]:
    return manuscripts.check_file(path, context_of(request, setting), request.seconds)


def check(
    claim: str | PathLike[str] | Iterable[str | PathLike[str]] | Callable[..., Any],
    family: object = None,
    assume: Texts = None,
    let: Values = None,
    at: Values = None,
    *,
    strict: bool = False,
    against: str | None = None,
    **options: Any,
) -> Any:
    """Prove or refute `A = B`, or a chain, written in plain text, Unicode or LaTeX: a `Verdict`.

    A .tex, .md or .ipynb file, or a list of them, gives a `Report`. A Python function, or
    `"losses.py::name"`, is checked `against` an expression.
    """
    request = Request.of(family, **options)
    setting = setting_of(request, assume, let, at)
    if against is not None or callable(claim) or as_function(claim):
        from expfam.api.functions import check_function

        return check_function(claim, against, request, setting)
    given = one_or_many(claim)
    paths = [path for each in given if (path := as_path(each))]
    if len(paths) == len(given):
        findings = [found for path in paths for found in findings_in(path, request, setting)]
        return Report(request, findings, strict)
    return Verdict(request, claims.check(_formula(claim), setting, request.seconds))


class Value(Formula):
    """A closed form. `value` is a float, a list or None; `decimals` has the digits asked for."""

    def __init__(self, request: Request, found: claims.Evaluation) -> None:
        Shown.__init__(self, request)
        self._found, self.value, self.decimals = found, found.value, found.decimals

    @property
    def _sides(self) -> tuple[Term, ...]:
        """The closed form is tidied only if it is asked for."""
        return self._found.reading, self._found.form

    @property
    def assumptions(self) -> list[str]:
        return self._said(self._found.assumptions)

    def _blocks(self, options: Options) -> Iterable[Block]:
        return verdicts.evaluation_blocks(self._found)

    def _code(self) -> Code:
        return Code.of_evaluation(self._found, self.request)

    def __repr__(self) -> str:
        return Shown.__repr__(self)


def evaluate(
    expression: str,
    family: object = None,
    at: Values = None,
    assume: Texts = None,
    let: Values = None,
    **options: Any,
) -> Value:
    """The closed form of an expression, and its value if `at` gives every symbol a number."""
    request = Request.of(family, **options)
    setting = setting_of(request, assume, let, at)
    digits = request.options.digits or FLOAT_DIGITS
    return Value(request, claims.evaluate(_formula(expression), setting, digits, request.seconds))
