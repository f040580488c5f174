"""Solving η = ∇F(θ) for θ, one operation a line. The answer is known, and guides each choice."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from families.model import assigned, blocks
from proofs.derivations.changes import occurrences, only_rearranged
from proofs.derivations.indices import apart_from, entry_at, free_indices
from proofs.derivations.tidying import finish
from proofs.steps.subject import Subject
from proofs.steps.working import Working
from symbolic.budget import spend
from symbolic.conditions import Domain
from symbolic.inversion.peeling import peeled
from symbolic.kernel import context
from symbolic.phrases import phrase
from symbolic.shapes import shape
from symbolic.terms import ONE, ZERO, Op, Sym, Term, add, exp, is_op, mul, op, parts, power
from symbolic.textbook import textbook
from symbolic.textbook.measure import cost
from symbolic.trees import calls, has_head, replaced, substitute, subterms

Equation: TypeAlias = tuple[Term, Term]

_MOST_POWERS = 4
_TOTAL = Sym("total", role="auxiliary")
_UNDOING = {
    "add": "move_terms",
    "mul": "divide",
    "div": "multiply",
    "exp": "take_logs",
    "log": "exponentiate",
    "pow": "take_root",
    "sqrt": "square",
    "inverse": "invert",
    "matmul": "multiply_by_inverse",
}


def _holds(term: Term, part: Term) -> bool:
    return part in subterms(term)


@dataclass(frozen=True)
class _Solver:
    """The unknowns are θ's blocks, or one entry of each where η is written by its entries."""

    s: Subject

    @cached_property
    def _index(self) -> tuple[list[Sym], Domain]:
        formulas = parts(self.s.results["eta"].forms["theta"], "list")
        return free_indices(next((f for f in formulas if is_op(f, "each")), ZERO), 1)

    def by_entries(self, point: Term, value: Term) -> dict[Term, Term]:
        pairs = (
            (b, v, self._index[0] * (len(b.shape) == 1)) for b, v in assigned(point, value).items()
        )
        return {entry_at(block, *place): entry_at(value, *place) for block, value, place in pairs}

    @cached_property
    def answer(self) -> dict[Term, Term]:
        return self.by_entries(self.s.theta(), self.s.results["theta"].forms["eta"])

    @cached_property
    def domain(self) -> Domain:
        return (*self.s.results["theta"].domains["eta"], *self.s.model.domain, *self._index[1])

    def tidy(self, term: Term) -> Term:
        return apart_from(textbook(term, self.domain), *self._index[0])

    def solved(self, term: Term) -> Term:
        return self.tidy(self.s.model.at(term, self.s.results["theta"].forms["eta"]))

    @cached_property
    def equations(self) -> dict[Term, Term]:
        return self.by_entries(self.s.eta(), self.s.results["eta"].forms["theta"])

    @cached_property
    def total(self) -> Term | None:
        """A sum over all the unknowns, apart from which each equation has one unknown alone."""
        sides = list(self.equations.values())
        for part in subterms(sides[0]):
            is_over_all = len(sides) > 1 and all(_holds(part, x) for x in self.answer)
            is_total = is_op(part, "sum", "dot") or (is_op(part, "add") and is_over_all)
            if is_total and not shape(part) and not part.free.isdisjoint(blocks(self.s.theta())):
                rests = [replaced(side, {part: ONE}) for side in sides]
                if all(sum(_holds(rest, x) for x in self.answer) == 1 for rest in rests):
                    return part
        return None

    def outside_total(self, term: Term) -> Term:
        return term if self.total is None else replaced(term, {self.total: _TOTAL})

    def peeled(self, side: Term, value: Term, x: Term) -> Iterator[tuple[Term, Term]]:
        """The unknown may be an entry of a vector, and the total counts as known."""
        name = Sym("x", shape(x), role="auxiliary")
        back = {name: x, _TOTAL: self.total or ONE}
        for inner, other in peeled(replaced(self.outside_total(side), {x: name}), value, name):
            yield substitute(inner, back), substitute(other, back)

    def added_up(self, total: Term) -> Working:
        """Adding up the equations gives the total, and then they come apart."""
        (place, given), intro = self._index, phrase("intro.add_up", total=total)
        left, right = add(*self.equations), add(*self.equations.values())
        for i in place:
            size = shape(parts(left, "index")[0])[0]
            left, right = (op("sum", side, i, ONE, size) for side in (left, right))
        working = Working(self.s, op("eq", self.tidy(left), self.tidy(right)), intro, given)
        _imply(working, total, self.solved(total), "solve_for", unknown=total)
        return working

    def chains(self) -> Iterator[Working]:
        """Elimination: the equation that is easiest gives one unknown, and the others lose it."""
        equations, is_flat = dict(self.equations), bool(self.s.dual.flat)
        found: dict[Term, Term] = {}
        unknowns = list(self.answer)
        if self.total and not is_flat:
            if is_op(self.total, "add") or (self._index[0] and len(equations) == 1):
                yield self.added_up(self.total)
            else:
                working = Working(self.s, self.total)
                yield working.then(self.solved(self.total), "solve_for", unknown=self.total)
            found[self.total] = self.solved(self.total)
        while equations:
            reduced = {name: self.without(side, found) for name, side in equations.items()}
            bare = {name: self.outside_total(side) for name, side in reduced.items()}
            if not (choices := [(n, x) for n in bare for x in unknowns if _holds(bare[n], x)]):
                break
            name, x = min(choices, key=lambda choice: self.difficulty(bare[choice[0]], choice[1]))
            side, intro = equations.pop(name), phrase("intro.solve", unknown=x)
            working = Working(self.s, op("eq", name, side), intro, self._index[1])
            if known := [unknown for unknown in found if _holds(side, unknown)]:
                _imply(working, name, reduced[name], "substitute", what=known[0])
            value = self.isolate(working, reduced[name], name, x)
            found |= {} if is_flat else {x: value}
            unknowns.remove(x)
            yield working
        yield from self.substituted_back({x: found[x] for x in found if x in self.answer})

    def substituted_back(self, found: dict[Term, Term]) -> Iterator[Working]:
        later = [x for x in reversed(found) if found[x] is not self.answer[x]]
        for x in later:
            intro = phrase("intro.back_substitute") if x is later[0] else None
            working = Working(self.s, x, intro, self._index[1]).then(found[x], "found_above")
            if others := [y for y in self.answer if _holds(found[x], y)]:
                raw = replaced(found[x], self.answer)
                working.then(raw, "substitute", what=others[0])
            yield finish(working, self.answer[x], self.domain)

    def without(self, side: Term, found: dict[Term, Term]) -> Term:
        for x, value in found.items():
            if _holds(side, x):
                side = self.tidy(replaced(side, {x: value}))
        return side

    def difficulty(self, side: Term, x: Term) -> tuple[int, ...]:
        written = [part for part in occurrences(side) if part in self.answer]
        return shape(side) != shape(x), len(set(written)), written.count(x), side.size

    def isolate(self, working: Working, side: Term, value: Term, x: Term) -> Term:
        """Take `side = value` to `x = …`, and give what stands on the right."""
        is_flat, seen = bool(self.s.dual.flat), set()
        moves = (self.undo, self.by_lambert, self.by_squaring, self.as_polynomial)
        while side is not x and side not in seen:
            spend()
            seen.add(side)
            attempts = (move(working, side, value, x) for move in moves[: 1 if is_flat else None])
            side, value = next(filter(None, attempts), (side, value))
        if is_flat:
            return value
        if side is not x:
            rule = "take_root" if is_op(side, "pow") else "solve_for"
            _imply(working, x, value := self.answer[x], rule, unknown=x)
        elif not working.steps:
            _imply(working, x, value, "solve_for", unknown=x)
        elif self.is_as_good(value, self.answer[x]):
            working.amend(op("eq", x, value := self.answer[x]))
        return value

    def is_as_good(self, value: Term, answer: Term) -> bool:
        """Whether the printed answer can stand in the value's place, with no step between."""
        return value.free.isdisjoint(blocks(self.s.theta())) and value.size <= 1.5 * answer.size

    def undo(
        self, working: Working, side: Term, value: Term, x: Term, sign: int = 1
    ) -> Equation | None:
        """Undo the outermost operation, on the branch on which the equation stays true."""
        for inner, other in self.peeled(side, value, x):
            if other is value or not working.would_hold(op("eq", inner, other)):
                continue
            assert isinstance(side, Op)
            other = self.tidy(other)
            is_reciprocal = side.head == "div" and inner is side.args[1]
            rule = "take_reciprocals" if is_reciprocal else _UNDOING.get(side.head, "apply_inverse")
            if is_reciprocal and side.args[0] is not ONE:
                rule = "solve_for"
            if side.head == "pow" and inner is side.args[1]:
                rule = "take_logs"
            if side.head == "mul" and side is -inner:
                # A change of signs is too small a step to stand alone, unless it is the last.
                if inner is not x:
                    return self.undo(working, inner, other, x, -sign)
                rule = "change_signs"
            if rule in ("divide", "multiply"):
                self.scale(working, inner, other, sign * replaced(side, {inner: ONE}))
            else:
                _imply(working, inner, other, rule, unknown=inner)
            return inner, other
        return None

    def scale(self, working: Working, left: Term, right: Term, removed: Term) -> None:
        """Take the step that removes a factor from the left side."""
        ways = {"divide": self.tidy(removed), "multiply": self.tidy(1 / removed)}
        rule = min(ways, key=lambda way: cost(ways[way]))
        _imply(working, left, right, rule, factor=ways[rule])

    def by_lambert(self, working: Working, side: Term, value: Term, x: Term) -> Equation | None:
        """Bring the equation to the form w eʷ = z, whose solution is W(z)."""
        found = calls(self.answer[x], "lambertw", "lambertw_lower")
        if len(found) != 1 or any(_holds(step.term, found[0]) for step in working.steps):
            return None
        [call], name = found, Sym("w", role="auxiliary")
        side, w = replaced(self.answer[x], {call: name}), x
        while side is not name:
            if (opened := next(peeled(side, w, name), None)) is None:
                return None
            side, w = opened
        w = self.tidy(w)
        _imply(working, mul(w, exp(w)), call.args[0], "lambert_form")
        _imply(working, w, call, "lambert")
        return w, call

    def as_polynomial(self, working: Working, side: Term, value: Term, x: Term) -> Equation | None:
        """Clear the denominators, and solve for the one function of x whose powers are left."""
        clearing = "clear_denominators" if has_head(side, "div") else "move_terms"
        groups = {} if shape(side) or shape(x) else self.powers(side - value, x)
        moving = sorted((m for m in groups if m is not ONE), key=lambda m: (m.size, m.order))
        if not moving or len(groups) > _MOST_POWERS or only_rearranged(side, moving[0]):
            return None
        sign = context(self.domain).sign(groups[moving[-1]]) or 1
        terms = [mul(self.tidy(sign * groups[m]), m) for m in reversed(moving)]
        constant, unknown = self.tidy(sign * groups.get(ONE, ZERO)), moving[0]
        if len(moving) == 1:
            if not only_rearranged(terms[0], side):
                _imply(working, terms[0], self.tidy(-constant), clearing)
            value = self.tidy(-groups.get(ONE, ZERO) / groups[unknown])
            self.scale(working, unknown, value, sign * groups[unknown])
        else:
            _imply(working, add(*terms, constant), ZERO, clearing)
            _imply(working, unknown, value := self.solved(unknown), "root_in_domain")
        return unknown, value

    def powers(self, zero: Term, x: Term) -> dict[Term, Term]:
        """The coefficient of each power in the factor that vanishes."""
        kernel = context(self.domain)
        factors = (f for f, k in kernel.factor(zero)[1] if k > 0 and is_op(f, "add"))
        vanishing = max(
            (f for f in factors if _holds(f, x)), key=lambda f: len(f.free), default=ZERO
        )
        groups: dict[Term, Term] = {}
        for coefficient, atoms in kernel.monomials(vanishing):
            moving = self.tidy(mul(*(power(a, k) for a, k in atoms.items() if _holds(a, x))))
            fixed = (power(a, k) for a, k in atoms.items() if not _holds(a, x))
            groups[moving] = groups.get(moving, ZERO) + mul(coefficient, *fixed)
        return groups

    def by_squaring(self, working: Working, side: Term, value: Term, x: Term) -> Equation | None:
        if shape(side) or not has_head(side, "sqrt"):
            return None
        side, value = self.tidy(side**2), self.tidy(value**2)
        if has_head(side, "sqrt", "abs"):
            return None
        _imply(working, side, value, "square")
        return side, value


def _imply(working: Working, left: Term, right: Term, rule: str, **slots: Term) -> None:
    working.then(op("eq", left, right), rule, relation="implies", **slots)  # type: ignore[arg-type]


def solve_for_theta(s: Subject) -> list[Working]:
    """For a family whose θ(η) has a closed form."""
    return list(_Solver(s).chains())
