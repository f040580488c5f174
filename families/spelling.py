"""How the statistical quantities are written, and which roles a formula shows."""

from collections.abc import Iterable, Mapping

from families.roles import FISHER, MEMBER
from symbolic.printing import Style, boxes, render
from symbolic.printing.boxes import Box, Glyph, Stack, Tint, joined, row, scripted
from symbolic.printing.calls import INTEGRAL, SUM, big, integral
from symbolic.printing.formats import layout_for
from symbolic.printing.layout import Layout, called
from symbolic.printing.letters import letter, operator, word
from symbolic.printing.style import Level, Piece, Spelling
from symbolic.shapes import shape
from symbolic.terms import Num, Op, Sym, Term, by_order, is_op, op

DIVERGENCE, BREGMAN = Sym("KL", role="KL"), Sym("B", role="B")

_AGAINST = Glyph(r"\,\|\,", " ‖ ", "comma")
_COLON = Glyph(" : ", " : ", "comma")
_PARTIAL = Glyph(r"\partial", "∂")
_BETWEEN_LAWS = ("renyi", "alpha_divergence", "chi2")

ORDERS = ("alpha", "a", "r")
"""The letters that a subscript reads as an order. Others name a function, as in D_f."""
WITH_ORDER = {"renyi": "D", "skew_jensen": "J", "alpha_divergence": "A"}
_LABELLED = {"bhattacharyya": "B", "jeffreys": "J", "chernoff": "C", "fisher_rao": "FR"}
_SHORT = {"cramer_rao": "CRB", "canonical_link": "link", "natural_gradient": "natgrad"}
_SQUARED = {"hellinger2": "H", "chi2": "chi"}


def _member_at(layout: Layout, term: Op) -> Piece:
    return Piece(scripted(layout.box(MEMBER), layout.script(term.args[0])))


def _name(symbol: Term) -> str:
    assert isinstance(symbol, Sym)
    return symbol.name


def _keyword(layout: Layout, term: Op) -> Piece:
    key, value = term.args
    return Piece(row(word(_name(key)), Glyph("{=}", "="), layout.box(value)))


def _call(layout: Layout, term: Op) -> Piece:
    name, *arguments = term.args
    sign: Box = word(_name(name))
    if not layout.is_text and term.head == "named":
        sign, arguments = _in_books(layout, _name(name), arguments)
    laid = [layout.box(argument) for argument in arguments]
    if _name(name) in _BETWEEN_LAWS and len(laid) >= 2:
        laid[-2:] = [joined(laid[-2:], _AGAINST)]
    return called(sign, joined(laid))


def _in_books(layout: Layout, name: str, arguments: list[Term]) -> tuple[Box, list[Term]]:
    """The sign of a divergence, and the arguments that the sign doesn't show."""
    if name in _LABELLED:
        return scripted(letter("D"), word(_LABELLED[name])), arguments
    if name in _SQUARED:
        return scripted(letter(_SQUARED[name]), None, letter("2")), arguments
    if name in WITH_ORDER and (isinstance(order := arguments[0], Num) or str(order) in ORDERS):
        return scripted(letter(WITH_ORDER[name]), layout.script(order)), arguments[1:]
    return word(_SHORT.get(name, name)), arguments


def _kl(layout: Layout, term: Op) -> Piece:
    name = layout.style.notation.letter(DIVERGENCE)
    return layout.call(
        Tint(letter(name, r"\mathrm"), DIVERGENCE.role), *term.args, between=_AGAINST
    )


def _bregman(layout: Layout, term: Op) -> Piece:
    function, *points = term.args
    name = scripted(layout.box(BREGMAN), layout.script(function))
    return layout.call(name, *points, between=_COLON)


def _moment(layout: Layout, name: Box, term: Op) -> Piece:
    body, under = term.args
    if under is not MEMBER:
        point = under.args[0] if isinstance(under, Op) and is_op(under, "member_at") else under
        name = scripted(name, layout.script(layout.whole(point)))
    return called(name, layout.box(body), "[]")


def _covariance(layout: Layout, term: Op) -> Piece:
    return _moment(layout, word("Cov" if shape(term.args[0]) else "Var"), term)


def _grad(layout: Layout, term: Op) -> Piece:
    body, variable = term.args
    if layout.is_text:
        return layout.call(operator("grad"), body, variable)
    if shape(variable) or layout.is_linear:
        sign = scripted(boxes.NABLA, layout.script(variable))
    else:
        sign = Stack(_PARTIAL, row(_PARTIAL, layout.box(variable, Level.ATOM)))
    return Piece(row(sign, boxes.GAP, layout.box(body, Level.OPERATOR)), Level.BIG)


def _fisher(layout: Layout, term: Op) -> Piece:
    of, *parameters = term.args
    if of is MEMBER:
        return layout.call(layout.box(FISHER), *parameters)
    return layout.call(operator("fisher"), *term.args)


def _sum_over(layout: Layout, term: Op) -> Piece:
    body, sample = term.args
    return big(layout, scripted(SUM, layout.script(sample)), body)


SPELLINGS: dict[str, Spelling] = {
    "member_at": _member_at,
    "keyword": _keyword,
    "law": _call,
    "named": _call,
    "density": lambda layout, term: layout.call(layout.box(term.args[0]), *term.args[1:]),
    "kl": _kl,
    "bregman": _bregman,
    "entropy": lambda layout, term: layout.call(letter("H"), *term.args),
    "cross_entropy": lambda layout, term: layout.call(letter("H"), *term.args),
    "expectation": lambda layout, term: _moment(layout, letter("E"), term),
    "covariance": _covariance,
    "grad": _grad,
    "fisher": _fisher,
    "sum_over": _sum_over,
    "integral_over": lambda layout, term: integral(layout, INTEGRAL, *term.args),
}
STYLE = Style(spellings=SPELLINGS)


def plain(term: Term) -> str:
    """The term as uncoloured Unicode, for messages."""
    return render(term, STYLE)


def named(point: Mapping[Sym, Term]) -> str:
    """a = 1, θ = 2."""
    return ", ".join(plain(op("eq", s, point[s])) for s in sorted(point, key=by_order))


def roles_used(terms: Iterable[Term]) -> list[str]:
    """The roles whose letters are printed, in the order in which they first appear."""
    layout = layout_for(STYLE)
    printed = (box for term in terms for box in boxes.descendants(layout.box(term)))
    return list(dict.fromkeys(box.role for box in printed if isinstance(box, Tint)))
