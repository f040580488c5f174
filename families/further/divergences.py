"""A family's further divergences. All but Jeffreys' are functions of the skew Jensen divergence."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from families import quantities as q
from families.further import letters, means, overlap
from families.further.blockwise import each, paired
from families.further.calls import call
from families.further.charts import coordinates
from families.further.matrices import by_mixed_matrix, condition_by_mixed_matrix
from families.further.weights import (
    as_logarithm,
    as_mixtures,
    condition_as_mixture,
    preferred,
    termwise,
)
from families.model import Member, Model, pairing
from families.results import Derived, Lazy, Result
from families.roles import LOG_NORMALIZER
from symbolic.conditions import Domain
from symbolic.kernel.calculus import derivative
from symbolic.kernel.defined import conditions_of
from symbolic.phrases import Phrase, phrase
from symbolic.shapes import shape
from symbolic.terms import (
    HALF,
    MINUS_ONE,
    ONE,
    TWO,
    ZERO,
    Op,
    Sym,
    Term,
    exp,
    is_op,
    mul,
    op,
    parts,
)
from symbolic.textbook import textbook
from symbolic.textbook.measure import cost
from symbolic.trees import has_head, substitute

PAIR = q.member(1), q.member(2)

OF_JENSEN: dict[str, Callable[[Term, Term], Term]] = {
    "skew_jensen": lambda _, gap: gap,
    "bhattacharyya": lambda _, gap: gap,
    "hellinger2": lambda _, gap: 1 - exp(-gap),
    "renyi": lambda order, gap: gap / (1 - order),
    "alpha_divergence": lambda order, gap: (1 - exp(-gap)) / (order * (1 - order)),
    "chi2": lambda _, gap: exp(-gap) - 1,
    "chernoff": lambda _, gap: gap,
}
"""Each divergence from its order, and the skew Jensen divergence of that order."""
_FIXED_ORDERS = {"bhattacharyya": HALF, "hellinger2": HALF, "chi2": TWO}
_ITSELF = ("skew_jensen", "bhattacharyya", "chernoff")


def members(model: Model) -> tuple[Member, Member]:
    first, second = (Member(model, model.of_member(model.theta, k)) for k in (1, 2))
    return first, second


def order_of(model: Model, name: str) -> Term:
    if name == "chernoff":
        return HALF if _is_symmetric(model) else letters.order(model).but(mark="star")
    return _FIXED_ORDERS.get(name) or letters.order(model)


def inside(model: Model, order: Term) -> Domain:
    return overlap.in_domain(overlap.mixed(order, *members(model)))


def by_convexity(gap: Term) -> Domain:
    """That F is defined at the mixture, where the kernel would search long for the reason."""

    def is_needed(bound: Term) -> bool:
        terms = parts(parts(bound, "gt")[0], "add")
        is_plain = all(term is ONE or is_op(parts(term, "sum")[0], "exp") for term in terms)
        return not is_plain and {1, 2} <= {symbol.member for symbol in bound.free}

    bounds = (c for c in conditions_of(gap) if is_op(c, "gt") and has_head(c, "exp", "det"))
    return tuple(filter(is_needed, bounds))


def _where_defined(gap: Term, domain: Domain) -> Domain:
    return tuple(dict.fromkeys((*domain, *by_convexity(gap))))


def tidy_jensen(gap: Term, order: Term, domain: Domain) -> Term:
    """The gap tidied as a whole, term by term, or as minus the logarithm of the overlap."""
    forms = [textbook(gap, domain := _where_defined(gap, domain))]
    if (by_matrix := by_mixed_matrix(gap, order, domain)) and cost(by_matrix) < cost(forms[0]):
        return by_matrix
    if not isinstance(order, Sym):
        return forms[0]
    apart = termwise(gap, domain)
    forms += filter(None, [as_logarithm(gap, order, domain)])
    mixed = [as_mixtures(form, order, domain) for form in forms]
    return preferred(as_mixtures(apart, order, domain), *mixed)


def _has_matrix(term: Term) -> bool:
    return any(symbol.symmetric for symbol in term.free)


def _tidy_overlap(gap: Term, domain: Domain) -> Term:
    match parts(gap, "mul"):
        case (sign, *scale, Op("log", (total,))) if sign is MINUS_ONE:
            return total ** mul(*scale)
    return textbook(exp(-gap), domain)


def _over(gap: Term, order: Term) -> Term:
    """J/(1 − α), with its sign turned if J is minus a logarithm."""
    sign, *rest = parts(gap, "mul")
    if sign is not MINUS_ONE:
        return mul(1 / (1 - order), gap)
    return mul(mul(*rest[:-1]) / (order - 1), rest[-1])


def _tidy(name: str, order: Term, gap: Term, domain: Domain) -> Term:
    """The divergence that has this gap."""
    short = tidy_jensen(gap, order, domain := _where_defined(gap, domain))
    if name in _ITSELF:
        return short
    if name in ("hellinger2", "alpha_divergence"):
        rest = 1 - as_mixtures(_tidy_overlap(short, domain), order, domain)
        return rest if name == "hellinger2" else mul(1 / (order * (1 - order)), rest)
    starts = (short,) if _has_matrix(gap) else (gap, short)
    whole = min((textbook(OF_JENSEN[name](order, start), domain) for start in starts), key=cost)
    whole = as_mixtures(whole, order, domain)
    if name == "chi2":
        return min(OF_JENSEN[name](order, short), whole, key=cost)
    # Where the gap has a factor 1 − α of its own, that should cancel.
    is_whole = _has_matrix(gap) or short is as_mixtures(textbook(gap, domain), order, domain)
    return whole if is_whole else preferred(_over(short, order), whole)


def _by_jensen(d: Derived, name: str, where: Domain = (), *notes: Phrase) -> Result:
    model, order, pair = d.model, order_of(d.model, name), members(d.model)
    found = d.result(
        name,
        call(name, *[order] * (order is letters.order(model)), *PAIR),
        overlap.skew_jensen(order, *pair),
        coordinates(model),
        (1, 2),
        where=(*where, *overlap.regular(*pair, overlap.mixed(order, *pair))),
        tidy=lambda gap, domain: (
            OF_JENSEN[name](order, gap) if model.is_abstract else _tidy(name, order, gap, domain)
        ),
        notes=notes,
        closed_form=name != "chernoff" or order is HALF,
    )

    def given(own: str) -> Domain:
        ranges = tuple(c for c in found.domains[own] if c not in found.given[own])
        bounds = (condition_as_mixture(c, order, ranges) for c in found.given[own])
        return tuple(condition_by_mixed_matrix(c, order, ranges) for c in bounds)

    return replace(found, given=Lazy({c: partial(given, c) for c in found.forms}))


def _finite(model: Model, order: Term) -> Phrase:
    if not model.domain:
        return phrase("further.always_finite")
    first, second = (letters.whole(model.of_member(model.theta, k)) for k in (1, 2))
    point = order * first + (1 - order) * second
    return phrase("further.finite_between" if order.free else "further.finite", point=point)


def _any_order(model: Model, order: Term, *apart: int) -> Domain:
    """Beyond 0 and 1 the condition is stated only where it is algebraic."""
    theta = (model.ordinary or model.natural).theta
    if has_head(op("and", *(model.at(c, theta) for c in model.domain)), "apply", "log"):
        return overlap.within(order)
    return (*(op("ne", order, point) for point in apart), *inside(model, order))


def jeffreys(d: Derived) -> Result:
    steps = (each(Term.__sub__, *d.pair(point)) for point in (d.model.theta, d.gradient))
    return d.result(
        "jeffreys", call("jeffreys", *PAIR), paired(*steps), "ordinary eta theta", (1, 2)
    )


def skew_jensen(d: Derived) -> Result:
    return _by_jensen(d, "skew_jensen", overlap.within(letters.order(d.model)))


def bhattacharyya(d: Derived) -> Result:
    return _by_jensen(d, "bhattacharyya")


def hellinger2(d: Derived) -> Result:
    return _by_jensen(d, "hellinger2")


def renyi(d: Derived) -> Result:
    order = letters.order(d.model)
    limit = phrase("further.limit", point=op("eq", order, 1), value=q.kl(*PAIR))
    # The kernel reduces a mixture of matrices only if neither weight is zero.
    where = _any_order(d.model, order, *[0] * _has_matrix(d.model.theta), 1)
    return _by_jensen(d, "renyi", where, _finite(d.model, order), limit)


def alpha_divergence(d: Derived) -> Result:
    order = letters.order(d.model)
    limits = (
        phrase("further.limit", point=op("eq", order, point), value=q.kl(*pair))
        for point, pair in ((1, PAIR), (0, PAIR[::-1]))
    )
    where = _any_order(d.model, order, 0, 1)
    return _by_jensen(d, "alpha_divergence", where, _finite(d.model, order), *limits)


def chi2(d: Derived) -> Result:
    return _by_jensen(d, "chi2", inside(d.model, TWO), _finite(d.model, TWO))


def _is_symmetric(model: Model) -> bool:
    """Whether the skew Jensen divergence is level at one half."""
    kernel, order = model.kernel(*model.members_domain(model.domain, 1, 2)), letters.order(model)
    slope = derivative(overlap.skew_jensen(order, *members(model)), order)
    return not model.is_abstract and kernel.is_zero(substitute(slope, {order: HALF}))


def _level(model: Model, order: Term) -> tuple[Term, Term]:
    """The two sides of the equation for the best order, in F."""
    first, second = (letters.whole(model.of_member(model.theta, k)) for k in (1, 2))
    rise = q.applied(LOG_NORMALIZER, first) - q.applied(LOG_NORMALIZER, second)
    slope = q.applied(LOG_NORMALIZER, order * first + (1 - order) * second, 1)
    return rise, pairing(first - second, slope)


def has_chord(d: Derived) -> bool:
    """Whether the best member has a closed form: that whose mean is the slope of the chord of F."""
    return not shape(d.model.theta) and d.dual.conjugate is not None


def by_chord(d: Derived, coordinates: str) -> tuple[Sym, Domain, Term, Term]:
    """A symbol for that slope, its range, its value, and the Chernoff information in the symbol."""
    model, chart, (first, second) = d.model, d.chart(coordinates), members(d.model)
    assert chart is not None
    mean, domain = letters.free_letter(model, "m", "w"), model.members_domain(chart.domain, 1, 2)
    span = means.with_mean(first, mean).conditions
    slope, height = (
        d.in_chart(term, chart, (1, 2))
        for term in (means.chord_slope(first, second), means.gap(mean, first))
    )
    return mean, span, _as_fraction(slope, domain), textbook(height, (*domain, *span))


def _as_fraction(quotient: Term, domain: Domain) -> Term:
    """Tidy, and one factor, which can stand anywhere in a product."""
    match tidy := textbook(quotient, domain):
        case Op("mul", (Op("div", (top, bottom)), *rest)):
            return mul(top, *rest) / bottom
        case Op("add"):
            return op("div", *(textbook(side, domain) for side in parts(quotient, "div")))
    return tidy


def chernoff(d: Derived) -> Result:
    model = d.model
    if (order := order_of(model, "chernoff")) is HALF:
        return _by_jensen(d, "chernoff", (), phrase("further.chernoff_half"))
    if not has_chord(d):
        note = phrase("further.chernoff", order=order, equation=op("eq", *_level(model, order)))
        return replace(_by_jensen(d, "chernoff", overlap.within(order), note), is_checkable=False)

    def form(coordinates: str) -> Term:
        mean, _, slope, height = by_chord(d, coordinates)
        return substitute(height, {mean: slope})

    # Ordinary parameters that name one member only have no chord.
    own = {
        c: partial(form, c) for c in coordinates(model).split() if (k := d.chart(c)) and k.symbols
    }
    left, apart = call("chernoff", *PAIR), (op("ne", *d.pair(model.theta)),)
    return d.result("chernoff", left, ZERO, " ".join(own), (1, 2), own, apart, lambda t, _: t)
