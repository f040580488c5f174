"""Formulas in a mixture of two inverse matrices, written by the mixture of the matrices.

Since αA⁻¹ + βB⁻¹ = A⁻¹(αB + βA)B⁻¹, the determinant splits, and a quadratic form in two locations
may turn out to be one in their difference. These are guesses, which the kernel confirms.
"""

from symbolic.conditions import Domain
from symbolic.integration.features import combined, separated
from symbolic.kernel import Context, context
from symbolic.terms import HALF, ZERO, Sym, Term, is_op, mul, op
from symbolic.textbook import textbook
from symbolic.trees import calls, free_symbols, replaced, substitute


def _mixed(term: Term, weight: Term) -> Term | None:
    """αB + (1 − α)A, if the term has just two matrices A and B."""
    match [symbol for symbol in free_symbols(term) if symbol.symmetric]:
        case [first, second]:
            if weight is HALF:
                return (first + second) / 2
            return weight * second + (1 - weight) * first
    return None


def condition_by_mixed_matrix(condition: Term, weight: Term, domain: Domain) -> Term:
    """That the mixture is definite, if the kernel finds this to say the same."""
    if is_op(condition, "posdef") and (mixed := _mixed(condition, weight)):
        pair = condition, op("posdef", mixed)
        if all(context((*domain, a)).holds(b) for a, b in (pair, pair[::-1])):
            return pair[1]
    return condition


def by_mixed_matrix(term: Term, weight: Term, domain: Domain) -> Term | None:
    symbols, kernel = free_symbols(term), context(domain)
    matrices = [symbol for symbol in symbols if symbol.symmetric]
    vectors = [symbol for symbol in symbols if len(symbol.shape) == 1]
    mixed = _mixed(term, weight)
    if mixed is None or len(vectors) not in (0, 2) or not kernel.holds(op("posdef", mixed)):
        return None
    (first, second), kernel = matrices, kernel.assuming(op("posdef", mixed))
    monomials = separated(term, vectors, kernel)
    logarithms = _determinants(monomials.pop((), ZERO), first, second, mixed, kernel)
    found = _quadratic(combined(monomials), vectors, matrices, mixed, kernel) + logarithms
    return found if kernel.equal(found, term) and not kernel.undischarged(found) else None


def _quadratic(
    form: Term, vectors: list[Sym], matrices: list[Sym], mixed: Term, kernel: Context
) -> Term:
    """Its coefficient is read off where both matrices are the identity."""
    if not vectors:
        return form
    apart = vectors[0] - vectors[1]
    guess = op("dot", apart, op("matmul", op("inverse", mixed), apart))
    units: dict[Sym, Term] = {matrix: op("identity", matrix.shape[0]) for matrix in matrices}
    units[vectors[1]] = -vectors[0]
    ratio = kernel.simplify(substitute(form, units)) / kernel.simplify(substitute(guess, units))
    return mul(textbook(kernel.simplify(ratio), kernel.domain), guess)


def _determinants(term: Term, first: Sym, second: Sym, mixed: Term, kernel: Context) -> Term:
    """The normal form may hold a multiple of the mixture, which the identity again tells."""
    name, size = first.but(name="M", member=0, role="mixture"), first.shape[0]
    units: dict[Sym, Term] = dict.fromkeys((first, second), op("identity", size))
    split: dict[Term, Term] = {}
    for part in calls(term, "det"):
        if is_op(part.args[0], "add"):
            scale = kernel.simplify(op("trace", substitute(part.args[0], units)) / size)
            split[part] = op("det", scale * name) / (op("det", first) * op("det", second))
    named = textbook(replaced(term, split), (*kernel.domain, op("posdef", name)))
    return substitute(named, {name: mixed})
