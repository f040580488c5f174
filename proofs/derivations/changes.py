"""What a step from one expression to an equal one does, so that its reason can name it."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import lru_cache

from proofs.steps.working import Working
from symbolic.functions import FUNCTIONS
from symbolic.shapes import shape
from symbolic.terms import MINUS_ONE, TWO, Num, Op, Sym, Term, add, is_op, op, parts
from symbolic.textbook import textbook
from symbolic.textbook.features import LOGS, is_negative, is_tall, last_factor
from symbolic.trees import has_head, substitute

_SHIFTED = ("Gamma", "loggamma", "digamma", "trigamma", "factorial", "besseli", "besselk")
_FAMILIAR = ("exp", "log", "sqrt", "abs", "sin", "cos", "multigamma", *LOGS, *_SHIFTED)
_ANY_INDEX = Sym("i", role="auxiliary")


def occurrences(term: Term) -> Iterator[Term]:
    """Every subterm, as often as it is written."""
    yield term
    for argument in term.args if isinstance(term, Op) else ():
        yield from occurrences(argument)


def signed_terms(term: Term) -> list[Term]:
    """The terms of a sum, with the brackets after a minus opened."""
    match term:
        case Op("add", terms):
            return [inner for outer in terms for inner in signed_terms(outer)]
        case Op("mul", (sign, Op("add") as inner)) if sign is MINUS_ONE:
            return [-piece for piece in signed_terms(inner)]
    return [term]


def _factors(term: Term) -> Iterator[Hashable]:
    match term:
        case Num(value):
            yield from (n for n in (abs(value.numerator), value.denominator) if n != 1)
        case Op("mul" | "div", factors):
            yield from (inner for factor in factors for inner in _factors(factor))
        case Op("log", (Op("Gamma", (argument,)),)):
            yield from _factors(op("loggamma", argument))
        case Op("sum" | "each" as head, (body, Sym() as index, *limits)):
            yield (head, look(substitute(body, {index: _ANY_INDEX})), *map(look, limits))
        case Op("exp", (exponent,)):
            yield "exp", look(exponent), sum(map(is_negative, signed_terms(exponent)))
        case Op("add"):
            yield look(term)
        case Op("dot", sides):
            yield frozenset(map(look, sides))
        case Op(head, arguments):
            yield (head, *map(look, arguments))
        case _:
            yield term


@lru_cache(maxsize=1 << 12)
def look(term: Term) -> Hashable:
    """What is left of an expression without its signs, and the order of its terms and factors."""
    products = (frozenset(Counter(_factors(part)).items()) for part in signed_terms(term))
    return frozenset(Counter(products).items())


def only_rearranged(first: Term, second: Term) -> bool:
    return look(first) == look(second)


def squared_sums(term: Term) -> int:
    def is_one(part: Term) -> bool:
        match part:
            case Op("pow", (Op("add"), exponent)):
                return exponent is TWO
            case Op("dot", (Op("add") as left, right)):
                return left is parts(right, "matmul")[-1]
        return False

    return sum(map(is_one, occurrences(term)))


def _calls(term: Term, *heads: str) -> list[Op]:
    return [p for p in occurrences(term) if isinstance(p, Op) and p.head in (heads or FUNCTIONS)]


def _arguments(term: Term, *heads: str) -> set[Hashable]:
    return {look(_under_gamma(call.args[-1])) for call in _calls(term, *heads)}


def _under_gamma(argument: Term) -> Term:
    """log Γ(a) is written with one function or with two."""
    return parts(argument, "Gamma")[0]


def _cancelling(term: Term) -> tuple[int, int]:
    """How many logarithms stand right over an exponential, and exponentials over logarithms."""
    under_logs = (parts(call.args[0], "mul") for call in _calls(term, "log"))
    exponents = (list(_pieces(call.args[0])) for call in _calls(term, "exp"))
    return (
        sum(any(is_op(factor, "exp") for factor in factors) for factors in under_logs),
        sum(any(is_op(piece, *LOGS) for piece in pieces) for pieces in exponents),
    )


def _pieces(term: Term) -> Iterator[Term]:
    """The factors of its terms, with all brackets opened."""
    for factor in (factor for part in signed_terms(term) for factor in _above(part)):
        yield from _pieces(factor) if is_op(factor, "add") else (factor,)


def _divisors(term: Term) -> list[Term]:
    """Those of a product of fractions and their powers."""
    bases = (parts(factor, "pow")[0] for factor in parts(term, "mul"))
    return [b for base in bases for f in parts(base, "mul") for b in parts(f, "div")[1:]]


def _above(term: Term) -> Iterator[Term]:
    """The factors that are not in a denominator."""
    match term:
        case Op("mul" | "dot" | "matmul" | "trace" | "sum" | "div" as head, arguments):
            for argument in arguments[:1] if head in ("sum", "div") else arguments:
                yield from _above(argument)
        case _:
            yield term


def _of_functions(before: Term, after: Term, is_shorter: bool) -> str | None:
    """The property of a function that the step uses, if it uses one."""

    def fewer(*heads: str) -> int:
        return len(_calls(before, *heads)) - len(_calls(after, *heads))

    old, new = _arguments(before, *_SHIFTED), _arguments(after, *_SHIFTED)
    (logs, exps), (logs_left, exps_left) = _cancelling(before), _cancelling(after)
    if logs_left < logs or exps_left < exps:
        return "log_exp" if logs_left < logs else "exp_log"
    exponentials = op("list", *_calls(before, "exp"))
    if fewer("exp") > 0 and has_head(exponentials, "lambertw", "lambertw_lower"):
        return "lambert"
    if fewer("sin", "cos") > 1:
        return "trigonometry"
    if squared_sums(after) > squared_sums(before) and is_shorter and not fewer(*LOGS):
        return "complete_square"
    if len(new) < len(old) and not new <= old:
        return "recurrence"
    if has_head(after, "e") and not has_head(before, "e") and not fewer(*LOGS):
        return "log_of_e"
    old, new = _arguments(before, *LOGS), _arguments(after, *LOGS)
    if fewer(*LOGS) < 0 and old != new:
        return "expand_logs"
    if new - old:
        return "gather_logs" if fewer(*LOGS) or is_shorter else "inside_logs"
    if fewer("exp") > 0 and _arguments(after, "exp") - _arguments(before, "exp"):
        return "gather_exponents"
    return None


def _kinds(terms: list[Term]) -> set[frozenset[Hashable]]:
    """The terms without their numbers."""
    return {frozenset(f for f in _factors(term) if not isinstance(f, int)) for term in terms}


def _has_brackets(terms: list[Term]) -> bool:
    return any(is_op(factor, "add") for term in terms for factor in _above(term))


def _of_arithmetic(old: list[Term], new: list[Term]) -> str:
    """By the terms that go, and those that come. What fits no name is just simplified."""
    divisors = [divisor for term in old for divisor in _divisors(term)]
    below = [call.args[1] for term in old for call in _calls(term, "div")]
    if len(old) == 1 and divisors:
        if any(is_tall(side) for call in _calls(old[0], "div") for side in call.args):
            return "inner_fractions"
        if not new[1:] and add(*new).size < old[0].size:
            return "reduce"
    if len(old) > len(new) == 1 and has_head(new[0], "add") and not _kinds(new) <= _kinds(old):
        if _divisors(new[0]) and divisors:
            return "common_denominator"
        if _has_brackets(new):
            return "factor"
    if len(new) < len(old) and sum(has_head(x, "add") for x in below) > 1 and not add(*new).free:
        return "add_fractions"
    if _has_brackets(old):
        return "expand_and_collect"
    if len(old) == len(new) and any(d.free for d in divisors) and add(*new).size < add(*old).size:
        return "reduce"
    if len(new) < len(old) and _kinds(new) <= _kinds(old):
        return "collect"
    return "expand" if len(old) < len(new) and squared_sums(add(*old)) else "simplify"


def _is_split(term: Term) -> bool:
    """Whether it is a sum over a plain divisor."""
    top, *bottom = parts(last_factor(term), "div")
    is_plain = bool(bottom) and not is_tall(bottom[0]) and not has_head(term, *LOGS)
    return is_plain and is_op(top, "add")


def _place(before: Term, after: Term) -> tuple[Term, Term] | None:
    """The one argument in which two calls of a function, or two products, differ."""
    match before, after:
        case Op(head, old), Op(same, new) if head == same != "add" and len(old) == len(new):
            pairs = [(a, b) for a, b in zip(old, new, strict=True) if a is not b]
            return pairs[0] if len(pairs) == 1 else None
    return None


def _rule(before: Term, after: Term) -> str:
    if only_rearranged(before, after):
        return "rearrange"
    if shape(before) and is_op(before, "inverse"):
        return "invert_matrix"
    if shape(before) and has_head(before, "matmul"):
        return "multiply_matrices"
    shared = {*map(look, signed_terms(before))} & {*map(look, signed_terms(after))}
    old, new = ([t for t in signed_terms(s) if look(t) not in shared] for s in (before, after))
    is_alone = len(old) == len(new) == 1 and len(signed_terms(before)) == len(signed_terms(after))
    if is_alone and (place := _place(old[0], new[0])):
        return _rule(*place)
    if len(old) == 1 < len(new) and _is_split(old[0]):
        return "split_fraction"
    return _of_functions(before, after, len(old) > len(new)) or _of_arithmetic(old, new)


def _extension(before: Term, after: Term) -> Term | None:
    """The exponential by which a fraction has been multiplied above and below."""
    match last_factor(before), last_factor(after):
        case Op("div", (_, old)), Op("div", (_, new)) if has_head(old, "exp") and not shape(after):
            return ratio if is_op(ratio := textbook(new / old), "exp") else None
    return None


def cite(working: Working, after: Term, *, outline: bool = False) -> Working:
    """Take the step to an equal expression, under the name of what most changes."""
    old, new = ({call.head: call for call in _calls(term)} for term in (working.last, after))
    named = [c for h, c in (new | old).items() if (h in new) != (h in old) and h not in _FAMILIAR]
    if named:
        function = op(named[0].head, *map(Sym, "uv"[: len(named[0].args)]))
        return working.then(after, "by_function", outline=outline, function=function)
    if factor := _extension(working.last, after):
        return working.then(after, "extend", outline=outline, factor=factor)
    if (rule := _rule(working.last, after)) in (step.rule for step in working.steps[-1:]):
        return working.amend(after)
    return working.then(after, rule, outline=outline)
