"""Families, their results and their proofs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from os import PathLike
from typing import Any

from expfam.api.code import Code
from expfam.api.shown import Shown
from expfam.content import card, proofs
from expfam.documents.blocks import Block, Heading, display
from expfam.request import OPTION_NAMES, Request, declaring, seconds_of
from expfam.style import Options
from families import results
from families.declaration import declare
from families.duality import dual
from families.further.table import all_results
from families.lookup import inline
from proofs import identities, steps
from symbolic.budget import DEFAULT_SECONDS, budget
from symbolic.conditions import Domain
from symbolic.errors import InputError
from symbolic.shapes import shape
from symbolic.terms import Term, op
from symbolic.trees import free_symbols


class Formula(Shown):
    """`latex()`, `katex()` and `text()` give the right side, unless asked for the equation."""

    def __init__(self, request: Request, value: Term, left: Term | None = None) -> None:
        super().__init__(request)
        self._given = (value,) if left is None else (left, value)

    @property
    def _sides(self) -> tuple[Term, ...]:
        return self._given

    @property
    def _value(self) -> Term:
        return self._sides[-1]

    @property
    def expr(self) -> Any:
        """As a SymPy expression."""
        from symbolic.sympy_bridge import to_sympy

        with budget(self.request.seconds):
            return to_sympy(self._value)

    def latex(self, equation: bool = False, **options: Any) -> str:
        return self._printed("latex", equation, options)

    def katex(self, equation: bool = False, **options: Any) -> str:
        return self._printed("katex", equation, options)

    def text(self, equation: bool = False, **options: Any) -> str:
        return self._printed("text", equation, options)

    def code(self, format: str = "numpy") -> str:
        """The source of a vectorised function, for `numpy`, `torch` or `jax`."""
        return self._code().source(format)

    def function(self) -> Callable[..., Any]:
        """The NumPy function whose source `code()` gives."""
        return self._code().function()

    def _code(self) -> Code:
        return Code.of_formula(self._value, self.request)

    def _printed(self, format: str, equation: bool, changes: dict[str, Any]) -> str:
        is_equation = equation and len(self._sides) > 1
        return self._options(format, changes).render(
            op("eq", *self._sides) if is_equation else self._value
        )

    def _blocks(self, options: Options) -> Iterable[Block]:
        return [display(*self._sides)]

    def __repr__(self) -> str:
        return self.text(equation=True)

    def _repr_latex_(self) -> str:
        return self.show("katex")


class Conditions(Formula):
    """A domain: printed with its sets, and in SymPy as its inequalities alone."""

    def __init__(self, request: Request, domain: Domain, point: Term) -> None:
        super().__init__(request, card.conditions(domain, point))
        self._inequalities = Formula(request, op("and", *domain))

    @property
    def expr(self) -> Any:
        return self._inequalities.expr


class Result(Formula):
    """One result of a family, in one set of coordinates."""

    def __init__(self, request: Request, result: results.Result, coordinates: str) -> None:
        with budget(request.seconds):
            value = card.in_units(result, coordinates, request.options)
        super().__init__(request, value, result.left_of(coordinates))
        self._result = result
        self.name, self.coordinates, self.closed_form = result.name, coordinates, result.closed_form

    @property
    def assumptions(self) -> list[str]:
        return self._said(self._result.assumptions)

    @property
    def notes(self) -> list[str]:
        return self._said(self._result.notes)

    @property
    def domain(self) -> Formula | None:
        """On which the formula holds, if that is known."""
        is_implicit = self.name == "theta" and self.coordinates == "eta" and not self.closed_form
        if is_implicit and dual(self.request.family).domain is None:
            return None
        symbols = [s for s in free_symbols(self._value) if s.role in ("theta", "eta")]
        return Conditions(
            self.request, self._result.domains[self.coordinates], op("list", *symbols)
        )

    def _code(self) -> Code:
        return Code.of_result(self._result, self.coordinates, self.request)

    def in_terms_of(self, coordinates: str) -> Result:
        """The same result in `theta`, `eta` or the `ordinary` parameters."""
        if coordinates not in self._result.forms:
            known = ", ".join(self._result.forms)
            raise InputError(
                f"`{self.name}` has no form in `{coordinates}`: it has forms in {known}"
            )
        return Result(self.request, self._result, coordinates)


class Proof(Shown):
    """An identity with its steps."""

    def __init__(self, request: Request, proof: steps.Proof) -> None:
        super().__init__(request)
        self._proof, self.name, self.verdict = proof, proof.name, proof.verdict

    @property
    def assumptions(self) -> list[str]:
        return self._said(self._proof.assumptions)

    @property
    def steps(self) -> list[dict[str, Any]]:
        return list(proofs.proof_json(self._proof, self.request.options)["steps"])

    def _blocks(self, options: Options) -> Iterable[Block]:
        shown = [
            Heading((self._proof.title,), 2),
            *proofs.proof_blocks(self.request.family, self._proof, "steps"),
        ]
        return [*shown, *card.assumed(self._proof.assumptions)]


class Proofs(list[Proof]):
    """`left_out` gives the reason for each identity that doesn't apply."""

    left_out: dict[str, str]

    def _repr_markdown_(self) -> str:
        return "\n\n".join(proof.show("katex") for proof in self)


class _Derived:
    """A result as an attribute, made when it is first read."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, family: Family, owner: type) -> Result:
        return self if family is None else family[self._name]


class Family(Shown):
    """An exponential family, declared by the keys of a family file. Options may join them."""

    eta, theta, conjugate, fisher = _Derived(), _Derived(), _Derived(), _Derived()
    bregman, dual_bregman = _Derived(), _Derived()
    kl, entropy, cross_entropy = _Derived(), _Derived(), _Derived()
    jeffreys, skew_jensen, bhattacharyya, hellinger2 = (_Derived() for _ in range(4))
    renyi, alpha_divergence, chi2, chernoff = (_Derived() for _ in range(4))
    cgf, mgf, cumulants, mle, cramer_rao = (_Derived() for _ in range(5))
    conjugate_prior, posterior, jeffreys_prior = (_Derived() for _ in range(3))
    canonical_link, variance_function, deviance = (_Derived() for _ in range(3))
    metric, natural_gradient, theta_path, eta_path = (_Derived() for _ in range(4))
    christoffel, curvature, fisher_rao = (_Derived() for _ in range(3))

    def __init__(self, **keys: Any) -> None:
        options = {
            name: keys.pop(name) for name in OPTION_NAMES if name in keys and name != "format"
        }
        with declaring(seconds_of(options.get("timeout") or DEFAULT_SECONDS)):
            model = declare(keys)
        super().__init__(replace(Request.of(model, **options), source=inline(keys)))

    @property
    def name(self) -> str:
        return self.request.family.name

    @property
    def F(self) -> Formula:
        return Formula(self.request, self.request.family.log_normalizer)

    @property
    def domain(self) -> Formula:
        """Of θ, as given or inferred."""
        model = self.request.family
        return Conditions(self.request, model.domain, model.theta)

    @property
    def dual_domain(self) -> Formula | None:
        """Of η, if it is known."""
        model = self.request.family
        with budget(self.request.seconds):
            domain = dual(model).domain
        return None if domain is None else Conditions(self.request, domain, model.eta)

    @property
    def assumptions(self) -> list[str]:
        return self._said(self.request.family.assumptions)

    def __getitem__(self, name: str) -> Result:
        model = self.request.family
        with budget(self.request.seconds):
            result = all_results(model)[card.chosen_results(model, name)[0]]
        # A card may lead with diag(η) − ηηᵀ, but a matrix of numbers is wanted as a function of θ.
        is_matrix = name == "fisher" and not any(size.free for size in shape(model.theta))
        return Result(self.request, result, "theta" if is_matrix else result.coordinates)

    def prove(self, *names: str, **options: Any) -> Proofs:
        """All the standard identities that apply, or those named."""
        request = Request.of(self, **options)
        found = identities.prove(request.family, names, seconds=request.seconds)
        proved = Proofs(Proof(request, p) for p in found if isinstance(p, steps.Proof))
        omitted = (o for o in found if isinstance(o, steps.Omission))
        proved.left_out = {o.name: self._said([o.reason])[0] for o in omitted}
        return proved

    def _blocks(self, options: Options) -> Iterable[Block]:
        return card.card(self.request.family, (), None, options, self.request.seconds)[0]


def family(name: str | PathLike[str] | Family, **options: Any) -> Family:
    """A catalog family such as "gamma(shape=a, scale=s)", "convex(x^2)", "generic", or a file."""
    found = Family.__new__(Family)
    Shown.__init__(found, Request.of(name, **options))
    return found
