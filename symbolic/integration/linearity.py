"""A linear operation, such as an integral, taken feature by feature wherever that is valid."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass

from symbolic.budget import spend
from symbolic.conditions import in_range
from symbolic.errors import Unsupported
from symbolic.integration.deltas import with_ends_apart
from symbolic.integration.features import (
    Combination,
    Feature,
    new_index,
    opened,
    separated,
)
from symbolic.integration.integral import Integral, is_finite, together, without_implied
from symbolic.kernel import Context
from symbolic.kernel.entries import entry, is_listed, items
from symbolic.shapes import shape
from symbolic.terms import INFINITY, ONE, Sym, Term, add, op
from symbolic.trees import fresh_index, has_head, substitute


@dataclass(frozen=True)
class Linear:
    """`of_feature` knows some features; only a positive one may diverge or have conditions.

    `of_rest` gets the others together, since their parts might diverge. It may raise `Unsupported`.
    Conditions that are not sharp are given only if it is `lenient`.
    The variables meet `conditions`, which the kernels that are handed on don't assume.
    """

    variables: Collection[Sym]
    conditions: tuple[Term, ...]
    of_feature: Callable[[Feature, Context], Integral | None]
    of_rest: Callable[[Combination, Context], Integral]
    lenient: bool = False

    def __call__(self, body: Term, kernel: Context) -> Integral:
        if is_listed(body):
            parts = [_finite(self(item, kernel)) for item in items(body)]
            return together(op("list", *(part.value for part in parts)), parts)
        if shape(body):
            i = new_index(body, *kernel.domain)
            return self._under("each", entry(body, i), i, ONE, shape(body)[0], kernel)
        return self.of_combination(self.separated(body, kernel), kernel)

    def separated(self, body: Term, kernel: Context) -> Combination:
        return separated(body, self.variables, kernel.assuming(*self.conditions))

    def of_combination(self, found: Combination, kernel: Context) -> Integral:
        known = {f: own for f in found if (own := self._of_one(f, kernel)) is not None}
        doubtful = [f for f, value in known.items() if value.is_infinite or value.conditions]
        rest = {feature: c for feature, c in found.items() if feature not in known}
        leading = [f for f in doubtful if not self._is_dominated(f, doubtful, found, kernel)]
        signs = {kernel.sign(found[feature]) for feature in leading}
        infinite = any(known[feature].is_infinite for feature in doubtful)
        # Divergent parts add up to a divergent whole only if nothing can cancel them.
        one_way = signs in ({1}, {-1}) or (len(leading) == 1 and not infinite)
        sharp = not doubtful or (one_way and not rest and all(known[f].sharp for f in leading))
        if sharp and infinite:
            return Integral(INFINITY if signs == {1} else -INFINITY)
        if not sharp and (infinite or not self.lenient):
            rest |= {feature: found[feature] for feature in doubtful}
        parts = {feature: value for feature, value in known.items() if feature not in rest}
        others = [self.of_rest(rest, kernel)] if rest else []
        if others and others[0].is_infinite:
            return others[0]
        value = add(
            *(found[f] * part.value for f, part in parts.items()), *(o.value for o in others)
        )
        total = together(value, [*parts.values(), *others])
        return Integral(
            value,
            without_implied(total.conditions, kernel),
            total.sharp and (sharp or not self.lenient),
        )

    def _is_dominated(
        self, feature: Feature, others: list[Feature], found: Combination, kernel: Context
    ) -> bool:
        """Under a finite measure, a power of w that diverges is negligible beside a higher one."""
        if len(feature) != 1 or not is_finite(self.of_feature((), kernel)):
            return False
        [(atom, power)] = feature
        return any(
            len(other) == 1
            and other[0][0] is atom
            and other[0][1] / power > 1
            and kernel.sign(found[other])
            for other in others
        )

    def _of_one(self, feature: Feature, kernel: Context) -> Integral | None:
        spend()
        if (value := self.of_feature(feature, kernel)) is not None:
            return value
        if as_sum := opened(feature, self.variables, kernel):
            with suppress(Unsupported):
                return self._under("sum", *as_sum, kernel)
        return None

    def _under(
        self, head: str, body: Term, index: Sym, low: Term, high: Term, kernel: Context
    ) -> Integral:
        inner = _finite(self(body, kernel.assuming(*in_range(index, low, high))))
        name = fresh_index(inner.value, *inner.conditions, high)

        def bound(binder: str, term: Term) -> Term:
            return op(binder, substitute(term, {index: name}), name, low, high)

        conditions = (bound("forall", c) if index in c.free else c for c in inner.conditions)
        value = with_ends_apart(bound(head, inner.value), kernel)
        if not has_head(value, "integral", "factorial", "choose", "infinity"):
            value = kernel.simplify(value)
        return Integral(value, tuple(conditions), inner.sharp)


def _finite(part: Integral) -> Integral:
    if part.is_infinite:
        raise Unsupported("an entry is infinite")
    return part
