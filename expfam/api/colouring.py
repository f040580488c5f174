"""Colouring the user's own LaTeX."""

from __future__ import annotations

import re
from os import PathLike
from pathlib import Path
from typing import Any

from expfam.api.checking import context_of
from expfam.api.reports import as_path
from expfam.colouring import colour_text
from expfam.documents.saving import check_writable, save
from expfam.givens import setting_of
from expfam.request import Request
from proofs.manuscripts import kind_of
from symbolic.errors import InputError
from symbolic.files import read_text

_STAMP = re.compile(r"^(?:%|<!--) Written by expfam, .*\n", re.MULTILINE)


def colour(
    source: str | PathLike[str],
    family: object = None,
    *,
    legend: bool = False,
    output: str | PathLike[str] | None = None,
    force: bool = False,
    **options: Any,
) -> str:
    """A formula, or the text of a .tex or .md file, with each letter in the colour of its role.

    The format is `katex` for Markdown and otherwise `latex`, unless `format` says which.
    """
    request, path = Request.of(family, **options), as_path(source)
    if path is None and not (isinstance(source, str) and source.strip()):
        raise InputError(f"give a formula or a file to colour, not {source!r}")
    kind = kind_of(path) if path else "formula"
    if kind == "notebook":
        raise InputError("a notebook can't be coloured: give a formula, a .tex or a .md file")
    if output:
        check_writable(Path(output), force)
    chosen = request.options
    if chosen.format not in ("latex", "katex"):
        chosen = chosen.but(format="katex" if kind == "markdown" else "latex")
    text = read_text(path) if path else str(source)
    context = context_of(request, setting_of(request))
    result = colour_text(text, path, kind, context, chosen, legend)
    if path and b"\r\n" in path.read_bytes():
        result = result.replace("\n", "\r\n")
    if output:
        save(Path(output), _STAMP.sub("", result), force)
    return result
