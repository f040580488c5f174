from pathlib import Path

import pytest

import expfam
from expfam.api.code import card_source
from expfam.request import Request

SOURCE = (Path(__file__).parent / "losses.txt").read_text()
NORMALS = "KL(normal(mean=m1, sd=s1) || normal(mean=m2, sd=s2))"
VAE = "KL(normal(mean=mu, variance=exp(logvar)) || normal(mean=0, sd=1))"
DISTIL = "KL(softmax(logits=t) || softmax(logits=s))"
PROBS = "KL(softmax(probs=p) || softmax(probs=q))"
ENTROPY = "H(normal(mean=0, sd=s))"
MVN = "KL(multivariate_normal(mean=m1, cov=S1) || multivariate_normal(mean=m2, cov=S2))"


@pytest.fixture
def losses(tmp_path):
    (path := tmp_path / "losses.py").write_text(SOURCE)
    return path


@pytest.mark.parametrize(
    ("name", "against"),
    [
        ("kl_normal", NORMALS),
        *((name, VAE) for name in ("vae", "vae_batch", "vae_size", "vae_in_place")),
        (
            "vae",
            "KL(diagonal_normal(mean=mu, sd=exp(logvar/2))"
            " || diagonal_normal(mean=0*mu, sd=exp(0*mu)))",
        ),
        ("entropy", ENTROPY),
        ("kl_dirichlet", "KL(dirichlet(concentration=a) || dirichlet(concentration=b))"),
        ("distil", DISTIL),
        ("kl_zipped", PROBS),
        ("kl_indexed", PROBS),
        ("vae_listed", VAE),
        ("kl_mvn", MVN),
    ],
)
def test_right_functions_are_proved(losses, name, against):
    assert expfam.check(f"{losses}::{name}", against=against).verdict == "proved"


@pytest.mark.parametrize(
    ("name", "against", "hint"),
    [
        ("kl_normal_sign", NORMALS, "sign"),
        ("vae_no_half", VAE, "constant_factor"),
        ("vae_one_outside", VAE, None),
        ("distil_swapped", DISTIL, "swapped_arguments"),
    ],
)
def test_wrong_functions_are_refuted(losses, name, against, hint):
    result = expfam.check(f"{losses}::{name}", against=against)
    assert result.verdict == "refuted"
    assert result.counterexample.left != result.counterexample.right
    assert hint is None or hint in [each.kind for each in result.hints]


@pytest.mark.parametrize(
    ("name", "against", "culprit"),
    [
        ("vae_square_outside", VAE, "mu.sum(1) ** 2"),
        ("vae_clamped", VAE, ".clamp("),
        ("vae_alias", VAE, "total += 1"),
        ("endless", ENTROPY, "def endless"),
        ("looped", ENTROPY, "for _ in"),
        ("entropy", "H(normal(mean=0, sd=sigma))", "0.5 * LOG_2PI"),
    ],
)
def test_what_cannot_be_translated_is_refused_by_line(losses, name, against, culprit):
    line = SOURCE[: SOURCE.index(culprit)].count("\n") + 1
    with pytest.raises(expfam.InputError, match=rf"losses\.py:{line}: "):
        expfam.check(f"{losses}::{name}", against=against)


def test_let_says_what_a_parameter_is(losses):
    against = "KL(normal(mean=mu, sd=s) || normal(mean=0, sd=1))"
    assert (
        expfam.check(f"{losses}::vae", against=against, let="logvar = 2*log(s)").verdict == "proved"
    )


def test_a_function_may_be_given_as_an_object():
    import math

    def entropy(rate):
        return 1 - math.log(rate)

    assert expfam.check(entropy, against="H(exponential(rate=rate))").verdict == "proved"


def test_the_source_is_shown_in_colour(tmp_path, parse_katex):
    pytest.importorskip("latexify")
    (path := tmp_path / "f.py").write_text(
        "def f(theta):\n    u = theta.exp()\n    return np.log(1 + u)"
    )
    shown = expfam.check(path, "bernoulli", against="F(theta)").source_latex("katex")
    assert r"u &= \exp\left(\textcolor{#3b7de0}{\theta}\right)" in shown
    parse_katex([shown])


FAMILIES = [
    "bernoulli",
    "binomial",
    "categorical",
    "softmax",
    "poisson",
    "geometric",
    "exponential",
    "gamma",
    "normal",
    "beta",
    "lognormal",
    "rayleigh",
    "pareto",
    "inverse_gaussian",
    "inverse_gamma",
    "dirichlet",
    "multivariate_normal",
]
RESULTS = {
    "kl": "KL(p_1 || p_2)",
    "eta": "eta",
    "conjugate": "F*(eta)",
    "bregman": "B_F(theta_1 : theta_2)",
}


@pytest.mark.parametrize(("number", "family"), list(enumerate(FAMILIES)))
def test_our_own_code_is_proved(tmp_path, number, family):
    library = ("numpy", "torch", "jax")[number % 3]
    source, _ = card_source(Request.of(family), list(RESULTS), None, library)
    (path := tmp_path / "ours.py").write_text(source)
    for name, against in RESULTS.items():
        if f"def {name}(" in source:
            result = expfam.check(f"{path}::{name}", family, against=against, timeout=10)
            assert result.verdict == "proved", name
    assert "def kl(" in source


def written(tmp_path, *body, top=""):
    lines = "".join(f"    {line}\n" for line in body)
    (path := tmp_path / "f.py").write_text(f"def f(mu, logvar):\n{lines}{top}")
    return f"{path}::f"


EACH = "return (mu**2 + np.exp(logvar) - 1 - logvar) / 2"


@pytest.mark.parametrize(
    ("body", "top", "message"),
    [
        (["view = mu[...]", "view += 1"], "", "in place"),
        (["view = mu.unsqueeze(-1).mul_(2)"], "", "in place"),
        (["pair = (mu, 1)", "mu += 1", "mu = pair[0]"], "", "in place"),
        (["if mu.shape == logvar.shape: return 0"], "", "branch"),
        (["mu = mu * C"], "C = 1\ndef g():\n    global C\n    C = 2", "no one fixed meaning"),
        ([], "f = wrapped(f)", "another meaning"),
        (["t = (mu,)", *["t = (*t, *t)"] * 40], "", "limit"),
        (["mu = 0x" + "f" * 5000], "", "this large"),
        (["mu = np.stack({})"], "", "empty"),
        (["mu = [1 for a in zip()]"], "", "empty"),
    ],
)
def test_what_could_change_the_value_unseen_is_refused(tmp_path, body, top, message):
    with pytest.raises(expfam.InputError, match=message):
        expfam.check(written(tmp_path, *body, EACH, top=top), against=VAE)


def test_a_copy_may_be_changed_in_place(tmp_path):
    target = written(tmp_path, "other = mu.clone()", "other += 1", EACH)
    assert expfam.check(target, against=VAE).verdict == "proved"
