"""What the source must avoid for every Python that it supports."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_no_pattern_has_a_possessive_group():
    """Python before 3.11.5 matches them wrongly, and Debian 12 has 3.11.2. Use (?>…) instead."""
    files = (
        f
        for name in ("expfam", "families", "proofs", "symbolic")
        for f in ROOT.glob(f"{name}/**/*.py")
    )
    assert [f.name for f in files if re.search(r"(?<!\\)\)[*+?]\+", f.read_text("utf-8"))] == []
