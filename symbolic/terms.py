"""Expressions: immutable, interned trees that are never simplified behind one's back.

Equal trees are one object, so comparing and hashing cost nothing. `Op(...)` keeps what it is given,
as text that a user wrote must be kept; `add`, `mul` and the Python operators drop zeros and ones.
docs/architecture.md lists the heads.
"""

from __future__ import annotations

from fractions import Fraction
from operator import attrgetter
from threading import RLock
from typing import Any, Self, TypeAlias, TypeVar
from weakref import ref

Operand: TypeAlias = "Term | int | Fraction"
Shape: TypeAlias = "tuple[Term, ...]"
T = TypeVar("T", bound="Term")

BINDERS = frozenset({"sum", "product", "each", "integral", "forall"})
"""Heads whose arguments are (body, variable, low, high)."""


class _Held(ref[Any]):
    __slots__ = ("key",)

    key: tuple[Any, ...]


# A WeakValueDictionary does the same, but it is written in Python, and this is hot.
_interned: dict[tuple[Any, ...], _Held] = {}
_removing = RLock()
_NO_SYMBOLS: frozenset[Sym] = frozenset()


def _forget(dead: _Held, table: Any = _interned, lock: Any = _removing) -> None:
    with lock:
        if table.get(dead.key) is dead:
            del table[dead.key]


def _intern(identity: tuple[Any, ...], term: T) -> T:
    """`setdefault` is atomic, so threads that build one term at once get the same object."""
    held = _Held(term, _forget)
    held.key = identity
    while (known := (first := _interned.setdefault(identity, held))()) is None:
        _forget(first)
    return known  # type: ignore[no-any-return]


class Term:
    """A number, a symbol or an operation. Sets of terms have no order: sort them by `order`."""

    __slots__ = ("__weakref__", "free", "order", "size")

    free: frozenset[Sym]
    order: tuple[Any, ...]
    size: int

    def __add__(self, other: Operand) -> Term:
        return add(self, other)

    def __radd__(self, other: Operand) -> Term:
        return add(other, self)

    def __sub__(self, other: Operand) -> Term:
        return add(self, -other)

    def __rsub__(self, other: Operand) -> Term:
        return add(other, -self)

    def __neg__(self) -> Term:
        return mul(-1, self)

    def __mul__(self, other: Operand) -> Term:
        return mul(self, other)

    def __rmul__(self, other: Operand) -> Term:
        return mul(other, self)

    def __truediv__(self, other: Operand) -> Term:
        return div(self, other)

    def __rtruediv__(self, other: Operand) -> Term:
        return div(other, self)

    def __pow__(self, other: Operand) -> Term:
        return power(self, other)


class Num(Term):
    """An exact rational number."""

    __slots__ = ("plain", "value")
    __match_args__ = ("value",)

    value: Fraction
    plain: int | Fraction
    """The value as an `int` where it is whole, which is much faster to add and multiply."""

    def __new__(cls, value: int | Fraction) -> Self:
        identity = value.as_integer_ratio()
        if (held := _interned.get(identity)) and (known := held()) is not None:
            return known  # type: ignore[no-any-return]
        self = object.__new__(cls)
        self.value = value if type(value) is Fraction else Fraction(value)
        self.plain = identity[0] if identity[1] == 1 else self.value
        self.free, self.order, self.size = _NO_SYMBOLS, (0, self.plain), 1
        return _intern(identity, self)

    def __neg__(self) -> Term:
        return Num(-self.plain)

    def __reduce__(self) -> tuple[Any, ...]:
        return Num, (self.value,)

    def __repr__(self) -> str:
        return str(self.value) if self.value.numerator.bit_length() < 10_000 else "<a long number>"


_FIELDS = ("name", "shape", "symmetric", "role", "member", "component", "mark")
_fields = attrgetter(*_FIELDS)


class Sym(Term):
    """A real scalar, vector or matrix, or the name of a function.

    `name` is plain spelling with the user's own subscript (`mu`, `sigma_0`). A symbol with a `role`
    takes its letter and colour from the notation. `member` and `component` count from 1, and 0
    means none. `mark` is one of d (as in dθ), hat, bar, tilde, prime and star.
    """

    __slots__ = _FIELDS
    __match_args__ = ("name",)

    name: str
    shape: Shape
    symmetric: bool
    role: str
    member: int
    component: int
    mark: str

    def __new__(
        cls,
        name: str,
        shape: Shape = (),
        symmetric: bool = False,
        role: str = "",
        member: int = 0,
        component: int = 0,
        mark: str = "",
    ) -> Self:
        identity = (name, shape, symmetric, role, member, component, mark)
        if (held := _interned.get(identity)) and (known := held()) is not None:
            return known  # type: ignore[no-any-return]
        self = object.__new__(cls)
        self.name, self.shape, self.symmetric, self.role = name, shape, symmetric, role
        self.member, self.component, self.mark = member, component, mark
        sizes = tuple(size.order for size in shape)
        self.order = (1, name, member, component, mark, role, sizes, symmetric)
        self.free, self.size = frozenset({self}).union(*(size.free for size in shape)), 1
        return _intern(identity, self)

    def but(self, **changes: Any) -> Sym:
        fields = list(_fields(self))
        for field, value in changes.items():
            fields[_FIELDS.index(field)] = value
        return Sym(*fields)

    def __reduce__(self) -> tuple[Any, ...]:
        return Sym, _fields(self)

    def __repr__(self) -> str:
        member = f"_{self.member}" if self.member else ""
        component = f"[{self.component}]" if self.component else ""
        return f"{self.mark and self.mark + '.'}{self.name}{member}{component}"


class Op(Term):
    """A head applied to arguments."""

    __slots__ = ("args", "head")
    __match_args__ = ("head", "args")

    head: str
    args: tuple[Term, ...]

    def __new__(cls, head: str, args: tuple[Term, ...] = ()) -> Self:
        identity = (head, args)
        if (held := _interned.get(identity)) and (known := held()) is not None:
            return known  # type: ignore[no-any-return]
        self = object.__new__(cls)
        self.head, self.args = head, args
        free, size = _NO_SYMBOLS, 1
        order: list[Any] = [2, head]
        if len(args) > 16:
            free = free.union(*[arg.free for arg in args])
        for arg in args:
            if not arg.free <= free:
                free = free | arg.free if free else arg.free
            size += arg.size
            order.append(arg.order)
        if head in BINDERS:
            free = (args[0].free - {args[1]}) | args[2].free | args[3].free
        elif head == "root":
            free = (free - unknowns(args[1])) | args[2].free
        self.free, self.size, self.order = free, size, tuple(order)
        return _intern(identity, self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Op, (self.head, self.args)

    def __repr__(self) -> str:
        if self.head in ("add", "mul", "div", "pow"):
            sign = {"add": " + ", "mul": "*", "div": "/", "pow": "^"}[self.head]
            return f"({sign.join(map(repr, self.args))})"
        return f"{self.head}({', '.join(map(repr, self.args))})" if self.args else self.head


_COMMON = [Num(Fraction(n, d)) for n in range(-12, 13) for d in (1, 2, 4)]  # kept alive
ZERO, ONE, TWO, HALF, MINUS_ONE = Num(0), Num(1), Num(2), Num(Fraction(1, 2)), Num(-1)
PI, E, EULER_GAMMA, INFINITY = Op("pi"), Op("e"), Op("euler_gamma"), Op("infinity")


def unknowns(term: Term) -> frozenset[Sym]:
    """The symbol, or the symbols of a list, that a `root` binds."""
    return frozenset(part for part in parts(term, "list") if isinstance(part, Sym))


def as_term(value: Operand) -> Term:
    return value if isinstance(value, Term) else Num(value)


def op(head: str, *args: Operand) -> Op:
    return Op(head, tuple([arg if isinstance(arg, Term) else Num(arg) for arg in args]))


def is_op(term: Term, *heads: str) -> bool:
    return isinstance(term, Op) and term.head in heads


def parts(term: Term, head: str) -> tuple[Term, ...]:
    """The arguments of a `head` node; any other term is its own only part."""
    return term.args if isinstance(term, Op) and term.head == head else (term,)


def as_integer(term: Term) -> int | None:
    return term.plain if isinstance(term, Num) and type(term.plain) is int else None


def by_order(term: Term) -> tuple[Any, ...]:
    return term.order


def add(*operands: Operand) -> Term:
    terms: list[Term] = []
    for operand in operands:
        if type(operand) is Op and operand.head == "add":
            terms += [term for term in operand.args if term is not ZERO]
        elif (term := operand if isinstance(operand, Term) else Num(operand)) is not ZERO:
            terms.append(term)
    if len(terms) == 1:
        return terms[0]
    numbers = [term.plain for term in terms if type(term) is Num]
    return Num(sum(numbers)) if len(numbers) == len(terms) else Op("add", tuple(terms))


def mul(*operands: Operand) -> Term:
    coefficient: int | Fraction = 1
    factors: list[Term] = []
    for operand in operands:
        for factor in operand.args if type(operand) is Op and operand.head == "mul" else (operand,):
            if type(factor) is Num:
                coefficient = coefficient * factor.plain if coefficient != 1 else factor.plain
            elif isinstance(factor, Term):
                factors.append(factor)
            else:
                coefficient = coefficient * factor if coefficient != 1 else factor
    if not factors or not coefficient:
        return Num(coefficient)
    if coefficient != 1:
        factors.insert(0, Num(coefficient))
    return factors[0] if len(factors) == 1 else Op("mul", tuple(factors))


def div(numerator: Operand, denominator: Operand) -> Term:
    top, bottom = as_term(numerator), as_term(denominator)
    if bottom is ONE or (top is ZERO and bottom is not ZERO):
        return top
    if isinstance(top, Num) and isinstance(bottom, Num) and bottom.value:
        return Num(top.value / bottom.value)
    return Op("div", (top, bottom))


def power(base: Operand, exponent: Operand) -> Term:
    base, exponent = as_term(base), as_term(exponent)
    if exponent is ZERO:
        return ONE
    return base if exponent is ONE or base is ONE else Op("pow", (base, exponent))


def exp(argument: Operand) -> Term:
    return op("exp", argument)


def log(argument: Operand) -> Term:
    return op("log", argument)


def sqrt(argument: Operand) -> Term:
    return op("sqrt", argument)
