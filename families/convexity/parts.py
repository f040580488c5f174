"""A function as a sum of parts that share no variable, each of which can be studied alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from families.model import Model, blocks
from symbolic.conditions import Domain, conjuncts
from symbolic.inversion.regions import Interval, interval_of
from symbolic.kernel import Context, context
from symbolic.terms import Op, Sym, Term, add, mul

T = TypeVar("T", bound=Term)


@dataclass(frozen=True)
class Part:
    function: Term
    variables: tuple[Sym, ...]
    domain: Domain
    constant_conditions: Domain

    @property
    def constants(self) -> Context:
        return context(self.constant_conditions)

    @property
    def kernel(self) -> Context:
        return self.constants.assuming(*self.domain)

    @cached_property
    def interval(self) -> Interval | None:
        """The domain, where the one variable is a scalar."""
        x = self.variables[0]
        is_scalar = len(self.variables) == 1 and not x.shape
        return interval_of(self.domain, x, self.constants) if is_scalar else None


def independent_parts(model: Model) -> list[Part]:
    """Their sum is F. The first holds the constant term."""
    variables = blocks(model.theta)
    own = frozenset(variables)
    if len(variables) == 1:
        return [Part(model.log_normalizer, variables, model.domain, model.constant_conditions)]
    terms, conditions = list(summands(model.log_normalizer, own)), list(conjuncts(model.domain))
    groups = {variable: own & {variable} for variable in variables}
    for term in (*terms, *conditions):
        if len(touched := {groups[variable] for variable in term.free & own}) > 1:
            joined = frozenset[Sym]().union(*touched)
            groups |= dict.fromkeys(joined, joined)

    def grouped(items: Iterable[T]) -> defaultdict[frozenset[Sym], list[T]]:
        found = defaultdict(list)
        for item in items:
            found[groups[next(iter(item.free & own), variables[0])]].append(item)
        return found

    functions, domains = grouped(terms), grouped(conditions)
    return [
        Part(add(*functions[key]), tuple(group), tuple(domains[key]), model.constant_conditions)
        for key, group in grouped(variables).items()
    ]


def summands(term: Term, variables: frozenset[Sym]) -> Iterator[Term]:
    match term:
        case Op("add", terms):
            for inner in terms:
                yield from summands(inner, variables)
        case Op("div", (top, bottom)) if not bottom.free & variables:
            yield from (inner / bottom for inner in summands(top, variables))
        case Op("mul", factors) if len(moving := [f for f in factors if f.free & variables]) == 1:
            weight = mul(*(factor for factor in factors if factor is not moving[0]))
            yield from (weight * inner for inner in summands(moving[0], variables))
        case _:
            yield term
