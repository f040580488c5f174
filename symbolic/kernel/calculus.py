"""Differentiation, as the change of a term along given changes of its symbols.

One set of rules serves scalars, indexed sums and matrices. Directions are never captured by a bound
index, and a symmetric matrix moves only in symmetric directions.
"""

from collections.abc import Mapping

from symbolic.budget import spend
from symbolic.errors import Unsupported
from symbolic.functions import FUNCTIONS, unfolded
from symbolic.kernel.defined import is_infinite
from symbolic.kernel.entries import entry, is_listed, items
from symbolic.shapes import shape, spread
from symbolic.terms import (
    BINDERS,
    ONE,
    ZERO,
    Num,
    Op,
    Sym,
    Term,
    add,
    log,
    mul,
    op,
    parts,
    power,
)
from symbolic.trees import fresh_index, substitute

_LINEAR = frozenset({"transpose", "trace", "diag"})
_MULTILINEAR = frozenset({"dot", "outer", "matmul"})


def derivative(term: Term, variable: Sym) -> Term:
    """By a scalar."""
    return differential(term, {variable: ONE})


def differential(term: Term, directions: Mapping[Sym, Term]) -> Term:
    """The rate of change of the term as each symbol moves along its direction. Same shape."""
    done: dict[Term, Term] = {}

    def change(node: Term) -> Term:
        """ZERO stands for a zero of any shape."""
        if node.free.isdisjoint(directions):
            return ZERO
        if isinstance(node, Sym):
            if node not in directions:
                raise Unsupported("a size has no derivative")
            return directions[node]
        assert isinstance(node, Op)
        if node not in done:
            spend()
            done[node] = of_binder(node) if node.head in BINDERS else of_operation(node)
        return done[node]

    def full(node: Term) -> Term:
        return _spread(change(node), node)

    def of_operation(node: Op) -> Term:
        arguments = node.args
        match node.head, arguments:
            case "add", _:
                return _spread(add(*map(change, arguments)), node)
            case "mul", _:
                return add(
                    *(
                        mul(*arguments[:k], change(a), *arguments[k + 1 :])
                        for k, a in enumerate(arguments)
                    )
                )
            case "div", (top, bottom):
                return change(top) / bottom - top * change(bottom) / bottom**2
            case "pow", (base, exponent):
                by_base = mul(exponent, power(base, exponent - 1), change(base))
                return by_base + mul(node, log(base), change(exponent))
            case "list", _:
                return Op("list", tuple(map(full, arguments)))
            case "guarded", (value, *_):
                return change(value)
            case "index", (tensor, *indices) if all(change(i) is ZERO for i in indices):
                return entry(full(tensor), *indices)
            case head, (only,) if head in _LINEAR:
                return op(head, full(only))
            case head, _ if head in _MULTILINEAR:
                moved = [(k, change(a)) for k, a in enumerate(arguments)]
                return add(
                    *(
                        op(head, *arguments[:k], d, *arguments[k + 1 :])
                        for k, d in moved
                        if d is not ZERO
                    )
                )
            case "inverse", (matrix,):
                return -op("matmul", node, full(matrix), node)
            case "det", (matrix,):
                return node * op("trace", op("matmul", op("inverse", matrix), full(matrix)))
            case "apply", (function, order, argument) if change(function) is ZERO:
                return _contracted(op("apply", function, order + 1, argument), full(argument))
            case "root", (mapping, unknown, value, *_):
                return _of_root(node, unknown, mapping, full(value) - full(mapping))
            case head, (*fixed, last) if head in FUNCTIONS:
                rule = FUNCTIONS[head].derivative
                if rule and all(change(argument) is ZERO for argument in fixed):
                    return rule(*arguments) * change(last)
                if (definition := unfolded(node)) is not None:
                    return change(definition)
        raise Unsupported(f"no rule differentiates {node.head} here")

    def of_binder(node: Op) -> Term:
        body, variable, low, high = node.args
        assert isinstance(variable, Sym)
        if change(low) is not ZERO or change(high) is not ZERO:
            raise Unsupported("the limits depend on the variable")
        index = fresh_index(node, *directions, *directions.values())
        body = substitute(body, {variable: index})
        if node.head == "integral" or is_infinite(low) or is_infinite(high):
            if node.head == "product":
                raise Unsupported("no rule differentiates an infinite product")
            return op(node.head, exponential_rate(body) * body, index, low, high)
        if node.head == "product":
            return node * op("sum", change(body) / body, index, low, high)
        return op(node.head, full(body), index, low, high)

    def exponential_rate(node: Term) -> Term:
        """b, where the node moves as a·exp(bs). The total of such is a Laplace transform in s."""
        match node:
            case _ if node.free.isdisjoint(directions):
                return ZERO
            case Op("mul", factors):
                return add(*map(exponential_rate, factors))
            case Op("div", (top, bottom)):
                return exponential_rate(top) - exponential_rate(bottom)
            case Op("add", terms) if len(rates := set(map(exponential_rate, terms))) == 1:
                return rates.pop()
            case Op("exp", (inner,)) if change(inner).free.isdisjoint(directions):
                return change(inner)
            case Op("pow", (base, exponent)) if exponent.free.isdisjoint(directions):
                return exponent * exponential_rate(base)
            case Op("pow", (base, exponent)):
                return exponential_rate(op("exp", exponent * log(base)))
        raise Unsupported("no rule differentiates under this integral or infinite sum")

    return full(term)


def _spread(value: Term, like: Term) -> Term:
    """A scalar as a tensor of the other's shape, so that sums and zeros keep their shape."""
    if shape(value):
        return value
    if is_listed(like):
        return op("list", *(_spread(value, item) for item in items(like)))
    return spread(value, like)


def _contracted(tensor: Term, direction: Term) -> Term:
    """The tensor with its last axis summed against the direction."""
    if not shape(direction):
        return tensor * direction
    match shape(tensor), shape(direction):
        case (_,), (_,):
            return op("dot", tensor, direction)
        case (_, _), (_,):
            return op("matmul", tensor, direction)
        case (size, *_), (_,):
            i = fresh_index(tensor, direction)
            return op("each", _contracted(entry(tensor, i), direction), i, ONE, size)
    raise Unsupported("no rule differentiates an unknown function of a matrix")


def _of_root(root: Term, unknown: Term, mapping: Term, drift: Term) -> Term:
    """The implicit function theorem."""
    symbols = [part for part in parts(unknown, "list") if isinstance(part, Sym)]
    if any(symbol.shape for symbol in symbols):
        raise Unsupported("no rule differentiates an implicit vector of symbolic size")
    if unknown in symbols:
        return substitute(drift / derivative(mapping, symbols[0]), {symbols[0]: root})
    columns = op("list", *(derivative(mapping, symbol) for symbol in symbols))
    step = op("matmul", op("inverse", op("transpose", columns)), drift)
    return substitute(step, {s: entry(root, Num(k)) for k, s in enumerate(symbols, 1)})
