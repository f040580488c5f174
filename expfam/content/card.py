"""A family's card: its declaration, and every result in closed form."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import Any

from expfam import words
from expfam.documents.blocks import (
    Block,
    Bullets,
    Directive,
    Display,
    Heading,
    Legend,
    Paragraph,
    Row,
    displayed,
    said,
)
from expfam.style import Options
from families import quantities as q
from families.duality import dual
from families.further.table import GROUPS, NAMES, all_results, why_not
from families.model import Model, blocks, pairing
from families.provisos import holes
from families.results import Result, results
from families.roles import CARRIER, LOG_NORMALIZER, STATISTIC
from symbolic.budget import budget
from symbolic.conditions import Domain
from symbolic.errors import InputError, Undecided
from symbolic.kernel.entries import items
from symbolic.phrases import Phrase, phrase
from symbolic.shapes import shape
from symbolic.terms import ONE, Term, exp, is_op, log, op, parts
from symbolic.textbook import textbook, textbook_conditions
from symbolic.trees import free_symbols, substitute

COORDINATES = ("theta", "eta", "ordinary")
_INFORMATION = ("kl", "entropy", "cross_entropy", "jeffreys", "bhattacharyya", "renyi", "chernoff")
_MOST_IN_FULL = 9
_ALSO_IN_ORDINARY = ("eta", "conjugate", "fisher")
_ALIASES = {
    "f*": "conjugate", "fstar": "conjugate", "i": "fisher", "h": "entropy",
    "hellinger": "hellinger2", "link": "canonical_link", "cumulant": "cumulants", "rényi": "renyi",
}  # fmt: skip


def title(model: Model, lang: str) -> Phrase | str:
    return model.titles.get(lang) or model.name or phrase("card.untitled")


def _key(name: str) -> str:
    key = name.strip().casefold().replace("-", "_")
    return _ALIASES.get(key, key)


def is_result(name: str) -> bool:
    return _key(name) in (*NAMES, *GROUPS)


def chosen_results(model: Model, names: Iterable[str] | str | None) -> list[str]:
    """The names asked for, in their order; those of the card if none are.

    A group stands for those of its results that the family has.
    """
    known, chosen = all_results(model), list[str]()
    for text in [names] if isinstance(names, str) else names or ():
        for name in filter(None, map(_key, text.split(","))):
            if name in GROUPS:
                chosen += [own for own in GROUPS[name] if own in known] or GROUPS[name][:1]
            else:
                chosen.append(name)
    for name in chosen:
        if name not in NAMES:
            raise InputError(f"there is no result `{name}`. {_advice(name)}")
        if name not in known:
            raise InputError(f"`{name}` needs {why_not(model, name)}")
    return list(dict.fromkeys(chosen or results(model)))


def _advice(name: str) -> str:
    close = get_close_matches(name, [*NAMES, *GROUPS], n=1)
    listed = (f"{group}: {', '.join(own)}" for group, own in GROUPS.items() if group != "all")
    return "".join(f"Did you mean `{c}`? " for c in close) + (
        f"Name `all`, a group, or results. The groups are {'; '.join(listed)}."
    )


def in_units(result: Result, coordinates: str, options: Options) -> Term:
    value = result.forms[coordinates]
    if options.units == "bits" and result.name in _INFORMATION:
        return op("mul", 1 / log(2), value)
    return value


def stated(result: Result, coordinates: str, options: Options) -> Term:
    """For print: in the units asked for, and with the condition under which it can be read."""
    value = in_units(result, coordinates, options)
    needed = (*result.given.get(coordinates, ()), *result.provisos.get(coordinates, ()))
    return op("where", value, *needed) if needed else value


def legend_of(model: Model, shown: Iterable[Block]) -> Legend:
    return Legend(tuple(displayed(shown)), model.carrier is ONE, model.statistic is None)


def conditions(domain: Domain, point: Term) -> Term:
    """A domain as a book states it: the set of each part that needs saying, then the rest."""
    rest, sets = list(domain), []
    for block in blocks(point):
        name = "integers" if op("integer", block) in rest else "reals"
        if name == "integers":
            rest.remove(op("integer", block))
            if op("ge", block, 0) in rest:
                rest.remove(op("ge", block, 0))
                name = "naturals"
        is_vector = len(block.shape) == 1
        if name != "reals" or is_vector or not any(block in c.free for c in rest):
            sets.append(
                op("in", block, op("space", op(name), *block.shape) if block.shape else op(name))
            )
    return op("and", *sets, *map(_as_set, rest))


def _as_set(condition: Term) -> Term:
    """x ∈ {0, 1} for x = 0 or x = 1."""
    choices = [parts(choice, "eq") for choice in parts(condition, "or")]
    if len(choices) < 2 or any(len(c) != 2 or c[0] is not choices[0][0] for c in choices):
        return condition
    return op("in", choices[0][0], op("set", *(value for _, value in choices)))


def declaration(model: Model) -> Iterator[Block]:
    theta, whole = model.theta, (*model.constant_conditions, *model.domain)
    log_normalizer = q.applied(LOG_NORMALIZER, theta)

    def tidy(term: Term, domain: Domain) -> Term:
        """As declared, unless values were put into it."""
        return textbook(term, domain) if model.values else term

    rows, needed = [], holes(model)
    if not model.is_abstract:
        declared = tidy(model.log_normalizer, whole)
        rows.append(Row((log_normalizer, op("where", declared, *needed) if needed else declared)))
    if (sample := model.sample) is not None and model.statistic and model.carrier:
        statistic = q.applied(STATISTIC.but(shape=shape(model.statistic)), sample)
        carrier = q.applied(CARRIER, sample)
        exponent = pairing(theta, statistic) - log_normalizer
        density = Row((q.density(q.member_at(theta), sample), carrier * exp(exponent)))
        on_support = (*model.constant_conditions, *(model.support or ()))
        given = ((statistic, model.statistic), (carrier, model.carrier))
        rows[:0] = [density, *(Row((a, tidy(b, on_support))) for a, b in given if a is not b)]
    yield Display(tuple(rows))
    if model.support is not None and sample is not None:
        yield said(phrase("card.support", conditions=conditions(model.support, sample)))
    if not model.is_abstract:
        yield said(phrase("card.domain", conditions=conditions(model.domain, theta)))
    if known := _stated_constants(model):
        yield said(phrase("card.constants", conditions=op("and", *known)))
    if (chart := model.ordinary) is not None:
        named = chart.keywords or tuple(("", symbol) for symbol in chart.symbols)
        listed = [w for name, value in named for w in (", ", value, f" ({name})" * (len(name) > 1))]
        where = [phrase("card.where", conditions=op("and", *chart.domain))] if chart.domain else []
        yield said(phrase("card.parameters"), *listed[1:], *where)
        yield Display(
            (Row((theta, textbook(chart.theta, (*model.constant_conditions, *chart.domain)))),)
        )
    notes = (*model.notes, *[phrase("card.limits")] * bool(needed))
    yield from (said(note, tone="aside") for note in notes)


def _stated_constants(model: Model) -> Domain:
    """Without what goes without saying: that a size is a whole number ≥ 1."""
    points = (*blocks(model.theta), *blocks(model.sample or model.theta))
    sizes = {size for block in points for size in block.shape}
    obvious = {c for size in sizes for c in (op("integer", size), op("ge", size, 1))}
    return tuple(c for c in model.constant_conditions if c not in obvious)


def _brought_in(model: Model, result: Result) -> Iterator[Term]:
    """The sets of the symbols that are the result's own, such as the s of a generating function."""
    known = {*model.constants, *(model.ordinary.symbols if model.ordinary else ())}
    for symbol in free_symbols(result.left):
        if not symbol.role and symbol.but(member=0, mark="") not in known:
            reals = op("reals")
            yield op("in", symbol, op("space", reals, *symbol.shape) if symbol.shape else reals)


def result_blocks(
    model: Model, result: Result, wanted: Sequence[str], options: Options
) -> Iterator[Block]:
    """Forms with one left side make one chain."""
    chains: dict[Term, dict[Term, None]] = {}
    for coordinates in wanted:
        left = result.left_of(coordinates)
        value = stated(result, coordinates, options)
        is_listed = result.in_rows and not is_op(value, "where")
        for own, side in (
            zip(items(left), items(value), strict=True) if is_listed else [(left, value)]
        ):
            key = side if is_op(side, "where") else own  # a condition ends its chain
            chains.setdefault(key, {own: None})[side] = None
    if not result.is_checkable:
        yield Directive("skip")
    elif given := (*_brought_in(model, result), *result.given.get(wanted[0], ())):
        yield Directive("assume", options.render(op("and", *given), "json"))
    yield from (Display((Row(tuple(sides)),)) for sides in chains.values())
    if any(result.provisos.get(coordinates) for coordinates in wanted):
        yield said(phrase("card.limits"), tone="aside")
    if (
        result.name == "conjugate"
        and not model.is_abstract
        and (domain := dual(model).domain) is not None
    ):
        domain = textbook_conditions(domain, model.constant_conditions)
        yield said(phrase("card.dual_domain", conditions=conditions(domain, model.eta)))
    yield from (said(note, tone="aside") for note in result.notes)


def _is_renaming(first: Term, second: Term) -> bool:
    """Whether the forms differ only in their one symbol, as where the parameter is η itself."""
    old, new = first.free - second.free, second.free - first.free
    return (
        len(old) == len(new) == 1 and substitute(first, dict(zip(old, new, strict=True))) is second
    )


def _wanted(result: Result, coordinates: str | None, in_full: bool) -> list[str]:
    if coordinates in result.forms:
        return [str(coordinates)]
    if in_full or coordinates == "all":
        return list(result.forms)
    also = result.name in _ALSO_IN_ORDINARY and "ordinary" in result.forms
    if also and result.name == "conjugate" and result.closed_form:
        also = not _is_renaming(result.forms["eta"], result.forms["ordinary"])
    return list(dict.fromkeys([result.coordinates, *(["ordinary"] if also else [])]))


def card(
    model: Model, names: Sequence[str], coordinates: str | None, options: Options, seconds: float
) -> tuple[list[Block], bool]:
    """The blocks, and whether every result was found. Those asked for come in every form."""
    chosen, shown, complete = chosen_results(model, names), list[Block](), True
    assumptions = dict.fromkeys(model.assumptions)
    in_full = bool(names) and len(chosen) <= _MOST_IN_FULL
    if not names:
        shown += [Heading((title(model, options.lang),)), *declaration(model)]
    for name in chosen:
        shown.append(Heading((phrase(f"card.result.{name}"),), 2))
        try:
            with budget(seconds):
                result = all_results(model)[name]
                wanted = _wanted(result, coordinates, in_full)
                found = list(result_blocks(model, result, wanted, options))
            shown += [b for b in found if not (isinstance(b, Paragraph) and b in shown)]
            assumptions |= dict.fromkeys(result.assumptions)
        except Undecided as error:
            shown.append(said(phrase("card.not_found", why=str(error)), tone="undecided"))
            complete = False
    return [*shown, *assumed(assumptions), legend_of(model, shown)], complete


def assumed(assumptions: Iterable[Phrase]) -> list[Block]:
    items = tuple((assumption,) for assumption in assumptions)
    return [Heading((phrase("card.assumed"),), 2), Bullets(items)] if items else []


def formula_json(term: Term, options: Options) -> dict[str, str]:
    return {name: options.render(term, name) for name in ("latex", "katex")} | {
        "text": options.render(term, "json")
    }


def sayings(phrases: Iterable[Phrase], options: Options) -> list[str]:
    return [words.say(said, options.but(format="json")) for said in phrases]


def card_json(
    model: Model, names: Sequence[str], coordinates: str | None, options: Options, seconds: float
) -> tuple[dict[str, Any], bool]:
    def text(term: Term | None) -> str | None:
        return None if term is None else options.render(term, "json")

    def domain(given: Domain | None) -> list[str | None] | None:
        return None if given is None else [text(condition) for condition in given]

    def described(result: Result) -> dict[str, Any]:
        forms = {
            c: formula_json(stated(result, c, options), options)
            | {
                "left": formula_json(result.left_of(c), options),
                "domain": domain(result.domains[c]),
            }
            for c in result.forms
        }
        main = coordinates if coordinates in forms else result.coordinates
        return forms[str(main)] | {
            "closed_form": result.closed_form,
            "coordinates": main,
            "forms": forms,
            "assumptions": sayings(result.assumptions, options),
            "notes": sayings(result.notes, options),
        }

    found, missing = {}, {}
    for name in chosen_results(model, names):
        try:
            with budget(seconds):
                found[name] = described(all_results(model)[name])
        except Undecided as error:
            missing[name] = str(error)
    data = {
        "name": model.name,
        "t": text(model.statistic),
        "F": text(model.log_normalizer),
        "carrier": None if model.carrier and is_op(model.carrier, "apply") else text(model.carrier),
        "support": domain(model.support),
        "domain": domain(model.domain),
        "assumptions": sayings(model.assumptions, options),
        "notes": sayings(model.notes, options),
        "results": found,
        "not_found": missing,
    }
    return data, not missing
