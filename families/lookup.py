"""What FAMILY names: a catalog entry with its keywords, a file, a convex function, or `generic`."""

import json
import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path

from families import keywords
from families.catalog import catalog, catalog_name
from families.declaration import convex, declare
from families.declaration.keys import split_at_commas
from families.model import Member, Model
from families.quantities import applied
from families.roles import CARRIER, LOG_NORMALIZER, SAMPLE, STATISTIC, THETA
from symbolic.errors import InputError, located
from symbolic.files import parse_toml, read_toml
from symbolic.phrases import phrase
from symbolic.reading import Scope, read
from symbolic.terms import Sym, Term, op

_CALL = re.compile(r"(\{.*\}|.*\.toml|[^()]*+)\s*(?:\((.*)\))?", re.DOTALL | re.IGNORECASE)
_KEYWORD = re.compile(r"\s*(?P<keyword>\w+)\s*=(?P<value>.*)", re.DOTALL)


def find_model(text: str, folder: Path = Path()) -> Model:
    """A file's name is taken from `folder`."""
    name, arguments = name_and_arguments(text)
    if not _is_file(name):
        return _named(unicodedata.normalize("NFC", name), arguments)
    keys = read_toml(path := folder / name)
    with located(str(path)):
        model = declare(keys, default_name=path.stem)
    return with_arguments(model, arguments)


def _is_file(name: str) -> bool:
    return name.casefold().endswith(".toml")


def inline(value: object) -> str:
    """Keys as an inline table. A JSON string is a TOML string too."""
    if isinstance(value, Mapping):
        pairs = (
            f"{k if k.isascii() and k.isidentifier() else inline(k)} = {inline(v)}"
            for k, v in value.items()
            if v is not None
        )
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(inline, value))}]"
    return json.dumps(value if isinstance(value, int | float) else str(value), ensure_ascii=False)


def portable(text: str) -> str:
    """What names the same family without a file beside it."""
    name, _ = name_and_arguments(text := text.strip())
    if not _is_file(name):
        return text
    keys = read_toml(Path(name))
    named = {} if "name" in map(str.casefold, keys) else {"name": Path(name).stem}
    return inline(named | keys) + text.removeprefix(name).strip()


@lru_cache(maxsize=256)
def _named(name: str, arguments: tuple[str, ...]) -> Model:
    if name.casefold() == "convex":
        if not arguments:
            raise InputError("`convex` needs a function, as in convex(x^2)")
        return convex(arguments[0], arguments[1:])
    if name.startswith("{"):
        model = declare(parse_toml(f"_ = {name}", "the family in braces")["_"])
    else:
        model = generic() if name.casefold() == "generic" else catalog_model(name)
    return with_arguments(model, arguments)


def catalog_model(name: str) -> Model:
    return _catalog_model(catalog_name(name))


@cache
def _catalog_model(name: str) -> Model:
    return declare(catalog()[name])


def find_member(name: str, given: Mapping[str, Term]) -> Member:
    return keywords.member_of(catalog_model(name), given)


def name_and_arguments(text: str) -> tuple[str, tuple[str, ...]]:
    if (call := _CALL.fullmatch(text.strip())) is None:
        raise InputError(f"the brackets in `{text}` don't balance")
    return call[1].strip(), split_at_commas(call[2] or "")


def with_arguments(model: Model, arguments: tuple[str, ...]) -> Model:
    if not arguments:
        return model
    texts: dict[str, str] = {}
    for argument in arguments:
        if (pair := _KEYWORD.fullmatch(argument)) is None:
            known = ", ".join(keywords.slots(model)) or "none"
            raise InputError(
                f"`{argument.strip()}` needs a keyword, as in `name=value`. "
                f"The keywords are: {known}"
            )
        if (keyword := keywords.slot(model, pair["keyword"]).keyword) in texts:
            raise InputError(f"the keyword `{keyword}` is given twice")
        texts[keyword] = pair["value"].strip()
    given = {keyword: read(text, Scope()) for keyword, text in texts.items()}
    # A lone name in a vector's or a matrix's slot takes that shape, in the other slots too.
    wanted = {v: keywords.shaped(model, k, given) for k, v in given.items() if isinstance(v, Sym)}
    reshaped = [s.but(shape=w.shape, symmetric=w.symmetric) for s, w in wanted.items() if w.shape]
    if reshaped:
        given = {keyword: read(text, Scope.of(*reshaped)) for keyword, text in texts.items()}
    return keywords.with_keywords(model, given)


@cache
def generic() -> Model:
    """Abstract F, t and h, with θ of any length."""
    size = Sym("n", role="unnamed")
    theta = THETA.but(shape=(size,))
    return Model(
        name="generic",
        titles={"en": "Any exponential family", "ko": "일반 지수족"},
        theta=theta,
        log_normalizer=applied(LOG_NORMALIZER, theta),
        domain=(op("posdef", applied(LOG_NORMALIZER, theta, 2)),),
        constants=(size,),
        constant_conditions=(op("integer", size), op("ge", size, 1)),
        sample=SAMPLE,
        statistic=applied(STATISTIC.but(shape=(size,)), SAMPLE),
        carrier=applied(CARRIER, SAMPLE),
        assumptions=(phrase("declared.normalized"), phrase("declared.minimal")),
    )
