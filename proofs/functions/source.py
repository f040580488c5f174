"""A Python file as a syntax tree, and what its top-level names stand for."""

from __future__ import annotations

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from families.declaration.keys import suggestion
from symbolic.errors import InputError

Meaning: TypeAlias = str | ast.expr | ast.FunctionDef | None
"""The dotted name of an import, the value of a constant, a function, or no one of these."""

_USUAL = {"np": "numpy", "jnp": "jax.numpy", "F": "torch.nn.functional", "special": "scipy.special"}
_USUAL |= {name: name for name in ("math", "numpy", "scipy", "torch", "jax")}
_LONGEST_QUOTE = 70


class Refusal(InputError):
    """Source that can't be translated. One that `is_of_shapes` may go with other axes."""

    def __init__(self, message: str, line: int = 0, is_of_shapes: bool = False) -> None:
        super().__init__(message)
        self.line, self.is_of_shapes = line, is_of_shapes


class Module:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(text)
        except SyntaxError as error:
            raise InputError(
                f"{name}:{error.lineno}: this is not valid Python: {error.msg}"
            ) from None
        except (ValueError, RecursionError, MemoryError):
            raise InputError(f"{name} is not valid Python, or is nested too deeply") from None
        self.lines = text.encode().splitlines()  # the tree counts columns in bytes
        self.meanings: dict[str, list[Meaning]] = defaultdict(list)
        self.starred: list[str] = []
        self._gather(self.tree.body)
        for node in ast.walk(self.tree):
            for name in node.names if isinstance(node, ast.Global) else ():
                self.meanings[name].append(None)

    def _gather(self, body: list[ast.stmt]) -> None:
        for statement in body:
            match statement:
                case ast.ImportFrom(module, [ast.alias("*")]):
                    self.starred.append(module or "")
                case ast.Import() | ast.ImportFrom():
                    for name, dotted in self.imports(statement):
                        self.meanings[name] += [dotted] * (dotted not in self.meanings[name])
                case ast.FunctionDef(name):
                    self.meanings[name].append(statement)
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                    self.meanings[name].append(value)
                case ast.Try(inner):
                    self._gather(inner)
                case ast.ClassDef(name) | ast.AsyncFunctionDef(name):
                    self.meanings[name].append(None)
                case _:
                    for node in ast.walk(statement):
                        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                            self.meanings[node.id].append(None)
                        elif isinstance(node, ast.FunctionDef):
                            self.meanings[node.name].append(None)

    @staticmethod
    def imports(statement: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str]]:
        for alias in statement.names:
            if isinstance(statement, ast.ImportFrom):
                home = "." * statement.level + (statement.module or "")
                yield alias.asname or alias.name, f"{home}.{alias.name}"
            else:
                first = alias.name.partition(".")[0]
                yield alias.asname or first, alias.name if alias.asname else first

    def meaning(self, name: str) -> Meaning:
        """A snippet without its imports may use the usual names of the libraries."""
        if found := self.meanings.get(name):
            are_functions = all(isinstance(each, ast.FunctionDef) for each in found)
            return found[-1] if len(found) == 1 or are_functions else None
        is_built_in = name in ("len", "map", "dict", "float", "range", "zip") or not self.starred
        return _USUAL.get(name) or f"{'builtins' if is_built_in else self.starred[-1]}.{name}"

    def function(self, dotted: str) -> ast.FunctionDef:
        """`name`, or `Class.name`. A file of one function needs no name."""
        found: dict[str, ast.FunctionDef] = {}
        for top in self.tree.body:
            inner = top.body if isinstance(top, ast.ClassDef) else [top]
            prefix = f"{top.name}." if isinstance(top, ast.ClassDef) else ""
            found |= {prefix + f.name: f for f in inner if isinstance(f, ast.FunctionDef)}
        if not dotted and len(found) == 1:
            return next(iter(found.values()))
        if not found:
            raise InputError(f"{self.name} defines no function")
        if not dotted:
            raise InputError(f"name one function, as in {self.name}::{next(iter(found))}")
        if dotted not in found:
            raise InputError(f"{self.name} has no function `{dotted}`. {suggestion(dotted, found)}")
        if "." not in dotted and self.meaning(dotted) is not found[dotted]:
            raise self.refusal(found[dotted], "the file gives this name another meaning too")
        return found[dotted]

    def refusal(
        self, node: ast.stmt | ast.expr, reason: str, is_of_shapes: bool = False
    ) -> Refusal:
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        quote = self.lines[node.lineno - 1][node.col_offset : end].decode()
        quote = quote[:_LONGEST_QUOTE] + "…" * (len(quote) > _LONGEST_QUOTE)
        return Refusal(f"{self.name}:{node.lineno}: {reason}\n  {quote}", node.lineno, is_of_shapes)
