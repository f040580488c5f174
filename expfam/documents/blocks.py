"""The parts of a document. They hold terms and phrases, and know no format and no language."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from expfam.style import Options
from symbolic.notation import Notation
from symbolic.phrases import Phrase
from symbolic.terms import Op, Term

if TYPE_CHECKING:
    import matplotlib.figure

Part: TypeAlias = Phrase | Term | str
Words: TypeAlias = tuple[Part, ...]
"""Running text: phrases, inline maths, and text that is shown as it is."""

Tone: TypeAlias = Literal["plain", "aside", "proved", "refuted", "undecided"]


@dataclass(frozen=True)
class Heading:
    """On slides, levels 1 and 2 start a slide and give its title, and level 3 stands on it."""

    words: Words
    level: int = 1
    numbered: bool = True


@dataclass(frozen=True)
class Paragraph:
    """Unless it is `checked`, its equations are conditions or conventions, and no claims."""

    words: Words
    tone: Tone = "plain"
    checked: bool = True


@dataclass(frozen=True)
class Bullets:
    """`labels`, such as (a) and (b), take the place of the bullets."""

    items: tuple[Words, ...]
    tone: Tone = "plain"
    labels: tuple[Phrase | str, ...] = ()

    @property
    def labelled(self) -> list[Words]:
        """The items, each after its label if it has one."""
        pairs = zip(self.labels, self.items, strict=False)
        return [(label, " ", *item) for label, item in pairs] or list(self.items)


@dataclass(frozen=True)
class Row:
    """`a = b = c`. Each relation may have a reason; where none are given they are all `eq`."""

    sides: tuple[Term, ...]
    relations: tuple[str, ...] = ()
    reasons: tuple[Phrase | None, ...] = ()

    @staticmethod
    def of(equation: Term, reason: Phrase | None = None) -> Row:
        if isinstance(equation, Op) and equation.head in ("eq", "approx"):
            return Row(equation.args, (equation.head,) * (len(equation.args) - 1), (reason,))
        return Row((equation,))


@dataclass(frozen=True)
class Display:
    """Rows that are aligned with one another.

    A `key` display is set off as a result. Slides reveal a `stepwise` one relation by relation.
    """

    rows: tuple[Row, ...]
    key: bool = False
    stepwise: bool = False


@dataclass(frozen=True)
class Legend:
    """Of the symbols in the terms. `unit_carrier` says that h = 1, and `bare` that there is no t.

    A deck that has any legend has a brief one on each slide instead, of that slide's symbols.
    """

    terms: tuple[Term, ...]
    unit_carrier: bool = False
    bare: bool = False
    brief: bool = False


@dataclass(frozen=True)
class Table:
    """One that is too wide is continued below. `notations`, if given, are those of the rows."""

    header: tuple[Words, ...]
    rows: tuple[tuple[Words | Term, ...], ...]
    notations: tuple[Notation, ...] = ()


@dataclass(frozen=True)
class Figure:
    """`name` is for its file, where it needs one. With a caption, notes number it and float it."""

    draw: Callable[[Options], matplotlib.figure.Figure]
    inches: tuple[float, float]
    caption: Words = ()
    name: str = "figure"


@dataclass(frozen=True)
class Widget:
    """HTML that needs nothing else, and is trusted as it is. Other formats leave it out."""

    html: Callable[[Options], str]
    title: Words = ()


@dataclass(frozen=True)
class Break:
    """What follows starts a new slide, and in notes a new page if `page` says so."""

    page: bool = False


@dataclass(frozen=True)
class Directive:
    """A comment for `expfam check`: `expfam: key = value`, or `expfam: skip`."""

    key: str
    value: str = ""


@dataclass(frozen=True)
class Renaming:
    """What follows is written in this notation, as each family has its own fit of the user's."""

    notation: Notation


Block: TypeAlias = (
    Heading
    | Paragraph
    | Bullets
    | Display
    | Legend
    | Table
    | Figure
    | Widget
    | Break
    | Directive
    | Renaming
)


def said(*words: Phrase | Term | str, tone: Tone = "plain") -> Paragraph:
    return Paragraph(words, tone)


def joined(texts: Iterable[Iterable[Part]], between: str) -> Words:
    return tuple(part for text in texts for part in (between, *text))[1:]


def display(*sides: Term) -> Display:
    return Display((Row(sides),))


def displayed(blocks: Iterable[Block]) -> Iterator[Term]:
    for block in blocks:
        if isinstance(block, Display):
            yield from (side for row in block.rows for side in row.sides)
