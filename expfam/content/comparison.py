"""Several families side by side in one table."""

from collections.abc import Iterable, Sequence

from expfam.content import card
from expfam.documents.blocks import Block, Heading, Legend, Table, Words, said
from expfam.request import Request
from families.further.table import all_results
from families.model import blocks
from families.results import has_matrix_hessian
from families.roles import CARRIER, LOG_NORMALIZER, STATISTIC
from symbolic.budget import budget
from symbolic.errors import Undecided
from symbolic.phrases import phrase
from symbolic.terms import Term

_USUAL = ("eta", "conjugate", "fisher", "kl", "entropy")
_NONE = ("–",)


def _cell(request: Request, name: str) -> Words | Term:
    known = all_results(request.family)
    if name not in known:
        return _NONE
    try:
        with budget(request.seconds):
            return card.stated(known[name], known[name].coordinates, request.options)
    except Undecided as error:
        return (phrase("card.not_found", why=str(error)),)


def _declared(request: Request) -> tuple[Words | Term, ...]:
    model = request.family
    return tuple(
        _NONE if t is None else t for t in (model.statistic, model.carrier, model.log_normalizer)
    )


def comparison(requests: Sequence[Request], names: Iterable[str] | None = None) -> list[Block]:
    """Of the results named; else of the declarations and the usual results."""
    chosen = list(names or _USUAL)
    chosen = [name for name in chosen if any(name in all_results(r.family) for r in requests)]
    roles = () if names else (STATISTIC, CARRIER, LOG_NORMALIZER)
    header: list[Words] = [(phrase("comparison.family"),), *((role,) for role in roles)]
    header += [(phrase(f"card.result.{name}"),) for name in chosen]
    rows = tuple(
        (
            (card.title(request.family, request.options.lang),),
            *(_declared(request) if roles else ()),
            *(_cell(request, name) for name in chosen),
        )
        for request in requests
    )
    shown: list[Block] = [Table(tuple(header), rows, tuple(r.options.notation for r in requests))]
    if "fisher" in chosen and not all(has_matrix_hessian(blocks(r.family.theta)) for r in requests):
        shown.append(said(phrase("comparison.quadratic"), tone="aside"))
    terms = (*roles, *(cell for row in rows for cell in row if isinstance(cell, Term)))
    is_bare = all(request.family.statistic is None for request in requests)
    return [Heading((phrase("comparison.title"),)), *shown, Legend(terms, bare=is_bare, brief=True)]
