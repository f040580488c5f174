"""What the functions of math, NumPy, SciPy, PyTorch and JAX compute.

They go by their last name, which serves for a method too. A Python signature here is the part of
the library's that we follow: any other argument is refused.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from proofs.functions import arrays as a
from proofs.functions.arrays import Array, NoSuchAxis, Untranslatable, entrywise
from symbolic.budget import spend
from symbolic.functions import FUNCTIONS
from symbolic.reading.algebra import negated
from symbolic.reading.callables import applied
from symbolic.shapes import RULES, ones, shape
from symbolic.terms import (
    EULER_GAMMA,
    ONE,
    PI,
    E,
    Num,
    Op,
    Term,
    as_integer,
    exp,
    log,
    op,
    parts,
)
from symbolic.trees import fresh_index

LIBRARIES = ("math", "numpy", "scipy", "torch", "jax")
CONSTANTS = {"pi": PI, "e": E, "euler_gamma": EULER_GAMMA, "tau": 2 * PI}
LITERALS = {
    math.pi: PI,
    math.e: E,
    0.5772156649015329: EULER_GAMMA,
    math.log(2): log(2),
    math.log(2 * math.pi): log(2 * PI),
    math.log(2 * math.pi) / 2: log(2 * PI) / 2,
}
"""The floats that are these constants to the last bit."""
UNFINISHED = ("cholesky", "diagonal")
"""Heads that only some later step gives a meaning."""
RULES["diagonal"] = lambda matrix: shape(matrix)[:1]


def array(value: Any) -> Array:
    if isinstance(value, Array):
        return value
    if isinstance(value, tuple):
        spend()
        return a.stacked([array(item) for item in value], 0)
    raise Untranslatable("what is no number or array")


def whole(value: Any) -> int:
    number = as_integer(value.term) if isinstance(value, Array) else value
    if not isinstance(number, int):
        raise Untranslatable("what is not a fixed whole number")
    return number


def _axis(axis: Any, dim: Any) -> int | None:
    return None if axis is None and dim is None else whole(dim if axis is None else axis)


def _flag(value: Any) -> bool:
    """Where PyTorch has `keepdim`, NumPy has a type and SciPy a weight."""
    if not isinstance(value, bool):
        raise TypeError
    return value


def _entrywise(build: Callable[..., Term], is_linear: bool = False) -> Callable[..., Array]:
    def function(*values: Any) -> Array:
        if len(values) != build.__code__.co_argcount:
            raise TypeError
        return entrywise(build, *map(array, values), is_linear=is_linear)

    return function


def _sum(*terms: Term) -> Term:
    if all(isinstance(term, Num) for term in terms):
        return sum(terms[1:], terms[0])
    *rest, last, new = *parts(terms[0], "add"), *terms[1:]
    if rest and isinstance(last, Num) and isinstance(new, Num):
        return sum(rest[1:], rest[0]) + (last + new)  # so that a length (K − 1) + 1 is K
    return Op("add", (*rest, last, new))


def _reduction(how: str) -> Callable[..., Array]:
    def function(
        x: Any, axis: Any = None, keepdim: Any = False, *, dim: Any = None, keepdims: Any = False
    ) -> Array:
        given = dim if axis is None else axis
        listed = given if isinstance(given, tuple) else [given]
        axes = None if given is None else [whole(each) for each in listed]
        return a.reduced(array(x), how, axes, _flag(keepdim) or whole(keepdims) != 0)

    return function


def _logsumexp(
    x: Any, axis: Any = None, keepdim: Any = False, *, dim: Any = None, keepdims: Any = False
) -> Array:
    total = a.along_last("logsumexp", array(x), _axis(axis, dim))
    return a.expanded(total, -1) if _flag(keepdim) or whole(keepdims) != 0 else total


def _softmax(x: Any, axis: Any = None, *, dim: Any = None) -> Array:
    return a.along_last("softmax", array(x), _axis(axis, dim))


def _log_softmax(x: Any, axis: Any = None, *, dim: Any = None) -> Array:
    return subtract(x, _logsumexp(x, axis, True, dim=dim))


def _kl_div(input: Any, target: Any, *, reduction: str = "mean", log_target: bool = False) -> Array:
    """PyTorch's takes log-probabilities first."""
    logs, weights = (target, TABLE["exp"](target)) if _flag(log_target) else (_log(target), target)
    each = multiply(weights, subtract(logs, input))
    if reduction == "batchmean":
        if not each.hidden:
            raise NoSuchAxis("there is no batch here")
        return divide(TABLE["sum"](each), size(each, 0))
    if reduction not in ("none", "sum", "mean"):
        raise TypeError
    return each if reduction == "none" else a.reduced(each, reduction, None, False)


def size(x: Any, axis: Any = None, *, dim: Any = None) -> Any:
    lengths = tuple(Array(length or ONE) for length in array(x).lengths)
    given = _axis(axis, dim)
    return lengths if given is None else lengths[array(x).position(given)]


def count(x: Any) -> Array:
    if not array(x).lengths:
        raise NoSuchAxis("there are no entries to count here")
    return Array(reduce(lambda product, length: product * length.term, size(x), ONE))


def _same(x: Any, *, dtype: Any = None, device: Any = None) -> Array:
    name = getattr(dtype, "name", dtype)
    if dtype is not None and not (
        isinstance(name, str) and re.search("float|double|^dtype$", name)
    ):
        raise TypeError
    return array(x)


def _filled(head: str) -> Callable[..., Array]:
    def function(length: Any, *, dtype: Any = None, device: Any = None) -> Array:
        if array(length).lengths:
            raise TypeError
        return Array.of(op(head, array(length).term))

    return function


def _arange(low: Any, high: Any = None, *, dtype: Any = None, device: Any = None) -> Array:
    start, stop = (Num(0), array(low).term) if high is None else (array(low).term, array(high).term)
    index = fresh_index(start, stop)
    return Array.of(op("each", index + (start - 1), index, 1, stop - start))


def _matrix(build: Callable[[Term], Term]) -> Callable[[Any], Array]:
    return lambda x: a.of_matrix(build, array(x))


def _swap(x: Any, one: Any = None, other: Any = None) -> Array:
    x = array(x)
    if one is None and x.hidden:
        raise NoSuchAxis("the batch's axis is moved here")
    last_two = {len(x.lengths) - 1, len(x.lengths) - 2}
    if one is not None and {x.position(whole(one)), x.position(whole(other))} != last_two:
        raise NoSuchAxis("axes other than the last two change places here")
    return a.transposed(x)


def _diagonal(x: Any, offset: Any = 0, dim1: Any = 0, dim2: Any = 1, **axes: Any) -> Array:
    if whole(offset) or axes.keys() - {"axis1", "axis2"}:
        raise TypeError
    _swap(x, axes.get("axis1", dim1), axes.get("axis2", dim2))
    return replace(a.of_matrix(partial(op, "diagonal"), array(x)), storage=array(x).storage)


def _diag(given: Any, is_batched: bool = False) -> Array:
    x = array(given)
    if len(x.axes) == 2 and not is_batched:
        return _diagonal(x)
    if len(shape(x.term)) != 1 or (x.hidden and not is_batched):
        raise NoSuchAxis("diag needs a vector")
    return replace(x, term=op("diag", x.term), axes=x.axes * 2)


def _einsum(pattern: Any, *operands: Any) -> Array:
    """A trace, or the sum of the products of like entries."""
    if not isinstance(pattern, str):
        raise TypeError
    given, plain = [array(each) for each in operands], re.sub(r"\.\.\.| |->[. ]*$", "", pattern)
    if any(x.hidden for x in given) and not re.fullmatch(r"[^>]*\.[^>]*(?:-> *\.\.\.)?", pattern):
        raise NoSuchAxis("einsum is followed only with `...` for the batch")
    if re.fullmatch(r"(\w)\1", plain) and len(given) == 1:
        return a.of_matrix(partial(op, "trace"), given[0])
    if same := re.fullmatch(r"((\w)(?!\2)\w?),\1", plain):
        return a.reduced(multiply(*given), "sum", range(-len(same[1]), 0), False)
    raise Untranslatable(f"the pattern {pattern!r}")


def _solve(matrix: Any, right: Any) -> Array:
    return matmul(TABLE["inv"](matrix), right)


def _cholesky_inverse(low: Any) -> Array:
    return a.matrix_product(TABLE["inv"](a.transposed(array(low))), TABLE["inv"](low))


def _dot(left: Any, right: Any) -> Array:
    if array(left).axes or array(right).axes:
        return matmul(left, right)
    if len(array(left).hidden) != 1:
        raise NoSuchAxis("dot needs two vectors")
    return a.reduced(multiply(left, right), "sum", None, False)


def _log(x: Any, base: Any = None) -> Array:
    natural = entrywise(log, array(x))
    return natural if base is None else divide(natural, _log(base))


def multiply(left: Any, right: Any) -> Array:
    return a.times(array(left), array(right))


def divide(left: Any, right: Any) -> Array:
    return a.over(array(left), array(right))


def matmul(left: Any, right: Any) -> Array:
    return a.matrix_product(array(left), array(right))


add = _entrywise(lambda x, y: _sum(x, y), is_linear=True)
subtract = _entrywise(lambda x, y: _sum(x, negated(y)), is_linear=True)
negative = _entrywise(lambda x: negated(x), is_linear=True)
power = _entrywise(lambda x, y: op("pow", x, y))


def _unary(name: str) -> Callable[..., Array]:
    return _entrywise(lambda x: applied(name, [x]))


_OF_ONE = """exp sqrt abs sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sigmoid logit
    softplus loggamma digamma erf erfc factorial lambertw zeta"""
_BY_NAMES: dict[str, Callable[..., Any]] = {
    **{" ".join((name, *FUNCTIONS[name].aliases)): _unary(name) for name in _OF_ONE.split()},
    **{name: _unary(name) for name in ("log1p", "expm1", "log2", "log10")},
    "fabs absolute": _unary("abs"),
    "psi": _unary("digamma"),
    "gamma": _unary("Gamma"),
    "log": _log,
    "add": add,
    "sub subtract": subtract,
    "mul multiply": multiply,
    "div divide true_divide": divide,
    "neg negative": negative,
    "pow power float_power": power,
    "square": _entrywise(lambda x: op("pow", x, 2)),
    "reciprocal": _entrywise(lambda x: op("div", 1, x)),
    "rsqrt": _entrywise(lambda x: op("div", 1, op("sqrt", x))),
    "exp2": _entrywise(lambda x: op("pow", 2, x)),
    "hypot": _entrywise(lambda x, y: op("sqrt", op("add", x**2, y**2))),
    "logaddexp": _entrywise(lambda x, y: log(op("add", exp(x), exp(y)))),
    "logsigmoid log_sigmoid log_expit": _entrywise(lambda x: log(op("sigmoid", x))),
    "xlogy": _entrywise(lambda x, y: op("mul", x, log(y))),
    "xlog1py": _entrywise(lambda x, y: op("mul", x, applied("log1p", [y]))),
    "entr": _entrywise(lambda x: op("mul", -1, x, log(x))),
    "rel_entr": _entrywise(lambda x, y: op("mul", x, log(op("div", x, y)))),
    "kl_div": _entrywise(lambda x, y: op("add", op("mul", x, log(op("div", x, y))), -x, y)),
    "beta": _entrywise(lambda x, y: op("Beta", x, y)),
    "betaln": _entrywise(lambda x, y: log(op("Beta", x, y))),
    "comb binom": _entrywise(lambda n, k: op("choose", n, k)),
    "polygamma": _entrywise(lambda n, x: op("polygamma", n, x)),
    "multigammaln mvlgamma": _entrywise(lambda x, d: op("logmultigamma", d, x)),
    "iv": _entrywise(lambda n, x: op("besseli", n, x)),
    "kv": _entrywise(lambda n, x: op("besselk", n, x)),
    "ive": _entrywise(lambda n, x: op("besseli", n, x) * exp(-op("abs", x))),
    "kve": _entrywise(lambda n, x: op("besselk", n, x) * exp(x)),
    "i0": _entrywise(lambda x: op("besseli", 0, x)),
    "i1": _entrywise(lambda x: op("besseli", 1, x)),
    "i0e": _entrywise(lambda x: op("besseli", 0, x) * exp(-op("abs", x))),
    "i1e": _entrywise(lambda x: op("besseli", 1, x) * exp(-op("abs", x))),
    "sum fsum": _reduction("sum"),
    "mean": _reduction("mean"),
    "prod": _reduction("product"),
    "logsumexp": _logsumexp,
    "softmax": _softmax,
    "log_softmax": _log_softmax,
    "asarray as_tensor float double float32 float64 detach contiguous cpu stop_gradient": _same,
    "array tensor clone copy item": lambda x, **how: replace(_same(x, **how), storage=object()),
    "broadcast_arrays broadcast_tensors": lambda *values: values,
    "ones_like": _entrywise(lambda term: ones(shape(term))),
    "size": size,
    "numel": count,
    "unsqueeze expand_dims": lambda x, axis=None, dim=None: a.expanded(
        array(x), whole(_axis(axis, dim))
    ),
    "squeeze": lambda x, axis=None, dim=None: a.squeezed(array(x), _axis(axis, dim)),
    "stack": lambda xs, axis=None, dim=None: a.stacked([*map(array, xs)], _axis(axis, dim) or 0),
    "eye identity": _filled("identity"),
    "ones": _filled("ones"),
    "arange": _arange,
    "matmul mm mv": matmul,
    "dot": _dot,
    "outer": lambda u, v: multiply(a.expanded(array(u), 1), v),
    "transpose swapaxes t": _swap,
    "trace": lambda x: TABLE["sum"](_diagonal(x), -1),
    "diagonal": _diagonal,
    "diag": lambda x: _diag(x),
    "diag_embed": lambda x: _diag(x, is_batched=True),
    "det": _matrix(partial(op, "det")),
    "logdet": _matrix(lambda matrix: log(op("det", matrix))),
    "slogdet": lambda x: (None, a.of_matrix(lambda m: log(op("abs", op("det", m))), array(x))),
    "inv inverse": _matrix(partial(op, "inverse")),
    "solve": _solve,
    "cholesky": _matrix(partial(op, "cholesky")),
    "cholesky_inverse": _cholesky_inverse,
    "cholesky_solve": lambda right, low: matmul(_cholesky_inverse(low), right),
    "einsum": _einsum,
}
TABLE: dict[str, Callable[..., Any]] = {
    name: function for names, function in _BY_NAMES.items() for name in names.split()
}

# Where a library's meaning differs from the others', or a name is another thing's.
_EXCEPTIONS: dict[str, Callable[..., Any] | None] = {
    "torch.nn.functional.kl_div": _kl_div,
    "torch.kl_div": None,
    "scipy.linalg.cholesky": None,
    "jax.scipy.linalg.cholesky": None,
    "numpy.size": lambda x, axis=None: count(x) if axis is None else size(x, axis),
    "builtins.len": lambda x: size(x, 0),
    "builtins.sum": lambda x: reduce(add, x) if isinstance(x, tuple) else TABLE["sum"](x, 0),
}
_OTHER_SUBJECTS = {"random", "stats", "distributions", "ma", "fft", "sparse"}


def method_named(name: str) -> Callable[..., Any] | None:
    return (lambda x, n: TABLE[name](n, x)) if name == "polygamma" else TABLE.get(name)


def function_named(dotted: str) -> Callable[..., Any] | None:
    path = dotted.split(".")
    library, name = path[0], path[-1]
    if dotted in _EXCEPTIONS:
        return _EXCEPTIONS[dotted]
    if library == "builtins":
        return TABLE[name] if name in ("abs", "pow", "float") else None
    is_ours = library in LIBRARIES and _OTHER_SUBJECTS.isdisjoint(path)
    return TABLE.get(name) if is_ours else None
