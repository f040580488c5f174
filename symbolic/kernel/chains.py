"""Products of matrices as atoms.

A chain is a word of matrices with an index or a vector at each end: (AB)ᵢⱼ, (Av)ᵢ, uᵀAv, δᵢⱼ. A sum
over an index joins the two chains that hold it, so Σᵢ uᵢvᵢ and u·v are one atom.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from symbolic.errors import Unsupported
from symbolic.kernel import forms, fractions
from symbolic.kernel.entries import entry
from symbolic.kernel.forms import Form, Monomial
from symbolic.shapes import shape
from symbolic.terms import ONE, TWO, Op, Sym, Term, by_order, is_op, op, parts

if TYPE_CHECKING:
    from symbolic.kernel.normal import Normalizer

Word: TypeAlias = tuple[Term, ...]


class Chain(NamedTuple):
    left: Term
    word: Word
    right: Term


def chain_of(atom: Term) -> Chain | None:
    match atom:
        case Op("delta", (i, j)):
            return Chain(i, (), j)
        case Op("index", (tensor, i)) if not is_op(tensor, "list"):
            *word, vector = parts(tensor, "matmul")
            return Chain(i, tuple(word), vector)
        case Op("index", (tensor, i, j)) if not is_op(tensor, "list"):
            return Chain(i, parts(tensor, "matmul"), j)
    return None


def product(*factors: Term) -> Term:
    return factors[0] if len(factors) == 1 else Op("matmul", factors)


def is_symmetric(n: Normalizer, matrix: Term) -> bool:
    match matrix:
        case Sym():
            return matrix.symmetric
        case Op("apply", (Sym() as function, order, _)):
            return function.symmetric or (order is TWO and not function.shape)
        case Op("inverse" | "transpose", (inner,)):
            return is_symmetric(n, inner)
        case Op("add" | "mul" | "div" | "matmul" | "outer" | "diag" | "identity" | "list"):
            if shape(matrix)[0] is shape(matrix)[1]:
                i, j = n.open_indices(matrix)
                difference = n.form(entry(matrix, i, j) - entry(matrix, j, i))
                return fractions.is_zero(with_deltas_settled(n, difference))
    return False


def transposed(n: Normalizer, word: Word) -> Word:
    def turned(letter: Term) -> Term:
        if isinstance(letter, Op) and letter.head == "transpose":
            return letter.args[0]
        return letter if is_symmetric(n, letter) else op("transpose", letter)

    return tuple(turned(letter) for letter in reversed(word))


def inverted(letter: Term) -> Term:
    match letter:
        case Op("transpose", (inner,)):
            return op("transpose", inverted(inner))
        case Op("inverse", (inner,)):
            return inner
    return op("inverse", letter)


def _reduced(word: Word) -> Word:
    kept: list[Term] = []
    for letter in word:
        if kept and inverted(kept[-1]) is letter:
            kept.pop()
        else:
            kept.append(letter)
    return tuple(kept)


def _key(word: Word) -> list[object]:
    return [letter.order for letter in word]


def chain_form(n: Normalizer, chain: Chain) -> Form:
    """Of the chain and its transpose, always the same one is written."""
    left, word, right = chain.left, _reduced(chain.word), chain.right
    turned = transposed(n, word)
    ways = [(bool(shape(a)), a.order, _key(w)) for a, w in ((left, word), (right, turned))]
    if ways[1] < ways[0]:
        left, word, right = right, turned, left
    if shape(left):
        return n.atom(op("dot", left, product(*word, right)))
    if shape(right):
        return n.atom(op("index", product(*word, right), left))
    if word:
        return n.atom(op("index", product(*word), left, right))
    return n.form(op("delta", left, right))


def _trace_form(n: Normalizer, word: Word, size: Term) -> Form:
    word = _reduced(word)
    while len(word) > 1 and inverted(word[0]) is word[-1]:
        word = word[1:-1]
    if not word:
        return n.form(size)
    turns = [w[k:] + w[:k] for w in (word, transposed(n, word)) for k in range(len(word))]
    return n.atom(op("trace", product(*min(turns, key=_key))))


def ending_in(n: Normalizer, chain: Chain, index: Term) -> Chain:
    return (
        chain if chain.right is index else Chain(chain.right, transposed(n, chain.word), chain.left)
    )


def joined(n: Normalizer, monomial: Monomial, index: Sym) -> Form | None:
    """The sum of the monomial over the index, if the index only links two ends of chains."""
    low, high = n.ranges[index]
    found: list[Chain] = []
    for atom, power in sorted(monomial, key=lambda pair: pair[0].order):
        chain = chain_of(atom)
        if chain is None or power not in (1, 2) or is_op(atom, "delta"):
            return None
        assert isinstance(atom, Op)
        if len(atom.args) - 1 != len(shape(atom.args[0])):
            raise Unsupported("a vector or matrix has the wrong number of indices")
        slots = zip(atom.args[1:], shape(atom.args[0]), strict=True)
        if index in atom.args[0].free or any(
            i is not index or n.canonical(size) is not high for i, size in slots if index in i.free
        ):
            return None
        found += [chain] * int(power)
    if low is not ONE or sum((c.left is index) + (c.right is index) for c in found) != 2:
        return None
    if len(found) == 1:
        return _trace_form(n, found[0].word, high)
    first, second = (ending_in(n, chain, index) for chain in found)
    return chain_form(n, Chain(first.left, first.word + transposed(n, second.word), second.left))


def with_deltas_settled(n: Normalizer, form: Form) -> Form:
    """δᵢⱼ f(j) as δᵢⱼ f(i)."""
    if not any(is_op(atom, "delta") for monomial in form for atom, _ in monomial):
        return form
    settled = []
    for key, rest in forms.grouped(form, lambda atom: is_op(atom, "delta")).items():
        for delta in sorted((atom for atom, _ in key), key=by_order):
            assert isinstance(delta, Op)
            i, j = delta.args
            if (
                isinstance(j, Sym)
                and j in n.ranges
                and (i not in n.ranges or n.ranges[i] == n.ranges[j])
            ):
                rest = n.at(forms.to_term(rest), j, i)
        settled.append(forms.multiply({key: forms.rational(1)}, rest))
    return forms.total(settled)
