"""The names in claims resolve to the family's symbols and to the statistical quantities."""

import re
import tomllib
from pathlib import Path

import pytest

from families import quantities as q
from families.notations import parse_notation
from families.roles import CONJUGATE, ETA, LOG_NORMALIZER, THETA
from proofs.names import assuming, letting, read_claim, read_claims, read_value
from symbolic.errors import InputError
from symbolic.kernel import context
from symbolic.shapes import shape
from symbolic.terms import Num, Sym, op

HERE = Path(__file__).parent
SPELLINGS = tomllib.loads((HERE / "spellings.toml").read_text("utf-8"))
SHARED = tomllib.loads((HERE.parents[1] / "cases/latex.toml").read_text("utf-8"))["case"]
CLAIMS = tomllib.loads((HERE.parents[1] / "cases/claims.toml").read_text("utf-8"))["case"]
P1, P2 = q.member(1), q.member(2)
THETA_1, THETA_2 = THETA.but(member=1), THETA.but(member=2)
a, b, c, d, m, s, x, z = map(Sym, "abcdmsxz")


def term(text, scope):
    (side,) = read_claim(text, scope).chain.sides
    return side.term


def rows(table):
    return [
        (family, text, row[-1])
        for family, entries in SPELLINGS[table].items()
        for row in entries
        for text in row[:-1]
    ]


@pytest.mark.parametrize(
    ("family", "text", "expected"),
    [
        ("bernoulli", "KL(p_1 || p_2)", q.kl(P1, P2)),
        ("bernoulli", "H(p)", q.entropy(q.member())),
        ("bernoulli", "H(p, q) - H(p)", q.cross_entropy(P1, P2) - q.entropy(P1)),
        ("bernoulli", "B_F(theta_2 : theta_1)", q.bregman(LOG_NORMALIZER, THETA_2, THETA_1)),
        ("bernoulli", "F*(eta)", q.applied(CONJUGATE, ETA)),
        ("bernoulli", "F''(theta_1)", q.applied(LOG_NORMALIZER, THETA_1, 2)),
        ("bernoulli", "H(p_{θ+dθ})", q.entropy(q.member_at(THETA + THETA.but(mark="d")))),
        ("bernoulli", "E[x]", q.expectation(x, q.member())),
        ("bernoulli", "sum(p(x), x)", q.over_support(q.density(q.member(), x), x, True)),
        ("normal", "sigma_2", Sym("sigma", member=2)),
        ("normal", "theta_2[1]", THETA.but(member=2, component=1)),
        ("geometric", "H(p)*p", q.entropy(q.member()) * Sym("p")),
        ("geometric", "p(x)", q.density(q.member(), x)),
        ("", "sigma_2", Sym("sigma_2")),
        ("", "H(normal(mean=m, sd=s))", q.entropy(q.law("normal", {"mean": m, "sd": s}))),
        (
            "",
            "posterior(beta(a=a, b=b), bernoulli, sum_t=c)",
            q.named(
                "posterior",
                q.law("beta", {"a": a, "b": b}),
                q.law("bernoulli", {}),
                op("keyword", Sym("sum_t", role="keyword"), c),
            ),
        ),
    ],
)
def test_names_resolve_to_their_terms(scope_of, family, text, expected):
    assert term(text, scope_of(family)) is expected


@pytest.mark.parametrize(("family", "text", "meaning"), rows("same"))
def test_a_spelling_has_its_meaning(scope_of, family, text, meaning):
    assert term(text, scope_of(family)) is term(meaning, scope_of(family))


@pytest.mark.parametrize(("family", "text", "message"), rows("refused"))
def test_a_faulty_claim_is_refused(scope_of, family, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_claim(text, scope_of(family))


@pytest.mark.parametrize(("text", "meaning"), SHARED)
def test_the_shared_spellings(scope_of, text, meaning):
    scope = scope_of("bernoulli" if re.search("KL|F", text) else "")
    read = term(text, scope)
    meant = term(meaning.replace("grad(F(theta_1), theta_1)", "F'(theta_1)"), scope)
    assert read is meant or context(()).equal(read, meant)


@pytest.mark.parametrize("case", CLAIMS, ids=lambda case: case["left"][:30])
def test_the_shared_claims_are_read(scope_of, case):
    name = case.get("family", "").partition("(")[0]
    scope = scope_of("bernoulli" if name.endswith(".toml") else name)
    for side in filter(None, (case.get("right"), case.get("wrong"))):
        assert len(read_claim(f"{case['left']} = {side}", scope).chain.links) == 1


@pytest.mark.parametrize(
    ("family", "text", "several"),
    [
        ("normal", "F(theta) = theta_1", False),
        ("normal", "eta_1 = mu", False),
        ("normal", "H(p) = theta_1*eta_1", False),
        ("normal", "eta_1 = -theta_1/(2*theta_2)", False),
        ("normal", "eta_1 = E[x]", False),
        ("normal", "(eta_1, eta_2) = (psi(theta_1), psi(theta_2))", False),
        ("normal", "eta_2 - eta_1", True),
        ("normal", "F(theta_1) = F(theta_2)", True),
        ("normal", "KL(p_1 || p_2) = eta_1*theta_1/2", True),
        ("normal", "theta_1 = (mu_1/sigma_1^2, 1)", True),
        ("dirichlet", "eta_1 + eta_2 + eta_3 = 1", False),
        ("dirichlet", "eta_1 = softmax(theta_1)", True),
        ("mvn", "F(theta) = theta_1^T theta_1 + theta_2[1, 1]", False),
    ],
)
def test_a_subscript_is_a_member_or_a_component(scope_of, family, text, several):
    claim = read_claim(text, scope_of(family))
    members = {symbol.member for side in claim.chain.sides for symbol in side.term.free}
    assert claim.several == several == any(members)


def test_a_value_tells_a_member_from_a_component(scope_of):
    scope = scope_of("normal")
    assert read_value("theta_1", "0.5", scope)[0] is THETA.but(component=1)
    assert read_value("theta_1", "(1, -2)", scope)[0].args[1] is THETA.but(member=1, component=2)
    assert read_value("sigma_2", "3", scope) == (Sym("sigma", member=2), Num(3))


def test_a_notation_renames_roles_and_members(scope_of):
    scope = scope_of("bernoulli", parse_notation("F=A, theta=eta, eta=mu", "T,S,U"))
    assert term(r"A^*(\mu) - A(\eta_U)", scope) is q.applied(CONJUGATE, ETA) - q.applied(
        LOG_NORMALIZER, THETA.but(member=3)
    )
    assert term("KL(p_S || p_T)", scope) is q.kl(P2, P1)
    assert read_claim("eta = theta", scope).chain.unknown == (Sym("theta"),)


def test_members_may_count_from_zero(scope_of):
    scope = scope_of("normal", parse_notation(members="0,1"))
    assert term("mu_1 - mu_0", scope) is Sym("mu", member=2) - Sym("mu", member=1)


def test_a_clash_of_letters_is_refused(scope_of):
    with pytest.raises(InputError, match="both eta and a symbol"):
        scope_of("normal", parse_notation("eta=mu"))
    scope = scope_of("poisson", parse_notation("amari"))
    assert term(r"\psi(\theta) + \varphi(\eta)", scope) is q.applied(
        LOG_NORMALIZER, THETA
    ) + q.applied(CONJUGATE, ETA)
    with pytest.raises(InputError, match="digamma"):
        read_claim(r"\psi(\lambda)", scope)


def test_slots_give_shapes_before_the_rest_is_read(scope_of):
    claim = read_claim(
        "tr(S) + m^T n = KL(multivariate_normal(mean=m, cov=S)"
        " || multivariate_normal(mean=n, cov=c*diag(v)))",
        scope_of(),
    )
    found = {s.name: s.shape for side in claim.chain.sides for s in side.term.free if not s.role}
    assert found == {"S": (d, d), "m": (d,), "n": (d,), "v": (d,), "c": (), "d": ()}
    assert not claim.chain.unknown


@pytest.mark.parametrize(
    "other", ["dirichlet(concentration=b, K=3)", "dirichlet(concentration=(1, 2, 3))"]
)
def test_one_law_sizes_the_other(scope_of, other):
    claim = read_claim(f"a = KL(dirichlet(concentration=a) || {other})*ones(3)", scope_of())
    assert shape(claim.chain.sides[0].term) == (Num(3),)


@pytest.mark.parametrize(
    ("rest", "size"), [("tr(Σ) - k", "k"), ("∑_{j=1}^J μ_j", "J"), ("k*d", "d")]
)
def test_a_book_may_have_its_own_letter_for_the_size(scope_of, rest, size):
    claim = read_claim(f"μ^T μ = H(N(μ, Σ)) + {rest}", scope_of())
    assert shape(claim.chain.sides[0].term.args[0]) == (Sym(size),)


def test_a_point_has_the_shape_of_theta_but_is_not_introduced(scope_of):
    text = r"\nabla_a B_F(a : b) = \nabla F(a) - \nabla F(b) + \delta^T \delta b + F(\theta + c) a"
    unknown = read_claim(text, scope_of("dirichlet")).chain.unknown
    vector = (Sym("K"),)
    assert {s.name: s.shape for s in unknown} == {
        "a": vector,
        "b": vector,
        "delta": vector,
        "c": (),
    }


def test_d_is_the_dimension_unless_the_claim_is_about_small_steps(scope_of):
    mean = Sym("mu", (d,))
    assert term("dμ", scope_of("mvn")) is op("mul", d, mean)
    assert read_claim("dμ ≈ d μ", scope_of("mvn")).chain.sides[0].term is mean.but(mark="d")


def test_q_beside_a_probability_is_a_member_only_where_it_is_used_as_one(scope_of):
    assert read_claim("E[x] = q/p", scope_of("geometric")).chain.unknown == (Sym("q"),)
    (claim,) = read_claims("q = 1 - p", scope_of("geometric"), defining=True)
    assert claim.definition.value is 1 - Sym("p")


def test_p_and_q_used_as_numbers_are_the_probabilities(scope_of):
    rho = Sym("rho")
    assert term("H(p, q) + p/q", scope_of("coin")).args[1] is rho.but(member=1) / rho.but(member=2)
    assert term("p(0)", scope_of("coin")) is q.density(q.member(), Num(0))


def test_a_point_knows_its_coordinate(scope_of):
    assert read_claim("F(a) = B_F*(b : eta)", scope_of("bernoulli")).points == (
        (a, "theta"),
        (b, "eta"),
    )


def test_an_inequality_between_quantities_is_no_assumption(scope_of):
    first, second = read_claims("eta = 1, H(p) > 0", scope_of("bernoulli"))
    assert not first.conditions and second.chain.links[0].relation == ">"


def test_let_binds_the_names_of_a_paper(scope_of):
    scope = letting(r"q_\phi(z|x) = normal(mean=\mu, sd=\sigma)", scope_of())
    scope = letting("p(z) = normal(mean=0, sd=1)", scope)
    encoder = q.law("normal", {"mean": Sym("mu"), "sd": Sym("sigma")})
    prior = q.law("normal", {"mean": Num(0), "sd": Num(1)})
    claim = read_claim(
        r"D_{KL}(q_\phi(z|x) \,\|\, p(z)) = \int q_\phi(z|x) \log p(z) \, dz"
        r" = \mathbb E_{q_\phi}[z] = \sigma + c",
        scope,
    )
    assert [side.term for side in claim.chain.sides[:3]] == [
        q.kl(encoder, prior),
        q.over_support(q.density(encoder, z) * op("log", q.density(prior, z)), z, False),
        q.expectation(z.but(role="sample"), encoder),
    ]
    assert claim.chain.unknown == (c,)
    for other_law in ("p(x)", "p(z|x)"):
        with pytest.raises(InputError, match="no `let` has defined"):
            read_claim(other_law, scope)


def test_let_binds_expressions_and_functions(scope_of):
    scope = letting("g(y) = y^2 + c", letting("c = a + b", scope_of()))
    assert term("g(m)", scope) is op("add", m**2, a + b)
    assert not read_claim("g(a) = b", scope).chain.unknown
    with pytest.raises(InputError, match="no new name"):
        letting("theta = 1", scope_of("bernoulli"))


def test_a_definition_holds_for_what_follows_and_is_no_link(scope_of):
    first = read_claim("L := eta + u = 2", scope_of("bernoulli"))
    assert (first.definition.name, first.definition.value) == ("L", ETA + Sym("u"))
    assert [link.left.term for link in first.chain.links] == [ETA + Sym("u")]
    assert read_claim("L = 1", first.scope).chain.unknown == (Sym("u"),)


def test_only_a_file_defines_by_a_plain_equals_sign(scope_of):
    scope = scope_of("bernoulli")
    first, second = read_claims(r"c = \eta, \quad c = 2", scope, defining=True)
    assert first.definition.value is ETA and not first.chain.links
    assert second.definition is None and second.chain.links[0].left.term is ETA
    assert read_claim("c = eta", scope).definition is None


@pytest.mark.parametrize(
    "text", [r"F(\theta) := 1", r"\eta := 1", "H(p) := 1", "E[x] := 1", "p(x) := 1", "I := 1"]
)
def test_what_the_family_has_cannot_be_defined_away(scope_of, text):
    for spelling in (text, text.replace(":=", "=")):
        (claim,) = read_claims(spelling, scope_of("bernoulli"), defining=True)
        assert claim.definition is None and claim.chain.links[0].relation == "="


def test_assumptions_introduce_symbols_and_follow_the_claim(scope_of):
    scope = assuming("a > 0, theta_2 < -1", scope_of("normal"))
    claim = read_claim(r"F(\theta) = a + b + c, \quad b \ne 0", scope)
    assert claim.conditions == (
        op("gt", a, 0),
        op("lt", THETA.but(component=2), -1),
        op("ne", b, 0),
    )
    assert claim.chain.unknown == (c,)


def test_an_assumption_on_a_member_stands_beside_a_claim_on_components(scope_of):
    scope = assuming("theta_1[2] < 0", scope_of("normal"))
    conditions = read_claim("theta_1 = mu/sigma^2", scope).conditions
    assert conditions == (op("lt", THETA.but(member=1, component=2), 0),)


def test_a_function_that_is_spelt_out_wins_over_a_symbol(scope_of):
    claim = read_claim(r"\operatorname{zeta}(a + b)", assuming("zeta > 0", scope_of()))
    assert claim.chain.sides[0].term is op("zeta", op("add", a, b))
