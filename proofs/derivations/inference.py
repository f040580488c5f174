"""The results for inference, step by step."""

from collections.abc import Iterator

from families import quantities as q
from families.further import inference, letters, priors
from families.further.blockwise import paired, plus
from families.model import pairing
from families.results import Result
from proofs.derivations.substitution import begin, conclude
from proofs.steps.subject import Subject
from proofs.steps.working import Working
from symbolic.kernel.entries import items
from symbolic.phrases import phrase
from symbolic.terms import exp, op
from symbolic.textbook import textbook
from symbolic.trees import substitute


def generating(s: Subject, result: Result) -> Iterator[Working]:
    step = letters.argument(s.model)
    moved, tilt = plus(s.theta(), step), exp(pairing(step, s.t))
    rise = s.F(moved) - s.F(s.theta())
    shifted = exp(rise) * q.density(q.member_at(moved), s.x)
    mean = (
        begin(s, s.mean(exp(paired(step, s.model.statistic or s.t))), "tilt", result)
        .then(s.integral(tilt * s.density()), "expectation")
        .then(s.integral(shifted), "density", outline=True)
        .then(exp(rise), "total_probability", outline=True)
    )
    if result.name == "cgf":
        yield mean
        mean = begin(s, result.left, "", result).using(mean).then(rise, "take_logs", outline=True)
    yield conclude(mean, result)


def cumulants(s: Subject, result: Result) -> Iterator[Working]:
    orders = inference.cumulant_orders(s.model)
    rows = zip(orders, items(result.left), items(result.value), strict=True)
    for count, ((block, order), left, value) in enumerate(rows):
        slope = s.F(s.theta(), order)
        if block is not s.theta():
            slope = s.F(s.theta())
            for _ in range(order):
                slope = q.grad(slope, block)
        working = begin(s, left, "" if count else "cumulants", result)
        yield conclude(working.then(slope, "cumulant", outline=True), result, value)


def mle(s: Subject, result: Result) -> Iterator[Working]:
    """The mean of the data stands as a plain symbol, since it doesn't move with θ."""
    model, data = s.model, inference.observed(s.model)
    slope = q.grad(inference.exponent(model, data), s.theta())
    intro = phrase("further.intro.likelihood", size=data.count, total=data.total)
    score = data.total - data.count * s.F(s.theta(), 1)
    yield Working(s, slope, intro).then(score, "differentiate", outline=True)
    mean, theta = (letters.hatted(model, point) for point in (s.eta(), s.theta()))
    matching = Working(s, s.F(theta, 1), phrase("further.intro.matching"))
    yield matching.then(mean, "mean_parameter", outline=True)
    rule = "in_eta" if result.closed_form else "put_in"
    yield begin(s, result.left, "", result).then(result.value, rule, outline=True)


def conjugate_prior(s: Subject, result: Result) -> Iterator[Working]:
    yield _updated(s)
    yield conclude(begin(s, result.left, "kernel", result), result)


def _updated(s: Subject) -> Working:
    model = s.model
    prior, data = inference.imagined(model), inference.observed(model)
    start = exp(inference.exponent(model, prior)) * exp(inference.exponent(model, data))
    intro = phrase("further.intro.bayes", size=data.count, total=data.total)
    after = exp(inference.exponent(model, prior + data))
    return Working(s, start, intro).then(after, "add_exponents", outline=True)


def posterior(s: Subject, result: Result) -> Iterator[Working]:
    model, found = s.model, priors.recognised(s.model)
    if found is None or result.coordinates != "ordinary":
        yield _updated(s).then(result.value, "put_in")
        return
    points = priors.sample_of(found.prior.member(found.prior.theta))
    step = textbook(
        inference.gain_of(model, found, inference.evidence(model)[0]), model.constant_conditions
    )
    shown = dict(zip(points, found.likelihood.shown, strict=True))
    statistic = substitute(found.prior.statistic or step, shown)
    intro = phrase("further.intro.gain", statistic=statistic, step=step)
    working = Working(s, result.left, intro, result.domains["ordinary"])
    yield working.then(result.value, "bayes", outline=True)


def canonical_link(s: Subject, result: Result) -> Iterator[Working]:
    working = begin(s, result.left, "link", result).then(s.theta(), "definition", outline=True)
    yield conclude(working, result)


def variance_function(s: Subject, result: Result) -> Iterator[Working]:
    working = begin(s, result.left, "variance", result)
    working.then(q.covariance(s.t, s.p()), "definition", outline=True)
    yield conclude(working.then(s.F(s.theta(), 2), "variance_is_hessian", outline=True), result)


def deviance(s: Subject, result: Result) -> Iterator[Working]:
    y = letters.response(s.model)
    shortfall = op("add", s.conjugate(y), -(s.theta() * y - s.F(s.theta())))
    working = begin(s, result.left, "deviance", result, response=y)
    yield conclude(working.then(2 * shortfall, "definition", outline=True), result)
