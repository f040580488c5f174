"""Derive, prove and print the closed forms of any exponential family.

>>> import expfam
>>> coin = expfam.Family(t="x", F="log(1 + exp(theta))")
>>> print(coin.conjugate)
F*(η) = η log η + (1 − η) log(1 − η)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symbolic.errors import InputError, Undecided

if TYPE_CHECKING:
    from expfam.api.checking import check, evaluate
    from expfam.api.colouring import colour
    from expfam.api.exporting import export
    from expfam.api.family import Family, family
    from expfam.api.plotting import plot

__version__ = "0.2.0"
__all__ = [
    "Family",
    "InputError",
    "Undecided",
    "check",
    "colour",
    "evaluate",
    "export",
    "family",
    "plot",
]

# Loaded on first use, so that `expfam --help` doesn't wait for the engine.
_HOMES = {
    "Family": "family",
    "family": "family",
    "check": "checking",
    "evaluate": "checking",
    "colour": "colouring",
    "export": "exporting",
    "plot": "plotting",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'expfam' has no attribute {name!r}")
    return getattr(import_module(f"expfam.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
