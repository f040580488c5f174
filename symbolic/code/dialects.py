"""How each library writes what SymPy's printers don't know, or write unsafely.

In a template `{0}` is an argument, `{p0}` the same in brackets if it needs them, and `{xp}` the
array module. A helper is printed before the function that calls it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Dialect:
    """`imports` go by the name that they bring in."""

    name: str
    module: str
    calls: Mapping[str, str]
    imports: Mapping[str, str] = field(default_factory=dict)
    helpers: Mapping[str, str] = field(default_factory=dict)


_ARRAYS = {
    "log1p": "{xp}.log1p({0})",
    "expm1": "{xp}.expm1({0})",
    "logaddexp": "{xp}.logaddexp({0}, {1})",
    "softplus": "{xp}.logaddexp(0, {0})",
    "sigmoid": "special.expit({0})",
    "logsumexp": "special.logsumexp({0}, axis=-1)",
    "softmax": "special.softmax({0}, axis=-1)",
    "xlogy": "special.xlogy({0}, {1})",
    "xlog1py": "special.xlog1py({0}, {1})",
    "relative_entropy": "special.rel_entr({0}, {1})",
    "Gamma": "special.gamma({0})",
    "loggamma": "special.gammaln({0})",
    "logmultigamma": "special.multigammaln({1}, {0})",
    "digamma": "special.digamma({0})",
    "trigamma": "special.polygamma(1, {0})",
    "polygamma": "special.polygamma({0}, {1})",
    "erf": "special.erf({0})",
    "erfc": "special.erfc({0})",
    "zeta": "special.zeta({0}, 1)",
    "scaled_besseli_0": "special.i0e({0})",
    "scaled_besseli_1": "special.i1e({0})",
    "alike": "1.0*({p0} == {p1})",
    "total": "{xp}.sum({0}, axis=-1)",
    "total_product": "{xp}.prod({0}, axis=-1)",
    "counting": "{xp}.arange({0}, {1}, dtype=float)",
    "part": "{p0}[..., {1}:{2}]",
    "spread": "{p0}[..., None]",
    "spread_twice": "{p0}[..., None, None]",
    "column": "{p0}[..., None]",
    "only_column": "{p0}[..., 0]",
    "matmul": "{p0} @ {p1}",
    "outer": "{p0}[..., :, None]*{p1}[..., None, :]",
    "diag": "{p0}[..., None]*{xp}.eye({1})",
    "identity": "{xp}.eye({0})",
    "ones": "{xp}.ones({0})",
    "transpose": "{xp}.swapaxes({0}, -1, -2)",
    "trace": '{xp}.einsum("...ii", {0})',
    "det": "{xp}.linalg.det({0})",
    "logdet": "logdet({0})",
    "inverse": "{xp}.linalg.inv({0})",
    "definite_inverse": "cholesky_solve({0}, {xp}.eye({1}))",
    "solve": "{xp}.linalg.solve({0}, {1})",
    "definite_solve": "cholesky_solve({0}, {1})",
    "vector": "vector({0})",
    "matrix": "matrix({0})",
    "each": "*({0} for {1} in range({2}, {3}))",
    "sum": "sum({0} for {1} in range({2}, {3}))",
    "product": "math.prod({0} for {1} in range({2}, {3}))",
    "series": "series(lambda {1}: {0}, {2})",
    "and": "{p0} & {p1}",
    "or": "{p0} | {p1}",
    "gt": "{p0} > {p1}",
    "ge": "{p0} >= {p1}",
    "lt": "{p0} < {p1}",
    "le": "{p0} <= {p1}",
    "ne": "{p0} != {p1}",
}
_HELPERS = {
    "vector": """def vector(*entries):
    return {xp}.stack({xp}.broadcast_arrays(*entries), -1)""",
    "matrix": """def matrix(*rows):
    return {xp}.stack({xp}.broadcast_arrays(*rows), -2)""",
    "logdet": """def logdet(A):
    L = {xp}.linalg.cholesky(A)
    return 2*{xp}.log({xp}.diagonal(L, 0, -2, -1)).sum(-1)""",
    "cholesky_solve": """def cholesky_solve(A, B):
    L = {xp}.linalg.cholesky(A)
    return {xp}.linalg.solve({xp}.swapaxes(L, -1, -2), {xp}.linalg.solve(L, B))""",
    "across": '''def across(formula, step, *arguments):
    """Interpolates across a removable singularity, for the arguments that are near it."""

    def at(k):
        return formula(*(x + k*step*is_near for x, is_near in arguments))

    return sum(w*(at(k) + at(-k)) for k, w in enumerate((56, -28, 8, -1), 1))/70''',
    "series": '''def series(term, start):
    """Adds terms until they no longer change the sum."""
    total = 0.0
    for n in range(start, start + 100_000):
        total, before = total + term(n), total
        if n > start + 20 and ((total == before) & (total != 0)).all():
            return total
    raise ArithmeticError("the series did not settle")''',
}
_MATH = {"math": "import math"}

NUMPY = Dialect(
    "NumPy",
    "np",
    _ARRAYS
    | {
        "besseli": "special.iv({0}, {1})",
        "besselk": "special.kv({0}, {1})",
        "scaled_besseli": "special.ive({0}, {1})",
        "log_scaled_besseli": "log_ive({0}, {1})",
        "scaled_besselk": "special.kve({0}, {1})",
        "lambertw": "special.lambertw({0}).real",
        "lambertw_lower": "special.lambertw({0}, -1).real",
        "zeta": "special.zeta({0})",
        "zeta_derivative": "zeta_derivative({0}, {1})",
        "integral": "integral(lambda {1}: {0}, {2}, {3})",
    },
    _MATH
    | {
        "mpmath": "import mpmath",
        "np": "import numpy as np",
        "integrate": "from scipy import integrate",
        "special": "from scipy import special",
    },
    _HELPERS
    | {
        "zeta_derivative": """@np.vectorize
def zeta_derivative(n, s):
    return float(mpmath.zeta(float(s), derivative=int(n)))""",
        "integral": '''def integral(integrand, low, high):
    """Starts from pieces of every scale, lest a narrow peak fall between the nodes."""
    ends = np.geomspace(1e-6, 1e6, 97)
    return integrate.quad_vec(integrand, low, high, epsrel=1e-11, points=[*-ends, *ends])[0]''',
        "log_ive": '''def log_ive(n, x):
    """log I_n(x) - x. Debye's expansion serves where special.ive is out of range."""
    scaled, r = special.ive(n, x), np.hypot(n, x)
    p = (n/r)**2
    u = (3 - 5*p)/24 + (81 - 462*p + 385*p**2)/(1152*r)
    u += (30375 - 369603*p + 765765*p**2 - 425425*p**3)/(414720*r**2)
    with np.errstate(all="ignore"):
        far = n*n/(r + x) - n*np.arcsinh(n/x) - np.log(2*np.pi*r)/2 + np.log1p(u/r)
        return np.where(scaled > 1e-280, np.log(scaled), far)''',
    },
)

JAX = Dialect(
    "JAX",
    "jnp",
    _ARRAYS,
    _MATH | {"jnp": "import jax.numpy as jnp", "special": "from jax.scipy import special"},
    _HELPERS,
)

TORCH = Dialect(
    "PyTorch",
    "torch",
    {
        head: template.replace("axis=", "dim=")
        for head, template in _ARRAYS.items()
        if head != "Gamma"
    }
    | {
        "softplus": "-functional.logsigmoid(-{p0})",
        "relative_entropy": "special.xlogy({0}, {0}) - special.xlogy({0}, {1})",
        "counting": "torch.arange({0}, {1}, **like)",
        "diag": "torch.diag_embed({0})",
        "identity": "torch.eye({0}, **like)",
        "ones": "torch.ones({0}, **like)",
        "definite_inverse": "torch.cholesky_inverse(torch.linalg.cholesky({0}))",
        "definite_solve": "torch.cholesky_solve({1}, torch.linalg.cholesky({0}))",
        "tensor": "torch.tensor({0}, **like)",
    },
    _MATH
    | {
        "torch": "import torch",
        "special": "from torch import special",
        "functional": "from torch.nn import functional",
    },
    {
        name: text.replace("broadcast_arrays", "broadcast_tensors")
        for name, text in _HELPERS.items()
    },
)

_NAMED_IN_JAVASCRIPT = {
    1: "softplus sigmoid Gamma loggamma digamma trigamma erf erfc zeta lambertw lambertw_lower",
    2: "logaddexp xlogy xlog1py relative_entropy polygamma zeta_derivative logmultigamma "
    "besseli besselk scaled_besseli scaled_besselk",
}
JAVASCRIPT = Dialect(
    "JavaScript",
    "Math",
    {
        head: f"special.{head}({'{0}' if arity == 1 else '{0}, {1}'})"
        for arity, heads in _NAMED_IN_JAVASCRIPT.items()
        for head in heads.split()
    }
    | {head: _ARRAYS[head] for head in ("log1p", "expm1", "gt", "ge", "lt", "le", "ne")}
    | {"log_scaled_besseli": "Math.log(special.scaled_besseli({0}, {1}))"}
    | {"and": "{p0} && {p1}", "or": "{p0} || {p1}", "vector": "[{0}]", "matrix": "[{0}]"},
)
"""For terms written out in scalars. `special` is the object that special.js defines."""

DIALECTS = {"numpy": NUMPY, "torch": TORCH, "jax": JAX}
