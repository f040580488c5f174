"""F written out in many scalars that it treats alike, as one function of a vector of any size."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from families.model import Model, blocks
from families.roles import THETA
from symbolic.conditions import conjuncts
from symbolic.kernel.defined import size_conditions
from symbolic.kernel.entries import items
from symbolic.kernel.explicit import explicit, folded
from symbolic.shapes import shape
from symbolic.terms import ONE, Num, Op, Sym, Term, add, op
from symbolic.trees import rewrite, substitute

_FEWEST = 5
_SIZE, _PLACE = Sym("size", role="auxiliary"), Sym("place", role="auxiliary")
_VECTOR = THETA.but(shape=(_SIZE,))


@dataclass(frozen=True)
class Rolled:
    vector: Model
    scalars: Model

    def unrolled(self, term: Term) -> Term:
        """A term in the vector η, written out again."""
        etas = blocks(self.scalars.eta)
        size = {_SIZE: Num(len(etas))}
        sized = folded(substitute(term, size))
        listed = substitute(
            sized, {s: op("list", *etas) for s in sized.free if s.role == etas[0].role}
        )
        match rewrite(explicit(listed), _squared):
            case Op("gt" | "lt" as relation, (left, right)) if shape(left) and not shape(right):
                return op("and", *(op(relation, entry, right) for entry in items(left)))
            case written:
                return written


def _squared(node: Term) -> Term:
    match node:
        case Op("mul", (a, b)) if a is b:
            return a**2
    return node


def rolled(model: Model) -> Rolled | None:
    variables = blocks(model.theta)
    if len(variables) < _FEWEST or any(x.shape for x in variables):
        return None
    own = frozenset(variables)

    def gathered(terms: Iterable[Term], entry: Term, whole: Callable[[Term], Term]) -> list[Term]:
        """Terms that are alike but for their variable become one, if each variable has one."""
        alike: dict[Term, list[Term]] = {}
        for term in terms:
            moving = term.free & own
            pattern = substitute(term, dict.fromkeys(moving, entry)) if len(moving) == 1 else term
            alike.setdefault(pattern, []).append(term)
        found: list[Term] = []
        for pattern, group in alike.items():
            is_complete = len(set(group)) == len(group) == len(own)
            found += [whole(pattern)] if is_complete else group
        return found

    def summed(node: Term) -> Term:
        if isinstance(node, Op) and node.head == "add" and len(node.args) >= len(own):
            entry = op("index", _VECTOR, _PLACE)
            return add(*gathered(node.args, entry, lambda f: op("sum", f, _PLACE, ONE, _SIZE)))
        return node

    function = rewrite(model.log_normalizer, summed)
    domain = gathered((rewrite(c, summed) for c in conjuncts(model.domain)), _VECTOR, lambda c: c)
    if any(term.free & own for term in (function, *domain)):
        return None
    known = (*model.constant_conditions, *size_conditions(_VECTOR))
    constants = (*model.constants, _SIZE)
    return Rolled(Model(model.name, _VECTOR, function, tuple(domain), constants, known), model)
