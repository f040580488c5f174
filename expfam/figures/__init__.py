"""The figures of a family. NumPy and matplotlib load only when one is drawn."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from math import prod
from typing import TYPE_CHECKING

from expfam.documents.blocks import Figure, Words, joined
from expfam.figures.scene import Scene, scene_of
from expfam.style import Options
from families.duality import dual
from families.model import Model, blocks
from symbolic.budget import DEFAULT_SECONDS, budget
from symbolic.errors import InputError, Undecided
from symbolic.phrases import phrase

if TYPE_CHECKING:
    import matplotlib.figure

_MOST_FOR_NEWTON = 16
_BESIDE_RESULTS = {
    "family": ("distributions", "logits"),
    "fisher": ("ellipses", "fisher"),
    "bregman": ("bregman",),
    "dual_bregman": ("dual",),
}
_ALIASES = {
    **dict.fromkeys(("tangent", "f", "gap"), "bregman"),
    **dict.fromkeys(("conjugate", "f*", "dual_bregman"), "dual"),
    **dict.fromkeys(("distribution", "density", "densities", "pdf", "pmf"), "distributions"),
    **dict.fromkeys(("kl", "approximation"), "fisher"),
    **dict.fromkeys(("ellipse", "fisher_ellipses"), "ellipses"),
    "bars": "logits",
}


def _has_picture_of_density(scene: Scene) -> bool:
    if (region := scene.region) is None or scene.categories:
        return region is not None
    entries = prod(scene.sides(region.variable))
    if not region.variable.shape:
        return True
    is_simplex = region.total is not None and not region.slack
    return (
        region.kind in ("interval", "range")
        and len(region.variable.shape) == 1
        and entries == 2 + is_simplex
    )


def _has_logits(scene: Scene) -> bool:
    is_one_vector = [len(block.shape) for block in blocks(scene.model.theta)] == [1]
    counts = (
        scene.region is not None and scene.region.is_discrete and scene.region.total is not None
    )
    return is_one_vector and counts


KINDS: dict[str, Callable[[Scene], bool]] = {
    "bregman": lambda _: True,
    "dual": lambda scene: scene.dimension <= _MOST_FOR_NEWTON,
    "distributions": _has_picture_of_density,
    "logits": _has_logits,
    "fisher": lambda _: True,
    "ellipses": lambda scene: scene.dimension == 2 and not dual(scene.model).flat,
}
"""Each kind, with the test of whether it applies."""


def kinds(scene: Scene) -> list[str]:
    return [kind for kind, applies in KINDS.items() if applies(scene)]


def checked_kind(scene: Scene, asked: str | None) -> str:
    """The kind by its own name; the picture of F if none is asked for."""
    key = str(asked or "bregman").strip().lower().replace("-", "_")
    kind = _ALIASES.get(key, key)
    if kind not in KINDS or not KINDS[kind](scene):
        fault = "doesn't apply to this family" if kind in KINDS else "is no kind of figure"
        raise InputError(f"`{asked}` {fault}. These apply: {', '.join(kinds(scene))}")
    return kind


def inches(panels: int) -> tuple[float, float]:
    return (6.0, 3.2) if panels == 1 else (3.6 * panels, 2.8)


def _drawn(
    panels: Sequence[tuple[Scene, str]], hide: bool, options: Options
) -> "matplotlib.figure.Figure":
    """A document is not refused for want of a font: its figures get English labels."""
    from expfam.figures.canvas import hangul_font
    from expfam.figures.drawing import draw

    if options.lang == "ko" and not hangul_font():
        warnings.warn("no font with Hangul was found, so figures have English labels", stacklevel=2)
        options = options.but(lang="en")
    return draw(panels, hide, options)


def _caption(scene: Scene, kind: str) -> Words:
    is_slice = scene.dimension > 1 and kind in ("bregman", "dual", "fisher")
    is_bare = scene.model.statistic is None and kind == "fisher"
    caption = phrase(f"figure.caption.{kind}" + "_bare" * is_bare)
    return (caption, " ", phrase("figure.caption.slice")) if is_slice else (caption,)


def side_by_side(panels: Sequence[tuple[Scene, str]], hide: bool = False) -> Figure:
    """A figure that hides the answer has no caption, which would give it away."""
    distinct = dict.fromkeys(_caption(*panel) for panel in panels)
    name = "-".join(kind for _, kind in panels)
    caption = () if hide else joined(distinct, " ")
    return Figure(partial(_drawn, panels, hide), inches(len(panels)), caption, name)


def can_be_drawn(scene: Scene, kind: str) -> bool:
    """By trying the arithmetic, which is then at hand for the drawing."""
    from expfam.figures import ranges
    from expfam.figures.numbers import numbers_of

    with suppress(InputError, Undecided):
        if not KINDS[kind](scene):
            return False
        numbers = numbers_of(scene)
        numbers.conjugate(numbers.first)
        numbers.squared_length(numbers.first, numbers.second)
        if kind == "distributions" and scene.region and not scene.categories:
            if scene.region.variable.shape:
                ranges.plane(numbers, 3)
            else:
                ranges.samples(numbers, (numbers.first, numbers.second))
        return True
    return False


def for_document(model: Model, seconds: float = DEFAULT_SECONDS) -> dict[str, list[Figure]]:
    """By the result that each illustrates. What can't be drawn is left out."""
    with suppress(InputError, Undecided), budget(seconds):
        scene, found = scene_of(model), {}
        for result, choices in _BESIDE_RESULTS.items():
            if kind := next((kind for kind in choices if can_be_drawn(scene, kind)), None):
                found[result] = [side_by_side([(scene, kind)])]
        return found
    return {}
