"""A derivative worked from the outside in, one rule a line."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from families.quantities import grad
from proofs.derivations.indices import apart_from, entry_at
from proofs.derivations.tidying import finish
from proofs.steps.working import Working
from symbolic.conditions import Domain
from symbolic.functions import FUNCTIONS
from symbolic.kernel import context
from symbolic.shapes import shape
from symbolic.terms import Num, Op, Sym, Term, add, is_op, log, mul, op, parts, power
from symbolic.textbook import textbook
from symbolic.textbook.features import is_negative
from symbolic.trees import calls, has_head, rewrite

_MOST_LINES = 3
_BY_WEIGHT = ("quotient_rule", "product_rule", "chain_rule", "termwise", "differentiate")


@dataclass
class _Line:
    """One pass over the derivatives that are still to be taken, and the rules that it used."""

    domain: Domain
    variable: Term
    is_last: bool
    used: set[str] = field(default_factory=set)

    @property
    def symbol(self) -> Term:
        """The variable, or the vector that it is an entry of."""
        return parts(self.variable, "index")[0]

    def moving(self, terms: tuple[Term, ...]) -> list[Term]:
        return [term for term in terms if self.symbol in term.free]

    def slope(self, body: Term) -> Term:
        whole = context(self.domain).gradient(body, self.symbol)
        return entry_at(whole, *parts(self.variable, "index")[1:])

    def taken(self, body: Term) -> Term:
        self.used.add("differentiate")
        return apart_from(textbook(self.slope(body), self.domain), *self.variable.free, *body.free)

    def is_linear(self, body: Term) -> bool:
        return bool(shape(body)) or not self.moving((self.slope(body),))

    def is_plain(self, body: Term) -> bool:
        """Whether anyone would see the derivative at once: it is in every table."""
        if not isinstance(body, Op) or shape(body) or self.is_linear(body):
            return True
        moving = self.moving(body.args)
        if body.head in ("mul", "div") and len(moving) == 1:
            is_divisor = body.head == "div" and moving[0] is body.args[1]
            return self.is_power(moving[0]) if is_divisor else self.is_plain(moving[0])
        if body.head == "log" and self.is_power(moving[0]):
            return True
        return body.head != "add" and len(moving) == 1 and self.is_linear(moving[0])

    def is_power(self, body: Term) -> bool:
        moving = self.moving(body.args) if isinstance(body, Op) else []
        if is_op(body, "mul", "div", "pow", "sqrt", "det") and len(moving) == 1:
            return self.is_power(moving[0])
        return parts(body, "index")[0] is self.symbol

    def inner(self, body: Term) -> Term:
        """The derivative of a part: left for the next line, unless anyone would see it at once."""
        return self.taken(body) if self.is_plain(body) else grad(body, self.variable)

    def worked(self, node: Term) -> Term:
        match node:
            case Op("grad", (body, _)):
                found = self.of(body)
                return self.taken(body) if self.used == {"differentiate"} else found
            case Op("mul", factors) if self.used:
                return mul(*factors)
            case Op("div", (top, bottom)) if self.used and is_negative(top):
                return -(-top / bottom)
        return node

    def of(self, body: Term) -> Term:
        if self.is_last or not isinstance(body, Op) or not self.moving((body,)):
            return self.taken(body)
        if shape(body):
            return self.of_vector(body)
        if self.is_plain(body):
            return self.taken(body)
        moving = self.moving(body.args)
        match body.head, body.args:
            case "guarded", (value, *_):
                return self.of(value)
            case "add", _ if len(moving) == 1:
                return self.of(moving[0])
            case "add", _:
                self.used.add("termwise")
                return add(*map(self.outside_constant, moving))
            case "mul", factors if len(moving) == 1:
                return _times(mul(*(f for f in factors if f not in moving)), self.of(moving[0]))
            case "mul", factors:
                self.used.add("product_rule")
                return add(*self.products(factors))
            case "div", (top, bottom) if moving == [top]:
                return self.of(top) / bottom
            case "div", (top, bottom) if moving == [bottom] and not self.is_linear(bottom):
                self.used.add("quotient_rule")
                return -(_times(top, self.inner(bottom)) / _squared(bottom))
            case "div", (top, bottom) if len(moving) == 2:
                self.used.add("quotient_rule")
                above = _times(bottom, self.inner(top)) - _times(top, self.inner(bottom))
                return above / _squared(bottom)
            case _, (*_, last) if body.head in FUNCTIONS and moving == [last]:
                return self.chained(body, last)
            case "pow", (base, _) if moving == [base]:
                return self.chained(body, base)
        return self.taken(body)

    def outside_constant(self, term: Term) -> Term:
        factors = parts(term, "mul")
        moving = self.moving(factors)
        if _matrix_functions(term, self.variable):
            return mul(*(f for f in factors if f not in moving), grad(mul(*moving), self.variable))
        if self.is_plain(term):
            return self.taken(term)
        return _times(mul(*(f for f in factors if f not in moving)), self.inner(mul(*moving)))

    def products(self, factors: tuple[Term, ...]) -> Iterator[Term]:
        for k, factor in enumerate(factors):
            if self.moving((factor,)):
                yield _times(mul(*factors[:k], *factors[k + 1 :]), self.inner(factor))

    def chained(self, call: Op, inner: Term) -> Term:
        if shape(inner) or is_op(inner, "det") or self.is_linear(inner):
            return self.taken(call)
        if call.head == "pow":
            outer = mul(call.args[1], power(inner, textbook(call.args[1] - 1)))
        elif rule := FUNCTIONS[call.head].derivative:
            outer = rule(*call.args)
        else:
            return self.taken(call)
        self.used.add("chain_rule")
        return _times(outer, self.inner(inner))

    def of_vector(self, body: Op) -> Term:
        match body.head, body.args:
            case "div", (top, bottom) if (
                len(shape(top)) == len(shape(self.variable)) == 1
                and not shape(bottom)
                and len(self.moving(body.args)) == 2
            ):
                self.used.add("quotient_rule")
                return self.taken(top) / bottom - op("outer", self.taken(bottom), top) / bottom**2
        return self.taken(body)


def _matrix_functions(term: Term, variable: Term) -> list[Term]:
    """Those whose derivatives a reader would look up, each of a matrix A."""
    used = {call.head for call in calls(term, "inverse", "det") if variable in call.free}
    matrix = Sym("A", shape(variable))
    known = {"inverse": op("inverse", matrix), "det": log(op("det", matrix))}
    return [known[head] for head in known if head in used and len(matrix.shape) == 2]


def _squared(term: Term) -> Term:
    return textbook(term**2) if is_op(term, "pow", "mul", "sqrt") else term**2


def _times(factor: Term, change: Term) -> Term:
    """The product, with a factor 1/u written under the other."""
    match factor:
        case Op("div", (Num(top), bottom)):
            return mul(top.numerator, change) / mul(top.denominator, bottom)
    return mul(factor, change)


def derivative_of(working: Working, body: Term, by: Term, name: Term, target: Term) -> Working:
    """Put the body in place of its name under the derivative, and work on to the target."""
    s = working.subject
    domain = (*s.ranges(s.theta()), *s.regular(s.theta()), *working.given)
    working.then(grad(body, by), "substitute", what=name, outline=True)
    _differentiate(working, by, domain)
    return finish(working, target, domain)


def _differentiate(working: Working, variable: Term, domain: Domain) -> None:
    """Take every derivative that stands in the last expression."""
    for count in range(1, _MOST_LINES + 1):
        if not has_head(working.last, "grad"):
            return
        line = _Line(domain, variable, is_last=count == _MOST_LINES)
        after = rewrite(working.last, line.worked)
        rule = min(line.used, key=_BY_WEIGHT.index)
        if rule == "differentiate" and (functions := _matrix_functions(working.last, variable)):
            working.then(after, "matrix_derivative", what=op("and", *functions))
        else:
            working.then(after, rule)
