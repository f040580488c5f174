"""A few points at which the answer is known. They steer the search, and prove nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from flint import arb

from symbolic.conditions import Domain
from symbolic.kernel import Context, context
from symbolic.numeric.enclosure import Scope
from symbolic.numeric.sampling import Sampler
from symbolic.numeric.scalars import Undefined, precision, sign
from symbolic.numeric.tensors import Value, entries
from symbolic.shapes import shape
from symbolic.terms import Op, Sym, Term, op
from symbolic.trees import has_head, rewrite

_BITS = 128
_POINTS = 5


@dataclass(frozen=True, eq=False)
class Guide:
    """A guide without points is blind: it accepts every branch."""

    domain: Domain
    points: tuple[Mapping[Sym, Value], ...] = ()
    names: int = 0

    @staticmethod
    def on(domain: Domain, symbols: Iterable[Sym]) -> Guide:
        """The first points drawn, and those that hold a zero, are too special to tell much."""
        drawn = list(islice(Sampler(domain, symbols).stream(), _POINTS + 2))
        plain = [point for point in drawn[1:] if all(point[s] != 0 for s in point)]
        return Guide(domain, tuple(plain[-_POINTS:] if len(plain) > 1 else drawn))

    @cached_property
    def _scopes(self) -> list[Scope]:
        return [Scope(point) for point in self.points]

    @property
    def kernel(self) -> Context:
        return context(self.domain)

    def _outcomes(self, term: Term) -> Iterator[Value | Exception]:
        for scope in self._scopes:
            with precision(_BITS):
                outcome = scope.outcome(term)
            yield outcome

    def sign(self, term: Term) -> int | None:
        """The sign that every entry has at every point, if there is one."""
        values = [v for v in self._outcomes(term) if not isinstance(v, Exception)]
        signs = {sign(number) for number in entries(values)} - {None}
        return signs.pop() if len(signs) == 1 else None

    def vanishes(self, term: Term) -> bool:
        seen = not self.points
        for outcome in self._outcomes(term):
            if isinstance(outcome, Undefined):
                return False
            if not isinstance(outcome, Exception):
                if not all(arb(number).contains(0) for number in entries(outcome)):
                    return False
                seen = True
        return seen

    def seems_true(self, condition: Term) -> bool:
        with precision(_BITS):
            return all(scope.truth(condition) is not False for scope in self._scopes)

    def knowing(self, meanings: Mapping[Sym, Term]) -> Guide:
        """With symbols that stand for these terms, and have the signs that they seem to have."""
        columns = [list(self._outcomes(term)) for term in meanings.values()]
        points = tuple(
            {**point, **dict(zip(meanings, row, strict=True))}
            for point, *row in zip(self.points, *columns, strict=True)
            if not any(isinstance(value, Exception) for value in row)
        )
        signs = {s: self.sign(term) for s, term in meanings.items() if len(s.shape) < 2}
        facts = (op("gt" if found > 0 else "lt", s, 0) for s, found in signs.items() if found)
        return Guide((*self.domain, *facts), points, self.names + len(meanings))

    def naming(self, *terms: Term) -> tuple[list[Sym], Guide]:
        names = [
            Sym(f"u{k}", shape(term), role="auxiliary") for k, term in enumerate(terms, self.names)
        ]
        return names, self.knowing(dict(zip(names, terms, strict=True)))

    def unsigned(self, term: Term) -> Term:
        """With each absolute value opened, where its argument seems to keep one sign."""

        def opened(node: Term) -> Term:
            if isinstance(node, Op) and node.head == "abs" and (found := self.sign(node.args[0])):
                return found * node.args[0]
            return node

        return rewrite(term, opened) if has_head(term, "abs") else term

    def simplify(self, term: Term) -> Term:
        first = self.kernel.simplify(term)
        opened = self.unsigned(first)
        return first if opened is first else self.unsigned(self.kernel.simplify(opened))
