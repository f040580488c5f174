"""The catalog's files by name. Nothing here reads mathematics, so listing it is instant."""

import re
import tomllib
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import Any

from symbolic.errors import InputError


@cache
def catalog() -> dict[str, dict[str, Any]]:
    """The keys of each declaration."""
    paths = sorted((p for p in files(__name__).iterdir() if p.name.endswith(".toml")), key=str)
    return {p.name.removesuffix(".toml"): tomllib.loads(p.read_text("utf-8")) for p in paths}


def _folded(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold()).removesuffix("distribution").removesuffix("분포")


@cache
def _by_spelling() -> dict[str, str]:
    return {
        _folded(spelling): name
        for name, keys in catalog().items()
        for spelling in (name, *keys["name"].values(), *keys.get("aliases", ()))
    }


def catalog_name(spelling: str) -> str:
    """Case, hyphens and aliases don't matter."""
    known = _by_spelling()
    if (name := known.get(_folded(spelling))) is not None:
        return name
    others = {"generic", "convex"} - {_folded(spelling)}
    close = get_close_matches(_folded(spelling), [*known, *others], n=1, cutoff=0.7)
    advice = (
        f"Did you mean `{known.get(close[0], close[0])}`?"
        if close
        else "`expfam list` shows the catalog, and a file's name ends in .toml."
    )
    raise InputError(f"there is no family `{spelling}`. {advice}")
