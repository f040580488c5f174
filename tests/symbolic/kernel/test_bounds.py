"""Vast work is refused by its size, memory is given back, and threads don't meet."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from flint import fmpq

from symbolic.budget import Meter, budget, charge
from symbolic.errors import OutOfBudget
from symbolic.kernel import context
from symbolic.numeric.enclosure import Undefined, Unknown, enclose, precision
from symbolic.numeric.exact import ExactScope
from symbolic.numeric.search import counterexample
from symbolic.reading import Scope, read
from symbolic.terms import Sym, op

VAST = [
    "(a + b + c + d)^1999",
    "(a + 10^1000*b)^1999",
    "*".join(f"(a_{k} + b_{k})" for k in range(1, 31)),
    "exp(x^(10^8)/(x - 1))",
    "product(k^10000, k, 1, 1900)",
    "product(x + y + z + k, k, 1, 290)",
]


def term(text):
    return read(text, Scope.of())


@pytest.mark.parametrize("text", VAST, ids=lambda text: text[:30])
def test_a_vast_expansion_is_refused_by_its_size(text):
    with budget(120), pytest.raises(OutOfBudget, match="past the limit"):
        context().simplify(term(text))


def test_a_matrix_too_large_to_write_out_is_merely_not_proved_definite():
    assert not context().holds(op("posdef", -op("identity", 20)))


def test_a_hard_polynomial_is_left_unfactored():
    def factors(count):
        return context().factor(term(f"product(a + b + k, k, 1, {count}) + 0"))[1]

    assert (len(factors(10)), len(factors(40))) == (10, 1)


def test_nested_sums_are_not_written_out():
    cube = term("sum(sum(sum(i*j*k, k, 1, 900), j, 1, 900), i, 1, 900)")
    assert context().equal(cube, term("405450^3"))


def test_nested_loops_are_sized_together():
    with Meter() as meter:
        outcome = enclose(term("sum(sum(sum(1/(i + j + k), k, 1, 900), j, 1, 900), i, 1, 900)"))
    assert isinstance(outcome, Unknown) and meter.steps < 100_000


def test_a_long_loop_has_the_value_of_its_terms():
    assert enclose(term("sum(1/(k*(k + 1)), k, 1, 1000)")) == fmpq(1000, 1001)
    assert enclose(term("product((k + 1)/k, k, 1, 1000)")) == 1001
    assert isinstance(enclose(term("sum(1/(k - 700), k, 1, 1000)")), Undefined)


def test_a_deeply_shared_term_is_walked_once():
    with budget(120):
        assert context().sign(term("sigmoid(" * 30 + "u" + ")" * 30 + " - 1/10")) == 1


def test_a_long_sum_is_tried_at_few_points():
    long = term("sum(x*k*k*k*k*k*k*k*k*k*k*k*k*k*k*k*k*k*k*k, k, 1, 21000)")
    assert counterexample(long, long).points == 1


def test_a_slow_function_is_not_asked_for_many_digits():
    assert enclose(term("polygamma(3, -10^9 - 1/2)"), bits=10_000).lasting


def test_what_is_remembered_of_a_domain_in_constant_use_is_freed():
    with context().normalizer_for(Sym("x")) as normalizer:
        watched = weakref.ref(normalizer)
    del normalizer
    for _ in range(20):
        with context().normalizer_for(Sym("x")):
            charge(100_000)
    gc.collect()
    assert watched() is None


def test_a_thread_with_the_precision_and_one_with_a_question_do_not_wait_for_each_other():
    both = Barrier(2, timeout=60)

    def asks_for_numbers():
        with budget(60), context().normalizer_for(Sym("x")):
            both.wait()
            return context().sign(term("exp(7/3) - 10"))

    def asks_the_kernel():
        with budget(60), precision(256):
            both.wait()
            return ExactScope({}).value(term("log(49) - 2*log(7)"))

    with ThreadPoolExecutor() as pool:
        answers = [pool.submit(asks_for_numbers), pool.submit(asks_the_kernel)]
        assert [answer.result() for answer in answers] == [1, 0]
