"""Signs by calculus: a function of one variable that starts at zero and rises is positive."""

from contextlib import suppress
from functools import reduce

from symbolic.errors import Singular, Unsupported
from symbolic.kernel import forms, fractions
from symbolic.kernel.calculus import derivative
from symbolic.kernel.defined import conditions_of
from symbolic.kernel.forms import Form
from symbolic.kernel.normal import Normalizer
from symbolic.kernel.sign import EXACT, Sign, plus, raised, sign_of, times
from symbolic.kernel.signs import Bound
from symbolic.terms import ONE, ZERO, Sym, Term, is_op, op
from symbolic.trees import has_head, substitute

_DERIVATIVES = 6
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
        if own not in EXACT and is_op(atom, "add") and _is_transcendental(atom):
            with suppress(Unsupported):
                own &= _by_slope(n, atom, depth)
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


def _is_transcendental(term: Term) -> bool:
    smooth = not has_head(term, "abs", "apply", "delta", "index", "sum", "integral", "root")
    return (
        smooth
        and len(term.free) == 1
        and any(a.free and a.size > 1 for a in forms.atoms(forms.inside(term)))
    )


def _by_slope(n: Normalizer, term: Term, depth: int) -> Sign:
    [x] = term.free
    if x.shape:
        return Sign.ANY
    low, high = (
        _tightest(n, side, d) for side, d in zip(n.signs.bounds_of(x), ("gt", "lt"), strict=True)
    )
    best = Sign.ANY
    for anchor in dict.fromkeys(a for a in (ZERO, ONE, low, high) if a is not None):
        at_anchor = substitute(term, {x: anchor})
        if not all(map(n.holds, conditions_of(at_anchor))):
            continue
        start = n.signs.of(n.form(at_anchor))
        pieces = [Sign(0) if n.is_nonzero(x - anchor) else start]
        for relation, end, turn in (("gt", high, Sign.POSITIVE), ("lt", low, Sign.NEGATIVE)):
            if not n.holds(op("le" if relation == "gt" else "ge", x, anchor)):
                slope = _slope(term, x, relation, anchor, end, depth)
                pieces.append(plus(start, times(turn, slope)))
        best &= reduce(Sign.__or__, pieces)
        if Sign.NONZERO not in best or start is Sign.ZERO:
            break
    return best


def _tightest(n: Normalizer, side: list[Bound], relation: str) -> Term | None:
    constants = [value for bound in side if not (value := forms.to_term(bound.value)).free]
    return (
        reduce(lambda a, b: b if n.holds(op(relation, b, a)) else a, constants)
        if constants
        else None
    )


def _slope(term: Term, x: Sym, relation: str, anchor: Term, end: Term | None, depth: int) -> Sign:
    """The sign of the derivative between the anchor and the end."""
    slope = derivative(term, x)
    far = () if end is None else (op(relation, end, x),)
    piece = Normalizer((op(relation, x, anchor), *far))
    if not all(map(piece.holds, conditions_of(term) + conditions_of(slope))):
        return Sign.ANY
    form = piece.form(slope)
    has_grown = len(fractions.together(form)[1]) > len(forms.inside(term))
    return sign(piece, form, max(depth - (3 if has_grown else 1), 0))
