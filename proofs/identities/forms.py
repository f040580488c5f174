"""The chains that put the printed closed forms to the test."""

from collections.abc import Iterator, Mapping

from families.results import Result
from proofs.steps.subject import Subject
from proofs.steps.working import Working
from symbolic.phrases import phrase
from symbolic.terms import Term

# Ordinary parameters come last, since they need not reach every member.
COORDINATES = ("theta", "eta", "ordinary")


def _chains(s: Subject, result: Result, wanted: tuple[str, ...]) -> Iterator[Working]:
    """`left = form = form …`, with a chain of its own for a form that has another left side."""
    by_left: dict[Term, Working] = {}
    # Where many θ give one η, all that can be asked of the printed one is that it does too.
    is_one_of_many = result.name == "theta" and result.closed_form and s.dual.flat
    for coordinates in (c for c in COORDINATES if c in wanted and c in result.forms):
        left, right = result.left_of(coordinates), result.forms[coordinates]
        intro, rule = None, f"in_{coordinates}"
        if is_one_of_many:
            left, right, rule = s.F(right, 1), s.eta(), "maps_back"
            intro = None if by_left else phrase("intro.one_solution")
        working = by_left.setdefault(left, Working(s, left, intro))
        working.coordinates = coordinates if coordinates == "ordinary" else "theta"
        working.assumptions += result.assumptions
        working.then(right, rule, outline=True)
    yield from by_left.values()


def printed_forms(s: Subject, tests: Mapping[str, tuple[str, ...]]) -> list[Working]:
    """Of these forms of these results. An abstract F has none worth showing, unless one fails."""
    chains = [w for name, forms in tests.items() for w in _chains(s, s.results[name], forms)]
    chains = [working for working in chains if working.steps]
    if s.model.is_abstract:
        return [working for working in chains if not working.is_proved]
    for first in chains[:1]:
        first.intro = first.intro or phrase("intro.forms")
    return chains
