"""Whole functions: their names, shared subterms, helpers and imports."""

from __future__ import annotations

import builtins
import keyword
import linecache
import re
import textwrap
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any

from symbolic.code import Function, Removable
from symbolic.code.arrays import size_from, vectorised
from symbolic.code.dialects import DIALECTS, JAVASCRIPT, TORCH, Dialect
from symbolic.code.printers import Writer
from symbolic.code.stable import stable
from symbolic.conditions import Domain
from symbolic.kernel.explicit import explicit, folded
from symbolic.notation import Notation
from symbolic.shapes import shape
from symbolic.terms import BINDERS, MINUS_ONE, ZERO, Num, Op, Sym, Term, is_op, op, parts
from symbolic.trees import calls, free_symbols, has_head, subterms

_WIDTH, _SHORT = 80, 4
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_RESERVED = frozenset(
    {*keyword.kwlist, "like", "sum", "range", "float", "int", "dict", "formula", "abs"}
    | {name for d in DIALECTS.values() for name in (*d.imports, *d.helpers)}
)
_SERIAL = count(1)
_CHEAP = ("add", "mul", "div", "pow", "index", "part", "column", "transpose")


def _arguments(function: Function) -> list[Sym]:
    step = function.removable.step if function.removable else ZERO
    symbols = dict.fromkeys((*function.parameters, *free_symbols(function.term, step)))
    sizes = _sizes(symbols)
    return [symbol for symbol in symbols if symbol not in sizes]


def _sizes(symbols: Iterable[Sym]) -> dict[Sym, tuple[Sym, int, Term]]:
    """For each size: an argument that shows it, the axis, and what to add to that length."""
    sizes: dict[Sym, tuple[Sym, int, Term]] = {}
    for symbol in symbols:
        for axis, side in enumerate(symbol.shape, -len(symbol.shape)):
            if found := size_from(side):
                sizes.setdefault(found[0], (symbol, axis, found[1]))
    return sizes


def _identifier(wanted: str, taken: Iterable[str]) -> str:
    """A user's name reaches the source only if it is a plain identifier that hides nothing."""
    stem = re.sub(r"^lambda(?=_|$)", "lam", wanted) if _IDENTIFIER.fullmatch(wanted) else "arg"
    used = {*taken, *_RESERVED}
    return next(name for k in count() if (name := stem + "_" * k) not in used)


def _spelling(symbol: Sym, notation: Notation) -> str:
    member = notation.label(symbol.member) if symbol.member else ""
    mark = "" if symbol.mark == "d" else symbol.mark
    pieces = (notation.letter(symbol), mark, member, str(symbol.component or ""))
    return "d" * (symbol.mark == "d") + "_".join(filter(None, pieces))


def _shared(term: Term, bound: set[Term]) -> list[Term]:
    """What is worth computing once, each after its own parts."""
    nodes = [node for node in subterms(term) if isinstance(node, Op)]
    uses = Counter(argument for node in nodes for argument in node.args)
    found = (
        node
        for node in nodes
        if uses[node] > 1
        and node.free
        and node.free.isdisjoint(bound)
        and (node.size > 5 or node.head not in _CHEAP)
        and node.args[:-1] != (MINUS_ONE,)
    )
    return sorted(found, key=lambda node: node.size)


class _Body:
    """Statements of a readable length: what is shared, or makes a line too long, gets a name."""

    def __init__(self, writer: Writer, names: dict[Term, str], bound: set[Term]) -> None:
        self.writer, self.names, self.bound = writer, names, bound
        self.lines: list[str] = []
        self.numbers = count(1)

    def name(self, term: Term) -> None:
        self._shorten(term)
        name = _identifier(f"u{next(self.numbers)}", self.names.values())
        self.state(f"{name} = ", term)
        self.names[term] = name

    def state(self, start: str, term: Term) -> None:
        self._shorten(term)
        code = self.writer.code(term, defining=True)
        if len(code) <= _WIDTH or not _is_scalar_sum(term):
            self.lines.append(start + code)
            return
        first, *others = map(self.writer.code, parts(term, "add"))
        signed = (f"    - {line[1:]}" if line[0] == "-" else f"    + {line}" for line in others)
        self.lines += [f"{start}(", f"    {first}", *signed, ")"]

    def _shorten(self, term: Term) -> None:
        for line in parts(term, "add") if _is_scalar_sum(term) else (term,):
            while len(self.writer.code(line)) > _WIDTH and (part := self._longest_part(line)):
                self.name(part)

    def _longest_part(self, term: Term) -> Term | None:
        inner = (
            part
            for part in (term.args if isinstance(term, Op) else ())
            if part.size > 2 and part not in self.names and part.free.isdisjoint(self.bound)
        )
        return max(inner, key=lambda part: len(self.writer.code(part)), default=None)


def _is_scalar_sum(term: Term) -> bool:
    return is_op(term, "add") and not shape(term)


def _uniform(term: Term) -> Term:
    """A short vector is taken whole or entry by entry: mixed, their scales would not cancel."""
    term = folded(term)
    for node in subterms(term):
        match node:
            case Op("index", (Sym(shape=(Num(length),)), Num())) if length <= _SHORT:
                return explicit(term) if has_head(term, "exp") else term
    return term


def definition(function: Function, library: str) -> str:
    """The `def` alone. Raises `Unsupported` for what the library can't compute."""
    name, dialect = _identifier(function.name, dir(builtins)), DIALECTS[library]
    term = vectorised(stable(_uniform(function.term), function.domain))
    arguments = _arguments(function)
    loops = list(calls(term, *BINDERS))
    bound, sizes = {loop.args[1] for loop in loops}, _sizes(arguments)
    names: dict[Term, str] = {}
    for symbol in (*arguments, *sizes, *(loop.args[1] for loop in loops)):
        assert isinstance(symbol, Sym)
        if symbol not in names:
            names[symbol] = _identifier(_spelling(symbol, function.notation), names.values())
    plain = {*sizes, *bound, *_counts(term)}
    body = _Body(Writer(dialect, names, plain), names, bound)
    for node in _shared(term, bound):
        if node not in names:
            body.name(node)
    body.state("return ", term)
    steps = _across(body, function.removable) if function.removable else body.lines
    arrays = [names[symbol] for symbol in arguments if symbol not in plain]
    whole = (s for s in arguments[1:] if s not in plain and op("integer", s) in function.domain)
    if dialect is TORCH:
        steps[:0] = (f"{names[s]} = torch.as_tensor({names[s]}, **like)" for s in whole)
    opening = _conversion(arrays, dialect, "**like" in "".join(steps))
    for size, (symbol, axis, more) in sizes.items():
        if re.search(rf"\b{names[size]}\b", "\n".join(steps)):
            offset = "" if more is ZERO else f" + {more}"
            opening.append(f"{names[size]} = {names[symbol]}.shape[{axis}]{offset}")
    lines = "\n".join([*_docstring(function, names), *opening, *steps])
    return (
        f"def {name}({', '.join(names[a] for a in arguments)}):\n{textwrap.indent(lines, '    ')}"
    )


def _across(body: _Body, removable: Removable) -> list[str]:
    names = body.names
    # What the formula has named is not known outside it.
    known: dict[Term, str] = {symbol: names[symbol] for symbol in removable.step.free}
    outside = Writer(body.writer.dialect, known, body.writer.plain)
    step = _identifier("step", names.values())
    offset = f" - {removable.point}" if removable.point else ""
    arguments, pairs, tests = list[str](), list[str](), [f"{step} = {outside.code(removable.step)}"]
    for number, group in enumerate(removable.groups, 1):
        near = _identifier(f"near_{number}", names.values())
        each = (f"({_distance(s, names[s] + offset)} < {step}/2)" for s in group)
        tests.append(f"{near} = {' & '.join(each)}")
        arguments += (names[symbol] for symbol in group)
        pairs += (f"({names[s]}, {near}{'[..., None]' * len(s.shape)})" for s in group)
    inner = textwrap.indent("\n".join(body.lines), "    ")
    call = f"return across(formula, {step}, {', '.join(pairs)})"
    return ["", f"def formula({', '.join(arguments)}):", inner, "", *tests, call]


def _distance(symbol: Sym, offset: str) -> str:
    return f"abs({offset})" + ".sum(-1)" * len(symbol.shape)


def _counts(term: Term) -> Iterator[Sym]:
    """The symbols that say how many, and so can't vary along a batch."""
    for node in subterms(term):
        match node:
            case Op("counting" | "identity" | "ones", limits):
                yield from free_symbols(*limits)
            case Op("sum" | "product" | "each" | "part" | "index", (_, *limits)):
                yield from free_symbols(*limits)
            case Op("logmultigamma", (size, _)):
                yield from size.free


def _conversion(arrays: list[str], dialect: Dialect, makes_tensors: bool) -> list[str]:
    """Arrays of whole numbers would overflow without a word."""
    if dialect is not TORCH:
        return [f"{name} = {dialect.module}.asarray({name}, dtype=float)" for name in arrays]
    like = f"dtype={arrays[0]}.dtype, device={arrays[0]}.device" if arrays else ""
    return [f"like = dict({like})"] if makes_tensors else []


def _docstring(function: Function, names: dict[Term, str]) -> list[str]:
    def side(length: Term) -> str:
        found = size_from(length)
        if not found:
            return str(length) if isinstance(length, Num) else "n"
        return names[found[0]] + ("" if found[1] is ZERO else f" - {found[1]}")

    tensors = (a for a in _arguments(function) if a.shape)
    shapes = ", ".join(f"{names[a]}: (..., {', '.join(map(side, a.shape))})" for a in tensors)
    text = "".join(c if c.isprintable() and c not in '\\"' else " " for c in function.description)
    said = [line for line in (text.strip(), shapes) if line]
    if len(said) < 2:
        return [f'"""{line}"""' for line in said]
    return [f'"""{said[0]}', "", said[1], '"""']


def module(definitions: Sequence[str], library: str) -> str:
    """The definitions, after the imports and helpers that they use."""
    dialect, text = DIALECTS[library], "\n".join(definitions)
    used = (
        source
        for name, source in dialect.helpers.items()
        if re.search(rf"(?<![.\w]){name}\(", text)
    )
    pieces = [*(source.format(xp=dialect.module) for source in used), *definitions]
    text = "\n".join(pieces)
    imports = [line for name, line in dialect.imports.items() if re.search(rf"\b{name}\.", text)]
    return "\n\n\n".join(filter(None, ["\n".join(imports), *pieces])) + "\n"


@lru_cache(maxsize=256)
def compiled(function: Function) -> Callable[..., Any]:
    """The NumPy function. What runs is the printed source, and `inspect.getsource` shows it."""
    text = module([definition(function, "numpy")], "numpy")
    file, scope = f"<generated {next(_SERIAL)}>", dict[str, Any]()
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    exec(compile(text, file, "exec"), scope)
    made: Callable[..., Any] = scope[_identifier(function.name, dir(builtins))]
    weakref.finalize(made, linecache.cache.pop, file, None)
    return made


def javascript(term: Term, parameters: Sequence[Sym], domain: Domain = ()) -> str:
    """An arrow function of scalars, for a term of numeric size. No user's name is in it."""
    term = stable(explicit(term), domain)
    names: dict[Term, str] = {symbol: f"a{k}" for k, symbol in enumerate(parameters)}
    start, writer, steps = ", ".join(names.values()), Writer(JAVASCRIPT, names, set()), []
    for number, node in enumerate(_shared(term, set())):
        steps.append(f"const u{number} = {writer.code(node)}; ")
        names[node] = f"u{number}"
    return f"({start}) => {{ {''.join(steps)}return {writer.code(term)}; }}"


def javascript_library() -> str:
    """Defines `special`, which the generated functions call."""
    return Path(__file__).with_name("special.js").read_text(encoding="utf-8")
