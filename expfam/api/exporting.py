"""Families as notes, slides, a package of macros, or the picture of a formula."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from expfam.content import card
from expfam.content.chapter import Chapter, directives, topics
from expfam.content.comparison import comparison
from expfam.documents import blocks as b
from expfam.documents import writing
from expfam.documents.macros import Macro, package
from expfam.documents.saving import save
from expfam.documents.setting import Progress
from expfam.problems import Sheet, is_problem_file
from expfam.request import Request, one_or_many
from expfam.style import Options
from families.further.table import all_results
from proofs.steps import DETAILS
from symbolic.budget import budget
from symbolic.errors import InputError
from symbolic.phrases import phrase

_FORMATS = (*writing.DOCUMENTS, *writing.PICTURES, ".sty")


@dataclass
class Export:
    """What `export` takes. `gaps` gathers what could not be derived or proved."""

    slides: bool = False
    fragment: bool = False
    show: Sequence[str] | str | None = None
    detail: str = "steps"
    title: str | None = None
    compare: bool = False
    figures: bool = True
    legend: bool = True
    force: bool = False
    progress: Progress = lambda _: None
    gaps: list[str] = field(default_factory=list)

    def run(self, families: object, path: Path, options: Mapping[str, Any]) -> list[Path]:
        suffix = writing.checked_format(path, self.fragment, self.force, _FORMATS)
        if self.detail not in DETAILS:
            raise InputError(f"detail must be one of {', '.join(DETAILS)}, not {self.detail!r}")
        given = one_or_many(families)
        if not given:
            raise InputError("there is no family to export")
        if not isinstance(self.title, str | None):
            raise InputError(f"a title is text, not {self.title!r}")
        if len(given) == 1 and is_problem_file(given[0]):
            return self.problems(Sheet.read(Path(str(given[0])), **options), path)
        requests = [Request.of(family, **options) for family in given]
        if suffix == ".sty":
            macros = list(self._macros(requests))
            return [save(path, package(macros, requests[0].options), self.force)]
        if suffix in writing.PICTURES:
            blocks = self._formula(requests)
        elif self.compare:
            blocks = self._comparison(requests)
        else:
            blocks = self._chapters(requests, suffix)
        return self._write(blocks, path, requests[0].options, *self._titles(requests))

    def problems(self, sheet: Sheet, path: Path, only: str | None = None) -> list[Path]:
        suffix = writing.checked_format(path, self.fragment, self.force, writing.DOCUMENTS)
        blocks = sheet.blocks(only, with_widgets=self.figures and suffix == ".html")
        return self._write(blocks, path, sheet.options, *sheet.titles(only, self.title))

    def _write(
        self, blocks: list[b.Block], path: Path, options: Options, title: b.Words, subtitle: b.Words
    ) -> list[Path]:
        unwanted = (b.Legend,) * (not self.legend) + (b.Figure,) * (not self.figures)
        return writing.write(
            (block for block in blocks if not isinstance(block, unwanted)), path, options,
            title=title, subtitle=subtitle, slides=self.slides, fragment=self.fragment,
            force=self.force, progress=self.progress,
        )  # fmt: skip

    def _titles(self, requests: Sequence[Request]) -> tuple[b.Words, b.Words]:
        listed = b.joined(([card.title(r.family, r.options.lang)] for r in requests), ", ")
        if len(requests) > 1:
            return (self.title or phrase("chapter.several"),), listed * (len(requests) < 7)
        if self.title:
            return (self.title,), listed
        is_bare = requests[0].family.statistic is None
        return listed, (phrase("chapter.subtitle" + "_bare" * is_bare),)

    def _chapters(self, requests: Sequence[Request], suffix: str) -> list[b.Block]:
        shown: list[b.Block] = []
        is_one = len(requests) == 1
        for request in requests:
            chapter = Chapter(
                request,
                self.detail,
                level=1 if is_one else 2,
                figures=_figures(request, suffix) if self.figures else {},
                progress=self.progress,
            )
            heading = b.Heading((card.title(request.family, request.options.lang),))
            shown += [b.Renaming(request.options.notation), *[heading] * (not is_one)]
            shown += [*directives(request), *chapter.blocks(self.show)]
            self.gaps += [f"{request.family.name}: {topic}" for topic in chapter.gaps]
        return shown if is_one else [*shown, *self._comparison(requests)]

    def _comparison(self, requests: Sequence[Request]) -> list[b.Block]:
        if not self.show:
            return comparison(requests)
        widest = max(requests, key=lambda request: len(all_results(request.family))).family
        names = (
            card.chosen_results(widest, self.show) if self.compare else topics(widest, self.show)
        )
        compared = [name for name in names if name in all_results(widest)]
        return comparison(requests, compared) if compared else []

    def _formula(self, requests: Sequence[Request]) -> list[b.Block]:
        if len(requests) > 1:
            raise InputError("a picture shows a formula of one family: export them one at a time")
        model, options = requests[0].family, requests[0].options
        usual = "kl" if "kl" in all_results(model) else "bregman"
        with budget(requests[0].seconds):
            chosen = [
                all_results(model)[name] for name in card.chosen_results(model, self.show or usual)
            ]
            rows = (b.Row((r.left, card.stated(r, r.coordinates, options))) for r in chosen)
            shown = b.Display(tuple(rows))
        return [shown, replace(card.legend_of(model, [shown]), brief=True)]

    def _macros(self, requests: Sequence[Request]) -> Iterator[Macro]:
        keys: list[str] = []
        for request in requests:
            model, options = request.family, request.options
            keys.append(key := _macro_name(request))
            key += str(keys.count(key)) if keys.count(key) > 1 else ""
            for name in card.chosen_results(model, self.show):
                self.progress(f"{model.name}: {name}")
                with budget(request.seconds):
                    result = all_results(model)[name]
                    forms = {c: card.stated(result, c, options) for c in result.forms}
                for label, c in [("", result.coordinates), *((c, c) for c in forms)]:
                    sides = (result.left_of(c), forms[c])
                    legend = card.legend_of(model, [b.display(*sides)])
                    yield Macro(key, name, label, sides, legend, options)


def _macro_name(request: Request) -> str:
    """As the user named the family, without its keywords."""
    source = request.source
    typed = request.family.name if source.startswith("{") else source.partition("(")[0]
    return re.sub(r"[^a-z0-9]+", "_", typed.lower()).strip("_") or "family"


def _figures(request: Request, suffix: str) -> Mapping[str, Sequence[b.Block]]:
    from expfam import figures

    model, seconds = request.family, request.seconds
    found = {name: list[b.Block](own) for name, own in figures.for_document(model, seconds).items()}
    if suffix == ".html":
        from expfam.widget import widget_for

        found.setdefault("kl", []).extend(filter(None, [widget_for(model, seconds)]))
    return found


def export(
    families: object,
    path: str | os.PathLike[str],
    *,
    slides: bool = False,
    fragment: bool = False,
    show: Sequence[str] | str | None = None,
    detail: str = "steps",
    title: str | None = None,
    compare: bool = False,
    figures: bool = True,
    legend: bool = True,
    force: bool = False,
    **options: Any,
) -> Path:
    """Write one family, or a list of them, in the format that the path's extension names.

    That is .tex, .pdf, .md, .html, .pptx, .sty, .svg or .png. `show` picks results and identities,
    in order, and `compare` gives only the table of the families. Other keywords are the usual
    options, such as `lang` and `notation`.
    """
    job = Export(slides, fragment, show, detail, title, compare, figures, legend, force)
    written = job.run(families, Path(path), options)
    if job.gaps:
        warnings.warn(f"shown without a proof: {', '.join(job.gaps)}", stacklevel=2)
    return written[0]
