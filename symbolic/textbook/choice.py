"""The most readable candidate that the kernel accepts."""

from collections.abc import Iterator
from functools import lru_cache, partial

from symbolic.conditions import COMPARISONS, Domain
from symbolic.errors import OutOfBudget
from symbolic.functions import ENTRYWISE
from symbolic.kernel import Context, context
from symbolic.kernel.defined import conditions_of
from symbolic.notation import members
from symbolic.shapes import shape
from symbolic.terms import Op, Sym, Term, add, is_op, op
from symbolic.textbook.chunks import chunks_of
from symbolic.textbook.factors import factors_of, multiplied
from symbolic.textbook.indexed import with_plain_indices
from symbolic.textbook.measure import best, cost
from symbolic.textbook.summands import spelt_alike
from symbolic.textbook.writer import Writer, attempt
from symbolic.trees import heads, rewrite, substitute, without_guards

_CONDITIONS = (*COMPARISONS, "and", "or", "integer", "noninteger", "forall")


def textbook(term: Term, domain: Domain = ()) -> Term:
    """An equal term, defined wherever this one is; this one itself if the budget runs out."""
    try:
        return _chosen(term, domain)
    except OutOfBudget:
        return term


@lru_cache(maxsize=1 << 11)
def _chosen(term: Term, domain: Domain) -> Term:
    if not isinstance(term, Op):
        return term
    kernel = context(domain)
    if "guarded" in heads(term):
        written = _chosen(without_guards(term), domain)
        needs_guard = term.head == "guarded" or kernel.undischarged(written)
        return op("guarded", written, *conditions_of(term)) if needs_guard else written
    for candidate in _ranked(term, kernel):
        named = with_plain_indices(spelt_alike(candidate), term)
        if attempt(_is_faithful, kernel, named, term):
            return named
    if term.head != "list" and term.head not in ENTRYWISE:
        return term
    tidy = [_chosen(part, domain) for part in term.args]
    by_parts = add(*tidy) if term.head == "add" else op(term.head, *tidy)
    if term.head in ("mul", "div") and not shape(term):
        one_fraction = multiplied(*factors_of(by_parts))
        if attempt(_is_faithful, kernel, one_fraction, by_parts):
            return one_fraction
    return by_parts


def _ranked(term: Term, kernel: Context) -> Iterator[Term]:
    """Two members' chunks are always kept; otherwise a chunk is read at half its cost."""
    chunked = attempt(_in_chunks, term, kernel)
    if chunked and len(members(term)) > 1:
        yield chunked[1]
    candidates = _candidates(term, kernel.domain)
    if chunked and sum(map(cost, chunked)) < 2 * cost(candidates[0]):
        yield chunked[1]
    yield from candidates


def _candidates(term: Term, domain: Domain) -> list[Term]:
    with context(domain).normalizer_for(term) as n:
        return Writer(n, term, _chosen).candidates(term) if isinstance(term, Op) else [term]


def _in_chunks(term: Term, kernel: Context) -> tuple[Term, Term] | None:
    """Written with a name for each chunk, and with the chunks put back."""
    if chunks := chunks_of(term, kernel):
        solved = {chunk.symbol: chunk.solved for chunk in chunks}
        values = {chunk.name: _chosen(chunk.value, kernel.domain) for chunk in chunks}
        domain = tuple(substitute(condition, solved) for condition in kernel.domain)
        short = _candidates(substitute(term, solved), domain)[0]
        return short, substitute(rewrite(short, partial(_opened, values, kernel.domain)), values)
    return None


def _opened(values: dict[Sym, Term], domain: Domain, node: Term) -> Term:
    """A polynomial in which a chunk's terms join others is better without it: 2(v + m²) + 4m²."""
    is_polynomial = is_op(node, "add") and heads(node) <= {"add", "mul", "div", "pow"}
    if is_polynomial and not shape(node) and len(members(node)) < 2 and node.free & values.keys():
        # Not `_chosen`, since this may be the very term that is being chosen.
        return best((kept := substitute(node, values), _candidates(kept, domain)[0]))
    return node


def _is_faithful(kernel: Context, candidate: Term, term: Term) -> bool:
    return kernel.equal(candidate, term) and _is_defined(kernel, candidate, term)


def _is_defined(kernel: Context, candidate: Term, term: Term) -> bool:
    """Wherever the term is. A series stays one atom, so it converges where the term's does."""
    own = set(conditions_of(term))
    has_series = any("exists" in heads(condition) for condition in own)
    new = [
        c
        for c in conditions_of(candidate)
        if c not in own and not (has_series and "exists" in heads(c))
    ]
    if not new or not (unproved := kernel.undischarged(op("guarded", candidate, *new))):
        return True
    needed = [c for c in kernel.undischarged(term) if "exists" not in heads(c)]
    unproved = tuple(c for c in unproved if not any(_is_same(kernel, c, x) for x in needed))
    if not unproved:
        return True
    # Assuming an `or` splits the domain into cases, at a price that a better form isn't worth.
    narrower = kernel.assuming(*(c for c in needed if "or" not in heads(c)))
    return narrower is not kernel and not narrower.undischarged(op("guarded", candidate, *unproved))


def _is_same(kernel: Context, one: Term, other: Term) -> bool:
    """Whether two conditions say the same of equal terms."""
    match one, other:
        case Op(head, own), Op(_, others) if head in _CONDITIONS:
            is_alike = is_op(other, head) and len(own) == len(others)
            return is_alike and all(map(partial(_is_same, kernel), own, others))
    return not is_op(other, *_CONDITIONS) and kernel.equal(one, other)
