"""A family's three systems of coordinates, and how each is written in another."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, TypeAlias

from families.duality import dual, ordinary_from_theta, theta_at
from families.model import Chart, Model, assigned, blocks
from symbolic.errors import Unsupported
from symbolic.kernel.defined import size_conditions
from symbolic.terms import Sym, Term, add, op
from symbolic.trees import free_symbols, substitute

Kind: TypeAlias = Literal["theta", "eta", "ordinary"]
STEP = "d"
"""The mark of dθ."""


class Label(NamedTuple):
    """What tells members apart: the 2 of θ₂, or the mark of θ′."""

    number: int = 0
    mark: str = ""


def label_of(symbol: Sym) -> Label:
    return Label(symbol.member, "" if symbol.mark == STEP else symbol.mark)


def unlabelled(symbol: Sym) -> Sym:
    return symbol.but(member=0, mark="") if symbol.member or symbol.mark else symbol


class Atlas:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.symbols: dict[Kind, tuple[Sym, ...]] = {
            "theta": blocks(model.theta),
            "eta": blocks(model.eta),
            "ordinary": model.ordinary.symbols if model.ordinary else (),
        }
        self._kinds = {s: kind for kind, symbols in self.symbols.items() for s in symbols}
        shaped = op("list", model.theta, model.sample or model.theta, *model.constants)
        self.sizes = frozenset(free_symbols(*size_conditions(shaped)))
        self.fixed = tuple(s for s in model.constants if s not in self.sizes)
        """The known parameters, in which two members may yet be said to differ."""

    def kind_of(self, symbol: Sym) -> Kind | None:
        return self._kinds.get(symbol) or self._kinds.get(unlabelled(symbol))

    def is_parameter(self, symbol: Sym) -> bool:
        """Whether it is a coordinate of a member, or a constant of the family."""
        return bool(self.kind_of(symbol)) or unlabelled(symbol) in self.model.constants

    def labelled(self, term: Term, label: Label, apart: frozenset[Sym] = frozenset()) -> Term:
        """The term for one member, who has its own value of the fixed parameters set `apart`."""
        if label == Label():
            return term
        own = (s for s in term.free if s in self._kinds or s in apart or s.role == "shift")
        return substitute(term, {s: s.but(member=label.number, mark=label.mark) for s in own})

    @cached_property
    def is_restricted(self) -> bool:
        """Whether the keywords may single out some members only, as normal(mean=m, sd=m) does."""
        values = [value for _, value in self.model.ordinary.keywords] if self.model.ordinary else []
        are_symbols = all(value in self.symbols["ordinary"] for value in values)
        return not are_symbols or len(set(values)) < len(values)

    @cached_property
    def ordinary_reaches_all(self) -> bool:
        return ordinary_from_theta(self.model) is not None

    @cached_property
    def ordinary_in_theta(self) -> dict[Sym, Term] | None:
        """Probabilities are the mean, and so functions of θ, even where they don't give every θ."""
        model, chart = self.model, self.model.ordinary
        if chart is None or self.ordinary_reaches_all:
            return ordinary_from_theta(model)
        mean = model.at(model.gradient, chart.theta)
        is_mean = len(chart.symbols) == 1 and model.kernel(*chart.domain).equal(
            mean, *chart.symbols
        )
        return {chart.symbols[0]: model.gradient} if is_mean and not self.is_restricted else None

    @cached_property
    def has_eta_chart(self) -> bool:
        if self.model.is_abstract:
            return False
        found = dual(self.model)
        return found.theta is not None and found.domain is not None

    def chart(self, kind: Kind) -> Chart:
        """The chart of η may hold an implicit θ(η), and then lack part of its domain."""
        model = self.model
        if kind == "theta":
            return model.natural
        if kind == "eta":
            return Chart(blocks(model.eta), dual(model).domain or (), theta_at(model, model.eta))
        if model.ordinary is None:
            raise Unsupported("this family has no ordinary parameters")
        return model.ordinary

    @cached_property
    def shift(self) -> Term:
        """Any move along the flat directions, which changes θ but not the distribution."""
        flat = enumerate(dual(self.model).flat)
        return add(*(Sym("c", role="shift", component=k) * direction for k, direction in flat))

    def values(self, wanted: Kind, kind: Kind, theta: Term) -> dict[Sym, Term]:
        """The symbols of one system in those of another, which give this θ."""
        model = self.model
        if wanted == kind:
            return {symbol: symbol for symbol in self.symbols[kind]}
        if wanted == "theta":
            found = assigned(model.theta, theta)
        elif wanted == "eta":
            found = assigned(model.eta, model.at(model.gradient, theta))
        elif self.ordinary_in_theta is not None:
            found = {s: model.at(value, theta) for s, value in self.ordinary_in_theta.items()}
        else:
            raise Unsupported("the ordinary parameters are not known as functions of θ")
        return {symbol: op("guarded", value) for symbol, value in found.items()}


@lru_cache(maxsize=128)
def atlas_of(model: Model) -> Atlas:
    return Atlas(model)
