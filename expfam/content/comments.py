"""The comments that tell `expfam check` where formulas hold, and which are no claims."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from expfam.documents.blocks import Block, Directive, Display, Paragraph, Row, Table, displayed
from expfam.request import Request
from families import quantities as q
from families.duality import dual
from families.model import Model
from families.roles import LOG_NORMALIZER
from symbolic.conditions import Domain
from symbolic.terms import Term


def is_choice(model: Model, row: Row) -> bool:
    """Whether it holds for just one of the many θ that give a member of a redundant family."""
    starts = (model.theta, q.applied(LOG_NORMALIZER, model.theta))
    leaves_theta = row.sides[-1].free.isdisjoint(model.theta.free - set(model.constants))
    return row.sides[0] in starts and leaves_theta and bool(dual(model).flat)


def _has_members(term: Term) -> bool:
    return any(symbol.member for symbol in term.free)


def commented(blocks: Iterable[Block], request: Request, regular: Domain) -> Iterator[Block]:
    """`regular` keeps clear of removable singularities, at which a formula stands for its limit.

    θ₁ is a component in some formulas and a member in others, so each kind has its own conditions.
    """
    others: list[Block] = []
    assumed: Domain = ()
    for block in blocks:
        if isinstance(block, Display | Table):
            several = isinstance(block, Table) or any(map(_has_members, displayed([block])))
            if (needed := tuple(c for c in regular if _has_members(c) == several)) != assumed:
                yield from [Directive("family", request.source), *others] if assumed else []
                yield from (Directive("assume", request.options.render(c, "json")) for c in needed)
                assumed = needed
        match block:
            case Directive("assume"):
                others.append(block)
            case Paragraph():
                block = replace(block, checked=False)
            case Display(rows) if any(is_choice(request.family, row) for row in rows):
                yield Directive("skip")
        yield block
