"""Expectations under a member: from F where it can be, else from the table, else left explicit."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache

from families import quantities, support
from families.model import Member, Model, assigned, blocks
from families.spelling import plain
from symbolic.conditions import Domain
from symbolic.errors import Unsupported
from symbolic.integration import weighted
from symbolic.integration.explicit import by_marginal, explicit, pulled_out
from symbolic.integration.exponentials import innermost, log_integral
from symbolic.integration.features import (
    Combination,
    Feature,
    combined,
    eliminated,
    is_affine,
    written,
)
from symbolic.integration.integral import Integral, is_finite, settled
from symbolic.integration.linearity import Linear
from symbolic.integration.regions import Region, inside
from symbolic.kernel import Context, context
from symbolic.kernel.calculus import derivative, differential
from symbolic.kernel.defined import conditions_of
from symbolic.shapes import shape
from symbolic.terms import HALF, ONE, ZERO, Op, Sym, Term, add, exp, is_op, log, mul, op, parts
from symbolic.trees import free_symbols, has_head, replaced, substitute

_MAX_ORDER = 40
_MAX_UNSIMPLIFIED = 4


def expectation(member: Member, body: Term, domain: Domain = ()) -> Term:
    """E[body]: a term, guarded where it needs conditions, or ±infinity. Raises `Unsupported`."""
    return moment(member, body, domain).term


def moment(member: Member, body: Term, domain: Domain = (), lenient: bool = False) -> Integral:
    """E[body], with the conditions for it to be finite that the domain leaves open.

    If `lenient`, a closed form is given also under conditions that may be more than it needs.
    """
    kernel, operation = kernel_of(domain, member), Expectation(member, lenient)
    body = operation.in_own_sample(body)
    if (doubt := operation.undischarged(body, kernel)) is None:
        return operation(body, kernel)
    if member.model.support is None:
        return Integral(quantities.expectation(body, _law(member)))
    raise Unsupported(f"{plain(doubt)} may fail on the support, where the mean would be undefined")


def kernel_of(domain: Domain, *members: Member) -> Context:
    return context(domain).assuming(*(c for member in members for c in member.conditions))


def covariance(member: Member, body: Term, domain: Domain = (), other: Term | None = None) -> Term:
    """Of a scalar or a vector with itself, or with another."""
    pair = (body, body if other is None else other)
    if any(len(shape(term)) > 1 for term in pair):
        raise Unsupported("the covariance of a matrix is not a matrix")
    means = [moment(member, term, domain) for term in pair]
    if any(mean.is_infinite for mean in means):
        raise Unsupported("the mean is infinite")
    times = (lambda a, b: op("outer", a, b)) if all(map(shape, pair)) else (lambda a, b: a * b)
    square = moment(member, times(*pair), domain)
    if square.is_infinite:
        return square.value
    conditions = dict.fromkeys(c for part in (square, *means) for c in part.conditions)
    return Integral(square.value - times(*(mean.value for mean in means)), tuple(conditions)).term


@lru_cache(maxsize=128)
def mean_log_carrier(model: Model) -> Term:
    """E[log h], in θ. It stays so written where it is not even a sum over one variable."""
    assert model.carrier is not None
    if model.carrier is ONE:
        return ZERO
    domain = (*model.constant_conditions, *model.domain)
    with suppress(Unsupported):
        return expectation(model.member(model.theta), log(model.carrier), domain)
    return quantities.expectation(log(model.carrier), quantities.member())


class Expectation:
    """The expectation under one member, as a linear operation."""

    def __init__(self, member: Member, lenient: bool = False) -> None:
        model = member.model
        if model.sample is None or model.statistic is None or model.carrier is None:
            raise Unsupported("a bare convex function has no distributions")
        self.member, self.lenient = member, lenient
        self.sample = {own: member.value(own) for own in blocks(model.sample)}
        self.variables = blocks(member.value(model.sample))
        self.statistic, self.carrier = member.value(model.statistic), member.value(model.carrier)
        sized = [b.but(shape=tuple(map(member.value, b.shape))) for b in blocks(model.theta)]
        self.symbols = [b.but(name="t", role="statistic") for b in sized]
        self.stand_in = op("list", *self.symbols) if is_op(model.theta, "list") else self.symbols[0]

    def in_own_sample(self, body: Term) -> Term:
        """With the member's sizes in the shape of the sample."""
        return substitute(body, {own: x for own, x in self.sample.items() if own is not x})

    def undischarged(self, body: Term, kernel: Context) -> Term | None:
        """A condition on the sample that the body needs, and that may fail on the support."""
        known = conditions_of(self._exponent)
        needed = [
            c for c in conditions_of(body) if c not in known and c.free.intersection(self.variables)
        ]
        if needed and self.member.model.support is not None:
            regions = support.regions(self.member, kernel)
            return next((c for c in needed if not support.holds_on(c, regions, kernel)), None)
        within = kernel.assuming(*known) if needed else kernel
        return next((c for c in needed if not within.holds(c)), None)

    def __call__(self, body: Term, kernel: Context) -> Integral:
        names: dict[Term, Term] = {self.statistic: self.stand_in}
        names |= {value: symbol for symbol, value in self._statistics.items() if value.free}
        body = replaced(body, names)
        if body.free.isdisjoint(self.variables) and is_affine(body, self.symbols):
            return Integral(substitute(body, self._means))
        return Linear(
            [*self.symbols, *self.variables], (), self._by_cumulants, self._of_sample, self.lenient
        )(body, kernel)

    @cached_property
    def _statistics(self) -> dict[Sym, Term]:
        return assigned(self.stand_in, self.statistic)

    @cached_property
    def _means(self) -> dict[Sym, Term]:
        return assigned(self.stand_in, self.member.value(self.member.model.gradient))

    def _with_statistic_as_theta(self, term: Term) -> Term:
        """A term in θ, in symbols that the body's own θ can't be taken for."""
        return Member(self.member.model, self.stand_in, self.member.constants).value(term)

    def _by_cumulants(self, feature: Feature, kernel: Context) -> Integral | None:
        """A product of linear functions of t, as derivatives of exp F along them."""
        term = written(feature)
        if not feature or not term.free.isdisjoint(self.variables):
            return None
        if is_affine(term, self.symbols):
            return Integral(substitute(term, self._means))
        directions = []
        for atom, power in feature:
            if power not in range(1, _MAX_ORDER + 1) or not is_affine(atom, self.symbols):
                return None
            direction = {s: kernel.gradient(atom, s) for s in self.symbols if s in atom.free}
            directions += [direction] * int(power)
        normalizer = self._with_statistic_as_theta(self.member.model.log_normalizer)
        value: Term = ONE
        for direction in directions:
            value = differential(value, direction) + value * differential(normalizer, direction)
            value = kernel.simplify(value) if len(directions) > _MAX_UNSIMPLIFIED else value
        return Integral(
            kernel.simplify(substitute(value, assigned(self.stand_in, self.member.theta)))
        )

    def _of_sample(self, rest: Combination, kernel: Context) -> Integral:
        """What is no polynomial in t as it was written."""
        if not any(rest):
            return Integral(rest[()])
        body = substitute(combined(rest), self._statistics)
        regions: tuple[Region, ...] = ()
        with suppress(Unsupported):
            regions = support.regions(self.member, kernel)
        over = self._over(regions)
        found = over.separated(body, kernel)
        known, found = self._without_carrier(found, over, regions, kernel)
        from_statistic = [known]
        for symbol, statistic in self._statistics.items():
            row = {} if symbol.shape else over.separated(statistic, kernel)
            if step := eliminated(found, row, kernel):
                from_statistic.append(step[0] * self._means[symbol])
                found = step[1]
        total = over.of_combination(found, kernel)
        return total if total.is_infinite else total.with_value(add(*from_statistic, total.value))

    @cached_property
    def _exponent(self) -> Term:
        return self.member.value(self.member.model.log_density)

    def _over(self, regions: tuple[Region, ...]) -> Linear:
        def of_feature(feature: Feature, kernel: Context) -> Integral | None:
            if not feature:
                return Integral(ONE)
            closed = regions and weighted.of_feature(feature, self._exponent, regions, kernel)
            return closed or self._by_shift(feature, kernel) or by_tail(feature, kernel)

        def by_tail(feature: Feature, kernel: Context) -> Integral | None:
            """A power of |x − c| has a mean just where that power of |x| has one."""
            if len(feature) != 1 or len(regions) != 1 or (x := regions[0].variable).shape:
                return None
            [(atom, power)] = feature
            if not is_op(atom, "abs") or power <= 0 or not is_affine(parts(atom, "abs")[0], [x]):
                return None
            if not kernel.sign(derivative(parts(atom, "abs")[0], x)):
                return None
            size = x if kernel.holds(op("ge", regions[0].low, 0)) else op("abs", x)
            tail = weighted.of_feature(((size, power),), self._exponent, regions, kernel)
            if tail is None or is_finite(tail):
                return None
            if tail.is_infinite:
                return tail
            return tail.with_value(self._explicit(written(feature), regions, kernel))

        def of_rest(rest: Combination, kernel: Context) -> Integral:
            factor, body = pulled_out(rest, kernel)
            return Integral(factor * self._explicit(body, regions, kernel))

        conditions = tuple(condition for region in regions for condition in region.conditions)
        if has_head(self.carrier, "apply"):
            conditions += (op("gt", self.carrier, 0),)
        return Linear(self.variables, conditions, of_feature, of_rest, self.lenient)

    def _without_carrier(
        self, found: Combination, over: Linear, regions: tuple[Region, ...], kernel: Context
    ) -> tuple[Term, Combination]:
        """Where E[log h] has no closed form it is kept whole, as books write it."""
        if not self.carrier.free or any(x.shape for x in self.variables):
            return ZERO, found
        row = over.separated(log(self.carrier), kernel)
        unclosed = {
            f: c for f, c in row.items() if f in found and over.of_feature(f, kernel) is None
        }
        if not unclosed or (sum(map(bool, row)) == 1 and not has_head(combined(row), "Gamma")):
            return ZERO, found
        # A finite sum can always be split, so one feature of log h always stands for all of it.
        is_split = bool(regions) and all(r.is_discrete and r.is_bounded for r in regions)
        if is_split:
            pivot = max(row, key=lambda feature: (written(feature).size, written(feature).order))
            unclosed = {f: c for f, c in unclosed.items() if f == pivot}
        step = eliminated({f: found[f] for f in unclosed}, unclosed, kernel) if unclosed else None
        if step is None or step[1]:
            return ZERO, found
        rest = over.separated(combined(found) - step[0] * combined(row), kernel)
        if not is_split and any(f in row and over.of_feature(f, kernel) is None for f in rest):
            return ZERO, found
        match self.carrier:
            case Op("div", (top, bottom)) if top is ONE:
                return -step[0] * self._explicit(log(bottom), regions, kernel), rest
        return step[0] * self._explicit(log(self.carrier), regions, kernel), rest

    def _by_shift(self, feature: Feature, kernel: Context) -> Integral | None:
        """E[exp(s·t)] = exp(F(θ + s) − F(θ)), where θ + s is in the domain."""
        if not all(is_op(atom, "exp") for atom, _ in feature):
            return None
        names: dict[Term, Term] = {value: symbol for symbol, value in self._statistics.items()}
        power = replaced(kernel.simplify(log(written(feature))), names)
        if not power.free.isdisjoint(self.variables) or not is_affine(power, self.symbols):
            return None
        model = self.member.model
        theta = assigned(self.stand_in, self.member.theta)
        step = {s: kernel.gradient(power, s) for s in theta}

        def shifted(share: Term) -> Member:
            moved = substitute(self.stand_in, {s: theta[s] + step[s] / share for s in theta})
            return Member(model, moved, self.member.constants)

        def outside(share: Term) -> Domain:
            return tuple(c for c in map(shifted(share).value, model.domain) if not kernel.holds(c))

        # The domain is convex, so it holds θ + s if s is a share of the way to another member.
        needed = outside(ONE)
        if needed and any(not outside(share) for share in _shares(power, kernel)):
            needed = ()
        rise = shifted(ONE).value(model.log_normalizer) - self.member.value(model.log_normalizer)
        return Integral(exp(rise), needed, sharp=not needed)

    def _explicit(self, body: Term, regions: tuple[Region, ...], kernel: Context) -> Term:
        """With all that is constant outside, so that equal sums are written alike."""
        member = self.member
        if member.model.support is None:
            return quantities.expectation(body, _law(member))
        if not regions:
            raise Unsupported("the support is not of a known kind")
        if regions[0].variable.shape:
            return by_marginal(body, self._exponent, regions, kernel)
        powers = map(
            mul, *(assigned(self.stand_in, v).values() for v in (member.theta, self.statistic))
        )
        weight = mul(self.carrier, exp(add(*powers)))
        normalizer = member.value(member.model.log_normalizer)
        unused = tuple(r for r in innermost(regions) if r.variable not in body.free)
        if unused and (used := tuple(r for r in regions if r not in unused)):
            within = inside(used, kernel)
            marginal = log_integral(log(weight), unused, within)
            if marginal and is_finite(settled(marginal, within)):
                return explicit(within.simplify(exp(marginal.value - normalizer)) * body, used)
        return exp(-normalizer) * explicit(weight * body, regions)


def _shares(term: Term, kernel: Context) -> Iterator[Term]:
    """One half, and the weights between 0 and 1 that the term has."""
    yield HALF
    for weight in (s for s in free_symbols(term) if not s.shape and not s.role):
        if kernel.holds(op("and", op("gt", weight, 0), op("lt", weight, 1))):
            yield from (weight, 1 - weight)


def _law(member: Member) -> Term:
    """p, p₁ or p_θ."""
    model = member.model
    numbers = {symbol.member for symbol in member.theta.free if symbol.role == "theta"}
    for number in numbers:
        if member.theta is model.of_member(model.theta, number):
            return quantities.member(number)
    return quantities.member_at(member.theta)
