"""The decimals that a user wrote: those that may be roundings, and how to show them again."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction

from symbolic.printing import decimal_term
from symbolic.reading.entry import Side
from symbolic.terms import Num, Op, Term, as_integer
from symbolic.trees import replaced, subterms

_DECIMAL = re.compile(r"\d*\.\d+")
_SCIENTIFIC = re.compile(r"(?:\d*\.\d+|\d+)[eE]-\d\d?(?!\d)")
_MOST_PLACES = 20


def spellings(text: str, values: Iterable[Term]) -> dict[Term, Term]:
    """For each decimal of the text or of the given values, the term that prints it so."""
    numbers = (p.value for value in values for p in subterms(value) if isinstance(p, Num))
    given = (n for n in numbers if n.denominator > 1 and 10**_MOST_PLACES % n.denominator == 0)
    found = [Decimal(n.numerator) / n.denominator for n in given if abs(n.numerator) < 10**20]
    found += map(Decimal, (*_SCIENTIFIC.findall(text), *_DECIMAL.findall(text)))
    signed = (
        each for number in found if number != int(number) for each in (number, number.copy_negate())
    )
    return {Num(Fraction(number)): decimal_term(number) for number in signed}


def spelt(term: Term, decimals: Mapping[Term, Term]) -> Term:
    """For printing only."""
    return replaced(term, decimals)


def bare_decimals(side: Side, relation: str, text: str) -> tuple[Decimal, ...]:
    """The numbers of a side that is nothing but decimals. Beside ≈, a whole number is one too."""
    numbers, places = _numbers(side.term), side.decimals
    if places is None and relation == "≈" and as_integer(side.term):
        places = 0
    typed = {
        Fraction(decimal): len(decimal.partition(".")[2])
        for decimal in _DECIMAL.findall(text[side.start : side.end])
    }
    if places is not None:
        written = [places] * len(numbers)
    elif typed and numbers[1:]:
        # A whole number among decimals has as many places as the longest of them.
        written = [typed.get(abs(number), max(typed.values())) for number in numbers]
    else:
        return ()
    scaled = [(n * Fraction(10) ** k, k) for n, k in zip(numbers, written, strict=True)]
    is_decimal = all(number.denominator == 1 for number, _ in scaled)
    return tuple(Decimal(f"{number}E{-k}") for number, k in scaled) if is_decimal else ()


def _numbers(term: Term) -> list[Fraction]:
    match term:
        case Num(value):
            return [value]
        case Op("mul", (Num(sign), Num(value))) if abs(sign) == 1:
            return [sign * value]
        case Op("list", items) if all(inner := [_numbers(item) for item in items]):
            return [number for numbers in inner for number in numbers]
    return []
