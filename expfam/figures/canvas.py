"""Axes in a book's style, with labels that find a free place beside what they name."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from matplotlib.ticker import MaxNLocator

from expfam.documents.blocks import Part
from expfam.documents.prose import pieces
from expfam.figures.labels import number
from expfam.figures.numbers import Array
from expfam.style import Options
from symbolic.errors import InputError
from symbolic.printing import render
from symbolic.terms import Term

Label: TypeAlias = Sequence[Part]

POINTS = 12
DASHED, DOTTED = (0, (4.5, 2.5)), (0, (1, 2))
_DOTS_PER_INCH = 100
_SERIF = "STIXGeneral"
_WITH_HANGUL = (
    *("NanumMyeongjo", "Noto Serif CJK KR", "Noto Serif KR", "AppleMyungjo", "Batang", "UnBatang"),
    *("NanumGothic", "Noto Sans CJK KR", "Noto Sans KR", "Apple SD Gothic Neo", "Malgun Gothic"),
    *("Noto Serif CJK JP", "Noto Sans CJK JP", "UnDotum", "Baekmuk Batang"),
)
# Mathtext lacks \tfrac, and spaces these signs as it would an operator.
_FOR_MATHTEXT = {
    r"\tfrac": r"\frac",
    "^*": r"^{\!*\!}",
    r"^{\top}": r"^{\!\top\!}",
    r"\,\|\,": r"\|",
}
_ANGLES, _DISTANCES = np.arange(8) * np.pi / 4, np.array([6, 14, 32, 58])


@cache
def hangul_font() -> str | None:
    """matplotlib keeps its list of fonts for good, so one installed since must be looked for."""
    fonts = font_manager.fontManager

    def listed() -> str | None:
        names = {font.name for font in fonts.ttflist}
        return next((name for name in _WITH_HANGUL if name in names), None)

    if listed() is None:
        for path in sorted({*font_manager.findSystemFonts()} - {f.fname for f in fonts.ttflist}):
            with suppress(OSError, RuntimeError):  # such as a font of bitmaps
                fonts.addfont(path)
    return listed()


@cache
def _is_mathtext(formula: str) -> bool:
    try:
        MathTextParser("path").parse(formula)
    except ValueError:
        return False
    return True


class Canvas:
    """One panel. Draw first, and label last: labels keep off all that is there."""

    def __init__(self, figure: Figure, place: tuple[float, float, float, float], options: Options):
        self.options, self.ink = options, options.palette.ink
        self.colour = options.palette.colour
        self.axes = axes = figure.add_axes(place, facecolor="none")
        self._drawn: list[Array] = []
        self._boxes: list[Array] = []
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set(color=self.ink, linewidth=0.7)
        axes.tick_params(colors=self.ink, width=0.7, length=3)

    @staticmethod
    def figure(inches: tuple[float, float], options: Options) -> Figure:
        figure = Figure(figsize=inches, dpi=_DOTS_PER_INCH, facecolor=options.palette.paper)
        FigureCanvasAgg(figure)
        return figure

    def _maths(self, term: Term) -> str:
        style = self.options.but(format="katex").style.but(colours=())
        formula = render(term, style)
        for written, wanted in _FOR_MATHTEXT.items():
            formula = formula.replace(written, wanted)
        if _is_mathtext(f"${formula}$"):
            return f"${formula}$"
        return self.options.render(term, "json").replace("$", r"\$")

    def spelt(
        self, label: Label, colour: str | None = None, size: float = POINTS
    ) -> dict[str, Any]:
        """The keywords of a matplotlib text."""
        text = "".join(
            piece.replace("$", r"\$") if isinstance(piece, str) else self._maths(piece)
            for piece in pieces(label, self.options)
        )
        font: str | None = _SERIF
        if any("가" <= letter <= "힣" for letter in text):
            font, size = hangul_font(), size - 1
        if font is None:
            raise InputError(
                "Korean labels need a font with Hangul, and none was found: install Nanum or "
                "Noto CJK (on Debian, fonts-nanum), or draw with --lang en"
            )
        style = {"fontfamily": font, "math_fontfamily": "cm", "fontsize": size, "usetex": False}
        return {"text": text, "color": colour or self.ink, **style}

    def limits(self, xs: Sequence[float], ys: Sequence[float]) -> None:
        self.axes.set(xlim=(min(xs), max(xs)), ylim=(min(ys), max(ys)))

    def ticks(
        self, axis: str, places: Any = None, labels: Sequence[Label] = (), whole: bool = False
    ) -> None:
        """A few round numbers, unless the places are given."""
        own = self.axes.xaxis if axis == "x" else self.axes.yaxis
        low, high = own.get_view_interval()
        if places is None:
            locator = MaxNLocator(6 if axis == "x" else 5, steps=[1, 2, 5, 10], integer=whole)
            places = [v for v in locator.tick_values(low, high) if low <= v <= high]
        labels = labels or [(number(round(place, 12) + 0.0, 6),) for place in places]
        own.set_ticks(places, [self.spelt(label)["text"] for label in labels])
        for text, label in zip(own.get_ticklabels(), labels, strict=True):
            is_number = all(isinstance(part, str) for part in label)
            text.set(**self.spelt(label, size=POINTS - 1.5 * is_number))

    def name_axis(self, axis: str, label: Label, colour: str | None = None) -> None:
        """At the end of the axis, upright."""
        place, offset = ((1, 0), (7, 0)) if axis == "x" else ((0, 1), (0, 6))
        across, up = ("left", "center") if axis == "x" else ("center", "bottom")
        self.annotate(label, place, offset, colour, xycoords="axes fraction", ha=across, va=up)

    def annotate(
        self,
        label: Label,
        place: Any,
        offset: Any,
        colour: str | None = None,
        size: float = POINTS,
        **how: Any,
    ) -> Any:
        spelt = self.spelt(label, colour, size) | how
        return self.axes.annotate(
            xy=place, xytext=offset, textcoords="offset points", annotation_clip=False, **spelt
        )

    def curve(self, xs: Any, ys: Any, colour: str, width: float = 2.0, **style: Any) -> Array:
        self.axes.plot(xs, ys, color=colour, linewidth=width, solid_capstyle="butt", **style)
        return self.avoid(xs, ys)

    def avoid(self, xs: Any, ys: Any) -> Array:
        """Keeps labels off a line, and returns points along it."""
        steps = np.linspace(0, len(xs) - 1, min(60 * len(xs), 480))
        points = np.column_stack([np.interp(steps, np.arange(len(xs)), v) for v in (xs, ys)])
        self._drawn.append(points)
        return points

    def dot(self, x: float, y: float, colour: str, hollow: bool = False) -> Array:
        face = self.options.palette.paper if hollow else colour
        self.axes.plot(x, y, "o", ms=6.5, mew=1.4, color=colour, mfc=face, zorder=5, clip_on=False)
        return self.avoid([x, x], [y, y])

    def label(
        self, label: Label, along: Array, colour: str, at: float = 1.0, size: float = POINTS
    ) -> None:
        """Beside the line, as near as may be to this share of its visible length."""
        to_screen, frame = self.axes.transData.transform, np.array(self.axes.bbox.extents)
        anchors = to_screen(along[np.isfinite(along).all(axis=1)])
        anchors = anchors[((anchors >= frame[:2] - 1) & (anchors <= frame[2:] + 1)).all(axis=1)]
        if not len(anchors):
            return
        text = self.annotate(label, (0, 0), (0, 0), colour, size, ha="center", va="center")
        half = np.array(text.get_window_extent().size) / 2
        shares = np.linspace(0, 1, 21 if np.ptp(anchors, axis=0).any() else 1)
        share, angle, distance = (a.ravel() for a in np.meshgrid(shares, _ANGLES, _DISTANCES))
        anchors = anchors[np.round(share * (len(anchors) - 1)).astype(int)]
        direction = np.column_stack([np.cos(angle), np.sin(angle)])
        # An edge or a corner of the label faces its anchor.
        centres = anchors + direction * distance[:, None] + half * np.clip(2 * direction, -1, 1)
        costs = 25 * np.abs(share - at) + distance + self._crowding(centres, half, along)
        anchor, centre = anchors[costs.argmin()], centres[costs.argmin()]
        to_data = self.axes.transData.inverted().transform
        text.xy = tuple(to_data(centre))
        self._boxes.append(np.array([centre, half]))
        nearest = np.clip(anchor, centre - half - 2, centre + half + 2)
        if np.hypot(*(nearest - anchor)) > 22:
            xs, ys = to_data([anchor, nearest]).T
            self.curve(xs, ys, colour, 0.6)

    def label_ends(self, lines: Sequence[tuple[Label, Array, str]], side: int) -> None:
        """Level with the lines' ends, in a margin that is added on that side: 1 is the right."""
        ends = [line[np.argmax(side * line[:, 0])] for _, line, _ in lines]
        how: dict[str, Any] = {"ha": "left" if side > 0 else "right", "va": "center"}
        texts = [
            self.annotate(label, end, (0, 0), colour, **how)
            for (label, _, colour), end in zip(lines, ends, strict=True)
        ]
        sizes = np.array([text.get_window_extent().size for text in texts])
        share, limits = (sizes[:, 0].max() + 12) / self.axes.bbox.width, list(self.axes.get_xlim())
        limits[side > 0] += side * np.ptp(limits) * share / (1 - min(share, 0.5))
        self.axes.set_xlim(*limits)
        places = self.axes.transData.transform(ends)
        order, spacing = np.argsort(places[:, 1]), sizes[:, 1].max() + 1
        steps = spacing * np.arange(len(order))
        raised = np.maximum.accumulate(places[order, 1] - steps)
        lowered = np.minimum.accumulate((places[order, 1] - steps)[::-1])[::-1]
        floor = self.axes.bbox.y0 + spacing * 0.7
        for k, height in zip(order, np.maximum((raised + lowered) / 2, floor) + steps, strict=True):
            texts[k].xyann = (4 * side, (height - places[k, 1]) * 72 / _DOTS_PER_INCH)
            centre = (places[k, 0] + side * (6 + sizes[k, 0] / 2), height)
            self._boxes.append(np.array([centre, sizes[k] / 2]))

    def _clearance(self, centres: Array, half: Array, lines: Sequence[Array]) -> Array:
        """How far each box would be from the visible part of the lines."""
        frame = np.array(self.axes.bbox.extents)
        points = self.axes.transData.transform(np.concatenate([np.empty((0, 2)), *lines])[::3])
        points = points[((points >= frame[:2] - 1) & (points <= frame[2:] + 1)).all(axis=1)]
        across, up = (np.abs(centres[:, None, k] - points[None, :, k]) - half[k] for k in (0, 1))
        nearest: Array = np.maximum(across, up).min(axis=1, initial=np.inf)
        return nearest

    def _crowding(self, centres: Array, half: Array, own: Array) -> Array:
        frame = self.axes.bbox.extents + np.array([3, 3, 14, 12])
        beyond = np.maximum(frame[:2] - centres + half, centres + half - frame[2:])
        cost: Array = 60 * np.maximum(beyond, 0).sum(axis=1)
        from_own = self._clearance(centres, half, [own])
        from_others = self._clearance(centres, half, [d for d in self._drawn if d is not own])
        clearance = np.minimum(from_own, from_others)
        # Beside another line it would seem to name that one.
        cost += 3 * np.clip(from_own + 6 - from_others, 0, 12)
        cost += 300 * (clearance < 1) + 12 * np.clip(4 - clearance, 0, 10)
        for centre, other in self._boxes:
            cost += 1000 * (np.abs(centres - centre) < half + other + 4).all(axis=1)
        return cost
