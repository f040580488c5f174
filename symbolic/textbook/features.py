"""What a reader notices about a written term."""

from functools import lru_cache

from symbolic.notation import members
from symbolic.terms import Num, Op, Sym, Term, is_op, parts
from symbolic.trees import has_head

GAMMAS = frozenset({"Gamma", "multigamma", "Beta", "factorial", "choose"})
PSI = frozenset({"digamma", "trigamma", "polygamma", "multidigamma", "multitrigamma"})
LOGS = frozenset({"log", "loggamma", "logmultigamma"})
ARCS = frozenset({"atan", "asin", "acos", "atanh", "asinh", "acosh"})
WAVES = frozenset({"sin", "cos", "sinh", "cosh"})
HYPERBOLIC = frozenset({"sinh", "cosh", "tanh", "coth", "sech", "csch"})


def coordinates(term: Term) -> set[Sym]:
    return {symbol for symbol in term.free if symbol.role in ("theta", "eta")}


def is_letter(term: Term) -> bool:
    return isinstance(term, Sym) or is_op(term, "index")


def is_plain_exponential(term: Term) -> bool:
    """eᶿ, and not exp(eᶿ), which is too large to be written twice."""
    return isinstance(term, Op) and term.head == "exp" and not has_head(term.args[0], "exp")


def is_differential(term: Term) -> bool:
    return any(symbol.mark == "d" for symbol in term.free)


def leading_number(term: Term) -> int:
    """The numerator of the number that a product starts with."""
    first = parts(term, "mul")[0]
    return first.value.numerator if isinstance(first, Num) else 1


@lru_cache(maxsize=1 << 14)
def is_negative(term: Term) -> bool:
    return leading_number(term) < 0


def last_factor(term: Term) -> Term:
    return parts(term, "mul")[-1]


def base_of(term: Term) -> Term:
    return parts(term, "pow")[0]


@lru_cache(maxsize=1 << 14)
def is_tall(term: Term) -> bool:
    """Whether a fraction stands in it, other than in an exponent or a function's argument."""
    match term:
        case Op("add" | "mul" | "sqrt" | "sum", inner):
            return any(map(is_tall, inner))
        case Op("pow", (base, _)):
            return is_tall(base)
    return is_op(term, "div") or (isinstance(term, Num) and term.value.denominator > 1)


def kind_in_logarithm(base: Term) -> tuple[bool, bool]:
    """Gamma functions and determinants each get a logarithm of their own."""
    return is_op(base, *GAMMAS), is_op(base, "det")


def is_comparison(ratio: Term) -> bool:
    """Whether it is a fraction with one member above the bar and another below."""
    sides = [members(side) for side in parts(ratio, "div")]
    return len(sides) == 2 and len(sides[0]) == len(sides[1]) == 1 and sides[0] != sides[1]
