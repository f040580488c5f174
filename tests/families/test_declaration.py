"""Declarations as users write them, and the messages for those that are wrong."""

import math
from pathlib import Path

import pytest
import sympy

from families.declaration import declare
from families.lookup import find_member, find_model, portable
from families.spelling import plain
from symbolic.errors import InputError
from symbolic.numeric.value import evaluate
from symbolic.reading import Scope, read
from symbolic.terms import Num, op

CASES = Path(__file__).parents[1] / "cases" / "families"
COIN = 't = "x"\nF = "log(1 + exp(theta))"\nsupport = "x in {0, 1}"\n'


def at(model, theta):
    return evaluate(model.at(model.log_normalizer, theta)).floats()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + COIN,
        COIN.replace("\n", "\r\n"),
        COIN.replace("t =", "T =", 1).replace("F =", "f =").replace("support", "Support"),
        't = ["x"]\nF = "θ + log(1 + e^(−θ))"\nsupport = "x ∈ {0, 1}"',
        "t = 'x'\nF = '\\log(1 + e^{\\theta})'\ncarrier = 1\nsupport = 'x in {0, 1}'",
        't = "k"\nF = "log(1 + exp(theta_1))"\nsupport = "k in {0, 1}"\nformat = 1',
        't = "x"\nsupport = "x in {0, 1}"',
        'density = "p^x*(1 - p)^(1 - x)"\nsupport = "x in {0, 1}"',
        'based_on = "bernoulli"\nt = "x"',
        't = "x"\nsupport = "{0, 1}"\ndomain = "(-inf, inf)"',
    ],
)
def test_a_file_means_the_same_however_it_is_typed(tmp_path, text):
    (tmp_path / "coin.toml").write_bytes(text.encode())
    model = find_model("coin.toml", tmp_path)
    assert at(model, op("log", 3)) == pytest.approx(1.3862943611198906)
    assert model.assumptions == ()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"```toml\n{COIN}```\n", "Markdown fence"),
        (COIN.replace("F = ", "F =\u00a0"), "no-break"),
        (COIN.replace('"x"', "“x”"), "curly quotes"),
        ("t = " + "[" * 5000, "nesting"),
    ],
)
def test_a_file_that_is_no_toml_names_the_cause(tmp_path, text, cause):
    (tmp_path / "coin.toml").write_bytes(text.encode())
    with pytest.raises(InputError, match=cause):
        find_model("coin.toml", tmp_path)


@pytest.mark.parametrize(
    ("text", "point", "value"),
    [
        ("convex(dot(x, x), x in reals^2)", "(3, 4)", 25),
        ("convex(-log(det(X)), X in reals^(2*2), X positive definite)", "[[2, 1], [1, 1]]", 0),
    ],
)
def test_a_convex_function_may_be_of_a_vector_or_a_matrix(text, point, value):
    assert at(find_model(text), read(point)) == pytest.approx(value)


def test_a_file_can_be_named_without_the_file(tmp_path):
    path = tmp_path / "counts (1).toml"
    path.write_text('t = "x"\nF = "n*exp(theta)"\n[parameters]\nn = { range = "n > 0" }')
    text = portable(f"{path}(n=3)")
    path.unlink()
    assert (find_model(text).name, at(find_model(text), Num(0))) == ("counts (1)", 3)


def test_sympy_expressions_are_formulas():
    x, a, b = sympy.symbols("x theta_1 theta_2")
    model = declare({"t": [x, x**2], "F": -(a**2) / (4 * b) - sympy.log(-b) / 2, "domain": b < 0})
    assert at(model, op("list", 2, -1)) == pytest.approx(1)


def test_a_sum_over_theta_makes_it_a_vector():
    model = declare({"t": "x", "F": "log(sum(exp(theta[i]), i, 1, K))"})
    assert [plain(size) for size in model.theta.shape] == ["K"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"t": "x", "F": "exp(theta)", "domian": "theta < 0"}, "Did you mean `domain`"),
        ({"t": "x", "F": "exp(theta)", "h": "1"}, "Did you mean `carrier`"),
        ({"t": "x", "F": "exp(theta)", "f": "theta^2"}, "given twice"),
        ({"t": "x"}, "needs `F`"),
        ({"t": "x", "F": "log(1 + exp(theta)"}, "in `F`"),
        ({"t": "x", "F": True}, "must be a formula"),
        ({"t": "x", "F": "exp(thta)"}, "thta"),
        ({"t": "x", "F": "theta_1^2 + theta_2^2"}, "same length"),
        ({"t": ["x", "x^2"], "F": "theta_1^2"}, "same length"),
        ({"t": ["x", "x^2"], "F": "theta_1^2 + theta_2^2 + theta_3^2"}, "same length"),
        ({"t": ["x", "x^2"], "F": "exp(theta)"}, "same length"),
        ({"t": "x", "F": "x*theta^2"}, "can't depend on x"),
        ({"t": "theta*x", "F": "theta^2"}, "theta"),
        ({"t": "x", "F": "n*exp(theta)"}, "known constant"),
        ({"t": "x", "F": "exp(theta)", "domain": "a > 0"}, "neither θ nor a constant"),
        ({"F": "exp(theta)", "support": "x > 0"}, "needs the statistic"),
        ({"t": "x", "F": "exp(theta)", "format": 2}, "format 2"),
        ({"t": "x", "F": "exp(theta)", "natural": "log(a)"}, "not listed"),
        ({"t": "x", "F": "-log(-theta)", "natural": "-a", "parameters": {"rate": "a"}}, "range"),
        ({"t": "x", "F": "__import__('os').system('true')"}, "in `F`"),
    ],
)
def test_a_wrong_declaration_names_its_fault(keys, message):
    with pytest.raises(InputError, match=message):
        declare(keys)


@pytest.mark.parametrize(
    ("name", "message"),
    [("not_convex", "convex"), ("two_pieces", "domain"), ("wrong_normalizer", "1.77")],
)
def test_what_is_no_family_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        find_model(f"{name}.toml", CASES)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gama", "Did you mean `gamma`"),
        ("gamma(shap=a)", "Did you mean `shape`"),
        ("gamma(rate=a, scale=b)", "not both"),
        ("gamma(a, b)", "needs a keyword"),
        ("gamma(shape=a", "brackets"),
        ("gamma(shape=-1)", "outside its range"),
        ("gamma(shape=beta)", "give `rate` too"),
        ("categorical(logits=z)", "softmax"),
        ("softmax(K=1)", "outside its range"),
        ("softmax(K=2.5)", "outside its range"),
        ("softmax(K=2, probs=(0.2, 0.3, 0.5))", "length 2"),
        ("softmax(K=9^9^9^9)", "past the limit"),
        ("gamma(SHAPE=a, shape=b)", "given twice"),
        ("normal(mean=1/0)", "takes a real value"),
        ("normal(mean=log(-1))", "takes a real value"),
        ("normal(mean=infinity)", "takes a real value"),
        ("binomial(trials=x)", "x is the sample"),
        ("missing.toml", "can't be read"),
        ('{ t = “x”, F = "exp(theta)" }', "curly quotes"),
        ('{ t = "x", F = "exp(theta)" ]', "not valid TOML|brackets"),
    ],
)
def test_a_wrong_name_or_keyword_names_its_fault(text, message):
    with pytest.raises(InputError, match=message):
        find_model(text)


@pytest.mark.parametrize("spelling", ["Gaussian", "NORMAL", " normal() ", "정규분포"])
def test_aliases_name_one_family(spelling):
    assert find_model(spelling) is find_model("normal")


@pytest.mark.parametrize("keywords", [{"sd": 2}, {"variance": 4}, {"precision": Num(1) / 4}])
def test_alternative_keywords_give_one_member(keywords):
    given = {key: Num(0) + value for key, value in ({"mean": 3} | keywords).items()}
    assert evaluate(find_member("normal", given).theta).floats() == [0.75, -0.125]


def test_logits_are_theta_itself():
    chart = find_model("softmax(logits=z)").ordinary
    assert chart.theta is chart.symbols[0]


def conditions(domain):
    return plain(op("and", *domain))


def test_the_assumptions_of_sympy_symbols_hold():
    x, n = sympy.Symbol("x", positive=True), sympy.Symbol("n", positive=True, integer=True)
    theta = sympy.Symbol("theta", positive=True)
    model = declare({"t": x, "F": n / theta - sympy.log(1 - theta)})
    assert conditions(model.domain) == "0 < θ < 1"
    assert conditions(model.constant_conditions) == "n > 0, n ∈ ℤ"


@pytest.mark.parametrize("name", ["θ", "\\theta", "theta_1"])
@pytest.mark.parametrize("support", [sympy.S.Naturals0, "x in naturals"])
def test_sympy_symbols_are_spelt_as_text_is(name, support):
    x, theta = sympy.Symbol("x"), sympy.Symbol(name)
    keys = {"t": x, "F": sympy.exp(theta), "carrier": 1 / sympy.factorial(x), "support": support}
    assert declare(keys).assumptions == ()


@pytest.mark.parametrize(
    ("support", "function"),
    [
        ({0, 1}, "log(1 + exp(theta))"),
        (sympy.FiniteSet(-1, 1), "log(2*cosh(theta))"),
        (sympy.Interval(0, sympy.oo), "-log(-theta)"),
        (sympy.S.Naturals, "theta - log(1 - exp(theta))"),
        ("[0, ∞)", "-log(-theta)"),
        (r"\{0, 1, \ldots\}", "-log(1 - exp(theta))"),
        ("ℕ₀", "-log(1 - exp(theta))"),
    ],
)
def test_a_set_is_a_support(support, function):
    assert declare({"t": "x", "F": function, "support": support}).assumptions == ()


def test_a_list_of_numbers_is_neither_a_set_nor_an_interval():
    with pytest.raises(InputError, match="`support` holds conditions"):
        declare({"t": "x", "F": "log(1 + exp(theta))", "support": [0, 1]})


def test_a_constant_may_be_any_real_and_the_sample_any_letter():
    model = declare({"t": "y", "F": "m*theta + theta^2/2", "domain": "m in reals"})
    assert [plain(s) for s in (*model.constants, model.sample)] == ["m", "y"]


def test_commas_part_the_statistics():
    model = declare({"t": "x, x^2", "support": "x in reals"})
    assert at(model, op("list", 0, -1)) == pytest.approx(0.5723649429247001)


def test_a_convention_takes_the_keywords_of_its_family():
    model = declare({"based_on": "binomial(trials=5)", "t": "x/n"})
    assert at(model, 5 * op("log", 3)) == pytest.approx(5 * 1.3862943611198906)


@pytest.mark.parametrize(
    ("keys", "value"),
    [
        ({"t": "x", "F": r"\sum_{k=1}^{n} \theta_k^2"}, "sum(theta[i]^2, i, 1, n)"),
        ({"t": "x", "F": "sum(theta^2)", "domain": "theta in reals^K"}, "dot(theta, theta)"),
        (
            {"F": "sum(w[i]*exp(theta[i]), i, 1, K)", "domain": ["w in reals^K", "w > 0"]},
            "dot(w, exp(theta))",
        ),
        (
            {
                "t": "x",
                "F": "dot(theta, A*theta)",
                "domain": ["theta in reals^d", "A in reals^(d*d)", "A positive definite"],
            },
            "dot(theta, A^T*theta)",
        ),
    ],
)
def test_shapes_are_found_wherever_they_are_given(keys, value):
    model = declare(keys)
    assert len(model.theta.shape) == 1
    expected = read(value, Scope.of(model.theta, *model.constants))
    assert model.kernel().equal(model.log_normalizer, expected)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"F": "exp(theta[i])"}, "the size of θ is not known"),
        ({"F": "a*exp(theta)", "domain": "a > 1, a < 0"}, "no values of the constants"),
        ({"F": "exp(theta)", "support": "x > 1, x < 0"}, "the support is empty"),
        ({"F": "theta", "t": "1", "support": "x in {0}"}, "must depend on the sample"),
        ({"F": "theta^2", "domain": ["theta > 0"] * 2001}, "more entries than the limit"),
        ({"F": "exp(eta)"}, "eta is the expectation parameter"),
    ],
)
def test_what_declares_nothing_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        declare({"t": "x"} | keys)


def test_a_numbered_entry_is_a_component():
    keys = {"t": ["x[1]", "2x[1]x[2]"], "support": ["x[1] in {0, 1}", "x[2] in {0, 1}"]}
    model = declare(keys)
    assert at(model, read("(log(2), log(3))")) == pytest.approx(math.log(1 + 1 + 2 + 2 * 9))
    assert at(declare({"F": "theta[1]^2 + theta[2]^4"}), read("(3, 2)")) == 25


def test_the_entries_of_a_short_vector_may_be_listed():
    model = declare({"t": ["x[1]", "x[2]"], "support": "x in reals^2, x > 0"})
    assert "kronecker" not in plain(op("and", model.log_normalizer, *model.domain))
    assert at(model, read("(-2, -3)")) == pytest.approx(-math.log(6))
    assert model.assumptions == ()


def test_the_trace_of_an_inverse_is_convex_where_the_matrix_is_positive():
    keys = {"F": "tr(inv(theta))", "domain": "theta in reals^(d*d), theta positive definite"}
    assert declare(keys).assumptions == ()
    with pytest.raises(InputError, match="not convex"):
        declare({**keys, "domain": keys["domain"].replace("positive", "negative")})
