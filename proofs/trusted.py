"""Everything that a proof takes on trust, in one list."""

from collections.abc import Iterator

from families.spelling import plain
from symbolic.functions import FUNCTIONS
from symbolic.integration.table import TABLE
from symbolic.kernel.axioms import AXIOMS
from symbolic.terms import Sym, exp, op

_ANALYSIS = (
    (
        "differentiation under the integral",
        "A sum or an integral of a(x) exp(s b(x)) may be differentiated by s under its sign, "
        "inside the range of s on which it converges. The total of h(x) exp(θ·t(x)) is one.",
    ),
    (
        "continuity",
        "A derived form takes its limit at a removable singularity, so an identity between derived "
        "forms that holds around the point holds at it.",
    ),
    (
        "remainders of Stirling's series, in the tail bounds of infinite sums",
        "For x > 0, log Γ(x) exceeds (x − ½) log x − x + ½ log 2π by between 0 and 1/(12x), and "
        "log x − 1/x < ψ(x) < log x − 1/(2x).",
    ),
    (
        "power series",
        "Within its radius of convergence a power series is analytic, so an analytic formula for "
        "it that holds at positive points holds throughout.",
    ),
    (
        "the root test",
        "A series converges if its terms are at most a power of k times exp(A k log k + B k), with "
        "A < 0, or A = 0 and B < 0. By Stirling's formula Γ(ak + b) has A = a and B = a log a − a.",
    ),
    (
        "induction",
        "A sum or product up to m is the one up to m − 1 and its last term, and what holds at the "
        "least m and passes from m to m + 1 holds at all.",
    ),
    (
        "monotonicity",
        "A continuous function rises with a variable on an interval inside which its derivative by "
        "that variable is positive.",
    ),
    (
        "convexity of Θ",
        "A weighted mean of two points of Θ lies in Θ, and ∫ pᵃ q¹⁻ᵃ ≤ 1 is convex in 0 ≤ a ≤ 1.",
    ),
    (
        "l'Hôpital's rule and the mean value theorem",
        "The Rényi and α-divergences take their limits at the orders 1 and 0, and the slope of a "
        "chord of F is a value of F′.",
    ),
    (
        "the information is a covariance",
        "In a family with a support and no flat direction, I(θ) is positive definite.",
    ),
    (
        "tails",
        "A positive power of |x − c| has a mean just where that power of |x| has one.",
    ),
    ("Hölder's inequality", "A function F that normalizes a density is convex."),
    (
        "tangents of a convex function",
        "θ·η − F(θ) is greatest where ∇F(θ) = η, and ∇F is one-to-one where ∇²F is definite.",
    ),
)


def trusted_facts() -> Iterator[tuple[str, str]]:
    """Pairs of a name and a statement."""
    yield from _ANALYSIS
    for axiom in AXIOMS:
        yield axiom.name, axiom.statement + (axiom.conditions and f", where {axiom.conditions}")
    for name, function in FUNCTIONS.items():
        arguments = [Sym(letter) for letter in "nx"[-function.arity :]]
        if name in ("softmax", "logsumexp"):
            arguments = [Sym("x", (Sym("K"),))]
        call = op(name, *arguments)
        if function.definition:
            yield f"definition of {name}", plain(op("eq", call, function.definition(*arguments)))
        if function.derivative:
            yield f"derivative of {name}", plain(function.derivative(*arguments))
    for entry in TABLE:
        total = f"{plain(exp(entry.exponent))} has the total {plain(exp(entry.logarithm))}"
        needs = (*entry.requires, *entry.converges)
        yield entry.name, total + (f", where {plain(op('and', *needs))}" if needs else "")
