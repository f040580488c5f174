"""Replacing each statistical head by its closed form, in one frame of coordinates."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field

from families.model import Chart, Member, Model
from proofs.claims import derivatives, functions, hessians, laws, named, totals
from proofs.claims.atlas import STEP, Atlas, Kind, Label, atlas_of, label_of
from proofs.claims.binding import QUANTITIES, bound_by, has_quantity, renamed, unbound
from proofs.claims.conditions import distinct, interior, loop_conditions
from proofs.claims.frames import Frame
from proofs.claims.removable import is_removable
from symbolic.budget import spend
from symbolic.conditions import TRUE, Domain
from symbolic.errors import InputError, Unsupported
from symbolic.kernel import Context, context
from symbolic.numeric.scalars import infinite_sign
from symbolic.phrases import Phrase
from symbolic.terms import BINDERS, ZERO, Op, Sym, Term, log, op, parts
from symbolic.trees import has_head, substitute

Rule = Callable[..., Term]

RULES: dict[str, Rule] = {
    "apply": functions.applied,
    "bregman": functions.bregman,
    "kl": laws.kl,
    "entropy": laws.entropy,
    "cross_entropy": laws.cross_entropy,
    "density": laws.density,
    "expectation": laws.expectation,
    "covariance": laws.covariance,
    "sum_over": totals.over_support,
    "integral_over": totals.over_support,
    "fisher": derivatives.fisher,
    "grad": derivatives.grad,
    "named": named.named,
    "law": laws.no_number,
    "member_at": laws.no_number,
}
"""Each rule takes the meaning and the head's arguments as they are written."""

_IDIOMS = (laws.log_density, totals.over_limits, hessians.quadratic_form)
"""Rules for ordinary heads around statistical ones. They give None where they don't apply."""


_BINDING = (QUANTITIES | BINDERS) - {"apply", "bregman", "grad"}
"""Heads whose closed forms bind a variable, their own or a law's sample."""


@dataclass
class Provisos:
    """What closed forms rest on, beside their guards.

    Where a `need` fails, the closed form says nothing. Those in `finite` are needs whose failure
    makes a quantity infinite. `facts` are true of unknown functions, so no point can show them.
    """

    needs: list[Term] = field(default_factory=list)
    finite: list[Term] = field(default_factory=list)
    facts: list[Term] = field(default_factory=list)
    convergent: list[Term] = field(default_factory=list)
    """The series in entropies, which count as defined."""
    assumptions: list[Phrase] = field(default_factory=list)
    singular: dict[Sym, Term] = field(default_factory=dict)
    """Names for the numbers at which a closed form must be taken as its limit."""


class Meaning:
    """Closed forms on a `domain`, which starts as the frame's own and grows by `assume`."""

    def __init__(self, model: Model | None, frame: Frame, units: str = "nats") -> None:
        self.family, self.frame, self.units = model, frame, units
        self.provisos = Provisos()
        self.domain: Domain = ()
        self.local: Domain = ()
        """The ranges of the bound variables around the term at hand."""
        self.closes_totals = False
        """Whether finite sums go to the table too, and totals are tried as means under `laws`."""
        self.laws: tuple[Term, ...] = ()
        self._closed: dict[Term, Term] = {}
        self._values: dict[tuple[Label, Kind], dict[Sym, Term]] = {}
        if model:
            self.domain = distinct(self._ranges())
            self.provisos.assumptions += model.assumptions

    @property
    def has_family(self) -> bool:
        return self.family is not None

    @property
    def model(self) -> Model:
        if self.family is None:
            raise InputError("this needs a family")
        return self.family

    @property
    def atlas(self) -> Atlas:
        return atlas_of(self.model)

    @property
    def kernel(self) -> Context:
        return context((*self.domain, *self.local))

    def _ranges(self) -> Iterator[Term]:
        yield from self.model.constant_conditions
        for label in self.frame.kinds:
            own = (*self.model.constant_conditions, *self.chart(label).domain)
            yield from (self.labelled(condition, label) for condition in own)
            yield from derivatives.tangency(self, label)

    def is_parameter(self, symbol: Term) -> bool:
        return self.has_family and isinstance(symbol, Sym) and self.atlas.is_parameter(symbol)

    def assume(self, *conditions: Term) -> None:
        self.domain = distinct((*self.domain, *map(self.closed, conditions)))

    def need(self, *conditions: Term) -> None:
        self.provisos.needs += (c for c in conditions if c not in self.domain)

    def labelled(self, term: Term, label: Label) -> Term:
        return self.atlas.labelled(term, label, self.frame.usage.apart)

    def chart(self, label: Label) -> Chart:
        return self.atlas.chart(self.frame.kinds[label])

    def _theta(self, label: Label) -> Term:
        """Where θ itself is spoken of, it must reach along the flat directions too."""
        theta, kind = self.chart(label).theta, self.frame.kinds[label]
        is_exposed = kind != "theta" and "theta" in self.frame.usage.kinds[label]
        return theta + self.atlas.shift if is_exposed else theta

    def theta(self, label: Label) -> Term:
        return self.labelled(self._theta(label), label)

    def member(self, label: Label) -> Member:
        model, apart = self.model, self.frame.usage.apart
        found = model.member(self.theta(label))
        if not apart:
            return found
        own = {c: self.labelled(model.values.get(c, c), label) for c in found.model.constants}
        return Member(found.model, found.theta, own)

    def values(self, label: Label, kind: Kind) -> dict[Sym, Term]:
        """The member's symbols of this kind, in the frame's."""
        if (label, kind) not in self._values:
            found = self.atlas.values(kind, self.frame.kinds[label], self._theta(label))
            self._values[label, kind] = {
                symbol.but(member=label.number, mark=label.mark or symbol.mark): self.labelled(
                    value, label
                )
                for symbol, value in found.items()
            }
        return self._values[label, kind]

    def approachable(self, model: Model, theta: Term) -> Term:
        if not is_removable(model, theta):
            return theta
        value = context().simplify(theta)
        name = Sym(f"theta at {value}", role="singular")
        self.provisos.singular[name] = value
        return name

    def in_units(self, nats: Term) -> Term:
        return nats / log(2) if self.units == "bits" and not infinite_sign(nats) else nats

    def closed(self, term: Term) -> Term:
        if not (term.free and self.family) and self._is_plain(term):
            return term
        if self.local:
            return self._close(term)
        if term not in self._closed:
            self._closed[term] = self._close(term)
        return self._closed[term]

    def _is_plain(self, term: Term) -> bool:
        totals = ("integral", "sum" if self.closes_totals else "infinity")
        return not (has_quantity(term) or has_head(term, *totals))

    def _close(self, term: Term) -> Term:
        if isinstance(term, Sym):
            return self._symbol(term)
        assert isinstance(term, Op)
        spend()
        if not self._is_plain(term) and (found := self._by_rule(term)):
            return found
        if term.head in BINDERS:
            return self.binder(term)
        return Op(term.head, tuple(map(self.closed, term.args)))

    def _by_rule(self, term: Op) -> Term | None:
        if term.head in _BINDING and (clashing := self._clashing(term)):
            return self._apart_from(clashing, term)
        if rule := RULES.get(term.head):
            return rule(self, *term.args)
        return next(filter(None, (idiom(self, term) for idiom in _IDIOMS)), None)

    def _clashing(self, term: Op) -> set[Sym]:
        """The symbols that have a meaning outside the term, and would be bound inside it."""
        outer = unbound(term).union(*(c.free for c in (*self.domain, *self.local)))
        bound = frozenset[Sym]().union(*bound_by(term))
        return {s for s in outer if s.role == "x" or (s in bound and not self.is_parameter(s))}

    def _apart_from(self, clashing: set[Sym], term: Op) -> Term:
        """Closed while those have other names: neither the x of normal(mean=x) nor that of an
        assumption x > 0 is the sample over which the quantity is summed."""
        names = {s: s.but(role=f"{s.role} outside {len(self.local)}") for s in clashing}
        inner = copy(self)
        inner.provisos, inner._closed = Provisos(singular=self.provisos.singular), {}
        inner.domain, inner.local = (
            tuple(substitute(c, names) for c in own) for own in (self.domain, self.local)
        )
        value = inner.closed(renamed(term, names))
        back: dict[Sym, Term] = {new: old for old, new in names.items()}
        self.adopt(inner, back)
        self.provisos.finite += (substitute(c, back) for c in inner.provisos.finite)
        return substitute(value, back)

    def _symbol(self, symbol: Sym) -> Term:
        if symbol.role == "p":
            return laws.no_number(self)
        if self.family is None or (kind := self.atlas.kind_of(symbol)) is None:
            return symbol
        if symbol.mark == STEP:
            return derivatives.step(self, symbol, kind)
        return self.values(label_of(symbol), kind)[symbol]

    def binder(self, term: Op) -> Op:
        body, variable, low, high = term.args
        assert isinstance(variable, Sym)
        if self.is_parameter(variable):
            if has_quantity(body) or any(map(self.atlas.kind_of, body.free - {variable})):
                raise Unsupported("a parameter of the family is a bound variable here")
            return op(term.head, body, variable, self.closed(low), self.closed(high))
        low, high = self.closed(low), self.closed(high)
        if not has_quantity(body):
            symbols = {s: self.closed(s) for s in body.free - {variable}}
            closed = substitute(op(term.head, body, variable, ZERO, ZERO), symbols)
            return op(term.head, *parts(closed, term.head)[:2], low, high)
        span = loop_conditions(term.head, variable, low, high)
        with self.within(*span) as needs:
            body = self.closed(body)
        for need in needs:
            if variable not in need.free:
                self.need(need)
            elif not self.kernel.assuming(*span).holds(need):
                raise Unsupported("a quantity under a sum or an integral may not exist throughout")
        if term.head == "integral" and len(span) == 2:
            # The body was closed for the range as it is written, and not for its reverse.
            self.need(op("le", low, high))
        return op(term.head, body, variable, low, high)

    @contextmanager
    def within(self, *ranges: Term) -> Iterator[list[Term]]:
        """Under a binder. The needs that arise there are the caller's to settle."""
        outer = self.local, self.provisos.needs, self.provisos.finite
        self.local = (*self.local, TRUE, *ranges)
        self.provisos.needs, self.provisos.finite = [], []
        try:
            yield self.provisos.needs
        finally:
            self.local, self.provisos.needs, self.provisos.finite = outer

    def nearby(self, frame: Frame | None = None) -> Meaning:
        """The meaning on a neighbourhood of each point, perhaps in other coordinates."""
        inner = Meaning(self.family, frame or self.frame, self.units)
        inner.domain = interior(distinct((*inner.domain, *self.domain)))
        inner.local, inner.provisos.singular = self.local, self.provisos.singular
        return inner

    def adopt(self, inner: Meaning, values: dict[Sym, Term]) -> None:
        """Take on the provisos of another meaning, whose symbols have these values here."""
        self.need(*(substitute(c, values) for c in inner.provisos.needs))
        self.provisos.facts += (substitute(c, values) for c in inner.provisos.facts)
        self.provisos.convergent += (substitute(s, values) for s in inner.provisos.convergent)
        self.provisos.assumptions += (a.substituted(values) for a in inner.provisos.assumptions)
