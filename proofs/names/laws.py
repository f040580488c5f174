"""Distributions: members of the family, laws by keywords, the names in books, and densities."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from families import quantities, roles
from families.further.calls import is_law_call
from proofs.names.family import unsquared
from symbolic.reading.algebra import Mismatch, described, rank
from symbolic.reading.alphabet import meanings
from symbolic.reading.cursor import Cursor
from symbolic.reading.resolver import Resolver
from symbolic.reading.source import Source, Span
from symbolic.reading.tree import (
    Group,
    Head,
    Item,
    Node,
    factors_of,
    label_of,
    lone_factor,
    lone_head,
    lone_text,
    relations_of,
    walk,
)
from symbolic.shapes import shape
from symbolic.terms import TWO, Op, Sym, Term, is_op, op

if TYPE_CHECKING:
    from proofs.names.scope import ClaimScope

# The laws whose arguments all books give in one order and meaning.
POSITIONAL = {
    "bernoulli": ("prob",),
    "binomial": ("trials", "prob"),
    "poisson": ("rate",),
    "beta": ("a", "b"),
    "dirichlet": ("concentration",),
    "categorical": ("probs",),
    "multinomial": ("trials", "probs"),
    "laplace": ("location", "scale"),
    "von_mises": ("location", "concentration"),
    "rayleigh": ("scale",),
    "normal": ("mean", "variance"),
    "exponential": ("rate",),
}
# Those on which books differ, with the two conventions.
_DISPUTED = {
    "gamma": ("shape, rate", "shape, scale"),
    "exponential": ("rate", "scale"),
    "normal": ("mean, variance", "mean, sd"),
}
_ABBREVIATIONS = meanings(
    {
        "bernoulli": "bern ber",
        "binomial": "bin binom",
        "poisson": "pois poi po",
        "dirichlet": "dir",
        "categorical": "cat",
        "multinomial": "mult multi",
        "laplace": "lap",
        "von_mises": "vonmises",
        "normal": "gaussian n",
        "gamma": "gam ga",
        "exponential": "exp expo",
    }
)
WORDS = frozenset(POSITIONAL).union(
    name.title() for name in (*POSITIONAL, *_DISPUTED, *_ABBREVIATIONS) if len(name) > 2
)
PROBABILITIES = ("p", "P", "q", "Q", "Pr")
_AS_A_NUMBER = "write its density, p(x), or make p a symbol of the family, as in softmax(probs=p)"
_GIVEN = ("|", ";")
_MATRIX_LETTERS = ("Sigma", "Lambda", "I", "diag")


@dataclass(frozen=True)
class LawCall:
    """A law as it is written, with the point at which its density is taken, if there is one."""

    name: str
    slots: dict[str, Node]
    point: Node | None = None


def is_law(term: Term) -> bool:
    is_member = isinstance(term, Sym) and term.role == roles.MEMBER.role
    return is_member or is_law_call(term) or is_op(term, "law", "member_at")


def keyword_of(item: Item) -> str:
    """`mean` in `mean=m`."""
    head = lone_head(item.sides[0]) if relations_of(item) == ["="] else None
    return head.unmarked if head else ""


def may_be_law(head: Head, group: Group) -> bool:
    """A quick test, where no law is expected: that takes keywords, a point or a script letter."""
    has_keyword = bool(group.items and group.items[0].relations)
    return has_keyword or bool(group.separators) or head.token.style == "script"


def law_call(
    scope: ClaimScope, source: Source, head: Head, group: Group | None, expected: bool
) -> LawCall | None:
    """`expected` says that only a distribution can stand here, so that `Beta(a, b)` is one."""
    if group is None or group.bracket not in "([" or not group.items or head.rest:
        return None
    has_point = bool(group.separators) and group.separators[0] in _GIVEN
    point, items = (group.items[0], group.items[1:]) if has_point else (None, group.items)
    keywords = [keyword_of(item) for item in items]
    if all(keywords) and head.name not in PROBABILITIES:
        if len(set(keywords)) < len(keywords):
            raise source.error("a keyword is given twice", group)
        values: list[Node] = [item.sides[1] for item in items]
        return LawCall(head.unmarked, dict(zip(keywords, values, strict=True)), point)
    name = _ABBREVIATIONS.get(head.name.lower(), head.name.lower())
    is_marked = expected or has_point or head.token.style == "script"
    if head.name == "n" or not is_marked or (name not in POSITIONAL and name not in _DISPUTED):
        return None
    if any(keywords):
        raise source.error("give every argument of this law its keyword", group)
    if name in _DISPUTED and not _is_conventional(name, head, items):
        values_text = [source.quote(item) for item in items]
        readings = (
            ", ".join(f"{k}={v}" for k, v in zip(keys.split(", "), values_text, strict=False))
            for keys in _DISPUTED[name]
        )
        where = Span(head.start, group.end)
        raise source.ambiguous(where, *(f"{name}({reading})" for reading in readings))
    if len(items) != len(POSITIONAL[name]):
        raise source.error(f"write {name}({', '.join(POSITIONAL[name])})", group)
    if name == "normal" and (head.subscripts or _is_multivariate(scope, items)):
        return LawCall("multivariate_normal", {"mean": items[0], "cov": items[1]}, point)
    return LawCall(name, dict(zip(POSITIONAL[name], items, strict=True)), point)


def _is_conventional(name: str, head: Head, items: list[Item]) -> bool:
    """N(μ, v) has a variance in every book, but `Normal(m, s)` has an sd in most programs."""
    last = lone_factor(items[-1])
    letter = last.head if last else None
    if name == "exponential":
        return bool(letter and letter.name == "lambda" and not letter.rest)
    if name != "normal":
        return False
    powers = [lone_text(s.operand) for s in last.scripts if s.kind == "^"] if last else []
    if letter and letter.name == "sigma" and not powers:
        return False
    is_matrix = bool(letter and letter.name in _MATRIX_LETTERS)
    return head.name == "N" or powers == ["2"] or is_matrix or lone_text(items[-1]) == "1"


def _is_multivariate(scope: ClaimScope, items: list[Item]) -> bool:
    for head in filter(None, map(lone_head, walk(*items))):
        known = scope.lookup(head.spelling)
        if known is None and (head.name in _MATRIX_LETTERS or head.token.style == "bold"):
            return True
    return any(h and rank(scope.lookup(h.spelling) or TWO) for h in map(lone_head, items))


def built(scope: ClaimScope, resolver: Resolver, call: LawCall, is_positional: bool) -> Term:
    own = scope.law_slots(call.name, list(call.slots)) or {}
    outer, resolver.scope = resolver.scope, scope.but(in_slot=True)
    values = {keyword: resolver.term(node) for keyword, node in call.slots.items()}
    resolver.scope = outer
    sizes = [size for value in values.values() for size in shape(value)] or scope.sizes()
    for keyword, value in values.items():
        wanted = rank(own[keyword]) if keyword in own else rank(value)
        if wanted == 1 and not rank(value) and not value.free and sizes:
            values[keyword] = op("mul", value, op("ones", sizes[0]))
        elif wanted != rank(value):
            kind = ("a number", "a vector", "a matrix")[wanted]
            reason = f"`{keyword}` must be {kind}, not {described(value)}"
            raise resolver.source.error(reason, call.slots[keyword])
    match values.get("variance"):
        # A book that writes σ² means σ > 0.
        case Op("pow", (Sym() as sd, power)) if power is TWO and is_positional:
            values = {"mean": values["mean"], "sd": sd}
    return quantities.law(call.name, values)


def law(scope: ClaimScope, resolver: Resolver, node: Node) -> Term:
    """The distribution that stands where only a distribution can."""
    cursor = Cursor(factors_of(node))
    head = cursor.take().head if cursor.peek() else None
    found = None
    if head and not head.rest and len(cursor.factors) <= 1 + bool(cursor.brackets()):
        found = _law_and_point(scope, resolver, head, cursor.brackets(), expected=True)
    if found:
        return found[0]
    brackets = cursor.brackets("(")
    name = head.name if head and head.is_bare and scope.is_free(head.name) else ""
    is_alone = len(cursor.factors) == 1 + bool(brackets and not brackets.items)
    if name and is_alone and scope.law_slots(name, []) is not None:
        return quantities.law(name, {})
    if head and scope.family is None and head.name.lower() in ("p", "q"):
        raise resolver.source.error(
            f"`{resolver.source.quote(node)}` names no distribution here: give a family, "
            "define it with `let`, or write it as in normal(mean=m, sd=s)",
            node,
        )
    if is_alone and scope.family and name in scope.notation.members:
        return quantities.member(scope.member(name))
    value = resolver.term(node)
    if is_law(value):
        return value
    if scope.family and value is scope.family.sample:
        return scope.default_member()
    if scope.family and not value.free:
        reason = "a number names no distribution: write p_1, and give its parameters with `at`"
        raise resolver.source.error(reason, node)
    return _member_with(scope, resolver, [value], node)


def _member_with(scope: ClaimScope, resolver: Resolver, values: list[Term], where: Node) -> Term:
    """The member that has these parameters: an expression for θ, or its own symbols."""
    text = resolver.source.quote(where)
    if family := scope.family:
        point = values[0] if len(values) == 1 else Op("list", tuple(values))
        members = {family.member_of(unsquared(value)) for value in values}
        if family.is_natural(point):
            # In p(x | m, s) and p(x | 0, 1) a reader sees the ordinary parameters, and not θ.
            is_foreign = len(values) > 1 or point in resolver.unknown
            is_theta = not is_foreign or any(symbol.role for symbol in point.free)
            if is_theta and shape(point) == shape(family.theta):
                return quantities.member_at(point)
        elif len(members) == 1 and (number := members.pop()) is not None:
            if number and family.leaves_open(point):
                reason = f"`{text}` leaves a parameter open: name them all, or write p_{number}"
                raise resolver.source.error(reason, where)
            return quantities.member(number)
    raise resolver.source.error(f"`{text}` names no distribution", where)


def law_or_density(
    scope: ClaimScope, resolver: Resolver, head: Head, cursor: Cursor
) -> Term | None:
    group = cursor.brackets("(", "[")
    found = _law_and_point(scope, resolver, head, group, expected=False)
    if found is None:
        return None
    distribution, point = found
    scripts = head.rest + (cursor.take().scripts if group else [])
    if point is None and not scripts and (at := cursor.brackets("(")) and len(at.items) == 1:
        point, scripts = at.items[0], cursor.take().scripts
    if point is not None:
        if isinstance(point, Item) and relations_of(point) == ["="]:
            point = point.sides[1]
        density = quantities.density(distribution, resolver.term(point))
        return resolver.scripted(density, scripts, cursor)
    if scripts or not is_op(distribution, "law", "named"):
        text = resolver.source.quote(head)
        raise Mismatch(f"`{text}` is a distribution, not a number: {_AS_A_NUMBER}")
    return distribution


def _law_and_point(
    scope: ClaimScope, resolver: Resolver, head: Head, group: Group | None, expected: bool
) -> tuple[Term, Node | None] | None:
    if group and not group.items:
        return None
    if (named := _defined(scope, resolver, head, group, expected)) is not None:
        return named, group.items[0] if group else None
    if call := law_call(scope, resolver.source, head, group, expected):
        assert group is not None
        return built(scope, resolver, call, not keyword_of(group.items[-1])), call.point
    if (member := _member(scope, resolver, head, group, expected)) is not None:
        return member, group.items[0] if group else None
    return None


def given_names(group: Group | None) -> tuple[str, ...]:
    """x in `q(z|x)`."""
    return tuple(label_of(item) or "" for item in group.items[1:]) if group else ()


def _defined(
    scope: ClaimScope, resolver: Resolver, head: Head, group: Group | None, expected: bool
) -> Term | None:
    """The law that `let` named. p(z), p(x) and p(z|x) are three different laws."""
    options = [d for d in scope.definitions if d.name == head.spelling and is_law(d.value)]
    if not options or (head.spelling in scope.parameters and not (expected or group)):
        return None
    if group:
        variable = lone_head(group.items[0])
        options = [
            option
            for option in options
            if not option.parameters
            or (
                option.given == given_names(group)
                and (variable is None or variable.name == option.parameters[0].name)
            )
        ]
    if len(options) > 1:
        raise resolver.source.ambiguous(head, options[0].text, options[1].text)
    if not options and group:
        where = Span(head.start, group.end)
        raise resolver.source.error(f"no `let` has defined `{resolver.source.quote(where)}`", where)
    return options[0].value


def _member(
    scope: ClaimScope, resolver: Resolver, head: Head, group: Group | None, expected: bool
) -> Term | None:
    """p, q, P, Q, p₂, p_θ, and p(x; θ)."""
    family, p = scope.family, scope.letter(roles.MEMBER)
    if not (family and family.sample) or head.name not in (p, *PROBABILITIES[1:]) or head.mark:
        return None
    is_symbol = any(scope.lookup(name) is not None for name in (head.spelling, head.name))
    is_symbol |= head.name == "q" and "p" in scope.parameters
    if is_symbol and not expected:
        is_at_sample = group and scope.lookup(lone_text(group.items[0])) is family.sample
        if not is_at_sample:
            return None
    label = head.label if head.subscripts else ""
    if group and len(group.items) > 1:
        if group.separators[0] not in _GIVEN:
            raise resolver.source.error("write the density as p(x) or p(x; θ)", group)
        values = [resolver.term(item) for item in group.items[1:]]
        return _member_with(scope, resolver, values, group)
    if not head.subscripts:
        labels = [each for each in scope.notation.members if each.lower() == head.name.lower()]
        if labels and (scope.usage.first or head.name.lower() == "q"):
            return quantities.member(scope.member(labels[0]))
        return quantities.member(2) if head.name in "qQ" else scope.default_member()
    if label and (number := scope.member(label)):
        return quantities.member(number)
    if label == "0":
        raise Mismatch("the members are numbered 1 and 2: for 0 and 1, give `members` as 0,1")
    if label in ("i", "j", "k", "c"):
        raise Mismatch(f"`{head.name}` is a distribution, not a vector: {_AS_A_NUMBER}")
    if scope.lookup(label or "") is family.sample:
        return scope.default_member()
    return _member_with(
        scope, resolver, [resolver.term(node) for node in head.indices], head.subscripts[0]
    )
