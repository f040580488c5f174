"""Formulas in a weight α, with their mixtures written as books do: α A + (1 − α) B."""

from contextlib import suppress

from symbolic.conditions import Domain, comparison, positive
from symbolic.errors import Unsupported
from symbolic.kernel import Context, context
from symbolic.kernel.calculus import derivative
from symbolic.shapes import shape
from symbolic.terms import ONE, ZERO, Op, Sym, Term, add, exp, log, mul, parts
from symbolic.textbook import textbook
from symbolic.textbook.measure import cost
from symbolic.trees import free_symbols, substitute

_PREFERENCE = 1.35
"""How much longer a form in the weights may be than the one that it replaces."""


def as_mixtures(term: Term, weight: Term, domain: Domain, from_start: bool = False) -> Term:
    """An equal term. A path, which runs `from_start`, has its (1 − s) first."""
    if not isinstance(term, Op) or weight not in term.free or not isinstance(weight, Sym):
        return term
    if term.head == "add":
        with suppress(Unsupported):
            if (found := _mixture(term, weight, context(domain), from_start)) is not None:
                return found
    if term.head == "mul" and (found := _geometric(term, weight, domain, from_start)) is not None:
        return found
    return Op(term.head, tuple(as_mixtures(a, weight, domain, from_start) for a in term.args))


def _geometric(term: Term, weight: Sym, domain: Domain, from_start: bool) -> Term | None:
    """Aᵅ B¹⁻ᵅ for B (A/B)ᵅ."""
    factors = [factor for factor in parts(term, "mul") if factor.free]
    moving = [factor for factor in factors if weight in factor.free]
    if not all(isinstance(f, Op) and f.head == "pow" and f.args[1] is weight for f in moving):
        return None
    first, second = (textbook(substitute(mul(*factors), {weight: e}), domain) for e in (ONE, ZERO))
    pair = first**weight, second ** (1 - weight)
    numbers = (factor for factor in parts(term, "mul") if not factor.free)
    found, kernel = mul(*numbers, *pair[:: -1 if from_start else 1]), context(domain)
    if not (first.free and second.free) or found.size > term.size + 2:
        return None
    return found if kernel.equal(found, term) and not kernel.undischarged(found) else None


def _is_polynomial(term: Term, weight: Sym) -> bool:
    if weight not in term.free or term is weight:
        return True
    match term:
        case Op("add" | "mul", arguments):
            return all(_is_polynomial(argument, weight) for argument in arguments)
        case Op("div" | "pow", (first, second)):
            return _is_polynomial(first, weight) and weight not in second.free
    return False


def _mixture(term: Term, weight: Sym, kernel: Context, from_start: bool) -> Term | None:
    """α A + (1 − α) B + α(1 − α) C, where the kernel finds the sum to be that."""
    if not _is_polynomial(term, weight):
        return None
    bend = kernel.simplify(-derivative(derivative(term, weight), weight) / 2)
    ends = (kernel.simplify(substitute(term, {weight: end})) for end in (ONE, ZERO))
    if weight in bend.free:
        return None
    first, second, cross = (textbook(part, kernel.domain) for part in (*ends, bend))
    if not first.free or not second.free:
        return None
    pair = mul(weight, first), mul(1 - weight, second)
    found = add(*pair[:: -1 if from_start else 1], mul(weight, 1 - weight, cross))
    if cost(found) > _PREFERENCE * cost(term) or not kernel.equal(found, term):
        return None
    return found if len(kernel.undischarged(found)) <= len(kernel.undischarged(term)) else None


def condition_as_mixture(condition: Term, weight: Term, domain: Domain) -> Term:
    """α A + (1 − α) B > 0, rather than an inequality that is solved for A."""
    if (compared := comparison(condition)) and compared[0] == "gt" and not shape(compared[1]):
        difference = context(domain).simplify(compared[1])
        if (found := as_mixtures(difference, weight, domain)) is not difference:
            return positive(found)
    return condition


def preferred(usual: Term, *others: Term) -> Term:
    """The form that books have, unless another is much more readable."""
    best = min(others, key=cost)
    return usual if cost(usual) <= _PREFERENCE * cost(best) else best


def as_logarithm(gap: Term, weight: Sym, domain: Domain) -> Term | None:
    """Minus the logarithm of the overlap, with a factor such as the number of trials in front."""
    kernel = context(domain)
    counts = (s for s in free_symbols(gap) if not s.member and s is not weight and not s.shape)
    scale = mul(*(n for n in counts if n not in kernel.simplify(gap / n).free))
    each = gap if scale is ONE else kernel.simplify(gap / scale)
    found = -scale * log(textbook(exp(-each), domain))
    return None if kernel.undischarged(found) else found


def termwise(term: Term, domain: Domain) -> Term:
    """A sum of weighted terms, with the weights left as they stand."""

    def tidy(summand: Term) -> Term:
        *weights, last = parts(summand, "mul")
        is_weighted = any(weight.free for weight in weights)
        return mul(*weights, textbook(last, domain)) if is_weighted else textbook(summand, domain)

    return add(*map(tidy, parts(term, "add")))
