"""What holds of every term: the value and the domain are kept, whatever happens in the search."""

import random
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from symbolic.budget import budget
from symbolic.numeric.enclosure import enclose
from symbolic.printing import plain
from symbolic.terms import HALF, ONE, PI, TWO, Sym, add, log, op
from symbolic.textbook import textbook
from symbolic.textbook.writer import Writer
from symbolic.trees import has_head

A, B, T = Sym("a"), Sym("b"), Sym("t")
DOMAIN = (op("gt", A, 0), op("gt", B, 0), op("lt", B, 1))
POINTS = [
    {A: Fraction(7, 3), B: Fraction(2, 7), T: Fraction(-5, 4)},
    {A: Fraction(1, 2), B: Fraction(1, 2), T: 0},
    {A: 1, B: Fraction(9, 10), T: 1},
]
CALLS = ["exp", "log", "log", "sqrt", "abs", "sin", "cos", "tanh", "Gamma", "digamma", "atan"]


def random_term(chance, depth):
    if not depth:
        return chance.choice([A, B, T, 1 - B, 1 + A, ONE, TWO, HALF, PI])
    left, right = random_term(chance, depth - 1), random_term(chance, chance.randrange(depth))
    power = op("pow", left, chance.choice([2, 3, -1, HALF, A]))
    call = op(chance.choice(CALLS), left)
    return chance.choice([left + right, left - right, left * right, left / right, power, call])


def test_random_terms_keep_their_value_wherever_they_have_one():
    compared = changed = 0
    for seed in range(300):
        raw = random_term(random.Random(seed), 3)
        written = textbook(raw, DOMAIN)
        changed += written is not raw
        for point in POINTS:
            if not isinstance(value := enclose(raw, point), Exception):
                other = enclose(written, point)
                assert not isinstance(other, Exception), (plain(raw), plain(written), point)
                assert abs(float(other - value)) <= 1e-9 * (1 + abs(float(value))), plain(raw)
                compared += 1
    assert compared > 500 and changed > 200


def test_a_wrong_candidate_is_refused(term, monkeypatch):
    monkeypatch.setattr(Writer, "candidates", lambda *_: [term("x + 2"), term("x + 1")])
    assert textbook(term("(2*x + 2)/2")) is term("x + 1")


def test_a_candidate_with_a_smaller_domain_is_refused(term, monkeypatch):
    monkeypatch.setattr(Writer, "candidates", lambda *_: [term("y^2/y")])
    assert textbook(term("abs(y) - abs(y) + y")) is not term("y^2/y")


def test_logarithms_are_not_parted_where_signs_are_unknown(term):
    assert plain(textbook(term("log(x*y) + 0"))) == "log(x y)"


def test_a_guard_stays(term):
    guarded = op("guarded", term("(exp(t) - 1)/t + t - t"))
    assert textbook(guarded) is op("guarded", term("(exp(t) - 1)/t"))


def test_unknown_functions_stay_as_written(term):
    unknown = op("kl", term("2*(a + b)"), term("-b + a"))
    assert textbook(unknown / 2 + unknown / 2) is unknown


@pytest.mark.parametrize("text", ["1/(a - a)", "log(0)", "oo", "(a + b + t + 1)^5000", "9^9^9^9"])
def test_terms_with_no_normal_form_come_back(term, text):
    assert textbook(term(text)).free == term(text).free


def test_without_time_the_term_comes_back_and_nothing_is_remembered(term):
    raw = term("exp(w)/(exp(w) + 1)")
    with budget(-1):
        assert textbook(raw) is raw
    assert plain(textbook(raw)) == plain(term("1/(1 + exp(-w))"))


def test_a_long_sum_is_written_as_a_short_one_is():
    etas = [Sym("eta", role="eta", component=k) for k in range(1, 61)]
    rest = add(1, *(-eta for eta in etas))
    domain = tuple(op("gt", value, 0) for value in (*etas, rest))
    raw = add(*(eta * log(eta / rest) for eta in etas)) + log(rest)
    assert textbook(raw, domain) is add(*(p * log(p) for p in (*etas, rest)))


CARDS = """
import sys
from families.lookup import find_model
from families.results import results
from families.spelling import plain
for name in sys.argv[1:]:
    for key, result in results(find_model(name)).items():
        print(*(f"{name} {key} {plain(form)}" for form in result.forms.values()), sep="\\n")
"""


def test_the_output_does_not_depend_on_what_came_before():
    def lines(*names):
        command = [sys.executable, "-X", "utf8", "-c", CARDS, *names]
        run = subprocess.run(
            command, capture_output=True, check=True, cwd=Path(__file__).parents[3]
        )
        return sorted(run.stdout.splitlines())

    names = ["normal", "dirichlet", "nakagami", "bernoulli", "wishart"]
    assert lines(*names) == lines(*reversed(names))


def test_a_long_polynomial_is_not_nested_without_end():
    written = textbook(add(*(k * T**k for k in range(1, 300))))
    assert enclose(written, {T: 1}) == 299 * 300 // 2


def test_a_condition_on_a_rewritten_part_is_the_terms_own(term):
    raw = term("(y/(x + x - 1 - x))^a + 1/Gamma(z + z)")
    assert plain(textbook(raw)) == "1/Γ(2z) + (y/(x − 1))^a"


def test_a_like_condition_on_another_part_is_not(term, monkeypatch):
    monkeypatch.setattr(Writer, "candidates", lambda *_: [term("(y - 1)/(x*(y - 1))")])
    assert "y − 1" not in plain(textbook(term("1/x + 0*y")))


def test_where_the_whole_is_refused_its_parts_are_written(term, monkeypatch):
    own = Writer.candidates

    def candidates(writer, part):
        return [term("q")] if has_head(part, "atan") else own(writer, part)

    monkeypatch.setattr(Writer, "candidates", candidates)
    assert textbook(term("0 + atan(q + q)")) is term("atan(2*q)")
