"""One figure of a family, or its widget."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from expfam import figures
from expfam.content.card import title
from expfam.documents.pictures import figure_bytes
from expfam.documents.saving import save
from expfam.documents.writing import checked_format
from expfam.figures.drawing import draw
from expfam.figures.scene import scene_of
from expfam.givens import Values, setting_of
from expfam.request import Request
from symbolic.budget import budget
from symbolic.errors import InputError

_FORMATS = (".pdf", ".svg", ".png", ".html")


def plot(
    family: object,
    path: str | PathLike[str] | None = None,
    *,
    kind: str | None = None,
    at: Values = None,
    hide: bool = False,
    force: bool = False,
    **options: Any,
) -> Figure:
    """A matplotlib figure, which is also saved if a path (.pdf, .svg, .png) is given.

    A path that ends in .html gets the widget instead.
    The kinds are bregman, dual, distributions, logits, fisher and ellipses. `at` gives the two
    members, as in {"eta_1": 0.2, "eta_2": 0.6}. `hide` leaves out what a student is to find.
    """
    suffix = path and checked_format(Path(path), False, force, _FORMATS)
    if suffix == ".html" and (kind or hide):
        raise InputError("an .html file holds the widget, which has no --kind and no --hide")
    request = Request.of(family, **options)
    with budget(request.seconds):
        scene = scene_of(request.family, setting_of(request, at=at))
        drawn = draw([(scene, figures.checked_kind(scene, kind))], hide, request.options)
        if path and suffix == ".html":
            from expfam.widget import page

            name = title(request.family, request.options.lang)
            save(Path(path), page(scene, name, request.options), force)
        elif path and suffix:
            save(Path(path), figure_bytes(drawn, suffix[1:], transparent=False), force)
    return drawn
