"""Input past the limits ends by its size, in little memory, and an interrupt loses nothing."""

import signal
import subprocess
import sys

import pytest

from benchmarks.bounds import PAST_THE_LIMITS, capped


@pytest.mark.parametrize("name", PAST_THE_LIMITS)
def test_input_past_a_limit_needs_neither_the_time_limit_nor_much_memory(name):
    status, output, *_ = capped(PAST_THE_LIMITS[name])
    assert status in (0, 1, 2, 3), output
    assert "time limit" not in output and "memory" not in output and "Traceback" not in output


def test_an_interrupt_ends_quietly_and_keeps_the_old_file(tmp_path):
    notes = tmp_path / "notes.md"
    notes.write_text("mine")
    families = [f"gamma(shape=a_{k})" for k in range(300)]
    command = [sys.executable, "-m", "expfam", "export", *families, "--force", "-o", notes]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        assert "working on" in child.stderr.readline()
        child.send_signal(signal.SIGINT)
        assert "Traceback" not in child.stderr.read()
    assert child.returncode == 130
    assert list(tmp_path.iterdir()) == [notes] and notes.read_text() == "mine"
