"""The Levi-Civita connection and the curvature of a metric that is written out entry by entry."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from symbolic.errors import Unsupported
from symbolic.kernel import Context
from symbolic.kernel.entries import items
from symbolic.kernel.explicit import determinant, explicit
from symbolic.shapes import shape
from symbolic.terms import ONE, Term, add, as_integer, op, sqrt

Rows = list[list[Term]]

_MOST_COORDINATES = 4


def is_small(matrix: Term) -> bool:
    """Whether it is a number, or a matrix that is worth writing out."""
    return all(0 < (as_integer(size) or 0) <= _MOST_COORDINATES for size in shape(matrix))


@dataclass(frozen=True)
class Metric:
    """`slope` differentiates by the coordinate at a place, counted from 0."""

    matrix: Term
    slope: Callable[[Term, int], Term]
    kernel: Context

    @cached_property
    def rows(self) -> Rows:
        if not is_small(self.matrix):
            raise Unsupported(f"this is found for up to {_MOST_COORDINATES} coordinates")
        rows = map(items, items(explicit(self.matrix))) if shape(self.matrix) else [[self.matrix]]
        return [list(map(self.kernel.simplify, row)) for row in rows]

    @property
    def places(self) -> range:
        return range(len(self.rows))

    def _shaped(self, rows: Rows) -> Term:
        return op("list", *(op("list", *row) for row in rows)) if shape(self.matrix) else rows[0][0]

    @cached_property
    def determinant(self) -> Term:
        found = self.kernel.simplify(determinant(self.rows))
        if self.kernel.is_zero(found):
            raise Unsupported("the Fisher information is singular in these parameters")
        return found

    @cached_property
    def inverse(self) -> Rows:
        def cofactor(i: int, j: int) -> Term:
            minor = [row[:j] + row[j + 1 :] for k, row in enumerate(self.rows) if k != i]
            return (-1) ** (i + j) * determinant(minor) if minor else ONE

        return [[cofactor(j, i) / self.determinant for j in self.places] for i in self.places]

    @property
    def inverted(self) -> Term:
        """The inverse as one term, at any size."""
        return self._shaped(self.inverse) if is_small(self.matrix) else op("inverse", self.matrix)

    @property
    def volume(self) -> Term:
        return sqrt(self.determinant if is_small(self.matrix) else op("det", self.matrix))

    @cached_property
    def lowered(self) -> dict[tuple[int, ...], Term]:
        """Γᵢⱼ,ₖ = ½(∂ᵢgⱼₖ + ∂ⱼgᵢₖ − ∂ₖgᵢⱼ)."""
        g, d = self.rows, self.slope
        return {
            (i, j, k): self.kernel.simplify((d(g[j][k], i) + d(g[i][k], j) - d(g[i][j], k)) / 2)
            for i, j, k in product(self.places, repeat=3)
        }

    def christoffel(self, k: int) -> Term:
        """Γᵏᵢⱼ, as a matrix in i and j."""

        def symbol(i: int, j: int) -> Term:
            return add(*(self.inverse[k][m] * self.lowered[i, j, m] for m in self.places))

        return self._shaped([[symbol(i, j) for j in self.places] for i in self.places])

    @cached_property
    def riemann(self) -> Term:
        """R₁₂₁₂ = ∂₁Γ₂₂,₁ − ∂₂Γ₁₂,₁ + gᵃᵇ(Γ₁₂,ₐΓ₁₂,ᵦ − Γ₁₁,ₐΓ₂₂,ᵦ)."""
        if len(self.rows) < 2:
            raise Unsupported("a family of one parameter has no curvature")
        low, d = self.lowered, self.slope
        products = (
            self.inverse[a][b] * (low[0, 1, a] * low[0, 1, b] - low[0, 0, a] * low[1, 1, b])
            for a, b in product(self.places, repeat=2)
        )
        return self.kernel.simplify(d(low[1, 1, 0], 0) - d(low[0, 1, 0], 1)) + add(*products)

    @property
    def area(self) -> Term:
        """The squared area that the first two coordinate vectors span."""
        return determinant([row[:2] for row in self.rows[:2]])

    @property
    def curvature(self) -> Term:
        """The sectional curvature in the plane of the first two coordinates."""
        return self.riemann / self.area
