"""The symbols that the further results bring in, kept apart from the family's own."""

from itertools import chain, count

from families.model import Model, blocks
from families.spelling import ORDERS
from symbolic.shapes import shape
from symbolic.terms import Op, Sym, Term
from symbolic.trees import fresh_index, substitute


def free_letter(model: Model, *letters: str, beside: tuple[Term, ...] = ()) -> Sym:
    own = (*model.constants, *(model.ordinary.symbols if model.ordinary else ()), *beside)
    return fresh_index(*own, *blocks(model.sample or model.theta), letters=letters)


def order(model: Model) -> Sym:
    return free_letter(model, *ORDERS)


def time(model: Model) -> Sym:
    return free_letter(model, "s", "u", "v")


def argument(model: Model) -> Term:
    """Of the generating functions."""
    return like_theta(model, "s", "u", "v")


def sample_size(model: Model) -> Sym:
    return free_letter(model, "n", "N", "M")


def response(model: Model) -> Sym:
    return free_letter(model, "y", "z", "w")


def like_theta(model: Model, *letters: str) -> Term:
    """A symbol with the blocks of θ, such as the sum of the statistics, whose names are free."""

    def named(letter: str) -> dict[Sym, Sym]:
        names = {
            b: f"{letter}_{b.component}" if b.component else letter for b in blocks(model.theta)
        }
        return {b: Sym(name, b.shape, b.symmetric) for b, name in names.items()}

    spare = (f"{letters[0]}{number}" for number in count(1))
    choices = map(named, chain(letters, spare))
    free = (
        c for c in choices if all(free_letter(model, s.name).name == s.name for s in c.values())
    )
    return substitute(model.theta, next(free))


def hatted(model: Model, term: Term) -> Term:
    """With θ, η and the ordinary parameters marked as estimates."""
    own = (*blocks(model.theta), *blocks(model.eta), *(model.ordinary or model.natural).symbols)
    return substitute(term, {symbol: symbol.but(mark="hat") for symbol in own})


def occurring(term: Term) -> int:
    """How many times a symbol is written."""
    return sum(map(occurring, term.args)) if isinstance(term, Op) else isinstance(term, Sym)


def whole(symbols: Term) -> Term:
    """One bold letter for the list of its components, which is too long for a sentence."""
    first, *others = blocks(symbols)
    return first.but(component=0, shape=shape(symbols)[:1], symmetric=False) if others else first
