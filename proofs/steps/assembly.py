"""From chains in the making to a derivation with its verdict, within a budget."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias, TypeVar

from proofs.steps.data import Derivation, Omission
from proofs.steps.needs import Need, unmet
from proofs.steps.subject import Subject
from proofs.steps.working import Working
from symbolic.budget import budget
from symbolic.errors import OutOfBudget, Unsupported
from symbolic.phrases import Phrase, phrase
from symbolic.terms import Term, op

Argument: TypeAlias = tuple[Sequence[Term], Iterable[Working]]
"""The lines of a statement, and the chains that lead to it."""

D = TypeVar("D", bound=Derivation)


def as_stated(*chains: Working) -> Argument:
    """The argument whose statement is that each chain's ends are equal."""
    return [op("eq", chain.start, chain.last) for chain in chains], chains


def assembled(
    kind: type[D],
    name: str,
    title: Phrase,
    needs: Iterable[Need],
    argue: Callable[[Subject], Argument],
    s: Subject,
    seconds: float,
) -> D | Omission:
    """An argument that can't be finished has no steps, so it is undecided, and a note says why."""
    statement: Sequence[Term] = ()
    try:
        with budget(seconds):
            if reason := unmet(needs, s):
                return Omission(name, title, reason)
            statement, lazily = argue(s)
            workings = list(lazily)
    except OutOfBudget as limit:
        why = phrase("undecided.limit", limit=str(limit))
    except Unsupported as error:
        why = phrase("unproved.unsupported", why=str(error))
    else:
        chains = tuple(working.chain() for working in workings if working.steps)
        assumed = (*s.model.assumptions, *(a for w in workings for a in w.assumptions))
        regular = dict.fromkeys(c for working in workings for c in working.regular)
        notes = (phrase("intro.limits", regular=op("and", *regular)),) if regular else ()
        return kind(name, title, tuple(statement), chains, tuple(dict.fromkeys(assumed)), notes)
    return kind(name, title, tuple(statement), (), s.model.assumptions, (why,))
