"""The Fisher information: in θ as a second derivative, then in η and in the ordinary parameters."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

from families import quantities as q
from families.further.blockwise import quadratic
from families.model import assigned, blocks, pairing
from families.results import Result, moved
from proofs.derivations.differentiation import derivative_of
from proofs.derivations.indices import apart_from, entry_at, free_indices
from proofs.derivations.substitution import Formulas, converted, product
from proofs.derivations.tidying import finish
from proofs.steps.subject import Subject
from proofs.steps.working import Working
from symbolic.conditions import Domain
from symbolic.kernel import context
from symbolic.kernel.calculus import derivative, differential
from symbolic.kernel.entries import items
from symbolic.phrases import phrase
from symbolic.shapes import shape
from symbolic.terms import Num, Sym, Term, add, is_op, mul, op
from symbolic.textbook import textbook

_MOST_COMPONENTS = 4


def fisher(s: Subject, result: Result) -> Iterator[Working]:
    target = result.forms["theta"]
    if not s.has_matrix:
        yield quadratic_form(Working(s, result.left, phrase("intro.fisher_along")), result, "theta")
    elif entries := list(_entries(s, result)):
        entries[0].intro = phrase("intro.fisher_entries")
        yield from entries
        yield Working(s, result.left).then(target, "entries_together", outline=True)
    else:
        working = Working(s, result.left, phrase("intro.fisher")).then(s.F(s.theta(), 2), "fisher")
        gradient = s.results["eta"].forms["theta"]
        if isinstance(s.theta(), Sym):
            derivative_of(working, gradient, s.theta(), s.F(s.theta(), 1), target)
        yield working.then(target, "differentiate", outline=True)
    if result.forms.get("eta", target) is not target:
        working = Working(s, result.left, phrase("intro.in_eta"))
        yield converted(working, target, "eta", result.forms["eta"])
    if "ordinary" in result.forms and s.has_own_parameters:
        yield _in_parameters(s, result)


def _places(s: Subject, gradient: Term) -> Iterator[tuple[Term, Term, Domain]]:
    """The entries on and above the diagonal, or the one entry (i, j) that stands for all."""
    if is_op(gradient, "each"):
        (row, column), given = free_indices(gradient, 2)
        yield row, column, given
    elif is_op(s.theta(), "list") and (count := len(blocks(s.theta()))) <= _MOST_COMPONENTS:
        for i, j in combinations_with_replacement(range(1, count + 1), 2):
            yield Num(i), Num(j), ()


def _entries(s: Subject, result: Result) -> Iterator[Working]:
    gradient = s.results["eta"].forms["theta"]
    for i, j, given in _places(s, gradient):
        name, by = entry_at(s.eta(), i), entry_at(s.theta(), j)
        value = textbook(entry_at(result.forms["theta"], i, j), (*result.domains["theta"], *given))
        working = Working(s, op("index", result.left, i, j), given=given, in_outline=bool(given))
        working.then(q.grad(name, by), "fisher")
        body = apart_from(entry_at(gradient, i), i, j)
        yield derivative_of(working, body, by, name, apart_from(value, i, j))


def _changes(s: Subject, point: Term, symbols: tuple[Sym, ...], domain: Domain) -> list[Term]:
    """How each block of θ or of η changes as the symbols do."""
    steps = {symbol: moved(symbol) for symbol in symbols}
    changes = (differential(block, steps) for block in assigned(s.theta(), point).values())
    return [textbook(context(domain).simplify(change), domain) for change in changes]


def quadratic_form(working: Working, result: Result, coordinates: str) -> Working:
    """The information along a step, as dθ·dη, in θ or in the ordinary parameters."""
    s, working.coordinates = working.subject, coordinates
    domain, form = result.domains[coordinates], pairing(s.step, moved(s.eta()))
    if coordinates == "theta":
        changes = _changes(s, s.results["eta"].forms["theta"], blocks(s.theta()), domain)
        working.then(form, "fisher_moves", outline=True)
        working.then(add(*map(product, blocks(s.step), changes)), "differential", fact=s.eta())
    else:
        assert s.model.ordinary is not None
        points = (s.results[name].forms[coordinates] for name in ("theta", "eta"))
        sides = (_changes(s, point, s.model.ordinary.symbols, domain) for point in points)
        working.then(add(*map(product, *sides)), "steps_paired", fact=form)
    return finish(working, result.forms[coordinates], domain)


def _in_parameters(s: Subject, result: Result) -> Working:
    """As JᵀIJ between numbers, and as dθ·dη between vectors and matrices."""
    assert s.model.ordinary is not None
    symbols, domain = s.model.ordinary.symbols, result.domains["ordinary"]
    theta, target = s.results["theta"].forms["ordinary"], result.forms["ordinary"]
    working = Working(s, result.left_of("ordinary"), phrase("intro.fisher_ordinary"))
    working.coordinates = "ordinary"
    if not shape(target) and any(symbol.shape for symbol in symbols):
        return quadratic_form(working, result, "ordinary")
    if any(symbol.shape for symbol in (*symbols, *blocks(s.theta()))) or (
        symbols[1:] and not shape(theta)
    ):
        return working.then(target, "jacobian", outline=True)
    matrix = Formulas(s, "ordinary", domain).of(s.fisher(s.theta()))
    slopes = [derivative(theta, symbol) for symbol in symbols]
    if not shape(theta):
        working.then(s.fisher(s.theta()) * q.grad(s.theta(), *symbols) ** 2, "jacobian")
        working.then(mul(matrix, textbook(slopes[0], domain) ** 2), "put_in_ordinary")
        return finish(working, target, domain)
    rows = [[textbook(entry, domain) for entry in items(slope)] for slope in slopes]
    left, right = (
        [op("list", *line) for line in lines] for lines in (rows, zip(*rows, strict=True))
    )
    between = op("matmul", op("list", *left), matrix, op("list", *right))
    working.then(between if rows[1:] else quadratic(matrix, left[0]), "jacobian")
    return working.then(target, "multiply_matrices", outline=True)
