"""The printed forms of the further results, against SciPy's densities and finite differences."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from families.further import lengths, priors
from families.further.table import GROUPS, all_results, why_not
from families.lookup import find_model
from families.spelling import plain
from symbolic.numeric.value import evaluate
from symbolic.reading import Scope, read

# Each family: SciPy's law from the ordinary parameters, and two members.
LAWS = {
    "bernoulli": (stats.bernoulli, [0.3], [0.55]),
    "poisson": (stats.poisson, [2.0], [3.5]),
    "geometric": (lambda p: stats.geom(p, loc=-1), [0.5], [0.4]),
    "exponential": (lambda rate: stats.expon(scale=1 / rate), [1.5], [2.25]),
    "rayleigh": (lambda scale: stats.rayleigh(scale=scale), [1.0], [1.25]),
    "normal": (stats.norm, [0.5, 1.0], [-0.25, 1.5]),
    "gamma": (lambda a, rate: stats.gamma(a, scale=1 / rate), [3.0, 2.0], [2.5, 1.5]),
    "beta": (stats.beta, [3.0, 2.5], [2.0, 3.0]),
}
ONE_PARAMETER = [name for name, (_, point, _) in LAWS.items() if len(point) == 1]


def log_density(law, x):
    return law.logpmf(x) if hasattr(law.dist, "pmf") else law.logpdf(x)


def total(law, body):
    low, high = law.support()
    if hasattr(law.dist, "pmf"):
        return sum(body(x) for x in range(int(low), int(min(high, 120)) + 1))
    return integrate.quad(body, max(low, -40), min(high, 60), points=[0.5], limit=200)[0]


def mean(law, body):
    return total(law, lambda x: np.exp(log_density(law, x)) * body(x))


def overlap(order, p, q):
    return total(p, lambda x: np.exp(order * log_density(p, x) + (1 - order) * log_density(q, x)))


def kl(p, q):
    return mean(p, lambda x: log_density(p, x) - log_density(q, x))


def printed(family, name, *members, coordinates="ordinary", **others):
    """The value of a form. One member is the only one; two are numbered."""
    model, numbers = find_model(family), [0] if len(members) == 1 else [1, 2]
    form = all_results(model)[name].forms[coordinates]
    point = {}
    for number, values in zip(numbers, members, strict=False):
        point |= {
            s.but(member=number): v for s, v in zip(model.ordinary.symbols, values, strict=True)
        }
    for symbol in form.free - point.keys():
        point[symbol] = others[symbol.name + (f"_{symbol.component}" if symbol.component else "")]
    exact = {symbol: read(f"{value:.14f}", Scope()) for symbol, value in point.items()}
    return np.array(evaluate(form, exact).floats())


def close(found, expected, tolerance=1e-7):
    return np.allclose(found, expected, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("family", LAWS)
def test_divergences_agree_with_their_definitions(family):
    law, first, second = LAWS[family]
    p, q = law(*first), law(*second)
    likelihood_ratio = lambda x: np.exp(log_density(p, x) - log_density(q, x))  # noqa: E731
    expected = {
        "jeffreys": kl(p, q) + kl(q, p),
        "bhattacharyya": -np.log(overlap(0.5, p, q)),
        "hellinger2": mean(q, lambda x: (np.sqrt(likelihood_ratio(x)) - 1) ** 2) / 2,
        "chi2": mean(q, lambda x: (likelihood_ratio(x) - 1) ** 2),
    }
    for name, value in expected.items():
        assert close(printed(family, name, first, second), value), name
    for order in (0.3, 1.4):
        z, named = overlap(order, p, q), {"alpha": order, "a": order}
        assert close(printed(family, "renyi", first, second, **named), np.log(z) / (order - 1))
        alpha = printed(family, "alpha_divergence", first, second, **named)
        assert close(alpha, (1 - z) / (order * (1 - order)))
    jensen = printed(family, "skew_jensen", first, second, alpha=0.3, a=0.3)
    assert close(jensen, -np.log(overlap(0.3, p, q)))


@pytest.mark.parametrize("family", ["bernoulli", "poisson", "exponential"])
def test_chernoff_information_is_the_best_exponent(family):
    law, first, second = LAWS[family]
    p, q = law(*first), law(*second)
    best = optimize.minimize_scalar(lambda a: np.log(overlap(a, p, q)), bounds=(0, 1))
    assert close(printed(family, "chernoff", first, second), -best.fun)


@pytest.mark.parametrize("family", ["bernoulli", "poisson", "geometric", "exponential"])
def test_generating_functions_and_cumulants(family):
    law, point, _ = LAWS[family]
    p = law(*point)
    moment = mean(p, lambda x: np.exp(0.2 * x))
    assert close(printed(family, "mgf", point, s=0.2), moment)
    assert close(printed(family, "cgf", point, s=0.2), np.log(moment))
    average, variance, skewness, kurtosis = p.stats("mvsk")
    expected = [average, variance, skewness * variance**1.5, kurtosis * variance**2]
    assert close(printed(family, "cumulants", point), expected)


def score(law, point, x, step=1e-5):
    moves = step * np.eye(len(point))
    sides = [[log_density(law(*(point + sign * move)), x) for sign in (1, -1)] for move in moves]
    return np.array([(above - below) / (2 * step) for above, below in sides])


def information(law, point):
    """The covariance of the score, on the law's own quantiles or points."""
    p, point = law(*point), np.array(point)
    if hasattr(p.dist, "pmf"):
        xs = np.arange(0, min(p.support()[1], 120) + 1)
        weights = p.pmf(xs)
    else:
        steps = np.linspace(-3, 3, 241)
        shares = special.expit(np.pi * np.sinh(steps))
        xs = np.where(steps < 0, p.ppf(shares), p.isf(shares[::-1]))
        weights = np.pi * np.cosh(steps) * shares * shares[::-1] * (steps[1] - steps[0])
    scores = score(law, point, xs)
    return (scores * weights) @ scores.T


@pytest.mark.parametrize("family", LAWS)
def test_what_is_made_of_the_information(family):
    law, point, _ = LAWS[family]
    matrix = information(law, point)
    inverse = np.linalg.inv(matrix)
    assert close(printed(family, "cramer_rao", point), inverse.squeeze(), 1e-5)
    assert close(printed(family, "jeffreys_prior", point), np.sqrt(np.linalg.det(matrix)), 1e-5)
    x = 1 if hasattr(law(*point).dist, "pmf") else 0.75
    ascent = inverse @ score(law, np.array(point), x)
    assert close(printed(family, "natural_gradient", point, x=x), ascent.squeeze(), 1e-5)
    step = np.array([0.5, -0.25][: len(point)])
    names = {s.name: v for s, v in zip(find_model(family).ordinary.symbols, step, strict=True)}
    assert close(printed(family, "metric", point, **names), step @ matrix @ step, 1e-5)


def differences(function, point, step):
    moves = step * np.eye(len(point))
    return np.array([(function(point + m) - function(point - m)) / (2 * step) for m in moves])


def christoffel(metric, point):
    slopes = differences(metric, point, 1e-4)
    lowered = (slopes + np.einsum("jik->ijk", slopes) - np.einsum("kij->ijk", slopes)) / 2
    return np.einsum("km,ijm->kij", np.linalg.inv(metric(point)), lowered)


def trigamma(x):
    return special.polygamma(1, x)


METRICS = {
    "normal": lambda v: np.diag([1, 2]) / v[1] ** 2,
    "gamma": lambda v: np.array([[trigamma(v[0]), -1 / v[1]], [-1 / v[1], v[0] / v[1] ** 2]]),
    "beta": lambda v: np.diag(trigamma(v)) - trigamma(v.sum()),
}


@pytest.mark.parametrize("family", METRICS)
def test_connection_and_curvature_agree_with_finite_differences(family):
    metric, (law, point, _) = METRICS[family], LAWS[family]
    at = np.array(point)
    assert close(metric(at), information(law, point), 1e-5)
    symbols = christoffel(metric, at)
    assert close(printed(family, "christoffel", point), symbols, 1e-5)
    slopes = differences(lambda v: christoffel(metric, v), at, 1e-3)
    turned = slopes[0, :, 1, 1] - slopes[1, :, 0, 1]
    turned += symbols[:, 0] @ symbols[:, 1, 1] - symbols[:, 1] @ symbols[:, 0, 1]
    curvature = metric(at)[0] @ turned / np.linalg.det(metric(at))
    assert close(printed(family, "curvature", point), curvature, 1e-4)


@pytest.mark.parametrize("family", ONE_PARAMETER)
def test_fisher_rao_distance_is_the_length_of_the_path(family):
    law, first, second = LAWS[family]
    speed = np.vectorize(lambda v: np.sqrt(information(law, [v]).item()))
    length = integrate.fixed_quad(speed, first[0], second[0], n=8)[0]
    assert close(printed(family, "fisher_rao", first, second), abs(length), 1e-5)


def test_a_guessed_antiderivative_is_used_only_if_the_kernel_confirms_it(monkeypatch):
    model = find_model('{ t = "x", F = "exp(theta) + exp(2*theta)/4" }')
    monkeypatch.setattr(lengths, "_powers", lambda variance, *_: [2 * variance ** Fraction(1, 2)])
    assert lengths.arc_length.__wrapped__(model) is None
    assert lengths.arc_length.__wrapped__(find_model("poisson")) is not None


def test_paths_mix_log_densities_and_moments():
    law, first, second = LAWS["normal"]
    p, q = law(*first), law(*second)
    middle = law(*printed("normal", "theta_path", first, second, s=0.25))
    xs = np.array([-1.0, 0.0, 0.5, 2.0])
    assert np.ptp(middle.logpdf(xs) - 0.75 * p.logpdf(xs) - 0.25 * q.logpdf(xs)) < 1e-12
    middle = law(*printed("normal", "eta_path", first, second, s=0.25))
    for k in (1, 2):
        assert close(middle.moment(k), 0.75 * p.moment(k) + 0.25 * q.moment(k))


def test_the_estimate_maximizes_the_likelihood():
    data = np.array([0.5, 1.25, 2.0, 4.0])
    found = printed("normal", "mle", eta_1=data.mean(), eta_2=(data**2).mean())
    assert close(found, stats.norm.fit(data))
    assert close(
        printed("rayleigh", "mle", eta=(data**2).mean()), stats.rayleigh.fit(data, floc=0)[1]
    )


def test_the_parts_of_a_generalized_linear_model():
    def in_mean(name, **values):
        return printed("poisson", name, coordinates="eta", **values)

    shortfall = stats.poisson(3).logpmf(3) - stats.poisson(1.5).logpmf(3)
    assert close(in_mean("deviance", y=3, eta=1.5), 2 * shortfall)
    assert close(in_mean("variance_function", eta=1.5), stats.poisson(1.5).var())
    assert close(in_mean("canonical_link", eta=1.5), np.log(1.5))


@pytest.mark.parametrize(
    ("family", "prior", "over"),
    [
        ("bernoulli", "beta", "ρ"),
        ("poisson", "gamma", "λ"),
        ("exponential(scale=s)", "inverse_gamma", "s"),
        ("normal_known_variance", "normal", "μ"),
        ("softmax", "dirichlet", "ρ"),
        ('{ t = "x", F = "2*log(1 + exp(theta))" }', None, ""),
        ('{ t = "x", F = "exp(theta)" }', "gamma", "η"),
        ('{ t = "x", F = "theta^2/2" }', "normal", "η"),
        ("gamma", None, ""),
    ],
)
def test_priors_are_recognised_by_structure(family, prior, over):
    found = priors.recognised(find_model(family))
    assert (found and found.name) == prior
    assert found is None or [plain(symbol) for symbol in found.likelihood.shown] == [over]


@pytest.mark.parametrize(
    ("family", "name", "text"),
    [
        ("bernoulli", "renyi", "(1/(α − 1)) log(ρ₁^α ρ₂^(1 − α) + (1 − ρ₁)^α (1 − ρ₂)^(1 − α))"),
        ("poisson", "skew_jensen", "α λ₁ + (1 − α) λ₂ − λ₁^α λ₂^(1 − α)"),
        ("poisson", "posterior", "gamma(shape=α + S, rate=β + n)"),
        ("normal", "curvature", "−1/2"),
        ("exponential", "eta_path", "λ₁ λ₂/((1 − s) λ₂ + s λ₁)"),
    ],
)
def test_forms_are_as_books_have_them(family, name, text):
    assert plain(all_results(find_model(family))[name].value) == text


def test_the_multivariate_normal_is_written_in_the_mean_covariance():
    text = plain(all_results(find_model("multivariate_normal"))["bhattacharyya"].value)
    assert "(μ₁ − μ₂)ᵀ ((Σ₁ + Σ₂)/2)⁻¹ (μ₁ − μ₂)" in text


def test_a_result_that_does_not_apply_is_left_out_with_its_reason():
    assert "one parameter" in why_not(find_model("normal"), "fisher_rao")
    assert "flat" in why_not(find_model("softmax"), "cramer_rao")
    bare = all_results(find_model("convex(x^2)"))
    assert [name for name in GROUPS["divergences"] if name in bare] == ["skew_jensen"]


def test_a_generating_function_keeps_its_argument_apart_from_the_users_symbols():
    found = printed("normal(mean=s_1, sd=s_2)", "cgf", [0.5, 2.0], u_1=0.25, u_2=0.0)
    assert close(found, np.log(mean(stats.norm(0.5, 2), lambda x: np.exp(x / 4))))


def powers(x):
    return x, x**2


# Parts of families, with SciPy's law in the one free parameter, and the whole family's statistic.
PARTS = {
    "normal(mean=m, sd=2)": (lambda m: stats.norm(m, 2), powers),
    "normal(mean=0)": (lambda s: stats.norm(0, s), powers),
    "normal(mean=3)": (lambda s: stats.norm(3, s), powers),
    "normal(mean=m, variance=m)": (lambda m: stats.norm(m, np.sqrt(m)), powers),
    "normal(mean=m, sd=m)": (lambda m: stats.norm(m, m), powers),
    "gamma(shape=2)": (lambda rate: stats.gamma(2, scale=1 / rate), lambda x: (np.log(x), x)),
    "beta(b=1)": (lambda a: stats.beta(a, 1), lambda x: (np.log(x), np.log1p(-x))),
    "beta(b=2)": (lambda a: stats.beta(a, 2), lambda x: (np.log(x), np.log1p(-x))),
}
DATA = np.array([0.125, 0.25, 0.625, 0.875])


def likeliest(law):
    def loss(a):
        return -law(a).logpdf(DATA).sum()

    return optimize.minimize_scalar(loss, bounds=(0.01, 20), options={"xatol": 1e-9}).x


@pytest.mark.parametrize("family", PARTS)
def test_the_estimate_within_a_part_maximizes_its_likelihood(family):
    law, statistic = PARTS[family]
    first, second = np.mean(statistic(DATA), axis=1)
    assert close(printed(family, "mle", eta_1=first, eta_2=second), likeliest(law), 1e-5)


def test_an_estimate_with_no_closed_form_is_an_equation():
    result = all_results(find_model("gamma(rate=2)"))["mle"]
    assert (plain(result.left), result.closed_form) == ("η̂₁", False)
    shape = likeliest(lambda a: stats.gamma(a, scale=1 / 2))
    assert close(printed("gamma(rate=2)", "mle", alpha=shape), np.log(DATA).mean(), 1e-5)


@pytest.mark.parametrize(
    ("family", "text"),
    [
        ("multivariate_normal(cov=[[2, 1], [1, 2]])", "μ̂ = η̂₁"),
        ("multivariate_normal(mean=0)", "Σ̂ = η̂₂"),
        ("poisson(rate=r^2)", "η̂ = r̂²"),
    ],
)
def test_estimates_of_vectors_matrices_and_either_sign(family, text):
    result = all_results(find_model(family))["mle"]
    assert f"{plain(result.left)} = {plain(result.value)}" == text


@pytest.mark.parametrize("family", ["normal(mean=m, sd=1+m^2)", "von_mises(concentration=2)"])
def test_a_root_of_the_score_is_not_taken_for_the_maximum(family):
    assert "proved to be the maximum" in why_not(find_model(family), "mle")


@pytest.mark.parametrize("family", PARTS)
def test_the_bound_and_the_prior_of_a_part_are_in_its_own_parameter(family):
    value = information(PARTS[family][0], [2.5]).item()
    assert close(printed(family, "cramer_rao", [2.5]), 1 / value, 1e-5)
    assert close(printed(family, "jeffreys_prior", [2.5]), np.sqrt(value), 1e-5)
    assert list(all_results(find_model(family))["cramer_rao"].forms) == ["ordinary"]


@pytest.mark.parametrize("family", ["normal(mean=m, sd=2)", "normal(mean=3)", "gamma(shape=2)"])
def test_distances_and_paths_keep_to_the_part(family):
    law, _ = PARTS[family]
    p, q = law(1.5), law(2.5)
    speed = np.vectorize(lambda v: np.sqrt(information(law, [v]).item()))
    length = integrate.fixed_quad(speed, 1.5, 2.5, n=8)[0]
    assert close(printed(family, "fisher_rao", [1.5], [2.5]), length, 1e-5)
    middle = law(printed(family, "theta_path", [1.5], [2.5], s=0.25))
    assert np.ptp(middle.logpdf(DATA) - 0.75 * p.logpdf(DATA) - 0.25 * q.logpdf(DATA)) < 1e-12
    xs = np.linspace(max(p.support()[0], -30) + 1e-9, 30, 30_001)
    logs = p.logpdf(xs), q.logpdf(xs)
    best = optimize.minimize_scalar(
        lambda a: np.log(integrate.simpson(np.exp(a * logs[0] + (1 - a) * logs[1]), x=xs)),
        bounds=(0, 1),
    )
    assert close(printed(family, "chernoff", [1.5], [2.5]), -best.fun, 1e-6)


def test_a_known_shape_gives_the_gamma_regression():
    def in_mean(name, **values):
        return printed("gamma(shape=2)", name, coordinates="eta", eta_2=1.5, **values)

    saturated, fitted = (stats.gamma(2, scale=average / 2) for average in (3, 1.5))
    assert close(in_mean("deviance", y=3), 2 * (saturated.logpdf(3) - fitted.logpdf(3)))
    assert close(in_mean("variance_function"), fitted.var())
    assert close(in_mean("canonical_link"), -2 / 1.5)


def test_a_result_of_the_whole_family_says_so():
    def is_noted(family, name):
        return "further.of_whole" in [n.key for n in all_results(find_model(family))[name].notes]

    assert is_noted("normal(sd=1)", "conjugate") and is_noted("normal(sd=1)", "eta_path")
    assert not is_noted("normal(sd=1)", "kl") and not is_noted("normal", "conjugate")


def test_a_known_mean_vector_leaves_an_inverse_wishart_prior():
    assert (
        priors.recognised(find_model("multivariate_normal(mean=(1, 2))")).name == "inverse_wishart"
    )


@pytest.mark.parametrize("family", ["poisson(rate=exp(a))", "categorical(probs=(a, b, c))"])
def test_other_parameters_leave_a_family_whole(family):
    assert why_not(find_model(family), "mle") is None


def test_no_prior_is_put_on_a_known_parameter():
    posterior = plain(all_results(find_model("normal(mean=0)"))["posterior"].value)
    assert posterior == "inverse_gamma(shape=α + n/2, scale=β + S₂/2)"
    assert priors.recognised(find_model("normal(mean=m, sd=m)")) is None


def test_parameters_that_theta_does_not_tell_have_no_estimate():
    assert list(all_results(find_model("exponential(rate=a + b)"))["mle"].forms) == ["theta"]


def test_a_single_member_has_no_chord():
    assert list(all_results(find_model("poisson(rate=3)"))["chernoff"].forms) == ["theta"]
