"""The directions in which θ can move without changing the distribution."""

from dataclasses import dataclass

from families.convexity.curvature import cleared
from families.model import pairing
from symbolic.inversion.guide import Guide
from symbolic.inversion.scalar import collected
from symbolic.kernel import Context
from symbolic.terms import ONE, ZERO, Num, Sym, Term, add, op

_RISE = Sym("c", role="auxiliary")


@dataclass(frozen=True)
class Flat:
    """F rises at a constant rate along this direction. A vector moves all its entries alike."""

    steps: dict[Sym, Term]
    rate: Term


def rate_along(steps: dict[Sym, Term], gradient: dict[Sym, Term]) -> Term:
    return add(*(step * _total(gradient[x], x) for x, step in steps.items()))


def _total(slope: Term, x: Sym) -> Term:
    return pairing(slope, op("ones", *x.shape)) if x.shape else slope


def flat_directions(gradient: dict[Sym, Term], kernel: Context) -> list[Flat]:
    """Solve v·∇F = c for constants v and c: each product of atoms gives a linear equation."""
    movable = [x for x in gradient if len(x.shape) < 2]
    weights = {x: Sym(f"w{k}", role="auxiliary") for k, x in enumerate(movable)}
    unknowns = [_RISE, *weights.values()]
    whole = rate_along(dict(weights), gradient) - _RISE
    linear = [f for f, _ in kernel.factor(whole, turned=False)[1] if _RISE in f.free]
    blind = Guide(kernel.domain)
    rows = []
    for equation in collected(linear[0], frozenset(gradient), blind).values():
        row = {p[0][0]: c for p, c in collected(equation, frozenset(unknowns), blind).items()}
        rows.append([row.get(unknown, ZERO) for unknown in unknowns])
    found = []
    for rate, *steps in _null_space(rows, len(unknowns), kernel):
        flat = Flat({x: s for x, s in zip(movable, steps, strict=True) if s is not ZERO}, rate)
        if kernel.equal(rate_along(flat.steps, gradient), rate):
            found.append(flat)
    return found


def _null_space(rows: list[list[Term]], width: int, kernel: Context) -> list[list[Term]]:
    reduced: dict[int, list[Term]] = {}
    for column in range(width):
        pivot = next((row for row in rows if row[column] is not ZERO), None)
        if pivot is None:
            continue
        unit = [kernel.simplify(entry / pivot[column]) for entry in pivot]
        rows = [cleared(row, unit, column, kernel) for row in rows if row is not pivot]
        reduced = {k: cleared(row, unit, column, kernel) for k, row in reduced.items()}
        reduced[column] = unit
    vectors = (
        [-reduced[k][free] if k in reduced else Num(int(k == free)) for k in range(width)]
        for free in range(width)
        if free not in reduced
    )
    return [_tidied(vector, kernel) for vector in vectors]


def _tidied(vector: list[Term], kernel: Context) -> list[Term]:
    """Turned so that its first step is forward."""
    first = next((step for step in vector[1:] if step is not ZERO), ONE)
    return [kernel.simplify((kernel.sign(first) or 1) * entry) for entry in vector]
