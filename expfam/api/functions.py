"""Checking a Python function against an expression."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Iterable
from typing import Any

from expfam.api.checking import Verdict
from expfam.api.reports import as_function
from expfam.content import verdicts
from expfam.content.card import sayings
from expfam.content.source_code import as_mathematics
from expfam.documents.blocks import Block, said
from expfam.documents.fragment import fragment
from expfam.request import Request
from expfam.style import Options
from proofs import functions
from proofs.claims import Setting
from symbolic.errors import InputError
from symbolic.files import read_text


class FunctionResult(Verdict):
    """The verdict on `expression = function`."""

    def __init__(self, request: Request, file: str, found: functions.FunctionVerdict) -> None:
        super().__init__(request, found.judged)
        self._found, self.file, self.line = found, file, found.function.lineno

    def source_latex(self, format: str = "latex") -> str | None:
        """The source as coloured mathematics, or None where latexify-py can't show it."""
        options = self.request.options.but(format=format)
        return as_mathematics(self._found.function, self._found.arguments, options)

    def _blocks(self, options: Options) -> Iterable[Block]:
        notes = (said(note, tone="aside") for note in self._found.notes)
        return [*verdicts.judgement_blocks(self._judged), *notes]

    def written(self, options: Options) -> str:
        text = fragment(self._blocks(options), options, 120)
        if options.format == "text":
            return f"{self.file}:{self.line}: {self._found.function.name}\n{text}"
        maths = self.source_latex(options.format)
        opening, closing = (r"\[", r"\]") if options.format == "latex" else ("$$", "$$")
        return f"{opening}\n{maths}\n{closing}\n\n{text}" if maths else text

    def json(self) -> dict[str, Any]:
        data = verdicts.judgement_json(self._found.judged, self.request.options)
        return data | {
            "file": self.file,
            "line": self.line,
            "function": self._found.function.name,
            "latex": self.source_latex(),
            "notes": data["notes"] + sayings(self._found.notes, self.request.options),
        }


def _located(target: object) -> tuple[functions.Module, str]:
    """A function that is given as an object is still only read."""
    if named := as_function(target):
        path, name = named
        return functions.Module(str(path), read_text(path)), name
    if not inspect.isfunction(target):
        raise InputError(f"`against` needs a Python function, as in losses.py::kl, not {target!r}")
    try:
        lines, _ = inspect.findsource(target)
        is_nested = "<locals>" in target.__qualname__
        text = textwrap.dedent(inspect.getsource(target)) if is_nested else "".join(lines)
    except OSError:
        raise InputError(f"the source of `{target.__name__}` can't be found") from None
    name = target.__name__ if is_nested else target.__qualname__
    return functions.Module(target.__code__.co_filename, text), name


def check_function(
    target: object, against: str | None, request: Request, setting: Setting
) -> FunctionResult:
    module, name = _located(target)
    if not isinstance(against, str):
        raise InputError("say what the function computes, as in --against 'KL(P || Q)'")
    found = functions.check_function(module, name, against, setting, request.seconds)
    return FunctionResult(request, module.name, found)
