"""Displays as lines of a given width, aligned, each reason in its place. All formats use these."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from expfam import words
from expfam.documents.blocks import Display, Row
from expfam.documents.prose import SMALL, Pieces, line_height, width_of, wrapped
from expfam.style import Options
from symbolic.phrases import Phrase
from symbolic.printing import Line, lines
from symbolic.printing.tex import shielded
from symbolic.terms import ONE, Term

GUTTER = 2.0
"""The least room between a formula and its reason, in ems."""

_REASON_GAP, _SAFETY, _NARROWEST, _SHORT = 0.35, 0.97, 14, 4


@dataclass(frozen=True)
class SetLine:
    """`step` counts the display's relations from 0, and `width` is that of the right part."""

    left: str
    right: str
    step: int
    width: float
    height: float
    reason: Pieces = ()


@dataclass(frozen=True)
class Formula:
    """Lines that share one alignment, whose left parts take `margin`.

    Reasons stand in a column of their own, unless there is an `overhang`: then they end that far
    past the widest line, and reach back under it. An unchecked formula is no claim by itself.
    """

    display: Display
    lines: tuple[SetLine, ...]
    margin: float
    overhang: float | None = None
    checked: bool = True

    @property
    def width(self) -> float:
        return self.margin + max(line.width for line in self.lines)

    @property
    def height(self) -> float:
        return sum(line.height for line in self.lines)

    @property
    def has_reasons(self) -> bool:
        return any(line.reason for line in self.lines)

    def reveal(self, line: SetLine) -> int:
        """The number of clicks after which a slide shows the line."""
        return line.step if self.display.stepwise else 0


def steps_in(row: Row) -> int:
    return max(len(row.sides) - 1, 1)


def reasoned(row: Row, options: Options, width: float) -> list[tuple[Line, Phrase | None]]:
    """The row's lines, each reason with the first line of its link."""
    reasons = dict(enumerate(row.reasons, 1))
    return [
        (line, reasons.pop(line.link, None))
        for line in lines(row.sides, options.style, width, row.relations)
    ]


def _set_row(row: Row, options: Options, width: float) -> tuple[float, list[SetLine]]:
    laid = reasoned(row, options, width)
    margin = width_of(row.sides[:1], options) if any(line.left for line, _ in laid) else 0
    return margin, [
        SetLine(
            line.left,
            line.right,
            max(line.link - 1, 0),
            line.width - margin,
            line.height,
            words.pieces(reason, options) if reason else (),
        )
        for line, reason in laid
    ]


def set_display(display: Display, options: Options, width: float) -> list[Formula]:
    """Rows are aligned with one another for as long as they fit the width together."""
    formulas: list[Formula] = []
    for row in display.rows:
        margin, own = _set_row(row, options, width)
        alone = Formula(replace(display, rows=(row,)), tuple(own), margin)
        if formulas and (joined := _joined(formulas[-1], alone)).width <= width * _SAFETY:
            formulas[-1] = joined
        else:
            formulas.append(alone)
    return [_with_reasons_placed(formula, options, width) for formula in formulas]


def _joined(above: Formula, below: Formula) -> Formula:
    done = sum(map(steps_in, above.display.rows))
    return Formula(
        replace(above.display, rows=above.display.rows + below.display.rows),
        (*above.lines, *(replace(line, step=line.step + done) for line in below.lines)),
        max(above.margin, below.margin),
    )


def _with_reasons_placed(formula: Formula, options: Options, width: float) -> Formula:
    """In a column where there is room for one, and otherwise flush right."""
    room = width * _SAFETY
    longest = max(width_of(line.reason, options) for line in formula.lines)
    if not longest or formula.width + GUTTER + SMALL * longest <= room:
        return replace(formula, lines=tuple(_given(x, x.reason, options) for x in formula.lines))
    steps = (list(own) for _, own in groupby(formula.lines, lambda line: line.step))
    placed = (
        x for own in steps for x in _flush_right(own, formula, options, room - formula.margin)
    )
    formula = replace(formula, lines=tuple(placed))
    return replace(formula, overhang=round(max(room - formula.width, 0), 1))


def _given(line: SetLine, reason: Pieces, options: Options) -> SetLine:
    height = SMALL * line_height(reason, options) + _REASON_GAP
    return replace(line, reason=reason, height=max(line.height, height))


def _flush_right(
    step: list[SetLine], formula: Formula, options: Options, room: float
) -> list[SetLine]:
    """Beside a line that has room; else the step is broken again, or the reason goes under it."""
    start = next((k for k, line in enumerate(step) if line.reason), None)
    if start is None:
        return step
    reason = step[start].reason
    before, own = step[:start], [replace(line, reason=()) for line in step[start:]]
    spare = room - GUTTER - SMALL * width_of(reason, options)
    if all(line.width > spare for line in own) and spare >= _NARROWEST:
        own = _narrowed(own, formula.display, options, spare)
    for k, line in enumerate(own):
        if line.width <= spare:
            return [*before, *own[:k], _given(line, reason, options), *own[k + 1 :]]
    parts = wrapped(reason, options, (room + formula.margin) / SMALL)
    return [*before, *own, *(_given(SetLine("", "", own[0].step, 0, 0), p, options) for p in parts)]


def _narrowed(
    own: list[SetLine], display: Display, options: Options, width: float
) -> list[SetLine]:
    """The step at that width, if it grows by little and keeps its matrices whole."""
    side = [side for row in display.rows for side in row.sides[-steps_in(row) :]][own[0].step]
    relation = [head for row in display.rows for head in _relations(row)][own[0].step]
    _, narrow = _set_row(Row((ONE, side), (relation,)), options, width / _SAFETY)
    narrow = [line for line in narrow if line.right != "1"]  # which stood in for the left side
    if any(":=" in line.right for line in narrow) or len(narrow) > 1.5 * len(own) + 1:
        return own
    lefts = [own[0].left, *[""] * len(narrow)]
    return [replace(x, left=left, step=own[0].step) for x, left in zip(narrow, lefts, strict=False)]


def _relations(row: Row) -> list[str]:
    return [*row.relations, *["eq"] * len(row.sides)][: steps_in(row)]


def split_display(display: Display, steps: int) -> tuple[Display, Display]:
    """The first steps and the others. A chain that goes on repeats its left side."""
    head: list[Row] = []
    tail: list[Row] = []
    for row in display.rows:
        if steps >= steps_in(row):
            head.append(row)
        elif steps <= 0:
            tail.append(row)
        else:
            relations = _relations(row)
            onward = "approx" if "approx" in relations[:steps] else relations[steps]
            head.append(Row(row.sides[: steps + 1], tuple(relations[:steps]), row.reasons[:steps]))
            sides = (row.sides[0], *row.sides[steps + 1 :])
            tail.append(Row(sides, (onward, *relations[steps + 1 :]), row.reasons[steps:]))
        steps -= steps_in(row)
    return replace(display, rows=tuple(head)), replace(display, rows=tuple(tail))


def terms_of(formula: Formula) -> Iterator[Term]:
    yield from (side for row in formula.display.rows for side in row.sides)
    yield from (piece for line in formula.lines for piece in line.reason if isinstance(piece, Term))


def as_environment(
    formula: Formula,
    name: str,
    reason: Callable[[Pieces], str],
    cell: Callable[[str, SetLine], str] = lambda tex, _: tex,
) -> str:
    r"""Rows of `left &= right && \text{reason}`. `cell` may wrap each of the three."""

    lines_of = Counter(line.step for line in formula.lines)

    def row(line: SetLine, below: SetLine | None) -> str:
        left, right = (part and cell(part, line) for part in (line.left, line.right))
        beside = rf" && \text{{{cell(reason(line.reason), line)}}}" if line.reason else ""
        # No page ends within a short chain or a short step.
        goes_on = below is not None and below.step == line.step
        is_held = len(formula.lines) <= _SHORT or (goes_on and lines_of[line.step] <= _SHORT)
        star = "*" * (name != "aligned" and is_held)
        return shielded(f"{left} &{right}{beside}".lstrip()) + rf" \\{star}" * bool(below)

    rows = map(row, formula.lines, [*formula.lines[1:], None])
    pairs = "{2}" * name.startswith("alignat")
    return "\n".join([rf"\begin{{{name}}}{pairs}", *rows, rf"\end{{{name}}}"])


def as_maths(formula: Formula, options: Options) -> str:
    """One formula that needs no definitions of ours, for TeX and for KaTeX."""

    def reason(text: Pieces) -> str:
        said = r"\footnotesize " + "".join(
            words.escape(piece, "latex") if isinstance(piece, str) else f"${options.render(piece)}$"
            for piece in text
        )
        if formula.overhang is None:
            return r"\quad" + said
        # The environment puts an em between its columns.
        return rf"\hspace{{{formula.overhang - 1:.1f}em}}\llap{{{said}}}"

    first, *others = formula.lines
    if not others and not first.reason:
        return f"{first.left} {first.right}".strip()
    return as_environment(formula, "aligned", reason)


def spoken(formula: Formula, options: Options) -> str:
    """As plain text, for those who can't see its picture."""
    style = options.but(format="json").style
    rows = (lines(row.sides, style, relations=row.relations) for row in formula.display.rows)
    return "; ".join("".join(line.left + line.right for line in row) for row in rows)
