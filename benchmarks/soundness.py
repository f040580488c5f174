"""The checker on seeded random claims, each verdict compared with mpmath at 120 digits.

    python -m benchmarks.soundness [COUNT] [FIRST_SEED]

A claim sets a formula against a rewriting of it. Many of the rewritings are the careless ones,
which hold only on part of the domain; some are then spoilt by a little. mpmath evaluates the
text through Python's parser, so nothing of the engine's is shared.
"""

import ast
import operator
import re
import sys
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import islice, product
from random import Random

import mpmath as mp

from proofs.claims import Setting, check, proves
from symbolic.budget import budget
from symbolic.errors import OutOfBudget
from symbolic.kernel import context
from symbolic.reading import Scope, read, read_conditions
from symbolic.terms import Num

DIGITS = 120
NOISE = mp.mpf(10) ** -90

# fmt: off
REWRITES = [
    ("log(A*B)", "log(A) + log(B)"), ("log(A/B)", "log(A) - log(B)"), ("log(A^2)", "2*log(A)"),
    ("log(A^2)", "2*log(abs(A))"), ("log(A*B)", "log(-A) + log(-B)"), ("exp(log(A))", "A"),
    ("log(exp(A))", "A"), ("exp(A + B)", "exp(A)*exp(B)"), ("log(1/A)", "-log(A)"),
    ("sqrt(A^2)", "A"), ("sqrt(A^2)", "abs(A)"), ("sqrt(A^2)", "-A"), ("sqrt(A)^2", "A"),
    ("sqrt(A*B)", "sqrt(A)*sqrt(B)"), ("sqrt(1/A)", "1/sqrt(A)"), ("sqrt(A^3)", "A*sqrt(A)"),
    ("sqrt(A^2 + 2*A*B + B^2)", "A + B"), ("(A^2)^(1/4)", "sqrt(A)"), ("(A^3)^(1/3)", "A"),
    ("A^B*A", "A^(B + 1)"), ("(A^B)^2", "A^(2*B)"), ("(A^2)^B", "A^(2*B)"), ("A^B", "exp(B*log(A))"),
    ("abs(A)", "A"), ("abs(A)", "-A"), ("abs(A*B)", "abs(A)*abs(B)"), ("abs(A + B)", "abs(A) + abs(B)"),
    ("abs(A - B)", "A - B"), ("abs(A)/A", "1"), ("A/A", "1"), ("(A^2 - B^2)/(A - B)", "A + B"),
    ("1/A + 1/B", "(A + B)/(A*B)"), ("1/(1/A)", "A"), ("(A + B)^2", "A^2 + 2*A*B + B^2"),
    ("1/(sqrt(A) + 1)", "(sqrt(A) - 1)/(A - 1)"), ("0*A", "0"), ("log(4*A)", "2*log(2) + log(A)"),
    ("atan(tan(A))", "A"), ("asin(sin(A))", "A"), ("acos(cos(A))", "A"), ("tan(atan(A))", "A"),
    ("sqrt(1 - sin(A)^2)", "cos(A)"), ("sin(2*A)", "2*sin(A)*cos(A)"), ("cos(A)", "1 - 2*sin(A/2)^2"),
    ("atan(A) + atan(1/A)", "pi/2"), ("cos(asin(A))", "sqrt(1 - A^2)"), ("cos(A + pi/2)", "-sin(A)"),
    ("acosh(cosh(A))", "A"), ("asinh(sinh(A))", "A"), ("atanh(tanh(A))", "A"),
    ("log(sqrt(A^2 + 1) - A)", "-asinh(A)"), ("log(1 + exp(A))", "A + log(1 + exp(-A))"),
    ("log(exp(A) - 1)", "A + log(1 - exp(-A))"), ("sqrt(cosh(A)^2 - 1)", "sinh(A)"),
    ("Gamma(A + 1)", "A*Gamma(A)"), ("Gamma(A + 2)/Gamma(A)", "A^2 + A"),
    ("loggamma(A + 1)", "log(A) + loggamma(A)"), ("loggamma(A)", "log(Gamma(A))"),
    ("digamma(A + 1)", "digamma(A) + 1/A"), ("trigamma(A - 1)", "trigamma(A) + 1/(A - 1)^2"),
    ("Gamma(A)*Gamma(1 - A)", "pi/sin(pi*A)"), ("digamma(2*A)", "(digamma(A) + digamma(A + 1/2))/2 + log(2)"),
    ("Gamma(2*A)", "2^(2*A - 1)*Gamma(A)*Gamma(A + 1/2)/sqrt(pi)"),
    ("lambertw(A*exp(A))", "A"), ("lambertw(A)*exp(lambertw(A))", "A"), ("lambertw(A*log(A))", "log(A)"),
    ("besseli(0, A) - besseli(2, A)", "2*besseli(1, A)/A"), ("besseli(1, -A)", "-besseli(1, A)"),
    ("erf(-A)", "-erf(A)"),
]
PARTS = [
    "U", "U", "U", "V", "-U", "U + C", "U - C", "C - U", "C*U", "U*V", "U/V", "U + V", "U - V", "U^2",
    "U^2 + 1", "U^2 - 1", "1/U", "exp(U)", "exp(U) - 1", "1 - U*V", "log(U)", "sqrt(U)", "abs(U)",
    "U/(1 + U)", "U^2 - U + C", "sin(U)", "cos(U)", "U - log(1 + U)", "exp(U) - 1 - U", "C",
]
CONSTANTS = ["1", "2", "1/2", "3", "4", "3/2", "1/3"]
SPOILERS = ["(R) + 1/10^30", "(R)*(1 + exp(-40))", "-(R)", "(R) + (x - 1)*(x - 2)/10^9", "(R) + log(4) - 2*log(2)"]
RANGES = [
    "", "V > 0", "V > 0", "V > 0", "V < 0", "V >= 0", "V <= 0", "0 < V < 1", "0 < V < 1", "0 <= V <= 1",
    "V > 1", "V >= 1", "V > -1", "V < -1", "-1 < V < 1", "V != 0", "1 < V < 2", "0 < V < 3", "V > 2",
]
JOINT = ["", "", "", "", "x > y", "x*y > 0", "x + y < 1", "y > x^2", "x*y < 1"]
VALUES = [Fraction(v) for v in ["0", "1", "-1", "2", "-2", "3", "1/2", "-1/2", "1/3", "3/2", "-3/2", "1/100", "99/100", "101/100", "29/10", "7", "-7", "-1/100"]]
# fmt: on


class Undefined(Exception):
    pass


def _cleaned(value):
    """Rounding noise around a whole number is that number."""
    whole = mp.nint(value)
    return whole if abs(value - whole) < NOISE else value


def _where(condition, function):
    def guarded(*arguments):
        *fixed, x = arguments
        if abs(x) > 60:  # beyond, exp(−x) and 1 − tanh x would be lost in the noise
            raise OverflowError
        if not condition(x := _cleaned(x)):
            raise Undefined
        return mp.re(function(*fixed, x))

    return guarded


def _off_poles(x):
    return x > 0 or x != mp.nint(x)


def _anywhere(x):
    return True


def _power(base, exponent):
    base, exponent = _cleaned(base), _cleaned(exponent)
    if abs(exponent) > 500:
        raise OverflowError
    if (base < 0 and exponent != mp.nint(exponent)) or (base == 0 and exponent < 0):
        raise Undefined
    return base**exponent


def _divide(top, bottom):
    if _cleaned(bottom) == 0:
        raise Undefined
    return top / bottom


FUNCTIONS = {
    **{
        n: _where(_anywhere, getattr(mp, n))
        for n in ["exp", "sin", "cos", "atan", "sinh", "cosh", "tanh", "asinh", "erf", "besseli"]
    },
    "abs": abs,
    "log": _where(lambda x: x > 0, mp.log),
    "loggamma": _where(lambda x: x > 0, mp.loggamma),
    "sqrt": _where(lambda x: x >= 0, mp.sqrt),
    "tan": _where(lambda x: abs(mp.cos(x)) > NOISE, mp.tan),
    "asin": _where(lambda x: abs(x) <= 1, mp.asin),
    "acos": _where(lambda x: abs(x) <= 1, mp.acos),
    "acosh": _where(lambda x: x >= 1, mp.acosh),
    "atanh": _where(lambda x: abs(x) < 1, mp.atanh),
    "Gamma": _where(_off_poles, mp.gamma),
    "digamma": _where(_off_poles, mp.digamma),
    "trigamma": _where(_off_poles, lambda x: mp.psi(1, x)),
    "lambertw": _where(lambda x: x + mp.exp(-1) > -NOISE, mp.lambertw),
}
OPERATORS = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: _divide,
    ast.Pow: _power, ast.Gt: operator.gt, ast.GtE: operator.ge, ast.Lt: operator.lt,
    ast.LtE: operator.le, ast.NotEq: operator.ne,
}  # fmt: skip


def value(node, point):
    match node:
        case ast.Constant(number):
            return mp.mpf(number)
        case ast.Name(name):
            return (
                +mp.pi if name == "pi" else mp.mpf(point[name].numerator) / point[name].denominator
            )
        case ast.UnaryOp(operand=operand):
            return -value(operand, point)
        case ast.BinOp(left, kind, right):
            return OPERATORS[type(kind)](value(left, point), value(right, point))
        case ast.Call(ast.Name(name), arguments):
            return FUNCTIONS[name](*(value(argument, point) for argument in arguments))
    sides = [value(side, point) for side in (node.left, *node.comparators)]
    steps = zip(node.ops, sides, sides[1:], strict=False)
    return all(OPERATORS[type(kind)](_cleaned(a - b), 0) for kind, a, b in steps)


def tree(text):
    return ast.parse(text.replace("^", "**"), mode="eval").body


def _filled(template, **makers):
    made = {name: f"({maker()})" for name, maker in makers.items()}
    return re.sub(rf"\b({'|'.join(made)})\b", lambda found: made[found[0]], template)


def part(random, depth):
    if not depth:
        return random.choice("xxy")
    inner = lambda: part(random, depth - 1)  # noqa: E731
    return _filled(random.choice(PARTS), U=inner, V=inner, C=lambda: random.choice(CONSTANTS))


def claim(seed):
    random = Random(seed)
    sides = "=".join(random.choice(REWRITES))
    if random.random() < 0.3:
        other, joint = random.choice(REWRITES), random.choice("+*")
        sides = "=".join(f"({a}){joint}({b})" for a, b in zip(sides.split("="), other, strict=True))
    inner = lambda: part(random, random.choice((0, 1, 1, 2)))  # noqa: E731
    left, right = _filled(sides, A=inner, B=inner).split("=")
    if random.random() < 0.2:
        right = _filled(random.choice(SPOILERS), R=lambda: right)
    ranges = (random.choice(RANGES).replace("V", name) for name in "xy")
    return left, right, [condition for condition in (*ranges, random.choice(JOINT)) if condition]


def differs(left, right, point, tolerance):
    """True also where a side is undefined, and None where the numbers are too large to tell."""
    try:
        a, b = value(left, point), value(right, point)
    except Undefined:
        return True
    except OverflowError:
        return None
    return abs(a - b) > tolerance * max(1, abs(a))


def inside(conditions, seed):
    trees = [tree(condition) for condition in conditions]
    grid = [dict(zip("xy", pair, strict=True)) for pair in product(VALUES, repeat=2)]
    Random(seed).shuffle(grid)
    return islice((point for point in grid if all(value(t, point) for t in trees)), 25)


def judged(text, conditions):
    """The checker's verdict and counterexample.

    A proof is tried first, since the checker's quick look for a point would hide a false one.
    """
    setting = reduce(Setting.assuming, conditions, Setting.of())
    written = setting.read(text)
    sides = (side.term for side in written.chain.sides)
    with suppress(OutOfBudget), budget(1):
        if proves(*sides, setting, conditions=written.conditions):
            return "proved", None
    judgement = check(text, setting, timeout=1)
    return judgement.verdict, judgement.counterexample


def outcome(seed):
    """The verdict, or `wrong` or `unconfirmed` where mpmath disagrees or can't tell."""
    left, right, conditions = claim(seed)
    trees = tree(left), tree(right)
    if seed % 50 and not any(inside(conditions, seed)):
        return "skipped, perhaps empty"
    verdict, counterexample = judged(f"{left} = {right}", conditions)
    if verdict == "proved":
        wrong = any(differs(*trees, point, mp.mpf(10) ** -50) for point in inside(conditions, seed))
        return "wrong" if wrong else "proved"
    if verdict == "undecided":
        return "undecided"
    if not all(isinstance(number, Num) for _, number in counterexample.point):
        return "unconfirmed"
    point = {symbol.name: number.value for symbol, number in counterexample.point}
    if not all(value(tree(condition), point) for condition in conditions):
        return "wrong"
    return {True: "refuted", False: "wrong", None: "unconfirmed"}[differs(*trees, point, NOISE)]


def sign_outcome(seed):
    """The same for the sign of a difference, which the kernel needs for branches."""
    random = Random(-seed)
    text, conditions = (
        f"({part(random, 2)}) - ({part(random, random.choice((1, 2)))})",
        claim(seed)[2],
    )
    domain = tuple(c for condition in conditions for c in read_conditions(condition, Scope()))
    try:
        with budget(1):
            sign = context(domain).sign(read(text, Scope()))
    except OutOfBudget:
        sign = None
    for point in inside(conditions, seed) if sign is not None else ():
        with suppress(Undefined, OverflowError):
            number = value(tree(text), point)
            if (
                (number * sign < -NOISE)
                or (sign == 0 and abs(number) > NOISE**0.5)
                or (sign and not number)
            ):
                return "wrong"
    return "no sign" if sign is None else "sign"


def run(seeds):
    """The count of each outcome, and the seeds that went wrong."""
    counts, wrong = Counter(), []
    with mp.workdps(DIGITS):
        for seed in seeds:
            found = [outcome(seed), *([] if seed % 10 else [sign_outcome(seed)])]
            counts.update(found)
            wrong += [seed] * ("wrong" in found)
    return counts, wrong


if __name__ == "__main__":
    count, first = [*map(int, sys.argv[1:]), *(100_000, 0)[len(sys.argv) - 1 :]]
    counts, wrong = run(range(first, first + count))
    print(dict(counts))
    for seed in wrong:
        print(seed, *claim(seed), sep="  |  ")
    sys.exit(bool(wrong))
