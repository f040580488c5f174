"""F, F*, I, t and h, the maps θ(η) and η(θ), and the author's own functions."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from families import quantities, roles
from proofs.names.family import of_member, unsquared
from symbolic.reading import brackets, symbols
from symbolic.reading.algebra import Mismatch, described, fits, rank
from symbolic.reading.cursor import Cursor
from symbolic.reading.grammar import Formula
from symbolic.reading.resolver import Resolver
from symbolic.reading.source import Span
from symbolic.reading.tree import (
    Factor,
    Group,
    Head,
    Integral,
    Item,
    Product,
    Script,
    factors_of,
    lone_group,
    lone_head,
    lone_text,
    names_in,
    relations_of,
    walk,
)
from symbolic.shapes import shape
from symbolic.terms import MINUS_ONE, ONE, Op, Sym, Term, op
from symbolic.trees import free_symbols, substitute

if TYPE_CHECKING:
    from proofs.names.scope import ClaimScope

S = TypeVar("S", bound="ClaimScope")

_CONJUGATES = {roles.LOG_NORMALIZER: roles.CONJUGATE, roles.CONJUGATE: roles.LOG_NORMALIZER}


def defined(scope: ClaimScope, resolver: Resolver, head: Head, cursor: Cursor) -> Term | None:
    """A call of a function that `let` or `:=` defined, or with primes, of its derivative."""
    definition, order = scope.function(head.spelling), 0
    if definition is None and head.mark == "prime" * head.primes:
        definition, order = scope.function(head.unmarked), head.primes
    if definition is None:
        return None
    group, parameters = cursor.brackets(), definition.parameters
    values = [resolver.term(item) for item in group.items] if group else []
    if [shape(value) for value in values] != [parameter.shape for parameter in parameters]:
        raise Mismatch(f"these arguments don't fit `{definition.text}`")
    is_renamed = isinstance(values[0], Sym) and definition.value.free <= {*parameters}
    if order and (len(values) > 1 or not (values[0] is parameters[0] or is_renamed)):
        raise Mismatch(f"a derivative of `{definition.text}` is read only at its own one variable")
    value = substitute(definition.value, dict(zip(parameters, values, strict=True)))
    for _ in range(order):
        value = quantities.grad(value, values[0])
    return resolver.scripted(value, head.rest + cursor.take().scripts, cursor)


def function_named(scope: ClaimScope, head: Head | None) -> Sym | None:
    """The role of a letter, with the star that makes F* of F."""
    function = scope.role_functions.get(head.name) if head and not head.token.mark else None
    if head and head.star:
        return roles.CONJUGATE if function is roles.LOG_NORMALIZER else None
    return function


def argument(scope: ClaimScope, resolver: Resolver, function: Sym, group: Group | None) -> Term:
    """What stands in the brackets, or without them the function's own variable."""
    assert scope.family is not None
    is_of_sample = function in (roles.STATISTIC, roles.CARRIER)
    variable = scope.family.eta if function is roles.CONJUGATE else scope.family.theta
    if scope.usage.beside_q:
        variable = of_member(variable, scope.member("p"))
    variable = scope.family.sample or variable if is_of_sample else variable
    if group is None:
        return variable
    values = brackets.arguments(resolver, group)
    value = values[0] if len(values) == 1 else Op("list", tuple(values))
    return fitting(resolver, value, variable, group)


def fitting(resolver: Resolver, value: Term, variable: Term, where: Span | Group) -> Term:
    """A symbolic length fits a list, as a number fits a size that was left open."""
    sizes, wanted = shape(value), shape(variable)
    is_open = len(sizes) == len(wanted) and free_symbols(*wanted) and not free_symbols(*sizes)
    if not fits(sizes, wanted) and not is_open:
        reason = f"the argument must be {described(variable)}, not {described(value)}"
        raise resolver.source.error(reason, where)
    return value


def role_function(
    scope: ClaimScope, resolver: Resolver, head: Head, cursor: Cursor, order: int = 0
) -> Term | None:
    """`order` counts the ∇ before the name."""
    function, family = function_named(scope, head), scope.family
    if function is None or family is None:
        return None
    group = cursor.brackets("(", "[" if function.role.startswith("F") else "(")
    is_symbol = any(scope.lookup(name) is not None for name in (head.spelling, head.name))
    if is_symbol and not (group and head.name not in scope.parameters):
        return None
    if function is roles.FISHER and group and _is_labelled(scope, resolver, head, group):
        raise resolver.source.ambiguous(head, "a Fisher information", f"besseli({head.label}, …)")
    if head.subscripts and not _is_entry(scope, function, head):
        return None
    if function is roles.FISHER and group is None and _is_identity(scope, head):
        sizes = scope.sizes() if scope.in_slot or len(scope.sizes()) == 1 else shape(family.theta)
        return resolver.scripted(op("identity", sizes[0]) if sizes else ONE, head.rest, cursor)
    order, own_scripts = order + head.primes, head.rest
    if own_scripts and function in _CONJUGATES and (more := _bracketed_order(own_scripts[0])):
        order, own_scripts = order + more, own_scripts[1:]
    if group and own_scripts and function in _CONJUGATES and _is_inverse(resolver, own_scripts[0]):
        if order == 0:
            name = resolver.source.quote(head.token)
            raise resolver.source.ambiguous(head, f"1/{name}(…)", f"the inverse function of {name}")
        if order == 1:
            function, own_scripts = _CONJUGATES[function], own_scripts[1:]
    scripts = own_scripts + (cursor.take().scripts if group else [])
    if function is roles.FISHER and group and (other := _other_fisher(scope, resolver, group)):
        value = other
    else:
        point = argument(scope, resolver, function, group)
        if head.name == "psi" and not family.is_natural(point) and function is roles.LOG_NORMALIZER:
            text = resolver.source.quote(group or head)
            raise resolver.source.ambiguous(cursor.since(head), f"F{text}", f"digamma{text}")
        copies = {roles.STATISTIC: 1, roles.FISHER: 2}.get(function, 0)
        shaped = function.but(
            shape=shape(family.theta) * copies, symmetric=copies == 2 and bool(shape(family.theta))
        )
        value = quantities.applied(shaped, point, order)
    if head.subscripts:
        value = symbols.entry(resolver, value, symbols.indices(resolver, [*head.subscripts], value))
    return resolver.scripted(value, scripts, cursor)


def _is_labelled(scope: ClaimScope, resolver: Resolver, head: Head, group: Group) -> bool:
    """Iₙ(θ) may be the information in n samples, but not beside I₀(κ) or Iₙ₊₁(κ)."""
    if head.label not in (*"nNxXF",) or head.label in {*map(str, scope.sizes())}:
        return False
    orders = {other.label for other, _ in resolver.formula.names if other.name == head.name}
    is_of_parameters = not scope.parameters.keys().isdisjoint(names_in(group))
    return is_of_parameters and orders <= {head.label, "", "1"}


def _bracketed_order(script: Script) -> int:
    """The 4 of F⁽⁴⁾, or else 0."""
    group = lone_group(script.operand, "(")
    text = lone_text(group.items[0]) if group and len(group.items) == 1 else ""
    return int(text) if text in (*"12345678",) else 0


def _is_inverse(resolver: Resolver, script: Script) -> bool:
    return script.operand is not None and resolver.term(script.operand) is MINUS_ONE


def bracketed_function(
    scope: ClaimScope, resolver: Resolver, factor: Factor, cursor: Cursor
) -> Term | None:
    """(F*)′(η) and (∇F)⁻¹(η) are read as they would be without the first brackets."""
    atom = factor.atom
    if not (
        scope.family and isinstance(atom, Group) and len(atom.items) == 1 and cursor.brackets("(")
    ):
        return None
    *before, last = factors_of(atom.items[0]) or [factor]
    is_gradient = all((head := other.head) and head.name == "nabla" for other in before)
    if not is_gradient or last.negated or function_named(scope, last.head) not in _CONJUGATES:
        return None
    name = Factor(last.atom, last.scripts + factor.scripts, last.start, last.end, last.operator)
    return resolver.product(Cursor([*before, name, cursor.take()]))


def _is_entry(scope: ClaimScope, function: Sym, head: Head) -> bool:
    """t₁(x) and I₁₂(θ) are entries, but I₀(κ) is Bessel's and I_d the identity."""
    assert scope.family is not None
    label = (head.label or "").replace("_", "")
    if function is roles.FISHER:
        return len(label) == 2 and rank(scope.family.theta) == 1
    return function is roles.STATISTIC and rank(scope.family.theta) > 0


def _is_identity(scope: ClaimScope, head: Head) -> bool:
    """A bare I is the identity if it is bold, in a law, among matrices, or beside I(θ)."""
    if head.name != "I" or head.subscripts:
        return False
    has_matrix = any(rank(p) == 2 for p in scope.parameters.values())
    return head.token.style == "bold" or scope.in_slot or has_matrix or scope.usage.calls_fisher


def _other_fisher(scope: ClaimScope, resolver: Resolver, group: Group) -> Term | None:
    """I(λ), I(μ, σ) and I(η) are the information in those parameters."""
    assert scope.family is not None
    values = brackets.arguments(resolver, group)
    if all(map(scope.family.is_natural, values)):
        return None
    members = {scope.family.member_of(unsquared(value)) for value in values}
    if len(members) == 1 and (number := members.pop()) is not None:
        return quantities.fisher(quantities.member(number), *values)
    text = resolver.source.quote(group.items[0], group.items[-1])
    raise resolver.source.ambiguous(group, f"∇²F({text})", f"the information in {text}")


def with_own_number(scope: S, formula: Formula, conditions: list[Item]) -> S:
    """The scope in which the letter of the statistic is a number, if the text uses it as one."""
    letter = scope.letter(roles.STATISTIC)
    if scope.family and scope.is_free(letter) and _is_number(letter, formula, conditions):
        return scope.binding({letter: Sym(letter)})
    return scope


def _is_number(letter: str, formula: Formula, conditions: list[Item]) -> bool:
    """As t is in ∫₀ᵗ, t > 0 and E[e^{tx}]."""
    if letter not in formula.texts:
        return False
    for node in walk(formula.tree):
        if isinstance(node, Integral) and any(lone_text(s.operand) == letter for s in node.limits):
            return True
        pair = [*map(lone_text, node.factors[-2:])] if isinstance(node, Product) else []
        if pair in ([letter, "x"], [letter, "X"], ["x", letter]):
            return not any(h.name == letter and c.brackets("(") for h, c in formula.names)
    bounds = (item for item in conditions if relations_of(item)[:1] not in ([], ["="]))
    return any(letter in map(lone_text, item.sides) for item in bounds)


def coordinate_map(
    scope: ClaimScope, resolver: Resolver, head: Head, cursor: Cursor
) -> Term | None:
    """θ(η), η(θ₁), μ(θ) and θ(μ, σ) are the first symbol, of the member that the others are of."""
    family, group = scope.family, cursor.brackets("(")
    if not (family and group and head.name in scope.parameters) or head.rest or head.mark:
        return None
    if resolver.is_spaced(Factor.of(group)):
        return None
    coordinates = {scope.letter(roles.THETA), scope.letter(roles.ETA)}
    if head.name in coordinates and _is_displaced(group, coordinates - {head.name}):
        name, point = resolver.source.quote(head), resolver.source.quote(group)
        where = Span(head.start, group.end)
        raise resolver.source.ambiguous(where, f"{name} * {point}", f"{name}, as a function")
    names = [name.name if name else "" for name in map(lone_head, group.items)]
    is_map = names and head.name not in names and scope.parameters.keys() >= set(names)
    if not is_map or coordinates.isdisjoint((head.name, *names)):
        return None
    members = {family.member_of(resolver.term(item)) for item in group.items}
    value = symbols.symbol(resolver, head, Cursor([]))
    if len(members) != 1 or (number := members.pop()) is None:
        return None
    if number and family.member_of(value) not in (0, number):
        return None
    value = of_member(value, number) if number else value
    return resolver.scripted(value, cursor.take().scripts, cursor)


def _is_displaced(group: Group, coordinates: set[str]) -> bool:
    """Whether the brackets hold a coordinate and a small step from it: θ + dθ."""
    products = group.items[0].sides[0].products if len(group.items) == 1 else []
    if len(products) != 2 or lone_text(products[0]) not in coordinates:
        return False
    step = Cursor(products[1].factors)
    return bool((sign := step.take().head) and step.is_after_increment(sign))
