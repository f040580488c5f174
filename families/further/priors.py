"""Conjugate priors, found by structure.

A prior is conjugate if the log-likelihood, as a function of the parameters, is linear in the
prior's statistic. The coefficients are then what the data add to the prior's natural parameter.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, product

from families import keywords
from families.catalog import catalog
from families.duality import dual
from families.further.blockwise import each, plus
from families.further.charts import is_part
from families.further.letters import like_theta
from families.lookup import catalog_model
from families.model import Chart, Member, Model, Parameter, blocks, pairing
from families.support import is_discrete, regions
from symbolic.conditions import Domain
from symbolic.errors import Unsupported
from symbolic.integration.features import Combination, combined, is_affine, separated, written
from symbolic.kernel import Context, context
from symbolic.kernel.calculus import differential
from symbolic.kernel.explicit import folded
from symbolic.shapes import shape
from symbolic.terms import ONE, ZERO, Sym, Term, is_op, op, parts
from symbolic.trees import calls, free_symbols, replaced, substitute


@dataclass(frozen=True)
class Data:
    """How many observations there are, real or imagined, and the sum of their statistics."""

    count: Term
    total: Term

    def __add__(self, other: "Data") -> "Data":
        return Data(self.count + other.count, plus(self.total, other.total))


@dataclass(frozen=True)
class Likelihood:
    """A member as a function of the `unknowns`, which its conditions give the range of.

    `shown` is what each unknown is in the family's own symbols.
    """

    member: Member
    unknowns: tuple[Sym, ...]
    shown: tuple[Term, ...] = ()

    def on(self, points: Sequence[Sym]) -> Member | None:
        """With these symbols for the unknowns, if they have the shapes for it."""
        if [len(y.shape) for y in points] != [len(u.shape) for u in self.unknowns]:
            return None
        values: dict[Sym, Term] = dict(zip(self.unknowns, points, strict=True))
        for unknown, point in zip(self.unknowns, points, strict=True):
            for own, size in zip(unknown.shape, point.shape, strict=True):
                if isinstance(own, Sym):
                    values.setdefault(own, size)
                elif own is not size:
                    return None
        member = self.member
        constants = {c: member.constants.get(c, c) for c in member.model.constants}
        return Member(
            member.model,
            folded(substitute(member.theta, values)),
            {c: substitute(value, values) for c, value in constants.items()},
            tuple(folded(substitute(c, values)) for c in member.conditions),
        )

    def in_letters(self) -> tuple["Likelihood", dict[Sym, Term]]:
        """With a letter for each known vector and matrix, which a normal form would take apart."""
        member, names, facts = self.member, dict[Term, Sym](), list[Term]()
        inner = (part for block in parts(member.theta, "list") for part in calls(block, "list"))
        for k, known in enumerate(inner if any(u.shape for u in self.unknowns) else ()):
            if known.free.isdisjoint(self.unknowns) and known not in names:
                is_definite = context(member.conditions).holds(op("posdef", known))
                names[known] = Sym(f"known{k}", shape(known), is_definite, role="auxiliary")
                facts += [op("posdef", names[known])] * is_definite
        theta = each(lambda block: replaced(block, names), member.theta)
        member = replace(member, theta=theta, conditions=(*member.conditions, *facts))
        return replace(self, member=member), {name: known for known, name in names.items()}


def _spellings(model: Model, main: Parameter) -> list[Parameter]:
    return [p for p in model.parameters if main.keyword in (p.keyword, p.replaces)]


def as_written(model: Model, given: Mapping[str, Term]) -> Iterator[Likelihood]:
    """The unknowns are the parameters left out, in any of their spellings; else lone symbols."""
    named = {keywords.slot(model, keyword): value for keyword, value in given.items()}
    free = [p for p in model.parameters if not p.replaces and p.symbol not in model.constants]
    left_out = [p for p in free if named.keys().isdisjoint(_spellings(model, p))]
    for chosen in product(*(_spellings(model, p) for p in left_out)) if left_out else ():
        if all(p.natural is None or not p.symbol.shape for p in chosen):
            symbols = [keywords.shaped(model, p.keyword, given) for p in chosen]
            own = {p.keyword: s.but(role="unknown") for p, s in zip(chosen, symbols, strict=True)}
            member = keywords.member_of(model, {**given, **own})
            yield Likelihood(member, tuple(own.values()), tuple(symbols))
    if not left_out:
        values = dict.fromkeys(named.get(p) for main in free for p in _spellings(model, main))
        member = keywords.member_of(model, given)
        fixed = free_symbols(*member.constants.values())  # t and h may depend on these
        lone = [value for value in values if isinstance(value, Sym) and value not in fixed]
        for count in range(len(lone), 0, -1):
            yield from (Likelihood(member, some, some) for some in combinations(lone, count))


def of_family(model: Model) -> Iterator[Likelihood]:
    """In the ordinary parameters if there are any, and else in η, θ or −θ."""
    if (chart := model.ordinary) and not chart.theta.free.isdisjoint(chart.symbols):
        yield of_chart(model, chart)
        yield from _respelt(model, chart)
        return
    if (found := dual(model)).theta is not None and found.domain is not None:
        yield of_chart(model, Chart(blocks(model.eta), found.domain, found.theta))
    yield of_chart(model, model.natural)
    if isinstance(theta := model.theta, Sym):
        turned = tuple(model.at(condition, -theta) for condition in model.domain)
        yield Likelihood(model.member(-theta, turned), (theta,), (-theta,))


def _respelt(model: Model, chart: Chart) -> Iterator[Likelihood]:
    """The same members by the declaration's keywords, unless some of these are tied together."""
    general = model.general or model
    known = {
        keyword: value for keyword, value in chart.keywords if value.free.isdisjoint(chart.symbols)
    }
    others = [value for keyword, value in chart.keywords if keyword not in known]
    is_untied = Counter(others) == Counter(chart.symbols) or not is_part(model)
    for other in as_written(general, known) if general.parameters and is_untied else ():
        member = other.member
        theta, *domain = map(model.specialised, (member.theta, *member.conditions))
        unknowns = blocks(model.specialised(op("list", *other.unknowns)))
        shown = tuple(unknown.but(role="") for unknown in unknowns)
        yield Likelihood(model.member(theta, tuple(domain)), unknowns, shown)


def of_chart(model: Model, chart: Chart) -> Likelihood:
    return Likelihood(model.member(chart.theta, chart.domain), chart.symbols, chart.symbols)


def log_likelihood(member: Member, data: Data) -> Term:
    """But for the carrier."""
    return pairing(member.theta, data.total) - data.count * member.value(
        member.model.log_normalizer
    )


def _support_of(prior: Member) -> Domain:
    return tuple(map(prior.value, prior.model.support or ()))


def sample_of(prior: Member) -> tuple[Sym, ...]:
    return blocks(prior.value(prior.model.sample or ZERO))


def is_in_range(member: Member, prior: Member, kernel: Context) -> bool:
    """Whether every value that the prior gives is one that the parameters may have."""
    points, within = sample_of(prior), kernel.assuming(*_support_of(prior))
    return all(within.holds(c) for c in member.conditions if not c.free.isdisjoint(points))


def gain(logarithm: Term, prior: Member, kernel: Context) -> Term | None:
    """The Δ for which the logarithm less Δ·t is constant on the prior's support, by the kernel."""
    assert prior.model.statistic is not None
    points, statistic = sample_of(prior), prior.value(prior.model.statistic)
    within = kernel.assuming(*_support_of(prior))
    free = context(tuple(c for c in within.domain if not is_op(c, "eq")))
    rest, found = _varying(logarithm, points, within), {}
    own = parts(statistic, "list")
    for block in sorted(own, key=lambda block: len(shape(block))):
        if shape(block):
            found[block] = _of_tensor(rest, block, points, free)
            continue
        row = separated(block, points, within)
        feature = next(filter(None, row))
        found[block] = within.simplify(rest.pop(feature, ZERO) / row[feature])
    step = op("list", *map(found.__getitem__, own)) if own[1:] else found[statistic]
    left = logarithm - sum((pairing(found[block], block) for block in own), start=ZERO)
    return None if _varying(left, points, within) else step


def _varying(term: Term, points: Sequence[Sym], kernel: Context) -> Combination:
    """The terms that depend on the points. On the simplex, log(y₁ + y₂) is not one of them."""
    found = separated(term, points, kernel).items()
    is_tied = any(is_op(condition, "eq") for condition in kernel.domain)
    return {f: c for f, c in found if f and not (is_tied and kernel.is_zero(written(f)))}


def _degrees(term: Term, points: Sequence[Sym], kernel: Context) -> list[Term] | None:
    """Of a homogeneous function, by Euler's rule."""
    found = [kernel.simplify(differential(term, {y: y}) / term) for y in points]
    return None if any(degree.free for degree in found) else found


def _of_tensor(rest: Combination, block: Term, points: Sequence[Sym], kernel: Context) -> Term:
    """A guess at the coefficient of a block such as y, log y, y yᵀ, Y⁻¹ or Y y."""
    probe = pairing(Sym("D", shape(block), len(shape(block)) == 2, role="direction"), block)
    degrees = _degrees(probe, points, kernel)
    alike = {f: c for f, c in rest.items() if f and _degrees(written(f), points, kernel) == degrees}
    for y in (point for point in points if point in block.free and alike):
        turned = {y: block} if is_op(block, "inverse") else {}
        units = {
            p: op("identity", p.shape[0]) if p.shape[1:] else ONE for p in points if p is not y
        }
        slope = kernel.gradient(substitute(combined(alike), units | turned), y)
        if len(shape(slope)) < len(shape(block)):
            slope = kernel.gradient(slope, y) / 2
        for guess in map(kernel.simplify, (slope, y * slope) if not y.shape[1:] else (slope,)):
            if guess.free.isdisjoint(points) and len(shape(guess)) == len(shape(block)):
                return guess
    raise Unsupported("the likelihood is not linear in the prior's statistic")


def tie(member: Member) -> Term | None:
    """The equation that a vector of counts obeys, if the statistic is linear in them."""
    points, statistic = sample_of(member), member.value(member.model.statistic or ONE)
    equations = [condition for condition in _support_of(member) if is_op(condition, "eq")]
    return equations[0] if len(equations) == 1 and is_affine(statistic, points) else None


def from_counts(member: Member, counts: Term) -> Data:
    """For a family with a `tie`."""
    values = {sample_of(member)[0]: counts}
    everything, each = parts(substitute(tie(member) or ONE, values), "eq")
    total = substitute(member.value(member.model.statistic or ONE), values)
    return Data(folded(everything / each), folded(total))


@dataclass(frozen=True)
class Recognised:
    """The catalog's `name` for the prior, in the sizes of the likelihood."""

    name: str
    prior: Model
    likelihood: Likelihood

    @property
    def chart(self) -> Chart:
        return self.prior.ordinary or self.prior.natural


def _priors() -> Iterator[tuple[str, Model]]:
    """The laws with a flat carrier and no fixed parameter, the simplest first."""

    def length(name: str) -> int:
        statistic = catalog()[name]["t"]
        return len(statistic) if isinstance(statistic, list) else 1

    for name in sorted(catalog(), key=length):
        model = catalog_model(name)
        is_fixed = any(p.symbol in model.constants for p in model.parameters)
        if model.carrier is None or not model.carrier.free.isdisjoint(blocks(model.sample or ONE)):
            continue
        with suppress(Unsupported):
            kernel = model.kernel(*model.domain)
            if not is_fixed and not is_discrete(regions(model.member(model.theta), kernel)):
                yield name, model


@lru_cache(maxsize=64)
def recognised(model: Model) -> Recognised | None:
    """A law of the catalog that is conjugate, and covers just the range of the parameters."""
    if model.is_abstract:
        return None
    data = Data(Sym("count"), like_theta(model, "total"))
    if tie(own := model.member(model.theta)):
        data = from_counts(own, sample_of(own)[0].but(name="counts", role=""))
    for likelihood in of_family(model):
        general, _ = likelihood.in_letters()
        for name, prior in _priors():
            with suppress(Unsupported):
                if fitted := _fitted(model, general, prior, data):
                    return Recognised(name, fitted, likelihood)
    return None


def _fitted(model: Model, likelihood: Likelihood, prior: Model, data: Data) -> Model | None:
    points = blocks(prior.sample or ZERO)
    if likelihood.on(points) is None and not any(u.shape for u in likelihood.unknowns):
        return None
    pairs = zip(points, likelihood.unknowns, strict=False)
    sizes = {str(own): size for y, u in pairs for own, size in zip(y.shape, u.shape, strict=False)}
    sized = keywords.with_keywords(prior, sizes) if sizes else prior
    law = sized.member(sized.theta)
    if (member := likelihood.on(sample_of(law))) is None:
        return None
    kernel = model.kernel(*sized.constant_conditions)
    is_all = all(map(kernel.assuming(*member.conditions).holds, _support_of(law)))
    if not is_all or not is_in_range(member, law, kernel):
        return None
    return sized if gain(log_likelihood(member, data), law, kernel) is not None else None
