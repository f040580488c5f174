"""The checker on seeded claims across the catalog: `python -m benchmarks.claims [COUNT [SEED]]`.

True claims are derived results, rewritten at random. False ones have one planted mistake. Each
label is confirmed by certified numbers, against the result that the claim was made from, and each
claim goes to the checker as text. A claim's time includes reading it and finding its hints.
"""

from __future__ import annotations

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from random import Random
from statistics import median, quantiles

from families import quantities, roles
from families.catalog import catalog
from families.lookup import find_model
from families.model import Model, assigned, blocks
from families.results import results
from families.spelling import STYLE, plain
from proofs.claims import Setting, check
from symbolic.conditions import Domain
from symbolic.errors import InputError
from symbolic.kernel import context
from symbolic.numeric.search import Counterexample, counterexample
from symbolic.printing import render
from symbolic.shapes import shape
from symbolic.terms import HALF, ONE, Num, Op, Sym, Term, add, exp, log, mul, op, sqrt
from symbolic.trees import free_symbols, has_head, replaced, substitute, subterms

_POINTS = 3


@dataclass(frozen=True)
class Fact:
    """left = right on the domain, which the `assumed` conditions are part of."""

    family: str
    result: str
    coordinates: str
    left: Term
    right: Term
    domain: Domain
    assumed: Domain = ()

    @property
    def model(self) -> Model:
        return find_model(self.family)


@dataclass(frozen=True)
class Labelled:
    """`kind` is the planted mistake, and empty for a true claim."""

    family: str
    text: str
    assumed: tuple[str, ...]
    kind: str


@cache
def facts(family: str) -> list[Fact]:
    model = find_model(family)
    normalizer = quantities.applied(roles.LOG_NORMALIZER, model.theta)
    domain = (*model.constant_conditions, *model.domain)
    found = [("normalizer", "theta", normalizer, model.log_normalizer, domain)]
    for name in ("eta", "conjugate", "fisher", "bregman", "kl", "entropy", "cross_entropy"):
        result = results(model)[name]
        found += (
            (name, c, result.left_of(c), f, result.domains[c]) for c, f in result.forms.items()
        )
    kept = []
    for name, coordinates, left, right, domain in found:
        if right.size < 150 and not has_head(right, "infinity", "integral", "root", "expectation"):
            assumed = context(domain).undischarged(right)
            kept.append(Fact(family, name, coordinates, left, right, (*domain, *assumed), assumed))
    return [fact for fact in kept if not has_head(op("and", *fact.assumed), "or", "forall")]


def _somewhere(term: Term, rng: Random, rule: Callable[[Term], Term | None]) -> Term:
    """The rule applied at one of the scalar subterms where it applies."""
    options = [(p, new) for p in subterms(term) if not shape(p) and (new := rule(p)) is not None]
    if not options:
        return term
    old, new = rng.choice(options)
    return replaced(term, {old: new})


def _rewritten(fact: Fact, term: Term, rng: Random) -> Term:
    kernel = context(fact.domain)

    def rule(node: Term) -> Term | None:
        match node:
            case Op("add", terms):
                return Op("add", tuple(rng.sample(terms, len(terms))))
            case Op("log", (Op("div", (a, b)),)) if kernel.sign(b) == 1:
                return rng.choice([log(a) - log(b), -log(b / a)])
            case Op("log", (a,)) if a.free:
                return rng.choice([log(a**2) / 2, 2 * log(sqrt(a)), log(3 * a) - log(3)])
            case Op("mul", (a, Op("add", terms))) if not shape(a):
                return add(*(a * each for each in terms))
            case Op("div", (Op("add", terms), b)):
                return add(*(each / b for each in terms))
            case Op("pow", (Op("add", (a, b)), Num(2))):
                return a**2 + 2 * a * b + b**2
            case Op("loggamma", (a,)):
                return rng.choice([op("loggamma", a + 1) - log(a), log(op("Gamma", a))])
            case Op("digamma", (a,)):
                return op("digamma", a + 1) - 1 / a
            case Op("exp", (a,)):
                return 1 / exp(-a)
        return None

    if rng.random() < 0.2:
        return kernel.simplify(term)
    for _ in range(rng.randint(1, 4)):
        term = _somewhere(term, rng, rule)
    return term


def _swapped(fact: Fact, rng: Random) -> Term:
    return substitute(
        fact.right, {s: s.but(member=3 - s.member) for s in fact.right.free if s.member}
    )


def _other_coordinates(fact: Fact, rng: Random) -> Term:
    other = {"theta": "eta", "eta": "theta"}
    own = (symbol for symbol in fact.right.free if symbol.role in other)
    return substitute(fact.right, {s: s.but(name=other[s.role], role=other[s.role]) for s in own})


def _reparametrised(fact: Fact, rng: Random) -> Term:
    chart = fact.model.ordinary
    if fact.coordinates != "ordinary" or chart is None or fact.result == "fisher":
        return fact.right
    chosen = rng.choice(chart.symbols)
    change = rng.choice([lambda s: 1 / s, lambda s: s**2, sqrt, lambda s: 1 - s])
    own = [symbol for symbol in fact.right.free if symbol.but(member=0) is chosen]
    return substitute(fact.right, {s: op("inverse", s) if s.symmetric else change(s) for s in own})


def _without_carrier(fact: Fact, rng: Random) -> Term:
    conjugate = results(fact.model)["conjugate"].forms.get(fact.coordinates)
    return -conjugate if fact.result == "entropy" and conjugate else fact.right


def _other_convention(fact: Fact, rng: Random) -> Term:
    block = rng.choice(blocks(fact.model.theta))
    changed = rng.choice([-block, block - 1]) if len(block.shape) < 2 else -block
    return substitute(fact.right, {block: changed}) if fact.result == "normalizer" else fact.right


def _one_term(fact: Fact, rng: Random) -> Term:
    def rule(node: Term) -> Term | None:
        if not isinstance(node, Op) or node.head != "add" or not node.free & fact.right.free:
            return None
        place = rng.randrange(len(node.args))
        term = node.args[place]
        symbols = [s for s in free_symbols(fact.right) if not s.shape and not s.mark] or [HALF]
        slips = [-term, 2 * term, term / 2, rng.choice(symbols) * term]
        return add(*node.args[:place], rng.choice(slips), *node.args[place + 1 :])

    return _somewhere(fact.right, rng, rule)


def _off_domain(fact: Fact, rng: Random) -> Term:
    """A logarithm of the wrong sign, or a formula for members that share a parameter."""
    seconds = [s for s in free_symbols(fact.right) if s.member == 2 and not s.shape and not s.role]
    if len(seconds) > 1:
        second = rng.choice(seconds)
        return substitute(fact.right, {second: second.but(member=1)})
    return _somewhere(fact.right, rng, _log_of_negative)


def _log_of_negative(term: Term) -> Term | None:
    return log(-term.args[0]) if isinstance(term, Op) and term.head == "log" and term.free else None


MISTAKES: dict[str, Callable[[Fact, Random], Term]] = {
    "swapped_arguments": _swapped,
    "wrong_coordinates": _other_coordinates,
    "parametrisation": _reparametrised,
    "missing_carrier": _without_carrier,
    "convention": _other_convention,
    "sign": lambda fact, rng: mul(-1, fact.right),
    "constant_factor": lambda fact, rng: rng.choice([2, Fraction(1, 2), 4]) * fact.right,
    "constant_offset": lambda fact, rng: (
        fact.right if shape(fact.right) else fact.right + rng.choice([ONE, -HALF, log(2)])
    ),
    "log_base": lambda fact, rng: fact.right / log(rng.choice([2, 10])),
    "one_term": _one_term,
    "outside_domain": _off_domain,
}


def _differs(fact: Fact, term: Term) -> bool | None:
    """By certified values. A planted θ ranges over the domain that a real one would."""
    model = fact.model
    if not term.free <= fact.right.free | {s for c in fact.domain for s in c.free} and any(
        symbol.role in ("theta", "eta") for symbol in term.free - fact.right.free
    ):
        members = sorted({symbol.member for symbol in term.free | fact.right.free if symbol.role})
        means = _means(model, members)
        domain = (
            *model.members_domain(model.domain, *members),
            *(substitute(c, means) for c in fact.assumed),
        )
        found = counterexample(
            substitute(fact.right, means), substitute(term, means), domain, _POINTS
        )
    else:
        found = counterexample(fact.right, term, fact.domain, _POINTS)
    return True if isinstance(found, Counterexample) else False if found.points >= _POINTS else None


def _means(model: Model, members: Sequence[int]) -> dict[Sym, Term]:
    pairs = (
        assigned(model.of_member(model.eta, k), model.of_member(model.gradient, k)) for k in members
    )
    return {symbol: value for pair in pairs for symbol, value in pair.items()}


def _text(fact: Fact, right: Term, rng: Random) -> str:
    """In Unicode or in LaTeX."""
    style = STYLE.but(format=rng.choice(["text", "latex"]))
    return f"{render(fact.left, style)} = {render(right, style)}"


def claims(count: int, seed: int = 0, families: Sequence[str] = ()) -> Iterator[Labelled]:
    """Half true and half false, with the kinds of mistake in turn."""
    rng, names, kinds = Random(seed), list(families or catalog()), list(MISTAKES)
    for number in range(count):
        kind = kinds[number // 2 % len(kinds)] if number % 2 else ""
        while True:
            fact = rng.choice(facts(rng.choice(names)))
            right = MISTAKES[kind](fact, rng) if kind else _rewritten(fact, fact.right, rng)
            if right is not fact.right and _differs(fact, right) is bool(kind):
                break
        yield Labelled(fact.family, _text(fact, right, rng), tuple(map(plain, fact.assumed)), kind)


@dataclass
class Report:
    seconds: list[float] = field(default_factory=list)
    wrong: list[Labelled] = field(default_factory=list)
    undecided: list[Labelled] = field(default_factory=list)
    unnamed: list[Labelled] = field(default_factory=list)
    planted: Counter[str] = field(default_factory=Counter)

    @property
    def decided(self) -> float:
        return 1 - len(self.undecided) / len(self.seconds)

    @property
    def named(self) -> float:
        return 1 - len(self.unnamed) / self.planted.total()


def measure(labelled: Sequence[Labelled]) -> Report:
    """A claim that can't be read counts as undecided."""
    context.cache_clear()
    report = Report()
    for claim in labelled:
        start, verdict, kinds = time.process_time(), "undecided", []
        with suppress(InputError):
            setting = Setting.of(find_model(claim.family))
            for condition in claim.assumed:
                setting = setting.assuming(condition)
            judgement = check(claim.text, setting, timeout=10)
            verdict, kinds = judgement.verdict, [hint.kind for hint in judgement.hints]
        report.seconds.append(time.process_time() - start)
        if verdict == "undecided":
            report.undecided.append(claim)
        elif (verdict == "refuted") != bool(claim.kind):
            report.wrong.append(claim)
        if claim.kind:
            report.planted[claim.kind] += 1
            report.unnamed += [claim] * (claim.kind not in kinds)
    return report


def main(count: int = 2000, seed: int = 0) -> int:
    report = measure(list(claims(count, seed)))
    for title in ("wrong", "undecided", "unnamed"):
        for claim in getattr(report, title):
            print(f"{title}: {claim.kind} [{claim.family}] {claim.text}", file=sys.stderr)
    missed = Counter(claim.kind for claim in report.unnamed)
    print(f"claims              {len(report.seconds)}")
    print(f"wrong verdicts      {len(report.wrong)}")
    print(f"decided             {report.decided:.1%}")
    print(f"planted kind named  {report.named:.1%}")
    for kind, planted in report.planted.items():
        print(f"  {kind:18}{planted - missed[kind]} of {planted}")
    print(f"median time         {1000 * median(report.seconds):.1f} ms")
    print(f"95th percentile     {1000 * quantiles(report.seconds, n=20)[-1]:.1f} ms")
    return bool(report.wrong)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
