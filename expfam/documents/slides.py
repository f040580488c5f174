"""Where one slide ends and the next begins, for every format of slides."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, groupby, pairwise

from expfam.documents import blocks as b
from expfam.documents.formulas import Formula, split_display, steps_in, terms_of
from expfam.documents.legend import Entry, legend
from expfam.documents.prose import SMALL, height_of, legend_height, terms_in
from expfam.documents.setting import Key, Page, Picture, Placed, formulas_of
from expfam.documents.tables import Grid
from expfam.style import Options
from symbolic.shapes import shape
from symbolic.terms import Term

GAP, PANEL_PADDING, BULLET_INDENT = 0.4, 0.4, 2.2
_NEARLY_EMPTY = 0.65  # the share of a slide that is left
_FEWEST_STEPS = 2  # of a chain, on either side of a break


@dataclass(frozen=True)
class Slide:
    """One with no body announces a section. `section` is the heading above its own, if any."""

    title: b.Words
    options: Options
    body: tuple[Placed, ...] = ()
    legend: tuple[Entry, ...] = ()
    section: b.Words = ()

    def clicks(self) -> Iterator[tuple[Placed, int]]:
        """Each item with the clicks before it shows. What follows a chain waits for its end."""
        clicks, has_begun = 0, False
        for placed in self.body:
            item = placed.item
            is_chain = isinstance(item, Formula) and item.display.stepwise
            if has_begun and not isinstance(item, b.Directive):
                clicks, has_begun = clicks + 1, False
            yield placed, clicks
            if is_chain and isinstance(item, Formula):
                clicks, has_begun = clicks + item.lines[-1].step, True


def height(placed: Placed, page: Page) -> float:
    """With the gap below it."""
    item, options = placed
    match item:
        case b.Heading(text) | b.Paragraph(text):
            return height_of(text, options, page.width) + GAP
        case b.Bullets(items):
            room = page.width - BULLET_INDENT
            return sum(height_of(text, options, room) + GAP for text in items) + GAP
        case Formula():
            return item.height + GAP + 2 * PANEL_PADDING * item.display.key
        case Grid():
            return sum(item.heights) + 2 * GAP
        case Picture():
            return item.height + SMALL * height_of(item.caption, options, page.width / SMALL) + GAP
        case b.Widget():
            return page.height
    return 0


def _terms(placed: Placed) -> Iterator[Term]:
    item, options = placed
    match item:
        case b.Heading(text) | b.Paragraph(text):
            yield from terms_in(text, options)
        case b.Bullets(items):
            yield from (term for text in items for term in terms_in(text, options))
        case Formula():
            yield from terms_of(item)
        case Grid(rows):
            for content in (cell.content for row in rows for cell in row):
                if isinstance(content, Formula):
                    yield from terms_of(content)
                else:
                    yield from (p for line in content for p in line if isinstance(p, Term))


@lru_cache(maxsize=4096)
def _entries(term: Term, options: Options, bare: bool) -> list[Entry]:
    return legend([term], options, bare=bare, brief=True)


@dataclass(frozen=True)
class _Filler:
    """Fills the slides under one title. `bare` is None where they have no legends."""

    page: Page
    options: Options
    bare: bool | None

    def legend(self, body: Iterable[Placed]) -> tuple[Entry, ...]:
        if self.bare is None:
            return ()
        terms = (term for placed in body for term in _terms(placed))
        entries: dict[str, Entry] = {}
        for entry in (e for term in terms for e in _entries(term, self.options, self.bare)):
            role = getattr(entry.symbol, "role", "")
            if role not in entries or shape(entry.symbol):  # a vector's letter is bold
                entries[role] = entry
        return tuple(entries.values())

    def room(self, body: Sequence[Placed]) -> float:
        foot = legend_height(self.legend(body), self.options, self.page.width)
        return self.page.height - foot - sum(height(placed, self.page) for placed in body)

    def bodies(self, items: Iterable[Placed]) -> Iterator[list[Placed]]:
        waiting, body = deque(items), list[Placed]()
        while waiting:
            placed = waiting.popleft()
            if self.room([*body, placed]) >= 0:
                body.append(placed)
                continue
            lead = _lead_in(body, is_introduced=not isinstance(placed.item, Picture | b.Widget))
            before = body[: len(body) - len(lead)]
            is_fresh = not _has_content(before)
            # A chain that a slide can hold stays whole.
            is_whole = isinstance(placed.item, Formula) and self.room([*lead, placed]) >= 0
            parts = None if is_whole else self.cut(body, placed, 1 if is_fresh else _FEWEST_STEPS)
            if parts is None and not is_fresh:
                yield before
                body = lead
                waiting.appendleft(placed)
                continue
            head, tail = parts or self.cut_anywhere(body, placed)
            yield [*body, *head]
            body = []
            waiting.extendleft(reversed(tail))
        yield body

    def evened(self, bodies: list[list[Placed]]) -> list[list[Placed]]:
        """A slide that would be nearly empty takes the last chain of the one before."""
        for above, below in pairwise(bodies):
            if not below or self.room(below) < self.page.height * _NEARLY_EMPTY:
                continue
            moved = [*_lead_in(above[:-1]), *above[-1:]]
            kept = above[: -len(moved)]
            is_chain = any(isinstance(item, Formula) and item.display.stepwise for item, _ in moved)
            if is_chain and _has_content(kept) and self.room([*moved, *below]) >= 0:
                above[:], below[:] = kept, [*moved, *below]
        return bodies

    def slides(self, items: Iterable[Placed]) -> Iterator[list[Placed]]:
        for is_break, run in groupby(items, lambda placed: isinstance(placed.item, b.Break)):
            yield from [] if is_break else self.evened(list(self.bodies(run)))

    def cut(
        self, body: list[Placed], placed: Placed, fewest: int
    ) -> tuple[list[Placed], list[Placed]] | None:
        """The most of the item that fits under the body, and the rest."""
        cuts = _cuts(placed, self.page, fewest, self.room(body))
        return next((cut for cut in cuts if self.room([*body, *cut[0]]) >= 0), None)

    def cut_anywhere(self, body: list[Placed], placed: Placed) -> tuple[list[Placed], list[Placed]]:
        """A step that is taller than a slide breaks between its lines."""
        item, options = placed
        if not isinstance(item, Formula):
            return [placed], []
        spare = self.room([*body, placed]) + item.height
        count = max(sum(used <= spare for used in accumulate(x.height for x in item.lines)), 1)
        still = replace(item, display=replace(item.display, stepwise=False), checked=False)
        head, tail = (
            [Placed(replace(still, lines=part), options)] if part else []
            for part in (item.lines[:count], item.lines[count:])
        )
        return head, tail


def _cuts(
    placed: Placed, page: Page, fewest: int, room: float
) -> Iterator[tuple[list[Placed], list[Placed]]]:
    """The ways to part an item, the longest beginning first."""
    item, options = placed
    match item:
        case Formula():
            yield from _chain_cuts(item, options, page, fewest, room)
        case Grid((header, *rows)):
            for k in reversed(range(fewest, len(rows))):
                head, tail = (Grid((header, *part)) for part in (rows[:k], rows[k:]))
                if sum(head.heights) <= room:
                    yield [Placed(head, options)], [Placed(tail, options)]
        case b.Bullets(items, tone, labels):
            for k in reversed(range(1, len(items))):
                first, rest = (
                    b.Bullets(items[s], tone, labels[s]) for s in (slice(k), slice(k, None))
                )
                yield [Placed(first, options)], [Placed(rest, options)]


def _chain_cuts(
    formula: Formula, options: Options, page: Page, fewest: int, room: float
) -> Iterator[tuple[list[Placed], list[Placed]]]:
    def placed(part: b.Display) -> list[Placed]:
        formulas = formulas_of(part, options, page)
        return [Placed(replace(f, checked=formula.checked), options) for f in formulas]

    total = sum(map(steps_in, formula.display.rows))
    if formula.lines[0].step or formula.lines[-1].step != total - 1:
        return
    last = total - (_FEWEST_STEPS if total >= 2 * _FEWEST_STEPS else fewest)
    for steps in reversed(range(fewest, last + 1)):
        if sum(line.height for line in formula.lines if line.step < steps) <= room + GAP:
            head, tail = map(placed, split_display(formula.display, steps))
            yield head, tail


def _has_content(body: Iterable[Placed]) -> bool:
    return not all(isinstance(placed.item, b.Directive) for placed in body)


def _lead_in(body: Sequence[Placed], is_introduced: bool = True) -> list[Placed]:
    """The end of the body that belongs with what follows: a small heading, then a sentence."""
    lead: list[Placed] = []
    for placed in reversed(body):
        item = placed.item
        is_sentence = is_introduced and isinstance(item, b.Paragraph) and item.tone == "plain"
        if not (
            isinstance(item, b.Heading | b.Directive) or (is_sentence and not _has_content(lead))
        ):
            break
        lead.insert(0, placed)
    return lead


def _sections(items: Iterable[Placed]) -> Iterator[tuple[Placed | None, list[Placed]]]:
    heading, body = None, list[Placed]()
    for placed in items:
        if isinstance(placed.item, b.Heading) and placed.item.level < 3:
            yield heading, body
            heading, body = placed, []
        else:
            body.append(placed)
    yield heading, body


def paginate(items: Sequence[Placed], page: Page) -> list[Slide]:
    keys = [placed.item for placed in items if isinstance(placed.item, Key)]
    slides: list[Slide] = []
    section: b.Words = ()
    pending: list[Placed] = []  # comments that have no slide yet
    for heading, body in _sections(items):
        if heading is None and not body:
            continue
        own, options = heading or Placed(b.Heading((), 2), body[0].options)
        assert isinstance(own, b.Heading)
        section = own.words if own.level == 1 else section
        key = next((placed.item for placed in body if isinstance(placed.item, Key)), None)
        filler = _Filler(page, options, (key or keys[0]).bare if keys else None)
        bodies = []
        for filled in filler.slides(p for p in body if not isinstance(p.item, Key)):
            pending += filled
            if _has_content(pending):
                bodies.append(tuple(pending))
                pending = []
        if not bodies and own.level == 1:
            slides.append(Slide(own.words, options))
        for number, shown in enumerate(bodies, 1):
            count = (f" ({number}/{len(bodies)})",) if own.words and len(bodies) > 1 else ()
            above = section if own.level > 1 else ()
            slides.append(Slide((*own.words, *count), options, shown, filler.legend(shown), above))
    return slides
