"""What can be called by name, and the term that a call makes."""

from __future__ import annotations

from collections.abc import Callable

from symbolic.functions import FUNCTIONS
from symbolic.reading import algebra
from symbolic.reading.algebra import Mismatch, rank
from symbolic.reading.alphabet import FUNCTION_NAMES, GREEK
from symbolic.reading.binders import CALLS
from symbolic.reading.tree import Factor, Integral
from symbolic.shapes import shape
from symbolic.terms import MINUS_ONE, ONE, Num, Op, Term, op
from symbolic.trees import fresh_index


def _diagonal(value: Term) -> Term:
    if rank(value) != 1:
        raise Mismatch(f"diag takes a vector, not {algebra.described(value)}")
    return op("diag", value)


def _logarithm(value: Term, base: Term) -> Term:
    return op("div", applied("log", [value]), op("log", base))


def _multivariate_beta(vector: Term) -> Term:
    if rank(vector) != 1:
        raise Mismatch("B takes two numbers, or one vector")
    index = fresh_index(vector)
    entry, limits = op("index", vector, index), (index, ONE, shape(vector)[0])
    return op("product", op("Gamma", entry), *limits) / op("Gamma", op("sum", entry, *limits))


# Calls that are no entries of FUNCTIONS: their number of arguments, and their meaning.
_STRUCTURAL: dict[str, tuple[int, Callable[..., Term]]] = {
    "tr": (1, lambda a: algebra.square_only("trace", a)),
    "det": (1, lambda a: algebra.square_only("det", a)),
    "logdet": (1, lambda a: op("log", algebra.square_only("det", a))),
    "inv": (1, lambda a: algebra.square_only("inverse", a)),
    "transpose": (1, algebra.transposed),
    "diag": (1, _diagonal),
    "norm": (1, lambda v: op("sqrt", algebra.dot(v, v))),
    "dot": (2, algebra.dot),
    "outer": (2, algebra.outer),
    "identity": (1, lambda size: op("identity", size)),
    "ones": (1, lambda size: op("ones", size)),
    "kronecker": (2, lambda i, j: op("delta", i, j)),
    "max": (2, lambda a, b: (a + b + op("abs", a - b)) / 2),
    "min": (2, lambda a, b: (a + b - op("abs", a - b)) / 2),
    "pow": (2, algebra.raised),
    "log2": (1, lambda x: _logarithm(x, Num(2))),
    "log10": (1, lambda x: _logarithm(x, Num(10))),
    "log1p": (1, lambda x: applied("log", [op("add", 1, x)])),
    "expm1": (1, lambda x: op("add", applied("exp", [x]), -1)),
    "multibeta": (1, _multivariate_beta),
    "logbeta": (2, lambda a, b: op("log", applied("Beta", [a, b]))),
}
ON_MATRICES = ("tr", "det", "logdet", "transpose", "norm")
NAMES = (
    {name: name for name in _STRUCTURAL}
    | {"trace": "tr", "Tr": "tr", "Det": "det", "inverse": "inv", "Diag": "diag", "eye": "identity"}
    | {"binomial": "choose", "binom": "choose", "Abs": "abs", "LambertW": "lambertw"}
    | {"√": "sqrt", "betaln": "logbeta", "logistic": "sigmoid"}
    | FUNCTION_NAMES
)
RESERVED = frozenset({*NAMES, *CALLS, *GREEK})
_OPERATORS = frozenset({*NAMES, *CALLS, "∑", "∏", "nabla"} - {*GREEK, "√"})


def applied(name: str, arguments: list[Term]) -> Term:
    arity, build = _STRUCTURAL.get(name) or (FUNCTIONS[name].arity, None)
    if name == "log" and len(arguments) == 2:
        return _logarithm(*arguments)
    if name == "lambertw" and arguments[1:] == [MINUS_ONE]:
        return applied("lambertw_lower", arguments[:1])
    if name in ("logsumexp", "softmax", "diag") and len(arguments) > 1:
        arguments = [Op("list", tuple(arguments))]
    if len(arguments) != arity:
        raise Mismatch(f"{name} takes {arity} argument{'s' * (arity > 1)}, not {len(arguments)}")
    if build:
        return build(*arguments)
    if name in ("logsumexp", "softmax") and rank(arguments[0]) != 1:
        raise Mismatch(f"{name} takes a vector, not {algebra.described(arguments[0])}")
    if any(map(shape, arguments)):
        if max(map(rank, arguments)) > 1:
            raise Mismatch(f"{name} of a matrix can't be read")
        algebra.check_alike("pair", *arguments)
    return Op(name, tuple(arguments))


def is_operator(factor: Factor) -> bool:
    """Whether the factor begins something of its own, as log and ∑ do."""
    return factor.head.name in _OPERATORS if factor.head else isinstance(factor.atom, Integral)
