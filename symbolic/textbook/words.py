"""Words: products of vectors and matrices, alone or in a dot product or a trace."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from symbolic.kernel import chains, forms
from symbolic.kernel.forms import Form, Monomial
from symbolic.notation import members
from symbolic.shapes import shape
from symbolic.terms import Op, Term, is_op, op, parts
from symbolic.textbook import tensors
from symbolic.textbook.linear import linear_terms
from symbolic.textbook.measure import cost
from symbolic.textbook.summands import negated
from symbolic.trees import replaced

if TYPE_CHECKING:
    from symbolic.textbook.writer import Writer

Letters = tuple[Term, ...]

PRODUCTS = ("dot", "trace", "matmul", "outer")
HEADS = frozenset({*PRODUCTS, "det", "inverse", "transpose", "diag", "index"})
_MAX_WORDS = 16


def written(w: Writer, atom: Op) -> Term:
    """With each letter written, in the best of the word's spellings."""
    if atom.head not in PRODUCTS:
        return op(atom.head, *(_letter(w, letter) for letter in atom.args))
    ways = [tuple(_letter(w, letter) for letter in way) for way in _spellings(w, atom)]
    letters = min(ways, key=_disorder)
    if atom.head == "dot" and len(letters) == 3 and letters[0] is letters[2]:
        # The centre of the form's own member comes first: (μ₂ − μ₁)ᵀΣ₂⁻¹(μ₂ − μ₁).
        opposite = negated(letters[0])
        is_own = members(parts(opposite, "add")[0]) == members(letters[1]) != []
        if is_own and is_op(opposite, "add"):
            letters = opposite, letters[1], opposite
    return _spelt(atom.head, letters)


def _disorder(letters: Letters) -> tuple[object, ...]:
    """A word starts with an inverse or a bracket, and a transpose comes before its matrix."""
    turned = [place for place, letter in enumerate(letters) if is_op(letter, "transpose")]
    return (
        sum(map(cost, letters)),
        not is_op(letters[0], "inverse"),
        turned,
        not is_op(letters[0], "add"),
    )


def _letter(w: Writer, letter: Term) -> Term:
    if isinstance(letter, Op) and letter.head in ("inverse", "transpose"):
        return written(w, letter)
    return tensors.whole(w.term(letter))


def _letters(atom: Op) -> Letters:
    if atom.head in ("dot", "trace"):
        return (*atom.args[:-1], *parts(atom.args[-1], "matmul"))
    return atom.args


def _spelt(head: str, letters: Letters) -> Op:
    if head == "dot":
        return op("dot", letters[0], chains.product(*letters[1:]))
    return op("trace", chains.product(*letters)) if head == "trace" else Op(head, letters)


def _spellings(w: Writer, atom: Op) -> list[Letters]:
    """A dot product may be read backwards, and a trace from any of its letters."""
    letters = _letters(atom)
    if atom.head == "dot":
        return [letters, (letters[-1], *chains.transposed(w.n, letters[1:-1]), letters[0])]
    if atom.head == "trace":
        both = dict.fromkeys((letters, chains.transposed(w.n, letters)))
        return [way[k:] + way[:k] for way in both for k in range(len(way))]
    return [letters]


class _Weighted(NamedTuple):
    weight: fmpq
    word: Op


def merged(w: Writer, form: Form) -> Iterator[Term]:
    """Two words made one: by completing a square if that can be done, or else by a bracket."""
    alike: dict[tuple[Monomial, str], list[_Weighted]] = {}
    for rest, atom, c in linear_terms(form, *PRODUCTS, "diag"):
        alike.setdefault((rest, atom.head), []).append(_Weighted(c, atom))
    for rule in (_squares, _brackets):
        for (rest, _), words in alike.items():
            weights = {word: weight for weight, word in words}
            for one, other in combinations(words[:_MAX_WORDS], 2):
                for used, (weight, word) in rule(w, weights, one, other):
                    gone = {rest | {(atom, 1)} for atom in used}
                    left = {monomial: c for monomial, c in form.items() if monomial not in gone}
                    yield w.form(forms.add(left, {rest | {(word, 1)}: weight}))
                    return


_Square = Callable[[Term], Op]
_Merged = Iterator[tuple[list[Term], _Weighted]]


def _squares(w: Writer, weights: dict[Op, fmpq], one: _Weighted, other: _Weighted) -> _Merged:
    """a Q(u, u) + 2ab Q(u, v) + ab² Q(v, v) as a Q(u + bv, u + bv)."""
    if one.weight * other.weight < 0:
        return
    for square, u, v in _quadratic_forms(w, one.word, other.word):
        expanded = {atom for monomial in w.n.form(square(u + v)) for atom, _ in monomial}
        match list(expanded - {one.word, other.word}):
            case [Op() as cross] if weights.get(cross, 0) ** 2 == 4 * one.weight * other.weight:
                b = weights[cross] / one.weight / 2
                whole = _Weighted(one.weight / b.q**2, square(int(b.q) * u + int(b.p) * v))
                yield [one.word, other.word, cross], whole


def _quadratic_forms(w: Writer, one: Op, other: Op) -> Iterator[tuple[_Square, Term, Term]]:
    """Guesses at Q, u and v, for two words that may be Q(u, u) and Q(v, v)."""
    letters = _letters(one)
    if one.head == "dot":
        middles = dict.fromkeys(_centred(word)[0] for word in (one, other))
        for middle in sorted(middles, key=lambda m: any(is_op(x, "inverse") for x in m)):
            if (u := _half(one, middle)) and (v := _half(other, middle)):
                yield partial(_around, middle), u, v
    elif one.head == "trace":
        for way, places in _differences(w, letters, other):
            if len(places) == 2:
                k = min(places, key=lambda place: letters[place].size)
                yield partial(_replacing, one, letters[k]), letters[k], way[k]


def _around(middle: Letters, side: Term) -> Op:
    return _spelt("dot", (side, *middle, side))


def _replacing(word: Op, old: Term, new: Term) -> Op:
    return Op(word.head, tuple(replaced(argument, {old: new}) for argument in word.args))


def _centred(word: Op) -> tuple[Letters, Letters]:
    """The letter in the middle, if there is one, and those after it."""
    letters = _letters(word)
    centre, odd = divmod(len(letters), 2)
    return letters[centre : centre + odd], letters[centre + odd :]


def _half(word: Op, middle: Letters) -> Term | None:
    """u, if the word is uᵀAu with this middle; uᵀA⁻¹u is (A⁻¹u)ᵀA(A⁻¹u)."""
    own, half = _centred(word)
    if word.args[0] is not half[-1] or own not in (middle, tuple(map(chains.inverted, middle))):
        return None
    return chains.product(*(half if own == middle else own + half))


def _differences(w: Writer, letters: Letters, other: Op) -> Iterator[tuple[Letters, list[int]]]:
    """Each spelling of the other word with the same shapes, and where its letters differ."""
    for way in _spellings(w, other):
        if list(map(shape, way)) == list(map(shape, letters)):
            yield way, [k for k, letter in enumerate(letters) if letter is not way[k]]


def _brackets(w: Writer, weights: dict[Op, fmpq], one: _Weighted, other: _Weighted) -> _Merged:
    """Au + Av as A(u + v)."""
    letters = _letters(one.word)
    if len(letters) != len(_letters(other.word)):
        return
    size = one.weight.gcd(other.weight) * (1 if one.weight > 0 else -1)
    a, b = forms.exponent(one.weight / size), forms.exponent(other.weight / size)
    for way, places in _differences(w, letters, other.word):
        if len(places) == 1:
            [k] = places
            word = _spelt(
                one.word.head, (*letters[:k], a * letters[k] + b * way[k], *letters[k + 1 :])
            )
            yield [one.word, other.word], _Weighted(size, word)
