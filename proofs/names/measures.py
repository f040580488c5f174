"""Divergences, entropies, moments and the other quantities that are written as calls."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from families import quantities, roles
from families.further.calls import is_law_call
from families.spelling import BREGMAN, DIVERGENCE, ORDERS, WITH_ORDER
from proofs.names import functions, laws
from symbolic.reading.algebra import Mismatch
from symbolic.reading.cursor import Cursor
from symbolic.reading.resolver import Resolver
from symbolic.reading.tree import Group, Head, Item, Node, lone_head, lone_text
from symbolic.terms import Sym, Term, op

if TYPE_CHECKING:
    from proofs.names.scope import ClaimScope


@dataclass(frozen=True)
class Quantity:
    """`form` has a letter for each argument: P a law, x a value; `+` is any further values.

    Without `build` it is read as `quantities.named`. Keyword arguments become `keyword` terms.
    """

    form: str
    build: Callable[..., Term] | None = None
    spellings: tuple[str, ...] = ()


QUANTITIES = {
    "KL": Quantity("PP", quantities.kl, ("kl", "D", "D_KL", "D_kl", "DKL", "KLD", "kl_divergence")),
    "entropy": Quantity("P", quantities.entropy, ("H",)),
    "cross_entropy": Quantity("PP", quantities.cross_entropy, ("H", "CE")),
    "fisher": Quantity("P+", quantities.fisher, ("Fisher",)),
    "renyi": Quantity("xPP", spellings=("Renyi",)),
    "alpha_divergence": Quantity("xPP"),
    "skew_jensen": Quantity("xPP"),
    "bhattacharyya": Quantity("PP", spellings=("D_B", "Bhattacharyya")),
    "hellinger2": Quantity("PP", spellings=("Hellinger2",)),
    "jeffreys": Quantity("PP", spellings=("D_J", "Jeffreys")),
    "chernoff": Quantity("PP", spellings=("D_C", "Chernoff")),
    "chi2": Quantity("PP"),
    "posterior": Quantity("PP+"),
    "mle": Quantity("P+"),
    "parameters": Quantity("P"),
    "mgf": Quantity("Px"),
    "cgf": Quantity("Px"),
    "cumulant": Quantity("xP+"),
    "cramer_rao": Quantity("P+", spellings=("CRB",)),
    "jeffreys_prior": Quantity("P+"),
    "canonical_link": Quantity("P", spellings=("link",)),
    "variance_function": Quantity("P"),
    "deviance": Quantity("xP"),
    "natural_gradient": Quantity("xP+", spellings=("natgrad",)),
    "theta_path": Quantity("xPP"),
    "eta_path": Quantity("xPP"),
    "christoffel": Quantity("xP+"),
    "curvature": Quantity("P+"),
    "fisher_rao": Quantity("PP", spellings=("D_FR",)),
}
_BY_SPELLING: dict[str, list[str]] = {}
for _name, _quantity in QUANTITIES.items():
    for _spelling in (_name, *_quantity.spellings):
        _BY_SPELLING.setdefault(_spelling, []).append(_name)
_BY_ORDER = {"R": "renyi"} | {letter: name for name, letter in WITH_ORDER.items()}
_SQUARED = {"H": "hellinger2", "chi": "chi2"}
WORDS = frozenset(word for word in _BY_SPELLING if len(word.partition("_")[0]) > 1)


def measure(scope: ClaimScope, resolver: Resolver, head: Head, cursor: Cursor) -> Term | None:
    group = cursor.brackets()
    if head.primes or head.token.mark:
        return None
    is_kl = head.spelling in ("KL", "D_KL") and scope.is_free(head.spelling)
    if is_kl and group is None and scope.family:
        return resolver.scripted(quantities.kl(*map(quantities.member, (1, 2))), head.rest, cursor)
    if group is None or (scope.lookup(head.spelling) is not None and len(group.items) < 2):
        return None
    scripts, items = head.rest, list[Node](group.items)
    name = "KL" if head.unmarked == scope.letter(DIVERGENCE) else head.unmarked
    subscript = lone_head(head.subscripts[0]) if head.subscripts else None
    if head.name in (scope.letter(BREGMAN), "B", "D") and (
        value := _bregman(scope, resolver, head, subscript, group)
    ):
        return resolver.scripted(value, scripts + cursor.take().scripts, cursor)
    if name in _SQUARED and len(items) == 2 and scripts and lone_text(scripts[0].operand) == "2":
        name, scripts = _SQUARED[name], scripts[1:]
    options = _BY_SPELLING.get(name, [])
    is_word = (head.label or "").isalpha()  # D_{JS} is no divergence of order J·S
    is_order = head.label in ORDERS or (head.subscripts and not (subscript or is_word))
    if not options and head.name in _BY_ORDER and is_order and len(items) == 2:
        options, items = [_BY_ORDER[head.name]], [head.subscripts[0], *items]
    if not options or head.star or (name == "D" and len(items) == 1):
        return None
    value, scripts = _call(scope, resolver, options, items), scripts + cursor.take().scripts
    if is_law_call(value) and not scripts and (at := cursor.brackets("(")) and len(at.items) == 1:
        value, scripts = quantities.density(value, resolver.only(at)), cursor.take().scripts
    return resolver.scripted(value, scripts, cursor)


def _call(scope: ClaimScope, resolver: Resolver, options: list[str], items: list[Node]) -> Term:
    for name in options:
        quantity = QUANTITIES[name]
        form = quantity.form.rstrip("+")
        if len(items) == len(form) or (len(items) > len(form) and "+" in quantity.form):
            arguments = [
                _law(scope, resolver, item) if kind == "P" else _value(resolver, item)
                for kind, item in zip(form.ljust(len(items), "x"), items, strict=True)
            ]
            return (quantity.build or partial(quantities.named, name))(*arguments)
    forms = (QUANTITIES[name].form.replace("PP", "PQ").replace("+", "…") for name in options)
    usages = (f"{name}({', '.join(form)})" for name, form in zip(options, forms, strict=True))
    raise Mismatch(f"write {' or '.join(usages)}")


def _law(scope: ClaimScope, resolver: Resolver, node: Node) -> Term:
    """A family's bare name may hold underscores, which are no subscripts there."""
    text = resolver.source.quote(node).removesuffix("()")
    is_name = text.find("_") > 1 and text.isidentifier() and scope.is_free(text)
    if is_name and scope.law_slots(text, []):
        return quantities.law(text, {})
    return laws.law(scope, resolver, node)


def _value(resolver: Resolver, node: Node) -> Term:
    if isinstance(node, Item) and (keyword := laws.keyword_of(node)):
        return op("keyword", Sym(keyword, role="keyword"), resolver.term(node.sides[1]))
    return resolver.term(node)


def _bregman(
    scope: ClaimScope, resolver: Resolver, head: Head, subscript: Head | None, group: Group
) -> Term | None:
    function = functions.function_named(scope, subscript)
    if scope.family is None and subscript and subscript.name in ("F", "f"):
        raise Mismatch("a Bregman divergence needs a family, or a function such as convex(x^2)")
    if function not in (roles.LOG_NORMALIZER, roles.CONJUGATE) or scope.family is None:
        return None
    if len(group.items) != 2:
        raise Mismatch("a Bregman divergence takes two points: B_F(a : b)")
    assert function and subscript
    if subscript.rest or subscript.primes or subscript.subscripts or (head.star and subscript.star):
        raise Mismatch("only the Bregman divergences of F and of F* can be read")
    function = roles.CONJUGATE if head.star else function
    points = (
        functions.fitting(resolver, resolver.term(i), scope.family.theta, group)
        for i in group.items
    )
    return quantities.bregman(function, *points)
