"""One-sided limits, by the leading term of each subterm as a variable T grows without bound.

Where leading terms cancel, what is left is found from its derivative, as in l'Hôpital's rule.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce

from symbolic.budget import spend
from symbolic.errors import Unsupported
from symbolic.functions import FUNCTIONS, unfolded
from symbolic.kernel import Context
from symbolic.kernel.calculus import derivative
from symbolic.kernel.defined import is_infinite
from symbolic.terms import (
    HALF,
    INFINITY,
    MINUS_ONE,
    ONE,
    PI,
    ZERO,
    E,
    Num,
    Op,
    Sym,
    Term,
    add,
    exp,
    is_op,
    log,
    mul,
    op,
    parts,
    sqrt,
)
from symbolic.trees import has_head, rewrite, substitute

_T = Sym("T", role="large")
_SCALES = (_T, log(_T), log(log(_T)))
_CANCELLATIONS = 4
_MAX_NESTING = 60


def _polygamma_pole(k: Term, x: Term) -> Term:
    return MINUS_ONE ** (k + 1) * op("factorial", k) / x ** (k + 1)


_AT_INFINITY: dict[str, Callable[..., Term]] = {
    "atan": lambda x: PI / 2,
    "erf": lambda x: ONE,
    "zeta": lambda x: ONE,
    "zeta_derivative": lambda k, x: (-log(2)) ** k * exp(-x * log(2)),
    "lambertw": log,
    "Gamma": lambda x: sqrt(2 * PI) * exp((x - HALF) * log(x) - x),
    "polygamma": lambda k, x: log(x) if k is ZERO else -_polygamma_pole(k - 1, x),
    "besseli": lambda _, x: exp(x) / sqrt(2 * PI * x),
    "besselk": lambda _, x: exp(-x) * sqrt(PI / (2 * x)),
}
_AT_POINT: dict[tuple[str, Term], Callable[..., Term]] = {
    **{(head, ZERO): lambda x: x for head in ("sin", "asin", "atan", "lambertw")},
    ("lambertw_lower", ZERO): lambda x: log(-x),
    ("Gamma", ZERO): lambda x: 1 / x,
    ("polygamma", ZERO): _polygamma_pole,
    ("zeta", ONE): lambda x: 1 / (x - 1),
    ("zeta_derivative", ONE): lambda k, x: -_polygamma_pole(k, x - 1),
    ("besseli", ZERO): lambda n, x: (x / 2) ** n / op("Gamma", n + 1),
}
"""Terms whose ratio to the function tends to one."""


def limit(term: Term, x: Sym, end: Term, side: int, kernel: Context) -> Term | None:
    """As x comes to `end` from above (side 1) or below (−1). Ends and limits may be infinite.

    The kernel knows the other symbols. None means "don't know".
    """
    path = -side * _T if is_infinite(end) else end + side / _T
    moving = add(*(part for part in parts(term, "add") if x in part.free))
    fixed = add(*(part for part in parts(term, "add") if x not in part.free))
    try:
        value = _Asymptotics(kernel.assuming(op("gt", _T, 3))).limit(substitute(moving, {x: path}))
    except Unsupported:
        return None
    return value if is_infinite(value) else kernel.simplify(value + fixed)


@dataclass(frozen=True)
class _Growth:
    """coefficient · exp(rate) · Tᵃ (log T)ᵇ (log log T)ᶜ. A rate outgrows log T, or is zero.

    A coefficient may vanish for some values of the constants. Where that matters its sign is asked.
    """

    coefficient: Term
    rate: Term = ZERO
    powers: tuple[Term, ...] = (ZERO, ZERO, ZERO)

    @property
    def scale(self) -> Term:
        own = (scale**power for scale, power in zip(_SCALES, self.powers, strict=True))
        return mul(ONE if self.rate is ZERO else exp(self.rate), *own)


def _of_scale(place: int, coefficient: Term = ONE, power: Term = ONE) -> _Growth:
    if place >= len(_SCALES):
        raise Unsupported("too slow a growth")
    return _Growth(coefficient, ZERO, tuple(power if k == place else ZERO for k in range(3)))


class _Asymptotics:
    def __init__(self, kernel: Context) -> None:
        self._kernel = kernel
        self._known: dict[Term, _Growth] = {_T: _of_scale(0)}
        self._depth = self._nesting = 0

    def limit(self, term: Term) -> Term:
        """By continuity where that will do, since the rate of approach is harder to find."""
        if isinstance(term, Op) and term.head in ("add", "mul", "log") and _T in term.free:
            with suppress(Unsupported):
                there = Op(term.head, tuple(map(self.limit, term.args)))
                if not is_infinite(there) and not self._kernel.undischarged(there):
                    return self._constant(there)
        growth = self.of(term)
        if (trend := self._trend(growth)) > 0:
            return self._sign(growth.coefficient) * INFINITY
        return ZERO if trend else growth.coefficient

    def _constant(self, term: Term) -> Term:
        if isinstance(term, Num) or isinstance(term := self._kernel.simplify(term), Num | Sym):
            return term
        return ZERO if self._kernel.is_zero(term) else term

    def _sign(self, constant: Term) -> int:
        if isinstance(constant, Num):
            return (constant.value > 0) - (constant.value < 0)
        if (sign := self._kernel.sign(constant)) is None:
            raise Unsupported("the limit depends on the constants")
        return sign

    def _trend(self, growth: _Growth) -> int:
        """1 if it grows without bound, −1 if it dies away, and 0 if it settles elsewhere."""
        if growth.coefficient is ZERO:
            return -1
        if growth.rate is not ZERO:
            return self._sign(self.of(growth.rate).coefficient)
        return next((self._sign(power) for power in growth.powers if power is not ZERO), 0)

    def of(self, term: Term) -> _Growth:
        if term not in self._known:
            spend()
            if self._nesting >= _MAX_NESTING:
                raise Unsupported("the limit is nested too deeply")
            self._nesting += 1
            try:
                self._known[term] = self._of(term)
            finally:
                self._nesting -= 1
        return self._known[term]

    def _of(self, term: Term) -> _Growth:
        if _T not in term.free:
            return _Growth(self._constant(term))
        match term:
            case Op("add", terms):
                return self._sum(term, [self.of(t) for t in terms])
            case Op("mul", factors):
                return reduce(self._times, map(self.of, factors))
            case Op("div", (top, bottom)):
                return self._times(self.of(top), self._raised(self.of(bottom), MINUS_ONE))
            case Op("pow", (base, exponent)) if _T in exponent.free:
                return self._exp(exponent if base is E else exponent * log(base))
            case Op("pow", (base, exponent)):
                return self._raised(self.of(base), self._constant(exponent))
            case Op("exp", (argument,)):
                return self._exp(argument)
            case Op("log", (argument,)):
                return self._log(argument)
            case Op("abs", (argument,)):
                return self.of(self._sign(self.of(argument).coefficient) * argument)
            case Op("multidigamma", (d, a)) if self.limit(last := a - (d - 1) / 2) is ZERO:
                return self.of(op("digamma", last))
            case Op("guarded", (value, *_)):
                return self.of(value)
            case Op(head, (*fixed, _)) if head in FUNCTIONS:
                if (definition := unfolded(term)) is not None:
                    return self.of(definition)
                if not any(_T in argument.free for argument in fixed):
                    return self._call(term)
        raise Unsupported("no rule gives this limit")

    def _times(self, left: _Growth, right: _Growth) -> _Growth:
        coefficient = self._constant(left.coefficient * right.coefficient)
        powers = (self._constant(a + b) for a, b in zip(left.powers, right.powers, strict=True))
        if ZERO in (left.rate, right.rate):
            return _Growth(coefficient, left.rate + right.rate, tuple(powers))
        rates = self._exp(self._kernel.simplify(left.rate + right.rate))
        return self._times(_Growth(coefficient, ZERO, tuple(powers)), rates)

    def _raised(self, base: _Growth, exponent: Term) -> _Growth:
        if self._kernel.undischarged(coefficient := base.coefficient**exponent):
            raise Unsupported("the power is not defined")
        powers = tuple(self._constant(power * exponent) for power in base.powers)
        return _Growth(self._constant(coefficient), base.rate * exponent, powers)

    def _exp(self, argument: Term) -> _Growth:
        growth = self.of(argument)
        if self._trend(growth) <= 0:
            return _Growth(self._constant(exp(self.limit(argument))))
        for place, scale in enumerate(_SCALES[1:]):
            if growth.scale is scale:
                rest = self._exp(argument - growth.coefficient * scale)
                return self._times(_of_scale(place, power=growth.coefficient), rest)
        if self._trend(self._times(growth, _of_scale(1, power=MINUS_ONE))) <= 0:
            raise Unsupported("too slow a growth")
        return _Growth(ONE, argument)

    def _log(self, argument: Term) -> _Growth:
        growth = self.of(argument)
        if self._sign(growth.coefficient) <= 0:
            raise Unsupported("the logarithm is not defined")
        if growth.rate is not ZERO:
            return self.of(growth.rate)
        for place, power in enumerate(growth.powers):
            if self._sign(power):
                return _of_scale(place + 1, power)
        return self.of(argument - 1 if growth.coefficient is ONE else log(growth.coefficient))

    def _call(self, call: Op) -> _Growth:
        *fixed, argument = call.args
        value = self.limit(argument)
        if value is -INFINITY and call.head in ("atan", "erf"):
            return self.of(-op(call.head, -argument))
        if value is -INFINITY and call.head == "besseli":
            return self.of(MINUS_ONE ** fixed[0] * op(call.head, *fixed, -argument))
        rule = (
            _AT_INFINITY.get(call.head) if value is INFINITY else _AT_POINT.get((call.head, value))
        )
        if rule:
            return self.of(rule(*call.args))
        if self._kernel.undischarged(there := op(call.head, *fixed, value)):
            raise Unsupported("no rule gives this limit")
        growth = self.of(there)
        return self._vanishing(call) if growth.coefficient is ZERO else growth

    def _sum(self, term: Term, growths: list[_Growth]) -> _Growth:
        lead = _Growth(ZERO)
        coefficients: list[Term] = []
        for growth in (g for g in growths if g.coefficient is not ZERO):
            unit = replace(lead, coefficient=ONE)
            ratio = self._times(growth, self._raised(unit, MINUS_ONE))
            if not coefficients or (trend := self._trend(ratio)) > 0:
                lead, coefficients = growth, [growth.coefficient]
            elif not trend:
                coefficients.append(ratio.coefficient)
        if (total := self.of(add(*coefficients)).coefficient) is not ZERO or not coefficients:
            return replace(lead, coefficient=total)
        for rule in (self._at_branch_point, self._over_one_denominator, self._with_logs_opened):
            if (changed := rule(term)) is not None:
                return self.of(changed)
        return self._times(replace(lead, coefficient=ONE), self._vanishing(term / lead.scale))

    def _over_one_denominator(self, term: Term) -> Term | None:
        """Poles that cancel would cancel again in each derivative."""
        number, factors = self._kernel.factor(term, turned=False)
        if any(exponent < 0 and is_op(f, "add") and _T in f.free for f, exponent in factors):
            return mul(number, *(factor**exponent for factor, exponent in factors))
        return None

    def _at_branch_point(self, term: Term) -> Term | None:
        """1 + W(z), which is zero at z = −1/e."""
        match parts(term, "add"):
            case (first, Op("lambertw" | "lambertw_lower" as head, (z,))) if first is ONE:
                return (1 if head == "lambertw" else -1) * sqrt(2 * (1 + E * z))
        return None

    def _with_logs_opened(self, term: Term) -> Term | None:
        """log g as the logarithm of its leading term, which can cancel, plus a vanishing rest."""
        rests: dict[Sym, Term] = {}

        def opened(node: Term) -> Term:
            if not isinstance(node, Op) or node.head != "log" or not has_head(node, "add"):
                return node
            growth = self.of(substitute(node.args[0], rests))
            if not self._trend(growth):
                return node
            lead = growth.coefficient * growth.scale
            rest = Sym(f"r{len(rests)}", role="auxiliary")
            rests[rest] = log(substitute(node.args[0], rests) / lead)
            return log(lead) + rest

        changed = rewrite(term, opened)
        if not rests:
            return None
        return substitute(self._kernel.simplify(changed), rests)

    def _vanishing(self, term: Term) -> _Growth:
        """A term that tends to zero is the integral of its derivative from infinity."""
        if self._depth >= _CANCELLATIONS:
            raise Unsupported("too many terms cancel")
        self._depth += 1
        try:
            slope = self.of(self._kernel.simplify(derivative(term, _T)))
        finally:
            self._depth -= 1
        if slope.coefficient is ZERO:
            return slope
        if slope.rate is not ZERO:
            rate = self.of(self._kernel.simplify(derivative(slope.rate, _T)))
            return self._times(slope, self._raised(rate, MINUS_ONE))
        for place, power in enumerate(slope.powers):
            slope = self._times(slope, _of_scale(place))
            if self._sign(self._constant(power + 1)):
                return replace(slope, coefficient=self._constant(slope.coefficient / (power + 1)))
        raise Unsupported("too slow a growth")
