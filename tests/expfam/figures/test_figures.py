"""Figures: what is drawn is what the definitions give, and every label can be read."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from matplotlib.colors import to_hex
from scipy import special, stats

import expfam
from expfam import figures
from expfam.figures import canvas
from expfam.figures.numbers import numbers_of
from expfam.figures.scene import scene_of
from families.catalog import catalog
from families.lookup import find_model
from proofs.claims import Setting

OWN = Path(__file__).parents[2] / "cases" / "families"
COINS = {"eta_1": 0.2, "eta_2": 0.6}
GAP, METRIC = "#c2398a", "#0e8f8f"


def lines(figure, colour):
    found = (line for line in figure.axes[0].lines if to_hex(line.get_color()) == colour)
    return [line.get_xydata() for line in found if line.get_linewidth() > 0.8]


def texts(figure):
    axes = figure.axes[0]
    ticks = [*axes.get_xticklabels(), *axes.get_yticklabels()] if axes.axison else []
    return [text for text in (*axes.texts, *ticks) if text.get_text()]


@pytest.mark.parametrize("kind", ["bregman", "dual"])
@pytest.mark.parametrize(
    ("family", "at", "laws"),
    [
        ("bernoulli", COINS, (stats.bernoulli(0.2), stats.bernoulli(0.6))),
        ("poisson", {"rate_1": 5, "theta_2": 0}, (stats.poisson(5), stats.poisson(1))),
        (
            "gamma",
            {"alpha_1": 2, "beta_1": 1, "alpha_2": 3, "beta_2": 4},
            (stats.gamma(2), stats.gamma(3, scale=0.25)),
        ),
    ],
)
def test_the_gap_is_as_tall_as_kl(family, at, laws, kind):
    p, q = (getattr(law, "logpmf" if family != "gamma" else "logpdf") for law in laws)
    ((foot, top),) = lines(expfam.plot(family, kind=kind, at=at), GAP)
    assert foot[0] == top[0]
    assert top[1] - foot[1] == pytest.approx(laws[0].expect(lambda x: p(x) - q(x)), rel=1e-6)


def test_the_curve_and_its_quadratic():
    figure = expfam.plot("bernoulli", at=COINS)
    (curve,), (dashed,) = lines(figure, "#7d8a3a"), lines(figure, METRIC)
    assert curve[:, 1] == pytest.approx(np.logaddexp(0, curve[:, 0]))
    step = dashed[:, 0] - special.logit(0.2)
    assert dashed[:, 1] == pytest.approx(-np.log(0.8) + 0.2 * step + 0.08 * step**2)


@pytest.mark.parametrize(("mean", "sd"), [(0, 1), (5000, 0.01), (-3, 800)])
def test_densities_are_found_wherever_they_are(mean, sd):
    at = {"mu_1": mean, "mu_2": mean + sd, "sigma": sd}
    (curve,) = lines(expfam.plot("normal", kind="distributions", at=at), "#7f8f10")
    assert curve[:, 1] == pytest.approx(stats.norm(mean, sd).pdf(curve[:, 0]), rel=1e-3)
    assert np.ptp(curve[:, 0]) < 12 * sd
    assert np.diff(stats.norm(mean, sd).cdf(curve[[0, -1], 0])) > 0.99


def test_bars_are_probabilities():
    at = {"theta_T": [2, 1, 0], "theta_S": [0, 1, 1]}
    figure = expfam.plot("softmax", kind="distributions", at=at, members="T,S")
    expected = special.softmax(list(at.values()), axis=1).ravel()
    assert [bar.get_height() for bar in figure.axes[0].patches] == pytest.approx(expected)


def test_ellipses_have_the_stated_fisher_length():
    figure = expfam.plot("normal", kind="ellipses")
    note = next(text.get_text() for text in texts(figure) if "length" in text.get_text())
    for patch in figure.axes[0].patches:
        centre = patch.get_xy()[:-1].mean(axis=0)
        mean, sd = (patch.get_xy() - centre).T
        length = np.sqrt(mean**2 + 2 * sd**2) / centre[1]
        assert length == pytest.approx(float(note.split()[-1]), rel=0.03)


@pytest.mark.parametrize(
    "family", ["bernoulli", "normal", "beta", "softmax(K=3)", "convex(x^2)", OWN / "tweedie.toml"]
)
def test_labels_neither_collide_nor_leave_the_page(family):
    for kind in figures.kinds(scene_of(find_model(str(family)))):
        figure = expfam.plot(family, kind=kind)
        boxes = [text.get_window_extent().padded(-1) for text in texts(figure)]
        assert not any(a.overlaps(b) for a, b in combinations(boxes, 2)), kind
        assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners()), kind


def test_default_members_differ_moderately():
    for name in sorted(catalog())[::3]:
        numbers = numbers_of(scene_of(find_model(name)))
        assert 0.05 < numbers.bregman(numbers.second, numbers.first) < 5, name


@pytest.mark.parametrize("name", ["rate", "rate_1", "rate_2"])
def test_a_member_that_is_left_out_is_chosen_to_differ(name):
    model = find_model("poisson")
    given = scene_of(model, Setting.of(model).at(name, 2)).given
    rates = [value.value for _, point in given for value in point.values()]
    assert rates[name == "rate_2"] == 2 and rates[0] != rates[1]


def test_members_of_a_curved_family_lie_on_its_curve():
    numbers = numbers_of(scene_of(find_model("normal(mean=m, sd=m)")))
    for first, second in (numbers.first, numbers.second):
        assert second == pytest.approx(-(first**2) / 2)


def test_hiding_leaves_out_the_answer():
    figure = expfam.plot("bernoulli", at=COINS, hide=True)
    assert not lines(figure, GAP) and not lines(figure, METRIC)
    assert not any("." in text.get_text() for text in texts(figure))


def test_palette_notation_and_language():
    figure = expfam.plot("bernoulli", palette="dark", notation="F=A", members="T,S")
    assert to_hex(figure.get_facecolor()) == "#1b1d23" and lines(figure, "#f58ad0")
    assert any("B_A" in text.get_text() and "_S" in text.get_text() for text in texts(figure))


@pytest.mark.filterwarnings("error")
@pytest.mark.skipif(not canvas.hangul_font(), reason="no font with Hangul is installed")
def test_korean_labels_have_their_glyphs(tmp_path):
    figure = expfam.plot("bernoulli", tmp_path / "coin.pdf", lang="ko")
    assert "접선" in [text.get_text() for text in texts(figure)]


def test_a_missing_korean_font_is_named(monkeypatch):
    monkeypatch.setattr(canvas, "hangul_font", lambda: None)
    with pytest.raises(expfam.InputError, match="font with Hangul"):
        expfam.plot("bernoulli", lang="ko")


@pytest.mark.parametrize("suffix", ["pdf", "svg", "png"])
def test_files_are_the_same_each_time_and_spare_others(tmp_path, suffix):
    first, second = tmp_path / f"a.{suffix}", tmp_path / f"b.{suffix}"
    for path in (first, second):
        expfam.plot("poisson", path)
    assert first.read_bytes() == second.read_bytes()
    first.write_text("mine")
    with pytest.raises(expfam.InputError, match="force"):
        expfam.plot("poisson", first)


@pytest.mark.parametrize(
    ("family", "keywords", "message"),
    [
        ("bernoulli", {"kind": "ellipses"}, "These apply: bregman, dual, distributions, fisher"),
        ("convex(x^2)", {"kind": "distributions"}, "These apply: bregman, dual, fisher"),
        ("normal", {"kind": "pie"}, "no kind of figure"),
        ("generic", {}, "name a family"),
        ("bernoulli", {"at": {"eta_1": 1.5}}, "member 1 needs"),
        ("bernoulli", {"at": {"eta_1": 0.5, "theta_2": 0}}, "the same"),
        ("bernoulli", {"at": {"mu_1": 0.5}}, "no parameter"),
        ("poisson", {"at": {"rate_1": "a"}}, "needs a number"),
        ("binomial", {"at": {"n": 2.5}}, "the family needs"),
        ("gamma", {"at": {"eta_1": [1, 1]}}, "outside the family|member 1 needs"),
        ("poisson", {"at": {"theta_1": 1000}}, "too large"),
        ("poisson", {"path": "figure.gif"}, "extension"),
    ],
)
def test_bad_input_names_its_cause(family, keywords, message):
    with pytest.raises(expfam.InputError, match=message):
        expfam.plot(family, **keywords)


def test_a_figure_in_pdf_needs_no_tex(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    expfam.plot("poisson", tmp_path / "figure.pdf")
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.skipif(not canvas.hangul_font(), reason="no font with Hangul is installed")
def test_a_font_installed_after_matplotlib_listed_them_is_found(monkeypatch):
    fonts = canvas.font_manager.fontManager
    monkeypatch.setattr(fonts, "ttflist", [f for f in fonts.ttflist if "DejaVu" in f.name])
    assert canvas.hangul_font.__wrapped__() == canvas.hangul_font()
