"""What the kernel trusts is true, as far as certified numbers can tell."""

from itertools import islice

import pytest

from symbolic.functions import FUNCTIONS
from symbolic.kernel import context
from symbolic.kernel.axioms import AXIOMS
from symbolic.kernel.calculus import derivative
from symbolic.numeric.enclosure import truth
from symbolic.numeric.search import Counterexample, counterexample, points
from symbolic.numeric.value import evaluate
from symbolic.reading import Scope, read_conditions
from symbolic.terms import Num, Sym, op
from symbolic.trees import free_symbols, substitute

d, x = Sym("d"), Sym("x")
SCOPE = Scope.of(
    *(Sym(name, (d,)) for name in "uv"), *(Sym(name, (d, d), symmetric=True) for name in "AB")
)


@pytest.mark.parametrize("axiom", AXIOMS, ids=lambda axiom: axiom.name)
def test_an_axiom_holds_at_many_points_and_the_kernel_applies_it(axiom, proves):
    domain = read_conditions(axiom.conditions, SCOPE) if axiom.conditions else ()
    for statement in read_conditions(axiom.statement, SCOPE):
        if statement.head == "eq":
            found = counterexample(*statement.args, domain, tries=8)
            assert not isinstance(found, Counterexample)
            assert found.points > 0
            assert proves(*statement.args, domain)
        else:
            sample = islice(points(domain, free_symbols(statement)), 12)
            verdicts = {truth(statement, point, 256) for point in sample}
            assert True in verdicts and False not in verdicts
            assert context(domain).holds(statement)


def call_of(name):
    """The function of x, and a point of its domain."""
    call = op(name, *[2] * (FUNCTIONS[name].arity - 1), x)
    domain = FUNCTIONS[name].domain(*call.args)
    inside = (Num(n) / 10 for n in (7, 23, -2))
    return call, next(at for at in inside if all(truth(c, {x: at}) for c in domain))


SCALAR = [name for name in FUNCTIONS if name not in ("softmax", "logsumexp")]


@pytest.mark.parametrize("name", SCALAR)
def test_a_derivative_agrees_with_a_difference_quotient(name):
    call, at = call_of(name)
    step = Num(1) / 10**12
    quotient = (substitute(call, {x: at + step}) - substitute(call, {x: at - step})) / (2 * step)
    slope = evaluate(derivative(call, x), {x: at}).floats()
    assert slope == pytest.approx(evaluate(quotient).floats(), rel=1e-10)


@pytest.mark.parametrize("name", [name for name in SCALAR if FUNCTIONS[name].definition])
def test_a_definition_agrees_with_the_function(name):
    call, at = call_of(name)
    defined = evaluate(FUNCTIONS[name].definition(*call.args), {x: at}).floats()
    assert defined == pytest.approx(evaluate(call, {x: at}).floats(), rel=1e-12)
