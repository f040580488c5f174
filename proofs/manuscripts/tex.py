"""The formulas and comments of a LaTeX file, and of the files that it inputs."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from proofs.manuscripts.macros import Macros
from proofs.manuscripts.sources import Formula, Gap, Item, Source, Token, Tokens, directives_in
from proofs.manuscripts.tokens import (
    MAX_TOKENS,
    Stream,
    commands,
    environment_of,
    text_of,
    tokenized,
    written_end,
)
from symbolic.errors import InputError
from symbolic.files import read_text
from symbolic.phrases import phrase

_DISPLAYS = """equation align alignat flalign gather multline eqnarray displaymath IEEEeqnarray
    dmath aligned alignedat gathered split"""
DISPLAYS = frozenset(_DISPLAYS.split())
INTERTEXTS = commands("intertext shortintertext")
MAX_REPEATS = 200_000
"""Characters that are read for a second time."""

_CLOSING = {r"\(": r"\)", r"\[": r"\]", "$": "$", r"\begin{math}": r"\end{math}"}
_INPUTS = commands("input include subfile import subimport")
QUOTED = 200


def tex_items(source: Source) -> Iterator[Item]:
    return _Reader(source).items()


def unclosed(tokens: Tokens) -> Gap:
    return Gap(text_of(tokens[:QUOTED]), phrase("file.unclosed"), tokens[0].place)


def too_long(opening: Token) -> InputError:
    return opening.place.error(f"this formula isn't closed within {MAX_TOKENS:,} tokens")


class _Reader:
    """`open` are the files being read, the innermost last. `pending` were met on the way."""

    def __init__(self, source: Source) -> None:
        self.folder, self.macros = source.path.parent, Macros()
        self.open: dict[Path, Stream] = {}
        self.seen: set[Path] = set()
        self.repeated = 0
        self.pending: list[Item] = []
        self.enter(source)

    def enter(self, source: Source) -> None:
        self.open[source.path.resolve()] = Stream(tokenized(source))
        self.seen.add(source.path.resolve())
        self.resume()

    def resume(self) -> None:
        """A package gives its macros, and nothing else."""
        if self.open:
            self.stream = next(reversed(self.open.values()))
            self.in_package = any(path.suffix == ".sty" for path in self.open)

    def tokens(self) -> Iterator[Token]:
        """What is left when comments, macros and inputs have been dealt with."""
        while self.open:
            token = next(self.stream, None)
            if token is None or token.text in (r"\endinput", r"\end{document}"):
                self.open.popitem()
                self.resume()
            elif token.text[0] == "%":
                self.pending += directives_in(token.text, token.source, token.start)
            elif token.text[0] != "\\" or not self.obey(token):
                if not self.in_package:
                    yield token
            elif self.stream.is_overrun and not self.in_package:
                self.stream.is_overrun = False
                reason = phrase("file.unread", cause="its argument is never closed")
                self.pending.append(Gap(token.text, reason, token.place))

    def obey(self, token: Token) -> bool:
        if self.macros.obey(token, self.stream):
            pass
        elif token.text in _INPUTS:
            self.input(token)
        elif token.text in (r"\usepackage", r"\RequirePackage"):
            self.packages()
        elif token.text == r"\iffalse" or (token.text == r"\if" and self.stream.coming() == "0"):
            self.pass_false_branch()
        else:
            return False
        return True

    def items(self) -> Iterator[Item]:
        for token in self.tokens():
            if token.text in _CLOSING or (
                len(token.text) > 1 and environment_of(token) in DISPLAYS
            ):
                formula = self.formula(token)
                yield from (*self.pending, formula)
                self.pending.clear()
        yield from self.pending

    def formula(self, opening: Token) -> Formula | Gap:
        """An environment keeps its edges. Text between its rows is read after it."""
        closing = _CLOSING.get(opening.text) or opening.text.replace("begin", "end", 1)
        is_doubled = closing == "$" and self.stream.peek() == "$" and self.stream.take("$")
        is_display = is_doubled or closing not in ("$", r"\)", r"\end{math}")
        taken, later, depth = Tokens(), Tokens(), 0
        for token in self.tokens():
            if token.text == r"\par":
                break
            if token.text == closing and (depth <= 0 or closing != "$"):
                end = written_end(token) + (is_doubled and self.stream.take("$"))
                self.stream.push(later)
                taken = taken if opening.text in _CLOSING else [opening, *taken, token]
                return Formula(taken, is_display, opening.source, opening.start, end)
            if len(taken) + len(later) > MAX_TOKENS:
                raise too_long(opening)
            if token.text in INTERTEXTS:
                later += (t for t in self.stream.argument() if t.text not in INTERTEXTS)
            else:
                depth += (token.text == "{") - (token.text == "}")
                taken.append(token)
        return unclosed([opening, *taken])

    def input(self, call: Token) -> None:
        name = Path(*(self.file_name() for _ in range(1 + call.text.endswith("import"))))
        folders = (self.folder, call.source.path.parent)
        paths = (folder / each for folder in folders for each in (f"{name}.tex", name))
        if (path := next(filter(_is_file, paths), None)) is None:
            gap = Gap(str(name), phrase("file.missing", text=str(name)), call.place)
            self.pending += [] if self.in_package else [gap]
            return
        if path.resolve() in self.open:
            raise call.place.error(f"{path} inputs itself")
        text = read_text(path)
        self.repeated += (len(text) + 100) * (path.resolve() in self.seen)
        if self.repeated > MAX_REPEATS:
            raise call.place.error(f"files are input again past {MAX_REPEATS:,} characters")
        self.enter(Source(path, text))

    def file_name(self) -> str:
        is_bare, taken = self.stream.coming() != "{", self.stream.argument()
        while is_bare and len(self.stream.peek()) == 1 and self.stream.peek() not in " }%":
            taken += self.stream.argument()
        return text_of(self.macros.expanded(taken)).strip('"')

    def packages(self) -> None:
        """The author's own are read, the first named first."""
        self.stream.option()
        for name in reversed(text_of(self.stream.argument()).split(",")):
            path = self.folder / f"{name.strip()}.sty"
            if _is_file(path) and path.resolve() not in self.seen:
                self.enter(Source(path, read_text(path)))

    def pass_false_branch(self) -> None:
        depth = 0
        for token in self.stream:
            if token.text in (r"\fi", r"\else") and not depth:
                return
            opens = token.text.startswith(r"\if") and token.text not in (r"\iff", r"\ifthenelse")
            depth += opens - (token.text == r"\fi")


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a name that is too long
        return False
