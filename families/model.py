"""A family as it was declared, and its members: p(x; θ) = h(x) exp(θ·t(x) − F(θ))."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from families.roles import ETA, THETA
from symbolic.budget import spend
from symbolic.conditions import Domain, nonnegative, nonzero, positive
from symbolic.errors import OutOfBudget, Unsupported
from symbolic.kernel import Context, context
from symbolic.kernel.calculus import derivative
from symbolic.kernel.entries import items
from symbolic.kernel.explicit import folded
from symbolic.phrases import Phrase
from symbolic.shapes import shape
from symbolic.terms import Sym, Term, is_op, log, op, parts
from symbolic.trees import calls, has_head, replaced, substitute

_MOST_GROWTH = 2


def blocks(point: Term) -> tuple[Sym, ...]:
    """The symbols of θ, η or the sample: one, or those of a list."""
    return tuple(part for part in parts(point, "list") if isinstance(part, Sym))


def as_point(components: Sequence[Term]) -> Term:
    """One block is itself, and several are a list."""
    return op("list", *components) if len(components) > 1 else components[0]


def theta_shaped_like(statistic: Term, kernel: Context | None = None) -> Term:
    """θ has a block for each block of t, symmetric where that is."""

    def block(t: Term, component: int) -> Sym:
        is_symmetric = len(shape(t)) == 2 and (kernel or context()).equal(t, op("transpose", t))
        return THETA.but(shape=shape(t), symmetric=is_symmetric, component=component)

    own = parts(statistic, "list")
    return as_point([block(t, k * (len(own) > 1)) for k, t in enumerate(own, 1)])


def assigned(point: Term, value: Term) -> dict[Sym, Term]:
    """What each block of θ, η or the sample is, when the whole has this value."""
    values = items(value) if is_op(point, "list") else [value]
    if len(values) != len(blocks(point)):
        raise Unsupported("the value has another shape than the point")
    return dict(zip(blocks(point), values, strict=True))


def pairing(left: Term, right: Term) -> Term:
    """θ·η, for scalars too."""
    return op("dot", left, right) if shape(left) else left * right


def gradient(term: Term, point: Term, kernel: Context) -> Term:
    """In normal form. One by scalars is left as the chain rule gives it, if that serves better."""
    if any(x.shape for x in blocks(point)):
        return kernel.gradient(term, point)
    written = as_point([derivative(term, x) for x in blocks(point)])
    try:
        found = kernel.gradient(term, point)
    except OutOfBudget:
        spend()
        return written
    # Factored, a positive divisor may be long, or have parts that are not known to keep off zero.
    is_worse = found.size > _MOST_GROWTH * written.size or (
        kernel.undischarged(found) and not kernel.undischarged(written)
    )
    return (
        min(written, _simplified_above(written, kernel), key=lambda t: t.size)
        if is_worse
        else found
    )


def _simplified_above(term: Term, kernel: Context) -> Term:
    """With the sums in its divisors kept whole."""
    divisors = (quotient.args[1] for quotient in calls(term, "div"))
    sums = dict.fromkeys(part for divisor in divisors for part in calls(divisor, "add")[:1])
    names = {part: Sym(f"divisor{k}", role="auxiliary") for k, part in enumerate(sums)}
    simplified = kernel.simplify(replaced(term, names))
    return substitute(simplified, {name: part for part, name in names.items()})


@dataclass(frozen=True)
class Parameter:
    """A keyword of a family.

    An alternative (variance) `replaces` a main keyword (sd). It gives that one `by` a term, or
    gives θ itself as `natural`.
    """

    keyword: str
    symbol: Sym
    range: Domain = ()
    replaces: str = ""
    by: Term | None = None
    natural: Term | None = None
    hint: str = ""


@dataclass(frozen=True)
class Chart:
    """Symbols that name members: each point of the domain gives a θ. It need not give every θ."""

    symbols: tuple[Sym, ...]
    domain: Domain
    theta: Term
    keywords: tuple[tuple[str, Term], ...] = ()


@dataclass(frozen=True, eq=False)
class Model:
    """θ, η and the sample are each a symbol, or a list of scalar, vector and matrix symbols.

    `constants` are sizes and known parameters, which all members share. Without a `statistic` this
    is a bare convex function; without a `support` the carrier is the unknown function h. A model
    with some constants filled in has the `general` one that it came from, and their `values`.
    """

    name: str
    theta: Term
    log_normalizer: Term
    domain: Domain = ()
    constants: tuple[Sym, ...] = ()
    constant_conditions: Domain = ()
    sample: Term | None = None
    statistic: Term | None = None
    carrier: Term | None = None
    support: Domain | None = None
    parameters: tuple[Parameter, ...] = ()
    ordinary: Chart | None = None
    assumptions: tuple[Phrase, ...] = ()
    notes: tuple[Phrase, ...] = ()
    titles: Mapping[str, str] = field(default_factory=dict)
    general: Model | None = None
    values: Mapping[Sym, Term] = field(default_factory=dict)

    @cached_property
    def eta(self) -> Term:
        named = {b: b.but(name=ETA.name, role=ETA.role) for b in blocks(self.theta)}
        return substitute(self.theta, named)

    @property
    def is_abstract(self) -> bool:
        return is_op(self.log_normalizer, "apply")

    @cached_property
    def natural(self) -> Chart:
        return Chart(blocks(self.theta), self.domain, self.theta)

    def kernel(self, *conditions: Term) -> Context:
        """On these conditions, and those of the constants."""
        return context((*self.constant_conditions, *conditions))

    def specialised(self, term: Term) -> Term:
        """A term of the general model, with this one's constants."""
        return folded(substitute(term, self.values)) if self.values else term

    @cached_property
    def regular(self) -> Domain:
        """That nothing is zero which a derivative of F divides by, though F doesn't: the base of a
        symbolic power, or the argument of Bessel's I. By continuity, the rest of Θ follows.
        """
        powers = calls(self.log_normalizer, "pow")
        bases = (p.args[0] for p in powers if p.args[1].free and p.args[0].free <= self.theta.free)
        kernel = self.kernel(*self.domain)
        weak = (b for b in bases if kernel.holds(nonnegative(b)) and kernel.sign(b) is None)
        arguments = (call.args[1] for call in calls(self.log_normalizer, "besseli"))
        # The zero of a root already shows in ∇F.
        own = frozenset(blocks(self.theta))
        moving = (u for u in arguments if u.free & own and not has_head(u, "sqrt"))
        return (*map(positive, weak), *(c for c in map(nonzero, moving) if not kernel.holds(c)))

    @cached_property
    def gradient(self) -> Term:
        """∇F(θ)."""
        if self.general:
            return self.specialised(self.general.gradient)
        return gradient(self.log_normalizer, self.theta, self.kernel(*self.domain, *self.regular))

    @cached_property
    def log_density(self) -> Term:
        assert self.statistic is not None and self.carrier is not None
        return log(self.carrier) + pairing(self.theta, self.statistic) - self.log_normalizer

    def at(self, term: Term, theta: Term) -> Term:
        """A term in θ, at another value."""
        return substitute(term, assigned(self.theta, theta))

    def of_member(self, term: Term, number: int) -> Term:
        """With θ, η and the ordinary parameters given a member's index."""
        own = (
            *blocks(self.theta),
            *blocks(self.eta),
            *(self.ordinary.symbols if self.ordinary else ()),
        )
        return substitute(term, {symbol: symbol.but(member=number) for symbol in own})

    def members_domain(self, domain: Domain, *numbers: int) -> Domain:
        """The constants' conditions, and a domain for each of these members."""
        each = (self.of_member(condition, number) for number in numbers for condition in domain)
        return tuple(dict.fromkeys((*self.constant_conditions, *each)))

    def member(self, theta: Term, conditions: Domain = ()) -> Member:
        return Member(self.general or self, theta, self.values, conditions)


@dataclass(frozen=True, eq=False)
class Member:
    """One distribution: a general model, with values for θ and for some constants.

    `conditions` are what its keywords ask of the expressions in them.
    """

    model: Model
    theta: Term
    constants: Mapping[Sym, Term] = field(default_factory=dict)
    conditions: Domain = ()

    def value(self, term: Term) -> Term:
        """A term in the model's θ and constants, for this distribution."""
        values = {**self.constants, **assigned(self.model.theta, self.theta)}
        result = substitute(term, values)
        return folded(result) if self.constants else result
