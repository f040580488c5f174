"""Expectations, variances and covariances."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from families import quantities
from proofs.names import laws
from symbolic.reading import algebra
from symbolic.reading.algebra import Mismatch, rank
from symbolic.reading.cursor import Cursor
from symbolic.reading.resolver import Resolver
from symbolic.reading.source import Located
from symbolic.reading.tree import (
    Factor,
    Group,
    Head,
    Item,
    Node,
    factors_of,
    lone_text,
    names_in,
    relations_of,
)
from symbolic.shapes import shape
from symbolic.terms import Op, Sym, Term, is_op, parts
from symbolic.trees import substitute

if TYPE_CHECKING:
    from proofs.names.scope import ClaimScope

SAMPLE_ROLE = "sample"
"""The role of the variable in E[...] under a law that isn't a member of the family at hand."""

NAMES = ("E", "Var", "var", "V", "Cov", "cov")
_USUAL_VARIABLES = ("x", "z", "y", "k")
_LOOK_RANDOM = (*_USUAL_VARIABLES, *"XYZTN")


def moment(scope: ClaimScope, resolver: Resolver, head: Head, cursor: Cursor) -> Term | None:
    """E[t], E_q[log p(z)], E_{x ~ p}[x], Var[x], Cov[t]."""
    if head.name not in NAMES or head.mark or scope.lookup(head.spelling) is not None:
        return None
    group, is_styled = cursor.brackets(), head.token.style in ("double", "upright")
    if not (cursor.beside() if is_styled else group and (head.name != "V" or group.bracket == "[")):
        return None
    under, name = _under(scope, resolver, head)
    name, variable = _variable(scope, under, name, [group] if group else [*cursor.rest()])
    _check_reach(resolver, head, cursor, variable)
    outer = resolver.scope
    resolver.scope = outer.binding(dict.fromkeys(name and (name, name.upper()), variable))
    read = [resolver.term(item) for item in group.items] if group else [resolver.product(cursor)]
    resolver.scope = outer
    bodies = [_body(resolver, algebra.column(body), name, variable) for body in read]
    scripts = head.rest + (cursor.take().scripts if group else [])
    mean = partial(quantities.expectation, under=under)
    match head.name, bodies:
        case "E", [body]:
            value = mean(body)
        case _, [body, *others] if head.name != "E" and all(other is body for other in others):
            value = quantities.covariance(body, under)
        case "Cov" | "cov", [first, second] if group and group.separators == [","]:
            value = mean(algebra.outer(first, second)) - algebra.outer(mean(first), mean(second))
        case _:
            raise Mismatch("one expression must stand in these brackets, and its law below E")
    return resolver.scripted(value, scripts, cursor)


def _check_reach(resolver: Resolver, head: Head, cursor: Cursor, variable: Term) -> None:
    """Many books write E(X − μ)² for E[(X − μ)²], and E(X − μ)(X − μ)ᵀ likewise."""
    first, *others = cursor.rest(2)
    if group := cursor.brackets("("):
        is_sum = len(group.items) == 1 and len(group.items[0].sides[0].products) > 1
        is_raised = any(script.kind == "^" for script in first.scripts)
        goes_on = others and not others[0].operator and _is_random(others[0], variable)
        is_unclear, last = is_sum and (is_raised or goes_on), others[0] if goes_on else first
        taken: Located = group
    else:
        # A constant factor may stand inside a mean or outside it, but not so with a variance.
        is_bare = head.name != "E" and not cursor.brackets()
        is_unclear = is_bare and any(factor.operator for factor in cursor.rest())
        taken, last = first, cursor.factors[-1]
    if is_unclear:
        raise resolver.source.unclear(head, taken, last, "[]")


def _is_random(factor: Factor, variable: Term) -> bool:
    """Whether the factor is a bracket that holds the sample or its statistic."""
    names = {name.lower() for name in names_in(factor)} if isinstance(factor.atom, Group) else set()
    samples = (part.name.lower() for part in parts(variable, "list") if isinstance(part, Sym))
    return not names.isdisjoint({"t", *samples})


def _body(resolver: Resolver, body: Term, name: str, variable: Term) -> Term:
    """The body with the variable also where an earlier definition, such as p(x|z), brought it."""
    earlier = (resolver.scope.lookup(name) or Sym(name)) if name else None
    if isinstance(earlier, Sym) and earlier in body.free:
        if shape(earlier) != shape(variable):
            raise Mismatch(f"`{name}` is {algebra.described(earlier)} elsewhere, but not here")
        body = substitute(body, {earlier: variable})
    if any(symbol.role == SAMPLE_ROLE and symbol is not variable for symbol in body.free):
        raise Mismatch("an expectation inside another can't be read")
    # Whoever writes Var[Y] or E[x̄] takes it for random, though here it would be a constant.
    is_constant = body.free.isdisjoint(parts(variable, "list"))
    for symbol in resolver.unknown_in(body.free) if is_constant else ():
        is_usual = not name and symbol.name.partition("_")[0] in _LOOK_RANDOM
        if is_usual or symbol.mark in ("hat", "bar"):
            raise Mismatch(f"nothing here is random: the sample is called `{name or 'x'}`")
    return body


def _under(scope: ClaimScope, resolver: Resolver, head: Head) -> tuple[Term, str]:
    """The law that the subscript names, and the name of its variable if that is known."""
    if not head.subscripts:
        if scope.family is None or scope.family.sample is None:
            raise Mismatch("say under which distribution, as in E_p[x], or give a family")
        return scope.default_member(), ""
    if scope.family and head.label in scope.notation.members and scope.is_free(head.label):
        return quantities.member(scope.member(head.label)), ""
    if len(head.indices) != 1:
        raise Mismatch("name one distribution in this subscript")
    node = head.indices[0]
    if isinstance(node, Item) and relations_of(node) == ["~"]:
        return laws.law(scope, resolver, node.sides[1]), lone_text(node.sides[0])
    under, factors = laws.law(scope, resolver, node), factors_of(node)
    name = factors[0].head if factors else None
    defined = [
        d for d in scope.definitions if name and d.name == name.spelling and d.value is under
    ]
    if factors and isinstance(group := factors[-1].atom, Group) and group.items:
        has_point = group.separators[:1] in (["|"], [";"])
        if has_point or defined or not is_op(under, "law"):
            return under, lone_text(group.items[0])
    return under, next((d.parameters[0].name for d in defined if d.parameters), "")


def _variable(scope: ClaimScope, law: Term, name: str, body: list[Node]) -> tuple[str, Term]:
    """What is random. Unnamed, it is the one usual letter that the body has and the law hasn't."""
    written = set(names_in(*body))
    if scope.family and (sample := scope.family.sample) is not None and not is_op(law, "law"):
        for other in sorted(written) if name else ():
            if other.lower() != name.lower() and scope.lookup(other) is sample:
                raise Mismatch(f"`{name}` is the sample here, so `{other}` needs another letter")
        return name, sample
    if not name:
        written |= {letter.lower() for letter in written & set("XYZ")}
        found = [v for v in _USUAL_VARIABLES if v in written and Sym(v) not in law.free]
        if len(found) != 1:
            raise Mismatch("say which symbol is random, as in E_{z ~ P}")
        [name] = found
    return name, sample_of(scope, law).but(name=name, role=SAMPLE_ROLE)


def sample_of(scope: ClaimScope, law: Term) -> Sym:
    """A symbol with the shape of the law's sample."""
    name, *slots = parts(law, "law")
    keywords = {str(slot.args[0]): slot.args[1] for slot in slots if isinstance(slot, Op)}
    own = scope.law_slots(str(name), list(keywords)) or {}
    sizes = {
        size: given
        for keyword, value in keywords.items()
        if keyword in own and rank(own[keyword]) == rank(value)
        for size, given in zip(shape(own[keyword]), shape(value), strict=True)
        if isinstance(size, Sym)
    }
    sample = own.get("sample", Sym("x"))
    lengths = tuple(substitute(size, sizes) for size in shape(sample))
    return Sym("x", lengths, isinstance(sample, Sym) and sample.symmetric)
