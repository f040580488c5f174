"""A few points of the domain, which tell the sign prover when to give up. They never prove."""

from itertools import cycle, islice
from random import Random
from typing import Any

from flint import arb, fmpq

from symbolic.conditions import Domain
from symbolic.kernel.forms import Form
from symbolic.numeric.enclosure import enclose, truth
from symbolic.numeric.search import points
from symbolic.terms import Sym, Term
from symbolic.trees import free_symbols

_COUNT = 6
_MAX_SYMBOLS = 12


class Samples:
    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._points: list[dict[Sym, Any]] | None = None
        self._values: dict[Term, list[Any]] = {}

    def _drawn(self) -> list[dict[Sym, Any]]:
        # Not a cached_property, whose lock in Python 3.11 would cross with that of the precision.
        if self._points is None:
            symbols = free_symbols(*self._domain)
            is_cheap = len(symbols) <= _MAX_SYMBOLS and not any(symbol.shape for symbol in symbols)
            found = islice(points(self._domain, symbols), _COUNT if is_cheap else 0)
            self._points = list(map(dict, islice(cycle(found), _COUNT)))
        return self._points

    def breaks(self, condition: Term) -> bool:
        return any(truth(condition, point) is False for point in self._drawn())

    def changes_sign(self, form: Form) -> bool:
        totals = [arb(0)] * len(self._drawn())
        for monomial, coefficient in form.items():
            term = [arb(coefficient)] * len(totals)
            for atom, power in monomial:
                exponent = power if isinstance(power, int) else arb(fmpq(*power.as_integer_ratio()))
                term = [t * v**exponent for t, v in zip(term, self._of(atom), strict=True)]
            totals = [total + t for total, t in zip(totals, term, strict=True)]
        return any(total > 0 for total in totals) and any(total < 0 for total in totals)

    def _of(self, atom: Term) -> list[Any]:
        if atom not in self._values:
            values = (self._at(atom, k) for k in range(len(self._drawn())))
            self._values[atom] = [arb(v if isinstance(v, arb | fmpq) else "nan") for v in values]
        return self._values[atom]

    def _at(self, atom: Term, k: int) -> object:
        """A scalar that the domain doesn't mention is free; an index has no value."""
        point = self._drawn()[k]
        for symbol in atom.free - point.keys():
            if symbol.shape or symbol.role.startswith("index"):
                return None
            draw = Random(f"{symbol.order} {k}")
            size = fmpq(draw.randrange(1, 60), draw.randrange(3, 20))
            point[symbol] = size if symbol.role.endswith("slack") or draw.random() < 0.5 else -size
        return enclose(atom, point)
