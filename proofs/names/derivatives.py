"""Derivatives in their spellings: grad(f, θ), ∇F, ∇_θ f, ∂f/∂θ, d/dθ f."""

from __future__ import annotations

from typing import TYPE_CHECKING

from families import quantities, roles
from proofs.names import functions
from proofs.names.family import unsquared
from symbolic.reading import algebra, symbols
from symbolic.reading.algebra import Mismatch
from symbolic.reading.cursor import Cursor
from symbolic.reading.letters import is_one_symbol
from symbolic.reading.resolver import Resolver
from symbolic.reading.source import Span
from symbolic.reading.tokens import Token
from symbolic.reading.tree import TRANSPOSES, Factor, Group, Head, Layout, factors_of, lone_text
from symbolic.terms import Num, Op, Sym, Term, is_op, parts

if TYPE_CHECKING:
    from proofs.names.scope import ClaimScope

_CALLS = {"grad": 1, "gradient": 1, "diff": 1, "jacobian": 1, "hessian": 2}
_SIGNS = ("d", "partial")
_HIGHEST_ORDER = 8
_LONGEST_NUMERATOR = 8
OPERATORS = (*_SIGNS, "nabla")
WORDS = frozenset({*_CALLS, "nabla", "partial"})


def quotient(scope: ClaimScope, resolver: Resolver, factor: Factor, cursor: Cursor) -> Term | None:
    """A fraction that is a derivative."""
    layout = factor.atom
    if not (isinstance(layout, Layout) and layout.kind == "frac"):
        return None
    value = _leibniz(scope, resolver, factors_of(layout.first), factors_of(layout.second), cursor)
    return value and resolver.scripted(value, factor.scripts, cursor)


def derivative(
    scope: ClaimScope, resolver: Resolver, factor: Factor, cursor: Cursor
) -> Term | None:
    """A derivative that begins with a name."""
    if (head := factor.head) is None:
        return None
    if head.name in _CALLS and (group := cursor.brackets("(")):
        return resolver.scripted(_called(resolver, head.name, group), cursor.take().scripts, cursor)
    if head.name == "nabla" or (head.name == "partial" and head.subscripts):
        return _nabla(scope, resolver, head, cursor)
    return _slashed(scope, resolver, factor, cursor) if head.name in _SIGNS else None


def _called(resolver: Resolver, name: str, group: Group) -> Term:
    if len(group.items) < 2:
        raise Mismatch(f"write {name}(expression, variable)")
    body, *variables = (resolver.term(item) for item in group.items)
    if len(variables) == 2 and isinstance(variables[1], Num):
        variables = variables[:1] * _order(str(variables[1]))
    if len(variables) > 1 and name != "diff":
        variables = [Op("list", tuple(variables))]
    return _differentiated(body, variables * _CALLS[name])


def _order(text: str) -> int:
    if text not in map(str, range(1, _HIGHEST_ORDER + 1)):
        raise Mismatch(f"the order of a derivative must be a number from 1 to {_HIGHEST_ORDER}")
    return int(text)


def _power(head: Head) -> int:
    """The 2 of ∇² or of ∂θ². The second ∇ of ∇∇ᵀ counts once."""
    text = lone_text(head.rest[0].operand) if head.rest else "1"
    return 1 if text in TRANSPOSES else _order(text)


def _differentiated(body: Term, variables: list[Term]) -> Term:
    for variable in variables:
        named = map(unsquared, parts(variable, "list"))
        if not all(isinstance(v, Sym) or is_op(v, "index") for v in named):
            raise Mismatch("a derivative must be taken by a symbol")
        body = quantities.grad(algebra.column(body), variable)
    return body


def _nabla(scope: ClaimScope, resolver: Resolver, head: Head, cursor: Cursor) -> Term:
    order = _power(head)
    while (twin := cursor.head()) and twin.unmarked == head.unmarked == "nabla":
        order = _order(str(order + _power(twin)))
        cursor.take()
    values = [resolver.term(node) for node in head.indices]
    if head.label in ("i", "j", "k") and scope.family and algebra.rank(scope.family.theta) == 1:
        values = [symbols.entry(resolver, scope.family.theta, values)]
    variable = (values[0] if len(values) == 1 else Op("list", tuple(values))) if values else None
    if (own := _of_role_function(scope, resolver, variable, order, cursor)) is not None:
        return own
    if variable is None:
        if scope.family is None or scope.usage.first:
            raise Mismatch("say by which symbol this gradient is taken, as in ∇_θ")
        variable = scope.family.theta
    return _applied(resolver, [variable] * order, cursor)


def _of_role_function(
    scope: ClaimScope, resolver: Resolver, variable: Term | None, order: int, cursor: Cursor
) -> Term | None:
    """∇F(a), and ∇_θ F(θ₁), which is the gradient at θ₁ and not zero."""
    head = cursor.head()
    function = functions.function_named(scope, head)
    if head is None or function is None or scope.family is None:
        return None
    ahead = Cursor(cursor.factors, cursor.position + 1)
    if variable is not None:
        if head.rest:
            return None
        point = functions.argument(scope, resolver, function, ahead.brackets("("))
        is_own = variable is functions.argument(scope, resolver, function, None)
        if not (is_own and all(part not in point.free for part in parts(variable, "list"))):
            return None
    elif function not in (roles.LOG_NORMALIZER, roles.CONJUGATE):
        return None
    cursor.take()
    value = functions.role_function(scope, resolver, head, cursor, order)
    if value is None:
        raise Mismatch("this gradient can't be read")
    return value


def _applied(resolver: Resolver, variables: list[Term], cursor: Cursor) -> Term:
    """An operator takes a call or a bracket, or else the whole product that follows it."""
    first = cursor.beside()
    if first is None:
        raise Mismatch("this derivative has nothing after it")
    start = cursor.position
    body = resolver.factor(cursor.take(), cursor)
    is_whole = cursor.position > start + 1 or isinstance(first.atom, Group)
    is_gradient = algebra.rank(variables[0]) and not algebra.rank(body)
    if is_gradient and is_whole and _ends_transposed(cursor):
        return algebra.transposed(_differentiated(body, variables))
    following = cursor.peek()
    head = following.head if following else None
    if following is None or (
        is_whole and (following.operator == "·" or (head and head.name == "nabla"))
    ):
        return _differentiated(body, variables)
    if is_whole:
        quote, last = resolver.source.quote, cursor.factors[-1]
        taken = quote(cursor.since(first))
        rest = f"{following.operator} {quote(following, last)}".strip()
        raise resolver.source.ambiguous(
            Span(first.start, last.end),
            f"the derivative of {taken}, times the rest",
            f"that of ({taken} {rest})",
        )
    return _differentiated(resolver.product(cursor, (first, body)), variables)


def _ends_transposed(cursor: Cursor) -> bool:
    scripts = cursor.factors[cursor.position - 1].scripts
    return bool(scripts) and lone_text(scripts[-1].operand) in TRANSPOSES


def _slashed(scope: ClaimScope, resolver: Resolver, factor: Factor, cursor: Cursor) -> Term | None:
    """∂F/∂θ and d/dθ on one line."""
    rest = cursor.rest(_LONGEST_NUMERATOR + 2 * _HIGHEST_ORDER + 2)
    slash = next((at for at, other in enumerate(rest[:_LONGEST_NUMERATOR]) if other.operator), None)
    if slash is None or rest[slash].operator != "/":
        return None
    sign, end = lone_text(factor.atom), slash
    while end + 1 < len(rest) and (head := rest[end].head) and head.name == sign:
        if end > slash and rest[end].operator:
            break
        end += 2
    if end == slash and lone_text(rest[slash]) in (f"d{letter}" for letter in "abcmnpqrstuvwxyz"):
        end += 1
    ahead = Cursor(cursor.factors, cursor.position + end)
    value = _leibniz(scope, resolver, [factor, *rest[:slash]], rest[slash:end], ahead)
    if value is not None:
        cursor.position = ahead.position
    return value


def _leibniz(
    scope: ClaimScope, resolver: Resolver, above: list[Factor], below: list[Factor], cursor: Cursor
) -> Term | None:
    """A quotient of differentials, which acts on what follows if the upper one stands alone."""
    top = above[0].head if above else None
    if top is None or top.name not in _SIGNS or top.subscripts or not below:
        return None
    is_number = scope.lookup("d") is not None and len(above) > 1
    if top.name == "d" and is_number and top.token.style != "upright":
        return None
    variables: list[Term] = []
    if len(below) == 1 and len(word := lone_text(below[0])) == 2 and word[0] == top.name:
        variables = [resolver.term(Token("NAME", word[1], below[0].start, below[0].end))]
    else:
        for sign, name in zip(below[::2], [*below[1::2], None], strict=False):
            if name is None or lone_text(sign) != top.name or name.operator:
                return None
            head = name.head
            if head is None and top.name == "d":
                return None
            if head is None:
                variables.append(resolver.term(name))
                continue
            own = [script for script in name.scripts if script not in head.rest]
            variable = resolver.term(Factor(name.atom, own, name.start, name.end))
            variables += [variable] * _power(head)
    if _power(top) == 1 and len(below) == len(variables) == 2:
        variables = [variables[0] ** 2]  # ∂/∂σ² is by the variance
    if _power(top) != len(variables):
        raise Mismatch("the orders above and below this derivative differ")
    if len(above) > 1:
        body = resolver.product(Cursor(above[1:]))
        if body in resolver.unknown and body not in variables:
            raise Mismatch(f"nothing says how `{body}` depends on `{variables[0]}`")
        _take_point(resolver, variables, cursor)
        return _differentiated(body, variables)
    return _applied(resolver, variables, cursor)


def _take_point(resolver: Resolver, variables: list[Term], cursor: Cursor) -> None:
    """The θ of dF/dθ (θ) is where it is taken, and no factor."""
    group = cursor.brackets("(")
    if not (group and group.items and all(map(is_one_symbol, group.items))):
        return
    written = [resolver.term(item) for item in group.items]
    own = {*written, *(part for term in written for part in parts(term, "list"))}
    if not own.issuperset(variables) or cursor.take().scripts:
        point = resolver.source.quote(group.items[0], group.items[-1])
        raise resolver.source.ambiguous(group, f"the derivative at {point}", f"times {point}")
