from fractions import Fraction as Q

import pytest
import sympy as sp

from symbolic.errors import InputError
from symbolic.functions import FUNCTIONS
from symbolic.numeric.enclosure import Undefined, enclose
from symbolic.sympy_bridge import from_sympy, to_sympy
from symbolic.terms import INFINITY, Num, Sym, exp, log, op, sqrt

x, i, K = map(Sym, "xiK")
v, A = Sym("v", (K,)), Sym("A", (K, K), symmetric=True)
eta = Sym("eta", (Num(2),), role="eta")


@pytest.mark.parametrize("head", sorted(FUNCTIONS.keys() - {"logsumexp", "softmax"}))
def test_functions_keep_their_values_both_ways(head):
    term = op(head, *(3, x)[-FUNCTIONS[head].arity :])
    at = next(
        a for a in (Q(7, 4), Q(-1, 4), Q(1, 3)) if not isinstance(enclose(term, {x: a}), Undefined)
    )
    expected, expression = float(enclose(term, {x: at})), to_sympy(term)
    assert float(expression.subs("x", sp.Rational(at)).evalf()) == pytest.approx(expected)
    assert float(enclose(from_sympy(expression), {x: at})) == pytest.approx(expected)


def test_names_are_plain_symbols():
    eta_1, eta_2, theta_2 = sp.symbols("eta_1 eta_2 theta_2")
    assert to_sympy(Sym("theta", role="theta", member=2)) == theta_2
    assert to_sympy(op("guarded", op("dot", eta, eta), op("gt", eta, 0))) == eta_1**2 + eta_2**2
    assert to_sympy(op("diag", eta)) == sp.diag(eta_1, eta_2)
    assert to_sympy(op("list", x, eta)) == (sp.Symbol("x"), sp.Matrix([eta_1, eta_2]))
    assert from_sympy(eta_2, [eta]) is op("index", eta, 2)


def test_symbolic_sizes():
    entries = sp.IndexedBase("v")
    expression = to_sympy(op("logsumexp", v)).subs("K", 2).doit()
    assert expression == sp.log(sp.exp(entries[1]) + sp.exp(entries[2]))
    share = to_sympy(op("softmax", v)).subs("K", 2)[1, 0].doit()
    assert share == sp.exp(entries[2]) / sp.exp(expression)
    fisher = to_sympy(op("diag", v) - op("outer", v, v)).subs("K", 2)
    assert fisher[0, 0].doit() == entries[1] - entries[1] ** 2
    assert fisher[0, 1].doit() == -entries[1] * entries[2]


def test_matrix_algebra():
    term = op("dot", v, op("matmul", op("inverse", A), exp(v))) + log(op("det", 2 * A))
    point = {A: [[2, 1], [1, 3]], v: [1, 2]}
    expression = to_sympy(term).subs("K", 2)
    values = {
        m: sp.ImmutableMatrix(point[A if m.name == "A" else v])
        for m in expression.atoms(sp.MatrixSymbol)
    }
    expression = expression.xreplace(values).replace(
        sp.FunctionMatrix, lambda *a: sp.FunctionMatrix(*a).as_explicit()
    )
    assert float(expression.doit()) == pytest.approx(float(enclose(term, point)))


def test_reading_keeps_the_familiar_layout():
    s, n = sp.Symbol("x", positive=True), sp.Symbol("i")
    assert from_sympy(3 / (2 * sp.sqrt(s))) is op("div", 3, 2 * sqrt(x))
    assert from_sympy(0.1 * s) is Q(1, 10) * x
    assert from_sympy([s, 2]) is op("list", x, 2)
    assert from_sympy(sp.Sum(s**n, (n, 0, sp.oo))) is op("sum", x**i, i, 0, INFINITY)
    assert from_sympy(s > 1) is op("gt", x, 1)


@pytest.mark.parametrize(
    "bad",
    [
        "x + 1",
        sp.I,
        sp.nan,
        sp.floor(sp.Symbol("x")),
        sp.zeta(sp.Symbol("x"), 2),
        None,
        float("nan"),
    ],
)
def test_what_has_no_counterpart_is_refused(bad):
    with pytest.raises(InputError):
        from_sympy(bad)


def test_a_dummy_is_not_the_symbol_of_its_name():
    k, dummy = sp.Symbol("k"), sp.Dummy("k")
    total = to_sympy(from_sympy(sp.Sum(k * dummy, (dummy, 1, 3))))
    assert total.doit() == 6 * k
