"""The widget: two members to drag, with their divergences side by side. It needs no network."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TypeAlias

from expfam.documents.blocks import Widget, Words
from expfam.documents.hypertext import web_page
from expfam.documents.prose import plain_prose
from expfam.figures import KINDS, can_be_drawn
from expfam.figures.scene import Scene, scene_of
from expfam.style import Options
from expfam.widget.arithmetic import functions
from expfam.widget.markup import snippet
from families.model import Model
from symbolic.budget import budget
from symbolic.errors import InputError, Undecided
from symbolic.phrases import Phrase, phrase

MOST_PARAMETERS = 3

Presets: TypeAlias = Sequence[tuple[Words, Scene]]
"""Buttons, each with the members that it loads."""


def widget(scene: Scene, presets: Presets = ()) -> Widget:
    if max(scene.dimension, scene.freedom) > MOST_PARAMETERS:
        raise InputError(
            f"the widget shows a family of up to {MOST_PARAMETERS} parameters, and this has more: "
            "give it a smaller size, or draw a figure (.pdf, .svg, .png)"
        )
    arithmetic = functions(scene, KINDS["distributions"](scene))
    return Widget(
        lambda options: snippet(scene, presets, arithmetic, options), (phrase("widget.title"),)
    )


def widget_for(model: Model, seconds: float) -> Widget | None:
    """For a document, which goes without if there can be none."""
    with suppress(InputError, Undecided), budget(seconds):
        scene = scene_of(model)
        if can_be_drawn(scene, "distributions" if KINDS["distributions"](scene) else "bregman"):
            return widget(scene)
    return None


def page(scene: Scene, title: Phrase | str, options: Options) -> str:
    """The widget alone. What is between the body's tags can be pasted into any other page."""
    colours = f"color:{options.palette.ink};background:{options.palette.paper}"
    style = f"body{{max-width:1180px;margin:1em auto;padding:0 1em;{colours}}}"
    body = widget(scene).html(options)
    return web_page(plain_prose((title,), options), options.lang, style, body, "alone")
