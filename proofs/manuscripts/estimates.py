"""A maximum-likelihood estimate, as an identity of the family.

The estimate is the member whose mean of t is the data's. So λ̂ = 1/x̄ says that λ = 1/E[x],
provided that x is a part of t, and that every parameter in the formula is an estimated one.
"""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from proofs.claims import Setting, check_claim
from proofs.manuscripts import prose
from proofs.manuscripts.chains import Stated, Written
from proofs.manuscripts.findings import Outcome
from proofs.manuscripts.sources import Formula
from proofs.names import Claim, read_claim
from symbolic.errors import InputError
from symbolic.phrases import phrase
from symbolic.terms import parts

_LABEL = r"(?:_\{?(?:\\(?:mathrm|text|rm) ?)?\{?MLE?\}*)?"
_HATTED = re.compile(rf"\\(?:wide)?hat ?(?:\{{(\\?[A-Za-z]+)\}}|(\\[A-Za-z]+|[A-Za-z])){_LABEL}")
_SUM = r"\\sum ?(?:_ ?(?:[ijk]|\{[ijk](?: ?= ?1)?\})(?:\^ ?\{?[nN]\}?)?)? ?[xX]_(?:[ijk]|\{[ijk]\})"
_MEANS = {
    r"\\(?:bar|overline) ?(?:\{[xX]\}|[xX])(?:_[nN]|_\{[nN]\})?": r"{\\mathbb{E}[x]}",
    rf"\\[td]?frac ?\{{?1\}}? ?\{{?[nN]\}}? ?{_SUM}(?! ?[\^\w])": r"{\\mathbb{E}[x]}",
    rf"\\[td]?frac ?\{{ ?{_SUM} ?\}}\{{[nN]\}}": r"{\\mathbb{E}[x]}",
    rf"\\[td]?frac ?\{{[nN]\}}\{{ ?{_SUM} ?\}}": r"\\frac{1}{\\mathbb{E}[x]}",
}
_NAME = re.compile(r"(?<=\\)[A-Za-z]+|[A-Za-z]")


def estimated(
    written: Written, formula: Formula, setting: Setting, seconds: float
) -> tuple[Stated, Outcome] | None:
    """The identity that the link states, with its verdict, if it has one."""
    if not (_HATTED.match(written.text) and prose.is_of_maximum_likelihood(formula)):
        return None
    with suppress(InputError):
        if claim := _as_identity(written.text, setting):
            verdict = check_claim(claim, setting, seconds).links[0]
            if verdict.verdict != "undecided":
                verdict = replace(verdict, notes=(phrase("file.estimate"), *verdict.notes))
                stated = Stated(written.sign, written.text, claim, written.text)
                return stated, Outcome("claim", verdict)
    return None


def _as_identity(text: str, setting: Setting) -> Claim | None:
    """A number is the estimate from some data, and no identity."""
    model, scope = setting.model, setting.scope
    if not (model and model.statistic):
        return None
    identity, rest = _HATTED.sub(r"{\1\2}", text), _HATTED.sub(" ", text)
    if model.sample in parts(model.statistic, "list") and scope.is_free("n"):
        for mean, expectation in _MEANS.items():
            identity, rest = re.sub(mean, expectation, identity), re.sub(mean, " ", rest)
    if not {*scope.parameters, *"pxX"}.isdisjoint(_NAME.findall(rest)):
        return None
    claim = read_claim(identity, scope, latex=True)
    is_equality = [link.relation for link in claim.chain.links] == ["="]
    is_general = claim.chain.sides[-1].term.free and not claim.chain.unknown
    return claim if is_equality and is_general else None
