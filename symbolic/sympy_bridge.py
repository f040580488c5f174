"""Terms to and from SymPy expressions. Importing this module loads SymPy."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache, reduce
from typing import Any

import mpmath
import sympy

from symbolic.budget import afford, spend
from symbolic.errors import InputError, Unsupported
from symbolic.functions import FUNCTIONS, unfolded
from symbolic.kernel.entries import contraction, entry
from symbolic.kernel.explicit import explicit
from symbolic.shapes import RULES, shape
from symbolic.terms import (
    EULER_GAMMA,
    HALF,
    INFINITY,
    PI,
    E,
    Num,
    Op,
    Sym,
    Term,
    add,
    as_integer,
    div,
    mul,
    op,
    power,
)
from symbolic.trees import fresh_index, has_head, subterms


class zeta_derivative(sympy.Function):  # type: ignore[misc]
    """ζ⁽ⁿ⁾(s). SymPy can't evaluate its own `Derivative` of ζ at a number."""

    nargs = 2

    def _eval_mpmath(self) -> tuple[Callable[..., Any], Any]:
        return lambda n, s: mpmath.zeta(s, derivative=int(n)), self.args

    def fdiff(self, argindex: int = 2) -> Any:
        n, s = self.args
        return zeta_derivative(n + 1, s) if argindex == 2 else super().fdiff(argindex)


_CONSTANTS = {PI: sympy.pi, E: sympy.E, EULER_GAMMA: sympy.EulerGamma, INFINITY: sympy.oo}
_LOOPS = {"sum": sympy.Sum, "product": sympy.Product, "integral": sympy.Integral}
_RELATIONS = {head: getattr(sympy, head.title()) for head in ("gt", "ge", "lt", "le", "eq", "ne")}
_ALIKE: dict[str, Any] = {
    "add": sympy.Add,
    "mul": sympy.Mul,
    "pow": sympy.Pow,
    "delta": sympy.KroneckerDelta,
    "and": sympy.And,
    "or": sympy.Or,
    "zeta_derivative": zeta_derivative,
    **_RELATIONS,
    **{head: getattr(sympy, f.sympy) for head, f in FUNCTIONS.items() if f.sympy},
}
_UNLIKE: dict[str, Callable[..., Any]] = {
    "div": lambda top, bottom: top / bottom,
    "lambertw_lower": lambda x: sympy.LambertW(x, -1),
    "integer": lambda x: sympy.Contains(x, sympy.Integers),
    "noninteger": lambda x: ~sympy.Contains(x, sympy.Integers),
    "posdef": sympy.Q.positive_definite,
    "trace": sympy.Trace,
    "det": sympy.Determinant,
}
_OF_MATRICES: dict[str, Callable[..., Any]] = {
    "add": sympy.MatAdd,
    "matmul": sympy.MatMul,
    "outer": lambda left, right: left * right.T,
    "transpose": lambda matrix: matrix.T,
    "inverse": sympy.Inverse,
    "diag": sympy.DiagMatrix,
    "identity": sympy.Identity,
    "ones": lambda size: sympy.OneMatrix(size, 1),
}
_HEADS = {kind: head for head, kind in _ALIKE.items()}
_MAX_EXPONENT = 100_000


def sympy_name(symbol: Sym, *position: int) -> str:
    """`eta`, `theta_2`, and `theta_2_1` for a member's component."""
    mark = {"": "", "d": "d"}.get(symbol.mark, f"{symbol.mark}_")
    numbers = [str(number) for number in (symbol.member, symbol.component, *position) if number]
    return "_".join([mark + symbol.name, *numbers])


def to_sympy(term: Term) -> Any:
    """Symbols carry no assumptions. A vector or matrix of numeric size is a `Matrix` of symbols
    such as `eta_1`, and blocks of unlike shape make a `Tuple`. Of symbolic size, it is a
    `MatrixSymbol` where there is matrix algebra, and otherwise an `IndexedBase`, counted from 1."""
    written = explicit(term)
    algebra = has_head(written, "matmul", "inverse", "det") or any(
        isinstance(part, Sym) and len(part.shape) == 2 and not _is_numeric(part)
        for part in subterms(written)
    )
    return _Writer(algebra).write(written)


def _is_numeric(term: Term) -> bool:
    return all(as_integer(side) is not None for side in shape(term))


class _Writer:
    def __init__(self, algebra: bool) -> None:
        self.algebra = algebra
        self.write: Callable[[Term], Any] = cache(self._write)

    def _write(self, term: Term) -> Any:
        spend()
        match term:
            case Op("guarded", (value, *_)):
                return self.write(value)
            case Op("list", items):
                return self._listed(term, items)
            case Op("root" | "apply"):
                return self._unknown(term)
            case Op(head, sides) if head in _RELATIONS and shape(term):
                i = fresh_index(term)
                return self.write(op(head, *(entry(s, i) if shape(s) else s for s in sides)))
            case Op("and" | "or" | "posdef"):
                pass
            case _ if shape(term):
                return self._tensor(term)
        return self._scalar(term)

    def _listed(self, term: Term, items: tuple[Term, ...]) -> Any:
        written = list(map(self.write, items))
        if len(set(map(shape, items))) > 1 or len(shape(term)) > 2 or not _is_numeric(term):
            return sympy.Tuple(*written)
        return sympy.ImmutableMatrix([list(row) for row in written] if shape(items[0]) else written)

    def _scalar(self, term: Term) -> Any:
        match term:
            case Num(value):
                return sympy.Rational(value.numerator, value.denominator)
            case Sym():
                return sympy.Symbol(sympy_name(term))
            case _ if term in _CONSTANTS:
                return _CONSTANTS[term]
            case Op("index", (tensor, *indices)):
                return self._entry(tensor, indices)
            case Op("dot", (left, right)) if self.algebra and len(shape(left)) in (1, 2):
                return sympy.Trace(self.write(left).T * self.write(right))
            case Op("dot" | "trace" as head) if head == "dot" or not self.algebra:
                return self.write(explicit(contraction(term)))
            case Op(head, (body, *loop)) if head in _LOOPS:
                return _LOOPS[head](self.write(body), tuple(map(self.write, loop)))
            case Op(head, arguments) if kind := _ALIKE.get(head) or _UNLIKE.get(head):
                return kind(*map(self.write, arguments))
            case Op() if definition := unfolded(term):
                return self.write(explicit(definition))
            case Op(head, arguments) if head in RULES:  # another layer's head: an unknown function
                return sympy.Function(head)(*map(self.write, arguments))
        raise Unsupported(f"SymPy has no form for {term}")

    def _entry(self, tensor: Term, indices: list[Term]) -> Any:
        position = [as_integer(index) or 0 for index in indices]
        at = tuple(map(self.write, indices))
        if isinstance(tensor, Sym) and _is_numeric(tensor) and all(position):
            return sympy.Symbol(sympy_name(tensor, *position))
        if isinstance(tensor, Sym) and not self.algebra and not _is_numeric(tensor):
            return sympy.IndexedBase(sympy_name(tensor))[at]
        if isinstance(tensor, Op) and tensor.head in ("root", "apply"):
            return self._unknown(tensor, *at)
        return self.write(explicit(tensor))[tuple(i - 1 for i in (*at, 1)[:2])]

    def _unknown(self, term: Op, *at: Any) -> Any:
        """An undefined function, such as F(θ) or root(η). An entry's indices come first."""
        argument = self.write(explicit(term.args[2]))
        inputs = list(argument) if isinstance(argument, sympy.MatrixBase) else [argument]
        if shape(term) and not at and _is_numeric(term) and len(shape(term)) == 1:
            places = range(1, (as_integer(shape(term)[0]) or 0) + 1)
            return sympy.ImmutableMatrix([self._unknown(term, k) for k in places])
        match term:
            case Op("apply", (Sym() as name, Num(order), _)):
                return sympy.Function(sympy_name(name) + "'" * int(order))(*at, *inputs)
        return sympy.Function("root")(*at, *inputs)

    def _tensor(self, term: Term) -> Any:
        if len(shape(term)) > 2:
            raise Unsupported("SymPy has no matrices with more than two indices")
        sides = (*map(self.write, shape(term)), 1)[:2]
        match term:
            case _ if not self.algebra:
                pass
            case Sym():
                return sympy.MatrixSymbol(sympy_name(term), *sides)
            case Op("mul", factors) if sum(map(bool, map(shape, factors))) == 1:
                return reduce(lambda a, b: a * b, map(self.write, factors))
            case Op("div", (top, bottom)) if not shape(bottom):
                return self.write(top) / self.write(bottom)
            case Op(head, parts) if head in _OF_MATRICES and (
                head != "add" or all(map(shape, parts))
            ):
                return _OF_MATRICES[head](*map(self.write, parts))
        # SymPy's Lambda would capture the usual letters, which definitions bring in for their sums.
        row = fresh_index(term, letters="rstu")
        indices = row, fresh_index(term, row, letters="rstu")
        body = explicit(entry(term, *(index + 1 for index in indices[: len(shape(term))])))
        entries = sympy.Lambda(tuple(map(self.write, indices)), self.write(body))
        return sympy.FunctionMatrix(*sides, entries)


def from_sympy(expression: Any, symbols: Iterable[Sym] = ()) -> Term:
    """The term for a SymPy expression, a number, or a list of these. Text is refused.

    A name that `to_sympy` gives to one of `symbols`, or to an entry of one, comes back as that.
    Any other symbol becomes a plain `Sym` of the same name, without its assumptions."""
    named: dict[str, Term] = {}
    for symbol in symbols:
        named[sympy_name(symbol)] = symbol
        if symbol.shape and _is_numeric(symbol):
            for part in subterms(explicit(symbol)):
                if isinstance(part, Op) and part.head == "index":
                    position = (as_integer(index) or 0 for index in part.args[1:])
                    named.setdefault(sympy_name(symbol, *position), part)
    return _Reader(named).read(expression)


class _Reader:
    def __init__(self, named: dict[str, Term]) -> None:
        self.named = named
        self._dummies: dict[Any, int] = {}

    def read(self, node: Any) -> Term:
        spend()
        if isinstance(node, sympy.MatrixBase):
            return self.read(list(node) if 1 in node.shape else node.tolist())
        if isinstance(node, list | tuple | sympy.Tuple):
            return op("list", *map(self.read, node))
        if isinstance(node, int | float | Fraction):
            return self._atom(sympy.Float(repr(node)) if isinstance(node, float) else sympy.S(node))
        if not isinstance(node, sympy.Basic):
            raise InputError(f"expected a SymPy expression, but got {type(node).__name__}")
        if node.is_Atom and not isinstance(node, sympy.Indexed):
            return self._atom(node)
        return self._operation(node)

    def _atom(self, node: Any) -> Term:
        if node.is_Dummy:  # it is not the symbol of the same name
            return Sym(f"{node.name}_d{self._dummies.setdefault(node, len(self._dummies) + 1)}")
        if node.is_Symbol:
            return self.named.get(node.name) or Sym(node.name)
        if node.is_Rational:
            return Num(Fraction(int(node.p), int(node.q)))
        if node.is_Float:
            # Decimals are exact as they are shown, so 0.1 is 1/10.
            afford(abs(int(sympy.log(abs(node) or 1))), _MAX_EXPONENT, "the exponent of a decimal")
            return Num(Fraction(str(node)))
        constants = {value: term for term, value in _CONSTANTS.items()}
        constants |= {-sympy.oo: -INFINITY, sympy.true: op("and"), sympy.false: op("or")}
        if node not in constants:
            raise InputError(f"{node} is not a real number")
        return constants[node]

    def _operation(self, node: Any) -> Term:
        kind, read = type(node), self.read
        if kind is sympy.Add:
            return add(*map(read, node.as_ordered_terms()))
        if kind is sympy.Mul or kind is sympy.Pow:
            return self._product(node)
        if kind is sympy.Indexed:
            if (tensor := self.named.get(node.base.name)) is None:
                raise InputError(f"the size of {node.base.name} is not known")
            return op("index", tensor, *map(read, node.indices))
        if kind is sympy.MatrixSymbol:
            sides = tuple(map(read, node.shape[: 1 if node.shape[1] == 1 else 2]))
            return self.named.get(node.name) or Sym(node.name, sides)
        if kind in _MATRIX_HEADS:
            return op(_MATRIX_HEADS[kind], *map(read, node.args))
        if kind is sympy.MatMul:
            factor, matrices = node.as_coeff_matrices()
            parts = list(map(read, matrices))
            if any(len(shape(part)) != 2 for part in parts[:-1]) or not shape(parts[-1]):
                raise InputError(f"{node} holds a row vector, which can't be read")
            return mul(read(factor), op("matmul", *parts) if parts[1:] else parts[0])
        loop = next((head for head, other in _LOOPS.items() if other is kind), None)
        if loop and all(len(limits) == 3 for limits in node.limits):
            limits = ([read(part) for part in limits] for limits in node.limits)
            return reduce(lambda body, ends: op(loop, body, *ends), limits, read(node.function))
        if kind is sympy.LambertW and node.args[1:] == (-1,):
            return op("lambertw_lower", read(node.args[0]))
        if kind is sympy.polygamma and node.args[0] in (0, 1):
            return op(("digamma", "trigamma")[node.args[0]], read(node.args[1]))
        head = _HEADS.get(kind)
        if head is None or (head in FUNCTIONS and FUNCTIONS[head].arity != len(node.args)):
            raise InputError(f"SymPy's {kind.__name__} can't be used here: {node}")
        return op(head, *map(read, node.args))

    def _product(self, node: Any) -> Term:
        """As a fraction, with square roots by name: the way SymPy itself shows it."""
        coefficient, rest = node.as_coeff_Mul(rational=True)
        above, below = [self.read(coefficient.p)], [self.read(coefficient.q)]
        for factor in rest.as_ordered_factors():
            if not factor.is_Pow:
                above.append(self.read(factor))
                continue
            inverted = factor.exp.is_Rational and factor.exp < 0
            base, exponent = (
                self.read(factor.base),
                self.read(-factor.exp if inverted else factor.exp),
            )
            raised = op("sqrt", base) if exponent is HALF else power(base, exponent)
            (below if inverted else above).append(raised)
        return div(mul(*above), mul(*below))


_MATRIX_HEADS = {
    sympy.MatAdd: "add",
    sympy.Trace: "trace",
    sympy.Determinant: "det",
    sympy.Inverse: "inverse",
    sympy.Identity: "identity",
}
