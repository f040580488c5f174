"""Terms as expressions of a library, through SymPy's printers. Importing this loads SymPy.

The SymPy expression is never evaluated, since that would undo what made the term stable.
"""

from collections.abc import Mapping, Set
from functools import reduce
from typing import Any

import sympy
from sympy.printing.jscode import JavascriptCodePrinter
from sympy.printing.numpy import NumPyPrinter
from sympy.printing.precedence import PRECEDENCE

from symbolic.budget import spend
from symbolic.code.arrays import ENTRYWISE, shifted
from symbolic.code.dialects import JAVASCRIPT, TORCH, Dialect
from symbolic.errors import Unsupported
from symbolic.functions import FUNCTIONS
from symbolic.shapes import shape
from symbolic.sympy_bridge import to_sympy
from symbolic.terms import MINUS_ONE, ONE, Num, Op, Sym, Term, as_integer, exp, op, parts
from symbolic.trees import has_head, subterms

_ELEMENTARY = (
    *("exp", "log", "sqrt", "abs", "sin", "cos", "tan", "asin", "acos", "atan"),
    *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
)
_IN_MATH = {name: name for name in (*_ELEMENTARY, "log1p", "expm1", "erf", "erfc")} | {
    "abs": "fabs",
    "loggamma": "lgamma",
    "Gamma": "gamma",
}
_ORDER_FIRST = ("polygamma", "logmultigamma")
_OPERATORS = ("matmul", "outer", "diag", "alike", "and", "or", "gt", "ge", "lt", "le", "ne")
_MAX_RECURRENCE = 4


class Call(sympy.Expr):  # type: ignore[misc]
    """A template, held as a symbol's name, and its arguments."""

    is_commutative = True
    precedence = PRECEDENCE["Atom"]


class Operation(Call):
    """A template that needs brackets inside any arithmetic."""

    precedence = PRECEDENCE["Relational"]


class _Templates:
    """What the printers of both languages add to SymPy's."""

    module: str

    def _print_Call(self: Any, call: Call) -> str:
        template, *arguments = call.args
        enclosed = {
            f"p{k}": self.parenthesize(argument, PRECEDENCE["Pow"])
            for k, argument in enumerate(arguments)
        }
        return str(template.name.format(*map(self._print, arguments), xp=self.module, **enclosed))


class _ArrayPrinter(_Templates, NumPyPrinter):  # type: ignore[misc]
    """JAX and PyTorch have NumPy's names. SymPy's own TorchPrinter would import PyTorch."""

    def _module_format(self, name: str, register: bool = True) -> str:
        return f"{self.module}.{name.rpartition('.')[2]}"


class _ScriptPrinter(_Templates, JavascriptCodePrinter):  # type: ignore[misc]
    pass


class Writer:
    """`names` are for symbols and shared subterms. The `plain` symbols hold numbers, not arrays."""

    def __init__(self, dialect: Dialect, names: Mapping[Term, str], plain: Set[Term]) -> None:
        self.dialect, self.names, self.plain = dialect, names, plain
        kind = _ScriptPrinter if dialect is JAVASCRIPT else _ArrayPrinter
        self.printer = kind({"order": "none"})
        self.printer.module = dialect.module

    def code(self, term: Term, defining: bool = False) -> str:
        """With `defining`, the term itself and not its name."""
        is_spelt = defining and isinstance(term, Op)
        return str(self.printer._print(self._spelt(term) if is_spelt else self._named(term)))

    def _named(self, term: Term) -> Any:
        return sympy.Symbol(self.names[term]) if term in self.names else self._spelt(term)

    def _is_number(self, term: Term) -> bool:
        return term.free <= self.plain and not any(map(shape, subterms(term)))

    def _array(self, term: Term) -> Any:
        """PyTorch's functions take no plain numbers."""
        written = self._named(term)
        return (
            self._call("tensor", written)
            if self.dialect is TORCH and self._is_number(term)
            else written
        )

    def _call(self, head: str, *arguments: Any) -> Any:
        if (template := self.dialect.calls.get(head)) is None:
            raise Unsupported(f"{self.dialect.name} has no function for `{head}`")
        is_operation = head in _OPERATORS or template.startswith("-") or ") - " in template
        return (Operation if is_operation else Call)(sympy.Symbol(template), *arguments)

    def _spelt(self, term: Term) -> Any:
        spend()
        if not isinstance(term, Op) or not term.args:
            return self._constant(term)
        named, rank = self._named, len(shape(term))
        match term.head, term.args:
            case "add", summands:
                return sympy.Add(*(self._spread(s, rank) for s in summands), evaluate=False)
            case "mul" | "div", _:
                return self._fraction(term, rank)
            case "pow", (base, exponent):
                sides = self._spread(base, rank), self._spread(exponent, rank)
                return sympy.Pow(*sides, evaluate=False)
            case head, (x,) if self.dialect is TORCH and head in _IN_MATH and self._is_number(x):
                return Call(sympy.Symbol(f"math.{_IN_MATH[head]}({{0}})"), named(x))
            case head, (x,) if head in _ELEMENTARY:
                return getattr(sympy, FUNCTIONS[head].sympy)(named(x), evaluate=False)
            case "scaled_besseli" | "besseli", (order, x) if self.dialect is not JAVASCRIPT:
                if (by_recurrence := self._bessel(term.head, as_integer(order), x)) is not None:
                    return by_recurrence
            case "and" | "or" as head, conditions:
                return reduce(lambda a, b: self._call(head, a, b), map(named, conditions))
            case "index", (tensor, *indices):
                places = [f"{{{k}}}" for k in range(1, len(indices) + 1)] + [":"] * rank
                template = sympy.Symbol(f"{{p0}}[..., {', '.join(places)}]")
                return Call(template, named(tensor), *(named(shifted(i, -1)) for i in indices))
            case "list", items:
                return self._listed(items, rank)
            case "part", (vector, low, high):
                return self._call("part", named(vector), named(shifted(low, -1)), named(high))
            case "counting", (low, high):
                return self._call("counting", named(low), named(shifted(high, 1)))
            case "diag" | "definite_inverse" as head, (tensor,):
                return self._call(head, named(tensor), named(shape(tensor)[0]))
            case "sum" | "product" | "each" | "integral", _:
                return self._loop(term, rank)
            case "root" | "apply" | "expectation", _:
                raise Unsupported("it holds a function that has no closed form")
        return self._function(term, rank)

    def _constant(self, term: Term) -> Any:
        if isinstance(term, Op) and term.head in ("and", "or"):
            return sympy.Integer(term.head == "and")
        if isinstance(term, Op) and term.head == "euler_gamma":
            return sympy.Float(sympy.EulerGamma, 17)
        assert not isinstance(term, Sym)
        return to_sympy(term)

    def _function(self, term: Op, rank: int) -> Any:
        arguments = [
            self._named(argument)
            if term.head not in ENTRYWISE or (term.head in _ORDER_FIRST and not place)
            else self._array(argument)
            if self._is_number(argument)
            else self._spread(argument, rank)
            for place, argument in enumerate(term.args)
        ]
        return self._call(term.head, *arguments)

    def _spread(self, term: Term, rank: int) -> Any:
        """Batch axes come first, so a scalar needs axes of its own to meet a vector."""
        missing = rank - len(shape(term))
        if not missing or self._is_number(term):
            return self._named(term)
        if term not in self.names and parts(term, "mul")[0] is MINUS_ONE:
            return sympy.Mul(-1, self._spread(-term, rank), evaluate=False)
        return self._call("spread" if missing == 1 else "spread_twice", self._named(term))

    def _fraction(self, term: Op, rank: int) -> Any:
        top, bottom = term.args if term.head == "div" else (term, ONE)
        above: list[Any] = []
        below: list[Any] = []
        sign = 1
        for side, own, other in ((top, above, below), (bottom, below, above)):
            is_open = side is term or side not in self.names
            for factor in parts(side, "mul") if is_open else (side,):
                if isinstance(factor, Num) and factor.value:
                    sign *= 1 if factor.value > 0 else -1
                    own += [sympy.Integer(n) for n in [abs(factor.value.numerator)] if n != 1]
                    other[:0] = [sympy.Integer(n) for n in [factor.value.denominator] if n != 1]
                else:
                    own.append(self._spread(factor, rank))
        factors = [*(above or [sympy.S.One]), *(sympy.Pow(b, -1, evaluate=False) for b in below)]
        return sympy.Mul(*([sympy.S.NegativeOne] if sign < 0 else []), *factors, evaluate=False)

    def _bessel(self, head: str, order: int | None, x: Term) -> Any:
        """Every library has the scaled functions of orders 0 and 1."""
        if head == "scaled_besseli" and order in (0, 1):
            return self._call(f"scaled_besseli_{order}", self._array(x))
        if head in self.dialect.calls or order is None or not 0 <= order <= _MAX_RECURRENCE:
            return None
        if head == "besseli":
            return self._named(op("scaled_besseli", order, x) * exp(op("abs", x)))
        return self._named(op(head, order - 2, x) - 2 * (order - 1) * op(head, order - 1, x) / x)

    def _listed(self, items: tuple[Term, ...], rank: int) -> Any:
        template = sympy.Symbol(", ".join(f"{{{k}}}" for k in range(len(items))))
        if len(set(map(shape, items))) > 1 or rank > 2:
            return Operation(template, *map(self._named, items))
        return self._stacked(Call(template, *map(self._array, items)), rank)

    def _stacked(self, items: Any, rank: int) -> Any:
        if rank > 2:
            raise Unsupported("it has more than two indices")
        return self._call("vector" if rank == 1 else "matrix", items)

    def _loop(self, term: Op, rank: int) -> Any:
        body, index, low, high = term.args
        loop = self._array(body), self._named(index), self._named(low)
        if term.head == "integral":
            return self._call("integral", *loop, self._named(high))
        if has_head(low, "infinity") or (has_head(high, "infinity") and term.head != "sum"):
            raise Unsupported("it holds a series that has no first term, or an endless product")
        if has_head(high, "infinity"):
            return self._call("series", *loop)
        written = self._call(term.head, *loop, self._named(shifted(high, 1)))
        return self._stacked(written, rank) if term.head == "each" else written
