"""Users' files as text or tables."""

import re
import tomllib
from pathlib import Path
from typing import Any

from symbolic.errors import InputError

MAX_BYTES = 20_000_000
_TOML_HINTS = {
    r"^\s*(```|~~~)": "That line is a Markdown fence: delete it, and keep only what it encloses.",
    r"[“”‘’„]": 'That line has curly quotes: type straight ones (") in their place.',
    r"[^\S \t\r]|\u200b": "That line has a no-break or other special space: retype its spaces.",
    r"": "Text goes in quotes, and LaTeX in single quotes.",
}


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is past the limit of {MAX_BYTES:,} bytes")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not in UTF-8: save it again with that encoding") from None
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}") from None


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path), str(path))


def parse_toml(text: str, source: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1 if place else -1]
        hints = (hint for pattern, hint in _TOML_HINTS.items() if re.search(pattern, line))
        raise InputError(f"{source} is not valid TOML: {error}. {next(hints)}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{source} has too deep a nesting or too long a number") from None
