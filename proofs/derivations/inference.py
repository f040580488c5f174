"""The results for inference, step by step."""

from collections.abc import Iterator

from families import quantities as q
from families.further import estimates, inference, letters, priors
from families.further.blockwise import paired, plus, scaled
from families.further.charts import is_part
from families.model import as_point, assigned, pairing
from families.results import Result
from proofs.derivations.substitution import begin, conclude
from proofs.steps.subject import Subject, bracketed
from proofs.steps.working import Working
from symbolic.conditions import positive
from symbolic.kernel.entries import items
from symbolic.phrases import phrase
from symbolic.terms import Term, exp, is_op, op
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


def _mle_of_part(s: Subject, result: Result, found: estimates.Estimate) -> Iterator[Working]:
    model, chart = s.model, s.model.ordinary
    assert chart is not None
    size, mean = letters.sample_size(model), letters.like_theta(model, "T", "U", "V")
    data, point = priors.Data(size, scaled(size, mean)), as_point(chart.symbols)
    means = assigned(s.eta(), mean) | assigned(letters.hatted(model, s.eta()), mean)
    domain = (*model.constant_conditions, *chart.domain, positive(size))

    def chain(start: Term, intro: str, *given: Term, **slots: Term) -> Working:
        working = begin(s, start, intro, result, **slots)
        working.given, working.coordinates = given, "ordinary"
        return working

    likelihood = inference.exponent(model, data, model.log_normalizer)
    written = textbook(model.at(likelihood, chart.theta), domain)
    score = textbook(model.kernel(*domain).gradient(written, point), domain)
    working = chain(inference.exponent(model, data), "likelihood", size=size, total=data.total)
    yield working.then(written, "put_in_ordinary", outline=True)
    yield chain(q.grad(written, point), "").then(score, "differentiate", outline=True)
    given = (positive(size), *(substitute(c, means) for c in found.conditions))
    root = substitute(result.value if result.closed_form else found.root, means)
    if found.reason == "shortfall":
        best = assigned(point, root)
        divergence = q.kl(
            q.member_at(textbook(substitute(chart.theta, best), (*domain, *given))), s.p()
        )
        gap = bracketed(substitute(written, best), -written)
        working = chain(gap, "shortfall", *given, estimate=op("eq", point, root))
        yield working.then(size * divergence, "kl", outline=True)
    elif found.reason == "unimodal":
        weight = textbook(substitute(found.weight, means), (*domain, *given))
        product = op("guarded", op("mul", size, root - point, weight), positive(weight))
        working = chain(score, "unimodal", *given, difference=root - point)
        yield working.then(product, "factor", outline=True)
    intro = "concave" * (found.reason == "concave")
    working = chain(result.left, intro, *result.given["ordinary"])
    yield working.then(result.value, "in_eta", outline=True)


def mle(s: Subject, result: Result) -> Iterator[Working]:
    """The mean of the data stands as a plain symbol, since it doesn't move with θ."""
    model, data = s.model, inference.observed(s.model)
    if is_part(model) and (found := estimates.of_model(model)):
        yield from _mle_of_part(s, result, found)
        return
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
    if found is None or not is_op(result.value, "law"):
        working = _updated(s)
        working.coordinates = result.coordinates
        yield working.then(result.value, "put_in")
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
