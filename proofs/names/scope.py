"""The statistical scope: a family's symbols under a notation, and the author's own names."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

from families import quantities, roles
from proofs.names import derivatives, functions, laws, measures, members, moments, slots, suprema
from proofs.names.family import FamilyNames, LawSlots, of_member
from symbolic.conditions import Domain
from symbolic.errors import InputError
from symbolic.notation import Notation
from symbolic.reading import Scope, by_spelling
from symbolic.reading.alphabet import FUNCTION_NAMES
from symbolic.reading.cursor import Cursor
from symbolic.reading.grammar import Formula
from symbolic.reading.resolver import Resolver
from symbolic.reading.tree import Factor, Layout, relations_of
from symbolic.shapes import shape
from symbolic.terms import Shape, Sym, Term, parts
from symbolic.trees import free_symbols, has_head

_WORDS = frozenset({*measures.WORDS, *laws.WORDS, *derivatives.WORDS, *moments.NAMES} - {"E", "V"})
_OPERATORS = frozenset({*derivatives.OPERATORS, *moments.NAMES})
_OF_A_FAMILY = (*laws.PROBABILITIES, *suprema.NAMES, "KL", "D", "D_KL")
_READINGS = (
    functions.defined,
    laws.law_or_density,
    functions.role_function,
    moments.moment,
    measures.measure,
    functions.coordinate_map,
    suprema.conjugate,
)
_PAIR = {"p": 1, "P": 1, "q": 2, "Q": 2}


@dataclass(frozen=True)
class Definition:
    """A name of the author's: `c`, `g(x)` with parameters, or a law such as `q_phi(z|x)`."""

    name: str
    value: Term
    parameters: tuple[Sym, ...] = ()
    given: tuple[str, ...] = ()
    introduced: tuple[Sym, ...] = ()
    """The symbols that the definition itself brings in."""
    unknown: tuple[Sym, ...] = ()
    """The symbols of the value that nothing had introduced."""
    text: str = ""
    """The left side as it was written."""

    @property
    def form(self) -> tuple[str, ...]:
        """p(z), p(x) and p(z|x) are three laws, but g(x) and g(y) are one function."""
        variables = [symbol.name for symbol in self.parameters if laws.is_law(self.value)]
        return (self.name, *variables, *self.given)


@dataclass(frozen=True)
class Assumption:
    formula: Formula
    conditions: Domain
    """As they were first read."""


class ClaimScope(Scope):
    """Immutable in use: `letting`, `assuming` and definitions give new scopes.

    `several` settles whether θ₁ is a member's θ or a component; by default each text does.
    """

    binders = frozenset(moments.NAMES)

    def __init__(
        self,
        family: FamilyNames | None = None,
        notation: Notation | None = None,
        laws: LawSlots | None = None,
        several: bool | None = None,
    ) -> None:
        super().__init__()
        self.family, self.notation, self.several = family, notation or Notation(), several
        self.law_slots: LawSlots = laws or (lambda name, keywords: None)
        self.definitions: tuple[Definition, ...] = ()
        self.assumptions: tuple[Assumption, ...] = ()
        self.usage = members.Usage()
        self.law_shapes: tuple[Shape, ...] = ()
        self.in_slot = False
        self.points: dict[Sym, str] = {}
        """The symbols known only by their place: with the role theta or eta, or none for a step."""
        self.parameters: dict[str, Term] = {}
        self.role_functions: dict[str, Sym] = {}
        """F, I, t and h by their letters, and F* where it has a letter of its own."""
        self.operators = _OPERATORS
        """The names that may mean more than a symbol with no brackets after them."""
        if family:
            self._introduce(family)

    def _introduce(self, family: FamilyNames) -> None:
        self.parameters = {self.letter(symbol): symbol for symbol in family.ordinary}
        sizes = [symbol for term in family.parameters for symbol in free_symbols(*shape(term))]
        self.names = {self.letter(s): s for s in (*sizes, *family.constants) if s.role != "unnamed"}
        for role, term in ((roles.THETA, family.theta), (roles.ETA, family.eta)):
            letter = self.letter(role)
            if letter in self.parameters or letter in self.names:
                raise InputError(
                    f"`{letter}` names both {role.role} and a symbol of the family: "
                    "rename one of them"
                )
            self.parameters[letter] = term
        if family.sample is not None:
            name = family.sample.name if isinstance(family.sample, Sym) else "x"
            for spelling in {name, name.upper(), name.lower()} - self.parameters.keys():
                self.names.setdefault(spelling, family.sample)
        own = [roles.CONJUGATE, roles.LOG_NORMALIZER, roles.FISHER]
        if family.sample is None:
            self.role_functions["f"] = roles.LOG_NORMALIZER
        else:
            own += [roles.STATISTIC, roles.CARRIER]
        self.role_functions |= {self.letter(function): function for function in own}
        self.starred = frozenset(
            name for name, role in self.role_functions.items() if role is roles.LOG_NORMALIZER
        )
        self.operators |= {*self.role_functions, self.letter(roles.MEMBER), *_OF_A_FAMILY}

    def letter(self, symbol: Sym) -> str:
        return self.notation.letter(symbol)

    def member(self, label: str) -> int:
        """The number of the member with this label, or 0."""
        labels = self.notation.members
        if label in labels:
            return labels.index(label) + 1
        is_numbered = (
            label.isdigit()
            and len(label) == 1
            and (int(label) > len(labels) or not any(map(str.isdigit, labels)))
        )
        if label in _PAIR and label.swapcase() in labels:
            return labels.index(label.swapcase()) + 1
        return int(label) if is_numbered else _PAIR.get(label, 0)

    def default_member(self) -> Sym:
        """What p is, and whose mean E[t] is."""
        return quantities.member(int(self.usage.first))

    def is_free(self, spelling: str) -> bool:
        """Whether neither the family nor the author has given the spelling a meaning."""
        if spelling in self.names or spelling in self.parameters:
            return False
        return not (self.definitions and any(d.name == spelling for d in self.definitions))

    def function(self, spelling: str) -> Definition | None:
        """The author's function of this name."""
        named = (each for each in self.definitions if each.name == spelling and each.parameters)
        return next((each for each in named if not laws.is_law(each.value)), None)

    def lookup(self, spelling: str) -> Term | None:
        if spelling in self.names:
            return self.names[spelling]
        if self.family is None:
            return None
        if self.usage.pair and spelling in ("p", "q") and "p" in self.parameters:
            return of_member(self.parameters["p"], self.member(spelling))
        if self.usage.beside_q and spelling in map(self.letter, (roles.THETA, roles.ETA)):
            return of_member(self.parameters[spelling], self.member("p"))
        if spelling in self.parameters:
            return self.parameters[spelling]
        stem, _, label = spelling.rpartition("_")
        parameter, number = self.parameters.get(stem), self.member(label)
        if parameter is None or not number:
            return None
        if shape(parameter) and label.isdigit():
            is_beyond = label not in self.notation.members and not self.usage.first
            if is_beyond or not self.usage.several:
                return None
        return of_member(parameter, number)

    def knows(self, word: str) -> bool:
        is_ours = word in _WORDS or word in self.role_functions
        return is_ours or not self.is_free(word) or self.lookup(word) is not None

    def words(self) -> list[str]:
        return sorted({*measures.WORDS, *derivatives.WORDS})

    def shapes(self) -> list[Shape]:
        """The length of θ counts only where the family has no other vector."""
        blocks = [part for term in self.parameters.values() for part in parts(term, "list")]
        own = [shape(part) for part in blocks if shape(part)]
        listed = [shape(self.family.theta)] if self.family and not own else []
        return [*own, *listed, *super().shapes(), *self.law_shapes]

    def prepared(self, formula: Formula) -> Self:
        scope = self
        if self.family:
            usage = members.usage(self, formula)
            if self.several is not None:
                usage = replace(usage, several=self.several, first=usage.first and self.several)
            is_expansion = any("≈" in relations_of(item) for item in formula.tree.items)
            is_metric = usage.calls_fisher or any(h.name == "fisher" for h, _ in formula.names)
            scope = self.but(usage=usage, has_steps=is_metric or is_expansion)
            scope = functions.with_own_number(scope, formula, formula.tree.items[1:])
        return slots.with_points(slots.with_shapes(scope, formula), formula)

    def resolve(self, factor: Factor, cursor: Cursor, resolver: Resolver) -> Term | None:
        if (head := factor.head) is None:
            if type(factor.atom) is Layout:
                return derivatives.quotient(self, resolver, factor, cursor)
            return functions.bracketed_function(self, resolver, factor, cursor)
        if not (self.definitions or head.name in self.operators):
            group = cursor.brackets()
            if group is None or (head.name in FUNCTION_NAMES and not laws.may_be_law(head, group)):
                return None
        if (derivative := derivatives.derivative(self, resolver, factor, cursor)) is not None:
            return derivative
        for reading in _READINGS:
            if (value := reading(self, resolver, head, cursor)) is not None:
                return value
        return None

    def unbounded(self, head: str, body: Term, variable: Term) -> Term | None:
        is_sample = self.family is not None and variable is self.family.sample
        if head == "product" or not (is_sample or has_head(body, "density")):
            return None
        return quantities.over_support(body, variable, discrete=head == "sum")

    def defining(self, definition: Definition) -> Self:
        """The scope with a definition, which replaces an earlier one of the same form."""
        name, form = definition.name, definition.form
        kept = [other for other in self.definitions if other.name != name or other.form != form]
        names = by_spelling(definition.introduced) | self.names
        names.pop(name, None)
        if not (definition.parameters or laws.is_law(definition.value)):
            names[name] = definition.value
        return self.but(definitions=(*kept, definition), names=names)
