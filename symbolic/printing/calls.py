"""Constants, known and unknown functions, and the operators that bind a variable."""

from symbolic.functions import FUNCTIONS
from symbolic.printing import boxes
from symbolic.printing.arithmetic import WAVES
from symbolic.printing.boxes import Accent, Box, Fence, Glyph, Stack, row, scripted
from symbolic.printing.layout import DIFFERENTIAL, Layout, by_name
from symbolic.printing.letters import GREEK, letter, word
from symbolic.printing.style import Level, Piece, Spelling
from symbolic.shapes import shape
from symbolic.terms import Op, Term, as_integer

_CONSTANTS: dict[str, Box] = {
    "pi": letter("pi"),
    "e": letter("e"),
    "euler_gamma": scripted(letter("gamma"), word("E")),
    "infinity": Glyph(r"\infty", "∞"),
}
SUM, INTEGRAL = Glyph(r"\sum", "∑", "big"), Glyph(r"\int", "∫", "big")
_PRODUCT = Glyph(r"\prod", "∏", "big")
_EQUALS = Glyph("=", "=")
_AFTER_LIMITS = Glyph(" ", " ", "space")

# Written without brackets around a simple argument.
_OPERATORS = frozenset({"log", *WAVES, "asin", "acos", "atan", "asinh", "acosh", "atanh"})

# Functions written as a letter: the letter, its primes, and where the first argument goes.
_LETTERED = {
    "Gamma": ("Gamma", 0, ""),
    "digamma": ("psi", 0, ""),
    "trigamma": ("psi", 1, ""),
    "polygamma": ("psi", 0, "above"),
    "multigamma": ("Gamma", 0, "below"),
    "multidigamma": ("psi", 0, "below"),
    "multitrigamma": ("psi", 1, "below"),
    "besseli": ("I", 0, "below"),
    "besselk": ("K", 0, "below"),
    "zeta": ("zeta", 0, ""),
    "zeta_derivative": ("zeta", 0, "above"),
    "lambertw": ("W", 0, ""),
}
_LOGARITHM_OF = {"loggamma": "Gamma", "logmultigamma": "multigamma"}


def _known(layout: Layout, term: Op) -> Piece:
    tex = FUNCTIONS[term.head].latex
    if not tex or (term.head == "Beta" and layout.is_taken("B")):
        return by_name(layout, term)
    if term.head not in _OPERATORS:
        return layout.call(Glyph(tex, term.head, "word"), *term.args)
    name = tex.removeprefix(r"\operatorname").strip("\\{}")
    return layout.prefix(Glyph(tex, name, "operator"), term.args[0])


def _lettered(layout: Layout, term: Op) -> Piece:
    name, primes, place = _LETTERED[term.head]
    # Text has no fonts to tell a Latin function's letter from a variable.
    if layout.is_text and name not in GREEK:
        return by_name(layout, term)
    # With its order below, a Bessel function stands apart from a symbol, though not from a role.
    if (layout.style.notation.takes if name in ("I", "K") else layout.is_taken)(name):
        return by_name(layout, term)
    first, *rest = term.args
    if place == "above":
        return layout.call(_derived(layout, letter(name), first), *rest)
    head = scripted(letter(name), layout.script(first) if place else None, _primes(primes))
    return layout.call(head, *(rest if place else term.args))


def _primes(count: int) -> Box | None:
    return row(*[boxes.PRIME] * count) if count else None


def _derived(layout: Layout, function: Box, order: Term) -> Box:
    count = as_integer(order)
    if count is not None and 0 <= count <= 3:
        return scripted(function, sup=_primes(count))
    return scripted(function, sup=Fence(layout.script(order)))


def _logarithm_of(layout: Layout, term: Op) -> Piece:
    return layout.piece(Op("log", (Op(_LOGARITHM_OF[term.head], term.args),)))


def _applied(layout: Layout, term: Op) -> Piece:
    function, order, argument = term.args
    name, count = layout.box(function, Level.ATOM), as_integer(order)
    if count == 0 or not shape(argument):
        return layout.call(_derived(layout, name, order), argument)
    if count == 1:
        return layout.call(row(boxes.NABLA, name), argument)
    nabla = scripted(boxes.NABLA, sup=layout.script(order))
    return layout.call(row(nabla, Glyph(" ", "", "space"), name), argument)


def _square_root(layout: Layout, term: Op) -> Piece:
    (radicand,) = term.args
    match radicand:
        case Op("dot", (left, right)) if left is right and (length := norm(layout, left)):
            return Piece(length)
    if not layout.is_text:
        return Piece(Accent(layout.box(radicand), r"\sqrt"), Level.POWER)
    inner = layout.box(radicand)
    closed = row(boxes.RADICAL, Fence(inner))
    if (isinstance(radicand, Op) and radicand.args) or layout.piece(radicand).level < Level.ATOM:
        return Piece(closed, Level.POWER)
    bare = row(boxes.RADICAL, inner)
    return Piece(bare, Level.OPERATOR, bare if as_integer(radicand) else closed)


def norm(layout: Layout, vector: Term) -> Box | None:
    """‖u‖, unless bars inside would make the pairs unclear."""
    inner = layout.box(vector)
    return None if len(shape(vector)) != 1 or boxes.has_bars(inner) else Fence(inner, "‖‖")


def barred(layout: Layout, term: Op) -> Piece:
    """|x|, unless bars inside would make the pairs unclear, or entries would pass for a norm."""
    inner = layout.box(term.args[0])
    nested = boxes.has_bars(inner)
    like_norm = term.head == "abs" and shape(term.args[0])
    return by_name(layout, term) if nested or like_norm else Piece(Fence(inner, "||"))


def _factorial(layout: Layout, term: Op) -> Piece:
    return Piece(row(layout.box(term.args[0], Level.ATOM), Glyph("!", "!")), Level.POWER)


def _choose(layout: Layout, term: Op) -> Piece:
    if layout.is_text:
        return by_name(layout, term)
    return Piece(Stack(layout.box(term.args[0]), layout.box(term.args[1]), r"\binom"))


def big(layout: Layout, sign: Box, body: Term) -> Piece:
    return Piece(row(sign, _AFTER_LIMITS, layout.box(body, Level.BIG)), Level.BIG)


def integral(layout: Layout, sign: Box, body: Term, variable: Term) -> Piece:
    inner = layout.piece(body)
    integrand = layout.within(inner, Level.DOT if inner.level > Level.BIG else Level.ATOM)
    measure = row(boxes.THIN, DIFFERENTIAL, layout.box(variable))
    return Piece(row(sign, _AFTER_LIMITS, integrand, measure), Level.BIG)


def _ranging(layout: Layout, base: Box, term: Op) -> Box:
    variable, low, high = map(layout.script, term.args[1:])
    return scripted(base, row(variable, _EQUALS, low), high)


def _iterated(layout: Layout, term: Op) -> Piece:
    sign, body = _ranging(layout, SUM if term.head == "sum" else _PRODUCT, term), term.args[0]
    if term.head == "product" and boxes.SLASH in boxes.children(inner := layout.box(body)):
        return Piece(row(sign, _AFTER_LIMITS, Fence(inner)), Level.BIG)  # or a divisor counts once
    return big(layout, sign, body)


def _definite_integral(layout: Layout, term: Op) -> Piece:
    body, variable, low, high = term.args
    sign = scripted(INTEGRAL, layout.script(low), layout.script(high))
    return integral(layout, sign, body, variable)


def _each(layout: Layout, term: Op) -> Piece:
    return Piece(_ranging(layout, Fence(layout.box(term.args[0])), term), Level.POWER)


def _root(layout: Layout, term: Op) -> Piece:
    """An implicit inverse is written as the unknown's function of the value: θ(η)."""
    _, unknown, value, *_ = term.args
    return layout.call(layout.box(unknown, Level.ATOM), value)


CALLS: dict[str, Spelling] = {
    **dict.fromkeys(_CONSTANTS, lambda _, term: Piece(_CONSTANTS[term.head])),
    **dict.fromkeys(FUNCTIONS, _known),
    **dict.fromkeys(_LETTERED, _lettered),
    **dict.fromkeys(_LOGARITHM_OF, _logarithm_of),
    "sqrt": _square_root,
    "abs": barred,
    "factorial": _factorial,
    "choose": _choose,
    "apply": _applied,
    "sum": _iterated,
    "product": _iterated,
    "integral": _definite_integral,
    "each": _each,
    "root": _root,
    "guarded": lambda layout, term: layout.piece(term.args[0]),
}
