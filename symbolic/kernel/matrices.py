"""Vectors and matrices read back from the form of their entries; inverses and determinants."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from flint import fmpq

from symbolic.errors import Singular, Unsupported
from symbolic.functions import ENTRYWISE
from symbolic.kernel import chains, elementary, forms, fractions
from symbolic.kernel.chains import Chain
from symbolic.kernel.entries import entry, is_listed, items
from symbolic.kernel.explicit import explicit
from symbolic.kernel.forms import Form, Monomial
from symbolic.kernel.sign import Sign, plus, times
from symbolic.shapes import shape
from symbolic.terms import ONE, ZERO, Num, Op, Sym, Term, add, by_order, is_op, mul, op, parts
from symbolic.trees import substitute

if TYPE_CHECKING:
    from symbolic.kernel.normal import Normalizer

Combination: TypeAlias = dict[Term, Form]
"""Vectors or matrices, each with its scalar coefficient."""


def combination(n: Normalizer, tensor: Term) -> Combination:
    indices = n.open_indices(tensor)
    return read_back(n, n.form(entry(tensor, *indices)), indices)


def read_back(n: Normalizer, form: Form, indices: list[Sym]) -> Combination:
    form = fractions.cancelled(chains.with_deltas_settled(n, form))
    groups = forms.grouped(form, lambda atom: not atom.free.isdisjoint(indices))
    readers: dict[int, Callable[..., Term]] = {1: _vector, 2: _matrix}
    read = readers.get(len(indices), _by_entries)
    found = {read(n, key, *indices): coefficient for key, coefficient in groups.items()}
    return {word: found[word] for word in sorted(found, key=by_order)}


def to_tensor(n: Normalizer, found: Combination, indices: list[Sym]) -> Term:
    if not found:
        return Op("mul", (ZERO, next(iter(read_back(n, forms.constant(1), indices)))))
    return add(*(mul(n.written(coefficient), word) for word, coefficient in found.items()))


def rebuilt(n: Normalizer, tensor: Term) -> Term:
    if is_listed(tensor):
        return op("list", *map(n.canonical, items(tensor)))
    return to_tensor(n, combination(n, tensor), n.open_indices(tensor))


def _only_chain(monomial: Monomial) -> Chain | None:
    match list(monomial):
        case [(atom, 1)]:
            return chains.chain_of(atom)
    return None


def _vector(n: Normalizer, monomial: Monomial, i: Sym) -> Term:
    if not monomial:
        return op("ones", n.ranges[i][1])
    body = forms.to_term({monomial: fmpq(1)})
    return _without_index(n, body, i) or _by_entries(n, monomial, i)


def _without_index(n: Normalizer, term: Term, i: Sym) -> Term | None:
    """exp(θᵢ) as exp(θ)."""
    match term:
        case _ if i not in term.free:
            return term
        case Op("index", (vector, index)) if index is i and i not in vector.free:
            return vector if n.canonical(shape(vector)[0]) is n.ranges[i][1] else None
        case Op(head, arguments) if head in ENTRYWISE:
            lifted = [t for argument in arguments if (t := _without_index(n, argument, i))]
            return Op(head, tuple(lifted)) if len(lifted) == len(arguments) else None
    return None


def _matrix(n: Normalizer, monomial: Monomial, i: Sym, j: Sym) -> Term:
    shared = frozenset(pair for pair in monomial if {i, j} <= pair[0].free)
    rows = frozenset(pair for pair in monomial - shared if i in pair[0].free)
    if not shared:
        return op("outer", _vector(n, rows, i), _vector(n, monomial - rows, j))
    chain = _only_chain(shared)
    if chain and {chain.left, chain.right} == {i, j} and monomial == shared | rows:
        word, sizes = chains.ending_in(n, chain, j).word, (n.ranges[i][1], n.ranges[j][1])
        if not word and sizes[0] is sizes[1]:
            return op("diag", _vector(n, rows, i)) if rows else op("identity", sizes[0])
        if word and not rows:
            matrix = chains.product(*word)
            if matrix.free.isdisjoint((i, j)) and tuple(map(n.canonical, shape(matrix))) == sizes:
                return matrix
    return _by_entries(n, monomial, i, j)


def _by_entries(n: Normalizer, monomial: Monomial, *indices: Sym) -> Term:
    term = forms.to_term({monomial: fmpq(1)})
    for index in reversed(indices):
        term = n.bind("each", index, lambda v, t=term, k=index: substitute(t, {k: v}), term)  # type: ignore[misc]
    return term


def entry_form(n: Normalizer, tensor: Term, indices: tuple[Term, ...]) -> Form:
    """An entry of a symbol, an inverse or the value of an unknown function."""
    match tensor:
        case Op("inverse", (matrix,)) if is_listed(matrix) and all(
            isinstance(i, Num) for i in indices
        ):
            return n.form(explicit(op("index", tensor, *indices)))
        case Op("inverse", (matrix,)) if not is_listed(matrix):
            return _inverse_entry(n, matrix, *indices)
        case Op():
            tensor = n.uninterpreted(tensor)
    match tensor:
        case Op("apply", (function, _, at)) if not shape(function) and len(shape(at)) == 1:
            indices = tuple(sorted(indices, key=by_order))  # mixed partial derivatives commute
    chain = chains.chain_of(atom := op("index", tensor, *indices))
    return chains.chain_form(n, chain) if chain else n.atom(atom)


def _is_square_word(word: Term) -> bool:
    letters = parts(word, "matmul")
    special = is_op(word, "outer", "each", "diag", "identity")
    return not special and all(shape(letter)[0] is shape(letter)[1] for letter in letters)


def _primitive(n: Normalizer, found: Combination) -> tuple[Form, Term]:
    """A scalar, and the matrix that is left; it is the positive definite one, if either sign is."""
    if not found:
        raise Singular("the zero matrix has no inverse")
    scalar = next(iter(found.values()))
    if len(found) > 1:
        unit, powers = fractions.factor(scalar)
        below = {a: e for c in found.values() for a, e in fractions.together(c)[0].items() if e < 0}
        shared = {a: e for a, e in powers.items() if e > 0 and _divides_all(a, e, found)}
        scalar = forms.from_powers(below | shared, unit)
    left = {
        word: fractions.cancelled(elementary.divide(n, c, scalar))
        if len(found) > 1
        else forms.constant(1)
        for word, c in found.items()
    }
    if _sign_of_combination(n, left) is Sign.NEGATIVE:
        scalar, left = forms.scale(scalar, -1), {w: forms.scale(c, -1) for w, c in left.items()}
    return scalar, to_tensor(n, left, [])


def _divides_all(atom: Term, power: forms.Exponent, found: Combination) -> bool:
    return all(fractions.factor(c)[1].get(atom, 0) >= power for c in found.values())


def _check_square(n: Normalizer, matrix: Term) -> None:
    sizes = [n.canonical(size) for size in shape(matrix)]
    if len(sizes) != 2 or sizes[0] is not sizes[1]:
        raise Unsupported("only a square matrix has an inverse or a determinant")


def _inverse_entry(n: Normalizer, matrix: Term, i: Term, j: Term) -> Form:
    _check_square(n, matrix)
    match list((found := combination(n, matrix)).items()):
        case [(Op("identity"), scalar)]:
            value = n.form(op("delta", i, j))
        case [(Op("diag", (vector,)), scalar)]:
            value = n.form(op("delta", i, j) / entry(vector, i))
        case [(word, scalar)] if _is_square_word(word):
            letters = [chains.inverted(letter) for letter in reversed(parts(word, "matmul"))]
            if any(is_op(letter, "add", "mul") for letter in letters):
                value = n.form(entry(chains.product(*letters), i, j))
            else:
                value = chains.chain_form(n, Chain(i, tuple(letters), j))
        case _:
            scalar, rest = _primitive(n, found)
            value = chains.chain_form(n, Chain(i, (op("inverse", rest),), j))
    return elementary.divide(n, value, scalar)


def determinant(n: Normalizer, matrix: Term) -> Form:
    _check_square(n, matrix)
    if is_listed(matrix):
        return n.form(explicit(op("det", matrix)))
    size = shape(matrix)[0]
    match list((found := combination(n, matrix)).items()):
        case []:
            return {}
        case [(Op("identity"), scalar)]:
            value = forms.constant(1)
        case [(Op("diag", (vector,)), scalar)]:
            i = n.open_indices(vector)[0]
            value = n.form(op("product", entry(vector, i), i, ONE, size))
        case [(word, scalar)] if _is_square_word(word):
            value = forms.constant(1)
            for letter in parts(word, "matmul"):
                base, power = _plain_letter(letter)
                sign = -1 if sign_of_matrix(n, base) is Sign.NEGATIVE else 1
                whole = op("det", sign * base)
                own = n.form(whole) if is_op(base, "add", "mul") else n.atom(whole)
                value = forms.multiply(value, elementary.rational_power(n, own, power))
                scalar = forms.scale(scalar, sign)
        case _:
            scalar, rest = _primitive(n, found)
            value = n.atom(op("det", rest))
    return forms.multiply(value, elementary.power(n, scalar, n.form(size)))


def _plain_letter(letter: Term) -> tuple[Term, int]:
    match letter:
        case Op("transpose" | "inverse" as head, (inner,)):
            base, power = _plain_letter(inner)
            return base, -power if head == "inverse" else power
    return letter, 1


def sign_of_matrix(n: Normalizer, matrix: Term) -> Sign:
    """POSITIVE means symmetric and positive definite."""
    return _sign_of_combination(n, combination(n, matrix))


def _sign_of_combination(n: Normalizer, found: Combination, depth: int = 2) -> Sign:
    sign = Sign.ZERO
    for word, coefficient in found.items():
        own = _sign_of_word(n, word)
        sign = plus(sign, times(n.signs.of(coefficient), own) if own is not Sign.ANY else own)
    sign = Sign.ANY if Sign.NONZERO in sign else sign
    for known in n.facts.definite if depth else ():
        if sign in (Sign.POSITIVE, Sign.NEGATIVE):
            break
        if (ratio := _ratio(n, found, known)) is not None:
            rest = {
                w: c
                for w in {**found, **known}
                if not fractions.is_zero(
                    c := forms.subtract(found.get(w, {}), forms.multiply(ratio, known.get(w, {})))
                )
            }
            total = plus(n.signs.of(ratio), _sign_of_combination(n, rest, depth - 1))
            sign = total if Sign.NONZERO not in total else sign
    return sign


def _ratio(n: Normalizer, found: Combination, known: Combination) -> Form | None:
    """The multiple of `known` that has a term in common with `found`."""
    for word in (w for w in known if w in found and not is_op(w, "outer")):
        ratio = fractions.cancelled(elementary.divide(n, found[word], known[word]))
        if forms.as_constant(ratio) is not None or Sign.ZERO not in n.signs.of(known[word]):
            return ratio
    return None


def _sign_of_word(n: Normalizer, word: Term) -> Sign:
    match word:
        case Op("identity"):
            return Sign.POSITIVE
        case Op("diag", (vector,)):
            sign = n.signs.of(n.form(entry(vector, *n.open_indices(vector))))
            return Sign.ANY if Sign.NONZERO in sign else sign
        case Op("outer", (left, right)) if left is right:
            return Sign.NONNEGATIVE
        case Op("inverse", (inner,)):
            return sign_of_matrix(n, inner) & Sign.NONZERO if _is_definite(n, inner) else Sign.ANY
        case Op("matmul", (first, *middle, last)) if chains.transposed(n, (first,)) == (last,):
            sign = _sign_of_word(n, chains.product(*middle)) if middle else Sign.POSITIVE
            return sign if _is_definite(n, first) or sign is Sign.ANY else sign | Sign.ZERO
    for known in n.facts.definite:
        if list(known) == [word] and (sign := n.signs.of(known[word])) in _DEFINITE:
            return sign
    return Sign.ANY


_DEFINITE = (Sign.POSITIVE, Sign.NEGATIVE)


def _is_definite(n: Normalizer, matrix: Term) -> bool:
    return shape(matrix)[0] is shape(matrix)[1] and sign_of_matrix(n, matrix) in _DEFINITE


def sign_of_atom(n: Normalizer, atom: Op) -> Sign:
    """Of a determinant, a trace, a quadratic form or an entry on a diagonal."""
    match atom.head, atom.args:
        case "det", (matrix,):
            signs = {Sign.POSITIVE: Sign.POSITIVE, Sign.NEGATIVE: Sign.NONZERO}
            return signs.get(sign_of_matrix(n, matrix), Sign.ANY)
        case "trace", (Op("matmul", (a, b)),) if _is_definite(n, a) and _is_definite(n, b):
            return times(sign_of_matrix(n, a), sign_of_matrix(n, b))
        case "trace", (matrix,):
            return sign_of_matrix(n, matrix)
        case "index", (matrix, i, j) if i is j and shape(matrix)[0] is shape(matrix)[1]:
            return Sign.ANY if is_listed(matrix) else sign_of_matrix(n, matrix)
        case "dot", (left, right) if parts(right, "matmul")[-1] is left:
            if word := parts(right, "matmul")[:-1]:
                return sign_of_matrix(n, chains.product(*word)) | Sign.ZERO
            return n.signs.of(n.form(entry(left, *n.open_indices(left)) ** 2))
        case "dot", (left, right) if not is_op(right, "matmul"):
            i = n.open_index(ONE, n.canonical(shape(left)[0]), atom)
            sign = n.signs.of(n.form(entry(left, i) * entry(right, i)))
            return plus(sign, sign)
    return Sign.ANY
