"""The generated code of every result of the catalog, against values of 50 digits.

PyTorch and JAX are played by NumPy here. EXPFAM_REAL_LIBRARIES=1 runs the code on the real ones.
"""

import builtins
import os
from contextlib import suppress
from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.special

from expfam.api.code import Code
from expfam.figures.scene import scene_of
from expfam.request import Request
from families.catalog import catalog
from families.model import assigned
from families.results import results
from symbolic.code import LIBRARIES
from symbolic.errors import Unsupported
from symbolic.kernel.explicit import explicit
from symbolic.numeric.value import evaluate
from symbolic.shapes import shape
from symbolic.terms import op
from symbolic.trees import free_symbols, has_head, substitute

REAL = os.environ.get("EXPFAM_REAL_LIBRARIES") == "1"
IN_FULL = {"bernoulli", "softmax", "poisson", "von_mises", "wishart", "multinomial"}
BEYOND_TORCH_AND_JAX = {"logarithmic", "von_mises_fisher", "zero_truncated_poisson", "zeta"}


def with_dim(function):
    return lambda array, dim: function(array, axis=dim)


def placed(function):
    return lambda *arguments, dtype=None, device=None: function(*arguments, dtype=dtype)


def torch_by_numpy():
    """Only names that PyTorch has, so that any other fails."""
    alike = (
        "exp log log1p expm1 sqrt abs sin cos tanh logaddexp swapaxes diagonal einsum stack pi e"
    )
    special = "expit xlogy xlog1py gammaln multigammaln digamma polygamma erf erfc zeta i0e i1e"
    return SimpleNamespace(
        **{name: getattr(np, name) for name in alike.split()},
        **{name: placed(getattr(np, name)) for name in ("arange", "eye", "ones")},
        tensor=placed(np.array),
        as_tensor=placed(np.asarray),
        sum=with_dim(np.sum),
        linalg=np.linalg,
        broadcast_tensors=np.broadcast_arrays,
        diag_embed=lambda v: v[..., None] * np.eye(v.shape[-1]),
        cholesky_solve=lambda b, root: np.linalg.solve(root @ root.swapaxes(-1, -2), b),
        cholesky_inverse=lambda root: np.linalg.inv(root @ root.swapaxes(-1, -2)),
        special=SimpleNamespace(
            **{name: getattr(scipy.special, name) for name in special.split()},
            softmax=with_dim(scipy.special.softmax),
            logsumexp=with_dim(scipy.special.logsumexp),
        ),
    )


STAND_INS = {
    "torch": torch_by_numpy(),
    "torch.nn": SimpleNamespace(functional=SimpleNamespace(logsigmoid=scipy.special.log_expit)),
    "jax.numpy": SimpleNamespace(numpy=np),
    "jax.scipy": SimpleNamespace(special=scipy.special),
}


def loaded(source):
    def importing(name, *rest):
        return STAND_INS[name] if name in STAND_INS and not REAL else __import__(name, *rest)

    scope = {"__builtins__": vars(builtins) | {"__import__": importing}}
    exec(source, scope)
    return scope


def as_array(values, library):
    if not REAL or library == "numpy":
        return np.array(values)
    if library == "jax":
        import_module("jax").config.update("jax_enable_x64", True)
        return import_module("jax.numpy").asarray(values)
    return import_module("torch").tensor(np.array(values))


def points(model):
    """Exact values of θ, η, the ordinary parameters and a step, for two pairs of members."""
    scene = scene_of(model)
    members = []
    for (chart, point), theta in zip(scene.given, scene.members, strict=True):
        own = assigned(model.theta, explicit(theta))
        eta = explicit(scene.fixed(model.at(model.gradient, explicit(theta))))
        own |= assigned(model.eta, eta) | point
        if chart is not model.ordinary and model.ordinary.symbols[-1].shape == shape(model.eta):
            own[model.ordinary.symbols[0]] = op("softmax", explicit(theta))
        members.append(own)
    for first, second in (members, members[::-1]):
        yield {
            **scene.constants,
            **first,
            **{s.but(mark="d"): value for s, value in second.items()},
            **{s.but(member=k): v for k, own in ((1, first), (2, second)) for s, v in own.items()},
        }


def is_close(value, expected):
    if isinstance(value, tuple):
        return all(map(is_close, value, zip(*expected, strict=True)))
    value = np.asarray(value, dtype=float)
    # A value that no argument changes has no batch axis.
    return np.allclose(value, expected, 1e-8 if REAL else 1e-9, 1e-10) and np.ndim(
        expected
    ) - value.ndim in (0, 1)


def agrees(code, library, pairs, expected):
    function = code.specified
    sizes = {s for p in function.parameters for side in p.shape for s in side.free}
    arguments = [
        int(pairs[0][s].value)
        if op("integer", s) in function.domain and has_head(function.term, "sum")
        else as_array([evaluate(pair[s]).floats() for pair in pairs], library)
        for s in dict.fromkeys((*function.parameters, *free_symbols(function.term)))
        if s not in sizes
    ]
    return is_close(loaded(code.source(library))[function.name](*arguments), expected)


@pytest.mark.parametrize("name", sorted(catalog()))
def test_every_result_agrees_with_fifty_digits(name):
    request, in_full, count = Request.of(name), REAL or name in IN_FULL, 0
    pairs = list(points(request.family))
    for result in results(request.family).values():
        reached = [
            c for c, domain in result.domains.items() if op("and", *domain).free <= pairs[0].keys()
        ]
        for coordinates in reached if in_full else reached[:1]:
            form = result.forms[coordinates]
            if has_head(form, "apply", "root", "integral"):
                continue
            exact = (explicit(substitute(form, pair)) for pair in pairs)
            expected = [evaluate(term, digits=50).floats() for term in exact]
            code, count = Code.of_result(result, coordinates, request), count + 1
            for library in LIBRARIES if in_full else ["numpy"]:
                may_lack = library != "numpy" and name in BEYOND_TORCH_AND_JAX
                with suppress(*[Unsupported] * may_lack):
                    assert agrees(code, library, pairs, expected), (
                        result.name,
                        coordinates,
                        library,
                    )
    assert count >= 6
