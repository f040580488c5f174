"""Reading mathematics in plain text, Unicode and LaTeX. docs/claims.md describes the language.

Text (`source`) becomes tokens (`scanner`, `pairing`), then an untyped tree (`grammar`, `tree`),
then terms (`resolver`), whose names a `Scope` gives their meaning.
"""

from symbolic.reading.entry import Chain, Link, Side, declaring, read, read_conditions
from symbolic.reading.scope import Scope, by_spelling, spelling
from symbolic.reading.source import Ambiguous, ReadError

__all__ = [
    "Ambiguous",
    "Chain",
    "Link",
    "ReadError",
    "Scope",
    "Side",
    "by_spelling",
    "declaring",
    "read",
    "read_conditions",
    "spelling",
]
