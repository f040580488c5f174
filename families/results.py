"""A family's results: each in θ, in η and in the ordinary parameters, in textbook form."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache, partial
from typing import Any, TypeVar

from families import quantities as q
from families.convexity import is_singular_everywhere
from families.convexity.parts import independent_parts
from families.duality import Dual, dual
from families.model import Chart, Model, as_point, assigned, blocks, gradient, pairing
from families.moments import mean_log_carrier
from families.provisos import gaps, provisos, regular_part
from families.roles import CONJUGATE, FISHER, LOG_NORMALIZER
from symbolic.budget import afford
from symbolic.conditions import Domain
from symbolic.integration.integral import tidied
from symbolic.kernel import context
from symbolic.kernel.calculus import differential
from symbolic.kernel.defined import conditions_of
from symbolic.phrases import Phrase, phrase
from symbolic.shapes import shape
from symbolic.terms import Sym, Term, op, parts
from symbolic.textbook import textbook
from symbolic.trees import has_head, substitute

T = TypeVar("T")

_MOST_GROWTH = 10
_MAX_HESSIAN = 2_000_000


class Lazy(Mapping[str, T]):
    """Values that are made when first asked for. So is the answer to whether a key `applies`."""

    def __init__(
        self, makers: Mapping[str, Callable[[], T]], applies: Callable[[str], bool] = bool
    ) -> None:
        self._makers = {key: cache(maker) for key, maker in makers.items()}
        self._applies = applies

    def __getitem__(self, key: str) -> T:
        if key not in self:
            raise KeyError(key)
        return self._makers[key]()

    def __contains__(self, key: object) -> bool:
        return key in self._makers and self._applies(str(key))

    def __iter__(self) -> Iterator[str]:
        return filter(self._applies, self._makers)

    def __len__(self) -> int:
        return sum(1 for _ in self)


@dataclass(frozen=True)
class Result:
    """`forms` and `domains` go by coordinates (theta, eta, ordinary), the main form first.

    `lefts` holds the left side of a form that has its own: the Fisher matrix of other parameters.
    Where a form's `provisos` fail, its value is its limit. `given` is the part of a form's domain
    that goes beyond the members' own. A result `in_rows` is a list of equations. One that isn't
    checkable has a symbol that only its notes define.
    """

    name: str
    left: Term
    forms: Mapping[str, Term]
    domains: Mapping[str, Domain]
    closed_form: bool = True
    assumptions: tuple[Phrase, ...] = ()
    notes: tuple[Phrase, ...] = ()
    lefts: Mapping[str, Term] = field(default_factory=dict)
    provisos: Mapping[str, Domain] = field(default_factory=dict)
    given: Mapping[str, Domain] = field(default_factory=dict)
    in_rows: bool = False
    is_checkable: bool = True

    @property
    def coordinates(self) -> str:
        return next(iter(self.forms))

    @property
    def value(self) -> Term:
        return self.forms[self.coordinates]

    def left_of(self, coordinates: str) -> Term:
        return self.lefts.get(coordinates, self.left)


class Derived:
    """What the results of one model share."""

    def __init__(self, model: Model) -> None:
        self.model = model

    @cached_property
    def dual(self) -> Dual:
        return dual(self.model)

    def tidy(self, term: Term, domain: Domain) -> Term:
        return term if self.model.is_abstract else textbook(term, domain)

    def tidy_conditions(self, conditions: Iterable[Term], domain: Domain) -> Domain:
        kernel = context(domain)
        open_ = tuple(condition for condition in conditions if not kernel.holds(condition))
        if self.model.is_abstract or not open_:
            return open_
        return provisos(tuple(tidied(c, kernel) for c in open_), domain)

    @cached_property
    def gradient(self) -> Term:
        """Tidy, as is the η chart's θ: what is built from them keeps a book's structure."""
        model = self.model
        return self.tidy(model.gradient, model.members_domain((*model.domain, *model.regular), 0))

    @cached_property
    def _charts(self) -> Mapping[str, Chart]:
        """Only the η chart needs F*, so the other forms don't wait for it."""
        model = self.model
        known = {"theta": model.natural} | ({"ordinary": model.ordinary} if model.ordinary else {})
        makers = {c: partial(known.__getitem__, c) for c in known}
        return Lazy(
            {**makers, "eta": self._in_eta}, lambda c: c != "eta" or self.dual.theta is not None
        )

    def chart(self, coordinates: str) -> Chart | None:
        return self._charts.get(coordinates)

    @property
    def dual_chart(self) -> Chart | None:
        return self.chart("eta")

    @cached_property
    def _eta_domain(self) -> Domain:
        """Where it is unknown: that θ(η) is defined, and is in Θ."""
        model, theta = self.model, self.dual.theta
        assert theta is not None
        if self.dual.domain is not None:
            return self.dual.domain
        return (*conditions_of(theta), *(model.at(c, theta) for c in model.domain))

    def _in_eta(self) -> Chart:
        assert self.dual.theta is not None
        theta = self.tidy(self.dual.theta, self.model.members_domain(self._eta_domain, 0))
        return Chart(blocks(self.model.eta), self._eta_domain, theta)

    @cached_property
    def plainest(self) -> str:
        """The coordinates, best first. η is second best, unless θ(η) is long or brings in roots."""
        roots, chart = ("sqrt", "lambertw", "lambertw_lower"), self.dual_chart
        is_awkward = chart is not None and (
            (has_head(chart.theta, *roots) and not has_head(self.gradient, *roots))
            or chart.theta.size > _MOST_GROWTH * self.gradient.size
        )
        return "ordinary theta eta" if is_awkward else "ordinary eta theta"

    def in_chart(self, term: Term, chart: Chart, members: tuple[int, ...]) -> Term:
        model, values = self.model, dict[Sym, Term]()
        for k in members:
            values |= assigned(model.of_member(model.theta, k), model.of_member(chart.theta, k))
        return substitute(term, values)

    def result(
        self,
        name: str,
        left: Term,
        in_theta: Term,
        order: str,
        members: tuple[int, ...] = (0,),
        own: Mapping[str, Callable[[], Term]] | None = None,
        where: Domain = (),
        tidy: Callable[[Term, Domain], Term] | None = None,
        **details: Any,
    ) -> Result:
        """The result that is `in_theta` in θ. `own` gives the forms that substitution doesn't.

        `where` are its further conditions, in θ. `tidy` stands in for the usual textbook form.
        """
        model, charts = self.model, self._charts

        def by_coordinates(make: Callable[[str], T]) -> Mapping[str, T]:
            return Lazy({c: partial(make, c) for c in order.split()}, charts.__contains__)

        def moved_to(coordinates: str, *terms: Term) -> tuple[Term, ...]:
            return tuple(self.in_chart(term, charts[coordinates], members) for term in terms)

        def of_members(conditions: Domain) -> Domain:
            return tuple(model.of_member(c, k) for k in members for c in conditions)

        @by_coordinates
        def ranges(c: str) -> Domain:
            return model.members_domain(
                self._eta_domain if c == "eta" else charts[c].domain, *members
            )

        given = by_coordinates(lambda c: self.tidy_conditions(moved_to(c, *where), ranges[c]))
        domains = by_coordinates(lambda c: (*ranges[c], *given[c]))

        @by_coordinates
        def forms(c: str) -> Term:
            raw = own[c]() if own and c in own else moved_to(c, in_theta)[0]
            regular = of_members(model.regular) if c == "theta" else ()
            return (tidy or self.tidy)(raw, tuple(dict.fromkeys((*domains[c], *regular))))

        @by_coordinates
        def needed(c: str) -> Domain:
            there = moved_to(c, *of_members(regular_part(model)))
            if c == "eta" and has_head(self.dual.theta or model.theta, "guarded"):
                there += gaps(forms[c], domains[c])
            return provisos(there, domains[c]) if there and forms[c].free else ()

        details = {"assumptions": model.assumptions, **details, "given": given, "provisos": needed}
        return Result(name, left, forms, domains, **details)

    def pair(self, term: Term) -> tuple[Term, Term]:
        return self.model.of_member(term, 1), self.model.of_member(term, 2)

    def bregman(self, first: int, second: int) -> Term:
        model, of = self.model, self.model.of_member
        step = of(model.theta, first) - of(model.theta, second)
        rise = of(model.log_normalizer, first) - of(model.log_normalizer, second)
        return rise - pairing(of(self.gradient, second), step)

    @property
    def of_the_dual(self) -> dict[str, Any]:
        is_closed = self.dual.conjugate is not None
        return {
            "closed_form": is_closed,
            "assumptions": (*self.model.assumptions, *self.dual.assumptions),
        }


def _eta(d: Derived) -> Result:
    def tidy(term: Term, domain: Domain) -> Term:
        return term if term is d.gradient else d.tidy(term, domain)

    return d.result("eta", d.model.eta, d.gradient, "theta ordinary", tidy=tidy)


def _theta(d: Derived) -> Result:
    model = d.model
    if d.dual.theta is not None:
        details = d.of_the_dual
        if d.dual.flat:
            details["notes"] = (phrase("result.one_of_many"),)
            details["lefts"] = Lazy({"eta": partial(_representative, d)})
        return d.result("theta", model.theta, model.theta, "eta ordinary", **details)
    pieces = () if model.is_abstract or model.support is not None else independent_parts(model)
    if d.dual.flat or any(map(is_singular_everywhere, pieces)):  # F* has no gradient
        equation = q.applied(LOG_NORMALIZER, model.theta, 1)
        image = {"eta": model.members_domain(d.dual.domain or (), 0)}
        notes = (phrase("result.implicit_thetas"),)
        return Result("theta", equation, {"eta": model.eta}, image, False, model.assumptions, notes)
    known = d.result("theta", model.theta, model.theta, "ordinary")
    implicit = q.applied(CONJUGATE, model.eta, 1)
    makers: dict[str, Callable[[], Term]] = {"eta": lambda: implicit}
    forms = Lazy(makers | {c: partial(known.forms.__getitem__, c) for c in known.forms})
    domains = {"eta": model.members_domain(d.dual.domain or (), 0), **known.domains}
    said = () if model.is_abstract else (phrase("result.implicit_theta"),)
    return Result("theta", model.theta, forms, domains, False, model.assumptions, said)


def _representative(d: Derived) -> Term:
    """θ, moved along the flat directions to where θ(η) is: θ − F(θ), for the softmax."""
    model = d.model
    assert d.dual.theta is not None
    there = substitute(d.dual.theta, assigned(model.eta, d.gradient))
    return d.tidy(there, model.members_domain(model.domain, 0)) if there.free else model.theta


def _conjugate(d: Derived) -> Result:
    model, conjugate = d.model, d.dual.conjugate
    in_theta = pairing(model.theta, d.gradient) - model.log_normalizer
    own = {} if conjugate is None else {"eta": lambda: conjugate}
    left = q.applied(CONJUGATE, model.eta)
    details: dict[str, Any] = d.of_the_dual | {"notes": d.dual.notes}
    return d.result("conjugate", left, in_theta, "eta theta ordinary", (0,), own, **details)


def moved(point: Term) -> Term:
    """dθ for θ."""
    return substitute(point, {block: block.but(mark="d") for block in blocks(point)})


def has_matrix_hessian(coordinates: tuple[Term, ...]) -> bool:
    """Where it has none, the Fisher information is written as a quadratic form."""
    ranks = [len(shape(block)) for block in coordinates]
    return not any(ranks) or ranks == [1]


def information(model: Model, chart: Chart) -> Term:
    """The Fisher information in the chart's symbols: JᵀIJ, as a matrix or a quadratic form."""
    point = as_point(chart.symbols)
    kernel = model.kernel(*chart.domain)
    if chart.theta is point and has_matrix_hessian(chart.symbols):
        eta = model.at(model.gradient, point)
        size = sum(slope.size * len(slope.free & point.free) for slope in parts(eta, "list"))
        afford(size, _MAX_HESSIAN, "the size of the Fisher matrix, written out,")
        return gradient(eta, point, kernel)
    eta = kernel.simplify(model.at(model.gradient, chart.theta))
    steps = assigned(point, moved(point))
    form = pairing(differential(chart.theta, steps), differential(eta, steps))
    if not has_matrix_hessian(chart.symbols) or is_constrained(chart):
        return form
    return kernel.gradient(kernel.gradient(form, moved(point)) / 2, moved(point))


def is_constrained(chart: Chart) -> bool:
    return has_head(op("and", *chart.domain), "eq")


def _fisher(d: Derived) -> Result:
    model, ordinary = d.model, d.model.ordinary

    def left(matrix: Term, symbols: tuple[Sym, ...]) -> Term:
        step = moved(as_point(symbols))
        return (
            matrix if has_matrix_hessian(symbols) else op("dot", step, op("matmul", matrix, step))
        )

    # A book writes diag(η) − ηηᵀ, and not its sums of exponentials.
    is_general = has_head(model.gradient, "sum")
    order = "eta theta" if is_general else "theta eta"
    own, lefts = {}, {}
    if ordinary and ordinary.symbols and model.statistic and not is_constrained(ordinary):
        order += " ordinary"
        own["ordinary"] = partial(information, model, ordinary)
        lefts["ordinary"] = left(q.fisher(q.member(), *ordinary.symbols), ordinary.symbols)
    main = left(q.applied(FISHER, model.theta), blocks(model.theta))
    return d.result(
        "fisher", main, information(model, model.natural), order, (0,), own, lefts=lefts
    )


def _bregman(d: Derived) -> Result:
    left = q.bregman(LOG_NORMALIZER, *d.pair(d.model.theta))
    return d.result("bregman", left, d.bregman(1, 2), "theta eta ordinary", (1, 2))


def _dual_bregman(d: Derived) -> Result:
    etas, own = d.pair(d.model.eta), {}
    if d.dual.conjugate is not None and d.dual_chart is not None:
        (first, second), slope = d.pair(d.dual.conjugate), d.pair(d.dual_chart.theta)[1]
        own["eta"] = lambda: first - second - pairing(slope, etas[0] - etas[1])
    if d.model.is_abstract:
        first, second = (q.applied(CONJUGATE, eta) for eta in etas)
        slope = d.model.of_member(d.model.theta, 2)
        own["theta"] = lambda: first - second - pairing(slope, etas[0] - etas[1])
    left = q.bregman(CONJUGATE, *etas)
    return d.result(
        "dual_bregman", left, d.bregman(2, 1), "eta theta ordinary", (1, 2), own, **d.of_the_dual
    )


def _kl(d: Derived) -> Result:
    left = q.kl(q.member(1), q.member(2))
    return d.result("kl", left, d.bregman(2, 1), d.plainest, (1, 2))


def _with_carrier(d: Derived, name: str, left: Term, members: tuple[int, ...]) -> Result:
    """−E[log p] under the first member, where p is the last."""
    model, under, of = d.model, members[0], members[-1]
    carried = mean_log_carrier(model)
    is_closed = not has_head(carried, "expectation", "integral", "infinity")
    carried = substitute(model.of_member(carried, under), {q.member(): q.member(under)})
    product = pairing(model.of_member(model.theta, of), model.of_member(d.gradient, under))
    in_theta = model.of_member(model.log_normalizer, of) - product - carried
    return d.result(name, left, in_theta, d.plainest, members, closed_form=is_closed)


def _entropy(d: Derived) -> Result:
    return _with_carrier(d, "entropy", q.entropy(q.member()), (0,))


def _cross_entropy(d: Derived) -> Result:
    return _with_carrier(d, "cross_entropy", q.cross_entropy(q.member(1), q.member(2)), (1, 2))


OF_ANY_CONVEX_FUNCTION = {
    "eta": _eta,
    "theta": _theta,
    "conjugate": _conjugate,
    "fisher": _fisher,
    "bregman": _bregman,
    "dual_bregman": _dual_bregman,
}
OF_DISTRIBUTIONS = {"kl": _kl, "entropy": _entropy, "cross_entropy": _cross_entropy}


@lru_cache(maxsize=128)
def results(model: Model) -> Mapping[str, Result]:
    """Those that apply: a bare convex function has no distributions."""
    makers = OF_ANY_CONVEX_FUNCTION | (OF_DISTRIBUTIONS if model.statistic is not None else {})
    derived = Derived(model)
    return Lazy({name: partial(maker, derived) for name, maker in makers.items()})
