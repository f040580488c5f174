"""What one link of a manuscript is: a claim with its verdict, a condition, or not checked."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from families.spelling import STYLE
from proofs.claims import LinkVerdict, Setting, check_claim
from proofs.claims.binding import has_quantity
from proofs.manuscripts import conditions, prose
from proofs.manuscripts.chains import Stated, Unread
from proofs.manuscripts.findings import Outcome
from proofs.manuscripts.layout import RELATIONS
from proofs.manuscripts.sources import Formula
from symbolic.errors import InputError, Undecided
from symbolic.phrases import phrase
from symbolic.printing import render
from symbolic.reading import spelling
from symbolic.reading.alphabet import BOUNDS, GREEK
from symbolic.reading.entry import Link
from symbolic.shapes import shape
from symbolic.terms import Term, op

_LOOK = re.compile(r"\\(?:ensuremath|math\w+|boldsymbol|bm|text\w*)|[{}\s]")
_LETTER = rf"(?:\\(?:{'|'.join(sorted(GREEK))})|[^\W\d_])(?:_\\?\w+)?"
_SETTING = re.compile(rf"{_LETTER}(?:=|\\neq?|≠)(?:{_LETTER}|[-\d.,]+|N\([-\d.,]+\))")
_STATISTICAL = re.compile(r"KL|\\theta|\\eta|[θη]|\b[pqFH]\b|[pq]_|B_")
_CONDITION = Outcome("condition")
_EQUATION = Outcome("not_checked", reason=phrase("file.equation"), comment="at NAME = VALUE")
_IN_WORDS = Outcome("not_checked", reason=phrase("file.in_words"), comment="assume CONDITION")


@dataclass(frozen=True)
class Manner:
    """How the text presents a link of the formula.

    It `is_supposed` after "if", `leads` to an arrow, `is_inferred` from an equation that is no
    identity, and `is_qualified` by words in its row.
    """

    formula: Formula
    is_supposed: bool
    leads: bool
    is_inferred: bool
    is_qualified: bool = False

    @property
    def is_inline(self) -> bool:
        return not self.formula.is_display


def unread(written: Unread, setting: Setting, manner: Manner) -> Outcome:
    is_bound = RELATIONS.get(written.sign.text) in (*BOUNDS, "≠", "in", "~")
    is_plain = is_bound and manner.is_inline and "(" not in written.text
    if is_plain or _SETTING.fullmatch(_LOOK.sub("", written.text)):
        return _CONDITION
    comment = "family = NAME" if _lacks_family(setting, written.cause) else "skip"
    return unreadable(written.cause, comment)


def unreadable(cause: object, comment: str = "skip") -> Outcome:
    return Outcome("not_checked", None, phrase("file.unread", cause=str(cause)), comment)


def judged(
    stated: Stated, setting: Setting, manner: Manner, seconds: float, earlier: LinkVerdict | None
) -> Outcome:
    """`earlier` is the verdict on the link before."""
    link, unknown = stated.link, stated.claim.chain.unknown
    has_name = any(conditions.is_name(side.term) for side in (link.left, link.right))
    if conditions.is_plain_comparison(link) and (manner.is_inline or has_name):
        return _CONDITION
    if unknown and manner.is_inline and (manner.is_supposed or conditions.is_setting(link)):
        return _CONDITION
    # θ̂ may be any member, or one that the text has in mind: only a proof settles which.
    if any(not (symbol.role and symbol.mark) for symbol in unknown):
        return _unknown(stated, setting)
    try:
        verdict = _verdict(stated, setting, seconds, earlier)
        if verdict.verdict == "proved":
            return Outcome("claim", verdict)
        if unknown:
            return _unknown(stated, setting)
        narrowed = replace(stated.claim, conditions=stated.claim.conditions + stated.later)
        if stated.later and check_claim(narrowed, setting, seconds).verdict == "proved":
            return _only_under("assume", op("and", *stated.later), setting)
        return _no_identity(stated, verdict, setting, manner, seconds) or Outcome("claim", verdict)
    except (InputError, Undecided) as error:
        return unreadable(error)


def _verdict(
    stated: Stated, setting: Setting, seconds: float, earlier: LinkVerdict | None
) -> LinkVerdict:
    """In KL = … ≥ 0, what is known of KL holds of what has been proved equal to it."""
    link = stated.link
    verdict = check_claim(stated.claim, setting, seconds, stated.whole).links[0]
    is_open = verdict.verdict == "undecided" and link.relation in BOUNDS
    if is_open and earlier and earlier.right is verdict.left and not earlier.rounded:
        named = conditions.alone(
            stated.claim, replace(link, left=replace(link.left, term=earlier.left))
        )
        other = check_claim(named, setting, seconds).links[0]
        if (earlier.verdict, earlier.relation, other.verdict) == ("proved", "=", "proved"):
            return replace(other, left=verdict.left)
    return verdict


def _no_identity(
    stated: Stated, verdict: LinkVerdict, setting: Setting, manner: Manner, seconds: float
) -> Outcome | None:
    """What a link that is not proved was meant as, if that may not be an identity."""
    link = stated.link
    is_pinned = conditions.has_values(stated.claim, setting)
    is_aside = manner.is_inline and not has_quantity(verdict.statement)
    if conditions.is_setting(link) and not is_pinned:
        return _CONDITION
    if is_aside and manner.is_supposed:
        return _CONDITION
    if is_aside and link.relation in BOUNDS:
        return None if conditions.is_backwards(stated.claim, setting, seconds) else _CONDITION
    if is_aside and any(s.role == "x" and s.shape for s in verdict.statement.free):
        return _CONDITION  # of the support, such as Σ xᵢ = n
    if manner.is_inline and manner.is_supposed:
        return _EQUATION if verdict.verdict == "refuted" else _CONDITION
    if is_aside and not verdict.statement.free and (found := verdict.counterexample):
        return _CONDITION if found.undefined else None  # a convention, such as 0 log 0 = 0
    if verdict.verdict != "refuted":
        return None
    if link.relation == "≠":  # "in general" is understood
        return _CONDITION
    is_marked = stated.sign.text not in RELATIONS  # a c or a ? stands over the sign
    is_loose = link.relation == "=" and prose.is_up_to_a_constant(manner.formula)
    if manner.is_qualified or is_marked or is_loose:
        return _IN_WORDS
    for units in prose.units_named(manner.formula) - {setting.units}:
        if check_claim(stated.claim, replace(setting, units=units), seconds).verdict != "refuted":
            return replace(_IN_WORDS, comment=f"units = {units}")
    is_open = not is_pinned and conditions.is_equation(link, verdict, not manner.is_inline)
    is_asked = (manner.leads or manner.is_supposed) and not verdict.hints
    if is_open or is_asked or manner.is_inferred:
        return _CONDITION if is_aside else _EQUATION
    return None


def _lacks_family(setting: Setting, text: str) -> bool:
    is_bare = setting.model is None and not setting.scope.definitions
    return is_bare and bool(_STATISTICAL.search(text))


def _unknown(stated: Stated, setting: Setting) -> Outcome:
    symbols = stated.claim.chain.unknown
    declared = ", ".join(
        (render(s, STYLE.but(format="latex")) if s.mark else spelling(s).rstrip("_"))
        + f" in reals{'^n' * bool(shape(s))}"
        for s in symbols
    )
    comment = "family = NAME" if _lacks_family(setting, stated.text) else f"assume {declared}"
    return Outcome(
        "not_checked", None, phrase("file.unknown", symbols=op("and", *symbols)), comment
    )


def only_under(needed: list[Link], setting: Setting) -> Outcome:
    key = "at" if all(map(conditions.is_value, needed)) else "assume"
    return _only_under(key, op("and", *map(conditions.as_condition, needed)), setting)


def _only_under(key: str, stated: Term, setting: Setting) -> Outcome:
    comment = f"{key} {render(stated, STYLE.but(notation=setting.notation))}"
    return Outcome("not_checked", None, phrase("file.only_under", conditions=stated), comment)
