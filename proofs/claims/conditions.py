"""Small operations on conditions and on the guards that carry them."""

from collections.abc import Iterable

from symbolic.conditions import Domain, conjuncts
from symbolic.errors import Unsupported
from symbolic.kernel.defined import conditions_of
from symbolic.numeric.scalars import infinite_sign
from symbolic.terms import Op, Sym, Term, is_op, op
from symbolic.trees import has_head, rewrite


def distinct(conditions: Iterable[Term]) -> Domain:
    return tuple(dict.fromkeys(conjuncts(conditions)))


def guarded(value: Term, *arguments: Term, where: Iterable[Term] = ()) -> Term:
    """A derived form, which exists where its arguments do and the further conditions hold."""
    own = (condition for argument in arguments for condition in conditions_of(argument))
    return op("guarded", value, *distinct((*own, *where)))


def _with_relations(condition: Term, changes: dict[str, str]) -> Term:
    match condition:
        case Op("and" | "or" as head, inner):
            return Op(head, tuple(_with_relations(part, changes) for part in inner))
        case Op("forall", (body, *loop)):
            return op("forall", _with_relations(body, changes), *loop)
        case Op(head, sides) if head in changes:
            return Op(changes[head], sides)
    return condition


def closure(condition: Term) -> Term:
    """The condition, with its boundary let in."""
    return _with_relations(condition, {"gt": "ge", "lt": "le"})


def loop_conditions(head: str, variable: Term, low: Term, high: Term) -> Domain:
    """Where a bound variable lies: between the limits of an integral, or at whole numbers."""
    if infinite_sign(low) > 0 or infinite_sign(high) < 0:
        raise Unsupported("the limits are in reverse order")
    relation, whole = ("gt", ()) if head == "integral" else ("ge", (op("integer", variable),))
    ends = op(relation, variable, low), op(relation, high, variable)
    return (*(end for end in ends if not any(map(infinite_sign, end.args))), *whole)


def whole_numbers(domain: Domain) -> set[Term]:
    return {c.args[0] for c in domain if isinstance(c, Op) and c.head == "integer"}


def interior(domain: Domain) -> Domain:
    """The conditions that still hold after a small move, as a derivative needs them to."""
    whole = whole_numbers(domain)
    return tuple(c for c in domain if c.free <= whole or not _is_closed(c))


def _is_closed(condition: Term) -> bool:
    if isinstance(condition, Op) and condition.head in ("and", "or", "forall"):
        return any(map(_is_closed, condition.args))
    return is_op(condition, "eq", "ge", "le", "integer")


def smoothness(term: Term, moving: frozenset[Sym]) -> Domain:
    """Conditions under which the term is smooth in these symbols, if it is defined."""

    def exposed(node: Term) -> Term:
        match node:
            case Op("abs", (argument,)):
                return op("mul", node, op("div", argument, argument))
            case Op("guarded", (value, *_)) if has_head(term, "abs"):
                return value
            case Op("pow", (base, exponent)) if not exponent.free.isdisjoint(moving):
                return op("exp", exponent * op("log", base))
        return node

    found = (c for c in conditions_of(rewrite(term, exposed)) if not c.free.isdisjoint(moving))
    strict = (_with_relations(c, {"ge": "gt", "le": "lt"}) for c in found)
    return distinct(condition for condition in strict if condition not in conditions_of(term))
