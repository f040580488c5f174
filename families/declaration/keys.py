"""The keys of a declaration, checked for their names and types and not yet read as mathematics."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from itertools import pairwise
from typing import Any

from symbolic.errors import InputError

FORMAT = 1
MAX_ITEMS = 2_000
_FORMULAS = ("F", "carrier", "density", "based_on")
_LISTS = ("t", "domain", "support", "natural", "aliases")
_SYNONYMS = {"h": "carrier", "statistic": "t", "log_normalizer": "F", "a": "F"}
_MEMBERS = {"support": "x", "domain": "theta"}
_SETS = {
    "Reals": "{0} in reals",
    "Integers": "{0} in integers",
    "Naturals0": "{0} in naturals",
    "Naturals": "{0} in naturals, {0} >= 1",
}
"""SymPy's sets, by the names of their classes."""
_BARE_SET = re.compile(
    r"""( \\?\{ [^{}]* \}                      # {0, 1}
        | [(\[] [^,<>=≤≥]* , [^,<>=≤≥]* [)\]]  # (0, inf)
        | (reals|naturals|integers|[RNZℝℕℤ]|\\mathbb\{[RNZ]\}) (_\S+|[₀₊⁺])?
        ) (\^[^\s<>=]+)?""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class ParameterKeys:
    symbol: str
    range: str = ""
    fixed: bool = False
    replaces: str = ""
    by: str = ""
    natural: str = ""
    hint: str = ""


@dataclass(frozen=True)
class Keys:
    """A formula is text, or a SymPy expression. None marks a list that was left out."""

    t: tuple[Any, ...] | None = None
    F: Any = None
    domain: tuple[Any, ...] | None = None
    support: tuple[Any, ...] | None = None
    carrier: Any = None
    density: Any = None
    based_on: Any = None
    natural: tuple[Any, ...] | None = None
    parameters: Mapping[str, ParameterKeys] = field(default_factory=dict)
    name: Mapping[str, str] = field(default_factory=dict)
    aliases: tuple[str, ...] | None = None
    format: int = FORMAT


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that mends a misspelt name, or lists the names."""
    names = {name.casefold(): name for name in known}
    if close := get_close_matches(word.casefold(), names, n=1):
        return f"Did you mean `{names[close[0]]}`?"
    return f"The choices are {', '.join(names.values())}."


def split_at_commas(text: str) -> tuple[str, ...]:
    """At those outside brackets."""
    cuts, depth = [-1], 0
    for place, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if character in ",;" and not depth and text[place - 1 : place] != "\\":
            cuts.append(place)
    pieces = (text[cut + 1 : end] for cut, end in pairwise([*cuts, len(text)]))
    return tuple(piece for piece in pieces if piece.strip())


def checked_keys(given: Mapping[str, Any]) -> Keys:
    values = _by_name(given, [key.name for key in fields(Keys)], "key", _SYNONYMS)
    if values.get("format", FORMAT) != FORMAT:
        raise InputError(f"this expfam reads format {FORMAT}, not format {values['format']}")
    for key in values.keys() & _LISTS:
        is_many = isinstance(values[key], list | tuple) or getattr(values[key], "is_Matrix", False)
        items = values[key] if is_many else [values[key]]
        if key in ("t", "natural") and _is_text(values[key]):
            items = split_at_commas(values[key])
        if len(items) > MAX_ITEMS:
            raise InputError(f"`{key}` has more entries than the limit of {MAX_ITEMS:,}")
        if not items and key in ("t", "natural"):
            raise InputError(f"`{key}` is empty")
        values[key] = tuple(_formula(key, item) for item in items)
    for key in values.keys() & _FORMULAS:
        values[key] = _formula(key, values[key])
    name = values.get("name", {})
    values["name"] = {"en": name} if isinstance(name, str) else name
    if not isinstance(name, str | dict) or not all(map(_is_text, values["name"].values())):
        raise InputError('`name` must be text, or a table such as { en = "Spin", ko = "스핀" }')
    if not isinstance(parameters := values.get("parameters", {}), dict):
        raise InputError('`parameters` must be a table, with lines such as mean = "mu"')
    values["parameters"] = {key: _parameter(key, entry) for key, entry in parameters.items()}
    return Keys(**values)


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _by_name(
    given: Mapping[str, Any], known: list[str], what: str, synonyms: Mapping[str, str]
) -> dict[str, Any]:
    names = {name.casefold(): name for name in known}
    values: dict[str, Any] = {}
    for key, value in given.items():
        if (name := names.get(key.casefold())) is None:
            meant = synonyms.get(key.casefold(), key)
            raise InputError(f"`{key}` is not a {what}. {suggestion(meant, known)}")
        if name in values:
            raise InputError(f"the {what} `{name}` is given twice")
        if value is not None:
            values[name] = value
    return values


def _membership(key: str, value: Any) -> Any:
    """A set, in text or of SymPy's, as the condition that the sample or θ is in it."""
    member = _MEMBERS[key]
    if isinstance(value, int | float):
        raise InputError(f'`{key}` holds conditions, such as "0 < {member} < 1", not {value}')
    if _is_text(value) and _BARE_SET.fullmatch(value.strip()):
        return f"{member} in {value}"
    if isinstance(value, set) or getattr(value, "is_FiniteSet", False):
        return f"{member} in {{{', '.join(sorted(map(str, value)))}}}"
    if getattr(value, "is_Interval", False):
        import sympy

        return value.as_relational(sympy.Symbol(member, real=True))
    return _SETS.get(type(value).__name__, "").format(member) or value


def _formula(key: str, value: Any) -> Any:
    if key in _MEMBERS:
        value = _membership(key, value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    if not _is_text(value) and not hasattr(value, "free_symbols"):
        raise InputError(f"`{key}` must be a formula in quotes, not {value!r}")
    return value


def _parameter(keyword: str, entry: Any) -> ParameterKeys:
    table = {"symbol": entry} if _is_text(entry) else entry
    if not isinstance(table, dict):
        raise InputError(f"the parameter `{keyword}` must be a symbol in quotes, or a table")
    known = [key.name for key in fields(ParameterKeys)]
    values: dict[str, Any] = {"symbol": keyword}
    values |= _by_name(table, known, f"key of the parameter `{keyword}`", {})
    for key, value in values.items():
        if not isinstance(value, bool if key == "fixed" else str):
            expected = "true or false" if key == "fixed" else "text in quotes"
            raise InputError(f"`{key}` of the parameter `{keyword}` must be {expected}")
    if ("replaces" in values) != ("by" in values) + ("natural" in values):
        raise InputError(f"in the parameter `{keyword}`, `replaces` goes with `by` or `natural`")
    return ParameterKeys(**values)
