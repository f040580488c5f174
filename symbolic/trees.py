"""Walking and rewriting terms."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, count
from typing import Any

from symbolic.terms import BINDERS, Op, Sym, Term, by_order, parts, unknowns


def subterms(term: Term) -> Iterator[Term]:
    """Each distinct subterm once, parents first, from left to right."""
    seen, waiting = set(), [term]
    while waiting:
        if (current := waiting.pop()) not in seen:
            seen.add(current)
            yield current
            if isinstance(current, Op):
                waiting.extend(reversed(current.args))


@lru_cache(maxsize=1 << 14)
def heads(term: Term) -> frozenset[str]:
    """Every head that occurs in the term."""
    if not isinstance(term, Op):
        return frozenset()
    return frozenset({term.head}).union(*map(heads, term.args))


def has_head(term: Term, *wanted: str) -> bool:
    return not heads(term).isdisjoint(wanted)


def calls(term: Term, *wanted: str) -> list[Op]:
    """The distinct subterms with one of these heads, parents first."""
    found = subterms(term) if has_head(term, *wanted) else ()
    return [part for part in found if isinstance(part, Op) and part.head in wanted]


def free_symbols(*terms: Term) -> list[Sym]:
    """The free symbols, sizes included, in a fixed order."""
    return sorted(frozenset[Sym]().union(*(term.free for term in terms)), key=by_order)


def variables(term: Term) -> frozenset[Sym]:
    """The symbols that need a value, which the name of a function does not."""
    return term.free - {call.args[0] for call in calls(term, "apply")}


def sizes_of(symbols: Iterable[Sym]) -> set[Sym]:
    """The symbols in the shapes of these."""
    return {size for symbol in symbols for side in symbol.shape for size in side.free}


@lru_cache(maxsize=1 << 12)
def _names(term: Term) -> frozenset[str]:
    if isinstance(term, Op):
        return frozenset[str]().union(*map(_names, term.args))
    return frozenset(symbol.name for symbol in term.free)


def fresh_index(*terms: Term, letters: Iterable[str] = "ijklmn") -> Sym:
    """An index whose name occurs nowhere in the terms: bound, free or in a size."""
    taken = frozenset[str]().union(*map(_names, terms))
    names = chain(letters, (f"i_{number}" for number in count(1)))
    return Sym(next(name for name in names if name not in taken))


def rewrite(term: Term, rule: Callable[[Term], Term]) -> Term:
    """Apply the rule to every node once, from the leaves up."""
    done: dict[Term, Term] = {}

    def visit(node: Term) -> Term:
        if (result := done.get(node)) is None:
            rebuilt = Op(node.head, tuple(map(visit, node.args))) if isinstance(node, Op) else node
            result = done[node] = rule(rebuilt)
        return result

    return visit(term)


def replaced(term: Term, values: Mapping[Any, Term]) -> Term:
    """Replace whole subterms, the outermost first. Unlike `substitute`, it ignores binders."""
    done: dict[Term, Term] = dict(values)

    def visit(node: Term) -> Term:
        if node not in done and isinstance(node, Op):
            done[node] = Op(node.head, tuple(map(visit, node.args)))
        return done.get(node, node)

    return visit(term) if values else term


def substitute(term: Term, values: Mapping[Sym, Term]) -> Term:
    """Replace free symbols all at once, without capture. Sizes are replaced inside shapes too."""
    symbols = {symbol for symbol in term.free if symbol in values}
    done: dict[Term, Term] = {}

    def visit(node: Term) -> Term:
        if node.free.isdisjoint(symbols):
            return node
        if isinstance(node, Sym):
            return values.get(node) or node.but(shape=tuple(map(visit, node.shape)))
        assert isinstance(node, Op)
        if node not in done:
            if node.head in BINDERS:
                done[node] = under_binder(node)
            elif node.head == "root":
                done[node] = under_root(node)
            else:
                done[node] = Op(node.head, tuple(map(visit, node.args)))
        return done[node]

    def under_binder(node: Op) -> Term:
        body, variable, low, high = node.args
        assert isinstance(variable, Sym)
        inner = {s: values[s] for s in body.free if s is not variable and s in values}
        if any(variable in value.free for value in inner.values()):
            inner[variable] = renamed = variable.but(name=fresh_index(node, *inner.values()).name)
            variable = renamed
        return Op(node.head, (substitute(body, inner), variable, visit(low), visit(high)))

    def under_root(node: Op) -> Term:
        bound = unknowns(node.args[1])
        inner = {s: values[s] for s in node.free - bound if s in values}
        for symbol in sorted(bound, key=by_order):
            if any(symbol in value.free for value in inner.values()):
                inner[symbol] = symbol.but(name=fresh_index(node, *inner.values()).name, role="")
        mapping, unknown, _, *conditions = (substitute(arg, inner) for arg in node.args)
        return Op("root", (mapping, unknown, visit(node.args[2]), *conditions))

    return visit(term)


@lru_cache(maxsize=1 << 10)
def without_guards(term: Term) -> Term:
    return rewrite(term, lambda t: parts(t, "guarded")[0]) if has_head(term, "guarded") else term
