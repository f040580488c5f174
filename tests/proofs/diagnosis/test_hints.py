import pytest

from benchmarks.claims import claims, measure
from families.spelling import plain
from proofs.claims import check

NORMALS = "KL(normal(mean=m, sd=s) || normal(mean=0, sd=1))"
GRADIENT = "grad(KL(p_1 || p_2), theta_2)"


@pytest.mark.parametrize(
    ("family", "claim", "kind", "repaired"),
    [
        ("generic", "KL(p_1||p_2) = B_F(theta_1:theta_2)", "swapped_arguments", "B_F(θ₂ : θ₁)"),
        ("generic", "KL(p_1||p_2) = B_F*(theta_1:theta_2)", "wrong_coordinates", "B_F*(η₁ : η₂)"),
        ("generic", "KL(p_1||p_2) = B_F*(theta_2:theta_1)", "wrong_coordinates", "B_F*(η₁ : η₂)"),
        (
            "generic",
            f"{GRADIENT} = -I(theta_2)*(theta_1 - theta_2)",
            "swapped_arguments",
            "p₂ ‖ p₁",
        ),
        ("", "H(exponential(scale=s)) = 1 - log(s)", "parametrisation", "log"),
        ("", f"{NORMALS} = (m^2 + s - log(s) - 1)/2", "parametrisation", "m² + s²"),
        ("", "fisher(normal(mean=m, variance=v), v) = 2/v", "parametrisation", "1/(2v²)"),
        ("poisson", "F*(eta) = -H(p)", "missing_carrier", "−H(p) − E[log h(x)]"),
        ("exponential", "F(theta) = -log(theta)", "convention", "−log(−θ)"),
        ("", f"{NORMALS} = (1 + log(s^2) - m^2 - s^2)/2", "sign", "= −"),
        ("", f"{NORMALS} = m^2 + s^2 - log(s^2) - 1", "constant_factor", "½"),
        ("", f"{NORMALS} = (m^2 + s^2)/2 - log(s)", "constant_offset", "− log s − 1/2"),
        ("bernoulli", "F(theta) = log_2(1 + e^theta)", "log_base", "= log(1 + e^θ)"),
        ("", f"{NORMALS} = (m + s^2 - log(s^2) - 1)/2", "one_term", "(m² + s² − log"),
        ("", f"{NORMALS} = (s^2 - log(s^2) - 1)/2 + m*s", "one_term", "m²"),
        ("", "(m^2 - s^2 - log(s^2) - 1)/2 = " + NORMALS, "one_term", "m² + s²"),
    ],
)
def test_the_repair_is_in_the_users_notation_and_reads_back(family, claim, kind, repaired, setting):
    hints = check(claim, setting(family)).hints
    assert kind in [hint.kind for hint in hints]
    assert len(hints) <= 3
    texts = [plain(hint.repaired) for hint in hints if hint.repaired]
    assert any(repaired in text for text in texts), texts
    assert all(check(text, setting(family)).verdict == "proved" for text in texts)


@pytest.mark.parametrize(
    ("family", "claim", "where"),
    [
        ("normal", "KL(p_1||p_2) = (mu_1 - mu_2)^2/(2*sigma_1^2)", ["σ₁ = σ₂"]),
        ("", "sqrt(x^2) = x", ["x ≥ 0"]),
        ("", "log(x^2) = 2*log(x)", ["x > 0"]),
        ("", "(x^2 - 1)/(x - 1) = x + 1", ["x ≠ 1"]),
    ],
)
def test_a_claim_that_holds_on_part_of_the_domain(family, claim, where, setting):
    hint = check(claim, setting(family)).hints[0]
    assert (hint.kind, list(map(plain, hint.where))) == ("outside_domain", where)
    assert check(claim, setting(family, assume=where)).verdict == "proved"


def test_slips_in_numbers(setting):
    own = setting("bernoulli", at={"eta_1": 0.2, "eta_2": 0.6})
    assert check("KL(p_1||p_2) = 0.3819", own).hints[0].kind == "swapped_arguments"
    assert check("KL(p_1||p_2) = 0.483", own).hints[0].kind == "log_base"


def test_a_hints_sentence_has_the_decimals_as_typed(setting):
    [hint] = check("x^2 + 0.3*x = x^2 + 0.10*x", setting()).hints
    assert [plain(term) for _, term in hint.message.slots] == ["0.10x", "0.3x"]


def test_an_unrelated_formula_gets_no_repair(setting):
    assert not check(f"{NORMALS} = sin(m*s)", setting()).hints


def test_a_slice_of_the_benchmark():
    families = ("bernoulli", "normal", "gamma", "binomial", "rayleigh", "dirichlet")
    report = measure(list(claims(88, seed=1, families=families)))
    assert not report.wrong
    assert not report.undecided
    assert report.named >= 0.9
