"""One time limit for a result and for the parts of it that are made later, when asked for."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from symbolic.budget import budget


@dataclass
class Allowance:
    """Unlike a deadline, it runs down only while work is done."""

    seconds: float

    @contextmanager
    def drawn_on(self, share: float = 1) -> Iterator[None]:
        start = time.monotonic()
        try:
            with budget(share * self.seconds):
                yield
        finally:
            self.seconds -= time.monotonic() - start
