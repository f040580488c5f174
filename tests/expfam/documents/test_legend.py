import pytest

from expfam.documents.legend import legend, legend_table
from expfam.style import Options
from families import quantities as q
from families.notations import ROLE_SYMBOLS
from families.roles import CONJUGATE, ETA, LOG_NORMALIZER, THETA
from symbolic.functions import FUNCTIONS
from symbolic.terms import Sym, op

FIRST, SECOND = THETA.but(member=1), THETA.but(member=2)
EVERYTHING = [*ROLE_SYMBOLS.values(), FIRST + SECOND, THETA.but(mark="d")]
EVERYTHING += [q.applied(LOG_NORMALIZER, THETA, 2)]
EVERYTHING += [op(name, *[ETA] * function.arity) for name, function in FUNCTIONS.items()]


def table(terms, unit_carrier=False, bare=False, **given):
    options = Options.parse(**given)
    return legend_table(legend(terms, options, unit_carrier=unit_carrier, bare=bare), options)


def test_only_the_symbols_used_are_listed():
    assert table([q.kl(q.member_at(FIRST), q.member_at(SECOND))], lang="ko", members="T,S") == (
        "KL  KL 발산\np   지수족의 한 분포\nθ   자연 파라미터, 첨자 T와 S는 두 분포를 가리킨다"
    )


def test_the_legend_follows_the_notation():
    assert table([ETA], notation="murphy") == "m  expectation parameter, m = A′(η) = E_η[T]"


def test_the_conjugate_is_minus_the_entropy_only_where_h_is_one():
    assert "entropy" not in table([CONJUGATE])
    assert "minus the entropy" in table([CONJUGATE], unit_carrier=True)


def test_special_functions_are_named_where_they_are_printed():
    hidden = op("guarded", op("digamma", Sym("a")), op("gt", op("zeta", Sym("a")), 0))
    assert table([hidden]) == "ψ(x)  digamma function"


def test_a_bare_function_is_no_log_normalizer():
    assert table([LOG_NORMALIZER], bare=True) == "F  convex function"


def test_the_users_wording_wins_and_stays_text():
    wording = {"theta": r"100% {logits} of {F}"}
    assert table([THETA], wording=wording, format="latex", palette="none") == (
        r"\begin{array}{ll} \theta & \text{100\% \{logits\} of } F \end{array}"
    )


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_tex_sets_it_within_the_line(typeset, engine):
    tables = [table(EVERYTHING, True, format="latex", lang=lang) for lang in ("en", "ko")]
    assert not typeset(tables, engine, r"\usepackage{kotex}\textwidth=28em").overfull


def test_katex_parses_it(parse_katex):
    parse_katex(table(EVERYTHING, True, format="katex", lang=lang) for lang in ("en", "ko"))
