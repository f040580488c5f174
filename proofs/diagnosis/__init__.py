"""Why a claim is wrong. Each unit proposes repairs; numbers sift them, and a proof admits one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from proofs.claims.goals import Infinite
from proofs.claims.question import Question
from proofs.claims.relations import Relation
from proofs.claims.trial import Refutation
from proofs.claims.verdicts import Hint
from proofs.diagnosis import (
    arguments,
    carrier,
    constants,
    convention,
    coordinates,
    domain,
    parametrisation,
    terms,
)  # fmt: skip
from proofs.diagnosis.case import Case, Repair
from symbolic.budget import budget, effort, seconds_left
from symbolic.errors import InputError, OutOfBudget, Unsupported
from symbolic.trees import has_head

MOST_HINTS = 3
_SECONDS = 5.0
_MOST_NUMBERS = 1000


@dataclass(frozen=True)
class Unit:
    """It gives at most one hint, and is not asked once a hint of a kind in `unless` is known."""

    kind: str
    propose: Callable[[Case], Iterator[Repair]]
    unless: tuple[str, ...] = ()


_WHOLE = (
    "swapped_arguments", "wrong_coordinates", "missing_carrier", "log_base", "constant_factor",
)  # fmt: skip
_FORMAL = (*_WHOLE, "parametrisation", "sign", "one_term")
_ANY = (*_FORMAL, "constant_offset", "convention", "outside_domain")

UNITS = (
    Unit("swapped_arguments", arguments.swaps),
    Unit("wrong_coordinates", coordinates.exchanges),
    Unit("missing_carrier", carrier.carriers),
    Unit("sign", constants.signs),
    Unit("log_base", constants.bases),
    Unit("constant_factor", constants.factors, ("log_base", "sign")),
    Unit("parametrisation", parametrisation.reparametrisations, ("log_base",)),
    Unit("constant_offset", constants.offsets),
    Unit(
        "convention", convention.conventions, ("swapped_arguments", "wrong_coordinates", "log_base")
    ),
    Unit("outside_domain", domain.undefined),
    Unit("one_term", terms.rescalings, ("log_base",)),
    Unit("sign", terms.flipped_signs, ("sign", *_WHOLE)),
    Unit("one_term", terms.edits, (*_WHOLE, "one_term", "convention")),
    Unit("outside_domain", domain.parts, (*_WHOLE, "sign", "constant_offset", "outside_domain")),
    Unit("one_term", terms.entries, (*_FORMAL, "convention")),
    Unit("one_term", terms.rewritings, _FORMAL),
    Unit("outside_domain", domain.special_values, _ANY),
)
"""The best come first."""


def diagnose(question: Question, relation: Relation, refutation: Refutation) -> tuple[Hint, ...]:
    is_vast = sum(value.size for value in refutation.found.point.values()) > _MOST_NUMBERS
    seconds = _SECONDS / 10 if is_vast else _SECONDS
    with suppress(OutOfBudget, Unsupported), effort(seconds):
        case = Case(question, relation, refutation)
        # Where a side is infinite, values at ordinary points sift nothing.
        is_infinite = isinstance(refutation.goal, Infinite)
        units = sorted(UNITS, key=lambda unit: is_infinite and unit.kind != "outside_domain")
        if (hints := _hints(case, units)) or case.is_rounded or not has_head(case.target, "add"):
            return hints
        return _hints(case.turned(), [unit for unit in UNITS if unit.kind == "one_term"])
    return ()


def _hints(case: Case, units: Sequence[Unit]) -> tuple[Hint, ...]:
    hints: list[Hint] = []
    for unit in units:
        if len(hints) < MOST_HINTS and not any(hint.kind in unit.unless for hint in hints):
            with (
                suppress(OutOfBudget, Unsupported, InputError),
                effort(_SECONDS / 3),
                budget(seconds_left() / 3),
            ):
                admitted = (case.admitted(unit.kind, repair) for repair in unit.propose(case))
                hints += islice(filter(None, admitted), 1)
    # Two kinds may describe one repair, which is then shown once.
    earlier = ([other.repaired for other in hints[:k]] for k in range(len(hints)))
    pairs = zip(hints, earlier, strict=True)
    return tuple(replace(h, repaired=None) if h.repaired in seen else h for h, seen in pairs)
