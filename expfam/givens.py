"""What the user assumes, names and gives values to, as the checker takes it."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from expfam.request import Request
from families.notations import parse_notation
from proofs import claims
from symbolic.errors import InputError
from symbolic.notation import Notation

Texts: TypeAlias = str | Iterable[str] | None
Values: TypeAlias = Mapping[str, Any] | Texts


def _each(texts: Texts | Mapping[str, Any]) -> list[str]:
    if isinstance(texts, Mapping):
        return [f"{name} = {value}" for name, value in texts.items()]
    return [texts] if isinstance(texts, str) else list(texts or ())


def _pairs(values: Values) -> list[tuple[str, Any]]:
    if isinstance(values, Mapping):
        return [(str(name), value) for name, value in values.items()]
    pairs = [text.partition("=") for text in _each(values)]
    for name, sign, value in pairs:
        if not (name.strip() and sign and value.strip()):
            raise InputError(f"`{name}{sign}{value}` gives no value: write it as in theta_1=0.5")
    return [(name, value) for name, _, value in pairs]


def own_notation(request: Request) -> Notation:
    """As the user gave it, before it was fitted to the family."""
    return parse_notation(request.given.get("notation"), request.given.get("members"))


def setting_of(
    request: Request, assume: Texts = None, let: Values = None, at: Values = None
) -> claims.Setting:
    setting = claims.Setting.of(request.model, own_notation(request), request.options.units)
    for text in _each(assume):
        setting = setting.assuming(text)
    for text in _each(let):
        setting = setting.letting(text)
    for name, value in _pairs(at):
        setting = setting.at(name, value)
    return setting
