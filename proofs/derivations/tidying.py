"""From an expression just substituted to its textbook form, by steps that can each be named."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from proofs.derivations.changes import cite, look, only_rearranged, signed_terms, squared_sums
from proofs.steps.working import Working
from symbolic.conditions import Domain
from symbolic.errors import Unsupported
from symbolic.functions import FUNCTIONS
from symbolic.kernel import context
from symbolic.shapes import shape
from symbolic.terms import ONE, ZERO, Num, Op, Sym, Term, add, as_integer, is_op, mul, parts, power
from symbolic.textbook import textbook
from symbolic.textbook.features import LOGS, is_negative
from symbolic.textbook.summands import spelt_alike
from symbolic.trees import calls, has_head, rewrite, substitute

_MOST_MONOMIALS = 8
_ALGEBRAIC = ("exp", "sqrt", "abs", "sin", "cos")


def leading_plus(terms: list[Term]) -> Term:
    """The sum, begun with a term that has no minus where there is one."""
    first = next((term for term in terms if not is_negative(term)), None)
    return add(*sorted(terms, key=lambda term: term is not first))


def _on_calls(term: Term, change: Callable[[Op], Term]) -> Term:
    """Change each logarithm or special function that stands as a factor of a term."""
    match term:
        case Op("add" | "mul" as head, arguments):
            return Op(head, tuple(_on_calls(argument, change) for argument in arguments))
        case Op("div", (top, other)) | Op("pow", (top, Num() as other)) if (
            term.head == "div" or as_integer(other)
        ):
            return Op(term.head, (_on_calls(top, change), other))
        case Op(head) if head in FUNCTIONS and head not in _ALGEBRAIC and not shape(term):
            return change(term)
    return term


def _monomials(term: Term, domain: Domain) -> list[Term]:
    found = context(domain).monomials(term)
    products = [mul(c, *(power(a, k) for a, k in atoms.items())) for c, atoms in found]
    return sorted(products, key=lambda product: not product.free)


def _split_logs(term: Term, target: Term, domain: Domain) -> Term:
    """Split the logarithms that the target hasn't, unless a number alone multiplies them."""
    kept = set(map(look, calls(target, "log", "atanh")))

    def split(call: Op) -> Term:
        if call.head not in ("log", "atanh") or not call.free or look(call) in kept:
            return call
        pieces = _monomials(call, domain)
        if parts(call.args[0], "div")[0] is not ONE and (len(pieces) < 2 or not is_weighted):
            return call
        found = leading_plus([textbook(piece, domain) for piece in pieces])
        return call if context(domain).undischarged(found) else found

    is_weighted = bool(_on_calls(term, lambda _: ONE).free)
    found = _on_calls(term, split)
    if is_op(found, "mul") and found is not term:
        factors = sorted(parts(found, "mul"), key=lambda factor: has_head(factor, "log"))
        return mul(*(add(*signed_terms(factor)) for factor in factors))
    return found


def _collected(term: Term, domain: Domain) -> list[Term]:
    """Multiplied out, with each logarithm or special function once, and the rest term by term."""
    names: dict[Term, Sym] = {}

    def hidden(call: Op) -> Term:
        """Out of the kernel's reach, unless it may have to cancel against an entry of a sum."""
        name = Sym(f"f{len(names)}", role="auxiliary")
        return call if has_head(call, "index", "sum") else names.setdefault(call, name)

    opaque = _on_calls(term, hidden)
    hiding = {name: call for call, name in names.items()}
    groups: dict[Term, list[Term]] = {name: [] for name in (*hiding, ONE)}
    for monomial in _monomials(opaque, domain):
        key = mul(*(f for f in parts(monomial, "mul") if not f.free.isdisjoint(hiding)))
        rest = mul(*(f for f in parts(monomial, "mul") if f.free.isdisjoint(hiding)))
        groups.setdefault(key, []).append(rest)
    plain = groups.pop(ONE)
    weighted = [
        (textbook(add(*cs), domain), substitute(f, hiding)) for f, cs in groups.items() if cs
    ]
    terms = [_weighted(weight, call, domain) for weight, call in weighted]
    if len(plain) > _MOST_MONOMIALS or add(*plain).size > 2 * term.size:
        return [*terms, *signed_terms(textbook(add(*plain), domain))]
    return [*terms, *(textbook(monomial, domain) for monomial in plain)]


def _weighted(weight: Term, call: Term, domain: Domain) -> Term:
    first, *others = parts(weight, "add")
    if others and (is_negative(first) or context(domain).sign(weight) == -1):
        return -mul(textbook(-weight, domain), call)
    return mul(weight, call)


def _under_functions(term: Term, domain: Domain) -> Term:
    """With each sum of fractions under a logarithm or a root put over one denominator."""

    def tidied(node: Term) -> Term:
        match node:
            case Op("log" | "sqrt" as head, (Op("add") as inner,)) if has_head(inner, "div"):
                return Op(head, (textbook(inner, domain),))
            case Op("mul", factors):
                return mul(*factors)
        return node

    return rewrite(term, tidied)


def _stations(terms: list[Term], target: Term, domain: Domain) -> Iterator[list[Term]]:
    """The logarithms split; all multiplied out and collected; the logarithms gathered."""
    yield (terms := [_split_logs(term, target, domain) for term in terms])
    before, terms = add(*terms), _collected(add(*terms), domain)
    is_completed = squared_sums(target) > squared_sums(before)
    if not (has_head(before, *LOGS) or is_completed) and add(*terms).size > before.size:
        return  # nothing cancels, so multiplying out would only have to be undone
    yield terms
    logs = [term for term in terms if has_head(term, *LOGS)]
    rest = add(*(term for term in terms if term not in logs))
    if logs and 3 * (short := textbook(rest, domain)).size < rest.size:
        yield (terms := [*logs, *signed_terms(short)])
    if 1 < len(logs) < len(terms):
        wanted = add(*(term for term in signed_terms(target) if has_head(term, *LOGS)))
        is_wanted = context(domain).equal(wanted, add(*logs))
        gathered = wanted if is_wanted else textbook(add(*logs), domain)
        yield [gathered, *(term for term in terms if term not in logs)]


def _may_be_equal(first: Term, second: Term) -> bool:
    """A quick guess, since the kernel may take long to give up on two terms that differ."""
    special = FUNCTIONS.keys() - {*_ALGEBRAIC, "log"}
    counts = (len(calls(term, *special)) for term in (first, second))
    return first.free == second.free and len(set(counts)) == 1


def _between(raw: Term, target: Term, domain: Domain) -> Iterator[Term]:
    """The terms that the target has too are left alone."""
    kernel, wanted, settled, rest = context(domain), signed_terms(target), [], []
    for term in signed_terms(raw):
        twins = (w for w in wanted if _may_be_equal(w, term) and kernel.equal(w, term))
        if (twin := next(twins, None)) is None:
            rest.append(term)
        else:
            wanted.remove(twin)
            settled.append(twin if only_rearranged(twin, term) else term)
    if shape(raw) or len(rest) < 2:
        return
    with suppress(Unsupported):
        for terms in _stations(rest, add(*wanted), domain):
            line = add(*terms, *settled) if terms != rest else raw
            if line is not ZERO and not kernel.undischarged(line):
                yield line if line is raw else spelt_alike(leading_plus(list(parts(line, "add"))))


def finish(working: Working, target: Term, domain: Domain) -> Working:
    """Go on from the last expression to the target, which is equal to it."""
    unconstrained = tuple(c for c in domain if not is_op(c, "eq"))
    shorter = _under_functions(working.last, unconstrained)
    if shorter.size < working.last.size and not only_rearranged(shorter, working.last):
        working.then(shorter, "common_denominator")
    for station in _between(working.last, target, unconstrained):
        if only_rearranged(station, target):
            break
        if not only_rearranged(station, working.last):
            cite(working, station)
    if working.steps and only_rearranged(working.last, target):
        return working.amend(target)
    if equation := _equation_used(working.last, target, domain):
        return working.then(target, "constraint", outline=True, fact=equation)
    return cite(working, target, outline=True)


def _equation_used(before: Term, after: Term, domain: Domain) -> Term | None:
    """The equation of the domain, as that probabilities add up to 1, without which they differ."""
    equations = [c for c in domain if is_op(c, "eq") and c.free <= before.free]
    others = tuple(c for c in domain if c not in equations)
    return equations[0] if equations and not context(others).equal(before, after) else None
