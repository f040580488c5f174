"""Which entry of the table an integrand is. Parameters are guessed, and the kernel checks them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from symbolic.conditions import comparison
from symbolic.errors import Unsupported
from symbolic.integration import table
from symbolic.integration.deltas import with_ends_apart
from symbolic.integration.features import Combination, Feature, combined, separated, written
from symbolic.integration.integral import Integral
from symbolic.integration.regions import Region, sum_of
from symbolic.integration.table import TABLE, Entry
from symbolic.kernel import Context, context
from symbolic.kernel.calculus import derivative
from symbolic.kernel.defined import is_infinite
from symbolic.kernel.explicit import folded
from symbolic.shapes import spread
from symbolic.terms import ONE, ZERO, Op, Sym, Term, exp, is_op, log, op, parts
from symbolic.trees import calls, has_head, substitute

Values = dict[Sym, Term]


@dataclass(frozen=True)
class Match:
    """The integrand is exp(constant) times the entry's, with these values."""

    entry: Entry
    values: Values
    constant: Term

    def filled(self, term: Term) -> Term:
        return folded(substitute(term, self.values))


def from_table(exponent: Term, region: Region, kernel: Context) -> Integral | None:
    """The logarithm of the total of exp(exponent). A scalar variable must be the table's own."""
    for match in matches(exponent, region, kernel):
        entry = match.entry
        conditions = tuple(map(match.filled, entry.converges))
        edges = (compared[1] for compared in map(comparison, conditions) if compared)
        if entry.sharp or not any(map(kernel.is_zero, edges)):
            value = with_ends_apart(match.filled(entry.logarithm), kernel)
            return Integral(value + match.constant, conditions, entry.sharp)
    return None


def matches(exponent: Term, region: Region, kernel: Context) -> Iterator[Match]:
    x, within = region.variable, kernel.assuming(*region.conditions)
    guess = _of_tensor if x.shape else _of_scalar
    found = separated(exponent, [x], within)
    for entry in TABLE:
        if (placed := _placed(entry.region, region, kernel)) is None:
            continue
        with suppress(Unsupported):
            for values in guess(entry, placed, found, within):
                filled = Match(entry, placed | values, ZERO).filled
                if any(x in value.free for value in values.values()):
                    continue
                if all(kernel.holds(filled(condition)) for condition in entry.requires):
                    rest = separated(exponent - filled(entry.exponent), [x], within)
                    if has_head(left := combined(rest), "delta"):
                        rest = separated(with_ends_apart(left, within), [x], within)
                    if not any(rest):
                        yield Match(entry, placed | values, combined(rest))


def _placed(own: Region, region: Region, kernel: Context) -> Values | None:
    """The values that make an entry's region this one."""
    x = region.variable
    kinds = [(r.kind, r.slack, r.total is None, len(r.variable.shape)) for r in (own, region)]
    if kinds[0] != kinds[1] or (x.symmetric != own.variable.symmetric):
        return None
    values: Values = {own.variable: x}
    ends = [(own.low, region.low), (own.high, region.high), (own.total, region.total)]
    for standard, actual in (*zip(own.variable.shape, x.shape, strict=True), *ends):
        if standard is None or actual is None or standard is actual:
            continue
        if is_infinite(standard) or is_infinite(actual):
            return None
        if isinstance(standard, Sym) and standard not in values:
            values[standard] = actual
        elif not kernel.equal(substitute(standard, values), actual):
            return None
    return values


def _of_scalar(
    entry: Entry, placed: Values, found: Combination, within: Context
) -> Iterator[Values]:
    """The exponent is linear in each parameter, but for the order n of some series."""
    u, n = table.u, table.n
    values: Values = {}
    if n in entry.exponent.free and n not in placed:
        values[n] = _order(combined(found), within, rising=bool(entry.converges))
        if u in values[n].free:
            return
    standard = substitute(entry.exponent, placed | values)
    plain = within if n in entry.exponent.free else context(entry.region.conditions)
    expected = separated(standard, [u], plain)
    if not found.keys() <= expected.keys() | {()}:
        return
    for feature, coefficient in expected.items():
        for parameter in coefficient.free & {table.a, table.b, table.c} if feature else ():
            offset = substitute(coefficient, {parameter: ZERO})
            value = (found.get(feature, ZERO) - offset) / derivative(coefficient, parameter)
            values[parameter] = within.simplify(value)
    yield values


def _order(exponent: Term, within: Context, rising: bool) -> Term:
    """n, if the ratio of successive terms is a multiple of (u + n)^±1/(u + 1)."""
    u = table.u
    ratio = exp(substitute(exponent, {u: u + 1}) - exponent) * (u + 1)
    line = within.simplify(ratio if rising else 1 / ratio)
    return within.simplify(line / derivative(line, u) - u)


def _of_tensor(
    entry: Entry, placed: Values, found: Combination, within: Context
) -> Iterator[Values]:
    x = placed[entry.region.variable]
    assert isinstance(x, Sym)
    varying = {feature: c for feature, c in found.items() if feature}

    def holding(*heads: str, present: bool = True) -> Combination:
        def applies(feature: Feature) -> bool:
            return any(x in call.free for call in calls(written(feature), *heads))

        return {f: c for f, c in varying.items() if applies(f) == present}

    def slope(part: Term) -> Term:
        return within.gradient(part, x)

    origin = {x: spread(ZERO, x)}
    match entry.region.kind, len(x.shape), entry.region.total:
        case "interval", 1, None:
            gradient = slope(combined(varying))
            curvature = within.simplify(-slope(gradient) / 2)
            yield {table.alpha: within.simplify(substitute(gradient, origin)), table.A: curvature}
        case "interval", 2, None:
            linear = within.simplify(substitute(slope(combined(varying)), origin))
            for feature, coefficient in varying.items():
                for rows, columns in _sandwiches(written(feature), x):
                    yield {table.M: linear, table.a: -coefficient, table.A: rows, table.B: columns}
        case "posdef", _, _:
            power = sum(holding("det").values(), (x.shape[0] + 1) / 2)
            yield {table.a: power, table.A: slope(-combined(holding("det", present=False)))}
        case "interval", _, _:
            rest = separated(log(1 - sum_of(x)), [x], within) if entry.region.slack else {}
            own = combined({f: c for f, c in varying.items() if f not in rest})
            if any(has_head(call, "sum") and x in call.free for call in calls(own, "log")):
                return
            logs = Sym("logs", x.shape, role="integration")
            powers = within.gradient(substitute(own, {x: exp(logs)}), logs)
            if logs not in powers.free:
                last = sum((varying.get(feature, ZERO) for feature in rest), ONE)
                yield {table.alpha: within.simplify(powers + 1), table.b: last}
        case "range", _, total:
            linear = slope(combined(holding("Gamma", "log", present=False)))
            if total is not None:
                yield {table.alpha: linear}
            else:
                yield from ({table.alpha: linear, table.n: n} for n in _orders(varying, x, within))
        case "sphere", _, _:
            yield {table.alpha: slope(combined(varying))}


def _orders(varying: Combination, x: Sym, within: Context) -> Iterator[Term]:
    """Guesses at n in Γ(n + Σx). The normal form takes whole steps out of it, as logarithms."""
    steps = sum(is_op(written(f), "log") and not has_head(written(f), "Gamma") for f in varying)
    for feature in varying:
        match written(feature):
            case Op("log", (Op("Gamma", (argument,)),)):
                yield within.simplify(argument - sum_of(x) + steps)


def _sandwiches(feature: Term, x: Sym) -> Iterator[tuple[Term, Term]]:
    """Guesses at A and B in tr(XᵀAXB)."""
    if not isinstance(feature, Op) or feature.head != "trace":
        return
    word = parts(feature.args[0], "matmul")
    if x in word and op("transpose", x) in word:
        word = word[word.index(x) + 1 :] + word[: word.index(x)]
        turn = word.index(op("transpose", x))
        sides = zip((word[turn + 1 :], word[:turn]), x.shape, strict=True)
        rows, columns = (op("matmul", *w) if w else op("identity", size) for w, size in sides)
        yield rows, columns
