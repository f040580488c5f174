"""Values that show themselves: as text, as LaTeX, and in a notebook."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from expfam.content.card import sayings
from expfam.documents.blocks import Block
from expfam.documents.fragment import fragment
from expfam.request import Request
from expfam.style import Options
from symbolic.phrases import Phrase


class Record(dict[str, Any]):
    """What JSON gives, with its keys as attributes too."""

    @staticmethod
    def of(data: Any) -> Any:
        if isinstance(data, dict):
            return Record({key: Record.of(value) for key, value in data.items()})
        return list(map(Record.of, data)) if isinstance(data, list) else data

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


class Shown(ABC):
    def __init__(self, request: Request) -> None:
        self.request = request

    @abstractmethod
    def _blocks(self, options: Options) -> Iterable[Block]: ...

    def _options(self, format: str, changes: dict[str, Any]) -> Options:
        request = Request.of(self.request, **changes) if changes else self.request
        return request.options.but(format=format)

    def _said(self, phrases: Iterable[Phrase]) -> list[str]:
        return sayings(phrases, self.request.options)

    def show(self, format: str = "text", **options: Any) -> str:
        """All of it, as `text`, `latex` or `katex` (Markdown)."""
        return self.written(self._options(Options.parse(format=format).format, options))

    def written(self, options: Options) -> str:
        return fragment(self._blocks(options), options)

    def __repr__(self) -> str:
        return self.show().strip()

    def _repr_markdown_(self) -> str:
        return self.show("katex")
