"""Checking the formulas of a user's LaTeX, Markdown or notebook file."""

from collections.abc import Iterator
from pathlib import Path

from proofs.manuscripts.checking import check_items
from proofs.manuscripts.context import Context
from proofs.manuscripts.findings import Finding
from proofs.manuscripts.macros import Macros
from proofs.manuscripts.sources import SUFFIXES, Item, Source
from proofs.manuscripts.tex import tex_items
from symbolic.budget import DEFAULT_SECONDS
from symbolic.errors import InputError
from symbolic.files import read_text

__all__ = ["SUFFIXES", "Context", "Finding", "check_file", "kind_of"]


def kind_of(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path} is no LaTeX (.tex), Markdown (.md) or notebook (.ipynb) file")
    return SUFFIXES[path.suffix.lower()]


def _items(source: Source, kind: str) -> Iterator[Item]:
    """The formulas and the `expfam:` comments, in the order in which they are read."""
    if kind == "tex":
        yield from tex_items(source)
        return
    from proofs.manuscripts.markdown import markdown_items, notebook_cells

    macros = Macros()
    for part in notebook_cells(source.path, source.text) if kind == "notebook" else [source]:
        yield from markdown_items(part, macros)


def check_file(path: Path, context: Context, seconds: float = DEFAULT_SECONDS) -> list[Finding]:
    """`seconds` is the limit for each link."""
    kind, source = kind_of(path), Source(path, read_text(path))
    # A first reading refuses a bad file before any work, without holding all its formulas.
    for _ in _items(source, kind):
        pass
    return check_items(_items(source, kind), context, seconds)
