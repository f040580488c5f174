import pytest

import expfam


@pytest.mark.parametrize(
    ("claim", "options"),
    [
        (r"E[e^{tx}] = e^{\mu t + \sigma^2 t^2/2}", {"family": "normal"}),
        (r"\frac{\partial}{\partial \sigma^2} H(p) = \frac{1}{2\sigma^2}", {"family": "normal"}),
        (r"I(\mu, \sigma^2) = [[1/\sigma^2, 0], [0, 1/(2\sigma^4)]]", {"family": "normal"}),
        (r"F^{(4)}(\theta) = 6/\theta^4", {"family": "exponential"}),
        ("KL(T || S) = B_F(theta_S : theta_T)", {"family": "poisson", "members": "T,S"}),
        (r"E_{Dir(\alpha)}[x] = \frac{\alpha}{\sum_k \alpha_k}", {}),
        ("KL(p_1 || p_3) = B_F(theta_3 : theta_1)", {"family": "generic"}),
        ("t(x) = (cos(x), sin(x))", {"family": "von_mises", "assume": "theta_1^2 + theta_2^2 > 0"}),
        ("sum(v) <= 3", {"assume": "v in {0, 1}^3"}),
        ("KL(q || p) = B_F(theta_p : theta_q)", {"family": "poisson", "members": "q,p"}),
        ("KL(Q || P) = B_F(theta_p : theta_q)", {"family": "poisson", "members": "q,p"}),
        ("t < 1", {"family": "poisson", "assume": "0 < t < 1"}),
        (r"\sup_\theta \{\theta\eta - F(\theta)\} = \eta\log\eta - \eta", {"family": "poisson"}),
        ("g''(y) = 1/y", {"let": "g(y) = y*log(y)", "assume": "y > 0"}),
        ("E_{z ~ N(m, 1)}[c] = m^2 + 1", {"let": "c = z^2"}),
        (r"|k| = k, \quad k = 0, 1, 2, \dots", {}),
        ("max(x, 0) - min(x, 0) = abs(x)", {}),
    ],
)
def test_true_claims_are_read_as_meant(claim, options):
    assert expfam.check(claim, **options).verdict == "proved"
