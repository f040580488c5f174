"""Shorter forms of terms in a square root: no root in a denominator, and none inside another."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from symbolic.errors import Unsupported
from symbolic.inversion.scalar import product
from symbolic.kernel import Context
from symbolic.terms import HALF, Op, Term, add, is_op, log, mul, op, parts, sqrt
from symbolic.trees import calls, has_head, rewrite

_MAX_SIZE = 300


def has_root(term: Term) -> bool:
    return has_head(term, "sqrt") or any(power.args[1] is HALF for power in calls(term, "pow"))


def shortened(term: Term, kernel: Context) -> Term:
    """An equal term, by the kernel's proof, which is defined wherever this one is."""

    def at(node: Term) -> Term:
        match node:
            case Op("log", (inner,)):
                forms = (log(_shortest(inner, kernel)), -log(_shortest(1 / inner, kernel)))
                return min(forms, key=lambda form: form.size) if has_root(inner) else node
            case Op("sqrt" | "pow" | "asin") if has_root(node.args[0]):
                return _shortest(node, kernel)
        return node

    def joined(node: Term) -> Term:
        """The roots may cancel in the product of the arguments of two logarithms."""
        if not is_op(node, "add") or len(logs := _logarithms(parts(node, "add"))) != 2:
            return node
        one = at(log(mul(*(inner**side for side, inner in logs.values()))))
        rest = (term for term in parts(node, "add") if term not in logs)
        return min(rewrite(node, at), add(one, *rest), key=lambda form: form.size)

    return _shortest(rewrite(rewrite(term, joined), at), kernel) if has_root(term) else term


def _logarithms(terms: tuple[Term, ...]) -> dict[Term, tuple[int, Term]]:
    """Those that are ± the logarithm of a term in a root, with the sign and that term."""
    signed = ((term, side, side * term) for term in terms for side in (1, -1))
    return {
        term: (side, plain.args[0])
        for term, side, plain in signed
        if isinstance(plain, Op) and plain.head == "log" and has_root(plain)
    }


def _shortest(term: Term, kernel: Context) -> Term:
    if has_root(term):
        with suppress(Unsupported):
            if (plain := kernel.simplify(term)).size > _MAX_SIZE:
                return term
            for form in sorted(map(kernel.simplify, _forms(plain, kernel)), key=lambda t: t.size):
                if (
                    form.size < plain.size
                    and not kernel.undischarged(form)
                    and kernel.equal(form, plain)
                ):
                    return form
    return term


def _forms(term: Term, kernel: Context) -> Iterator[Term]:
    match term:
        case Op("asin", (x,)):
            yield op("atan", x / sqrt(1 - x**2))
    pieces = []
    for number, powers in kernel.monomials(term):
        factors = (_power(atom, exponent, kernel) for atom, exponent in powers.items())
        pieces.append(number * mul(*factors))
    yield add(*pieces)


def _power(atom: Term, exponent: Fraction, kernel: Context) -> Term:
    """Of a + b, where b holds the root. Its product with a − b holds none."""
    if not is_op(atom, "add") or not has_root(atom) or exponent.denominator > 2:
        return atom**exponent
    terms = [(c * product(tuple(p.items())), p) for c, p in kernel.monomials(atom)]
    b = add(*(term for term, powers in terms if any(e.denominator > 1 for e in powers.values())))
    a = kernel.simplify(atom - b)
    norm = kernel.simplify(a**2 - b**2)
    if exponent.denominator == 1:
        return ((a - b) / norm) ** -exponent if exponent < 0 else atom**exponent
    root, side = kernel.simplify(sqrt(norm)), kernel.sign(b)
    if has_root(root) or not side:
        return atom**exponent
    return (sqrt((a + root) / 2) + side * sqrt((a - root) / 2)) ** (2 * exponent)
