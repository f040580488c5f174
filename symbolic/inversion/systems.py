"""Systems of equations in scalars, vectors and matrices, solved by elimination."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, permutations

from symbolic.budget import spend
from symbolic.errors import Unsupported
from symbolic.inversion.entrywise import as_scalar
from symbolic.inversion.guide import Guide
from symbolic.inversion.scalar import (
    collected,
    is_in_one_factor,
    occurrences,
    product,
    solutions,
    vanishing_factors,
)
from symbolic.shapes import shape, spread
from symbolic.terms import ONE, ZERO, Num, Op, Sym, Term, add, is_op, log, op
from symbolic.trees import has_head, replaced, substitute, subterms

Solution = dict[Sym, Term]

_CHOICES = 3
_MAX_RATIOS = 8
_SPARE_STEPS = 12
_MAX_GROWTH = 400


def solve(equations: Sequence[Term], unknowns: Sequence[Sym], guide: Guide) -> Iterator[Solution]:
    """Proposals that make every equation zero. An unknown that is left free gets a plain value."""
    search = _Search(_SPARE_STEPS + 3 * len(unknowns))
    if len(unknowns) > 1 and not any(unknown.shape for unknown in unknowns):
        yield from _by_ratios(equations, unknowns, guide)
        equations = _combined(equations, frozenset(unknowns), guide)
        if shared := _shared_sums(equations, frozenset(unknowns)):
            yield from search.through(shared, equations, unknowns, guide)
    yield from search.eliminate(equations, unknowns, guide)


def _by_ratios(
    equations: Sequence[Term], unknowns: Sequence[Sym], guide: Guide
) -> Iterator[Solution]:
    """Where the numerators are linear in n + 1 products of exponentials, as in a saturated model:
    first for the ratios of these, and then for the n unknowns in the logarithms of the ratios.
    """
    open_ = frozenset(unknowns)
    if len(unknowns) > _MAX_RATIOS or not all(has_head(e, "exp") for e in equations):
        return
    numerators = (next(iter(vanishing_factors(e, guide)), ZERO) for e in equations)
    rows = [collected(numerator, open_, guide) for numerator in numerators]
    products = list(dict.fromkeys(powers for row in rows for powers in row))
    are_exponentials = all(is_op(atom, "exp") for powers in products for atom, _ in powers)
    if len(products) != len(unknowns) + 1 or not are_exponentials:
        return
    ratios = [product(powers) / product(products[0]) for powers in products[1:]]
    names, guide = guide.naming(*ratios)
    named = dict(zip(products, (ONE, *names), strict=True))
    linear = [add(*(c * named[powers] for powers, c in row.items())) for row in rows]
    logs = [guide.simplify(log(r) - log(name)) for r, name in zip(ratios, names, strict=True)]
    search = _Search(4 * len(unknowns))
    for values in islice(search.eliminate(linear, names, guide), 1):
        values = {name: guide.simplify(value) for name, value in values.items()}
        for found in islice(search.eliminate(logs, unknowns, guide), 1):
            yield {x: substitute(guide.simplify(value), values) for x, value in found.items()}


class _Search:
    def __init__(self, steps: int) -> None:
        self._steps = steps

    def eliminate(
        self, equations: Sequence[Term], unknowns: Sequence[Sym], guide: Guide
    ) -> Iterator[Solution]:
        spend()
        open_ = frozenset(unknowns)
        equations = [e for e in equations if e.free & open_]
        if not equations:
            yield {unknown: _plain_value(unknown, guide) for unknown in unknowns}
            return
        for equation, x in islice(_choices(equations, unknowns), _CHOICES):
            if self._steps <= 0:
                return
            self._steps -= 1
            with suppress(Unsupported):
                if x.shape and (totals := _totals(equation, x)):
                    yield from self.through(totals, equations, unknowns, guide)
                    continue
                others = [u for u in unknowns if u is not x]
                for value in islice(_values(equation, x, guide), 1 if others else None):
                    rest = [_put(e, x, value, guide) for e in equations if e is not equation]
                    for found in self.eliminate(rest, others, guide):
                        yield {**found, x: substitute(value, found)}

    def through(
        self, named: list[Term], equations: Sequence[Term], unknowns: Sequence[Sym], guide: Guide
    ) -> Iterator[Solution]:
        """With these subterms as unknowns of their own."""
        symbols, guide = guide.naming(*named)
        names: dict[Term, Term] = dict(zip(named, symbols, strict=True))
        equations = [replaced(e, names) for e in equations]
        definitions = [name - term for term, name in names.items()]
        for found in self.eliminate([*equations, *definitions], [*unknowns, *symbols], guide):
            yield {unknown: found[unknown] for unknown in unknowns}


def _plain_value(unknown: Sym, guide: Guide) -> Term:
    value = Num(guide.kernel.sign(unknown) or 0) if not unknown.shape else ZERO
    return spread(value, unknown)


def _put(equation: Term, x: Sym, value: Term, guide: Guide) -> Term:
    if x not in equation.free:
        return equation
    if occurrences(equation, x) * value.size > _MAX_GROWTH:
        raise Unsupported("the equation grows too long")
    changed = substitute(equation, {x: value})
    if shape(changed):
        return guide.simplify(changed)
    return next(iter(vanishing_factors(changed, guide)), ZERO)


def _choices(equations: Sequence[Term], unknowns: Sequence[Sym]) -> list[tuple[Term, Sym]]:
    """The easiest first: tensors, then what brings in no root, then the user's own unknowns."""
    open_ = frozenset(unknowns)

    def difficulty(choice: tuple[Term, Sym]) -> tuple[int, ...]:
        equation, x = choice
        held = len(equation.free & open_)
        is_tangled = not x.shape and not is_in_one_factor(equation, x)
        is_ours = x.role == "auxiliary"
        return held > 1, not x.shape, is_tangled, is_ours, held, occurrences(equation, x)

    pairs = [(e, x) for e in equations for x in unknowns if x in e.free]
    return sorted((p for p in pairs if len(shape(p[0])) == len(p[1].shape)), key=difficulty)


def _values(equation: Term, x: Sym, guide: Guide) -> Iterator[Term]:
    if x.shape:
        yield from solutions(equation, ZERO, x, guide)
    if len(x.shape) == 1:
        scalar, meanings = as_scalar(equation)
        match [name for name, meaning in meanings.items() if x in meaning.free]:
            case [entry] if meanings[entry] is x:
                first = {s: op("index", m, ONE) if shape(m) else m for s, m in meanings.items()}
                for value in solutions(scalar, ZERO, entry, guide.knowing(first)):
                    yield substitute(value, meanings)
    elif not x.shape:
        yield from solutions(equation, ZERO, x, guide)


def _totals(term: Term, x: Sym) -> list[Term]:
    """The scalars through which all the entries of a tensor act together."""
    if not isinstance(term, Op) or x not in term.free:
        return []
    if term.head in ("sum", "product", "dot", "det", "trace"):
        return [term]
    return list(dict.fromkeys(total for a in term.args for total in _totals(a, x)))


def _shared_sums(equations: Sequence[Term], unknowns: frozenset[Sym]) -> list[Term]:
    """The one sum of several unknowns that is under a root or a division in most equations."""
    counts = Counter(
        part
        for equation in equations
        for part in subterms(equation)
        if is_op(part, "add") and len(part.free & unknowns) > 1 and part is not equation
    )
    return [part for part, count in counts.most_common(1) if count > 1]


def _combined(equations: Sequence[Term], unknowns: frozenset[Sym], guide: Guide) -> list[Term]:
    """Row operations, for as long as they leave fewer terms that hold an unknown."""
    result = list(equations)
    rows = [collected(equation, unknowns, guide) for equation in result]
    for _ in range(2):
        for i, j in permutations(range(len(rows)), 2):
            common = [powers for powers in rows[i] if powers and powers in rows[j]]
            for powers in sorted(common, key=lambda p: -sum(atom.size for atom, _ in p))[:1]:
                changed = guide.simplify(result[i] - rows[i][powers] / rows[j][powers] * result[j])
                row = collected(changed, unknowns, guide)
                if row.keys() - {()} < rows[i].keys() - {()}:
                    result[i], rows[i] = changed, row
    return result
