"""What is made of the metric, and the two straight paths, step by step."""

from collections.abc import Iterator

from families import quantities as q
from families.further import lengths
from families.further.charts import metric_in
from families.further.geometry import along
from families.model import Chart, as_point, pairing
from families.results import Result, moved
from proofs.derivations.changes import cite
from proofs.derivations.information import quadratic_form
from proofs.derivations.substitution import begin, conclude, put_in
from proofs.steps.subject import Subject, inverted
from proofs.steps.working import Working
from symbolic.conditions import positive
from symbolic.kernel.entries import items
from symbolic.phrases import phrase
from symbolic.shapes import shape
from symbolic.terms import Term, log, op, sqrt
from symbolic.textbook import textbook


def _chart(s: Subject, result: Result) -> Chart:
    chart = s.derived.chart(result.coordinates)
    assert chart is not None
    return chart


def _information(s: Subject, result: Result) -> Term:
    if result.coordinates == "theta":
        return s.fisher(s.theta())
    return q.fisher(s.p(), *_chart(s, result).symbols)


def _written(s: Subject, result: Result) -> Working:
    """The metric in the result's coordinates, which the card has derived."""
    return put_in(begin(s, _information(s, result), "information", result), result)


def _determinant(matrix: Term) -> Term:
    return op("det", matrix) if shape(matrix) else matrix


def _by_definition(s: Subject, result: Result, formula: Term) -> Working:
    """The information is a covariance, and so definite, which the kernel may need to be told."""
    regular = positive(_determinant(_information(s, result)))
    working = begin(s, result.left, result.name, result, regular)
    return conclude(working.then(formula, "definition", outline=True), result)


def cramer_rao(s: Subject, result: Result) -> Iterator[Working]:
    yield _by_definition(s, result, inverted(_information(s, result)))


def jeffreys_prior(s: Subject, result: Result) -> Iterator[Working]:
    yield _by_definition(s, result, sqrt(_determinant(_information(s, result))))


def natural_gradient(s: Subject, result: Result) -> Iterator[Working]:
    matrix, point = _information(s, result), as_point(_chart(s, result).symbols)
    score = q.grad(log(s.density()), point)
    raised = op("matmul", inverted(matrix), score) if shape(matrix) else score / matrix
    yield _by_definition(s, result, raised)


def metric(s: Subject, result: Result) -> Iterator[Working]:
    working = begin(s, result.left, "metric", result)
    if s.model.is_abstract:
        working.then(pairing(s.step, moved(s.eta())), "fisher_moves", outline=True)
    if s.model.is_abstract or not shape(s.theta()):
        yield conclude(working, result)
    else:
        yield quadratic_form(working, result, result.coordinates)


def christoffel(s: Subject, result: Result) -> Iterator[Working]:
    yield (written := _written(s, result))
    if not result.in_rows:
        slope = q.grad(written.last, *_chart(s, result).symbols)
        working = begin(s, result.left, "christoffel", result, positive(written.last))
        working.then(op("mul", 1 / (2 * written.last), slope), "definition")
        yield working.then(result.value, "differentiate", outline=True)
        return
    for k, (left, value) in enumerate(zip(items(result.left), items(result.value), strict=True)):
        working = begin(s, left, "" if k else "christoffel", result)
        yield working.then(value, "christoffel", outline=True)


def curvature(s: Subject, result: Result) -> Iterator[Working]:
    yield _written(s, result)
    g, domain = metric_in(s.model, _chart(s, result)), result.domains[result.coordinates]
    quotient = op("div", *(textbook(g.kernel.simplify(t), domain) for t in (g.riemann, g.area)))
    working = begin(s, result.left, "curvature", result, positive(g.determinant))
    working.then(quotient, "riemann", outline=True)
    yield cite(working, result.value, outline=True)


def path(s: Subject, result: Result) -> Iterator[Working]:
    point = along(s.derived, s.theta() if result.name == "theta_path" else s.eta())
    if result.coordinates == "ordinary":
        yield put_in(begin(s, point, result.name, result, point=point), result)
        yield begin(s, result.left, "", result).then(result.value, "in_ordinary", outline=True)
    else:
        working = begin(s, result.left, result.name, result, point=point)
        yield working.then(result.value, "put_in", outline=True)


def fisher_rao(s: Subject, result: Result) -> Iterator[Working]:
    model, working = s.model, begin(s, result.left, "length", result)
    if (length := lengths.arc_length(model)) is None:
        # The integral exists, since √F″ is continuous between two members.
        yield working.then(op("guarded", result.value), "definition", outline=True)
        return
    domain = model.members_domain(model.domain, 0)
    length, speed = (textbook(term, domain) for term in (length, lengths.speed(model)))
    yield (
        Working(s, q.grad(length, s.theta()), phrase("further.intro.antiderivative"))
        .then(speed, "differentiate", outline=True)
        .then(sqrt(s.fisher(s.theta())), "fisher")
    )
    rise = op("abs", model.of_member(length, 1) - model.of_member(length, 2))
    working.then(rise, "antiderivative", outline=True)
    working.coordinates = result.coordinates
    yield working.then(result.value, f"in_{result.coordinates}", outline=True)
