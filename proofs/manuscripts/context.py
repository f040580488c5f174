"""What the comments and definitions so far have said."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from families.declaration.keys import suggestion
from families.lookup import find_model
from families.notations import parse_notation
from proofs.claims import Setting
from proofs.manuscripts.sources import Directive
from proofs.names.scope import Definition
from symbolic.budget import budget
from symbolic.errors import InputError, Undecided
from symbolic.notation import Notation

KEYS = ("family", "assume", "let", "at", "notation", "members", "units", "skip")


@dataclass(frozen=True)
class Context:
    """`notation` is as the author gave it, and the setting's is fitted to the family.

    The running text, and no comment, has defined its `own` names. To the `examples` among them
    it has given a number in passing, as in "μ = 0".
    """

    setting: Setting
    notation: Notation
    examples: tuple[Definition, ...] = ()
    own: frozenset[str] = frozenset()

    def defining(self, definition: Definition, is_inline: bool) -> Context:
        others = tuple(each for each in self.examples if each.name != definition.name)
        is_example = is_inline and not (definition.value.free or definition.parameters)
        setting = replace(self.setting, scope=self.setting.scope.defining(definition))
        examples = others + (definition,) * is_example
        return Context(setting, self.notation, examples, self.own | {definition.name})

    def general(self) -> Context:
        """Without the examples."""
        scope, gone = self.setting.scope, {each.name for each in self.examples}
        scope = scope.but(
            names={name: term for name, term in scope.names.items() if name not in gone},
            definitions=tuple(each for each in scope.definitions if each not in self.examples),
        )
        return replace(self, setting=replace(self.setting, scope=scope), examples=())

    def obeying(self, directive: Directive, seconds: float) -> Context:
        try:
            with budget(max(seconds, 2)):
                context = self.general()._obeying(directive)
                for example in self.examples * (directive.key != "family"):
                    if context.setting.scope.is_free(example.name):
                        context = context.defining(example, is_inline=True)
                return context
        except (InputError, Undecided) as error:
            raise directive.place.error(error) from None

    def _obeying(self, directive: Directive) -> Context:
        key, value, setting = directive.key, directive.value, self.setting
        if key not in KEYS:
            raise InputError(f"`expfam: {key}` is no comment of ours. {suggestion(key, KEYS)}")
        if not value and key != "skip":
            raise InputError(f"`expfam: {key}` needs a value")
        match key:
            case "family":
                folder = Path(directive.place.file).parent
                model = None if value.lower() == "none" else find_model(value, folder)
                return Context(Setting.of(model, self.notation, setting.units), self.notation)
            case "notation":
                return self._renamed(parse_notation(value, self.notation.members))
            case "members":
                members = parse_notation(None, value).members
                return self._renamed(replace(self.notation, members=members))
            case "units":
                setting = replace(setting, units=Setting.of(units=value.lower()).units)
            case "assume":
                setting = setting.assuming(value)
            case "let":
                setting = setting.letting(value)
            case "at":
                for name, given in _values(value):
                    setting = setting.at(name, given)
        return replace(self, setting=setting)

    def _renamed(self, notation: Notation) -> Context:
        """The author's names, assumptions and values stay."""
        old = self.setting
        setting = Setting.of(old.model, notation, old.units)
        for assumption in old.scope.assumptions:
            setting = setting.assuming(assumption.formula.source.typed)
        for definition in old.scope.definitions:
            setting = replace(setting, scope=setting.scope.defining(definition))
        for name, value in old.values:
            setting = setting.at(name, value)
        return replace(self, setting=setting, notation=notation)


def _values(text: str) -> list[tuple[str, str]]:
    """`a = 1, b = (2, 3)`: a name follows the last comma before each `=`."""
    first, *others = text.split("=")
    cut = [piece.replace(";", ",").rpartition(",") for piece in others[:-1]]
    names, values = [first, *(c[2] for c in cut)], [*(c[0] for c in cut), *others[-1:]]
    if not others or not all(map(str.strip, (*names, *values))):
        raise InputError(f"`{text}` gives no value: write it as in theta_1 = 0.5")
    return [(name.strip(), value.strip()) for name, value in zip(names, values, strict=True)]
