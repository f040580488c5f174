"""A log-density as a sum of products: statistics, times functions of the parameters."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from symbolic.budget import spend
from symbolic.conditions import in_range
from symbolic.integration.features import Feature, opened, separated, written
from symbolic.integration.regions import sum_of
from symbolic.kernel import Context
from symbolic.shapes import shape
from symbolic.terms import ONE, ZERO, Op, Sym, Term, op
from symbolic.trees import fresh_index, substitute

_Range = tuple[Sym, Term, Term]


@dataclass
class Tied(Exception):
    """A term holds both the sample and a parameter, and no rule takes them apart."""

    term: Term


def by_statistic(
    term: Term, sample: Collection[Sym], parameters: Collection[Sym], kernel: Context
) -> dict[Term, Term]:
    """Scalar, vector and matrix statistics, each with what it is paired with; 1 has the rest."""
    found: dict[Term, Term] = {}
    for statistic, coefficient in _products(term, ONE, (), sample, parameters, kernel):
        found[statistic] = found.get(statistic, ZERO) + coefficient
    for statistic in [key for key in found if shape(key)]:
        total, unit = _total(statistic, kernel)
        if (factor := found.pop(total, None)) is not None:
            found[statistic] += factor * unit
    return {statistic: kernel.simplify(coefficient) for statistic, coefficient in found.items()}


def _total(statistic: Term, kernel: Context) -> tuple[Term, Term]:
    """The sum or trace of a statistic, and what the statistic is paired with to give it."""
    size = shape(statistic)[0]
    if len(shape(statistic)) == 1:
        return kernel.simplify(sum_of(statistic)), op("ones", size)
    if shape(statistic) != (size, size):
        return statistic / 2, ZERO
    return kernel.simplify(op("trace", statistic)), op("identity", size)


def _products(
    term: Term,
    factor: Term,
    ranges: tuple[_Range, ...],
    sample: Collection[Sym],
    parameters: Collection[Sym],
    kernel: Context,
) -> Iterator[tuple[Term, Term]]:
    """Of factor · term, summed over the ranges. Sums open until the parameters come out."""
    indexed = kernel.assuming(*(c for limits in ranges for c in in_range(*limits)))
    for feature, coefficient in separated(term, sample, indexed).items():
        spend()
        if written(feature).free.isdisjoint(parameters):
            yield _as_tensors(written(feature), factor * coefficient, ranges, kernel)
        elif whole := _opened(feature, sample, parameters, indexed):
            body, inner = whole[0], (*ranges, whole[1:])
            yield from _products(body, factor * coefficient, inner, sample, parameters, kernel)
        else:
            raise Tied(next(atom for atom, _ in feature if not atom.free.isdisjoint(parameters)))


def _opened(
    feature: Feature, sample: Collection[Sym], parameters: Collection[Sym], kernel: Context
) -> tuple[Term, Sym, Term, Term] | None:
    tied = tuple(pair for pair in feature if not pair[0].free.isdisjoint(parameters))
    whole = opened(tied, sample, kernel)
    return whole and (whole[0] * written(pair for pair in feature if pair not in tied), *whole[1:])


def _as_tensors(
    statistic: Term, coefficient: Term, ranges: tuple[_Range, ...], kernel: Context
) -> tuple[Term, Term]:
    """An index that both sides hold is an axis. Any other is summed on its own side."""
    for index, low, high in reversed(ranges):
        if index in statistic.free and index in coefficient.free:
            continue
        if index in statistic.free:
            statistic = op("sum", statistic, index, low, high)
        else:
            coefficient = op("sum", coefficient, index, low, high)
    for index, low, high in reversed(ranges):
        if index in statistic.free:
            name = fresh_index(statistic, coefficient)
            statistic, coefficient = (
                op("each", substitute(side, {index: name}), name, low, high)
                for side in (statistic, coefficient)
            )
    if not ranges:
        return statistic, coefficient
    statistic = kernel.simplify(statistic)
    if isinstance(statistic, Op) and statistic.head == "transpose":
        return statistic.args[0], op("transpose", coefficient)
    if len(shape(statistic)) == 2 and kernel.equal(statistic, op("transpose", statistic)):
        coefficient = (coefficient + op("transpose", coefficient)) / 2
    return statistic, coefficient
