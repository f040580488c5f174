"""Signs by calculus: a function that starts at zero and rises with one variable is positive."""

from collections.abc import Iterator
from contextlib import suppress

from symbolic.conditions import OPPOSITE, conjuncts
from symbolic.errors import Singular, Unsupported
from symbolic.kernel import forms, fractions
from symbolic.kernel.calculus import derivative
from symbolic.kernel.defined import conditions_of
from symbolic.kernel.forms import Form
from symbolic.kernel.normal import Normalizer
from symbolic.kernel.sign import EXACT, Sign, plus, raised, sign_of, times
from symbolic.numeric.aims import isolated
from symbolic.terms import BINDERS, ONE, ZERO, Sym, Term, by_order, is_op, op
from symbolic.trees import free_symbols, has_head, substitute

_DERIVATIVES = 6
_MAX_VARIABLES = 4
_ROUGH = ("abs", "apply", "delta", "index", "root", *BINDERS)
_MAX_TERMS = 24  # derivatives that grow past this are not heading for a plain sign


def sign(n: Normalizer, form: Form, depth: int = _DERIVATIVES) -> Sign:
    """As `n.signs.of`, and harder working."""
    plain = n.signs.of(form)
    if plain in EXACT or not depth or len(form) > _MAX_TERMS or n.signs.samples.changes_sign(form):
        return plain
    coefficient, powers = fractions.factor(form)
    total = sign_of(coefficient)
    for atom, power in powers.items():
        own = n.signs.of_atom(atom)
        if own not in EXACT and is_op(atom, "add"):
            for x in _moving(n, atom, depth):
                with suppress(Unsupported):
                    own &= _by_slope(n, atom, x, depth)
                if Sign.NONZERO not in own:
                    break
        total = times(total, raised(own, power))
    total = plain & total or plain
    if Sign.NONZERO in total and depth == _DERIVATIVES:
        total &= _on_each_side(n, forms.to_term(form))
    return total or plain


def _on_each_side(n: Normalizer, term: Term) -> Sign:
    """Split the domain where its only variable of unknown sign is zero."""
    if any(x.shape or x in n.ranges for x in term.free):
        return Sign.ANY
    match [x for x in term.free if Sign.NONZERO in n.signs.of(n.form(x))]:
        case [x]:
            total = Sign(0)
            for relation in ("gt", "lt") if n.is_nonzero(x) else ("gt", "lt", "eq"):
                side = n.assuming((op(relation, x, 0),))
                with suppress(Singular):
                    total |= sign(side, side.form(term), _DERIVATIVES - 1)
                if total is Sign.ANY:
                    break
            return total
    return Sign.ANY


def _moving(n: Normalizer, term: Term, depth: int) -> list[Sym]:
    """The variables to try, if the sum is smooth and more than a polynomial."""
    symbols = free_symbols(term)
    # An index is left out of several variables, since its range may depend on another.
    most = _MAX_VARIABLES if depth > 3 and term.free.isdisjoint(n.ranges) else 1
    if len(symbols) > most or any(x.shape for x in symbols) or has_head(term, *_ROUGH):
        return []
    return symbols if any(a.free and a.size > 1 for a in forms.atoms(forms.inside(term))) else []


def _by_slope(n: Normalizer, term: Term, x: Sym, depth: int) -> Sign:
    """From the sign at some value of x, and the signs of the slope on each side of it."""
    lows, highs = (
        [end for bound in side if x not in (end := forms.to_term(bound.value)).free]
        for side in n.signs.bounds_of(x)
    )
    best, flat = Sign.ANY, list(_flat_places(n, term, x))
    others = [y for y in free_symbols(term) if y is not x]
    for anchor in dict.fromkeys((ZERO, ONE, *flat, *others, *lows, *highs)):
        at_anchor = substitute(term, {x: anchor})
        if not all(map(n.holds, conditions_of(at_anchor))):
            continue
        value = n.form(at_anchor)
        if others and anchor not in flat and not fractions.is_zero(value):
            continue
        start = sign(n, value, depth - 1)
        pieces = Sign(0) if n.is_nonzero(x - anchor) else start
        for relation, ends, turn in (("gt", highs, Sign.POSITIVE), ("lt", lows, Sign.NEGATIVE)):
            if Sign.NONZERO not in pieces and not n.holds(op(OPPOSITE[relation], x, anchor)):
                between = op(relation, x, anchor), *(op(relation, end, x) for end in ends)
                held = (c for c in conjuncts(n.domain) if others and x not in c.free)
                slope = _slope(Normalizer((*held, *between)), term, x, depth)
                pieces |= plus(start, times(turn, slope))
        best &= Sign.ANY if Sign.NONZERO in pieces else pieces
        if Sign.NONZERO not in best or start is Sign.ZERO:
            break
    return best


def _flat_places(n: Normalizer, term: Term, x: Sym) -> Iterator[Term]:
    """Guesses at where the slope is zero."""
    slope = fractions.cancelled(n.form(derivative(term, x)))
    factors = fractions.factor(n.signs.by_exponentials(slope) or slope)[1]
    for atom in sorted(factors, key=by_order):
        if factors[atom] > 0 and (place := isolated(atom, ZERO, x)) is not None:
            yield place


def _slope(piece: Normalizer, term: Term, x: Sym, depth: int) -> Sign:
    slope = derivative(term, x)
    if not all(map(piece.holds, conditions_of(term) + conditions_of(slope))):
        return Sign.ANY
    form = piece.form(slope)
    has_grown = len(fractions.together(form)[1]) > len(forms.inside(term))
    return sign(piece, form, max(depth - (3 if has_grown else 1), 0))
