"""A LaTeX package of results, for formulas inside the user's own document."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from expfam.documents.blocks import Legend, display
from expfam.documents.document import template
from expfam.documents.formulas import as_maths, set_display
from expfam.documents.latex import HANGUL, colour_definitions
from expfam.documents.legend import legend_table
from expfam.documents.setting import HOST_SLIDE, key_of
from expfam.style import Options
from symbolic.terms import Term


class Macro(NamedTuple):
    """One form of a result. The main one has no `coordinates`."""

    family: str
    result: str
    coordinates: str
    sides: tuple[Term, Term]
    legend: Legend
    options: Options


def _definitions(macro: Macro) -> Iterator[str]:
    options = macro.options.but(format="latex", named_colours=True)
    (equation,) = set_display(display(*macro.sides), options, HOST_SLIDE.width)
    parts = {
        "equation": as_maths(equation, options),
        "value": options.render(macro.sides[1]),
        "legend": legend_table(key_of(macro.legend, options).entries, options, HOST_SLIDE.width),
    }
    name = f"{macro.family}/{macro.result}/{macro.coordinates}"
    return (rf"\expfam@define{{{part}/{name}}}{{{tex}}}" for part, tex in parts.items())


def _contents(macros: Iterable[Macro]) -> Iterator[str]:
    results: dict[str, dict[str, None]] = {}
    for macro in macros:
        results.setdefault(macro.family, {})[macro.result] = None
    return (f"% {family}: {', '.join(names)}" for family, names in results.items())


def package(macros: Sequence[Macro], options: Options) -> str:
    body = [definition for macro in macros for definition in _definitions(macro)]
    korean = [r"\RequirePackage{kotex}"] if any(map(HANGUL.search, body)) else []
    head = [*_contents(macros), template("package.tex"), *korean, *colour_definitions(options)]
    return "\n".join([*head, "", *body, ""])
