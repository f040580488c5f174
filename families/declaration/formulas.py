"""Reading a declaration's formulas: which symbols are the sample and θ, and of what shape."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

from families.declaration.keys import Keys
from families.model import as_point, blocks, theta_shaped_like
from families.roles import SAMPLE
from symbolic.conditions import Domain
from symbolic.errors import InputError, located
from symbolic.reading import Scope, by_spelling, declaring, read, read_conditions
from symbolic.shapes import shape
from symbolic.terms import ONE, Sym, Term, op, parts
from symbolic.trees import free_symbols, substitute

_NUMBERED = re.compile(r"(?P<name>[^_]+?)_?(?P<component>[1-9]\d*)?")
_MEMBER = re.compile(r"(?<![^\s,])(?P<name>[^\s,]+?)\s*(?:\sin\s|∈|\\in\b)")
_ASSUMPTIONS: dict[str, tuple[str, *tuple[int, ...]]] = {
    "positive": ("gt", 0),
    "negative": ("lt", 0),
    "nonnegative": ("ge", 0),
    "nonpositive": ("le", 0),
    "integer": ("integer",),
}
_NUMBERED_ENTRY = re.compile(r"(?<![^\W\d])(?P<name>x|theta|θ)\[(?P<index>\d+)\]")
_POINT = re.compile(r"(?:x|theta)(?:_?\d+)?$")
_ENTRY_OF_THETA = re.compile(r"(?:theta|θ)(?:\[|_\{?)(?P<index>[a-z])\b")


class Formulas:
    """Reads each key in a scope that grows as the sample and θ become known."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        self.scope = Scope()
        ranges = [p.range for p in keys.parameters.values()]
        for key, texts in (
            ("support", keys.support),
            ("domain", keys.domain),
            ("parameters", ranges),
        ):
            with located(f"in `{key}`"):
                self.scope = with_shapes(texts or (), self.scope)
        if keys.t is not None:
            # θ takes its shape from t. Where t is x, and has none yet, it is the other way round.
            if keys.t == ("x",) and (theta := self.scope.lookup("theta")) and not keys.support:
                self.bind(theta.but(name="x") if isinstance(theta, Sym) else Sym("x"))
            self.scope = Scope({n: v for n, v in self.scope.names.items() if "theta" not in n})
        is_shaped = any(_POINT.match(name) and shape(v) for name, v in self.scope.names.items())
        if not is_shaped and (size := _size_of_theta(str(keys.F))):
            self.bind(*(Sym(name, (self.term("F", size),)) for name in ("x", "theta")))

    def bind(self, *symbols: Sym) -> None:
        self.scope = self.scope.binding(by_spelling(symbols))

    def term(self, key: str, formula: Any) -> Term:
        with located(f"in `{key}`"):
            if isinstance(formula, str):
                return read(self._with_components(formula), self.scope)
            from symbolic.sympy_bridge import from_sympy

            term = from_sympy(formula)
            return substitute(term, {s: self._meaning(s) for s in term.free})

    def _with_components(self, text: str) -> str:
        """x[1] is the component x_1, or x itself if there is no other, unless x is known."""

        def spelt(entry: re.Match[str]) -> str:
            name = entry["name"]
            if self.scope.lookup(name.replace("θ", "theta")) is not None:
                return entry[0]
            indices = {i for own, i in _NUMBERED_ENTRY.findall(str(self._keys)) if own == name}
            return f"{name} " if indices == {"1"} else f"{name}_{entry['index']} "

        return _NUMBERED_ENTRY.sub(spelt, text)

    def _meaning(self, symbol: Sym) -> Term:
        """A SymPy symbol's name is spelt as in text: θ, theta_{1}."""
        if (known := self.scope.lookup(symbol.name)) is not None:
            return known
        with suppress(InputError):
            if not symbol.shape and isinstance(spelt := read(symbol.name, self.scope), Sym):
                return spelt
        return symbol

    def _sympy_symbols(self) -> list[Any]:
        keys = self._keys
        formulas = (keys.F, keys.density, keys.carrier, *(keys.t or ()), *(keys.support or ()))
        found = {s for formula in formulas for s in getattr(formula, "free_symbols", ())}
        return sorted((symbol for symbol in found if symbol.is_Symbol), key=str)

    def assumed(self, sample: Term | None) -> Domain:
        """What SymPy's symbols assume. Of the sample, that says too little to be its support."""
        return tuple(
            op(head, symbol, *bound)
            for given in self._sympy_symbols()
            if (symbol := self._meaning(Sym(given.name))).free.isdisjoint((sample or ONE).free)
            for name, (head, *bound) in _ASSUMPTIONS.items()
            if given.assumptions0.get(name) and not (head in ("ge", "le") and given.is_nonzero)
        )

    def called_real(self) -> list[Sym]:
        """`m in reals` introduces m, though it states no condition."""
        texts = (text for text in self._keys.domain or () if isinstance(text, str))
        names = [found["name"] for text in texts for found in _MEMBER.finditer(text)]
        names += [symbol.name for symbol in self._sympy_symbols() if symbol.is_real]
        return free_symbols(*(self._meaning(Sym(name)) for name in names))

    def terms(self, key: str, formulas: Sequence[Any]) -> Term:
        """One formula is itself, and several are a list."""
        return as_point([self.term(key, formula) for formula in formulas])

    def conditions(self, key: str, formulas: Sequence[Any] | None) -> Domain:
        found: list[Term] = []
        for formula in filter(lambda f: f != "", formulas or ()):
            if isinstance(formula, str):
                with located(f"in `{key}`"):
                    found += read_conditions(self._with_components(formula), self.scope)
            else:
                found += parts(self.term(key, formula), "and")
        return tuple(found)

    def symbol(self, keyword: str, text: str) -> Sym:
        if not isinstance(symbol := self.term(f"parameters.{keyword}", text), Sym):
            raise InputError(f"the symbol of the parameter `{keyword}` must be a name, not {text}")
        return symbol

    def find_sample(self, key: str, formulas: Sequence[Any]) -> Term:
        """x, or x_1, x_2, …; failing those, the letter that begins the support, or the only one."""
        used = free_symbols(
            self.terms(key, formulas), *self.conditions("support", self._keys.support)
        )
        leading = re.findall(r"[A-Za-z]+", str((self._keys.support or [""])[0]))[:1]
        only = [symbol.name for symbol in used if len(used) == 1 and len(symbol.name) == 1]
        for name in ("x", *leading, *only):
            if point := self.name_point(used, name, SAMPLE.but(name=name)):
                return point
        raise InputError(f"`{key}` must be written in the sample x, or its components x_1, x_2, …")

    def name_point(self, used: Sequence[Sym], name: str, role: Sym) -> Term | None:
        """Give the role to the symbol of this name, or to its numbered components."""
        matches = ((s, _NUMBERED.fullmatch(s.name)) for s in used if not s.mark)
        found = {s: int(m["component"] or 0) for s, m in matches if m and m["name"] == name}
        if not found:
            return None
        if 0 in found.values() and len(found) > 1:
            raise InputError(f"both {name} and its components such as {name}_1 are used as numbers")
        count = max(found.values())
        if count > 2 * len(found) + 10:
            raise InputError(f"{name}_{count} is used, but most components before it are not")
        own = {
            k: role.but(shape=s.shape, symmetric=s.symmetric, component=k) for s, k in found.items()
        }
        components = [own.get(k, role.but(component=k)) for k in range(min(count, 1), count + 1)]
        point = op("list", *components) if count else components[0]
        self._bind_point(name, point)
        return point

    def name_theta(self, statistic: Term) -> Term:
        theta = theta_shaped_like(statistic)
        self._bind_point("theta", theta)
        if isinstance(theta, Sym) and not theta.shape:
            self.scope = self.scope.binding({"theta_1": theta})
        return theta

    def _bind_point(self, name: str, point: Term) -> None:
        numbered = [block for block in blocks(point) if block.component]
        names = {f"{name}{joint}{b.component}": b for b in numbered for joint in ("_", "")}
        self.scope = self.scope.binding({name: point, **names})


def with_shapes(conditions: Iterable[Any], scope: Scope) -> Scope:
    """The scope with the vectors and matrices that the conditions bring in.

    They are read together: a matrix may get its size in one, and be called symmetric in the next.
    """
    texts = (text for text in conditions if isinstance(text, str) and text.strip())
    for _, alike in groupby(texts, lambda text: "\\" in text):
        scope = declaring(", ".join(alike), scope)
    return scope


def _size_of_theta(function: str) -> str | None:
    """The upper limit of the sum in which θ has an index, in plain text or in LaTeX."""
    if (entry := _ENTRY_OF_THETA.search(function)) is None:
        return None
    i = entry["index"]
    limits = rf",\s*{i}\s*,\s*1\s*,([^(),]+)\)|_\{{\s*{i}\s*=\s*1\s*\}}\^(?:\{{([^{{}}]+)\}}|(\w))"
    if (found := re.search(limits, function)) is None:
        raise InputError(
            f"`F` uses theta[{i}], but the size of θ is not known: write the sum as "
            f'sum(…, {i}, 1, K), or give "theta in reals^K" in `domain`'
        )
    return next(filter(None, found.groups()))
