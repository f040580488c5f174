"""Proofs of convexity: by rules of composition, and by the signs of a Hessian's pivots."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from symbolic.budget import spend
from symbolic.conditions import comparison, in_range, nonnegative, positive
from symbolic.errors import Unsupported
from symbolic.functions import ENTRYWISE, unfolded
from symbolic.inversion.entrywise import on_vectors
from symbolic.kernel import Context, context
from symbolic.kernel.calculus import derivative, differential
from symbolic.kernel.explicit import determinant
from symbolic.numeric.enclosure import truth
from symbolic.numeric.search import witness
from symbolic.shapes import shape
from symbolic.terms import (
    INFINITY,
    ONE,
    TWO,
    ZERO,
    Num,
    Op,
    Sym,
    Term,
    add,
    is_op,
    log,
    mul,
    op,
    parts,
    sqrt,
)
from symbolic.trees import has_head, heads, replaced, rewrite

_LINEAR = ("add", "index", "transpose", "trace", "diag", "sum", "list", "each")
_MULTILINEAR = ("mul", "dot", "matmul", "outer")
_MAX_ORDER = 6


def cleared(row: list[Term], pivots: list[Term], column: int, kernel: Context) -> list[Term]:
    """The row, less the multiple of the other that makes its entry in this column zero."""
    spend()
    if (share := row[column] / pivots[column]) is ZERO:
        return row
    entries = (a if b is ZERO else a - share * b for a, b in zip(row, pivots, strict=True))
    return [entry if isinstance(entry, Num) else kernel.simplify(entry) for entry in entries]


def is_semidefinite(rows: list[list[Term]], kernel: Context) -> bool:
    """By the pivots of a symmetric matrix, and the minors of its last two rows."""
    while len(rows) > 2:
        first, *rows = rows
        if kernel.sign(first[0]) == 1:
            rows = [cleared(row, first, 0, kernel) for row in rows]
        elif not all(map(kernel.is_zero, first)):
            return False
        rows = [row[1:] for row in rows]
    minors = [rows[0][0]]
    if rows[1:]:
        (a, b), (_, c) = rows
        minors = [a * c - b * b, a] if kernel.sign(a) else [a * c - b * b, a, c]
    return all(kernel.holds(nonnegative(minor)) for minor in minors)


def hessian(function: Term, variables: tuple[Sym, ...], kernel: Context) -> list[list[Term]]:
    slopes = [kernel.gradient(function, x) for x in variables]
    return [[kernel.gradient(s, x) if x in s.free else ZERO for x in variables] for s in slopes]


def second_differential(function: Term, variables: tuple[Sym, ...]) -> Term:
    steps: dict[Sym, Term] = {x: x.but(mark="d") for x in variables}
    return differential(differential(function, steps), steps)


def is_smooth(function: Term, variables: tuple[Sym, ...], kernel: Context) -> bool:
    steps: dict[Sym, Term] = {x: x.but(mark="d") for x in variables}
    return not kernel.undischarged(differential(function, steps))


def has_convex_hessian(function: Term, variables: tuple[Sym, ...], kernel: Context) -> bool:
    """Of scalars, on a convex domain. Of many scalars, only a quadratic is tried."""
    is_small = len(variables) <= _MAX_ORDER
    if not is_small and not heads(function) <= {"add", "mul", "div", "pow"}:
        return False
    if not is_smooth(function, variables, kernel):
        return False
    rows = hessian(function, variables, kernel)
    if all(isinstance(entry, Num) for row in rows for entry in row):
        return is_semidefinite(rows, kernel)
    return is_small and (_stays_definite(rows, variables, kernel) or is_semidefinite(rows, kernel))


def _stays_definite(rows: list[list[Term]], variables: tuple[Sym, ...], kernel: Context) -> bool:
    """Definite at one point, and never singular, so no eigenvalue can change its sign.

    With constants, the domain may not be connected.
    """
    if len(rows) <= 2 or not op("and", *chain(*rows), *kernel.domain).free <= set(variables):
        return False
    minors = [determinant([row[:k] for row in rows[:k]]) for k in range(1, len(rows) + 1)]
    point = witness(kernel.domain, variables)
    return (
        point is not None
        and all(truth(positive(minor), point) for minor in minors)
        and not kernel.undischarged(minors[-1])
        and kernel.sign(minors[-1]) == 1
    )


def _weighted(term: Term) -> tuple[Term, Term]:
    """A term of a matrix's normal form, as a scalar and a matrix."""
    *weights, matrix = parts(term, "mul")
    return mul(*weights), matrix


def is_diagonal_plus_rank_one(function: Term, vector: Sym, kernel: Context) -> bool:
    """diag(d) + c uuᵀ is positive semidefinite if d > 0 and 1 + c uᵀdiag(d)⁻¹u ≥ 0."""
    diagonal: Term = ZERO
    others: list[tuple[Term, Term]] = []
    for term in parts(kernel.gradient(kernel.gradient(function, vector), vector), "add"):
        weight, matrix = _weighted(term)
        match matrix:
            case Op("diag", (entries,)):
                diagonal += weight * entries
            case Op("identity", (size,)):
                diagonal += weight * op("ones", size)
            case Op("outer", (u, v)) if u is v and not others:
                others.append((weight, u))
            case _:
                return False
    return kernel.holds(positive(diagonal)) and all(
        kernel.holds(nonnegative(1 + c * op("dot", u, u / diagonal))) for c, u in others
    )


@dataclass(frozen=True)
class Composition:
    """The kernel's domain is convex, and the terms are defined on it. Tensors go entry by entry."""

    variables: frozenset[Sym]
    kernel: Context

    def _moving(self, terms: tuple[Term, ...]) -> list[Term]:
        return [term for term in terms if term.free & self.variables]

    def is_affine(self, term: Term) -> bool:
        if not isinstance(term, Op) or not (moving := self._moving(term.args)):
            return True
        is_linear = term.head in _LINEAR or (term.head in _MULTILINEAR and len(moving) == 1)
        is_quotient = term.head == "div" and not self._moving(term.args[1:])
        return (is_linear or is_quotient) and all(map(self.is_affine, moving))

    def _side(self, term: Term) -> int:
        return next((s for s in (1, -1) if self.kernel.holds(nonnegative(s * term))), 0)

    def _definite(self, matrix: Term) -> int:
        return next((s for s in (1, -1) if self.kernel.holds(op("posdef", s * matrix))), 0)

    def bends(self, term: Term, way: int = 1) -> bool:
        """Whether the term is convex (way 1) or concave (way −1)."""
        spend()
        with suppress(Unsupported):
            return bool(way) and (
                self.is_affine(term) or self._by_shape(term, way) or self._by_leaves(term, way)
            )
        return False

    def is_concave_matrix(self, term: Term) -> bool:
        """In the order of definiteness, in which uuᵀ/v is convex where v > 0."""
        for weight, matrix in (_weighted(t) for t in parts(self.kernel.simplify(term), "add")):
            match matrix:
                case Op("outer", (u, v)) if u is v and self._moving((u,)) and self.is_affine(u):
                    if not (
                        self._side(weight) < 0 and self.bends(self.kernel.simplify(1 / weight))
                    ):
                        return False
                case _ if not self.is_affine(weight * matrix):
                    return False
        return True

    def _by_shape(self, term: Term, way: int) -> bool:
        match term:
            case Op("add", terms):
                rest = self._without_log_beta(terms) if way > 0 else terms
                return all(self.bends(inner, way) for inner in rest)
            case Op("sum" | "integral") if summand := self._summand(term):
                return summand[0].bends(summand[1], way)
            case Op("mul", factors) if len(moving := self._moving(factors)) == 1:
                weight = mul(*(factor for factor in factors if factor is not moving[0]))
                return self.bends(moving[0], way * self._side(weight))
            case Op("div", (top, bottom)) if not self._moving((bottom,)):
                return self.bends(top, way * self._side(bottom))
            case Op("log", (Op("det", (matrix,)),)):
                return way < 0 and self._definite(matrix) > 0 and self.is_concave_matrix(matrix)
            case Op("log", (inner,)) if way > 0 and self._is_log_convex(inner):
                return True
            case Op("trace", (Op("inverse", (matrix,)),)) if self.is_affine(matrix):
                return self._definite(matrix) == way
            case Op("abs", (inner,)) if self.is_affine(inner):
                return way > 0
            case Op("sqrt", (Op("dot", (u, v)),)) if u is v and self.is_affine(u):
                return way > 0
            case Op("sqrt", (Op("add", terms),)) if all(map(self._is_square, terms)):
                return way > 0
            case Op("dot", (u, v)) if u is v and self.is_affine(u):
                return way > 0
            case Op("dot", (u, Op("matmul", (matrix, v)))) if u is v and self.is_affine(u):
                inner = (
                    matrix.args[0] if isinstance(matrix, Op) and matrix.head == "inverse" else ONE
                )
                is_plain = not self._moving((matrix,)) or (
                    inner is not ONE and self.is_affine(inner)
                )
                return is_plain and self._definite(matrix) == way
            case Op("logsumexp" | "softplus"):
                return self.bends(unfolded(term) or term, way)
            case Op(head, arguments) if head in ENTRYWISE - {"add", "mul"}:
                moving = self._moving(arguments)
                return len(moving) == 1 and self._composed(term, moving, way)
        return False

    def _summand(self, total: Op) -> tuple[Composition, Term] | None:
        """The rules for the body of a sum or an integral, and that body, in vectors if possible."""
        body, index, low, high = total.args
        if total.head == "sum" and (entries := on_vectors(total)) is not None:
            return self, entries
        is_captured = index in op("and", *self.variables, *self.kernel.domain).free
        if is_captured or self._moving((low, high)):
            return None
        within = in_range(index, low, high)
        if total.head == "integral":
            if high is not INFINITY and not self.kernel.holds(op("lt", low, high)):
                return None
            within = op("gt", index, low), op("lt", index, high)
        return Composition(self.variables, self.kernel.assuming(*within)), body

    def _without_log_beta(self, terms: tuple[Term, ...]) -> tuple[Term, ...]:
        """Σ log Γ(aᵢ) − log Γ(Σ aᵢ) is the logarithm of Dirichlet's integral, and so convex."""
        rising = {t: a for t in terms if (a := _under_loggamma(t)) is not None}
        falling = {t: a for t in terms if (a := _under_loggamma(-t)) is not None}
        totals = (op("dot", a, op("ones", *shape(a))) if shape(a) else a for a in rising.values())
        if (
            len(falling) == 1
            and all(self.is_affine(a) and self.kernel.holds(positive(a)) for a in rising.values())
            and len(set(terms)) == len(terms)
            and self.kernel.equal(add(*totals), *falling.values())
        ):
            return tuple(term for term in terms if term not in rising and term not in falling)
        return terms

    def _is_square(self, term: Term) -> bool:
        """Of an affine term."""
        match term:
            case Op("pow", (base, exponent)) if exponent is TWO:
                return self.is_affine(base)
        return not self._moving((term,)) and self.kernel.holds(nonnegative(term))

    def _is_log_convex(self, term: Term) -> bool:
        match term:
            case _ if not self._moving((term,)):
                return self.kernel.holds(nonnegative(term))
            case Op("exp", (inner,)):
                return self.bends(inner)
            case Op("pow", (base, inner)) if not self._moving((base,)):
                return self.kernel.holds(positive(base)) and self.bends(inner * log(base))
            case Op("cosh", (inner,)):
                return self.is_affine(inner)
            # Each of these is a sum or an integral of exponentials of its arguments.
            case Op("besseli", (order, inner)) if order is ZERO:
                return self.is_affine(inner) or (is_op(inner, "sqrt") and self.bends(inner))
            case Op("zeta", (inner,)):
                return self.is_affine(inner) and self.kernel.holds(op("gt", inner, 1))
            case Op("Gamma" | "Beta", inners):
                return all(self.is_affine(a) and self.kernel.holds(positive(a)) for a in inners)
            case Op("add" | "mul", terms):
                return all(map(self._is_log_convex, terms))
            case Op("div", (top, bottom)) if not self._moving((bottom,)):
                return self._is_log_convex(top) and self._is_log_convex(bottom)
            case Op("sum" | "integral") if summand := self._summand(term):
                return summand[0]._is_log_convex(summand[1])
        return False

    def _by_leaves(self, term: Term, way: int) -> bool:
        """A function of a few vectors and totals, as u²/v is. Σ uᵢ² counts as a squared norm."""

        def as_norm(node: Term) -> Term:
            match node:
                case Op("dot", (u, v)) if u is v and self.is_affine(u):
                    return op("pow", sqrt(node), TWO)
            return node

        def leaves(node: Term, is_coarse: bool) -> list[Term]:
            is_norm = is_op(node, "sqrt") and is_op(parts(node, "sqrt")[0], "dot")
            if is_norm or (is_coarse and self.is_affine(node)):
                return [node]
            if isinstance(node, Op) and node.head in ENTRYWISE:
                return [leaf for a in self._moving(node.args) for leaf in leaves(a, is_coarse)]
            return [node]

        whole = rewrite(term, as_norm)
        choices = dict.fromkeys(tuple(dict.fromkeys(leaves(whole, c))) for c in (True, False))
        return any(
            self._composed(whole, list(found), way)
            for found in choices
            if term not in found and len(found) <= 3 and not any(is_op(f, "det") for f in found)
        )

    def _composed(self, term: Term, inners: list[Term], way: int) -> bool:
        """φ(g₁, g₂, …), where φ bends this way on a box, and is monotone in each g that bends."""
        names = {inner: Sym(f"g{k}", role="auxiliary") for k, inner in enumerate(inners)}
        outer = way * replaced(term, names)
        if any(symbol.shape for symbol in outer.free):
            return False
        box = [c for inner, name in names.items() for c in self._bounds(inner, name)]
        constants = (c for c in self.kernel.domain if c.free.isdisjoint(self.variables))
        kernel = context((*constants, *box))

        def fits(inner: Term, name: Sym) -> bool:
            slope = derivative(outer, name)
            sides = (s for s in (1, -1) if kernel.holds(nonnegative(s * slope)))
            return self.is_affine(inner) or any(self.bends(inner, side) for side in sides)

        return all(map(fits, names, names.values())) and has_convex_hessian(
            outer, tuple(names.values()), kernel
        )

    def _bounds(self, inner: Term, name: Sym) -> list[Term]:
        stated = (replaced(condition, {inner: name}) for condition in self.kernel.domain)
        line = Composition(frozenset({name}), self.kernel)
        found = [
            condition
            for condition in stated
            if name in condition.free
            and not any(s.shape or s in self.variables for s in condition.free)
            and not has_head(condition, "index", "dot", "trace", "det")
            and (compared := comparison(condition))
            and compared[0] == "gt"
            and line.is_affine(compared[1])
        ]
        for relation in ("gt", "lt", "ge"):
            if self.kernel.holds(op(relation, inner, 0)):
                return [*found, op(relation, name, 0)]
        return found


def _under_loggamma(term: Term) -> Term | None:
    """a, in log Γ(a), or the vector a in Σ log Γ(aᵢ)."""
    match on_vectors(term) if is_op(term, "sum") else term:
        case Op("loggamma", (a,)) | Op("log", (Op("Gamma", (a,)),)):
            return a if len(shape(a)) == is_op(term, "sum") else None
    return None
