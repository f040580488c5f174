"""What the words around a formula say of it, in English and in Korean."""

from __future__ import annotations

import re
from unicodedata import normalize

from proofs.manuscripts.sources import Formula

_NEAR, _FAR = 240, 600
_OTHERS = r"[\s:,(]* (?: \$[^$]*\$ [\s,]* (?: (?:and|or) \s* )? )* $"
_SUPPOSING = re.compile(
    r"""\b(?: if | iff | when | whenever | unless | until | suppose | supposing | assume | assuming
    | provided | for | (?<!arrive\ )at | set | setting | solve | solves | solving | requires?
    | constraint | condition | subject\ to | such\ that | (?:the|an?|in|special|limiting)\ case
    | case(?=\ \w) | on\ the\ boundary | 경계에서는? )
    (?:\ (?:that|of|where))? [\s:,(]* (?:\$[^$]*\$ [\s,]* (?:and|or) \s*)* $""",
    re.IGNORECASE | re.VERBOSE,
)
_SUPPOSED = re.compile(
    r"""\s*(?: [일인]\s*(?:때|경우) | 이?라?면 | 이?라고?\s*(?:하|가정) | 으?로\s*(?:두|놓|잡|고정)
    | 에서\s(?!알\ ?수|볼\ ?수|보|출발|시작) | [을를]\s*(?:풀|만족|가정)
    | [이가]\s*되(?:는|도록|려면) | (?:holds\s+)?only\s+(?:for|if|when)\b )""",
    re.VERBOSE,
)
_NAMING = re.compile(
    rf"""\b(?: let | letting | put | putting | set | setting | define | defining | denote | fix
    | take | (?-i:Writ(?:e|ing)) | where | (?<!\w\ )with | 여기서 | 여기에서 ) {_OTHERS}""",
    re.IGNORECASE | re.VERBOSE,
)
_NAMED = re.compile(
    r"""(?: [\s,와과]* \$[^$]*\$ )* \s*
    (?: 이?라고?\s*(?:하|두|놓|정의|쓰) | 으?로\s*(?:두|놓|잡|정의|고정|치환) )""",
    re.VERBOSE,
)
_STANDING = re.compile(rf"\b(?:suppose|assume|take) (?:\ that)? {_OTHERS}", re.IGNORECASE | re.X)
_WHERE = re.compile(r"[\s,.(]*(?:where|with|[Hh]ere,?|여기서|여기에서|이때|단,?)\s*")
_AND_WHERE = re.compile(r"[^$.]{0,60}?(?:\band|,|이고|이며)\s*")
_UP_TO_A_CONSTANT = re.compile(
    r"""\bup\ to\ (?:\w+\ ){0,2}(?:constants?|terms)
    | \b(?:dropp|ignor|omitt|discard|neglect)ing\ (?:\w+\ ){0,2}(?:constants?|terms)
    | 상수\ ?항?[을를은는]?\ ?(?:무시|제외|생략|빼)""",
    re.IGNORECASE | re.VERBOSE,
)
_UNITS = {"bits": re.compile(r"\bbits?\b|비트"), "nats": re.compile(r"\bnats?\b")}
_LIKELIHOOD = re.compile(
    r"(?:(?i:maximum[ -]likelihood)|\bML\b|MLE|최대 ?(?:우도|가능도)|최우)\s*(?:estimat|추정)?"
)
_OTHER_ESTIMATOR = re.compile(r"estimator|추정량|MAP|posterior|Bayes|moments|사후|베이즈|적률")
_PARAGRAPH = re.compile(r"\n[ \t]*\n")
_SENTENCE_END = re.compile(r"[.?!](?:\s|$)|\\\]|\\end\{|\$\$")
_FULL_STOP = re.compile(
    r"[.?!]\s++(?!Then|Hence|So\b|In this case|We (?:then|get)|This gives|그러면|이때|이 경우)"
)
_NEW_SUBJECT = re.compile(r"\n#+ |\\(?:sub)*section|\\end\{frame|[Ii]n general|일반적")
_PROVISO = re.compile(
    r"""[\s,(]* (?: (?:only\ |exactly\ |if\ and\ only\ )? (?:if|iff|when|whenever)
    | for | provided | at | where | 단, ) [^.]*""",
    re.VERBOSE,
)


def _text(formula: Formula, start: int, end: int) -> str:
    return normalize("NFC", formula.source.text[max(0, start) : end])


def _before(formula: Formula) -> str:
    return " ".join(_text(formula, formula.start - _NEAR, formula.start).split())


def _opening(formula: Formula) -> str:
    """Its sentence so far."""
    return _SENTENCE_END.split(_before(formula))[-1]


def _after(formula: Formula) -> str:
    return _text(formula, formula.end, formula.end + _NEAR)


def between(first: Formula, second: Formula) -> str | None:
    """The text from one formula to another that follows it closely."""
    is_near = first.source is second.source and 0 <= second.start - first.end <= _FAR
    return _text(first, first.end, second.start) if is_near else None


def is_supposed(formula: Formula) -> bool:
    """If …, or …일 때."""
    return bool(_SUPPOSING.search(_before(formula)) or _SUPPOSED.match(_after(formula)))


def is_naming(formula: Formula) -> bool:
    """Let …, or …라 하자."""
    return bool(_NAMING.search(_before(formula)) or _NAMED.match(_after(formula)))


def is_where(previous: Formula, formula: Formula, is_first: bool) -> bool:
    """Whether it begins, or goes on with, the "where …" that explains a formula's symbols."""
    words = None if formula.is_display else between(previous, formula)
    return words is not None and bool((_WHERE if is_first else _AND_WHERE).fullmatch(words))


def is_up_to_a_constant(formula: Formula) -> bool:
    later = " ".join(_after(formula).split()).lstrip(",( ")
    is_trailing = later[:1].islower() and _UP_TO_A_CONSTANT.match(later)
    return bool(is_trailing or _UP_TO_A_CONSTANT.search(_opening(formula)))


def units_named(formula: Formula) -> set[str]:
    """In its sentence, up to the word after it."""
    text = _opening(formula) + _text(formula, formula.start, formula.end)
    text += "".join(_after(formula).split()[:1])
    return {units for units, pattern in _UNITS.items() if pattern.search(text)}


def is_of_maximum_likelihood(formula: Formula) -> bool:
    """Whether that is the last estimator of which its paragraph has spoken."""
    before = _PARAGRAPH.split(_text(formula, formula.start - _FAR, formula.start).rstrip())[-1]
    *earlier, since = _LIKELIHOOD.split(before + _text(formula, formula.start, formula.end))
    return bool(earlier) and not _OTHER_ESTIMATOR.search(since)


def is_premise(condition: Formula, formula: Formula) -> bool:
    """If …, then …, in one sentence."""
    words = between(condition, formula)
    return words is not None and "." not in words and is_supposed(condition)


def reaches(condition: Formula, formula: Formula, is_number: bool) -> bool:
    """Whether a condition in the text bears on a formula: as a rule, within one sentence.

    One that the text has laid down, or that the formula puts into numbers, reaches further.
    """
    if condition is formula:
        return True
    if (words := between(formula, condition)) is not None:
        return bool(_PROVISO.fullmatch(words))
    if (words := between(condition, formula)) is None or _NEW_SUBJECT.search(words):
        return False
    is_standing = is_naming(condition) or _STANDING.search(_before(condition))
    return bool(is_number or is_standing) or not _FULL_STOP.search(words)
