"""Checking claims and evaluating expressions. docs/checking.md says what the verdicts mean."""

from proofs.claims.checking import check, check_claim, judge, proves
from proofs.claims.evaluation import Evaluation, closed_form, evaluate
from proofs.claims.question import Closed
from proofs.claims.setting import Setting
from proofs.claims.verdicts import Counterexample, Hint, Judgement, LinkVerdict, Verdict

__all__ = [
    "Closed",
    "Counterexample",
    "Evaluation",
    "Hint",
    "Judgement",
    "LinkVerdict",
    "Setting",
    "Verdict",
    "check",
    "check_claim",
    "closed_form",
    "evaluate",
    "judge",
    "proves",
]
