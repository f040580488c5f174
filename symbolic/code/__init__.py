"""Source code from terms, for NumPy, PyTorch, JAX and JavaScript.

A term is made safe for floating point (`stable`), its indexed sums become operations on whole
arrays (`arrays`), SymPy's printers write it (`printers`), and `functions` makes a function of that.
"""

from dataclasses import dataclass, field
from fractions import Fraction

from symbolic.conditions import Domain
from symbolic.notation import Notation
from symbolic.terms import Sym, Term

LIBRARIES = ("numpy", "torch", "jax")


@dataclass(frozen=True)
class Removable:
    """The code interpolates where all symbols of a group are within half a step of the point.

    The step may depend on known parameters.
    """

    groups: tuple[tuple[Sym, ...], ...]
    point: Fraction
    step: Term


@dataclass(frozen=True)
class Function:
    """`parameters` come first, whether or not the term has them; its other symbols follow.

    The term is equal to the code on the `domain`. Sizes are read from the arguments.
    """

    name: str
    term: Term
    parameters: tuple[Sym, ...] = ()
    domain: Domain = ()
    description: str = ""
    notation: Notation = field(default_factory=Notation)
    removable: Removable | None = None
