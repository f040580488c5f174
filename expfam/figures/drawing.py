"""A whole figure, with one panel for each kind. Importing this loads matplotlib."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from expfam.figures import curves, inches, members
from expfam.figures.canvas import POINTS, Canvas
from expfam.figures.labels import known_parameters
from expfam.figures.numbers import numbers_of
from expfam.figures.scene import Scene
from expfam.style import Options

_PAINTERS = {
    "bregman": curves.bregman,
    "dual": curves.dual,
    "fisher": curves.fisher,
    "distributions": members.distributions,
    "logits": members.logits,
    "ellipses": members.ellipses,
}
_MARGINS = (0.52, 0.33)
"""To the left and the right of a panel, in inches."""


def draw(panels: Sequence[tuple[Scene, str]], hide: bool, options: Options) -> Figure:
    figure = Canvas.figure(inches(len(panels)), options)
    width = figure.get_figwidth()
    for place, (scene, kind) in enumerate(panels):
        left = place / len(panels) + _MARGINS[0] / width
        frame = (left, 0.115, 1 / len(panels) - sum(_MARGINS) / width, 0.77)
        canvas = Canvas(figure, frame, options)
        _PAINTERS[kind](canvas, numbers_of(scene), hide)
        if stated := known_parameters(scene):
            how = {"xycoords": "axes fraction", "ha": "right", "va": "top"}
            canvas.annotate(stated, (1, 1), (18, 25), None, POINTS - 1.5, **how)
    return figure
