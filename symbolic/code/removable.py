"""Removable singularities, at and beside which a formula cancels to noise.

There the code takes the value of the polynomial through four points on either side.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from symbolic.errors import Unsupported
from symbolic.functions import FUNCTIONS
from symbolic.kernel import context
from symbolic.kernel.calculus import derivative
from symbolic.kernel.explicit import explicit
from symbolic.numeric.enclosure import Undefined
from symbolic.numeric.value import evaluate
from symbolic.shapes import ones
from symbolic.terms import ONE, Num, Sym, Term, add, op
from symbolic.trees import calls, sizes_of, substitute

_WEIGHTS = {0: -70, 1: 56, 2: -28, 3: 8, 4: -1}
_STEPS = [Fraction(1, 2**power) for power in range(7, 27, 2)]
_TRIAL_SIZE = Num(3)
_TRIAL_VALUES = (Num(2), Num(Fraction(1, 2)), Num(-1))
_TOLERANCE = 1e-11


def step_across(term: Term, symbols: Sequence[Sym], point: Fraction) -> Term | None:
    """The distance between the points that suits a term in these symbols, if any does.

    They move along the diagonal. Sizes and known parameters are tried at one value, and the step
    shrinks as the parameters speed the term up: as 1/|b|, for (exp(bθ) − 1)/θ.
    """
    sizes = dict.fromkeys(sizes_of(symbols), _TRIAL_SIZE)
    known = term.free - sizes.keys() - set(symbols)
    if any(symbol.shape for symbol in known) or not term.free.issuperset(symbols):
        return None
    speed = _speed(term, symbols)
    for value in _TRIAL_VALUES if known else _TRIAL_VALUES[:1]:
        trial = {**sizes, **dict.fromkeys(known, value)}
        if step := _step(term, symbols, point, trial):
            return context().simplify(step * substitute(speed, trial)) / speed
    return None


def _speed(term: Term, symbols: Sequence[Sym]) -> Term:
    """How fast the arguments of functions move with a scalar, where known parameters set that."""
    [x, *others] = symbols
    if others or x.shape:
        return ONE
    arguments = (call.args[-1] for call in calls(term, *FUNCTIONS, "pow") if call.head != "log")
    slopes = dict.fromkeys(context().simplify(derivative(u, x)) for u in arguments if x in u.free)
    steady = [slope for slope in slopes if x not in slope.free]
    return add(*(op("abs", s) for s in steady)) if any(s.free for s in steady) else ONE


def _step(
    term: Term, symbols: Sequence[Sym], point: Fraction, trial: Mapping[Sym, Term]
) -> Fraction | None:
    def at(place: Fraction) -> Term:
        values = {symbol: Num(place) * ones(symbol.shape) for symbol in symbols}
        return explicit(substitute(substitute(term, values), trial))

    for step in _STEPS:
        near = point + step / 4
        miss = add(*(_WEIGHTS[abs(k)] * at(near + k * step) for k in range(-4, 5))) / 70
        with suppress(Undefined, Unsupported):
            if abs(evaluate(1 + miss).floats() - 1) < _TOLERANCE:
                return step
    return None
