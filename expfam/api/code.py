"""Results and closed forms as functions of NumPy, PyTorch or JAX."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from expfam.content import card
from expfam.request import Request
from expfam.style.options import FORMATS
from families.further.table import all_results
from families.model import Model, blocks
from families.results import Result, has_matrix_hessian, moved, results
from symbolic.budget import budget
from symbolic.code import LIBRARIES, Function, Removable
from symbolic.errors import InputError, Undecided, Unsupported
from symbolic.terms import Num, Op, Sym, Term, op
from symbolic.trees import free_symbols, has_head, subterms

if TYPE_CHECKING:
    from proofs.claims import Evaluation


def format_and_library(format: str | None) -> tuple[str | None, str | None]:
    """A format that is asked for is one or the other."""
    name = (format or "").strip().lower().removeprefix("py")
    if name and name not in (*FORMATS, *LIBRARIES):
        raise InputError(
            f"format must be one of {', '.join((*FORMATS, *LIBRARIES))}, not {format!r}"
        )
    return (None, name) if name in LIBRARIES else (format, None)


@dataclass(frozen=True)
class Code:
    """`advice` is for when there can be none."""

    specified: Function
    seconds: float
    advice: str = ""

    @staticmethod
    def of_formula(term: Term, request: Request) -> Code:
        return Code(Function("value", term, notation=request.options.notation), request.seconds)

    @staticmethod
    def of_result(result: Result, coordinates: str, request: Request) -> Code:
        """It takes every parameter of each member in turn, then any step dθ, then the constants."""
        model, options = request.family, request.options
        if model.is_abstract:
            raise InputError("`generic` has no code, since its F is unknown: name a family")
        term, own = card.in_units(result, coordinates, options), _symbols(model, coordinates)
        members = sorted({s.member for s in free_symbols(result.left, term) if s.member} or {0})
        parameters = [symbol.but(member=member) for member in members for symbol in own]
        if result.name not in results(model) and term.free.isdisjoint(parameters):
            parameters = []
        stepped = own if coordinates == "ordinary" else blocks(model.theta)
        if result.name == "fisher" and not has_matrix_hessian(stepped):
            parameters += blocks(moved(op("list", *stepped)))
        left = result.left_of(coordinates)
        needed = (*result.given.get(coordinates, ()), *result.provisos.get(coordinates, ()))
        function = Function(
            result.name,
            term,
            (*parameters, *(symbol for symbol in model.constants if symbol in term.free)),
            result.domains[coordinates],
            options.render(op("where", left, *needed) if needed else left, "json"),
            options.notation,
            _removable(result, coordinates, model, members) if parameters else None,
        )
        others = " or ".join(c for c in result.forms if c != coordinates)
        advice = others and f"; try it in {others}"
        if has_head(term, "law"):
            raise Unsupported("it is a distribution, and code computes numbers")
        if has_head(term, "expectation"):
            advice = "; declare the family's support and carrier"
        return Code(function, request.seconds, advice)

    @staticmethod
    def of_evaluation(found: Evaluation, request: Request) -> Code:
        """It takes the symbols that remain, in the order in which the expression names them."""
        named = (part for part in subterms(found.reading) if isinstance(part, Sym))
        closed, options = found.closed, request.options
        by_member = sorted(free_symbols(found.form), key=lambda symbol: symbol.member)
        own = _symbols(request.model, "ordinary") if request.model else ()
        ordered = (s.but(member=other.member) for other in by_member for s in own)
        function = Function(
            "value",
            found.form,
            tuple(s for s in (*named, *ordered, *by_member) if s in found.form.free),
            tuple(c for c in map(closed.put, closed.domain) if c.free),
            options.render(found.reading, "json"),
            options.notation,
        )
        return Code(function, request.seconds)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with budget(self.seconds):
                yield
        except Unsupported as error:
            name = self.specified.description or "this"
            raise Unsupported(f"there is no code for {name}: {error}{self.advice}") from None

    def definition(self, library: str) -> str:
        from symbolic.code.functions import definition

        with self._writing():
            return definition(self.specified, library)

    def source(self, format: str) -> str:
        from symbolic.code.functions import module

        if (library := format_and_library(format)[1]) is None:
            raise InputError(f"code is written for {', '.join(LIBRARIES)}, not {format!r}")
        return module([self.definition(library)], library)

    def function(self) -> Callable[..., Any]:
        from symbolic.code.functions import compiled

        with self._writing():
            return compiled(self.specified)


def _symbols(model: Model, coordinates: str) -> tuple[Sym, ...]:
    if coordinates == "ordinary" and model.ordinary:
        return model.ordinary.symbols
    return blocks(model.eta if coordinates == "eta" else model.theta)


def _removable(
    result: Result, coordinates: str, model: Model, members: Sequence[int]
) -> Removable | None:
    """The one point that the provisos leave out. F tells how far from it to step."""
    from symbolic.code.removable import step_across

    own, provisos = _symbols(model, coordinates), result.provisos.get(coordinates, ())
    points = {condition.args[-1] for condition in provisos if isinstance(condition, Op)}
    if len(points) != 1 or not isinstance(point := points.pop(), Num):
        return None
    theta = model.ordinary.theta if model.ordinary and coordinates == "ordinary" else model.theta
    step = step_across(model.at(model.log_normalizer, theta), own, point.value)
    groups = tuple(tuple(symbol.but(member=member) for symbol in own) for member in members)
    return Removable(groups, point.value, step) if step else None


def card_source(
    request: Request, names: Sequence[str], coordinates: str | None, library: str
) -> tuple[str, bool]:
    """A module of the results, and whether it has all that were asked for by name."""
    from symbolic.code.functions import module

    if coordinates == "all":
        raise InputError("code is in one system of coordinates at a time: theta, eta or ordinary")
    definitions, is_complete = [], True
    for name in card.chosen_results(request.family, names):
        try:
            with budget(request.seconds):
                result = all_results(request.family)[name]
                chosen = str(coordinates if coordinates in result.forms else result.coordinates)
                code = Code.of_result(result, chosen, request)
            definitions.append(code.definition(library))
        except Undecided as error:
            definitions.append(
                textwrap.fill(f"{name}: {error}.", 88, initial_indent="# ", subsequent_indent="# ")
            )
            is_complete = is_complete and not names
    return module(definitions, library), is_complete
