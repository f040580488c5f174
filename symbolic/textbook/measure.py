"""The measure of readability: the ink on the page, plus whatever makes a reader stumble."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from math import gcd

from symbolic.notation import anonymous, members
from symbolic.terms import BINDERS, MINUS_ONE, ONE, TWO, Num, Op, Term, is_op, parts
from symbolic.textbook import features as f
from symbolic.trees import has_head, heads

SYMBOL = 20
_SIGN, _LEADING_MINUS, _BAR, _BRACKET, _CALL = 10, 8, 14, 16, 30
_AWKWARD, _UGLY = 30, 60

_INK = {
    "add": 0, "mul": 0, "div": _BAR, "pow": -4, "sqrt": 18, "exp": 15, "factorial": 8,
    "pi": 15, "e": 15, "euler_gamma": SYMBOL, "abs": _UGLY,
    "list": 0, "index": 2 - SYMBOL, "each": 20, "sum": 50, "product": 50,
    "matmul": 0, "dot": 10, "outer": 8, "transpose": 8, "inverse": 10, "det": 10, "trace": 22,
    "atanh": 45, "asinh": 45, "acosh": 45, "loggamma": 2 * _CALL, "logmultigamma": 2 * _CALL,
}  # fmt: skip
_POLYNOMIAL = frozenset({"add", "mul", "pow", "index"})
_BRACKETING = frozenset({"mul", "matmul", "outer", "dot", "pow", "inverse", "log"})


def best(candidates: Iterable[Term]) -> Term:
    """The first of the most readable."""
    found = list(candidates)
    return min(found, key=cost) if len(found) != 1 else found[0]


def cost_in_a_sum(term: Term) -> int:
    """After other summands, a minus in front is no fault."""
    return cost(term) - (_LEADING_MINUS - 1) * f.is_negative(parts(term, "add")[0])


@lru_cache(maxsize=1 << 16)
def cost(term: Term) -> int:
    if isinstance(term, Num):
        return _number(term)
    if not isinstance(term, Op):
        return SYMBOL
    head, arguments = term.head, term.args
    total = _INK.get(head, _CALL)
    inner = arguments[:1] if head in BINDERS else arguments
    for part in inner:
        total += cost(part)
        if type(part) is Op and part.head == "add" and head in _BRACKETING:
            total += _BRACKET
    if head not in ("list", "each", "mul") and has_head(term, "each", "list"):
        # A vector is spelt out only where it stands alone.
        total += 3 * _UGLY * any(is_op(part, "each", "list") for part in inner)
    for rule in _RULES.get(head, ()):
        total += rule(*arguments)
    return total


def _number(number: Num) -> int:
    top, bottom = number.value.numerator, number.value.denominator
    ink = 12 if abs(top) == 1 == bottom else 13 + (top.bit_length() + bottom.bit_length()) // 2
    return ink + 8 * (bottom > 1) + _LEADING_MINUS * (top < 0)


def _signs(*summands: Term) -> int:
    """A minus between two terms is hardly worse than a plus."""
    later = summands[1:]
    return _SIGN * len(later) - (_LEADING_MINUS - 1) * sum(map(f.is_negative, later))


def _uncollected(*summands: Term) -> int:
    """Books write η(1 − η), 2(a + b) and (a − b) ψ(x), though they leave η log η − η."""
    letters, calls = zip(*map(_collectable, summands), strict=True)
    repeated = sum(map(len, calls)) - len(frozenset().union(*calls))
    return 33 * bool(frozenset.intersection(*letters)) + 35 * repeated


@lru_cache(maxsize=1 << 14)
def _collectable(summand: Term) -> tuple[frozenset[Term], frozenset[Term]]:
    """The factors that should stand before a bracket: if all terms have them, and if two do."""
    above = set(map(f.base_of, _factors(summand, below=False)))
    calls = frozenset([x for x in above if is_op(x, "log", "digamma", "euler_gamma")])
    if "log" in heads(summand):
        return frozenset(), calls
    letters = [x for x in above if not is_op(x, "exp", "add", "sqrt", "pi")]
    return frozenset([-x if f.is_negative(x) else x for x in letters]) - {ONE}, calls


def _repeated_ratio(*summands: Term) -> int:
    """In x/y − log(x/y) − 1 the ratio is read once."""
    if not any("log" in heads(summand) for summand in summands):
        return 0
    lasts = [f.last_factor(summand) for summand in summands if len(parts(summand, "mul")) < 3]
    ratios = [set(parts(last, "div")) for last in lasts if is_op(last, "div")]
    logged = (parts(last, "log")[0] for last in lasts if is_op(last, "log"))
    return -_AWKWARD * any(set(parts(argument, "div")) in ratios for argument in logged)


def _unwritten_one(*factors: Term) -> int:
    return -cost(ONE) * (factors[:1] == (MINUS_ONE,))


def _echo(*factors: Term) -> int:
    """In x log x and x log(x/y) the second x is hardly read, whichever member it belongs to."""
    match factors[-2:]:
        case (Op("add") as weight, Op("log", (argument,))):
            if anonymous(weight) in map(anonymous, parts(argument, "div")):
                return -cost(weight) * 3 // 4
    return 0


def _brackets(*factors: Term) -> int:
    brackets = [factor for factor in factors if isinstance(factor, Op) and factor.head == "add"]
    return sum([_bracket(inner, [x for x in factors if x is not inner]) for inner in brackets])


def _bracket(inner: Op, beside: list[Term]) -> int:
    """It is worse around fractions, logarithms, other brackets, and what also stands beside it."""
    outside = [factor for factor in beside if factor.free]
    nested = any(is_op(x, "add") for summand in inner.args for x in parts(summand, "mul"))
    total = _AWKWARD * (nested and bool(outside))
    if f.is_tall(inner):
        total += 4 + _AWKWARD * any(is_op(x, "div") and parts(x, "div")[1].free for x in outside)
    if "exp" in heads(inner) and any(map(f.is_plain_exponential, outside)):
        total += 45
    if any(isinstance(x, Num) and f.is_tall(x) for x in beside):  # ½ (2a + …)
        total += _AWKWARD * sum(map(_is_multiple, inner.args))
    if "log" in heads(inner):
        total += _AWKWARD
    elif len(inner.args) > 2 and len(inner.free) == 1:  # may be one polynomial where two would do
        total += _SIGN
    elif len(members(inner)) > 1 and f.coordinates(inner):  # θ₁ − θ₂ is best left alone
        total += 2 * SYMBOL * any(isinstance(summand, Num) for summand in inner.args)
    return total


def _is_multiple(term: Term) -> bool:
    return abs(f.leading_number(term)) > 1


def _fraction(top: Term, bottom: Term) -> int:
    towers = 22 * (f.is_tall(top) + f.is_tall(bottom))
    is_mixed = "exp" in heads(top) and has_head(bottom, *f.HYPERBOLIC)
    ugly = _UGLY * (is_mixed + _partly_cancels(top, bottom))
    return towers + ugly + 8 * (top is ONE) - 6 * isinstance(bottom, Num)


def _partly_cancels(top: Term, bottom: Term) -> bool:
    """As (θ cos θ − sin θ)/(θ sin θ) does, which is cot θ − 1/θ."""
    if not has_head(bottom, *f.WAVES):
        return False
    below = {factor for factor in _factors(bottom) if is_op(factor, *f.WAVES)}
    summands = (x for factor in _factors(top) if is_op(factor, "add") for x in parts(factor, "add"))
    return any(below.intersection(_factors(summand)) for summand in summands)


def _numerator(top: Term, bottom: Term) -> int:
    """A sum above the bar shouldn't be long, hold what stands better alone, or partly cancel."""
    if not is_op(top, "add"):
        return 0
    varying = [summand for summand in parts(top, "add") if summand.free]
    long = cost(top) // 8 if cost(top) > 7 * SYMBOL and bottom.free else 0
    alone = {"log", "digamma", "besseli", "trace", "outer", *(["sqrt"] if bottom.free else [])}
    cancels = any(gcd(f.leading_number(bottom), f.leading_number(x)) > 1 for x in varying)
    if isinstance(bottom, Num):  # 1 − k/2
        cancels |= any(isinstance(x, Num) and not x.value % bottom.value for x in parts(top, "add"))
    elif len(parts(top, "add")) > 2:
        cancels |= f.last_factor(bottom) in map(f.last_factor, varying)
    else:  # 1 + 1/α
        cancels |= set(parts(top, "add")) == {bottom, ONE} and not f.coordinates(top)
    if sum(bool(x.free) + is_op(x, "pow") for x in _factors(bottom)) > 1:  # 1/μ + 1/λ
        below = set(map(f.base_of, _factors(bottom)))
        long += 45 * any(f.last_factor(x) in below for x in varying)
    return long + _AWKWARD * (cancels + bool(heads(top) & alone)) - 1


def _power(base: Term, exponent: Term) -> int:
    return _BRACKET * (is_op(base, "div", "mul") or isinstance(base, Num))


def _crowded_root(radicand: Term) -> int:
    """(3η)^(3/2) reads better than √(27η³)."""
    factors = _factors(radicand)
    has_power = any(is_op(factor, "pow") for factor in factors)
    return _AWKWARD * (has_power and any(abs(f.leading_number(x)) >= 8 for x in factors))


def _crowded_logarithm(argument: Term) -> int:
    """A logarithm reads badly around what it could undo, and around many or unlike factors."""
    factors = _factors(argument)
    leader = parts(argument, "mul")[0] if f.leading_number(argument) != 1 else None  # log 2Γ(x)
    bases = (f.base_of(parts(x, "sqrt")[0]) for x in factors if x is not leader)
    kinds = set(map(f.kind_in_logarithm, bases))
    crowd = _UGLY * max(len(kinds) - 1, 0) + 25 * max(sum(bool(x.free) for x in factors) - 3, 0)
    return crowd + sum(map(_undoable, factors)) + _AWKWARD * is_op(argument, "sqrt")


def _undoable(factor: Term) -> int:
    match factor:
        case Num(value):
            return SYMBOL * (abs(value.numerator) > 16)
        case Op("exp"):
            return _UGLY
        case Op("sqrt", (radicand,)):
            return 35 if radicand.free else 22
        case Op("pow", (base, exponent)):
            if is_op(base, *f.GAMMAS) or (is_op(base, "add") and heads(base) - _POLYNOMIAL):
                return 2 * SYMBOL + _UGLY * is_op(base, "add")
            return SYMBOL * (exponent is not TWO)
    return 0


def _logarithm_of_ratio(argument: Term) -> int:
    """Two members' versions of one expression belong in a ratio; unlike things hardly do."""
    match parts(argument, "div"):
        case (top, bottom) if anonymous(top) is anonymous(bottom):
            return -(cost(bottom) - SYMBOL) * 3 // 4
        case (top, bottom) if top.free and bottom.free and not f.is_comparison(argument):
            return 40 if any(is_op(factor, "add") for factor in _factors(argument)) else 25
    return 0


def _factors(term: Term, below: bool = True) -> list[Term]:
    """Those above the bar, and perhaps those below it and under a root."""
    match term:
        case Op("div", (top, _)) if not below:
            return _factors(top, below)
        case Op("mul" | "div", inner):
            return [factor for part in inner for factor in _factors(part, below)]
        case Op("sqrt", (Op("mul" | "div") as radicand,)) if below:
            return [term, *_factors(radicand)]
    return [term]


def _summand(body: Term, *_: Term) -> int:
    """Logarithms get a Σ of their own, with no other Σ inside it."""
    if "log" in heads(body):
        cleared = _SIGN * sum(map(_is_multiple, parts(body, "add")))
        return cleared + _UGLY * (is_op(body, "add") + ("sum" in heads(body)))
    return 6 * is_op(body, "add")


def _scalars_inside(*letters: Term) -> int:
    return _UGLY * sum(is_op(letter, "mul", "div") for letter in letters)


def _repeated_side(left: Term, right: Term) -> int:
    return -(cost(left) // 2) * (left is parts(right, "matmul")[-1])


_RULES: dict[str, tuple[Callable[..., int], ...]] = {
    "add": (_signs, _uncollected, _repeated_ratio),
    "mul": (_unwritten_one, _echo, _brackets),
    "div": (_fraction, _numerator),
    "pow": (_power,),
    "exp": (lambda exponent: _UGLY * is_op(f.last_factor(exponent), "log"),),
    "sqrt": (_crowded_root,),
    "log": (_crowded_logarithm, _logarithm_of_ratio),
    "sum": (_summand,),
    "det": (lambda matrix: _UGLY * ("inverse" in heads(matrix)),),
    **dict.fromkeys(("dot", "outer"), (_scalars_inside, _repeated_side)),
    **dict.fromkeys(("matmul", "trace", "transpose"), (_scalars_inside,)),
}
