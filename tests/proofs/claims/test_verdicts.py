import tomllib
from decimal import Decimal
from pathlib import Path

import pytest

from families.results import results
from families.spelling import plain
from proofs.claims import check, closed_form, judge, proves
from symbolic.budget import seconds_left
from symbolic.errors import InputError
from symbolic.kernel import context
from symbolic.numeric.enclosure import truth

HERE = Path(__file__).parent
CASES = tomllib.loads((HERE.parents[1] / "cases" / "claims.toml").read_text("utf-8"))["case"]
WRITTEN = tomllib.loads((HERE / "written.toml").read_text("utf-8"))
MAHALANOBIS = "(mu_1 - mu_2)^T inv(Sigma_1) (mu_1 - mu_2)"
COIN = {"eta_1": "0.2", "eta_2": "0.6"}


def shown(counterexample):
    return {plain(name): plain(value) for name, value in counterexample.point}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["left"][:60])
def test_shared_case(case, setting):
    own = setting(case.get("family"), assume=case.get("assume", ()))
    if "right" in case:
        assert check(f"{case['left']} = {case['right']}", own).verdict == "proved"
    if "wrong" in case:
        found = check(f"{case['left']} = {case['wrong']}", own)
        assert found.verdict == "refuted"
        assert found.counterexample.left != found.counterexample.right
        assert "hint" not in case or case["hint"] in [hint.kind for hint in found.hints]


@pytest.mark.parametrize(("family", "claim"), WRITTEN["proved"])
def test_proved(family, claim, setting):
    found = check(claim, setting(family))
    assert found.verdict == "proved", found.reason


@pytest.mark.parametrize(("family", "claim", "kind"), WRITTEN["refuted"])
def test_refuted(family, claim, kind, setting):
    found = check(claim, setting(family))
    assert found.verdict == "refuted", found.reason
    assert kind in ["", *(hint.kind for hint in found.hints)]


@pytest.mark.parametrize(("family", "claim"), WRITTEN["never_proved"])
def test_never_proved(family, claim, setting):
    assert check(claim, setting(family), timeout=5).verdict != "proved"


@pytest.mark.parametrize(("family", "claim"), WRITTEN["never_refuted"])
def test_never_refuted(family, claim, setting):
    assert check(claim, setting(family), timeout=5).verdict != "refuted"


def test_the_first_broken_link_is_named_and_the_others_are_judged(setting):
    text = "KL(p_1||p_2) = B_F(theta_2:theta_1) = B_F*(eta_2:eta_1) = KL(p_2||p_1) >= 0"
    found = check(text, setting("poisson"))
    assert [link.verdict for link in found.links] == ["proved", "refuted", "proved", "proved"]
    assert found.broken.offset == text.index("= B_F*")


def test_a_later_link_keeps_the_conditions_of_an_earlier_law(setting):
    text = "H(exponential(rate=r)) = 1 - log(r) = log(e/r)"
    assert check(text, setting()).verdict == "proved"
    assert check("1 - log(r) = log(e/r)", setting()).verdict == "refuted"
    assert (
        check("1 - log(r) = log(e/r)", setting(let=["q = exponential(rate=r)"])).verdict == "proved"
    )


def test_a_counterexample_is_in_the_claims_coordinates_and_in_the_domain(setting):
    own = setting("normal")
    found = check("KL(p_1||p_2) = (mu_1 - mu_2)^2", own).counterexample
    assert set(shown(found)) == {"μ₁", "σ₁", "μ₂", "σ₂"}
    domain = closed_form(own.read("KL(p_1||p_2) + mu_1 + mu_2").chain.sides[0].term, own).domain
    assert all(truth(condition, dict(found.point)) for condition in domain)
    assert set(shown(check("F*(eta) = eta", setting("poisson")).counterexample)) == {"η"}


def test_a_counterexample_leaves_out_symbols_that_play_no_part(setting):
    claim = "posterior(beta(a=a, b=b), bernoulli, n=n, sum_t=k) = beta(a=a + k, b=b + n)"
    assert set(shown(check(claim, setting()).counterexample)) == {"a", "b", "k", "n"}


def test_a_counterexample_has_digits_enough_to_differ(setting):
    found = check("log(4) = 2*log(2) + 1/10^40", setting()).counterexample
    assert abs(found.right - found.left - Decimal("1e-40")) < Decimal("1e-45")


def test_equal_sides_of_a_strict_inequality_are_shown_as_equal(setting):
    found = check("H(p) + 0*theta_1 < log(2*pi)", setting("von_mises")).counterexample
    assert found.left == found.right == Decimal("1.83788")


def test_a_claim_about_every_family_is_refuted_by_a_named_one(setting):
    assert check("F*(eta) = -H(p)", setting("generic")).counterexample.family == "Poisson"


def test_what_was_assumed_of_the_family_travels_with_the_verdict(setting):
    assert check("E[t] = eta", setting("families/hermite.toml")).assumptions
    assert not check("E[t] = eta", setting("poisson")).assumptions


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [("0.3348", "proved"), ("0.33", "proved"), ("0.3347", "refuted"), ("3348/10000", "refuted")],
)
def test_only_a_bare_decimal_is_a_rounding(claim, verdict, setting):
    found = check(f"KL(p_1||p_2) = {claim}", setting("bernoulli", at=COIN))
    assert (found.verdict, found.links[0].rounded) == (verdict, verdict == "proved")


def test_a_vector_of_decimals_is_a_rounding(setting):
    own = setting("softmax", at={"theta_1": (2, 1, 0), "theta_2": "(0, 1, 1)"})
    assert check("grad(KL(p_1||p_2), theta_2) = (-0.510, 0.178, 0.332)", own).verdict == "proved"
    assert check("grad(KL(p_1||p_2), theta_2) = (-0.510, 0.177, 0.332)", own).verdict == "refuted"


def test_a_derivative_is_taken_before_the_point_is_fixed(setting):
    for own in (setting(assume=["x = 1"]), setting(at={"x": 1})):
        assert check("grad(grad(x^3, x), x) = 6", own).verdict == "proved"
        assert check("grad(grad(x^3, x), x) = 0", own).verdict == "refuted"


def test_a_partial_derivative_is_not_called_wrong(setting):
    found = check("grad(theta*eta - F(theta), theta) = 0", setting("bernoulli"))
    assert (found.verdict, [note.key for note in found.notes]) == ("proved", ["claim.partial"])


def test_a_removable_singularity_counts_against_the_users_text_alone(setting):
    claim = "eta = 1/(1 - exp(-theta)) - 1/theta"
    found = check(claim, setting("continuous_bernoulli"))
    assert (found.counterexample.left, found.counterexample.right) == (Decimal("0.5"), None)
    assert check(claim, setting("continuous_bernoulli", assume=["theta != 0"])).verdict == "proved"


@pytest.mark.parametrize(
    ("family", "claim", "assume", "is_true"),
    [
        ("multivariate_normal", f"KL(p_1||p_2) = {MAHALANOBIS}/2", ["Sigma_1 = Sigma_2"], True),
        ("multivariate_normal", f"KL(p_1||p_2) = {MAHALANOBIS}", ["Sigma_1 = Sigma_2"], False),
        ("multivariate_normal", "det(Sigma) = tr(Sigma)", ["d = 1"], True),
        ("dirichlet", "H(p) = -loggamma(K)", ["alpha = 1"], True),
        ("generic", "KL(p_1||p_2) = 0", ["theta_1 = theta_2"], True),
        ("binomial", "n_1 + 0*H(p_1) = 5", ["n = 5"], False),
        ("", "grad(x*y, x) = 2*x", ["y = x"], False),
        ("", "x = 1", ["x = 1", "x = 2"], False),
        ("", "x = -1", ["x = -1", "x > 0"], False),
    ],
)
def test_an_assumed_equation_is_put_in(family, claim, assume, is_true, setting):
    assert (check(claim, setting(family, assume=assume)).verdict == "proved") == is_true


def test_a_counterexample_gives_numbers_for_values_that_are_formulas(setting):
    own = setting("normal", at={"sigma_2": "2*sigma_1"})
    point = {plain(s): value for s, value in check("KL(p_1||p_2) = 1", own).counterexample.point}
    assert point["σ₂"].value == 2 * point["σ₁"].value


@pytest.mark.parametrize(
    "claim", ["9^9^9^9 = 1", "(a + b + c + d)^5000 = 1 + a", "(x + 1)^(10^30) = x", "(10^9)! = 2"]
)
def test_a_hostile_claim_is_answered_with_its_hints(claim, setting):
    found = check(claim, setting())
    assert found.verdict != "proved"
    assert len(found.hints) <= 3


def test_a_proof_says_when_a_bare_x_was_taken_for_the_sample(setting):
    found = check("theta*x^2 = theta*x", setting("bernoulli"))
    assert (found.verdict, [note.key for note in found.notes]) == ("proved", ["claim.support"])


def test_bits(setting):
    own = setting("exponential", units="bits")
    assert check("H(p) = (1 - log(lambda))/log(2)", own).verdict == "proved"
    assert check("H(p) = 1 - log(lambda)", own).hints[0].kind == "log_base"


def test_an_empty_domain_proves_nothing(setting):
    found = check("x = x", setting(assume=["x > 1", "x < 0"]))
    assert (found.verdict, found.reason.key) == ("undecided", "undecided.empty")


def test_an_undecided_claim_says_at_how_many_points_it_held(setting):
    found = check("grad(x*abs(x), x) = 2*abs(x)", setting())
    assert found.verdict == "undecided"
    assert found.agreed >= 10


def test_a_timeout_is_undecided(setting):
    found = check("KL(p_1||p_2) = B_F(theta_2:theta_1)", setting("wishart"), timeout=0)
    assert (found.verdict, found.reason.key) == ("undecided", "undecided.limit")


def test_a_counterexample_too_large_to_find_is_given_up_by_its_size(setting):
    found = check("KL(p_1||p_2) = B_F(theta_1:theta_2)", setting("multivariate_normal(d=500)"))
    assert found.verdict == "undecided"
    assert "order of a matrix" in dict(found.reason.slots)["limit"]


def test_the_hints_share_the_time_limit(setting, monkeypatch):
    now = [0.0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])

    def slow(*_):
        now[0] += seconds_left()
        return ()

    monkeypatch.setattr("proofs.diagnosis.diagnose", slow)
    found = check("x = 2*x = 3*x = 4*x", setting(), timeout=6)
    now[0] += 100  # waiting costs nothing
    assert [link.hints for link in found.links] == [()] * 3
    assert now[0] == 106


def test_the_points_of_an_implicit_conjugate_keep_their_names(setting):
    found = check("B_F*(a : b) = B_F*(b : a)", setting("gamma"))
    assert plain(found.reading) == "B_F*(a : b) = B_F*(b : a)"
    assert set(shown(found.counterexample)) == {"a", "b"}
    assert plain(found.hints[0].repaired) == "B_F*(a : b) = B_F*(a : b)"


def test_terms_are_judged_without_text(setting):
    own = setting("gamma")
    left, right = (
        side.term for side in own.read("KL(p_1||p_2) = B_F(theta_2:theta_1)").chain.sides
    )
    assert proves(left, right, own)
    assert judge(left, right + 1, own).verdict == "refuted"
    first, second = (closed_form(term, own, coordinates="ordinary") for term in (left, right))
    assert {symbol.name for symbol in first.term.free} == {"alpha", "beta"}
    assert context(first.domain).equal(first.term, second.term)


@pytest.mark.parametrize(
    ("claim", "family", "at", "cause"),
    [
        ("H(p)", "poisson", {}, "no claim"),
        ("H(p) = 1", "poisson", {"lambda": -1}, "outside the domain"),
        ("KL(p_1||p_1) = 0", "poisson", {"theta_1": "1/0"}, "undefined"),
        ("H(p) = 1", "poisson", {"lamda": 1}, "lamda"),
        ("H(p) = 1", "poisson", {"theta": 1, "eta": 2}, "one system"),
        ("H(normal(mean=0, sigma=1)) = 1", "", {}, "sigma"),
        ("KL(poisson(rate=a) || exponential(rate=b)) = 1", "", {}, "discrete"),
    ],
)
def test_bad_input(claim, family, at, cause, setting):
    with pytest.raises(InputError, match=cause):
        check(claim, setting(family, at=at))


@pytest.mark.parametrize(
    "family", ["bernoulli", "gamma", "poisson", "categorical", "multivariate_normal", "generic"]
)
def test_the_printed_results_are_proved(family, setting):
    own = setting(family)
    for result in results(own.model).values():
        for coordinates, form in result.forms.items():
            claim = f"{plain(result.left_of(coordinates))} = {plain(form)}"
            assert check(claim, own).verdict == "proved", claim
