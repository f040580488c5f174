"""Following a function's source, statement by statement, on terms. Nothing is ever run."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from proofs.functions import arrays, library
from proofs.functions.arrays import Array, NoSuchAxis, Untranslatable
from proofs.functions.source import Module
from symbolic.budget import afford, spend
from symbolic.errors import Undecided
from symbolic.reading.algebra import Mismatch
from symbolic.terms import Num, Term
from symbolic.trees import fresh_index

MAX_CALLS = 20
MAX_EXPONENT = 400
MAX_ITEMS = 10_000

_OPERATORS: dict[type, Callable[..., Array]] = {
    ast.Add: library.add,
    ast.Sub: library.subtract,
    ast.Mult: library.multiply,
    ast.Div: library.divide,
    ast.Pow: library.power,
    ast.MatMult: library.matmul,
}
_TESTS = {ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Is: operator.eq, ast.IsNot: operator.ne}
_HARMLESS = ("jit", "script", "njit", "no_grad", "staticmethod", "vectorize", "compile", "partial")

Names = dict[str, Any]


@dataclass(frozen=True)
class Imported:
    name: str


@dataclass(frozen=True)
class Unbound:
    """A parameter that the expression doesn't speak of. It is a fault only if it is used."""

    name: str


class Translator:
    def __init__(self, module: Module) -> None:
        self.module, self.depth = module, 0

    @contextmanager
    def at(self, node: ast.stmt | ast.expr) -> Iterator[None]:
        try:
            spend()
            yield
        except NoSuchAxis as error:
            reason = f"{error}, given the shapes in the expression"
            raise self.module.refusal(node, reason, is_of_shapes=True) from None
        except Untranslatable as thing:
            raise self.module.refusal(node, f"{thing} can't be translated") from None
        except (Mismatch, Undecided) as error:
            raise self.module.refusal(node, str(error)) from None

    def called(self, function: ast.FunctionDef, names: Names) -> Any:
        for decorator in function.decorator_list:
            call = decorator if isinstance(decorator, ast.Call) else None
            named = call.func if call else decorator
            named = (
                call.args[0] if call and call.args and "partial" in ast.unparse(named) else named
            )
            if ast.unparse(named).rpartition(".")[2] not in _HARMLESS:
                raise self.module.refusal(decorator, "this decorator may change the function")
        self.depth += 1
        if self.depth > MAX_CALLS:
            raise self.module.refusal(function, f"calls are nested past the limit of {MAX_CALLS}")
        result = self.block(function.body, names, held=[*names.values()] * (self.depth > 1))
        self.depth -= 1
        if result is None:
            raise self.module.refusal(function, "the function returns nothing")
        return result

    def block(self, body: list[ast.stmt], names: Names, held: list[Any]) -> Any:
        """What it returns, if it does. `held` are the values that the caller can see."""
        for statement in body:
            with self.at(statement):
                match statement:
                    case ast.Return(value) if value:
                        return self.value(value, names)
                    case ast.Assign(targets, value):
                        result = self.value(value, names)
                        for target in targets:
                            self.assign(target, result, names)
                    case ast.AnnAssign(target, _, value) if value:
                        self.assign(target, self.value(value, names), names)
                    case ast.AugAssign(ast.Name(name) as target, sign, value):
                        old = self.value(target, names)
                        others = (*held, *(v for key, v in names.items() if key != name))
                        if _shares(old, others):
                            raise Untranslatable("a change in place to an array of two names")
                        names[name] = self.operation(sign, old, self.value(value, names))
                    case ast.If(_, [ast.Raise()], []) | ast.Assert() | ast.Pass():
                        pass
                    case ast.Expr(ast.Constant()):
                        pass
                    case ast.If(test, then, otherwise):
                        branch = then if self.truth(test, names) else otherwise
                        if (result := self.block(branch, names, held)) is not None:
                            return result
                    case ast.Import() | ast.ImportFrom():
                        names |= {k: Imported(v) for k, v in self.module.imports(statement)}
                    case _:
                        raise Untranslatable("this statement")
        return None

    def assign(self, target: ast.expr, value: Any, names: Names) -> None:
        match target:
            case ast.Name(name):
                names[name] = value
            case ast.Tuple(items) | ast.List(items):
                if isinstance(value, Array) and value.lengths[:1] == (Num(len(items)),):
                    value = tuple(arrays.subscripted(value, [Num(k)]) for k in range(len(items)))
                if not isinstance(value, tuple) or len(value) != len(items):
                    raise NoSuchAxis("the number of values doesn't fit")
                for item, each in zip(items, value, strict=True):
                    self.assign(item, each, names)
            case _:
                raise Untranslatable("an assignment to a part")

    def truth(self, test: ast.expr, names: Names) -> bool:
        """Only of options, such as `reduction == "mean"`, whose values are fixed."""
        match test:
            case ast.UnaryOp(ast.Not(), inner):
                return not self.truth(inner, names)
            case ast.Compare(left, [sign], [right]) if type(sign) in _TESTS:
                sides = self.value(left, names), self.value(right, names)
                are_options = all(type(side) in (str, bool) for side in sides)
                if are_options or any(side is None for side in sides):
                    return bool(_TESTS[type(sign)](*sides))
            case ast.Name() | ast.Constant() if isinstance(flag := self.value(test, names), bool):
                return flag
        raise Untranslatable("a branch that depends on the values")

    def operation(self, sign: ast.operator, left: Any, right: Any) -> Array:
        if type(sign) not in _OPERATORS or any(isinstance(v, tuple) for v in (left, right)):
            raise Untranslatable("this operation")
        return _OPERATORS[type(sign)](left, right)

    def value(self, node: ast.expr, names: Names) -> Any:
        with self.at(node):
            match node:
                case ast.Constant(int() | float() as number) if not isinstance(number, bool):
                    if abs(number) > 10**MAX_EXPONENT:
                        raise Untranslatable("a number this large")
                    return Array(library.LITERALS.get(number) or Num(Fraction(str(number))))
                case ast.Constant(constant):
                    return constant
                case ast.Name(name):
                    return self.named(name, names)
                case ast.UnaryOp(ast.USub(), inner):
                    return library.negative(self.value(inner, names))
                case ast.UnaryOp(ast.UAdd(), inner):
                    return self.value(inner, names)
                case ast.BinOp(left, sign, right):
                    return self.operation(sign, self.value(left, names), self.value(right, names))
                case ast.Tuple(items) | ast.List(items):
                    return tuple(self.values(items, names))
                case ast.IfExp(test, then, otherwise):
                    return self.value(then if self.truth(test, names) else otherwise, names)
                case ast.Attribute(owner, name):
                    return _attribute(self.value(owner, names), name)
                case ast.Subscript(owner, key):
                    return _item(self.value(owner, names), self.value(key, names))
                case ast.Slice(low, high, None):
                    return slice(*(end and _key(self.value(end, names)) for end in (low, high)))
                case ast.Dict(keys, entries) if all(isinstance(k, ast.Constant) for k in keys):
                    labels = (key.value for key in keys if isinstance(key, ast.Constant))
                    return dict(zip(labels, self.values(entries, names), strict=True))
                case ast.GeneratorExp(body, [loop]) | ast.ListComp(body, [loop]) if not loop.ifs:
                    return self.comprehension(body, loop, names)
                case ast.Call():
                    return self.call(node, names)
            raise Untranslatable("this expression")

    def comprehension(self, body: ast.expr, loop: ast.comprehension, names: Names) -> Array:
        """Over `range`, an array, or a `zip` of arrays of one length."""
        call = loop.iter if isinstance(loop.iter, ast.Call) else None
        kind = self.value(call.func, names) if call and isinstance(call.func, ast.Name) else None
        if call and kind == Imported("builtins.range"):
            rows = [_applied(library.TABLE["arange"], "range", self.values(call.args, names), {})]
        elif call and kind == Imported("builtins.zip"):
            rows = [*map(library.array, self.values(call.args, names) or [()])]
        else:
            rows = [library.array(self.value(loop.iter, names))]
        known = (value.term for value in names.values() if isinstance(value, Array))
        index, inner = fresh_index(*known, *(row.term for row in rows)), dict(names)
        items = tuple(arrays.item_of(row, rows[0], index) for row in rows)
        self.assign(loop.target, items if kind == Imported("builtins.zip") else items[0], inner)
        return arrays.gathered(library.array(self.value(body, inner)), rows[0], index)

    def values(self, nodes: list[ast.expr], names: Names) -> list[Any]:
        found: list[Any] = []
        for node in nodes:
            value = self.value(node.value if isinstance(node, ast.Starred) else node, names)
            if isinstance(node, ast.Starred) and not isinstance(value, tuple):
                raise Untranslatable("an array that is unpacked")
            found += value if isinstance(node, ast.Starred) else [value]
            afford(len(found), MAX_ITEMS, "the length of a list")
        return found

    def named(self, name: str, names: Names) -> Any:
        if isinstance(value := names.get(name), Unbound):
            raise Mismatch(
                f"the expression doesn't say what the parameter `{value.name}` is: use that name "
                f"in it, or add --let '{value.name} = …'"
            )
        if name in names:
            return value
        match self.module.meaning(name):
            case str(dotted):
                return _imported(dotted)
            case ast.expr() as constant if self.depth <= MAX_CALLS:
                self.depth += 1
                value = self.value(constant, {})
                self.depth -= 1
                return value
            case ast.FunctionDef() as function:
                return function
        raise Untranslatable(f"`{name}`, which has no one fixed meaning in the file,")

    def call(self, node: ast.Call, names: Names) -> Any:
        given, keywords = self.values(node.args, names), Names()
        for keyword in node.keywords:
            value = self.value(keyword.value, names)
            if not (keyword.arg or isinstance(value, dict)):
                raise Untranslatable("these keywords")
            keywords |= {keyword.arg: value} if keyword.arg else value
        if isinstance(node.func, ast.Attribute):
            owner, name = self.value(node.func.value, names), node.func.attr
            if isinstance(owner, Array):
                if name.endswith("_") and _shares(owner, (*names.values(),)):
                    raise Untranslatable("a change in place to a variable")
                method = library.method_named(name.removesuffix("_"))
                return _applied(method, name, [owner, *given], keywords)
            return self.applied(_attribute(owner, name), given, keywords)
        return self.applied(self.value(node.func, names), given, keywords)

    def applied(self, function: Any, given: list[Any], keywords: Names) -> Any:
        match function:
            case ast.FunctionDef():
                return self.called(function, self.bound(function, given, keywords))
            case Imported("builtins.map") if len(given) == 2 and isinstance(given[1], tuple):
                return tuple(self.applied(given[0], [each], {}) for each in given[1])
            case Imported("builtins.dict") if not given:
                return keywords
            case Imported(name):
                shown = name.removeprefix("builtins.")
                return _applied(library.function_named(name), shown, given, keywords)
        raise Untranslatable("this call")

    def bound(self, function: ast.FunctionDef, given: list[Any], keywords: Names) -> Names:
        positional = [each.arg for each in (*function.args.posonlyargs, *function.args.args)]
        names = dict(zip(positional, given, strict=False))
        wanted, rest = parameters(function), function.args.vararg
        is_clashing = keywords.keys() - (wanted.keys() - names.keys())
        if is_clashing or (len(given) > len(positional) and not rest):
            raise Mismatch(f"the arguments don't fit `{function.name}`")
        names |= keywords | ({rest.arg: tuple(given[len(positional) :])} if rest else {})
        for name, default in wanted.items():
            if name in names:
                continue
            if default is None:
                raise Mismatch(f"`{function.name}` needs the argument `{name}`")
            names[name] = self.value(default, {})
        return names


def parameters(function: ast.FunctionDef) -> Mapping[str, ast.expr | None]:
    """Each with its default."""
    own = function.args
    listed = [*own.posonlyargs, *own.args]
    defaults = [*[None] * (len(listed) - len(own.defaults)), *own.defaults, *own.kw_defaults]
    return {p.arg: d for p, d in zip([*listed, *own.kwonlyargs], defaults, strict=True)}


def _shares(value: Any, other: Any) -> bool:
    """Whether a change in place to the value would show in the other, or in what that holds."""
    spend()
    if isinstance(other, tuple | dict):
        items = other.values() if isinstance(other, dict) else other
        return any(_shares(value, item) for item in items)
    return isinstance(value, Array) and isinstance(other, Array) and value.storage is other.storage


def _applied(
    function: Callable[..., Any] | None, name: str, given: list[Any], keywords: Names
) -> Any:
    if function is None:
        raise Untranslatable(f"`{name}`")
    try:
        return function(*given, **keywords)
    except TypeError:
        raise Untranslatable(f"`{name}` with these arguments") from None


def _imported(dotted: str) -> Any:
    owner, _, name = dotted.rpartition(".")
    if owner.partition(".")[0] in library.LIBRARIES:
        if name in library.CONSTANTS:
            return Array(library.CONSTANTS[name])
        if name == "newaxis":
            return None
    return Imported(dotted)


def _attribute(owner: Any, name: str) -> Any:
    match owner, name:
        case Imported(dotted), _:
            return _imported(f"{dotted}.{name}")
        case Array(), "shape":
            return library.size(owner)
        case Array(), "size":
            return library.count(owner)
        case Array(), "T":
            return library.TABLE["t"](owner)
        case Array(), "mT":
            return arrays.transposed(owner)
        case Array(), "real":
            return owner
        case Array(), "dtype" | "device":
            return Imported(name)
    raise Untranslatable(f"the attribute `{name}`")


def _key(value: Any) -> Term | Any:
    return value.term if isinstance(value, Array) and not value.lengths else value


def _item(owner: Any, key: Any) -> Any:
    if isinstance(owner, tuple):
        if not -len(owner) <= (position := library.whole(key)) < len(owner):
            raise NoSuchAxis(f"there is no entry {position} here")
        return owner[position]
    keys = [_key(each) for each in (key if isinstance(key, tuple) else (key,))]
    return arrays.subscripted(library.array(owner), keys)
