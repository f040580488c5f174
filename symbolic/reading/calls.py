"""Names that stand for functions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symbolic.functions import FUNCTIONS
from symbolic.reading import brackets
from symbolic.reading.algebra import Mismatch
from symbolic.reading.alphabet import GREEK
from symbolic.reading.callables import NAMES, ON_MATRICES, applied
from symbolic.reading.cursor import Cursor
from symbolic.reading.letters import check_product, kronecker, lettered
from symbolic.reading.reach import check_braces, holds_operand, operand
from symbolic.reading.tree import Head
from symbolic.terms import MINUS_ONE, Op, Term, is_op, op

if TYPE_CHECKING:
    from symbolic.reading.resolver import Resolver


def call(resolver: Resolver, head: Head, cursor: Cursor) -> Term | None:
    """The call that begins with this name, or None if the name is a symbol."""
    name, scope = head.name, resolver.scope
    group = cursor.brackets()
    if name == "delta" and head.subscripts and (delta := kronecker(resolver, head)):
        return resolver.scripted(delta, head.rest, cursor)
    if group and (function := scope.functions.get(head.unmarked)):
        unknown = op("apply", function, head.primes, resolver.only(group))
        return resolver.scripted(unknown, head.rest + cursor.take().scripts, cursor)
    is_extremum = name == "sup" or (name in ("max", "min") and head.subscripts)
    if is_extremum and cursor.beside() and scope.lookup(head.spelling) is None:
        raise Mismatch(
            "a supremum, maximum or minimum over a variable can't be read, "
            "but for sup_θ {θ·η − F(θ)} with a family"
        )
    is_function = name in NAMES and name not in GREEK
    if not (group or is_function):
        return None
    is_bound = head.spelling in resolver.bound or scope.lookup(head.spelling) is not None
    if is_function and cursor.beside() and (group or not is_bound):
        return _named(resolver, head, cursor)
    if group is None:
        return None
    is_spelt_out = head.token.style == "upright" and name in NAMES
    if (is_spelt_out or not is_bound) and (value := lettered(resolver, head, group)) is not None:
        return resolver.scripted(value[0], value[1] + cursor.take().scripts, cursor)
    if group.bracket == "(":
        check_product(resolver, head, group, is_bound)
    return None


def _named(resolver: Resolver, head: Head, cursor: Cursor) -> Term:
    """log x, log_2(x), sin² x, tanh⁻¹(x), tr(A)."""
    name, scripts = NAMES[head.name], head.rest
    if head.primes or head.star or head.token.mark or (head.subscripts and name != "log"):
        raise Mismatch(f"{name} takes no mark or subscript")
    if scripts and scripts[0].operand and resolver.term(scripts[0].operand) is MINUS_ONE:
        if f"a{name}" not in FUNCTIONS:
            raise Mismatch(f"the inverse of {name} has no name here: write it out")
        name, scripts = f"a{name}", scripts[1:]
    group = cursor.brackets()
    if group and group.bracket == "brace":
        check_braces(resolver, head, group, cursor)
    if group and not (name == "log" and holds_operand(resolver, head, group, cursor)):
        arguments = brackets.arguments(resolver, group)
        scripts = scripts + cursor.take().scripts
    else:
        arguments = [operand(resolver, head, cursor)]
    if name in ON_MATRICES and arguments:
        resolver.introduced(arguments[0], "a vector" if name == "norm" else "a matrix")
    if head.subscripts:
        arguments.append(resolver.term(head.subscripts[0]))
    elif name == "log" and not group and is_op(arguments[0], "Gamma", "multigamma"):
        assert isinstance(arguments[0], Op)
        name, arguments = "log" + arguments[0].head.lower(), list(arguments[0].args)
    return resolver.scripted(applied(name, arguments), scripts, cursor)
