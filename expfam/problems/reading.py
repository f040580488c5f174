"""A file of problems, read and checked. What a table leaves out, it takes from the one above it."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from expfam.givens import setting_of
from expfam.request import Request
from families.declaration.keys import suggestion
from proofs.claims import Setting
from symbolic.errors import InputError, located
from symbolic.files import read_toml

_OPTIONS = ("notation", "members", "units", "digits")
_CONTEXT = ("family", "at", "let", "assume", *_OPTIONS)
_OF_SHEET = ("title", "first", "problem", *_CONTEXT)
_OF_PROBLEM = ("title", "text", "figure", "questions", *_CONTEXT)
_OF_QUESTION = ("ask", "find", "comment", *_CONTEXT)
_SYNONYMS = {"problems": "problem", "question": "questions", "figures": "figure"}


@dataclass(frozen=True, eq=False)
class Context:
    """The family and the numbers that a question is about."""

    request: Request
    keys: Mapping[str, Any]

    @cached_property
    def setting(self) -> Setting:
        return setting_of(self.request, *map(self.keys.get, ("assume", "let", "at")))


@dataclass(frozen=True)
class Question:
    """`find` holds expressions to evaluate and claims to judge."""

    context: Context
    find: tuple[str, ...]
    ask: str = ""
    comment: str = ""


@dataclass(frozen=True)
class Problem:
    number: int
    context: Context
    questions: tuple[Question, ...]
    title: str = ""
    text: str = ""
    figures: tuple[str, ...] = ()


def is_problem_file(given: object) -> bool:
    if isinstance(given, str | PathLike) and Path(given).suffix.lower() == ".toml":
        with suppress(InputError):
            return any(key.lower() in ("problem", "problems") for key in read_toml(Path(given)))
    return False


def _table(value: object, known: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"expected a table of keys, not {value!r}")
    table = {}
    for key, own in value.items():
        if (name := _SYNONYMS.get(key.lower(), key.lower())) not in known:
            raise InputError(f"`{key}` is not a key here. {suggestion(key, known)}")
        if name in table:
            raise InputError(f"the key `{name}` is given twice")
        table[name] = own
    return table


def _texts(table: Mapping[str, Any], key: str) -> tuple[str, ...]:
    given = table.get(key, [])
    listed = given if isinstance(given, list) else [given]
    if not all(isinstance(text, str) for text in listed):
        raise InputError(f"`{key}` must be text in quotes, or a list of such")
    return tuple(listed)


@dataclass(frozen=True)
class Reader:
    """`given` are the command's options, which win over the file's."""

    folder: Path
    given: Mapping[str, Any]

    def sheet(self, data: object) -> tuple[str, list[Problem]]:
        table = _table(data, _OF_SHEET)
        listed, first = table.get("problem"), table.get("first", 1)
        if not listed or not isinstance(listed, list):
            raise InputError("there is no problem in it: start each with a line [[problem]]")
        if not isinstance(first, int) or isinstance(first, bool):
            raise InputError("`first` is the number of the first problem, such as 4")
        context, problems = self._context(table, None), []
        for number, problem in enumerate(listed, first):
            with located(f"problem {number}"):
                problems.append(self._problem(number, _table(problem, _OF_PROBLEM), context))
        return self._words(table, "title"), problems

    def _problem(self, number: int, table: Mapping[str, Any], above: Context) -> Problem:
        context, listed = self._context(table, above), table.get("questions")
        if not listed or not isinstance(listed, list):
            raise InputError('it has no questions, as in questions = ["KL(p_1 || p_2)"]')
        questions = []
        for question in listed:
            own = _table(
                {"find": question} if isinstance(question, str) else question, _OF_QUESTION
            )
            ask, comment = self._words(own, "ask"), self._words(own, "comment")
            if not (find := _texts(own, "find")) and not (ask and comment):
                raise InputError("a question needs `find`, or else both `ask` and `comment`")
            questions.append(Question(self._context(own, context), find, ask, comment))
        title, text = self._words(table, "title"), self._words(table, "text")
        return Problem(number, context, tuple(questions), title, text, _texts(table, "figure"))

    def _context(self, table: Mapping[str, Any], above: Context | None) -> Context:
        own = {key: table[key] for key in _CONTEXT if key in table}
        if above and not own:
            return above
        inherited = dict(above.keys) if above else {}
        for key in own.keys() & {"family", "notation"}:
            if not isinstance(own[key], str):
                raise InputError(f"`{key}` must be text in quotes")
        for key in own.keys() & {"at", "let"}:
            if not isinstance(own[key], dict):
                raise InputError(f"`{key}` must be a table, as in {key} = {{ theta_1 = 0.5 }}")
            own[key] = inherited.get(key, {}) | own[key]
        own["assume"] = (*inherited.get("assume", ()), *_texts(own, "assume"))
        keys = inherited | own
        family = keys.get("family")
        if family and ".toml" in family.lower():
            family = str(self.folder / family)
        options = {key: keys[key] for key in _OPTIONS if key in keys} | dict(self.given)
        return Context(Request.of(family, **options), keys)

    def _words(self, table: Mapping[str, Any], key: str) -> str:
        """Text, or a table of it by language."""
        value = table.get(key, "")
        if isinstance(value, dict) and value:
            by_language = _table(value, ("en", "ko"))
            lang = Request.of(lang=self.given.get("lang")).options.lang
            value = by_language.get(lang, next(iter(by_language.values())))
        if not isinstance(value, str):
            raise InputError(f'`{key}` must be text, or {{ en = "…", ko = "…" }}')
        return " ".join(value.split())
