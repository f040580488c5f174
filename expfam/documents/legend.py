"""The legend of the symbols that some formulas use."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import inf

from expfam import words
from expfam.style.options import Options
from families import quantities
from families.notations import ROLE_SYMBOLS
from families.roles import ETA, LOG_NORMALIZER, STATISTIC, THETA
from families.spelling import roles_used
from symbolic.phrases import Phrase, phrase
from symbolic.printing import measure
from symbolic.printing.formats import layout_for
from symbolic.printing.layout import unguarded
from symbolic.printing.letters import columns
from symbolic.terms import TWO, Op, Sym, Term, op
from symbolic.trees import rewrite, subterms

_SYMBOL_COLUMN = 4.5
# Those whose letter doesn't say what they are.
_SPECIAL_FUNCTIONS = (
    *(op(name, Sym("x")) for name in ("digamma", "trigamma", "lambertw", "lambertw_lower", "zeta")),
    *(op(name, Sym("d"), Sym("x")) for name in ("multigamma", "multidigamma", "multitrigamma")),
    *(op(name, Sym("n"), Sym("x")) for name in ("besseli", "besselk")),
    op("Beta", Sym("a"), Sym("b")),
)
_LOGARITHMS = {"logmultigamma": "multigamma"}


@dataclass(frozen=True)
class Entry:
    """A symbol and what is said of it: its name first, then any details."""

    symbol: Term
    clauses: tuple[Sequence[words.Piece], ...]

    @property
    def meaning(self) -> list[words.Piece]:
        return [piece for clause in self.clauses for piece in (", ", *clause)][1:]


def legend(
    terms: Iterable[Term],
    options: Options,
    *,
    unit_carrier: bool = False,
    bare: bool = False,
    brief: bool = False,
) -> list[Entry]:
    """One entry for each role in the terms, in their order, then for each special function.

    `unit_carrier` says that h = 1, the only case in which F* is minus the entropy. `bare` is for a
    convex function that belongs to no family, and `brief` gives only the roles' names.
    """
    terms = list(terms)
    seen = list(subterms(rewrite(op("list", *terms), _as_printed)))
    own_words, entries = dict(options.wording), []
    for role in filter(ROLE_SYMBOLS.__contains__, roles_used(terms)):
        if role in own_words:
            clauses = [words.fill(own_words[role], {}, options)]
        else:
            key = role.replace("*", "star")
            is_bare = bare and f"legend.bare.{key}" in words.wording(options.lang)
            name = phrase(f"legend.bare.{key}" if is_bare else f"legend.{key}")
            details = () if brief else _details(role, seen, options, unit_carrier, bare)
            clauses = [words.pieces(said, options) for said in (name, *details)]
        entries.append(Entry(_symbol(role, seen), tuple(clauses)))
    heads = {_LOGARITHMS.get(t.head, t.head) for t in seen if isinstance(t, Op) and not brief}
    return entries + [
        Entry(sample, (words.pieces(phrase(f"legend.function.{sample.head}"), options),))
        for sample in _SPECIAL_FUNCTIONS
        if sample.head in heads
    ]


def _as_printed(term: Term) -> Term:
    match term:
        case Op("root", (_, unknown, value, *_)):
            return op("list", unknown, value)
    return unguarded(term)


def _having(role: str, seen: list[Term]) -> list[Sym]:
    return [term for term in seen if isinstance(term, Sym) and term.role == role]


def _symbol(role: str, seen: list[Term]) -> Sym:
    """The role's letter, bold if the formulas have it so."""
    whole = (symbol.shape for symbol in _having(role, seen) if not symbol.component)
    return ROLE_SYMBOLS[role].but(shape=next(whole, ()))


def _details(
    role: str, seen: list[Term], options: Options, unit_carrier: bool, bare: bool
) -> Iterator[Phrase]:
    symbols = _having(role, seen)
    members = {symbol.member for symbol in symbols}
    coordinates = _having("theta", seen) + _having("eta", seen)
    theta = THETA.but(shape=next((s.shape for s in coordinates if not s.component), ()))
    if not theta.shape and any(symbol.component for symbol in coordinates):
        theta = THETA.but(shape=(TWO,))
    if role == "theta":
        if {1, 2} <= members and not bare:
            first, second = map(options.notation.label, (1, 2))
            yield phrase("legend.detail.members", first=first, second=second)
        for step in [symbol for symbol in symbols if symbol.mark == "d"][:1]:
            yield phrase("legend.detail.step", step=theta.but(mark=step.mark))
    elif role == "eta" and not bare:
        mean = quantities.expectation(STATISTIC, quantities.member_at(theta))
        slope = quantities.applied(LOG_NORMALIZER, theta, 1)
        yield phrase(
            "legend.detail.formula", formula=op("eq", ETA.but(shape=theta.shape), slope, mean)
        )
    elif role == "B":
        yield phrase("legend.detail.formula", formula=_bregman(theta))
    elif role == "F*":
        yield phrase("legend.detail.legendre")
        if unit_carrier and not bare:
            yield phrase("legend.detail.negative_entropy")
    elif role == "F":
        for hessian in [term for term in seen if _is_hessian(term)][:1]:
            yield phrase("legend.detail.hessian", hessian=hessian)


def _is_hessian(term: Term) -> bool:
    match term:
        case Op("apply", (Sym(role="F"), order, _)):
            return order is TWO
    return False


def _bregman(like: Sym) -> Term:
    a, b = Sym("a", like.shape), Sym("b", like.shape)
    at_a, at_b = (quantities.applied(LOG_NORMALIZER, point) for point in (a, b))
    slope = quantities.applied(LOG_NORMALIZER, b, 1)
    rise = op("dot", slope, a - b) if like.shape else slope * (a - b)
    return op("eq", quantities.bregman(LOG_NORMALIZER, a, b), at_a - at_b - rise)


def legend_table(entries: Sequence[Entry], options: Options, width: float = 28) -> str:
    """Lines of text, or an `array` for a display. A detail past `width` ems takes a new row."""
    if not entries:
        return ""
    if options.style.format == "text":
        plain = options.but(terminal=False)
        widths = [columns(plain.render(entry.symbol)) for entry in entries]
        return "\n".join(
            options.render(entry.symbol)
            + " " * (max(widths) - own + 2)
            + words.prose(entry.meaning, options)
            for entry, own in zip(entries, widths, strict=True)
        )
    rows = [
        f"{'' if position else options.render(entry.symbol) + ' '}& "
        + words.within_maths(line, options)
        for entry in entries
        for position, line in enumerate(_rows(entry, options, width - _SYMBOL_COLUMN))
    ]
    return r"\begin{array}{ll} " + r" \\ ".join(rows) + r" \end{array}"


def _rows(entry: Entry, options: Options, room: float) -> list[list[words.Piece]]:
    layout = layout_for(options.style)
    rows: list[list[words.Piece]] = []
    used = inf
    for clause in entry.clauses:
        needed = sum(
            measure.text_width(piece)
            if isinstance(piece, str)
            else measure.width(layout.box(piece))
            for piece in (", ", *clause)
        )
        if used + needed > room:
            rows.append(list(clause))
            used = needed
        else:
            rows[-1] = words.merged([*rows[-1], ", ", *clause])
            used += needed
    return rows
