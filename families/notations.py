"""Notations by name or by map, and what happens when two things want the same letter."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace

from families import roles
from families.spelling import BREGMAN, DIVERGENCE
from symbolic.errors import InputError
from symbolic.notation import Notation
from symbolic.phrases import Phrase, phrase
from symbolic.printing.letters import GREEK, VARIANTS
from symbolic.terms import Sym

ROLE_SYMBOLS = {
    symbol.role: symbol
    for symbol in (
        *(DIVERGENCE, BREGMAN, roles.MEMBER, roles.THETA, roles.LOG_NORMALIZER, roles.ETA),
        *(roles.CONJUGATE, roles.FISHER, roles.STATISTIC, roles.CARRIER),
    )
}

# A role for which a book has no letter keeps ours: Bishop writes F as −ln g(η).
PRESETS = {
    "default": "",
    "wainwright-jordan": "F=A, eta=mu, t=phi",
    "murphy": "F=A, theta=eta, eta=m, t=T, I=F",
    "bishop": "theta=eta, eta=mu, t=u",
    "amari": "F=psi, F*=phi, I=G, B=D",
}

_NAME_OF = {letter: name for name, letter in GREEK.items()} | {"ϕ": "phi"}
_RESERVED = {"e": "the constant e", "pi": "the constant π", "x": "the sample"}
_RESERVED |= {"H": "the entropy", "E": "the expectation"}
_ROLE_BY_KEY = {role.lower(): role for role in ROLE_SYMBOLS} | {"fstar": "F*", "f^*": "F*"}
# These are only ever written before arguments, where no variable can be meant.
_NEVER_VARIABLES = ("KL", "B", "p", "F*")
_SPARES = {"theta": "xi", "eta": "nu", "F": "A", "I": "J", "t": "T", "h": "g", "mu": "m", "m": "mu"}
_LAST_RESORTS = ("nu", "xi", "omega", "tau", "rho", "chi", *"uvwabcrsyz")


def _plain_name(text: str) -> str:
    name = unicodedata.normalize("NFC", text).strip().removeprefix("\\")
    return _NAME_OF.get(name.replace("µ", "μ"), name)


def role_named(key: str) -> str:
    """The role that a key of a map or a file means: `theta`, `θ`, `F*`, `fstar`."""
    if role := _ROLE_BY_KEY.get(_plain_name(key).lower()):
        return role
    raise InputError(f"{key.strip()!r} is no role; the roles are {', '.join(ROLE_SYMBOLS)}")


def parse_notation(spec: str | None = None, members: str | Sequence[str] | None = None) -> Notation:
    """A preset, a map (`F=A, theta=eta, eta=mu`), or a preset and then changes to it."""
    letters: dict[str, str] = {}
    given: set[str] = set()
    for entry in filter(str.strip, (spec or "").split(",")):
        key, is_pair, value = entry.partition("=")
        if not is_pair:
            letters |= dict(parse_notation(_preset(entry)).letters)
            continue
        if (role := role_named(key)) in given:
            raise InputError(f"the notation gives {role} a letter twice")
        given.add(role)
        letters[role] = _letter(role, value)
    notation = Notation(tuple(letters.items()), _members(members))
    _refuse_shared_letters(notation)
    return notation


def _preset(name: str) -> str:
    key = re.sub(r"[\s_&–-]+", "-", name.strip().lower())
    if key in PRESETS:
        return PRESETS[key]
    guess = "".join(f"; did you mean {p}?" for p in difflib.get_close_matches(key, PRESETS, 1))
    raise InputError(
        f"unknown notation {name.strip()!r}: give one of {', '.join(PRESETS)}, "
        f"or a map such as 'F=A, eta=mu'{guess}"
    )


def _letter(role: str, text: str) -> str:
    name = _plain_name(text)
    if name in _RESERVED:
        raise InputError(f"{role} can't be written {name}, which is {_RESERVED[name]}")
    is_letter = name in GREEK or name in VARIANTS or re.fullmatch(r"[A-Za-z]", name)
    if not is_letter and (role, name) != ("KL", "KL"):
        raise InputError(f"{role} needs one Latin or Greek letter (A, mu), not {text.strip()!r}")
    return name


def _refuse_shared_letters(notation: Notation) -> None:
    owners: dict[tuple[str, str], str] = {}
    for role, symbol in ROLE_SYMBOLS.items():
        name = notation.letter(symbol)
        if (other := owners.setdefault((name, notation.mark(symbol)), role)) != role:
            raise InputError(
                f"the notation writes both {other} and {role} as {name}; "
                "give one of them another letter"
            )


def _members(members: str | Sequence[str] | None) -> tuple[str, ...]:
    if members is None:
        return Notation().members
    listed = members.split(",") if isinstance(members, str) else members
    labels = tuple(_plain_name(str(label)) for label in listed)
    for label in labels:
        if not label.isalnum():
            raise InputError(f"a member's name is made of letters and digits, unlike {label!r}")
    if len(set(labels)) < max(len(labels), 2):
        raise InputError("members needs two or more different names, such as T,S")
    return labels


def fit_notation(
    notation: Notation, defaults: Iterable[str] = (), own: Iterable[str] = ()
) -> tuple[Notation, tuple[Phrase, ...]]:
    """The notation made safe for a family, and notes on what had to move.

    `defaults` are the names of the symbols that the declaration brings, and `own` those that the
    user chose. What the user chose stays, be it a role's letter or a symbol; if both, it's refused.
    """
    own_names = sorted(set(own))
    names = [*own_names, *sorted(set(defaults) - set(own_names))]
    letters, renamed, notes = dict(notation.letters), dict(notation.renamed), []
    taken = {*map(_stem, names), *map(notation.letter, ROLE_SYMBOLS.values())}

    def spare(name: str) -> str:
        numbered = (name * length for length in range(2, len(taken) + 3))
        choices = (_SPARES.get(name, name), *_LAST_RESORTS, *numbered)
        taken.add(choice := next(choice for choice in choices if choice not in taken))
        return choice

    for role, symbol in ROLE_SYMBOLS.items():
        letter = notation.letter(symbol)
        rivals = [name for name in names if _stem(notation.letter(Sym(name))) == letter]
        if not rivals or (role in _NEVER_VARIABLES and role not in letters):
            continue
        if role not in letters:
            letters[role] = spare(letter)
            notes.append(phrase("notation.role_moved", old=Sym(letter), new=Sym(letters[role])))
        elif rivals[0] in own_names:
            raise InputError(
                f"{rivals[0]} is your own symbol, but the notation writes {role} as {letter}; "
                "rename one of them"
            )
        else:
            stem = spare(letter)
            renamed |= {name: stem + name.removeprefix(letter) for name in rivals}
            notes.append(phrase("notation.symbol_moved", role=symbol, new=Sym(stem)))
    fitted = replace(
        notation,
        letters=tuple(letters.items()),
        renamed=tuple(renamed.items()),
        in_use=frozenset(_stem(renamed.get(name, name)) for name in names),
    )
    return fitted, tuple(notes)


def _stem(name: str) -> str:
    return name.partition("_")[0]
