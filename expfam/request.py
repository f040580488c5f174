"""A family with the options under which it is shown: where every command starts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from inspect import signature
from os import PathLike, fspath
from typing import Any

from expfam.style import Options
from families.declaration.keys import suggestion
from families.letters import fit_to_model
from families.lookup import find_model, portable
from families.model import Model
from symbolic.budget import DEFAULT_SECONDS, budget
from symbolic.errors import InputError, Undecided
from symbolic.phrases import Phrase

OPTION_NAMES = (*signature(Options.parse).parameters, "timeout")


@dataclass(frozen=True)
class Request:
    """`given` are the options as the user gave them, and `options` are fitted to the model.

    `source` names the family as FAMILY would, with no need of a file.
    """

    model: Model | None
    options: Options
    seconds: float
    notes: tuple[Phrase, ...] = ()
    given: Mapping[str, Any] = field(default_factory=dict)
    source: str = ""

    @staticmethod
    def of(family: object = None, **given: Any) -> Request:
        """The family is a model, anything that holds a request, a path, or what FAMILY accepts."""
        for name in given.keys() - OPTION_NAMES:
            raise InputError(f"there is no option `{name}`. {suggestion(name, OPTION_NAMES)}")
        given = {name: value for name, value in given.items() if value is not None}
        source = ""
        if isinstance(earlier := getattr(family, "request", family), Request):
            family, given, source = earlier.model, {**earlier.given, **given}, earlier.source
        seconds = seconds_of(given.get("timeout", DEFAULT_SECONDS))
        options = Options.parse(**{name: v for name, v in given.items() if name != "timeout"})
        if isinstance(family, str | PathLike):
            text = fspath(family)
            with declaring(seconds):
                family, source = find_model(text), portable(text)
        if family is None:
            return Request(None, options, seconds, (), given)
        if not isinstance(family, Model):
            raise InputError(f"a family is a Family, a name or a file, not {family!r}")
        notation, notes = fit_to_model(options.notation, family)
        return Request(family, options.but(notation=notation), seconds, notes, given, source)

    @property
    def family(self) -> Model:
        if self.model is None:
            raise InputError("a family is needed here")
        return self.model


def one_or_many(given: object) -> list[object]:
    """A list, or anything else that yields items, as `Path.glob` does; or a single item."""
    if isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping):
        return list(given)
    return [given]


def seconds_of(timeout: object) -> float:
    if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not timeout > 0:
        raise InputError(f"timeout must be a positive number of seconds, not {timeout!r}")
    return timeout


@contextmanager
def declaring(seconds: float) -> Iterator[None]:
    """A declaration that can't be checked at all is refused."""
    try:
        with budget(max(seconds, 2)):
            yield
    except Undecided as error:
        raise InputError(f"the declaration could not be checked: {error}") from None
