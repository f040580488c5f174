"""The kernel's face: questions about terms on one domain."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from threading import local

from symbolic.budget import MAX_TERMS, Meter, spend
from symbolic.conditions import COMPARISONS, Domain
from symbolic.errors import OutOfBudget, Unsupported
from symbolic.kernel import elementary, forms, fractions, matrices, monotone, relations, truth
from symbolic.kernel.calculus import differential
from symbolic.kernel.defined import conditions_of, size_conditions
from symbolic.kernel.entries import entry, is_listed, items
from symbolic.kernel.explicit import explicit, folded
from symbolic.kernel.normal import Normalizer
from symbolic.kernel.sign import EXACT
from symbolic.shapes import shape
from symbolic.terms import BINDERS, ONE, ZERO, Num, Op, Sym, Term, as_integer, is_op, op
from symbolic.trees import calls, fresh_index, has_head, substitute, subterms

_MAX_WRITTEN_OUT = 64
_MAX_CASES = 4
_MAX_STEPS = 2_000_000  # of one question, and more for a long one
_STEPS_FOR_A_NODE = 300
_MAX_REMEMBERED_STEPS = 1_500_000
_MAX_REMEMBERED_DOMAINS = 512


class _Memory(local):
    """Each thread has its own normalizers, which it drops once they have done much work."""

    def __init__(self) -> None:
        self.normalizers: dict[Domain, Normalizer] = {}
        self.steps = self.open_questions = 0

    def trim(self) -> None:
        is_full = (
            self.steps > _MAX_REMEMBERED_STEPS or len(self.normalizers) > _MAX_REMEMBERED_DOMAINS
        )
        if is_full and not self.open_questions:
            self.normalizers, self.steps = {}, 0


_memory = _Memory()


@lru_cache(maxsize=256)
def context(domain: Domain = ()) -> Context:
    return Context(domain)


class Context:
    """True means proved, on all of the domain where the terms are defined. False means nothing."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self._sized = _extended(domain, size_conditions(Op("and", domain)))

    def assuming(self, *conditions: Term) -> Context:
        return context(_extended(self.domain, conditions))

    @contextmanager
    def normalizer_for(self, term: Term) -> Iterator[Normalizer]:
        """For one question about the term, whose steps are limited."""
        domain = _extended(self._sized, size_conditions(term))
        meter = Meter(_MAX_STEPS + _STEPS_FOR_A_NODE * min(term.size, MAX_TERMS))
        _memory.open_questions += 1
        try:
            with meter:
                if domain not in _memory.normalizers:
                    _memory.normalizers[domain] = Normalizer(domain)
                yield _memory.normalizers[domain]
        finally:
            _memory.open_questions -= 1
            _memory.steps += meter.steps
            _memory.trim()

    def equal(self, left: Term, right: Term) -> bool:
        """A zero stands for a zero of any shape; otherwise the shapes must agree."""
        if left is right:
            return True
        if ZERO not in (left, right):
            sizes = shape(left), shape(right)
            if len(sizes[0]) != len(sizes[1]) or not all(map(self.equal, *sizes)):
                return False
            if is_listed(left) or is_listed(right):
                return all(map(self.equal, items(folded(left)), items(folded(right))))
        return self.is_zero(Op("add", (left, -right)))

    def is_zero(self, term: Term) -> bool:
        if is_listed(term):
            return all(map(self.is_zero, items(term)))
        return self._is_zero(term, _MAX_CASES)

    def _is_zero(self, term: Term, cases: int) -> bool:
        try:
            with self.normalizer_for(term) as n:
                form = n.form(entry(term, *n.open_indices(term)))
                if relations.vanishes(n, form):
                    return True
            if written_out := self._written_out(term):
                return written_out[0].is_zero(written_out[1])
        except Unsupported:
            return False
        choices = self._cases(forms.to_term(form), term) if cases else []
        return bool(choices) and all(choice._is_zero(term, cases - 1) for choice in choices)

    def _cases(self, residue: Term, term: Term) -> list[Context]:
        """Domains that cover this one: split by an `or`, a ≠, or the sign under an abs."""
        for condition in self.domain:
            if isinstance(condition, Op) and condition.head == "or" and condition.free & term.free:
                rest = tuple(other for other in self.domain if other is not condition)
                return [context((*rest, choice)) for choice in condition.args]
        for condition in self.domain:
            match condition:
                case Op("ne", sides) if condition.free & term.free and not shape(condition):
                    rest = tuple(other for other in self.domain if other is not condition)
                    return [context((*rest, Op(relation, sides))) for relation in ("gt", "lt")]
        for part in calls(residue, "abs"):
            if part.free <= term.free and not shape(part):
                return [self.assuming(op(relation, part.args[0], 0)) for relation in ("ge", "le")]
        return []

    def _written_out(self, term: Term) -> tuple[Context, Term] | None:
        """The same question in scalars, where sizes are small numbers."""
        sizes = [
            size
            for part in subterms(folded(op("and", term, *self.domain)))
            if (size := as_integer(_extent(part))) is not None
        ]
        if not sizes or max(sizes) > _MAX_WRITTEN_OUT:
            return None
        try:
            domain, scalars = tuple(map(explicit, self.domain)), explicit(term)
        except (OutOfBudget, Unsupported):
            spend()  # only the lack of time is passed on
            return None
        return (context(domain), scalars) if (domain, scalars) != (self.domain, term) else None

    def holds(self, condition: Term) -> bool:
        return self._holds(condition, _MAX_CASES)

    def _holds(self, condition: Term, cases: int) -> bool:
        if condition in self.domain:
            return True
        match condition:
            case Op("and", inner):
                return all(map(self.holds, inner))
            case Op("posdef", (matrix,)) if len(shape(matrix)) != 2:
                return False
            case Op("eq", (left, right)) if len(shape(left)) == len(shape(right)):
                return self.equal(left, right)
        with self.normalizer_for(condition) as n:
            if n.holds(condition) or truth.holds(n, condition, lambda f: monotone.sign(n, f)):
                return True
        if written_out := self._written_out(condition):
            return written_out[0].holds(written_out[1])
        splits = cases and is_op(condition, *COMPARISONS, "integer", "or")
        if not (choices := self._cases(condition, condition) if splits else []):
            return False
        with self.normalizer_for(condition) as n:
            if n.signs.samples.breaks(condition):
                return False
        return all(choice._holds(condition, cases - 1) for choice in choices)

    def undischarged(self, term: Term) -> Domain:
        """The conditions for the term to be defined, as written, that could not be proved."""
        sized = self.assuming(*size_conditions(term))
        return tuple(condition for condition in conditions_of(term) if not sized.holds(condition))

    def sign(self, term: Term) -> int | None:
        """1, −1 or 0, if the scalar has that sign wherever it is defined."""
        try:
            with self.normalizer_for(term) as n:
                return EXACT.get(monotone.sign(n, n.form(term)))
        except Unsupported:
            return None

    def simplify(self, term: Term) -> Term:
        """The normal form, multiplied out, as a term of the same shape."""
        if is_listed(term):
            return op("list", *map(self.simplify, items(term)))
        with self.normalizer_for(term) as n:
            if shape(term):
                return _plain_indices(n.canonical(term), term)
            return _plain_indices(forms.to_term(fractions.cancelled(n.form(term))), term)

    def monomials(self, term: Term) -> list[tuple[Fraction, dict[Term, Fraction]]]:
        """The terms of a scalar's normal form: a coefficient, and atoms with their exponents."""
        with self.normalizer_for(term) as n:
            form = fractions.cancelled(n.form(term))
        return [
            (Fraction(forms.exponent(c)), dict(_exported(dict(monomial), term)))
            for monomial, c in forms.ordered(form)
        ]

    def factor(
        self, term: Term, turned: bool = True
    ) -> tuple[Fraction, list[tuple[Term, Fraction]]]:
        """A scalar as a number times powers of atoms and irreducible sums, `turned` positive."""
        with self.normalizer_for(term) as n:
            form = n.form(term)
            coefficient, powers = elementary.factored(n, form) if turned else fractions.factor(form)
        return Fraction(forms.exponent(coefficient)), _exported(powers, term)

    def gradient(self, term: Term, variable: Term) -> Term:
        """Of a scalar by any block, or of a vector by a vector. The variable's axes come first."""
        if isinstance(variable, Op) and variable.head == "list":
            return op("list", *(self.gradient(term, block) for block in variable.args))
        if not isinstance(variable, Sym):
            raise Unsupported("a gradient is taken by symbols")
        if not variable.shape:
            return self.simplify(differential(term, {variable: ONE}))
        if is_listed(term):
            scalars = explicit(term)
            units = (_unit(variable, [Num(k + 1)]) for k in range(len(items(variable))))
            return op("list", *(self.simplify(differential(scalars, {variable: u})) for u in units))
        with self.normalizer_for(both := op("and", term, variable)) as n:
            indices: list[Sym] = []
            for size in (*variable.shape, *shape(term)):
                indices.append(n.open_index(ONE, n.canonical(size), term, *indices))
            own, others = indices[: len(variable.shape)], indices[len(variable.shape) :]
            change = differential(term, {variable: _unit(variable, list(own))})
            found = matrices.read_back(n, n.form(entry(change, *others)), indices)
            return _plain_indices(matrices.to_tensor(n, found, indices), both)


def _extended(domain: Domain, conditions: Domain) -> Domain:
    return (
        (*domain, *(c for c in dict.fromkeys(conditions) if c not in domain))
        if conditions
        else domain
    )


def _extent(term: Term) -> Term:
    if isinstance(term, Op) and term.head in BINDERS - {"integral"}:
        return term.args[3]
    return shape(term)[0] if shape(term) and not is_op(term, "list") else Op("none")


def _unit(variable: Sym, place: list[Term]) -> Term:
    """The direction in which one entry moves; in a symmetric matrix, two move by half."""
    k = fresh_index(variable, *place)
    axes = [
        op("each", op("delta", k, i), k, ONE, size)
        for i, size in zip(place, variable.shape, strict=True)
    ]
    if len(axes) == 1:
        return axes[0]
    one = op("outer", *axes)
    return (one + op("transpose", one)) / 2 if variable.symmetric else one


def _exported(powers: forms.Powers, source: Term) -> list[tuple[Term, Fraction]]:
    atoms = sorted(powers, key=lambda atom: atom.order)
    return [(_plain_indices(atom, source), Fraction(powers[atom])) for atom in atoms]


def _plain_indices(term: Term, source: Term) -> Term:
    """With the kernel's bound variables renamed i, j, k from the outside in."""

    def renamed(node: Term, taken: tuple[Term, ...]) -> Term:
        if not isinstance(node, Op) or not has_head(node, *BINDERS):
            return node
        if node.head not in BINDERS:
            return Op(node.head, tuple(renamed(argument, taken) for argument in node.args))
        body, variable, *limits = node.args
        assert isinstance(variable, Sym)
        name = fresh_index(*taken, letters="xyz" if variable.role == "bound" else "ijklmn")
        body = renamed(substitute(body, {variable: name}), (*taken, name))
        return op(node.head, body, name, *(renamed(limit, taken) for limit in limits))

    return renamed(term, tuple(source.free | term.free))
