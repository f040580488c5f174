"""A quick slice of benchmarks/soundness.py."""

from benchmarks import soundness
from symbolic.kernel.context import Context


def test_no_random_claim_gets_a_wrong_verdict():
    counts, wrong = soundness.run(range(300))
    assert wrong == []
    assert min(counts["proved"], counts["refuted"]) > 70 and counts["sign"] > 3


def test_a_careless_prover_is_caught(monkeypatch):
    monkeypatch.setattr(Context, "undischarged", lambda *_: ())
    assert soundness.run(range(20))[1] != []
