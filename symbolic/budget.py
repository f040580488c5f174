"""A cooperative limit on work, which holds in any thread.

Every loop whose length depends on the input calls `spend`. A call into a library can't be
interrupted, so its size is checked beforehand with `afford`. Work whose pieces are each small, but
which may have very many, is counted with `charge`.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from symbolic.errors import OutOfBudget

DEFAULT_SECONDS = 30.0
MAX_TERMS = 200_000
MAX_BITS = 200_000

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)
_effort: ContextVar[tuple[float, float]] = ContextVar("effort", default=(math.inf, math.inf))


@contextmanager
def budget(seconds: float = DEFAULT_SECONDS) -> Iterator[None]:
    """Limit the enclosed work. An inner budget never outlasts an outer one."""
    token = _deadline.set(min(_deadline.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


@contextmanager
def effort(seconds: float) -> Iterator[None]:
    """Limit the enclosed work in processor time, so that its result doesn't depend on the load."""
    wall, processor = _effort.get()
    limits = min(wall, time.monotonic() + seconds), min(processor, time.thread_time() + seconds)
    token = _effort.set(limits)
    try:
        yield
    finally:
        _effort.reset(token)


def seconds_left() -> float:
    return _deadline.get() - time.monotonic()


def spend() -> None:
    now, (wall, processor) = time.monotonic(), _effort.get()
    # The processor's clock is slow to read, and can't have run out before the wall's.
    if now > _deadline.get() or (now > wall and time.thread_time() > processor):
        raise OutOfBudget("the time limit was reached")


def afford(size: float, limit: int, what: str) -> None:
    if size > limit:
        raise OutOfBudget(f"{what} is past the limit of {limit:,}")
    spend()


@dataclass(slots=True)
class Meter:
    """Counts the steps of the work within it. A step takes about a microsecond and 100 bytes."""

    limit: float = math.inf
    steps: int = 0
    _outer: "Meter | None" = None

    def __enter__(self) -> "Meter":
        self._outer = _meter.get()
        _meter.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _meter.set(self._outer)


_meter: ContextVar[Meter | None] = ContextVar("meter", default=None)


def charge(steps: int) -> None:
    """Count steps that are about to be taken, on the innermost meter."""
    if meter := _meter.get():
        if meter.steps + steps > meter.limit:
            raise OutOfBudget(f"the number of steps is past the limit of {meter.limit:,}")
        meter.steps += steps
    spend()
