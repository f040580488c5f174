"""Worked problems, from a small file of numbers and questions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from expfam.documents import blocks as b
from expfam.problems import content
from expfam.problems.reading import Problem, Reader, is_problem_file
from expfam.request import Request
from expfam.style import Options
from symbolic.errors import InputError, located
from symbolic.files import read_toml
from symbolic.phrases import phrase

__all__ = ["Sheet", "is_problem_file"]

_PARTS = {"sheet": content.statement, "solutions": content.solution}
_SYNONYMS = {"problems": "sheet", "questions": "sheet", "solution": "solutions"}


def _chosen(only: str | None) -> list[str]:
    if only is None:
        return list(_PARTS)
    if (part := _SYNONYMS.get(only.lower(), only.lower())) not in _PARTS:
        raise InputError(f"only takes {' or '.join(_PARTS)}, not {only!r}")
    return [part]


def _without_idle_comments(blocks: list[b.Block]) -> Iterator[b.Block]:
    in_force = dict(content.AT_FIRST)
    for block in blocks:
        if isinstance(block, b.Directive) and block.key in in_force:
            if in_force[block.key] == block.value:
                continue
            in_force[block.key] = block.value
        yield block


@dataclass(frozen=True)
class Sheet:
    path: Path
    title: str
    problems: list[Problem]
    options: Options

    @staticmethod
    def read(path: Path, **options: Any) -> Sheet:
        data, shared = read_toml(path), Request.of(**options)
        with located(str(path)):
            return Sheet(path, *Reader(path.parent, shared.given).sheet(data), shared.options)

    def blocks(self, only: str | None = None, with_widgets: bool = False) -> list[b.Block]:
        """The solutions start a new page. The widgets show answers, and so come after them."""
        parts, shown = _chosen(only), list[b.Block]()
        with located(str(self.path)):
            for part in parts:
                if shown:
                    heading = b.Heading((phrase("problem.solutions"),), numbered=False)
                    shown += [b.Break(page=True), heading]
                level = 2 if shown else 1
                shown += (x for problem in self.problems for x in _PARTS[part](problem, level))
            if with_widgets and "solutions" in parts:
                shown += content.widgets(self.problems, level)
        return list(_without_idle_comments(shown))

    def as_text(self, only: str | None) -> Iterator[tuple[list[b.Block], Options]]:
        """Runs of blocks, each in its own notation."""
        options, run = self.options, list[b.Block]()
        for block in self.blocks(only):
            if isinstance(block, b.Renaming) and block.notation != options.notation:
                yield from [(run, options)] if any(isinstance(x, b.Heading) for x in run) else []
                options, run = options.but(notation=block.notation), []
            run.append(block)
        yield run, options

    def titles(self, only: str | None, title: str | None) -> tuple[b.Words, b.Words]:
        name, own = phrase(f"problem.{_chosen(only)[0]}"), title or self.title
        return ((own,), (name,)) if own else ((name,), ())
