"""A family as a chapter of a textbook: its declaration, results with derivations, a summary."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, takewhile

from expfam import words
from expfam.content import card
from expfam.content.comments import commented, is_choice
from expfam.content.proofs import chain_blocks, statement
from expfam.documents import blocks as b
from expfam.documents.blocks import Block, Directive, Display, Heading, Paragraph, said
from expfam.request import Request
from families.declaration.keys import suggestion
from families.further.table import all_results
from families.model import Model
from families.results import Result
from families.spelling import plain
from proofs.derivations import derive
from proofs.identities import find_identities, identity_names, prove
from proofs.steps import Chain, Derivation, Omission
from symbolic.budget import budget
from symbolic.errors import InputError, Undecided, Unsupported
from symbolic.phrases import Phrase, phrase
from symbolic.terms import Op, Term, by_order, op, parts
from symbolic.trees import has_head, subterms

# Taught after each result, where they apply.
_COROLLARIES = {
    "kl": ("kl_bregman", "kl_fisher"),
    "cross_entropy": ("one_hot", "one_hot_gradient", "shift"),
}
# For an abstract family, in an order in which each rests only on those before it.
_GENERAL_THEOREMS = (
    *("eta", "covariance", "theta", "conjugate"),
    *("bregman", "bregman_gradient_first", "bregman_gradient_second"),
    *("dual_bregman", "canonical_divergence", "kl", "fisher", "dual_fisher"),
    *("entropy", "cross_entropy"),
)
# A proof ends by testing each printed form, which teaches nothing.
_TEST_OF_FORMS = phrase("intro.forms")
_FROM_ABOVE = phrase("rule.found_above")
_WORTH_CITING = 3  # steps, where a chain begins as an earlier one did
_FEATURED = ("kl", "fisher")  # the general theorems, which have a full legend
_FACTS = ("card.support", "card.domain", "card.constants")
_INFORMATION = ("kl", "entropy", "cross_entropy")


def topics(model: Model, show: Iterable[str] | str | None) -> list[str]:
    """The results and identities that are named, in their order; else those of a whole lesson."""
    listed = [show] if isinstance(show, str) else show or ()
    if names := [name for text in listed for name in text.split(",") if name.strip()]:
        return list(dict.fromkeys(topic for name in names for topic in _named(model, name)))
    if model.is_abstract:
        return list(_GENERAL_THEOREMS)
    usual = card.chosen_results(model, ())
    return [topic for name in usual for topic in (name, *_COROLLARIES.get(name, ()))]


def _named(model: Model, name: str) -> list[str]:
    if card.is_result(name):
        return card.chosen_results(model, name)
    try:
        return [identity.name for identity in find_identities(name)]
    except InputError:
        known = [*all_results(model), *identity_names()]
        raise InputError(
            f"there is no result `{name.strip()}`. {suggestion(name, known)}"
        ) from None


def directives(request: Request) -> list[Block]:
    """The comments from which `expfam check` learns how to read what follows."""
    given = request.given
    members = ",".join(request.options.notation.members)
    values = {
        "family": request.source,
        "notation": given.get("notation", ""),
        "members": members if "members" in given else "",
        "units": request.options.units if "units" in given else "",
    }
    return [Directive(key, value) for key, value in values.items() if value]


@dataclass
class Chapter:
    """Sections have headings of this `level`. `gaps` gathers the topics that could not be shown."""

    request: Request
    detail: str = "steps"
    level: int = 1
    figures: Mapping[str, Sequence[Block]] = field(default_factory=dict)
    progress: Callable[[str], None] = lambda _: None
    gaps: list[str] = field(default_factory=list)
    _chains: list[Chain] = field(default_factory=list)
    _summary: list[tuple[b.Words, Term]] = field(default_factory=list)
    _regular: dict[Term, None] = field(default_factory=dict)
    _assumed: dict[Phrase, None] = field(default_factory=dict)

    @property
    def model(self) -> Model:
        return self.request.family

    def blocks(self, show: Iterable[str] | str | None = None) -> list[Block]:
        self._assumed |= dict.fromkeys(self.model.assumptions)
        sections = [
            block for name in topics(self.model, show) for block in self._section(name, bool(show))
        ]
        opening = list(self._declaration())
        symbols = card.legend_of(self.model, [*opening, *sections])
        figures = self.figures.get("family", ())
        whole = [*opening, symbols, *figures, *sections, *self._closing()]
        return list(commented(whole, self.request, tuple(self._regular)))

    def _heading(self, title: Phrase) -> Heading:
        return Heading((title,), self.level)

    def _sentence(self, key: str) -> list[Block]:
        """A bare convex function has wording of its own, where that of a family would be untrue."""
        known = words.wording(self.request.options.lang)
        keys = [f"chapter.bare.{key}"] * (self.model.statistic is None) + [f"chapter.lead.{key}"]
        return [said(phrase(found)) for found in [k for k in keys if k in known][:1]]

    def _legend(self, shown: Iterable[Block], brief: bool = True) -> b.Legend:
        return replace(card.legend_of(self.model, shown), brief=brief)

    def _declaration(self) -> Iterator[Block]:
        is_bare = self.model.statistic is None
        yield self._heading(phrase("chapter.function" if is_bare else "chapter.family"))
        yield from self._sentence("generic" if self.model.is_abstract else "family")
        with budget(self.request.seconds):
            first, *rest = card.declaration(self.model)
        facts = list(takewhile(_is_fact, rest))
        yield _as_key(first)
        yield from [said(*_joined(facts, ". "), ".")] if facts else []
        yield from rest[len(facts) :]
        yield from (said(note, tone="aside") for note in self.request.notes)

    def _section(self, name: str, is_asked: bool) -> list[Block]:
        self.progress(f"{self.model.name}: {name}")
        known, seconds = all_results(self.model), self.request.seconds
        found: Derivation | Omission
        if name in known:
            found = derive(self.model, name, seconds=seconds)
        else:
            (found,) = prove(self.model, [name], seconds=seconds)
        heading = self._heading(found.title)
        if isinstance(found, Omission):
            return [heading, said(phrase("chapter.omitted", why=found.reason))] if is_asked else []
        try:
            with budget(seconds):
                shown = self._result(known[name], found) if name in known else self._identity(found)
        except Undecided as error:
            self.gaps.append(name)
            return [heading, said(phrase("card.not_found", why=str(error)), tone="undecided")]
        self._assumed |= dict.fromkeys(found.assumptions)
        steps = list(self._derivation(found, is_asked))
        shown = shown + self._in_nats(steps) if name in known else self._in_nats(shown + steps)
        is_featured = self.model.is_abstract and name in _FEATURED
        legend = self._legend(shown, brief=not is_featured)
        for note in found.notes:
            if isinstance(regular := dict(note.slots).get("regular"), Term):
                self._regular |= dict.fromkeys(parts(regular, "and"))
        return [heading, *self._sentence(name), *shown, legend, *self.figures.get(name, ())]

    def _result(self, result: Result, derivation: Derivation) -> list[Block]:
        """In its main form, and in each other one that the derivation arrives at."""
        options = self.request.options
        reached = {self._coordinates(chain.sides[-1]) for chain in derivation.chains}
        wanted = [c for c in result.forms if c == result.coordinates or c in reached]
        blocks = list(card.result_blocks(self.model, result, wanted, options))
        rows = [row for block in blocks if isinstance(block, Display) for row in block.rows]
        if result.is_checkable and not is_choice(self.model, rows[0]):
            name = phrase(f"card.result.{result.name}")
            self._summary.append(((name,), op("eq", *rows[0].sides[:2])))
        if self.model.is_abstract and options.units == "nats":
            theorem = statement(derivation).rows
            ends = {_quantity(row.sides[k]) for row in theorem for k in (0, -1)}
            rows = [*(row for row in rows if _quantity(row.sides[0]) not in ends), *theorem]
        comments = [block for block in blocks if isinstance(block, Directive)]
        remarks = [block for block in blocks if not isinstance(block, Display | Directive)]
        return [*comments, Display(tuple(rows), key=True), *_run_on(remarks)]

    def _coordinates(self, term: Term) -> str | None:
        roles = {symbol.role for symbol in term.free}
        own = self.model.ordinary.symbols if self.model.ordinary else ()
        is_ordinary = any(symbol.but(member=0) in own for symbol in term.free)
        return (
            "ordinary" if is_ordinary else next((c for c in ("eta", "theta") if c in roles), None)
        )

    def _identity(self, proof: Derivation) -> list[Block]:
        if not proof.statement:
            raise Unsupported("the identity could not be stated")
        notes = (said(note, tone="aside") for note in proof.notes)
        bound = op("and", *self.model.constants, *(c for x in proof.chains for c in x.domain)).free
        new = (s for s in op("and", *proof.statement).free - bound if not s.role)
        comments = [Directive("assume", f"{s.name} in reals") for s in sorted(new, key=by_order)]
        return [*comments, _as_key(statement(proof)), *notes]

    def _derivation(self, derivation: Derivation, is_excerpt: bool) -> Iterator[Block]:
        """Only what was proved is taught, and what an earlier section had is not repeated."""
        if derivation.verdict != "proved":
            self.gaps.append(derivation.name)
            yield said(phrase(f"chapter.{derivation.verdict}"), tone=derivation.verdict)
            return
        intro = None
        for chain in derivation.shown(self.detail):
            intro = chain.intro or intro
            known = max((_shared_steps(chain, earlier) for earlier in self._chains), default=0)
            if known == len(chain.steps) or intro == _TEST_OF_FORMS:
                continue
            chain = self._citing_only_what_is_shown(chain) if is_excerpt else chain
            self._chains.append(chain)
            if known >= _WORTH_CITING and set(chain.relations[:known]) == {"eq"}:
                cited = replace(chain.steps[known - 1], reason=_FROM_ABOVE)
                chain = replace(chain, steps=(cited, *chain.steps[known:]))
                intro = phrase("chapter.resume")
            yield from [said(intro)] if intro else []
            yield from chain_blocks(chain)
            intro = None

    def _citing_only_what_is_shown(self, chain: Chain) -> Chain:
        sides = (side for earlier in self._chains for side in earlier.sides)
        shown = set(subterms(op("and", *sides, *(equation for _, equation in self._summary))))
        steps = (
            replace(step, reason=phrase("chapter.not_shown"))
            if step.reason == _FROM_ABOVE and shown.isdisjoint(parts(step.term, "list"))
            else step
            for step in chain.steps
        )
        return replace(chain, steps=tuple(steps))

    def _in_nats(self, blocks: list[Block]) -> list[Block]:
        """Steps and theorems hold in natural logarithms, whatever the units of the results."""
        if self.request.options.units == "nats" or not any(
            has_head(side, *_INFORMATION) for side in b.displayed(blocks)
        ):
            return blocks
        note = said(phrase("chapter.in_nats"), tone="aside")
        return [note, Directive("units", "nats"), *blocks, Directive("units", "bits")]

    def _closing(self) -> Iterator[Block]:
        if len(self._summary) > 1:
            header = ((phrase("chapter.quantity"),), (phrase("chapter.formula"),))
            yield self._heading(phrase("chapter.summary"))
            yield b.Table(header, tuple(self._summary))
            yield self._legend(b.display(equation) for _, equation in self._summary)
        if self._assumed:
            yield self._heading(phrase("chapter.assumed"))
            yield said(phrase("chapter.assumed_lead"))
            yield b.Bullets(tuple((assumption,) for assumption in self._assumed))


def _shared_steps(chain: Chain, other: Chain) -> int:
    pairs = zip(chain.sides, other.sides, strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] is pair[1], pairs)) - 1


def _quantity(term: Term) -> str:
    """The same for KL(p₁ ‖ p₂) however its members are named."""
    return term.head if isinstance(term, Op) and term.head in _INFORMATION else plain(term)


def _is_fact(block: Block) -> bool:
    """Support, domain and constants, which share a line."""
    return isinstance(block, Paragraph) and getattr(block.words[0], "key", "") in _FACTS


def _joined(paragraphs: Iterable[Block], between: str) -> b.Words:
    return b.joined((block.words for block in paragraphs if isinstance(block, Paragraph)), between)


def _run_on(blocks: Iterable[Block]) -> Iterator[Block]:
    """Remarks that follow one another make one paragraph."""
    for is_aside, run in groupby(blocks, lambda block: getattr(block, "tone", "") == "aside"):
        group = list(run)
        yield from [said(*_joined(group, " "), tone="aside")] if is_aside else group


def _as_key(block: Block) -> Block:
    return replace(block, key=True) if isinstance(block, Display) else block
