"""The Python names of the interface."""

import math
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy

import expfam


@pytest.fixture(scope="module")
def coin():
    return expfam.Family(t="x", F="log(1 + exp(theta))")


def test_a_result_is_a_sympy_expression_in_eta(coin):
    value = coin.conjugate.expr.subs(sympy.Symbol("eta"), 0.2)
    assert value == pytest.approx(0.2 * math.log(0.2) + 0.8 * math.log(0.8))


def test_components_are_numbered_symbols():
    conjugate = expfam.family("normal").conjugate.expr
    assert conjugate.subs({"eta_1": 1, "eta_2": 3}).evalf() == pytest.approx(
        -math.log(4 * math.pi * math.e) / 2
    )


def test_a_result_shows_itself(coin):
    assert repr(coin.conjugate) == "F*(η) = η log η + (1 − η) log(1 − η)"
    assert r"\mathcolor[HTML]{E0504A}{\eta}" in coin.conjugate.latex()
    assert r"\textcolor{#e0504a}{\eta}" in coin.conjugate._repr_latex_()
    assert coin.conjugate.latex(palette="none", notation="eta=mu").startswith(r"\mu")
    assert "$$" in coin._repr_markdown_()


def test_a_result_comes_in_other_coordinates():
    kl = expfam.family("poisson(rate=r)").kl
    assert kl.text() == "r₁ log(r₁/r₂) − r₁ + r₂"
    assert "θ₁" in kl.in_terms_of("theta").text()


def test_proofs_carry_their_assumptions(coin):
    proofs = {proof.name: proof for proof in coin.prove()}
    assert {proof.verdict for proof in proofs.values()} == {"proved"}
    assert "normalizes" in proofs["kl_bregman"].assumptions[0]
    assert not any(proof.assumptions for proof in expfam.family("bernoulli").prove())


def test_a_refuted_claim_has_a_point_and_a_hint(coin):
    result = expfam.check("KL(p_1 || p_2) = B_F(theta_1 : theta_2)", family=coin, assume=[])
    found = result.counterexample
    assert result.verdict == "refuted" and result.hints[0].kind == "swapped_arguments"
    left = expfam.evaluate("KL(p_1 || p_2)", family=coin, at=found.point).value
    assert left == pytest.approx(found.left, rel=1e-4) != found.right
    assert expfam.check(result.hints[0].repaired, family=coin).verdict == "proved"


def test_a_value_is_a_float_a_list_or_none(coin):
    assert expfam.evaluate("F*(0.2)", family=coin, at={}).value == pytest.approx(
        -0.5004024235381879
    )
    assert expfam.evaluate("eta", family="softmax", at={"theta": [1000, -1000]}).value == [1, 0]
    assert expfam.evaluate("F(theta)", family=coin).value is None


@pytest.mark.parametrize(
    "call",
    [
        lambda: expfam.family("gamma", lagn="ko"),
        lambda: expfam.family(3),
        lambda: expfam.Family(t="x", F="theta^3"),
        lambda: expfam.family("convex(x^2)").kl,
        lambda: expfam.family("gamma").kl.in_terms_of("eta"),
        lambda: expfam.check(3),
    ],
)
def test_bad_input_raises_input_error(call):
    with pytest.raises(expfam.InputError):
        call()


def test_the_time_limit_holds_in_a_thread():
    claim = "(a + b + c + d + f)^60*(a - b)^3 = (a - b)^3*(f + d + c + b + a)^60"
    with ThreadPoolExecutor() as pool:
        assert pool.submit(expfam.check, claim, timeout=0.05).result().verdict == "undecided"


def test_threads_share_families():
    names = ["normal", "gamma", "beta", "poisson"] * 2
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda name: expfam.family(name).entropy.text(), names))
    assert found == [expfam.family(name).entropy.text() for name in names]


def test_domains_are_text_and_sympy(coin):
    assert (coin.domain.text(), coin.domain.expr) == ("θ ∈ ℝ", sympy.true)
    assert coin.dual_domain.text() == coin.conjugate.domain.text() == "0 < η < 1"
    assert coin.dual_domain.expr.subs("eta", 2) == sympy.false


def test_an_unknown_carrier_is_an_unknown_function(coin):
    assert str(coin.entropy.expr).count("expectation(log(h(x)), p)") == 1
    assert not coin.entropy.closed_form


def test_the_fisher_matrix_of_logits_is_singular():
    logits = {"theta_1": 2, "theta_2": 1, "theta_3": 0}
    matrix = expfam.family("softmax(K=3)").fisher.expr.subs(logits).evalf()
    assert (matrix * sympy.ones(3, 1)).norm() < 1e-14 < matrix[0, 0]


def test_kl_comes_in_theta_where_eta_needs_roots():
    assert expfam.Family(t="x", F="-log(1 - theta^2)").kl.coordinates == "theta"
    assert expfam.Family(t="x", F="exp(theta)").kl.coordinates == "eta"


def test_files_and_families_may_come_from_any_iterable(tmp_path):
    (tmp_path / "a.md").write_text("$$ (x + 1)^2 = x^2 + 2x + 1 $$")
    (tmp_path / "b.md").write_text("$$ (x + 1)^2 = x^2 + 1 $$")
    report = expfam.check(tmp_path.glob("*.md"), assume="x > 0")
    assert sorted(claim.verdict for claim in report.claims) == ["proved", "refuted"]
    assert expfam.check(tmp_path.glob("*.tex")).verdict == "undecided"
    names = (name for name in ("bernoulli", "poisson"))
    assert "Poisson" in expfam.export(names, tmp_path / "c.md", compare=True).read_text("utf-8")


def test_a_function_by_name_asks_what_it_computes(tmp_path):
    (tmp_path / "losses.py").write_text("def twice(x):\n    return 2 * x\n")
    with pytest.raises(expfam.InputError, match="what the function computes"):
        expfam.check(f"{tmp_path}/losses.py::twice")


def test_a_result_that_does_not_apply_is_refused_with_its_need(tmp_path):
    with pytest.raises(expfam.InputError, match="two or more parameters"):
        expfam.export("poisson", tmp_path / "notes.md", show="curvature")


def test_a_series_that_is_assumed_to_converge_says_so_in_each_proof():
    series = "sum(exp(theta_1*k + theta_2*loggamma(k + 1)), k, 0, oo)"
    family = expfam.Family(t=["x", "log(x!)"], F=f"log({series})", domain="theta_2 < 0")
    result = expfam.check("eta = grad(F(theta), theta)", family=family)
    assert result.verdict == "proved" and any("converges" in a for a in result.assumptions)
    other = series.replace("theta_2", "(theta_2 + 1)")
    assert expfam.check(f"{other} - {other} = 0", family=family, timeout=1).verdict != "proved"


@pytest.mark.parametrize("name", ["diagonal_normal(sd=0)", "von_mises_fisher(location=0)"])
def test_a_vector_of_zeros_must_be_in_its_range(name):
    with pytest.raises(expfam.InputError, match="no values meet"):
        expfam.family(name)


def test_a_known_parameter_keeps_its_condition_on_the_size():
    assert expfam.check("d < 3", family="wishart(df=2)").verdict == "proved"
    assert {proof.verdict for proof in expfam.family("wishart(df=2)").prove("kl")} == {"proved"}


def test_hardy_weinberg_has_the_estimate_of_counting_alleles():
    estimate = expfam.family("categorical(probs=(q^2, 2*q*(1 - q), (1 - q)^2))").mle
    assert estimate.text() == "η̂₁ + η̂₂/2"


def test_a_hint_that_would_put_a_number_for_a_vector_is_dropped():
    result = expfam.check("5 = F(theta_2) - F(P)", family="normal")
    assert result.verdict == "refuted" and "refuted" in repr(result)
