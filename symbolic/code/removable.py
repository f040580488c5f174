"""Removable singularities, at and beside which a formula cancels to noise.

There the code takes the value of the polynomial through four points on either side.
"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from symbolic.errors import Unsupported
from symbolic.kernel.explicit import explicit
from symbolic.numeric.enclosure import Undefined
from symbolic.numeric.value import evaluate
from symbolic.terms import Num, Shape, Sym, Term, add, mul, op
from symbolic.trees import sizes_of, substitute

_WEIGHTS = {0: -70, 1: 56, 2: -28, 3: 8, 4: -1}
_STEPS = [Fraction(1, 2**power) for power in range(7, 27, 2)]
_TRIAL_SIZE = Num(3)
_TOLERANCE = 1e-11


def step_across(term: Term, symbols: Sequence[Sym], point: Fraction) -> Fraction | None:
    """The distance between the points that suits a term of just these symbols, if any does.

    They move along the diagonal. A size that is left open is tried at one value.
    """
    sizes = dict.fromkeys(sizes_of(symbols), _TRIAL_SIZE)
    if term.free - sizes.keys() != set(symbols):
        return None

    def at(place: Fraction) -> Term:
        values = {symbol: _filled(Num(place), symbol.shape) for symbol in symbols}
        return explicit(substitute(substitute(term, values), sizes))

    for step in _STEPS:
        near = point + step / 4
        miss = add(*(_WEIGHTS[abs(k)] * at(near + k * step) for k in range(-4, 5))) / 70
        with suppress(Undefined, Unsupported):
            if abs(evaluate(1 + miss).floats() - 1) < _TOLERANCE:
                return step
    return None


def _filled(value: Term, sides: Shape) -> Term:
    ones = [op("ones", side) for side in sides]
    return value * op("outer", *ones) if len(ones) == 2 else mul(value, *ones)
