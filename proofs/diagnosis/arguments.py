"""swapped_arguments: the order in KL and B_F, the two members, or the variable of a gradient."""

from collections.abc import Iterator
from itertools import combinations

from proofs.claims import laws
from proofs.claims.atlas import label_of
from proofs.diagnosis.case import Case, Edit, Repair
from proofs.diagnosis.places import outside_laws, places
from symbolic.numeric.sampling import counters
from symbolic.phrases import phrase
from symbolic.terms import Op, Sym, Term, op
from symbolic.trees import free_symbols, rewrite, substitute, subterms


def swaps(case: Case) -> Iterator[Repair]:
    (formula, put), *others = case.editable()
    yield from _of_calls(formula, put)
    for pairs in _symbol_pairs(case):
        exchange: dict[Sym, Term] = {a: b for pair in pairs for a, b in (pair, pair[::-1])}
        message = phrase("hint.swapped_formula", first=pairs[0][0], second=pairs[0][1])
        sides = case.with_formula(outside_laws(case.formula, exchange))
        yield Repair(message if len(pairs) == 1 else phrase("hint.swapped_members"), sides)
    for side, put in others:
        yield from _of_calls(side, put)
    yield from _of_variables(case)


def turned(call: Term) -> Term:
    """A divergence with its two arguments exchanged, and any other term as it is."""
    match call:
        case Op("kl" | "cross_entropy" | "bregman" | "named" as head, (*rest, first, second)):
            if head == "bregman" or (laws.is_law(first) and laws.is_law(second)):
                return op(head, *rest, second, first)
    return call


def _of_calls(side: Term, put: Edit) -> Iterator[Repair]:
    found = [place for place in places(side) if turned(place.term) is not place.term]
    for place in found:
        message = phrase("hint.swapped_call", call=place.term)
        yield Repair(message, put(place.put(turned(place.term))))
    if found[1:]:
        yield Repair(phrase("hint.swapped_members"), put(rewrite(side, turned)))


def member_pairs(case: Case) -> list[tuple[Sym, Sym]]:
    """Each symbol of the first member or law, with its counterpart of the second."""
    found = list(map(laws.keywords_of, case.laws))
    if len(found) == 2 and found[0].keys() == found[1].keys():
        slots = ((_parameters(found[0][key]), _parameters(found[1][key])) for key in found[0])
        pairs = [pair for a, b in slots if len(a) == len(b) for pair in zip(a, b, strict=True)]
        return [(a, b) for a, b in dict.fromkeys(pairs) if a is not b and _are_alike(a, b)]
    labels = list(case.question.usage.kinds)
    if case.atlas is None or len(labels) != 2:
        return []
    own = (s for s in free_symbols(case.whole) if label_of(s) in labels)
    moved = (s for s in own if case.atlas.kind_of(s) or s.role == "p" or s.member)
    both = (tuple(s.but(member=label.number, mark=label.mark) for label in labels) for s in moved)
    return [(first, second) for first, second in dict.fromkeys(both)]


def _parameters(slot: Term) -> list[Sym]:
    """In the order in which they are written, and without sizes."""
    own = slot.free - counters(slot)
    return [symbol for symbol in subterms(slot) if isinstance(symbol, Sym) and symbol in own]


def _are_alike(first: Sym, second: Sym) -> bool:
    return first.shape == second.shape


def _symbol_pairs(case: Case) -> Iterator[list[tuple[Sym, Sym]]]:
    """The members as wholes, and then two parameters of one, such as a and b of a beta."""
    if pairs := member_pairs(case):
        yield pairs
    for first, second in combinations(parameter_groups(case), 2):
        if len(first) == len(second) and all(map(_are_alike, first, second)):
            yield list(zip(first, second, strict=True))


def parameter_groups(case: Case) -> list[list[Sym]]:
    """The ordinary parameters, those of one keyword together."""
    groups: dict[object, list[Sym]] = {}
    for law in case.laws:
        for keyword, value in laws.keywords_of(law).items():
            for place, symbol in enumerate(_parameters(value)):
                groups.setdefault((laws.as_written(law).model, keyword, place), []).append(symbol)
    if atlas := case.atlas:
        for symbol in atlas.symbols["ordinary"]:
            labels = case.question.usage.kinds
            groups[symbol] = [symbol.but(member=label.number, mark=label.mark) for label in labels]
    return [list(dict.fromkeys(own)) for own in groups.values() if own]


def _of_variables(case: Case) -> Iterator[Repair]:
    exchange: dict[Sym, Term] = {a: b for p in member_pairs(case) for a, b in (p, p[::-1])}
    for side, put in case.editable():
        for place in places(side):
            match place.term:
                case Op("grad", (body, variable)):
                    other = substitute(variable, exchange)
                    message = phrase("hint.swapped_variable", found=other, written=variable)
                    yield Repair(message, put(place.put(op("grad", body, other))))
